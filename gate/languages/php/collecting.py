"""Finds the tests of PHPUnit, which are methods, and those of Pest, which are calls."""

from __future__ import annotations

import re

from gate.languages.framework import expects, padded
from gate.languages.model import ROW, cases, expecting, passed_on, retried, skip, skip_unless
from gate.languages.styles.classes import ClassCollector, has_mark, name_of, provided_by, rows
from gate.languages.styles.matchers import links_of
from gate.syntax.node import EMPTY, Node, arguments, block_of, call_of, function_of, list_of, walk
from gate.syntax.show import show
from gate.syntax.texts import STRINGS
from gate.syntax.values import literal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from gate.languages.model import Scope
    from gate.languages.styles.matchers import Link

SKIP_MARKS = ("skip", "todo", "fails")
_DECLARES = ("it", "test", "describe", "todo", "arch")
# Of the tags in a comment, only these mean something to PHPUnit.
_TAGS = (
    r"test\w*|before\w*|after\w*|dataProvider|requires|depends|group|expectedException\w*|run\w+"
)


class PhpCollector(ClassCollector):
    TESTS = r"[tT]est"
    BEFORE = r"[bB]efore(?:Class)?"
    AFTER = r"[aA]fter(?:Class)?"
    IGNORED = (
        rf"(?!(?:{_TAGS})$)[a-z]\w*|[tT]est(?:[dD]ox)?|(?:Covers|Uses)\w*|Ticket|Override"
        r"|ReturnTypeWillChange|Small|Medium|Large"
    )

    def is_test(self, method: Node, owner: Node | None) -> bool:
        is_named = method.text.startswith("test") or super().is_test(method, owner)
        return bool(owner) and is_named and not has_mark(method, "private|protected|abstract")

    def hooks_for(self, method: Node, owner: Node | None, scope: Scope) -> list[Node] | None:
        if re.fullmatch(r"(?i)setUp(?:BeforeClass)?", method.text):
            return scope.before
        if re.fullmatch(r"(?i)tearDown(?:AfterClass)?", method.text):
            return scope.after
        return super().hooks_for(method, owner, scope)

    def meanings_of(self, annotation: Node, owner: Node) -> Iterable[Node] | None:
        name, line = name_of(annotation).lower(), annotation.line
        first = next(iter(arguments(annotation)), EMPTY)
        if name.startswith("requires"):
            # The tag and the attribute spell one need in two ways.
            said = [name.removeprefix("requires"), *(each.text for each in arguments(annotation))]
            need = " ".join(said).strip().lower().replace("phpextension", "extension")
            return [skip_unless(Node("name", need), "requires", line)]
        if name == "dataprovider":
            provider = first.text.removesuffix("()").partition(" ")[0]
            return [rows(provided_by(provider, line))]
        if name == "testwith":
            return [rows(list_of(_rows_in(first), line))]
        if name == "expectedexception":
            error = Node("name", first.text.rpartition("\\")[2])
            return [expecting(expects("raises", EMPTY, error), line)]
        if name.startswith("expectedexceptionmessage"):
            return [expecting(expects("raises", EMPTY, EMPTY, first), line)]
        if name in ("depends", "group"):
            return [passed_on(Node("keyword", name, [first], line))]
        return None

    def holds_tests(self, node: Node) -> bool:
        calls = (each for each in walk(node, ("function", "class")) if each.kind == "call")
        return any(each.callee.text in _DECLARES for each in calls) or super().holds_tests(node)

    def take_call(self, call: Node, scope: Scope) -> bool:
        if not (links := links_of(call)):
            return False
        first, *rest = links
        title, function = padded(first.given, 2)
        if re.fullmatch(r"(?:before|after)(?:Each|All)", first.name):
            hooks = scope.before if first.name.startswith("before") else scope.after
            hooks += [each for each in first.given if each.kind == "function"]
            scope.marks += (mark for link in rest for mark in _marks_of(link, call.line))
        elif first.name == "dataset" and title.kind == "string":
            value = call_of(function) if function.kind == "function" else function
            scope.add(Node("assign", "let", [Node("name", _dataset(title)), value], call.line))
        elif first.name in _DECLARES and title.kind in STRINGS:
            self._take_test(call, first, rest, scope)
        else:
            return False
        return True

    def _take_test(self, call: Node, first: Link, rest: list[Link], scope: Scope) -> None:
        given, function = padded(first.given, 2)
        title = given.text or show(given, 200).strip('"')
        marks = [mark for link in rest for mark in _marks_of(link, call.line)]
        if function.kind != "function":
            # Its chain is all that it does, as in `it("is 1")->expect(1)->toBe(1)`.
            function = function_of(block_of([]), call.line)
            if not rest:
                marks.append(skip(EMPTY, "no function", call.line))
        if first.name == "describe":
            self.declare_group(title, function, scope, marks)
        else:
            self.declare(title, function, scope, marks, call.line)


def _marks_of(link: Link, line: int) -> Iterator[Node]:
    name, first = link.name, next(iter(link.given), EMPTY)
    if name in SKIP_MARKS:
        condition = EMPTY if first.kind in (*STRINGS, "table") else first
        yield skip(call_of(first) if first.kind == "function" else condition, f"{name}()", line)
    elif re.fullmatch(r"(?:skip|only)(?:On\w+|Locally)", name):
        yield skip(call_of(Node("name", name), link.given), f"{name}()", line)
    elif name == "only":
        yield Node("only", "only()", (), line)
    elif name == "flaky":
        yield retried("flaky()", line)
    elif name == "throws":
        yield expecting(expects("raises", EMPTY, *link.given[:2]), line)
    elif name == "with" and first is not EMPTY:
        table = Node("name", _dataset(first), (), line) if first.kind == "string" else first
        yield cases(ROW, call_of(table) if table.kind == "function" else table, line)
    elif name != "covers":
        yield passed_on(call_of(Node("name", name), link.given, line))


def _dataset(title: Node) -> str:
    return re.sub(r"\W", "_", title.text)


def _rows_in(given: Node) -> list[Node]:
    """An attribute holds one row. A tag has one on each line, as JSON."""
    if given.kind != "string":
        return [given]
    found = re.findall(r"\[.*\]", given.text)
    return [literal(row, given.line + at) for at, row in enumerate(found)]
