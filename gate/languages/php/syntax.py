"""Reads PHP. A variable keeps its `$`, which tells it from a property of the same name."""

from __future__ import annotations

import re

from gate.syntax.grammar import Reader, named, text_of, unescaped
from gate.syntax.node import EMPTY, Node, block_of, joined
from gate.syntax.objects import ObjectReader, child_of, children_of, has_token, without_margin

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import ClassVar

    from tree_sitter import Node as Raw

_TAG = r"(?m)^[ \t/*]*@(\w+)[ \t]*((?:(?!\*/).)*(?:\n[ \t*]*\[.*)*)"
_MODIFIERS = ("visibility_modifier", "static_modifier", "abstract_modifier")


def read(path: str, source: bytes) -> Node | None:
    return _PhpReader("tree_sitter_php", "language_php").module(source)


class _PhpReader(ObjectReader):
    SELVES = ("$this", "self", "static")
    LEAVES: ClassVar = dict.fromkeys(("name", "variable_name", "relative_scope"), "name")
    SHAPES: ClassVar = {
        "while_statement": ("while", "condition", "{body}"),
        "do_statement": ("while", "condition", "{body}"),
        "throw_expression": ("raise",),
        "list_literal": ("list",),
        "pair": ("list",),
        "variadic_unpacking": ("spread",),
        "unset_statement": ("delete",),
        "break_statement": ("break",),
        "continue_statement": ("continue",),
    }
    WRAPPERS = frozenset(
        {"expression_statement", "parenthesized_expression", "by_ref", "named_type"}
        | {"else_clause", "error_suppression_expression"}
    )
    DROPPED = frozenset({"php_tag", "php_end_tag", "declare_statement", "empty_statement"})

    _assignment_expression = _reference_assignment_expression = Reader.assignment
    _compound_statement = _colon_block = Reader._block
    _integer = _float = ObjectReader.typed_number
    _qualified_name = _relative_name = ObjectReader.type_name
    _unary_op_expression = Reader._unary_expression

    def _boolean(self, raw: Raw) -> Node:
        return self.make(raw, "constant", text_of(raw).lower())

    _null = _boolean

    def _string(self, raw: Raw) -> Node:
        return self.make(raw, "string", re.sub(r"\\([\\'])", r"\1", text_of(raw).lstrip("b")[1:-1]))

    def _encapsed_string(self, raw: Raw) -> Node:
        return self.text(raw, self.each(raw))

    def _string_content(self, raw: Raw) -> Node:
        return self.make(raw, "string", unescaped(text_of(raw)))

    _escape_sequence = _string_content

    def _heredoc(self, raw: Raw) -> Node:
        body = raw.child_by_field_name("value")
        variables = (each for each in self.each(body) if not each.kind.endswith("string"))
        return self.text(raw, [Node("string", without_margin(text_of(body))), *variables])

    _nowdoc = _heredoc

    def _binary_expression(self, raw: Raw) -> Node:
        found = super()._binary_expression(raw)
        if found.kind == "binary" and found.text.lower() in ("and", "or"):
            return joined(found.text.lower(), found.children, found.line)
        is_joined = (found.kind, found.text) == ("binary", ".")
        return self.text(raw, found.children) if is_joined else found

    def _augmented_assignment_expression(self, raw: Raw) -> Node:
        found = self.assignment(raw)
        return self.make(raw, "assign", found.text.replace(".", "+"), found.children)

    def _conditional_expression(self, raw: Raw) -> Node:
        parts = self.each(raw)
        return self.make(raw, "ternary" if parts[2:] else "or", "", parts)

    def _namespace_definition(self, raw: Raw) -> Node:
        return self.make(raw, "several", "", self.field(raw, "{body}").children)

    def _namespace_use_declaration(self, raw: Raw) -> Node:
        group, found = raw.child_by_field_name("body"), []
        for each in children_of(group or raw, "namespace_use_clause"):
            path = [text_of(child_of(raw, "namespace_name")), text_of(named(each)[0])]
            module, _, name = "\\".join(path).strip("\\").rpartition("\\")
            found.append(self.imported(each, self.name_in(each, "alias") or name, module, name))
        return self.make(raw, "several", "", found)

    def _marks_of(self, raw: Raw) -> list[Node]:
        groups = named(raw.child_by_field_name("attributes"))
        attributes = [each for group in groups for each in self.each(group)]
        keywords = (text_of(each).lower() for each in children_of(raw, *_MODIFIERS))
        return [*self._tags_of(raw), *attributes, *self.modifiers(keywords)]

    def _tags_of(self, raw: Raw) -> Iterator[Node]:
        """A tag in the comment before a declaration is the older way to write an attribute."""
        for comment in (e for e in (raw.prev_sibling, *raw.children) if e and e.type == "comment"):
            text = text_of(comment)
            for tag in re.finditer(_TAG, text) if text.startswith("/**") else ():
                line = self.line(comment) + text.count("\n", 0, tag.start(1))
                given = [Node("string", tag[2].strip(), (), line)] if tag[2].strip() else []
                yield Node("call", "tag", [Node("name", tag[1], (), line), *given], line)

    def _attribute(self, raw: Raw) -> Node:
        given = self.each(raw.child_by_field_name("parameters"))
        return self.call(raw, self.type_name(named(raw)[0]), given)

    def _class_declaration(self, raw: Raw) -> Node:
        clauses = children_of(raw, "base_clause", "class_interface_clause")
        bases = (each for clause in clauses for each in self.each(clause))
        members = self.statements(raw.child_by_field_name("body") or raw)
        return self.class_of(raw, self._marks_of(raw), bases, members)

    _trait_declaration = _interface_declaration = _enum_declaration = _class_declaration
    _anonymous_class = _class_declaration

    def _const_declaration(self, raw: Raw) -> Node:
        found = []
        for each in children_of(raw, "const_element", "property_element"):
            name, *value = self.each(each)
            unset = self.unset(each, raw.child_by_field_name("type"))
            found.append(self.declared(each, name.text.lstrip("$"), value[0] if value else unset))
        return self.make(raw, "several", "", found)

    _property_declaration = _const_declaration

    def _method_declaration(self, raw: Raw) -> Node:
        parameters = map(self._parameter, named(raw.child_by_field_name("parameters")))
        body = self.body_or_value(raw.child_by_field_name("body"), "compound_statement")
        return self.method(raw, self._marks_of(raw), parameters, body)

    _function_definition = _anonymous_function = _arrow_function = _method_declaration

    def _parameter(self, raw: Raw) -> Node:
        star = "*" if raw.type == "variadic_parameter" else ""
        default = self.optional(raw, "default_value")
        return self.make(raw, "parameter", star + self.field(raw, "name").text, default)

    def _array_creation_expression(self, raw: Raw) -> Node:
        found = self.each(raw)
        has_keys = any(each.kind == "pair" for each in found)
        return self.make(raw, "table" if has_keys else "list", "", found)

    def _array_element_initializer(self, raw: Raw) -> Node:
        parts = self.each(raw)
        return self.make(raw, "pair", "", parts) if parts[1:] else parts[0]

    def _subscript_expression(self, raw: Raw) -> Node:
        return self.make(raw, "index", "", [*self.each(raw), EMPTY][:2])

    def _member_access_expression(self, raw: Raw) -> Node:
        owner, name = map(self.node, named(raw)[:2])
        is_static = raw.type == "scoped_property_access_expression"
        if name.text == "class" and has_token(raw, "::"):
            return owner
        if name.kind != "name" or (name.text.startswith("$") and not is_static):
            return self.make(raw, "index", "", [owner, name])
        return self.member_of(raw, owner, name.text.lstrip("$"))

    _nullsafe_member_access_expression = _member_access_expression
    _class_constant_access_expression = _member_access_expression
    _scoped_property_access_expression = _member_access_expression

    def _member_call_expression(self, raw: Raw) -> Node:
        given = self.each(raw.child_by_field_name("arguments"))
        return self.call(raw, self._member_access_expression(raw), given)

    _nullsafe_member_call_expression = _scoped_call_expression = _member_call_expression

    def _function_call_expression(self, raw: Raw) -> Node:
        given = self.each(raw.child_by_field_name("arguments"))
        return self.call(raw, self.field(raw, "function"), given)

    def _argument(self, raw: Raw) -> Node:
        return self.argument(raw, self.name_in(raw, "name"), self.node(named(raw)[-1]))

    def _object_creation_expression(self, raw: Raw) -> Node:
        kind = named(raw)[0]
        given = self.each(child_of(raw, "arguments") or child_of(kind, "arguments"))
        return self.created(raw, self.node(kind), given)

    def _cast_expression(self, raw: Raw) -> Node:
        """A cast converts its value here, as `(string) $uri` does."""
        kind = self.make(raw, "name", self.name_in(raw, "type"))
        return self.call(raw, kind, [self.field(raw, "value")])

    def _exit_statement(self, raw: Raw) -> Node:
        return self.call(raw, self.make(raw, "name", "exit"), self.each(raw))

    def _yield_expression(self, raw: Raw) -> Node:
        value = next(iter(self.each(raw)), EMPTY)
        if re.match(r"(?i)yield\s+from\b", text_of(raw)):
            value = self.make(raw, "spread", "", [value])
        return self.make(raw, "produce", "", [value.value if value.kind == "pair" else value])

    def _if_statement(self, raw: Raw) -> Node:
        """Each `elseif` stands beside the others, and not inside the one before it."""
        rest = block_of([])
        for each in reversed([raw, *raw.children_by_field_name("alternative")]):
            body = self.field(each, "{body}")
            if each.type != "else_clause":
                parts = [self.field(each, "condition"), body, rest]
                body = block_of([self.make(each, "if", "", parts)])
            rest = body
        return rest.first

    def _foreach_statement(self, raw: Raw) -> Node:
        rows, target = map(self.node, named(raw)[:2])
        if named(raw)[1].type == "pair":
            rows = self.call(raw, Node("name", "entries"), [rows])
        return self.make(raw, "for", "", [target, rows, self.field(raw, "{body}")])

    def _for_statement(self, raw: Raw) -> Node:
        return self.counting_loop(raw, "initialize", "condition", "update")

    def _catch_clause(self, raw: Raw) -> Node:
        types = named(raw.child_by_field_name("type"))
        return self.handler(raw, types, self.field(raw, "name"), self.field(raw, "{body}"))

    def _switch_statement(self, raw: Raw) -> Node:
        cases = self.each(raw.child_by_field_name("body"))
        return self.make(raw, "switch", "", [self.field(raw, "condition"), *cases])

    _match_expression = _switch_statement

    def _case_statement(self, raw: Raw) -> Node:
        parts = self.each(raw)
        return self.case(raw, parts[:1], parts[1:])

    def _match_conditional_expression(self, raw: Raw) -> Node:
        values, result = self.each(raw)
        return self.case(raw, values.children, [result])

    def _default_statement(self, raw: Raw) -> Node:
        return self.case(raw, [], self.each(raw))

    _match_default_expression = _default_statement
