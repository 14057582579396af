"""Events for trying a policy without a client. They have Claude Code's form, as policies do."""

from __future__ import annotations

import json
import uuid
from typing import Any

Json = dict[str, Any]
# A tool's name and its input.
Use = tuple[str, Json]


def edit(path: str, old: str | None = None, new: str = "") -> Use:
    """Without `old`, an edit whose content is not known."""
    change = {} if old is None else {"old_string": old, "new_string": new}
    return "Edit", {"file_path": path, **change}


def write(path: str, content: str) -> Use:
    return "Write", {"file_path": path, "content": content}


def read(path: str) -> Use:
    return "Read", {"file_path": path}


def bash(command: str) -> Use:
    return "Bash", {"command": command}


class Sender:
    """One conversation's events."""

    def __init__(self, cwd: str) -> None:
        self.common: Json = {"session_id": str(uuid.uuid4()), "cwd": cwd}
        self.call: Json = {}

    def event(self, name: str, **fields: object) -> bytes:
        return json.dumps({"hook_event_name": name, **fields, **self.common}).encode()

    def start(self) -> bytes:
        return self.event("SessionStart", source="startup")

    def prompt(self, text: str) -> bytes:
        self.common["prompt_id"] = str(uuid.uuid4())
        return self.event("UserPromptSubmit", prompt=text)

    def before(self, use: Use) -> bytes:
        tool, given = use
        self.call = {"tool_name": tool, "tool_input": given, "tool_use_id": uuid.uuid4().hex}
        return self.event("PreToolUse", **self.call)

    def after(self, code: int = 0, output: str = "") -> bytes:
        """The end of the call that `before` announced."""
        if code:
            return self.event(
                "PostToolUseFailure", **self.call, error=f"Exit code {code}\n{output}"
            )
        return self.event("PostToolUse", **self.call, tool_response={"stdout": output})

    def stop(self, message: str) -> bytes:
        return self.event("Stop", last_assistant_message=message)
