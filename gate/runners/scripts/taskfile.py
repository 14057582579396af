"""The commands that Task would run for a task of a Taskfile, and for those that it calls."""

from __future__ import annotations

import posixpath
import re
import shlex

from gate.paths import joined, upwards
from gate.record import Record
from gate.runners.scripts.calls import TaskCalls, alone
from gate.runners.scripts.filling import (
    absolute,
    environment,
    filled,
    folder_from,
    other_settings,
    plain,
    unknown,
    variables_of,
)
from gate.runners.scripts.steps import Script, Step
from gate.runners.table import TASKFILES
from gate.settings.formats import data_of
from gate.settings.values import array, dig, table
from gate.shell.options import parse_options
from gate.shell.programs.table import TASK_RUNNERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from gate.settings.files import FileTree

    Variables = dict[str, str]

_IDLE = "-l --list -a --list-all -n --dry --status --summary -h --help --version -i --init -g"
_PLAIN_KEYS = (
    "cmd cmds deps desc summary label aliases dir vars env silent internal prefix ignore_error set "
    "run interactive requires preconditions"
)
# With one of these, Task may find that there is nothing to do.
_CONDITIONS = {"sources", "status", "platforms", "if", "for"}
_ACTION = r"\{\{((?:(?!\{\{).)*?)\}\}"
_TEMPLATE = rf"(?s)\{{\{{-?\s*(?:if|range|with)\b(?P<block>.*\bend\s*-?\}}\}}|.*)|{_ACTION}"
_MOST_FILES = 50


def scripts_of(step: Step, files: FileTree) -> Iterator[Script]:
    options = parse_options(step.args, TASK_RUNNERS["task"])
    words = options.operands[: options.before_dashes]
    folder = joined(step.folder, *options.values("-d --dir"))
    named = options.values("-t --taskfile")
    places = [joined(step.folder, named[-1])] if named else upwards(folder)
    path = next(filter(None, (_file_at(place, files) for place in places)), "")
    if not path or options.has(_IDLE):
        return
    given = variables_of(word for word in words if "=" in word)
    given["CLI_ARGS"] = shlex.join(options.operands[len(words) :])
    root = folder if named and options.has("-d --dir") else posixpath.dirname(path)
    taskfile = _Taskfile(_Included(path, root), files, step, TaskCalls(), given)
    yield from taskfile.at_the_start
    for name in [word for word in words if "=" not in word] or ["default"]:
        yield from taskfile.scripts(name, {})


def tasks_in(path: str, text: str) -> Iterator[Script]:
    data_of(path, text)
    step = Step(posixpath.dirname(path), "task", ())
    taskfile = _Taskfile(
        _Included(path, step.folder), alone(path, text), step, TaskCalls("task"), {}
    )
    for name in taskfile.tasks:
        yield from taskfile.scripts(name, {})


def _file_at(place: str, files: FileTree) -> str:
    own = [place] if place.endswith((".yml", ".yaml")) else []
    return next(filter(files.text, own or (joined(place, name) for name in TASKFILES)), "")


class _Included(Record):
    path: str
    folder: str  # where its tasks run
    prefix: str = ""  # of their names
    variables: dict[Any, Any] = {}  # as they are written
    is_plain: bool = True  # It was included by its path alone, so a later file may override it.


class _Taskfile:
    def __init__(
        self, root: _Included, files: FileTree, step: Step, calls: TaskCalls, given: Variables
    ) -> None:
        self._files, self._calls, self._given = files, calls, given
        self._inherited, self._top = variables_of(step.env), files.data(root.path)
        self.tasks: dict[str, tuple[_Included, Any]] = {}
        self._aliases: dict[str, str] = {}
        self._namespaces: dict[str, str] = {}  # by their aliases
        self._commands: list[str] = []  # those that variables have run
        self._env: dict[Any, Any] = {}
        self._globals = self._inherited | {
            "ROOT_DIR": absolute(root.folder),
            "TASKFILE_DIR": absolute(posixpath.dirname(root.path)),
            "USER_WORKING_DIR": absolute(step.folder),
            "TASK_EXE": "task",
            **given,
        }
        start = Script("", "", "", root.folder, may_not_run=True)
        self.at_the_start: list[Script] = []
        included = [root]
        for each in included:
            for name, found in self._read(each):
                if found and len(included) < _MOST_FILES:
                    included.append(found)
                else:
                    self.at_the_start.append(start.but(unread=f"the Taskfile {name}"))
        self.at_the_start += self._taken_commands(start)

    def _read(self, file: _Included) -> Iterator[tuple[str, _Included | None]]:
        """Yields what the file includes, with None for one that gate cannot read."""
        data = self._files.data(file.path)
        self._env |= table(data, "env")
        self._globals = self._with(self._globals, table(data, "env"))
        written = table(data, "vars") | self._given
        self._globals = self._with(self._globals, written) | self._given
        for name, task in table(data, "tasks").items():
            self.tasks.setdefault(f"{file.prefix}{name}", (file, task))
            for alias in array(task, "aliases"):
                self._aliases[f"{file.prefix}{alias}"] = f"{file.prefix}{name}"
        for name, include in table(data, "includes").items():
            here = posixpath.dirname(file.path)
            place = self._filled(plain(dig(include, "taskfile") or include), self._globals)
            path = _file_at(folder_from(here, place), self._files)
            if not path or not self._files.data(path):
                if path or "$" in place or not dig(include, "optional"):
                    yield place, None
                continue
            folder = self._filled(plain(dig(include, "dir")), self._globals)
            prefix = file.prefix if dig(include, "flatten") else f"{file.prefix}{name}:"
            for alias in array(include, "aliases"):
                self._namespaces[f"{file.prefix}{alias}"] = prefix.removesuffix(":")
            is_plain = isinstance(include, str)
            folder = file.folder if is_plain else folder_from(here, folder)
            variables = file.variables | table(include, "vars")
            yield place, _Included(path, folder, prefix, variables, is_plain)

    def scripts(self, name: str, given: Variables) -> Iterator[Script]:
        namespace, colon, rest = name.partition(":")
        name = self._namespaces.get(namespace, namespace) + colon + rest
        names = (name, self._aliases.get(name), f"{name}:default")
        name = next((each for each in names if each and each in self.tasks), name)
        if name not in self.tasks:
            yield Script("", "", "", "", unread=f"task {name}")
            return
        file, task = self.tasks[name]
        task = task if isinstance(task, dict) else {"cmds": task}
        data = self._files.data(file.path)
        own = {"TASK": name, "TASKFILE_DIR": absolute(posixpath.dirname(file.path))}
        known = self._with(self._globals | own, file.variables)
        known = self._with(known, {} if file.is_plain else table(data, "vars")) | given
        known = self._with(known, table(task, "vars"))
        folder = folder_from(file.folder, self._filled(plain(task.get("dir")), known))
        known["TASK_DIR"] = absolute(folder)
        written = self._env | table(task, "env")
        env = {key: self._value(str(key), value, known) for key, value in written.items()}
        flags = [*array(self._top, "set"), *array(task, "set")]
        dotenv = {"dotenv": self._top["dotenv"]} if dig(self._top, "dotenv") else {}
        script = Script(file.path, f'the "{name}" task', "", folder, name).but(
            # A variable that Task itself was given stays as it is.
            env=environment({key: env[key] for key in env if key not in self._inherited}),
            options=("errexit", "pipefail") if "pipefail" in flags else ("errexit",),
            settings=other_settings(dotenv, "") + other_settings(task, _PLAIN_KEYS),
        )
        yield script
        yield from self._taken_commands(script.but(may_not_run=True))
        for need in array(task, "deps"):
            yield from self._item(script, file, need if table(need) else {"task": need}, known)
        for test in (*array(task, "preconditions"), *array(task, "status"), *array(task, "if")):
            text = self._filled(plain(dig(test, "sh") or test), known)
            yield script.but(text=text, may_not_run=True)
        script = _limited(script, task)
        items = array(task, "cmds") or array(task, "cmd")
        for item in sorted(items, key=lambda each: "defer" in table(each)):
            yield from self._item(script, file, item, known)

    def _item(
        self, script: Script, file: _Included, item: Any, known: Variables
    ) -> Iterator[Script]:
        """One command, or one call of another task."""
        item = item if isinstance(item, dict) else {"cmd": item}
        script = _limited(script, item)
        if "if" in item:
            yield script.but(text=self._filled(plain(item["if"]), known))
        if "for" in item:
            name = str(dig(item, "for", "as") or "ITEM")
            known = known | {name: unknown(name), "KEY": unknown("KEY")}
        if "defer" in item:
            yield from self._item(script.but(excuse="defer"), file, item["defer"], known)
        elif "task" in item:
            name = self._filled(plain(item["task"]), known)
            name = name[1:] if name.startswith(":") else file.prefix + name
            written = table(item, "vars").items()
            given = {str(key): self._value(str(key), value, known) for key, value in written}
            yield from self._taken_commands(script.but(may_not_run=True))
            runs = dig(self.tasks.get(name, (file, None))[1], "run") or dig(self._top, "run")
            once = {"once": name, "when_changed": (name, given)}.get(str(runs))
            yield from self._calls.of(script, [name], self.scripts(name, given), once)
        else:
            text = plain(item.get("cmd"))
            first = re.match(r"\s*\{\{\s*\.(\w+)\s*\}\}", text)
            unread = first[0] if first and first[1] not in known else ""
            yield script.but(text=self._filled(text, known), unread=unread)

    def _with(self, known: Variables, written: dict[Any, Any]) -> Variables:
        known = dict(known)
        for name, value in written.items():
            known[str(name)] = self._value(str(name), value, known)
        return known

    def _value(self, name: str, value: Any, known: Variables) -> str:
        if command := dig(value, "sh"):
            self._commands.append(self._filled(plain(command), known))
        return (
            unknown(name) if isinstance(value, dict | list) else self._filled(plain(value), known)
        )

    def _taken_commands(self, script: Script) -> list[Script]:
        commands, self._commands = self._commands, []
        return [script.but(text=each) for each in dict.fromkeys(commands)]

    def _filled(self, text: str, known: Variables) -> str:
        def operand(word: str) -> str:
            if word.startswith('"'):
                return word.strip('"')
            # Task takes a variable that nobody has set as empty.
            is_hidden = dig(self._top, "dotenv") or word.startswith((".CLI_", ".TASK", ".MATCH"))
            name = word[1:]
            return known.get(name, unknown(name) if is_hidden and name != "CLI_ARGS" else "")

        def value(use: re.Match[str]) -> str:
            action, word = (use[2] or "").strip("- \t\n"), r'(\.\w+|"[^"\\]*")'
            if re.fullmatch(word, action):
                return operand(action)
            if pair := re.fullmatch(rf"{word}\s*\|\s*default +{word}", action):
                return operand(pair[1]) or operand(pair[2])
            if pair := re.fullmatch(rf"default +{word} +{word}", action):
                return operand(pair[2]) or operand(pair[1])
            if action == "exeExt" or action.startswith("/*"):
                return ""
            return unknown("_", re.sub(_ACTION, "", "{{" + (use["block"] or "")))

        return filled(text, _TEMPLATE, value)


def _limited(script: Script, settings: dict[Any, Any]) -> Script:
    return script.but(
        may_not_run=script.may_not_run or not _CONDITIONS.isdisjoint(settings),
        excuse="ignore_error: true" if settings.get("ignore_error") else script.excuse,
    )
