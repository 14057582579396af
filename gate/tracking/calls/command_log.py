"""Keeps gate's own record of the agent's commands, since the client's transcript lags behind."""

from __future__ import annotations

from gate import paths
from gate.clients.table import is_agents_process
from gate.engine.turn import note_failed_run
from gate.verdict import Evidence, FailedRun
from gate.workspace import system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gate.engine.turn import Turn
    from gate.tracking.calls.reach import Reach
    from gate.tracking.tree import Tree, Trees
    from gate.tracking.turn_store import TurnStore

_MOST_COMMANDS = 30
_OUTPUT_LIMIT = 4000


def as_kept(text: str, scrub: Callable[[str], str], limit: int = _OUTPUT_LIMIT) -> str:
    """Shorten a command or its output and blank its secrets, so that it may be stored."""
    from gate.text import clip, plain, redact

    return clip(redact(plain(clip(scrub(text), 4 * _OUTPUT_LIMIT))), limit)


def record_command(
    reach: Reach, trees: Trees, turns: TurnStore, red_runs: list[FailedRun] | None
) -> FailedRun | None:
    """Returns the failure that the command showed, if any.

    `red_runs` has the files and the failing tests of each red run, if its runners were recorded.
    """
    call, project = reach.call, trees.project
    evidence = _evidence(reach, trees, turns.turn)
    failures = _failures(reach, trees.holding(reach.cwd), red_runs)
    failure = failures[-1] if failures else None
    detaches = bool(reach.analysis and reach.analysis.detaches)
    may_detach = detaches or reach.runs_a_script or reach.only_tests
    left = _left_running(reach, trees, turns.turn) if may_detach else []
    detaches |= bool(left)
    state_path = paths.below(project.state_home, project.expand("~/")) or project.state_home
    names_state = reach.may_write and any(
        text in call.command for text in (state_path, "GATE_STATE_DIR")
    )
    if not (evidence or failure or detaches or names_state or call.task or project.policy.judges):
        return None
    for_judges = [_as_shown_to_judges(reach, trees.main)] if project.policy.judges else []
    with turns as turn:
        turn.evidence.update(evidence)
        turn.detached |= detaches
        turn.had_background |= detaches or bool(call.task)
        turn.processes = [*turn.processes, *left][-_MOST_COMMANDS:]
        for each in failures:
            note_failed_run(turn, each)
        if call.task:
            turn.tasks = [*turn.tasks, call.task][-_MOST_COMMANDS:]
        if names_state:
            notice = "a command of the agent's named gate's state, and may have changed it."
            turn.notices = list(dict.fromkeys([*turn.notices, notice]))
        turn.commands = [*turn.commands, *for_judges][-_MOST_COMMANDS:]
    return failure


def _left_running(reach: Reach, trees: Trees, turn: Turn) -> list[int]:
    """A script may start a process that outlives it, and nothing in the command shows that."""
    since = max(turn.began, reach.earliest_start)
    started = system.detached_since(since, [tree.root for tree in trees.of_turn(turn)])
    return [
        id for id, env in started.items() if is_agents_process(env) and id not in turn.processes
    ]


def _as_shown_to_judges(reach: Reach, tree: Tree) -> dict[str, str]:
    from gate.tracking.redaction import scrubber

    call = reach.call
    if call.task:
        result = "in the background"
    elif not reach.has_exit_codes:
        result = "not known"
    else:
        result = "ok" if call.succeeded else "failed"
    entry = {"command": call.command, "result": result, "output": call.output}
    scrub = scrubber(tree, reach.runs)
    return {key: as_kept(text, scrub, 600) for key, text in entry.items()}


def _failures(reach: Reach, tree: Tree, red_runs: list[FailedRun] | None) -> list[FailedRun]:
    """Describe a failed command, which shows what was red before the agent's next edit."""
    call, policy = reach.call, tree.project.policy
    has_use = policy.checks or policy.shortcuts or policy.protect
    if not (has_use and reach.may_write and (red_runs or call.output)) or call.task:
        return []
    ending = call.output[-_OUTPUT_LIMIT:].lower()
    looks_green = reach.shows_status or not ("fail" in ending or "error" in ending)
    if call.succeeded and looks_green and not red_runs:
        return []
    from gate.tracking.redaction import scrubber

    scrub = scrubber(tree, reach.runs)
    command = as_kept(call.command.strip().partition("\n")[0], scrub, 300)
    output = as_kept(call.output, scrub)
    return [
        run.but(at=reach.at, command=command, output=output, tests=run.tests[:200])
        for run in red_runs or _red_in_output(reach, tree, scrub)
    ]


def _red_in_output(reach: Reach, tree: Tree, scrub: Callable[[str], str]) -> list[FailedRun]:
    from gate.runners.results.output import report_from_output
    from gate.tracking.redaction import scrubbed_report

    report = report_from_output((), reach.call.output, tree.root)
    tests = scrubbed_report(report, scrub).having("failed") if report else []
    if reach.call.succeeded and report and report.tests and not tests:
        return []
    return [FailedRun(tree.root, tree.snapshot(), tests=tests, may_have_edited=reach.may_edit)]


def _evidence(reach: Reach, trees: Trees, turn: Turn) -> dict[str, Evidence]:
    found, call = {}, reach.call
    for rule in trees.project.policy.claims.values():
        if not rule.command or not reach.analysis:
            continue
        from gate.rules import claims

        if run := claims.last_run_of(rule, reach.analysis):
            result = claims.result_of(run, call, reach.has_exit_codes)
            snapshots = {tree.root: tree.snapshot() for tree in trees.of_turn(turn)}
            found[rule.name] = Evidence(result, snapshots, call.task if run.decides_status else "")
    return found
