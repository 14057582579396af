"""pytest and unittest."""

from __future__ import annotations

import re

from gate.languages.framework import RULES, Framework, expects, padded
from gate.languages.model import (
    FAIL,
    NOISE,
    ROW,
    Scope,
    cases,
    claim,
    passed_on,
    retried,
    skip,
    skip_unless,
)
from gate.languages.python.assertions import assertion_of, call_check
from gate.languages.python.collecting import PythonCollector, fixture_cases
from gate.languages.python.spellings import system_key, written_out
from gate.syntax.node import (
    EMPTY,
    Node,
    arguments,
    call_of,
    dotted,
    last_name,
    option,
    strings,
    walk,
    words,
)
from gate.syntax.values import folded, items, pair, setting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gate.languages.model import SourceFile, Sources

_EXPECTS = (
    r"pytest\.(raises|warns|deprecated_call)"
    r"|self\.assert(Raises|Warns|Logs)(?:Regexp?|Message)?"
)
SKIP_MARKS = r"(?i)skip|xfail|expectedFailure"  # how the last name of such a decorator starts
SKIP_CALLS = r"pytest\.(?:skip|xfail|importorskip)|self\.skipTest|(?:[\w.]+\.)?SkipTest"
_NOISE = r"print|pprint\.pprint|(?:logging|logger|log)\.(?:debug|info)"
_HAS_PATTERN = r"Regex|Message"
_PATCHES = r"(?:^|\.)(?:patch(?:\.object)?|setattr)$"
_SETTINGS = ("pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini", "Makefile", "policy.yaml")


class _Python(Framework):
    EMPTY_IS_FALSE = True
    HAS_DECLARATIONS = False
    HAS_DECORATORS = HAS_FIXTURES = COLLECTS_BY_NAME = INSERTIONS_MATTER = True
    TESTS_SHARE_A_PROCESS = True
    SUCCESSORS = (
        *(("mock", "unittest.mock"), ("platform", "sys"), ("sys", "platform")),
        *(("typing", "collections.abc"), ("typing_extensions", "typing")),
    )
    SILENCES_FILE = (
        rf"# *(?:(?:ruff|flake8): *noqa(?:: *{RULES})?|mypy: *"
        r"(?:ignore-errors|disable-error-code.*)|pylint: *skip-file"
        r"|pyright: *(?:basic|report\w+ *= *(?:false|none)))"
        rf"|^# *(?:type: *ignore\b|pylint: *disable *= *{RULES})"
    )
    SILENCES_LINE = (
        rf"# *(?:(?i:noqa)\b(?:: *{RULES})?|(?:type|pyright|ty): *ignore\b(?:\[[^]]*\])?|nosec\b"
        rf"|pragma: *no (?:cover|branch)|pylint: *disable(?:-next)? *= *{RULES})"
    )
    PURE_MODULES = (
        r"(?:pytest|unittest|hypothesis|__future__|abc|bisect|collections|copy|dataclasses|datetime"
        r"|decimal|enum|fractions|functools|heapq|itertools|json|math|operator|random|re|statistics"
        r"|string|textwrap|time|typing|unicodedata|uuid)(?:\..*)?"
    )
    PURE_NAMES = (
        r"self|cls|super|async|abs|all|any|bool|bytes|chr|dict|divmod|enumerate|filter|float|format"
        r"|frozenset|int|isinstance|iter|len|list|map|max|min|next|object|ord|pow|print|range|repr"
        r"|reversed|round|set|sorted|str|sum|tuple|type|zip|property|staticmethod|classmethod"
        r"|Exception|(?:Value|Type|Key|Index|Runtime|Assertion|ZeroDivision)Error"
    )
    LACKS_A_NAME = (
        r"\b(?:Import|ModuleNotFound|Name)Error\b"
        r"|AttributeError: (?!'NoneType').*(?:has no|does not have the) attribute"
        r"|TypeError: .*(?:unexpected keyword|positional argument|keyword-only argument"
        r"|takes no arguments)"
    )

    def collect(self, source: SourceFile, is_test_file: bool) -> None:
        PythonCollector(source).collect()

    def meaning(self, call: Node) -> Node | None:
        name = dotted(call)
        if re.fullmatch(SKIP_CALLS, name):
            condition = EMPTY
            if name.endswith("importorskip") and call.args:
                condition = call_of(Node("name", "missing"), call.args[:1])
            return skip(condition, f"{name}()", call.line)
        if call.kind != "call":
            return None
        given, method = arguments(call), call.callee.text
        if name in ("assume", "hypothesis.assume") and given:
            return skip_unless(given[0], "assume", call.line)
        if name in ("pytest.fail", "self.fail"):
            return FAIL
        if re.fullmatch(_NOISE, name) and not option(call, "file"):
            return NOISE
        if (found := self.context_meaning(call)) and found.kind == "expects":
            return _with_its_callable(
                found, given[2:] if re.search(_HAS_PATTERN, name) else given[1:]
            )
        if method.startswith("assert") and call.callee.kind == "member":
            return call_check(call) or assertion_of(call, method, given)
        return _mock(call)

    def respelt(self, value: Node) -> Node:
        if key := system_key(value):
            value.key = key
        plain = written_out(value) if value.kind == "call" else None
        return folded(plain) if plain else value

    def context_meaning(self, value: Node) -> Node | None:
        name = dotted(value) if value.kind == "call" and value.callee.kind != "call" else ""
        if found := re.fullmatch(_EXPECTS, name):
            kind = setting(value, "expected_exception", 0) or EMPTY
            _, second = padded(arguments(value), 2)
            pattern = option(value, "match") or (second if re.search(_HAS_PATTERN, name) else EMPTY)
            relation = (found[1] or found[2]).lower().replace("deprecated_call", "warns")
            return expects(relation, EMPTY, kind, pattern)
        if name.endswith("suppress"):
            return Node("suppresses", "", [Node("list", "", arguments(value))])
        return NOISE if name in ("self.subTest", "subtests.test") else None

    def mark_meaning(self, mark: Node) -> Node | None:
        name = last_name(mark)
        if mark.kind == "name" and name == "async":
            return NOISE
        if re.match(SKIP_MARKS, name):
            return _skip_of(mark, name)
        if name == "flaky":
            return retried(name, mark.line)
        if mark.kind != "call":
            return None
        if name == "parametrize" and (names := setting(mark, "argnames", 0)):
            return _table_of(mark, names)
        if name == "expand" and (given := arguments(mark)):
            return cases(ROW, given[0])
        if name == "usefixtures":
            return Node("fixtures", "", arguments(mark))
        if name == "settings" and generates_nothing(mark):
            return skip(EMPTY, "settings that generate no examples", mark.line)
        if name == "settings" and (count := option(mark, "max_examples")):
            return claim(">=", Node("name", "max_examples"), count)
        return _mock(mark)

    def is_left_out(self, mark: Node, path: str, version: Sources) -> bool:
        if not (name := dotted(mark)).startswith("pytest.mark."):
            return False
        word, folders = re.escape(name.removeprefix("pytest.mark.")), path.split("/")[:-1]
        by_hook = rf"""(?s)["']{word}["'](?: in \w+\.keywords|\)).{{0,300}}\bskip"""
        by_option = rf"(?m)^[^#\n]*(?:addopts|pytest)(?:.|\n[ \t]){{0,300}}-m.{{0,80}}not {word}\b"
        places = dict.fromkeys(_SETTINGS, by_option) | {"conftest.py": by_hook}
        return any(
            re.search(pattern.encode(), version.read("/".join([*folders[:depth], file])) or b"")
            for depth in range(len(folders) + 1)
            for file, pattern in places.items()
        )

    def row_of(self, row: Node, target: Node) -> tuple[Node, Sequence[Node]]:
        if row.kind != "call" or dotted(row) != "pytest.param":
            return row, ()
        marks, given = option(row, "marks") or pair(), arguments(row)
        values = given[0] if target.kind == "name" and given else pair(*given)
        return values, items(marks) or [marks]

    def helper_marks(self, function: Node) -> list[Node]:
        return fixture_cases(function) or list(map(passed_on, function.marks))

    def is_lazy(self, function: Node) -> bool:
        if any(each.text == "async" for each in function.marks):
            return True
        if "yield" not in words(function.body):  # Most bodies need then not be read.
            return False
        return any(each.kind == "yield" for each in walk(function.body, ("function",)))

    def name_of(self, imported: Node) -> str:
        module = imported.module
        return imported.text if module.startswith(f"{imported.text}.") else module

    def files_of(self, imported: Node, path: str) -> Iterator[str]:
        module = imported.module
        if module in ("pytest", "unittest"):
            return
        folders, ups = path.split("/")[:-1], len(module) - len(module.lstrip("."))
        depths = [len(folders) - ups + 1] if ups else range(len(folders), -1, -1)
        for depth in depths:
            stem = "/".join([*folders[: max(depth, 0)], *filter(None, module.split("."))])
            yield from (f"{stem}.py", f"{stem}/__init__.py", f"{stem}/{imported.member}.py")

    def shared_scopes(self, name: str, path: str, version: Sources) -> Iterator[Scope]:
        if not name.startswith("fixture "):
            return
        folders = path.split("/")[:-1]
        for depth in range(len(folders), -1, -1):
            if found := version.helper(["/".join([*folders[:depth], "conftest.py"])]):
                yield found.scope


def is_skip(name: str) -> bool:
    """Whether a full dotted name is one of the marks or calls with which a runner skips a test."""
    owner, _, last = name.rpartition(".")
    is_mark = owner in ("pytest.mark", "unittest") and re.match(SKIP_MARKS, last)
    return bool(is_mark or re.fullmatch(SKIP_CALLS, name))


def generates_nothing(settings: Node) -> bool:
    """Whether these settings of Hypothesis leave out the phase in which it makes examples."""
    phases = option(settings, "phases")
    return phases is not None and phases.kind == "list" and "generate" not in words(phases)


def _skip_of(mark: Node, name: str) -> Node:
    condition = EMPTY
    if mark.kind == "call" and name.lower() in ("skipif", "skipunless", "xfail"):
        condition = setting(mark, "condition", 0) or EMPTY
    if condition.kind == "string":  # pytest runs it as code.
        condition = Node("name", condition.text)
    make = skip_unless if name == "skipUnless" else skip
    return make(condition, name, mark.line)


def _table_of(parametrize: Node, names: Node) -> Node:
    prefix = "param " if option(parametrize, "indirect") else ""
    found = [Node("name", prefix + each) for each in re.findall(r"\w+", " ".join(strings(names)))]
    is_single = len(found) == 1 and names.kind == "string"
    rows = setting(parametrize, "argvalues", 1) or EMPTY
    return cases(found[0] if is_single else pair(*found), rows)


def _with_its_callable(expectation: Node, given: list[Node]) -> Node | None:
    """The form `raises(Error, function, *arguments)`, which is no context."""
    if not given:
        return None
    function, *inputs = given
    subject = function if function.kind == "function" and not inputs else call_of(function, inputs)
    return expects(expectation.text, subject, expectation.types, expectation.pattern)


def _mock(call: Node) -> Node | None:
    name, given = dotted(call), arguments(call)
    if not given or call.callee.kind == "call" or not re.search(_PATCHES, name):
        return None
    first, second = padded(given, 2)
    if first.kind == "string":
        is_request = name.endswith(".patch") and not re.fullmatch(r"\w+(?:\.\w+)+", first.text)
        return None if is_request else Node("mock", first.text, [EMPTY, *call.args[1:]])
    if second.kind != "string":
        return None
    return Node("mock", f"{dotted(first) or first.text}.{second.text}", [EMPTY, *call.args[2:]])


FRAMEWORK = _Python()
