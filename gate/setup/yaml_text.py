"""Writes YAML as Prettier would. Lines are given with two spaces for each level."""

from __future__ import annotations

import sys
from collections.abc import Sequence

import yaml

from gate.setup.prettier_style import Style


def scalar(text: str, style: Style) -> str:
    """Return a value on one line, quoted only where it must be."""
    return text if text.isprintable() and _dump(text, None) == text else quoted(text, style)


def quoted(text: str, style: Style) -> str:
    if not text.isprintable():
        return _dump(text, '"')
    # Prettier chooses the quotes that need no escape.
    if '"' in text or "\\" in text:
        return _dump(text, "'")
    return _dump(text, '"' if "'" in text else style.quote)


def _dump(text: str, quote: str | None) -> str:
    item = yaml.safe_dump([text], default_style=quote, allow_unicode=True, width=sys.maxsize)
    return item.removeprefix("- ").rstrip("\n")


def block_list(head: str, values: Sequence[str], style: Style) -> list[str]:
    """One item on each line is the only form that Prettier keeps at every width."""
    margin = " " * (_margin_of(head) + 2)
    return [head, *(f"{margin}- {scalar(value, style)}" for value in values)]


def indented(line: str, style: Style) -> str:
    """YAML has no tabs, so Prettier indents it by the tab's width."""
    return " " * (_margin_of(line) // 2 * style.tab_width) + line.lstrip(" ")


def document(lines: Sequence[str], style: Style) -> str:
    # Before `---`, this comment makes Prettier leave the whole document as it is.
    opening = [] if style.is_certain else ["# prettier-ignore", "---"]
    return "".join(indented(line, style) + style.newline for line in (*opening, *lines))


def _margin_of(line: str) -> int:
    return len(line) - len(line.lstrip(" "))
