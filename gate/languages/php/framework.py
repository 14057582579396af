"""What the calls of PHPUnit, Pest and Mockery mean."""

from __future__ import annotations

import re

from gate.languages.framework import expects
from gate.languages.model import NOISE, chained, claim, expecting, skip
from gate.languages.php.collecting import PhpCollector
from gate.languages.styles.doubles import answering, called, called_with, double_of, is_a_count
from gate.languages.styles.framework import ClassFramework
from gate.languages.styles.vocabulary import TYPES, AssertionStyle, method_call
from gate.syntax.node import EMPTY, Node, arguments, dotted, is_bare, last_name, list_of
from gate.syntax.values import length, pair

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

SKIP_CALLS = ("markTestSkipped", "markTestIncomplete")
# What a test may say of the error or the output that is to come.
_FORETELLS = r"(?:expect|setExpected)(?:Exception|Output|Deprecation|Error|Warning|Notice)\w*"
_NAMES_A_METHOD = ("method", "shouldReceive", "shouldNotReceive", "expects", "allows")
_DOUBLE = "double"


class _Php(ClassFramework):
    FIELDS = r"[^$].*"
    TESTS_SHARE_A_PROCESS = True
    COLLECTOR = PhpCollector
    OPERATORS = {"==": "~="}
    STYLE = AssertionStyle(
        words={"same": "==", "identical": "==", "equals": "~=", "equal": "~=", "matcharray": "has"},
        starts_a_chain=r"expect|assertThat",
        claims=r"to[A-Z]\w*|sequence",
    )
    TEST_LIBRARIES = r"(?:PHPUnit|Pest)\b.*"
    PRINTS = r"var_dump|dump|print_r"
    SILENCES_FILE = (
        r"phpcs:ignoreFile|@codingStandardsIgnoreFile|phpcs:disable(?!(?s:.*)phpcs:enable)"
    )
    SILENCES_LINE = (
        r"@phpstan-ignore\S*|@psalm-suppress +\w+|phpcs:(?:ignore|disable)\b"
        r"|@codeCoverageIgnore(?!End)"
    )
    ASKS_ABOUT_TESTS = r'(?:defined|class_exists)\("?(?:\\*PHPUnit|__PHPUNIT|PHPUNIT_|PEST_)'
    ASKS_FOR_TEST_MODE = r'[\w.()$]*(?:runningUnitTests\(|environment\("testing")'

    def own_meaning(self, call: Node) -> Node | None:
        if call.kind != "call":
            return None
        name, given = call.callee.text, arguments(call)
        if name in SKIP_CALLS:
            return skip(EMPTY, f"{name}()", call.line)
        if name == "expectNotToPerformAssertions":
            return NOISE
        if is_bare(call.callee):
            return _foretold(name, given, call.line) if re.fullmatch(_FORETELLS, name) else None
        return _of_mock(call, call.callee.owner) if call.callee.kind == "member" else None

    def respelt(self, value: Node) -> Node:
        name = dotted(value) if value.kind == "call" and len(value.args) == 1 else ""
        if name.startswith("is_") and (kind := name.removeprefix("is_")) in TYPES:
            return Node("compare", "instanceof", [value.last, Node("name", kind)], value.line)
        return length(value.last) if name == "count" else value

    def rows_of(self, value: Node, target: Node) -> Node:
        """A key only names its row."""
        if value.kind != "table":
            return value
        return list_of((e.value if e.kind == "pair" else e for e in value.children), value.line)

    def row_of(self, row: Node, target: Node) -> tuple[Node, Sequence[Node]]:
        return self.rows_of(row, target), ()


def _foretold(name: str, given: list[Node], line: int) -> Node:
    if name in ("expectException", "setExpectedException"):
        return expecting(expects("raises", EMPTY, *given[:2]), line)
    if name.startswith("expectExceptionMessage"):
        return expecting(expects("raises", EMPTY, EMPTY, *given[:1]), line)
    return claim("==", Node("name", name.removeprefix("expect")), pair(*given))


def _of_mock(call: Node, owner: Node) -> Node | None:
    """Each link of `$mail->expects($this->once())->method("send")->with(1)->willReturn(2)`."""
    name, given = call.callee.text, arguments(call)
    first = next(iter(given), EMPTY)
    if name in _NAMES_A_METHOD and first.kind == "string":
        is_counted = owner.kind == "call" and owner.callee.text == "expects" and owner.args
        double = double_of(owner.callee.first if is_counted else owner, first.text)
        found = [called(double, "never")] if "Not" in name else []
        if is_counted and last_name(owner.last) != "any":
            found.append(called(double, last_name(owner.last), *owner.last.args[:1]))
        return chained(*found, outcome=Node("outcome", _DOUBLE, [double]))
    if (owner.kind, owner.text) != ("outcome", _DOUBLE):
        return None
    double = owner.value
    if is_a_count(name):
        return chained(called(double, name, first), outcome=owner)
    if name.startswith("with"):
        return chained(called_with(double, given), outcome=owner)
    doing = method_call(double, name, given)
    mock = answering(double) or Node("step")
    return chained(mock.having([doing]), outcome=owner)


FRAMEWORK = _Php()
