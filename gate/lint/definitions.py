"""Finds checks that the agent could turn green by editing the file that defines them."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from gate.lint.project import CommandLine, LintedProject, parse_command
from gate.policy.diagnostic import Diagnostic, quoted
from gate.policy.globs import covers
from gate.policy.schema import Check
from gate.runners.detect import runner_of
from gate.runners.jobs import only_lints
from gate.runners.table import MAKEFILES, is_named_by, is_test_file, may_steer
from gate.shell.analysis import Run

_PACKAGE = "package.json"
# The files that a program takes its work from. It reads the first that exists.
_DEFINED_BY = {
    "make": MAKEFILES,
    "gmake": MAKEFILES,
    "rake": ("Rakefile",),
    "tox": ("tox.ini", "tox.toml"),
    "nox": ("noxfile.py",),
    "pre-commit": (".pre-commit-config.yaml",),
    "npm": (_PACKAGE,),
    "pnpm": (_PACKAGE,),
    "yarn": (_PACKAGE,),
}
_INTERPRETERS = ("sh", "bash", "zsh", "python", "python3", "node", "ruby", "perl")
_NOT_SCRIPTS = ("audit", "ci", "exec", "install")


def check_definitions(project: LintedProject) -> Iterator[Diagnostic]:
    # While the policy has errors, the rule that protects the file may be among the broken ones.
    if project.loaded.policy is None:
        return
    for check in project.written(Check):
        line = parse_command(check.rule.run, project.root, check.rule.cwd)
        paths = [_definition(project, line, run) for run in line.runs]
        paths += [script.path for script in project.route(check.rule).scripts if script.task]
        for path in dict.fromkeys(paths):
            if path and not _is_protected(project, check.rule, path):
                message = f"{quoted(path)} defines this check, and the agent may edit it"
                fix = "protect that file, or write its command here"
                yield check.warn(("run",), "unprotected-check", message, fix)


def _definition(project: LintedProject, line: CommandLine, run: Run) -> str | None:
    if not run.cwd or runner_of(run):
        return None
    values = dict(zip(run.args, run.args[1:], strict=False))
    folder = run.cwd
    names: tuple[str, ...] = ()
    if run.program in _DEFINED_BY:
        folder = posixpath.join(folder, values.get("-C") or values.get("--prefix") or ".")
        names = (values["-f"],) if "-f" in values else _DEFINED_BY[run.program]
        if names == (_PACKAGE,) and set(run.args[:1]) & set(_NOT_SCRIPTS):
            return None
    elif run.program in _INTERPRETERS:
        if not {"-m", "-c"} & set(run.args[:1]):
            names = tuple(word for word in run.args if not word.startswith("-"))[:1]
    elif "/" in (launcher := line.launcher(run)):
        names = (launcher,)
    places = (posixpath.normpath(posixpath.join(folder, name)) for name in names)
    inside = (place.removeprefix(f"{project.root}/") for place in places)
    return next((path for path in inside if path in project.files), None)


def _is_protected(project: LintedProject, check: Check, path: str) -> bool:
    rules = project.policy.protect.values()
    # `shortcuts` notices a linter that leaves a task, or that can no longer fail it.
    is_seen = any(covers(rule, path) for rule in project.policy.shortcuts.values())
    if is_seen and only_lints(project.route(check).last_steps):
        return True
    if any(covers(rule, path) for rule in rules):
        return True
    # When a known runner's tests are protected, gate guards the scripts behind it without a rule.
    route = project.route(check)
    is_watched = may_steer(path) or is_named_by(check.run, path)
    if not is_watched or path not in {script.path for script in route.scripts}:
        return False
    folders = tuple(f"{step.folder}/".lstrip("/") for step in route.tests)
    files = (file for file in project.files if file.startswith(folders))
    tests = (file for file in files for runner in route.runners if is_test_file(file, runner))
    return any(covers(rule, test) for test in tests for rule in rules)
