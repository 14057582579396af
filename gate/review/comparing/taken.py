"""Whether a test that leads to a function was about the part that is cut from it."""

from __future__ import annotations

from gate.review.comparing.fields import fields_named_by
from gate.syntax.node import EMPTY, Node, arguments, is_literal, list_of, option, rewrite, walk
from gate.syntax.values import built_in, folded, items, literal, parts, truth

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Sequence

    from gate.languages.model import Assertion
    from gate.review.cuts import Cut

_SHORTEST_PHRASE = 6


class LostCheck:
    """What a test or an assertion that is gone used, and what it claimed."""

    def __init__(self, values: Sequence[Node], claims: Sequence[Assertion]) -> None:
        self.claims = claims
        self.nodes = list(parts(list_of(values)))
        self.texts = {each.text for each in self.nodes if each.kind in ("string", "regex")}


def is_about(cut: Cut, loss: LostCheck, owners: Sequence[LostCheck], needs_proof: bool) -> bool:
    """Unless it `needs_proof`, it is enough that nothing speaks against it.

    `owners` are the removed tests that name a part of the cut.
    """
    if names_a_part(cut, loss):
        return True
    if needs_proof or cut.is_reworked or cut.only_logs:
        return False
    calls = [e for e in loss.nodes if e.kind == "call" and e.callee.text == cut.function.name]
    answers = {_takes(cut, each) for each in calls}
    if True in answers:
        return True
    claims, only_raises = loss.claims, [each.kind for each in cut.body.children] == ["raise"]
    expects_a_result = claims and all(each.relation in ("==", "is", "~=") for each in claims)
    if answers == {False} or (calls and only_raises and expects_a_result):
        return False
    # The cut has tests of its own, so one that looks for something else is about what stays.
    if owners and all(_sought(cut, loss).isdisjoint(_sought(cut, each)) for each in owners):
        return False
    return loss.texts.isdisjoint(cut.rivals)


def _sought(cut: Cut, loss: LostCheck) -> set[Hashable]:
    """A helper has its effect on one result. A branch gives that result one value, or an error."""

    def sought(claim: Assertion) -> Hashable:
        if claim.relation == "raises":
            return claim.relation
        return *fields_named_by(claim), None if cut.helper else claim.expected.key

    return set(map(sought, loss.claims))


def names_a_part(cut: Cut, loss: LostCheck) -> bool:
    """Whether the test has a text or a field that only the cut part of the function had."""
    nodes, texts = loss.nodes, loss.texts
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
