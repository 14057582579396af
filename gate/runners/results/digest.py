"""The few lines about a failed check that the agent reads."""

from __future__ import annotations

import re

from gate.text import clip, one_line, plain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.runners.results.report import Failure, Outcome, Report

TAIL_LINES = 40
_ROOM_FOR_ONE = 500  # characters below which a failure's message says too little
_ROOM_FOR_NAMES = 400
# What package managers add after a script has failed. It says nothing of the cause.
_TRAILER = (
    r"npm (?:error|ERR!)(?:$| (?:Lifecycle script|code \d|path |workspace |location |command "
    r"|A complete log))|\s*ELIFECYCLE\s|info Visit https://yarnpkg|error Command failed"
)


def digest(report: Report | None, tail: str, limit: int = 3000) -> str:
    """Each failing test with its place and assertion, or else the end of the output."""
    if not report or not report.failures:
        return _last_lines(tail, limit)
    room_for_names = min(_ROOM_FOR_NAMES, limit // 4)
    if not any(failure.message for failure in report.failures):
        names = _names(list(report.failures), room_for_names)
        return f"{names}\n{_last_lines(tail, limit - len(names) - 1)}"[:limit].rstrip()
    failures = sorted(report.failures, key=lambda failure: not failure.message)
    entries: list[str] = []
    first_with: dict[tuple[str, str], str] = {}
    room = limit
    if len(failures) > 1:
        room -= room_for_names
    for index, failure in enumerate(failures):
        if entries and room < _ROOM_FOR_ONE // 2:
            break
        earlier = first_with.setdefault((failure.place, failure.message), failure.test)
        if earlier != failure.test and len(failure.message) > 100:
            failure = failure.but(message=f"The same as {one_line(earlier)}")
        share = max(room // (len(failures) - index), min(2 * _ROOM_FOR_ONE, room))
        entries.append(_entry(failure, share))
        room -= len(entries[-1]) + 1
    if rest := failures[len(entries) :]:
        entries.append(_names(rest, limit - len("\n".join(entries)) - 1))
    return "\n".join(entries)[:limit]


def figures(report: Report) -> str:
    outcomes: tuple[Outcome, ...] = ("failed", "passed", "skipped")
    counts = {outcome: len(report.having(outcome)) for outcome in outcomes}
    return ", ".join(f"{count} {word}" for word, count in counts.items() if count) or "no tests ran"


def names_only(report: Report, limit: int = 3000) -> str:
    """For tests whose source is secret. A parameter in a name is source too, and is left out."""
    names = dict.fromkeys(failure.test.partition("[")[0] for failure in report.failures)
    failures = [report.failures[0].but(test=name) for name in names]
    return f"{figures(report)}\n{_names(failures, limit - 100)}".rstrip()


def _entry(failure: Failure, room: int) -> str:
    place = f" ({one_line(failure.place)})" if failure.place else ""
    heading = f"FAILED {one_line(failure.test)}{place}"
    body = "".join(f"\n  {line}" for line in plain(failure.message).splitlines())
    return heading + clip(body, max(room - len(heading), 20))


def _names(failures: list[Failure], room: int) -> str:
    lines: list[str] = []
    for failure in failures:
        line = f"FAILED {one_line(failure.test)}"
        room -= len(line) + 1
        if room < len("and 1000000 more"):
            lines.append(f"and {len(failures) - len(lines)} more")
            break
        lines.append(line)
    return "\n".join(lines)


def _last_lines(tail: str, limit: int) -> str:
    lines = plain(tail).rstrip().split("\n")
    lines = [line for line in lines if not re.match(_TRAILER, line)][-TAIL_LINES:]
    text = "\n".join(clip(line, 500) for line in lines).lstrip("\n")
    return text[max(len(text) - limit, 0) :]
