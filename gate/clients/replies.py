"""Puts a verdict into words for a client, and into the reply form that most clients share."""

from __future__ import annotations

from gate.hook_events import EVENTS
from gate.record import Record
from gate.verdict import signed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.clients.payload import Json
    from gate.verdict import Verdict

# Past about 10,000 characters, clients cut a message or swap it for the path of a file.
MESSAGE_LIMIT = 9000


class EventAnswer(Record):
    """What one event can carry of a verdict. There is no "allow", which would skip a dialog."""

    decision: str  # "deny", "ask", "block" or ""
    reason: str
    context: str
    notice: str


def answer_to(event_name: str, verdict: Verdict, *, can_ask: bool = True) -> EventAnswer:
    """An objection that the event cannot carry goes to the user instead."""
    kind = EVENTS.get(event_name)
    decision, reason, notices = "", "", list(verdict.notices)
    if verdict.decision != "pass":
        from gate.text import plain

        reason = plain(verdict.reason) or "gate objects to this."
        if kind and kind.objects_by == "permission":
            decision = "ask" if verdict.decision == "ask" and can_ask else "deny"
        elif kind and kind.objects_by == "block":
            decision = "block"
        else:
            notices.append(reason)
    context = verdict.context if kind and kind.takes_context else ""
    notice = "\n".join(dict.fromkeys(map(signed, notices)))
    return EventAnswer(decision, reason, _fitted(context), _fitted(notice))


def _fitted(text: str) -> str:
    if not text:
        return ""
    from gate.text import clip, plain

    return clip(plain(text), MESSAGE_LIMIT)


def nested_reply(native_event: str, answer: EventAnswer) -> Json:
    """Claude Code's form, which Codex and VS Code have adopted."""
    reply: Json = {}
    specific: Json = {}
    if answer.decision == "block":
        reply = {"decision": "block", "reason": answer.reason}
    elif answer.decision:
        specific["permissionDecision"] = answer.decision
        specific["permissionDecisionReason"] = answer.reason
    if answer.context:
        specific["additionalContext"] = answer.context
    if specific:
        reply["hookSpecificOutput"] = {"hookEventName": native_event, **specific}
    if answer.notice:
        reply["systemMessage"] = answer.notice
    return reply


def as_lines(*replies: Json) -> list[Json]:
    return [reply for reply in replies if reply]
