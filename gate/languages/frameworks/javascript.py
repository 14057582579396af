"""jest, vitest, mocha, node:test, ava and tap. `matchers.py` has their assertions."""

from __future__ import annotations

import posixpath
import re

from gate.languages.frameworks import Framework
from gate.languages.frameworks.matchers import assertion_of
from gate.languages.model import FAIL, NOISE, retried, skip
from gate.languages.syntax.node import EMPTY, Node, arguments, dotted, walk, words
from gate.languages.syntax.show import show
from gate.languages.table import SCRIPT_ENDINGS
from gate.languages.tracing.values import literal, truth

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

    from gate.languages.model import Scope, Source

_GROUPS = frozenset({"describe", "suite", "context", "xdescribe", "fdescribe", "xcontext"})
_TESTS = frozenset({"test", "it", "specify", "xit", "xtest", "fit", "xspecify"})
_SKIPS = frozenset(
    {
        "skip",
        "todo",
        "failing",
        "fails",
        "fixme",
        "fail",
        "xit",
        "xtest",
        "xdescribe",
        "xcontext",
        "xspecify",
    }
)
_SKIPS_IF = ("skipIf", "todoIf", "failingIf")
_FOCUS = frozenset({"only", "fit", "fdescribe"})
_HOOK = r"(?:(?:test|t)\.(?:serial\.)?)?(before|after|setup|teardown)(?:Each|All)?(?:\.always)?"
_MODULE_MOCK = r"(?:jest|vi)\.(?:mock|doMock|setMock|unstable_mockModule)|(?:t\.)?mock\.module"
_METHOD_MOCK = (
    r"(?:jest|vi)\.(?:spyOn|replaceProperty)|(?:t\.)?mock\.method|spyOn"
    r"|(?:sinon|sandbox)\.(?:stub|replace)"
)
_ANSWERS = (
    r"mock(?:Implementation|ReturnValue|Re(?:solved|jected)Value)(?:Once)?|returnValue|callFake"
)
_RETRIES = r"jest\.retryTimes|this\.retries"
_NOISE = (
    r"console\.\w+|t\.(?:log|diagnostic|comment|pass)"
    r"|(?:jest|vi|mock)\.(?:clear|restore)\w+|cleanup"
)
_RUNNERS = r"^(?:vitest|@jest/globals|node:test|bun:test|chai|ava|tap|mocha|@playwright/test)\."


def name_of(call: Node) -> str:
    """The dotted name, the same whether the runner's functions are imported or global."""
    return re.sub(_RUNNERS, "", dotted(call))


def _declaration(call: Node) -> tuple[str, Node, list[Node]] | None:
    """The title, function and marks of a call such as `test.skip("title", {...}, function)`."""
    if call.kind != "call" or not (given := arguments(call)):
        return None
    parts = name_of(call).split(".")
    is_known = parts[0] in _TESTS | _GROUPS or parts[:2] in (["t", "test"], ["tap", "test"])
    function = next((each for each in given if each.kind in ("function", "closure")), None)
    has_title = given[0].kind in ("string", "template")
    is_wrapper = (
        has_title
        and function
        and re.search(r"(?i)test|^it[A-Z_]|^describe", parts[0])
        and len(parts) < 3
    )
    if re.fullmatch(_HOOK, ".".join(parts)) or not (
        is_wrapper or (is_known and (function or has_title))
    ):
        return None
    if (
        parts[-1] in ("extend", "macro", "use", "configure", "each", "step", *_SKIPS_IF, "runIf")
        and call[0].kind != "call"
    ):
        return None
    marks = [
        skip(EMPTY, f".{each}" if each != parts[0] else each, call.line)
        for each in parts
        if each in _SKIPS
    ]
    marks += [Node("only", "", (), call.line) for each in parts if each in _FOCUS]
    marks += _modifiers(call[0])
    rest = [each for each in given[1:] if each is not function]
    if function is None and rest and rest[0].kind != "table":
        function = Node("call", "", [rest[0], Node("name", "t"), *rest[1:]], call.line)
        function, rest = _function_of([function], call.line), []
    for each in rest:
        marks += _options(each)
    title = given[0].text if given[0].kind == "string" else show(given[0], 200).strip('"')
    if function is None:
        function, marks = (
            _function_of([], call.line),
            [*marks, skip(EMPTY, "no function", call.line)],
        )
    return title, function, marks


def _function_of(statements: Sequence[Node], line: int) -> Node:
    return Node(
        "function", "", [Node("marks"), Node("parameters"), Node("block", "", statements)], line
    )


def _modifiers(callee: Node) -> Iterator[Node]:
    while callee.kind in ("call", "member"):
        name, given = callee[0].text, callee.children[1:]
        if given and name in (*_SKIPS_IF, "runIf", "if"):
            yield skip(
                given[0] if name in _SKIPS_IF else Node("not", "", given[:1]),
                f".{name}",
                callee.line,
            )
        elif given and name in ("each", "for"):
            rows = _template_rows(given[0]) if given[0].kind == "template" else given[0]
            yield Node("cases", "", [Node("name", " row"), rows], callee.line)
        callee = callee[0]


def _template_rows(table: Node) -> Node:
    """The rows of a table that is written as a tagged template."""
    heading = next((at for at, each in enumerate(table.children) if each.kind != "string"), 0)
    names = re.findall(r"\w+", "".join(each.text for each in table.children[:heading])) or ["value"]
    cells = [e for e in table.children[heading:] if e.kind != "string" or e.text.strip(" |\n\t")]
    pairs = [Node("pair", "", [literal(names[at % len(names)]), e]) for at, e in enumerate(cells)]
    rows = (pairs[at : at + len(names)] for at in range(0, len(pairs), len(names)))
    return Node("list", "", (Node("table", "", row, row[0][1].line) for row in rows), table.line)


def _options(given: Node) -> Iterator[Node]:
    for each in given.children if given.kind == "table" else [given]:
        name = each[0].text if each.kind == "pair" else ""
        if name in _SKIPS:
            yield skip(each[1], f"{name}:", each.line)
        elif name in ("retry", "retries") and truth(each[1]) is not False:
            yield retried(f"{name}:", each.line)
        elif name == "only" and truth(each[1]) is not False:
            yield Node("only", "", (), each.line)
        else:
            yield Node("option", "", [each], each.line)


def _holds_tests(node: Node) -> bool:
    return not words(node).isdisjoint(_TESTS | _GROUPS) and any(map(_declaration, walk(node)))


def _collect(body: Sequence[Node], scope: Scope, source: Source) -> None:
    for each in body:
        call = each[0] if each.kind in ("await", "return") and each.children else each
        name = name_of(call) if call.kind == "call" else ""
        callback = (
            next((e for e in call.children[1:] if e.kind == "function"), None) if name else None
        )
        if found := _declaration(call):
            title, function, marks = found
            source.focused += [mark for mark in marks if mark.kind == "only"]
            marks = [mark for mark in marks if mark.kind != "only"]
            if _GROUPS.isdisjoint(name.split(".")):
                source.declare(title, function, scope, marks, call.line)
            else:
                marks = [_for_parameters(mark, function) for mark in marks]
                _collect(function[2].children, source.group(scope, title, marks), source)
        elif hook := re.fullmatch(_HOOK, name):
            function = callback or _function_of([Node("call", "", call.children[-1:])], call.line)
            (scope.before if hook[1] in ("before", "setup") else scope.after).append(function)
        elif re.fullmatch(_RETRIES, name):
            scope.before.append(call)
        elif re.fullmatch(_MODULE_MOCK, name):
            source.scope.before.append(call)
        elif each.kind == "return" or (
            each.kind == "if" and any(e.kind == "return" for e in each[1].children)
        ):
            if each.kind == "if":
                _collect(
                    each[1].children,
                    source.group(scope, "", [skip(Node("not", "", [each[0]]), "if", each.line)]),
                    source,
                )
            inner = source.group(
                scope, "", [skip(each[0] if each.kind == "if" else EMPTY, "return", each.line)]
            )
            scope = inner
        elif each.kind in ("if", "for", "block", "try") and _holds_tests(each):
            for block, marks in _branches(each):
                _collect(block.children, source.group(scope, "", marks), source)
        elif callback and name.endswith((".forEach", ".map")) and _holds_tests(callback):
            cases = Node(
                "cases",
                "",
                [_targets(callback)[0] if callback[1].children else EMPTY, call[0][0]],
                call.line,
            )
            _collect(callback[2].children, source.group(scope, "", [cases]), source)
        elif each.kind == "assign" and dotted(each[0]).startswith(("module.exports", "exports.")):
            _export(each, scope)
        elif each.kind not in ("string", "export"):
            scope.add(each)


def _export(statement: Node, scope: Scope) -> None:
    target, value = statement.children
    if target.text != "exports":
        pairs = [(target.text, value)]
    elif value.kind == "table" and all(each.kind == "pair" for each in value.children):
        pairs = [(each[0].text, each[1]) for each in value.children]
    else:
        pairs = [("default", value)]
    for name, each in pairs:
        if each.kind == "function":
            scope.add(Node("function", name, each.children, each.line))
        elif each.kind != "name" or each.text != name:
            scope.add(Node("assign", "let", [Node("name", name), each], statement.line))


def _branches(node: Node) -> list[tuple[Node, list[Node]]]:
    if node.kind == "if":
        unless = (Node("not", "", [node[0]]), node[0])
        return [(node[1 + at], [skip(unless[at], "if", node.line)]) for at in (0, 1)]
    if node.kind == "for":
        return [(node[2], [Node("cases", "", node.children[:2], node.line)])]
    return [(node if node.kind == "block" else node[0], [])]


def _targets(function: Node) -> Node:
    found = (Node("name", each.text) if each.text else each[0] for each in function[1].children)
    return Node("list", "", found)


def _for_parameters(mark: Node, function: Node) -> Node:
    """`describe.each` passes a row to the function that declares the tests."""
    if mark.kind != "cases":
        return mark
    targets = _targets(function)
    return mark.having([targets[0] if len(targets.children) == 1 else targets, mark[1]])


class _JavaScript(Framework):
    HAS_MODULES = False
    OPERATORS: Mapping[str, str] = {"==": "~="}

    def collect(self, source: Source, is_test_file: bool) -> None:
        _collect(source.tree.children, source.scope, source)

    def meaning(self, call: Node) -> Node | None:
        name = name_of(call)
        if call.kind != "call":
            return assertion_of(call, name)
        given = arguments(call)
        if (found := _declaration(call)) and found[1].kind == "closure":
            return Node(
                "subtest", "", [found[1], *(each for each in found[2] if each.kind == "skip")]
            )
        if re.fullmatch(r"(?:t|t\.skip|this|ctx|context|test)\.(?:skip|todo|fixme)|pending", name):
            is_conditional = given and given[0].kind not in ("string", "template")
            return skip(given[0] if is_conditional else EMPTY, f"{name}()", call.line)
        if re.fullmatch(
            r"(?:t|t\.assert|assert|(?:node:)?assert(?:/strict)?|expect|done)\.(?:fail|unreachable)|fail",
            name,
        ):
            return FAIL
        if re.fullmatch(_RETRIES, name):
            return retried(f"{name}()", call.line)
        if re.fullmatch(_NOISE, name):
            return NOISE
        if name in ("t.plan", "expect.assertions", "expect.hasAssertions"):
            return Node("step", "", [Node("name", "a count of assertions")])
        return _mock(call, name, given) or assertion_of(call, name)

    def module_of(self, imported: Node, path: str) -> str:
        return resolved(imported[0].text, path)

    def name_of(self, imported: Node) -> str:
        module = imported[0].text.removeprefix("node:")
        return module if module in ("assert", "assert/strict") else imported.text

    def files_of(self, imported: Node, path: str) -> Iterator[str]:
        if imported[0].text.startswith("."):
            stem = resolved(imported[0].text, path)
            yield from (
                f"{stem}{index}.{ending}" for index in ("", "/index") for ending in SCRIPT_ENDINGS
            )


def resolved(module: str, path: str) -> str:
    """A relative import as a path from the project's root, without its ending."""
    if not module.startswith("."):
        return module.removeprefix("node:") if module != "node:test" else module
    joined = posixpath.normpath(posixpath.join(posixpath.dirname(path), module))
    return re.sub(r"(?:/index)?(?:\.[cm]?[jt]sx?)?$", "", joined, count=1)


def _mock(call: Node, name: str, given: list[Node]) -> Node | None:
    if re.fullmatch(_MODULE_MOCK, name) and given:
        module = given[0][1] if given[0].kind == "call" and given[0].children[1:] else given[0]
        return Node("mock", f"module {module.text}")
    if re.fullmatch(_ANSWERS, call[0].text) and call[0].kind == "member":
        owner = call[0][0]
        while (
            owner.kind in ("call", "member")
            and not re.fullmatch(_METHOD_MOCK, name_of(owner))
            and re.search(r"\.(?:mock\w+|and)$", name_of(owner))
            and not name_of(owner).endswith("mocked")
        ):
            owner = owner[0]
        inner = arguments(owner) if owner.kind == "call" else [owner]
        target = ".".join(
            dotted(each) or each.text for each in inner[:2] if each.kind != "function"
        )
        return Node("mock", target) if target else None
    is_spy = name.endswith("spyOn") or (name.endswith("mock.method") and len(given) < 3)
    if re.fullmatch(_METHOD_MOCK, name) and len(given) > 1 and not is_spy:
        return Node("mock", f"{dotted(given[0])}.{given[1].text}")
    return None


FRAMEWORK = _JavaScript()
