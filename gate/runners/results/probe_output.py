"""Reads what the probes record: a file `RUNNER.ID.jsonl` for each run of a runner.

A line is either a result, `{"test", "outcome"}`, or the run's end, `{"finished": bool}`. A failure
may have `trace`, `message`, `place` and `source`, or a `place` and an `account` that is shown as it
is. A skip may have `origin`, the file that raised it. The outcome "rerun" says that the test starts
again. Paths are absolute.
"""

from __future__ import annotations

import json
from collections import Counter

from gate.runners.results.builder import MOST_DETAILED, Tally
from gate.runners.results.tracebacks import javascript_failure, python_message
from gate.runners.table import RUNNERS
from gate.text import plain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


def read_recorded(run: bytes, tally: Tally) -> None:
    may_share_names = RUNNERS[tally.runner].names_by_title
    repeats: Counter[str] = Counter()
    finished = False
    failures = 0
    tally.begin_run()
    for record in records_in(run):
        finished = record.get("finished") is True
        test, outcome = record.get("test"), record.get("outcome")
        if outcome == "rerun":
            tally.retry(str(test))
        if not isinstance(test, str) or outcome not in ("passed", "failed", "skipped"):
            tally.seen |= finished
            continue
        # Where no two tests can share a name, a repeat is another report of the same test.
        repeats[test] += 1
        if may_share_names and repeats[test] > 1:
            test += f" #{repeats[test]}"
        name = tally.add(test, outcome)
        if origin := record.get("origin"):
            tally.skips.setdefault(name, tally.relative(str(origin)))
        if outcome == "failed" and failures < MOST_DETAILED:
            failures += 1
            tally.explain(name, *_failure_in(record))
    tally.finished &= finished
    if tally.seen or tally.forgives:
        tally.end_run()


def _failure_in(record: dict[str, Any]) -> tuple[str, str]:
    """The place and the message."""

    def text(key: str) -> str:
        return plain(str(record.get(key, "")))

    if "account" in record:
        return text("place"), text("account")
    if "message" in record:
        return text("place"), python_message(text("message"), text("trace"), text("source"))
    return javascript_failure(text("trace"))


def records_in(run: bytes) -> Iterator[dict[str, Any]]:
    for line in run.splitlines():
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):  # a killed run leaves half a line
            continue
        if isinstance(record, dict):
            yield record
