"""Fluent assertions, in which each link adds a claim: `assertThat(ids).hasSize(1).contains(7)`."""

from __future__ import annotations

import re
from itertools import takewhile

from gate.languages.framework import expects
from gate.languages.model import chained, claim, outcome_of
from gate.languages.styles.matchers import matched_by
from gate.languages.styles.vocabulary import (
    TEXTS,
    AssertionStyle,
    by_operator,
    claimed,
    denied,
    ignores_something,
    is_known,
    lenient,
    message_of,
    method_call,
    takes_no_value,
    values_given,
    word_of,
)
from gate.syntax.node import Node, arguments, list_of

_TAKES_A_MATCHER = r"to|not_to|to_not|should(?:_not|Not)?"
# These say nothing of the subject.
_DESCRIBES = r"as|describedAs|named|withFailMessage|overridingErrorMessage|be|have|an?|And|Which"
# These go on to a part of the subject, or to another view of it.
_NAVIGATES = (
    r"(?:extracting|flatExtracting|filteredOn|using|ignoring|comparing|with\w*Compar|as[A-Z])\w*"
    r"|first|last|element|get|map|prop|transform|cause|rootCause|json|\w+That"
)


def fluent(subject: Node, is_negative: bool = False) -> Node:
    """The value of a chain so far, to which the next link adds its claim."""
    return outcome_of(subject, "fluent not" if is_negative else "fluent")


def subject_of_chain(owner: Node) -> tuple[Node, bool] | None:
    """The subject of the chain that `owner` is, and whether the next claim is denied."""
    names = []
    while owner.kind == "member":
        names.append(owner.text)
        owner = owner.owner
    if owner.kind != "outcome" or not owner.text.startswith("fluent"):
        return None
    subject = owner.value
    for name in reversed(names):
        if name != "not" and not re.fullmatch(_DESCRIBES, name):
            subject = Node("member", name, [subject], subject.line)
    return subject, ("not" in names) != owner.text.endswith("not")


def continued(call: Node, subject: Node, is_negative: bool, style: AssertionStyle) -> Node:
    name, given = call.callee.text, values_given(call)
    if name == "not" and not given:
        return chained(outcome=fluent(subject, not is_negative))
    if other := _next_subject(name, given, subject, style):
        return chained(outcome=fluent(other, is_negative))
    if name == "isThrownBy" and given:
        return chained(expects("raises", given[0], subject), outcome=fluent(given[0]))
    if subject.kind == "margin" and given:
        found = claim("near", subject.first, given[0], subject.last)
    else:
        found = claim_of_link(call, subject, style)
    return chained(denied(found) if is_negative else found, outcome=fluent(subject))


def _next_subject(
    name: str, given: list[Node], subject: Node, style: AssertionStyle
) -> Node | None:
    """What the rest of the chain is about, if this link claims nothing."""
    if name == "and" and given:
        return given[0]
    if re.fullmatch(_DESCRIBES, name) and not (given and name == "be"):
        return subject
    if name in ("hasMessageThat", "message") and not given:
        return message_of(subject)
    if name == "isWithin" and given:  # As in `isWithin(0.1).of(2)`.
        return Node("margin", "", [subject, given[0]])
    if re.fullmatch(_NAVIGATES, name) or not re.fullmatch(style.claims, name):
        return method_call(subject, name, given)
    return None


def takes_a_matcher(call: Node) -> bool:
    return bool(re.fullmatch(_TAKES_A_MATCHER, call.callee.text) and arguments(call))


def claim_of_link(call: Node, subject: Node, style: AssertionStyle) -> Node:
    word, is_negative = word_of(call.callee.text)
    given = values_given(call)
    if takes_a_matcher(call):
        found = matched_by(subject, given[0], style.words)
    elif word == "be" and given and given[0].kind == "string" and "must" in call.callee.text:
        found = by_operator(subject, given)
    elif word == "be" and not arguments(call) and given:
        found = claim("is a", subject, given[0])
    elif call.callee.text == "Equal" and given[1:]:  # It takes the items one by one.
        found = claim("==", subject, list_of(given, call.line))
    else:
        found = claimed(word, subject, _without_reason(call, word, given), style.words)
    found = lenient(found) if ignores_something(call) else found
    return denied(found) if is_negative else found


def _without_reason(call: Node, word: str, given: list[Node]) -> list[Node]:
    """Where methods have capitals, a text after the values says why the claim should hold."""
    if not call.callee.text[:1].isupper() or not is_known(word):
        return given
    count = 0 if takes_no_value(word) else 1
    return [*given[:count], *takewhile(lambda each: each.kind not in TEXTS, given[count:])]
