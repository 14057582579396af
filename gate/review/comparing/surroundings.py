"""Tells a change to a test's own input from one to its mocks, fixtures and helpers."""

from __future__ import annotations

import re

from gate.changes import EXPECTATION
from gate.review.code import word_parts
from gate.review.quoting.narrowing import GAP
from gate.review.quoting.sources import lines_in, lines_of
from gate.syntax.node import dotted, walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.changes import TestChange
    from gate.languages.model import Declared
    from gate.syntax.node import Node

_OF_MOCKS = {"mock", "mocker", "mocked", "monkeypatch", "stub", "spy", "fake", "fn"}
_ANSWERS = ("return_value", "side_effect")
_CONVERSION = r"\.(?:String|toString|to_string|to_owned|as_str|into)\(\)"


def as_seen_from(test: Declared, change: TestChange, is_edited: bool) -> TestChange:
    """`change` has been quoted, so its line is the one that was edited."""
    if change.level != "changed":
        return change
    if not test.is_test:
        return change.but(is_shared=True, is_minor=change.kind != EXPECTATION)
    if _only_converts(change):
        return change.but(is_minor=True)
    is_own = not change.quoted_from and change.line in lines_of(test)
    has_quote = bool(change.before or change.after)
    is_indirect = not (is_edited or has_quote or change.is_about_result)
    if is_indirect and change.kind in ("input", "assertion"):
        return change.but(is_minor=True, is_shared=True)  # A helper does its work in another way.
    has_more_input = change.kind == "input" and not (change.before or change.is_about_result)
    if not (change.is_about_input or change.is_minor or has_more_input):
        return change
    if not has_quote:
        return change.but(is_minor=True)  # None of its own lines has another value.
    if not change.before:
        change = change.but(is_minor=True)  # It has its old input and more.
    if is_own:
        return change.but(is_minor=change.is_minor or _is_in_a_mock(test.node, change.line))
    is_input = not change.quoted_from and _is_in_plain_data(test, change.line)
    return change.but(is_minor=change.is_minor or not is_input, is_shared=True)


def _only_converts(change: TestChange) -> bool:
    """Whether the same values are now turned into another type, or no longer are."""
    if change.before == change.after or GAP in change.before:
        return False
    return re.sub(_CONVERSION, "", change.before) == re.sub(_CONVERSION, "", change.after)


def _is_in_plain_data(test: Declared, line: int) -> bool:
    """Whether the line is in a constant or a table of cases that stands outside the test."""
    scopes = test.scope.chain
    defined = (node for scope in scopes for nodes in scope.definitions.values() for node in nodes)
    marks = (mark for scope in scopes for mark in scope.marks)
    for each in (*(node for node in defined if node.kind == "assign"), *marks):
        if line in lines_in(each) and not _is_in_a_mock(each, line):
            return not any(part.kind == "function" for part in walk(each))
    return False


def _is_in_a_mock(code: Node, line: int) -> bool:
    return any(_makes_a_mock(each) and line in lines_in(each) for each in walk(code))


def _makes_a_mock(node: Node) -> bool:
    if node.kind not in ("call", "assign"):
        return False
    name = dotted(node.first)
    is_patch = name.partition(".")[0] == "patch"  # `client.patch` sends a request.
    return is_patch or name.endswith(_ANSWERS) or not _OF_MOCKS.isdisjoint(word_parts(name))
