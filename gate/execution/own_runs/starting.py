"""Answers a runner that starts in the agent's shell, and notes the files that it starts on."""

from __future__ import annotations

import json
import os
import time

from gate.execution.check_cache import CheckCache
from gate.execution.check_process import write_probes
from gate.execution.observed import observer_of
from gate.execution.own_runs.calls import CALL
from gate.execution.own_runs.kept import OwnRun, kept_runs
from gate.execution.own_runs.offers import takes_own_runs
from gate.runners.instrument import instrument
from gate.runners.owed import name_of
from gate.runners.same_run import assigned_by, does_as_much
from gate.runners.table import RUNNERS
from gate.tracking import active_policy
from gate.tracking.held.facts import Facts
from gate.tracking.project import Project, ProjectOptions
from gate.tracking.tree import Trees
from gate.tracking.turn_store import stored_turn
from gate.tracking.turns.work import work_since
from gate.workspace import artifacts, bytecode
from gate.workspace.files import read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from gate.engine.turn import Turn
    from gate.policy.schema import Check
    from gate.runners.plan import Plan
    from gate.runners.same_run import RunStart
    from gate.tracking.turns.work import TreeWork

RUN = "run.json"


def answer(folder: str, start: RunStart) -> dict[str, Any]:
    if not (data := read_bytes(f"{folder}/{CALL}")):
        return {}
    call = json.loads(data)
    options = ProjectOptions(call["policy"], state_home=call["state_home"])
    project = Project(call["root"], os.environ, options)
    turn = stored_turn(project.state, call["conversation"])
    if not turn or not active_policy.use_stored(project):
        return {}
    tree = Trees(project).holding(start.folder)
    if tree.root not in turn.baselines:
        return {}
    began = time.time()
    work = work_since(tree, tree.ledger(), turn.baselines[tree.root], turn)
    run = OwnRun(start, tree.root, work.snapshot, began, prepared=call["prepared"])
    checks = _checks_that_it_may_serve(work, start, call)
    run.may_count = bool(checks) and _vouches_for_bytecode(work, checks)
    # Counting lines takes time, so a part of the suite runs without.
    prepare = _line_recorder(work, turn, run) if run.may_count else None
    # The name tells `close_calls` whether the runner is still at work.
    scratch = f"{folder}/{os.getppid()}"
    plan = instrument("", [start.runner], scratch, os.environ, prepare or (lambda plan: plan))
    write_probes(plan.with_file(RUN, json.dumps(run.stored())))
    return {"scratch": scratch, "env": dict(plan.env.items() - os.environ.items())}


def _checks_that_it_may_serve(work: TreeWork, start: RunStart, call: dict[str, Any]) -> list[Check]:
    """A step that the call has too may match, even where its text does not show its arguments."""
    facts, found = Facts(work.tree, work.ledger), []
    for check in filter(takes_own_runs, work.tree.project.policy.checks.values()):
        route = facts.route(check, as_trusted=False)
        if assigned_by(route.tests, check.env) != set(call["assigned"]):
            continue
        steps = (step for step in route.tests if step.runner == start.runner)
        if any(
            name_of(step) in call["steps"]
            or does_as_much(start.args, step, route.files, is_green=True)
            for step in steps
        ):
            found.append(check)
    return found


def _vouches_for_bytecode(work: TreeWork, checks: list[Check]) -> bool:
    """Bytecode that misleads Python stays, since the run must go as it would without gate."""
    tree = work.tree
    if work.baseline is None or artifacts.may_be_stale(tree.root, work.changed):
        return False
    ends = [CheckCache(tree, check).stored.ended for check in checks]
    ends += [run.ended for run in kept_runs(tree)]
    bytecode.drop_doubtful(tree.root, tree.scan_all().paths(), max(ends))
    return True


def _line_recorder(work: TreeWork, turn: Turn, run: OwnRun) -> Callable[[Plan], Plan] | None:
    observer = observer_of(work, turn)
    if not observer or not observer.wanted.watched or turn.slowed_tests:
        return None
    from gate.execution.recording import with_lines

    watched, files = observer.wanted.watched, observer.changes.after
    run.watched = [each.key for each in watched]
    language = RUNNERS[run.start.runner].language
    return lambda plan: with_lines(plan, language, watched, work.tree.root, files)
