"""Follows a check's command through task runners, package scripts and shell scripts."""

from __future__ import annotations

import posixpath
import re
import shlex
from itertools import islice

from gate.paths import joined
from gate.runners.scripts import packages
from gate.runners.scripts.steps import GUESSED_FOLDER, SHELLS, Script, Step, steps_of
from gate.shell.options import parse_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.settings.files import FileTree

_MOST_SCRIPTS = 500
_DEEPEST = 12
_SHELLS = (*SHELLS, "source", ".")
# The programs that gate follows, each with the module here whose `scripts_of` does that.
FOLLOWERS = {
    **dict.fromkeys(packages.PROGRAMS, "packages"),
    **dict.fromkeys(("make", "gmake"), "makefile"),
    **dict.fromkeys(("task", "go-task"), "taskfile"),
    **dict.fromkeys(("poe", "poethepoet"), "poe"),
    **{name: name for name in ("tox", "nox", "mise", "hatch", "pdm", "rake", "composer")},
    "just": "justfile",
}


class Route:
    """All that one command may run, in the order in which it would run."""

    def __init__(self, command: str | list[str], folder: str, files: FileTree) -> None:
        self.files = files
        self.steps: list[Step] = []
        self.last_steps: list[Step] = []  # those behind which gate sees no other
        self.scripts: list[Script] = []
        # The launchers behind which gate found no script, and the parts that it could not read.
        self.unfollowed: set[str] = set()
        self._followed = 0
        text = command if isinstance(command, str) else shlex.join(command)
        self._follow(Script("", "", text, folder), Step(folder, "", ()), ())

    @property
    def tests(self) -> list[Step]:
        return [step for step in self.steps if step.runner]

    @property
    def runners(self) -> tuple[str, ...]:
        """Every runner that may run."""
        return tuple(dict.fromkeys(step.runner for step in self.tests))

    @property
    def optional_runners(self) -> set[str]:
        """The runners that a branch can leave out."""
        return set(self.runners) - {step.runner for step in self.tests if not step.condition}

    @property
    def has_fallback(self) -> bool:
        """Whether a runner gets the last word after `||`, as in `pytest || pytest --lf`."""
        return any(step.condition == "fallback" for step in self.tests)

    def _follow(self, script: Script, caller: Step, callers: tuple[Script, ...]) -> None:
        steps, is_whole = steps_of(script, caller) if script.text else ([], True)
        if script.unread or not is_whole:
            self.unfollowed.add(script.unread or script.name or script.text)
        for step in steps:
            self.steps.append(step)
            if step.runner or len(callers) == _DEEPEST:
                self.last_steps.append(step)
                continue
            behind = list(islice(_scripts_behind(step, self.files), _MOST_SCRIPTS + 1))
            # The commands of `sh -c` are steps of their own.
            is_opened = step.program in _SHELLS and any(
                re.fullmatch(r"-\w*c", e) for e in step.args
            )
            if not is_opened and not any(each.text for each in behind):
                self.last_steps.append(step)
            if step.program in FOLLOWERS and (not behind or GUESSED_FOLDER in step.env):
                self.unfollowed.add(step.text)
            for inner in behind:
                self._followed += 1
                if self._followed > _MOST_SCRIPTS:
                    self.unfollowed.add(step.text)
                elif inner not in callers:
                    if inner.path:
                        self.scripts.append(inner)
                    self._follow(inner, step, (*callers, inner))


def _scripts_behind(step: Step, files: FileTree) -> Iterator[Script]:
    """A project's own `./task` is a script like any other. One in a `bin` is installed."""
    scripts = list(_shell_script(step, files))
    is_own = "bin/" not in step.path and any(each.text for each in scripts)
    if is_own or step.program not in FOLLOWERS:
        yield from scripts
    else:
        module = __import__(f"gate.runners.scripts.{FOLLOWERS[step.program]}", fromlist=["_"])
        yield from module.scripts_of(step, files)


def _shell_script(step: Step, files: FileTree) -> Iterator[Script]:
    words, prelude = [step.path, *step.args], ""
    if step.program in _SHELLS:
        options = parse_options(step.args, "-o -O", stops=True)
        words = [] if options.has("-c -n") else options.operands
        prelude = "set -e\n" if options.has("-e") else ""
    if not words or not words[0]:
        return
    # `$(dirname "$0")/other.sh` names a file beside the script that holds the line.
    names = [words[0], *re.findall(r"^\$.*?/(.+)", words[0])]
    for path in (joined(step.folder, name) for name in names):
        text = files.text(path)
        is_shell = step.program in _SHELLS or not re.match(r"#!(?!.*\b(?:ba|z|da)?sh\b)", text)
        if text:
            name = f"the script {posixpath.basename(path)}"
            commands, rest = (prelude + text, "") if is_shell else ("", text)
            yield Script(path, name, commands, step.folder, args=tuple(words[1:]), settings=rest)
            return
