"""Finds the tests of JUnit 3, 4 and 5, TestNG and kotlin.test."""

from __future__ import annotations

import re

from gate.languages.framework import expects
from gate.languages.model import expecting, passed_on, retried, skip, skip_unless
from gate.languages.styles.classes import (
    ClassCollector,
    has_mark,
    name_of,
    one_table,
    provided_by,
    rows,
    rows_of_class,
)
from gate.syntax.node import EMPTY, Node, arguments, call_of, list_of, operands_of, option, strings
from gate.syntax.values import literal, pair

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from gate.languages.model import Scope, SourceFile

SKIP_MARKS = r"Disabled|Ignore"
_SKIPS_IF = r"Disabled\w+|Ignore\w+"
_RUNS_IF = r"Enabled\w+|Requires\w+"
_RETRIES = r"RetryingTest|RepeatedIfExceptionsTest|Flaky\w*|Retry"
_ABOUT_THE_MARK = ("disabledReason", "reason")
_NAMES_ONLY = ("name", "description", "testName", "displayName")
_EMPTY_ROWS = {
    "NullSource": ["null"],
    "EmptySource": ["empty"],
    "NullAndEmptySource": ["null", "empty"],
}


def imports_from(source: SourceFile, modules: str) -> bool:
    imports = (each for each in source.tree.children if each.kind == "import")
    return any(re.match(modules, f"{each.module}.{each.member}") for each in imports)


class JvmCollector(ClassCollector):
    TESTS = r"(?!Before|After)\w*Test|TestFactory|TestTemplate|Theory|Property"
    BEFORE = r"Before(?:Each|All|Class|Method|Test|Suite)?"
    AFTER = r"After(?:Each|All|Class|Method|Test|Suite)?"
    IGNORED = (
        r"DisplayName\w*|Suppress\w*|Override|Deprecated|SafeVarargs|Nested|Nullable|No[nt]Null"
        r"|Jvm\w+|JsName|Throws|OptIn|Experimental\w*|Issue|Language|CanIgnoreReturnValue"
    )

    def is_test(self, method: Node, owner: Node | None) -> bool:
        if super().is_test(method, owner):
            return True
        if not owner or not has_mark(method, "public") or has_mark(method, "static"):
            return False
        # TestNG's annotation on a class makes a test of each public method.
        if has_mark(owner, "Test"):
            return not has_mark(method, "DataProvider") and method.text != owner.text
        is_named = method.text.startswith("test") and not method.parameters
        return is_named and self._goes_by_names(owner)

    def _goes_by_names(self, owner: Node) -> bool:
        """JUnit 3 has no annotations."""
        has_marks = imports_from(self.source, r"org\.(?:junit|testng)|kotlin\.")
        return bool(owner.bases) and not has_marks

    def hooks_for(self, method: Node, owner: Node | None, scope: Scope) -> list[Node] | None:
        if owner and method.text in ("setUp", "tearDown") and self._goes_by_names(owner):
            return scope.before if method.text == "setUp" else scope.after
        return super().hooks_for(method, owner, scope)

    def take(self, statement: Node, scope: Scope) -> None:
        """TestNG finds a provider by the name in its annotation."""
        marks = statement.marks if statement.kind == "function" else ()
        names = (option(each, "name") for each in marks if name_of(each) == "DataProvider")
        if name := next(filter(None, names), None):
            statement = Node("function", name.text, statement.children, statement.line)
        super().take(statement, scope)

    def marks_of(self, node: Node) -> list[Node]:
        found = super().marks_of(node)
        # JUnit 5 passes over such a method without a word.
        hidden = [each for each in node.marks if each.text in ("private", "static")]
        if hidden and node.kind == "function":
            found.append(skip(EMPTY, hidden[0].text, node.line))
        return found

    def class_marks(self, node: Node, outer: Node | None) -> list[Node]:
        found = super().class_marks(node, outer)
        members = [each for each in node.body.children if each.kind == "function"]
        if not any(self.is_test(each, node) for each in members):
            return found
        if outer and self.is_inner(node) and not has_mark(node, "Nested"):
            found.append(skip(EMPTY, f"class {node.text}, which is not @Nested", node.line))
        elif outer and not self.is_inner(node):  # Only some runners look into it.
            found.append(passed_on(Node("name", "static", (), node.line)))
        providers = (each for each in members if has_mark(each, "Parameters"))
        return [*found, *(rows_of_class(provided_by(each.text, each.line)) for each in providers)]

    def is_inner(self, node: Node) -> bool:
        return not has_mark(node, "static")

    def meanings_of(self, annotation: Node, owner: Node) -> Iterable[Node] | None:
        name, line = name_of(annotation), annotation.line
        if re.fullmatch(SKIP_MARKS, name):
            return [skip(EMPTY, f"@{name}", line)]
        if re.fullmatch(f"{_SKIPS_IF}|{_RUNS_IF}", name):
            make = skip if re.fullmatch(_SKIPS_IF, name) else skip_unless
            return [make(_condition_of(annotation), f"@{name}", line)]
        if re.fullmatch(_RETRIES, name):
            return [retried(f"@{name}", line)]
        if name in ("Test", "ParameterizedTest"):
            return _of_test(annotation)
        table = _table_of(annotation, owner)
        return [rows(table)] if table else None


def _condition_of(annotation: Node) -> Node:
    """Each system or version that the annotation lists is one more way for it to hold."""
    given = [each for each in annotation.args if each.text not in _ABOUT_THE_MARK]
    listed = [] if any(each.kind == "keyword" for each in given) else _listed(given)
    ways = [call_of(annotation.callee, [each]) for each in listed]
    return Node("or", "", ways) if ways[1:] else (*ways, call_of(annotation.callee, given))[0]


def _of_test(annotation: Node) -> Iterator[Node]:
    line = annotation.line
    for each in (each for each in annotation.args if each.kind == "keyword"):
        if each.text == "enabled":
            yield skip_unless(each.value, "enabled", line)
        elif each.text in ("expected", "expectedExceptions"):
            pattern = option(annotation, "expectedExceptionsMessageRegExp") or EMPTY
            yield expecting(expects("raises", EMPTY, each.value, pattern), line)
        elif each.text == "dataProvider":
            yield rows(provided_by(each.value.text, line))
        elif (each.text, each.value.text) == ("invocationCount", "0"):
            yield skip(EMPTY, "invocationCount = 0", line)
        elif each.text == "retryAnalyzer":
            yield retried(each.text, line)
        elif each.text not in _NAMES_ONLY:
            yield passed_on(each)


def _table_of(annotation: Node, test: Node) -> Node | None:
    name, line = name_of(annotation), annotation.line
    if name == "MethodSource":
        return one_table([provided_by(each, line) for each in strings(annotation) or [test.text]])
    if name == "FieldSource":
        return Node("name", (strings(annotation) or [test.text])[0], (), line)
    if name == "ValueSource":
        values = _listed(each.value for each in annotation.args if each.children)
        return list_of(map(pair, values), line)
    if name == "CsvSource":
        return list_of(_csv_rows(annotation), line)
    if name == "EnumSource" and (names := option(annotation, "names")):
        return None if option(annotation, "mode") or names.kind != "list" else names
    if name in _EMPTY_ROWS:
        return list_of((Node("constant", each) for each in _EMPTY_ROWS[name]), line)
    return None


def _csv_rows(annotation: Node) -> Iterator[Node]:
    separator = option(annotation, "delimiter") or option(annotation, "delimiterString") or EMPTY
    if block := option(annotation, "textBlock"):
        lines = enumerate(block.text.split("\n"), block.line + 1)
        found = [literal(line, at) for at, line in lines if line.strip()[:1] not in ("", "#")]
    else:
        found = _listed([option(annotation, "value") or EMPTY, *arguments(annotation)])
    for row in found:
        cells = (_cell(cell.strip(), row.line) for cell in row.text.split(separator.text or ","))
        yield pair(*cells) if row.kind == "string" else row


def _cell(text: str, line: int) -> Node:
    """JUnit turns a cell into its parameter's type."""
    if re.fullmatch(r"-?(?:0|[1-9]\d*)(?:\.\d+)?", text):
        return Node("number", text, (), line)
    is_flag = text in ("true", "false")
    return Node("constant", text, (), line) if is_flag else literal(text.strip("'"), line)


def _listed(values: Iterable[Node]) -> list[Node]:
    """An annotation takes one value, several, or an array of them."""
    given = (each for each in values if each is not EMPTY)
    return [item for each in given for item in operands_of(each, "list")]
