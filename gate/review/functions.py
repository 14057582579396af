"""A source file's functions, and which of its nodes are new."""

from __future__ import annotations

from gate.languages.framework import framework_of
from gate.record import Record
from gate.syntax.node import is_same, last_name, walk
from gate.syntax.results import with_result

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from gate.review.change_set import ChangeSet
    from gate.review.file_edit import FileEdit
    from gate.syntax.node import Node

    Placed = tuple[Node, tuple[Node, ...]]  # a node, and those around it with the outermost first


class Function(Record):
    name: str
    owner: str  # its class, or the type that it is a method of
    node: Node
    is_test: bool  # A language may keep its tests in the same file as its code.

    @property
    def parameters(self) -> list[str]:
        return [each.text for each in self.node.parameters if each.text not in ("self", "cls")]

    @property
    def body(self) -> Node:
        return with_result(self.node.body)


def functions(path: str, node: Node, owner: str = "", is_test: bool = False) -> Iterator[Function]:
    """The outermost functions. One with no name takes that of what it is assigned to."""
    framework = framework_of(path)
    for child in node.children:
        name = ""
        if child.kind in ("assign", "pair") and child.value.kind == "function":
            name, child = last_name(child.target) or child.target.text, child.value
        is_for_tests = is_test or framework.is_for_tests(child)
        if child.kind == "class":
            yield from functions(path, child.body, child.text, is_for_tests)
        elif child.kind == "function":
            receiver = next((mark.text for mark in child.marks if mark.kind == "type"), "")
            yield Function(name or child.text, receiver or owner, child, is_for_tests)
        elif child.children and child.kind != "doctest":
            yield from functions(path, child, owner, is_for_tests)


def changed_functions(edit: FileEdit) -> Iterator[tuple[Function | None, Function]]:
    """Each function that is new or changed, after what it was before."""
    old: dict[tuple[str, str], list[Function]] = {}
    for function in functions(edit.path, edit.old_tree):
        old.setdefault((function.owner, function.name), []).append(function)
    for function in functions(edit.path, edit.tree):
        before = old.get((function.owner, function.name), [])
        if not any(is_same(each.node, function.node) for each in before):
            yield before[0] if before else None, function


def placed_nodes(tree: Node, is_left_out: Callable[[Node], object]) -> Iterator[Placed]:
    pending: list[Placed] = [(tree, ())]
    while pending:
        node, around = pending.pop()
        if not is_left_out(node):
            yield node, around
            inner = (*around, node)
            pending += [(child, inner) for child in reversed(node.children)]


def shipped_nodes(path: str, tree: Node) -> Iterator[Placed]:
    """Each node outside the tests that the file may hold."""
    is_for_tests, top_level = framework_of(path).is_for_tests, set(tree.children)
    # Within a function, a branch that is taken only under test is a part of the code.
    return placed_nodes(tree, lambda e: is_for_tests(e) and (e.kind != "if" or e in top_level))


def new_nodes(changes: ChangeSet, edit: FileEdit) -> Iterator[Placed]:
    """The shipped nodes that begin on a new line, or that a new mark stands on."""
    for node, around in shipped_nodes(edit.path, edit.tree):
        marks = node.marks if node.kind == "function" else ()
        if any(changes.is_new_line(edit, each.line) for each in (node, *marks)):
            yield node, around


def names_in(node: Node) -> set[str]:
    return {each.text for each in walk(node) if each.kind in ("name", "member")}
