"""Reads Rust, with the arguments of its macros and the examples in its documentation."""

from __future__ import annotations

import re

from gate.languages.rust.macros import in_order
from gate.syntax.grammar import Reader, named, squeezed, text_of, unescaped
from gate.syntax.node import EMPTY, Body, Node, block_of, call_of
from gate.syntax.show import show

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import ClassVar

    from tree_sitter import Node as Raw

_NAMES = "identifier field_identifier type_identifier primitive_type self super crate metavariable"
_NUMBER_TYPE = r"[iu](?:\d+|size)$|(?<=[.\d_])f(?:32|64)$"
_DOC_LINE = r"//[/!](?!/) ?(.*)"
_FENCE = r"(?ms)^ *(```+|~~~+)(?P<tags>[^\n]*)\n(?P<code>.*?)^ *\1"
_RUST_FENCE = r"rust|ignore\S*|no_run|should_panic|compile_fail|edition\d+|E\d+"
# A macro's arguments are tokens. They are read as the first of these that they fit.
_MACRO_FORMS = (("f(", ")"), ("[", "]"), ("{", "}"))


def read(path: str, source: bytes) -> Node | None:
    return _RustReader("tree_sitter_rust").module(source)


def _as_body(statements: str) -> bytes:
    return f"{{{statements}\n}}".encode(errors="surrogateescape")


def _returning(block: Node) -> Node:
    """The block, with its last expression as the `return` that it amounts to."""
    if not block.children or block.last.kind in ("return", "assign", "for", "while"):
        return block
    last = block.last
    if last.kind == "if":
        last = last.having([last.condition, _returning(last.then), _returning(last.otherwise)])
    elif last.kind == "switch":
        subject, *arms = last.children
        arms = [arm.having([arm.patterns, _returning(arm.body)]) for arm in arms]
        last = last.having([subject, *arms])
    else:
        last = _returning(last) if last.kind == "block" else Node("return", "", [last], last.line)
    return block.having([*block.children[:-1], last])


class _RustReader(Reader):
    FUNCTION = b"fn f() "
    LEAVES: ClassVar = {**dict.fromkeys(_NAMES.split(), "name"), "boolean_literal": "constant"}
    SHAPES: ClassVar = {
        "if_expression": ("if", "condition", "{consequence}", "{alternative}"),
        "for_expression": ("for", "pattern", "value", "{body}"),
        "while_expression": ("while", "condition", "{body}"),
        "index_expression": ("index",),
        "return_expression": ("return",),
        "await_expression": ("await",),
        "break_expression": ("break",),
        "continue_expression": ("continue",),
    }
    WRAPPERS = frozenset(
        {"expression_statement", "parenthesized_expression", "else_clause", "unsafe_block"}
        | {"generic_function", "generic_type", "generic_type_with_turbofish"}
    )
    DROPPED = frozenset(
        {"type_arguments", "type_parameters", "visibility_modifier", "mutable_specifier"}
        | {"empty_statement", "where_clause", "extern_crate_declaration"}
    )

    _declaration_list = Reader._block
    _assignment_expression = _compound_assignment_expr = Reader.assignment

    def statements(self, raw: Raw) -> Iterator[Node]:
        """Attributes and documentation stand before the item that they belong to."""
        marks: list[Node] = []
        docs: list[str] = []
        first = 0
        for each in [*raw.named_children, None]:
            kind = each.type if each else ""
            if each and "comment" in kind:
                if found := re.match(_DOC_LINE, text_of(each)):
                    first = first if docs else self.line(each)
                    docs.append(found[1])
            elif each and kind == "attribute_item":
                marks.append(self.node(named(each)[0]))
            else:
                owner = self.name_in(each, "name") if each else ""
                yield from self._doctests(docs, owner, first)
                if each and kind not in self.DROPPED:
                    yield from self._marked(self.node(each), marks)
                marks, docs = [], []

    def _doctests(self, lines: list[str], owner: str, line: int) -> Iterator[Node]:
        text = "\n".join(lines)
        for fence in re.finditer(_FENCE, text):
            tags = fence["tags"].replace(",", " ").split()
            if all(re.fullmatch(_RUST_FENCE, tag) for tag in tags):
                at = line + text.count("\n", 0, fence.start())
                marks = [Node("name", tag, (), at) for tag in tags if tag != "rust"]
                example = self._example(fence["code"], at + 1)
                yield Node("doctest", owner, [Node("marks", "", marks), example], at)

    def _example(self, code: str, line: int) -> Node:
        """A line that starts with `#` is hidden from the reader, and runs all the same."""
        source = _as_body(re.sub(r"(?m)^ *#(?: |$)", "", code))
        return Body(source, lambda: self.statements_or_unread(source, line), line)

    def _marked(self, item: Node, marks: list[Node]) -> list[Node]:
        if marks and item.kind in ("function", "class"):
            return [item.with_marks(marks)]
        conditions = [mark.args[0] for mark in marks if mark.args and mark.callee.text == "cfg"]
        if conditions and item.kind != "several":
            flags = (Node("name", show(each, 500)) for each in conditions)
            condition = call_of(Node("name", "cfg!"), flags, item.line)
            return [Node("if", "", [condition, block_of([item]), Node("block")], item.line)]
        return list(item.children) if item.kind == "several" else [item]

    def _inner_attribute_item(self, raw: Raw) -> Node:
        return self.make(raw, "marks", "", self.each(raw))

    def _attribute(self, raw: Raw) -> Node:
        name = self.node(named(raw)[0])
        if given := raw.child_by_field_name("arguments"):
            return self.make(raw, "call", "", [name, *self._tokens(given)])
        value = self.field(raw, "value")
        return name if value is EMPTY else self.make(raw, "call", "", [name, value])

    def _macro_invocation(self, raw: Raw) -> Node:
        name, given = self.field(raw, "macro").text, self._tokens(named(raw)[-1])
        if name == "vec":
            return given[0] if given and given[0].text == ";" else self.make(raw, "list", "", given)
        return call_of(self.make(raw, "name", f"{name}!"), in_order(name, given), self.line(raw))

    def _tokens(self, raw: Raw) -> list[Node]:
        inner = text_of(raw)[1:-1]
        for opening, closing in _MACRO_FORMS:
            if found := self.fragment(_as_body(f"{opening}{inner}\n{closing}"), self.line(raw)):
                return list(found[0].args) if opening == "f(" else found
        return [self._token_tree(raw)]

    def _token_tree(self, raw: Raw) -> Node:
        parts = [
            self.node(each) if each.is_named else self.make(each, "token", each.type)
            for each in raw.children
            if "comment" not in each.type and each.type != ","
        ]
        return self.make(raw, "tokens", "", parts)

    def _macro_definition(self, raw: Raw) -> Node:
        name, *rules = self.each(raw)
        sides = [Node("name", f"{name.text}!"), Node("list", "", rules)]
        return self.make(raw, "assign", "let", sides)

    def _use_declaration(self, raw: Raw) -> Node:
        return self.make(raw, "several", "", self._used(raw.child_by_field_name("argument"), []))

    def _used(self, raw: Raw | None, prefix: list[str]) -> Iterator[Node]:
        if raw and raw.type in ("use_list", "scoped_use_list"):
            path = squeezed(raw.child_by_field_name("path")).split("::")
            for each in named(raw.child_by_field_name("list") or raw):
                yield from self._used(each, [*prefix, *filter(None, path)])
        elif raw:
            alias = raw.child_by_field_name("alias")
            path = squeezed(raw.child_by_field_name("path") if alias else raw).split("::")
            *module, member = [*prefix, *path] if path != ["self"] or not prefix else prefix
            yield self.imported(raw, text_of(alias) or member, "::".join(module), member)

    def _let_declaration(self, raw: Raw) -> Node:
        target = self.field(raw, "pattern" if raw.type == "let_declaration" else "name")
        value, otherwise = self.field(raw, "value"), self.field(raw, "alternative")
        if otherwise is not EMPTY:
            value = self.make(raw, "or", "", [value, otherwise])
        return self.make(raw, "assign", "let", [target, value])

    _const_item = _static_item = _let_declaration

    def _integer_literal(self, raw: Raw) -> Node:
        return self.number(raw, re.sub(_NUMBER_TYPE, "", text_of(raw)))

    _float_literal = _integer_literal

    def _string_literal(self, raw: Raw) -> Node:
        prefix, text = re.split(r"[\"']", text_of(raw).rstrip("#")[:-1], maxsplit=1)
        if "r" not in prefix:
            text = unescaped(re.sub(r"\\\n\s*", "", text))
        value = self.make(raw, "string", text)
        return self.make(raw, "unary", "b", [value]) if "b" in prefix else value

    _raw_string_literal = _char_literal = _string_literal

    def _type_cast_expression(self, raw: Raw) -> Node:
        value, kind = self.field(raw, "value"), self.field(raw, "type")
        if value.kind == "string" and value.text.isascii() and kind.text == "u8":
            return self.make(raw, "unary", "b", [value])
        return self.make(raw, raw.type, "as", [value, kind])

    def _field_expression(self, raw: Raw) -> Node:
        return self.member(raw, "value", "field")

    def _scoped_identifier(self, raw: Raw) -> Node:
        return self.member(raw, "path", "name")

    _scoped_type_identifier = _scoped_identifier

    def _reference_expression(self, raw: Raw) -> Node:
        return self.make(raw, "unary", "&", [self.field(raw, "value")])

    def _call_expression(self, raw: Raw) -> Node:
        given = self.each(raw.child_by_field_name("arguments"))
        callee = self.field(raw, "function")
        if (callee.kind, callee.text, [e.kind for e in given]) == ("member", "expect", ["string"]):
            callee, given = self.make(raw, "member", "unwrap", callee.children), []
        return self.make(raw, "call", "", [callee, *given])

    def _array_expression(self, raw: Raw) -> Node:
        is_repeat = raw.child_by_field_name("length")
        return self.make(raw, "list", ";" if is_repeat else "", self.each(raw))

    def _tuple_expression(self, raw: Raw) -> Node:
        return self.make(raw, "list", "tuple", self.each(raw))

    _tuple_pattern = _unit_expression = _tuple_expression

    def _struct_expression(self, raw: Raw) -> Node:
        pairs = self.each(raw.child_by_field_name("body"))
        return self.make(raw, "table", squeezed(raw.child_by_field_name("name")), pairs)

    def _field_initializer(self, raw: Raw) -> Node:
        parts = self.each(raw)
        return self.make(raw, "pair", "", [self.make(raw, "string", parts[0].text), parts[-1]])

    _shorthand_field_initializer = _field_initializer

    def _function_item(self, raw: Raw) -> Node:
        given = named(raw.child_by_field_name("parameters"))
        targets = [
            self.node(e.child_by_field_name("pattern") or e)
            for e in given
            if e.type != "attribute_item"
        ]
        parameters = [
            Node("parameter", each.text) if each.kind == "name" else Node("parameter", "", [each])
            for each in targets
            if each.kind != "self_parameter"
        ]
        body = raw.child_by_field_name("body")
        if body is None or raw.type == "closure_expression":
            return self.function(raw, [], parameters, _returning(self.block(body)))
        if not raw.child_by_field_name("return_type"):
            return self.function(raw, [], parameters, self.body(body))
        block = self.body(body)
        lazy = Body(body.text or b"", lambda: _returning(block).children, self.line(body))
        return self.function(raw, [], parameters, lazy)

    _closure_expression = _function_signature_item = _function_item

    def _mod_item(self, raw: Raw) -> Node:
        name = self.field(raw, "type" if raw.type == "impl_item" else "name").text
        bases = Node("list", "", self.optional(raw, "trait"))
        return self.make(raw, "class", name, [Node("marks"), bases, self.field(raw, "{body}")])

    _impl_item = _trait_item = _struct_item = _enum_item = _mod_item

    def _match_expression(self, raw: Raw) -> Node:
        cases = self.each(raw.child_by_field_name("body"))
        return self.make(raw, "switch", "", [self.field(raw, "value"), *cases])

    def _match_arm(self, raw: Raw) -> Node:
        values = Node("list", "", self.each(raw.child_by_field_name("pattern")))
        return self.make(raw, "case", "", [values, self.field(raw, "{value}")])
