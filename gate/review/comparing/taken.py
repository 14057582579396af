"""Whether a test that leads to a function was about the part that is cut from it."""

from __future__ import annotations

from gate.syntax.node import EMPTY, Node, arguments, is_literal, list_of, option, rewrite, walk
from gate.syntax.values import built_in, folded, items, literal, parts, truth

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gate.languages.model import Assertion
    from gate.review.cuts import Cut

_SHORTEST_PHRASE = 6


def is_about(
    cut: Cut, values: Sequence[Node], claims: Sequence[Assertion], needs_proof: bool
) -> bool:
    """Unless it `needs_proof`, it is enough that nothing speaks against it."""
    nodes = list(parts(list_of(values)))
    texts = {each.text for each in nodes if each.kind in ("string", "regex")}
    if _names_a_part(cut, nodes, texts):
        return True
    if needs_proof or cut.is_reworked or cut.only_logs:
        return False
    calls = [e for e in nodes if e.kind == "call" and e.callee.text == cut.function.name]
    answers = {_takes(cut, each) for each in calls}
    if True in answers:
        return True
    only_raises = [each.kind for each in cut.body.children] == ["raise"]
    expects_a_result = claims and all(each.relation in ("==", "is", "~=") for each in claims)
    if answers == {False} or (calls and only_raises and expects_a_result):
        return False
    return texts.isdisjoint(cut.rivals)


def _names_a_part(cut: Cut, nodes: Sequence[Node], texts: set[str]) -> bool:
    """Whether the test has a text or a field that only the cut part of the function had."""
    called = {each.callee.text for each in nodes if each.kind == "call"}
    fields = {each.text for each in nodes if each.kind in ("member", "keyword")} - called
    if (texts | fields) & cut.words - {"", "length"}:
        return True
    phrases = (each.strip() for each in cut.words if " " in each)
    return any(len(e) >= _SHORTEST_PHRASE and e in text for e in phrases for text in texts)


def _takes(cut: Cut, call: Node) -> bool | None:
    """Whether the condition holds for a call's arguments, or None if that is not known."""
    if cut.condition is EMPTY:
        return None
    given = cut.constants | _arguments(cut, call)
    assignments = (e for e in walk(cut.function.body) if e.kind in ("assign", "for"))
    for each in (e for e in assignments if e.line <= cut.condition.line):
        for name in walk(each.target):
            given.pop(name.text, None)

    def filled(node: Node) -> Node:
        if node.kind == "name":
            return given.get(node.text, node)
        if node.kind == "member" and node.text == "length":
            return node if (found := items(node.owner)) is None else literal(len(found))
        if node.kind == "not" and (found := items(node.operand)) is not None:
            return literal(not found)
        return (built_in(node) if node.kind == "call" else None) or folded(node)

    return truth(rewrite(cut.condition, filled))


def _arguments(cut: Cut, call: Node) -> dict[str, Node]:
    """The parameters to which the call gives a literal, or leaves one as their default."""
    parameters = [e for e in cut.function.node.parameters if e.text not in ("self", "cls")]
    positional = arguments(call)
    is_open = any(each.kind == "spread" or each.text == "**" for each in call.args)
    found = {}
    for at, each in enumerate(parameters):
        if is_open or each.text.startswith("*"):
            break
        value = positional[at] if at < len(positional) else option(call, each.text)
        value = value or next(iter(each.children), EMPTY)
        while value.kind == "variable" and not value.text:
            value = value.value
        found[each.text] = value if is_literal(value) else Node("name", each.text)
    return found
