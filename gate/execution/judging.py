"""Judges an attempt at a check, and remembers what it showed."""

from __future__ import annotations

import os
import re
import time

from gate.engine.regressions import TestResults
from gate.engine.results import Checked
from gate.engine.turn import Turn, note_failed_run
from gate.execution.check_cache import CheckCache
from gate.execution.check_process import Attempted, RunRequest, run_requests
from gate.execution.comparison import RunComparison, results_of
from gate.execution.old_failures import with_approval, with_history
from gate.execution.project_copy import make_copy
from gate.execution.spelling import told_command
from gate.execution.switched_off import hold_switched_off
from gate.execution.trusted_files import Overlay
from gate.rules import checks, edited_file
from gate.rules.checks import Circumstances
from gate.runners.results.digest import figures
from gate.runners.table import may_be_run
from gate.text import listing
from gate.tracking.calls.command_log import as_kept
from gate.tracking.redaction import scrubber
from gate.tracking.turn_store import TurnStore
from gate.tracking.turns.work import TreeWork
from gate.untested import CheckSeen
from gate.verdict import FailedRun, Finding
from gate.workspace.scratch import ScratchFolder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.engine.blame import Blame
    from gate.execution.observing import Observer
    from gate.policy.schema import Check
    from gate.rules.checks import Outcome


def failed_on_same_files(turn: Turn, cache: CheckCache, snapshot: str) -> list[str]:
    """List the tests that gate saw fail on these very files. One that passes now is flaky."""
    tree = cache.tree
    runs = [run for run in turn.failed_runs if run.root == tree.root and not run.may_have_edited]
    on_same_files = [run for run in runs if tree.changes(run.snapshot, snapshot) == {}]
    return [test for run in on_same_files for test in run.tests]


def misses_deletion(work: TreeWork, check: Check) -> bool:
    deleted = (path for path, (old, now) in work.changes.items() if old and not now)
    return edited_file.takes_files(check.run) and any(map(may_be_run, deleted))


def red_key(work: TreeWork, check: Check) -> str:
    return f"{check.name} {work.tree.root}"


class Judging:
    """Judges one check in one tree."""

    def __init__(
        self,
        work: TreeWork,
        turns: TurnStore,
        cache: CheckCache,
        request: RunRequest,
        overlay: Overlay,
        deadline: float,
        observer: Observer | None,
        at_end: bool,
    ) -> None:
        self.work, self.turns, self.cache, self.check = work, turns, cache, cache.check
        self.request, self.overlay, self.deadline = request, overlay, deadline
        self.observer, self.at_end, self.options = observer, at_end, work.tree.project.options
        self.is_given = f"checks.{self.check.name}" in (self.options.given or {})

    def judge(self, attempted: Attempted, snapshot: str) -> Checked:
        turn, cache, check = self.turns.turn, self.cache, self.check
        outcome, report = attempted.outcome, attempted.outcome.report
        results = None if attempted.is_partial else results_of(check, outcome)
        comparison = RunComparison(self.work, cache, turn)
        comparison.known = known = self._circumstances(attempted, comparison)
        finding = checks.judge(comparison.policy, attempted.check, outcome, known)
        red = checks.account(check, outcome, finding) if finding else ""
        finding = self._compared(finding, outcome, results, comparison)
        # If gate gave up on lost tests last turn, the check is not green until they run again.
        owed = cache.stored.lost if f"checks.{check.name}" in turn.unresolved else []
        owed = [t for t in owed if not results or results.tests.get(t, "skipped") == "skipped"]
        if owed and not red:
            red = f"check {check.name} still does not run {listing(owed, 5)}."
        approval = ""
        blame: Blame = "own"
        if finding and finding.action == "deny" and not owed:
            finding, approval, outcome = with_approval(
                finding, attempted, results, comparison, self._is_ending
            )
        if finding and finding.action == "deny" and not approval and self._may_be_shared(outcome):
            from gate.execution.shared_failures import own_part_of

            finding, blame, outcome = own_part_of(
                finding, attempted.but(outcome=outcome), comparison
            )
        is_denied = bool(finding and finding.action == "deny")
        if finding and is_denied:
            red = red or finding.summary
        is_red = is_denied or blame == "others"
        checked = Checked(
            check.name, finding, True, red, is_resolved=not (is_red or owed),
            passed=len(report.having("passed")) if report else 0,
            is_partial=attempted.is_partial, blame=blame,
            missed_deletion=misses_deletion(self.work, check),
            only_new_tests_fail=is_denied and comparison.only_new_tests_fail(outcome),
            warnings=self._flakiness(attempted),
            seen=None if is_denied and not approval else self._seen_in(attempted),
            ran_no_test=known.may_be_empty, timed_out=outcome.code is None, approval=approval,
        )  # fmt: skip
        if is_red:
            checked = with_history(checked, outcome, comparison)
        is_sound = (not is_red or bool(approval)) and bool(results and results.whole)
        cache.record(
            snapshot, results, sound=is_sound,
            green=not (finding or owed or checked.ran_no_test), passed=checked.passed,
            lost=list(dict.fromkeys(owed + comparison.lost)),
            files=self.request.edited, red_files=self._red_files(is_red), seen=checked.seen,
        )  # fmt: skip
        if finding and not self.options.by_hand:
            self._remember_red(checked, attempted, snapshot)
        if progress := self.options.progress:
            progress(f"{check.name}: {figures(report) if report else 'no report'}")
        return checked

    def _circumstances(self, attempted: Attempted, comparison: RunComparison) -> Circumstances:
        work, known = self.work, Circumstances(changed=self.work.changed)
        if checks.found_no_tests(attempted.outcome):
            from gate.execution.empty_runs import may_be_empty

            known.may_be_empty = may_be_empty(work, self.check, comparison.facts)
        files = self.request.edited
        return known.but(command=told_command(work.tree, attempted.check, work.shell_folder, files))

    def _compared(
        self,
        finding: Finding | None,
        outcome: Outcome,
        results: TestResults | None,
        comparison: RunComparison,
    ) -> Finding | None:
        """Weigh what a run shows by itself against earlier runs and `known_failures`."""
        check = self.check
        if results and results.named and not self.work.may_be_users:
            comparison.switched_off = hold_switched_off(comparison, outcome, results)
        if not finding:
            return comparison.on_loss(outcome, results) if results else None
        if checks.has_only_known_failures(check, outcome):
            return comparison.excusing(outcome, results, "is red only in its known failures")
        if results and check.known_failures == "tolerate" and not checks.lacks_program(outcome):
            return comparison.tolerating(finding, outcome, results, self._run_at_start)
        return checks.noting_known(finding, check, outcome)

    def _seen_in(self, attempted: Attempted) -> CheckSeen | None:
        if not self.observer:
            return None
        if given := (self.options.given or {}).get(f"checks.{self.check.name}"):
            return self.observer.given(given.unrun)
        return self.observer.seen_in(self.check, attempted)

    @property
    def _is_ending(self) -> bool:
        return self.at_end and not self.options.by_hand

    def _may_be_shared(self, outcome: Outcome) -> bool:
        """A command that waits for a check still waits, whoever broke it."""
        is_red = outcome.code != 0 or bool(outcome.failing)
        return self._is_ending and is_red and self.work.baseline is not None

    def _red_files(self, is_red: bool) -> list[str]:
        """Another conversation's file stays red when this one's files pass."""
        edited, tree = self.request.edited, self.work.tree
        unseen = [path for path in self.cache.stored.red_files if path not in edited]
        unseen = [path for path in unseen if os.path.isfile(tree.location(path))]
        return [*unseen, *edited] if is_red else unseen

    def _flakiness(self, attempted: Attempted) -> tuple[Finding, ...]:
        report = attempted.outcome.report
        passing = set(report.having("passed")) if report else set()
        earlier = failed_on_same_files(self.turns.turn, self.cache, self.work.snapshot)
        flaky = [*(attempted.flaky or ()), *(report.flaky if report else ())]
        flaky += [test for test in earlier if test in passing]
        if not flaky and attempted.flaky is None:
            return ()
        return (checks.flaky(self.check, list(dict.fromkeys(flaky))),)

    def _remember_red(self, checked: Checked, attempted: Attempted, snapshot: str) -> None:
        tree, outcome = self.work.tree, attempted.outcome
        output = "" if checks.is_held_out(self.check) else as_kept(outcome.tail, scrubber(tree))
        command = checks.shown_command(attempted.check)
        run = FailedRun(tree.root, snapshot, time.time(), command, output, outcome.failing[:200])
        stored = checked.but(ran=False, warnings=()).stored()
        passing = outcome.report.having("passed") if outcome.report else []
        with self.turns as turn:
            if outcome.code != 0 or outcome.failing:
                note_failed_run(turn, run)
            red = {"key": self.cache.key, "snapshot": snapshot, "checked": stored}
            # A client may give a waiting command less time than the end of a turn will have.
            had_full_time = self.at_end or outcome.limit >= self.check.timeout
            memory = turn.timed_out if checked.timed_out and had_full_time else turn.red_checks
            memory[red_key(self.work, self.check)] = red
            # A test that has passed since its approval has been broken anew if it fails again.
            approved = turn.approved.get(f"checks.{self.check.name}", {})
            for test in approved.keys() & passing:
                del approved[test]

    def _run_at_start(self) -> TestResults | None:
        """Run the check on a copy of the tree as the turn began, or raise `GateError`."""
        check, work, overlay = self.check, self.work, self.overlay
        # An install would point the project's own environment at the copy.
        if self.is_given or checks.installs(check):
            return None
        versions = {path: old for path, (old, _) in work.changes.items()}
        with ScratchFolder(work.tree.project.environ) as scratch:
            left_out = make_copy(work.tree, scratch, versions | overlay.versions, overlay.extra)
            [outcome] = run_requests([RunRequest(check, work.tree, scratch)], self.deadline)
        earlier = results_of(check, outcome)
        if earlier and outcome.report and left_out:
            # A test that only lacked its data in the copy is not known to have failed before.
            names = "|".join({re.escape(os.path.basename(path)) for path in left_out})
            for failure in outcome.report.failures:
                if re.search(rf"""[/\\'"]({names})[/\\'"]""", failure.message):
                    earlier.tests.pop(failure.test, None)
        self.cache.record(work.baseline or "", earlier, sound=bool(earlier and earlier.whole))
        return earlier
