"""SessionStart, UserPromptSubmit and SubagentStart: where the trusted state and baselines begin."""

from __future__ import annotations

import time

from gate.clients.table import shell_file
from gate.engine import briefing, directives
from gate.engine.ledger import authors_of
from gate.engine.turn import begin_turn, has_background_work, was_cut_short
from gate.execution.own_runs import calls
from gate.handlers.others import note_presence
from gate.text import clip, redact
from gate.tracking import prune
from gate.tracking.ownership.generated import adopt_committed_output
from gate.tracking.ownership.sync import Occasion, sync
from gate.tracking.redaction import scrubber
from gate.tracking.turn_store import rewrite_turn
from gate.tracking.turns import conversations
from gate.verdict import Verdict
from gate.workspace import system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.engine.ledger import Ledger
    from gate.handlers.session import Session

_REQUEST_LIMIT = 6000
# A subagent's prompt follows its start within this many seconds, which allows for slow hooks.
_PROMPT_DELAY = 30


def session_start(session: Session) -> Verdict:
    project, event = session.project, session.event
    tree = session.trees.main
    note_presence(session)
    with session.turns:
        ledger = sync(tree, Occasion(session.turn, at_prompt=event.starts_afresh))
        if event.starts_afresh:
            # The user heard of these, ended that conversation, and left them in place.
            going_on = conversations.going_on(project.state, but=event.conversation)
            for path in [path for path, held in ledger.held.items() if held.told]:
                is_left = going_on.isdisjoint(authors_of(ledger.held[path]))
                if is_left and path not in tree.own_files:
                    ledger.earlier[path] = ledger.held.pop(path).trusted
            tree.save(ledger)
    session.refresh_policy()
    if ledger.scope != project.policy_key:
        ledger = sync(tree, Occasion(session.turn))
    notices = _take_over(session, ledger) if event.starts_afresh and ledger.held else ()
    session.take_baseline(tree)
    prune.prune_now_and_then(session.trees)
    if clients_file := shell_file(event.client, project.environ):
        calls.enter_shell(project, event.conversation, clients_file)
    return Verdict(notices=notices, context=_brief(session))


def _brief(session: Session) -> str:
    from gate.execution.spelling import told_command, told_own_command

    policy, tree, cwd = session.project.policy, session.tree_here, session.cwd
    checks = [told_command(tree, e, cwd) for e in policy.checks.values() if "Stop" in e.events]
    claims = [
        told_own_command(tree, e.command[0], cwd) for e in policy.claims.values() if e.command
    ]
    return briefing.brief(policy, checks, claims)


def _take_over(session: Session, ledger: Ledger) -> tuple[str, ...]:
    """Another conversation has work with no verdict. It was cut off, or it is still running."""
    from gate.engine.receipts import unfinished_notice
    from gate.tracking.held.settling import settle_harmless

    state = session.project.state
    with state:
        authors = {path: held.conversation for path, held in ledger.held.items()}
        untold = settle_harmless(session.trees.main, ledger)
        # These changes are trusted now, so their own conversation's receipt would lack them.
        settled = [each for each in untold if each.action == "tell"]
        for other in conversations.turns_of(state, set(authors.values())):
            if own := [each for each in settled if authors.get(each.path) == other.id]:
                other.notices.append(unfinished_notice(own, "this conversation"))
                rewrite_turn(state, other)
    return (unfinished_notice(untold, "another conversation"),) if untold else ()


def session_end(session: Session) -> Verdict:
    calls.close_calls(session.project, session.event.conversation)
    conversations.note_end(session.project.state, session.event.conversation)
    return Verdict()


def subagent_start(session: Session) -> Verdict:
    policy = session.project.policy
    if session.event.abilities.relays_subagent_prompts:
        with session.turns as turn:
            turn.prompts_due.append(session.started)
    if policy.claims or any("SubagentStop" in check.events for check in policy.checks.values()):
        tree = session.tree_here
        session.take_baseline(tree)
        snapshot = tree.snapshot()
        with session.turns as turn:
            turn.subagents.setdefault(session.event.agent, {tree.root: snapshot})
    return Verdict(context=_brief(session))


def prompt(session: Session) -> Verdict:
    event, turn = session.event, session.turn
    if event.is_from_agent or _is_subagents_prompt(session):
        return _go_on(session)
    text = directives.without_reason(event.prompt, turn.last_reason)
    is_echo = text != event.prompt and (event.abilities.echoes_stop_reason or not text.strip())
    is_echo = (is_echo or event.has_echo) and turn.is_open
    # The reason may also be that of a gate with another policy, while this one let the turn end.
    if event.ended_tasks or event.agent or is_echo or (event.has_echo and not text.strip()):
        return _go_on(session)
    return _new_request(session, text)


def _is_subagents_prompt(session: Session) -> bool:
    if not session.turn.prompts_due:
        return False
    with session.turns as turn:
        # If the user stops a subagent at once, its prompt never comes.
        due = [at for at in turn.prompts_due if session.started - at < _PROMPT_DELAY]
        turn.prompts_due = due[1:]
    return bool(due)


def _go_on(session: Session) -> Verdict:
    """The client sent this prompt, so the turn goes on with its baseline, grants and caps."""
    event = session.event
    ends = {end.task: end.succeeded for end in event.ended_tasks}
    for tree in session.turn_trees():
        sync(tree, Occasion(session.turn))
    session.take_baseline(session.trees.main)
    if not all(ends.get(task, True) for task in session.turn.tasks):
        from gate.execution.check_cache import forget_passes

        # The task that failed may have been a run of the tests.
        forget_passes(session.turn_trees())
    with session.turns as turn:
        turn.prompt_id, turn.is_open = turn.prompt_id if event.agent else event.prompt_id, True
        turn.tasks = [task for task in turn.tasks if task not in ends]
        if ends and event.abilities.cap_resets_on_call:
            for loop in turn.loops.values():
                loop.since_call = 0
        if ends:
            turn.red_checks, turn.red_call = {}, ""
        for evidence in turn.evidence.values():
            if evidence.task and evidence.task in ends:
                evidence.result = "passed" if ends[evidence.task] else "failed"
    return Verdict()


def _new_request(session: Session, text: str) -> Verdict:
    project, event = session.project, session.event
    note_presence(session)
    calls.close_calls(project, event.conversation)
    notices = _take_in_changes(session)
    typed = directives.read(text, session.turn.scheduled)
    if typed.approve:
        from gate.handlers.saying_yes import approve_pending

        notices += approve_pending(session)
    session.refresh_policy()
    allowed: list[object] = []
    skipped: list[str] = []
    if typed.allow or typed.skip:
        from gate.handlers.saying_yes import resolve

        allowed, skipped = resolve(session, typed)
    was_interrupted = was_cut_short(session.turn) and session.turn.outcome in ("", "blocked")
    if session.turn.skipped and was_cut_short(session.turn):
        from gate.tracking.held.settling import accept_skipped

        for tree in session.turn_trees():
            accept_skipped(tree, session.turn)
    resumed = {t.root: t.snapshot() for t in session.turn_trees()} if was_interrupted else {}
    with session.turns as turn:
        conversations.take_over(project.state, turn)
        turn.processes = [pid for pid in turn.processes if system.is_running(pid)]
        begin_turn(turn, event.prompt_id, time.time())
        turn.noticed, turn.allowed, turn.skipped = time.time(), allowed, skipped
        turn.resumed_from = resumed
        if project.policy.judges:
            request = scrubber(session.trees.main)(f"{turn.request}\n\n{event.prompt}")
            turn.request = redact(clip(request.strip(), _REQUEST_LIMIT))
    for tree in session.turn_trees():
        adopt_committed_output(tree)
        if allowed or tree.ledger().scope != project.policy_key:
            sync(tree, Occasion(turn))
    for tree in (session.trees.main, session.tree_here):
        session.take_baseline(tree)
    return Verdict(notices=(*notices, *typed.problems))


def _take_in_changes(session: Session) -> list[str]:
    """Trust what the user changed since the last event. Returns notices of what is in doubt."""
    event, turn = session.event, session.turn
    in_background, is_mine = has_background_work(turn), session.own_calls()
    occasion = Occasion(
        turn,
        at_prompt=True,
        abandons=lambda call: (
            is_mine(call) or (call.conversation == event.conversation and not in_background)
        ),
    )
    notes = [
        note
        for tree in session.turn_trees()
        for note in sync(tree, occasion).notes
        if note.at > turn.noticed
        # What the user does between turns needs no comment, unless a task could have done it.
        and (
            note.kind == "unclear"
            or in_background
            or (was_cut_short(turn) and note.at < session.started)
        )
    ]
    # A conversation that was cut off and then ended has had no chance to tell of its restores.
    state = session.project.state
    for other in filter(was_cut_short, conversations.turns_of(state, conversations.ended(state))):
        untold = session.trees.main.ledger().notes
        notes += [
            n for n in untold if n.kind == "restored" and n.at > other.noticed and n not in notes
        ]
    return briefing.notices_from(notes)
