"""Remove gate's hook entries from every client's settings in this project, and nothing else.

A settings file that nobody edited since `gate init` gets its original bytes back.
The policy and gate's state stay where they are.
"""

from __future__ import annotations

import argparse
import os

from gate.clients import table
from gate.setup.output import say, shown
from gate.setup.wiring import plugin_state
from gate.setup.wiring.hook_test import command_line
from gate.setup.wiring.settings_file import SettingsFile
from gate.tracking.settings_files import project_files, user_files
from gate.workspace import locate
from gate.workspace.files import read_bytes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--client",
        action="append",
        choices=[client.name for client in table.WITH_HOOKS],
        help="only from this client's settings; may be repeated",
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--local", action="store_true", help="only from settings.local.json")
    where.add_argument("--user", action="store_true", help="from your own settings instead")
    parser.add_argument("--dry-run", action="store_true", help="name the files and write nothing")


def run(options: argparse.Namespace) -> int:
    files = _files(options)
    # Every file is vetted before any is written.
    for file in [each for each in files if each.removable()]:
        if options.dry_run:
            say("dry run", f"would remove gate's hooks from {shown(file.path)}")
        else:
            file.uninstall(locate.state_home(os.environ))
            say("removed", f"gate's hooks from {shown(file.path)}")
    for file in files:
        for entry in file.entries():
            if not file.is_json:
                say("kept", f"{shown(file.path)}: gate does not edit TOML; remove {entry.event}")
            elif not entry.alone:
                line = command_line(entry)
                say("kept", f"{shown(file.path)}: `{line}` does more than run gate; edit it")
    if plugin_state.is_active(os.getcwd(), os.environ):
        say("note", "gate's plugin is still on. To end it, run `claude plugin uninstall gate`.")
    elif not files:
        hint = "" if options.user else " For your own settings, add --user."
        say("note", f"gate is not registered here, so nothing changed.{hint}")
    return 0


def _files(options: argparse.Namespace) -> list[SettingsFile]:
    """Return the files with gate's entries, in the nearest folder that has any."""
    clients = [row for row in table.WITH_HOOKS if row.name in (options.client or [row.name])]
    for root in locate.possible_roots(os.getcwd()):
        # A fault in a file that never mentions gate is no reason to refuse.
        files = (
            SettingsFile.read(table.format_of(client), path)
            for client in clients
            for path in filter(_mentions_gate, _paths_of(client, root, options))
        )
        if found := [file for file in files if file.entries()]:
            return found
        if locate.policy_in(root):
            break
    return []


def _paths_of(client: table.Client, root: str, options: argparse.Namespace) -> list[str]:
    users = user_files(client, os.environ)
    if options.user:
        return users
    return [
        path
        for path in project_files(client, root)
        if locate.real(path) not in map(locate.real, users)
        and (not options.local or path == f"{root}/{client.local_file}")
    ]


def _mentions_gate(path: str) -> bool:
    return b"gate" in (read_bytes(path) or b"").replace(b"\0", b"")  # UTF-16 pads with zeros
