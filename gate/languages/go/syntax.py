"""Reads Go."""

from __future__ import annotations

import re

from gate.syntax.grammar import Reader, named, squeezed, text_of, unescaped
from gate.syntax.node import EMPTY, Node, call_of, walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Sequence
    from typing import ClassVar

    from tree_sitter import Node as Raw

    from gate.untested import Statement

_NAMES = ("identifier", "field_identifier", "type_identifier", "package_identifier")
_CONSTRAINT = r"//go:build (.*)"
_OUTPUT = r"(?i)//\s*(?:unordered )?output:"


def read(path: str, source: bytes) -> Node | None:
    return _GoReader("tree_sitter_go").module(source + b"\n")


def read_statements(path: str, source: bytes, excluded: Collection[int]) -> list[Statement] | None:
    from gate.languages.go.statements import GoStatements

    root = _GoReader("tree_sitter_go").root(source + b"\n")
    return GoStatements(source).statements(root) if root else None


class _GoReader(Reader):
    FUNCTION = b"func f() "
    LEAVES: ClassVar = {
        **dict.fromkeys(_NAMES, "name"),
        **dict.fromkeys(("true", "false", "nil"), "constant"),
    }
    SHAPES: ClassVar = {
        "index_expression": ("index", "operand", "index"),
        "type_conversion_expression": ("call", "type", "operand"),
        "return_statement": ("return",),
        "break_statement": ("break",),
        "continue_statement": ("continue",),
        "defer_statement": ("defer",),
        "go_statement": ("go",),
        "variadic_argument": ("spread",),
    }
    WRAPPERS = frozenset({"expression_statement", "parenthesized_expression", "literal_element"})
    DROPPED = frozenset({"package_clause", "empty_statement", "type_arguments"})

    _assignment_statement = Reader.assignment

    def statements(self, raw: Raw) -> Iterator[Node]:
        """Two kinds of comment mean something: a build constraint, and an example's output."""
        yield from super().statements(raw)
        comments = [each for each in raw.children if each.type == "comment"]
        for at, each in enumerate(comments):
            if found := re.match(_CONSTRAINT, text_of(each)):
                call = self._comment_call(each, "go:build", found[1])
                yield self.make(each, "marks", "", [call])
            elif raw.type != "source_file" and re.match(_OUTPUT, text_of(each)):
                text = " ".join(text_of(line)[2:] for line in comments[at:])
                yield self._comment_call(each, "Output:", text.partition(":")[2])

    def _comment_call(self, raw: Raw, name: str, text: str) -> Node:
        return call_of(Node("name", name), [Node("string", " ".join(text.split()))], self.line(raw))

    def _statement_list(self, raw: Raw) -> Node:
        return self.make(raw, "several", "", self.statements(raw))

    _import_declaration = _import_spec_list = _type_declaration = _statement_list
    _var_declaration = _var_spec_list = _const_declaration = _statement_list

    def _import_spec(self, raw: Raw) -> Node:
        path = self.field(raw, "path").text
        usual = re.sub(r"[./]v\d+$", "", path).rpartition("/")[2]
        name = text_of(raw.child_by_field_name("name")) or usual
        return self.imported(raw, {".": "*", "_": ""}.get(name, name), path)

    def _var_spec(self, raw: Raw) -> Node:
        names = [self.node(each) for each in raw.children_by_field_name("name") if each.is_named]
        target = self.make(raw, "list", "tuple", names) if names[1:] else names[0]
        value = self.field(raw, "value")
        if value is EMPTY:
            value = self.make(raw, "type", _type(raw.child_by_field_name("type")))
        return self.make(raw, "assign", "let", [target, value])

    _const_spec = _type_spec = _type_alias = _var_spec

    def _short_var_declaration(self, raw: Raw) -> Node:
        return self.make(raw, "assign", "let", self.assignment(raw).children)

    def _expression_list(self, raw: Raw) -> Node:
        parts = self.each(raw)
        return parts[0] if len(parts) == 1 else self.make(raw, "list", "tuple", parts)

    def _int_literal(self, raw: Raw) -> Node:
        return self.number(raw, re.sub(r"^0(?=\d+$)", "0o", text_of(raw)))

    _float_literal = _int_literal

    def _interpreted_string_literal(self, raw: Raw) -> Node:
        text = text_of(raw)
        return self.make(raw, "string", text[1:-1] if text[0] == "`" else unescaped(text[1:-1]))

    _raw_string_literal = _rune_literal = _interpreted_string_literal

    def _slice_type(self, raw: Raw) -> Node:
        return self.make(raw, "name", _type(raw))

    _map_type = _interface_type = _pointer_type = _struct_type = _channel_type = _slice_type

    def _slice_expression(self, raw: Raw) -> Node:
        bounds = self.make(raw, "slice", "", [self.field(raw, end) for end in ("start", "end")])
        return self.make(raw, "index", "", [self.field(raw, "operand"), bounds])

    def _selector_expression(self, raw: Raw) -> Node:
        return self.member(raw, "operand", "field")

    def _call_expression(self, raw: Raw) -> Node:
        given = self.each(raw.child_by_field_name("arguments"))
        return self.make(raw, "call", "", [self.field(raw, "function"), *given])

    def _composite_literal(self, raw: Raw) -> Node:
        """The rows of a table of anonymous structs get the names of their fields."""
        kind = raw.child_by_field_name("type")
        row = kind and (kind.child_by_field_name("element") or kind.child_by_field_name("value"))
        fields: list[str] = []
        if row and row.type == "struct_type":
            declared = (each.children_by_field_name("name") for each in named(named(row)[0]))
            fields = [text_of(name) for names in declared for name in names if name.is_named]
        value = self.field(raw, "body")
        rows = [_with_fields(each, fields) for each in value.children]
        return self.make(raw, value.kind, "" if fields else _type(kind), rows)

    def _literal_value(self, raw: Raw) -> Node:
        items = self.each(raw)
        return self.make(raw, "table" if items and items[0].kind == "pair" else "list", "", items)

    def _keyed_element(self, raw: Raw) -> Node:
        key, value = self.each(raw)[:2]
        key = self.make(raw, "string", key.text) if key.kind == "name" else key
        return self.make(raw, "pair", "", [key, value])

    def _function_declaration(self, raw: Raw) -> Node:
        parameters = [
            self.make(raw, "parameter", text_of(name))
            for each in named(raw.child_by_field_name("parameters"))
            for name in each.children_by_field_name("name")
            if name.is_named
        ]
        owners = named(raw.child_by_field_name("receiver"))
        types = (_type(each.child_by_field_name("type")) for each in owners)
        marks = [Node("type", name.lstrip("*")) for name in types]
        body = raw.child_by_field_name("body")
        return self.function(raw, marks, parameters, self.body(body) if body else Node("block"))

    _method_declaration = _func_literal = _function_declaration

    def _if_statement(self, raw: Raw) -> Node:
        parts = [self.field(raw, name) for name in ("condition", "{consequence}", "{alternative}")]
        return self._after_initializer(raw, self.make(raw, "if", "", parts))

    def _after_initializer(self, raw: Raw, statement: Node) -> Node:
        first = self.field(raw, "initializer")
        return statement if first is EMPTY else self.make(raw, "several", "", [first, statement])

    def _for_statement(self, raw: Raw) -> Node:
        head, body = named(raw)[0], self.field(raw, "{body}")
        if head.type == "range_clause":
            target, rows = self.field(head, "left"), self.field(head, "right")
            return self.make(raw, "for", "", [target, rows, body])
        if head.type == "for_clause":
            steps = Node("steps", "", self.each(head))
            if limit := _limit(steps, body):
                return self.make(raw, "for", "", [steps.first.target, limit, body])
            return self.make(raw, "for", "", [EMPTY, steps, body])
        condition = Node("constant", "true") if head.type == "block" else self.node(head)
        return self.make(raw, "while", "", [condition, body])

    def _expression_switch_statement(self, raw: Raw) -> Node:
        cases = [self._case(each) for each in named(raw) if each.type.endswith("_case")]
        switch = self.make(raw, "switch", "", [self.field(raw, "value"), *cases])
        return self._after_initializer(raw, switch)

    _type_switch_statement = _select_statement = _expression_switch_statement

    def _case(self, raw: Raw) -> Node:
        parts = self.each(raw)
        body = parts.pop().children if parts and parts[-1].kind == "several" else ()
        values = parts[0].children if parts and parts[0].text == "tuple" else parts
        return self.make(raw, "case", "", [Node("list", "", values), Node("block", "", body)])


def _limit(steps: Node, body: Node) -> Node | None:
    """The `n` of `for i := 0; i < n; i++`, if that does the same as `for i := range n`."""
    if [each.kind for each in steps.children] != ["assign", "compare", "inc_statement"]:
        return None
    start, condition, step = steps.children
    counter, limit = start.target, condition.right
    if start.value.text != "0" or condition.text != "<" or limit.kind not in ("name", "member"):
        return None
    writes = ("assign", "inc_statement", "dec_statement")
    written = {each.target.key for each in walk(body) if each.kind in writes}
    is_counted = counter.key == condition.left.key == step.target.key
    return limit if is_counted and written.isdisjoint((counter.key, limit.key)) else None


def _type(raw: Raw | None) -> str:
    return squeezed(raw).replace("interface{}", "any")


def _with_fields(row: Node, fields: Sequence[str]) -> Node:
    if row.kind == "pair":
        return row.having([row.label, _with_fields(row.value, fields)])
    if row.kind != "list" or not fields or len(row.children) != len(fields):
        return row
    cells = zip(fields, row.children, strict=True)
    pairs = [Node("pair", "", [Node("string", name), value], value.line) for name, value in cells]
    return Node("table", "", pairs, row.line)
