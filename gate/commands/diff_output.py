"""Prints the changes that `gate diff` found, as text, JSON, Markdown or GitHub annotations."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence

from gate.changes import LEVELS, TestChange
from gate.paths import joined
from gate.record import Record
from gate.rules.receipt import minor
from gate.rules.receipt.details import path_and_line
from gate.rules.receipt.items import Item, grouped, item_of, items_of
from gate.rules.receipt.layout import lines_of
from gate.text import one_line, redact, without_ci_commands

JSON_VERSION = 1
_HEADINGS = {
    "weaker": "The tests check less",
    "changed": "Worth a look",
    "harmless": "The tests check the same or more",
}
_COLOURS = {"weaker": "1;31", "changed": "1;33", "minor": "33", "harmless": "32"}
_COMMANDS = {"weaker": "error", "changed": "warning", "harmless": "notice"}
_NOTHING = "No change makes the tests check less or say something else."
_MOST_ROWS = 200
_MOST_NAMES = 30
# GitHub shows this many annotations of each severity for a step, and drops the rest.
MOST_ANNOTATIONS = 10


class _Section(Record):
    name: str  # a class, or "minor"
    heading: str
    items: list[Item]


def _sections(changes: Sequence[TestChange]) -> list[_Section]:
    telling, lesser = minor.apart(changes)
    weaker, changed, harmless = (
        _Section(level, heading, items_of([e for e in telling if e.level == level], _MOST_NAMES))
        for level, heading in _HEADINGS.items()
    )
    counted = _Section("minor", minor.counted(lesser).rstrip("."), items_of(lesser, _MOST_NAMES))
    return [each for each in (weaker, changed, counted, harmless) if each.items]


def _summary(changes: Sequence[TestChange]) -> str:
    counts = [(sum(each.level == level for each in changes), level) for level in LEVELS[::-1]]
    return ", ".join(f"{count} {level}" for count, level in counts if count) or _NOTHING


def _text_lines(changes: Sequence[TestChange], coloured: bool = False) -> list[str]:
    lines = []
    for section in _sections(changes):
        heading = f"{section.name}: {section.heading.lower()}"
        lines.append(f"\x1b[{_COLOURS[section.name]}m{heading}\x1b[0m" if coloured else heading)
        lines += lines_of(section.items)
    return lines


def as_text(changes: Sequence[TestChange], coloured: bool = False) -> str:
    return "\n".join([*_text_lines(changes, coloured), _summary(changes)])


def json_rows(changes: Sequence[TestChange]) -> list[dict[str, object]]:
    return [
        {
            "class": each.level,
            "kind": each.kind,
            "path": each.path,
            "line": each.line,
            "test": each.test,
            "before": redact(each.before),
            "after": redact(each.after),
            "why": redact(f"{each.why} ({each.note})" if each.note else each.why),
        }
        for each in changes
    ]


def as_json(changes: Sequence[TestChange]) -> str:
    return json.dumps({"version": JSON_VERSION, "changes": json_rows(changes)}, indent=2)


def as_code(text: str) -> str:
    """Make a table cell in which no link, mention or tag is live."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}".replace("|", "\\|")


def as_table(items: Sequence[Item], heads: tuple[str, str] = ("Where", "What")) -> str:
    rows = [f"| {as_code(each.place)} | {as_code(each.text)} |" for each in items[:_MOST_ROWS]]
    if left_out := len(items[_MOST_ROWS:]):
        rows += ["", f"And {left_out} more."]
    return "\n".join([f"| {' | '.join(heads)} |", "|---|---|", *rows])


def as_markdown(changes: Sequence[TestChange]) -> str:
    parts = [f"### gate: {_summary(changes)}"]
    for section in _sections(changes):
        table = as_table(section.items)
        if section.name in ("minor", "harmless"):
            parts += [f"<details><summary>{section.heading}</summary>", table, "</details>"]
        else:
            parts += [f"**{section.heading}** ({section.name})", table]
    return "\n\n".join(parts)


def _escaped(text: str, characters: str = "%\r\n") -> str:
    return "".join(f"%{ord(each):02X}" if each in characters else each for each in text)


def annotation(command: str, fields: dict[str, str], message: str) -> str:
    texts = {key: _escaped(one_line(text, 1000), "%:,") for key, text in fields.items()}
    named = ",".join(f"{key}={text}" for key, text in texts.items())
    return f"::{command} {named}::{_escaped(message)}"


def groups_to_annotate(changes: Sequence[TestChange], level: str) -> list[list[TestChange]]:
    telling, _ = minor.apart(changes)
    return grouped(each for each in telling if each.level == level)


def annotation_of(group: Sequence[TestChange], folder: str) -> str:
    """`folder` is that of the project, from the top of its repository."""
    first, item = group[0], item_of(group, _MOST_NAMES)
    path, line = path_and_line(first)
    fields = {"file": joined(folder, path), "line": str(max(line, 1))}
    fields["title"] = f"gate: {first.level} ({first.kind})"
    subject = redact(one_line(first.test)) + (f" and {item.more} more" if item.more else "")
    message = f"{subject.strip()}: {item.text}".removeprefix(": ")
    return annotation(_COMMANDS[first.level], fields, message)


def as_annotations(changes: Sequence[TestChange], folder: str = "") -> str:
    """What gets no annotation is listed in the log."""
    groups = [
        g for level in _HEADINGS for g in groups_to_annotate(changes, level)[:MOST_ANNOTATIONS]
    ]
    annotated = {id(each) for group in groups for each in group}
    rest = _text_lines([each for each in changes if id(each) not in annotated])
    lines = [annotation_of(group, folder) for group in groups]
    return "\n".join([*lines, *map(without_ci_commands, rest), f"gate: {_summary(changes)}"])


FORMATS: dict[str, Callable[[Sequence[TestChange]], str]] = {
    "text": as_text,
    "json": as_json,
    "markdown": as_markdown,
    "github": as_annotations,
}
