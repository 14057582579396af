"""Copilot CLI's payloads in, and its replies out."""

from __future__ import annotations

import re

from gate.clients.payload import (
    CALL_EVENTS,
    call_of,
    call_of_edits,
    common_event,
    object_of,
    text_in,
    with_names,
)
from gate.clients.replies import answer_to, as_lines
from gate.event import TaskEnd

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.clients.payload import Json
    from gate.event import Call, Event
    from gate.verdict import Verdict

# A hook that is registered under a camelCase event gets these names for fields and tools.
_CAMEL_FIELDS = {
    "sessionId": "session_id",
    "agentId": "agent_id",
    "parentAgentId": "parent_agent_id",
    "response": "last_assistant_message",
    "toolName": "tool_name",
    "toolArgs": "tool_input",
    "toolResult": "tool_result",
    "textResultForLlm": "text_result_for_llm",
}
_TOOLS = {
    "bash": "Bash",
    "powershell": "PowerShell",
    "view": "Read",
    "create": "Write",
    "edit": "Edit",
    "apply_patch": "Edit",
    "grep": "Grep",
    "rg": "Grep",
    "glob": "Glob",
    "task": "Agent",
    "web_fetch": "WebFetch",
    "ask_user": "AskUserQuestion",
    "read_bash": "BashOutput",
    "stop_bash": "KillShell",
}
_INPUT = {
    "path": "file_path",
    "file_text": "content",
    "old_str": "old_string",
    "new_str": "new_string",
}
# A payload with camelCase fields has no event name. The first of these fields that it has tells.
_UNNAMED_EVENTS = {
    "hookName": "",
    "transformedPrompt": "",
    "toolResult": "PostToolUse",
    "toolArgs": "PreToolUse",
    "prompt": "UserPromptSubmit",
    "source": "SessionStart",
    "stopReason": "Stop",
    "agentName": "SubagentStart",
}


def parse(payload: Json, name: str) -> Event:
    if "hook_event_name" not in payload:
        name, payload = _unnamed_event(payload), with_names(payload, _CAMEL_FIELDS)
    # A subagent gets a prompt and stops as the main agent does, and then sends SubagentStop.
    if name in ("UserPromptSubmit", "Stop") and payload.get("agent_id"):
        name = ""
    return common_event(
        payload,
        name,
        # A subagent has a session of its own, but works in its parent's turn.
        conversation=text_in(payload, "parent_agent_id") or text_in(payload, "session_id"),
        ended_tasks=_ended_tasks(text_in(payload, "prompt")),
        call=_call(payload, name) if name in CALL_EVENTS else None,
    )


def _unnamed_event(payload: Json) -> str:
    name = next((name for field, name in _UNNAMED_EVENTS.items() if field in payload), "")
    if name == "PreToolUse" and "error" in payload:
        return "PostToolUseFailure"
    return "SubagentStop" if name == "Stop" and "agentName" in payload else name


def _ended_tasks(prompt: str) -> tuple[TaskEnd, ...]:
    ends = []
    for notification in prompt.split("<system_notification>")[1:]:
        # The agent's description of the command comes first, so the last id is the real one.
        before, _, rest = notification.rpartition("(shellId: ")
        task, _, ending = rest.partition(")") if before else ("", "", "")
        ends.append(TaskEnd(task, "completed successfully" in ending))
    return tuple(ends)


def _call(payload: Json, name: str) -> Call:
    tool, given = text_in(payload, "tool_name"), payload.get("tool_input")
    tool = _TOOLS.get(tool, tool)
    response = with_names(object_of(payload.get("tool_result")), _CAMEL_FIELDS)
    output = text_in(response, "text_result_for_llm") or text_in(payload, "error")
    result: Json = {"succeeded": name == "PostToolUse", "output": output}
    if tool in ("Bash", "PowerShell") and name == "PostToolUse":
        result |= _ending_of(output)
    if tool == "Edit" and not object_of(given).get("path"):
        from gate.clients.patch import edits_in

        patch = given if isinstance(given, str) else text_in(object_of(given), "input")
        return call_of_edits(payload, {"input": patch}, edits_in(patch), **result)
    if "-" in tool:
        server, _, served = tool.rpartition("-")
        tool = f"mcp__{server}__{served}"
    return call_of(payload, tool, with_names(object_of(given), _INPUT), **result)


def _ending_of(output: str) -> Json:
    """Every command counts as a success. Only the last line of its output says how it ended."""
    text, _, last = output.rpartition("<")
    if ended := re.fullmatch(r"[^>]* exit code (?P<code>-?\d+)>\s*", last):
        return {"succeeded": ended["code"] == "0", "output": text}
    running = re.match(r"command [^>]*?shellId: (?P<id>[^\s>]+)", last)
    return {"succeeded": bool(running), "task": running["id"] if running else ""}


def reply(payload: Json, name: str, verdict: Verdict) -> list[Json]:
    answer = answer_to(name, verdict)
    fields: Json = {}
    if answer.decision == "block":
        fields = {"decision": "block", "reason": answer.reason}
    elif answer.decision:
        fields = {"permissionDecision": answer.decision, "permissionDecisionReason": answer.reason}
    if answer.context:
        fields["additionalContext"] = answer.context
    # Copilot never shows `systemMessage`, but does show a line of progress before the reply.
    return as_lines({"type": "progress", "message": answer.notice} if answer.notice else {}, fields)


def sample_write(folder: str, path: str, content: str) -> Json:
    return {
        "hook_event_name": "PreToolUse",
        "session_id": "sample",
        "timestamp": "2026-01-01T00:00:00.000Z",
        "cwd": folder,
        "tool_name": "Write",
        "tool_input": {"path": path, "file_text": content},
    }
