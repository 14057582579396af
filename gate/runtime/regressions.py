"""Holds a run against the run of the turn's start: failures that are new, tests that are lost."""

from __future__ import annotations

from collections.abc import Callable

from gate.rules import checks
from gate.rules.checks import Outcome
from gate.rules.harness.paths import is_test_file
from gate.runtime.check_memory import Memory, Results
from gate.runtime.facts import Facts
from gate.runtime.session import Session
from gate.runtime.work import Work
from gate.text import listing
from gate.verdict import Finding
from gate.workspace import checkouts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.policy.schema import Check

# A suite this quick is run on the turn's start as a matter of course, if no earlier run is known.
QUICK_SECONDS = 10


def results_of(check: Check, outcome: Outcome) -> Results | None:
    if outcome.code is None:
        return None
    if outcome.report and outcome.report.tests:
        return Results(dict(outcome.report.tests), outcome.report.named, outcome.is_whole)
    if outcome.expects_report or check.known_failures != "tolerate":
        return None
    return Results(checks.complaints(outcome), whole=False)


class Comparison:
    def __init__(
        self, session: Session, work: Work, memory: Memory, rerun: Callable[[], Results | None]
    ) -> None:
        """`rerun` runs the check on a copy of the tree as the turn began."""
        self.session, self.work, self.memory, self._rerun = session, work, memory, rerun
        self.check, self.policy = memory.check, session.project.policy
        self.start = None if work.baseline is None else memory.results_at(work.baseline)
        self._has_rerun = False

    def _at_start(self, now: Results) -> Results | None:
        if self.work.baseline is not None and not self.work.changes:
            return now
        if not self.start and not self._has_rerun and self.work.baseline is not None:
            self.start, self._has_rerun = self._rerun(), True
        return self.start

    def _warning(self, text: str) -> Finding:
        text = f"check {self.check.name} {text}."
        return Finding("checks", self.check.name, "warn", text, text)

    def on_failure(self, finding: Finding, outcome: Outcome, now: Results) -> Finding:
        """For `known_failures: tolerate`."""
        failing = [test for test, result in now.tests.items() if result == "failed"]
        before = self._at_start(now) if failing else None
        if not before:
            return finding
        new = [test for test in failing if before.tests.get(test) != "failed"]
        if new:
            old = [test for test in outcome.failing if test not in new]
            note = f"\nRed before you began, and not held against you: {listing(old, 5)}"
            return finding.but(reason=finding.reason + note) if old else finding
        if (loss := self.on_loss(outcome, now)) and loss.action == "deny":
            return loss
        text = "is red, as it was before the agent began"
        if outcome.failing:
            text += f": {listing(outcome.failing, 5)}"
            text += "" if now.whole else ". It stopped early, so more may be red"
        return self._warning(text)

    def on_loss(self, outcome: Outcome, now: Results) -> Finding | None:
        if not now.whole:
            return None
        before = self.start or self.memory.last_sound()
        if self._is_suspect(outcome, now, before):
            start = self._at_start(now)
            before = start if start and start.whole else before
        if not before or not before.whole:
            return None
        if not (now.named and before.named):
            why, is_rename = checks.describe_shortfall(now.tests, before.tests), False
        else:
            missing, skipped = map(self._not_its_own, checks.lost_tests(now.tests, before.tests))
            why = checks.describe_loss(missing, skipped)
            fresh = now.tests.keys() - before.tests.keys()
            is_rename = not skipped and len(fresh) >= len(missing) and self._were_rewritten(missing)
        if not why:
            return None
        # Without a sound run of the turn's start, the loss may be older than the turn.
        if is_rename or before is not self.start or self._has_other_cause():
            return self._warning(f"passed, but {why}")
        return checks.unproven(self.policy, self.check, why)

    def _is_suspect(self, outcome: Outcome, now: Results, before: Results | None) -> bool:
        known = before.tests if before else {}
        if any(result == "skipped" != known.get(test) for test, result in now.tests.items()):
            return True
        if before:
            return any(checks.lost_tests(now.tests, known)) or len(now.tests) < len(known)
        runners = outcome.report.runner.split("+") if outcome.report else []
        edited = [path for path, (old, _) in self.work.changes.items() if old]
        touches_tests = any(is_test_file(path, runner) for path in edited for runner in runners)
        return touches_tests or outcome.seconds < QUICK_SECONDS

    def _not_its_own(self, tests: list[str]) -> list[str]:
        """A test that the agent added earlier in the conversation is its own to change."""
        if not tests:
            return tests
        tree = self.work.tree
        facts = Facts(tree, self.work.ledger, self.session.event.conversation)
        versions = [
            (tree.content(old) or b"", facts.before_own_additions(path) or b"")
            for path, (old, _) in self.work.changes.items()
            if path in facts.own
        ]
        return [test for test in tests if not _left_one_of(versions, test)]

    def _were_rewritten(self, tests: list[str]) -> bool:
        """Whether each name was taken out of a file that the agent is free to change."""
        tree = self.work.tree
        versions = [
            (tree.content(old) or b"", tree.on_disk(path) or b"")
            for path, (old, _) in self.work.changes.items()
            if old and not tree.is_watched(path) and not tree.is_hidden(path)
        ]
        return all(_left_one_of(versions, test) for test in tests)

    def _has_other_cause(self) -> bool:
        """The user changed or freed the tests in this turn, or git brought other commits."""
        work, talk, began = self.work, self.session.talk, self.session.talk["began"]
        if work.may_be_users or talk["allowed"]:
            return True
        if any(note["at"] >= began and note["kind"] != "check" for note in work.ledger["notes"]
               if work.changes.keys() & set(note["paths"])):  # fmt: skip
            return True
        rules = self.policy.protect.values()
        is_free = any(rule.mode == "report" or rule.name in talk["skipped"] for rule in rules)
        if is_free and any(map(work.tree.is_protected, work.changes)):
            return True
        checkout = checkouts.checkout_of(work.tree.root)
        steps = checkouts.steps_since(checkout, 0)[1:] if checkout else []
        return any(s.at >= int(began) and s.old != s.new and not s.makes_commit for s in steps)


def _left_one_of(versions: list[tuple[bytes, bytes]], test: str) -> bool:
    name = checks.own_name(test)
    return any(checks.names(old, name) and not checks.names(new, name) for old, new in versions)
