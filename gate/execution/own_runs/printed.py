"""Weighs the output of a check that the agent ran itself, and remembers a pass that it proves."""

from __future__ import annotations

from gate.engine import regressions
from gate.engine.regressions import TestResults
from gate.execution import own_code
from gate.execution.check_cache import CheckCache
from gate.execution.comparison import RunComparison
from gate.execution.judging import failed_on_same_files
from gate.rules.naming import may_be_in
from gate.runners.results.output import proves_full_green, report_from_output
from gate.runners.table import RUNNERS, Runner
from gate.tracking.turns.work import TreeWork, note_check_output, work_since
from gate.workspace import artifacts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.engine.turn import Turn
    from gate.policy.schema import Check
    from gate.tracking.tree import Tree


def count_if_proven(tree: Tree, turn: Turn, check: Check, ran_on: str, output: str) -> None:
    cache = CheckCache(tree, check)
    work = work_since(tree, tree.ledger(), turn.baselines.get(tree.root), turn)
    comparison = RunComparison(work, cache, turn)
    route = comparison.facts.route(check)
    runners = [step.runner for step in route.tests]
    report = report_from_output(route.runners, output, tree.root)
    if work.baseline is None or not report or not proves_full_green(runners, output):
        return
    now = TestResults(dict(report.tests), report.named)
    before, _ = cache.last_sound()
    rows = [RUNNERS[name] for name in route.runners]
    # gate's own run can name a lost or flaky test, and cannot be fooled by printed text.
    if (
        cache.stored.lost
        or any(held.switched_off for held in work.ledger.held.values())
        or regressions.runs_fewer(now, before)
        or comparison.unwatched_test_files()
        or failed_on_same_files(turn, cache, ran_on)
        or any(map(regressions.may_forge_output, comparison.facts.turn_files.changes()))
        or artifacts.may_be_stale(tree.root, work.changed)
        or _may_have_run_other_code(work, check, rows)
        or (any(row.names_by_title for row in rows) and _has_edited_failing_test(comparison))
    ):
        return
    snapshot, passed = note_check_output(tree, turn, ran_on), len(report.having("passed"))
    # Totals would be a poorer measure for later runs than a run that names its tests.
    cache.record(snapshot, None if before else now, sound=True, green=True, passed=passed)


def _has_edited_failing_test(comparison: RunComparison) -> bool:
    """Some runners print a test that is now expected to fail as if it had passed."""
    work = comparison.work
    for run in comparison.turn.failed_runs:
        if run.root != work.tree.root:
            continue
        since = work.tree.changes(run.snapshot, work.snapshot) or {}
        for path in filter(comparison.facts.is_test, since.keys() & work.changes):
            if any(may_be_in(test, path) for test in run.tests):
                return True
    return False


def _may_have_run_other_code(work: TreeWork, check: Check, rows: list[Runner]) -> bool:
    tree, installs = work.tree, {row.language.installs_by for row in rows}
    if "link" in installs and own_code.borrowed_node_package(tree, work.changes):
        return True
    env = own_code.environment_of(tree, check, tree.root)
    return "path" in installs and own_code.may_import_from_elsewhere(tree, env)
