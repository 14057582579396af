"""Prove that the hooks fire and deny.

Runs each registered command as its client would, on a trial edit to the policy, with state of
its own. Also checks the policy, the settings, the checks' programs and the state folder. Says what
each client cannot do of what the policy asks, whether each check's lines can be recorded, and when
each event last fired. Changes nothing. Exits 1 on an error.
"""

from __future__ import annotations

import argparse
import os
import time
from collections.abc import Iterator, Mapping

from gate.clients import table
from gate.clients.hooks.hook_format import HookEntry, section
from gate.lint.linter import lint
from gate.policy.load import load
from gate.setup import ignored
from gate.setup.output import Finding, finding_of, say, shown
from gate.setup.wiring import health, hook_test, plugin_state, recording, registration
from gate.tracking.settings_files import entries_in, project_files, user_files
from gate.workspace import locate
from gate.workspace.files import read_bytes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--strict", action="store_true", help="exit 1 on warnings too")


def run(options: argparse.Namespace) -> int:
    labels = set()
    for label, text in _findings():
        labels.add(label)
        say(label, text)
    return int("error" in labels or (options.strict and "warning" in labels))


def _findings() -> Iterator[Finding]:
    here = locate.real(os.getcwd())
    root, own_policy = locate.find_policy(here) or (here, None)
    environ = _environ_of_hooks(root)
    hooks = hook_test.registered(root, os.environ)
    clients = list({each.format.client.name: each.format.client for each in hooks}.values())
    policy = load(own_policy).policy if own_policy else None
    for problem in registration.problems(root, os.environ, policy):
        if problem.code != "not-registered":
            yield finding_of(problem)
        elif own_policy or not hooks:
            yield finding_of(problem.but(severity="error"))
    yield from plugin_state.findings(root, os.environ)
    if root != here:
        titles = " or ".join(client.title for client in clients or [table.DEFAULT])
        yield "note", f"start {titles} in {root}: a client may read settings only where it starts"
    policies = {own_policy: None} if own_policy else {}
    policies |= {_policy_of(each, root, environ): None for each in hooks if each.policy_flag}
    in_use = {_policy_of(each, root, environ) if each.policy_flag else own_policy for each in hooks}
    for path in policies:
        yield from _policy_findings(
            path, root, environ, is_own=path == own_policy, in_use=path in in_use
        )
    proved = {}
    for entry in hooks:
        if not hook_test.can_start(entry, root, environ):
            yield "error", hook_test.cannot_start(entry)
        elif hook_test.vets_calls(entry):
            flag = _policy_of(entry, root, environ) if entry.policy_flag else None
            yield _proof(entry, root, flag or own_policy, environ)
            yield from health.activation(entry, environ)
            proved[flag] = entry
    for flag in proved:
        yield from health.firings(root, flag, environ, time.time())
    yield health.state_folder(root, environ)
    yield from health.repository(root)
    shared = [path for client in clients for path in _shared_settings(client, root)]
    if shared and own_policy:
        yield from ignored.unshared(root, [own_policy, *shared])
    for client in clients or [table.DEFAULT]:
        yield from health.version(client, root, os.environ)
        yield from health.later_events(client, root, os.environ)
        yield from health.trust(client, root, os.environ)
        for limit in health.limits_of(client, policy):
            yield "note", f"{client.title}: {limit}"


def _shared_settings(client: table.Client, root: str) -> list[str]:
    """The files that register gate, and that are meant to be committed."""
    paths = (path for path in project_files(client, root) if path != f"{root}/{client.local_file}")
    return [path for path in paths if entries_in(client, path)]


def _environ_of_hooks(root: str) -> dict[str, str]:
    """Claude Code gives hooks the `env` of its settings."""
    environ, client = dict(os.environ), table.DEFAULT
    for path in (*user_files(client, os.environ), *project_files(client, root)):
        settings = table.format_of(client).parse_or_empty(read_bytes(path))
        environ |= {name: str(value) for name, value in section(settings, "env").items()}
    return environ


def _policy_of(entry: HookEntry, root: str, environ: Mapping[str, str]) -> str:
    return os.path.join(root, hook_test.expanded(entry.policy_flag or "", root, environ))


def _policy_findings(
    path: str, root: str, environ: Mapping[str, str], *, is_own: bool, in_use: bool
) -> Iterator[Finding]:
    """A user's policy is written for many projects, so only its form is judged."""
    loaded = load(path)
    found = lint(path, (root, path), environ) if is_own else loaded.diagnostics
    yield from (finding_of(each) for each in found if each.code not in registration.CODES)
    if loaded.policy:
        yield "ok", f"{shown(path)} loads"
        # This starts the project's own Python, which a merely cloned policy must not bring about.
        if in_use:
            yield from health.missing_runners(loaded.policy, root, environ)
        if is_own:
            yield from recording.findings(loaded.policy, root, environ)
        if not loaded.policy.enforce:
            yield "warning", "`enforce` is false, so gate reports and stops nothing"


def _proof(entry: HookEntry, root: str, path: str | None, environ: Mapping[str, str]) -> Finding:
    if not path:
        return "error", "gate is registered, but there is no policy; run `gate init`"
    policy = load(path).policy
    if not policy:
        return "note", "no trial edit was made, since the policy does not load"
    proof = hook_test.prove(entry, root, path, environ, enforced=policy.enforce)
    return "ok" if proof.holds else "error", proof.account
