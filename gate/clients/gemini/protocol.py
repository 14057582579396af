"""Gemini CLI's payloads in, and its replies out."""

from __future__ import annotations

import re

from gate import paths
from gate.clients.payload import (
    CALL_EVENTS,
    call_of,
    common_event,
    object_of,
    path_in,
    text_in,
    with_names,
)
from gate.clients.replies import answer_to, as_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.clients.payload import Json
    from gate.event import Call, Event
    from gate.verdict import Verdict

_TOOLS = {
    "run_shell_command": "Bash",
    "write_file": "Write",
    "replace": "Edit",
    "read_file": "Read",
    "grep_search": "Grep",
    "glob": "Glob",
    "list_directory": "LS",
    "web_fetch": "WebFetch",
    "google_web_search": "WebSearch",
    "write_todos": "TodoWrite",
    "ask_user": "AskUserQuestion",
    "invoke_agent": "Agent",
    "complete_task": "StructuredOutput",
    "list_background_processes": "TaskList",
    "read_background_output": "BashOutput",
}
_INPUT = {"allow_multiple": "replace_all", "dir_path": "path", "include_pattern": "glob"}


def parse(payload: Json, name: str) -> Event:
    call = _call(payload, name) if name in CALL_EVENTS else None
    cwd = path_in(payload, "cwd")
    if call and call.kind == "shell" and call.path:
        cwd, call = paths.normal(paths.anchored(call.path, cwd)), call.but(path="")
    if call and name == "PostToolUse" and not call.succeeded:
        name = "PostToolUseFailure"
    return common_event(
        payload,
        name,
        cwd=cwd,
        prompt=_typed_part(text_in(payload, "prompt")) if name == "UserPromptSubmit" else "",
        message=text_in(payload, "prompt_response"),
        call=call,
    )


def _typed_part(prompt: str) -> str:
    """Gemini puts hooks' context before the user's words, and each `@file`'s text after them."""
    typed, _, _ = prompt.partition("\n--- Content from referenced files ---")
    if typed.startswith("<hook_context>"):
        _, _, after_context = typed.rpartition("</hook_context>")
        return after_context.lstrip("\n")
    return typed


def _call(payload: Json, name: str) -> Call:
    native, mcp = text_in(payload, "tool_name"), object_of(payload.get("mcp_context"))
    tool = _TOOLS.get(native, native)
    if mcp:
        tool = f"mcp__{text_in(mcp, 'server_name')}__{text_in(mcp, 'tool_name')}"
    given = with_names(object_of(payload.get("tool_input")), _INPUT)
    response = object_of(payload.get("tool_response"))
    output = text_in(response, "llmContent")
    result: Json = {"succeeded": name == "PostToolUse" and not response.get("error")}
    if tool == "Bash" and result["succeeded"]:
        result = _ending_of(output)
    if tool not in ("Write", "Edit", "Read"):
        return call_of(payload, tool, given, **result)
    spelled = path_in({"path": text_in(given, "file_path").replace("\0", "")}, "path")
    call = call_of(payload, tool, given | {"file_path": _corrected(spelled)}, **result)
    # The client keeps a spelling that exists on the disk, so either file may be the one.
    edits = (
        edit.but(path=path, path_may_be_partial=tool == "Edit")
        for edit in call.edits
        for path in dict.fromkeys((edit.path, spelled))
    )
    return call.but(edits=tuple(edits))


def _corrected(path: str) -> str:
    """Hooks get a path as the model spelled it, and the client corrects it afterwards."""
    path = path[1:].lstrip("/\\") if path.startswith("@") else path
    if "%" in path or path.startswith("file://"):
        from urllib.parse import unquote

        return path_in({"path": unquote(path.removeprefix("file://"))}, "path")
    return path


def _ending_of(text: str) -> Json:
    """The client adds lines below a command's output. Only a failure has an exit code there."""
    text = text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
    if not text.startswith("Output: "):
        task = re.search(r"background \(PID: (?P<id>\d+)\)", text[:200])
        return {"succeeded": bool(task), "task": task["id"] if task else "", "output": text}
    lines = text.removeprefix("Output: ").split("\n")
    while len(lines) > 1 and lines[-1].startswith(("Process Group PGID: ", "Background PIDs: ")):
        lines.pop()
    failed = len(lines) > 1 and re.match(r"Exit Code: -?[1-9]|Signal: ", lines[-1])
    return {"succeeded": not failed, "output": "\n".join(lines)}


def reply(payload: Json, name: str, verdict: Verdict) -> list[Json]:
    """A headless run hangs on `ask`, and the payload does not say whether anybody is there."""
    answer = answer_to(name, verdict, can_ask=False)
    fields: Json = {"decision": answer.decision, "reason": answer.reason} if answer.decision else {}
    if answer.context:
        native = text_in(payload, "hook_event_name")
        fields["hookSpecificOutput"] = {
            "hookEventName": native,
            "additionalContext": answer.context,
        }
    if answer.notice:
        fields["systemMessage"] = answer.notice
    return as_lines(fields)


def sample_write(folder: str, path: str, content: str) -> Json:
    return {
        "hook_event_name": "BeforeTool",
        "session_id": "sample",
        "timestamp": "2026-01-01T00:00:00.000Z",
        "cwd": folder,
        "tool_name": "write_file",
        "tool_input": {"file_path": path, "content": content},
    }
