"""Works out which settings file `gate init` writes for a client, and with which command."""

from __future__ import annotations

import os
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Mapping
from dataclasses import dataclass

from gate import paths
from gate.clients import table
from gate.clients.hooks.hook_command import PLAIN_COMMAND, without_notice
from gate.clients.hooks.hook_format import HookEntry
from gate.errors import GateError
from gate.setup.wiring import hook_test
from gate.setup.wiring.settings_file import SettingsFile
from gate.tracking.settings_files import entries_in, files_of, project_files, user_files

_FALLBACK = (
    "`gate` is not on PATH, so the hook is registered by its full path, for you alone. To share"
    " it, put gate on PATH, then run `gate uninstall` and `gate init{flags}`."
)


@dataclass(frozen=True)
class InstallPlan:
    client: table.Client
    file: SettingsFile
    data: bytes  # the file's new content
    is_private: bool  # it may name a path on this machine, and so must not be committed
    note: str

    def call_hook(self) -> HookEntry:
        hooks = self.file.format
        return next(filter(hook_test.vets_calls, hooks.entries(hooks.parse(self.data))))


def plan_for(
    client: table.Client, root: str, user_policy: str | None, local: bool, check_seconds: int
) -> InstallPlan:
    """With `user_policy`, the hook goes into the user's own settings and runs that policy."""
    environ, shared = os.environ, project_files(client, root)[0]
    if local and not client.local_file:
        raise GateError(
            f"{client.title} has no settings for one user in one project, so nothing was written."
            " Leave out --local, or use --user."
        )
    hooks = table.format_of(client)
    # A shared file may name no machine's path, and a hook that cannot start may block all calls.
    is_missing = not (local or user_policy or on_path(environ))
    falls_back = is_missing and not SettingsFile.read(hooks, shared).entries()
    is_private = bool(local or user_policy or falls_back)
    command = _private_command(environ) if is_private else PLAIN_COMMAND
    if user_policy:
        path = user_files(client, environ)[0]
        command += f" --policy {shlex.quote(user_policy)}"
    else:
        path = f"{root}/{client.local_file}" if is_private and client.local_file else shared

    def runs(entry: HookEntry) -> bool:
        same_policy = not user_policy or entry.policy_flag is not None
        is_wanted = without_notice(entry.line) == command
        return is_wanted or (same_policy and hook_test.can_start(entry, root, environ))

    file = SettingsFile.read(hooks, path)
    flags = "" if client is table.DEFAULT else f" --client {client.name}"
    note = _FALLBACK.format(flags=flags) if falls_back else ""
    return InstallPlan(client, file, file.with_gate(command, check_seconds, runs), is_private, note)


def other_clients_in(root: str) -> list[str]:
    """Return a note for each further client that the project seems to use without gate."""
    notes = []
    for client in table.WITH_HOOKS:
        folders = {os.path.dirname(name) for name in client.project_files}
        signs = [
            name for name in (*sorted(folders), *client.signs) if os.path.exists(f"{root}/{name}")
        ]
        has_gate = any(entries_in(client, path) for path in files_of(client, root, os.environ))
        if signs and client is not table.DEFAULT and not has_gate:
            again = f"gate init --client {client.name}"
            notes.append(f"Found {signs[0]}. To guard {client.title} too, run `{again}`.")
    return notes


def on_path(environ: Mapping[str, str]) -> str | None:
    return shutil.which("gate", path=environ.get("PATH"))


def needs_activation(program: str) -> bool:
    """Whether it is on PATH only as part of a virtual environment. pipx and uv link to theirs."""
    return os.path.exists(os.path.join(os.path.dirname(os.path.dirname(program)), "pyvenv.cfg"))


def _private_command(environ: Mapping[str, str]) -> str:
    """For a file that is not shared, and so may name a path on this machine."""
    found = on_path(environ)
    if found and not needs_activation(found):
        return PLAIN_COMMAND
    if script := shutil.which("gate", path=sysconfig.get_path("scripts")):
        return shlex.join([paths.normal(script), "hook"])
    # -P keeps a project's own `gate` folder from being imported instead.
    return shlex.join([paths.normal(sys.executable), "-P", "-m", "gate", "hook"])
