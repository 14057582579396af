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
    from collections.abc import Iterator
    from types import CodeType, FrameType
    from typing import Any

    from .gate_python_lines import ChangedFile, Recorder

MARK = "if _gate_unrun_{0}: _gate_ran({0})"
# A nested function may be pickled by value and run in a process that has no flags, and so has a
# `__del__` once Python ends. Only a loop elsewhere does without this guard, which takes time.
GUARDED_MARK = f"try:\n  {MARK}\nexcept NameError: pass"
# With none of these in it, a statement all but surely goes on to the next.
MAY_LEAVE = (
    "Call Raise Assert Return Break Continue Yield YieldFrom Await Import ImportFrom While With"
)
PLAIN_CALLS = "abs divmod enumerate isinstance len max min range round zip"


def mark_on_import(recorder: Recorder) -> None:
    loader = sys.modules["_frozen_importlib_external"].SourceFileLoader
    get_code, source_to_code = loader.get_code, loader.source_to_code
    marks: list[tuple[ChangedFile, list[int]]] = []
    marked: list[CodeType] = []
    recorder.marked = marked
    plain_code: dict[tuple[str, str, int], CodeType] = {}

    def get_marked_code(self: Any, name: str) -> Any:
        """This reads and writes no bytecode, so no mark outlives the run."""
        file = recorder.file_named(self.path)
        # A loader that compiles in its own way, as type checkers' do, is left to it.
        if file and file.is_seen and type(self).source_to_code is source_to_code:
            marker = Marker(file, marks)
            try:
                plain = source_to_code(self, file.content, self.path)
                marked.append(marker.compiled(self.path))
            except (SyntaxError, RecursionError):
                return get_code(self, name)
            plain_code.update((place_of(each), each) for each in code_within(plain))
            recorder.note_lines("loaded", file, marker.lines)
            return marked[-1]
        return get_code(self, name)

    def ran(number: int) -> None:
        recorder.note_lines("ran", *marks[number])
        vars(builtins)[f"_gate_unrun_{number}"] = False
        drop_marks(sys._getframe(1), plain_code)

    loader.get_code = get_marked_code
    vars(builtins)["_gate_ran"] = ran


def code_within(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, type(code)):
            yield from code_within(constant)


def drop_marks(frame: FrameType, plain_code: dict[tuple[str, str, int], CodeType]) -> None:
    """Once all of a function has run, its later calls get the code as it would be without gate."""
    code = frame.f_code
    flags = (name for each in code_within(code) for name in each.co_names if "_gate_unrun_" in name)
    if any(vars(builtins)[name] for name in flags):
        return
    classes = [each for each in list(frame.f_globals.values()) if issubclass(type(each), type)]
    for names in (frame.f_globals, *map(vars, classes)):
        function: Any = names.get(code.co_name)
        if type(function) is type(drop_marks) and function.__code__ is code:
            function.__code__ = plain_code.get(place_of(code), code)


def place_of(code: CodeType) -> tuple[str, str, int]:
    return code.co_filename, code.co_name, code.co_firstlineno


class Marker:
    def __init__(self, file: ChangedFile, marks: list[tuple[ChangedFile, list[int]]]) -> None:
        self.ast = __import__("ast")
        self.file, self.marks = file, marks
        self.lines: list[int] = []

    def compiled(self, path: str) -> CodeType:
        tree = self.ast.parse(self.file.content, path)
        self.mark_within(tree, [])
        code: CodeType = compile(tree, path, "exec", dont_inherit=True)
        return code

    def mark_within(self, node: ast.AST, around: list[str]) -> None:
        """`around` has the kinds of the nodes that hold this one, the outermost first."""
        kinds = [*around, type(node).__name__.replace("Async", "")]
        # A statement on the line of its `except` or `case` cannot show that the line did not run.
        clause_line = getattr(getattr(node, "pattern", node), "lineno", 0)
        for field in ("body", "orelse", "finalbody"):
            if block := getattr(node, field, None):
                for statement in block:
                    self.mark_within(statement, kinds)
                setattr(node, field, self.marked(block, kinds, clause_line))
        for clause in (*getattr(node, "handlers", ()), *getattr(node, "cases", ())):
            self.mark_within(clause, kinds)

    def marked(self, block: list[ast.stmt], around: list[str], clause_line: int) -> list[ast.stmt]:
        """In a loop, plain statements in a row share a mark, as each would cost a tenth more."""
        is_in_loop = "For" in around or "While" in around
        shares = is_in_loop and not {"Try", "TryStar", "With"}.intersection(around)
        form = MARK if is_in_loop and around.count("FunctionDef") == 1 else GUARDED_MARK
        found = []
        shared: list[int] | None = None
        for statement in block:
            if lines := self.wanted_lines(statement, clause_line):
                if shared is None:
                    shared = []
                    found.append(self.new_mark(form, shared, min(lines)))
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
        called = getattr(getattr(statement, "func", None), "id", "")
        is_plain = (
            type(statement).__name__ not in MAY_LEAVE.split() or called in PLAIN_CALLS.split()
        )
        return is_plain and all(map(self.goes_on, self.ast.iter_child_nodes(statement)))

    def new_mark(self, form: str, lines: list[int], line: int) -> ast.stmt:
        number = len(self.marks)
        self.marks.append((self.file, lines))
        vars(builtins)[f"_gate_unrun_{number}"] = True
        mark: Any = self.ast.parse(form.format(number)).body[0]
        for node in self.ast.walk(mark):
            node.lineno = node.end_lineno = line
            node.col_offset = node.end_col_offset = 0
        mark.is_mark = True
        statement: ast.stmt = mark
        return statement
