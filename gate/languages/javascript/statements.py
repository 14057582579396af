"""The statements of a script. Declaring a function is none, but what the function does is."""

from __future__ import annotations

import re

from gate.syntax.grammar import named, text_of
from gate.syntax.statements import StatementFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tree_sitter import Node as Raw

_FUNCTIONS = frozenset(
    {"function_declaration", "generator_function_declaration", "method_definition"}
    | {"arrow_function", "function_expression", "generator_function"}
)
_CLASSES = frozenset({"class", "class_declaration", "abstract_class_declaration"})
_DECLARATIONS = frozenset({"lexical_declaration", "variable_declaration"})
# The field that names a function, in each kind of node that can hold one as its value.
_HOLDERS = {
    "variable_declarator": "name",
    "assignment_expression": "left",
    "pair": "key",
    "field_definition": "property",
    "public_field_definition": "name",
}
_NEVER_UNDER_TEST = r"require\.main\b|import\.meta\.(?:main|vitest)\b|process\.argv\[1\]"
_SYSTEMS = r"\b(?:process\.(?:platform|arch|versions?)|os\.platform|isWin(?:dows)?|IS_WINDOWS)\b"
_IGNORE = r"(?:(?:istanbul|c8|v8|node:coverage) ignore|node:coverage) (\w+)(?: (\d+))?"
_CASTS = ("as_expression", "satisfies_expression", "non_null_expression")


class ScriptStatements(StatementFinder):
    STATEMENTS = _DECLARATIONS
    NOT_STATEMENTS = frozenset({"empty_statement", "export_statement", "labeled_statement"})
    BLOCKS = frozenset({"statement_block", "switch_body", "class_body"})
    SCOPES = _FUNCTIONS | _CLASSES
    TYPES = frozenset(
        {"type_annotation", "type_arguments", "type_parameters", "type_alias_declaration"}
        | {"interface_declaration", "ambient_declaration", "function_signature", "enum_declaration"}
        | {"accessibility_modifier", "import_statement", "as", "satisfies", "?"}
    )
    QUOTES = frozenset({'"', "'"})

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self._ignored = _ignored_lines(source.decode(errors="replace"))

    def is_left_out(self, raw: Raw) -> bool:
        parent = raw.parent
        if parent is None:
            return False
        if raw.start_point.row + 1 in self._ignored and raw.type != "else_clause":
            return True
        if parent.type in _CASTS:
            return raw != named(parent)[0]
        if raw.type == "expression_statement":
            return named(raw)[0].type == "string"  # It is a directive, such as "use strict".
        return raw.type == "if_statement" and bool(re.search(_NEVER_UNDER_TEST, _condition(raw)))

    def is_statement(self, raw: Raw) -> bool:
        parent = raw.parent
        if not raw.is_named or parent is None:
            return False
        if parent.type == "arrow_function" and raw == parent.child_by_field_name("body"):
            return raw.type != "statement_block" and bool(self.name_of(parent))
        if parent.type == "export_statement" and raw == parent.child_by_field_name("value"):
            return raw.type not in self.SCOPES
        return super().is_statement(raw) and not _only_names_a_function(raw)

    def is_for_another_system(self, raw: Raw) -> bool:
        parent = raw.parent
        if not raw.is_named or not parent or parent.type != "if_statement":
            return False
        is_branch = raw != parent.child_by_field_name("condition")
        return is_branch and bool(re.search(_SYSTEMS, _condition(parent)))

    def only_declares(self, raw: Raw) -> bool:
        is_top_level = raw.parent is not None and raw.parent.type == "program"
        return is_top_level and bool(re.match(r"[^=]*= *require\(", text_of(raw)))

    def name_of(self, scope: Raw) -> str:
        holder = scope.parent
        if holder and holder.type in _HOLDERS:
            return text_of(holder.child_by_field_name(_HOLDERS[holder.type])).rpartition(".")[2]
        is_default = holder is not None and holder.type == "export_statement"
        return super().name_of(scope) or ("default" if is_default else "")

    def column(self, byte: int, column: int) -> int:
        """V8 and source maps count UTF-16."""
        before = self.source[byte - column : byte]
        if before.isascii():
            return column
        return len(before.decode(errors="replace").encode("utf-16-le")) // 2


def _condition(statement: Raw) -> str:
    return text_of(statement.child_by_field_name("condition"))


def _only_names_a_function(statement: Raw) -> bool:
    """As `const f = () => 1` and `exports.f = function () {}` do."""
    parts = named(statement)
    if len(parts) != 1 or parts[0].type not in _HOLDERS:
        return False
    return named(parts[0])[-1].type in _FUNCTIONS | _CLASSES


def _ignored_lines(text: str) -> set[int]:
    """The lines on which whatever starts is left out by a comment for istanbul, c8 or Node."""
    found: set[int] = set()
    lines, is_off = text.split("\n"), False
    for number, line in enumerate(lines, 1):
        comment = re.search(rf"(?://|/\*) *{_IGNORE}", line)
        word, count = (comment[1], int(comment[2] or 1)) if comment else ("", 0)
        if word == "file":
            return set(range(1, len(lines) + 1))
        if word in ("start", "disable", "stop", "enable", "end"):
            is_off = word in ("start", "disable")
        elif comment:
            is_alone = not line[: comment.start()].strip() and not line.partition("*/")[2].strip()
            first = number + 1 if is_alone else number
            found.update(range(first, min(first + count, len(lines) + 1)))
        if is_off:
            found.add(number)
    return found
