"""Claude Code's payloads in, and its replies out."""

from __future__ import annotations

import re

from gate.clients.payload import (
    CALL_EVENTS,
    call_of,
    common_event,
    object_of,
    objects_in,
    seconds_in,
    text_in,
)
from gate.clients.replies import answer_to, as_lines, nested_reply
from gate.event import TaskEnd

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.clients.payload import Json
    from gate.event import Call, Event
    from gate.verdict import Verdict

# A skill's inline command fires this event alone. It takes a denial, but no dialog or context.
_INLINE_COMMAND = "PreSkillShellCommand"
# The client wraps what a subagent, a teammate or another session sends in one of these.
_MESSAGE_TAGS = ("<agent-message ", "<teammate-message ", "<cross-session-message ")


def parse(payload: Json, name: str) -> Event:
    tasks = [
        task
        for task in objects_in(payload.get("background_tasks"))
        if task.get("status") not in ("completed", "failed", "killed", "stopped")
    ]
    schedules = [*objects_in(payload.get("session_crons")), object_of(payload.get("tool_input"))]
    return common_event(
        payload,
        name,
        prompt_id=text_in(payload, "prompt_id"),
        compacting=name == "SubagentStop" and payload.get("agent_type") == "",
        is_from_agent=text_in(payload, "prompt").lstrip().startswith(_MESSAGE_TAGS),
        ended_tasks=_ended_tasks(text_in(payload, "prompt")),
        call=_call(payload, name) if name in CALL_EVENTS else None,
        running_tasks=tuple(text_in(task, "id") for task in tasks),
        subagent_running=any(task.get("type") == "subagent" for task in tasks),
        scheduled=tuple(filter(None, (text_in(schedule, "prompt") for schedule in schedules))),
    )


def _ended_tasks(prompt: str) -> tuple[TaskEnd, ...]:
    ends = []
    for notification in prompt.split("<task-notification>")[1:]:
        task = re.search(r"<task-id>(?P<id>[^<]{1,100})</task-id>", notification)
        # The agent's description of the task comes first, so the last exit code is the real one.
        codes = re.findall(r"exit code (\d+)", notification)
        ends.append(TaskEnd(task["id"] if task else "", codes[-1:] == ["0"]))
    return tuple(ends)


def _call(payload: Json, name: str) -> Call:
    response = object_of(payload.get("tool_response"))
    outputs = (text_in(response, "stdout"), text_in(response, "stderr"), text_in(payload, "error"))
    tool = text_in(payload, "tool_name")
    if not tool and payload.get("hook_event_name") == _INLINE_COMMAND:
        tool = "Bash"
    return call_of(
        payload,
        tool,
        object_of(payload.get("tool_input")),
        # `grep` or `diff` exiting 1 also arrives as PostToolUse, with an interpretation.
        succeeded=name == "PostToolUse"
        and not (response.get("interrupted") or response.get("returnCodeInterpretation")),
        output="\n".join(filter(None, outputs)),
        task=text_in(response, "backgroundTaskId") or text_in(response, "taskId"),
        seconds=seconds_in(payload, "duration_ms"),
    )


def reply(payload: Json, name: str, verdict: Verdict) -> list[Json]:
    native = text_in(payload, "hook_event_name")
    if native == _INLINE_COMMAND:
        answer = answer_to(name, verdict.but(context=""), can_ask=False)
    else:
        answer = answer_to(name, verdict)
    return as_lines(nested_reply(native, answer))


def sample_write(folder: str, path: str, content: str) -> Json:
    return {
        "hook_event_name": "PreToolUse",
        "session_id": "sample",
        "cwd": folder,
        "permission_mode": "default",
        "tool_name": "Write",
        "tool_input": {"file_path": path, "content": content},
        "tool_use_id": "sample",
    }
