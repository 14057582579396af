"""Finds the lines that a change is about, and quotes them."""

from __future__ import annotations

import re
from collections import Counter

from gate.review.quoting.narrowing import GAP, Quote, likeness, narrowed, only_loses, whole
from gate.review.quoting.pieces import Version, letters
from gate.settings.formats import text_of
from gate.syntax.node import list_of, walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gate.changes import Lead, Spot, TestChange
    from gate.languages.model import Declared
    from gate.review.change_set import ChangeSet
    from gate.review.quoting.pieces import Piece
    from gate.syntax.node import Node

    Versions = tuple[Version, Version]

_MOST_LINES_TRIED = 40
_LEAST_LIKENESS = 0.5


class Quoter:
    def __init__(self, changes: ChangeSet) -> None:
        self._changes = changes
        self._versions: dict[tuple[str, str], Versions] = {}

    def of_test(self, change: TestChange, old: Declared, new: Declared) -> TestChange:
        """Quote what the comparison of a test has found, wherever its leads go."""
        if not change.leads:
            return self.as_written(change)
        own = self._versions_of(old.path, new.path)
        edits = (each for each in self._changes.edits.values() if each.is_test)
        others = [self._versions_of(e.path, e.path) for e in edits if e.path != new.path]
        spans = lines_of(old), lines_of(new)
        gone, fresh = _own_lines(own, *spans), _own_lines(own[::-1], *spans[::-1])
        if found := _first_followed(change, [own, *others], fresh):
            return found
        # A name may now stand for another value, and the values themselves be where they were.
        fresh.sort(key=lambda line: (line > change.line, abs(line - change.line)))
        has_two_sides = any(lead.old and lead.new for lead in change.leads)
        quote = _nearest_edit(own, gone, fresh) if has_two_sides else None
        return _with(change, quote or Quote())

    def as_written(self, change: TestChange) -> TestChange:
        """Make sure that what any change quotes stands in the old or the new file."""
        if change.identity or not (change.before or change.after):
            return change.but(leads=())
        old, new = versions = self._versions_of(change.path, change.path)
        if found := _first_followed(change, [versions]):
            return found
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


def _first_followed(
    change: TestChange, files: Sequence[Versions], fresh: Sequence[int] = ()
) -> TestChange | None:
    """The change's own file comes first, and `fresh` are the test's new lines in that."""
    values = [spot.word for lead in change.leads for spot in (lead.old, lead.new) if spot]
    own, *others = files
    for lead in change.leads:
        if quote := _follow(lead, own, values, fresh):
            return _with(change, quote)
        for old, new in others:
            if quote := _follow(lead.but(is_sure=False), (old, new), values, ()):
                return _with(change, quote, new.path)
    return None


def _follow(lead: Lead, versions: Versions, values: list[str], fresh: Sequence[int]) -> Quote | None:
    old, new = versions
    was, now = _piece_at(lead.old, old), _piece_at(lead.new, new)
    if (lead.old and not was) or (lead.new and not now):
        return None
    is_edited = (was and old.has_own_line_in(was, new)) or (now and new.has_own_line_in(now, old))
    if not (is_edited or lead.is_sure):
        return None
    if was and not now:
        # A line that held several rows or conditions is still there, without one of them.
        rest = map(new.piece_at, fresh[:_MOST_LINES_TRIED])
        now = next((each for each in rest if only_loses(was, each)), None)
    if was and now:
        quote = narrowed(was, now, values)
        return quote if quote.before != quote.after else None
    if now:
        return Quote(after=whole(now), line=now.line)
    return Quote(whole(was)) if was else None


def _piece_at(spot: Spot | None, version: Version) -> Piece | None:
    """A traced value knows its line but not its file, so the line must bear it out."""
    if not spot:
        return None
    piece = version.piece_at(spot.line)
    # A secret is blanked in the piece.
    lines = version.lines[spot.line - 1 : spot.line + piece.text.count("\n")]
    return piece if piece.tokens and letters(spot.word) in letters("".join(lines)) else None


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
    start, stop = (among.start, among.stop) if among else (1, None)
    lines = version.lines[start - 1 : stop and stop - 1]
    return {number: line.strip() for number, line in enumerate(lines, start) if line.strip()}


def _pieces(version: Version, lines: Sequence[int]) -> Iterator[Piece]:
    pieces = map(version.piece_at, lines[:_MOST_LINES_TRIED])
    return (piece for piece in pieces if piece.tokens)


def _nearest_edit(versions: Versions, gone: list[int], fresh: list[int]) -> Quote | None:
    old, new = versions
    candidates = list(_pieces(old, gone))
    for now in _pieces(new, fresh) if candidates else ():
        was = max(candidates, key=lambda each: likeness(each, now))
        if _LEAST_LIKENESS <= likeness(was, now) < 1:
            return narrowed(was, now)
    return None


def _stands_in(quote: str, version: Version) -> bool:
    return all(" ".join(part.split()) in version.flattened for part in quote.split(GAP))


def _most_like(text: str, version: Version, lines: Sequence[int]) -> Piece | None:
    """The piece at the line that has most of the text's words."""
    words = set(re.findall(r"\w+", text))

    def shared(line: int) -> int:
        return len(words.intersection(re.findall(r"\w+", version.lines[line - 1][:1000])))

    best = max(lines, key=shared, default=0)
    return version.piece_at(best) if best and shared(best) else None
