"""One event in, one verdict out. `hook`, `test` and `explain` all come through here."""

from __future__ import annotations

import os
import time

from gate import __version__
from gate.errors import StateDamaged
from gate.handlers.session import Session
from gate.tracking.active_policy import NoPolicy
from gate.tracking.deliveries import Deliveries
from gate.tracking.project import Project
from gate.verdict import Verdict
from gate.workspace.scratch import remove_leftovers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from gate.event import Event
    from gate.tracking.project import ProjectOptions

_PRUNED_BY_THIS_RELEASE = f"pruned-by-{__version__}"
_HANDLERS = {
    "SessionStart": ("start", "session_start"),
    "SessionEnd": ("start", "session_end"),
    "UserPromptSubmit": ("start", "prompt"),
    "SubagentStart": ("start", "subagent_start"),
    "PreToolUse": ("calls.before", "before_call"),
    "PostToolUse": ("calls.after", "after_call"),
    "PostToolUseFailure": ("calls.after", "after_call"),
    "Stop": ("stop", "end"),
    "SubagentStop": ("stop", "end"),
    "TaskCompleted": ("stop", "end"),
    "ConfigChange": ("settings_change", "settings_changed"),
}


def judge(event: Event, start: str, environ: Mapping[str, str], options: ProjectOptions) -> Verdict:
    """`start` is the project's folder as the client names it. No fault escapes from here."""
    if event.name not in _HANDLERS:
        return Verdict()
    started, project, session = time.time(), None, None
    try:
        project = Project(start or event.cwd or os.getcwd(), environ, options)
        deliveries = Deliveries(project, event)
        if deliveries.is_second():
            return Verdict()
        session = Session(project, event, started)
        try:
            verdict = _handle(session)
        except StateDamaged:
            for tree in session.trees.opened():
                tree.replace_damaged_store()
            verdict = _handle(session)
        deliveries.note_answer(verdict)
    except NoPolicy as error:
        advice = "Run `gate init` to write one, or `gate uninstall`"
        advice += ", with --user if it is your own policy." if options.policy_flag else "."
        return Verdict(notices=(f"gate guards nothing, since {error}. {advice}",))
    except Exception as error:
        from gate.handlers.on_error import closed

        verdict = closed(event, project, error)
    if session and (verdict.findings or verdict.notices or verdict.outcome or verdict.ran):
        from gate.handlers.log_verdict import record

        verdict = record(session, verdict)
    if session:
        session.trees.close()
    return verdict


def _handle(session: Session) -> Verdict:
    project, event = session.project, session.event
    remove_leftovers(project.state_home)
    session.refresh_policy()
    project.state.mark(f"fired-{event.name}")
    if not os.path.exists(project.state.path(_PRUNED_BY_THIS_RELEASE)):
        from gate.tracking.prune import prune_after_upgrade

        prune_after_upgrade(session.trees)
        project.state.mark(_PRUNED_BY_THIS_RELEASE)
    # Each event pays for the import of its own handler alone.
    module, name = _HANDLERS[event.name]
    handler = getattr(__import__(f"gate.handlers.{module}", fromlist=[name]), name)
    running = []
    if event.abilities.has_unseen_input:
        from gate.handlers.calls import running_commands

        running = running_commands.take_in(session)
    verdict: Verdict = handler(session, event.call) if event.call else handler(session)
    if running and (event.call or verdict.decision == "block"):
        running_commands.reopen(session, running)
    if project.policy_error and event.name in ("UserPromptSubmit", "Stop"):
        notice = (
            f"the policy is broken, so the last good one stays in force.\n{project.policy_error}"
        )
        verdict = verdict.but(notices=(*verdict.notices, notice))
    texts = {r.name: r.text for r in project.policy.context.values() if event.name in r.events}
    if texts:
        context = "\n\n".join(filter(None, [verdict.context, *texts.values()]))
        reached = (*verdict.reached, *(f"context.{name}" for name in texts))
        verdict = verdict.but(context=context, reached=reached)
    return verdict
