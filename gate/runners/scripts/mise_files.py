"""Finds mise's settings and tasks, in a folder and in those above it."""

from __future__ import annotations

import posixpath
import re
from fnmatch import fnmatchcase

from gate.paths import below, joined, upwards
from gate.record import Record
from gate.runners.scripts.filling import absolute
from gate.runners.table import MISE_FILES, MISE_TASK_FOLDERS
from gate.settings.formats import readable
from gate.settings.values import array, dig, table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from gate.settings.files import FileTree


class MiseTask(Record):
    path: str
    root: str  # the folder of the project that defines it
    settings: dict[Any, Any]


class MiseFiles:
    def __init__(self, files: FileTree, folder: str, profiles: list[str]) -> None:
        self._files = files
        own = [f"{dot}mise.{name}.toml" for name in profiles if name for dot in (".", "")]
        # In each of these, a later one overrides an earlier one.
        self.configs: list[Any] = []  # each with its `_root` and its `_path`
        self._folders: list[tuple[str, str]] = []  # of file tasks, each with its root
        self._tasks: dict[str, MiseTask] = {}
        for root in reversed(upwards(folder)):
            paths = [joined(root, name) for name in (*MISE_FILES, *own)]
            configs = {path: files.data(path) for path in paths if files.text(path)}
            self.configs += [
                table(configs[path]) | {"_root": root, "_path": path} for path in configs
            ]
            named = [
                each for data in configs.values() for each in array(data, "task_config", "includes")
            ]
            for place in (joined(root, str(each)) for each in named or MISE_TASK_FOLDERS):
                if place.endswith(".toml"):
                    self._tasks |= _toml_tasks(place, root, files.data(place))
                else:
                    self._folders.append((place, root))
            for path, data in configs.items():
                self._tasks |= _toml_tasks(path, root, dig(data, "tasks"))

    def all_tasks(self) -> dict[str, MiseTask]:
        found: dict[str, MiseTask] = {}
        for folder, root in self._folders:
            for path in self._files.paths():
                if not (inside := below(path, folder)):
                    continue
                if path.endswith(".toml"):
                    found |= _toml_tasks(path, root, self._files.data(path))
                elif task := self._file_task(path, root):
                    name = posixpath.splitext(inside)[0].removesuffix("/_default")
                    found[name.replace("/", ":")] = task
        return found | self._tasks

    def _file_task(self, path: str, root: str) -> MiseTask | None:
        text = self._files.text(path)
        settings = {"file": absolute(path)}
        for line in re.findall(r"(?m)^(?:#|//) ?(?:MISE|\[MISE\]|mise) +([\w.]+ *=.*)", text):
            # A setting that goes on over several lines is not read.
            for key, value in (readable("header.toml", line) or {"extends": line}).items():
                settings[key] = table(settings, key) | value if table(value) else value
        return MiseTask(path, root, settings) if text.startswith("#!") else None

    def named(self, name: str) -> dict[str, MiseTask]:
        """Listing the project's files is slow, so the likely places are tried first."""
        own = self._tasks.get(name)
        for folder, root in reversed(self._folders):
            for ending in ("", ".sh", "/_default"):
                if task := self._file_task(joined(folder, name.replace(":", "/") + ending), root):
                    # Which of the two wins depends on mise's version, so both count.
                    return {name: own.but(settings=task.settings | own.settings) if own else task}
        if own:
            return {name: own}
        return {
            key: task
            for key, task in sorted(self.all_tasks().items())
            if fnmatchcase(key, name) or name in array(task.settings, "alias")
        }


def _toml_tasks(path: str, root: str, tasks: Any) -> dict[str, MiseTask]:
    return {
        name: MiseTask(path, root, task if isinstance(task, dict) else {"run": task})
        for name, task in table(tasks).items()
    }
