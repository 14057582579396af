"""Cursor's payloads in, and its replies out. This follows its documentation."""

from __future__ import annotations

import json

from gate import paths
from gate.clients.payload import (
    CALL_EVENTS,
    call_of,
    call_of_edits,
    common_event,
    object_of,
    path_in,
    seconds_in,
    text_in,
    with_names,
)
from gate.clients.replies import answer_to, as_lines
from gate.event import Edit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.clients.payload import Json
    from gate.event import Call, Event
    from gate.verdict import Verdict

_TOOLS = {"Shell": "Bash", "Task": "Agent"}
_INPUT = {"path": "file_path", "contents": "content"}
# `gate init` does not register these, since preToolUse covers them. A user may have.
_SINGLE_TOOL_EVENTS = {"beforeShellExecution": "Shell", "beforeReadFile": "Read"}


def parse(payload: Json, name: str) -> Event:
    if tool := _SINGLE_TOOL_EVENTS.get(text_in(payload, "hook_event_name")):
        given = {key: payload[key] for key in ("command", "file_path") if key in payload}
        name, payload = "PreToolUse", payload | {"tool_name": tool, "tool_input": given}
    was_interrupted = name == "Stop" and payload.get("status") in ("aborted", "error")
    if was_interrupted or payload.get("failure_type") == "permission_denied":
        name = ""
    # `generation_id` is no prompt's id, because it changes with each follow-up that gate sends.
    return common_event(
        payload,
        name,
        conversation=text_in(payload, "conversation_id") or text_in(payload, "session_id"),
        cwd=_folder_of(payload),
        planning=payload.get("composer_mode") == "plan",
        starts_afresh=name == "SessionStart",
        call=_call(payload, name) if name in CALL_EVENTS else None,
    )


def _folder_of(payload: Json) -> str:
    """`cwd` is often empty, and a command may name a folder of its own."""
    roots, given = payload.get("workspace_roots"), object_of(payload.get("tool_input"))
    root = path_in({"root": roots[0]}, "root") if isinstance(roots, list) and roots else ""
    folder = path_in(payload, "cwd") or root
    if paths.has_drive(folder[1:]):
        folder = folder[1:]  # on Windows, Cursor writes C:/x as /C:/x
    own = path_in(given, "working_directory") or path_in(given, "cwd")
    is_shell = payload.get("tool_name") == "Shell"
    return paths.normal(paths.anchored(own, folder)) if own and is_shell else folder


def _call(payload: Json, name: str) -> Call:
    tool = text_in(payload, "tool_name")
    given = with_names(object_of(payload.get("tool_input")), _INPUT)
    try:
        response = object_of(json.loads(text_in(payload, "tool_output")))
    except (ValueError, RecursionError):
        response = {}
    outputs = (
        *(text_in(response, key) for key in ("output", "stdout", "stderr")),
        text_in(payload, "error_message"),
    )
    result: Json = {
        "succeeded": name == "PostToolUse" and not response.get("exitCode"),
        "output": "\n".join(filter(None, outputs)),
        "seconds": seconds_in(payload, "duration"),
    }
    if tool == "Delete":
        path = path_in(given, "file_path")
        return call_of_edits(payload, given, [Edit(path, deletes=True)] if path else [], **result)
    if tool == "Write" and "content" not in given:
        tool = "Edit"  # Cursor reports every edit as a Write
    elif tool.startswith("MCP:"):
        tool = f"mcp__unknown__{tool.removeprefix('MCP:')}"  # it does not name the server
    return call_of(payload, _TOOLS.get(tool, tool), given, **result)


def reply(payload: Json, name: str, verdict: Verdict) -> list[Json]:
    """Each event has fields of its own, and a field that does not belong may block the call."""
    answer = answer_to(name, verdict, can_ask=False)
    if answer.decision == "deny":
        # Some versions give the model only the user's message.
        fields = {"permission": "deny", "user_message": answer.reason}
        is_read = payload.get("hook_event_name") == "beforeReadFile"
        return [fields if is_read else fields | {"agent_message": answer.reason}]
    if name == "Stop":
        return as_lines({"followup_message": answer.reason} if answer.decision else {})
    if name == "UserPromptSubmit":
        return as_lines({"continue": True, "user_message": answer.notice} if answer.notice else {})
    objection = answer.reason if answer.decision else ""
    context = "\n\n".join(filter(None, [objection, answer.context]))
    return as_lines({"additional_context": context} if context and name != "PreToolUse" else {})


def sample_write(folder: str, path: str, content: str) -> Json:
    return {
        "hook_event_name": "preToolUse",
        "conversation_id": "sample",
        "cursor_version": "0",
        "workspace_roots": [folder],
        "tool_name": "Write",
        "tool_input": {"file_path": path, "content": content},
        "tool_use_id": "sample",
    }
