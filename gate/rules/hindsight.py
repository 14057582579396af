"""Corrects the review of a change by what a run has shown."""

from __future__ import annotations

from gate.changes import TestChange
from gate.rules.naming import names, own_name
from gate.runners.table import lists_tests

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gate.rules.facts import FileFacts


def with_switched_off(
    found: list[TestChange], path: str, tests: Sequence[str], files: FileFacts
) -> list[TestChange]:
    """`tests` failed, and do not run since the file changed. That is weaker, however it is done."""
    lines = (files.read_now(path) or b"").split(b"\n")
    for name in dict.fromkeys(map(own_name, tests)):
        about_it = [each for each in found if each.path == path and each.test in (name, "")]
        if any(each.level == "weaker" for each in about_it):
            continue
        line = next((number for number, text in enumerate(lines, 1) if names(text, name)), 0)
        why = "failed, and is now skipped or expected to fail"
        if lists_tests(path):
            why = "failed, and no longer runs"
        found = [each for each in found if each not in about_it or not each.test]
        found.append(TestChange("weaker", "skip", path, line, name, why=why))
    return found
