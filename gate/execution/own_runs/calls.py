"""Puts the probes into the agent's shell for one call that runs tests, and for no other.

The client runs a line of gate's before every command, which reads the conversation's shell file.
The command is not rewritten, so the user's permission rules still match it.
"""

from __future__ import annotations

import os

from gate import __version__
from gate.workspace import locate, system
from gate.workspace.files import names_in, read_bytes, remove, remove_folder, write_atomically
from gate.workspace.state import CALLS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.runners.plan import Plan
    from gate.runners.scripts.route import Route
    from gate.tracking.calls.reach import Reach
    from gate.tracking.project import Project
    from gate.tracking.tree import Tree

# A call's folder has this file for as long as its runners may record.
CALL = "call.json"
# Each shell that reads the shell file during the call adds a line to this file.
SHELLS = "shells"


def folder_of(project: Project, conversation: str, call: str = "") -> str:
    """A conversation's folder holds its shell file, and a folder for each recorded call."""
    folder = project.state.path(f"{CALLS}/{locate.folder_name(conversation)}")
    return f"{folder}/{locate.folder_name(call)}" if call else folder


def _shell_file(project: Project, conversation: str) -> str:
    return f"{folder_of(project, conversation)}/shell.sh"


def enter_shell(project: Project, conversation: str, clients_file: str) -> None:
    """`clients_file` is the one whose text the client runs before each command."""
    from shlex import quote

    own = _shell_file(project, conversation)
    # PYTHONPATH and NODE_OPTIONS cannot name a folder with one of these in it.
    if not system.has_posix_shell() or any(each in own for each in ':"\\'):
        return
    os.makedirs(os.path.dirname(own), exist_ok=True)
    write_atomically(own, b"")
    line = os.fsencode(f"\n[ ! -r {quote(own)} ] || . {quote(own)}\n")
    if line not in (read_bytes(clients_file) or b""):
        with open(clients_file, "ab") as file:
            file.write(line)


def open_call(tree: Tree, reach: Reach) -> None:
    """Record the call's runners, if it has any. Calls that overlap prove nothing."""
    project = tree.project
    shell_file = _shell_file(project, reach.conversation)
    if not os.path.exists(shell_file) or (reach.analysis and reach.analysis.detaches):
        return
    from gate.runners.jobs import runs_no_code

    if all(runs_no_code(run.program, run.args) for run in reach.runs):
        return
    others = (call for id, call in tree.ledger().calls.items() if id != reach.id)
    if any(call.conversation == reach.conversation for call in others):
        return
    from gate.runners.table import RUNNERS

    route = _route_of(tree, reach.call.command, reach.cwd)
    runners = [name for name in route.runners if RUNNERS[name].asks_gate]
    if not runners or _would_notice(route):
        return
    import json

    from gate.execution.own_runs.asking import SCRIPT, script_for
    from gate.runners.instrument import instrument
    from gate.runners.owed import name_of, preparations
    from gate.runners.same_run import assigned_by

    # A daemon that a call starts keeps its variables, so these probes must never go.
    entry = instrument("", runners, project.state.path(f"probes-{__version__}"), {})
    _write(entry.scratch, entry.asking().with_file("entry", "").files)
    call = {
        "root": project.root,
        "state_home": project.state_home,
        "policy": project.flag,
        "conversation": reach.conversation,
        "steps": list(map(name_of, route.tests)),
        "prepared": preparations(route),
        "assigned": sorted(assigned_by(route.tests)),
    }
    folder = folder_of(project, reach.conversation, reach.id)
    _write(folder, {CALL: json.dumps(call), SCRIPT: script_for("starting", folder)})
    write_atomically(shell_file, os.fsencode(_exports(entry, folder)))


def _route_of(tree: Tree, command: str, cwd: str) -> Route:
    from gate.paths import below
    from gate.runners.scripts.route import Route
    from gate.settings.files import FileTree
    from gate.shell.programs.table import TOP

    files = FileTree(tree.on_disk, lambda: tree.scan_all().paths())
    # Agents often begin with `cd` and the project's full path.
    command = command.replace(tree.root, TOP)
    return Route(command, below(tree.project.real(cwd), tree.root) or "", files)


def _would_notice(route: Route) -> bool:
    """A default for a variable gives way to gate's value, and a confined Node refuses the probe."""
    import re

    names = "(?:PYTHONPATH|NODE_OPTIONS)"
    texts = [step.text for step in route.steps] + [each for e in route.steps for each in e.env]
    texts += map(route.files.text, list(route.files.consulted))
    has_default = rf"{names}\s*\?=|\{{{names}:?[-=]|def {names}|node\b.* --[\w-]*permission\b"
    is_in_dotenv = re.search(rf"(?m)^(?:export )?{names}\b", route.files.text(".env"))
    return bool(is_in_dotenv) or any(re.search(has_default, text) for text in texts)


def _write(folder: str, files: dict[str, str]) -> None:
    for name, text in files.items():
        if read_bytes(path := f"{folder}/{name}") != (data := os.fsencode(text)):
            os.makedirs(os.path.dirname(path), exist_ok=True)
            write_atomically(path, data)


def _exports(entry: Plan, folder: str) -> str:
    """Only the first shell gets the probes, so they end with this call even if gate is removed.

    Nothing is set where a sandbox closes the folder, or another policy's gate has come first.
    """
    from shlex import quote

    from gate.execution.own_runs.asking import ASK, SCRIPT

    values = {name: quote(value) for name, value in entry.env.items()}
    if "PYTHONPATH" in values:
        values["PYTHONPATH"] += '"${PYTHONPATH:+:$PYTHONPATH}"'
    if "NODE_OPTIONS" in values:
        values["NODE_OPTIONS"] = '"${NODE_OPTIONS:+$NODE_OPTIONS }"' + values["NODE_OPTIONS"]
    values[ASK] = quote(f"{folder}/{SCRIPT}")
    shells = quote(f"{folder}/{SHELLS}")
    note_shell = f"{{ echo >>{shells}; }} 2>/dev/null"
    lines = [
        f'if [ -z "${{{ASK}-}}" ] && [ ! -s {shells} ] && {note_shell}; then',
        *(f"  export {name}={value}" for name, value in values.items()),
        f"else {note_shell} || true; fi",
    ]
    return "\n".join(lines) + "\n"


def close_calls(project: Project, conversation: str) -> None:
    """Empty the shell file, and drop whatever the conversation's calls have recorded."""
    shell_file, own = _shell_file(project, conversation), folder_of(project, conversation)
    if read_bytes(shell_file):
        write_atomically(shell_file, b"")
    for folder in filter(os.path.isdir, (f"{own}/{name}" for name in names_in(own))):
        remove(f"{folder}/{CALL}")
        # A runner that has gone on in the background still needs the probes in its folder.
        if not any(name.isdecimal() and system.is_running(int(name)) for name in names_in(folder)):
            remove_folder(folder)
