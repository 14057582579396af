"""Claude Code's settings files."""

from __future__ import annotations

import re

from gate.clients import plugin
from gate.clients.hooks.hook_command import SYSTEM_MESSAGE
from gate.clients.hooks.hook_format import FAILS_CLOSED, HookFormat, section
from gate.clients.table import CLIENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.clients.hooks.hook_format import Fault, HookEntry, Place
    from gate.clients.payload import Json

# Hooks, and so checks, inherit `env`. These choose the gate that runs, its state, its project,
# the client's handling of hooks, or the tests that a runner picks.
_STEERING = (
    r"GATE_.*|PYTHON.*|PATH|PATHEXT|HOME|USERPROFILE|XDG_STATE_HOME|LOCALAPPDATA"
    r"|LD_.*|DYLD_.*|BASH_ENV|ENV|SHELLOPTS|GIT_(DIR|WORK_TREE|INDEX_FILE|EXEC_PATH|CONFIG.*)"
    r"|CLAUDE_(PROJECT|CONFIG)_DIR|CLAUDE_CODE_(STOP_HOOK_BLOCK_CAP|SIMPLE|SAFE_MODE|SHELL_PREFIX)"
    r"|PYTEST_(ADDOPTS|PLUGINS)|NODE_OPTIONS|GOFLAGS|NPM_CONFIG_SCRIPT_SHELL"
)


class ClaudeFormat(HookFormat):
    restricting_options = ("if", "once", "async", "asyncRewake")
    needed_options = (FAILS_CLOSED,)
    without_program = "refuses every tool call"
    notice_reply = SYSTEM_MESSAGE
    has_status_message = True

    def default_timeout(self, event: str) -> int:
        return 30 if event == "UserPromptSubmit" else self.client.default_timeout

    def off_switches(self, settings: Json) -> list[Place]:
        return [("disableAllHooks",)] if settings.get("disableAllHooks") is True else []

    def fatal_faults(self, settings: Json) -> list[Fault]:
        from gate.clients.claude.validate import fatal_faults

        return fatal_faults(settings)

    def faults_of_entry(self, settings: Json, entry: HookEntry) -> list[Fault]:
        from gate.clients.claude.validate import faults_of_entry

        return faults_of_entry(settings, entry)

    def other_weakenings(self, old: Json, new: Json) -> Iterator[str]:
        yield from plugin.weakenings(old, new)
        for name in sorted({*section(old, "env"), *section(new, "env")}):
            changed = section(old, "env").get(name, ...) != section(new, "env").get(name, ...)
            if changed and re.fullmatch(_STEERING, name, re.I):
                yield f"it changes {name} in `env`, which gate and its checks inherit"

    def is_own_write(self, before: bytes | None, after: bytes | None) -> bool:
        """The client adds a rule when the user answers "always allow"."""
        try:
            old, new = self.parse(before), self.parse(after)
        except ValueError:
            return False
        (old_rest, old_grants), (new_rest, new_grants) = _without_grants(old), _without_grants(new)
        is_as_valid = self.fatal_faults(old) == self.fatal_faults(new)
        return old_rest == new_rest and old_grants < new_grants and is_as_valid


def _without_grants(settings: Json) -> tuple[Json, set[tuple[str, str]]]:
    permissions = settings.get("permissions", {})
    if not isinstance(permissions, dict):
        return settings, set()
    # The client may write out empty lists beside the one that it adds to.
    rest = {key: value for key, value in permissions.items() if value != []}
    grants = set()
    for key in ("allow", "additionalDirectories"):
        if isinstance(rest.get(key), list):
            grants |= {(key, repr(rule)) for rule in rest.pop(key)}
    return {**settings, "permissions": rest}, grants


FORMAT = ClaudeFormat(CLIENTS["claude"])
