"""The commands that `hatch run` and `hatch test` would run."""

from __future__ import annotations

import posixpath
import re
import shlex

from gate.paths import joined, upwards
from gate.runners.scripts.calls import TaskCalls
from gate.runners.scripts.filling import (
    absolute,
    environment,
    filled,
    other_settings,
    plain,
    unknown,
    variables_of,
    words_of,
)
from gate.runners.scripts.steps import Script
from gate.settings.formats import data_of
from gate.settings.values import array, dig, table
from gate.shell.options import parse_options
from gate.shell.programs.table import TASK_RUNNERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from gate.runners.scripts.steps import Step
    from gate.settings.files import FileTree

_FILES = ("hatch.toml", "pyproject.toml")
_TESTING = "hatch-test"
_TEST_SCRIPTS = {
    "run": "pytest{env:HATCH_TEST_ARGS:} {args}",
    "run-cov": "coverage run -m pytest{env:HATCH_TEST_ARGS:} {args}",
    "cov-combine": "coverage combine",
    "cov-report": "coverage report",
}
# hatch keeps these for itself, and hands every other word to the runner.
_TEST_FLAGS = {"-r": "randomize", "-p": "parallel", "-c": "cover", "-a": "all", "-s": "show"}
_TEST_VALUES = "--retries --retry-delay --python -py --include -i --exclude -x --cover-xml-output"
_BEARING = ("env-include", "env-exclude", "platforms", "type")
_FIELD = r"\{\{|\}\}|\{([\w/;]+)(?::((?:[^{}]|\{[^{}]*\})*))?\}"
_DEEPEST_TEMPLATE = 10


def scripts_of(step: Step, files: FileTree) -> Iterator[Script]:
    options = parse_options(step.args, TASK_RUNNERS["hatch"], stops=True)
    command, *words = options.operands or [""]
    inherited = variables_of(step.env)
    names = options.values("-e --env") or [inherited.get("HATCH_ENV", "default")]
    paths = [joined(up, name) for up in upwards(step.folder) for name in _FILES]
    root = posixpath.dirname(next(filter(files.text, paths), joined(step.folder, _FILES[0])))
    own, shared = (joined(root, name) for name in _FILES)
    path = own if dig(files.data(own), "envs") else shared
    envs = _environments(path, files.data(path))
    if options.has("-p --project -h --help --version"):
        return
    if command == "test":
        yield from _HatchEnvironment(path, envs, _TESTING, TaskCalls(), inherited).test(words)
        return
    if command == "env" and words[:1] == ["run"]:
        options = parse_options(words[1:], "-e --env -i --include -x --exclude -f", stops=True)
        names, words = options.values("-e --env") or names, options.operands
    elif command == "run":
        while words and words[0].startswith(("+", "-")):  # These choose from a matrix.
            words.pop(0)
        if words and ":" in words[0]:
            name, _, words[0] = words[0].rpartition(":")
            names = [name]
    else:
        return
    for name in names if words else ():
        yield from _HatchEnvironment(path, envs, name, TaskCalls(), inherited).run([words])


def tasks_in(path: str, text: str) -> Iterator[Script]:
    """A task has the name that `hatch run` takes."""
    envs = _environments(path, data_of(path, text))
    for name, own in envs.items():
        env = _HatchEnvironment(path, envs, name, TaskCalls("hatch run"), {})
        for script in table(own, "extra-scripts") | table(own, "scripts"):
            yield from env.scripts(script, "")


def _environments(path: str, data: Any) -> dict[Any, Any]:
    return table(data if path.endswith(_FILES[0]) else dig(data, "tool", "hatch"), "envs")


class _HatchEnvironment:
    def __init__(
        self, path: str, envs: dict[Any, Any], name: str, calls: TaskCalls, env: dict[str, str]
    ) -> None:
        # An environment of a matrix has a name such as `test.py3.12`.
        name = name if name in envs else name.partition(".")[0]
        self._path, self._name, self._calls, self._env = path, name, calls, env
        self._settings: dict[Any, Any] = {}
        self._scripts: dict[Any, Any] = {}
        for _ in range(_DEEPEST_TEMPLATE):
            own = table(envs, name)
            self._settings = own | self._settings
            self._scripts = table(own, "scripts") | self._scripts
            is_alone = own.get("detached") or name == _TESTING
            name = str(own.get("template", name if is_alone else "default"))
        built_in = _TEST_SCRIPTS if self._name == _TESTING else {}
        self._scripts = built_in | table(self._settings, "extra-scripts") | self._scripts
        written = table(self._settings, "env-vars")
        self._own_env = {key: self._filled(plain(value), "") for key, value in written.items()}

    def test(self, words: Sequence[str]) -> Iterator[Script]:
        given: dict[str, Any] = {}
        args, rest = [], list(words)
        while rest and (word := rest.pop(0)) != "--":
            name, _, value = word.partition("=")
            if name in _TEST_VALUES.split():
                given[name.lstrip("-")] = value or (rest.pop(0) if rest else "")
            elif word in _TEST_FLAGS or word[2:] in _TEST_FLAGS.values():
                given[_TEST_FLAGS.get(word, word[2:])] = True
            elif word.startswith("--cover-"):
                given["cover"] = True
            else:
                args.append(word)
        if "show" in given:
            return
        given |= self._settings
        flags = [plain(each) for each in array(given, "extra-args")]
        flags += [] if given.get("randomize") else ["-p", "no:randomly"]
        flags += ["-n", "logical"] if given.get("parallel") else []
        if "retries" in given:
            flags += ["-r", "aR", "--reruns", plain(given["retries"])]
        if "retry-delay" in given:
            flags += ["--reruns-delay", plain(given["retry-delay"])]
        self._env = self._env | {"HATCH_TEST_ARGS": f" {shlex.join(flags)}"}
        args = args + rest or list(map(plain, array(given.get("default-args", "tests"))))
        covering = [["run-cov", *args], ["cov-combine"], ["cov-report"]]
        yield from self.run(covering if "cover" in given else [["run", *args]])

    def run(self, commands: list[list[str]]) -> Iterator[Script]:
        start = self._script("").but(name=f"hatch's environment {self._name}")
        # `hatch run pytest` owes nothing to a file that has no settings for it.
        start = start if self._settings else start.but(path="")
        for key in ("pre-install-commands", "post-install-commands"):
            for line in array(self._settings, key):
                yield from self._line(start.but(may_not_run=True), plain(line), "")
        if re.search(r"'(?:[\w-]*scripts|[\w-]*commands)'", str(self._settings.get("overrides"))):
            yield start.but(unread=f"the overrides of {start.name}")
        for name, *args in commands:
            if name in self._scripts:
                yield from self.scripts(name, shlex.join(args))
            else:
                yield start.but(text=shlex.join([name, *args]))

    def scripts(self, name: str, args: str, added: str = "") -> Iterator[Script]:
        """The words with which another script calls this one are `added` to each line."""
        script = self._script(name)
        yield script
        for line in array(self._scripts, name):
            yield from self._line(script, f"{plain(line)} {added}".strip(), args)

    def _script(self, name: str) -> Script:
        task = name if self._name == "default" else f"{self._name}:{name}"
        bearing = {key: self._settings[key] for key in _BEARING if key in self._settings}
        if re.search("env-vars|args|scripts", str(overrides := self._settings.get("overrides"))):
            bearing["overrides"] = overrides
        script = Script(self._path, f'the "{task}" script', "", posixpath.dirname(self._path), task)
        return script.but(env=environment(self._own_env), settings=other_settings(bearing, ""))

    def _line(self, script: Script, line: str, args: str) -> Iterator[Script]:
        script = script.with_line(line)
        name, _, added = script.text.partition(" ")
        if name in self._scripts:
            words = [self._script(name).task, *words_of(self._filled(added, args))]
            yield from self._calls.of(script.but(text=""), words, self.scripts(name, args, added))
        else:
            yield script.but(text=self._filled(script.text, args, self._own_env))

    def _filled(self, text: str, args: str, own_env: dict[str, str] | None = None) -> str:
        def value(use: re.Match[str]) -> str:
            field, rest = use[1], use[2]
            if not field:
                return use[0][0]
            if field == "args":
                return args or self._filled(rest or "", "", own_env)
            if field == "env" and rest:
                name, has_default, default = rest.partition(":")
                default = self._filled(default, args, own_env) if has_default else unknown(name)
                return (self._env | (own_env or {})).get(name, default)
            known = {"/": "/", ";": ":", "root": absolute(posixpath.dirname(self._path))}
            return known.get(field, unknown(field))

        return filled(text, _FIELD, value)
