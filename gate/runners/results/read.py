"""One report from all that a check left behind."""

from __future__ import annotations

import re

from gate.runners.results.builder import Tally
from gate.runners.results.copied_output import copied_runs
from gate.runners.results.labels import by_label, cleaned, count_landmarks, package_in
from gate.runners.results.probe_output import read_recorded
from gate.runners.results.report import Report
from gate.runners.table import RUNNERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Mapping, Sequence

    from gate.runners.results.labels import Lines
    from gate.settings.files import FileTree


def read_report(
    runners: Sequence[str],
    lines: Lines,
    files: Mapping[str, bytes],
    root: str,
    *,
    optional: Collection[str] = (),
    forgives: bool = False,
    project: FileTree | None = None,
) -> Report | None:
    """None if nothing shows that a runner ran. Raises GateError for a report past a limit.

    An `optional` runner need not have started. With `forgives`, the last run has the last word,
    as in `pytest || pytest --lf`.
    """
    readable = (name for name in runners if name not in RUNNERS or RUNNERS[name].has_results)
    tallies = (Tally(name, root, forgives, project) for name in readable)
    reports = {tally.runner: _read_one(tally, lines, files) for tally in tallies}
    found = [report for report in reports.values() if report]
    if not found:
        return None
    failed = [test for report in found for test in (*report.flaky, *report.having("failed"))]
    if forgives:
        *earlier, last = found
        found = [report for report in earlier if report.finished and not report.failures]
        found.append(last)
    silent = [name for name, report in reports.items() if not report]
    is_lost = not forgives and any(
        name not in optional or has_started(name, files) for name in silent
    )
    tests = {name: outcome for report in found for name, outcome in report.tests.items()}
    failures = tuple(failure for report in found for failure in report.failures)
    tests.update({failure.test: "failed" for failure in failures})
    return Report(
        "+".join(report.runner for report in found),
        tests,
        failures,
        named=all(report.named for report in found),
        finished=not is_lost and all(report.finished for report in found),
        skips={name: origin for report in found for name, origin in report.skips.items()},
        flaky=tuple(test for test in dict.fromkeys(failed) if tests.get(test) == "passed"),
        is_blind=any(report.is_blind for report in found),
    )


def has_started(runner: str, files: Iterable[str]) -> bool:
    """Whether the runner's probe left any file."""
    return any(name.startswith(f"{runner}.") for name in files)


def _read_one(tally: Tally, lines: Lines, files: Mapping[str, bytes]) -> Report | None:
    runner = tally.runner
    if runner == "junit":
        from gate.runners.results.junit import read_junit

        for name in sorted(files):
            read_junit(name, files[name], tally)
        return tally.report()
    recorded = sorted(name for name in files if re.fullmatch(rf"{runner}\..*\.jsonl", name))
    for name in recorded:
        read_recorded(files[name], tally)
    if recorded and tally.seen:
        return tally.report()
    row = RUNNERS[runner]
    if tally.project and hasattr(row.module(), "read_results"):
        row.module().read_results(cleaned(lines()), files, tally)
        if tally.seen:
            return tally.report()
    for label, part in _printed_runs(tally, lines, files):
        package = package_in(label)
        tally.prefix = package + row.after_package if package and row.after_package else ""
        row.module().read_report(part, files, tally)
    report = tally.report()
    # Where a probe saw the runner start and nothing more, any code may have printed a success.
    is_watched = recorded or f"{runner}.watched" in files
    if is_watched and not (report and report.failures):
        return None
    return report


def _printed_runs(
    tally: Tally, lines: Lines, files: Mapping[str, bytes]
) -> Iterable[tuple[str, Iterable[str]]]:
    """What the runner printed, in parts, each with the label that a launcher gave it."""
    landmark = RUNNERS[tally.runner].module().LANDMARK
    if copies := copied_runs(files, tally):
        # A script that sets its own NODE_OPTIONS leaves no copy, and must not be overlooked.
        copied = sum(count_landmarks(copy, landmark) for copy in copies)
        if copied >= count_landmarks(lines(), landmark):
            return [("", cleaned(copy)) for copy in copies]
    return by_label(lines, landmark)
