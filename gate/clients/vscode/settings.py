"""VS Code's workspace settings. They hold no hooks, but decide whose hooks run.

This follows VS Code's documentation and source.
"""

from __future__ import annotations

import json
import re

from gate import paths
from gate.clients.hooks.hook_format import BOM, COMMENT, STRING, HookFormat, section, text_of
from gate.clients.table import CLIENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.clients.hooks.hook_format import Place
    from gate.clients.payload import Json

_SWITCHES = ("useHooks", "useClaudeHooks")
_LOCATIONS = "hookFilesLocations"
_TOKEN = rf'{COMMENT}|(?P<token>{STRING}|[][{{}}:,]|[^][{{}}:,"/\s]+)'


class VsCodeFormat(HookFormat):
    trust_advice = (
        "VS Code's own agent needs `gate init --client copilot`. It runs the hooks in"
        " `.claude/settings.json` only if you switch on `chat.useClaudeHooks`."
    )
    limits = (
        "In `.vscode/settings.json`, the agent may not switch off `chat.useHooks` or"
        " `chat.useClaudeHooks`, or take gate's files out of `chat.hookFilesLocations`. Any other"
        " change to that file is free. Your own settings and a `.code-workspace` file are not"
        " guarded.",
        "It reloads its settings at once, so a script that switches hooks off may do so before"
        " gate can object.",
    )

    def parse(self, data: bytes | None, path: str = "") -> Json:
        """Return the settings nested, as VS Code does: `chat.useHooks` is a member of `chat`."""
        settings: Json = {}
        for name, value in _members(text_of(data or b"").removeprefix(BOM)).items():
            *above, last = name.split(".")
            parent: object = settings
            for key in above:
                parent = parent.setdefault(key, {}) if isinstance(parent, dict) else None
            if isinstance(parent, dict):
                parent[last] = value
        return settings

    def handlers(self, settings: Json) -> Iterator[tuple[str, Place, object, Json]]:
        return iter(())

    def off_switches(self, settings: Json) -> list[Place]:
        """A value of the wrong type replaces the default, and so switches hooks off too."""
        chat = settings.get("chat", {})
        if not isinstance(chat, dict):
            return [("chat",)]
        places: list[Place] = [
            ("chat", key) for key in _SWITCHES if chat.get(key, True) is not True
        ]
        locations = chat.get(_LOCATIONS, {})
        if not isinstance(locations, dict):
            return [*places, ("chat", _LOCATIONS)]
        return places + [
            ("chat", _LOCATIONS, name)
            for name, value in locations.items()
            if str(value).strip().lower() == "false" and self._may_hold_gate(name)
        ]

    def other_weakenings(self, old: Json, new: Json) -> Iterator[str]:
        was_on, is_on = (section(each, "chat").get("useClaudeHooks") is True for each in (old, new))
        if was_on and not is_on:
            yield "it removes `chat.useClaudeHooks`, without which VS Code skips Claude's hooks"

    def may_weaken(self, words: str) -> bool:
        """The file serves many ends, so a change that names no switch is judged once it is made."""
        return bool(re.search(rf"(?:{'|'.join(_SWITCHES)})(?!\W*true)|{_LOCATIONS}", words))

    def _may_hold_gate(self, location: str) -> bool:
        folder = location.strip().removeprefix("./")
        for client in (CLIENTS[name] for name in self.client.also_loads):
            users = (f"~/{client.user_folder}/{name}" for name in client.user_files)
            files = (*client.files_in_project, *users)
            if any(paths.below(file, folder) is not None for file in files):
                return True
        return False


def _members(text: str) -> Json:
    """Read JSON as leniently as VS Code, which obeys what it can make out in a broken file.

    No setting that matters here is a list, so a list comes back empty.
    """
    tokens = [found["token"] for found in re.finditer(_TOKEN, text) if found["token"]]
    top: Json = {}
    stack, key = [top], ""
    for token, following in zip(tokens, [*tokens[1:], ""], strict=False):
        if token in ("}", "]"):
            stack.pop()
            if len(stack) < 2:
                break
        elif token in ("{", "["):
            inner: Json = {}
            stack[-1][key] = inner if token == "{" else []
            stack.append(inner)
            key = ""
        elif following == ":":
            key = str(_scalar(token))
        elif key and token not in (":", ","):
            stack[-1][key], key = _scalar(token), ""
    return section(top, "")


def _scalar(token: str) -> object:
    try:
        return json.loads(token, strict=False)
    except ValueError:
        return token


FORMAT = VsCodeFormat(CLIENTS["vscode"])
