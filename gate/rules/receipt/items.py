"""Groups what is worth opening a file for into items, the most doubtful first."""

from __future__ import annotations

import re
from itertools import pairwise

from gate.changes import LEVELS, NEW_EXPECTATIONS, REMOVED
from gate.record import Record
from gate.rules.receipt.details import path_and_line, said_of
from gate.text import common_ends, line_numbers, listing, one_line, redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Iterable, Sequence
    from typing import TypeVar

    from gate.changes import TestChange
    from gate.untested import Gap

    A = TypeVar("A")
    B = TypeVar("B")

# A test that does not do its job leaves more in doubt than a line that no test reaches.
_GAP_ORDER = ("left-out", "not-run", "passes-before", "idle-test", "lines", "stub")
_LONGEST_REPEATED = 32
_WORD_OR_SIGN = r"""\d[\w.]*|\w+|"[^"]*"|'[^']*'|[=!<>]=+|-\d[\w.]*|."""


class Item(Record):
    """One cause, at the first of its places."""

    path: str
    lines: str
    name: str  # of the test or the function
    more: int  # how many other places have the same
    detail: str
    aside: str = ""

    @property
    def after_path(self) -> str:
        lines = f":{self.lines}" if self.lines else ""
        name = f" {self.name}" if self.name else ""
        return lines + name + (f" and {self.more} more" if self.more else "")

    @property
    def place(self) -> str:
        return self.path + self.after_path

    @property
    def text(self) -> str:
        return f"{self.detail} ({self.aside})" if self.aside else self.detail


def most_doubtful_first(changes: Iterable[TestChange]) -> list[TestChange]:
    def doubt(change: TestChange) -> tuple[object, ...]:
        return (
            -LEVELS.index(change.level),
            change.is_minor,
            not change.is_after_failure,
            change.kind not in (*NEW_EXPECTATIONS, REMOVED),
            change.is_about_input or not change.is_certain,
            change.path,
            change.line,
        )

    return sorted(changes, key=doubt)


def grouped(changes: Iterable[TestChange]) -> list[list[TestChange]]:
    """Changes are equal if the same words differ, whatever stands around those."""
    groups: dict[Hashable, list[TestChange]] = {}
    for each in most_doubtful_first(changes):
        said = said_of(_bare(each))
        # What has no quote and no test, such as "is deleted", is about its own file.
        path = "" if each.before or each.after or each.test else each.path
        groups.setdefault((each.level, each.is_minor, said, path), []).append(each)
    return list(groups.values())


def _bare(change: TestChange) -> TestChange:
    was, now = (re.findall(_WORD_OR_SIGN, text) for text in (change.before, change.after))
    start, ending = common_ends(was, now)
    before, after = ("".join(words[start : len(words) - ending]).strip() for words in (was, now))
    is_telling = all(re.search(r"\w", text) for text in (before, after))
    return change.but(before=before, after=after) if is_telling else change


def item_of(group: Sequence[TestChange], most_names: int = 3) -> Item:
    first = group[0]
    is_alike = all(said_of(each) == said_of(first) for each in group)
    detail, aside = said_of(first if is_alike else _bare(first))
    path, line = path_and_line(first)
    more = len({(each.path, each.full_name or each.line) for each in group}) - 1
    name = redact(one_line(first.test))
    item = Item(redact(one_line(path, 1000)), str(line or ""), name, more, detail, aside)
    if not more:
        return item
    # Where tests go or check less, the user must know which.
    names = list(dict.fromkeys(each.test for each in group if each.test))
    if names[1:] and (first.level == "weaker" or not (first.before or first.after)):
        listed = redact(listing(names, most_names, 60))
        item = item.but(aside="; ".join(filter(None, [aside, listed])))
    return item.but(name="") if names[1:] else item


def items_of(changes: Iterable[TestChange], most_names: int = 3) -> list[Item]:
    return [item_of(group, most_names) for group in grouped(changes)]


def each_cause_once(items: Sequence[Item]) -> list[Item]:
    """For items that are read one below the other."""
    found = list(items[:1])
    for previous, item in pairwise(items):
        is_repeated = item.aside == previous.aside and len(item.aside) > _LONGEST_REPEATED
        found.append(item.but(aside="likewise") if is_repeated else item)
    return found


def most_telling_first(gaps: Iterable[Gap]) -> list[Gap]:
    return sorted(
        gaps, key=lambda e: (_GAP_ORDER.index(e.kind), e.kind == "lines" and -len(e.lines))
    )


def items_of_gaps(gaps: Iterable[Gap]) -> list[Item]:
    """The tests of one file that share a cause are one item."""
    groups: dict[tuple[str, str, int], list[Gap]] = {}
    for gap in most_telling_first(gaps):
        is_test = gap.kind in ("not-run", "idle-test")
        groups.setdefault((gap.path, gap.why, 0 if is_test else gap.lines[0]), []).append(gap)
    return [_item_of_gap(first, len(rest)) for first, *rest in groups.values()]


def _item_of_gap(gap: Gap, more: int) -> Item:
    spans = gap.spans or [(line, line) for line in gap.lines[:1]]
    lines = line_numbers([span for span in spans if span[0]])
    path, name, why = (redact(one_line(text, 1000)) for text in (gap.path, gap.name, gap.why))
    return Item(path, lines, name, more, why)


def in_shares(first: list[A], second: list[B], room: int) -> tuple[list[A], list[B]]:
    """As many of both as there is room for. Neither may crowd out the other."""
    kept = first[: max(room - len(second), (room + 1) // 2)]
    return kept, second[: room - len(kept)]
