"""Keeps a construct that a grammar lacks from hiding anything but itself.

Every grammar lags behind its language, and tree-sitter's own recovery often swallows the lines
around what it cannot read. So the smallest piece at fault is replaced by a name that spells it, and
the file is parsed again.
"""

from __future__ import annotations

import re
from itertools import islice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from tree_sitter import Node as Raw
    from tree_sitter import Parser, Tree

_PREFIX = "unread__"
_CLOSING = dict(zip(b"([{<", b")]}>", strict=True))
# A text in quotes, an arrow, or else a bracket.
_TOKENS = rb""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[-=]>|([][(){}<>])"""
_MOST_ATTEMPTS = 600
_MOST_SUSPECT_LINES = 40
_MOST_LINES_ABOVE = 10
_LONGEST_LINE = 500


def spelt_by(name: str) -> str | None:
    """The source that a name stands in for, or None if it is an ordinary name."""
    if not name.startswith(_PREFIX) or not re.fullmatch(r"(?:[0-9a-f]{2})+", name[len(_PREFIX) :]):
        return None
    return bytes.fromhex(name.removeprefix(_PREFIX)).decode(errors="replace")


class Mending:
    """A file, and its tree with some pieces replaced."""

    def __init__(self, parser: Parser, source: bytes, tree: Tree, unread: tuple[str, ...]) -> None:
        self._parser, self.source, self.tree, self.unread = parser, source, tree, unread
        self.errors = list(_errors_in(tree.root_node))

    def mended(self) -> Mending | None:
        """The file with no error left, or None if it is broken, as by a bracket that is missing."""
        current, attempts = self, 0
        while current.errors:
            best = current
            for row, start, end in islice(current._suspects(), _MOST_ATTEMPTS - attempts):
                attempts += 1
                attempt = current._without(row, start, end)
                if attempt._is_sound_through(max(row, current.errors[0].start_point.row)):
                    best = attempt
                    break
                if attempt._lines_lost() < best._lines_lost():
                    best = attempt
            if best is current:
                return None
            current = best
        return current

    def _is_sound_through(self, row: int) -> bool:
        return not self.errors or self.errors[0].start_point.row > row

    def _lines_lost(self) -> int:
        return sum(len(_rows_of(error)) for error in self.errors)

    def _suspects(self) -> Iterator[tuple[int, int, int]]:
        """The row, first byte and end of each piece that may have caused the first error."""
        error = self.errors[0]
        # A large error holds smaller ones, and those lie nearest to its cause.
        inner = [each for child in error.children for each in _errors_in(child)]
        rows = [row for each in (*inner, error) for row in _rows_of(each)]
        # A construct that is misread may cause an error only in the lines that continue it.
        first = error.start_point.row
        above = range(first - 1, max(first - 1 - _MOST_LINES_ABOVE, -1), -1)
        lines = self.source.split(b"\n")
        for row in (*islice(dict.fromkeys(rows), _MOST_SUSPECT_LINES), *above):
            offset = sum(map(len, lines[:row])) + row
            for start, end in _pieces_of(lines[row]):
                yield row, offset + start, offset + end

    def _without(self, row: int, start: int, end: int) -> Mending:
        piece = self.source[start:end]
        name = f"{_PREFIX}{piece.hex()}".encode()
        column = start - self.source.rfind(b"\n", 0, start) - 1
        # Told what has changed, tree-sitter parses only that part again.
        old_tree = self.tree.copy()
        points = [(row, column + length) for length in (0, len(piece), len(name))]
        old_tree.edit(start, end, start + len(name), *points)
        source = self.source[:start] + name + self.source[end:]
        unread = (*self.unread, piece.decode(errors="replace"))
        return Mending(self._parser, source, self._parser.parse(source, old_tree), unread)


def _errors_in(raw: Raw) -> Iterator[Raw]:
    """The outermost errors, in the order of the source."""
    pending = [raw]
    while pending:
        each = pending.pop()
        if not each.has_error:
            continue
        faulty = [child for child in each.children if child.has_error]
        # A missing token that the grammar hides, such as the end of a statement, has no node.
        if each.is_error or not faulty:
            yield each
        else:
            pending += reversed(faulty)


def _rows_of(raw: Raw) -> range:
    return range(raw.start_point.row, raw.end_point.row + 1)


def _pieces_of(line: bytes) -> list[tuple[int, int]]:
    """What each pair of brackets holds, the shortest first, and then the whole line."""
    if len(line) > _LONGEST_LINE:
        return []
    pieces = []
    opened: list[int] = []
    is_balanced = True
    for token in re.finditer(_TOKENS, line):
        at = token.start()
        if not token[1]:
            continue
        if line[at] in _CLOSING:
            opened.append(at)
            continue
        # An angle bracket that has no partner is a comparison.
        while opened and token[1] != b">" and line[opened[-1]] == ord("<"):
            opened.pop()
        if opened and _CLOSING[line[opened[-1]]] == line[at]:
            pieces.append((opened.pop() + 1, at))
        elif token[1] != b">":
            is_balanced = False
    pieces.sort(key=lambda piece: piece[1] - piece[0])
    if is_balanced and all(line[at] == ord("<") for at in opened):
        pieces.append((len(line) - len(line.lstrip()), len(line.rstrip(b",; \t"))))
    return [(start, end) for start, end in pieces if line[start:end].strip()]
