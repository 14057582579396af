"""Fits items and sentences into the columns of a terminal."""

from __future__ import annotations

import re
from unicodedata import east_asian_width

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gate.rules.receipt.items import Item

COLUMNS = 120
_INDENT, _GUTTER, _HANGING = "  ", "   ", "      "
_WIDEST_COLUMN = 60
_SHORTEST_NAME = 32
_ARROW, _SENTENCE, _CLAUSE = r"(?=-> )", r"(?<=[.;] )", r"(?<=: )|(?<= )(?=\()"
_COMMA, _WORD, _LETTER = r"(?<=, )", r"(?<= )", r"(?<=.)"
# A line is broken at the first of these that serves. Outside an item, a word may be a path.
_BREAKS_IN_ITEMS = (_ARROW, _SENTENCE, _CLAUSE, _COMMA, _WORD, _LETTER)
_BREAKS_IN_PROSE = (_SENTENCE, _CLAUSE, _ARROW, _COMMA, _WORD)


def columns(text: str) -> int:
    return len(text) + sum(east_asian_width(each) in "WF" for each in text if each > "\u10ff")


def lines_of(items: Sequence[Item]) -> list[str]:
    """Each item has one line if its place can be shortened enough, and else it is wrapped."""
    rows = [_row(item) for item in items]
    beside = [(place, detail) for place, detail in rows if _spare(place, detail) >= 0]
    widest = min([_WIDEST_COLUMN, *(_spare("", detail) for _, detail in beside)])
    width = max((columns(place) for place, _ in beside if columns(place) <= widest), default=0)
    lines = []
    for place, detail in rows:
        if _spare(place, detail) >= 0:
            lines.append(f"{_INDENT}{place}{' ' * (width - columns(place))}{_GUTTER}{detail}")
        else:
            lines += [_INDENT + place, *wrapped(detail, _HANGING)]
    return lines


def _spare(place: str, detail: str) -> int:
    return COLUMNS - columns(_INDENT + place + _GUTTER + detail)


def _row(item: Item) -> tuple[str, str]:
    detail = f"{item.detail}{_GUTTER}({item.aside})" if item.aside else item.detail
    beside = _with_short_path(item, _spare("", detail)).place
    if _spare(beside, detail) >= 0:
        return beside, detail
    room = COLUMNS - len(_INDENT)
    alone = _with_short_name(_with_short_path(item, room), room)
    return _ending_within(alone.place, room), item.text


def _with_short_path(item: Item, room: int) -> Item:
    """It loses its first folders."""
    parts = item.path.split("/")
    while parts[1:] and parts[:-1] != ["..."] and columns("/".join(parts) + item.after_path) > room:
        parts = ["...", *parts[2 if parts[0] == "..." else 1 :]]
    return item.but(path=min(item.path, "/".join(parts), key=len))


def _with_short_name(item: Item, room: int) -> Item:
    name_room = max(columns(item.name) + room - columns(item.place), _SHORTEST_NAME)
    if columns(item.name) <= name_room:
        return item
    return item.but(name=_start_within(item.name, name_room - 3).rstrip() + "...")


def _start_within(text: str, room: int) -> str:
    text = text[:room]
    while columns(text) > room:
        text = text[:-1]
    return text


def _ending_within(text: str, room: int) -> str:
    return text if columns(text) <= room else "..." + _start_within(text[::-1], room - 3)[::-1]


def wrapped(text: str, indent: str = "") -> list[str]:
    """Only an item is indented."""
    room, lines = COLUMNS - len(indent), [""]
    for part in _parts(text, room, _BREAKS_IN_ITEMS if indent else _BREAKS_IN_PROSE):
        if lines[-1] and columns((lines[-1] + part).rstrip()) > room:
            lines.append("")
        lines[-1] += part
    return [indent + line.strip() for line in lines if line.strip()]


def _parts(text: str, room: int, breaks: Sequence[str]) -> Iterator[str]:
    if columns(text.rstrip()) <= room or not breaks:
        yield text
        return
    for part in _split(text, breaks[0], room):
        yield from _parts(part, room, breaks[1:])


def _split(text: str, pattern: str, room: int) -> list[str]:
    """A command in backquotes stays in one piece, so that it can be copied."""
    commands = [range(*found.span()) for found in re.finditer(rf"`[^`]{{1,{room // 2}}}`", text)]
    places = (found.start() for found in re.finditer(pattern, text))
    cuts = [at for at in places if not any(at in span[1:] for span in commands)]
    return [text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]


def fitted(message: str) -> str:
    """Wrap each line but the indented ones, which are items or are there to be copied."""
    lines = []
    for line in message.split("\n"):
        lines += [line] if line.startswith(" ") or columns(line) <= COLUMNS else wrapped(line)
    return "\n".join(lines)
