"""Words changes to tests, and untested work, for a person: one line for each."""

from __future__ import annotations

from gate.changes import EXPECTATION, LEVELS, NEW_EXPECTATIONS
from gate.text import listing, one_line, redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from gate.changes import TestChange
    from gate.untested import Gap

    Row = tuple[str, str]  # a place, and what is worth knowing about it

MOST_LINES = 8
_WIDEST_PLACE = 60
_MOST_SPANS = 3
# A test that does not do its job leaves more in doubt than a line that no test reaches.
_GAP_ORDER = ("left-out", "not-run", "passes-before", "idle-test", "lines", "stub")


def most_doubtful_first(changes: Iterable[TestChange]) -> list[TestChange]:
    def doubt(change: TestChange) -> tuple[int, bool, bool, bool, str, int]:
        return (
            -LEVELS.index(change.level),
            not change.note,
            change.kind not in NEW_EXPECTATIONS,
            change.kind == "suppression" or not change.is_certain,
            change.path,
            change.line,
        )

    return sorted(changes, key=doubt)


def place_of(change: TestChange) -> str:
    place = f"{change.path}:{change.line}" if change.line else change.path
    return one_line(f"{place} {change.test}".rstrip(), 140)


def detail_of(change: TestChange, *, in_full: bool = False) -> str:
    """Say what changed. Where before and after say it all, the reason is given only `in_full`."""
    width = 100 if in_full else 60
    before = one_line(" ".join(change.before.split()), width)
    after = one_line(" ".join(change.after.split()), width)
    why = one_line(change.why, 300 if in_full else 140)
    if before and after:
        is_plain = change.kind == EXPECTATION and not in_full
        notes = [change.note] if is_plain else [why, change.note]
        text = f"{before} -> {after}"
    else:
        source = before or after
        notes = [change.note]
        text = why if source in why else f"{why}: {source}"
    aside = "; ".join(filter(None, notes))
    return redact(f"{text}   ({aside})" if aside else text)


def place_of_gap(gap: Gap, more: int = 0) -> str:
    """A long path loses its first folders, so that the rest stays whole."""
    spans = gap.spans or [(line, line) for line in gap.lines[:1]]
    numbers = [f"{first}-{last}" if last > first else str(first) for first, last in spans if first]
    lines = ",".join(numbers[:_MOST_SPANS]) + (",..." if numbers[_MOST_SPANS:] else "")
    rest = f":{lines}" if lines else ""
    rest += f" {one_line(gap.name, 40)}".rstrip() + (f" and {more} more" if more else "")
    parts = one_line(gap.path, 1000).split("/")
    while parts[2:] and len("/".join(parts) + rest) > _WIDEST_PLACE:
        parts = ["...", *parts[2:]]
    return redact("/".join(parts) + rest)


def most_telling_first(gaps: Iterable[Gap]) -> list[Gap]:
    return sorted(
        gaps, key=lambda e: (_GAP_ORDER.index(e.kind), e.kind == "lines" and -len(e.lines))
    )


def gap_rows(gaps: Iterable[Gap]) -> list[Row]:
    """The tests of one file that share a cause are one row."""
    groups: dict[tuple[str, str, int], list[Gap]] = {}
    for gap in most_telling_first(gaps):
        is_test = gap.kind in ("not-run", "idle-test")
        groups.setdefault((gap.path, gap.why, 0 if is_test else gap.lines[0]), []).append(gap)
    return [(place_of_gap(first, len(rest)), redact(first.why)) for first, *rest in groups.values()]


def aligned(rows: Sequence[Row]) -> list[str]:
    width = min(max((len(place) for place, _ in rows), default=0), _WIDEST_PLACE)
    return [f"  {place:{width}}   {detail}" for place, detail in rows]


def lines_of(
    changes: Sequence[TestChange], most: int = MOST_LINES, gaps: Iterable[Gap] = ()
) -> list[str]:
    """Make at most `most` aligned lines, in the order given. Suppressions share one line."""
    quiet = [each for each in changes if each.kind == "suppression" and each.level != "weaker"]
    if len(quiet) == 1:
        quiet = []
    rows = [(place_of(each), detail_of(each)) for each in changes if each not in quiet]
    if quiet:
        places = listing(list(dict.fromkeys(each.path for each in quiet)), 3)
        rows.append((f"{len(quiet)} suppressions", f"in {places}"))
    untested = gap_rows(gaps)
    room = most if len(rows) + len(untested) <= most else most - 1
    # Neither kind may crowd out the other.
    shown = untested[: max(room - len(rows), (room + 1) // 2)]
    hidden_gaps, hidden_rows = len(untested) - len(shown), len(rows[room - len(shown) :])
    lines = aligned(shown + rows[: room - len(shown)])
    hints = ["`gate check` lists the untested work."] if hidden_gaps else []
    hints += ["`gate diff` lists the uncommitted ones."] if hidden_rows else []
    if hints:
        lines.append(f"  and {hidden_gaps + hidden_rows} more. {' '.join(hints)}")
    return lines


def heading(tests: Sequence[TestChange], others: Sequence[TestChange]) -> str:
    """`others` are the changes that the `shortcuts` rule found."""
    count = len({(each.path, each.test) for each in tests})
    parts = []
    if tests and all(each.test for each in tests):
        opening = f"{count} tests now say" if count > 1 else "1 test now says"
        parts.append(f"{opening} something else")
    elif tests:
        parts.append(f"the tests changed in {count} {'places' if count > 1 else 'place'}")
    if others:
        subject = f"{len(others)} changes are" if len(others) > 1 else "1 change is"
        parts.append(f"{subject} worth a look")
    return ", and ".join(parts)


def clause_of(change: TestChange) -> str:
    """Say what changed and where in its file, for a sentence that has named the file."""
    where = [one_line(change.test, 100), f"line {change.line}" if change.line else ""]
    place = ", ".join(filter(None, where))
    detail = detail_of(change, in_full=True)
    return f"{place}: {detail}".removeprefix(": ").replace("   (", " (")


def summary_of(change: TestChange) -> str:
    return f"{place_of(change)}: {detail_of(change)}".replace("   (", " (")
