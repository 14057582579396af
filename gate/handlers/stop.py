"""Stop, SubagentStop and TaskCompleted: block, or let the work end."""

from __future__ import annotations

import time

from gate.engine import briefing
from gate.engine.finish import Ending
from gate.engine.results import StopOptions
from gate.engine.turn import new_part_of
from gate.handlers.evaluate import evaluate
from gate.handlers.others import (
    held_from_before,
    note_presence,
    note_what_was_shown,
    open_elsewhere,
)
from gate.tracking.held import held_files, settling
from gate.tracking.turn_store import LOST
from gate.tracking.turns.work import finished_work
from gate.verdict import Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.engine.ledger import Note
    from gate.engine.turn import Turn
    from gate.handlers.evaluate import Evaluation
    from gate.handlers.session import Session
    from gate.tracking.turns.work import TreeWork

DEFERRED = "a background subagent is still working, so gate will judge the turn when it is done."
PLANNING = "files changed, but plan mode is never blocked. gate will judge them with the next turn."


def end(session: Session) -> Verdict:
    event = session.event
    if event.abilities.repeats_messages:
        with session.turns as turn:
            event.message = new_part_of(event.message, turn)
    options = StopOptions(
        event.name, event.agent, event.message, event.planning, event.abilities.block_cap
    )
    is_idle = event.name == "SubagentStop" and event.agent not in session.turn.acted
    if event.compacting or is_idle or (event.planning and not options.is_last):
        return Verdict()
    session.follow_prompt_id()
    if options.is_last:
        note_presence(session)
    works = _works_of(session)
    if options.is_last and (postponed := _postpone(session, works)):
        return postponed
    evaluation = evaluate(session, works, options)
    found = evaluation.found
    return _conclude(session, options, evaluation).but(
        findings=tuple(found.findings), ran=tuple(found.ran), reached=tuple(found.reached)
    )


def _works_of(session: Session) -> list[TreeWork]:
    """List what the agent that is now finishing did, in each tree."""
    event, turn, here, root = session.event, session.turn, session.tree_here, session.project.root
    is_apart = event.name == "SubagentStop" and here.root != root
    trees = [here] if is_apart else dict.fromkeys([*session.turn_trees(), here])
    # TaskCompleted comes in the middle of a message, whose other calls may still be open.
    abandons = None if event.name == "TaskCompleted" else session.own_calls()
    works = []
    for tree in trees:
        work = finished_work(tree, turn, event, abandons, session.started)
        is_main = tree.root in (root, *turn.main_trees) or not turn.saw_calls
        works.append(work.but(is_answerable=is_main or tree is here, shell_folder=session.cwd))
    return works


def _postpone(session: Session, works: list[TreeWork]) -> Verdict | None:
    """Note what is still running, and put the verdict off if the work cannot be judged yet."""
    event = session.event
    is_unjudged = event.planning and any(work.changes or work.held for work in works)
    outcome = notice = ""
    if event.subagent_running:
        outcome, notice = "deferred", DEFERRED
    elif is_unjudged:
        outcome, notice = "unchecked", PLANNING
    with session.turns as turn:
        turn.tasks, turn.outcome = list(event.running_tasks), outcome or turn.outcome
        turn.had_background |= bool(turn.tasks)
        if event.scheduled:
            from gate.engine.directives import note_scheduled

            note_scheduled(turn, event.scheduled)
    return Verdict(notices=(notice,), outcome=outcome) if outcome else None


def _conclude(session: Session, options: StopOptions, evaluation: Evaluation) -> Verdict:
    works, results, found = evaluation.works, evaluation.results, evaluation.found
    after = " ".join(work.tree.snapshot() for work in works) if found.ran else results.state
    trees = list(zip(works, results.trees, strict=True))
    with session.turns as turn:
        elsewhere = open_elsewhere(session, results) if options.is_last else {}
        results.elsewhere = list(elsewhere.values())
        ending = Ending(session.project.policy, turn, options, results, found)
        if blocking := ending.blocks_over():
            if all(finding.action == "declare" for finding in blocking):
                for work, tree in trees:
                    settling.note_declared(work.tree, work.ledger, tree.undeclared)
            advice = held_files.restore_advice(session.trees.main, session.tree_here, blocking)
            return ending.block(blocking, advice, after)
        if not options.is_last:
            return ending.finish([])
        verdict = ending.finish(_news(session, turn, works))
        if any(LOST in notice for notice in verdict.notices):
            turn.unresolved["guard.state"] = "gate's record of the turn was lost"
        note_what_was_shown(turn, elsewhere | held_from_before(trees), verdict)
        for work, tree in trees:
            settling.settle(work.tree, turn.id, work.ledger, tree.on_files, work.changes)
        return verdict


def _news(session: Session, turn: Turn, works: list[TreeWork]) -> list[str]:
    project = session.project
    notes = [note for work in works for note in work.tree.ledger().notes if note.at > turn.noticed]
    news = turn.notices + briefing.notices_from(_still_true(notes, turn, works))
    news += [LOST for root in project.tree_roots() if project.state_of(root).take_loss()]
    turn.noticed, turn.notices = time.time(), []
    return news


def _still_true(notes: list[Note], turn: Turn, works: list[TreeWork]) -> list[Note]:
    """Leave out the files that git changed and then changed back, as on a visit to a branch."""
    if not any(note.kind == "git" for note in notes):
        return notes
    differences = [w.tree.changes(turn.baselines.get(w.tree.root), w.snapshot) for w in works]
    if None in differences:
        return notes
    changed = {path for each in differences for path in each or ()}
    for note in notes:
        if note.kind == "git" and note.at >= turn.began:
            note.paths = [path for path in note.paths if path in changed]
    return [note for note in notes if note.paths]
