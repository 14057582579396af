"""Says whether Claude Code will load gate's plugin in a project."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from gate.clients import plugin, table
from gate.clients.hooks.hook_command import PLAIN_COMMAND
from gate.clients.hooks.hook_format import HookEntry
from gate.tracking.settings_files import plugin_switches, user_folder
from gate.workspace.files import read_bytes


def is_active(root: str, environ: Mapping[str, str]) -> bool:
    switches = plugin_switches(root, environ)
    return any(is_on and _is_installed(key, environ) for key, (is_on, _) in switches.items())


def _is_installed(key: str, environ: Mapping[str, str]) -> bool:
    listed = read_bytes(f"{user_folder(table.DEFAULT, environ)}/{plugin.INSTALLED_LIST}")
    return f'"{key}"'.encode() in (listed or b"")


def call_hook() -> HookEntry:
    """Return the plugin's hook for tool calls, as it runs where gate is installed."""
    hooks = table.format_of(table.DEFAULT)
    handler = {"type": "command", "command": PLAIN_COMMAND}
    [entry] = hooks.entries({"hooks": {"PreToolUse": [{"hooks": [handler]}]}})
    return entry


def findings(root: str, environ: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for key, (is_on, path) in plugin_switches(root, environ).items():
        if not is_on:
            yield "warning", f"the plugin {key} is switched off in {path}"
        elif _is_installed(key, environ):
            yield "ok", f"the plugin {key} is on; it acts where no settings file registers gate"
        else:
            yield "warning", f"the plugin is not installed; run `claude plugin install {key}`"
