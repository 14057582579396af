"""Runs every check on one policy."""

from __future__ import annotations

import os
from collections.abc import Mapping

from gate.lint.definitions import check_definitions
from gate.lint.globs import check_globs
from gate.lint.programs import check_programs, check_trusted
from gate.lint.project import LintedProject
from gate.lint.runners import check_runners
from gate.lint.timeouts import check_timeouts
from gate.policy.diagnostic import Diagnostic
from gate.policy.load import has_rules, load
from gate.policy.syntax import lines_of
from gate.setup.wiring.registration import problems
from gate.tracking.settings_files import is_user_folder
from gate.workspace.locate import POLICY_NAMES, find_policy, real, root_of

_CHECKS = (
    check_globs,
    check_programs,
    check_runners,
    check_definitions,
    check_timeouts,
    check_trusted,
)


def lint(path: str, own: tuple[str, str] | None, environ: Mapping[str, str]) -> list[Diagnostic]:
    """`own` is the root and the policy of the project that the user is in."""
    loaded = load(path)
    found = list(loaded.diagnostics)
    if loaded.policy and not has_rules(loaded.policy):
        empty = Diagnostic(os.path.abspath(path), 1, 1, "no-rules", "the policy has no rule")
        found.append(empty.but(fix="add one, such as `protect: [tests/]`", severity="warning"))
    # The user's own policy serves every project, and so need not fit any one of them.
    if not is_user_folder(os.path.dirname(os.path.abspath(path)), environ):
        project = LintedProject(loaded, _root(path), environ)
        found += [warning for check in _CHECKS for warning in check(project)]
    lines = {file: lines_of(data or b"") for file, data in loaded.sources.items()}
    found = [each for each in found if not _is_ignored(each, lines[each.file])]
    own_root, own_policy = own or ("", "")
    if own and real(path) == real(own_policy):
        found += [
            Diagnostic(**each.fields()) for each in problems(own_root, environ, loaded.policy)
        ]
    return found


def _root(path: str) -> str:
    """Return the project root. A file not named like a policy belongs to the project around it."""
    around = find_policy(os.path.dirname(os.path.abspath(path)))
    if around and os.path.basename(path) not in POLICY_NAMES:
        root, _ = around
        return root
    return root_of(path)


def _is_ignored(diagnostic: Diagnostic, lines: list[str]) -> bool:
    if diagnostic.severity == "error":
        return False
    codes = lines[diagnostic.line - 1].partition("# lint: ignore ")[2]
    return diagnostic.code in codes.replace(",", " ").split()
