"""What Playwright has beyond the other runners: marks that are calls, and matchers that wait."""

from __future__ import annotations

import re

from gate.languages.framework import padded
from gate.languages.javascript.declarations import name_of
from gate.languages.model import asserted, claim, negated, retried, skip
from gate.paths import joined, upwards
from gate.syntax.node import EMPTY, Node, arguments, option, returned_by, words
from gate.syntax.texts import STRINGS
from gate.syntax.values import pair, truth

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.languages.model import Sources

# By name in lower case, without `to`, `be` and `have`: the part of the page that each looks at.
_PARTS = {
    **{word: word for word in ("text", "value", "values", "title", "url", "count", "id", "role")},
    **{word: word for word in ("class", "accessiblename", "accessibledescription")},
    "containtext": "text",
    "containclass": "class",
}
_NAMED_PARTS = ("attribute", "css", "jsproperty")
_STATES = ("visible", "enabled", "checked", "editable", "focused", "inviewport", "empty", "ok")
_OPPOSITE_STATES = {"hidden": "visible", "disabled": "enabled"}
_WORDS = (*_PARTS, *_NAMED_PARTS, *_STATES, *_OPPOSITE_STATES, "attached", "screenshot", "pass")
# jest-dom has matchers of the same names, which do not wait.
NEEDS_AWAIT = (
    rf"expect\b.*\.to(?:Be|Have)?(?i:{'|'.join(_WORDS)}|MatchAriaSnapshot)"
    r"|expect\.poll\..*|test\.step"
)
_READS = {"textContent": "text", "innerText": "text", "inputValue": "value"}
_READS |= {word: word for word in ("url", "title", "count")}
_FIXTURES = {"page", "browser", "browserName"}


def takes_a_page(test: Node) -> bool:
    return any(not each.text and words(each) & _FIXTURES for each in test.parameters[:1])


def is_set_up_for(path: str, version: Sources) -> bool:
    folders = upwards(path.rpartition("/")[0])
    names = [f"playwright.config.{ending}" for ending in ("ts", "js", "mts", "mjs")]
    return any(version.read(joined(folder, name)) for folder in folders for name in names)


def as_a_matcher_sees(call: Node) -> Node | None:
    """`await banner.isVisible()` asks once what `toBeVisible` waits for."""
    if call.kind != "call" or call.args or call.callee.kind != "member":
        return None
    name, owner = call.callee.text, call.callee.owner
    if name in _READS:
        return Node("member", _READS[name], [owner], call.line)
    is_a_state = re.fullmatch(r"is(?:Visible|Hidden|Enabled|Disabled|Checked|Editable)", name)
    found = of_page(name[2:].lower(), owner, []) if is_a_state else None
    return found and found.condition


def marks_of_group(call: Node) -> list[Node]:
    """In a group or a file, `test.skip()` with no title holds for every test there."""
    name = name_of(call)
    first, second = padded(arguments(call), 2)
    if name == "test.describe.configure":
        count = option(first, "retries")
        return [retried("retries:", call.line)] if count and truth(count) is not False else []
    if not re.fullmatch(r"test\.(?:skip|fixme|fail)", name):
        return []
    if first.kind in STRINGS or second.kind not in ("empty", *STRINGS):
        return []
    if first.kind == "function":
        results = returned_by(first.body)
        return [skip(results[0], f"{name}()", call.line)] if results else []
    return [skip(first, f"{name}()", call.line)]


def of_page(word: str, subject: Node, given: list[Node]) -> Node | None:
    """What a matcher claims of a page or an element. How long it may wait is no part of that."""
    given = _without_timeout(given)
    if word in _PARTS and given:
        relation = "contains" if word.startswith("contain") else "=="
        return _of_part(Node("member", _PARTS[word], [subject]), relation, given)
    if word in _NAMED_PARTS and given:
        part = Node("member", given[0].text or word, [subject])
        return _of_part(part, "==", given[1:]) if given[1:] else asserted(part)
    if word == "attached" and not given:
        return asserted(subject)
    if word in (*_STATES, *_OPPOSITE_STATES):
        state = Node("name", _OPPOSITE_STATES.get(word, word))
        found = claim("is a", subject, pair(state, *given) if given else state)
        return negated(found) if word in _OPPOSITE_STATES else found
    return claim(f"passes {word}", subject, pair(*given)) if word in _WORDS else None


def _of_part(part: Node, relation: str, given: list[Node]) -> Node:
    expected, options = padded(given, 2)
    if expected.kind == "regex":
        relation = "matches"
    elif options is not EMPTY and relation == "==":
        relation = "~="  # An option such as `ignoreCase` lets more pass.
    return claim(relation, part, expected)


def _without_timeout(given: list[Node]) -> list[Node]:
    if not given or given[-1].kind != "table":
        return given
    *values, options = given
    rest = [each for each in options.children if each.first.text not in ("timeout", "intervals")]
    return [*values, options.having(rest)] if rest else values
