"""Assertions that are one call with all their values, such as `assertEquals(1, total)`."""

from __future__ import annotations

import re

from gate.languages.framework import expects, padded
from gate.languages.model import FAIL, chained, claim, outcome_of
from gate.languages.styles.vocabulary import (
    TEXTS,
    AssertionStyle,
    as_margin,
    by_operator,
    claimed,
    denied,
    ignores_something,
    is_known,
    lenient,
    relation_of,
    takes_no_value,
    values_given,
    word_of,
)
from gate.syntax.node import BLOCK, EMPTY, Node, dotted, option

_TOLERANCES = ("delta", "tolerance", "absoluteTolerance")
_GROUPS = ("all", "multiple", "softly")  # They only run the assertions that they are given.
_GIVES_THE_VALUE_BACK = ("null", "be", "type", "instance", "assignablefrom")


def classic_assertion(call: Node, style: AssertionStyle) -> Node | None:
    """None if the name is not known, so that it may be a helper of the project's."""
    if call.callee.text.lower() in ("fail", "flunk"):
        return FAIL
    word, is_negative = word_of(call.callee.text)
    if not (given := _operands(call, word, style)):
        return None
    if word in _GROUPS and given[-1].kind == "function":
        return chained(outcome=Node("outcome"))
    if not (found := _claim_of(call, word, given, style)):
        return None
    found = lenient(found) if ignores_something(call) else found
    found = denied(found) if is_negative else found
    if word in _GIVES_THE_VALUE_BACK:
        return chained(found, outcome=outcome_of(given[0 if word in ("null", "be") else -1]))
    return found


def _claim_of(call: Node, word: str, given: list[Node], style: AssertionStyle) -> Node | None:
    first, second, third = padded(given, 3)
    relation = relation_of(word, style.words)
    if word in ("operator", "predicate") and given[1:]:
        return by_operator(first, given[1 : 3 if word == "operator" else 2])
    if relation == "raises" or word == "nothingraised":
        subject = next((each for each in given if each.kind == "function"), given[-1])
        kinds = [each for each in given if each is not subject and each.kind not in TEXTS]
        # xUnit's `Throws<Error>("name", action)` also expects the name of the argument at fault.
        names = [second] if call.last.kind == "type" and third is subject else []
        return claimed(word, subject, [*kinds[:1], *names], style.words)
    if word == "be" and call.last.kind == "type":  # As in `assertIs<Cart>(value)`.
        return claim("is a", first, call.last.last)
    if word.startswith("timeout") and second.kind == "function":
        return claim("<=", Node("member", "duration", [_unwrapped(second)]), first)
    if takes_no_value(word):
        return claimed(word, _unwrapped(first), [], style.words)
    if not (relation or is_known(word)):
        return None
    starts_with_a_type = any(each.kind == "type" for each in call.args)
    is_subject_first = re.fullmatch(style.subject_first, dotted(call)) and not starts_with_a_type
    subject, expected = (first, second) if is_subject_first else (second, first)
    takes_a_third = relation in ("==", "~=", "near", "between")
    return claimed(word, subject, [expected, third] if takes_a_third else [expected], style.words)


def _operands(call: Node, word: str, style: AssertionStyle) -> list[Node]:
    """The values in their usual order, without a message that stands in front of them."""
    expected, *others = (option(call, name) for name in ("expected", "actual", *_TOLERANCES))
    unnamed = call.having(e for e in call.children if e.kind != "keyword" or e.text == BLOCK)
    given = [*filter(None, [expected]), *values_given(unnamed), *filter(None, others)]
    if not style.has_message_first or len(given) <= (1 if takes_no_value(word) else 2):
        return given
    ends_in_a_margin = len(given) == 3 and as_margin(given[-1]) is not EMPTY
    return given if ends_in_a_margin and given[0].kind not in TEXTS else given[1:]


def _unwrapped(condition: Node) -> Node:
    """A condition may be given as a function, as in `assertTrue { total > 0 }`."""
    return expects("", condition).subject if condition.kind == "function" else condition
