"""Cuts two pieces of source down to what differs, with just enough around it to be understood."""

from __future__ import annotations

import re
from difflib import SequenceMatcher

from gate.record import Record
from gate.review.quoting import spans
from gate.review.quoting.pieces import CLOSING, letters
from gate.text import common_ends

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from gate.review.quoting.pieces import Lexeme, Piece
    from gate.review.quoting.spans import Span

GAP = "..."
ALIKE = 0.5
_CRYPTIC = 5
_SHORT = 44
_ROOMY = 68
_LONGEST = 100
_ENDING = 32
_LONGEST_WORD = 20
_CONTEXT = 12
_MOST_PLACES = 3


class Quote(Record):
    before: str = ""
    after: str = ""
    line: int = 0  # of `after`


class _Stretch(Record):
    """One stretch in which two pieces differ."""

    old: Span
    new: Span


def whole(piece: Piece) -> str:
    text = piece.words(0, len(piece.tokens))
    return _shortened(_on_one_line(re.sub(r"^\}\s*(?:else )?", "", text)))


def likeness(old: Piece, new: Piece) -> float:
    return _matcher(old, new).ratio()


def only_loses(old: Piece, new: Piece) -> bool:
    steps = {step for step, *_ in _matcher(old, new).get_opcodes()}
    return steps == {"equal", "delete"}


def narrowed(
    old: Piece, new: Piece, values: Collection[str] = (), only_values: bool = False
) -> Quote:
    """`values` are the texts and numbers in which an analyser found the two to differ."""
    wanted = set(map(letters, values)) - {""}
    every = _places(old, new)
    if not every:
        return Quote()
    places = _without_messages(old, new, every, wanted)
    if only_values:
        places = [each for each in places if _holds(old, new, each, wanted)] or places
    places = [_with_enclosed(old, new, place, every) for place in places]
    if likeness(old, new) < ALIKE:
        places = [_of_values(old, new, wanted) or _around(places)]
    parts = [_widened(old, new, place) for place in places[:_MOST_PLACES]]
    all_in_one = _widened(old, new, _around(places))
    if _is_short(old, new, all_in_one) or any(map(_overlap, parts, parts[1:])):
        parts = [all_in_one]
    quotes = [contrasted(old.words(*each.old), new.words(*each.new)) for each in parts]
    before, after = (f" {GAP} ".join(filter(None, side)) for side in zip(*quotes, strict=True))
    return Quote(before, after, new.line_of(places[0].new[0]))


def narrowed_members(old: Piece, new: Piece, values: Collection[str]) -> Quote:
    """Two runs of members differ in one stretch, since none of them stands for one other."""
    places = _without_messages(old, new, _places(old, new), set(map(letters, values)) - {""})
    if not places:
        return Quote()
    place = _widened(old, new, _around(places))
    before, after = contrasted(old.words(*place.old), new.words(*place.new))
    return Quote(before, after, new.line_of(place.new[0]))


def _matcher(old: Piece, new: Piece) -> SequenceMatcher[str]:
    was, now = ([token.meaning for token in piece.tokens] for piece in (old, new))
    return SequenceMatcher(None, was, now, autojunk=False)


def _places(old: Piece, new: Piece) -> list[_Stretch]:
    found: list[_Stretch] = []
    for step, old_first, old_end, new_first, new_end in _matcher(old, new).get_opcodes():
        if step == "equal":
            continue
        place = _Stretch((old_first, old_end), (new_first, new_end))
        # Only a bracket or a dot lies between the two in `toBe(5)` and `toBeLessThan(9)`.
        if found and old.words(found[-1].old[1], old_first) in ("(", "."):
            place = _around([found.pop(), place])
        found.append(place)
    return found


def _around(places: Sequence[_Stretch]) -> _Stretch:
    first, last = places[0], places[-1]
    return _Stretch((first.old[0], last.old[1]), (first.new[0], last.new[1]))


def _with_enclosed(old: Piece, new: Piece, place: _Stretch, others: list[_Stretch]) -> _Stretch:
    """A bracket is quoted with its partner, so the other side must show all that differs in it."""
    was, now = spans.complete(old.tokens, place.old), spans.complete(new.tokens, place.new)

    def is_within(span: Span, whole: Span) -> bool:
        return whole[0] <= span[0] < span[1] <= whole[1]

    inside = (e for e in others if e is place or is_within(e.old, was) or is_within(e.new, now))
    return _around(list(inside))


def _of_values(old: Piece, new: Piece, wanted: set[str]) -> _Stretch | None:
    """Two statements that have little in common may still hold the two values."""
    was, now = old.places_of(wanted), new.places_of(wanted)
    if len(was) != 1 or len(now) != 1 or old.tokens[was[0]].meaning == new.tokens[now[0]].meaning:
        return None
    return _Stretch((was[0], was[0] + 1), (now[0], now[0] + 1))


def _without_messages(
    old: Piece, new: Piece, places: list[_Stretch], wanted: set[str]
) -> list[_Stretch]:
    """A text that no analyser has named only words a failure, or names a case."""

    def is_message(place: _Stretch) -> bool:
        is_text = all(each.is_string or each.text == "," for each in _tokens_in(old, new, place))
        return is_text and not _holds(old, new, place, wanted)

    return [each for each in places if not is_message(each)] or places


def _holds(old: Piece, new: Piece, place: _Stretch, wanted: set[str]) -> bool:
    return any(letters(each.text) in wanted for each in _tokens_in(old, new, place))


def _tokens_in(old: Piece, new: Piece, place: _Stretch) -> list[Lexeme]:
    return [*old.tokens[slice(*place.old)], *new.tokens[slice(*place.new)]]


def _overlap(first: _Stretch, second: _Stretch) -> bool:
    """A gap would be longer than one sign that lies between the two."""
    return first.old[1] + 1 >= second.old[0] or first.new[1] + 1 >= second.new[0]


def _is_short(old: Piece, new: Piece, place: _Stretch, most: int = _SHORT) -> bool:
    texts = old.words(*place.old), new.words(*place.new)
    return all(len(_on_one_line(text)) <= most for text in texts)


def _widened(old: Piece, new: Piece, place: _Stretch) -> _Stretch:
    """Both sides get the same kind of context, and only if both stay short with it."""
    statements = _Stretch((0, len(old.tokens)), (0, len(new.tokens)))
    # An `if` states when a test fails, so that without it `!= 5` would seem to say the opposite.
    are_conditions = old.is_condition and new.is_condition
    if are_conditions and _is_short(old, new, statements, _ROOMY):
        return statements
    place = _with_a_neighbour(old, new, place)
    place = _Stretch(spans.complete(old.tokens, place.old), spans.complete(new.tokens, place.new))
    if are_conditions and place.old[0] == place.new[0] == 1:
        return _Stretch((0, place.old[1]), (0, place.new[1]))
    for widen in spans.WIDENINGS:
        was, now = widen(old.tokens, place.old), widen(new.tokens, place.new)
        if was and now and _is_short(old, new, _Stretch(was, now)):
            place = _Stretch(was, now)
            if widen is spans.with_label:
                return place
    # A value such as `0` or `true` says nothing by itself.
    is_cryptic = _is_short(old, new, place, _CRYPTIC)
    return statements if is_cryptic and _is_short(old, new, statements, _LONGEST) else place


def _with_a_neighbour(old: Piece, new: Piece, place: _Stretch) -> _Stretch:
    """What is put into an expression, as `.not` is, says nothing without the word beside it."""
    (old_first, old_end), (new_first, new_end) = place.old, place.new
    tokens = _tokens_in(old, new, place)
    is_one_sided = old_first == old_end or new_first == new_end
    if not is_one_sided or "," in (tokens[0].text, tokens[-1].text):
        return place
    if spans.text_at(old.tokens, old_end) not in (*CLOSING, ",", ""):
        step = 1
        while "." in (
            spans.text_at(old.tokens, old_end + step - 1),
            spans.text_at(old.tokens, old_end + step),
        ):
            step += 1
        return _Stretch(
            (old_first, min(old_end + step, len(old.tokens))),
            (new_first, min(new_end + step, len(new.tokens))),
        )
    if old_first and new_first:
        return _Stretch((old_first - 1, old_end), (new_first - 1, new_end))
    return place


def contrasted(before: str, after: str) -> tuple[str, str]:
    """Two texts, on one line each. If they are long, what they have in common is left out."""
    before, after = _on_one_line(before), _on_one_line(after)
    if before and after and max(len(before), len(after)) > _ROOMY:
        start, ending = common_ends(before, after)
        head, tail = _needless(before[:start]), _needless(before[::-1][:ending])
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
    head, tail = text[: _LONGEST - 35], text[-_ENDING - _LONGEST_WORD :]
    # No word is cut in two, unless it is very long.
    head = re.sub(rf"(?<= )\S{{1,{_LONGEST_WORD}}}$", "", head)
    tail = tail[(tail.rfind(" ", 0, _LONGEST_WORD + 1) + 1) or _LONGEST_WORD :]
    return min(text, f"{head}{GAP}{tail}", key=len)
