"""Tells one failure of a test from another, and writes the line that lets a test fail for good."""

from __future__ import annotations

import re
import zlib

from gate.rules.checks import known_among

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.policy.schema import Check
    from gate.rules.checks import Outcome

_MOST_REMEMBERED = 1000
_MOST_OFFERED = 20
# These differ from run to run, or move with an edit elsewhere in a file.
_CHANGING = (
    r"\b0x[0-9a-f]{6,}|\b[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}\b",  # addresses and UUIDs
    r"\b\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:[\d:.,]+|\bdatetime\(\d[\d, ]+|\b1\d{9}(?:\d{3})?\b[.\d]*",
    r"\b\d+(?:\.\d+)? ?(?:[mn\u00b5]?s|seconds)\b",
    r"\.[a-z]{1,4}:\d+(?::\d+)?|\b(?:line |goroutine |pid[ =]|id=')\d+",
    r"(?:localhost|127\.0\.0\.1|\]):\d{5}\b",
    r"[/\\](?:te?mp|var/folders)[/\\][^\s'\"]+",
)


def ways_of_failing(check: Check, outcome: Outcome) -> dict[str, str]:
    """Map each failing test that the policy does not excuse to a checksum of its failure."""
    report = outcome.report
    if not report or outcome.code is None:
        return {}
    tests = set(report.named_failures) - set(known_among(check, outcome.failing))
    failures = [each for each in report.failures if each.test in tests][:_MOST_REMEMBERED]
    return {each.test: way_of(each.message) for each in failures}


def way_of(message: str) -> str:
    """Return a checksum of the error, and another of the quoted source if the message has that."""
    parts = re.match(r"(?s)(assert [^\n]*)\n((?:assert |[\w.]+(?:Error|Exception)\b).*)", message)
    return f"{_checksum(parts[2])} {_checksum(parts[1])}" if parts else _checksum(message)


def is_same_way(one: str, other: str) -> bool:
    """A run without tracebacks quotes no source, and then only the errors can be compared."""
    return all(a == b for a, b in zip(one.split(), other.split(), strict=False))


def _checksum(message: str) -> str:
    text = re.sub("|".join(_CHANGING), "", message.partition("Full diff:")[0], flags=re.I)
    # The items of a set come in another order in each run, within braces or a line for each.
    text = re.sub(r"\{([^{}]*)\}", lambda found: str(sorted(found[1].split(", "))), text)
    lines = sorted(filter(None, map(str.strip, text.splitlines())))
    return f"{zlib.crc32(ascii(lines).encode()):x}"


def known_failures_line(check: Check, tests: list[str]) -> str:
    """Return the check's whole `known_failures`, with these tests added, or "" if none would do."""
    earlier = check.known_failures if isinstance(check.known_failures, list) else []
    # A policy refuses what looks like pasted formatting.
    is_refused = any(re.search(r"[\0\xa0]|^[\u2018\u201c]|^\s*$", test) for test in tests)
    if is_refused or not 0 < len(tests) <= _MOST_OFFERED:
        return ""
    return f"known_failures: [{', '.join(map(_quoted, dict.fromkeys([*earlier, *tests])))}]"


def _quoted(name: str) -> str:
    escaped = name.replace("\\", "\\\\").replace('"', '\\"')
    letters = (each if each.isprintable() else f"\\U{ord(each):08x}" for each in escaped)
    return f'"{"".join(letters)}"'
