"""Widens some tokens of a statement until a person can read them."""

from __future__ import annotations

from gate.review.quoting.pieces import CLOSING, OPENING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gate.review.quoting.pieces import Lexeme

    Span = tuple[int, int]  # the first token, and the one after the last

_COMPARISONS = ("==", "===", "!=", "!==", "<", "<=", ">", ">=", "in", "is")
_OPERATORS = ("+", "/", "*", "%", "&&", "||")
_LABELLING = ("=", ":", ":=")


def complete(tokens: Sequence[Lexeme], span: Span) -> Span:
    """The least that can be read by itself."""
    first, end = span
    while first < end and tokens[first].text == ",":
        first += 1
    while first < end and tokens[end - 1].text == ",":
        end -= 1
    if first == end:
        return first, end
    if end - first == 1 and tokens[first].text in _COMPARISONS:
        first, end = max(first - 1, 0), min(end + 1, len(tokens))
    if tokens[end - 1].text in _OPERATORS:
        end = min(end + 1, len(tokens))
    while _is_prefix(tokens, first - 1):
        first -= 1
    return _balanced(tokens, (first, end))


def _is_prefix(tokens: Sequence[Lexeme], at: int) -> bool:
    """Whether it is the sign of a number or the dash of a flag, and subtracts nothing."""
    if text_at(tokens, at) != "-" or tokens[at].end != tokens[at + 1].start:
        return False
    return not (at and tokens[at - 1].is_operand and tokens[at - 1].end == tokens[at].start)


def with_member(tokens: Sequence[Lexeme], span: Span) -> Span:
    first, end = span
    has_member = first < end < len(tokens) - 1 and tokens[end - 1].is_operand
    return (first, end + 2) if has_member and tokens[end].text == "." else span


def with_arguments(tokens: Sequence[Lexeme], span: Span) -> Span:
    first, end = span
    is_callee = first < end and tokens[end - 1].is_operand and text_at(tokens, end) == "("
    return _balanced(tokens, (first, end + 1)) if is_callee else span


def with_owner(tokens: Sequence[Lexeme], span: Span) -> Span:
    first, end = span
    has_owner = 1 < first < end and tokens[first - 1].text == "." and tokens[first - 2].is_operand
    return (first - 2, end) if has_owner else span


def with_label(tokens: Sequence[Lexeme], span: Span) -> Span | None:
    """A value is known by its comparison or its name, and a condition by its `if`."""
    first, end = span
    sign = text_at(tokens, first - 1) if first < end else ""
    if sign in (*_COMPARISONS, "if"):
        return first - 1, end
    is_named = sign in _LABELLING and first > 1 and tokens[first - 2].is_operand
    return (first - 2, end) if is_named else None


def with_brackets(tokens: Sequence[Lexeme], span: Span) -> Span | None:
    """The call or the row of which a span is one part."""
    first, end = span
    is_a_part = text_at(tokens, first - 1) in (*OPENING, ",")
    if first < end and not (is_a_part and text_at(tokens, end) in (*CLOSING, ",")):
        return None
    depth = 0
    for at in reversed(range(first)):
        depth += (tokens[at].text in CLOSING) - (tokens[at].text in OPENING)
        if depth < 0:
            return _balanced(tokens, (at, end))
    return None


def _balanced(tokens: Sequence[Lexeme], span: Span) -> Span:
    """Take in the partner of each bracket, and the name of a function that is called."""
    first, end = span
    depth = lowest = 0
    for token in tokens[first:end]:
        depth += (token.text in OPENING) - (token.text in CLOSING)
        lowest = min(lowest, depth)
    depth -= lowest
    while lowest < 0 < first:
        first -= 1
        lowest += (tokens[first].text in OPENING) - (tokens[first].text in CLOSING)
    while depth > 0 and end < len(tokens):
        depth += (tokens[end].text in OPENING) - (tokens[end].text in CLOSING)
        end += 1
    if first and tokens[first].text in OPENING:
        before = tokens[first - 1]
        first -= before.is_operand and before.end == tokens[first].start
    return first, end


def text_at(tokens: Sequence[Lexeme], at: int) -> str:
    return tokens[at].text if 0 <= at < len(tokens) else ""


# The ways to add context, the nearest first.
WIDENINGS = (with_member, with_arguments, with_owner, with_label, with_brackets)
