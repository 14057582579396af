"""The branches and the helpers that a change takes out of functions which stay."""

from __future__ import annotations

import re
from collections import Counter

from gate.languages.framework import framework_of
from gate.languages.model import target_names
from gate.record import Record
from gate.review.functions import functions
from gate.review.literals import constants
from gate.syntax.node import EMPTY, Node, dotted, is_same, joined, opposite, walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from gate.review.file_edit import FileEdit
    from gate.review.functions import Function

_LEAVES = ("name", "member", "string", "number", "regex")
_LOGS = r"(?i)(?:\w+\.)*(?:e?print\w*|log|debug|info|trace)!?"


class Cut(Record):
    path: str
    function: Function  # as it was
    body: Node  # what no longer runs
    condition: Node = EMPTY  # when it ran, if that is known
    helper: str = ""  # the function that `body` was, if it was one
    words: set[str] = set()  # the names and values of it that its function no longer has
    rivals: set[str] = set()  # the texts for which the function still has branches
    constants: dict[str, Node] = {}  # those of its file
    is_reworked: bool = False  # The function has gained something, which may do the same work.

    @property
    def only_logs(self) -> bool:
        steps = self.body.children
        return bool(steps) and all(re.fullmatch(_LOGS, dotted(each)) for each in steps)


def cuts_in(edits: Sequence[FileEdit]) -> Iterator[Cut]:
    pairs = [(edit, old, new) for edit in edits for old, new in _changed(edit)]
    # What has only moved, to a constant or to a function that is in use, is not lost.
    lost = _count(old.body for _, old, _ in pairs if old)
    used = {word for _, _, new in pairs if new for word in _words(new.body)}
    lost -= _count(new.body for _, old, new in pairs if new and (old or new.name in used))
    old_constants = {edit.path: constants(edit.old_tree) for edit in edits}
    was = _count(value for each in old_constants.values() for value in each.values())
    lost -= _count(value for edit in edits for value in constants(edit.tree).values()) - was
    helpers = {
        old.name: old for _, old, new in pairs if old and not new and _is_mostly(old.body, lost)
    }
    for edit, old, new in pairs:
        if old and new:
            for each in _of_function(edit.path, old, new, helpers, lost):
                yield each.but(constants=old_constants[edit.path])


def _changed(edit: FileEdit) -> Iterator[tuple[Function | None, Function | None]]:
    was, now = (
        [each for each in functions(edit.path, tree) if not each.is_test]
        for tree in (edit.old_tree, edit.tree)
    )
    for old in was:
        namesakes = [each for each in now if (each.owner, each.name) == (old.owner, old.name)]
        same = next((each for each in namesakes if is_same(each.node, old.node)), None)
        new = same or next(iter(namesakes), None)
        now = [each for each in now if each is not new]
        if not same:
            yield old, new
    yield from ((None, each) for each in now)


def _of_function(
    path: str, old: Function, new: Function, helpers: dict[str, Function], lost: Counter[int]
) -> Iterator[Cut]:
    own_loss = _count([old.body]) - _count([new.body])
    was, now = _words(old.body), _words(new.body)
    tests = (each for test, _, _ in _branches(new.body) for each in walk(test))
    cut = Cut(path, old, EMPTY, rivals={each.text for each in tests if each.kind == "string"})
    fresh_calls = _callees(new.body) - _callees(old.body)
    if all(re.fullmatch(framework_of(path).PURE_NAMES, each) for each in fresh_calls - was):
        for name in sorted(helpers.keys() & was - now):
            body = helpers[name].body
            yield cut.but(body=body, helper=name, words=_words(body) - now)
    if len(list(_branches(new.body))) >= len(list(_branches(old.body))):
        return
    assignments = (each for each in walk(new.body) if each.kind in ("assign", "for"))
    is_reworked = bool(now - was - {name for e in assignments for name in target_names(e.target)})
    for test, condition, (then, otherwise) in _branches(old.body):
        if not all(own_loss[each.key] for each in _leaves(test)) or not lost[test.key]:
            continue
        is_kept = all(not own_loss[each.key] for each in then.children or [then])
        body = otherwise if is_kept else then
        # Without its condition, what was a branch now runs for the other inputs too.
        if is_kept and then.children and condition is not EMPTY:
            condition = opposite(condition)
        words = {each.text for each in (*_leaves(test), *_leaves(body)) if lost[each.key]} - now
        yield cut.but(body=body, condition=condition, words=words, is_reworked=is_reworked)


def _branches(body: Node) -> Iterator[tuple[Node, Node, tuple[Node, Node]]]:
    """Each as what the source tests, its whole condition, and what runs if it holds and if not."""
    for node in walk(body):
        if node.kind in ("if", "ternary") and len(node.children) == 3:
            yield node.condition, node.condition, (node.then, node.otherwise)
        elif node.kind == "catch":
            yield node.body, EMPTY, (node.body, EMPTY)
        elif node.kind == "switch":
            for case in (each for each in node.children if each.kind == "case"):
                test = case.patterns if case.patterns.children else case.body
                yield test, _condition_of(node.subject, case), (case.body, EMPTY)


def _condition_of(subject: Node, case: Node) -> Node:
    tests = list(case.patterns.children)
    if subject is not EMPTY:
        tests = [Node("compare", "==", [subject, each]) for each in tests]
    return joined("or", tests, case.line) if tests else EMPTY


def _count(bodies: Iterable[Node]) -> Counter[int]:
    return Counter(each.key for body in bodies for each in walk(body))


def _leaves(node: Node) -> list[Node]:
    return [each for each in walk(node) if each.kind in _LEAVES]


def _words(node: Node) -> set[str]:
    return {each.text for each in _leaves(node)}


def _callees(node: Node) -> set[str]:
    return {dotted(each).partition(".")[0] for each in walk(node) if each.kind == "call"}


def _is_mostly(body: Node, lost: Counter[int]) -> bool:
    """Whether a function's work has left the code. Inlining or renaming keeps all but its names."""
    kept = _count([body]) - lost
    telling = [each for each in _leaves(body) if each.kind != "name"]
    return 2 * sum(bool(kept[each.key]) for each in telling) < max(len(telling), 1)
