"""Failure is closed: when gate cannot judge, it denies changes and lets the user mend it."""

from __future__ import annotations

import os

from gate import paths
from gate.errors import GateError
from gate.text import clip, redact
from gate.tracking.active_policy import BrokenPolicy
from gate.tracking.calls.reach import analyse_call
from gate.verdict import GUARD, Finding, Verdict
from gate.workspace import locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.event import Call, Event
    from gate.tracking.project import Project

_DIAGNOSING = ("lint", "doctor", "status", "log", "explain", "schema", "--version", "--help")


def cause_of(error: BaseException) -> str:
    if isinstance(error, BrokenPolicy):
        return f"the policy is broken. `gate lint` shows how to mend it.\n{error}"
    if isinstance(error, GateError):
        return f"{error}."
    if isinstance(error, OSError):
        return f"{error}. `gate doctor` checks the state folder."
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{os.path.basename(frame.filename)}:{frame.lineno}"
    return (
        f"it hit a fault of its own ({type(error).__name__} at {place}: {clip(str(error), 300)})."
    )


def closed(event: Event, project: Project | None, error: BaseException) -> Verdict:
    cause = redact(cause_of(error))
    subject = "this turn" if event.name == "Stop" else "this"
    notice = f"gate could not check {subject}: {cause}"
    finding = Finding(GUARD, "fault", "deny", notice, notice)
    outcome = "unchecked" if event.name == "Stop" else ""
    verdict = Verdict(findings=(finding,), notices=(notice,), outcome=outcome)
    is_enforced = getattr(getattr(project, "policy", None), "enforce", True)
    if event.name != "PreToolUse" or not is_enforced:
        return verdict
    call = event.call
    if call and project and isinstance(error, BrokenPolicy) and _mends_policy(call, event, project):
        return verdict.but(
            decision="ask", reason=f"Only the user may change the policy, and {cause}"
        )
    if call and _is_harmless(call, event):
        return verdict
    return verdict.but(
        decision="deny", reason=f"{notice}\nNo change is let through. Tell the user."
    )


def _mends_policy(call: Call, event: Event, project: Project) -> bool:
    targets = {locate.real(paths.anchored(e.path, event.cwd or project.root)) for e in call.edits}
    is_policy = targets and targets <= set(map(locate.real, project.policy_files))
    return bool(is_policy) and event.abilities.can_ask


def _is_harmless(call: Call, event: Event) -> bool:
    if call.kind != "shell":
        return call.kind in ("read", "search", "passive")
    try:
        analysis = analyse_call(call, event.cwd or "/", "")
    except Exception:  # the analysis may be the very thing that is broken
        return False
    if analysis.read_only:
        return True
    if analysis.writes or len(analysis.runs) != 1:
        return False
    [run] = analysis.runs
    return run.program == "gate" and next(iter(run.args), "") in _DIAGNOSING
