"""Shows diagnostics to people, to programs and to GitHub."""

from __future__ import annotations

import contextlib
import json
import os
import unicodedata
from collections import Counter

from gate.policy.diagnostic import Diagnostic
from gate.policy.load import read_file
from gate.policy.syntax import lines_of
from gate.text import one_line, plain

_COLOURS = {"error": "1;31", "warning": "1;33", "place": "1", "margin": "2"}
_WIDTH = 120


def as_json(diagnostics: list[Diagnostic]) -> str:
    return json.dumps([each.but(file=_shown(each.file)).fields() for each in diagnostics], indent=2)


def as_annotations(diagnostics: list[Diagnostic]) -> str:
    """GitHub's workflow commands."""
    return "".join(
        f"::{each.severity} file={_escaped(_shown(each.file), '%:,')},line={each.line},"
        f"col={each.column},title={each.code}::{_escaped(each.advice(), '%')}\n"
        for each in diagnostics
    )


def as_text(diagnostics: list[Diagnostic], colour: bool) -> str:
    def painted(text: str, role: str) -> str:
        return f"\x1b[{_COLOURS[role]}m{text}\x1b[0m" if colour else text

    sources = {file: _lines(file) for file in {each.file for each in diagnostics}}
    shown = []
    for each in diagnostics:
        place = painted(f"{_shown(each.file)}:{each.line}:{each.column}:", "place")
        severity = painted(f"{each.severity}:", each.severity)
        shown.append(f"{place} {severity} {each.advice()} ({each.code})")
        line = "".join(sources[each.file][each.line - 1 : each.line])
        if line.strip():
            text, indent = _excerpt(line, each.column)
            shown.append(f"{painted(f'{each.line:5} |', 'margin')} {text}")
            shown.append(f"{painted('      |', 'margin')} {indent}{painted('^', each.severity)}")
    counts = sorted(Counter(each.severity for each in diagnostics).items())
    total = ", ".join(f"{count} {kind}s" if count > 1 else f"1 {kind}" for kind, count in counts)
    return "\n".join([*shown, total or "No problems found."])


def _lines(file: str) -> list[str]:
    try:
        return lines_of(read_file(file) or b"")
    except OSError:
        return []


def _excerpt(line: str, column: int) -> tuple[str, str]:
    """The part of a line around a column, and the spaces that reach that column on a terminal."""
    start = column - _WIDTH // 2 if column > _WIDTH else 0
    line = line.replace("\t", " ")
    before = plain(line[start : column - 1])
    return plain(line[start : start + _WIDTH]).rstrip(), " " * sum(map(_cells, before))


def _cells(character: str) -> int:
    if unicodedata.combining(character):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def _shown(file: str) -> str:
    # On Windows, no relative path leads to another drive.
    with contextlib.suppress(ValueError):
        file = min(os.path.relpath(file), file, key=len)
    return one_line(file, 1000)


def _escaped(text: str, characters: str) -> str:
    return text.translate({ord(each): f"%{ord(each):02X}" for each in characters})
