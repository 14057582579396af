"""Finds out whether checks are green, and runs only those whose result is not known."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Sequence

from gate.engine.regressions import TestResults
from gate.engine.results import Checked
from gate.engine.turn import Turn, note_failed_run
from gate.errors import GateError, StateDamaged
from gate.execution.check_cache import CheckCache
from gate.execution.check_process import Attempted, RunRequest, attempt_all, run_requests
from gate.execution.comparison import RunComparison, results_of
from gate.execution.own_code import borrowed_node_package
from gate.execution.project_copy import make_copy
from gate.execution.switched_off import hold_switched_off
from gate.execution.trusted_files import Overlay, overlay_for
from gate.rules import checks, edited_file
from gate.rules.coverage import concerns, is_due
from gate.runners.results.digest import figures
from gate.runners.table import RUNNERS, may_be_run
from gate.text import listing
from gate.tracking.calls.command_log import as_kept
from gate.tracking.held.facts import Facts
from gate.tracking.redaction import scrubber
from gate.tracking.turn_store import TurnStore
from gate.tracking.turns.work import TreeWork, note_check_output
from gate.untested import CheckSeen, load_seen
from gate.verdict import FailedRun, Finding
from gate.workspace import artifacts, bytecode
from gate.workspace.scratch import ScratchFolder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.engine.blame import Blame
    from gate.execution.observing import Observer
    from gate.policy.schema import Check
    from gate.rules.checks import Outcome

_NO_OVERLAY = Overlay({}, {})


def run_checks(
    work: TreeWork,
    due: Sequence[Check],
    turns: TurnStore,
    deadline: float,
    observer: Observer | None,
    *,
    at_end: bool,
) -> list[Checked]:
    """`at_end` says that the agent is finishing, and not that a command waits for the checks."""
    runs = [_CheckRun(work, check, turns, deadline, observer, at_end) for check in due]
    with ScratchFolder(work.tree.project.environ) as scratch:
        known = [run.prepare(f"{scratch}/{index}") for index, run in enumerate(runs)]
        waiting = [run for run, checked in zip(runs, known, strict=True) if checked is None]
        if in_place := [run.cache for run in waiting if not run.request.copy]:
            _distrust_build_caches(work, in_place)
        attempts = _attempt_with_status(waiting, turns, deadline) if waiting else []
    after = note_check_output(work.tree, turns.turn, work.snapshot) if waiting else work.snapshot
    results = iter([run.judge(each, after) for run, each in zip(waiting, attempts, strict=True)])
    return [checked or next(results) for checked in known]


def _distrust_build_caches(work: TreeWork, caches: list[CheckCache]) -> None:
    tree, vouched = work.tree, max(cache.stored.ended for cache in caches)
    bytecode.drop_doubtful(tree.root, tree.scan_all().paths(), vouched)
    artifacts.correct_times(tree.root, work.changed if work.baseline else ())


def _attempt_with_status(
    runs: list[_CheckRun], turns: TurnStore, deadline: float
) -> list[Attempted]:
    """Run the checks, and record meanwhile that they are running, for `gate status` to show."""
    requests = [run.request for run in runs]
    if runs[0].options.by_hand:
        return attempt_all(requests, deadline)
    with turns as turn:
        turn.running, turn.ran_tests = [run.check.name for run in runs], True
    try:
        return attempt_all(requests, deadline)
    finally:
        with turns as turn:
            turn.running = []


def failed_on_same_files(turn: Turn, cache: CheckCache, snapshot: str) -> list[str]:
    """List the tests that gate saw fail on these very files. One that passes now is flaky."""
    tree = cache.tree
    runs = [run for run in turn.failed_runs if run.root == tree.root and not run.may_have_edited]
    on_same_files = [run for run in runs if tree.changes(run.snapshot, snapshot) == {}]
    return [test for run in on_same_files for test in run.tests]


def _not_run(refusal: Finding) -> Checked:
    return Checked(refusal.rule, refusal, red=refusal.summary, is_resolved=False)


class _CheckRun:
    """Prepares one check in one tree, and judges its result."""

    cache: CheckCache
    request: RunRequest

    def __init__(
        self,
        work: TreeWork,
        check: Check,
        turns: TurnStore,
        deadline: float,
        observer: Observer | None,
        at_end: bool,
    ) -> None:
        self.work, self.check, self.turns = work, check, turns
        self.deadline, self.observer, self.at_end = deadline, observer, at_end
        self.options, self.overlay = work.tree.project.options, _NO_OVERLAY
        self.is_given = f"checks.{check.name}" in (self.options.given or {})
        self.red_key = f"{check.name} {work.tree.root}"

    def prepare(self, folder: str) -> Checked | None:
        """Return the result if it is known without a run. `folder` is for a copy of the tree."""
        work, tree, check = self.work, self.work.tree, self.check
        try:
            is_trusted = check.trusted and not self.is_given
            self.overlay = overlay_for(tree, check, work.snapshot) if is_trusted else _NO_OVERLAY
            self.cache = CheckCache(tree, check, self.overlay.identity)
            self.request = RunRequest(check, tree, folder if is_trusted else "", self._files())
            self.request.wanted = self.observer.wanted if self.observer else None
            if edited_file.takes_files(check.run) and not self.request.edited:
                return self._without_files()
            if known := self._if_enough(self._remembered()) or self._refused():
                return known
            if self.request.copy:
                make_copy(tree, folder, self.overlay.versions, self.overlay.extra)
        except StateDamaged:
            raise
        except GateError as error:
            return _not_run(checks.not_run(check, str(error)))
        return None

    def _files(self) -> tuple[str, ...]:
        tree, check = self.work.tree, self.check
        if not any(map(edited_file.takes_files, (check.run, check.quick or ""))):
            return ()
        files = list(self.work.changes)
        if self.options.by_hand and not files:
            # With no change to go by, as for `gate check` on a clean tree, every file is meant.
            files = tree.scan_all().paths()
        elif f"checks.{check.name}" in self.turns.turn.unresolved:
            # A red check is not mended by a pass on other files.
            files += self.cache.stored.red_files
        return tuple(
            path
            for path in dict.fromkeys(files)
            if concerns(check, path) and not tree.coverage.is_hidden(path)
            if os.path.isfile(tree.location(path))
        )

    def _without_files(self) -> Checked:
        """A pass on the files of an earlier turn says nothing about this turn's changes."""
        is_known = not self.work.changes and self._remembered()
        return is_known or Checked(self.check.name, is_partial=True, had_no_files=True)

    def _if_enough(self, known: Checked | None) -> Checked | None:
        """A pass that gate only read in the agent's output shows no lines."""
        if not (known and known.is_resolved and self.observer and self.at_end):
            return known
        if self.observer.is_served_by(known.seen):
            return known
        # It may be wanted only to prove a claim, and then has nothing to say of this work.
        return None if is_due(self.check, self.work.changes) else known.but(seen=None)

    def _seen_in(self, attempted: Attempted) -> CheckSeen | None:
        if not self.observer:
            return None
        if given := (self.options.given or {}).get(f"checks.{self.check.name}"):
            return self.observer.given(given.unrun)
        return self.observer.seen_in(self.check, attempted)

    def _misses_deletion(self) -> bool:
        deleted = (path for path, (old, now) in self.work.changes.items() if old and not now)
        return edited_file.takes_files(self.check.run) and any(map(may_be_run, deleted))

    def _refused(self) -> Checked | None:
        work, check = self.work, self.check
        changed = (path for path in work.changes if concerns(check, path))
        if self.is_given or not (borrowed := borrowed_node_package(work.tree, changed)):
            return None
        runners = Facts(work.tree, work.ledger).runners(check)
        if not any(RUNNERS[name].language.installs_by == "link" for name in runners):
            return None
        return _not_run(checks.tests_other_checkout(check, *borrowed))

    def _remembered(self) -> Checked | None:
        work, cache = self.work, self.cache
        if self.options.by_hand:
            return None
        is_partial = edited_file.takes_files(self.check.run)
        # Another conversation's pass was on that conversation's files.
        has_seen_all = not is_partial or set(self.request.edited) <= set(cache.stored.files)
        if has_seen_all and cache.is_green(work.snapshot):
            known = Checked(self.check.name, passed=cache.stored.passed, is_partial=is_partial)
            seen = load_seen(cache.stored.seen)
            return known.but(missed_deletion=self._misses_deletion(), seen=seen)
        red = self.turns.turn.red_checks.get(self.red_key)
        if not red or red["key"] != cache.key or self.check.remember is False or self.is_given:
            return None
        if work.tree.changes(red["snapshot"], work.snapshot) != {}:
            return None
        fields = red["checked"]
        parts = {"finding": Finding(**fields["finding"]), "seen": load_seen(fields.get("seen"))}
        return Checked(**fields | parts)

    def judge(self, attempted: Attempted, snapshot: str) -> Checked:
        turn, cache, check = self.turns.turn, self.cache, self.check
        outcome, report = attempted.outcome, attempted.outcome.report
        results = None if attempted.is_partial else results_of(check, outcome)
        finding = checks.judge(self.work.tree.project.policy, attempted.check, outcome)
        red = checks.account(check, outcome, finding) if finding else ""
        comparison = RunComparison(self.work, cache, turn)
        if results and results.named and not self.work.may_be_users:
            comparison.switched_off = hold_switched_off(comparison, outcome, results)
        if not finding:
            finding = comparison.on_loss(outcome, results) if results else None
        elif checks.has_only_known_failures(check, outcome):
            finding = comparison.excusing(outcome, results, "is red only in its known failures")
        elif results and check.known_failures == "tolerate" and not checks.lacks_program(outcome):
            finding = comparison.tolerating(finding, outcome, results, self._run_at_start)
        elif known := checks.known_among(check, outcome.failing):
            note = f"\nKnown to fail, and not held against you: {listing(known, 5)}"
            finding = finding.but(reason=finding.reason + note)
        blame: Blame = "own"
        if finding and finding.action == "deny" and self._may_be_shared(outcome):
            from gate.execution.shared_failures import own_part_of

            finding, blame, outcome = own_part_of(finding, attempted, comparison)
        # If gate gave up on lost tests last turn, the check is not green until they run again.
        owed = cache.stored.lost if f"checks.{check.name}" in turn.unresolved else []
        owed = [t for t in owed if not results or results.tests.get(t, "skipped") == "skipped"]
        if owed and not red:
            red = f"check {check.name} still does not run {listing(owed, 5)}."
        is_denied = bool(finding and finding.action == "deny")
        if finding and is_denied:
            red = red or finding.summary
        is_red = is_denied or blame == "others"
        checked = Checked(
            check.name, finding, True, red, is_resolved=not (is_red or owed),
            passed=len(report.having("passed")) if report else 0,
            is_partial=attempted.is_partial, missed_deletion=self._misses_deletion(), blame=blame,
            only_new_tests_fail=is_denied and comparison.only_new_tests_fail(outcome),
            warnings=self._flakiness(attempted),
            seen=None if is_denied else self._seen_in(attempted),
        )  # fmt: skip
        cache.record(
            snapshot, results, sound=not is_red and bool(results and results.whole),
            green=not (finding or owed), passed=checked.passed,
            lost=list(dict.fromkeys(owed + comparison.lost)),
            files=self.request.edited, red_files=self._red_files(is_red), seen=checked.seen,
        )  # fmt: skip
        if finding and not self.options.by_hand:
            self._remember_red(checked, attempted, snapshot)
        if progress := self.options.progress:
            progress(f"{check.name}: {figures(report) if report else 'no report'}")
        return checked

    def _may_be_shared(self, outcome: Outcome) -> bool:
        """A command that waits for a check still waits, whoever broke it."""
        is_ending = self.at_end and not self.options.by_hand
        is_red = outcome.code != 0 or bool(outcome.failing)
        return is_ending and is_red and self.work.baseline is not None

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
        with self.turns as turn:
            if outcome.code != 0 or outcome.failing:
                note_failed_run(turn, run)
            red = {"key": self.cache.key, "snapshot": snapshot, "checked": stored}
            turn.red_checks[self.red_key] = red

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
