"""Reads Java."""

from __future__ import annotations

from gate.syntax.grammar import Reader, named, text_of, unescaped
from gate.syntax.node import EMPTY, Node, block_of, function_of, list_of
from gate.syntax.objects import ObjectReader, child_of, children_of, without_margin

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import ClassVar

    from tree_sitter import Node as Raw


def read(path: str, source: bytes) -> Node | None:
    return _JavaReader("tree_sitter_java").module(source)


class _JavaReader(ObjectReader):
    LEAVES: ClassVar = {
        **dict.fromkeys(("identifier", "this", "super"), "name"),
        **dict.fromkeys(("true", "false", "null_literal"), "constant"),
    }
    SHAPES: ClassVar = {
        "if_statement": ("if", "condition", "{consequence}", "{alternative}"),
        "enhanced_for_statement": ("for", "name", "value", "{body}"),
        "while_statement": ("while", "condition", "{body}"),
        "do_statement": ("while", "condition", "{body}"),
        "ternary_expression": ("ternary", "condition", "consequence", "alternative"),
        "array_access": ("index", "array", "index"),
        "array_initializer": ("list",),
        "element_value_array_initializer": ("list",),
        "throw_statement": ("raise",),
        "assert_statement": ("assert",),
        "break_statement": ("break",),
        "continue_statement": ("continue",),
    }
    WRAPPERS = frozenset(
        {"expression_statement", "parenthesized_expression", "dimensions_expr", "yield_statement"}
        | {"class_literal", "static_initializer"}
    )
    DROPPED = frozenset({"package_declaration", "module_declaration"})

    _assignment_expression = Reader.assignment
    _enum_body_declarations = ObjectReader.several
    _decimal_integer_literal = _hex_integer_literal = ObjectReader.typed_number
    _binary_integer_literal = _decimal_floating_point_literal = ObjectReader.typed_number
    _type_identifier = _scoped_type_identifier = _generic_type = ObjectReader.type_name
    _array_type = _integral_type = _floating_point_type = _boolean_type = ObjectReader.type_name

    def _import_declaration(self, raw: Raw) -> Node:
        path = "".join(text_of(named(raw)[0]).split())
        if child_of(raw, "asterisk"):
            return self.imported(raw, "*", path)
        module, _, name = path.rpartition(".")
        return self.imported(raw, name, module, name)

    def _string_literal(self, raw: Raw) -> Node:
        text = text_of(raw)
        inner = without_margin(text[3:-3]) if text.startswith('"""') else text[1:-1]
        return self.make(raw, "string", unescaped(inner))

    _character_literal = _string_literal

    def _marks_of(self, raw: Raw) -> list[Node]:
        found = child_of(raw, "modifiers")
        keywords = (each.type for each in found.children) if found else ()
        return [*self.each(found), *self.modifiers(keywords)]

    def _annotation(self, raw: Raw) -> Node:
        given = self.each(raw.child_by_field_name("arguments"))
        return self.call(raw, self.type_name(named(raw)[0]), given)

    _marker_annotation = _annotation

    def _element_value_pair(self, raw: Raw) -> Node:
        name = self.name_in(raw, "key")
        return self.argument(raw, "" if name == "value" else name, self.field(raw, "value"))

    def _class_declaration(self, raw: Raw) -> Node:
        interfaces = named(child_of(raw.child_by_field_name("interfaces"), "type_list"))
        bases = self.each(raw.child_by_field_name("superclass")) + list(map(self.node, interfaces))
        components = named(raw.child_by_field_name("parameters"))
        fields = [self._variable(each, each) for each in components]
        members = self.statements(raw.child_by_field_name("body") or raw)
        return self.class_of(raw, self._marks_of(raw), bases, [*fields, *members])

    _interface_declaration = _enum_declaration = _class_declaration
    _record_declaration = _annotation_type_declaration = _class_declaration

    def _enum_constant(self, raw: Raw) -> Node:
        name = self.name_in(raw, "name")
        given = self.each(raw.child_by_field_name("arguments")) + self._anonymous_class(raw)
        return self.declared(raw, name, self.created(raw, self.make(raw, "string", name), given))

    def _field_declaration(self, raw: Raw) -> Node:
        variables = (self._variable(e, raw) for e in raw.children_by_field_name("declarator"))
        return self.make(raw, "several", "", variables)

    _local_variable_declaration = _constant_declaration = _field_declaration

    def _variable(self, raw: Raw, declaration: Raw) -> Node:
        value = self.field(raw, "value")
        if value is EMPTY:
            kind = declaration.child_by_field_name("type")
            value = self.unset(raw, kind, self._marks_of(declaration))
        return self.declared(raw, self.name_in(raw, "name"), value)

    def _method_declaration(self, raw: Raw) -> Node:
        parameters = map(self._parameter, named(raw.child_by_field_name("parameters")))
        body = raw.child_by_field_name("body")
        block = self.body(body) if body else Node("block")
        return self.method(raw, self._marks_of(raw), parameters, block)

    _constructor_declaration = _compact_constructor_declaration = _method_declaration

    def _parameter(self, raw: Raw) -> Node:
        if raw.type == "spread_parameter":
            return self.make(raw, "parameter", f"*{self.name_in(named(raw)[-1], 'name')}")
        return self.make(raw, "parameter", self.name_in(raw, "name") or text_of(raw))

    def _lambda_expression(self, raw: Raw) -> Node:
        head = named(raw)[0]
        parameters = map(self._parameter, [head] if head.type == "identifier" else named(head))
        return self.function(raw, [], parameters, self.body_or_value(named(raw)[-1]))

    def _method_reference(self, raw: Raw) -> Node:
        """`cart::total` is a function that makes that call."""
        callee = self.member_of(raw, self.node(named(raw)[0]), text_of(raw.children[-1]))
        return function_of(block_of([self.call(raw, callee)]), self.line(raw))

    def _field_access(self, raw: Raw) -> Node:
        return self.member_of(raw, self.field(raw, "object"), self.name_in(raw, "field"))

    def _method_invocation(self, raw: Raw) -> Node:
        callee = self.member_of(raw, self.field(raw, "object"), self.name_in(raw, "name"))
        return self.call(raw, callee, self.each(raw.child_by_field_name("arguments")))

    def _explicit_constructor_invocation(self, raw: Raw) -> Node:
        given = self.each(raw.child_by_field_name("arguments"))
        return self.call(raw, self.field(raw, "constructor"), given)

    def _object_creation_expression(self, raw: Raw) -> Node:
        given = self.each(raw.child_by_field_name("arguments")) + self._anonymous_class(raw)
        body, kind = child_of(raw, "class_body"), raw.child_by_field_name("type")
        if kind and body and not named(body):  # `new TypeToken<List<Item>>() {}` names a type.
            return self.created(raw, self.whole_type(kind), given)
        return self.created(raw, self.node(kind), given)

    def _anonymous_class(self, raw: Raw) -> list[Node]:
        bodies = children_of(raw, "class_body")
        return [self.class_of(each, [], [], self.statements(each)) for each in bodies]

    def _array_creation_expression(self, raw: Raw) -> Node:
        if raw.child_by_field_name("value"):
            return self.field(raw, "value")
        sizes = map(self.node, children_of(raw, "dimensions_expr"))
        return self.created(raw, self.field(raw, "type"), sizes)

    def _cast_expression(self, raw: Raw) -> Node:
        return self.field(raw, "value")

    def _instanceof_expression(self, raw: Raw) -> Node:
        return self.make(raw, "compare", "instanceof", map(self.node, named(raw)[:2]))

    def _labeled_statement(self, raw: Raw) -> Node:
        return self.node(named(raw)[-1])

    _synchronized_statement = _labeled_statement

    def _for_statement(self, raw: Raw) -> Node:
        return self.counting_loop(raw, "init", "condition", "update")

    def _try_with_resources_statement(self, raw: Raw) -> Node:
        resources = list_of(self.each(raw.child_by_field_name("resources")))
        using = self.make(raw, "with", "", [resources, self.field(raw, "{body}")])
        return self.attempt(raw, block_of([using]), "catch_clause", "finally_clause")

    def _resource(self, raw: Raw) -> Node:
        is_declared = raw.child_by_field_name("value")
        return self._variable(raw, raw) if is_declared else self.node(named(raw)[0])

    def _catch_clause(self, raw: Raw) -> Node:
        head = named(raw)[0]
        types = named(child_of(head, "catch_type"))
        return self.handler(raw, types, self.field(head, "name"), self.field(raw, "{body}"))

    def _switch_expression(self, raw: Raw) -> Node:
        cases = self.each(raw.child_by_field_name("body"))
        return self.make(raw, "switch", "", [self.field(raw, "condition"), *cases])

    def _switch_rule(self, raw: Raw) -> Node:
        labels = children_of(raw, "switch_label")
        values = (value for label in labels for value in self.each(label))
        return self.case(raw, values, map(self.node, named(raw)[len(labels) :]))

    _switch_block_statement_group = _switch_rule
