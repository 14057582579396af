"""What the readers of languages whose code lives in classes have in common.

They all read a member of the object itself, such as `this.total`, as the bare name `total`. An
annotation is a call, and a keyword such as `private` is a mark of the kind `modifier`.
"""

from __future__ import annotations

import re
from textwrap import dedent

from gate.syntax.grammar import Reader, named, text_of
from gate.syntax.node import EMPTY, Node, block_of, call_of, list_of
from gate.syntax.results import ValuedBody, returned
from gate.syntax.texts import template
from gate.syntax.values import NULL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import ClassVar

    from tree_sitter import Node as Raw

# Of all keywords before a declaration, only these bear on whether and how a test runs.
_MODIFIERS = frozenset({"public", "protected", "private", "static", "abstract", "async", "inner"})
_SUFFIX = r"(?i)^(0[xb][\da-f_]+?)[ul]*$|^(.*?\d\.?)[ulfdm]*$"


def child_of(raw: Raw | None, *kinds: str) -> Raw | None:
    """The first child of one of these kinds, for a grammar that names few fields."""
    return next((each for each in named(raw) if each.type in kinds), None)


def children_of(raw: Raw | None, *kinds: str) -> list[Raw]:
    return [each for each in named(raw) if each.type in kinds]


def has_token(raw: Raw, token: str) -> bool:
    return any(each.type == token for each in raw.children)


def without_margin(text: str) -> str:
    """A text of several lines, which is indented with the code around it."""
    return dedent(text.removeprefix("\n"))


class ObjectReader(Reader):
    SELVES: ClassVar[tuple[str, ...]] = ("this",)

    def several(self, raw: Raw) -> Node:
        return self.make(raw, "several", "", self.statements(raw))

    def typed_number(self, raw: Raw) -> Node:
        """`1L` and `1.5f` are the numbers that they look like."""
        return self.number(raw, re.sub(_SUFFIX, r"\1\2", text_of(raw)))

    def text(self, raw: Raw, pieces: Iterable[Node]) -> Node:
        return template(pieces, self.line(raw))

    def type_name(self, raw: Raw) -> Node:
        """A type as a value: its name, without its package and its own type arguments."""
        name = re.sub(r"(?s)<.*>|[\s?]", "", text_of(raw))
        return self.make(raw, "name", re.split(r"[.\\]|::", name)[-1])

    def whole_type(self, raw: Raw) -> Node:
        """A type that a test may expect, in which `List<int>` is not `List<string>`."""
        names = re.findall(r"\w++(?!\.)", text_of(raw).partition("<")[2])
        return self.type_from(raw, [self.type_name(raw).text, *names])

    def type_from(self, raw: Raw, names: Sequence[str]) -> Node:
        parts = [self.make(raw, "name", each) for each in names]
        return self.make(raw, "index", "", parts) if parts[1:] else parts[0]

    def type_arguments(self, raw: Raw | None) -> list[Node]:
        return [self.make(each, "type", "", [self.whole_type(each)]) for each in named(raw)]

    def member_of(self, raw: Raw, owner: Node, name: str) -> Node:
        if owner is EMPTY or (owner.kind == "name" and owner.text in self.SELVES):
            return self.leaf(raw, "name", name)
        return self.make(raw, "member", name, [owner])

    def call(self, raw: Raw, callee: Node, given: Iterable[Node] = ()) -> Node:
        return call_of(callee, given, self.line(raw))

    def created(self, raw: Raw, kind: Node, given: Iterable[Node]) -> Node:
        return self.make(raw, "call", "new", [kind, *given])

    def argument(self, raw: Raw, name: str, value: Node) -> Node:
        return self.make(raw, "keyword", name, [value]) if name else value

    def modifiers(self, words: Iterable[str]) -> list[Node]:
        return [Node("modifier", each) for each in words if each in _MODIFIERS]

    def class_of(
        self, raw: Raw, marks: Iterable[Node], bases: Iterable[Node], members: Iterable[Node]
    ) -> Node:
        parts = [Node("marks", "", marks), list_of(bases), block_of(members, self.line(raw))]
        return self.make(raw, "class", self.name_in(raw, "name"), parts)

    def declared(self, raw: Raw, name: str, value: Node) -> Node:
        return self.make(raw, "assign", "let", [self.make(raw, "name", name), value])

    def unset(self, raw: Raw, kind: Raw | None, marks: Sequence[Node] = ()) -> Node:
        """The value of a variable that is only declared. An annotation may say who sets it."""
        parts = [self.type_name(kind)] if kind else []
        return self.make(raw, "type", "", [*parts, *(e for e in marks if e.kind != "modifier")])

    def method(
        self, raw: Raw, marks: Iterable[Node], parameters: Iterable[Node], body: Node
    ) -> Node:
        """Its line is that of its name, and not that of its first annotation."""
        found = self.function(raw, marks, parameters, body)
        found.line = self.line(raw.child_by_field_name("name") or raw)
        return found

    def valued(self, raw: Raw) -> Node:
        """The body of a function that is one expression."""
        source, line = self.source_of_body(raw), self.line(raw)
        return ValuedBody(source, lambda: self.block(raw).children, line)

    def body_or_value(self, raw: Raw | None, block: str = "block") -> Node:
        if raw is None:
            return Node("block")
        return self.body(raw) if raw.type == block else self.valued(raw)

    def returning(self, raw: Raw, value: Raw | None) -> Node:
        found = self.node(value)
        if found.kind in ("if", "switch", "try"):
            return returned(found)
        return self.make(raw, "return", "", [found] if value else [])

    def unless_null(self, raw: Raw, value: Node, statements: Iterable[Node]) -> Node:
        is_there = self.make(raw, "compare", "!=", [value, NULL])
        return self.make(raw, "if", "", [is_there, block_of(statements), block_of([])])

    def counting_loop(self, raw: Raw, *fields: str) -> Node:
        steps = Node("steps", "", [self.field(raw, name) for name in fields])
        return self.make(raw, "for", "", [EMPTY, steps, self.field(raw, "{body}")])

    def attempt(self, raw: Raw, body: Node, handlers: str, last: str) -> Node:
        """A `try`, whose other parts are of the kinds that `handlers` and `last` name."""
        afterwards = self.block(next(iter(named(child_of(raw, last))), None))
        parts = [body, *map(self.node, children_of(raw, handlers)), afterwards]
        return self.make(raw, "try", "", parts)

    def _try_statement(self, raw: Raw) -> Node:
        return self.attempt(raw, self.field(raw, "{body}"), "catch_clause", "finally_clause")

    def _return_statement(self, raw: Raw) -> Node:
        return self.returning(raw, next(iter(self.parts(raw)), None))

    def handler(self, raw: Raw, types: Iterable[Raw], name: Node, body: Node) -> Node:
        kinds = [self.type_name(each) for each in types]
        caught = list_of(kinds, self.line(raw)) if kinds[1:] else next(iter(kinds), EMPTY)
        return self.make(raw, "catch", "", [caught, name, body])

    def case(self, raw: Raw, values: Iterable[Node], body: Iterable[Node]) -> Node:
        statements = (e for each in body for e in _statements_of(each))
        return self.make(raw, "case", "", [list_of(values), block_of(statements, self.line(raw))])


def _statements_of(node: Node) -> Sequence[Node]:
    return node.children if node.kind in ("block", "several") else [node]
