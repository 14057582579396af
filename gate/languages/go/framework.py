"""Go's `testing` package and testify."""

from __future__ import annotations

import re

from gate.languages.framework import RULES, Framework, by_name, expects, padded
from gate.languages.model import FAIL, NOISE, asserted, claim, negated, skip, skip_unless
from gate.syntax.node import EMPTY, Node, arguments, dotted, opposite
from gate.syntax.values import items, length, literal, pair

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from typing import Literal

    from gate.languages.model import Assertion, Scope, SourceFile, Sources

SKIP_CALLS = ("Skip", "Skipf", "SkipNow")
_NIL = Node("constant", "nil")
# testify takes the expected value first in these.
_EXPECTED_FIRST = by_name(
    {
        "==": "Equal Exactly JSONEq YAMLEq",
        "~=": "EqualValues ElementsMatch",
        "near": "InDelta InEpsilon WithinDuration",
        "is": "Same",
        "matches": "Regexp",
        "is a": "IsType Implements",
    }
)
_SUBJECT_FIRST = by_name(
    {
        "contains": "Contains ErrorContains",
        "==": "EqualError",
        "is": "ErrorIs",
        "is a": "ErrorAs",
        "has": "Subset",
        ">": "Greater",
        ">=": "GreaterOrEqual",
        "<": "Less",
        "<=": "LessOrEqual",
    }
)
_TESTER = r"(?:t|b|f|tb|tt|\w+\.[tT])"
_TESTIFY = r"(?:assert|require)(?:\.New)?|(?:s|suite|t)(?:\.(?:Require|Assert))?"
_NOT_ASSERTIONS = ("New", "Require", "Assert", "Objects")
_STANDARD = r"os|io|ioutil|exec|json|filepath|http|net|time|strconv|url|git"


class _Go(Framework):
    HAS_BOOLEANS_ONLY = HAS_ZERO_VALUES = PACKAGE_IS_A_FOLDER = True
    NEW_NAMES: Mapping[tuple[str, str], str] = {
        ("ioutil", "TempDir"): "MkdirTemp",
        ("ioutil", "TempFile"): "CreateTemp",
    }
    SUCCESSORS = (
        *(("io/ioutil", "io"), ("io/ioutil", "os")),
        *(("golang.org/x/net/context", "context"), ("golang.org/x/exp/slices", "slices")),
    )
    # Every exported function has a capital, as a class has elsewhere.
    CONSTRUCTORS = r"New\w*"
    SILENCES_FILE = (
        rf"//lint:file-ignore +{RULES}|^//nolint(?::{RULES})?(?=.*\n(?://.*\n)*package )"
    )
    SILENCES_LINE = rf"// *(?:nolint\b(?::{RULES})?|lint:ignore +{RULES}|#nosec\b)"
    PURE_MODULES = (
        r"testing|bytes|errors|fmt|maps|math|reflect|slices|sort|str\w+|time|.*/testify/.*"
    )
    PURE_NAMES = (
        r"_|any|append|bool|byte|cap|copy|delete|error|float\d+|u?int\d*|len|make|max|min|new|panic"
        r"|rune|string"
    )
    STARTS_A_PROGRAM = (
        r"\b(?:exec\.Command(?:\(|Context\([^,]+,)"
        r"|(?:os\.StartProcess|testscript\.Run|icmd\.\w+)\()"
    )
    LACKS_A_NAME = r"\.go:\d+:\d+: |\[(?:build|setup) failed\]"

    def collect(self, source: SourceFile, is_test_file: bool) -> None:
        scope = source.scope
        for each in source.tree.children:
            is_function = each.kind == "function"
            if each.kind == "marks":
                constraint = each.first.args[0].text
                scope.marks.append(skip_unless(Node("name", constraint), "//go:build", each.line))
            elif is_function and re.match(r"(?:Test(?!Main$)|Fuzz|Example)(?![a-z])", each.text):
                inner = source.group(scope, each.marks[0].text, []) if each.marks else scope
                source.declare(each.text, each, inner, [], each.line)
                scope.definitions[each.text] = [each]
            elif is_function and each.marks:
                scope.definitions[f"{each.mark_list.first.text} {each.text}"] = [each]
            elif not (is_function and each.text.startswith("Benchmark")):  # It checks nothing.
                scope.add(each)

    def meaning(self, call: Node) -> Node | None:
        if call.kind != "call":
            return None
        owner, _, method = dotted(call).rpartition(".")
        given = arguments(call)
        if method == "Output:":
            return claim("==", Node("name", "output"), given[0])
        if re.fullmatch(_TESTER, owner):
            if re.fullmatch(r"(?:Error|Fatal)f?|Fail(?:Now)?", method):
                return FAIL
            if method in SKIP_CALLS:
                return skip(EMPTY, f"t.{method}()", call.line)
            if method in ("Log", "Logf", "Helper", "Parallel"):
                return NOISE
        if method == "Run" and len(given) == 2 and given[1].kind == "closure":
            return Node("subtest", "", given[1:])
        if not re.fullmatch(_TESTIFY, owner) or method.startswith(_NOT_ASSERTIONS):
            return None
        if owner not in ("assert", "require"):
            return _testify(method, given)
        _, *rest = given or [EMPTY]  # These take `t` first.
        return _testify(method, rest) or claim(f"passes {method}", *padded(rest, 2))

    def after_move(self, old: str, new: str) -> Literal["found", "hidden"]:
        """Tests are found in a folder of any name."""
        return "hidden" if super().after_move(old, new) == "hidden" else "found"

    def rows_of(self, value: Node, target: Node) -> Node:
        if (rows := items(value)) is not None:
            pairs = [(literal(at), row) for at, row in enumerate(rows)]
        elif value.kind == "table":
            pairs = [(each.label, each.value) for each in value.children if each.kind == "pair"]
        else:
            return value
        rows = [pair(key, row) if target.kind == "list" else key for key, row in pairs]
        return Node("list", "", rows, value.line)

    def is_set_up(self, assertion: Assertion, depth: int) -> bool:
        if assertion.relation != "==" or assertion.expected.text != "nil":
            return False
        subject = assertion.subject
        is_second_result = subject.kind == "index" and subject.owner.kind == "call"
        is_standard = re.fullmatch(_STANDARD, dotted(subject).partition(".")[0])
        return bool(depth or is_second_result or is_standard)

    def module_of(self, imported: Node, path: str) -> str:
        return imported.module.partition("/testify/")[0]

    def name_of(self, imported: Node) -> str:
        return re.sub(r"[./]v\d+$", "", imported.module).rpartition("/")[2]

    def is_own_method(self, name: str, path: str, version: Sources) -> bool:
        sources = filter(None, [version.source(path), *version.beside(path)])
        return any(key.endswith(f" {name}") for each in sources for key in each.scope.definitions)

    def package_of(self, path: str, version: Sources) -> list[Scope]:
        return [each.scope for each in version.beside(path)]

    def shared_scopes(self, name: str, path: str, version: Sources) -> Iterator[Scope]:
        """The package's other files are the same on both sides unless they changed."""
        for source in version.beside(path):
            if any(each.kind != "import" for each in source.scope.definitions.get(name, ())):
                yield source.scope


def _testify(method: str, given: list[Node]) -> Node | None:
    name = method.removesuffix("f")
    plain = name.removeprefix("Not")
    first, second, third = padded(given, 3)
    if plain in _EXPECTED_FIRST:
        relation = _EXPECTED_FIRST[plain]
        found = claim(relation, second, first, third if relation == "near" else EMPTY)
    elif plain in _SUBJECT_FIRST:
        found = claim(_SUBJECT_FIRST[plain], first, second)
    elif plain in ("True", "False"):
        found = asserted(first if plain == "True" else opposite(first))
    elif plain in ("Nil", "NoError", "Error"):
        found = claim("!=" if plain == "Error" else "==", first, _NIL)
    elif plain in ("Len", "Empty"):
        found = claim("==", length(first), second if plain == "Len" else literal(0))
    elif plain.startswith("Panics"):
        if plain != name:
            return claim("does not raise", expects("", first).subject)
        return expects("raises", first) if plain == "Panics" else expects("raises", second, first)
    else:
        return FAIL if plain in ("Fail", "FailNow") else None
    return found if plain == name else negated(found)


FRAMEWORK = _Go()
