"""What the calls of JUnit, TestNG, AssertJ, Truth, Hamcrest and Mockito mean."""

from __future__ import annotations

import re

from gate.languages.framework import expects, padded
from gate.languages.java.collecting import JvmCollector, imports_from
from gate.languages.model import chained, claim, expecting, outcome_of, skip, skip_unless
from gate.languages.styles.doubles import answering, double_of, verified
from gate.languages.styles.framework import ClassFramework
from gate.languages.styles.vocabulary import AssertionStyle
from gate.languages.table import JAVA
from gate.paths import joined, upwards
from gate.syntax.node import EMPTY, Node, arguments, call_of, dotted, is_bare, last_name, list_of
from gate.syntax.texts import STRINGS
from gate.syntax.values import NULL, pair

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.languages.framework import Framework
    from gate.languages.model import SourceFile, Sources

SKIP_CALLS = r"abort|SkipException|TestAbortedException|AssumptionViolatedException"
_ANSWERS = r"(?:then|will)(?:Return|Answer|Throw)"
_LISTS = (
    r"(?:.*\.)?(?:(?:(?:Immutable)?List|Stream|IntStream|Arguments)\.of|asList|singletonList"
    r"|emptyList|newArrayList|arguments|(?:mutableL|l)istOf|(?:\w+A|a)rrayOf|sequenceOf)"
)
_SAME_ITEMS = ("stream", "iterator", "toList", "toTypedArray", "asList", "asSequence")


class JavaFramework(ClassFramework):
    HAS_BOOLEANS_ONLY = True
    FAILURES_ARE_NO_EXCEPTIONS = True
    COLLECTOR = JvmCollector
    STYLE = AssertionStyle(
        subject_first=r".*assertContains",
        starts_a_chain=r"(?:assertThat|then)\w*|assertFailure|expectThat",
    )
    TEST_LIBRARIES = (
        r"(?:org\.(?:junit|testng|hamcrest|assertj|mockito)|junit|kotlin\.test|assertk|io\.kotest"
        r"|com\.google\.common\.truth)\b.*"
    )
    PRINTS = r"(?:System\.(?:out|err)\.)?print(?:ln|f)?|.*\.printStackTrace"
    LENGTHS = r"size|length"
    SILENCES_FILE = r"// *CHECKSTYLE[:.]OFF(?!(?s:.*)CHECKSTYLE[:.]ON)"
    SILENCES_LINE = (
        r"@Suppress(?:Warnings|FBWarnings|Lint)\b"
        r"|// *(?:NOPMD|NOSONAR|CHECKSTYLE[:.]OFF|noinspection)"
    )
    ASKS_ABOUT_TESTS = (
        r'(?:Class\.forName|[\w.()]*\.(?:startsWith|contains))\("(?:org\.)?(?:junit|testng)\b'
        r'|System\.getProperty\("(?:surefire\.|org\.gradle\.test\.)'
    )

    def for_file(self, source: SourceFile, version: Sources) -> Framework:
        """Libraries differ in the order of their arguments."""
        if imports_from(source, r"org\.testng\.(?:Assert\b|asserts|\.)"):
            style = self.STYLE.but(subject_first=r".*")
        elif imports_from(
            source, r"org\.junit\.(?:Assert\b|\.|$)|junit\.|org\.testng\.AssertJUnit"
        ):
            style = self.STYLE.but(has_message_first=True)
        elif imports_from(source, r"org\.junit\.jupiter|kotlin\.test"):
            return self
        else:  # JUnit 3's assertions are inherited.
            style = self.STYLE.but(has_message_first=not source.path.endswith("kt"))
        other = type(self)()
        other.STYLE = style
        return other

    def own_meaning(self, call: Node) -> Node | None:
        if call.kind != "call":
            return None
        name, given = call.callee.text, arguments(call)
        is_plain = is_bare(call.callee) or bool(re.search(r"\bAssum\w+\.\w+$", dotted(call)))
        if is_plain and re.fullmatch(SKIP_CALLS, name):
            return skip(EMPTY, f"{name}()", call.line)
        if is_plain and re.fullmatch(r"assum(?:e|ing)[A-Z]\w*", name) and given:
            return _assumed(name, given, call.line)
        if is_bare(call.callee) or call.callee.kind != "member":
            return None
        owner = call.callee.owner
        if "ExpectedException" in dotted(owner) and name in ("expect", "expectMessage") and given:
            wanted = (given[0], EMPTY) if name == "expect" else (EMPTY, given[0])
            return expecting(expects("raises", EMPTY, *wanted), call.line)
        if name in ("andExpect", "andExpectAll"):  # Spring's MockMvc.
            response = owner.value if owner.kind == "outcome" else owner
            checks = (claim("passes andExpect", response, pair(each)) for each in given)
            return chained(*checks, outcome=outcome_of(response))
        if name == "should" and owner.text == "fluent":  # `then(mock).should()` only verifies.
            return chained(outcome=call_of(Node("name", "verify"), [owner.value, *given]))
        return _of_mockito(call, owner) if owner.kind == "call" else None

    def respelt(self, value: Node) -> Node:
        if value.kind != "call":
            return super().respelt(value)
        callee, given = value.callee, arguments(value)
        if callee.text == "spy" and len(given) == 1:
            return given[0]  # It does what the object does, until it is told otherwise.
        if callee.text in _SAME_ITEMS:
            sources = given or callee.children
            if [each.kind for each in sources] == ["list"]:
                return sources[0]
        is_static = is_bare(callee) or (callee.kind == "member" and is_bare(callee.owner))
        if is_static and re.fullmatch(_LISTS, dotted(value)):
            return list_of(given, value.line)
        return super().respelt(value)

    def files_of(self, imported: Node, path: str) -> Iterator[str]:
        """Only a folder in which the test's own package starts can hold the other one."""
        parts = [*imported.module.split("."), imported.member]
        count = next((at for at, each in enumerate(parts, 1) if each[:1].isupper()), 0)
        for folder in upwards(path.rpartition("/")[0]) if count else ():
            if folder.rpartition("/")[2] == parts[0]:
                stem = joined(folder, "/".join(parts[1:count]))
                yield from (f"{stem}.{ending}" for ending in (*JAVA.endings, *JAVA.mixes_with))


def _assumed(name: str, given: list[Node], line: int) -> Node:
    values = [each for each in given if each.kind not in (*STRINGS, "closure", "function")]
    first = next(iter(values), given[0])
    if name == "assumeFalse":
        return skip(first, name, line)
    if name == "assumeNotNull":
        first = Node("compare", "!=", [first, NULL])
    elif name not in ("assumeTrue", "assumingThat"):
        first = call_of(Node("name", name), values)
    return skip_unless(first, name, line)


def _of_mockito(call: Node, owner: Node) -> Node | None:
    """`owner` is the call before this one, as `verify(mock)` is in `verify(mock).send(1)`."""
    method, start = call.callee.text, owner.callee
    mock, how = padded(arguments(owner), 2)
    is_own = is_bare(start) or bool(re.search(r"(?i)mockito|inorder", dotted(start)))
    if start.text == "verify" and is_own and mock is not EMPTY:
        count = next(iter(how.args), EMPTY)
        return verified(double_of(mock, method), arguments(call), last_name(how) or "once", count)
    if start.text in ("when", "given", "whenever") and is_own and re.fullmatch(_ANSWERS, method):
        return answering(mock.callee) if mock.kind == "call" else None
    is_answered = start.text in ("when", "whenever") and re.search(r"\bdo[A-Z]", dotted(start))
    return answering(double_of(mock, method)) if is_answered else None


FRAMEWORK = JavaFramework()
