"""Decides whether a hook that the plugin started has anything to do."""

from __future__ import annotations

import os
import re

from gate.clients import plugin, table
from gate.tracking.settings_files import files_of
from gate.workspace import locate
from gate.workspace.files import read_bytes
from gate.workspace.locate import is_gates_policy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from gate.clients.delivery import Delivery


def is_plugins_hook(environ: Mapping[str, str]) -> bool:
    root = environ.get(plugin.ROOT_VARIABLE)
    return bool(root) and os.path.exists(f"{root}/{plugin.OWN_FILE}")


def settings_will_answer(received: Delivery, start: str, environ: Mapping[str, str]) -> bool:
    """Whether the client also runs `gate hook` for this event from a settings file."""
    caller = received.client
    for name in (caller.name, *caller.also_loads):
        client = table.CLIENTS[name]
        for path in files_of(client, start, environ):
            data = read_bytes(path)
            if not data or b"hook" not in data.replace(b"\0", b""):  # UTF-16 pads with zeros
                continue
            hooks = table.format_of(client)
            settings = hooks.parse_or_empty(data, path)
            for entry in hooks.entries(settings):
                # A variable on the command line could make that gate do nothing.
                is_whole = entry.alone and not re.match(r"(env +)?\w+=", entry.line)
                if (
                    entry.event == received.payload.get("hook_event_name")
                    and is_whole
                    and not (entry.policy_flag or entry.restrictions())
                    and not (hooks.fatal_faults(settings) or hooks.faults_of_entry(settings, entry))
                ):
                    return True
    return False


def has_policy(start: str, environ: Mapping[str, str]) -> bool:
    """A policy that gate has loaded still counts after the agent deletes or empties its file."""
    home = locate.state_home(environ)
    for root in locate.possible_roots(start):
        if os.path.exists(f"{locate.state_folder(home, root, None)}/policy.json"):
            return True
        if path := locate.policy_in(root):
            return is_gates_policy(read_bytes(path))
    return False
