"""The literal values in source code, in a form that is the same for every language."""

from __future__ import annotations

import re

from gate.syntax.node import Node, dotted, rewrite, walk
from gate.syntax.values import folded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    # The numbers, strings and constants of a literal, in order and as text. So `[1, "a"]`,
    # `(1.0, 'a')` and `vec![1, "a".into()]` are all ("1", "a").
    Atoms = tuple[str, ...]

_NOTHING = {"None": "null", "nil": "null", "undefined": "null", "True": "true", "False": "false"}
# The answer of code that raises an error, and what a test of that expects.
RAISES = "an error"
TRIVIAL = frozenset({"", "0", "1", "-1", "null", "true", "false"})
# These calls only give a value another type.
_CONVERSIONS = (
    r"approx|resolve|from|new|of|stringify|(?:u?int|float)\d*|str(?:ing)?|list|tuple|dict|sorted"
    r"|(?:frozen)?set|bytes?|array|date(?:time)?|json!?|jsonify|freeze|format!|\[\]\w+|dec!"
)
_CONVERTING_METHODS = r"to_\w+|into|as_\w+|unwrap|clone|iter|into_iter|collect|copy|strip|trim"
_MOST_ATOMS = 2_000


def constants(*scopes: Node) -> dict[str, Node]:
    """The names that these modules or blocks assign once, with their values."""
    found: dict[str, list[Node]] = {}
    for scope in scopes:
        for each in walk(scope, skip=("function", "doctest")):
            if each.kind == "assign" and each.target.kind in ("name", "member"):
                found.setdefault(each.target.text, []).append(each.value)
    return {name: values[0] for name, values in found.items() if len(values) == 1}


def resolved(node: Node, names: Mapping[str, Node]) -> Node:
    is_own = node.kind == "member" and dotted(node.owner).lower() in ("self", "this", "cls")
    return names.get(node.text, node) if node.kind == "name" or is_own else node


def atoms(node: Node, names: Mapping[str, Node] | None = None) -> Atoms | None:
    """None if the node is not a literal. `names` are the constants that it may use."""
    found: list[str] = []
    pending = [node]
    for _ in range(_MOST_ATOMS):
        if not pending:
            # Go returns a value together with a nil error.
            is_result = node.text == "tuple" and len(node.children) > 1 and node.last.text == "nil"
            return tuple(found[:-1] if is_result else found)
        each = resolved(pending.pop(), names or {})
        each = rewrite(each, folded) if each.kind == "binary" else each
        if each.kind in ("string", "number", "constant") or each.text == "None":
            found.append(atom(each))
        elif each.kind == "variable" and each.value.kind in ("list", "table"):
            pending.append(each.value)
        elif (parts := _parts(each)) is not None:
            pending += reversed(parts)
        else:
            break
    return None


def _parts(node: Node) -> list[Node] | None:
    if node.kind in ("list", "table", "keyword", "slice_pattern", "await"):
        return list(node.children)
    if node.kind == "pair" or (node.kind == "unary" and node.text in ("&", "b")):
        return [node.last]
    if node.kind == "tuple_struct_pattern":
        return list(node.children[1:])
    if node.kind != "call":
        return None
    name, given = node.callee.text, list(node.args)
    if node.callee.kind == "member" and not given and re.fullmatch(_CONVERTING_METHODS, name):
        return [node.callee.owner]
    if name == "approx":
        return given[:1]
    is_type = node.text == "new" or name in ("Some", "Ok", "Decimal", "Fraction", "Number")
    return given if given and (is_type or re.fullmatch(_CONVERSIONS, name)) else None


def atom(node: Node) -> str:
    if node.kind == "string":
        return node.text.strip()
    return _NOTHING.get(node.text, node.text.removesuffix(".0"))


def loose_atoms(node: Node, names: Mapping[str, Node]) -> Atoms:
    """The literal parts of a value that may also have other parts, such as a record's fields."""
    if (exact := atoms(node, names)) is not None:
        return exact
    node = resolved(node, names)
    is_record = node.kind == "call" and re.match("[A-Z]|json$|send$", node.callee.text)
    parts = node.args if is_record else _parts(node) or ()
    return tuple(each for part in parts for each in atoms(part, names) or loose_atoms(part, {}))


def is_number(text: str) -> bool:
    return bool(re.fullmatch(r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?", text))


def is_trivial(value: Atoms) -> bool:
    return TRIVIAL.issuperset(value)
