"""Matchers that are values of their own: `is(not(1))`, `Is.Not.Null` or `be_within(1).of(2)`."""

from __future__ import annotations

import re

from gate.languages.framework import expects
from gate.languages.model import asserted, claim
from gate.languages.styles.vocabulary import (
    all_of,
    claimed,
    denied,
    is_known,
    lenient,
    method_call,
    values_given,
    word_of,
)
from gate.record import Record
from gate.syntax.node import EMPTY, Node, is_bare
from gate.syntax.values import length, literal, pair

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

# These only hold the matchers, or make them read well.
_HOLDERS = r"Is|Has|Does|\w*Matchers?|With"
_COMBINATIONS = {"allOf": "and", "logicalAnd": "and", "anyOf": "or", "logicalOr": "or"}
_CHANGES = {"": "!=", "by": "==", "by_at_least": ">=", "by_at_most": "<="}
_JOINS = ("and", "or")


class Link(Record):
    """One name in a chain, with what it is given."""

    name: str
    given: list[Node]


def links_of(chain: Node) -> list[Link]:
    """From the first name to the last. Empty if the chain does not begin with a plain name."""
    found: list[Link] = []
    while True:
        given = values_given(chain) if chain.kind == "call" else []
        chain = chain.callee if chain.kind == "call" else chain
        found.insert(0, Link(chain.text, given))
        if is_bare(chain):
            return found
        if chain.kind != "member":
            return []
        chain = chain.owner


def matched_by(subject: Node, matcher: Node, own: Mapping[str, str]) -> Node:
    """`own` has the words that mean something else in one language."""
    if matcher.kind == "compare" and matcher.left.text == "be":
        return claim(matcher.text, subject, matcher.right)
    links = links_of(matcher)
    if not links or matcher.text == "new":
        return claim("passes matcher", subject, pair(matcher))
    return _of_links(subject, links, own)


def _of_links(subject: Node, links: Sequence[Link], own: Mapping[str, str]) -> Node:
    for at, link in enumerate(links):
        others = [*(links_of(link.given[0]) if link.given else ()), *links[at + 1 :]]
        if at and others and link.name.lower() in _JOINS:
            both = [_of_links(subject, each, own) for each in (links[:at], others)]
            return all_of(both, link.name.lower())
    first, *rest = links
    if rest and not first.given:
        return _of_prefix(subject, first.name, rest, own)
    if first.name in _COMBINATIONS and first.given:
        found = [_of_value(subject, each, own) for each in first.given]
        return all_of(found, _COMBINATIONS[first.name])
    if first.name in ("is", "not", "logicalNot") and len(first.given) == 1:
        inner = _of_value(subject, first.given[0], own)
        return inner if first.name == "is" else denied(inner)
    return _of_word(subject, first, rest, own)


def _of_prefix(subject: Node, name: str, rest: Sequence[Link], own: Mapping[str, str]) -> Node:
    if name in ("Not", "No"):
        return denied(_of_links(subject, rest, own))
    if name == "Throws":
        error, *details = rest
        if error.name == "Nothing":
            return denied(expects("raises", subject))
        raising = expects("raises", subject, next(iter(error.given), Node("name", error.name)))
        return all_of([raising, _of_links(raising.subject, details, own)]) if details else raising
    if name in ("Count", "Length"):
        subject = length(subject)
    elif not re.fullmatch(_HOLDERS, name):
        subject = Node("member", name.lower(), [subject])
    return _of_links(subject, rest, own)


def _of_value(subject: Node, value: Node, own: Mapping[str, str]) -> Node:
    """Where a matcher may stand, a plain value is one that must be equal."""
    links = links_of(value) if value.kind == "call" and value.text != "new" else []
    names = [each.name for each in links if not re.fullmatch(_HOLDERS, each.name)]
    is_matcher = len(names) == 1 and (is_known(word_of(names[0])[0]) or names[0] in _COMBINATIONS)
    return matched_by(subject, value, own) if is_matcher else claim("==", subject, value)


def _of_word(subject: Node, link: Link, rest: Sequence[Link], own: Mapping[str, str]) -> Node:
    word, is_negative = word_of(link.name)
    others = [each.name.lower() for each in rest]
    values = [value for each in rest for value in each.given]
    if link.name == "contains":  # Hamcrest's is exact, and ordered.
        word = "containsexactly"
    if others == ["ignorecase"]:
        found = lenient(claimed(word, subject, link.given, own))
    elif word == "change" and " ".join(others) in _CHANGES:
        change = method_call(expects("", subject).subject, "change", link.given)
        found = claim(_CHANGES[" ".join(others)], change, *(values or [literal(0)])[:1])
    elif others == ["within"]:
        found = claim("near", subject, *link.given[:1], *values[:1])
    elif (word, others) == ("within", ["of"]):
        found = claim("near", subject, next(iter(values), EMPTY), *link.given[:1])
    elif rest:
        found = claim(f"passes {' '.join([word, *others])}", subject, pair(*link.given, *values))
    elif link.name == "be" and not link.given:
        found = asserted(subject)
    elif link.name.startswith("be_") and not is_known(word):
        found = asserted(method_call(subject, f"{link.name.removeprefix('be_')}?", link.given))
    else:
        found = claimed(word, subject, link.given, own)
    return denied(found) if is_negative else found
