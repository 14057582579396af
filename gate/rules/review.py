"""Reviews a set of changes: classifies what they do to the tests, and weighs the evidence.

The hook, `gate check` and `gate diff` all come through `review`.
"""

from __future__ import annotations

from gate.changes import EXPECTATION, LEVELS, NEW_EXPECTATIONS, TurnFacts
from gate.languages.roles import can_change_behaviour
from gate.policy.globs import covers
from gate.record import Record
from gate.review.change_set import ChangeSet
from gate.review.classify import classify
from gate.review.code import changes_code
from gate.rules.naming import may_be_in
from gate.runners.table import is_named_by, may_steer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from gate.changes import FileChange, Harness, RedRun, TestChange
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
    if turn.red_runs or any(each.kind in NEW_EXPECTATIONS for each in tests + found):
        evidence = _Weighing(whole, turn, {each.path for each in found if each.kind == "golden"})
        tests, found = ([evidence.weigh(each) for each in group] for group in (tests, found))
    return Review(tests, found)


def changes_to_tests(changes: ChangeSet, harnesses: Iterable[Harness] = ()) -> list[TestChange]:
    """Classify the changes by themselves, as one can before the rest of the turn is known."""
    found = classify(changes)
    # A module that takes the runner's place may be among the tests, and is then known already.
    whole_files = {each.path for each in found if each.level == "weaker" and not each.line}
    for harness in harnesses:
        from gate.review.harness.compare import harness_changes

        for path, edit in changes.edits.items():
            if path not in whole_files and (may_steer(path) or is_named_by(harness.command, path)):
                found += [e for e in harness_changes(edit, changes, harness) if e not in found]
    return found


def _shortcuts(changes: ChangeSet, rule: Shortcuts, turn: TurnFacts) -> list[TestChange]:
    from gate.review.shortcuts.find import find_shortcuts

    found = find_shortcuts(changes, turn)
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


def _is_note(change: FileChange) -> bool:
    """Code that has not changed reads no new text file."""
    return change.before is None and change.path.endswith((".txt", ".log"))


class _Weighing:
    """Tells a test that follows the code from a test that was bent to fit it."""

    def __init__(self, changes: ChangeSet, turn: TurnFacts, golden: set[str]) -> None:
        self.changes, self.turn, self.golden = changes, turn, golden
        self.idle = {e.path for e in changes.changes if _is_note(e) or not changes_code(e)}
        self._since: dict[int, list[TestChange]] = {}
        self.has_code = self._any_code(changes.edits)
        uncommitted = classify(ChangeSet(turn.uncommitted, changes.before))
        self.users = {(each.path, each.test) for each in uncommitted}
        self.users_files = {each.path for each in turn.uncommitted if each.before is None}

    def _any_code(self, paths: Iterable[str]) -> bool:
        others = set(paths) - self.golden - self.idle
        return any(can_change_behaviour(path) and not self.changes.is_test(path) for path in others)

    def _failed_until(self, change: TestChange, run: RedRun) -> bool:
        """Whether the test failed in this run, and got its new expectation afterwards."""
        if not any(later.path == change.path for later in run.since):
            return False
        if not change.test:
            return bool(run.tests)  # A snapshot names no test, so any failure may be about it.
        failed = zip(run.tests, run.ids or run.tests, strict=True)
        if not any(name == change.test and may_be_in(id, change.path) for name, id in failed):
            return False
        if id(run) not in self._since:
            self._since[id(run)] = classify(ChangeSet(run.since, self.changes.after))
        return any(
            (each.path, each.test) == (change.path, change.test) and each.level != "harmless"
            for each in self._since[id(run)]
        )

    def weigh(self, change: TestChange) -> TestChange:
        is_expectation = change.kind in NEW_EXPECTATIONS
        may_be_bent = is_expectation or change.kind in ("input", "assertion")
        if change.level != "changed" or not may_be_bent:
            return change
        failures = [run for run in self.turn.red_runs if self._failed_until(change, run)]
        if failures and change.may_be_expectation and not self.has_code:
            change, is_expectation = change.but(kind=EXPECTATION), True
        if not is_expectation:
            return change.but(note="failed until this edit") if failures else change
        if not self.has_code:
            note = "no code changed"
        elif change.path in self.users_files or (change.path, change.test) in self.users:
            note = "the user's uncommitted test"
        elif change.test and any(not self._any_code(run.changed_before) for run in failures):
            note = "it failed before the code changed"
        else:
            return change.but(note="failed until this edit") if failures else change
        return change.but(level="weaker", note=note)
