"""What the plain output of a run proves, when gate did not start that run itself."""

from __future__ import annotations

import re
from itertools import chain

from gate.errors import GateError
from gate.runners.results.labels import by_label, cleaned
from gate.runners.results.read import read_report
from gate.runners.table import RUNNERS
from gate.text import plain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gate.runners.results.report import Report

_READABLE = [row for row in RUNNERS.values() if row.has_results]
_MOST_READ = 200_000  # characters, from the end
# What agents' clients, and launchers, put in the place of output that they leave out.
_CUT = (
    r"(?i)(?:\.\.\.|\u2026|\[|<).{0,60}(?:truncated|omitted|elided)|<persisted-output>"
    r"|output too large|truncated output|output (?:was |is |has been )?truncated"
)


def report_from_output(runners: Sequence[str], output: str, root: str = "") -> Report | None:
    """With no `runners`, each is tried, and those that show a whole run or a failure count.

    A failure has the name that gate's own run gives it, as far as the text shows its file.
    """
    lines = _last_lines(output)

    def read(names: Sequence[str]) -> Report | None:
        try:
            return read_report(names, lambda: lines, {}, root)
        except GateError:
            return None

    if not runners:
        text = _unlabelled(output)
        # Runners that print alike share one reader, which needs to be tried only once.
        distinct = {
            row.module().read_report: row.name
            for row in _READABLE
            if re.search(f"{row.module().RED}|{row.module().GREEN}", text, re.MULTILINE)
        }
        tried = ((name, read([name])) for name in distinct.values())
        runners = [name for name, report in tried if report and _is_telling(report, text)]
    return read(runners)


def proves_full_green(runners: Sequence[str], output: str) -> bool:
    """Whether the text shows a finished, unfiltered and uncut run of each runner, with no failure.

    `runners` has an entry for each time that the command starts one. Text cannot show that a later
    part of the command was reached, so ask for exit status 0 too.
    """
    if not runners or len(output) > _MOST_READ or re.search(_CUT, "\n".join(_last_lines(output))):
        return False
    if not all(RUNNERS[runner].has_results for runner in runners):
        return False
    # Of two runs that print alike, one may have ended in silence behind the other's summary.
    if len({RUNNERS[runner].module().read_report for runner in runners}) < len(runners):
        return False
    text = _unlabelled(output)
    for runner in runners:
        report = report_from_output([runner], output)
        if not report or not report.finished or report.failures or not report.having("passed"):
            return False
        partial = RUNNERS[runner].module().PARTIAL
        if partial and re.search(partial, text, re.MULTILINE):
            return False
    return summary_verdict(output) is not False


def summary_verdict(output: str) -> bool | None:
    """True for a green summary, False if any is red, None if there is none or no test ran."""
    text = _unlabelled(output)
    modules = [row.module() for row in _READABLE]
    if any(re.search(module.RED, text, re.MULTILINE) for module in modules):
        return False
    if any(re.search(module.GREEN, text, re.MULTILINE) for module in modules):
        return True
    return None


def _last_lines(output: str) -> list[str]:
    text = plain("\n".join(cleaned(output[-_MOST_READ:].split("\n"))))
    return [line[:500].rstrip() for line in text.split("\n")]


def _unlabelled(output: str) -> str:
    """The text, followed by what each of a launcher's scripts would have printed by itself."""
    lines = _last_lines(output)
    landmarks = "|".join(row.module().LANDMARK for row in _READABLE)
    parts = (part for label, part in by_label(lambda: lines, landmarks) if label)
    return "\n".join(chain(lines, *parts))


def _is_telling(report: Report, text: str) -> bool:
    """A few lines of one runner's output can look like the start of another's."""
    if report.finished:
        return True
    red = RUNNERS[report.runner].module().RED
    return bool(report.failures and re.search(red, text, re.MULTILINE))
