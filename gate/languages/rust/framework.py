"""Rust's tests: in `tests/`, in a module beside the code, and in the documentation."""

from __future__ import annotations

import re

from gate.languages.framework import Framework, padded
from gate.languages.model import FAIL, NOISE, ROW, asserted, cases, claim, skip, skip_unless
from gate.languages.table import RUST_TEST_MARKS
from gate.syntax.node import EMPTY, Node, arguments, dotted, function_of, last_name, strings
from gate.syntax.show import show
from gate.syntax.values import pair

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Literal

    from gate.languages.model import Scope, SourceFile

SKIP_MARKS = r"ignore|no_run|compile_fail"
_LINTS = ("allow", "warn", "deny", "expect", "forbid", "doc", "inline", "feature", "skip")
_RELATIONS = {"assert_eq!": "==", "assert_ne!": "!=", "assert_matches!": "matches"}


def _marks(attributes: Sequence[Node]) -> Iterator[Node]:
    """What the attributes say of whether a test runs, and with which cases."""
    rows = []
    for each in attributes:
        name, given = last_name(each), each.args if each.kind == "call" else ()
        if name == "cfg" and given:
            for condition in _conditions(given[0]):
                yield skip_unless(_opaque(condition), "cfg", each.line)
        elif name == "cfg_attr" and given:
            inner = _skips(given[1:])
            yield from (skip(_opaque(given[0]), mark.text, each.line) for mark in inner)
        elif re.match(SKIP_MARKS, name):
            yield skip(EMPTY if "-" not in name else each, name, each.line)
        elif name == "should_panic":
            yield skip(EMPTY, name, each.line)
            yield Node("panics", "".join(strings(each)), (), each.line)
        elif name in ("case", "test_case"):
            rows.append(pair(*given))
        elif name not in (*RUST_TEST_MARKS, *_LINTS) and not name.startswith("edition"):
            yield each
    if rows:
        yield cases(ROW, Node("list", "", rows), rows[0].line)


def _opaque(condition: Node) -> Node:
    """The compiler decides a condition, so none of it may be read as code."""
    return Node("name", show(condition, 500), (), condition.line)


def _conditions(condition: Node) -> Sequence[Node]:
    """What a `cfg` asks for apart from `test`."""
    return [each for each in _all_of(condition) if not _is_test_flag(each)]


def _all_of(condition: Node) -> Sequence[Node]:
    is_all = condition.kind == "call" and condition.callee.text == "all"
    return condition.args if is_all else [condition]


def _is_test_flag(condition: Node) -> bool:
    return condition.kind == "name" and condition.text == "test"


def _is_test(item: Node) -> bool:
    return item.kind == "function" and any(last_name(e) in RUST_TEST_MARKS for e in item.marks)


def _is_for_tests(item: Node) -> bool:
    marks = item.marks if item.kind in ("function", "class") else ()
    conditions = [each.args[0] for each in marks if dotted(each) == "cfg" and each.args]
    return any(_is_test_flag(part) for each in conditions for part in _all_of(each))


def _skips(attributes: Sequence[Node]) -> list[Node]:
    return [mark for mark in _marks(attributes) if mark.kind == "skip"]


def _holds_items(module: Node) -> bool:
    kinds = ("function", "class", "doctest", "call")
    return module.kind == "class" and any(each.kind in kinds for each in module.body.children)


def _collect(
    body: Sequence[Node], scope: Scope, source: SourceFile, is_test_code: bool, owner: str
) -> None:
    for each in body:
        if each.kind == "doctest":
            function = function_of(each.body, each.line)
            name = "::".join(filter(None, (owner, each.text))) or "module"
            marks = list(_marks(each.marks))
            source.declare(f"{name} (doctest)", function, source.scope, marks, each.line)
        elif _is_test(each):
            source.declare(each.text, each, scope, list(_marks(each.marks)), each.line)
        elif _holds_items(each):
            is_inner = is_test_code or _is_for_tests(each) or each.text in ("test", "tests")
            name = "::".join([each.text, *(base.text for base in each.bases)])
            group = source.group(scope, name, _skips(each.marks))
            _collect(each.body.children, group, source, is_inner, each.text)
        elif each.kind == "call" and any(e.kind == "block" for e in each.children):
            _collect(each.last.children, scope, source, is_test_code, owner)
        elif each.kind == "marks":
            scope.marks += _skips(each.children) if is_test_code else []
        elif is_test_code or _is_for_tests(each):
            scope.add(each)


class _Rust(Framework):
    HAS_BOOLEANS_ONLY = True
    SILENCES_FILE = r"#!\[(?:allow|expect)\([^)]*\)\]?"
    SILENCES_LINE = r"#\[(?:(?:allow|expect)\([^)]*\)|coverage\(off\))\]?"
    PACKAGE_ROOTS = ("lib.rs", "main.rs")
    PURE_MODULES = r"std::(?:collections|cmp|fmt|iter|ops)(?:::.*)?"
    PURE_NAMES = (
        r"test|(?:assert\w*|format|panic|println)!|Some|None|Ok|Err|String|Vec|[iuf](?:\d+|size)|_"
    )
    STARTS_A_PROGRAM = r"\bCommand::new\("

    def collect(self, source: SourceFile, is_test_file: bool) -> None:
        _collect(source.tree.children, source.scope, source, is_test_file, "")

    def meaning(self, call: Node) -> Node | None:
        if call.kind != "call":
            return None
        name = re.sub(r"^(?:debug|prop)_", "", call.callee.text)
        first, second = padded(arguments(call), 2)
        if name == "assert!":
            return asserted(first)
        if name in _RELATIONS:
            return claim(_RELATIONS[name], first, second)
        if name in ("panic!", "unreachable!"):
            return FAIL
        return NOISE if name in ("println!", "eprintln!", "print!") else None

    def mark_meaning(self, mark: Node) -> Node | None:
        if mark.kind != "panics":
            return None
        message = Node("string", mark.text)
        return claim("contains", Node("name", "the panic"), message) if mark.text else NOISE

    def rows_of(self, value: Node, target: Node) -> Node:
        """A loop sees the same rows whether it borrows them or not."""
        if value.kind == "unary" and value.text == "&":
            return self.rows_of(value.operand, target)
        is_method = value.kind == "call" and value.callee.kind == "member" and not value.args
        if is_method and value.callee.text in ("iter", "into_iter"):
            return self.rows_of(value.callee.owner, target)
        return value

    def is_for_tests(self, item: Node) -> bool:
        if item.kind == "if":  # An import or a constant under `#[cfg(test)]` is read as a branch.
            is_item = not item.otherwise.children and not item.then.line
            return is_item and show(item.condition) == "cfg!(test)"
        return item.kind == "doctest" or _is_test(item) or _is_for_tests(item)

    def after_move(self, old: str, new: str) -> Literal["found", "doubtful"]:
        """A file below a folder of `tests/` is found only through a `mod` line."""
        is_nested = re.search(r"(?:^|/)tests/[^/]+$", old) and re.search(r"tests/.+/(?!main)", new)
        return "doubtful" if is_nested else "found"

    def denied_rules(self, text: str) -> set[str]:
        listed = re.findall(r"(?m)^#!\[(?:deny|forbid)\(([^)]*)\)", text)
        return set(re.findall(r"[\w:]+", " ".join(listed)))

    def module_of(self, imported: Node, path: str) -> str:
        module = imported.module
        return "" if module.partition("::")[0] in ("super", "crate", "self") else module


FRAMEWORK = _Rust()
