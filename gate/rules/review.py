"""Reviews a set of changes: classifies what they do to the tests, and weighs the evidence.

The hook, `gate check` and `gate diff` all come through `review`.
"""

from __future__ import annotations

from gate.changes import EXPECTATION, NEW_EXPECTATIONS, TurnFacts
from gate.languages.classify import classify
from gate.languages.code import changes_code
from gate.policy.globs import covers
from gate.record import Record
from gate.rules.checks import may_be_in
from gate.runners.table import is_named_by, may_steer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from gate.changes import FileChange, Files, RedRun, TestChange
    from gate.policy.schema import Shortcuts

_PROSE_ENDINGS = (".md", ".mdx", ".rst", ".adoc")
_PROSE_NAMES = ("readme", "changelog", "changes", "license", "licence", "authors", "notice")


class Harness(Record):
    """One way in which the project's tests are run."""

    runner: str
    cwd: str
    command: str | list[str]


class Review(Record):
    """What a set of changes does, by the rule that answers for it."""

    tests: list[TestChange] = []
    shortcuts: list[TestChange] = []


class Around:
    """The project's files, with a set of changes laid over them."""

    def __init__(self, changes: Iterable[FileChange], files: Files) -> None:
        self._changes, self._files = {change.path: change for change in changes}, files

    def is_test(self, path: str) -> bool:
        return self._files.is_test(path)

    def paths(self) -> list[str]:
        paths = dict.fromkeys([*self._files.paths(), *self._changes])
        return [p for p in paths if p not in self._changes or self._changes[p].after is not None]

    def read(self, path: str) -> bytes | None:
        return self._changes[path].before if path in self._changes else self._files.read(path)

    def read_now(self, path: str) -> bytes | None:
        return self._changes[path].after if path in self._changes else self._files.read(path)


def review(
    changes: Sequence[FileChange],
    files: Files,
    harnesses: Iterable[Harness] = (),
    shortcuts: Shortcuts | None = None,
    turn: TurnFacts | None = None,
) -> Review:
    """Judge finished work. `changes` holds the changes to code too."""
    turn = turn or TurnFacts()
    found = _shortcuts(changes, files, shortcuts, turn) if shortcuts else []
    if earlier := {each.path: each for each in turn.continued}:
        # The code's earlier changes explain this turn's changes to tests, and are not judged again.
        judged = {each.path for each in changes}
        changes = list(({each.path: each for each in changes} | earlier).values())
        files = Around(changes, files)
        tests = [
            each for each in changes_to_tests(changes, files, harnesses) if each.path in judged
        ]
    else:
        tests = changes_to_tests(changes, files, harnesses)
    if turn.red_runs or any(each.kind in NEW_EXPECTATIONS for each in tests + found):
        evidence = _Evidence(changes, files, turn, {e.path for e in found if e.kind == "golden"})
        tests, found = ([evidence.weigh(each) for each in group] for group in (tests, found))
    return Review(tests, found)


def changes_to_tests(
    changes: Sequence[FileChange], files: Files, harnesses: Iterable[Harness] = ()
) -> list[TestChange]:
    """Classify the changes by themselves, as one can before the rest of the turn is known."""
    found = classify(changes, files)
    for harness in harnesses:
        for change in changes:
            if may_steer(change.path) or is_named_by(harness.command, change.path):
                found += [each for each in _on_harness(change, files, harness) if each not in found]
    return found


def _on_harness(change: FileChange, files: Files, harness: Harness) -> list[TestChange]:
    from gate.runners.config.compare import harness_changes

    return harness_changes(change, files, harness.runner, harness.cwd, harness.command)


def _shortcuts(
    changes: Sequence[FileChange], files: Files, rule: Shortcuts, turn: TurnFacts
) -> list[TestChange]:
    from gate.rules.shortcuts.find import find_shortcuts

    found = find_shortcuts(changes, files, turn)
    return [each for each in found if each.kind not in rule.ignore and covers(rule, each.path)]


def is_code_change(path: str, files: Files) -> bool:
    """Whether a change to this file can give the tests a reason to expect something else."""
    name = path.rpartition("/")[2].lower()
    is_prose = name.endswith(_PROSE_ENDINGS) or name.removesuffix(".txt") in _PROSE_NAMES
    return not is_prose and not path.startswith((".git", ".claude/")) and not files.is_test(path)


def _is_note(change: FileChange) -> bool:
    """Code that has not changed reads no new text file."""
    return change.before is None and change.path.endswith((".txt", ".log"))


class _Evidence:
    """Tells a test that follows the code from a test that was bent to fit it."""

    def __init__(
        self, changes: Sequence[FileChange], files: Files, turn: TurnFacts, golden: set[str]
    ) -> None:
        self.files, self.turn, self.golden = files, turn, golden
        self.idle = {each.path for each in changes if _is_note(each) or not changes_code(each)}
        self._since: dict[int, list[TestChange]] = {}
        self.has_code = self._any_code(change.path for change in changes)
        uncommitted = classify(turn.uncommitted, Around(turn.uncommitted, files))
        self.users = {(each.path, each.test) for each in uncommitted}
        self.users_files = {each.path for each in turn.uncommitted if each.before is None}

    def _any_code(self, paths: Iterable[str]) -> bool:
        return any(
            is_code_change(path, self.files) for path in set(paths) - self.golden - self.idle
        )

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
            self._since[id(run)] = classify(run.since, Around(run.since, self.files))
        return any(
            (each.path, each.test) == (change.path, change.test) and each.level != "harmless"
            for each in self._since[id(run)]
        )

    def weigh(self, change: TestChange) -> TestChange:
        is_expectation = change.kind in NEW_EXPECTATIONS
        if change.level != "changed" or not (
            is_expectation or change.kind in ("input", "assertion")
        ):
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
