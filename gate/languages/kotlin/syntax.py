"""Reads Kotlin. Its grammar names few fields, so most parts are found by their kind."""

from __future__ import annotations

import re

from gate.languages.kotlin.easing import eased, plain, unambiguous
from gate.syntax.grammar import Reader, named, text_of, unescaped
from gate.syntax.node import EMPTY, Node, block_of, function_of, list_of, negative, opposite
from gate.syntax.objects import ObjectReader, child_of, children_of, has_token
from gate.syntax.results import ValuedBody
from gate.syntax.values import NULL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import ClassVar

    from tree_sitter import Node as Raw

_TYPES = ("user_type", "nullable_type", "function_type", "parenthesized_type")
_VARIABLES = ("variable_declaration", "multi_variable_declaration")
_BODIES = ("class_body", "enum_class_body")
_WORDS = {
    **dict.fromkeys(("true", "false", "null"), "constant"),
    **{word: word for word in ("break", "continue")},
}


def read(path: str, source: bytes) -> Node | None:
    return _KotlinReader("tree_sitter_kotlin").module(unambiguous(source) + b"\n")


def _after(raw: Raw, token: str) -> Raw | None:
    """The child that follows a token."""
    kinds = [each.type for each in raw.children]
    rest = raw.children[kinds.index(token) :] if token in kinds else []
    return next((each for each in rest if each.is_named and not each.is_extra), None)


class _KotlinReader(ObjectReader):
    LEAVES: ClassVar = {"this_expression": "name", "super_expression": "name"}
    SHAPES: ClassVar = {
        "index_expression": ("index",),
        "collection_literal": ("list",),
        "spread_expression": ("spread",),
        "throw_expression": ("raise",),
    }
    WRAPPERS = frozenset(
        {"parenthesized_expression", "as_expression", "anonymous_initializer", "when_subject"}
        | {"delegation_specifier", "explicit_delegation", "property_delegate"}
    )
    DROPPED = frozenset({"package_header", "file_annotation", "type_alias", "shebang", "label"})

    _assignment = Reader.assignment
    _number_literal = _float_literal = ObjectReader.typed_number

    def statements(self, raw: Raw) -> Iterator[Node]:
        """As a statement, `cart?.let { }` is a branch."""
        for each in (e for e in named(raw) if e.type not in self.DROPPED):
            found = self.block(each).children
            is_call = each.type == "call_expression" and child_of(each, "annotated_lambda")
            if is_call and has_token(named(each)[0], "?."):
                yield self.unless_null(each, self.node(named(named(each)[0])[0]), found)
            else:
                yield from found

    def _identifier(self, raw: Raw) -> Node:
        word = text_of(raw)
        return self.leaf(raw, _WORDS.get(word, "name"), plain(word)[0])

    def eased(self, source: bytes) -> bytes:
        return eased(source)

    def type_name(self, raw: Raw) -> Node:
        return self.make(raw, "name", plain(super().type_name(raw).text)[0])

    _user_type = _nullable_type = type_name

    def name_in(self, raw: Raw, field: str) -> str:
        return plain(super().name_in(raw, field))[0]

    def _import(self, raw: Raw) -> Node:
        path, *alias = (text_of(each).replace("`", "") for each in named(raw))
        if has_token(raw, "*"):
            return self.imported(raw, "*", path)
        module, _, name = path.rpartition(".")
        return self.imported(raw, alias[0] if alias else name, module, name)

    def _string_literal(self, raw: Raw) -> Node:
        """The grammar does not always see `$name`, so the text between the other gaps is split."""
        quote = 3 if raw.type == "multiline_string_literal" else 1
        pieces, start = [], raw.start_byte + quote
        for gap in children_of(raw, "interpolation"):
            pieces += [*self._pieces(raw, start, gap.start_byte), *self.each(gap)]
            start = gap.end_byte
        return self.text(raw, [*pieces, *self._pieces(raw, start, raw.end_byte - quote)])

    _multiline_string_literal = _character_literal = _string_literal

    def _pieces(self, raw: Raw, start: int, end: int) -> Iterator[Node]:
        text = self.source[start:end].decode(errors="surrogateescape")
        for at, piece in enumerate(re.split(r"(?<!\\)\$([^\W\d]\w*)", text)):
            if at % 2:
                yield self.make(raw, "name", piece)
            elif raw.type == "multiline_string_literal":
                yield Node("string", re.sub(r"\n[ \t]+", "\n", piece))
            else:
                yield Node("string", unescaped(piece))

    def _marks_of(self, raw: Raw) -> list[Node]:
        found = named(child_of(raw, "modifiers"))
        annotations = [self.node(each) for each in found if each.type == "annotation"]
        return annotations + self.modifiers(map(text_of, found))

    def _annotation(self, raw: Raw) -> Node:
        found = self.node(named(raw)[-1])
        return found if found.kind == "call" else self.call(raw, found)

    def _constructor_invocation(self, raw: Raw) -> Node:
        return self.call(raw, self.node(named(raw)[0]), self.each(named(raw)[-1]))

    def _class_declaration(self, raw: Raw) -> Node:
        head = child_of(child_of(raw, "primary_constructor"), "class_parameters")
        fields = [self._class_parameter(each) for each in named(head)]
        members = (e for body in children_of(raw, *_BODIES) for e in self.statements(body))
        bases = self.each(child_of(raw, "delegation_specifiers"))
        return self.class_of(raw, self._marks_of(raw), bases, [*fields, *members])

    _object_declaration = _object_literal = _class_declaration

    def _companion_object(self, raw: Raw) -> Node:
        return self.make(raw, "several", "", self._class_declaration(raw).body.children)

    def _class_parameter(self, raw: Raw) -> Node:
        """Its default is a part of it, although a caller may give it any value."""
        marks = [*self._marks_of(raw), self.node(_after(raw, "="))]
        value = self.unset(raw, child_of(raw, *_TYPES), marks)
        return self.declared(raw, self.node(child_of(raw, "identifier")).text, value)

    def _enum_entry(self, raw: Raw) -> Node:
        name = self.node(child_of(raw, "identifier")).text
        given = [*self.each(child_of(raw, "value_arguments")), self._class_declaration(raw)]
        return self.declared(raw, name, self.created(raw, self.make(raw, "string", name), given))

    def _variable_declaration(self, raw: Raw) -> Node:
        return self.node(child_of(raw, "identifier"))

    def _multi_variable_declaration(self, raw: Raw) -> Node:
        return self.make(raw, "list", "tuple", self.each(raw))

    def _property_declaration(self, raw: Raw) -> Node:
        variable = child_of(raw, *_VARIABLES)
        value = self.node(_after(raw, "=") or child_of(raw, "property_delegate", "getter"))
        if value.kind == "call" and value.callee.text == "lazy" and value.args:
            value = value.last
        if value.kind == "function" and not _after(raw, "="):
            value = self.call(raw, value)
        if value is EMPTY:
            value = self.unset(raw, child_of(variable, *_TYPES), self._marks_of(raw))
        guards = []
        if value.kind == "binary" and value.text == "?:" and value.right.kind == "return":
            is_missing = self.make(raw, "compare", "==", [value.left, NULL])
            guards = [self.make(raw, "if", "", [is_missing, block_of([value.right]), block_of([])])]
            value = value.left
        found = self.make(raw, "assign", "let", [self.node(variable), value])
        return self.make(raw, "several", "", [*guards, found])

    def _function_declaration(self, raw: Raw) -> Node:
        body = child_of(raw, "function_body") or raw
        inner = child_of(body, "block") or _after(body, "=")
        parameters = self._parameters(child_of(raw, "function_value_parameters"))
        return self.method(raw, self._marks_of(raw), parameters, self.body_or_value(inner))

    _getter = _anonymous_function = _secondary_constructor = _function_declaration

    def _parameters(self, raw: Raw | None) -> list[Node]:
        found: list[Node] = []
        star = ""
        for each in named(raw):
            if each.type == "parameter":
                found.append(self.make(each, "parameter", star + self.node(named(each)[0]).text))
                star = ""
            elif each.type == "parameter_modifiers":
                star = "*" if "vararg" in text_of(each) else ""
            elif found:
                found[-1] = found[-1].having([self.node(each)])
        return found

    def _lambda_literal(self, raw: Raw) -> Node:
        targets, source = self.each(child_of(raw, "lambda_parameters")), raw.text or b""
        if not targets and re.search(rb"\bit\b", source):
            targets = [Node("name", "it")]

        def statements() -> Iterator[Node]:
            return (each for each in self.statements(raw) if each.kind != "lambda_parameters")

        body = ValuedBody(source, statements, self.line(raw))
        return function_of(body, self.line(raw), parameters=map(_parameter_for, targets))

    def _annotated_lambda(self, raw: Raw) -> Node:
        return self.node(named(raw)[-1])

    _annotated_expression = _labeled_expression = _annotated_lambda

    def _navigation_expression(self, raw: Raw) -> Node:
        owner, name = self.node(named(raw)[0]), self.node(named(raw)[-1]).text
        is_class = name == "class" or (name == "java" and "::" in text_of(raw))
        if is_class:
            return owner
        return _after_prefix(owner, lambda inner: self.member_of(raw, inner, name))

    def _callable_reference(self, raw: Raw) -> Node:
        """The grammar makes one of `Array<Item>::class` too."""
        owner = child_of(raw, *_TYPES)
        if owner and has_token(raw, "class"):
            return self.whole_type(owner)
        name = self.node(child_of(raw, "identifier")).text
        return self.member_of(raw, self.node(owner), name)

    def _value_argument(self, raw: Raw) -> Node:
        name = self.node(named(raw)[0]).text if has_token(raw, "=") else ""
        return self.argument(raw, name, self.node(named(raw)[-1]))

    def _call_expression(self, raw: Raw) -> Node:
        callee, given = self.node(named(raw)[0]), child_of(raw, "value_arguments")
        parts = [*self.each(given), *map(self.node, children_of(raw, "annotated_lambda"))]
        parts += self.type_arguments(child_of(raw, "type_arguments"))
        head = named(raw)[0]
        if head.type in ("identifier", "navigation_expression"):
            _, types = plain(text_of(named(head)[-1] if named(head) else head))
            parts += [self.make(raw, "type", "", [self.type_from(raw, types)])] if types else []

        def called(inner: Node) -> Node:
            if inner.kind == "call" and not given:  # The lambda follows the other arguments.
                return inner.having([*inner.children, *parts])
            return self.call(raw, inner, parts)

        return _after_prefix(callee, called)

    def _infix_expression(self, raw: Raw) -> Node:
        left, name, right = self.each(raw)
        if name.text == "to":
            return self.make(raw, "list", "tuple", [left, right])
        if name.text == "until":
            return self.make(raw, "range_expression", "..<", [left, right])
        return self.call(raw, self.member_of(raw, left, name.text), [right])

    def _unary_expression(self, raw: Raw) -> Node:
        operator, operand = self.name_in(raw, "operator"), self.field(raw, "argument")
        if operator in ("++", "--"):
            return self.make(raw, "update_expression", operator, [operand])
        if operator == "-":
            return negative(operand, self.line(raw))
        return self.make(raw, "not", "", [operand]) if operator == "!" else operand

    def _is_expression(self, raw: Raw) -> Node:
        relation = "instanceof" if raw.type == "is_expression" else "in"
        found = self.make(raw, "compare", relation, self.each(raw))
        return opposite(found) if has_token(raw, "!is") or has_token(raw, "!in") else found

    _in_expression = _is_expression

    def _return_expression(self, raw: Raw) -> Node:
        values = named(raw)[1:] if raw.child_by_field_name("label") else named(raw)
        return self.returning(raw, next(iter(values), None))

    def _if_expression(self, raw: Raw) -> Node:
        otherwise = _after(raw, "else")
        then = next((each for each in named(raw)[1:] if each != otherwise), None)
        parts = [self.field(raw, "condition"), self.block(then), self.block(otherwise)]
        return self.make(raw, "if", "", parts)

    def _for_statement(self, raw: Raw) -> Node:
        target, rows = self.node(child_of(raw, *_VARIABLES)), self.node(_after(raw, "in"))
        return self.make(raw, "for", "", [target, rows, self.block(_after(raw, ")"))])

    def _while_statement(self, raw: Raw) -> Node:
        body = _after(raw, "do" if has_token(raw, "do") else ")")
        return self.make(raw, "while", "", [self.field(raw, "condition"), self.block(body)])

    _do_while_statement = _while_statement

    def _try_expression(self, raw: Raw) -> Node:
        return self.attempt(raw, self.block(named(raw)[0]), "catch_block", "finally_block")

    def _catch_block(self, raw: Raw) -> Node:
        name, body = self.node(child_of(raw, "identifier")), self.block(named(raw)[-1])
        return self.handler(raw, children_of(raw, *_TYPES), name, body)

    def _when_expression(self, raw: Raw) -> Node:
        head = child_of(raw, "when_subject")
        cases = map(self.node, children_of(raw, "when_entry"))
        return self.make(raw, "switch", "", [self.node(named(head)[-1] if head else None), *cases])

    def _when_entry(self, raw: Raw) -> Node:
        values = (self.node(e) for e in raw.children_by_field_name("condition") if e.is_named)
        return self.case(raw, values, [self.node(named(raw)[-1])])


def _after_prefix(node: Node, build: Callable[[Node], Node]) -> Node:
    """The grammar reads `!cart.isEmpty()` as `(!cart).isEmpty()`."""
    return node.having([build(node.operand)]) if node.kind in ("not", "unary") else build(node)


def _parameter_for(target: Node) -> Node:
    if target.kind == "name":
        return Node("parameter", target.text)
    return Node("parameter", "", [list_of(target.children)])
