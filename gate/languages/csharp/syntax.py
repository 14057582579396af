"""Reads C#."""

from __future__ import annotations

import re

from gate.languages.csharp.directives import Preprocessor
from gate.syntax.grammar import Reader, text_of, unescaped
from gate.syntax.node import EMPTY, Node, block_of, function_of, list_of, opposite
from gate.syntax.objects import ObjectReader, child_of, children_of, has_token, without_margin
from gate.syntax.patterns import formatted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import ClassVar

    from tree_sitter import Node as Raw

_COLLECTIONS = r"List|TheoryData|Collection|ArrayList"


def read(path: str, source: bytes) -> Node | None:
    directives = Preprocessor(source)
    reader = _CSharpReader(directives)
    whole = directives.code(has_alternatives=True)
    if not any(directives.alternatives()) or not reader.parsed(whole).has_error:
        return reader.module(whole)
    # The branches are halves of one statement, so only the first can be read.
    tree = reader.module(directives.code(has_alternatives=False))
    unread = [tree.text, *directives.alternatives()] if tree else []
    return tree and Node("module", "\n".join(unread), tree.children, tree.line)


def named(raw: Raw | None) -> list[Raw]:
    """To this grammar, `this` and `base` are punctuation."""
    parts = (each for each in raw.children if not each.is_extra) if raw else ()
    return [each for each in parts if each.is_named or each.type in ("this", "base")]


class _CSharpReader(ObjectReader):
    LEAVES: ClassVar = {
        **dict.fromkeys(("identifier", "this", "base", "predefined_type", "discard"), "name"),
        **dict.fromkeys(("boolean_literal", "null_literal"), "constant"),
    }
    SHAPES: ClassVar = {
        "if_statement": ("if", "condition", "{consequence}", "{alternative}"),
        "foreach_statement": ("for", "left", "right", "{body}"),
        "while_statement": ("while", "condition", "{body}"),
        "do_statement": ("while", "condition", "{body}"),
        "conditional_expression": ("ternary", "condition", "consequence", "alternative"),
        **dict.fromkeys(("throw_statement", "throw_expression"), ("raise",)),
        **dict.fromkeys(("collection_expression", "tuple_expression", "tuple_pattern"), ("list",)),
        "parenthesized_variable_designation": ("list",),
        "spread_element": ("spread",),
        "await_expression": ("await",),
        "break_statement": ("break",),
        "continue_statement": ("continue",),
    }
    WRAPPERS = frozenset(
        {"parenthesized_expression", "as_expression"}
        | {"collection_element", "expression_element", "constant_pattern", "global_statement"}
        | {"arrow_expression_clause", "checked_expression", "checked_statement", "unsafe_statement"}
        | {"primary_constructor_base_type", "element_binding_expression"}
    )
    DROPPED = frozenset({"global_attribute", "empty_statement", "extern_alias_directive"})

    _assignment_expression = Reader.assignment
    _local_declaration_statement = _declaration_list = ObjectReader.several
    _integer_literal = _real_literal = ObjectReader.typed_number
    _qualified_name = _generic_name = _array_type = _nullable_type = ObjectReader.type_name

    def __init__(self, directives: Preprocessor) -> None:
        super().__init__("tree_sitter_c_sharp")
        self._directives = directives
        self._receivers: list[Node] = []  # what stands before each `?.` that is being read

    def parts(self, raw: Raw | None) -> list[Raw]:
        return named(raw)

    def statements(self, raw: Raw) -> Iterator[Node]:
        """What stands under an `#if` of its own is read as if it stood under an `if`."""
        at = self._directives.conditions_at
        outer = () if raw.type == "compilation_unit" else at(raw.start_point.row)
        for each in named(raw):
            if each.type in self.DROPPED:
                continue
            found = self.block(each).children
            own = [e for e in at(each.start_point.row) if e in at(each.end_point.row)]
            for condition in reversed([e for e in own if e not in outer]):
                parts = [condition, block_of(found), block_of([])]
                found = (Node("if", "", parts, condition.line),)
            yield from found

    def source_of_body(self, raw: Raw) -> bytes:
        return b"\n".join(self._directives.lines[raw.start_point.row : raw.end_point.row + 1])

    def _using_directive(self, raw: Raw) -> Node:
        path, alias = text_of(named(raw)[-1]), self.name_in(raw, "name")
        if not alias or alias == path:
            return self.imported(raw, "*", path)
        return self.imported(raw, alias, *path.rpartition(".")[::2])

    def _namespace_declaration(self, raw: Raw) -> Node:
        return self.field(raw, "body")

    def _file_scoped_namespace_declaration(self, raw: Raw) -> Node:
        _, *members = self.statements(raw)
        return self.make(raw, "several", "", members)

    def _string_literal(self, raw: Raw) -> Node:
        text = text_of(raw).removesuffix("u8")
        if text.startswith('"""'):
            return self.make(raw, "string", without_margin(text.strip('"')).rstrip(" \t"))
        inner = text[2:-1].replace('""', '"') if text[0] == "@" else unescaped(text[1:-1])
        return self.make(raw, "string", inner)

    _verbatim_string_literal = _raw_string_literal = _character_literal = _string_literal

    def _interpolated_string_expression(self, raw: Raw) -> Node:
        pieces = []
        for each in children_of(raw, "string_content", "escape_sequence", "interpolation"):
            if each.type == "interpolation":
                value, *form = (e for e in named(each) if e.type != "interpolation_brace")
                pieces.append(formatted(self.node(value), "".join(map(text_of, form))))
            else:
                pieces.append(Node("string", re.sub(r"([{}])\1", r"\1", unescaped(text_of(each)))))
        return self.text(raw, pieces)

    def _marks_of(self, raw: Raw) -> list[Node]:
        lists = children_of(raw, "attribute_list")
        attributes = [self.node(e) for each in lists for e in children_of(each, "attribute")]
        return attributes + self.modifiers(map(text_of, children_of(raw, "modifier")))

    def _attribute(self, raw: Raw) -> Node:
        name = self.type_name(named(raw)[0]).text.removesuffix("Attribute")
        given = self.each(child_of(raw, "attribute_argument_list"))
        return self.call(raw, self.make(raw, "name", name), given)

    def _argument(self, raw: Raw) -> Node:
        has_name = has_token(raw, ":") or has_token(raw, "=")
        name = text_of(named(raw)[0]) if has_name else ""
        return self.argument(raw, name, self.node(named(raw)[-1]))

    _attribute_argument = _argument

    def _class_declaration(self, raw: Raw) -> Node:
        parameters = children_of(child_of(raw, "parameter_list"), "parameter")
        fields = [self._variable(each, each, []) for each in parameters]
        members = self.block(raw.child_by_field_name("body")).children
        bases = self.each(child_of(raw, "base_list"))
        return self.class_of(raw, self._marks_of(raw), bases, [*fields, *members])

    _struct_declaration = _record_declaration = _interface_declaration = _class_declaration

    def _enum_declaration(self, raw: Raw) -> Node:
        return self.class_of(raw, self._marks_of(raw), [self.field(raw, "body")], [])

    def _variable_declaration(self, raw: Raw) -> Node:
        marks = self._marks_of(raw.parent) if raw.parent else []
        found = (self._variable(e, raw, marks) for e in children_of(raw, "variable_declarator"))
        return self.make(raw, "several", "", found)

    def _field_declaration(self, raw: Raw) -> Node:
        return self.node(child_of(raw, "variable_declaration"))

    def _variable(self, raw: Raw, declaration: Raw, marks: list[Node]) -> Node:
        kind = declaration.child_by_field_name("type")
        has_value = has_token(raw, "=") or child_of(raw, "arrow_expression_clause")
        value = self._typed(named(raw)[-1], kind) if has_value else self.unset(raw, kind, marks)
        target = self.node(raw.child_by_field_name("name") or named(raw)[0])
        return self.make(raw, "assign", "let", [target, value])

    def _typed(self, value: Raw, kind: Raw | None) -> Node:
        """`Cart cart = new()` says what `var cart = new Cart()` does."""
        value = named(value)[0] if value.type == "arrow_expression_clause" else value
        if value.type == "implicit_object_creation_expression":
            return self._creation(value, kind)
        return self.node(value)

    def _property_declaration(self, raw: Raw) -> Node:
        accessors = named(raw.child_by_field_name("accessors"))
        bodies = [e for each in accessors if (e := each.child_by_field_name("body"))]
        if not bodies:
            return self._variable(raw, raw, self._marks_of(raw))
        getter, *setters = (function_of(self.body_or_value(e), self.line(e)) for e in bodies)
        return self.declared(raw, self.name_in(raw, "name"), self.call(raw, getter, setters))

    def _method_declaration(self, raw: Raw) -> Node:
        body = raw.child_by_field_name("body") or child_of(raw, "block")
        parameters = self._parameters(raw.child_by_field_name("parameters"))
        marks = self._marks_of(raw)
        if self.name_in(raw, "returns") == "void":
            marks.append(Node("modifier", "void"))
        for each in children_of(raw.child_by_field_name("parameters"), "parameter"):
            name = self.name_in(each, "name")
            marks += (self.argument(each, name, mark) for mark in self._marks_of(each))
        return self.method(raw, marks, parameters, self.body_or_value(body))

    _constructor_declaration = _local_function_statement = _method_declaration
    _lambda_expression = _anonymous_method_expression = _method_declaration

    def _parameters(self, raw: Raw | None) -> Iterator[Node]:
        if raw and raw.type == "implicit_parameter":
            yield self.make(raw, "parameter", text_of(raw))
        for each in children_of(raw, "parameter"):
            default = [self.node(named(each)[-1])] if has_token(each, "=") else []
            yield self.make(each, "parameter", self.name_in(each, "name"), default)
        if raw and has_token(raw, "params"):
            yield self.make(raw, "parameter", f"*{self.name_in(raw, 'name')}")

    def _member_access_expression(self, raw: Raw) -> Node:
        name = self.type_name(named(raw)[-1]).text
        return self.member_of(raw, self.field(raw, "expression"), name)

    def _conditional_access_expression(self, raw: Raw) -> Node:
        self._receivers.append(self.field(raw, "condition"))
        found = self.node(named(raw)[-1])
        owner = self._receivers.pop()
        is_index = named(raw)[-1].type == "element_binding_expression"
        return self.make(raw, "index", "", [owner, found]) if is_index else found

    def _expression_statement(self, raw: Raw) -> Node:
        """`name?.Should().Be("a")` checks nothing if the name is null."""
        inner = named(raw)[0]
        if inner.type != "conditional_access_expression":
            return self.node(inner)
        return self.unless_null(raw, self.field(inner, "condition"), [self.node(inner)])

    def _member_binding_expression(self, raw: Raw) -> Node:
        owner = self._receivers[-1] if self._receivers else EMPTY
        return self.member_of(raw, owner, self.type_name(named(raw)[-1]).text)

    def _element_access_expression(self, raw: Raw) -> Node:
        keys = self.each(raw.child_by_field_name("subscript"))
        return self.make(raw, "index", "", [self.field(raw, "expression"), *keys])

    def _invocation_expression(self, raw: Raw) -> Node:
        function, given = named(raw)[0], self.each(raw.child_by_field_name("arguments"))
        callee = self.node(function)
        if callee.text == "nameof" and given:
            return self.make(raw, "string", given[0].text)
        if callee.text == "ConfigureAwait" and callee.kind == "member":
            return callee.owner
        types = child_of(function.child_by_field_name("name") or function, "type_argument_list")
        return self.call(raw, callee, [*given, *self.type_arguments(types)])

    def _typeof_expression(self, raw: Raw) -> Node:
        return self.whole_type(named(raw)[0])

    def _object_creation_expression(self, raw: Raw) -> Node:
        return self._creation(raw, raw.child_by_field_name("type"))

    _implicit_object_creation_expression = _array_creation_expression = _object_creation_expression
    _implicit_array_creation_expression = _object_creation_expression

    def _creation(self, raw: Raw, kind: Raw | None) -> Node:
        name = self.type_name(kind) if kind else EMPTY
        content = list(map(self.node, children_of(raw, "initializer_expression")))
        if content and ("array" in raw.type or re.fullmatch(_COLLECTIONS, name.text)):
            return content[0]
        given = child_of(raw, "argument_list") or child_of(kind, "array_rank_specifier")
        return self.created(raw, name, [*self.each(given), *content])

    def _initializer_expression(self, raw: Raw) -> Node:
        found = self.each(raw)
        if not found or any(each.kind != "assign" for each in found):
            return self.make(raw, "list", "", found)
        return self.make(raw, "table", "", (_entry(each.target, each.value) for each in found))

    def _anonymous_object_creation_expression(self, raw: Raw) -> Node:
        parts = self.each(raw)
        return self.make(raw, "list", "new", (_label(e) if e.kind == "name" else e for e in parts))

    def _cast_expression(self, raw: Raw) -> Node:
        return self.node(named(raw)[-1])

    _declaration_expression = _lock_statement = _labeled_statement = _cast_expression

    def _postfix_unary_expression(self, raw: Raw) -> Node:
        operator, operand = raw.children[-1].type, self.node(named(raw)[0])
        if operator == "!":
            return operand
        return self.make(raw, "update_expression", operator, [operand])

    def _prefix_unary_expression(self, raw: Raw) -> Node:
        if raw.children[0].type in ("++", "--"):
            return self.make(raw, "update_expression", raw.children[0].type, self.each(raw))
        return self._unary_expression(raw)

    def _is_pattern_expression(self, raw: Raw) -> Node:
        value, pattern = named(raw)
        is_negated = pattern.type == "negated_pattern"
        pattern = named(pattern)[0] if is_negated else pattern
        other = self.node(pattern.child_by_field_name("type") or pattern)
        relation = "instanceof" if other.kind == "name" else "=="
        found = self.make(raw, "compare", relation, [self.node(value), other])
        return opposite(found) if is_negated else found

    _is_expression = _is_pattern_expression

    def _yield_statement(self, raw: Raw) -> Node:
        return self.make(raw, "produce" if named(raw) else "return", "", self.each(raw))

    def _for_statement(self, raw: Raw) -> Node:
        return self.counting_loop(raw, "initializer", "condition", "update")

    def _using_statement(self, raw: Raw) -> Node:
        resources = list_of(self.block(named(raw)[0]).children)
        return self.make(raw, "with", "", [resources, self.field(raw, "{body}")])

    def _catch_clause(self, raw: Raw) -> Node:
        head = child_of(raw, "catch_declaration")
        name = self.field(head, "name") if head else EMPTY
        return self.handler(raw, named(head)[:1], name, self.field(raw, "{body}"))

    def _switch_statement(self, raw: Raw) -> Node:
        cases = self.each(raw.child_by_field_name("body"))
        return self.make(raw, "switch", "", [self.field(raw, "value"), *cases])

    def _switch_expression(self, raw: Raw) -> Node:
        return self.make(raw, "switch", "", self.each(raw))

    def _switch_section(self, raw: Raw) -> Node:
        count = 0 if has_token(raw, "default") else 1
        parts = self.each(raw)
        return self.case(raw, parts[:count], parts[count:])

    _switch_expression_arm = _switch_section


def _label(name: Node) -> Node:
    return Node("string", name.text, (), name.line)


def _entry(key: Node, value: Node) -> Node:
    return Node("pair", "", [_label(key) if key.kind == "name" else key, value], key.line)
