"""Reads a list of failures followed by totals, which is how jest and vitest end a run."""

from __future__ import annotations

import re

from gate.runners.results.builder import Tally, keep, totals_in
from gate.runners.results.tracebacks import javascript_failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


def read_failure_list(lines: Iterable[str], pattern: str, tally: Tally) -> None:
    """A match of `pattern` ends a failure's text. It may give `file`, `failed`, `skipped` or
    `totals`, and `folder`, from which the runner names its files.
    """
    telling = re.compile(pattern)
    folder = file = name = ""
    finished = False
    block: list[str] = []
    for line in lines:
        found = telling.match(line)
        if not found:
            if name:
                keep(block, line)
            continue
        if name and block:
            tally.explain(name, *javascript_failure("\n".join(block)))
        name, block = "", []
        file = found.groupdict().get("file") or file
        if start := found.groupdict().get("folder"):
            is_in_project = tally.relative(f"{start}/") != f"{start}/"
            folder = f"{start}/" if is_in_project else ""
        elif found["failed"] and found["failed"] != "Console":
            title = found["failed"].replace("Test suite failed to run", "")
            name = tally.add(folder + _name(file, title), "failed")
            finished = False
        elif found["skipped"]:
            tally.add(folder + _name(file, found["skipped"]), "skipped")
        elif found["totals"]:
            tally.close_run(totals_in(found["totals"]))
            finished = True
    tally.finished &= finished


def _name(file: str, titles: str) -> str:
    return " > ".join(filter(None, [file, *titles.split(" \u203a ")]))
