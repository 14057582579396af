"""Reads JavaScript, TypeScript and JSX."""

from __future__ import annotations

import re

from gate.syntax.grammar import Reader, named, squeezed, text_of, unescaped
from gate.syntax.node import EMPTY, Node, last_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from typing import ClassVar

    from tree_sitter import Node as Raw

    from gate.untested import Statement

_NAMES = "identifier this super shorthand_property_identifier_pattern property_identifier"
_FUNCTION_MARKS = ("async", "*", "get", "set")
# In these calls a type is what the test expects.
_TYPE_ASSERTIONS = r"expect|assert|to[A-Z]"


def read(path: str, source: bytes) -> Node | None:
    return _reader_for(path).module(source)


def read_statements(path: str, source: bytes, excluded: Collection[int]) -> list[Statement] | None:
    from gate.languages.javascript.statements import ScriptStatements

    reader = _reader_for(path)
    root = reader.root(source)
    return ScriptStatements(reader.source).statements(root) if root else None


def _reader_for(path: str) -> Reader:
    if not path.endswith(("ts", "tsx")):
        return _ScriptReader("tree_sitter_javascript")
    dialect = "language_tsx" if path.endswith("x") else "language_typescript"
    return _ScriptReader("tree_sitter_typescript", dialect)


class _ScriptReader(Reader):
    FUNCTION = b"async function* f() "
    LEAVES: ClassVar = {
        **dict.fromkeys(_NAMES.split(), "name"),
        **dict.fromkeys(("true", "false", "null", "undefined"), "constant"),
        "regex": "regex",
    }
    SHAPES: ClassVar = {
        "if_statement": ("if", "condition", "{consequence}", "{alternative}"),
        "for_in_statement": ("for", "left", "right", "{body}"),
        "while_statement": ("while", "condition", "{body}"),
        "catch_clause": ("catch", "types", "parameter", "{body}"),
        "subscript_expression": ("index", "object", "index"),
        "ternary_expression": ("ternary", "condition", "consequence", "alternative"),
        "return_statement": ("return",),
        "throw_statement": ("raise",),
        "await_expression": ("await",),
        "break_statement": ("break",),
        "continue_statement": ("continue",),
        "spread_element": ("spread",),
        "array": ("list",),
        "array_pattern": ("list",),
    }
    WRAPPERS = frozenset(
        {"expression_statement", "parenthesized_expression", "else_clause", "finally_clause"}
        | {"as_expression", "satisfies_expression", "non_null_expression", "jsx_expression"}
        | {"template_substitution", "computed_property_name", "decorator"}
    )
    DROPPED = frozenset(
        {"type_annotation", "type_arguments", "type_parameters", "type_alias_declaration"}
        | {"interface_declaration", "ambient_declaration", "function_signature", "empty_statement"}
        | {"accessibility_modifier", "hash_bang_line"}
    )

    _statement_block = _class_body = Reader._block
    _assignment_expression = _augmented_assignment_expression = Reader.assignment

    def _number(self, raw: Raw) -> Node:
        found = self.number(raw, text_of(raw))
        return self.make(raw, found.kind, found.text.removesuffix(".0"))

    def _string(self, raw: Raw) -> Node:
        return self.make(raw, "string", unescaped(text_of(raw)[1:-1]))

    def _template_string(self, raw: Raw) -> Node:
        if all(each.type != "template_substitution" for each in raw.children):
            return self._string(raw)
        return self.make(raw, "template", "", self.each(raw))

    def _string_fragment(self, raw: Raw) -> Node:
        return self.make(raw, "string", unescaped(text_of(raw)))

    _escape_sequence = _string_fragment

    def _jsx_element(self, raw: Raw) -> Node:
        return self.make(raw, "element", "", (each for each in self.each(raw) if each is not EMPTY))

    def _jsx_text(self, raw: Raw) -> Node:
        text = " ".join(text_of(raw).split())
        return self.make(raw, "string", text) if text else EMPTY

    def _member_expression(self, raw: Raw) -> Node:
        return self.member(raw, "object", "property")

    def _type_assertion(self, raw: Raw) -> Node:
        return self.node(named(raw)[-1])

    def _call_expression(self, raw: Raw) -> Node:
        callee, given = self.field(raw, "function"), raw.child_by_field_name("arguments")
        parts = self.each(given) if given and given.type == "arguments" else [self.node(given)]
        types = raw.child_by_field_name("type_arguments")
        if types and re.match(_TYPE_ASSERTIONS, last_name(callee)):
            parts.append(self.make(raw, "type", squeezed(types)))
        if callee.kind == "await":  # The TypeScript grammar reads `await f<T>()` so.
            return callee.having([self.make(raw, "call", "", [callee.operand, *parts])])
        return self.make(raw, "call", "", [callee, *parts])

    def _new_expression(self, raw: Raw) -> Node:
        parts = self.each(raw.child_by_field_name("arguments"))
        return self.make(raw, "call", "new", [self.field(raw, "constructor"), *parts])

    def _object(self, raw: Raw) -> Node:
        pairs = []
        for each in named(raw):
            if each.type.startswith("shorthand") or each.type == "method_definition":
                value = self.make(each, "name", text_of(each)) if not each.child_count else None
                value = value or self.node(each)
                key = self.make(each, "string", value.text)
                if value.kind == "function":
                    value = self.make(each, "function", "", value.children)
                pairs.append(self.make(each, "pair", "", [key, value]))
            else:
                pairs.append(self.node(each))
        return self.make(raw, "table", "", pairs)

    def _pair(self, raw: Raw) -> Node:
        key = raw.child_by_field_name("key")
        is_bare = key is not None and key.type == "property_identifier"
        name = self.make(raw, "string", text_of(key)) if is_bare else self.node(key)
        return self.make(raw, "pair", "", [name, self.field(raw, "value")])

    _object_pattern, _pair_pattern = _object, _pair

    def _function_declaration(self, raw: Raw) -> Node:
        given = raw.child_by_field_name("parameters")
        lone = raw.child_by_field_name("parameter")
        parameters = [self._parameter(each) for each in ([lone] if lone else named(given))]
        marks = [Node("name", each.type) for each in raw.children if each.type in _FUNCTION_MARKS]
        body = raw.child_by_field_name("body")
        if body and body.type == "statement_block":
            return self.function(raw, marks, parameters, self.body(body))
        result = self.make(body or raw, "return", "", [self.node(body)])
        return self.function(raw, marks, parameters, self.make(raw, "block", "", [result]))

    _arrow_function = _function_expression = _method_definition = _function_declaration
    _generator_function = _generator_function_declaration = _function_declaration

    def _parameter(self, raw: Raw) -> Node:
        inner = raw.child_by_field_name("pattern") or raw.child_by_field_name("left") or raw
        default = raw.child_by_field_name("value") or raw.child_by_field_name("right")
        target, rest = self.node(inner), [self.node(default)] if default else []
        if target.kind == "name":
            return self.make(raw, "parameter", target.text, rest)
        return self.make(raw, "parameter", "", [target, *rest])

    def _class_declaration(self, raw: Raw) -> Node:
        marks, bases = (
            [self.node(each) for each in raw.children if each.type == kind]
            for kind in ("decorator", "class_heritage")
        )
        parts = [Node("marks", "", marks), Node("list", "", bases), self.field(raw, "{body}")]
        return self.make(raw, "class", text_of(raw.child_by_field_name("name")), parts)

    _class = _abstract_class_declaration = _class_declaration

    def _lexical_declaration(self, raw: Raw) -> Node:
        found = []
        for each in named(raw):
            target, value = self.field(each, "name"), self.field(each, "value")
            if value.kind == "function" and target.kind == "name":
                found.append(self.make(each, "function", target.text, value.children))
            else:
                plain = [self.make(each, "assign", "let", [target, value])]
                found += self._required(each, target, value) or plain
        return self.make(raw, "several", "", found)

    _variable_declaration = _lexical_declaration

    def _required(self, raw: Raw, target: Node, value: Node) -> list[Node]:
        """The imports that a call of `require` amounts to."""
        member, call = (value.text, value.owner) if value.kind == "member" else ("", value)
        shape = [each.kind for each in call.children]
        if call.kind != "call" or shape != ["name", "string"] or call.callee.text != "require":
            return []
        if target.kind == "name":
            return [self.imported(raw, target.text, call.args[0].text, member)]
        pairs = target.children
        if member or any(each.kind != "pair" or each.value.kind != "name" for each in pairs):
            return []
        return [
            self.imported(raw, each.value.text, call.args[0].text, each.label.text)
            for each in pairs
        ]

    def _import_statement(self, raw: Raw) -> Node:
        module = self.field(raw, "source").text
        found, pending = [], named(raw)[::-1]
        while pending and all(each.type != "type" for each in raw.children):
            each = pending.pop()
            if each.type == "identifier":
                found.append(self.imported(each, text_of(each), module))
            elif each.type == "import_specifier" and each.children[0].type != "type":
                member, *alias = map(text_of, named(each))
                found.append(self.imported(each, (alias or [member])[0], module, member))
            elif each.type in ("import_clause", "named_imports", "namespace_import"):
                pending += named(each)[::-1]
            elif each.type == "import_require_clause":
                found.append(self.imported(each, *(part.text for part in self.each(each))))
        if named(raw)[0].type == "string":
            found.append(self.imported(raw, "", module))
        return self.make(raw, "several", "", found)

    def _export_statement(self, raw: Raw) -> Node:
        if declaration := raw.child_by_field_name("declaration"):
            is_type = declaration.type in self.DROPPED
            return self.make(raw, "several") if is_type else self.node(declaration)
        if raw.child_by_field_name("value"):
            sides = [Node("name", "default"), self.field(raw, "value")]
            return self.make(raw, "assign", "=", sides)
        return self.make(raw, "export", "", self.each(raw))

    def _for_statement(self, raw: Raw) -> Node:
        steps = [self.field(raw, name) for name in ("initializer", "condition", "increment")]
        parts = [EMPTY, Node("steps", "", steps), self.field(raw, "{body}")]
        return self.make(raw, "for", "", parts)

    def _try_statement(self, raw: Raw) -> Node:
        parts = [
            self.field(raw, "{body}"),
            *self.optional(raw, "handler"),
            self.field(raw, "{finalizer}"),
        ]
        return self.make(raw, "try", "", parts)

    def _switch_statement(self, raw: Raw) -> Node:
        cases = self.each(raw.child_by_field_name("body"))
        return self.make(raw, "switch", "", [self.field(raw, "value"), *cases])

    def _switch_case(self, raw: Raw) -> Node:
        parts = list(self.statements(raw))
        count = 1 if raw.type == "switch_case" else 0  # `default` has no value.
        values, body = Node("list", "", parts[:count]), Node("block", "", parts[count:])
        return self.make(raw, "case", "", [values, body])

    _switch_default = _switch_case
