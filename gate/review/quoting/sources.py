"""Finds the lines that a change is about, and quotes them."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property

from gate.review.quoting.narrowing import (
    ALIKE,
    GAP,
    Quote,
    likeness,
    narrowed,
    narrowed_members,
    only_loses,
    whole,
)
from gate.review.quoting.pieces import Piece, Version, letters
from gate.settings.formats import text_of
from gate.syntax.node import list_of, walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from gate.changes import Lead, Spot, TestChange
    from gate.languages.model import Declared
    from gate.review.change_set import ChangeSet
    from gate.syntax.node import Node

    Versions = tuple[Version, Version]

_MOST_LINES_TRIED = 40
_TWINS = 0.6


class Quoter:
    def __init__(self, changes: ChangeSet) -> None:
        self._changes = changes
        self._versions: dict[tuple[str, str], Versions] = {}

    def of_test(self, change: TestChange, old: Declared, new: Declared) -> TestChange:
        """Quote what the comparison of a test has found, wherever its leads go."""
        if not change.leads:
            return self.as_written(change)
        versions = self._versions_of(old.path, new.path)
        was, now = lines_of(old), lines_of(new)
        gone, fresh = _own_lines(versions, was, now), _own_lines(versions[::-1], now, was)
        own = _Search(change, versions, gone, fresh)
        paths = (e.path for e in self._changes.edits.values() if e.is_test and e.path != new.path)
        others = {path: _Search(change, self._versions_of(path, path)) for path in paths}
        leads = [each for each in change.leads if own.may_be_edit(each, was, now)]
        for lead in filter(own.is_promising, leads):
            if quote := own.follow(lead):
                return _with(change, quote)
            for path, other in others.items():
                if quote := other.follow(lead.but(is_sure=False)):
                    return _with(change, quote, path)
        quotes = [own.nearest_edit(change.line), *map(own.follow, leads)]
        found = next(filter(None, quotes), None) or own.reordered(was, now)
        if not found and change.is_about_result:  # A helper may work out what is expected.
            whole_file = _Search(change, versions, *map(_own_lines, (versions, versions[::-1])))
            found = whole_file.nearest_edit(change.line)
        return _with(change, found or Quote())

    def as_written(self, change: TestChange) -> TestChange:
        """Make sure that what any change quotes stands in the old or the new file."""
        if change.identity or not (change.before or change.after):
            return change.but(leads=())
        old, new = versions = self._versions_of(change.path, change.path)
        if quote := next(filter(None, map(_Search(change, versions).follow, change.leads)), None):
            return _with(change, quote)
        if _stands_in(change.before, old) and _stands_in(change.after, new):
            return change.but(leads=())
        gone, fresh = _own_lines(versions), _own_lines(versions[::-1])
        was = _most_like(change.before, old, gone)
        now = _most_like(change.after, new, [change.line] if change.line in fresh else fresh)
        if was and now:
            return _with(change, narrowed(was, now).but(line=0))
        return _with(change, Quote(whole(was) if was else "", whole(now) if now else ""))

    def _versions_of(self, old: str, new: str) -> Versions:
        if (old, new) not in self._versions:
            before, after = self._changes.before.read(old), self._changes.after.read(new)
            self._versions[old, new] = Version(old, text_of(before)), Version(new, text_of(after))
        return self._versions[old, new]


def lines_of(test: Declared) -> range:
    """The lines of a test, with those of its marks and its table of cases."""
    return lines_in(list_of([test.node, *test.scope.marks], test.line))


def lines_in(node: Node) -> range:
    lines = [each.line for each in walk(node) if each.line]
    return range(min(lines, default=0), max(lines, default=-1) + 1)


def _with(change: TestChange, quote: Quote, path: str = "") -> TestChange:
    """`path` is that of another file than the test's, if the quote comes from one."""
    change = change.but(identity=change.checksum, leads=(), before=quote.before, after=quote.after)
    if path:
        return change.but(quoted_from=(path, quote.line))
    return change.but(line=quote.line or change.line)


class _Search:
    """Follows a change's leads in one file. `gone` and `fresh` are the test's own edited lines."""

    def __init__(
        self,
        change: TestChange,
        versions: Versions,
        gone: Sequence[int] = (),
        fresh: Sequence[int] = (),
    ) -> None:
        self._old, self._new = versions
        self._gone, self._fresh = gone, fresh
        # Set-up is later told from a helper's by its line in the new file.
        self._is_set_up = change.is_minor or change.is_about_input
        to_values = (lead for lead in change.leads if not lead.is_sure)
        self._values = [spot.word for e in to_values for spot in (e.old, e.new) if spot]
        self.has_two_sides = any(lead.old and lead.new for lead in change.leads)

    def is_promising(self, lead: Lead) -> bool:
        """Whether a reader would take what it leads to for two versions of one thing."""
        was, now = _piece_at(lead.old, self._old), _piece_at(lead.new, self._new)
        if not (was and now):
            return True
        are_values = all(piece.places_of(self._values) for piece in (was, now))
        return lead.is_sure or are_values or likeness(was, now) >= ALIKE

    def may_be_edit(self, lead: Lead, old_test: range, new_test: range) -> bool:
        """Two statements may be as they were, while a row of a table now reaches the other one."""
        was, now = _piece_at(lead.old, self._old), _piece_at(lead.new, self._new)
        if not (was and now):
            return True
        if was.line in old_test and now.line in new_test:
            has_lost_a_line = "\n" in was.text and not set(was.lines).isdisjoint(self._gone)
            return has_lost_a_line or not set(now.lines).isdisjoint(self._fresh)
        is_gone = self._old.has_own_line_in(was, self._new)
        return is_gone or self._new.has_own_line_in(now, self._old)

    def follow(self, lead: Lead) -> Quote | None:
        old, new = self._old, self._new
        was, now = _piece_at(lead.old, old), _piece_at(lead.new, new)
        if (lead.old and not was) or (lead.new and not now):
            return None
        if not lead.is_sure and not self._is_edit(was, now):
            return None
        if was and not now:
            now = self._twin_of(was, _pieces(new, self._fresh))
        elif now and not was:
            was = self._twin_of(now, _pieces(old, self._gone)) if self.has_two_sides else None
            was = was or self._shorter_than(now)
        if was and now:
            quote = self._narrowed(was, now, only_values=not lead.is_sure)
            return quote if quote.before != quote.after else None
        if now:
            return Quote(after=whole(now), line=now.line)
        if not was:
            return None
        is_placed = was.line in self._gone and not self._is_set_up
        return Quote(whole(old.with_consequence(was)), line=was.line if is_placed else 0)

    def _narrowed(self, was: Piece, now: Piece, only_values: bool = False) -> Quote:
        """Where members have come or gone, no one line stands for one other."""
        gone = self._old.edited_members_around(was, self._new)
        fresh = self._new.edited_members_around(now, self._old)
        if gone and fresh and len(gone.lines) != len(fresh.lines):
            return narrowed_members(gone, fresh, self._values)
        return narrowed(was, now, self._values, only_values)

    def _is_edit(self, was: Piece | None, now: Piece | None) -> bool:
        """A value may come from a line that is as it was, and that only another name leads to."""
        is_gone = not was or self._old.has_own_line_in(was, self._new)
        is_fresh = not now or self._new.has_own_line_in(now, self._old)
        if was and now and is_gone != is_fresh:
            # The one line may stand elsewhere in the other version too.
            return was.tokens[0].text == now.tokens[0].text and likeness(was, now) >= ALIKE
        return is_gone and is_fresh

    def _twin_of(self, piece: Piece, others: Iterable[Piece]) -> Piece | None:
        """The same line on the other side, which may hold several rows or conditions."""
        if not self.has_two_sides:
            return next((each for each in others if only_loses(piece, each)), None)
        best = max(others, key=lambda each: likeness(piece, each), default=None)
        return best if best and _TWINS <= likeness(piece, best) < 1 else None

    def _shorter_than(self, piece: Piece) -> Piece | None:
        """The old statement that has only gained something, wherever in the file it stood."""
        gone = _pieces(self._old, self._gone_from_file)
        shorter = (each for each in gone if only_loses(piece, each))
        return next((each for each in shorter if likeness(each, piece) >= _TWINS), None)

    @cached_property
    def _gone_from_file(self) -> list[int]:
        return _own_lines((self._old, self._new))

    def nearest_edit(self, line: int) -> Quote | None:
        """A name may now stand for another value, and the values themselves be where they were."""
        fresh = sorted(self._fresh, key=lambda each: (each > line, abs(each - line)))
        gone = list(_pieces(self._old, self._gone))
        for now in _pieces(self._new, fresh) if self.has_two_sides else ():
            if was := self._twin_of(now, gone):
                return self._narrowed(was, now)
        return None

    def reordered(self, old_lines: range, new_lines: range) -> Quote | None:
        """Lines that change places are in both versions. Their statement is not."""
        statements = {each.sorted_words: each for each in _pieces(self._old, old_lines)}
        for now in _pieces(self._new, new_lines):
            was = statements.get(now.sorted_words)
            if was and "\n" in now.text and likeness(was, now) < 1:
                return narrowed(was, now)
        return None


def _piece_at(spot: Spot | None, version: Version) -> Piece | None:
    """A traced value knows its line but not its file, so the line must bear it out."""
    if not spot:
        return None
    piece = version.piece_at(spot.line)
    if not piece.tokens:
        return None
    if version.line(spot.line) == spot.word:
        return Piece(version.path, spot.word, spot.line)  # The file was compared line by line.
    # A secret is blanked in the piece.
    source = "".join(map(version.line, piece.lines))
    return piece if letters(spot.word) in letters(source) else None


def _own_lines(
    versions: Versions, among: range | None = None, others: range | None = None
) -> list[int]:
    """The lines that the first version has and the second lacks, in the whole file or in a part."""
    first, second = versions
    counts = Counter(_lines(second, others).values())
    found = []
    for number, line in _lines(first, among).items():
        counts[line] -= 1
        if counts[line] < 0:
            found.append(number)
    return found


def _lines(version: Version, among: range | None) -> dict[int, str]:
    numbers = (each for each in among or version.numbers if each in version.numbers)
    return {number: line for number in numbers if (line := version.line(number))}


def _pieces(version: Version, lines: Sequence[int]) -> Iterator[Piece]:
    pieces = map(version.piece_at, lines[:_MOST_LINES_TRIED])
    return (piece for piece in pieces if piece.tokens)


def _stands_in(quote: str, version: Version) -> bool:
    return all(" ".join(part.split()) in version.flattened for part in quote.split(GAP))


def _most_like(text: str, version: Version, lines: Sequence[int]) -> Piece | None:
    """The piece at the line that has most of the text's words."""
    words = set(re.findall(r"\w+", text))

    def shared(line: int) -> int:
        return len(words.intersection(re.findall(r"\w+", version.line(line)[:1000])))

    best = max(lines, key=shared, default=0)
    return version.piece_at(best) if best and shared(best) else None
