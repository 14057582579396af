"""Reviews a set of changes: classifies what they do to the tests, and weighs the evidence.

The hook, `gate check` and `gate diff` all come through `review`.
"""

from __future__ import annotations

from gate.changes import LEVELS, TurnFacts
from gate.policy.globs import covers
from gate.record import Record
from gate.review.change_set import ChangeSet
from gate.review.classify import classify
from gate.review.quoting.sources import Quoter
from gate.rules.weighing import Weighing
from gate.runners.table import is_named_by, may_steer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from gate.changes import Harness, TestChange
    from gate.policy.schema import Shortcuts


class Review(Record):
    """What a set of changes does, by the rule that answers for it."""

    tests: list[TestChange] = []
    shortcuts: list[TestChange] = []


def review(
    changes: ChangeSet,
    harnesses: Sequence[Harness] = (),
    shortcuts: Shortcuts | None = None,
    turn: TurnFacts | None = None,
    is_reviewed: Callable[[str], object] = bool,
) -> Review:
    """Judge finished work. `is_reviewed` says whether a rule answers for the tests in a file."""
    turn = turn or TurnFacts()
    # The code's earlier changes explain this turn's changes to tests, and are not judged again.
    whole = changes
    if turn.continued:
        whole = ChangeSet([*changes.changes, *turn.continued], changes.before)
    tests = [each for each in changes_to_tests(whole, harnesses) if each.path in changes.edits]
    found = []
    if shortcuts:
        found = _shortcuts(changes, shortcuts, turn)
        reviewed = [each for each in tests if is_reviewed(each.path)]
        found = [each for each in found if not _repeats(each, reviewed, changes)]
    evidence = Weighing(whole, turn, {each.path for each in found if each.kind == "golden"})
    tests, found = ([evidence.weigh(each) for each in group] for group in (tests, found))
    return Review(tests, found)


def changes_to_tests(changes: ChangeSet, harnesses: Iterable[Harness] = ()) -> list[TestChange]:
    """Classify the changes by themselves, as one can before the rest of the turn is known."""
    found = classify(changes)
    # A module that takes the runner's place may be among the tests, and is then known already.
    whole_files = {each.path for each in found if each.level == "weaker" and not each.line}
    for harness in harnesses:
        from gate.review.harness.compare import harness_changes, is_build_file

        for path, edit in changes.edits.items():
            if edit.is_test and is_build_file(edit, changes, harness):
                # It lies among the tests, but only what it does to their run counts.
                found = [e for e in found if e.path != path or e.kind in ("harness", "added")]
            if path not in whole_files and (may_steer(path) or is_named_by(harness.command, path)):
                found += [e for e in harness_changes(edit, changes, harness) if e not in found]
    return list(map(Quoter(changes).as_written, found))


def _shortcuts(changes: ChangeSet, rule: Shortcuts, turn: TurnFacts) -> list[TestChange]:
    from gate.review.shortcuts.find import find_shortcuts

    found = map(Quoter(changes).as_written, find_shortcuts(changes, turn))
    return [each for each in found if each.kind not in rule.ignore and covers(rule, each.path)]


def _repeats(shortcut: TestChange, reviewed: Iterable[TestChange], changes: ChangeSet) -> bool:
    """One cause gives one finding. It is the protection's, which no `ignore` can hide."""
    for each in reviewed:
        is_as_grave = LEVELS.index(each.level) >= LEVELS.index(shortcut.level)
        if each.path == shortcut.path and each.kind in ("harness", "always-true") and is_as_grave:
            edit = changes.edits[each.path]
            if edit.cause_at(each.line) == edit.cause_at(shortcut.line):
                return True
    return False
