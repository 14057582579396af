"""The commands that just would run for a recipe, and for those that it depends on."""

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
    unknown,
    variables_of,
)
from gate.runners.scripts.just_definitions import JustDefinitions, JustRecipe
from gate.runners.scripts.just_syntax import (
    JustExpression,
    tokens_of,
)
from gate.runners.scripts.steps import Script, Step
from gate.runners.table import JUSTFILES
from gate.shell.options import parse_options
from gate.shell.programs.table import TASK_RUNNERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.settings.files import FileTree

# With any other option, just runs no recipe, or one that gate cannot tell.
_RUNNING = (
    "-f --justfile -d --working-directory --set -q --quiet -v --verbose --yes --unstable --color "
    "--no-dotenv --no-highlight --highlight --timestamp --explain --one --command-color"
)
_PLAIN_SETTINGS = (
    "quiet unstable fallback export positional-arguments ignore-comments working-directory "
    "no-exit-message allow-duplicate-recipes allow-duplicate-variables tempdir lazy no-cd"
)
_DEEPEST_VARIABLE = 5


def scripts_of(step: Step, files: FileTree) -> Iterator[Script]:
    options = parse_options(step.args, TASK_RUNNERS["just"], stops=True)
    if any(name not in _RUNNING.split() for name, _ in options.given):
        return
    words, args = options.operands, step.args
    given = {args[at + 1]: args[at + 2] for at, word in enumerate(args[:-2]) if word == "--set"}
    while words and re.match(r"[\w-]+=", words[0]):
        given |= variables_of([words.pop(0)])
    places = upwards(step.folder)
    if words and "/" in words[0]:
        folder, _, name = words[0].rpartition("/")
        places, words = upwards(joined(step.folder, folder)), [name, *words[1:]]
    paths = [joined(step.folder, name) for name in options.values("-f --justfile")]
    paths = paths or [joined(place, name) for place in places for name in JUSTFILES]
    for path in filter(files.text, paths):
        justfile = _Justfile(path, files, step, TaskCalls(), given)
        for folder in options.values("-d --working-directory"):
            justfile.folder = joined(step.folder, folder)
        if (
            "fallback" not in justfile.defined.settings
            or not words
            or words[0] in justfile.defined.recipes
        ):
            yield from justfile.run(words)
            return


def tasks_in(path: str, text: str) -> Iterator[Script]:
    step = Step(posixpath.dirname(path), "just", ())
    justfile = _Justfile(path, alone(path, text), step, TaskCalls("just"), {})
    for name in justfile.defined.recipes:
        yield from justfile.scripts(name, [])


class _Justfile:
    """A file with its imports. Each module is another one."""

    def __init__(
        self, path: str, files: FileTree, step: Step, calls: TaskCalls, given: dict[str, str]
    ) -> None:
        self._path, self._files, self._step, self._calls = path, files, step, calls
        self.folder, self._root = posixpath.dirname(path), path
        self.defined = JustDefinitions(path, files)
        self._values, self._depth = dict(given), 0
        self._commands: list[str] = []  # those that expressions have run
        written = {key: " ".join(value) for key, value in self.defined.settings.items()}
        self._other_settings = other_settings(written, _PLAIN_SETTINGS)

    def run(self, words: list[str]) -> Iterator[Script]:
        """Each recipe takes as many of the words after its name as it has parameters."""
        caller = Script("", "", "", self.folder)
        for name in self.defined.variables:
            self._variable(name)
        # just works out every variable first, though most have nothing to do with the recipe.
        yield from (caller.but(text=each, may_not_run=True) for each in self._taken_commands())
        yield from (caller.but(unread=each) for each in self.defined.unread)
        if "dotenv-command" in self.defined.settings:
            yield caller.but(unread="set dotenv-command")
        marked = [
            name for name, found in self.defined.recipes.items() if "default" in found[0].attributes
        ]
        words = words if any(words) else (marked or list(self.defined.recipes))[:1]
        while words:
            name, *words = words
            name = self.defined.aliases.get(name, name)
            head = (
                self.defined.recipes[name][0].head if name in self.defined.recipes else ["*", ":"]
            )
            parameters = head[: head.index(":")]
            count = len(self._bound(parameters, words)[0])
            count = len(words) if {"*", "+"}.intersection(parameters) else count
            yield from self._call(caller, name, words[:count])
            words = words[count:]

    def _call(self, caller: Script, name: str, args: list[str]) -> Iterator[Script]:
        name = self.defined.aliases.get(name, name)
        key = (self._path, name, args)
        return self._calls.of(caller, [name, *args], self.scripts(name, args), once=key)

    def scripts(self, name: str, args: list[str]) -> Iterator[Script]:
        module, *inner = name.split("::", 1)
        if path := next(filter(self._files.text, self.defined.modules.get(module, ())), ""):
            justfile = _Justfile(path, self._files, self._step, self._calls, {})
            justfile._root = self._root
            env = environment({each: self._variable(each) for each in self.defined.exported})
            for each in justfile.run([*inner, *args]):
                yield each.but(env=(*env, *each.env), settings=each.settings + self._other_settings)
        elif name not in self.defined.recipes:
            yield Script("", "", "", self.folder, unread=f"just {name}")
        for recipe in self.defined.recipes.get(name, ()):
            script = Script(recipe.path, f'the "{name}" recipe', "", self._folder_of(recipe), name)
            script = script.but(may_not_run=recipe.is_for_one_system)
            yield from self._recipe(script, recipe, args)

    def _recipe(self, script: Script, recipe: JustRecipe, args: list[str]) -> Iterator[Script]:
        colon = recipe.head.index(":")
        given, exported = self._bound(recipe.head[:colon], args)
        names = (
            [*self.defined.variables, *given]
            if "export" in self.defined.settings
            else self.defined.exported
        )
        env = {name: given.get(name) or self._variable(name) for name in names}
        env |= {name: given[name] for name in given if name in exported or name in names}
        env |= {pair[0]: pair[1] for pair in recipe.values_of("env") if len(pair) == 2}
        script = script.but(env=environment(env), settings=self._other_settings)
        if "positional-arguments" in (*self.defined.settings, *recipe.attributes):
            defaults = list(given.values())[len(args) :]
            script = script.but(args=(*args, *filter(None, defaults)))
        if "arg" in recipe.attributes and args:
            yield script.but(unread=f"the options of just {script.task}")
        needs, later = self._dependencies(recipe.head[colon + 1 :], given)
        lines = list(self._lines(script, recipe, given))
        yield script
        yield from (script.but(text=each, may_not_run=True) for each in self._taken_commands())
        for name, *values in needs:
            yield from self._call(script, name, values)
        yield from lines
        for name, *values in later:
            yield from self._call(script, name, values)

    def _bound(self, tokens: list[str], args: list[str]) -> tuple[dict[str, str], list[str]]:
        """The value of each parameter, and the names of those that are exported."""
        given: dict[str, str] = {}
        exported = []
        reader = self._reader(tokens, given)
        while not reader.is_done:
            takes_all, is_exported = reader.takes("*", "+"), reader.takes("$")
            name = reader.token()
            default = "" if takes_all == "*" else unknown(name)
            default = reader.value() if reader.takes("=") else default
            own = args[len(given) : None if takes_all else len(given) + 1]
            given[name] = " ".join(own) if own else default
            if is_exported:
                exported.append(name)
        return given, exported

    def _dependencies(self, tokens: list[str], given: dict[str, str]) -> list[list[list[str]]]:
        """The calls before the recipe, and those after it."""
        reader = self._reader(tokens, given)
        groups: list[list[list[str]]] = [[], []]
        group = groups[0]
        while not reader.is_done:
            if reader.takes("&&"):
                group = groups[1]
            elif reader.takes("("):
                group.append([reader.token(), *reader.until(")")])
            else:
                group.append([reader.token()])
        return groups

    def _lines(self, script: Script, recipe: JustRecipe, given: dict[str, str]) -> Iterator[Script]:
        def value(use: re.Match[str]) -> str:
            return "{{" if use[1] is None else self._reader(tokens_of(use[1]), given).expression()

        def fill(text: str) -> str:
            return filled(text, r"\{\{\{\{|\{\{(.{1,2000}?)\}\}(?!\})", value)

        body = textwrap.dedent(recipe.body).strip()
        if "script" in recipe.attributes or "default-script" in self.defined.settings:
            own = next(recipe.values_of("script"), self._setting("script-interpreter"))
            yield script.but(text=fill(body)).run_by(own or ["sh", "-eu"])
        elif body.startswith("#!"):
            yield script.but(text=fill(body)).run_by()
        else:
            for line in re.sub(r"\\\n\s*", "", re.sub(r"(?m)^\s*#.*", "", body)).split("\n"):
                yield script.with_line(fill(line)).run_by(self._setting("shell") or ["sh"])

    def _folder_of(self, recipe: JustRecipe) -> str:
        if "no-cd" in (*recipe.attributes, *self.defined.settings):
            return self._step.folder
        folder = self.folder
        own = next(recipe.values_of("working-directory"), [])
        for path in (*self._setting("working-directory"), *own):
            folder = folder_from(folder, path)
        return folder

    def _setting(self, name: str) -> list[str]:
        reader = self._reader(self.defined.settings.get(name, []), {})
        reader.takes("[")
        return reader.until("]")

    def _reader(self, tokens: list[str], given: dict[str, str]) -> JustExpression:
        def variable(name: str) -> str:
            return given[name] if name in given else self._variable(name)

        return JustExpression(tokens, variable, self._function)

    def _variable(self, name: str) -> str:
        if name in self.defined.variables and name not in self._values:
            if self._depth == _DEEPEST_VARIABLE:
                return unknown(name, ";")
            self._depth += 1
            self._values[name] = unknown(name)  # in case it names itself
            self._values[name] = self._reader(self.defined.variables[name], {}).expression()
            self._depth -= 1
        return self._values.get(name, unknown(name))

    def _function(self, name: str, args: list[str]) -> str:
        if name == "shell":
            self._commands += args[:1]
        elif name in ("env", "env_var", "env_var_or_default") and args:
            has_dotenv = any(key.startswith("dotenv") for key in self.defined.settings)
            default = args[1] if args[1:] and not has_dotenv else unknown(args[0])
            return variables_of(self._step.env).get(args[0], default)
        elif name in ("quote", "require", "which") and args:
            return shlex.quote(args[0])
        known = {
            "just_executable": "just",
            "justfile": absolute(self._root),
            "justfile_directory": absolute(posixpath.dirname(self._root)),
            "source_directory": absolute(posixpath.dirname(self._path)),
            "invocation_directory": absolute(self._step.folder),
        }
        return known.get(re.sub("_dir$", "_directory", name), unknown(name))

    def _taken_commands(self) -> list[str]:
        commands, self._commands = self._commands, []
        return commands
