"""The variables of a Makefile, and what a text becomes once they are filled in."""

from __future__ import annotations

import posixpath
import re
from fnmatch import fnmatchcase

from gate.runners.scripts.filling import LONGEST_VALUE, absolute, unknown
from gate.runners.scripts.make_functions import FUNCTIONS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.settings.files import FileTree

_BUILT_IN = {"MAKE": "make", "RM": "rm -f", "CC": "cc", "CXX": "g++", "AR": "ar"}
_DEEPEST = 12
_MOST_USES = 50_000
_MOST_MATCHES = 50


class MakeVariables:
    """Values are kept as make writes them, and `expanded` gives a text for the shell."""

    def __init__(
        self, folder: str, files: FileTree, env: dict[str, str], given: dict[str, str]
    ) -> None:
        self._folder, self._files, self._given = absolute(folder), files, given
        inherited = {name: value.replace("$", "$$") for name, value in env.items()}
        self.values = _BUILT_IN | inherited | dict.fromkeys(("CURDIR", "PWD"), self._folder) | given
        self.is_whole = True  # Otherwise a file that gate has not read may set any variable.
        self.doubtful: set[str] = set()  # those that are set within an `ifeq` or an `ifdef`
        # What the texts have done so far. The caller empties these.
        self.used: set[str] = set()
        self.commands: list[str] = []
        self.unread: list[str] = []
        self._uses = 0

    def assign(self, name: str, kind: str, value: str, overrides: bool = False) -> None:
        """`kind` is what stands before the `=`."""
        if kind == "!":
            kind, value = ":", f"$(shell {value})"
        if kind.startswith(":"):
            self.used = set()
            value = self.expanded(value).replace("$", "$$")
            if self.used & self.doubtful:
                self.doubtful.add(name)
        elif kind == "+":
            value = f"{self.values.get(name, '')} {value}".strip()[: LONGEST_VALUE + 1]
        is_kept = name in self._given and not overrides
        if not is_kept and (kind != "?" or name not in self.values):
            self.values[name] = value

    def expanded(self, text: str, depth: int = 0) -> str:
        result, at = "", 0
        while (start := text.find("$", at)) >= 0 and len(result) <= LONGEST_VALUE:
            end = _end_of_use(text, start)
            use = text[start + 1 : end]
            value = "$" if use == "$" else self._value(use[1:-1] or use, depth + 1)
            result, at = result + text[at:start] + value, end
        result += text[at:]
        return (
            result if len(result) <= LONGEST_VALUE else result[:LONGEST_VALUE] + unknown("_", ";")
        )

    def _value(self, use: str, depth: int) -> str:
        self._uses += 1
        if depth > _DEEPEST or self._uses > _MOST_USES:
            return unknown("_", ";")
        function, *rest = use.split(None, 1) or [""]
        if rest:
            return self._function(function, rest[0], depth)
        name, colon, change = self.expanded(use, depth).partition(":")
        self.used.add(name)
        if name not in self.values:
            return "" if self.is_whole and name != "HOME" else unknown(name)
        value = self.expanded(self.values[name], depth)
        if not colon:
            return value
        old, _, new = change.partition("=")
        start = "" if "%" in old else "%"
        return _applied("patsubst", [start + old, start + new, value])

    def _function(self, name: str, written: str, depth: int) -> str:
        if name == "foreach":
            return self._foreach(*_arguments(written, 3), depth=depth)
        if name == "if":
            return self._if(*_arguments(written, 3), depth=depth)
        if name in FUNCTIONS:
            count, _ = FUNCTIONS[name]
            args = [self.expanded(each, depth) for each in _arguments(written, count)]
            return _applied(name, args)
        text = self.expanded(written, depth)
        if name == "wildcard":
            return self._wildcard(text)
        if name in ("abspath", "realpath") and "$" not in text:
            return " ".join(map(self._whole_path, text.split()))
        if name == "shell" and text.strip() == "pwd":
            return self._folder
        if name == "shell" and (found := re.fullmatch(r"(?:which|command -v) ([\w.-]+)", text)):
            return found[1]
        if name == "shell":
            self.commands.append(text)
            return unknown(name)
        if name == "call":
            called, *args = (each.replace("$", "$$") for each in text.split(","))
            outer = self.values
            self.values = outer | {str(at): each for at, each in enumerate(args, 1)}
            text, self.values = self._value(called.strip(), depth + 1), outer
            return text
        if name in ("eval", "file", "guile"):
            self.unread.append(f"$({name} {written})")
        if name in ("info", "warning", "error", "eval"):
            return ""
        return text.strip() if name == "strip" else unknown(name, text)

    def _foreach(self, name: str, words: str, body: str, *, depth: int) -> str:
        """For a list that is not known, the body still shows what would run."""
        listed, outer = self.expanded(words, depth), self.values
        results, room = [], LONGEST_VALUE
        for word in [unknown(name, listed)] if "$" in listed else listed.split():
            self.values = outer | {name.strip(): word.replace("$", "$$")}
            results.append(self.expanded(body, depth))
            if (room := room - len(results[-1]) - 1) < 0:
                break
        self.values = outer
        return " ".join(results)

    def _if(self, condition: str, then: str, otherwise: str, *, depth: int) -> str:
        """The environment may turn the condition, so no command may hide in either branch."""
        given = self.expanded(condition, depth)
        then, otherwise = self.expanded(then, depth), self.expanded(otherwise, depth)
        if "$" in given or re.search(r"[;&|`>\n]|\$\(", then + otherwise):
            return unknown("if", then + otherwise)
        return then if given.strip() else otherwise

    def _wildcard(self, patterns: str) -> str:
        """gate sees no ignored file, so a pattern with no match may still have one."""
        found = []
        for pattern in patterns.split():
            whole, depth = self._whole_path(pattern), pattern.count("/") + 1
            paths = (absolute(path) for path in self._files.paths())
            own = [p for p in paths if p.count("/") == whole.count("/") and fnmatchcase(p, whole)]
            if not 0 < len(own) <= _MOST_MATCHES or re.search(r"(?:^|/)\.\.?/|^/", pattern):
                return unknown("wildcard")
            found += sorted("/".join(path.split("/")[-depth:]) for path in own)
        return " ".join(found)

    def _whole_path(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self._folder, path))


def _applied(name: str, args: list[str]) -> str:
    _, function = FUNCTIONS[name]
    text = " ".join(args)
    # Each place in one argument may be given the whole of another.
    is_too_long = len(args[-1]) * len("".join(args[:-1])) > 100 * LONGEST_VALUE
    return unknown(name, text) if "$" in text or is_too_long else " ".join(function(*args))


def _arguments(written: str, count: int) -> list[str]:
    """Exactly so many. The last one keeps its commas, as do brackets."""
    found: list[str] = []
    start = depth = 0
    for mark in re.finditer(r"[(){},]", written):
        if mark[0] != ",":
            depth += 1 if mark[0] in "({" else -1
        elif not depth and len(found) < count - 1:
            found.append(written[start : mark.start()])
            start = mark.end()
    return [*found, written[start:], *[""] * (count - len(found) - 1)]


def _end_of_use(text: str, start: int) -> int:
    brackets = {"(": r"[()]", "{": r"[{}]"}.get(text[start + 1 : start + 2])
    if not brackets:
        return start + 2
    depth = 0
    for bracket in re.compile(brackets).finditer(text, start):
        depth += 1 if bracket[0] in "({" else -1
        if not depth:
            return bracket.end()
    return len(text)
