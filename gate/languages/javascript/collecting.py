"""Finds the tests, groups and hooks of a script."""

from __future__ import annotations

import re

from gate.languages.javascript.declarations import GROUPS, HOOK, TESTS, declaration_of, name_of
from gate.languages.javascript.mocks import MODULE_MOCK
from gate.languages.model import cases, skip, skip_unless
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
    from collections.abc import Sequence

    from gate.languages.javascript.declarations import Declaration
    from gate.languages.model import Scope, SourceFile

RETRIES = r"jest\.retryTimes|this\.retries"


def collect(body: Sequence[Node], scope: Scope, source: SourceFile) -> None:
    for each in body:
        call = each.first if each.kind in ("await", "return") and each.children else each
        if call.kind == "call" and _collected_call(call, scope, source):
            continue
        if each.kind == "return":
            scope = source.group(scope, "", [skip(EMPTY, "return", each.line)])
        elif each.kind == "if" and any(inner.kind == "return" for inner in each.then.children):
            inside = source.group(scope, "", [skip_unless(each.condition, "if", each.line)])
            collect(each.then.children, inside, source)
            scope = source.group(scope, "", [skip(each.condition, "return", each.line)])
        elif each.kind in ("if", "for", "block", "try") and _holds_tests(each):
            for block, marks in _branches(each):
                collect(block.children, source.group(scope, "", marks), source)
        elif _is_export(each):
            _export(each, scope)
        elif each.kind not in ("string", "export"):
            scope.add(each)


def _collected_call(call: Node, scope: Scope, source: SourceFile) -> bool:
    """False if the call means nothing to the runner."""
    name = name_of(call)
    callback = next((each for each in call.args if each.kind == "function"), None)
    if found := declaration_of(call):
        _declare(found, call, scope, source)
    elif hook := re.fullmatch(HOOK, name):
        function = callback or function_of(block_of([call_of(call.last)]), call.line)
        hooks = scope.before if hook[1] in ("before", "setup") else scope.after
        hooks.append(function)
    elif re.fullmatch(RETRIES, name):
        scope.before.append(call)
    elif re.fullmatch(MODULE_MOCK, name):
        source.scope.before.append(call)
    elif callback and name.endswith((".forEach", ".map")) and _holds_tests(callback):
        target = _targets(callback).first if callback.parameters else EMPTY
        group = source.group(scope, "", [cases(target, call.callee.owner, call.line)])
        collect(callback.body.children, group, source)
    else:
        return False
    return True


def _declare(found: Declaration, call: Node, scope: Scope, source: SourceFile) -> None:
    source.focused += [mark for mark in found.marks if mark.kind == "only"]
    marks = [mark for mark in found.marks if mark.kind != "only"]
    if GROUPS.isdisjoint(name_of(call).split(".")):
        source.declare(found.title, found.function, scope, marks, call.line)
    else:
        marks = [_for_parameters(mark, found.function) for mark in marks]
        collect(found.function.body.children, source.group(scope, found.title, marks), source)


def _holds_tests(node: Node) -> bool:
    return not words(node).isdisjoint(TESTS | GROUPS) and any(map(declaration_of, walk(node)))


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


def _targets(function: Node) -> Node:
    found = (Node("name", each.text) if each.text else each.first for each in function.parameters)
    return Node("list", "", found)


def _for_parameters(mark: Node, function: Node) -> Node:
    """`describe.each` passes a row to the function that declares the tests."""
    if mark.kind != "cases":
        return mark
    targets = _targets(function)
    return mark.having([targets.first if len(targets.children) == 1 else targets, mark.rows])
