"""Finds the tests, fixtures and hooks of a Python file, as pytest and unittest do."""

from __future__ import annotations

import re

from gate.languages.model import Scope, cases, skip, skip_unless
from gate.syntax.node import EMPTY, Node, call_of, last_name, option, strings, words
from gate.syntax.values import literal, truth

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gate.languages.model import SourceFile

_BEFORE = r"(?i)(?:async)?set_?up(?:_?(?:module|class|method|function|testdata))?"
_AFTER = r"(?i)(?:async)?tear_?down(?:_?(?:module|class|method|function))?"
# Hypothesis tries this many unless it is told otherwise.
_USUAL_EXAMPLES = call_of(
    Node("name", "settings"), [Node("keyword", "max_examples", [literal(100)])]
)


def fixture_of(function: Node) -> tuple[str, Node] | None:
    """The name of the fixture that a statement defines, and its decorator."""
    if function.kind != "function":
        return None
    for mark in function.marks:
        if last_name(mark).endswith("fixture") or option(mark, "autouse"):
            return (option(mark, "name") or function).text, mark
    return None


def is_autouse(mark: Node) -> bool:
    given = option(mark, "autouse") or option(mark, "**")
    return given is not None and truth(given) is not False


class PythonCollector:
    def __init__(self, source: SourceFile) -> None:
        self._source = source
        self._classes: dict[str, Node] = {}
        # A later test of the same name takes the place of an earlier one.
        self._tests: dict[tuple[str, ...], tuple[Node, Scope, list[Node]]] = {}

    def collect(self) -> None:
        self._block(self._source.tree.children, self._source.scope, (), [])
        for node, scope, marks in self._tests.values():
            marks = [*marks, *node.marks, *self._fixture_cases(node, scope)]
            has_count = any(option(each, "max_examples") for each in marks)
            if "given" in map(last_name, marks) and not has_count:
                marks.append(_USUAL_EXAMPLES)
            self._source.declare(node.text, node, scope, marks, node.line)

    def _block(
        self, body: Sequence[Node], scope: Scope, owner: tuple[str, ...], marks: list[Node]
    ) -> None:
        for each in body:
            sets_a_name = each.kind in ("assign", "delete") and each.target.kind == "name"
            name = each.target.text if sets_a_name else each.text
            if each.kind == "function" and name.startswith("test") and not fixture_of(each):
                # Each branch of an `if` may have its own version of a test.
                self._tests[*owner, name, *(str(m.key) for m in marks)] = (each, scope, marks)
                scope.definitions[f"self {name}" if owner else name] = [each]
            elif each.kind == "class" and self._has_tests(each):
                self._forget(scope, (*owner, name))
                self._class(each, scope, owner, marks)
            elif each.kind == "if" and any(map(self._has_tests, (each.then, each.otherwise))):
                for block, make in ((each.then, skip_unless), (each.otherwise, skip)):
                    mark = make(each.condition, "if", each.line)
                    self._block(block.children, scope, owner, [*marks, mark])
            elif each.kind == "assign" and name in ("pytestmark", "__test__", "__unittest_skip__"):
                scope.marks.append(_mark_of(name, each))
            else:
                if each.kind in ("assign", "delete") and name.lower().startswith("test"):
                    self._forget(scope, (*owner, name))
                self._support(each, name, scope, bool(owner))

    def _forget(self, scope: Scope, prefix: tuple[str, ...]) -> None:
        """A name that is bound again no longer stands for its test or its class of tests."""
        if prefix[-1] in scope.definitions or f"self {prefix[-1]}" in scope.definitions:
            self._tests = {k: test for k, test in self._tests.items() if k[: len(prefix)] != prefix}

    def _support(self, each: Node, name: str, scope: Scope, is_member: bool) -> None:
        if each.kind == "class":
            self._classes[name] = each
        may_be_hook = each.kind == "function" and (is_member or name != "setup")
        if fixture := fixture_of(each):
            name, mark = fixture
            scope.definitions[f"fixture {name}"] = [each]
            if is_autouse(mark):
                scope.before.append(Node("fixture", name))
        elif may_be_hook and re.fullmatch(_BEFORE, name):
            scope.before.append(each)
        elif may_be_hook and re.fullmatch(_AFTER, name):
            scope.after.append(each)
        elif is_member and each.kind == "function":
            scope.definitions[f"self {name}"] = [each]
        elif is_member and each.kind == "assign" and each.target.kind == "name":
            scope.add(each)
            field = Node("name", f"self {name}")
            scope.definitions[field.text] = [each.having([field, each.value])]
        elif not (each.kind == "if" and "__main__" in strings(each.condition)):
            scope.add(each)

    def _has_tests(self, node: Node) -> bool:
        if node.kind == "class":
            only_inherits = node.text.startswith("Test") and node.bases and not node.body.children
            return bool(only_inherits) or any(map(self._has_tests, (node.body, *self._bases(node))))
        if node.kind == "function":
            return node.text.startswith("test") and not fixture_of(node)
        return node.kind in ("block", "if") and any(map(self._has_tests, node.children))

    def _bases(self, node: Node) -> list[Node]:
        """The classes of this file that it inherits from."""
        found = (self._classes.get(each.text) for each in node.bases if each.kind == "name")
        return [each for each in found if each and each.line < node.line]

    def _family(self, node: Node) -> list[Node]:
        """The class after its ancestors in this file, so that later ones override earlier ones."""
        ancestors = [each for base in reversed(self._bases(node)) for each in self._family(base)]
        return list(dict.fromkeys([*ancestors, node]))

    def _class(self, node: Node, parent: Scope, owner: tuple[str, ...], marks: list[Node]) -> None:
        family = self._family(node)
        self._classes[node.text] = node
        heading = node.having([node.mark_list, node.base_list, Node("block")])
        parent.definitions[node.text] = [heading]
        inherited = [mark for each in family for mark in each.marks]
        scope = self._source.group(parent, node.text, [*marks, *inherited])
        known = {*self._classes, "object"}
        bases = [base for each in family for base in each.bases if base.text not in known]
        if not node.text.startswith("Test") and not bases:
            scope.marks.append(skip(EMPTY, f"class {node.text}, which is not collected", node.line))
        if not bases and any(each.text == "__init__" for each in node.body.children):
            words_for_it = "__init__, so that the class is not collected"
            scope.marks.append(skip(EMPTY, words_for_it, node.line))
        scope.marks += [each for each in bases if each.text != "TestCase"]
        for each in family:
            members = [m for m in each.body.children if each is node or "__test__" not in words(m)]
            self._block(members, scope, (*owner, node.text), [])

    def _fixture_cases(self, test: Node, scope: Scope) -> Iterator[Node]:
        for parameter in test.parameters:
            name = f"fixture {parameter.text}"
            found = [node for each in scope.chain for node in each.definitions.get(name, ())]
            if found:
                yield from fixture_cases(found[-1])


def _mark_of(name: str, statement: Node) -> Node:
    if name == "pytestmark":
        return statement.value
    make = skip_unless if name == "__test__" else skip
    return make(statement.value, name, statement.line)


def fixture_cases(function: Node) -> list[Node]:
    _, mark = fixture_of(function) or ("", EMPTY)
    rows = option(mark, "params")
    return [cases(Node("name", f"param {function.text}"), rows, rows.line)] if rows else []
