"""Finds the failures of a run that come from another conversation's changes, or the user's."""

from __future__ import annotations

from functools import cached_property

from gate.changes import FileChange
from gate.engine.blame import Clues, blame_for, overall
from gate.engine.turn import red_checks_of
from gate.languages.roles import can_change_behaviour
from gate.review.code import changes_code
from gate.review.uses import Touched, Uses, words_in
from gate.rules import checks, naming
from gate.rules.coverage import concerns
from gate.runners.table import may_be_run
from gate.text import listing
from gate.tracking.ownership.authors import read_authors
from gate.tracking.turns import conversations
from gate.workspace import snapshots
from gate.workspace.repository.code_history import MOST_FILES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from gate.engine.blame import Blame
    from gate.execution.check_process import Attempted
    from gate.execution.comparison import RunComparison
    from gate.rules.checks import Outcome
    from gate.verdict import Finding

# This stands for a check whose run names no failing test.
WHOLE_CHECK = ""


def own_part_of(
    finding: Finding, attempted: Attempted, comparison: RunComparison
) -> tuple[Finding, Blame, Outcome]:
    """Return what the agent must answer for, whose the failures are, and its part of the run."""
    shared, check, outcome = SharedFailures(comparison), attempted.check, attempted.outcome
    blames = shared.blames(outcome)
    others = [test for test in outcome.failing if blames.get(test) == "others"]
    blame = overall(blames.values()) if blames else "own"
    if blame == "others":
        return checks.red_through_others(check, others, shared.cause()), blame, outcome
    if others and outcome.report:
        outcome = outcome.but(report=outcome.report.without(others))
        finding = checks.judge(comparison.policy, check, outcome, comparison.known) or finding
    is_unclear = "unclear" in blames.values()
    if others or is_unclear:
        finding = checks.naming_others(finding, others, shared.cause(), is_unclear=is_unclear)
    return finding, blame, outcome


class SharedFailures:
    def __init__(self, comparison: RunComparison) -> None:
        self.comparison, self.check = comparison, comparison.check
        self.work, self.turn = comparison.work, comparison.turn
        self.tree, self.files = self.work.tree, comparison.facts.turn_files
        self.key = f"checks.{self.check.name}"
        state = self.tree.project.state
        self.others = conversations.turns_of(state, conversations.going_on(state, self.turn.id))
        self.is_red_elsewhere = any(
            self.key in other.unresolved | other.failing for other in self.others
        )
        self._by_conversations = self._open_changes_of_conversations()
        self._changes = self._by_conversations + self._changes_meanwhile()

    def _open_changes_of_conversations(self) -> list[FileChange]:
        shares, changes = read_authors(self.tree).shares, []
        for other in self.others:
            if (own := shares.get(other.id)) and (other.is_open or red_checks_of(other)):
                befores = {path: share.before for path, share in own.items()}
                with self.tree.state:
                    without = snapshots.with_files(self.tree.store, self.work.snapshot, befores)
                    self.tree.store.commit()
                made = self.tree.changes(without, self.work.snapshot) or {}
                changes += self.files.with_contents(made)
        return self._concerning(changes)

    def _changes_meanwhile(self) -> list[FileChange]:
        start, work = self.turn.baselines.get(self.tree.root), self.work
        folded = self.tree.changes(start, work.baseline or "") or {}
        unseen = {path: work.changes[path] for path in work.maybe_own if path in work.changes}
        with_contents = self.files.with_contents
        return self._concerning(with_contents(folded, as_stored=True) + with_contents(unseen))

    def _concerning(self, changes: list[FileChange]) -> list[FileChange]:
        facts = self.comparison.facts
        return [
            each
            for each in changes
            if concerns(self.check, each.path) and changes_code(each)
            if can_change_behaviour(each.path) or facts.is_test(each.path)
        ]

    def blames(self, outcome: Outcome) -> dict[str, Blame]:
        """Judge each failing test. Return nothing if the agent has had the tree to itself."""
        failing = [test for test in outcome.failing if not self.comparison.is_forgiven(test)]
        failing = failing if outcome.failing else [WHOLE_CHECK]
        if not self.work.changes and self.work.also_changed:
            return dict.fromkeys(failing, "others")
        if not (self._changes or self.is_red_elsewhere):
            return {}
        return {test: blame_for(self._clues(test, outcome)) for test in failing}

    def cause(self) -> str:
        """Say who else has changed what, as a sentence."""
        if paths := list(dict.fromkeys(each.path for each in self._by_conversations)):
            return f"Another conversation has changed {listing(paths, 5)}."
        if self.is_red_elsewhere:
            return "Another conversation has left this check red."
        paths = list(dict.fromkeys(each.path for each in self._changes)) or self.work.also_changed
        return f"{listing(paths, 5)} changed outside this conversation's calls."

    def _clues(self, test: str, outcome: Outcome) -> Clues:
        own, others = self._touched
        if used := self._uses.of(naming.own_name(test)) if test else None:
            uses_own, uses_others = (not used.isdisjoint(each.names) for each in (own, others))
        else:
            named = words_in(self._text_about(test, outcome))
            uses_own, uses_others = (not named.isdisjoint(each.files) for each in (own, others))
        # Code may read settings and data, or be generated from them, without naming them.
        has_data = any(not may_be_run(each.path) for each in self._own_changes)
        seen_elsewhere = any(test in run.tests for each in self.others for run in each.failed_runs)
        return Clues(
            self._result_without_own(test),
            uses_own or has_data,
            uses_others,
            is_red_elsewhere=seen_elsewhere,
            could_be_own=bool(self._own_changes),
            was_left_red=self.key in self.turn.unresolved,
        )

    def _text_about(self, test: str, outcome: Outcome) -> str:
        failures = outcome.report.failures if outcome.report else ()
        texts = [f"{test} {each.place} {each.message}" for each in failures if each.test == test]
        return "".join(texts) or f"{checks.command_line(self.check)} {outcome.tail}"

    def _result_without_own(self, test: str) -> Literal["passed", "failed", ""]:
        start = self.comparison.start
        if not self.work.maybe_own:
            if self._was_green_without_own:
                return "passed"
            if start and start.tests.get(test) in ("passed", "failed"):
                return "failed" if start.tests[test] == "failed" else "passed"
        return "failed" if test in self._failed_without_own else ""

    @cached_property
    def _was_green_without_own(self) -> bool:
        return self.comparison.cache.is_green(self.work.baseline or "")

    @cached_property
    def _failed_without_own(self) -> set[str]:
        """These tests failed in some conversation's run, before this turn changed any file."""
        return self.comparison.failed_at_start([self.turn, *self.others])

    @cached_property
    def _all_own_changes(self) -> list[FileChange]:
        return self.files.with_contents(self.work.changes)

    @cached_property
    def _own_changes(self) -> list[FileChange]:
        return self._concerning(self._all_own_changes)

    @cached_property
    def _touched(self) -> tuple[Touched, Touched]:
        # A linter may fail on a comment, and a test may read prose.
        return _touched_by(self._all_own_changes), _touched_by(self._changes)

    @cached_property
    def _uses(self) -> Uses:
        facts = self.comparison.facts
        code = [path for path in facts.paths() if may_be_run(path) and facts.may_show(path)]
        # A part of the project would make it seem that a test uses less than it does.
        readable = code if len(code) <= MOST_FILES else []
        return Uses((path, facts.read_now(path)) for path in readable)


def _touched_by(changes: list[FileChange]) -> Touched:
    code = [each for each in changes if may_be_run(each.path)]
    return Touched(code, [each.path for each in changes if not may_be_run(each.path)])
