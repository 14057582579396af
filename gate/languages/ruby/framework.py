"""What the calls of RSpec, minitest and Mocha mean."""

from __future__ import annotations

import re

from gate.languages.model import FAIL, chained, claim, skip
from gate.languages.ruby.collecting import SHARED, SKIP_MARKS, RubyCollector
from gate.languages.styles.doubles import answering, called, called_with, double_of, is_a_count
from gate.languages.styles.framework import ClassFramework
from gate.languages.styles.matchers import Link, links_of
from gate.languages.styles.vocabulary import AssertionStyle, method_call, values_given
from gate.syntax.node import (
    EMPTY,
    Node,
    arguments,
    call_of,
    dotted,
    is_bare,
    is_plain_table,
    list_of,
)
from gate.syntax.values import literal, pair

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.languages.model import Scope, Sources

SKIP_CALLS = (*SKIP_MARKS, "omit", "skip_until")
_TAKE_A_STATUS = ("have_http_status", "assert_response")
_RECEIVES = ("receive", "have_received")


class _Ruby(ClassFramework):
    CALLS_BARE_NAMES = True
    FIELDS = r"[@$].*"
    TESTS_SHARE_A_PROCESS = True
    COLLECTOR = RubyCollector
    STYLE = AssertionStyle(
        words={"nomatch": "not matches", "respond": "passes respond"},
        subject_first=r".*_(?:includes|respond_to)",
        starts_a_chain=r"expect|_|value",
    )
    PRINTS = r"puts|pp?|print|warn"
    LENGTHS = r"size|length|count"
    SILENCES_FILE = (
        r"^# *rubocop: *(?:disable|todo) +[\w/, ]+$(?!(?s:.*)rubocop: *enable)"
        r"|# *typed: *ignore"
    )
    SILENCES_LINE = r"# *(?:(?:rubocop|standard): *(?:disable|todo) +[\w/, ]+|:nocov:)"
    ASKS_ABOUT_TESTS = r"defined\?\(?(?:RSpec|Minitest)\b|.*const_defined\?\(\"(?:RSpec|Minitest)\""
    ASKS_FOR_TEST_MODE = r'Rails\.env\(\)\.test\?|ENV\["(?:R\w+_ENV"\] == "test"|TESTING)'

    def own_meaning(self, call: Node) -> Node | None:
        callee = call.callee if call.kind == "call" else call
        if is_bare(callee):
            return _of_plain_call(call if call.kind == "call" else call_of(call, (), call.line))
        if call.kind != "call" or callee.kind != "member":
            return None
        name, given = callee.text, arguments(call)
        if name in ("stub", "stubs", "expects", "define_singleton_method") and given:
            double = double_of(callee.owner, given[0].text)
            counted = [called(double)] if name == "expects" else []
            return chained(*counted, *filter(None, [answering(double)]), outcome=call)
        if name == "verify" and "Mock" in dotted(callee):
            return claim("passes verify", callee.owner, pair())
        links = links_of(given[0]) if given and name in ("to", "not_to", "to_not") else []
        if links and links[0].name in _RECEIVES and links[0].given:
            return _of_mock(call, links, is_negative=name != "to")
        return None

    def respelt(self, value: Node) -> Node:
        """Rails takes a status by its name or by its number."""
        if value.kind == "call" and value.callee.text in _TAKE_A_STATUS and value.args:
            from http import HTTPStatus

            if status := HTTPStatus.__members__.get(value.args[0].text.upper()):
                return value.having([value.callee, literal(status.value, value.line)])
        return super().respelt(value)

    def rows_of(self, value: Node, target: Node) -> Node:
        if is_plain_table(value):
            return list_of(pair(*each.children) for each in value.children)
        return value

    def shared_scopes(self, name: str, path: str, version: Sources) -> Iterator[Scope]:
        """A file's name does not say which classes it has."""
        return iter(())


def _of_plain_call(call: Node) -> Node | None:
    name = call.callee.text
    if name in SKIP_CALLS:
        return skip(EMPTY, name, call.line)
    if name == "flunk":
        return FAIL
    if re.fullmatch(SHARED, name):
        shared, *given = values_given(call) or [EMPTY]
        return claim(f"passes {shared.text}", Node("name", "the shared examples"), pair(*given))
    return None


def _of_mock(call: Node, links: list[Link], is_negative: bool) -> Node | None:
    """`expect(mail).to receive(:send).with(1).twice`, or the same with `allow`."""
    start = call.callee.owner
    mock = start.last if start.children else start
    first, *rest = links
    double = double_of(mock, first.given[0].text)
    is_replaced = first.name == "receive" and all(e.name != "and_call_original" for e in rest)
    found = [answering(double)] if is_replaced and not is_negative else []
    if start.kind == "outcome" or start.callee.text.startswith("expect"):
        count = next((each for each in rest if is_a_count(each.name)), Link("once", []))
        found.append(called(double, "never" if is_negative else count.name, *count.given[:1]))
        found += [called_with(double, each.given) for each in rest if each.name == "with"]
    answers = [value for each in rest if each.name.startswith("and_") for value in each.given]
    doing = method_call(double, "answers", [*answers, *values_given(call)[1:]])
    meanings = [each.having([doing]) if each.kind == "mock" else each for each in found if each]
    return chained(*meanings, outcome=Node("outcome")) if meanings else None


FRAMEWORK = _Ruby()
