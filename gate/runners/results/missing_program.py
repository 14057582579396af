"""Tells a check that could not start from a check that failed."""

from __future__ import annotations

import re

from gate.runners.results.output import summary_verdict
from gate.text import plain

_NOT_FOUND = (127, 9009)  # a POSIX shell's status, and cmd.exe's
_LAST_LINES = 15

# Each is a whole line's start, in the words of the program that looked for the runner.
_LAUNCHERS = (
    r"(?:\S.*[/\\])?(?:python|pypy)[\d.]*(?:\.exe)?: No module named [\w.]+$",
    r"(?:\S*/)?(?:ba|da|z|a)?sh: (?:(?:line )?\d+: )?\S+: (?:command )?not found$",
    r"'.+' is not recognized as an internal or external command",
    r"npm (?:error|ERR!) (?:[Mm]issing script|could not determine executable|npx canceled)",
    r"npm (?:error|ERR!) enoent Could not read package\.json",
    r"\s*ERR_PNPM_(?:NO_SCRIPT|RECURSIVE_EXEC_FIRST_FAIL\s+Command \S+ not found)",
    r"error Command \".+\" not found|Usage Error: Couldn't find a script named",
    r"g?make(?:\[\d+\])?: (?:\*\*\* .*Error 127$|\S+: (?:Command not found|No such file))",
    r"g?make: \*\*\* No (?:rule to make target \S+\.  Stop|targets specified and no makefile)",
    r"error: (?:Failed to spawn: |no such (?:sub)?command)|Command not found: \S+$",
    r"error: Script not found |ERROR: InterpreterNotFound",
    r"error: [Jj]ustfile does not contain recipe|task: Task \".+\" does not exist",
    r"mise ERROR no task \S+ found",
    r"\[PdmUsageError\]: Command '.+' is not found",
    r"error: rustup could not choose a version",
    r"Error: Cannot find module '.*node_modules[/\\](?:\.bin|jest|vitest|mocha|ava)[/\\]",
)
# A runner got as far as the project's code.
_STARTED = r"Traceback \(most|=+ (?:test session starts|FAILURES|ERRORS)|TAP version|=== RUN|--- "


def daemon_is_down(tail: str) -> bool:
    """gate cannot see a runner inside a container, but no container starts without its daemon."""
    complaint = r"(?i)connect to (?:the docker (?:daemon|api)|podman)|docker daemon is not running"
    return bool(re.search(complaint, tail[-2000:]))


def _last_complaint(lines: list[str]) -> int | None:
    """The index of the last line, near the end, in which a launcher misses a program."""
    first = max(len(lines) - _LAST_LINES, 0)
    for index in reversed(range(first, len(lines))):
        if any(re.match(launcher, lines[index]) for launcher in _LAUNCHERS):
            return index
    return None


def missing_program(code: int, tail: str) -> bool:
    """Whether the check's own program, script or runner is not there."""
    if code == 0:
        return False
    lines = [line[:500].rstrip() for line in plain(tail[-20_000:]).rstrip().split("\n")]
    complaint = _last_complaint(lines)
    before = lines if complaint is None else lines[:complaint]
    if summary_verdict("\n".join(before)) is False:
        return False
    if code in _NOT_FOUND:
        return complaint is not None or not any(re.match(_STARTED, line) for line in lines)
    if complaint is None:
        return False
    after = lines[complaint:]
    ran_on = summary_verdict("\n".join(after)) is not None
    return not ran_on and not any(re.match(_STARTED, line) for line in after)
