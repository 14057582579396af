"""Says what one change does, in the words of the user's own source."""

from __future__ import annotations

from gate.changes import EXPECTATION
from gate.text import one_line, redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.changes import TestChange

_LONGEST = 330
# For these kinds, a reason would only say that the two quotes differ.
_SHOWN_BY_QUOTES = (EXPECTATION, "input", "assertion", "set-up", "condition")


def path_and_line(change: TestChange) -> tuple[str, int]:
    """Where a reader finds what is quoted."""
    return change.quoted_from or (change.path, change.line)


def detail_of(change: TestChange) -> str:
    text, aside = said_of(change)
    return f"{text} ({aside})" if aside else text


def said_of(change: TestChange) -> tuple[str, str]:
    """What differs, and what else is worth knowing about that."""
    before, after = _shown(change.before), _shown(change.after)
    why, quote = _shown(change.why), before or after
    notes = [_shown(change.note)]
    if before and after:
        text = f"{before} -> {after}"
        if change.kind not in _SHOWN_BY_QUOTES:
            notes.insert(0, why)
    elif quote and change.kind in (EXPECTATION, "input"):
        text = f"{'drops' if before else 'adds'} {quote}"
    else:
        text = why if quote in why else f"{why}: {quote}"
    return text, "; ".join(filter(None, notes))


def _shown(text: str) -> str:
    return redact(one_line(text, _LONGEST)).replace("\t", " ")


def clause_of(change: TestChange) -> str:
    """Say what changed and where in its file, for a sentence that has named the file."""
    path, line = path_and_line(change)
    place = f"line {line}" if line else ""
    if path != change.path:
        place = f"{one_line(path)}:{line}"
    where = ", ".join(filter(None, [one_line(change.test, 100), place]))
    return f"{where}: {detail_of(change)}".removeprefix(": ")


def summary_of(change: TestChange) -> str:
    path, line = path_and_line(change)
    place = f"{path}:{line} {change.test}" if line else f"{path} {change.test}"
    return f"{one_line(place.rstrip(), 140)}: {detail_of(change)}"
