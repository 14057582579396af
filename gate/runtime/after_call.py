"""PostToolUse and PostToolUseFailure: record what ran, and say at once what it changed."""

from __future__ import annotations

from gate.engine import decide
from gate.runtime.calls import Reach
from gate.verdict import Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.event import Call
    from gate.runtime.session import Session
    from gate.verdict import Finding

# Seconds between a call's end and this hook's start, on a busy machine.
_SLACK = 5


def after_call(session: Session, call: Call) -> Verdict:
    policy, reach = session.project.policy, Reach(session, call)
    findings: list[Finding] = []
    ran: tuple[str, ...] = ()
    has_after_edit = any("PostToolUse" in check.events for check in policy.checks.values())
    if has_after_edit and reach.places and call.succeeded:
        from gate.runtime.checking import run_after_edit

        findings, ran = run_after_edit(session, reach.places)
    for root, path in dict.fromkeys(reach.places):
        session.tree(root).cease_to_be_generated(path)
    if reach.may_write:
        findings += _close(session, reach)
    if call.kind == "shell" and (call.task or policy.claims or policy.judges or reach.may_write):
        from gate.runtime.evidence import record_command

        record_command(session, reach)
    if not findings:
        return Verdict(ran=ran)
    from gate.runtime.review import restore_advice

    advice = restore_advice(session, findings)
    return decide.on_call(policy, findings, "block", [advice]).but(ran=ran)


def _close(session: Session, reach: Reach) -> list[Finding]:
    event, seconds = session.event, reach.call.seconds
    trees = reach.trees()
    for tree in trees:
        session.enter(tree, late=True)
    roots = [] if event.agent else [tree.root for tree in trees]
    talk = session.talk
    if event.agent not in talk["acted"] or not set(roots) <= set(talk["main_trees"]):
        with session as talk:
            talk["acted"], talk["saw_calls"] = sorted({*talk["acted"], event.agent}), True
            talk["main_trees"] = list(dict.fromkeys([*talk["main_trees"], *roots]))
    ran_since = 0.0 if seconds is None else session.started - seconds - _SLACK
    findings = []
    for tree in session.turn_trees():
        if record := reach.record(tree, []):
            from gate.runtime.sync import Occasion, sync

            ledger = sync(tree, Occasion(talk, ends=record, ran_since=ran_since))
            if fresh := [p for p, held in ledger["held"].items() if held["at"] >= session.started]:
                from gate.runtime.review import objections

                findings += objections(session, tree, ledger, fresh)
    return findings
