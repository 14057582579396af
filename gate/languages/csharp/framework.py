"""What the calls of xUnit, NUnit, MSTest, the `Should` styles, Moq and NSubstitute mean."""

from __future__ import annotations

import re

from gate.languages.csharp.collecting import CSharpCollector, skips_in
from gate.languages.framework import padded
from gate.languages.model import NOISE, claim, skip, skip_unless
from gate.languages.styles.classes import has_mark
from gate.languages.styles.doubles import called, double_of, is_a_count, verified
from gate.languages.styles.framework import ClassFramework
from gate.languages.styles.matchers import Link, links_of
from gate.languages.styles.vocabulary import AssertionStyle
from gate.syntax.node import EMPTY, Node, arguments, call_of, dotted, last_name, option
from gate.syntax.texts import STRINGS
from gate.syntax.values import TRUE, literal, number, pair

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gate.languages.framework import Framework
    from gate.languages.model import SourceFile, Sources

SKIP_CALLS = r"Assert\.(?:Ignore|Inconclusive|Skip|Pass)|Skip\.Always"
_SKIPS_IF = r"Assert\.SkipWhen|Skip\.If"
_RUNS_IF = r"Assert\.SkipUnless|Skip\.IfNot|Assume\.That"
_SUBJECT_FIRST = (
    r"\w*Assert\.(?:(?:Greater|Less)(?:OrEqual)?|(?:Not)?InRange|Is(?:Not)?InstanceOfType)"
    r"|CollectionAssert\.(?:Contains|DoesNotContain)"
)
_NEEDS_AWAIT = r"(?:Assert|Should)\.\w+Async|.*\.(?:Should)?(?:Not)?Throw\w*Async(?:\..*)?"


class _CSharp(ClassFramework):
    HAS_BOOLEANS_ONLY = True
    COLLECTOR = CSharpCollector
    STYLE = AssertionStyle(subject_first=_SUBJECT_FIRST)
    PRINTS = r"(?:.*\.)?(?:Console|Debug|Trace|TestContext|\w*[oO]utput\w*|Out|)\.WriteLine"
    LENGTHS = r"Count|Length"
    CONSTRUCTORS = r"(?!)"  # Every method has a capital, and only `new` makes an object.
    SILENCES_FILE = (
        r"#(?:pragma +warning +disable(?!(?s:.*)#pragma +warning +restore).*|nullable +disable)"
    )
    SILENCES_LINE = (
        r"#pragma +warning +disable.*|\[(?:[\w.]*SuppressMessage|ExcludeFromCodeCoverage)\b"
    )
    ASKS_ABOUT_TESTS = (
        r'[\w.()]*\.(?:StartsWith|Contains)\("(?i:xunit|nunit|testhost|Microsoft\.\S*Test)'
    )

    def for_file(self, source: SourceFile, version: Sources) -> Framework:
        """NUnit itself waits for `ThrowsAsync`, and its `StringAssert` takes the part first."""
        if any(has_mark(each.node, r"Test(?:Case\w*)?") for each in source.tests):
            return self
        other = type(self)()
        other.NEEDS_AWAIT = _NEEDS_AWAIT
        other.STYLE = AssertionStyle(subject_first=rf"{_SUBJECT_FIRST}|StringAssert\.\w+")
        return other

    def own_meaning(self, call: Node) -> Node | None:
        if call.kind != "call":
            return None
        name, given = dotted(call), arguments(call)
        if re.fullmatch(SKIP_CALLS, name):
            return skip(EMPTY, f"{name}()", call.line)
        if name == "AssertionScope":
            return NOISE
        if re.fullmatch(_SKIPS_IF, name) and given:
            return skip(given[0], name, call.line)
        if re.fullmatch(_RUNS_IF, name) and given:
            values = [each for each in given if each.kind not in STRINGS]
            return skip_unless(pair(*values) if values[1:] else given[0], name, call.line)
        if name == "Assert.Equal" and (digits := _precision_of(call)) is not None:
            return claim("near", given[1], given[0], literal(10**-digits / 2))
        return _of_mock(call, call.callee.owner) if call.callee.kind == "member" else None

    def rows_of(self, value: Node, target: Node) -> Node:
        """What gives the rows is taken to be a method, and may be a property."""
        is_property = value.kind == "call" and not value.args and value.callee.kind == "list"
        return value.callee if is_property else value

    def row_of(self, row: Node, target: Node) -> tuple[Node, Sequence[Node]]:
        row = _as_an_attribute(row)
        if row.kind != "list":
            return row, ()
        values = pair(*(each for each in row.children if each.kind != "keyword"))
        marks = list(skips_in(row))
        if expected := option(row, "ExpectedResult") or option(row, "Returns"):
            marks.append(claim("==", call_of(Node("name", "result"), values.children), expected))
        return values, marks

    def mark_meaning(self, mark: Node) -> Node | None:
        return mark if mark.kind in ("skip", "assert") else super().mark_meaning(mark)


def _as_an_attribute(row: Node) -> Node:
    """`new TestCaseData(1).Ignore("later")` says what `[TestCase(1, Ignore = "later")]` does."""
    first, *rest = links_of(row) or [Link("", [])]
    if first.name not in ("TestCaseData", "TheoryDataRow"):
        return row
    options = (Node("keyword", each.name, each.given[:1] or [TRUE], row.line) for each in rest)
    return pair(*first.given, *options)


def _precision_of(call: Node) -> float | None:
    """A whole number after the two values counts the decimal places that must agree."""
    _, second, third = padded(arguments(call), 3)
    digits = option(call, "precision") or third
    return number(digits) if second is not EMPTY and re.fullmatch(r"\d\d?", digits.text) else None


def _of_mock(call: Node, owner: Node) -> Node | None:
    method, given = call.callee.text, arguments(call)
    if owner.kind == "call" and re.search(r"\.(?:Received|DidNotReceive)$", dotted(owner)):
        double, count = double_of(owner.callee.owner, method), next(iter(owner.args), EMPTY)
        if owner.callee.text == "DidNotReceive":
            return verified(double, given, "never")
        return verified(double, given, "atLeastOnce" if count is EMPTY else "times", count)
    if method in ("VerifyAll", "VerifyNoOtherCalls"):
        return claim(f"passes {method}", owner, pair())
    what, how = padded(given, 2)
    has_lambda = what.kind == "function" and what.children
    if not (has_lambda and re.fullmatch(r"Verify[GS]et|Verify", method)):
        return None
    made, times = what.last, last_name(how) if is_a_count(last_name(how)) else "atLeastOnce"
    double, count = double_of(owner, last_name(made)), next(iter(how.args), EMPTY)
    if made.kind == "call":
        return verified(double, made.args, times, count)
    return called(double, times, count)


FRAMEWORK = _CSharp()
