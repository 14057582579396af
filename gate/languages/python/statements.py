"""The statements of a Python file, as coverage.py would count them."""

from __future__ import annotations

import re

from gate.syntax.grammar import named, text_of
from gate.syntax.statements import StatementFinder, rows_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from tree_sitter import Node as Raw

_NEVER_UNDER_TEST = r"(?:\w+\.)?TYPE_CHECKING|__name__ *== *[\"']__main__[\"']|False|0"
_SYSTEMS = (
    r"\b(?:version_info|sys\.platform|os\.name|sys\.implementation"
    r"|platform\.(?:system|machine|python_\w+))\b"
    # Projects often keep the answer in a constant, such as `WIN` or `PY_3_12_PLUS`.
    r"|\b_?(?:(?:IS|ON)_|(?:is|on)_(?=[a-z]{3}))?"
    r"(?:WIN|WINDOWS|WIN32|CYGWIN|MACOS|OSX|DARWIN|LINUX|POSIX|PYPY|PY_?\d\w*)\b"
    r"|\b_?(?:is|on)_(?:win|windows|macos|osx|linux|posix|pypy)\b"
)
_ONLY_A_SIGNATURE = r"@(?:\w+\.)*(?:abstract\w+|overload)\b"
_ONLY_TYPES = r"\b(?:Protocol|TypedDict)\b"
_ALIAS = (
    r"__all__\b|\w+ *(?:: *(?:\w+\.)?TypeAlias\b"
    r"|= *(?:\w+\.)?(?:(?:TypeVar\w*|ParamSpec|NewType)\(|(?:[A-Z]\w+|list|dict|tuple|set)\[))"
)
_NO_CODE = frozenset({"string", "concatenated_string", "ellipsis"})


class PythonStatements(StatementFinder):
    STATEMENTS = frozenset(
        {"function_definition", "class_definition", "decorator"}
        | {"elif_clause", "except_clause", "case_clause"}
    )
    BLOCKS = frozenset({"block"})
    SCOPES = frozenset({"function_definition", "class_definition"})
    TYPES = frozenset(
        {"type", "type_parameter", "type_alias_statement", "global_statement", "nonlocal_statement"}
    )
    QUOTES = frozenset({"string_start", "string_end"})

    def __init__(self, source: bytes, excluded: Collection[int]) -> None:
        """A statement or a clause with one of the `excluded` lines in its head is left out."""
        super().__init__(source)
        self._excluded = set(excluded)

    def is_left_out(self, raw: Raw) -> bool:
        if raw.type == "decorated_definition":
            *decorators, definition = named(raw)
            is_signature = any(re.match(_ONLY_A_SIGNATURE, text_of(e)) for e in decorators)
            is_excluded = not self._excluded.isdisjoint(rows_of(raw, definition))
            return is_signature or is_excluded or self.is_left_out(definition)
        if raw.type == "block" and raw.parent:
            return self._is_excluded(raw.parent) or _is_never_taken(raw.parent)
        if raw.type == "function_definition":
            body = named(raw.child_by_field_name("body"))
            if self.name_of(raw) == "__repr__" or all(map(_is_no_code, body)):
                return True
        if raw.type == "class_definition":
            bases = text_of(raw.child_by_field_name("superclasses"))
            if re.search(_ONLY_TYPES, bases):
                return True
        return raw.type == "expression_statement" and _is_no_code(raw)

    def is_statement(self, raw: Raw) -> bool:
        return super().is_statement(raw) and not (self._is_excluded(raw) or _is_never_taken(raw))

    def is_for_another_system(self, raw: Raw) -> bool:
        if raw.type not in ("block", "elif_clause") or not (clause := raw.parent):
            return False
        whole = clause if clause.type == "if_statement" else clause.parent
        if not whole or whole.type != "if_statement":
            return False
        branches = (whole, *whole.children_by_field_name("alternative"))
        above = (each for each in branches if each.start_byte < raw.start_byte)
        return any(re.search(_SYSTEMS, _condition_of(each)) for each in above)

    def only_declares(self, raw: Raw) -> bool:
        is_top_level = raw.parent is not None and raw.parent.type == "module"
        return is_top_level and ("import" in raw.type or bool(re.match(_ALIAS, text_of(raw))))

    def _is_excluded(self, raw: Raw) -> bool:
        if not self._excluded:
            return False
        body = next((each for each in raw.children if each.type == "block"), None)
        return not self._excluded.isdisjoint(rows_of(raw, body))


def _condition_of(branch: Raw) -> str:
    return text_of(branch.child_by_field_name("condition"))


def _is_never_taken(raw: Raw) -> bool:
    is_branch = raw.type in ("if_statement", "elif_clause")
    return is_branch and bool(re.fullmatch(_NEVER_UNDER_TEST, _condition_of(raw)))


def _is_no_code(statement: Raw) -> bool:
    """Whether it is a docstring, `...`, or a name with only a type."""
    parts = named(statement)
    if statement.type != "expression_statement" or len(parts) != 1:
        return False
    if parts[0].type == "assignment":
        return parts[0].child_by_field_name("right") is None
    return parts[0].type in _NO_CODE
