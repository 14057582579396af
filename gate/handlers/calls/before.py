"""PreToolUse: deny, ask, or say nothing."""

from __future__ import annotations

from functools import partial

from gate.engine.ledger import MOST_NOTES
from gate.engine.turn import heeds
from gate.rules import guard
from gate.rules.table import kinds_at
from gate.tracking.calls.reach import Reach
from gate.verdict import GUARD, Finding, Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.event import Call
    from gate.handlers.session import Session
    from gate.shell.analysis import Run
    from gate.tracking.tree import Trees


def before_call(session: Session, call: Call) -> Verdict:
    policy = session.project.policy
    session.follow_prompt_id()
    reach = Reach(session.trees, session.event, call, session.started)
    findings = [*_on_files(session, reach), *_on_call(session, reach)]
    findings = [finding for finding in findings if heeds(session.turn, finding)]
    if call.kind in ("shell", "opaque") and (session.turn.red_checks or session.turn.red_call):
        # The command may mend something outside the files, such as a stopped database.
        with session.turns as turn:
            turn.red_checks, turn.red_call = {}, ""
    ran: tuple[str, ...] = ()
    has_gates = any(check.before for check in policy.checks.values())
    if reach.analysis and has_gates and not any(f.action == "deny" for f in findings):
        from gate.handlers.calls.checks import run_before

        failures, ran = run_before(session, reach.analysis)
        findings += failures
    verdict = Verdict(ran=ran)
    if findings:
        from gate.engine import decide

        can_ask = session.event.abilities.can_ask
        verdict = decide.on_call(policy, findings, "deny", can_ask=can_ask).but(ran=ran)
    warned = [each.gist for each in findings if each.action == "warn" and each.path]
    if warned and verdict.decision == "pass":
        with session.turns as turn:
            turn.warned = [*turn.warned, *warned][-MOST_NOTES:]
    goes_ahead = reach.may_write and verdict.decision != "deny"
    trees = reach.trees() if goes_ahead else []
    for tree in trees:
        session.take_baseline(tree)
    if goes_ahead:
        asked = [f for f in findings if f.action == "ask" and f.section == "protect"]
        _open(session, reach, asked if verdict.decision == "ask" else [])
    if goes_ahead and reach.is_aimed:
        _note_edits(reach)
    if goes_ahead and reach.may_run_a_check():
        from gate.execution.own_runs.typed import note_start

        note_start(reach, session.trees, session.turns)
    if call.kind == "shell":
        _record_tests(session, reach, goes_ahead)
    _remember(session, reach, [tree.root for tree in trees], goes_ahead)
    return verdict


def _open(session: Session, reach: Reach, asked: list[Finding]) -> None:
    """Whatever has changed up to now is not this call's doing."""
    for tree in session.turn_trees():
        if record := reach.record(tree, session.turn.began):
            from gate.tracking.ownership.sync import Occasion, sync

            _, call = record
            call.asked = [each.path for each in asked if not each.change]
            call.asked_tests = [
                (f.path, f.change.full_name, f.change.key) for f in asked if f.change
            ]
            sync(tree, Occasion(session.turn, opens=record, abandons=session.own_calls()))


def _record_tests(session: Session, reach: Reach, goes_ahead: bool) -> None:
    from gate.execution.own_runs import calls

    calls.close_calls(session.project, reach.conversation)
    if goes_ahead and session.project.policy.checks:
        calls.open_call(session.tree_here, reach)


def _note_edits(reach: Reach) -> None:
    """What someone else has changed in these files must be credited before the edit hides it."""
    from gate.tracking.ownership.edit_notes import is_accounted_for, note_coming, read_notes

    for tree, edits in reach.edits_by_tree().items():
        with tree.state:
            notes = read_notes(tree)
            if not all(is_accounted_for(tree, notes, reach.conversation, path) for path in edits):
                from gate.tracking.ownership.authors import survey

                survey(tree)
                notes = read_notes(tree)
            note_coming(tree, notes, reach.conversation, edits)


def _remember(session: Session, reach: Reach, roots: list[str], goes_ahead: bool) -> None:
    event, turn, may_edit = session.event, session.turn, goes_ahead and reach.may_edit
    runs_a_script = goes_ahead and reach.runs_a_script
    new_roots = [] if event.agent else [root for root in roots if root not in turn.main_trees]
    is_first = goes_ahead and (event.agent not in turn.acted or not turn.is_open)
    is_first |= may_edit and not turn.did_more_than_test
    is_first |= reach.only_tests and not turn.ran_tests
    is_first |= runs_a_script and not turn.ran_scripts
    loop = turn.loops.get(event.agent)
    if turn.saw_calls and not (new_roots or is_first or event.scheduled or loop):
        return
    with session.turns as turn:
        turn.saw_calls = True
        turn.did_more_than_test |= may_edit
        turn.ran_tests |= reach.only_tests
        turn.ran_scripts |= runs_a_script
        turn.main_trees = list(dict.fromkeys([*turn.main_trees, *new_roots]))
        if goes_ahead:
            turn.acted, turn.is_open = sorted({*turn.acted, event.agent}), True
        if event.agent in turn.loops and event.abilities.cap_resets_on_call:
            turn.loops[event.agent].since_call = 0
        if event.scheduled:
            from gate.engine.directives import note_scheduled

            note_scheduled(turn, event.scheduled)


def _on_files(session: Session, reach: Reach) -> list[Finding]:
    call, analysis = reach.call, reach.analysis
    findings = []
    if reach.places or (analysis and analysis.writes):
        from gate.handlers.calls.writes import judge_writes

        findings += judge_writes(session, reach)
    if call.kind in ("read", "search") or (analysis and analysis.reads):
        from gate.handlers.calls.reads import judge_reads

        findings += judge_reads(session, reach)
    return findings


class _FetchedCallFacts:
    def __init__(self, trees: Trees, reach: Reach) -> None:
        self.trees, self.conversation, self.runs = trees, reach.conversation, reach.runs

    def lost_work(self, run: Run, whose: str) -> list[str] | None:
        from gate.tracking.calls.git_commands import lost_work

        return lost_work(self.trees, self.conversation, self.runs, run, whose)


def _on_call(session: Session, reach: Reach) -> list[Finding]:
    policy, analysis = session.project.policy, reach.analysis
    findings = list(filter(None, map(guard.judge_run, reach.runs)))
    if analysis and analysis.refusal:
        reason = f"gate cannot judge this: {analysis.refusal}. Split it into smaller commands."
        findings.append(Finding(GUARD, "limits", "deny", reason, analysis.refusal))
    facts = _FetchedCallFacts(session.trees, reach)
    for kind in kinds_at("call", policy):
        if kind.needs_shell and not analysis:
            continue
        if kind.has_patterns:
            from gate.workspace.time_limit import bounded

            judge = partial(kind.load().on_call, policy, reach.call, facts)
            findings += bounded(kind.section, "deny", judge)
        else:
            findings += kind.load().on_call(policy, reach.call, facts)
    return findings
