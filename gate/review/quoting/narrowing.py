"""Cuts two pieces of source down to what differs, with just enough around it to be understood."""

from __future__ import annotations

import re
from difflib import SequenceMatcher
from os.path import commonprefix

from gate.record import Record
from gate.review.quoting.pieces import CLOSING, OPENING, letters

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from gate.review.quoting.pieces import Piece, Token

    Span = tuple[int, int]  # the first token, and the one after the last

GAP = "..."
_SHORT = 44
_LONGEST = 100
_CONTEXT = 12
_MOST_PLACES = 3
_COMPARISONS = ("==", "===", "!=", "!==", "<", "<=", ">", ">=", "in", "is")
_LABELLING = ("=", ":", ":=")


class Quote(Record):
    before: str = ""
    after: str = ""
    line: int = 0  # of `after`


class _Place(Record):
    """One stretch in which two pieces differ."""

    old: Span
    new: Span


def whole(piece: Piece) -> str:
    return _shortened(_on_one_line(piece.words(0, len(piece.tokens))))


def likeness(old: Piece, new: Piece) -> float:
    return _matcher(old, new).ratio()


def only_loses(old: Piece, new: Piece) -> bool:
    steps = {step for step, *_ in _matcher(old, new).get_opcodes()}
    return steps == {"equal", "delete"}


def narrowed(old: Piece, new: Piece, values: Collection[str] = ()) -> Quote:
    """`values` are the texts and numbers in which an analyser found the two to differ."""
    wanted = set(map(letters, values)) - {""}
    places = _places(old, new)
    if not places:
        return Quote()
    if likeness(old, new) < 0.5:
        places = _of_values(old, new, wanted) or [_around(_without_messages(old, new, places, wanted))]
    else:
        places = _without_messages(old, new, places, wanted)
    all_in_one = _quote(old, new, _around(places))
    if len(places) == 1 or max(len(all_in_one.before), len(all_in_one.after)) <= _SHORT:
        return all_in_one
    quotes = [_quote(old, new, place) for place in places[:_MOST_PLACES]]
    befores = dict.fromkeys(each.before for each in quotes if each.before)
    afters = dict.fromkeys(each.after for each in quotes if each.after)
    return Quote(f" {GAP} ".join(befores), f" {GAP} ".join(afters), quotes[0].line)


def _matcher(old: Piece, new: Piece) -> SequenceMatcher[str]:
    was, now = ([token.meaning for token in piece.tokens] for piece in (old, new))
    return SequenceMatcher(None, was, now, autojunk=False)


def _places(old: Piece, new: Piece) -> list[_Place]:
    found: list[_Place] = []
    for step, old_first, old_end, new_first, new_end in _matcher(old, new).get_opcodes():
        if step == "equal":
            continue
        place = _Place((old_first, old_end), (new_first, new_end))
        # Only a bracket or a dot lies between the two in `toBe(5)` and `toBeLessThan(9)`.
        if found and old.words(found[-1].old[1], old_first) in ("(", "."):
            place = _around([found.pop(), place])
        found.append(place)
    return found


def _around(places: Sequence[_Place]) -> _Place:
    first, last = places[0], places[-1]
    return _Place((first.old[0], last.old[1]), (first.new[0], last.new[1]))


def _of_values(old: Piece, new: Piece, wanted: set[str]) -> list[_Place]:
    """Two statements that have little in common may still hold the two values."""
    was, now = (
        [at for at, token in enumerate(piece.tokens) if letters(token.text) in wanted]
        for piece in (old, new)
    )
    if len(was) != 1 or len(now) != 1 or old.tokens[was[0]].meaning == new.tokens[now[0]].meaning:
        return []
    return [_Place((was[0], was[0] + 1), (now[0], now[0] + 1))]


def _without_messages(
    old: Piece, new: Piece, places: list[_Place], wanted: set[str]
) -> list[_Place]:
    """A text that no analyser has named only words a failure, or names a case."""

    def is_message(place: _Place) -> bool:
        tokens = [*old.tokens[slice(*place.old)], *new.tokens[slice(*place.new)]]
        operands = [token for token in tokens if token.text != ","]
        return all(each.is_string and letters(each.text) not in wanted for each in operands)

    return [each for each in places if not is_message(each)] or places


def _quote(old: Piece, new: Piece, place: _Place) -> Quote:
    place = _with_a_neighbour(old, new, place)
    was, now = _widened(old, place.old), _widened(new, place.new)
    if was[0] == was[1] or now[0] == now[1]:
        groups = _short_group(old, place.old), _short_group(new, place.new)
        if groups[0] and groups[1]:
            was, now = groups[0], groups[1]
    before, after = contrasted(old.words(*was), new.words(*now))
    return Quote(before, after, new.line_of(place.new[0]))


def _with_a_neighbour(old: Piece, new: Piece, place: _Place) -> _Place:
    """What is put into an expression, as `.not` is, says nothing without the word beside it."""
    (old_first, old_end), (new_first, new_end) = place.old, place.new
    tokens = [*old.tokens[old_first:old_end], *new.tokens[new_first:new_end]]
    is_one_sided = old_first == old_end or new_first == new_end
    if not is_one_sided or "," in (tokens[0].text, tokens[-1].text):
        return place
    following = [each.text for each in old.tokens[old_end : old_end + 2]]
    if following and following[0] not in (*CLOSING, ","):
        step = len(following) if following[0] == "." else 1
        return _Place((old_first, old_end + step), (new_first, min(new_end + step, len(new.tokens))))
    if old_first and new_first:
        return _Place((old_first - 1, old_end), (new_first - 1, new_end))
    return place


def _widened(piece: Piece, span: Span) -> Span:
    tokens, (first, end) = piece.tokens, span
    while first < end and tokens[first].text == ",":
        first += 1
    while first < end and tokens[end - 1].text == ",":
        end -= 1
    if first == end:
        return first, end
    if end - first == 1 and tokens[first].text in _COMPARISONS:
        first, end = max(first - 1, 0), min(end + 1, len(tokens))
    if tokens[end - 1].is_operand and _text_at(tokens, end) == "(":
        with_arguments = _balanced(tokens, (first, end + 1))
        if len(piece.words(*with_arguments)) <= _SHORT:
            first, end = with_arguments
    return _labelled(piece, _balanced(tokens, (first, end)))


def _labelled(piece: Piece, span: Span) -> Span:
    """A value is known by its comparison, by its name, or by the call or row that holds it."""
    tokens, (first, end) = piece.tokens, span
    if _text_at(tokens, first - 1) == "." and first > 1 and tokens[first - 2].is_operand:
        first -= 2
    if _text_at(tokens, first - 1) == "-" and first > 1 and not tokens[first - 2].is_operand:
        first -= 1
    sign = _text_at(tokens, first - 1)
    if sign in _COMPARISONS:
        return first - 1, end
    if sign in _LABELLING and first > 1 and tokens[first - 2].is_operand:
        return first - 2, end
    is_alone = sign in (*OPENING, ",") and _text_at(tokens, end) in (*CLOSING, ",")
    return (is_alone and _short_group(piece, (first, end))) or (first, end)


def _short_group(piece: Piece, span: Span) -> Span | None:
    """The brackets around a span, if what they hold can be taken in at a glance."""
    tokens, depth = piece.tokens, 0
    for at in reversed(range(span[0])):
        depth += (tokens[at].text in CLOSING) - (tokens[at].text in OPENING)
        if depth < 0:
            group = _balanced(tokens, (at, max(span[1], at + 1)))
            return group if len(_on_one_line(piece.words(*group))) <= _SHORT else None
    return None


def _balanced(tokens: Sequence[Token], span: Span) -> Span:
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


def _text_at(tokens: Sequence[Token], at: int) -> str:
    return tokens[at].text if 0 <= at < len(tokens) else ""


def contrasted(before: str, after: str) -> tuple[str, str]:
    """Two texts, on one line each. If they are long, what they have in common is left out."""
    before, after = _on_one_line(before), _on_one_line(after)
    if before and after and max(len(before), len(after)) > _SHORT:
        start = commonprefix([before, after])
        ending = commonprefix([text[len(start) :][::-1] for text in (before, after)])
        head, tail = _needless(start), _needless(ending)
        before, after = (
            GAP * bool(head) + text[head : len(text) - tail] + GAP * bool(tail)
            for text in (before, after)
        )
    return _shortened(before), _shortened(after)


def _needless(common: str) -> int:
    """How much can go from the start of a common text, which leads up to the difference."""
    spare = len(common) - _CONTEXT
    # No word is cut in two, unless it is very long.
    word = re.search(r"\w{0,20}$", common[max(spare - 20, 0) : max(spare, 0)])
    spare -= len(word[0]) if word else 0
    return spare if spare > 2 * len(GAP) else 0


def _on_one_line(text: str) -> str:
    return re.sub(r"\s*\n\s*", " ", text)


def _shortened(text: str) -> str:
    """Both ends stay, since two texts differ first at one of them and last at the other."""
    if len(text) <= _LONGEST:
        return text
    return f"{text[: _LONGEST - 35]}{GAP}{text[-32:]}"
