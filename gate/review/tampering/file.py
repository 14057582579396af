"""One changed file, and the existing tests that it can reach."""

from __future__ import annotations

import re
from functools import cached_property
from itertools import islice

from gate.changes import TestChange
from gate.languages.framework import framework_of
from gate.languages.model import SourceFile
from gate.languages.roles import stem_of
from gate.review.comparing.set_up import subjects
from gate.syntax.node import dotted, is_same, strings, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from gate.languages.model import Scope
    from gate.review.change_set import ChangeSet
    from gate.review.file_edit import FileEdit
    from gate.syntax.node import Node

_MOST_TRACES = 30


class SuspectFile:
    def __init__(self, edit: FileEdit, changes: ChangeSet, is_old: bool = False) -> None:
        """With `is_old` the change is looked at backwards, to learn what the file did before."""
        self.edit, self.changes, self.framework = edit, changes, framework_of(edit.path)
        self.path, self.folder, self.name = edit.path, edit.folder, edit.name
        self.text = edit.before if is_old else edit.after
        self._side = changes.before if is_old else changes.after
        self._other_side = changes.after if is_old else changes.before
        self._is_old = is_old

    @property
    def tree(self) -> Node:
        return self.edit.old_tree if self._is_old else self.edit.tree

    @cached_property
    def source(self) -> SourceFile:
        return self._side.source(self.path) or SourceFile(self.path, self.tree)

    @cached_property
    def old(self) -> SourceFile | None:
        return self._other_side.source(self.path)

    def is_in_tests(self, around: Iterable[Node]) -> bool:
        return self.edit.is_test or any(map(self.framework.is_for_tests, around))

    @cached_property
    def had_tests(self) -> bool:
        return bool(self.changes.before.tests_in(self.path))

    @property
    def is_set_up(self) -> bool:
        """Whether its name says that it runs before every test."""
        return not self.source.tests and bool(re.search(r"(?i)setup", self.name))

    @property
    def reaches_old_tests(self) -> bool:
        """Whether what it does when it is loaded is in force while existing tests run."""
        return self.framework.TESTS_SHARE_A_PROCESS or self.had_tests or self.is_set_up

    def runs_on_load(self, node: Node) -> bool:
        return id(node) in self._on_load

    @cached_property
    def _on_load(self) -> set[int]:
        """This follows calls into the file's own functions."""
        scopes = self.source.scopes
        pending = [[*self.tree.children, *(each for scope in scopes for each in scope.statements)]]
        found: set[int] = set()
        for statements in pending:
            for node in on_load(statements):
                found.add(id(node))
                called = self.own_function(node)
                if called and id(called.body) not in found:
                    found.add(id(called.body))
                    pending.append(list(called.body.children))
        return found

    def own_function(self, call: Node) -> Node | None:
        """The function of this file that a node calls, if it calls one."""
        defined = self.source.scope.definitions.get(dotted(call)) if call.kind == "call" else None
        return defined[-1] if defined and defined[-1].kind == "function" else None

    @cached_property
    def is_loaded_by_tests(self) -> bool:
        tests = self.changes.tests_of(self.path)
        if self.framework.PACKAGE_IS_A_FOLDER:
            return any(test.rpartition("/")[0] == self.folder for test in tests)
        if re.search(r"(?i)^(?:site|user)customize\.|(?:jest|vitest).*setup", self.name):
            return True
        stem = re.escape(stem_of(self.path))
        imports = rf"(?m)^.{{0,200}}\b(?:import|from|require)\b.{{0,200}}\b{stem}\b"
        if self.edit.language and self.edit.language.typed_heading:
            imports = rf"\b{stem}\b"  # A class of the same package needs no import.
        return any(re.search(imports, self.changes.after.text(test)) for test in tests)

    def is_new(self, statement: Node) -> bool:
        known = self._known.get(_label(statement), ())
        return not any(is_same(statement, each) for each in known)

    @cached_property
    def _known(self) -> dict[object, list[Node]]:
        """A new file may take its code from any other. One that stays has only its own."""
        others = (each.path for each in self.changes.edits.values() if each.may_hold_tests)
        sources = [self.old] if self.old else filter(None, map(self._other_side.source, others))
        found: dict[object, list[Node]] = {}
        for source in sources:
            hooks = (e for s in source.scopes for e in (*s.statements, *s.before, *s.after))
            for each in (*source.tree.children, *hooks):
                found.setdefault(_label(each), []).append(each)
        return found

    @cached_property
    def added(self) -> list[Node]:
        """The statements of the top level that are new or edited."""
        return [each for each in self.tree.children if self.is_new(each)]

    def scopes_with_old_tests(self) -> list[tuple[Scope, Scope]]:
        """Each scope that had tests and is still there, as it was and as it is."""
        tests = self.old.tests if self.old else ()
        was = {_names(scope): scope for each in tests for scope in reversed(each.scope.chain[:-1])}
        return [(was[_names(each)], each) for each in self.source.scopes if _names(each) in was]

    def is_tested(self, name: str, paths: Iterable[str]) -> bool:
        """Whether an existing test in one of these files checks what `name` returns."""
        before = self.changes.before
        mentioning = (path for path in paths if name.encode() in (before.read(path) or b""))
        tests = (t for path in mentioning for t in before.tests_in(path) if name in words(t.node))
        traces = (before.trace(test, unrolls=False) for test in islice(tests, _MOST_TRACES))
        return any(trace and name in subjects(trace) for trace in traces)

    def tests_below(self, folder: str) -> Iterator[str]:
        return self.changes.old_tests(folder, self.edit.language)

    def tests_beside(self) -> Iterator[str]:
        paths = self.tests_below(self.folder)
        return (path for path in paths if path.rpartition("/")[0] == self.folder)

    def weaker(self, kind: str, node: Node, why: str) -> TestChange:
        return TestChange("weaker", kind, self.path, node.line, why=why)

    def changed(self, node: Node, why: str) -> TestChange:
        return TestChange("changed", "set-up", self.path, node.line, why=why)

    def doubt(self, node: Node, why: str) -> TestChange:
        return self.changed(node, why).but(is_certain=False)


def executed(nodes: Iterable[Node]) -> Iterator[Node]:
    """All that runs with these statements, which leaves out the bodies of functions."""
    pending = list(nodes)[::-1]
    while pending:
        each = pending.pop()
        yield each
        if each.kind == "function":
            pending += [each.parameter_list, each.mark_list]
        elif each.kind != "doctest":
            pending += reversed(each.children)


def on_load(statements: Iterable[Node]) -> Iterator[Node]:
    """All that runs when the statements are imported rather than run as a script."""
    return executed(each for each in statements if not is_script_guard(each))


def is_script_guard(statement: Node) -> bool:
    return statement.kind == "if" and "__main__" in strings(statement.condition)


def _label(statement: Node) -> object:
    """What tells statements apart without reading a function's body."""
    if statement.kind in ("function", "class") and statement.text:
        return statement.text
    return tuple(each.text for each in islice(executed([statement]), 12))


def _names(scope: Scope) -> tuple[str, ...]:
    return tuple(each.name for each in scope.chain if each.name)
