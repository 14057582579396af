"""Codex's settings files: `hooks.json`, and the `config.toml` that trusts or disables its hooks."""

from __future__ import annotations

import re

from gate.clients.hooks.hook_format import FAILS_CLOSED, Fault, HookFormat, matcher_place, section
from gate.clients.payload import object_of
from gate.clients.table import CLIENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.clients.hooks.hook_format import HookEntry, Place
    from gate.clients.payload import Json

# What `hooks.json` may hold.
_TOP_LEVEL = {"hooks", "description"}


class CodexFormat(HookFormat):
    # There is no `notice_reply`. A teammate's Codex runs no hook until they trust it, and a new
    # command would end everybody's trust in silence.
    restricting_options = ("async",)
    needed_options = (FAILS_CLOSED,)
    has_status_message = True
    without_program = "refuses every tool call"
    trust_advice = (
        "Codex skips a hook in silence until you trust it, and again after its entry changes."
        " Start `codex` here, trust the project, and then trust gate's hooks under /hooks. For"
        " `codex exec`, pass --trust --dangerously-bypass-hook-trust."
    )
    limits = (
        "No hook sees what the agent types into a running command (`write_stdin`), so gate finds"
        " such a change afterwards, at the latest when the turn ends. While a command runs, gate"
        " takes every change in that turn for the agent's, including one of yours.",
        "`codex exec` never shows gate's notices or its receipt. Read them with `gate log`.",
    )

    def off_switches(self, settings: Json) -> list[Place]:
        features = section(settings, "features")
        places: list[Place] = [
            ("features", key) for key in ("hooks", "codex_hooks") if features.get(key) is False
        ]
        if settings.get("allow_managed_hooks_only") is True:
            places.append(("allow_managed_hooks_only",))
        return places

    def fatal_faults(self, settings: Json) -> list[Fault]:
        faults: list[Fault] = []
        for _, place, matcher, handler in self.handlers(settings):
            if not isinstance(matcher, str | None):
                faults.append(Fault(matcher_place(place), "a string"))
            if handler.get("type") == "command" and not isinstance(handler.get("command"), str):
                faults.append(Fault((*place, "command"), "a string"))
            if type(handler.get("timeout", 1)) is not int or handler.get("timeout", 1) < 0:
                faults.append(Fault((*place, "timeout"), "a whole number"))
        return faults

    def untrusted(
        self, root: str, hooks: list[tuple[str, HookEntry]], own: list[Json]
    ) -> bool | None:
        """gate cannot verify Codex's hash of a hook, so it can only tell that there is none."""
        states = {key: object_of(state) for each in own for key, state in _states(each).items()}
        for path, entry in hooks:
            event = re.sub(r"(?<!^)(?=[A-Z])", "_", entry.event).lower()
            _, _, group, _, position = entry.place
            key = f"{path}:{event}:{group}:{position}"
            known = (state for name, state in states.items() if name.replace("\\", "/") == key)
            if not any(s.get("trusted_hash") and s.get("enabled") is not False for s in known):
                return True
        return None

    def other_weakenings(self, old: Json, new: Json) -> Iterator[str]:
        is_hooks_file = bool(old) and old.keys() <= _TOP_LEVEL
        if is_hooks_file and self.entries(old):
            for key in sorted(new.keys() - _TOP_LEVEL):
                yield f"it adds `{key}`, for which Codex drops the file's hooks"
        # Trust belongs to a hook's exact text at its exact place.
        now = [(entry.place, entry.matcher, entry.handler) for entry in self.entries(new)]
        for entry in self.entries(old):
            if (entry.place, entry.matcher, entry.handler) not in now:
                yield f"it moves or edits gate's {entry.event} hook, which ends Codex's trust in it"
        for key, state in _states(new).items():
            if object_of(state).get("enabled") is False and state != _states(old).get(key):
                yield f"it disables the hook {key}"
        for key, state in _states(old).items():
            trusted = object_of(state).get("trusted_hash")
            if trusted and object_of(_states(new).get(key)).get("trusted_hash") != trusted:
                yield f"it changes the trust in the hook {key}"
        for folder in sorted(_trusted_folders(old) - _trusted_folders(new)):
            yield f"it ends the trust in {folder}, whose hooks then do not run"


def _states(settings: Json) -> Json:
    return section(section(settings, "hooks"), "state")


def _trusted_folders(settings: Json) -> set[str]:
    projects = section(settings, "projects").items()
    return {path for path, each in projects if object_of(each).get("trust_level") == "trusted"}


FORMAT = CodexFormat(CLIENTS["codex"])
