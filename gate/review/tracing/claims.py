"""Turns a condition into assertions, so that every way to say one thing gives the same result."""

from __future__ import annotations

import re

from gate.languages.framework import padded
from gate.languages.model import Assertion
from gate.syntax.node import (
    EMPTY,
    Node,
    arguments,
    dotted,
    is_call_to,
    is_literal,
    subtraction_in_abs,
)
from gate.syntax.values import NULLS, holds, length, literal, number, parts, tolerance_of, truth

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_OPPOSITES = {
    "==": "!=",
    "is": "is not",
    "<": ">=",
    ">": "<=",
    "in": "not in",
    "contains": "lacks",
    "truthy": "falsy",
}
_OPPOSITES |= {b: a for a, b in _OPPOSITES.items()} | {"~=": "!="}
_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "in": "contains", "not in": "lacks"}
_MIRRORED |= {"contains": "in", "lacks": "not in"}
_MIRRORED |= {each: each for each in ("==", "!=", "~=", "is", "is not", "near")}
_SPELLINGS = {"===": "==", "!==": "!=", "instanceof": "is a", "=~": "matches"}
# Functions and methods that test a relation, by their name in lower case without underscores.
_PREDICATES = {
    **dict.fromkeys(
        ("deepequal", "equal", "equals", "eq", "isdeepstrictequal", "arrayequal"), "=="
    ),
    **dict.fromkeys(("contains", "includes", "has", "containskey"), "contains"),
    **dict.fromkeys(("hasown", "hasownproperty", "strcontains", "include?", "key?"), "contains"),
    **dict.fromkeys(("startswith", "hasprefix", "strstartswith", "startwith?"), "starts with"),
    **dict.fromkeys(("endswith", "hassuffix", "strendswith", "endwith?"), "ends with"),
    **dict.fromkeys(("isinstance", "isa?", "kindof?", "instanceof?"), "is a"),
    **dict.fromkeys(("matches!", "match?"), "matches"),
    **dict.fromkeys(("isclose", "allclose"), "near"),
    "is": "is",
    "inarray": "in",
    "equalfold": "~=",
}
# The other ways to say that a length is above zero, or that it is zero.
_EMPTINESS = {(">=", "1"): ">", ("!=", "0"): ">", ("truthy", ""): ">", ("falsy", ""): "=="}
_IS_EMPTY = ("is_empty", "isEmpty", "empty?")
_PATTERN_FIRST = ("re.search", "re.match", "re.fullmatch", "regexp.MatchString")
_MAKES_A_MOCK = r"Mock$|^(?:jest|vi|sinon)\.(?:fn|stub)"
_PARTIAL = {"objectContaining": "has", "arrayContaining": "has", "stringContaining": "contains"}
_PARTIAL |= {"stringMatching": "matches", "any": "is a", "anything": "truthy"}


def claims(condition: Node, is_true: bool = True) -> Iterator[Assertion]:
    kind = condition.kind
    if kind == "not":
        yield from claims(condition.operand, not is_true)
    elif kind == ("and" if is_true else "or"):
        for each in condition.children:
            yield from claims(each, is_true)
    elif kind in ("and", "or"):
        yield from _either(condition, is_true)
    elif kind == "compare":
        relation = _SPELLINGS.get(condition.text, condition.text)
        yield from _related(relation, condition.children, is_true)
    elif found := _predicate(condition):
        yield from _related(*found, is_true)
    elif is_true and is_call_to(condition, "all") and condition.args[0].kind == "list":
        yield from claims(Node("and", "", condition.args[0].children))
    elif is_true and is_call_to(condition, "all") and _is_unfiltered(condition.args[0]):
        yield from claims(condition.args[0].first)
    elif _asks_if_empty(condition):
        yield from _related("==", (length(condition.callee.owner), literal(0)), is_true)
    else:
        yield from _related("truthy", (condition, EMPTY), is_true)


def mirrored(assertion: Assertion) -> Assertion:
    """The same claim, with its two sides the other way round if its relation allows."""
    if assertion.relation not in _MIRRORED:
        return assertion
    other = Assertion(EMPTY, "")
    other.__dict__.update(assertion.__dict__, relation=_MIRRORED[assertion.relation])
    other.subject, other.expected = assertion.expected, assertion.subject
    return other


def _is_unfiltered(node: Node) -> bool:
    """Whether it is a comprehension with one value for each row, as a loop has one round."""
    return node.kind in ("generatorexp", "listcomp") and len(node.children) == 2


def _either(condition: Node, is_true: bool) -> Iterator[Assertion]:
    open_ones = [each for each in condition.children if truth(each) is not (not is_true)]
    options = [found for each in open_ones for found in claims(each, is_true)]
    if len(open_ones) == 1:
        yield from options
        return
    is_choice = all(each.relation in ("==", "is") for each in options)
    if is_choice and len({each.subject.key for each in options}) == 1:
        yield Assertion(options[0].subject, "in", Node("list", "", (e.expected for e in options)))
        return
    either = Assertion(condition if is_true else Node("not", "", [condition]), "either")
    either.can_fail = truth(condition) is not is_true and all(each.can_fail for each in options)
    yield either


def _predicate(node: Node) -> tuple[str, tuple[Node, ...]] | None:
    if node.kind != "call":
        return None
    callee, given = node.callee, arguments(node)
    if dotted(callee) in _PATTERN_FIRST and len(given) > 1:
        return "matches", (given[1], given[0])
    if callee.kind == "member" and len(given) == 1:
        if callee.owner.kind == "regex":
            return "matches", (given[0], callee.owner)
        given.insert(0, callee.owner)
    relation = _PREDICATES.get(callee.text.lower().replace("_", ""))
    if relation == "near" and len(given) > 1:
        return relation, (*given[:2], tolerance_of(node, given[1], 1e-9))
    return (relation, tuple(given)) if relation and len(given) == 2 else None


def _related(relation: str, sides: tuple[Node, ...], is_true: bool) -> Iterator[Assertion]:
    subject, expected, tolerance = padded(sides, 3)
    is_searched = relation in ("contains", "lacks") and not is_literal(subject)
    if relation in _MIRRORED and not is_searched and _is_plainer(subject, expected):
        subject, expected, relation = expected, subject, _MIRRORED[relation]
    if relation in ("!=", "is not"):
        relation, is_true = _OPPOSITES[relation], not is_true
    if relation in ("==", "is", "~="):
        if _is_boolean(expected) and _is_a_condition(subject):
            yield from claims(subject, truth(expected) == is_true)
            return
        if is_call_to(subject, "Diff") and expected.kind == "string" and len(subject.args) > 1:
            wanted, got, *_ = subject.args
            yield from _related("==", (got, wanted), is_true)
            return
        relation, expected, tolerance = _without_matcher(relation, expected, tolerance)
    if not is_true:
        relation = _OPPOSITES.get(relation, f"not {relation}")
    if relation in ("<", "<=") and (gap := subtraction_in_abs(subject)):
        yield from _related("near", (*gap.children, expected), True)
        return
    if is_call_to(_with_length(subject), "len") and (relation, expected.text) in _EMPTINESS:
        relation, expected = _EMPTINESS[relation, expected.text], literal(0, expected.line)
    found = Assertion(_with_length(subject), relation, _with_length(expected), tolerance)
    found.can_fail = _can_fail(subject, relation, expected)
    yield found


def _is_boolean(node: Node) -> bool:
    return node.kind == "constant" and node.text not in NULLS


def _is_a_condition(node: Node) -> bool:
    if node.kind == "call" and (_asks_if_empty(node) or node.callee.text.endswith("?")):
        return True
    return node.kind in ("compare", "and", "or", "not") or bool(_predicate(node))


def _asks_if_empty(node: Node) -> bool:
    return node.kind == "call" and node.callee.text in _IS_EMPTY and bool(node.callee.children)


def _without_matcher(relation: str, expected: Node, tolerance: Node) -> tuple[str, Node, Node]:
    """To equal a matcher, such as `approx(1)`, is to stand in another relation."""
    if is_call_to(expected, "approx"):
        value = expected.args[0]
        return "near", value, tolerance_of(expected, value, 1e-6)
    if (
        expected.kind == "call"
        and expected.callee.text in _PARTIAL
        and "expect" in dotted(expected)
    ):
        return _PARTIAL[expected.callee.text], next(iter(arguments(expected)), EMPTY), tolerance
    is_plain = relation == "is" and expected.kind in ("constant", "number", "string")
    return "==" if is_plain else relation, expected, tolerance


def _can_fail(subject: Node, relation: str, expected: Node) -> bool:
    if holds(subject, relation, expected) is True or _is_vacuous(subject, relation, expected):
        return False
    is_itself = subject is expected and relation in ("==", "is", "~=", "near", "<=", ">=")
    return not is_itself and not _is_own(subject, expected)


def _is_vacuous(subject: Node, relation: str, expected: Node) -> bool:
    """Whether every value of the subject's shape passes."""
    if relation in ("truthy", "falsy") and subject.kind in ("list", "table", "generatorexp"):
        return bool(subject.children) == (relation == "truthy")
    if relation == ">=" and is_call_to(_with_length(subject), "len"):
        return number(expected) == 0
    is_any_text = expected.kind in ("string", "regex") and expected.text in ("", ".*", "/.*/")
    is_any_value = relation == "is a" and expected.text == "object" and expected.kind == "name"
    return is_any_value or (is_any_text and relation in ("contains", "matches", "starts with"))


def _is_plainer(a: Node, b: Node) -> bool:
    """Whether `a` is more like an expected value than `b` is."""
    if is_literal(a) or is_literal(b):
        return not is_literal(b)
    if is_call_to(a, "approx"):
        return True
    return not _is_worked_out(a) and _is_worked_out(b)


def _is_worked_out(value: Node) -> bool:
    return any(each.kind in ("call", "variable", "given") for each in parts(value))


def _with_length(node: Node) -> Node:
    if node.kind == "member" and node.text == "length":
        return length(node.owner)
    is_method = node.kind == "call" and len(node.children) == 1 and node.callee.kind == "member"
    return length(node.callee.owner) if is_method and node.callee.text == "len" else node


def _is_own(subject: Node, expected: Node) -> bool:
    """Whether it only looks at a function or class of the test's own, or at what a mock returns."""
    while subject.kind == "member" or (is_call_to(subject, "callable")):
        subject = subject.last
    calls_a_result = subject.kind == "call" and subject.callee.kind == "call"
    is_mock = calls_a_result and bool(re.search(_MAKES_A_MOCK, dotted(subject)))
    return (is_mock or subject.kind == "closure") and (expected is EMPTY or is_literal(expected))
