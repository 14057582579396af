"""PostToolUse and PostToolUseFailure: record what ran, and say at once what it changed."""

from __future__ import annotations

import os

from gate.engine.turn import heeds
from gate.tracking.calls.reach import Reach
from gate.verdict import Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.engine.ledger import Ledger
    from gate.event import Call
    from gate.execution.own_runs.ending import RecordedCall
    from gate.handlers.session import Session
    from gate.tracking.tree import Tree
    from gate.verdict import FailedRun, Finding

_PACKAGE_FOLDERS = ("site-packages", "dist-packages", "node_modules")


def after_call(session: Session, call: Call) -> Verdict:
    policy = session.project.policy
    reach = Reach(session.trees, session.event, call, session.started)
    findings: list[Finding] = []
    ran: tuple[str, ...] = ()
    has_after_edit = any("PostToolUse" in check.events for check in policy.checks.values())
    if has_after_edit and reach.places and call.succeeded:
        from gate.handlers.calls.checks import run_after_edit

        findings, ran = run_after_edit(session, [places[-1] for *_, places in reach.edits])
    _note_written(session, reach)
    if reach.may_write:
        if reach.is_aimed and call.succeeded:
            from gate.tracking.ownership.edit_notes import note_made

            for tree, edits in reach.edits_by_tree().items():
                note_made(tree, reach.conversation, edits, as_announced=not ran)
        findings += _close(session, reach)
    failure = None
    recorded = _recorded_runs(session, reach) if call.kind == "shell" and reach.may_write else None
    if call.kind == "shell" and (call.task or policy.claims or policy.judges or reach.may_write):
        from gate.tracking.calls.command_log import record_command

        red_runs = recorded.red_runs() if recorded else None
        failure = record_command(reach, session.trees, session.turns, red_runs)
    if policy.checks and _casts_doubt_on_passes(reach, failure, is_recorded=bool(recorded)):
        from gate.execution.check_cache import forget_passes

        forget_passes(session.turn_trees())
    if recorded or session.turn.own_run[:1] == [reach.id]:
        from gate.execution.own_runs.typed import note_end

        note_end(reach, session.trees, session.turns, recorded)
    if not findings:
        return Verdict(ran=ran)
    from gate.engine import decide
    from gate.text import listing
    from gate.tracking.calls.git_commands import sets_work_aside
    from gate.tracking.held.held_files import restore_advice

    if reach.analysis and sets_work_aside(reach.analysis.runs):
        # Restoring now would make `git stash pop` fail. What is still missing at Stop is held.
        changed = listing([finding.path for finding in findings])
        advice = "Bring them back with `git stash pop` before you finish."
        return Verdict(context=f"That set aside uncommitted changes to {changed}. {advice}")
    advice = restore_advice(session.trees.main, session.tree_here, findings)
    return decide.on_call(policy, findings, "block", [advice]).but(ran=ran)


def _recorded_runs(session: Session, reach: Reach) -> RecordedCall | None:
    from gate.execution.own_runs import calls

    folder = calls.folder_of(session.project, reach.conversation, reach.id)
    if not os.path.isdir(folder):
        return None
    from gate.execution.own_runs.ending import RecordedCall

    recorded = RecordedCall(folder, reach, session.trees)
    calls.close_calls(session.project, reach.conversation)
    return recorded if recorded.ended else None


def _casts_doubt_on_passes(reach: Reach, failure: FailedRun | None, *, is_recorded: bool) -> bool:
    """Say whether the call changed an installed package, or ran tests that may have failed."""
    writes = reach.analysis.writes if reach.analysis else ()
    locations = [*(location for _, location, _ in reach.edits), *(each.path for each in writes)]
    if any(f"/{name}/" in location for location in locations for name in _PACKAGE_FOLDERS):
        return True
    if not reach.runs or not reach.may_write:
        return False
    from gate.runners.jobs import runs_tests

    if not (runs_tests(reach.runs) or reach.may_run_a_check()):
        return bool(failure and failure.tests)
    if failure or not reach.call.succeeded:
        return True
    if reach.shows_status or reach.call.task or is_recorded:
        return False
    from gate.runners.results.output import summary_verdict

    return not summary_verdict(reach.call.output)


def _close(session: Session, reach: Reach) -> list[Finding]:
    event, trees = session.event, reach.trees()
    if gone := [root for root in session.turn.baselines if not os.path.isdir(root)]:
        from gate.tracking.turns.worktrees import forget

        removed = [session.trees.at(root) for root in gone if root != session.project.root]
        forget(removed, session.turns)
    trees = [tree for tree in trees if tree.root not in gone or tree.root == session.project.root]
    for tree in trees:
        session.take_baseline(tree, late=True)
    roots = [] if event.agent else [tree.root for tree in trees]
    turn = session.turn
    if event.agent not in turn.acted or not set(roots) <= set(turn.main_trees):
        with session.turns as turn:
            turn.acted, turn.saw_calls = sorted({*turn.acted, event.agent}), True
            turn.did_more_than_test |= reach.may_edit
            turn.ran_scripts |= reach.runs_a_script
            turn.main_trees = list(dict.fromkeys([*turn.main_trees, *roots]))
    findings = []
    for tree in session.turn_trees():
        if record := reach.record(tree, session.turn.began):
            from gate.tracking.ownership.sync import Occasion, sync

            before = tree.ledger() if reach.restores else None
            ledger = sync(tree, Occasion(turn, ends=record, ran_since=reach.earliest_start))
            if before and before.held:
                from gate.tracking.held.restore import tell_of_unrecorded_restore

                tell_of_unrecorded_restore(tree, before, ledger, before.calls.get(*record).at)
            fresh = [
                path
                for path, held in ledger.held.items()
                if held.at >= session.started and held.conversation == event.conversation
            ]
            if fresh:
                findings += _objections(session, tree, ledger, fresh)
    return findings


def _objections(session: Session, tree: Tree, ledger: Ledger, paths: list[str]) -> list[Finding]:
    from gate.tracking.held.held_files import judge_each

    found = judge_each(tree, ledger, session.turn, paths)
    found = [each for each in found if each.action in ("deny", "ask") and heeds(session.turn, each)]
    if not found:
        return []
    from gate.engine.stop import as_block

    project = session.project
    name = "" if tree.root == project.root else project.key_of(tree.root)
    return [as_block(finding, name) for finding in found]


def _note_written(session: Session, reach: Reach) -> None:
    """What the agent writes on purpose is part of the work, even if it looks like output."""
    written = reach.written()
    if not written:
        return
    from gate.languages.roles import is_log
    from gate.tracking.ownership.generated import count_as_work

    # Output that a command sends to a log, or to a build folder, is still output.
    is_edit = bool(reach.edits) or ">" not in reach.call.command
    for root in dict.fromkeys(root for root, _ in written):
        paths = [path for at, path in written if at == root and (is_edit or not is_log(path))]
        count_as_work(session.trees.at(root), paths, with_folders=bool(reach.edits))
    if is_edit and (logs := [path for _, path in written if is_log(path)]):
        with session.turns as turn:
            turn.edited_logs = list(dict.fromkeys([*turn.edited_logs, *logs]))
