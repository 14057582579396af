"""Reads Python's statements. `ast` is of no use, as it lacks what is newer than gate's Python."""

from __future__ import annotations

import re

from gate.languages.python.expressions import PythonExpressions, plain_name
from gate.languages.table import PYTHON
from gate.syntax.grammar import named, text_of
from gate.syntax.node import EMPTY, Node, block_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator
    from typing import ClassVar

    from tree_sitter import Node as Raw

    from gate.untested import Statement

_TOKENS = rf"{PYTHON.comments}|{PYTHON.strings}|(?P<opening>[(\[{{])|(?P<closing>[)\]}}])|\n"
_DEEPEST_INDENT = 100


def read(path: str, source: bytes) -> Node | None:
    return _PythonReader("tree_sitter_python").module(_with_line_feeds(source))


def read_statements(path: str, source: bytes, excluded: Collection[int]) -> list[Statement] | None:
    from gate.languages.python.statements import PythonStatements

    root = _PythonReader("tree_sitter_python").root(_with_line_feeds(source))
    return PythonStatements(source, excluded).statements(root) if root else None


def _with_line_feeds(source: bytes) -> bytes:
    """Python also ends a line at a carriage return that stands alone."""
    return source.replace(b"\r", b"\n")


class _PythonReader(PythonExpressions):
    FUNCTION = b"def f():\n"
    LEAVES: ClassVar = {
        "identifier": "name",
        **dict.fromkeys(("true", "false", "none", "ellipsis"), "constant"),
    }
    SHAPES: ClassVar = {
        "return_statement": ("return",),
        "raise_statement": ("raise",),
        "assert_statement": ("assert",),
        "break_statement": ("break",),
        "continue_statement": ("continue",),
        "not_operator": ("not",),
        "await": ("await",),
        "dictionary": ("table",),
        "pair": ("pair",),
        "union_pattern": ("or_pattern",),
        **dict.fromkeys(("list", "list_pattern"), ("list",)),
        **dict.fromkeys(("list_splat", "list_splat_pattern", "dictionary_splat"), ("spread",)),
    }
    WRAPPERS = frozenset(
        {"parenthesized_expression", "decorator", "as_pattern_target", "with_item", "type"}
        | {"else_clause", "finally_clause", "if_clause"}
    )
    DROPPED = frozenset({"pass_statement"})

    _augmented_assignment = PythonExpressions.assignment

    def eased(self, source: bytes) -> bytes:
        """The grammar may end a block at a line within brackets that is indented less."""
        depth = 0

        def indented(token: re.Match[bytes]) -> bytes:
            nonlocal depth
            if token["opening"] or token["closing"]:
                depth += 1 if token["opening"] else -1
            return b"\n" + b" " * _DEEPEST_INDENT if depth > 0 and token[0] == b"\n" else token[0]

        return re.sub(_TOKENS.encode(), indented, source)

    def source_of_body(self, raw: Raw) -> bytes:
        """The first statement's indentation is a part of what the others mean."""
        before = self.source[raw.start_byte - raw.start_point[1] : raw.start_byte]
        return (before if before.isspace() else b" ") + (raw.text or b"")

    def several(self, raw: Raw, statements: list[Node]) -> Node:
        return self.make(raw, "several", "", statements)

    def _expression_statement(self, raw: Raw) -> Node:
        found = self.tuple_or_one(raw, self.each(raw))
        if found.kind == "string" and ">>>" in found.text:
            return self.make(raw, "string", " ".join(found.text.split()))
        # A docstring is a comment, unless it holds a doctest.
        return self.several(raw, []) if found.kind in ("string", "number", "constant") else found

    def _assignment(self, raw: Raw) -> Node:
        targets, source = [], raw
        while source.type == "assignment":
            targets.append(self.field(source, "left"))
            right = source.child_by_field_name("right")
            if right is None:
                return self.make(raw, "type", self.name_in(raw, "left"))
            source = right
        value = self.node(source)
        return self.several(raw, [self.make(raw, "assign", "=", [each, value]) for each in targets])

    def _type_alias_statement(self, raw: Raw) -> Node:
        if not self.name_in(raw, "left").startswith("("):
            return self.several(raw, [])
        # The grammar takes `type(mock).name = value` for an alias.
        source = b" (type)" + (raw.text or b"").removeprefix(b"type")
        return self.several(raw, self.statements_or_unread(source, self.line(raw)))

    def _delete_statement(self, raw: Raw) -> Node:
        listed = named(raw)[0]
        return self.make(raw, "delete", "", self.each(listed if "_list" in listed.type else raw))

    def _global_statement(self, raw: Raw) -> Node:
        names = " ".join(each.text for each in self.each(raw))
        return self.make(raw, raw.type.removesuffix("_statement"), names)

    _nonlocal_statement = _global_statement

    def _import_statement(self, raw: Raw) -> Node:
        found = [
            self.imported(each, alias or name.partition(".")[0], name)
            for each, name, alias in self._imported_names(raw)
        ]
        return self.several(raw, found)

    def _import_from_statement(self, raw: Raw) -> Node:
        module = "".join(self.name_in(raw, "module_name").split()) or "__future__"
        found = [
            self.imported(each, alias or name, module, name)
            for each, name, alias in self._imported_names(raw)
        ]
        return self.several(raw, found or [self.imported(raw, "*", module, "*")])

    _future_import_statement = _import_from_statement

    def _imported_names(self, raw: Raw) -> Iterator[tuple[Raw, str, str]]:
        for each in raw.children_by_field_name("name"):
            name = self.name_in(each, "name") or plain_name(text_of(each))
            yield each, "".join(name.split()), self.name_in(each, "alias")

    def _if_statement(self, raw: Raw) -> Node:
        otherwise = Node("block")
        for clause in reversed([raw, *raw.children_by_field_name("alternative")]):
            if clause.type == "else_clause":
                otherwise = self.block(clause)
            else:
                parts = [self.field(clause, name) for name in ("condition", "{consequence}")]
                otherwise = block_of([self.make(clause, "if", "", [*parts, otherwise])])
        return otherwise.first

    def _for_statement(self, raw: Raw) -> Node:
        return self._loop(raw, "for", "left", "right", "{body}")

    def _while_statement(self, raw: Raw) -> Node:
        return self._loop(raw, "while", "condition", "{body}")

    def _loop(self, raw: Raw, kind: str, *fields: str) -> Node:
        parts = [self.field(raw, name) for name in fields]
        if raw.child_by_field_name("alternative"):
            parts.append(self.field(raw, "{alternative}"))
        return self.make(raw, kind, "", parts)

    def _with_statement(self, raw: Raw) -> Node:
        contexts = self.each(named(raw)[0])
        if len(contexts) == 1 and contexts[0].kind == "list":
            contexts = list(contexts[0].children)
        return self.make(raw, "with", "", [Node("list", "", contexts), self.field(raw, "{body}")])

    def _as_pattern(self, raw: Raw) -> Node:
        value, target = self.each(raw)
        return self.make(raw, "assign", "=", [target, value])

    def _try_statement(self, raw: Raw) -> Node:
        body, *clauses = self.each(raw)
        catches = [each for each in clauses if each.kind == "catch"]
        rest = [inner for each in clauses if each.kind == "block" for inner in each.children]
        return self.make(raw, "try", "", [body, *catches, block_of(rest)])

    def _except_clause(self, raw: Raw) -> Node:
        *caught, body = self.each(raw)
        types = self.tuple_or_one(raw, caught) if caught else EMPTY
        if types.kind == "assign":
            return self.make(raw, "catch", "", [types.value, types.target, body])
        return self.make(raw, "catch", "", [types, EMPTY, body])

    def _match_statement(self, raw: Raw) -> Node:
        *subjects, cases = self.each(raw)
        return self.make(raw, "switch", "", [self.tuple_or_one(raw, subjects), *cases.children])

    def _case_clause(self, raw: Raw) -> Node:
        listed = [self.node(each) for each in named(raw) if each.type == "case_pattern"]
        pattern = self.tuple_or_one(raw, listed)
        body = self.field(raw, "{consequence}")
        if raw.child_by_field_name("guard"):
            guarded = [self.field(raw, "guard"), body, Node("block")]
            body = block_of([self.make(raw, "if", "", guarded)])
        patterns = Node("list", "", [] if pattern is EMPTY else [pattern])
        return self.make(raw, "case", "", [patterns, body])

    def _case_pattern(self, raw: Raw) -> Node:
        """`_` matches anything, and is read as nothing."""
        return self.each(raw)[-1] if named(raw) else EMPTY

    def _dotted_name(self, raw: Raw) -> Node:
        found, *names = self.each(raw)
        for name in names:
            found = self.make(raw, "member", name.text, [found])
        return found

    def _decorated_definition(self, raw: Raw) -> Node:
        *decorators, definition = self.each(raw)
        return definition.with_marks(decorators)

    def _class_definition(self, raw: Raw) -> Node:
        bases = Node("list", "", self.arguments(raw.child_by_field_name("superclasses")))
        parts = [Node("marks"), bases, self.field(raw, "{body}")]
        return self.make(raw, "class", self.name_in(raw, "name"), parts)

    def _function_definition(self, raw: Raw) -> Node:
        marks = [Node("name", "async")] if raw.children[0].type == "async" else []
        body = raw.child_by_field_name("body")
        block = self.body(body) if body else Node("block")
        return self.function(raw, marks, self._parameters_of(raw), block)

    def _lambda(self, raw: Raw) -> Node:
        result = self.make(raw, "return", "", [self.field(raw, "body")])
        return self.function(raw, [], self._parameters_of(raw), block_of([result], self.line(raw)))

    def _parameters_of(self, function: Raw) -> list[Node]:
        """`*rest` and `**rest` come last, so that they take only what no other parameter does."""
        found = []
        for each in named(function.child_by_field_name("parameters")):
            if each.type.endswith("_separator"):
                continue
            is_plain = each.type == "identifier" or each.type.endswith("_pattern")
            name = plain_name(text_of(each if is_plain else named(each)[0])).replace(" ", "")
            default = [self.field(each, "value")] if "default" in each.type else []
            found.append(self.make(function, "parameter", name, default))
        return sorted(found, key=lambda each: each.text.count("*"))
