"""The commands that Poe the Poet would run for a task, and for those that it refers to."""

from __future__ import annotations

import posixpath
import re
import shlex
import textwrap

from gate.paths import joined, upwards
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
    with_args,
    words_of,
)
from gate.runners.scripts.steps import Script, Step
from gate.runners.table import POE_FILES
from gate.settings.formats import data_of
from gate.settings.values import array, dig, table
from gate.shell.options import parse_options
from gate.shell.programs.table import TASK_RUNNERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from gate.settings.files import FileTree

_KINDS = ("cmd", "shell", "script", "expr", "ref", "sequence", "parallel", "switch")
_PLAIN_KEYS = " ".join(_KINDS) + (
    " help env cwd deps args ignore_fail default_item_type verbosity use_exec interpreter case"
    " control"
)
# No shell reads a `cmd`, so what is not quoted here is a comment, a space or a plain character.
_IN_A_COMMAND = r"""('[^']*'|"(?:\\.|[^"\\])*"|\\.)|(?<!\S)#.*|\\?\n|([;&|<>()`])"""
_EXTRA_ARGS = r"\$POE_EXTRA_ARGS\b|\$\{POE_EXTRA_ARGS\}"
_MOST_FILES = 30


def scripts_of(step: Step, files: FileTree) -> Iterator[Script]:
    options = parse_options(step.args, TASK_RUNNERS["poe"], stops=True)
    folder = joined(step.folder, *options.values("-C --directory --root"))
    paths = (joined(up, name) for up in upwards(folder) for name in POE_FILES)
    path = next((each for each in paths if _settings(each, files)), "")
    if path and options.operands and not options.has("-d --dry-run -h --help --version"):
        tasks = _PoeTasks(path, files, step, TaskCalls())
        yield from (Script("", "", "", folder, unread=each) for each in tasks.unread)
        yield from tasks.scripts(options.operands, {})


def tasks_in(path: str, text: str) -> Iterator[Script]:
    data_of(path, text)
    step = Step(posixpath.dirname(path), "poe", ())
    tasks = _PoeTasks(path, alone(path, text), step, TaskCalls("poe"))
    for name in tasks.written:
        yield from tasks.scripts([name], {})


def _settings(path: str, files: FileTree) -> dict[Any, Any]:
    data = files.data(path)
    return table(data, "tool", "poe") or ({} if path.endswith("pyproject.toml") else table(data))


class _PoeTasks:
    def __init__(self, path: str, files: FileTree, step: Step, calls: TaskCalls) -> None:
        self._root, self._calls, self._top = posixpath.dirname(path), calls, _settings(path, files)
        self._known = variables_of(step.env)
        self._known |= {"POE_ROOT": absolute(self._root), "POE_PWD": absolute(step.folder)}
        self.written: dict[str, tuple[Script, Any]] = {}
        self.unread: list[str] = []
        self._env: dict[str, str] = {}
        places = [(path, self._root)]
        for each, folder in places:
            settings = _settings(each, files)
            if not settings or "include_script" in settings:
                self.unread.append(f"what {each} gives poe")
            self._env = self._with(self._env, table(settings, "env"))
            shared = {key: settings[key] for key in ("envfile", "executor") if key in settings}
            for group in (settings, *table(settings, "groups").values()):
                for name, task in table(group, "tasks").items():
                    script = Script(each, f'the "{name}" task', "", folder, str(name))
                    script = script.but(settings=other_settings(shared, ""))
                    self.written.setdefault(str(name), (script, task))
            for include in array(settings, "include") if len(places) < _MOST_FILES else ():
                place = joined(each, "..", plain(dig(include, "path") or include))
                places.append((place, joined(self._root, plain(dig(include, "cwd")))))

    def scripts(self, words: list[str], env: dict[str, str]) -> Iterator[Script]:
        name, *args = words or [""]
        if name not in self.written:
            yield Script("", "", "", self._root, unread=f"poe {name}")
            return
        script, task = self.written[name]
        kind = str(self._top.get("default_task_type", "cmd"))
        yield from self._task(script, self._as_table(task, kind), args, self._env | env)

    def _as_table(self, task: Any, kind: str) -> dict[Any, Any]:
        if isinstance(task, list):
            kind = str(self._top.get("default_array_task_type", "sequence"))
        return task if isinstance(task, dict) else {kind: task}

    def _task(
        self, script: Script, task: dict[Any, Any], args: list[str], env: dict[str, str]
    ) -> Iterator[Script]:
        env = self._with(env, table(task, "env"))
        env |= {str(name): unknown(str(name)) for name in table(task, "uses")}
        if "args" in task:
            at = args.index("--") if "--" in args else len(args)
            env, args = env | _named_args(task["args"], is_given=at > 0), args[at + 1 :]
        if "cwd" in task:
            script = script.but(folder=folder_from(self._root, self._filled(task["cwd"], env)))
        settings = script.settings + other_settings(task, _PLAIN_KEYS)
        script = script.but(env=environment(env), settings=settings)
        yield script
        for need in (*array(task, "deps"), *table(task, "uses").values(), *array(task, "uses_env")):
            words = words_of(self._filled(need, env))
            yield from self._calls.of(script, words, self.scripts(words, {}), once=words)
        ignored = task.get("ignore_fail")
        if ignored in (True, "return_zero") or (isinstance(ignored, list) and 1 in ignored):
            script = script.but(excuse="ignore_fail")
        kind = next((each for each in _KINDS if each in task), "")
        if kind not in ("sequence", "parallel", "switch"):
            yield from self._single(script, kind, task, args, env)
            return
        item_kind = task.get("default_item_type") or self._top.get("default_array_item_task_type")
        for control in array(task, "control"):
            yield from self._task(script, self._as_table(control, "cmd"), [], env)
        script = script.but(may_not_run=script.may_not_run or kind == "switch")
        for item in array(task, kind):
            inner = self._as_table(item, str(item_kind or "ref"))
            is_handed_on = kind == "switch" or re.search(_EXTRA_ARGS, str(item))
            yield from self._task(script, inner, args if is_handed_on else [], env)

    def _single(
        self, script: Script, kind: str, task: dict[Any, Any], args: list[str], env: dict[str, str]
    ) -> Iterator[Script]:
        text, places = re.subn(_EXTRA_ARGS, lambda _: shlex.join(args), plain(task.get(kind)))
        text = re.sub(r"\$\{?POE_(?:ROOT|CONF_DIR)\b\}?", lambda _: absolute(self._root), text)
        rest = [] if places else args
        if kind == "cmd":
            line = re.sub(_IN_A_COMMAND, lambda u: u[1] or (f"\\{u[2]}" if u[2] else " "), text)
            yield script.but(text=with_args(line, rest).strip())
        elif kind == "shell":
            shells = array(task, "interpreter") or array(self._top, "shell_interpreter") or ["sh"]
            shell = plain(shells[0]).replace("posix", "sh")
            yield script.but(text=textwrap.dedent(text)).run_by([shell])
        elif kind == "ref":
            words = words_of(self._filled(text, env)) + rest
            yield from self._calls.of(script, words, self.scripts(words, env))
        elif kind == "script" and ":" not in text:
            yield script.but(text=shlex.join(["python", "-m", text, *rest]))
        else:
            yield script.but(text=shlex.join(["python", "-c", text]))

    def _with(self, env: dict[str, str], written: dict[Any, Any]) -> dict[str, str]:
        env = dict(env)
        for name, value in written.items():
            if not isinstance(value, dict):
                env[name] = self._filled(value, env)
            elif name not in self._known | env:
                env[name] = self._filled(value.get("default"), env)
        return env

    def _filled(self, text: Any, env: dict[str, str]) -> str:
        known = self._known | env
        pattern = r"\$\{(\w+)\}|\$(\w+)"
        return filled(plain(text), pattern, lambda use: known.get(use[1] or use[2], use[0]))


def _named_args(written: Any, is_given: bool) -> dict[str, str]:
    """The variables that a task's own options set. gate knows only their defaults."""
    specs = table(written) or {dig(each, "name") or str(each): each for each in array(written)}
    found = {}
    for name, spec in specs.items():
        variable = str(name).replace("-", "_")
        found[variable] = unknown(variable) if is_given else plain(dig(spec, "default") or "")
    return found
