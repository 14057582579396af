"""Finds checks and judges that cannot run, that cannot fail, or that lack their trusted files."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from gate.clients import table
from gate.lint.project import CommandLine, LintedProject, Written, parse_command
from gate.policy.diagnostic import Diagnostic, quoted
from gate.policy.schema import Check, Judge
from gate.runners.detect import runner_of
from gate.runners.jobs import LINT, job_of, rewrites
from gate.runners.programs import real_program
from gate.shell.analysis import Run
from gate.workspace.process import find_program
from gate.workspace.system import expand_home

_BUILT_INS = {
    ".", ":", "[", "[[", "break", "cd", "command", "continue", "declare", "echo", "eval", "exec",
    "exit", "export", "false", "local", "popd", "printf", "pushd", "pwd", "read", "return", "set",
    "shift", "shopt", "source", "test", "time", "trap", "true", "type", "ulimit", "umask", "unset",
    "wait",
}  # fmt: skip
# These programs succeed whatever their input is, so their status says nothing about the code.
_BYSTANDERS = {":", "cat", "echo", "head", "printf", "sed", "sort", "tail", "tee", "true"}
# Like runners and linters, these are run for their exit status, so hiding it is a mistake.
_LAUNCHERS = {"cargo", "go", "just", "make", "nox", "npm", "pnpm", "tox", "yarn"}
_PREPARING = {"ci", "clean", "format", "generate", "install"}
_CHANGES_LOOKUP = r"\bPATH=|(^|[\s;&(])(source|\.)\s|\w ?\(\)"
_HANDLES_STATUS = r"\$\?|PIPESTATUS|\$\(|`|(^|[;&|{(\n])\s*(if |while |until |exit [1-9]|false\b)"
_STRAY = r"(-[\w-]+=)?(?P<placeholder>\{(file|paths?|filenames?|FILES?)\})"


def check_programs(project: LintedProject) -> Iterator[Diagnostic]:
    for check in project.written(Check):
        rule = check.rule
        if not os.path.isdir(os.path.join(project.root, rule.cwd)):
            message = f"there is no folder {quoted(rule.cwd)}"
            fix = "it is relative to the project root"
            yield check.warn(("cwd",), "missing-folder", message, fix)
        yield from _in_command(project, check, "run")
        if rule.quick:
            yield from _in_command(project, check, "quick")
    for judge in project.written(Judge):
        line = parse_command(judge.rule.run or table.DEFAULT.program, project.root, ".")
        yield from _missing(project, judge, "run", line, {})


def _in_command(project: LintedProject, check: Written[Check], option: str) -> Iterator[Diagnostic]:
    rule = check.rule
    line = parse_command(getattr(rule, option), project.root, rule.cwd)
    yield from _missing(project, check, option, line, rule.env)
    if hidden := _hidden(line):
        message = f"the check passes even if {quoted(hidden.program)} fails"
        fix = "join commands with `&&`, and drop a pipe or `|| true`; gate shortens the output"
        yield check.warn((option,), "hidden-status", message, fix)
    arguments = (word for run in line.runs for word in run.args)
    for stray in filter(None, (re.fullmatch(_STRAY, word) for word in arguments)):
        message = f"{quoted(stray['placeholder'])} is not filled in"
        yield check.warn((option,), "stray-placeholder", message, "did you mean `{files}`?")


def _missing(
    project: LintedProject,
    written: Written[Check | Judge],
    option: str,
    line: CommandLine,
    env: dict[str, str],
) -> Iterator[Diagnostic]:
    command = getattr(written.rule, option)
    wanted: list[tuple[str, str | None]] = []
    if isinstance(command, list):
        wanted = [(command[0], line.folder)]
    elif not re.search(_CHANGES_LOOKUP, line.text):
        launched = ((line.launcher(run), run.cwd) for run in line.runs)
        wanted = [(name, folder) for name, folder in launched if name not in _BUILT_INS]
    for index, (name, folder) in enumerate(wanted):
        # An earlier command may be what builds a program that is named by its path.
        if not folder or re.search(r"[$`~*]", name) or (index and "/" in name):
            continue
        if not find_program(name, folder, project.root, {**project.environ, **env}):
            fix = "install it, or correct its name"
            if "/" in name:
                fix = "check that the file exists and is executable"
            if " " in name:
                fix = "in a list, each argument is an item of its own"
            message = f"cannot find the program {quoted(name)}"
            yield written.warn((option,), "missing-program", message, fix)


def _hidden(line: CommandLine) -> Run | None:
    """A program whose failure would not fail the command line."""
    if re.search(_HANDLES_STATUS, line.text) or _stops_at_a_failure(line.text):
        return None
    work = [run for run in line.runs if run.program not in _BYSTANDERS | {"cd", "exit", "set"}]
    # The analysis does not count a program under xargs as deciding, since it may never run.
    # But xargs does fail if that program fails, so nothing is hidden.
    passed_on = [run for run in line.runs[-1:] if "xargs" in run.wrappers]
    hidden = [run for run in work if not run.decides_status and run not in passed_on]
    # In `pytest || pytest --lf`, the second run has the last word.
    if any(run.condition == "fallback" and runner_of(run) for run in work):
        return None
    if len(hidden) == len(work) and any(run not in work for run in line.runs[-1:]):
        return next(reversed(hidden), None)
    return next(filter(_gives_verdict, hidden), None)


def _stops_at_a_failure(text: str) -> bool:
    swallows = "||" if "pipefail" in text else "|"
    return bool(re.search(r"\b(set|\w*sh) +(-[a-z]*e|-o errexit)", text)) and swallows not in text


def _gives_verdict(run: Run) -> bool:
    program, args = real_program(run.program, run.args)
    if job_of(program, args) == LINT:
        return not rewrites(program, args)
    return bool(runner_of(run)) or (program in _LAUNCHERS and _PREPARING.isdisjoint(args))


def check_trusted(project: LintedProject) -> Iterator[Diagnostic]:
    # Secret files do not count, because they are never copied. If the policy has errors, nothing
    # is reported, because a protect rule may be among the broken ones.
    policy = project.loaded.policy
    protects_nothing = policy and all(rule.secret for rule in policy.protect.values())
    for check in project.written(Check):
        trusted = check.rule.trusted
        if trusted and trusted.ref and protects_nothing:
            message = f"the policy protects no file to take from {quoted(trusted.ref)}"
            fix = "put the tests under `protect`, or the check runs the agent's own version"
            yield check.warn(("trusted", "ref"), "idle-trusted", message, fix)
        if trusted and trusted.dir and not os.path.isdir(_located(project, trusted.dir)):
            message = f"there is no folder {quoted(trusted.dir)}"
            fix = "it is relative to the project root"
            yield check.warn(("trusted", "dir"), "missing-folder", message, fix)


def _located(project: LintedProject, folder: str) -> str:
    return os.path.join(project.root, expand_home(folder, project.environ))
