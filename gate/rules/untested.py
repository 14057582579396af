"""`untested`: what the turn's work needs from a test, and did not get."""

from __future__ import annotations

from gate.policy.globs import covers
from gate.review.untested.new_work import key_of
from gate.rules.coverage import why_not_covered
from gate.rules.receipt.items import items_of_gaps
from gate.rules.table import say
from gate.rules.unrun_lines import lines_of_work
from gate.text import listing
from gate.untested import Gap, UntestedReport
from gate.verdict import Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence

    from gate.event import Call
    from gate.policy.schema import Policy, Untested
    from gate.review.untested.new_work import NewWork
    from gate.shell.analysis import Run
    from gate.untested import CheckSeen

_MOST_IN_A_REASON = 30


def report(
    rule: Untested, work: NewWork, seen: Sequence[CheckSeen], read: Iterable[Gap]
) -> UntestedReport:
    """`read` holds the gaps that reading the change has shown, without any run."""
    gaps = [*_unrun_tests(work, seen), *read]
    # One test gets one item.
    by_place: dict[tuple[str, int, str], Gap] = {}
    for gap in (each for each in gaps if each.kind not in rule.ignore):
        by_place.setdefault((gap.path, gap.lines[0], gap.name or gap.why), gap)
    found = UntestedReport(list(by_place.values()), changes_code=work.changes_code)
    results = [_results_of(key_of(test), seen) for test in work.new_tests]
    found.new_tests = sum(outcome == "passed" for each in results for outcome in each.values())
    if "lines" not in rule.ignore:
        lines = lines_of_work(work, seen, [e for e in found.gaps if e.kind == "stub"])
        found.gaps += lines.gaps
        found.doubts, found.every_line_ran = lines.doubts, lines.every_line_ran
    return found


def _results_of(key: str, seen: Sequence[CheckSeen]) -> dict[str, str]:
    return {name: outcome for each in seen for name, outcome in each.tests.get(key, {}).items()}


def _unrun_tests(work: NewWork, seen: Sequence[CheckSeen]) -> Iterator[Gap]:
    if not seen or any(each.may_hide_tests for each in seen):
        return
    for test in work.new_tests:
        if not _results_of(key_of(test), seen):
            yield Gap("not-run", test.path, [test.line], test.name, "did not run in any check")


def finding(policy: Policy, rule: Untested, gaps: Sequence[Gap]) -> Finding:
    """All the gaps are one finding, since the agent gets only one round to hear of them."""
    rows = [f"{item.place}: {item.text}" for item in items_of_gaps(gaps)]
    if left_out := len(rows[_MOST_IN_A_REASON:]):
        rows[_MOST_IN_A_REASON:] = [f"And {left_out} more."]
    paths = listing(list(dict.fromkeys(each.path for each in gaps)), 5)
    reason = say(policy, "untested", rule, path=paths, detail="\n".join(rows))
    return Finding("untested", rule.name, "tell", reason, f"work in {paths} is untested")


def explain(
    policy: Policy, call: Call, runs: Sequence[Run], paths: Mapping[str, bool]
) -> Iterator[tuple[Untested, str]]:
    for rule in policy.untested.values():
        for path in (path for path, is_written in paths.items() if is_written):
            if not covers(rule, path) and (why := why_not_covered(rule, path)):
                yield rule, why
