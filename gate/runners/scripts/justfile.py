"""The commands that just would run for a recipe, and for those that it depends on."""

from __future__ import annotations

import posixpath
import re
import shlex
import textwrap

from gate.paths import joined, upwards
from gate.record import Record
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
from gate.runners.scripts.just_syntax import (
    JustExpression,
    is_string,
    statements,
    string_of,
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
_SYSTEMS = {"linux", "macos", "unix", "windows", "openbsd", "freebsd", "netbsd", "dragonfly"}
_MOST_FILES = 30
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
        if "fallback" not in justfile.settings or not words or words[0] in justfile.recipes:
            yield from justfile.run(words)
            return


def tasks_in(path: str, text: str) -> Iterator[Script]:
    step = Step(posixpath.dirname(path), "just", ())
    justfile = _Justfile(path, alone(path, text), step, TaskCalls("just"), {})
    for name in justfile.recipes:
        yield from justfile.scripts(name, [])


class _Recipe(Record):
    path: str
    head: list[str]  # the tokens after its name
    body: str
    attributes: list[str]  # their tokens


class _Justfile:
    """A file with its imports. Each module is another one."""

    def __init__(
        self, path: str, files: FileTree, step: Step, calls: TaskCalls, given: dict[str, str]
    ) -> None:
        self._path, self._files, self._step, self._calls = path, files, step, calls
        self.folder, self._root = posixpath.dirname(path), path
        self.recipes: dict[str, list[_Recipe]] = {}  # one for each system
        self.settings: dict[str, list[str]] = {}
        self._variables: dict[str, list[str]] = {}
        self._values, self._depth = dict(given), 0
        self._exported: list[str] = []
        self._aliases: dict[str, str] = {}
        self._modules: dict[str, list[str]] = {}
        self._unread: list[str] = []
        self._commands: list[str] = []  # those that expressions have run
        paths = [path]
        for each in paths:
            paths += [new for new in self._read(each) if new not in paths]
            self._unread += paths[_MOST_FILES:]
            del paths[_MOST_FILES:]
        written = {key: " ".join(value) for key, value in self.settings.items()}
        self._other_settings = other_settings(written, _PLAIN_SETTINGS)

    def _read(self, path: str) -> Iterator[str]:
        """Yields the files that this one imports. Its own definitions come before theirs."""
        attributes: list[str] = []
        for tokens, body in statements(self._files.text(path)):
            first, *rest = tokens[1:] if tokens[0] == "@" and tokens[1:] else tokens
            named = [joined(path, "..", string_of(each)) for each in rest if is_string(each)]
            if first == "[":
                attributes += tokens
                continue
            if ":" in rest and ":=" not in rest:
                recipes = self.recipes.setdefault(first, [])
                if not _SYSTEMS.intersection(attributes):
                    recipes[:] = [each for each in recipes if each.path != path]
                if all(each.path == path for each in recipes):
                    recipes.append(_Recipe(path, rest, body, attributes))
            elif rest[:1] == [":="]:
                self._variables.setdefault(first, rest[1:])
            elif first == "export" and rest[1:2] == [":="]:
                self._variables.setdefault(rest[0], rest[2:])
                self._exported.append(rest[0])
            elif first == "alias" and len(rest) == 3:
                self._aliases[rest[0]] = rest[2]
            elif first == "set" and rest:
                if rest[2:] != ["false"]:
                    self.settings[rest[0]] = rest[2:]
            elif first == "mod" and (name := next((e for e in rest if e != "?"), "")):
                place = named[0] if named else joined(path, "..", name)
                inside = (joined(place, each) for each in ("mod.just", *JUSTFILES))
                self._modules[name] = [place if named else f"{place}.just", *inside]
            elif first == "import" and named and self._files.text(named[0]):
                yield named[0]
            elif tokens[:2] != ["import", "?"]:
                self._unread.append(" ".join(tokens[:3]))
            attributes = []

    def run(self, words: list[str]) -> Iterator[Script]:
        """Each recipe takes as many of the words after its name as it has parameters."""
        caller = Script("", "", "", self.folder)
        for name in self._variables:
            self._variable(name)
        # just works out every variable first, though most have nothing to do with the recipe.
        yield from (caller.but(text=each, may_not_run=True) for each in self._taken_commands())
        yield from (caller.but(unread=each) for each in self._unread)
        if "dotenv-command" in self.settings:
            yield caller.but(unread="set dotenv-command")
        marked = [name for name, found in self.recipes.items() if "default" in found[0].attributes]
        words = words if any(words) else (marked or list(self.recipes))[:1]
        while words:
            name, *words = words
            name = self._aliases.get(name, name)
            head = self.recipes[name][0].head if name in self.recipes else ["*", ":"]
            parameters = head[: head.index(":")]
            count = len(self._bound(parameters, words)[0])
            count = len(words) if {"*", "+"}.intersection(parameters) else count
            yield from self._call(caller, name, words[:count])
            words = words[count:]

    def _call(self, caller: Script, name: str, args: list[str]) -> Iterator[Script]:
        name = self._aliases.get(name, name)
        key = (self._path, name, args)
        return self._calls.of(caller, [name, *args], self.scripts(name, args), once=key)

    def scripts(self, name: str, args: list[str]) -> Iterator[Script]:
        module, *inner = name.split("::", 1)
        if path := next(filter(self._files.text, self._modules.get(module, ())), ""):
            justfile = _Justfile(path, self._files, self._step, self._calls, {})
            justfile._root = self._root
            env = environment({each: self._variable(each) for each in self._exported})
            for each in justfile.run([*inner, *args]):
                yield each.but(env=(*env, *each.env), settings=each.settings + self._other_settings)
        elif name not in self.recipes:
            yield Script("", "", "", self.folder, unread=f"just {name}")
        for recipe in self.recipes.get(name, ()):
            script = Script(recipe.path, f'the "{name}" recipe', "", self._folder_of(recipe), name)
            script = script.but(may_not_run=bool(_SYSTEMS.intersection(recipe.attributes)))
            yield from self._recipe(script, recipe, args)

    def _recipe(self, script: Script, recipe: _Recipe, args: list[str]) -> Iterator[Script]:
        colon = recipe.head.index(":")
        given, exported = self._bound(recipe.head[:colon], args)
        names = [*self._variables, *given] if "export" in self.settings else self._exported
        env = {name: given.get(name) or self._variable(name) for name in names}
        env |= {name: given[name] for name in given if name in exported or name in names}
        env |= {pair[0]: pair[1] for pair in _attributes(recipe, "env") if len(pair) == 2}
        script = script.but(env=environment(env), settings=self._other_settings)
        if "positional-arguments" in (*self.settings, *recipe.attributes):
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

    def _lines(self, script: Script, recipe: _Recipe, given: dict[str, str]) -> Iterator[Script]:
        def value(use: re.Match[str]) -> str:
            return "{{" if use[1] is None else self._reader(tokens_of(use[1]), given).expression()

        def fill(text: str) -> str:
            return filled(text, r"\{\{\{\{|\{\{(.{1,2000}?)\}\}(?!\})", value)

        body = textwrap.dedent(recipe.body).strip()
        if "script" in recipe.attributes or "default-script" in self.settings:
            own = next(_attributes(recipe, "script"), self._setting("script-interpreter"))
            yield script.but(text=fill(body)).run_by(own or ["sh", "-eu"])
        elif body.startswith("#!"):
            yield script.but(text=fill(body)).run_by()
        else:
            for line in re.sub(r"\\\n\s*", "", re.sub(r"(?m)^\s*#.*", "", body)).split("\n"):
                yield script.with_line(fill(line)).run_by(self._setting("shell") or ["sh"])

    def _folder_of(self, recipe: _Recipe) -> str:
        if "no-cd" in (*recipe.attributes, *self.settings):
            return self._step.folder
        folder = self.folder
        own = next(_attributes(recipe, "working-directory"), [])
        for path in (*self._setting("working-directory"), *own):
            folder = folder_from(folder, path)
        return folder

    def _setting(self, name: str) -> list[str]:
        reader = self._reader(self.settings.get(name, []), {})
        reader.takes("[")
        return reader.until("]")

    def _reader(self, tokens: list[str], given: dict[str, str]) -> JustExpression:
        def variable(name: str) -> str:
            return given[name] if name in given else self._variable(name)

        return JustExpression(tokens, variable, self._function)

    def _variable(self, name: str) -> str:
        if name in self._variables and name not in self._values:
            if self._depth == _DEEPEST_VARIABLE:
                return unknown(name, ";")
            self._depth += 1
            self._values[name] = unknown(name)  # in case it names itself
            self._values[name] = self._reader(self._variables[name], {}).expression()
            self._depth -= 1
        return self._values.get(name, unknown(name))

    def _function(self, name: str, args: list[str]) -> str:
        if name == "shell":
            self._commands += args[:1]
        elif name in ("env", "env_var", "env_var_or_default") and args:
            has_dotenv = any(key.startswith("dotenv") for key in self.settings)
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


def _attributes(recipe: _Recipe, name: str) -> Iterator[list[str]]:
    """The values of each attribute of this name that has any."""
    tokens = recipe.attributes
    for at, token in enumerate(tokens):
        if token == name and tokens[at + 1 : at + 2] in (["("], [":"]):
            reader = JustExpression(tokens[at + 2 :], unknown, lambda name, _: unknown(name))
            yield reader.until(")") if tokens[at + 1] == "(" else [reader.value()]
