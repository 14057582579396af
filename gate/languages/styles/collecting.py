"""Goes through a file for its tests, into the branches and loops that may stand around them."""

from __future__ import annotations

from gate.languages.model import cases, skip, skip_unless
from gate.syntax.node import EMPTY, Node

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gate.languages.model import Scope, SourceFile


class Collector:
    def __init__(self, source: SourceFile) -> None:
        self.source = source

    def take_call(self, call: Node, scope: Scope) -> bool:
        """Files a call that declares a test, a group or a hook. False if it is no such call."""
        return False

    def take(self, statement: Node, scope: Scope) -> None:
        """Files any other statement."""
        scope.add(statement)

    def holds_tests(self, node: Node) -> bool:
        raise NotImplementedError

    def collect(self, body: Sequence[Node], scope: Scope) -> None:
        group = self.source.group
        for each in body:
            call = each.first if each.kind in ("await", "return") and each.children else each
            if call.kind == "call" and self.take_call(call, scope):
                continue
            if each.kind == "return":
                scope = group(scope, "", [skip(EMPTY, "return", each.line)])
            elif each.kind == "if" and any(inner.kind == "return" for inner in each.then.children):
                inside = group(scope, "", [skip_unless(each.condition, "if", each.line)])
                self.collect(each.then.children, inside)
                scope = group(scope, "", [skip(each.condition, "return", each.line)])
            elif each.kind in ("if", "for", "block", "try") and self.holds_tests(each):
                for block, marks in _branches(each):
                    self.collect(block.children, group(scope, "", marks))
            else:
                self.take(each, scope)

    def declare_group(self, title: str, function: Node, scope: Scope, marks: list[Node]) -> None:
        """A group whose function declares its tests."""
        self.collect(function.body.children, self.source.group(scope, title, self.noted(marks)))

    def declare(self, title: str, function: Node, scope: Scope, marks: list[Node], at: int) -> None:
        self.source.declare(title, function, scope, self.noted(marks), at)

    def noted(self, marks: list[Node]) -> list[Node]:
        """The marks without each `only`, which is about the file's other tests."""
        self.source.focused += [mark for mark in marks if mark.kind == "only"]
        return [mark for mark in marks if mark.kind != "only"]


def _branches(node: Node) -> list[tuple[Node, list[Node]]]:
    """Each block of a compound statement, with the marks that it gives to the tests in it."""
    if node.kind == "if":
        return [
            (node.then, [skip_unless(node.condition, "if", node.line)]),
            (node.otherwise, [skip(node.condition, "if", node.line)]),
        ]
    if node.kind == "for":
        return [(node.body, [cases(node.target, node.rows, node.line)])]
    return [(node if node.kind == "block" else node.body, [])]
