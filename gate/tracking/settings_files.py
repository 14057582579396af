"""Finds the clients' settings files, and reads how long they let gate work."""

from __future__ import annotations

import os

from gate import paths
from gate.clients import table
from gate.clients.plugin import switches_in
from gate.hook_events import EVENTS
from gate.workspace.files import read_bytes
from gate.workspace.system import user_home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from gate.clients.hooks.hook_format import HookEntry


def user_folder(client: table.Client, environ: Mapping[str, str]) -> str:
    """Return the client's folder for the user's own settings."""
    variable, _, below = client.user_folder_variable.partition("/")
    if moved := environ.get(variable):
        return paths.normal(os.path.abspath(os.path.join(moved, below)))
    return paths.normal(os.path.abspath(os.path.join(user_home(environ), client.user_folder)))


def is_user_folder(folder: str, environ: Mapping[str, str]) -> bool:
    folders = (user_folder(client, environ) for client in table.WITH_HOOKS)
    return os.path.realpath(folder) in map(os.path.realpath, folders)


def project_files(client: table.Client, root: str) -> list[str]:
    return [f"{root}/{name}" for name in client.files_in_project]


def user_files(client: table.Client, environ: Mapping[str, str]) -> list[str]:
    folder = user_folder(client, environ)
    return [f"{folder}/{name}" for name in client.user_files]


def files_of(client: table.Client, root: str, environ: Mapping[str, str]) -> list[str]:
    return [*project_files(client, root), *user_files(client, environ)]


def all_settings_files(root: str, environ: Mapping[str, str]) -> dict[str, str]:
    """Return every client's settings files, existing or not, each with its client's name."""
    rows = table.WITH_SETTINGS
    return {path: row.name for row in rows for path in files_of(row, root, environ)}


def entries_in(client: table.Client, path: str) -> list[HookEntry]:
    """Return gate's hooks in one file. A file that never mentions gate is not parsed."""
    data = read_bytes(path)
    # UTF-16 puts a zero beside each letter.
    if not data or b"gate" not in data.replace(b"\0", b""):
        return []
    hooks = table.format_of(client)
    return hooks.entries(hooks.parse_or_empty(data, path))


def entries_run_by(root: str, environ: Mapping[str, str], client: str = "") -> list[HookEntry]:
    """Return gate's hooks that `client` runs, or without one, that any client does."""
    caller = table.CLIENTS.get(client)
    names = (client, *caller.also_loads) if caller else table.CLIENTS
    rows = [row for row in table.WITH_HOOKS if row.name in names]
    files = [(row, path) for row in rows for path in files_of(row, root, environ)]
    return [entry for row, path in files for entry in entries_in(row, path)]


def plugin_switches(root: str, environ: Mapping[str, str]) -> dict[str, tuple[bool, str]]:
    """For each name of gate's plugin, return whether it is on, and the file that decides so."""
    client = table.DEFAULT
    found: dict[str, tuple[bool, str]] = {}
    for path in (*user_files(client, environ), *project_files(client, root)):
        settings = table.format_of(client).parse_or_empty(read_bytes(path))
        found |= {key: (is_on, path) for key, is_on in switches_in(settings).items()}
    return found


def registered_seconds(
    root: str, environ: Mapping[str, str], event: str, client: str = ""
) -> float | None:
    """Return the fewest seconds that are registered for gate's `event`, by `client` or by any."""
    entries = entries_run_by(root, environ, client)
    seconds = (entry.timeout() for entry in entries if entry.stands_for == event)
    fewest = min((each for each in seconds if each > 0), default=None)
    if fewest is None and client in ("", table.DEFAULT.name) and event in EVENTS:
        has_plugin = any(is_on for is_on, _ in plugin_switches(root, environ).values())
        return EVENTS[event].timeout if has_plugin else None
    return fewest


def seconds_allowed(root: str, environ: Mapping[str, str], event: str, client: str) -> float:
    """Return how long the calling client waits for gate's answer. `client` is `Event.client`."""
    default = table.CLIENTS.get(client, table.DEFAULT).default_timeout
    return registered_seconds(root, environ, event, client) or default


def runs_gate(client: str, root: str, environ: Mapping[str, str], trusted: bytes | None) -> bool:
    """Say whether a change to one of the client's files, which held `trusted`, concerns gate.

    The default client may have gate as a plugin or from managed settings, which no file shows. So
    may a client that has no hooks of its own.
    """
    if client == table.DEFAULT.name or not table.CLIENTS[client].has_own_hooks:
        return True
    return b"gate hook" in (trusted or b"") or bool(entries_run_by(root, environ, client))
