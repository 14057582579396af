"""Writes a verdict into the journal."""

from __future__ import annotations

from gate.errors import GateError
from gate.text import clip
from gate.tracking.redaction import scrubber
from gate.workspace import journal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.handlers.session import Session
    from gate.verdict import Verdict

_SUBJECT_LIMIT = 400


def record(session: Session, verdict: Verdict) -> Verdict:
    """The verdict stands even if the journal cannot be written, and then the user is told."""
    project, event, call = session.project, session.event, session.event.call
    try:
        has_text = bool(call or verdict.reason or verdict.notices) and hasattr(project, "policy")
        scrub = scrubber(session.trees.main) if has_text else str
        # Only a command's first line: the rest may be a file's content, fed to it.
        subject = call.command.strip().partition("\n")[0] if call else ""
        subject = subject or (project.key_of(call.path) if call else "")
        journal.append(
            project.state,
            conversation=event.conversation,
            turn=session.turn.began,
            agent=event.agent,
            event=event.name,
            tool=call.tool if call else "",
            subject=clip(journal.cleaned(scrub(subject[:20_000])), _SUBJECT_LIMIT),
            decision=verdict.decision,
            outcome=verdict.outcome,
            rules=list(dict.fromkeys(finding.key for finding in verdict.findings)),
            ran=verdict.ran,
            reason=scrub(verdict.reason),
            notices=[scrub(notice) for notice in verdict.notices],
        )
    except (OSError, GateError) as error:
        if not any(finding.rule == "fault" for finding in verdict.findings):
            return verdict.but(notices=(*verdict.notices, f"the journal was not written: {error}"))
    return verdict
