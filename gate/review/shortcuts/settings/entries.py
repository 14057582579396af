"""A tool's settings as a flat list, the same from any of its files and from its command line."""

from __future__ import annotations

import re

from gate.record import Record
from gate.settings.formats import data_of, format_of
from gate.settings.values import ELSEWHERE, array, as_written, table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

# A table in a list applies to what these keys name, as one of ESLint's blocks or mypy's overrides.
_SCOPE_KEYS = ("files", "includes", "module", "path", "text", "source", "root", "id")
_LEVEL_FLAGS = {"allow": "-A --allow", "warn": "-W --warn", "deny": "-D --deny"}


class Entry(Record):
    key: str  # dotted
    scope: str  # the files or modules that it applies to, or "" for all
    value: Any


def nested_data(path: str, text: str) -> Any:
    """INI sections are nested as in pyproject.toml, so that settings can move between files."""
    data = data_of(path, text)
    if format_of(path) != "ini":
        return data
    nested: dict[str, Any] = {}
    for section, values in data.items():
        if section.startswith("mypy-"):
            override = {"module": section.removeprefix("mypy-").split(","), **values}
            section, values = "mypy", {"overrides": [*array(nested, "mypy", "overrides"), override]}
        place = nested
        for part in section.split(":"):
            place[part] = table(place, part)
            place = place[part]
        place.update(values)
    return nested


def entries_of(data: Any, key: str = "", scope: str = "") -> Iterator[Entry]:
    if isinstance(data, list):
        yield from _of_list(data, key, scope)
    elif not isinstance(data, dict):
        yield Entry(key, scope, _plain(data))
    for name, value in table(data).items():
        if name == "addopts":
            yield from option_entries(" ".join(map(str, array(value))).split())
        elif name != ELSEWHERE:
            yield from entries_of(value, f"{key}.{name}" if key else str(name), scope)


def _of_list(items: list[Any], key: str, scope: str) -> Iterator[Entry]:
    tables = [item for item in items if isinstance(item, dict)]
    # ESLint writes a rule as its severity and then its options, which may be tables.
    if not tables or (items[0] is not tables[0] and re.search(r"(?:^|\.)rules\.", key)):
        yield Entry(key or "extends", scope, list(map(_plain, items)))
        return
    names = [as_written(item) for item in items if isinstance(item, str)]
    names += [item["id"] for item in tables if "id" in item and item.get("stages") != ["manual"]]
    yield Entry(key or "extends", scope, names)
    for item in tables:
        places = [str(_plain(place)) for name in _SCOPE_KEYS for place in array(item, name)]
        rest = {name: value for name, value in item.items() if name not in _SCOPE_KEYS}
        yield from entries_of(rest, key, ", ".join(places) or scope)


def _plain(value: Any) -> Any:
    return as_written(value) if isinstance(value, str) else value


def option_entries(words: Sequence[str]) -> Iterator[Entry]:
    """A command's long options, which most tools name as they name their settings."""
    for word, following in zip(words, [*words[1:], "-"], strict=False):
        name, equals, value = word.removeprefix("--").partition("=")
        has_value = not following.startswith("-")
        level = next((level for level, flags in _LEVEL_FLAGS.items() if word in flags.split()), "")
        if level and has_value:
            yield Entry(f"clippy.{following.rpartition(':')[2]}", "", level)
        elif word == "--rule":
            rule, _, level = following.strip("{} ").rpartition(":")
            yield Entry("rules." + rule.strip("\"' "), "", level.strip("\"' "))
        elif word.startswith("--") and name:
            given = following if has_value else True
            yield Entry(name, "", value if equals else given)
