"""The scripts of a composer.json, and `composer exec`."""

from __future__ import annotations

import posixpath
import re
import shlex

from gate.paths import joined
from gate.runners.scripts.calls import TaskCalls
from gate.runners.scripts.steps import Script
from gate.settings.formats import data_of
from gate.settings.values import array, table
from gate.shell.options import parse_options
from gate.shell.programs.table import TASK_RUNNERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from gate.runners.scripts.steps import Step
    from gate.settings.files import FileTree


def scripts_of(step: Step, files: FileTree) -> Iterator[Script]:
    options = parse_options(step.args, TASK_RUNNERS["composer"])
    folder = joined(step.folder, *options.values("-d --working-dir")[-1:])
    name, *args = options.operands or [""]
    if name == "exec":
        yield Script("", "", shlex.join(args), folder)
        return
    if name in ("run", "run-script") and args:
        name, *args = args
    path = joined(folder, "composer.json")
    yield from _named(path, table(files.data(path), "scripts"), name, args, TaskCalls())


def tasks_in(path: str, text: str) -> Iterator[Script]:
    scripts = table(data_of(path, text), "scripts")
    for name in scripts:
        yield from _named(path, scripts, name, [], TaskCalls("composer"))


def _named(
    path: str, scripts: dict[str, Any], name: str, args: list[str], calls: TaskCalls
) -> Iterator[Script]:
    """Each line of a script is given the arguments, and the first that fails ends it."""
    own = Script(path, f'the "{name}" script', "", posixpath.dirname(path), name)
    for line in map(str, array(scripts, name)):
        first, _, rest = line.partition(" ")
        if first == "@putenv":
            own = own.but(env=(*own.env, rest))
        elif first.startswith("@") and first[1:] in scripts:
            called = _named(path, scripts, first[1:], [*rest.split(), *args], calls)
            yield from calls.of(own, [first[1:], *rest.split()], called)
        elif re.fullmatch(r"[\w\\]+::\w+", line):  # a method of a PHP class
            if not line.endswith("::disableProcessTimeout"):
                yield own.but(unread=line)
        else:
            yield own.but(text=f"{line.removeprefix('@')} {shlex.join(args)}".strip())
