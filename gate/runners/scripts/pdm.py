"""The commands that pdm would run for a script, with the hooks around it."""

from __future__ import annotations

import posixpath
import re
import shlex

from gate.languages.table import language_of
from gate.paths import joined, upwards
from gate.runners.scripts.calls import TaskCalls
from gate.runners.scripts.filling import (
    command_of,
    environment,
    filled,
    other_settings,
    plain,
    variables_of,
    with_args,
    words_of,
)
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

# These come before a script of the same name, in `pdm NAME`.
_OWN_COMMANDS = (
    "add build cache completion config export fix import info init install list lock new outdated "
    "publish python remove search self show sync update use venv"
)
_KINDS = ("cmd", "shell", "call", "composite")
_ARGS = r"\{args(?::([^{}]*))?\}"


def scripts_of(step: Step, files: FileTree) -> Iterator[Script]:
    leading = parse_options(step.args, TASK_RUNNERS["pdm"], stops=True)
    is_run = leading.operands[:1] == ["run"]
    options = parse_options(leading.operands[1:], TASK_RUNNERS["pdm"], stops=True)
    options = options if is_run else leading
    name, *args = options.operands or [""]
    folder = joined(step.folder, *options.values("-p --project"))
    paths = [joined(up, "pyproject.toml") for up in upwards(folder)]
    path = next(filter(files.text, paths), paths[0])
    scripts = _PdmScripts(path, files.data(path), TaskCalls())
    is_script = name in scripts.written and name not in _OWN_COMMANDS.split()
    if not name or not (is_run or is_script) or options.has("-l --list -j --json -h --help"):
        return
    given: dict[Any, Any] = {"env": variables_of(options.values("--env"))}
    for key in ("working_dir", "env_file"):
        for value in options.values(f"--{key.replace('_', '-')}"):
            given[key] = value
    yield from scripts.named("pre_run", [], {})
    skips = options.has("-k --skip")
    for script in scripts.run(name, args, given, Script("", "", "", step.folder)):
        yield script.but(may_not_run=skips)
    yield from scripts.named("post_run", [], {})


def tasks_in(path: str, text: str) -> Iterator[Script]:
    scripts = _PdmScripts(path, data_of(path, text), TaskCalls("pdm run"))
    for name in scripts.written:
        yield from scripts.named(name, [], {})


class _PdmScripts:
    def __init__(self, path: str, data: Any, calls: TaskCalls) -> None:
        self._path, self._root, self._calls = path, posixpath.dirname(path), calls
        self.written = dict(table(data, "tool", "pdm", "scripts"))
        self._shared = table(self.written.pop("_", None))

    def run(
        self, name: str, args: list[str], given: dict[Any, Any], caller: Script
    ) -> Iterator[Script]:
        """A script with its hooks, or else a program. `given` overrides a script's options."""
        if name not in self.written:
            caller = self._with_options(caller, _merged(self._shared, given))
            if self._shared and not caller.path:
                caller = caller.but(path=self._path, name="the options of pdm's scripts")
            yield caller.but(text=_command([name, *args]))
            return
        yield from self.named("pre_script", [], {})
        yield from self.named(f"pre_{name}", [], given)
        yield from self.named(name, args, given)
        yield from self.named(f"post_{name}", [], given)
        yield from self.named("post_script", [], {})

    def named(self, name: str, args: list[str], given: dict[Any, Any]) -> Iterator[Script]:
        if name not in self.written:
            return
        task = table(self.written, name) or {"cmd": self.written[name]}
        kind = next((each for each in _KINDS if each in task), "")
        options = _merged({key: task[key] for key in task if key not in _KINDS}, given)
        script = Script(self._path, f'the "{name}" script', "", self._root, name)
        script = self._with_options(script, _merged(self._shared, options))
        parts = [plain(each) for each in array(task, kind)]
        rest = [] if re.search(_ARGS, " ".join(parts)) else args
        lines = [_filled(part, args) for part in parts]
        if kind == "composite":
            yield script
            for first, *others in filter(None, map(words_of, lines)):
                called = self.run(first, others + rest, options, script)
                is_call = first in self.written
                yield from self._calls.of(script, [first, *others], called) if is_call else called
        elif kind == "shell":
            yield script.but(text=with_args("".join(lines), rest))
        elif kind == "call":
            module, _, function = "".join(parts).partition(":")
            code = f"import {module}; {module}.{function}" + ("" if "(" in function else "()")
            yield script.but(text=shlex.join(["python", "-c", code, *args]))
        else:
            words = []
            for part, line in zip(parts, lines, strict=True):
                is_word = isinstance(task[kind], list) and part == line
                words += [part] if is_word else words_of(line)
            yield script.but(text=_command(words + rest))

    def _with_options(self, script: Script, options: dict[Any, Any]) -> Script:
        env = {name: plain(value) for name, value in options["env"].items()}
        folder = options.get("working_dir")
        return script.but(
            env=environment(env),
            folder=joined(self._root, plain(folder)) if folder else script.folder,
            settings=other_settings(options, "env help working_dir keep_going"),
        )


def _merged(earlier: dict[Any, Any], later: dict[Any, Any]) -> dict[Any, Any]:
    return earlier | later | {"env": table(earlier, "env") | table(later, "env")}


def _filled(text: str, args: list[str]) -> str:
    text = text.replace("{pdm}", "pdm").replace("{run_cwd}", "$PDM_RUN_CWD")
    return filled(text, _ARGS, lambda use: shlex.join(args) or use[1] or "")


def _command(words: list[str]) -> str:
    """pdm gives a source file to the project's interpreter."""
    return command_of(["python", *words] if words and language_of(words[0]) else words)
