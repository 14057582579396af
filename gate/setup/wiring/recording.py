"""Says what `untested` will be able to know of each check."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping

from gate.paths import joined
from gate.policy.schema import Check, Policy
from gate.runners.scripts.route import Route
from gate.runners.table import RUNNERS
from gate.runners.unrecorded import in_check
from gate.settings.files import FileTree
from gate.setup.output import Finding
from gate.text import listing
from gate.workspace import system
from gate.workspace.files import read_bytes
from gate.workspace.scan import list_files
from gate.workspace.system import confinement


def findings(policy: Policy, root: str, environ: Mapping[str, str]) -> Iterator[Finding]:
    if not (rule := policy.untested.get("untested")):
        return
    files = FileTree(lambda path: read_bytes(os.path.join(root, path)), lambda: list_files(root))
    for check in policy.checks.values():
        yield _of_check(check, Route(check.run, joined(check.cwd), files))
    if not policy.checks:
        yield "note", "no lines can be recorded, as the policy has no check"
    if rule.fail_before and (why := confinement.obstacle(environ)):
        yield "warning", f"`fail_before` will not run, as {why}"
    elif rule.fail_before:
        yield "ok", "`fail_before` can confine the old code with bubblewrap"


def _of_check(check: Check, route: Route) -> Finding:
    cannot = f"lines cannot be recorded in check {check.name}"
    if check.report == "none" and route.runners:
        return "note", f"{cannot}, as `report: none` keeps gate out of its run"
    if unrecorded := next(in_check(check.name, route, check.report != "none"), None):
        return "note", f"{cannot}: {unrecorded.why}"
    # A compiled language is reached through a script, which Windows does not run.
    needs_launcher = any(not RUNNERS[name].language.interpreters for name in route.runners)
    if needs_launcher and system.WINDOWS:
        return "note", f"{cannot} on Windows"
    if route.runners:
        return "ok", f"lines can be recorded in check {check.name} ({listing(list(route.runners))})"
    return "ok", f"check {check.name} starts no test runner, and hides no lines"
