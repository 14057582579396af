"""Every task that a file defines, whichever program runs them. `route.py` follows one command."""

from __future__ import annotations

import posixpath
import re

from gate.runners.scripts import (
    ci,
    composer,
    hatch,
    justfile,
    makefile,
    mise,
    nox,
    pdm,
    poe,
    rake,
    taskfile,
    tox,
)
from gate.runners.scripts.steps import Script
from gate.runners.table import POE_FILES, RAKEFILES
from gate.settings.formats import data_of
from gate.settings.values import array, dig, table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    TaskReader = Callable[[str, str], Iterator[Script]]

_COMMAND_KEYS = ("run", "command", "script", "bash")
_SHEBANG = r"#!.{0,30}\b(?:ba|z|da)?sh\b"


def holds_tasks(path: str, text: str) -> bool:
    return bool(_readers_of(path, text))


def tasks_in(path: str, text: str) -> list[Script]:
    """Raises Unreadable if the file is broken."""
    found = (task for reader in _readers_of(path, text) for task in reader(path, text))
    return [task.but(name=task.task) for task in found]


def _readers_of(path: str, text: str) -> list[TaskReader]:
    if ci.is_ci(path):
        return [ci.github_tasks if re.fullmatch(ci.GITHUB_FILES, path) else ci.gitlab_tasks]
    found = [reader for name, reader in _READERS if re.search(rf"(?:^|/)(?:{name})$", path)]
    is_shell = path.endswith((".sh", ".bash")) or re.match(_SHEBANG, text)
    return found or ([_shell_script] if is_shell else [])


def _task(path: str, name: str, text: str = "") -> Script:
    return Script(path, name, text, posixpath.dirname(path), name)


def _shell_script(path: str, text: str) -> Iterator[Script]:
    """A script is most often started from the root, wherever it lies."""
    yield _task(path, posixpath.basename(path), text).but(folder="")


def _package_scripts(path: str, text: str) -> Iterator[Script]:
    """Those of npm and its kin, and deno's tasks."""
    data = data_of(path, text)
    for name, script in (table(data, "scripts") | table(data, "tasks")).items():
        yield _task(path, name, str(dig(script, "command") or script))


def _other_yaml(path: str, text: str) -> Iterator[Script]:
    """Only the commands of these files are read, and none of their settings."""
    for keys, line in _lines_in(data_of(path, text), ()):
        *tables, key = keys
        if key in _COMMAND_KEYS:
            name = tables[1] if len(tables) > 1 else key
            yield _task(path, name, line).but(folder="", options=("errexit",))


def _lines_in(data: Any, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each text in the data, with the keys that lead to it."""
    for item in array(data):
        if isinstance(item, str) and keys:
            yield keys, item
        for key, value in table(item).items():
            yield from _lines_in(value, (*keys, str(key)))


def _pre_commit(path: str, text: str) -> Iterator[Script]:
    for repository in array(data_of(path, text), "repos"):
        for hook in array(repository, "hooks"):
            name = str(dig(hook, "id"))
            program = dig(hook, "entry") or name.replace("ruff-", "ruff ")
            yield _task(path, name, " ".join(map(str, [program, *array(hook, "args")])))


# A pattern for the end of a path, and what reads such a file.
_READERS: tuple[tuple[str, TaskReader], ...] = (
    (r"(?i:(?:gnu)?makefile|.*\.mk)", makefile.tasks_in),
    (r"(?i:\.?justfile|.*\.just)", justfile.tasks_in),
    (r"[Tt]askfile(?:[.\w-]*|s/.+)\.ya?ml", taskfile.tasks_in),
    (mise.FILES, mise.tasks_in),
    (r"(?:pyproject|hatch)\.toml", hatch.tasks_in),
    (r"pyproject\.toml", pdm.tasks_in),
    ("|".join(map(re.escape, POE_FILES)), poe.tasks_in),
    (r"(?:package|deno)\.json", _package_scripts),
    ("|".join(map(re.escape, tox.FILES)), tox.tasks_in),
    (r"noxfile\.py", nox.tasks_in),
    ("|".join([*map(re.escape, RAKEFILES), r".*\.rake"]), rake.tasks_in),
    (r"composer\.json", composer.tasks_in),
    (r"(?:\.circleci/config|\.travis|(?:azure|bitbucket)-pipelines)\.ya?ml", _other_yaml),
    (r"\.pre-commit-config\.ya?ml", _pre_commit),
)
