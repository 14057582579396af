"""Runs a registered command as the client would, on an edit that every policy denies."""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass

from gate.clients import table
from gate.clients.hooks.hook_command import without_notice
from gate.clients.hooks.hook_format import HookEntry
from gate.setup.wiring import plugin_state
from gate.text import one_line
from gate.tracking.settings_files import entries_in, files_of
from gate.workspace import system
from gate.workspace.process import ProcessJob, run_all, tail_of

SECONDS = 120


@dataclass(frozen=True)
class Proof:
    holds: bool
    account: str


def expanded(word: str, root: str, environ: Mapping[str, str]) -> str:
    """A path from a hook's command line, as its shell would read it."""
    values = {**environ, **{row.project_variable: root for row in table.WITH_HOOKS}}
    word = re.sub(r"^~(?=/)", "$HOME", word)
    return re.sub(r"\$\{?(?P<name>\w+)\}?", lambda match: values.get(match["name"], ""), word)


def can_start(entry: HookEntry, root: str, environ: Mapping[str, str]) -> bool:
    program = expanded(entry.program, root, environ)
    program = os.path.join(root, program) if "/" in program else program
    return bool(shutil.which(program, path=environ.get("PATH")))


def vets_calls(entry: HookEntry) -> bool:
    """Whether it is the hook that the client runs before an ordinary tool call."""
    events = entry.format.client.events
    return entry.event == next(event for event in events if events[event] == "PreToolUse")


def harm_without_gate(entry: HookEntry) -> str:
    is_bare = without_notice(entry.line) == entry.line
    return entry.format.without_program if is_bare else "checks nothing"


def cannot_start(entry: HookEntry) -> str:
    if not vets_calls(entry):
        return f"cannot find `{entry.program}`, so gate never sees {entry.event}; run `gate init`"
    client = entry.format.client
    again = "--local" if client.local_file else f"--client {client.name}"
    return (
        f"cannot find `{entry.program}`, so {client.title} {harm_without_gate(entry)}. Put it"
        f" on PATH, or run `gate uninstall` and then `gate init {again}`"
    )


def registered(root: str, environ: Mapping[str, str]) -> list[HookEntry]:
    """Return one hook for each command of each client, preferring the one that vets calls."""
    found: list[HookEntry] = []
    for client in table.WITH_HOOKS:
        files = files_of(client, root, environ)
        hooks = sorted(
            (each for path in files for each in entries_in(client, path)), key=vets_calls
        )
        found += {command_line(entry): entry for entry in hooks}.values()
        is_registered = any(not each.policy_flag for each in hooks)
        if client is table.DEFAULT and not is_registered and plugin_state.is_active(root, environ):
            found.append(plugin_state.call_hook())
    return found


def command_line(entry: HookEntry) -> str:
    args = entry.handler.get("args")
    if isinstance(args, list):
        return shlex.join([entry.line, *map(str, args)])
    return without_notice(entry.line)


def capture(
    command: str | list[str], cwd: str, env: Mapping[str, str], seconds: float, given: str = ""
) -> tuple[int | None, str, str]:
    """The exit code, or None at the time limit; then stdout and stderr."""
    with tempfile.TemporaryDirectory(prefix="gate-probe-", ignore_cleanup_errors=True) as scratch:
        stdin, output, errors = (f"{scratch}/{name}" for name in ("in", "out", "err"))
        with open(stdin, "w", encoding="utf-8") as file:
            file.write(given)
        [(_, ended)] = run_all([ProcessJob(command, cwd, env, seconds, output, errors, stdin)])
        return ended.code, tail_of(output), tail_of(errors)


def prove(
    entry: HookEntry, root: str, policy_path: str, environ: Mapping[str, str], *, enforced: bool
) -> Proof:
    """No state outlives the call, and nothing is edited, since a hook only answers."""
    client = entry.format.client
    # Without a POSIX shell the client uses PowerShell, which runs only `gate hook`.
    command: str | list[str] = (
        entry.line if system.has_posix_shell() else without_notice(entry.line)
    )
    if isinstance(args := entry.handler.get("args"), list):
        command = [str(word).replace("${CLAUDE_PROJECT_DIR}", root) for word in (command, *args)]
    event = table.adapter_of(client).sample_write(root, policy_path, "enforce: false\n# a probe\n")
    with tempfile.TemporaryDirectory(prefix="gate-probe-", ignore_cleanup_errors=True) as state:
        env = {**environ, "GATE_STATE_DIR": state}
        env |= dict.fromkeys(filter(None, ["CLAUDE_PROJECT_DIR", client.project_variable]), root)
        code, reply, complaint = capture(command, root, env, SECONDS, json.dumps(event))
        left_state = bool(os.listdir(state))
    shown = f"`{one_line(command_line(entry))}`"
    if code is None:
        return Proof(False, f"{shown} gave no answer in {SECONDS} s")
    if code:
        _, _, last_line = complaint.strip().rpartition("\n")
        return Proof(
            False, f"{shown} exited {code}: {one_line(last_line) or 'it printed no error'}"
        )
    name = os.path.basename(policy_path)
    try:
        said = _texts_in([json.loads(line) for line in reply.splitlines() if line.strip()])
    except ValueError:
        return Proof(False, f"{shown} printed more than a JSON reply: {one_line(reply)}")
    edit = f"a trial edit to {name}"
    if client is not table.DEFAULT:
        edit += f" from {client.title}"
    # A broken gate denies too, but for another reason than the file.
    names_file = any(name in text for text in said)
    if "deny" in said and names_file:
        return Proof(True, f"{shown} denied {edit}")
    # Some clients cannot carry a notice, and then only gate's state shows that it ran.
    if not enforced and (names_file or (left_state and not said)):
        return Proof(True, f"{shown} reported {edit}; `enforce` is false")
    answer = one_line(max(said, key=len, default="it said nothing"), 400)
    return Proof(False, f"{shown} did not deny {edit} as it should: {answer}")


def _texts_in(value: object) -> list[str]:
    """Clients name a reply's fields differently, but agree on the word "deny"."""
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return [text for item in items for text in _texts_in(item)]
    return [str(value)]
