"""Reads any tree-sitter grammar into the neutral tree, from a language's tables."""

from __future__ import annotations

import re
from functools import cache

from gate.extension import compiled_module
from gate.syntax.gaps import Mending, spelt_by
from gate.syntax.node import EMPTY, Body, Node, function_of, joined, negative

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any, ClassVar

    from tree_sitter import Node as Raw

_COMPARISONS = frozenset({"==", "!=", "===", "!==", "<", "<=", ">", ">=", "=~", "in", "instanceof"})
_PUNCTUATION = frozenset("()[]{},;")
_ESCAPE = r"(?s)\\(?:u\{([0-9a-fA-F]{1,5})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))"
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": "", **{each: each for each in "\\'\"`$/"}}
_LONG_FILE = 300_000


@cache
def _parser(package: str, function: str) -> Any:
    binding = compiled_module("tree_sitter")
    return binding.Parser(binding.Language(getattr(compiled_module(package), function)()))


def text_of(raw: Raw | None) -> str:
    return (raw.text or b"").decode(errors="surrogateescape") if raw else ""


def squeezed(raw: Raw | None) -> str:
    """A type's text without its layout."""
    text = re.sub(r"//.*|/\*.*?\*/|[\s;]", "", text_of(raw)).replace("'", '"')
    return re.sub(r",(?=[]})>])", "", text)


def named(raw: Raw | None) -> list[Raw]:
    """The children that are neither punctuation nor comments."""
    return [each for each in raw.named_children if not each.is_extra] if raw else []


def unescaped(text: str) -> str:
    def meaning(found: re.Match[str]) -> str:
        if code := found[1] or found[2] or found[3]:
            return chr(int(code, 16))
        return _ESCAPED.get(found[4], found[0])

    return re.sub(_ESCAPE, meaning, text) if "\\" in text else text


class Reader:
    """A language reads a kind of node by a row in these tables, or by a method `_KIND`."""

    LEAVES: ClassVar[dict[str, str]] = {}  # the kind that each kind of token becomes
    SHAPES: ClassVar[dict[str, tuple[str, ...]]] = {}  # a kind, then the fields of its children
    WRAPPERS: ClassVar[frozenset[str]] = frozenset()  # these stand for their first child
    DROPPED: ClassVar[frozenset[str]] = frozenset()

    FUNCTION: ClassVar[bytes] = b""  # what makes a function of a body that follows it

    def __init__(self, package: str, dialect: str = "language", first_line: int = 1) -> None:
        self._grammar, self._first_line = (package, dialect), first_line
        self._is_long, self._unread = False, ""
        self.source = b""

    def line(self, raw: Raw) -> int:
        return raw.start_point[0] + self._first_line

    def module(self, source: bytes) -> Node | None:
        """A whole file, or None if it is broken. The text has each piece that was left unread."""
        root = self.root(source)
        return Node("module", self._unread, self.statements(root), 1) if root else None

    def root(self, source: bytes) -> Raw | None:
        """The grammar's own tree of `self.source`, which is the file with its errors mended."""
        root = self.parsed(source)
        if not root.has_error:
            return root
        parser, source = _parser(*self._grammar), self.eased(source)
        mending = Mending(parser, source, parser.parse(source), ()).mended()
        if mending is None:
            return None
        self.source, self._unread = mending.source, "\n".join(mending.unread)
        return mending.tree.root_node

    def eased(self, source: bytes) -> bytes:
        """The same code on the same lines, laid out so as to avoid the grammar's known faults."""
        return source

    def fragment(self, body: bytes, line: int) -> list[Node] | None:
        """The statements of a function's body that stands apart. None if it does not parse."""
        reader = type(self)(*self._grammar, line - self.FUNCTION.count(b"\n"))
        root = reader.parsed(self.FUNCTION + body + b"\n")
        block = None if root.has_error else root.children[0].child_by_field_name("body")
        return list(reader.statements(block)) if block else None

    def parsed(self, source: bytes) -> Raw:
        self.source, self._is_long = source, len(source) > _LONG_FILE
        root: Raw = _parser(*self._grammar).parse(source).root_node
        return root

    def node(self, raw: Raw | None) -> Node:
        if raw is None:
            return EMPTY
        kind = raw.type
        if kind in self.LEAVES:
            return self.leaf(raw, self.LEAVES[kind], text_of(raw))
        if method := getattr(self, f"_{kind}", None):
            found: Node = method(raw)
            return found
        if kind in self.WRAPPERS and (inner := self.parts(raw)):
            return self.node(inner[0])
        if kind in self.SHAPES:
            shape, *fields = self.SHAPES[kind]
            parts = [self.field(raw, name) for name in fields] if fields else self.each(raw)
            return self.make(raw, shape, "", parts)
        if not raw.child_count:
            return self.make(raw, kind, text_of(raw))
        tokens = (each.type for each in raw.children if not each.is_named)
        text = " ".join(token for token in tokens if token not in _PUNCTUATION)
        return self.make(raw, kind, text, self.each(raw))

    def leaf(self, raw: Raw, kind: str, text: str) -> Node:
        if unread := spelt_by(text):
            return self.make(raw, "unread", unread)
        return self.make(raw, kind, text)

    def make(self, raw: Raw, kind: str, text: str = "", children: Iterable[Node] = ()) -> Node:
        return Node(kind, text, children, self.line(raw))

    def field(self, raw: Raw, name: str) -> Node:
        """The child of that field. A name in braces asks for it as a block."""
        if name.startswith("{"):
            return self.block(raw.child_by_field_name(name.strip("{}")))
        return self.node(raw.child_by_field_name(name))

    def optional(self, raw: Raw, name: str) -> list[Node]:
        """The child of that field, if there is one."""
        return [self.field(raw, name)] if raw.child_by_field_name(name) else []

    def each(self, raw: Raw | None) -> list[Node]:
        return [self.node(each) for each in self.parts(raw) if each.type not in self.DROPPED]

    def parts(self, raw: Raw | None) -> list[Raw]:
        return named(raw)

    def statements(self, raw: Raw) -> Iterator[Node]:
        for each in self.each(raw):
            yield from each.children if each.kind == "several" else [each]

    def block(self, raw: Raw | None) -> Node:
        """A block, even where the source has one bare statement or none."""
        found = self.node(raw)
        if found.kind in ("block", "several"):
            return Node("block", "", found.children, found.line)
        return Node("block", "", [found] if raw else [], found.line)

    def body(self, raw: Raw) -> Node:
        source, line = self.source_of_body(raw), self.line(raw)
        if not (self._is_long and self.FUNCTION):
            return Body(source, lambda: self.statements(raw), line)
        # One node keeps the whole file's tree in memory, so the body is parsed again instead.
        return Body(source, lambda: self.statements_or_unread(source, line), line)

    def source_of_body(self, raw: Raw) -> bytes:
        return raw.text or b""

    def statements_or_unread(self, body: bytes, line: int) -> list[Node]:
        found = self.fragment(body, line)
        if found is None:
            return [Node("unread", " ".join(body.decode(errors="replace").split()), (), line)]
        return found

    def function(
        self, raw: Raw, marks: Iterable[Node], parameters: Iterable[Node], body: Node
    ) -> Node:
        name = self.name_in(raw, "name")
        return function_of(body, self.line(raw), name, marks, parameters)

    def name_in(self, raw: Raw, field: str) -> str:
        return text_of(raw.child_by_field_name(field))

    def member(self, raw: Raw, owner: str, name: str) -> Node:
        return self.make(raw, "member", self.name_in(raw, name), [self.field(raw, owner)])

    def imported(self, raw: Raw, name: str, module: str, member: str = "") -> Node:
        return self.make(raw, "import", name, [Node("string", module), Node("string", member)])

    def assignment(self, raw: Raw) -> Node:
        operator = self.name_in(raw, "operator") or "="
        sides = [self.field(raw, "left"), self.field(raw, "right")]
        return self.make(raw, "assign", operator, sides)

    def number(self, raw: Raw, text: str) -> Node:
        digits = text.replace("_", "")
        for convert in (lambda: int(digits, 0), lambda: float(digits)):
            try:
                return self.make(raw, "number", repr(convert()))
            except ValueError:
                continue
        return self.make(raw, "constant", text)

    def _binary_expression(self, raw: Raw) -> Node:
        operator = self.name_in(raw, "operator")
        left, right = self.field(raw, "left"), self.field(raw, "right")
        if operator in ("&&", "||"):
            return joined("and" if operator == "&&" else "or", [left, right], self.line(raw))
        if operator == "+" and left.kind == right.kind == "string":
            return self.make(raw, "string", left.text + right.text)
        kind = "compare" if operator in _COMPARISONS else "binary"
        return self.make(raw, kind, operator, [left, right])

    def _unary_expression(self, raw: Raw) -> Node:
        operator, operand = raw.children[0].type, self.node(self.parts(raw)[-1])
        if operator == "-":
            return negative(operand, self.line(raw))
        if operator == "!":
            return self.make(raw, "not", "", [operand])
        text = f"{operator} " if operator.isalpha() else operator
        return self.make(raw, "unary", text, [operand])

    def _block(self, raw: Raw) -> Node:
        return self.make(raw, "block", "", self.statements(raw))
