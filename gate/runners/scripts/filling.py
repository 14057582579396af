"""Turns the values of a task file into a shell's text. Whatever is not known holds a `$`."""

from __future__ import annotations

import re
import shlex

from gate.paths import joined
from gate.shell.programs.table import TOP

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from typing import Any

LONGEST_VALUE = 10_000


def absolute(folder: str) -> str:
    """What a variable such as `{root}` stands for."""
    return folder if folder.startswith("/") else f"{TOP}/{folder}".rstrip("/")


def folder_from(base: str, path: str) -> str:
    return joined(f".{path.removeprefix(TOP)}") if path.startswith(TOP) else joined(base, path)


def unknown(name: str, source: str = "") -> str:
    """If the `source` that gate could not fill in may hold commands, it stands as a program."""
    variable = "${" + re.sub(r"\W+", "_", name) + "}"
    return f"$({variable})" if re.search(r"[;&|`\n]|\$\(", source) else variable


def filled(text: str, pattern: str, value: Callable[[re.Match[str]], str]) -> str:
    """Values that hold each other grow without end, so the end of a long text is not known."""
    room = LONGEST_VALUE

    def bounded(use: re.Match[str]) -> str:
        nonlocal room
        found = value(use) if room > 0 else ""
        room -= len(found)
        return found if room > 0 else unknown("_", ";")

    rest = unknown("_", ";") if len(text) > LONGEST_VALUE else ""
    return re.sub(pattern, bounded, text[:LONGEST_VALUE]) + rest


def plain(value: Any) -> str:
    """A number or a truth value, as a program is given it."""
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


def words_of(line: str) -> list[str]:
    try:
        return shlex.split(line)
    except ValueError:  # a quote is left open
        return [unknown("_"), line]


def command_of(words: Iterable[str]) -> str:
    """For a program that is started with no shell, but with its variables filled in."""
    return " ".join(
        '"' + re.sub(r'["`\\]|\$(?=\()', r"\\\g<0>", word) + '"'
        if "$" in word
        else shlex.quote(word)
        for word in words
    )


def with_args(text: str, args: Iterable[str]) -> str:
    return f"{text.rstrip()} {shlex.join(args)}".rstrip()


def variables_of(env: Iterable[str]) -> dict[str, str]:
    return {name: value for name, _, value in (each.partition("=") for each in env)}


def environment(variables: Mapping[Any, str]) -> tuple[str, ...]:
    named = (f"{name}={value}" for name, value in variables.items())
    return tuple(each for each in named if each.partition("=")[0].isidentifier())


def other_settings(settings: Mapping[Any, Any], known: str) -> str:
    """The keys that are not among the `known` ones may bear on a task in any way."""
    names = known.split()
    return "".join(f"{key} = {value}\n" for key, value in settings.items() if key not in names)
