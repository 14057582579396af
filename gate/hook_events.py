"""gate's events, and what each may answer. Policies, replies, lint and the docs use these names.

Each client's row in `clients/table.py` says which of its own events stand for them.
"""

from __future__ import annotations

from gate.record import Record

# In seconds. gate stops its own work MARGIN before the client would stop it, because a client
# lets the turn end in silence when a hook times out.
LONG_TIMEOUT = 1800
SHORT_TIMEOUT = 120
MARGIN = 20
# This variable is set for a judge, whose own client must not come back to gate.
JUDGE_MARK = "GATE_JUDGE"


class EventKind(Record):
    # How an objection is sent: "permission" (deny or ask), "block", or "" if it cannot be.
    objects_by: str = ""
    # Whether gate can add text for the agent without making a finished turn go on.
    takes_context: bool = False
    runs_checks: bool = False
    timeout: int = SHORT_TIMEOUT  # what `gate init` registers


EVENTS: dict[str, EventKind] = {
    "SessionStart": EventKind(takes_context=True),
    "UserPromptSubmit": EventKind(takes_context=True),
    "SubagentStart": EventKind(takes_context=True),
    "PreToolUse": EventKind("permission", takes_context=True, timeout=LONG_TIMEOUT),
    "PostToolUse": EventKind("block", takes_context=True, runs_checks=True, timeout=LONG_TIMEOUT),
    "PostToolUseFailure": EventKind("block", takes_context=True),
    "Stop": EventKind("block", runs_checks=True, timeout=LONG_TIMEOUT),
    "SubagentStop": EventKind("block", runs_checks=True, timeout=LONG_TIMEOUT),
    "TaskCompleted": EventKind("block", runs_checks=True, timeout=LONG_TIMEOUT),
    "ConfigChange": EventKind("block"),
    "SessionEnd": EventKind(timeout=3),  # The user is waiting for the client to close.
}

# Events that clients have, and that a policy cannot use.
OTHER_EVENTS = (
    "CwdChanged", "DirectoryAdded", "Elicitation", "ElicitationResult", "ErrorOccurred",
    "FileChanged", "InstructionsLoaded", "Interrupt", "MessageDisplay", "Notification",
    "PermissionDenied", "PermissionRequest", "PostCompact", "PostModelSwitch", "PostToolBatch",
    "PreCompact", "PreModelSwitch", "PreSkillShellCommand", "Setup", "StopFailure",
    "TaskCreated", "TeammateIdle", "UserPromptExpansion", "WorktreeCreate", "WorktreeRemove",
)  # fmt: skip
