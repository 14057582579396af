"""Finds the tests, groups and hooks of a script."""

from __future__ import annotations

import re

from gate.languages.javascript.declarations import GROUPS, HOOK, TESTS, declaration_of, name_of
from gate.languages.javascript.mocks import MODULE_MOCK
from gate.languages.javascript.playwright import marks_of_group
from gate.languages.model import cases
from gate.languages.styles.collecting import Collector
from gate.syntax.node import (
    EMPTY,
    Node,
    block_of,
    call_of,
    dotted,
    function_of,
    is_plain_table,
    walk,
    words,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.languages.javascript.declarations import Declaration
    from gate.languages.model import Scope

RETRIES = r"jest\.retryTimes|this\.retries"


class ScriptCollector(Collector):
    def holds_tests(self, node: Node) -> bool:
        return not words(node).isdisjoint(TESTS | GROUPS) and any(map(declaration_of, walk(node)))

    def take(self, statement: Node, scope: Scope) -> None:
        if _is_export(statement):
            _export(statement, scope)
        elif statement.kind not in ("string", "export"):
            scope.add(statement)

    def take_call(self, call: Node, scope: Scope) -> bool:
        name = name_of(call)
        callback = next((each for each in call.args if each.kind == "function"), None)
        if marks := marks_of_group(call):
            scope.marks += marks
        elif found := declaration_of(call):
            self._take_declaration(found, call, scope)
        elif hook := re.fullmatch(HOOK, name):
            function = callback or function_of(block_of([call_of(call.last)]), call.line)
            hooks = scope.before if hook[1] in ("before", "setup") else scope.after
            hooks.append(function)
        elif re.fullmatch(RETRIES, name):
            scope.before.append(call)
        elif re.fullmatch(MODULE_MOCK, name):
            self.source.scope.before.append(call)
        elif callback and name.endswith((".forEach", ".map")) and self.holds_tests(callback):
            target = _targets(callback).first if callback.parameters else EMPTY
            self.declare_group("", callback, scope, [cases(target, call.callee.owner, call.line)])
        else:
            return False
        return True

    def _take_declaration(self, found: Declaration, call: Node, scope: Scope) -> None:
        if GROUPS.isdisjoint(name_of(call).split(".")):
            self.declare(found.title, found.function, scope, found.marks, call.line)
        else:
            marks = [_for_parameters(mark, found.function) for mark in found.marks]
            self.declare_group(found.title, found.function, scope, marks)


def _is_export(statement: Node) -> bool:
    name = dotted(statement.target) if statement.kind == "assign" else ""
    return name.startswith(("module.exports", "exports."))


def _export(statement: Node, scope: Scope) -> None:
    target, value = statement.children
    if target.text != "exports":
        pairs = [(target.text, value)]
    elif is_plain_table(value):
        pairs = [(each.label.text, each.value) for each in value.children]
    else:
        pairs = [("default", value)]
    for name, each in pairs:
        if each.kind == "function":
            scope.add(Node("function", name, each.children, each.line))
        elif each.kind != "name" or each.text != name:
            scope.add(Node("assign", "let", [Node("name", name), each], statement.line))


def _targets(function: Node) -> Node:
    found = (Node("name", each.text) if each.text else each.first for each in function.parameters)
    return Node("list", "", found)


def _for_parameters(mark: Node, function: Node) -> Node:
    """`describe.each` passes a row to the function that declares the tests."""
    if mark.kind != "cases":
        return mark
    targets = _targets(function)
    return mark.having([targets.first if len(targets.children) == 1 else targets, mark.rows])
