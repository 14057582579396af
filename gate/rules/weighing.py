"""Tells a test that follows the code from a test that was bent to fit it."""

from __future__ import annotations

from functools import cached_property

from gate.changes import BOUND, EXPECTATION, EXPLAINABLE, NEW_EXPECTATIONS, REMOVED
from gate.languages.roles import can_change_behaviour
from gate.review.change_set import ChangeSet
from gate.review.classify import classify
from gate.review.code import CodeChanges, changes_code
from gate.review.following import Following
from gate.review.uses import definitions, words_in
from gate.rules.naming import may_be_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from gate.changes import FileChange, RedRun, TestChange, TurnFacts


class Weighing:
    """`golden` are the files outside the tests that a test compares with."""

    def __init__(self, changes: ChangeSet, turn: TurnFacts, golden: set[str]) -> None:
        self._changes, self._turn, self._golden = changes, turn, golden
        self._following = Following(changes)
        self._since: dict[int, list[TestChange]] = {}
        self._with_earlier: dict[frozenset[str], list[TestChange]] = {}

    def weigh(self, change: TestChange) -> TestChange:
        if change.level == "weaker":
            return self._explained(change) or change if change.kind in EXPLAINABLE else change
        is_expectation = change.kind in NEW_EXPECTATIONS
        may_be_bent = is_expectation or change.kind in ("input", "assertion", "set-up")
        if change.level != "changed" or not may_be_bent:
            return change
        failures = [run for run in self._turn.red_runs if self._failed_until(change, run)]
        if failures and change.may_be_expectation and not self._has_code:
            change, is_expectation = change.but(kind=EXPECTATION), True
        if doubt := is_expectation and self._doubt(change, failures):
            if not self._is_users(change) and (code := self._followed(change)):
                return change.but(note=f"follows an earlier change to {code}", is_minor=False)
            return change.but(level="weaker", note=doubt, is_minor=False)
        # Where the code has changed, it is no news that a test's set-up had to follow.
        if failures and not (change.is_minor and self._has_code):
            return change.but(note="failed until this edit", is_after_failure=True, is_minor=False)
        return change

    def _doubt(self, change: TestChange, failures: list[RedRun]) -> str:
        """Why the turn's own work cannot account for a new expectation, or ""."""
        if self._is_users(change):
            return "the user's uncommitted test"
        if not self._has_code:
            return f"no code changed{' in this turn' if self._turn.is_one_turn else ''}"
        if change.test and any(not self._any_code(run.changed_before) for run in failures):
            return "it failed before the code changed"
        return ""

    def _followed(self, change: TestChange) -> str:
        """Name the code whose earlier change accounts for a new expectation, or return ""."""
        following = self._following
        found = following.likeliest_cause(self._own_earlier, change)
        found = found or following.with_new_value(self._since_test(change), change)
        return found.place if found else ""

    def _explained(self, change: TestChange) -> TestChange | None:
        """A test may lose something some time after its code did."""
        if change.kind == BOUND:
            if code := self._following.with_new_value(self._since_test(change), change):
                note = f"follows an earlier change to {code.place}"
                return change.but(level="changed", note=note)
        elif change.kind == REMOVED and (function := self._function_gone(change)):
            why = f"removed, after {function} had left the code"
            return change.but(level="changed", why=why)
        used = self._following.used_among(self._own_earlier, change) if change.test else []
        if not used:
            return None
        again = self._classified_with({each.change.path for each in used})
        same = [e for e in again if (e.path, e.full_name) == (change.path, change.full_name)]
        if any(each.level != "changed" for each in same):
            return None
        return min(same, key=lambda each: each.before != change.before, default=None)

    def _function_gone(self, change: TestChange) -> str:
        body = definitions(change.path, self._changes.before.read(change.path)).get(change.test)
        if not body or not change.test:
            return ""
        code = CodeChanges(self._since_test(change))
        gone = self._changes.gone_among(words_in("\n".join(body)), change.path, code)
        return gone if gone.endswith("()") else ""

    def _classified_with(self, paths: set[str]) -> list[TestChange]:
        """As if the agent had made its earlier changes to these files in this turn."""
        slot = frozenset(paths)
        if slot not in self._with_earlier:
            earlier = (each for each in self._own_earlier if each.path in paths)
            both = ChangeSet([*self._changes.changes, *earlier], self._changes.before)
            self._with_earlier[slot] = classify(both)
        return self._with_earlier[slot]

    @cached_property
    def _own_earlier(self) -> list[FileChange]:
        past = self._turn.past
        return self._code_among(past.own_changes()) if past else []

    def _since_test(self, change: TestChange) -> list[FileChange]:
        past, old = self._turn.past, self._changes.before.read(change.path)
        if not (past and old):
            return []

        def text_in(content: bytes) -> object:
            """The whole file stands for a test that cannot be found in it by name."""
            found = change.test and definitions(change.path, content).get(change.test)
            return found or content.splitlines()

        wanted = text_in(old)
        since = past.since(change.path, lambda each: text_in(each) == wanted, self._is_code)
        return self._code_among(since)

    def _code_among(self, changes: Iterable[FileChange]) -> list[FileChange]:
        return [each for each in changes if self._is_code(each.path) and not _is_note(each)]

    def _is_code(self, path: str) -> bool:
        is_compared = path in self._golden or self._changes.is_test(path)
        return can_change_behaviour(path) and not is_compared

    @cached_property
    def _idle(self) -> set[str]:
        return {e.path for e in self._changes.changes if _is_note(e) or not changes_code(e)}

    def _any_code(self, paths: Iterable[str]) -> bool:
        return any(map(self._is_code, set(paths) - self._idle))

    @cached_property
    def _has_code(self) -> bool:
        return self._any_code(self._changes.edits)

    def _is_users(self, change: TestChange) -> bool:
        new_files = (each.path for each in self._turn.uncommitted if each.before is None)
        return change.path in new_files or (change.path, change.test) in self._users_tests

    @cached_property
    def _users_tests(self) -> set[tuple[str, str]]:
        uncommitted = classify(ChangeSet(self._turn.uncommitted, self._changes.before))
        return {(each.path, each.test) for each in uncommitted}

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
            self._since[id(run)] = classify(ChangeSet(run.since, self._changes.after))
        return any(
            (each.path, each.test) == (change.path, change.test) and each.level != "harmless"
            for each in self._since[id(run)]
        )


def _is_note(change: FileChange) -> bool:
    """Code that has not changed reads no new text file."""
    return change.before is None and change.path.endswith((".txt", ".log"))
