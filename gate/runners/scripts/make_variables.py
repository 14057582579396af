"""The variables of a Makefile, and what a text becomes once they are filled in."""

from __future__ import annotations

import re

from gate.runners.scripts.filling import LONGEST_VALUE, absolute, unknown

_BUILT_IN = {"MAKE": "make", "RM": "rm -f", "CC": "cc", "CXX": "g++", "AR": "ar"}
_DEEPEST = 12
_MOST_USES = 50_000


class MakeVariables:
    """Values are kept as make writes them, and `expanded` gives a text for the shell."""

    def __init__(self, folder: str, env: dict[str, str], given: dict[str, str]) -> None:
        self._folder, self._given = absolute(folder), given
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
        name, colon, _ = self.expanded(use, depth).partition(":")
        self.used.add(name)
        if name not in self.values:
            return "" if self.is_whole and name != "HOME" else unknown(name)
        value = self.expanded(self.values[name], depth)
        return unknown(name, value) if colon else value

    def _function(self, name: str, written: str, depth: int) -> str:
        text = self.expanded(written, depth)
        if name == "shell" and text.strip() == "pwd":
            return self._folder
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
