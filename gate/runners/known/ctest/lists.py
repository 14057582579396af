"""Works out which tests a project's CMake files register, without running CMake.

It follows variables, loops, functions and subdirectories. Where it cannot decide a condition, it
takes every branch.
"""

from __future__ import annotations

import re

from gate.paths import joined
from gate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.settings.files import FileTree

    Command = tuple[str, list[str]]  # its name in lower case, and its arguments as written

_TOKEN = r'#\[(=*)\[(?s:.*?)\]\1\]|#[^\n]*|"(?:[^"\\]|\\(?s:.))*+"|[()]|[^\s()#"]+'
_FALSE = ("", "0", "OFF", "NO", "FALSE", "N", "IGNORE")
_BLOCKS = ("if", "foreach", "function", "macro", "while")
_MOST_COMMANDS = 50_000
_MOST_VALUES = 2000
_LONGEST_VALUE = 20_000
_DEEPEST = 40
_NO_REGISTRATION = r"enable_testing|[gs]et_.*|ctest_.*"


class ListedTest(Record):
    command: list[str]
    is_sure: bool  # False if it stands in a branch that may not be taken
    properties: dict[str, str] = {}


class CmakeBuild(Record):
    tests: dict[str, ListedTest] = {}
    sources: dict[str, list[str]] = {}  # of each program
    options: list[str] = []  # those that switch tests on, and are off unless they are asked for
    files: list[str] = []  # those that were read
    is_enabled: bool = False

    def sources_of(self, test: str) -> set[str]:
        words = (
            word for each in self.tests[test].command for word in re.findall(r"[\w.+-]+", each)
        )
        return {path for word in words for path in self.sources.get(word, ())}


def read_lists(folder: str, files: FileTree, defined: dict[str, str] | None = None) -> CmakeBuild:
    reader = _ListsReader(files)
    reader.run_file(joined(folder, "CMakeLists.txt"), _CmakeScope(folder, dict(defined or {})))
    return reader.build if reader.build.is_enabled else reader.build.but(tests={})


class _CmakeScope(Record):
    folder: str
    variables: dict[str, str]
    is_sure: bool = True
    depth: int = 0

    def deeper(self, **changes: object) -> _CmakeScope:
        return self.but(depth=self.depth + 1, **changes)

    def expanded(self, written: list[str]) -> list[str]:
        """A variable that gate does not know stays as it is written."""
        words: list[str] = []
        for word in written:
            text = re.sub(r"\$\{(\w+)\}", self._value_of, word[:_LONGEST_VALUE])
            words += [text[1:-1]] if word.startswith('"') else filter(None, text.split(";"))
        return [word[:_LONGEST_VALUE] for word in words[:_MOST_VALUES]]

    def _value_of(self, reference: re.Match[str]) -> str:
        return self.variables.get(reference[1], reference[0])[:_LONGEST_VALUE]

    def path_of(self, word: str) -> str:
        if re.match(r"\$\{(?:CMAKE|PROJECT)_SOURCE_DIR\}", word):
            return joined(self.variables.get("(top)", ""), "." + word.partition("}")[2])
        return joined(self.folder, re.sub(r"^\$\{CMAKE_CURRENT_\w+_DIR\}", ".", word))


def _commands(text: str) -> list[Command]:
    found: list[Command] = []
    name, depth = "", 0
    for token in (each[0] for each in re.finditer(_TOKEN, text) if each[0][0] != "#"):
        if token == "(" and not depth:
            found.append((name.lower(), []))
        elif depth > (token == ")"):
            found[-1][1].append(token)
        name, depth = token, max(depth + (token == "(") - (token == ")"), 0)
    return found


def _branches(
    commands: list[Command], start: int
) -> tuple[list[tuple[Command, list[Command]]], int]:
    """The arms of the block that begins at `start`, each with its heading, and where it ends."""
    arms: list[tuple[Command, list[Command]]] = [(commands[start], [])]
    depth = 0
    for at in range(start + 1, len(commands)):
        name = commands[at][0]
        depth += (name in _BLOCKS) - (name.startswith("end") and name[3:] in _BLOCKS)
        if depth < 0:
            return arms, at
        if not depth and name in ("else", "elseif"):
            arms.append((commands[at], []))
        else:
            arms[-1][1].append(commands[at])
    return arms, len(commands)


def _truth(words: list[str], variables: dict[str, str]) -> bool | None:
    """None if it depends on what gate does not know."""
    for operator, deciding in (("OR", True), ("AND", False)):
        if operator in words[:100] and "(" not in words:
            at = words.index(operator)
            sides = {_truth(words[:at], variables), _truth(words[at + 1 : 100], variables)}
            return deciding if deciding in sides else None if None in sides else not deciding
    if words[:1] == ["NOT"] and words[1:2] != ["NOT"]:
        inner = _truth(words[1:], variables)
        return None if inner is None else not inner
    value = variables.get(words[0], words[0]).upper() if len(words) == 1 else "?"
    if value in _FALSE:
        return False
    return True if value in ("1", "ON", "YES", "TRUE", "Y") else None


class _ListsReader:
    def __init__(self, files: FileTree) -> None:
        self.files, self.build = files, CmakeBuild()
        self._functions: dict[str, tuple[list[str], list[Command]]] = {}
        self._count = 0

    def run_file(self, path: str, scope: _CmakeScope) -> None:
        scope.variables.setdefault("(top)", scope.folder)
        if text := self.files.text(path):
            self.build.files.append(path)
            self._run(_commands(text), scope)

    def _run(self, commands: list[Command], scope: _CmakeScope) -> bool:
        """Says whether it surely met a `return`."""
        at = 0
        while at < len(commands) and scope.depth < _DEEPEST and self._count < _MOST_COMMANDS:
            name, written = commands[at]
            self._count += 1
            if name in _BLOCKS:
                arms, at = _branches(commands, at)
                if self._run_block(name, arms, scope):
                    return True
            elif name == "return":
                return True
            elif args := scope.expanded(written):
                self._run_command(name, args, scope)
            self.build.is_enabled |= name == "enable_testing"
            at += 1
        return False

    def _run_block(
        self, name: str, arms: list[tuple[Command, list[Command]]], scope: _CmakeScope
    ) -> bool:
        (_, written), body = arms[0]
        first, *rest = scope.expanded(written) or [""]
        if name in ("function", "macro"):
            self._functions[first.lower()] = rest, body
        elif name == "foreach":
            if rest[:2] == ["IN", "LISTS"]:
                rest = scope.expanded([f"${{{each}}}" for each in rest[2:]])
            for item in (each for each in rest if each not in ("IN", "ITEMS")):
                self._count += 1
                scope.variables[first] = item
                self._run(body, scope.deeper())
        else:
            is_sure = True
            for (heading, condition), body in arms:
                truth = heading == "else" or _truth(scope.expanded(condition), scope.variables)
                is_sure &= truth is not None
                if truth is not False:
                    has_returned = self._run(body, scope.deeper(is_sure=scope.is_sure and is_sure))
                    if truth:
                        return has_returned and is_sure
        return False

    def _run_command(self, name: str, args: list[str], scope: _CmakeScope) -> None:
        first, *rest = args
        if name in self._functions:
            self._call(name, args, scope)
        elif name == "add_subdirectory":
            inner = scope.deeper(folder=scope.path_of(first), variables=dict(scope.variables))
            self.run_file(joined(inner.folder, "CMakeLists.txt"), inner)
        elif name == "include" and first == "CTest":
            is_on = scope.variables.setdefault("BUILD_TESTING", "ON").upper() not in _FALSE
            self.build.is_enabled |= is_on
        elif name == "include":
            paths = (
                scope.path_of(first),
                scope.path_of(f"${{CMAKE_SOURCE_DIR}}/cmake/{first}.cmake"),
            )
            self.run_file(next(filter(self.files.text, paths), paths[0]), scope.deeper())
        elif name in ("add_executable", "target_sources"):
            self.build.sources.setdefault(first, []).extend(map(scope.path_of, rest))
        elif name == "set_tests_properties" or (name, first) == ("set_property", "TEST"):
            self._set_properties(args, scope)
        elif name in ("set", "option", "list"):
            self._assign(name, args, scope)
        elif "test" in name and not re.fullmatch(_NO_REGISTRATION, name):
            self._register(name, args, scope)

    def _call(self, name: str, args: list[str], scope: _CmakeScope) -> None:
        parameters, body = self._functions[name]
        given = dict(zip(parameters, args, strict=False))
        given |= {f"ARGV{at}": word for at, word in enumerate(args)}
        given |= {"ARGN": ";".join(args[len(parameters) :]), "ARGV": ";".join(args)}
        known = set(self.build.tests)
        self._run(body, scope.deeper(variables=scope.variables | given))
        # A function may work a test's name out in a way that gate does not follow.
        for test in [each for each in self.build.tests if each not in known and "${" in each]:
            own = " ".join(args[:2] if args[0].isupper() else args[:1])
            self.build.tests[f"{name}({own})"] = self.build.tests.pop(test)

    def _assign(self, name: str, args: list[str], scope: _CmakeScope) -> None:
        first, *rest = args
        variables = scope.variables
        if name == "option":
            value = variables.setdefault(first, "".join(rest[1:2]) or "OFF")
            is_for_tests = re.search(r"(?i)test(?:s|ing)?$", first)
            if is_for_tests and value.upper() in _FALSE and first not in self.build.options:
                self.build.options.append(first)
        elif name == "set" and "CACHE" in rest:
            if "FORCE" in rest or first not in variables:
                variables[first] = ";".join(rest[: rest.index("CACHE")])
        elif name == "set":
            # In a branch that may not be taken, a switch has no sure value from then on.
            is_switch = _truth(rest, {}) is not None
            variables[first] = "?" if is_switch and not scope.is_sure else ";".join(rest)
        elif rest and first in ("APPEND", "REMOVE_ITEM"):
            target, *items = rest
            held = [each for each in variables.get(target, "").split(";") if each]
            kept = held + items if first == "APPEND" else [e for e in held if e not in items]
            variables[target] = ";".join(kept)

    def _register(self, name: str, args: list[str], scope: _CmakeScope) -> None:
        """Any other command with `test` in its name is a framework's, as `catch_discover_tests`."""
        title, *command = args[1:] if args[0] in ("NAME", "TARGET") and args[1:] else args
        if name != "add_test":
            self.build.sources.setdefault(title, []).extend(map(scope.path_of, command))
            title, command = f"{name}({title})", [title, *command]
        command = [word for word in command if word != "COMMAND"]
        is_sure = scope.is_sure or title in self.build.tests
        self.build.tests[title] = ListedTest(command, is_sure)

    def _set_properties(self, args: list[str], scope: _CmakeScope) -> None:
        at = next((at for at, e in enumerate(args) if e in ("PROPERTIES", "PROPERTY")), len(args))
        pairs = zip(args[at + 1 :: 2], args[at + 2 :: 2], strict=False)
        given = {key: value if scope.is_sure else "?" for key, value in pairs}
        for test in filter(self.build.tests.__contains__, args[:at]):
            self.build.tests[test].properties |= given


def is_on(value: str) -> bool | None:
    return _truth([value], {})
