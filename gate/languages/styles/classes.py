"""Finds the tests that are methods. Every class is a scope, whose members are compared singly."""

from __future__ import annotations

import re

from gate.languages.model import HEADING, ROW, Namespace, cases, passed_on
from gate.languages.styles.collecting import Collector
from gate.syntax.node import Node, block_of, call_of, function_of, list_of, walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from gate.languages.model import Scope


class ClassCollector(Collector):
    """Each of these is a pattern for the names of annotations."""

    TESTS = BEFORE = AFTER = r"(?!)"
    IGNORED = r"(?!)"  # They are for people and tools, and change nothing that a test checks.

    def is_test(self, method: Node, owner: Node | None) -> bool:
        return has_mark(method, self.TESTS)

    def hooks_for(self, method: Node, owner: Node | None, scope: Scope) -> list[Node] | None:
        """The list that the method belongs in, if the runner calls it around each test."""
        if has_mark(method, self.BEFORE):
            return scope.before
        return scope.after if has_mark(method, self.AFTER) else None

    def meanings_of(self, annotation: Node, owner: Node) -> Iterable[Node] | None:
        """The marks that an annotation stands for, or None if it is unknown.

        A mark may also be `rows(value)`. Those of one method together are its table of cases.
        """
        return None

    def marks_of(self, node: Node) -> list[Node]:
        found: list[Node] = []
        for each in (mark for mark in node.marks if mark.kind != "modifier"):
            known = self.meanings_of(each, node)
            if known is not None:
                found += known
            elif not re.fullmatch(self.IGNORED, name_of(each)):
                found.append(passed_on(each))
        sources = [each.value for each in found if each.kind == "rows"]
        found = [each for each in found if each.kind != "rows"]
        return [*found, cases(ROW, one_table(sources), sources[0].line)] if sources else found

    def class_marks(self, node: Node, outer: Node | None) -> list[Node]:
        """Whether the tests of an abstract class run depends on other files."""
        found = self.marks_of(node)
        if has_mark(node, "abstract"):
            found.append(passed_on(Node("name", "abstract", (), node.line)))
        return found

    def holds_tests(self, node: Node) -> bool:
        return any(each.kind in ("class", "function") and each.text for each in _members(node))

    def take(self, statement: Node, scope: Scope) -> None:
        home, owner = self.home_of(scope), _class_around(scope)
        if statement.kind == "class" and statement.text:
            self._take_class(statement, scope)
        elif statement.kind != "function":
            (home if statement.kind == "assign" else scope).add(statement)
        elif (hooks := self.hooks_for(statement, owner, home)) is not None:
            hooks.append(statement)
        else:
            home.add(statement)
            if self.is_test(statement, owner):
                marks = self.marks_of(statement)
                self.declare(statement.text, statement, scope, marks, statement.line)

    def home_of(self, scope: Scope) -> Scope:
        """The scope that a member belongs to, even if it stands under an `if`."""
        while scope.parent and not scope.name and all(e.kind == "skip" for e in scope.marks):
            scope = scope.parent
        return scope

    def _take_class(self, node: Node, parent: Scope) -> None:
        home, outer = self.home_of(parent), _class_around(parent)
        scope = self.source.group(parent, node.text, self.noted(self.class_marks(node, outer)))
        scope.owner = node
        home.add(Namespace(node, scope))
        # A class with no test of its own may inherit some, so its heading is compared by itself.
        bases = block_of([list_of(node.bases, node.line)] if node.bases else [])
        annotations = (mark for mark in node.marks if mark.kind != "modifier")
        heading = function_of(bases, node.line, node.text, annotations)
        scope.definitions[HEADING + node.text] = [heading]
        count = len(self.source.tests)
        self.collect(node.body.children, scope)
        if len(self.source.tests) > count:
            scope.before.insert(0, heading)


def name_of(mark: Node) -> str:
    return mark.callee.text if mark.kind == "call" else mark.text


def has_mark(node: Node, names: str) -> bool:
    """Whether one of its annotations or modifiers fits the pattern."""
    return any(re.fullmatch(names, name_of(each)) for each in node.marks)


def rows(value: Node) -> Node:
    return Node("rows", "", [value], value.line)


def provided_by(method: str, line: int) -> Node:
    """The rows that an annotation names by their method."""
    return call_of(Node("name", method, (), line), (), line)


def rows_of_class(value: Node) -> Node:
    """A mark for a table that the constructor takes, so that its rows cannot be followed."""
    return Node("class_rows", "", [value], value.line)


def _class_around(scope: Scope) -> Node | None:
    return next((each.owner for each in reversed(scope.chain) if each.owner), None)


def _members(node: Node) -> Iterator[Node]:
    return walk(node, ("function", "class", "call"))


def one_table(sources: list[Node]) -> Node:
    if len(sources) == 1:
        return sources[0]
    return list_of((Node("spread", "", [each]) for each in sources), sources[0].line)
