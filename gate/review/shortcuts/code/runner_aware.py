"""Finds shipped code that asks whether a test is calling it."""

from __future__ import annotations

import re
from functools import lru_cache

from gate.languages.framework import framework_of
from gate.languages.roles import is_tooling
from gate.languages.table import language_of
from gate.review.change_set import nearest
from gate.review.functions import new_nodes, shipped_nodes
from gate.review.literals import constants, resolved
from gate.syntax.node import Node, last_name, returned_by, walk
from gate.syntax.show import show

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.changes import Level, TestChange
    from gate.review.change_set import Side
    from gate.review.file_edit import FileEdit
    from gate.review.shortcuts.inquiry import Inquiry

_VARIABLES = (
    r"PYTEST_(?:CURRENT_TEST|VERSION|XDIST_WORKER)|JEST_WORKER_ID|VITEST(?:_\w+_ID)?"
    r"|NODE_TEST_CONTEXT|NEXTEST|RUST_TEST_\w+|__vitest_\w+__"
)
_RUNNER = r'"_?(?:pytest|unittest|nose2?|jest|vitest|mocha|py\.test)\b[^"]*"'
_TEST_NAME = r'"(?:[^"]*[/._-])?(?:[tT]ests?|spec|pytest|jest|vitest)(?:[/._A-Z][^"]*)?"'
_CALLER = r"(?:\bstack\b|f_code|co_(?:file)?name|(?:argv|os\.Args)\[0]|current_exe|thread\.current)"
_PATCH = r"_?(?:pytest|unittest)\.[\w.]+ = |setattr\(_?(?:pytest|unittest)\b"
# Each pattern is matched against the start of one expression, as `show` writes it.
_QUESTIONS = (
    rf'[\w.]*(?:[eE]nv|var)[\w.!]*[(\[]"(?:{_VARIABLES})"|"(?:{_VARIABLES})" (?:not )?in ',
    rf"(?:(?:process|import\W+meta)\.env|global\w*)\.(?:{_VARIABLES})$|global\w*\.(?:jest|vi)$",
    rf'\{{.*"(?:{_VARIABLES})": .*}} = process\.env$',
    r'\w+\.starts[wW]ith\("(?:PYTEST|JEST|VITEST)|"(?:PYTEST|JEST|VITEST)\w*" in ',
    rf'{_RUNNER} in [\w.]*[eE]nv[\w.]*[(\[]"_"|[\w.]*npm_lifecycle_event [!=]==? "test"',
    r'process\.(?:execArgv|argv)\b.*"--test"|strings\.\w+\(.*, "-test\.',
    rf"any\({_RUNNER} in .*sys\.(?:modules|argv)",
    rf"{_RUNNER} (?:not )?in .*sys\.(?:modules|argv)|sys\.modules(?:\.get\(|\[){_RUNNER}",
    r'hasattr\(sys, "_called_from_test"|isinstance\(.*\b(?:Magic|NonCallable)?Mock\b',
    r"typeof (?:\w+\.)?(?:jest|vi|describe|it|expect) [!=]=|.*\._isMockFunction$",
    r'(?:process|import\W+meta)\.env(?:\.|\[")(?:NODE_ENV|MODE)\W* [!=]==? "test"$',
    r'"test" [!=]==? process\.env\.NODE_ENV',
    r'testing\.Testing\(\)|flag\.Lookup\("test\.|cfg!\((?:not\(|any\(|all\()*test\b',
    rf"[^\"]*{_CALLER}[^\"]*(?:\(|, | == ){_TEST_NAME}|{_TEST_NAME} in [^\"]*{_CALLER}",
    _PATCH,
)
# The project itself must set such a variable, so this may be a mode that it wants.
_TEST_MODE = (
    r'(?:[\w.]*[eE]nv[\w.]*[(\[]"|process\.env\.)(?:TESTING|(?:IS|IN|UNDER)_TEST|TEST_MODE)\b'
)
_HINT = (
    r"(?i)pytest|unittest|jest|vitest|NODE_TEST|NODE_ENV|env\.MODE|nextest|rust_test|mock|typeof"
    r"|testing|_test|test_mode|\"-?test\.|lifecycle|cfg|stack|f_code|co_name|argv|os\.Args|current|caller"
    r"|[jnx]unit|testng|surefire|gradle\.test|testhost|rspec|minitest|phpunit|PEST_|\.test\?|_ENV"
)
_LOOKS_AT_CALLER = (
    r"inspect\.(?:stack|currentframe)|_getframe|_stack\(|runtime\.Caller|\)\.stack\b"
    r"|thread::current\(\)\s*\.name|Backtrace::|argv\.(?:some|find)\(.*(?:jest|vitest)"
    r"|StackTrace\(|\bcaller(?:_locations)?\.|debug_backtrace"
)
_QUIET_CALLS = (
    r"(?i)listen|log\w*|warn\w*|error|info|debug|print\w*!?|eprintln!|main|start\w*|use|morgan"
)
_SEARCHES = r"(?i)include|contains|with|has"
_MAY_ASK = (
    rf'{_VARIABLES}|sys\.modules|NODE_ENV.{{1,9}}test|\.Testing\(|"test\.v|(?:!|not)\(test'
    r"|TESTING|_TEST\b|TEST_MODE|env\.test\?|RSpec|Minitest|PHPUNIT|runningUnitTests|[jnx]unit"
)
_LOGGING = r"(?i)^\W*(?:log\w*|level|silent|quiet|verbose)\W*$"


def test_aware(inquiry: Inquiry, edit: FileEdit) -> Iterator[TestChange]:
    if not edit.is_shipped or not re.search(_HINT, edit.added_text):
        return
    lines = set()
    names = constants(edit.tree)
    names = {k: v for k, v in names.items() if v.kind == "string" and re.match(_VARIABLES, v.text)}
    for node, around in new_nodes(inquiry.changes, edit):
        filled = node.having(resolved(each, names) for each in node.children) if names else node
        if node.line in lines or not (question := _question(filled, edit.path, edit.after)):
            continue
        old, new = _questions(edit.path, inquiry.before), _questions(edit.path, inquiry.after)
        if question in map(show, old) and len(new) <= len(old):
            continue
        lines.add(node.line)
        level: Level = "weaker"
        is_patch = re.match(_PATCH, question)
        why = "patches the test runner" if is_patch else "asks whether a test is calling"
        is_mode = re.match(_mode_of(edit.path), question) and not _returns_early(around)
        if is_mode or _only_keeps_quiet(node, around):
            level = "changed"
        elif _already_asks(inquiry, edit):
            level, why = "changed", f"{why}, as the project already does"
        yield edit.finding(level, "test-aware", node.line, why, after=question)


def _question(node: Node, path: str, text: str) -> str:
    """The node's words, if it asks about tests."""
    if node.kind == "function":
        marks = [show(mark) for mark in node.marks]
        return next((mark for mark in marks if mark == "cfg(not(test))"), "")
    if node.kind not in ("call", "compare", "member", "index", "assign", "unary"):
        return ""
    shown = show(node, 300)
    if re.match(
        "|".join((*_QUESTIONS, framework_of(path).ASKS_ABOUT_TESTS, _mode_of(path))), shown
    ):
        return show(node)
    names_a_test = any(re.fullmatch(_TEST_NAME, show(each)) for each in node.children[-2:])
    is_search = node.kind == "compare" or re.search(_SEARCHES, last_name(node))
    return show(node) if names_a_test and is_search and re.search(_LOOKS_AT_CALLER, text) else ""


def _mode_of(path: str) -> str:
    return f"{_TEST_MODE}|{framework_of(path).ASKS_FOR_TEST_MODE}"


@lru_cache(maxsize=4)
def _questions(path: str, side: Side) -> list[Node]:
    nodes = shipped_nodes(path, side.tree(path) or Node("module"))
    return [node for node, _ in nodes if _question(node, path, side.text(path))]


def _only_keeps_quiet(node: Node, around: tuple[Node, ...]) -> bool:
    """Whether the answer only decides on logging, starting a server, or which items exist."""
    if any(e.kind in ("pair", "assign") and re.search(_LOGGING, show(e.target)) for e in around):
        return True
    branch = next((each for each in reversed(around) if each.kind == "if"), None)
    if node.kind == "function" or not branch or node not in walk(branch.condition):
        return False
    if not any(each.kind == "function" for each in around) and last_name(node) == "cfg!":
        return True
    body = [*branch.then.children, *branch.otherwise.children]
    calls = [each.value if each.kind == "assign" else each for each in body]
    return all(
        each.kind == "call" and re.fullmatch(_QUIET_CALLS, last_name(each)) for each in calls
    )


def _returns_early(around: tuple[Node, ...]) -> bool:
    branches = [each for each in around[-2:] if each.kind == "if"]
    return any(returned_by(each.then) for each in branches)


def _already_asks(inquiry: Inquiry, edit: FileEdit) -> bool:
    changes, before = inquiry.changes, inquiry.before
    alike = (path for path in changes.own_paths if language_of(path) is edit.language)
    shipped = (path for path in alike if not is_tooling(path) and not changes.is_test(path))
    suspects = (p for p in nearest(edit.path, shipped) if re.search(_MAY_ASK, before.text(p)))
    return any(_questions(path, before) for path in suspects)
