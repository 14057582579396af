"""Reads the copies that a probe keeps of a runner's output: a file `RUNNER.ID.out` for each run.

Its first line is a JSON list of the run's folder and its arguments. The rest is what it printed.
"""

from __future__ import annotations

import json
import re

from gate.runners.table import RUNNERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from gate.runners.results.builder import Tally


def copied_runs(files: Mapping[str, bytes], tally: Tally) -> list[list[str]]:
    """The lines of each run that printed its results in a form that gate reads."""
    runs: list[tuple[list[str], list[str]]] = []
    for name in sorted(files):
        if not re.fullmatch(rf"{tally.runner}\..*\.out", name):
            continue
        heading, *lines = files[name].decode(errors="replace").split("\n")
        try:
            started = [str(word) for word in json.loads(heading)]
        except (ValueError, TypeError, RecursionError):  # the run was killed as it began
            continue
        if RUNNERS[tally.runner].module().matches(started[1:]):
            runs.append((started, lines))
    # Tests of one name are numbered in order, and runs that go side by side start in any order.
    if not tally.forgives:
        runs.sort(key=lambda run: run[0])
    return [lines for _, lines in runs]
