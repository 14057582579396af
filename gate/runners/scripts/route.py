"""Follows a check's command through package scripts, make, tox, nox and shell scripts."""

from __future__ import annotations

import posixpath
import re
import shlex

from gate.paths import joined
from gate.runners.scripts import makefile, nox, packages, tox
from gate.runners.scripts.steps import Script, Step, steps_of
from gate.shell.options import parse_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from gate.settings.files import FileTree

_MOST_SCRIPTS = 500
_DEEPEST = 12
_SHELLS = ("sh", "bash", "zsh", "dash", "source", ".")
_FOLLOWERS: dict[str, Callable[[Step, FileTree], Iterable[Script]]] = {
    **dict.fromkeys(packages.PROGRAMS, packages.scripts_of),
    **dict.fromkeys(("make", "gmake"), makefile.scripts_of),
    "tox": tox.scripts_of,
    "nox": nox.scripts_of,
}


class Route:
    """All that one command may run, in the order in which it would run."""

    def __init__(self, command: str | list[str], folder: str, files: FileTree) -> None:
        self.files = files
        self.steps: list[Step] = []
        self.last_steps: list[Step] = []  # those behind which gate sees no other
        self.scripts: list[Script] = []
        self.unfollowed: set[str] = set()  # the launchers behind which gate found no script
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
        for step in steps_of(script, caller):
            self.steps.append(step)
            if step.runner or len(callers) == _DEEPEST:
                self.last_steps.append(step)
                continue
            behind = list(_FOLLOWERS.get(step.program, _shell_script)(step, self.files))
            # The commands of `sh -c` are steps of their own.
            is_opened = step.program in _SHELLS and any(
                re.fullmatch(r"-\w*c", e) for e in step.args
            )
            if not is_opened and not any(each.text for each in behind):
                self.last_steps.append(step)
            if not behind and step.program in _FOLLOWERS:
                self.unfollowed.add(step.text)
            for inner in behind:
                if inner not in callers and len(self.scripts) < _MOST_SCRIPTS:
                    if inner.path:
                        self.scripts.append(inner)
                    self._follow(inner, step, (*callers, inner))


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
