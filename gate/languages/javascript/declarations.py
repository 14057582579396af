"""Reads a call such as `test.skip("title", {...}, function)`, which declares a test or a group."""

from __future__ import annotations

import re

from gate.languages.model import ROW, cases, passed_on, retried, skip, skip_unless
from gate.record import Record
from gate.syntax.node import EMPTY, Node, arguments, block_of, call_of, dotted, function_of, is_bare
from gate.syntax.show import show
from gate.syntax.texts import STRINGS
from gate.syntax.values import literal, truth

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

GROUPS = frozenset({"describe", "suite", "context", "xdescribe", "fdescribe", "xcontext"})
TESTS = frozenset({"test", "it", "specify", "xit", "xtest", "fit", "xspecify"})
HOOK = r"(?:(?:test|t)\.(?:serial\.)?)?(before|after|setup|teardown)(?:Each|All)?(?:\.always)?"
# A part of the function's name, or an option, that keeps a test from counting.
SKIP_MARKS = (
    *("skip", "todo", "failing", "fails", "fixme", "fail"),
    *("xit", "xtest", "xdescribe", "xcontext", "xspecify"),
)
_SKIPS_IF = ("skipIf", "todoIf", "failingIf")
_RUNS_IF = ("runIf", "if")
_FOCUS = ("only", "fit", "fdescribe")
# Called by themselves, these declare no test.
_PREPARES = ("extend", "macro", "use", "configure", "each", "step", "runIf", *_SKIPS_IF)
_WRAPPERS = r"(?i)test|^it[A-Z_]|^describe"
_RUNNERS = r"^(?:vitest|@jest/globals|node:test|bun:test|chai|ava|tap|mocha|@playwright/test)\."
_HANDED_ON = ("test", "expect")
_EXTENDED = r"^(test|expect)(?:\.(?:extend|configure))+(?=\.)"


class Declaration(Record):
    title: str
    function: Node
    marks: list[Node]


def name_of(call: Node) -> str:
    """The dotted name, the same whether the runner's functions are imported or global.

    `test` and `expect` are the runner's too if a project's module extends them or hands them on.
    """
    link = call
    while link.kind in ("member", "call", "await") and link.first.kind != "name":
        link = link.first
    name = dotted(call)
    if link.kind == "member" and link.text in _HANDED_ON and is_bare(link):
        name = name.removeprefix(f"{link.owner.text}.")
    name = re.sub(_RUNNERS, "", name)
    if "extend." in name or "configure." in name:
        name = re.sub(_EXTENDED, r"\1", name)
    return name.removeprefix("test.") if name.startswith("test.expect") else name


def declaration_of(call: Node) -> Declaration | None:
    if call.kind != "call" or not (given := arguments(call)):
        return None
    parts = name_of(call).split(".")
    function = next((each for each in given if each.kind in ("function", "closure")), None)
    if not _declares(call, parts, has_function=function is not None):
        return None
    first, *rest = given
    title = first.text if first.kind == "string" else show(first, 200).strip('"')
    marks = [*_marks_in_name(parts, call.line), *_modifiers(call.callee)]
    rest = [each for each in rest if each is not function]
    if function is None and rest and rest[0].kind != "table":
        macro, *inputs = rest
        running = call_of(macro, [Node("name", "t"), *inputs], call.line)
        return Declaration(title, function_of(block_of([running]), call.line), marks)
    for each in rest:
        marks += _options(each)
    if function is None:
        function = function_of(block_of([]), call.line)
        marks.append(skip(EMPTY, "no function", call.line))
    return Declaration(title, function, marks)


def _declares(call: Node, parts: list[str], has_function: bool) -> bool:
    if re.fullmatch(HOOK, ".".join(parts)):
        return False
    if parts[-1] in _PREPARES and call.callee.kind != "call":
        return False
    has_title = arguments(call)[0].kind in STRINGS
    if parts[0] in TESTS | GROUPS or parts[:2] in (["t", "test"], ["tap", "test"]):
        return has_title or has_function
    return has_title and has_function and len(parts) < 3 and bool(re.search(_WRAPPERS, parts[0]))


def _marks_in_name(parts: list[str], line: int) -> Iterator[Node]:
    for at, each in enumerate(parts):
        if each in SKIP_MARKS:
            yield skip(EMPTY, f".{each}" if at else each, line)
        elif each in _FOCUS:
            yield Node("only", "", (), line)


def _modifiers(callee: Node) -> Iterator[Node]:
    while callee.kind in ("call", "member"):
        name, given = callee.first.text, next(iter(callee.args), None)
        if given and name in _SKIPS_IF:
            yield skip(given, f".{name}", callee.line)
        elif given and name in _RUNS_IF:
            yield skip_unless(given, f".{name}", callee.line)
        elif given and name in ("each", "for"):
            rows = _template_rows(given) if given.kind == "template" else given
            yield cases(ROW, rows, callee.line)
        callee = callee.first


def _template_rows(table: Node) -> Node:
    """The rows of a table that is written as a tagged template."""
    heading = next((at for at, each in enumerate(table.children) if each.kind != "string"), 0)
    names = re.findall(r"\w+", "".join(each.text for each in table.children[:heading])) or ["value"]
    cells = [e for e in table.children[heading:] if e.kind != "string" or e.text.strip(" |\n\t")]
    pairs = [Node("pair", "", [literal(names[at % len(names)]), e]) for at, e in enumerate(cells)]
    rows = (pairs[at : at + len(names)] for at in range(0, len(pairs), len(names)))
    return Node("list", "", (Node("table", "", row, row[0].value.line) for row in rows), table.line)


def _options(given: Node) -> Iterator[Node]:
    for each in given.children if given.kind == "table" else [given]:
        name = each.label.text if each.kind == "pair" else ""
        if name in SKIP_MARKS:
            yield skip(each.value, f"{name}:", each.line)
        elif name in ("retry", "retries") and truth(each.value) is not False:
            yield retried(f"{name}:", each.line)
        elif name == "only" and truth(each.value) is not False:
            yield Node("only", "", (), each.line)
        else:
            yield passed_on(each)
