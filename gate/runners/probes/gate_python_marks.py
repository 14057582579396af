"""Records lines in Python 3.11 and older, by a mark in front of each changed statement.

`sys.settrace` would double a run's time, and a coverage tool would take its place. A mark tests a
flag among the builtins, and stands on its statement's own line, so that coverage sees no more.
"""

from __future__ import annotations

import builtins
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    import ast
    from types import CodeType
    from typing import Any

    from .gate_python_lines import ChangedFile, Recorder

# A function may be pickled by value and run in a process that has no flags.
MARK = "try:\n  if _gate_unrun_{0}: _gate_ran({0})\nexcept NameError: pass"
# With none of these in it, a statement all but surely goes on to the next.
MAY_LEAVE = [
    "Call",
    "Raise",
    "Assert",
    "Return",
    "Break",
    "Continue",
    "Yield",
    "YieldFrom",
    "Await",
    "Import",
    "ImportFrom",
    "While",
    "With",
]


def mark_on_import(recorder: Recorder) -> None:
    loader = sys.modules["_frozen_importlib_external"].SourceFileLoader
    get_code, source_to_code = loader.get_code, loader.source_to_code
    marks: list[tuple[ChangedFile, list[int]]] = []
    marked: list[CodeType] = []
    recorder.marked = marked

    def get_marked_code(self: Any, name: str) -> Any:
        """This reads and writes no bytecode, so no mark outlives the run."""
        file = recorder.file_named(self.path)
        # A loader that compiles in its own way, as type checkers' do, is left to it.
        if file and file.is_seen and type(self).source_to_code is source_to_code:
            marker = Marker(file, marks)
            try:
                marked.append(marker.compiled(self.path))
            except (SyntaxError, RecursionError):
                return get_code(self, name)
            recorder.note_lines("loaded", file, marker.lines)
            return marked[-1]
        return get_code(self, name)

    def ran(number: int) -> None:
        recorder.note_lines("ran", *marks[number])
        vars(builtins)[f"_gate_unrun_{number}"] = False

    loader.get_code = get_marked_code
    vars(builtins)["_gate_ran"] = ran


class Marker:
    def __init__(self, file: ChangedFile, marks: list[tuple[ChangedFile, list[int]]]) -> None:
        self.ast = __import__("ast")
        self.file, self.marks = file, marks
        self.lines: list[int] = []

    def compiled(self, path: str) -> CodeType:
        tree = self.ast.parse(self.file.content, path)
        self.mark_within(tree, is_in_loop=False, is_in_try=False)
        code: CodeType = compile(tree, path, "exec", dont_inherit=True)
        return code

    def mark_within(self, node: ast.AST, is_in_loop: bool, is_in_try: bool) -> None:
        kind = type(node).__name__
        if kind in ("FunctionDef", "AsyncFunctionDef"):
            is_in_loop = is_in_try = False
        is_in_loop |= kind in ("For", "While")
        is_in_try |= kind in ("Try", "TryStar", "With", "AsyncWith")
        # A statement on the line of its `except` or `case` cannot show that the line did not run.
        clause_line = getattr(getattr(node, "pattern", node), "lineno", 0)
        for field in ("body", "orelse", "finalbody"):
            if block := getattr(node, field, None):
                for statement in block:
                    self.mark_within(statement, is_in_loop, is_in_try)
                setattr(node, field, self.marked(block, is_in_loop and not is_in_try, clause_line))
        for clause in (*getattr(node, "handlers", ()), *getattr(node, "cases", ())):
            self.mark_within(clause, is_in_loop, is_in_try)

    def marked(self, block: list[ast.stmt], shares: bool, clause_line: int) -> list[ast.stmt]:
        """In a loop, plain statements in a row share a mark, as each would cost a tenth more."""
        found = []
        shared: list[int] | None = None
        for statement in block:
            if lines := self.wanted_lines(statement, clause_line):
                if shared is None:
                    shared = []
                    found.append(self.new_mark(shared, min(lines)))
                shared += lines
                self.lines += lines
            found.append(statement)
            if shared is not None and not (shares and self.goes_on(statement)):
                shared = None
        return found

    def wanted_lines(self, statement: ast.stmt, clause_line: int) -> list[int]:
        if getattr(statement, "module", "") == "__future__":
            return []  # Nothing may come before it.
        heads = (*getattr(statement, "decorator_list", ()), statement)
        firsts = self.file.first_lines
        return [e.lineno for e in heads if firsts.get(e.lineno) == e.lineno != clause_line]

    def goes_on(self, statement: ast.AST) -> bool:
        if hasattr(statement, "is_mark"):
            return True
        is_plain = type(statement).__name__ not in MAY_LEAVE
        return is_plain and all(map(self.goes_on, self.ast.iter_child_nodes(statement)))

    def new_mark(self, lines: list[int], line: int) -> ast.stmt:
        number = len(self.marks)
        self.marks.append((self.file, lines))
        vars(builtins)[f"_gate_unrun_{number}"] = True
        mark: Any = self.ast.parse(MARK.format(number)).body[0]
        for node in self.ast.walk(mark):
            node.lineno = node.end_lineno = line
            node.col_offset = node.end_col_offset = 0
        mark.is_mark = True
        statement: ast.stmt = mark
        return statement
