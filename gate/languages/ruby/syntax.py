"""Reads Ruby.

A method that has a receiver is a call even without brackets. A block is the keyword argument `&`,
and `each` and `times` with a block are loops.
"""

from __future__ import annotations

import re
from functools import cached_property

from gate.syntax.grammar import Reader, named, text_of, unescaped
from gate.syntax.node import (
    BLOCK,
    EMPTY,
    Node,
    block_of,
    function_of,
    joined,
    last_name,
    list_of,
    opposite,
)
from gate.syntax.objects import ObjectReader, child_of, children_of, without_margin
from gate.syntax.results import ValuedBody
from gate.syntax.values import NULL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import ClassVar

    from tree_sitter import Node as Raw

_NAMES = ("identifier", "constant", "self", "super", "operator")
_VARIABLES = ("instance_variable", "class_variable", "global_variable")
_LISTS = ("array", "string_array", "symbol_array", "right_assignment_list")
_PATTERNS = ("left_assignment_list", "destructured_parameter", "destructured_left_assignment")
_STARS = {"splat_parameter": "*", "hash_splat_parameter": "**"}
_LOOPS = ("each", "each_pair", "times", "each_with_index")
_HANDLING = ("rescue", "else", "ensure")


def read(path: str, source: bytes) -> Node | None:
    return _RubyReader("tree_sitter_ruby").module(source + b"\n")


class _RubyReader(ObjectReader):
    SELVES = ("self",)
    LEAVES: ClassVar = {
        **dict.fromkeys((*_NAMES, *_VARIABLES), "name"),
        **dict.fromkeys(("true", "false", "nil"), "constant"),
        "hash_key_symbol": "string",
    }
    SHAPES: ClassVar = {
        "if_modifier": ("if", "condition", "{body}", "{alternative}"),
        **dict.fromkeys(("if", "elsif"), ("if", "condition", "{consequence}", "{alternative}")),
        **dict.fromkeys(("while", "while_modifier"), ("while", "condition", "{body}")),
        "for": ("for", "pattern", "value", "{body}"),
        "conditional": ("ternary", "condition", "consequence", "alternative"),
        **dict.fromkeys((*_LISTS, *_PATTERNS), ("list",)),
        **dict.fromkeys(("splat_argument", "hash_splat_argument"), ("spread",)),
        "element_reference": ("index",),
        "hash": ("table",),
        "range": ("range_expression", "begin", "end"),
        "break": ("break",),
        "next": ("continue",),
    }
    WRAPPERS = frozenset({"in", "pattern", "superclass", "exception_variable", "interpolation"})
    DROPPED = frozenset({"empty_statement", "heredoc_body", "uninterpreted"})

    _assignment = _operator_assignment = Reader.assignment
    _integer = _float = ObjectReader.typed_number
    _then = _else = _do = _ensure = _block_body = ObjectReader.several

    def leaf(self, raw: Raw, kind: str, text: str) -> Node:
        found = super().leaf(raw, kind, text)
        if (kind, text) == ("constant", "nil"):
            found.key = NULL.key
        return self.call(raw, found) if (kind, text) == ("name", "exit") else found

    def _parenthesized_statements(self, raw: Raw) -> Node:
        found = self.each(raw)
        return found[0] if len(found) == 1 else self.make(raw, "block", "", found)

    def _simple_symbol(self, raw: Raw) -> Node:
        return self.make(raw, "string", text_of(raw)[1:])

    def _string(self, raw: Raw) -> Node:
        return self.text(raw, map(self._piece, named(raw)))

    _bare_string = _bare_symbol = _delimited_symbol = _chained_string = _string

    def _piece(self, raw: Raw) -> Node:
        if raw.type == "escape_sequence":
            return Node("string", unescaped(text_of(raw)))
        return Node("string", text_of(raw)) if raw.type.endswith("_content") else self.node(raw)

    def _regex(self, raw: Raw) -> Node:
        if child_of(raw, "interpolation"):
            return self.make(raw, "pattern", "", [self._string(raw)])
        pattern = "".join(map(text_of, named(raw))).replace("\\/", "/")
        return self.make(raw, "regex", f"/{pattern}/{text_of(raw.children[-1])[1:]}")

    @cached_property
    def _heredocs(self) -> dict[int, Raw]:
        """The text of each, by the byte at which it is announced. It follows on the next line."""
        parts: dict[str, list[Raw]] = {"heredoc_beginning": [], "heredoc_body": []}
        pending = [self.parsed(self.source)] if re.search(rb"<<[-~\"'`\w]", self.source) else []
        while pending:
            each = pending.pop()
            parts.get(each.type, []).append(each)
            pending += reversed(each.named_children)
        return {start.start_byte: body for start, body in zip(*parts.values(), strict=False)}

    def _heredoc_beginning(self, raw: Raw) -> Node:
        body = self._heredocs.get(raw.start_byte, raw)
        found = self.text(body, map(self._piece, named(body)[:-1]))
        if found.kind == "string":
            return self.make(body, "string", without_margin(found.text))
        return found.having(_unindented(each) for each in found.children)

    def source_of_body(self, raw: Raw) -> bytes:
        late = (e for at, e in self._heredocs.items() if raw.start_byte <= at < raw.end_byte)
        return self.source[raw.start_byte : max([raw.end_byte, *(e.end_byte for e in late)])]

    def _pair(self, raw: Raw) -> Node:
        key, value = self.field(raw, "key"), self.field(raw, "value")
        if value is EMPTY:  # As in `{total:}`.
            value = Node("name", key.text)
        return self.make(raw, "pair", "", [key, value])

    def _scope_resolution(self, raw: Raw) -> Node:
        return self.member_of(raw, self.field(raw, "scope"), self.name_in(raw, "name"))

    def _binary(self, raw: Raw) -> Node:
        operator = self.name_in(raw, "operator")
        found = self._binary_expression(raw)
        if operator in ("and", "or"):
            return joined(operator, found.children, found.line)
        # `total.should == 3` is the older way to write `total.should be == 3`.
        if found.kind == "compare" and last_name(found.left) in ("should", "should_not"):
            matcher = found.having([Node("name", "be"), found.right])
            return found.left.having([*found.left.children, matcher])
        return found

    def _unary(self, raw: Raw) -> Node:
        if self.name_in(raw, "operator") == "not":
            return self.make(raw, "not", "", self.each(raw))
        return self._unary_expression(raw)

    def _unless(self, raw: Raw) -> Node:
        then = self.block(raw.child_by_field_name("consequence") or raw.child_by_field_name("body"))
        parts = [opposite(self.field(raw, "condition")), then, self.field(raw, "{alternative}")]
        return self.make(raw, "if", "", parts)

    _unless_modifier = _unless

    def _until(self, raw: Raw) -> Node:
        parts = [opposite(self.field(raw, "condition")), self.field(raw, "{body}")]
        return self.make(raw, "while", "", parts)

    _until_modifier = _until

    def _case(self, raw: Raw) -> Node:
        cases = []
        for each in children_of(raw, "when", "else"):
            values = map(self.node, children_of(each, "pattern"))
            body = each if each.type == "else" else each.child_by_field_name("body")
            cases.append(self.case(each, values, self.block(body).children))
        return self.make(raw, "switch", "", [self.field(raw, "value"), *cases])

    def _body_statement(self, raw: Raw) -> Node:
        if not child_of(raw, *_HANDLING):
            return self.several(raw)
        own = (e for e in named(raw) if e.type not in (*self.DROPPED, "rescue", "ensure"))
        body = block_of((e for each in own for e in self.block(each).children), self.line(raw))
        handlers = map(self.node, children_of(raw, "rescue"))
        return self.make(raw, "try", "", [body, *handlers, self.block(child_of(raw, "ensure"))])

    _begin = _body_statement

    def _rescue(self, raw: Raw) -> Node:
        types, name = named(raw.child_by_field_name("exceptions")), self.field(raw, "variable")
        return self.handler(raw, types, name, self.field(raw, "{body}"))

    def _rescue_modifier(self, raw: Raw) -> Node:
        handler = self.handler(raw, [], EMPTY, self.field(raw, "{handler}"))
        return self.make(raw, "try", "", [self.field(raw, "{body}"), handler, block_of([])])

    def _return(self, raw: Raw) -> Node:
        values = self.each(child_of(raw, "argument_list"))
        return self.make(raw, "return", "", [list_of(values)] if values[1:] else values)

    def _yield(self, raw: Raw) -> Node:
        return self.call(raw, Node("name", BLOCK), self._given(child_of(raw, "argument_list")))

    def _undef(self, raw: Raw) -> Node:
        names = (self.make(each, "string", self.node(each).text) for each in named(raw))
        return self.call(raw, self.make(raw, "name", "undef_method"), names)

    def _class(self, raw: Raw) -> Node:
        bases, members = self.optional(raw, "superclass"), self.field(raw, "{body}").children
        found = self.class_of(raw, [], bases, members)
        return self.make(raw, "class", found.text.rpartition("::")[2], found.children)

    _module = _class

    def _singleton_class(self, raw: Raw) -> Node:
        return self.make(raw, "several", "", self.field(raw, "{body}").children)

    def _method(self, raw: Raw) -> Node:
        """A block is a parameter of every method, and `&name` is a second name for it."""
        head, body = raw.child_by_field_name("parameters"), raw.child_by_field_name("body")
        names = (self.name_in(each, "name") for each in children_of(head, "block_parameter"))
        aliases = [self.declared(raw, name, Node("name", BLOCK)) for name in names if name]
        source = self.source_of_body(raw)
        parameters = [self._parameter(e) for e in named(head) if e.type != "block_parameter"]
        if raw.type.endswith("method") and re.search(rb"\byield\b|&", source):
            parameters.append(Node("parameter", BLOCK))
        own = self.source_of_body(body) if body else b""

        def statements() -> list[Node]:
            return [*aliases, *self.block(body).children]

        block = ValuedBody(own, statements, self.line(body or raw))
        return self.function(raw, [], parameters, block)

    _singleton_method = _block = _do_block = _method

    def _lambda(self, raw: Raw) -> Node:
        parameters = map(self._parameter, named(raw.child_by_field_name("parameters")))
        return function_of(self.field(raw, "body").body, self.line(raw), parameters=parameters)

    def _parameter(self, raw: Raw) -> Node:
        if raw.type in _PATTERNS:
            return self.make(raw, "parameter", "", [self.node(raw)])
        name = _STARS.get(raw.type, "") + (self.name_in(raw, "name") or text_of(raw))
        return self.make(raw, "parameter", name, self.optional(raw, "value"))

    def _given(self, raw: Raw | None) -> Iterator[Node]:
        """The pairs whose keys are no plain words stand together in one table."""
        others = []
        for each in (e for e in named(raw) if e.type not in self.DROPPED):
            found = self.node(each)
            if each.type == "block_argument":
                block = found.last if found.children else Node("name", BLOCK)
                yield self.argument(each, BLOCK, block)
            elif found.kind != "pair":
                yield found
            elif child_of(each, "hash_key_symbol") or named(each)[0].type == "simple_symbol":
                yield self.argument(each, found.label.text, found.value)
            else:
                others.append(found)
        if others:
            yield Node("table", "", others, others[0].line)

    def _call(self, raw: Raw) -> Node:
        owner, name = self.field(raw, "receiver"), self.name_in(raw, "method") or "call"
        given = list(self._given(raw.child_by_field_name("arguments")))
        block = self.field(raw, "block")
        if owner is EMPTY and (own := self._of_the_language(raw, name, given, block)):
            return own
        if name in _LOOPS and owner is not EMPTY and block is not EMPTY and not given:
            return self._loop(raw, owner, name, block)
        if block is not EMPTY:
            given.append(self.argument(raw, BLOCK, block))
        if name == "new" and owner is not EMPTY:
            return self.created(raw, owner, given)
        if name in ("should", "should_not") and owner is EMPTY and block is EMPTY:
            owner = self.make(raw, "name", "subject")
        if name == "freeze" and owner is not EMPTY:
            return owner
        callee = self.member_of(raw, owner, name)
        is_target = raw.parent and raw.parent.type.endswith("assignment") and not raw.prev_sibling
        return callee if is_target else self.call(raw, callee, given)

    def _of_the_language(self, raw: Raw, name: str, given: list[Node], block: Node) -> Node | None:
        """Some plain methods do what other languages have a keyword for."""
        if name in ("raise", "fail") and given:
            first, *rest = given
            return self.make(raw, "raise", "", [self.created(raw, first, rest) if rest else first])
        if name in ("require", "require_relative") and [e.kind for e in given] == ["string"]:
            return self.imported(raw, "", ("./" if "_" in name else "") + given[0].text)
        return block if name in ("lambda", "proc") and block is not EMPTY else None

    def _loop(self, raw: Raw, rows: Node, name: str, block: Node) -> Node:
        names = [Node("name", e.text) if e.text else e.first for e in block.parameters]
        if name == "each_with_index":
            rows, names = self.call(raw, Node("name", "enumerate"), [rows]), names[::-1]
        target = list_of(names) if names[1:] else next(iter(names), EMPTY)
        return self.make(raw, "for", "", [target, rows, block_of(block.body.children)])


def _unindented(piece: Node) -> Node:
    if piece.kind != "string":
        return piece
    return Node("string", re.sub(r"\n[ \t]+", "\n", piece.text))
