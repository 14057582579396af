"""The assertion methods of unittest, mock and NumPy."""

from __future__ import annotations

from gate.languages.framework import by_name, padded
from gate.languages.model import asserted, claim, negated
from gate.syntax.node import Node, dotted, opposite, option
from gate.syntax.values import literal, number, pair, setting, tolerance_of

# By name in lower case, without `assert`, `not` and underscores.
_METHODS = by_name(
    {
        "==": "equal equals listequal dictequal tupleequal setequal sequenceequal multilineequal"
        " arrayequal frameequal seriesequal",
        "~=": "countequal itemsequal",
        "near": "almostequal almostequals allclose arrayalmostequal",
        "matches": "regex regexpmatches",
        "is": "is",
        "in": "in",
        "is a": "isinstance",
        "has": "dictcontainssubset",
        ">": "greater",
        ">=": "greaterequal",
        "<": "less",
        "<=": "lessequal",
    }
)
_CALL_CHECKS = {
    "assert_called": (">=", 1),
    "assert_called_once": ("==", 1),
    "assert_called_once_with": ("==", 1),
    "assert_not_called": ("==", 0),
}


def assertion_of(call: Node, method: str, given: list[Node]) -> Node | None:
    word = method.lower().replace("_", "").removeprefix("assert")
    plain = word.replace("not", "", 1)
    subject, expected = padded(given or [each.value for each in call.args if each.children], 2)
    if plain in ("true", "false", ""):
        found = asserted(opposite(subject) if plain == "false" else subject)
    elif plain == "isnone":
        found = claim("==", subject, Node("constant", "None"))
    elif _METHODS.get(plain) == "near":
        places = number(setting(call, "places", 2) or option(call, "decimal"))
        usual = literal(0.5 * 10 ** -min(max(places, -99), 99)) if places is not None else None
        tolerance = option(call, "delta") or usual or tolerance_of(call, expected, 5e-8)
        found = claim("near", subject, expected, tolerance)
    elif plain in _METHODS and (dotted(call).startswith("self.") or len(call.args) == 2):
        found = claim(_METHODS[plain], subject, expected)
    else:
        return None
    return found if plain == word else negated(found)


def call_check(call: Node) -> Node | None:
    """What a mock was called with, and how often."""
    method, mock = call.callee.text.replace("awaited", "called"), call.callee.owner
    found = []
    if method in _CALL_CHECKS:
        relation, count = _CALL_CHECKS[method]
        found.append(claim(relation, Node("member", "call_count", [mock]), literal(count)))
    if method.endswith("_with") or method == "assert_any_call":
        relation = "==" if method.endswith("_with") else "contains"
        found.append(claim(relation, Node("member", "call_args", [mock]), pair(*call.args)))
    return asserted(Node("and", "", (each.condition for each in found))) if found else None
