"""The commands that mise would run for a task, be it in a TOML file or a file of its own."""

from __future__ import annotations

import re

from gate.paths import joined
from gate.runners.scripts.calls import TaskCalls, alone
from gate.runners.scripts.filling import (
    absolute,
    command_of,
    environment,
    filled,
    folder_from,
    other_settings,
    plain,
    unknown,
    variables_of,
    with_args,
    words_of,
)
from gate.runners.scripts.mise_files import MiseFiles, MiseTask
from gate.runners.scripts.steps import Script, Step
from gate.runners.table import MISE_FILES, MISE_TASK_FOLDERS
from gate.settings.formats import data_of
from gate.settings.values import array, dig, table
from gate.shell.options import parse_options
from gate.shell.programs.table import TASK_RUNNERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from gate.settings.files import FileTree

_FOLDERS = "|".join(map(re.escape, MISE_TASK_FOLDERS))
FILES = "|".join([*map(re.escape, MISE_FILES), r"\.?mise\.[\w-]+\.toml", rf"(?:{_FOLDERS})/.+"])
# These come before a task of the same name, in `mise NAME`.
_OWN_COMMANDS = (
    "activate backends cache completion config deactivate doctor edit en env fmt generate help i "
    "implode install latest link lock ls outdated plugins prepare prune registry reshim search set "
    "settings shell sync tasks tool trust uninstall unset up upgrade use version w watch where"
)
_PLAIN_KEYS = (
    "run file depends depends_post wait_for description alias hide dir env vars quiet silent raw "
    "tools shell run_windows"
)
_DOTENV = ("env_file", "dotenv")
# All from the first statement of a template to its last is taken as one unknown value.
_TEMPLATE = r"(?s)\{%(?:.*%\}|.*)|\{\{((?:(?!\{\{).)*?)\}\}"


def scripts_of(step: Step, files: FileTree) -> Iterator[Script]:
    words, folder, command = list(step.args), step.folder, ""
    profiles = variables_of(step.env).get("MISE_ENV", "").split(",")
    while True:
        options = parse_options(words, TASK_RUNNERS["mise"], stops=True)
        words, folder = options.operands, joined(folder, *options.values("-C --cd"))
        profiles += options.values("-E --env")
        if options.has("-n --dry-run -h --help --version -s --shell --skip-deps --no-config"):
            return
        if words[:2] == ["tasks", "run"]:
            words = words[1:]
        if command or "".join(words[:1]) not in ("run", "r", "exec", "x"):
            break
        command, *words = words
    if not command and "".join(words[:1]) in ("", *_OWN_COMMANDS.split()):
        return
    project = _MiseProject(files, step.but(folder=folder), TaskCalls(), profiles)
    start = project.with_settings(Script("", "", "", folder), {}, folder)
    if command in ("exec", "x"):
        is_after_tools = "--" in words and options.before_dashes is None
        words = words[words.index("--") + 1 :] if is_after_tools else words
        if start.env or start.settings:
            start = start.but(path=project.found.configs[-1]["_path"], name="mise's variables")
        yield start.but(text=" ".join(options.values("--command")) or command_of(words))
        return
    calls: list[list[str]] = [[]]
    for word in words or ["default"]:
        if word == ":::":
            calls.append([])
        else:
            calls[-1].append(word)
    for call in calls:
        yield from project.call(start, call[:1] + call[2:] if call[1:2] == ["--"] else call, {})


def tasks_in(path: str, text: str) -> Iterator[Script]:
    if path.endswith(".toml"):
        data_of(path, text)
    root = re.sub(rf"(?:^|/)(?:{FILES})$", "", path)
    profiles = re.findall(r"mise\.([\w-]+)\.toml$", path)
    step = Step(root, "mise", ())
    project = _MiseProject(alone(path, text), step, TaskCalls("mise run"), profiles)
    for name, task in project.found.all_tasks().items():
        yield from project.scripts(name, task, [], {})


class _MiseProject:
    def __init__(self, files: FileTree, step: Step, calls: TaskCalls, profiles: list[str]) -> None:
        self._files, self._step, self._calls = files, step, calls
        self.found = MiseFiles(files, step.folder, profiles)

    def call(self, caller: Script, words: list[str], env: dict[Any, Any]) -> Iterator[Script]:
        name, *args = words or [""]
        found = self.found.named(name)
        if not found or "{" in name:
            missing = Script("", "", "", caller.folder, unread=f"mise run {name}")
            yield from self._calls.of(caller, words, [missing])
        for key, task in found.items():
            if key != caller.task:
                called = self.scripts(key, task, args, env)
                yield from self._calls.of(caller, [key, *args], called, once=(key, args, env))

    def scripts(
        self, name: str, task: MiseTask, args: list[str], env: dict[Any, Any]
    ) -> Iterator[Script]:
        settings = task.settings | {"env": table(task.settings, "env") | env}
        script = Script(task.path, f'the "{name}" task', "", task.root, name, options=("errexit",))
        script = self.with_settings(script, settings, task.root)
        known = self._known(settings, task.root) | {"task_name": name}
        known |= {f"env.{key}": value for key, value in variables_of(script.env).items()}
        own = [each for each in self.found.configs if each["_root"] == task.root]
        folders = [dig(each, "task_config", "dir") for each in own] + [settings.get("dir")]
        folder = _filled(plain(next(filter(None, reversed(folders)), "")), known)
        script = script.but(folder=folder_from(task.root, folder))
        yield script
        for need in array(settings, "depends"):
            yield from self._referred(script, need, known)
        body = script.but(may_not_run="sources" in settings)
        if "file" in settings:
            path = folder_from(task.root, _filled(plain(settings["file"]), known))
            text = self._files.text(path)
            body = body.but(path=path, text=text, args=tuple(args))
            yield body.run_by() if text else body.but(unread=path)
        yield from self._lines(body, settings, "run", args, known)
        yield from self._lines(body.but(may_not_run=True), settings, "run_windows", args, known)
        for need in array(settings, "depends_post"):
            yield from self._referred(script, need, known)

    def _lines(
        self,
        body: Script,
        settings: dict[Any, Any],
        key: str,
        args: list[str],
        known: dict[str, str],
    ) -> Iterator[Script]:
        lines = array(settings, key)
        takes_args = "usage" in settings or re.search(r"\b(?:arg|option|flag)\(", str(lines))
        for at, line in enumerate(lines, 1):
            if not isinstance(line, str):
                for each in array(line, "tasks") or [line]:
                    yield from self._referred(body, each, known)
                continue
            text = _filled(line, known).strip()
            given = args if at == len(lines) and not takes_args else []
            if text.startswith("#!"):
                yield body.but(text=text, args=tuple(given)).run_by()
            elif "shell" in settings:
                shell = words_of(plain(settings["shell"]))
                yield body.but(text=with_args(text, given)).run_by(shell)
            else:
                yield body.but(text=with_args(text, given))

    def _referred(self, caller: Script, entry: Any, known: dict[str, str]) -> Iterator[Script]:
        if isinstance(entry, dict):
            written: list[Any] = [entry.get("task"), *array(entry, "args")]
        else:
            written = entry if isinstance(entry, list) else words_of(_filled(plain(entry), known))
        words, env = [_filled(plain(word), known) for word in written], table(entry, "env")
        while words[1:] and "=" in words[0]:
            env = env | variables_of([words.pop(0)])
        return self.call(caller, words, env)

    def with_settings(self, script: Script, task: dict[Any, Any], root: str) -> Script:
        """With the variables that the project and the task set."""
        env: dict[str, str] = {}
        notes = other_settings(task, _PLAIN_KEYS)
        levels = [*self.found.configs, task]
        for level in levels:
            known = self._known(task, root if level is task else level["_root"])
            for written in map(table, array(level, "env")):
                notes += other_settings(table(written, "_"), "")
                for name in (each for each in written if each != "_"):
                    known |= {f"env.{key}": each for key, each in env.items()}
                    env[name] = _value(name, written[name], known)
            notes += other_settings({key: level[key] for key in _DOTENV if key in level}, "")
        unread = next(filter(None, map(_unread_in, levels)), "")
        return script.but(env=environment(env), settings=notes, unread=unread)

    def _known(self, task: dict[Any, Any], root: str) -> dict[str, str]:
        known = {f"env.{name}": value for name, value in variables_of(self._step.env).items()}
        known |= {"config_root": absolute(root), "cwd": absolute(self._step.folder)}
        for level in (*self.found.configs, task):
            for name, value in table(level, "vars").items():
                known[f"vars.{name}"] = _value(name, value, known)
        return known


def _unread_in(level: dict[Any, Any]) -> str:
    """What a file's or a task's settings run, apart from the task's own commands."""
    for directives in (table(each, "_") for each in array(level, "env")):
        if set(directives) - {"file", "path", "python"}:
            return f"env._ = {directives}"
    if re.search(r"\bexec\(", f"{level.get('env')} {level.get('vars')} {level.get('dir')}"):
        return "exec() in a template of mise's"
    # A tool's own `postinstall` is part of installing that tool, and no part of a task.
    if any("install" in name for name in table(level, "hooks")):
        return "mise's hooks"
    return f"extends = {level['extends']}" if "extends" in level else ""


def _value(name: str, value: Any, known: dict[str, str]) -> str:
    value = dig(value, "value") or value
    # `false` takes a variable away.
    is_known = not isinstance(value, dict | list) and value is not False
    return _filled(plain(value), known) if is_known else unknown(name)


def _filled(text: str, known: dict[str, str]) -> str:
    def value(use: re.Match[str]) -> str:
        name = (use[1] or "").strip("- ")
        outside = re.sub(r"\{[{%][^{}]*[}%]\}", "", use[0])
        return known.get(name, unknown("_", ";" if "exec(" in use[0] else outside))

    return filled(text, _TEMPLATE, value)
