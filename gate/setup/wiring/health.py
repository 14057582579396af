"""Looks at what gate depends on besides its hooks: the clients, the state folder, the runners."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping

from gate import paths
from gate.clients import table
from gate.clients.hooks.hook_format import HookEntry
from gate.errors import GateError
from gate.hook_events import EVENTS
from gate.policy.schema import Policy
from gate.setup.output import Finding
from gate.setup.wiring.hook_test import capture, harm_without_gate
from gate.setup.wiring.install_plan import needs_activation, on_path
from gate.text import listing
from gate.tracking.settings_files import entries_in, files_of, user_files
from gate.workspace import locate
from gate.workspace.files import read_bytes
from gate.workspace.process import find_program
from gate.workspace.repository import git
from gate.workspace.state import last_fired

_SECONDS = 20
_UNITS = ((86_400, "d"), (3600, "h"), (60, "min"), (1, "s"))


def version(client: table.Client, root: str, environ: Mapping[str, str]) -> Iterator[Finding]:
    """Only a client with a known oldest version is started, since the others are slow to start."""
    if not client.oldest_version:
        return
    program = shutil.which(client.program, path=environ.get("PATH"))
    if not program:
        yield "warning", f"`{client.program}` is not on PATH, so its version is unknown"
        return
    code, output, _ = capture([program, "--version"], root, environ, _SECONDS)
    found = re.search(r"(\d{1,9})\.(\d{1,9})\.(\d{1,9})", output)
    if code != 0 or not found:
        yield "warning", f"`{client.program} --version` gave no version"
    elif tuple(map(int, found.groups())) < client.oldest_version:
        wanted = ".".join(map(str, client.oldest_version))
        harm = "lets a call through if gate cannot start"
        yield "warning", f"{client.title} {found.group()} {harm}; upgrade to {wanted} or later"
    else:
        yield "ok", f"{client.title} {found.group()}"


def trust(client: table.Client, root: str, environ: Mapping[str, str]) -> Iterator[Finding]:
    hooks = table.format_of(client)
    if not hooks.trust_advice:
        return
    files = files_of(client, root, environ)
    entries = [(path, entry) for path in files for entry in entries_in(client, path)]
    own = [hooks.parse_or_empty(read_bytes(path), path) for path in user_files(client, environ)]
    untrusted = hooks.untrusted(root, entries, own)
    if untrusted is None:
        yield "note", hooks.trust_advice
    elif untrusted:
        yield "warning", f"{client.title} does not trust gate's hooks yet. {hooks.trust_advice}"
    else:
        yield "ok", f"{client.title} trusts gate's hooks"


def later_events(client: table.Client, root: str, environ: Mapping[str, str]) -> Iterator[Finding]:
    files = files_of(client, root, environ)
    events = {entry.event for path in files for entry in entries_in(client, path)}
    for event in client.later_events:
        if events and event not in events:
            yield "note", f"gate is not registered for {event}; run `gate init` again to add it"


def activation(entry: HookEntry, environ: Mapping[str, str]) -> Iterator[Finding]:
    program, client = on_path(environ), entry.format.client
    if entry.program == "gate" and program and needs_activation(program):
        harm = harm_without_gate(entry)
        advice = f"Activate it before starting {client.title}, which otherwise {harm}"
        if client.local_file:
            advice += "; or run `gate uninstall` and then `gate init --local`"
        yield "note", f"`gate` is in a virtual environment. {advice}."


def state_folder(root: str, environ: Mapping[str, str]) -> Finding:
    home = locate.state_home(environ)
    existing = next(filter(os.path.lexists, paths.ancestors(home)), home)
    try:
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        return "error", f"cannot keep state in {home}: {error.strerror}; set GATE_STATE_DIR"
    if paths.below(home, root) is not None:
        return "warning", f"the state folder {home} is inside the project; set GATE_STATE_DIR"
    return "ok", f"state is kept in {home}"


def repository(root: str) -> Iterator[Finding]:
    try:
        if locate.checkout_of(root):
            git.require(root, "rev-parse", "--git-dir")
    except GateError as error:
        yield "warning", f"gate will take what a merge brings for the agent's work, since {error}"


def missing_runners(policy: Policy, root: str, environ: Mapping[str, str]) -> Iterator[Finding]:
    """`python -m pytest` starts whether or not pytest is installed, so lint cannot tell."""
    for check in policy.checks.values():
        line = check.run if isinstance(check.run, str) else " ".join(check.run)
        call = re.match(r"(python[\d.]*) -m (\w+)", line)
        env, folder = {**environ, **check.env}, os.path.join(root, check.cwd)
        if not call or not os.path.isdir(folder):
            continue
        program, module = call.groups()
        if python := find_program(program, check.cwd, root, env):
            test = f"import importlib.util as u; print(bool(u.find_spec({module!r})))"
            _, is_found, _ = capture([python, "-B", "-c", test], folder, env, _SECONDS)
            if is_found.strip() == "False":
                yield "warning", f"check {check.name} needs {module}, which {python} lacks"


def firings(
    root: str, policy_flag: str | None, environ: Mapping[str, str], now: float
) -> Iterator[Finding]:
    fired = last_fired(root, policy_flag, environ)
    if not fired:
        yield (
            "note",
            "no event has fired here yet; start a new session of your agent in this folder",
        )
        return
    for event in EVENTS:
        yield "fired", f"{event:20}{_age(now - fired[event]) if event in fired else 'never'}"


def _age(seconds: float) -> str:
    ages = (f"{seconds // size:.0f} {unit} ago" for size, unit in _UNITS if seconds >= size)
    return next(ages, "just now")


def limits_of(client: table.Client, policy: Policy | None) -> Iterator[str]:
    """Say where the client cannot do what the policy asks, and what gate does instead."""
    if policy:
        yield from _unmet_rules(client, policy)
    yield from table.format_of(client).limits


def _unmet_rules(client: table.Client, policy: Policy) -> Iterator[str]:
    can = client.abilities
    asking = [f"protect.{r.name}" for r in policy.protect.values() if r.mode in ("ask", "review")]
    for section in ("commands", "content", "tools"):
        rules = getattr(policy, section).values()
        asking += [f"{section}.{rule.name}" for rule in rules if rule.action == "ask"]
    if asking and not can.can_ask:
        yield f"It cannot ask you, so where {listing(asking)} would ask, gate denies with a reason."
    claims = [f"claims.{name}" for name in policy.claims]
    if claims and not can.has_final_message:
        yield f"It hides the agent's final message, so {listing(claims)} cannot catch a claim."
    elif claims and not can.has_exit_codes:
        yield f"It reports no exit codes, so {listing(claims)} cannot tell that a command failed."
    # A client without a separate event for a failed call reports it as any other.
    sent = {*client.events.values(), "PostToolUseFailure"}
    for section in ("checks", "context"):
        for rule in getattr(policy, section).values():
            if unsent := [event for event in rule.events if event not in sent]:
                yield f"It sends no {listing(unsent)}, so {section}.{rule.name} does not run then."
