"""Lists the statements of a file that can be seen to run, with their exact places.

The neutral tree holds no columns and no ends, so this walks a grammar's own tree.
"""

from __future__ import annotations

from gate.record import Record
from gate.syntax.grammar import text_of
from gate.untested import Statement

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import ClassVar

    from tree_sitter import Node as Raw

# A formatter adds and removes these, and so does a type.
_LAYOUT = frozenset({"(", ")", ",", ";", ":", "->", "{", "}"})


class _Enclosure(Record):
    function: str = ""
    depth: int = 0
    branch: list[int] | None = None  # takes the first line of a branch for another system


class StatementFinder:
    """A language fills in these tables, and overrides the methods that its tables cannot say."""

    STATEMENTS: ClassVar[frozenset[str]] = frozenset()  # beside every kind named `*_statement`
    NOT_STATEMENTS: ClassVar[frozenset[str]] = frozenset()
    BLOCKS: ClassVar[frozenset[str]] = frozenset()
    SCOPES: ClassVar[frozenset[str]] = frozenset()  # functions and classes
    TYPES: ClassVar[frozenset[str]] = frozenset()
    QUOTES: ClassVar[frozenset[str]] = frozenset()

    def __init__(self, source: bytes) -> None:
        self.source = source
        self._found: list[Statement] = []
        self._tokens: dict[int, list[bytes]] = {}  # by the `id` of each statement
        self._open: Statement | None = None  # the one whose head is being read

    def is_left_out(self, raw: Raw) -> bool:
        """Whether nobody expects a test to run this, or anything in it."""
        return False

    def is_for_another_system(self, raw: Raw) -> bool:
        """Whether this is a branch that only some systems or versions take."""
        return False

    def is_statement(self, raw: Raw) -> bool:
        is_one = raw.type.endswith("_statement") or raw.type in self.STATEMENTS
        return is_one and raw.type not in self.NOT_STATEMENTS

    def only_declares(self, raw: Raw) -> bool:
        return False

    def name_of(self, scope: Raw) -> str:
        return text_of(scope.child_by_field_name("name"))

    def column(self, byte: int, column: int) -> int:
        """tree-sitter counts a line's bytes."""
        return column

    def statements(self, root: Raw) -> list[Statement]:
        self._visit(root, None, _Enclosure())
        for each in self._found:
            each.key = hash(tuple(self._tokens[id(each)]))
        return self._found

    def _visit(self, raw: Raw, owner: Statement | None, around: _Enclosure) -> None:
        kind = raw.type
        if raw.is_extra or kind in self.TYPES or (raw.is_named and self.is_left_out(raw)):
            return
        if self.is_for_another_system(raw):
            around = around.but(branch=[])
        if self.is_statement(raw):
            owner = self._begin(raw, around)
        if kind in self.BLOCKS:
            self._open = None
            around = around.but(depth=around.depth + 1)
        if not raw.child_count or "string_content" in kind:
            self._note_token(raw, owner)
            return
        if kind in self.SCOPES and (name := self.name_of(raw)):
            around = around.but(function=f"{around.function}.{name}".lstrip("."))
        for child in raw.children:
            self._visit(child, owner, around)
        if self._open is owner and self.is_statement(raw):
            self._open = None

    def _begin(self, raw: Raw, around: _Enclosure) -> Statement:
        line, last = raw.start_point.row + 1, self._found[-1] if self._found else None
        # A line has run if its first statement has, as in `if (done) return`.
        if last and last.end_line == line:
            return last
        column = self.column(raw.start_byte, raw.start_point.column)
        found = Statement(line, column, line, column, raw.end_point.row + 1)
        found.function, found.only_declares = around.function, self.only_declares(raw)
        if around.branch is not None:
            around.branch.append(line)
            found.guard = around.branch[0]
        self._found.append(found)
        # A statement that moves into a branch or out of one runs at other times.
        self._tokens[id(found)] = [bytes([min(around.depth, 255)])]
        self._open = found
        return found

    def _note_token(self, raw: Raw, owner: Statement | None) -> None:
        if owner is None:
            return
        if raw.type not in _LAYOUT and raw.type not in self.QUOTES:
            self._tokens[id(owner)].append(raw.text or b"")
        if owner is self._open and not (raw.text or b"").isspace():
            owner.end_line = raw.end_point.row + 1
            owner.end_column = self.column(raw.end_byte, raw.end_point.column)


def rows_of(raw: Raw, before: Raw | None = None) -> range:
    """The numbers of a node's lines. With `before`, only as far as the token before that child."""
    last = before.prev_sibling if before else raw
    while last and last.is_extra:
        last = last.prev_sibling
    return range(raw.start_point.row + 1, (last or raw).end_point.row + 2)
