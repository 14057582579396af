"""Finds the failures of a run that are not new: gate saw them before, or the user approved them."""

from __future__ import annotations

from gate.rules import checks, naming
from gate.rules.red_tests import is_same_way, known_failures_line, ways_of_failing
from gate.text import listing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.engine.regressions import TestResults
    from gate.engine.results import Checked
    from gate.execution.check_process import Attempted
    from gate.execution.comparison import RunComparison
    from gate.rules.checks import Outcome
    from gate.verdict import Finding


def with_approval(
    finding: Finding,
    attempted: Attempted,
    results: TestResults | None,
    comparison: RunComparison,
    is_ending: bool,
) -> tuple[Finding, str, Outcome]:
    """Return the finding, the warning that an approval puts in its place, and the run's other part.

    `is_ending` says that the agent is finishing. A command that waits is told of every failure.
    """
    check, outcome = comparison.check, attempted.outcome
    approved = comparison.turn.approved.get(f"checks.{check.name}")
    if not (approved and outcome.report):
        return finding, "", outcome
    ways = ways_of_failing(check, outcome)
    same = [test for test in ways if test in approved and is_same_way(ways[test], approved[test])]
    comparison.approved = same
    if same and all(map(comparison.is_forgiven, outcome.failing)):
        excused = comparison.excusing(outcome, results, "is red only as you approved")
        if excused.action == "deny":
            return excused, "", outcome
        return finding, excused.reason, outcome
    if not is_ending:
        return finding, "", outcome
    notes = []
    if same:
        outcome = outcome.but(report=outcome.report.without(same))
        rest = checks.judge(comparison.policy, attempted.check, outcome, comparison.known)
        finding = checks.noting_known(rest or finding, check, outcome)
        names = checks.shown_tests(check, same)
        notes.append(f"Approved by the user, and not held against you: {names}")
    if changed := [test for test in ways if test in approved and test not in same]:
        names = checks.shown_tests(check, changed)
        notes.append(f"Failing in another way than the user approved: {names}")
    return finding.but(reason="\n".join([finding.reason, *notes])), "", outcome


def with_history(checked: Checked, outcome: Outcome, comparison: RunComparison) -> Checked:
    """Add what is known of each failing test on the files as the turn began. Nothing is run."""
    check, finding, report = comparison.check, checked.finding, outcome.report
    ways = ways_of_failing(check, outcome)
    if not (finding and report and ways):
        return checked
    checked = checked.but(failures=ways)
    # `tolerate` has its own words for this, and a held-out test's parameters are secret.
    if check.known_failures == "tolerate" or checks.is_held_out(check):
        return checked
    start = comparison.start.tests if comparison.start and comparison.start.named else {}
    seen = comparison.failed_at_start([comparison.turn])
    old = [
        test
        for test in ways
        if start.get(test) == "failed"
        or (test not in start and any(naming.is_same_test(test, each) for each in seen))
    ]
    broken = [test for test in ways if start.get(test) == "passed"]
    # Excusing a file that cannot be loaded would excuse all the tests that it keeps from running.
    excusable = (
        [] if checked.only_new_tests_fail else filter(report.is_test, old if start else ways)
    )
    if old and finding.action == "deny":
        note = f"gate saw {listing(old, 5)} fail before this turn too."
        finding = finding.but(reason=f"{finding.reason}\n{note}")
    offer = known_failures_line(check, list(excusable))
    return checked.but(finding=finding, failed_before=old, passed_before=broken, offer=offer)
