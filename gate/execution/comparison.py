"""Compares a check's run with the start of the turn, to find new failures and lost tests."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from gate import paths
from gate.changes import REMOVED, FileChange
from gate.engine import regressions
from gate.engine.regressions import ChangedFile, Loss, TestResults
from gate.engine.turn import Turn, is_skipped
from gate.errors import GateError
from gate.execution.check_cache import CheckCache
from gate.languages.roles import can_change_behaviour, keeps_tests_inline
from gate.policy.globs import covers
from gate.rules import checks, protect
from gate.rules.checks import Outcome
from gate.rules.coverage import is_due
from gate.runners.table import is_test_file, lists_tests
from gate.text import listing
from gate.tracking.held.facts import Facts
from gate.tracking.turns.work import TreeWork
from gate.verdict import Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.policy.schema import Check


def results_of(check: Check, outcome: Outcome) -> TestResults | None:
    if outcome.code is None:
        return None
    if outcome.report and outcome.report.tests:
        return TestResults(dict(outcome.report.tests), outcome.report.named, outcome.is_whole)
    if outcome.expects_report or check.known_failures != "tolerate":
        return None
    return TestResults(checks.complaints(outcome), whole=False)


class RunComparison:
    def __init__(self, work: TreeWork, cache: CheckCache, turn: Turn) -> None:
        self.work, self.cache, self.turn = work, cache, turn
        self.check, self.policy = cache.check, work.tree.project.policy
        self.facts = Facts(work.tree, work.ledger, turn.id, turn)
        self.start = None if work.baseline is None else cache.results_at(work.baseline)
        self.lost: list[str] = []  # The agent is blocked for losing these tests.
        # These failed and are now skipped, and no reviewed file answers for that.
        self.switched_off: list[str] = []
        self.approved: list[str] = []  # These fail in the way that the user has approved.
        self.known = checks.Circumstances()

    def tolerating(
        self,
        finding: Finding,
        outcome: Outcome,
        now: TestResults,
        run_at_start: Callable[[], TestResults | None],
    ) -> Finding:
        """Judge a red run under `known_failures: tolerate`, the one case that runs older code."""
        failing = [test for test, result in now.tests.items() if result == "failed"]
        if not failing or self.work.baseline is None:
            return finding
        try:
            self.start = (self.start or run_at_start()) if self.work.changes else now
        except GateError as error:
            note = f"\ngate cannot tell whether this was red before: {error}."
            return finding.but(reason=finding.reason + note)
        if not self.start:
            return finding
        if new := [test for test in failing if self.start.tests.get(test) != "failed"]:
            old = [test for test in outcome.failing if test not in new]
            note = f"\nRed before you began, and not held against you: {listing(old, 5)}"
            return finding.but(reason=finding.reason + note) if old else finding
        return self.excusing(outcome, now, "is red, as it was before the agent began")

    def is_forgiven(self, test: str) -> bool:
        """Say whether `known_failures` or the user's approval lets a test fail."""
        if test in self.approved:
            return True
        if self.check.known_failures == "tolerate" and self.start:
            return self.start.tests.get(test) == "failed"
        return bool(checks.known_among(self.check, [test]))

    def excusing(self, outcome: Outcome, now: TestResults | None, text: str) -> Finding:
        """Let a red run pass with a warning, unless it has also lost tests."""
        if now and (loss := self.on_loss(outcome, now)) and loss.action == "deny":
            return loss
        if outcome.failing:
            text += f": {listing(outcome.failing, 5)}"
            if not outcome.is_whole:
                text += ". It stopped early, so more may be red"
            elif self._has_later_steps():
                text += ". That may hide a failure in the later steps of its command"
        return checks.warning(self.check, text)

    def _has_later_steps(self) -> bool:
        deciding = [step for step in self.facts.route(self.check).last_steps if step.decides]
        return any(step.runner for step in deciding[:-1])

    def failed_at_start(self, turns: Iterable[Turn]) -> set[str]:
        """List what failed in these conversations' runs on the files without this turn's work."""
        work, failed = self.work, set[str]()
        for run in (run for turn in turns for run in turn.failed_runs):
            if run.root == work.tree.root and not run.may_have_edited:
                changes = work.tree.changes(work.baseline, run.snapshot)
                if changes is not None and not (changes and is_due(self.check, changes)):
                    failed.update(run.tests)
        return failed

    def on_loss(self, outcome: Outcome, now: TestResults) -> Finding | None:
        if not now.whole:
            return None
        if self.switched_off:
            self.lost = self.switched_off
            why = f"tests that failed are now skipped: {listing(self.lost, 5)}"
            return checks.unproven(self.policy, self.check, self.known, why)
        is_start = bool(self.start and self.start.whole)
        before, ran_on = (self.start, "") if is_start else self.cache.last_sound()
        if before and not is_start and regressions.may_have_lost(now, before):
            between = self.work.tree.changes(ran_on, self.work.baseline or ran_on) or {}
            edits = self.facts.turn_files.with_contents(between, as_stored=True)
            before = regressions.without_users_losses(before, now, edits)
        loss = None
        if regressions.may_have_lost(now, before):
            skips = outcome.report.skips if outcome.report else {}
            loss = regressions.find_loss(now, skips, before, is_start, self._changed_files())
        if not is_start and not (loss and loss.is_agents):
            loss = self._loss_in_test_files(now) or loss
        if not loss:
            return None
        if not loss.is_agents or self.work.may_be_users:
            return checks.warning(self.check, f"passed, but {loss.why}")
        self.lost = loss.tests
        return checks.unproven(self.policy, self.check, self.known, loss.why)

    def unwatched_test_files(self) -> list[str]:
        """List the check's existing test files that changed, and that no rule has looked at."""
        folder = paths.normal(f"/{self.check.cwd}")[1:]
        coverage, runners = self.work.tree.coverage, self.facts.runners(self.check)
        return [
            path
            for path, (old, _) in self.work.changes.items()
            if old and paths.below(path, folder) and not coverage.is_protected(path)
            if any(is_test_file(path, runner) for runner in runners)
        ]

    def _loss_in_test_files(self, now: TestResults) -> Loss | None:
        if not (edited := self.unwatched_test_files()):
            return None
        from gate.review.change_set import ChangeSet
        from gate.review.classify import classify

        changes = self.facts.turn_files.changes()
        found = [
            each
            for each in classify(ChangeSet(changes, self.facts))
            if each.path in edited and each.level == "weaker"
        ]
        missing, skipped = (
            [f"{each.path}::{each.test}".rstrip(":") for each in found if each.kind == kind]
            for kind in (REMOVED, "skip")
        )
        why = regressions.describe_loss(missing, skipped)
        return Loss(why, [test for test in skipped if test in now.tests], True) if why else None

    def _changed_files(self) -> list[ChangedFile]:
        work, facts = self.work, self.facts
        excused = self.changed_by_others()
        files = []
        for change in facts.turn_files.with_contents(work.changes if work.baseline else {}):
            path = change.path
            users = FileChange(path, facts.before_own_additions(path), change.after)
            files.append(
                ChangedFile(
                    change, facts.is_test(path), work.tree.coverage.is_watched(path),
                    self.is_reviewed(path), path in excused, users if path in facts.own else None,
                )
            )  # fmt: skip
        return files

    def is_reviewed(self, path: str) -> bool:
        """Say whether a `review` rule answers for the tests in a file."""
        rule = protect.reviewing_rule(self.policy, path, self.facts.ignore_case)
        if not rule or is_skipped(self.turn, "protect", rule.name):
            return False
        return self.may_hold_tests(path)

    def may_hold_tests(self, path: str) -> bool:
        return self.facts.is_test(path) or keeps_tests_inline(path) or lists_tests(path)

    def changed_by_others(self) -> set[str]:
        """List the files that the user changed or freed during the turn, or that git brought."""
        work, turn = self.work, self.turn
        notes = [n for n in work.ledger.notes if n.at >= turn.began and n.kind != "check"]
        found = {path for note in notes for path in note.paths}
        found.update(path for path, _, _ in work.ledger.consents.get(turn.id, ()))
        free = [
            rule
            for rule in self.policy.protect.values()
            if rule.mode == "report" or is_skipped(turn, "protect", rule.name)
        ]
        found.update(path for path in work.changes if any(covers(rule, path) for rule in free))
        agents = self.facts.turn_files
        if agents.baseline is not None:
            found.update(p for p in work.changes if agents.digests.get(p) != work.changes[p])
        return found

    def only_new_tests_fail(self, outcome: Outcome) -> bool:
        from gate.review.change_set import ChangeSet

        work, facts = self.work, self.facts
        if work.baseline is None or outcome.code is None or not work.changes:
            return False
        code = [p for p in work.changes if can_change_behaviour(p) and not facts.is_test(p)]
        if not all(map(keeps_tests_inline, code)):
            return False
        from gate.review.classify import classify
        from gate.review.code import changes_code

        changes = facts.turn_files.with_contents(work.changes)
        found = classify(ChangeSet(changes, facts))
        if any(each.level != "harmless" and each.is_certain for each in found):
            return False
        # Where source files hold tests, a path cannot show that no code changed.
        if any(changes_code(each) for each in changes if each.path in code):
            return False
        if self.turn.handed_back:
            # The agent's new tests of the turn before are still waiting for their code too.
            by_path = {each.path: each for each in changes}
            for path in filter(facts.is_test, facts.own):
                users = facts.before_own_additions(path)
                by_path[path] = FileChange(path, users, facts.read_now(path))
            changes = list(by_path.values())
        failing = [test for test in outcome.failing if not self.is_forgiven(test)]
        return regressions.only_new_tests_fail(failing, outcome.tail, changes)
