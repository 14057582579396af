"""The statements of a Go file. Only those in functions are counted by `go test -cover`."""

from __future__ import annotations

import re

from gate.syntax.grammar import text_of
from gate.syntax.statements import StatementFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tree_sitter import Node as Raw

_SYSTEMS = r"\bruntime\.GO(?:OS|ARCH)\b"


class GoStatements(StatementFinder):
    STATEMENTS = frozenset({"short_var_declaration", "var_declaration"})
    NOT_STATEMENTS = frozenset({"empty_statement", "labeled_statement"})
    BLOCKS = frozenset({"block", "expression_case", "type_case", "default_case"})
    SCOPES = frozenset({"function_declaration", "method_declaration"})
    TYPES = frozenset({"type_declaration", "const_declaration"})

    def is_statement(self, raw: Raw) -> bool:
        place = raw.parent.type if raw.parent else ""
        # What a `case` of a `select` waits for is tried before that case is taken.
        is_awaited = place == "communication_case" and raw.prev_named_sibling is None
        return super().is_statement(raw) and place != "source_file" and not is_awaited

    def is_for_another_system(self, raw: Raw) -> bool:
        parent = raw.parent
        if not parent or not (raw.type in self.BLOCKS or raw.type == "if_statement"):
            return False
        test = parent.child_by_field_name("condition") or parent.child_by_field_name("value")
        return bool(re.search(_SYSTEMS, text_of(test)))

    def name_of(self, scope: Raw) -> str:
        receiver = text_of(scope.child_by_field_name("receiver"))
        owner = re.search(r"(\w+)(?:\[.*\])?\s*\)", receiver)
        name = super().name_of(scope)
        return f"{owner[1]}.{name}" if owner else name
