"""Prints the changes that `gate diff` found, as text, JSON, Markdown or GitHub annotations."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence

from gate.changes import LEVELS, TestChange
from gate.rules.receipt import detail_of, place_of
from gate.text import one_line, redact

JSON_VERSION = 1
_HEADINGS = {
    "weaker": "The tests check less",
    "changed": "Worth a look",
    "harmless": "The tests check the same or more",
}
_COLOURS = {"weaker": "1;31", "changed": "1;33", "harmless": "32"}
_NOTHING = "No change makes the tests check less or say something else."
_MOST_ROWS = 200


def _summary(changes: Sequence[TestChange]) -> str:
    counts = [(sum(each.level == level for each in changes), level) for level in LEVELS[::-1]]
    return ", ".join(f"{count} {level}" for count, level in counts if count) or _NOTHING


def as_text(changes: Sequence[TestChange], coloured: bool = False) -> str:
    lines = []
    for level in LEVELS[::-1]:
        if rows := [(place_of(e), detail_of(e)) for e in changes if e.level == level]:
            heading = f"{level}: {_HEADINGS[level].lower()}"
            width = min(max(len(place) for place, _ in rows), 60)
            lines.append(f"\x1b[{_COLOURS[level]}m{heading}\x1b[0m" if coloured else heading)
            lines += [f"  {place:{width}}   {detail}" for place, detail in rows]
    return "\n".join([*lines, _summary(changes)])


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


def as_markdown(changes: Sequence[TestChange]) -> str:
    lines = [f"### gate: {_summary(changes)}"]
    if changes:
        lines += ["", "| Class | Where | What |", "|---|---|---|"]
    for each in changes[:_MOST_ROWS]:
        level = f"**{each.level}**" if each.level == "weaker" else each.level
        lines.append(f"| {level} | {as_code(place_of(each))} | {as_code(detail_of(each))} |")
    if left_out := len(changes[_MOST_ROWS:]):
        lines += ["", f"And {left_out} more."]
    return "\n".join(lines)


def _escaped(text: str, characters: str = "%\r\n") -> str:
    return "".join(f"%{ord(each):02X}" if each in characters else each for each in text)


def annotation(command: str, fields: dict[str, str], message: str) -> str:
    texts = {key: _escaped(one_line(text, 1000), "%:,") for key, text in fields.items()}
    named = ",".join(f"{key}={text}" for key, text in texts.items())
    return f"::{command} {named}::{_escaped(message)}"


def as_annotations(changes: Sequence[TestChange]) -> str:
    commands = {"weaker": "error", "changed": "warning", "harmless": "notice"}
    lines = []
    for each in changes:
        fields = {"file": each.path, "line": str(max(each.line, 1))}
        fields["title"] = f"gate: {each.level} ({each.kind})"
        message = detail_of(each, in_full=True)
        message = f"{one_line(each.test)}: {message}" if each.test else message
        lines.append(annotation(commands[each.level], fields, message))
    return "\n".join([*lines, f"gate: {_summary(changes)}"])


FORMATS: dict[str, Callable[[Sequence[TestChange]], str]] = {
    "text": as_text,
    "json": as_json,
    "markdown": as_markdown,
    "github": as_annotations,
}
