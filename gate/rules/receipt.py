"""Words the changes to tests for a person: one line for each, and the receipt of a turn."""

from __future__ import annotations

from gate.changes import EXPECTATION, LEVELS, NEW_EXPECTATIONS
from gate.text import listing, one_line, redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from gate.changes import TestChange

MOST_LINES = 8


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


def lines_of(changes: Sequence[TestChange], most: int = MOST_LINES) -> list[str]:
    """Make at most `most` aligned lines, in the order given. Suppressions share one line."""
    quiet = [each for each in changes if each.kind == "suppression" and each.level != "weaker"]
    if len(quiet) == 1:
        quiet = []
    rows = [(place_of(each), detail_of(each)) for each in changes if each not in quiet]
    if quiet:
        places = listing(list(dict.fromkeys(each.path for each in quiet)), 3)
        rows.append((f"{len(quiet)} suppressions", f"in {places}"))
    shown = rows if len(rows) <= most else rows[: most - 1]
    width = min(max((len(place) for place, _ in shown), default=0), 60)
    lines = [f"  {place:{width}}   {detail}" for place, detail in shown]
    if left_out := len(rows) - len(shown):
        lines.append(f"  and {left_out} more. `gate diff` lists the uncommitted ones.")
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
