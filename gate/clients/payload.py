"""Reads the parts that clients' payloads have in common. Any field may be missing or mistyped."""

from __future__ import annotations

from gate.event import Call, Edit, Event, Replacement

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from gate.event import CallKind

    Json = dict[str, Any]

CALL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure")

# Policies name tools as Claude Code does, so each adapter translates its tools to these.
_TOOLS: dict[CallKind, tuple[str, ...]] = {
    "edit": ("Edit", "Write", "MultiEdit", "NotebookEdit"),
    "shell": ("Bash", "Monitor", "PowerShell"),
    "read": ("Read",),
    "search": ("Grep",),
    # A subagent's own calls are reported one by one, so starting it changes nothing.
    "passive": (
        "Agent", "Task", "Glob", "LS", "LSP", "WebFetch", "WebSearch", "TodoWrite", "TaskCreate",
        "TaskUpdate", "TaskGet", "TaskList", "TaskOutput", "TaskStop", "BashOutput", "KillShell",
        "AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "ToolSearch", "SendMessage",
        "CronCreate", "CronDelete", "CronList", "ScheduleWakeup", "StructuredOutput",
        "ListMcpResourcesTool", "ReadMcpResourceTool", "EnterWorktree", "ExitWorktree",
    ),
}  # fmt: skip


def text_in(fields: Json, name: str) -> str:
    value = fields.get(name)
    return value if isinstance(value, str) else ""


def path_in(fields: Json, name: str) -> str:
    """No file's name holds a NUL or half a character, and the system calls refuse them."""
    path, _, _ = text_in(fields, name).partition("\0")
    return path.encode("utf-8", "replace").decode()


def seconds_in(fields: Json, name: str) -> float | None:
    """Read a duration that is given in milliseconds."""
    value = fields.get(name)
    return value / 1000 if isinstance(value, int | float) and 0 <= value < 10**12 else None


def object_of(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def list_of(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def objects_in(value: object) -> list[Json]:
    return [object_of(item) for item in list_of(value)]


def with_names(given: Json, names: dict[str, str]) -> Json:
    """Return a tool's input with each field of `names` repeated under Claude Code's name for it."""
    return given | {ours: given[theirs] for theirs, ours in names.items() if theirs in given}


def common_event(payload: Json, name: str, **fields: Any) -> Event:
    """Build an event from the fields that most clients spell alike. `fields` overrule them."""
    common = {
        "conversation": text_in(payload, "session_id"),
        "cwd": path_in(payload, "cwd"),
        "agent": text_in(payload, "agent_id"),
        "planning": payload.get("permission_mode") == "plan",
        "starts_afresh": payload.get("source") in ("startup", "clear", "new"),
        "follows_clear": payload.get("source") == "clear",
        "prompt": text_in(payload, "prompt"),
        "message": text_in(payload, "last_assistant_message"),
    }
    return Event(name, **{**common, **fields})


def call_of(payload: Json, tool: str, given: Json, **fields: Any) -> Call:
    """Build a call from a tool's name and input, both in Claude Code's terms."""
    kind: CallKind = next((kind for kind, tools in _TOOLS.items() if tool in tools), "opaque")
    path = path_in(given, "file_path") or path_in(given, "notebook_path") or path_in(given, "path")
    common = {
        "id": text_in(payload, "tool_use_id"),
        "kind": kind,
        "edits": (_edit_of(tool, path, given),) if kind == "edit" and path else (),
        "path": path,
        "names": text_in(given, "glob"),
        "pattern": text_in(given, "pattern"),
        "command": text_in(given, "command").replace("\0", "").encode("utf-8", "replace").decode(),
        "dialect": "powershell" if tool == "PowerShell" else "bash",
    }
    values: Json = {**common, **fields}
    return Call(tool=tool, input=given, **values)


def call_of_edits(payload: Json, given: Json, edits: list[Edit], **fields: Any) -> Call:
    """Build a call that edits any number of files.

    One that names no file is opaque, so that gate still looks at what it changed.
    """
    if not edits:
        return call_of(payload, "Edit", given, **fields, kind="opaque")
    creates = all(edit.content is not None for edit in edits)
    # A `tools` rule matches a list if it matches any item.
    given = given | {
        "file_path": [edit.path for edit in edits],
        "content" if creates else "new_string": [edit.content or edit.fragment for edit in edits],
    }
    tool = "Write" if creates else "Edit"
    return call_of(payload, tool, given, **fields, edits=tuple(edits), path=edits[0].path)


def replacement_of(given: Json) -> Replacement:
    old, new = text_in(given, "old_string"), text_in(given, "new_string")
    return Replacement(old, new, bool(given.get("replace_all")))


def _edit_of(tool: str, path: str, given: Json) -> Edit:
    changes = objects_in(given.get("edits"))
    if not changes and "new_string" in given:
        changes = [given]
    return Edit(
        path,
        content=text_in(given, "content") if tool == "Write" else None,
        replacements=tuple(map(replacement_of, changes)),
        fragment=text_in(given, "new_source"),
    )
