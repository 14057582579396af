"""Finds the tests of xUnit, NUnit and MSTest."""

from __future__ import annotations

import re

from gate.languages.framework import expects
from gate.languages.model import cases, expecting, passed_on, retried, skip, skip_unless
from gate.languages.styles.classes import ClassCollector, has_mark, name_of, provided_by, rows
from gate.syntax.node import EMPTY, Node, arguments, call_of, list_of, option
from gate.syntax.show import show
from gate.syntax.values import pair

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from gate.languages.model import Scope

SKIP_MARKS = r"Ignore|Explicit"
SKIP_OPTIONS = ("Skip", "Ignore", "IgnoreReason", "IgnoreMessage", "Explicit")
_SKIPS_IF = r"Platform|SkipOn\w+|Skip(?:If|When)\w*|ActiveIssue|\w+Condition|Conditional\w+"
_PLAIN_TESTS = r"Fact|Theory|Test|(?:Data)?TestMethod"
_ROWS = ("InlineData", "TestCase", "DataRow")
_PROVIDERS = ("MemberData", "TestCaseSource", "DynamicData")
NAMES_ONLY = ("DisplayName", "TestName", "Description", "Reason", "Author", "Label")


class CSharpCollector(ClassCollector):
    TESTS = r"\w*(?:Fact|Theory|TestMethod)|Test|TestCase(?:Source)?|Property"
    BEFORE = r"(?:OneTime|TestFixture)?SetUp|(?:Test|Class)Initialize"
    AFTER = r"(?:OneTime|TestFixture)?TearDown|(?:Test|Class)Cleanup"
    IGNORED = (
        r"Description|DisplayName|Author|Owner|TestOf|WorkItem|Obsolete|UsedImplicitly"
        r"|\w*SuppressMessage|ExcludeFromCodeCoverage|TestFixture|TestClass"
    )

    def hooks_for(self, method: Node, owner: Node | None, scope: Scope) -> list[Node] | None:
        """xUnit makes a new object for each test, and disposes of it afterwards."""
        is_end = method.text in ("Dispose", "DisposeAsync")
        is_start = owner and method.text in (owner.text, "InitializeAsync")
        if owner and (is_start or is_end) and self._has_tests(owner):
            return scope.before if is_start else scope.after
        return super().hooks_for(method, owner, scope)

    def _has_tests(self, owner: Node) -> bool:
        return any(e.kind == "function" and has_mark(e, self.TESTS) for e in owner.body.children)

    def class_marks(self, node: Node, outer: Node | None) -> list[Node]:
        found = super().class_marks(node, outer)
        methods = (each for each in node.body.children if each.kind == "function")
        needs_a_mark = any(has_mark(each, "(?:Data)?TestMethod") for each in methods)
        if needs_a_mark and not has_mark(node, r"\w*TestClass|abstract"):
            found.append(skip(EMPTY, f"class {node.text}, which is no [TestClass]", node.line))
        elif needs_a_mark and not has_mark(node, "public"):
            found.append(skip(EMPTY, f"class {node.text}, which is not public", node.line))
        return found

    def marks_of(self, node: Node) -> list[Node]:
        """Only xUnit runs a method that is not public."""
        found = super().marks_of(node)
        if has_mark(node, "Test|TestMethod") and has_mark(node, "private|protected"):
            found.append(skip(EMPTY, "private", node.line))
        if has_mark(node, "async") and has_mark(node, "void"):  # A runner may not wait for it.
            found.append(passed_on(Node("name", "void", (), node.line)))
        return found

    def meanings_of(self, annotation: Node, owner: Node) -> Iterable[Node] | None:
        name, line = name_of(annotation), annotation.line
        if annotation.kind == "keyword":  # It stands on the parameter of that name.
            values = arguments(annotation.value) if name_of(annotation.value) == "Values" else ()
            return [cases(Node("name", name), list_of(values), line)] if values else None
        given = arguments(annotation)
        if re.fullmatch(SKIP_MARKS, name):
            return [skip(EMPTY, f"[{name}]", line)]
        if re.fullmatch(_SKIPS_IF, name):
            return [skip(annotation, f"[{name}]", line)]
        if re.fullmatch(r"Retry\w*", name):
            return [retried(f"[{name}]", line)]
        if name == "ExpectedException" and given:
            return [expecting(expects("raises", EMPTY, given[0]), line)]
        if name in _ROWS:
            return [rows(list_of([pair(*annotation.args)], line))]
        if name in _PROVIDERS and [each.kind for each in given] == ["string"]:
            return [rows(provided_by(given[0].text, line)), *skips_in(annotation)]
        if re.fullmatch(f"{self.TESTS}|TestFixture", name):
            return [*skips_in(annotation), *_rest_of(annotation)]
        return None


def skips_in(attribute: Node) -> Iterator[Node]:
    """`attribute` may also be a row of a table, which has the attribute's keyword arguments."""
    when, unless = option(attribute, "SkipWhen"), option(attribute, "SkipUnless")
    for each in attribute.children:
        if each.kind != "keyword" or each.text not in SKIP_OPTIONS:
            continue
        if when or unless:
            question = call_of(Node("name", (when or unless or EMPTY).text))
            yield (skip if when else skip_unless)(question, f"{each.text} =", each.line)
        else:
            condition = EMPTY if each.value.kind == "string" else each.value
            yield skip(condition, f"{each.text} = {show(each.value)}", each.line)


def _rest_of(attribute: Node) -> Iterator[Node]:
    """An attribute of the project's own, such as `[WindowsFact]`, may do anything."""
    said = (*SKIP_OPTIONS, *NAMES_ONLY, "SkipWhen", "SkipUnless")
    rest = [each for each in attribute.args if each.kind != "keyword" or each.text not in said]
    if rest or not re.fullmatch(f"{_PLAIN_TESTS}|TestFixture", name_of(attribute)):
        yield passed_on(attribute.having([attribute.callee, *rest]))
