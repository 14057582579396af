"""Finds the tests that gate saw fail, and that the agent's change now keeps from running.

This goes by the results, so it holds for every mark in every framework.
"""

from __future__ import annotations

from gate.languages.roles import is_collected
from gate.rules import naming
from gate.rules.coverage import review_rules
from gate.runners.table import RUNNERS, is_source, lists_tests

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.engine.regressions import TestResults
    from gate.execution.comparison import RunComparison
    from gate.rules.checks import Outcome


def hold_switched_off(comparison: RunComparison, outcome: Outcome, now: TestResults) -> list[str]:
    """Note each such test on the reviewed file that explains it. Return those that have none."""
    tree, unexplained = comparison.work.tree, []
    skipped = [test for test, result in now.tests.items() if result == "skipped"]
    found: dict[str, list[str]] = {}
    since_failing = _changed_since_failing(comparison, skipped, now) | _unlisted(comparison, now)
    for test, changed in since_failing.items():
        origin = outcome.report.skips.get(test, "") if outcome.report else ""
        path = _explaining_file(comparison, test, origin, changed)
        if comparison.is_reviewed(path) and path in comparison.work.ledger.held:
            found.setdefault(path, []).append(test)
        elif path not in comparison.changed_by_others() and not _is_held_already(comparison, test):
            unexplained.append(test)
    if found or any(held.switched_off for held in comparison.work.ledger.held.values()):
        with tree.state:
            ledger = tree.ledger()
            for path, held in ledger.held.items():
                still_off = [
                    t for t in held.switched_off if now.tests.get(t, "skipped") == "skipped"
                ]
                held.switched_off = list(dict.fromkeys(still_off + found.get(path, [])))
            tree.save(ledger)
    return unexplained


def _unlisted(comparison: RunComparison, now: TestResults) -> dict[str, list[str]]:
    """Map each test that failed and has left the build's list to the lists that have changed."""
    changes = comparison.work.changes
    if not now.whole or not any(map(lists_tests, changes)):
        return {}
    deleted = (path for path, (_, new) in changes.items() if new is None)
    if any(map(comparison.facts.is_test, deleted)):
        return {}  # A test that goes with its source is that file's to answer for.
    if not any(RUNNERS[name].lists_tests for name in comparison.facts.runners(comparison.check)):
        return {}
    whole_runs = [results.tests for results, _ in comparison.cache.runs() if results.whole]
    earlier = whole_runs[-1] if whole_runs else {}
    gone = [test for test in earlier if earlier[test] == "failed" and test not in now.tests]
    if len(now.tests.keys() - earlier.keys()) >= len(gone):
        return {}  # They may have new names.
    found = _changed_since_failing(comparison, gone, now).items()
    return {test: own for test, paths in found if (own := list(filter(lists_tests, paths)))}


def _is_held_already(comparison: RunComparison, test: str) -> bool:
    """The review also reads tests outside the protected files, such as those in Rust's source."""
    if not review_rules(comparison.policy):
        return False
    weaker = (each for each in comparison.facts.review().tests if each.level == "weaker")
    return any(each.test == naming.own_name(test) or not each.test for each in weaker)


def _changed_since_failing(
    comparison: RunComparison, skipped: list[str], now: TestResults
) -> dict[str, list[str]]:
    """Map each test that failed when it last ran to the source that the turn has changed since."""
    work, tree = comparison.work, comparison.work.tree
    found = {}
    for test, snapshot in _last_failures(comparison, skipped, now).items():
        since = tree.changes(snapshot, work.snapshot) or {}
        changed = [path for path in since if is_source(path)]
        # If someone else has also changed this test or a helper, the skip may be theirs.
        by_others = filter(comparison.facts.is_test, set(changed) - work.changes.keys())
        is_shared = any(_holds(comparison, p, test) or not is_collected(p) for p in by_others)
        if not is_shared and (own := [path for path in changed if path in work.changes]):
            found[test] = own
    return found


def _last_failures(comparison: RunComparison, tests: list[str], now: TestResults) -> dict[str, str]:
    """Return the snapshot on which each test failed, unless gate has since accepted its skip."""
    cache, root, found = comparison.cache, comparison.work.tree.root, {}
    if not tests:
        return {}
    for results, run in cache.runs():
        failed = [test for test, result in results.tests.items() if result == "failed"]
        failed = _not_running(failed, now)
        for test in tests:
            if _is_among(test, failed):
                found[test] = run.snapshot
            elif test in results.tests and test not in cache.stored.lost:
                found.pop(test, None)
    for failure in comparison.turn.failed_runs:
        if failure.root != root:
            continue
        is_latest = failure.at > cache.stored.ended
        failed = _not_running(failure.tests, now)
        for test in tests:
            if (is_latest or test in cache.stored.lost) and _is_among(test, failed):
                found[test] = failure.snapshot
    return found


def _not_running(failed: list[str], now: TestResults) -> list[str]:
    """A test that still runs is not the skipped one, although another group may use its title."""
    return [test for test in failed if now.tests.get(test, "skipped") == "skipped"]


def _is_among(skipped: str, failed: list[str]) -> bool:
    """A runner may report a whole group, or all of a test's cases, as one skip."""
    starts = (f"{skipped} > ", f"{skipped}/", f"{skipped}[", f"{skipped}::")
    return any(test.startswith(starts) or naming.is_same_test(skipped, test) for test in failed)


def _holds(comparison: RunComparison, path: str, test: str) -> bool:
    source = comparison.facts.read_now(path) or b""
    return naming.may_be_in(test, path) and naming.names(source, naming.own_name(test))


def _explaining_file(comparison: RunComparison, test: str, origin: str, changed: list[str]) -> str:
    """The test's own file is the likeliest, then the one that raised the skip, then a helper."""
    facts = comparison.facts

    def likelihood(path: str) -> tuple[bool, bool, bool]:
        is_own = _holds(comparison, path, test)
        is_helper = facts.is_test(path) and not is_collected(path)
        return is_own and comparison.may_hold_tests(path), path == origin, is_helper

    return max(changed, key=likelihood)
