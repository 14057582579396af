"""`checks`: is this run green? An exit code alone is not proof."""

from __future__ import annotations

import re
import shlex
import zlib
from collections import Counter
from functools import partial

from gate.record import Record
from gate.rules.table import say
from gate.runners.results import digest
from gate.runners.results.missing_program import daemon_is_down, missing_program
from gate.runners.results.output import summary_verdict
from gate.text import as_told, listing, one_line, redact
from gate.verdict import Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.policy.schema import Check, Policy
    from gate.runners.results.report import Report
    from gate.runners.unrecorded import RecordedRun


class Outcome(Record):
    code: int | None  # None: it timed out
    tail: str
    report: Report | None = None
    expects_report: bool = False
    seconds: float = 0.0
    limit: float = 0.0
    recorded: RecordedRun | None = None
    was_replayed: bool = False  # The agent's own run stood for all of it.

    @property
    def failing(self) -> list[str]:
        return self.report.having("failed") if self.report else []

    @property
    def is_whole(self) -> bool:
        """The runner came to its end, so its list of tests can be compared with another."""
        return self.code is not None and bool(self.report and self.report.finished)


class Circumstances(Record):
    """What bears on a run's meaning, and the run itself does not show."""

    command: str = ""  # as the agent can type it
    changed: list[str] = []  # by the turn
    may_be_empty: bool = False  # the check may pass with no test


_NOTHING_KNOWN = Circumstances()


def command_line(check: Check) -> str:
    return check.run.strip() if isinstance(check.run, str) else shlex.join(check.run)


def shown_command(check: Check) -> str:
    return one_line(command_line(check), 300)


def installs(check: Check) -> bool:
    installing = r"\b(?:pip3?|uv|poetry|pdm|pipenv) (?:install|sync)\b"
    return bool(re.search(installing, command_line(check)))


def is_held_out(check: Check) -> bool:
    return bool(check.trusted and check.trusted.dir)


def _output(check: Check, outcome: Outcome) -> str:
    if not is_held_out(check):
        return digest.digest(outcome.report, outcome.tail)
    names = digest.names_only(outcome.report) if outcome.report else ""
    return f"{names}\nThe tests are held out, so their output is not shown.".strip()


def _finding(
    policy: Policy, check: Check, known: Circumstances, wording: str, summary: str, **values: object
) -> Finding:
    values = {"command": as_told(known.command) or shown_command(check), **values}
    reason = say(policy, wording, rule=check.name, **values)
    if check.reason:
        # The rule's own reason speaks of failing tests. Any other cause must still be named.
        cause = "" if wording == "check_failed" else f"Check {check.name} {summary}.\n"
        reason = cause + say(policy, wording, check, **values)
    detail = f"$ {shown_command(check)}\n{values['output']}".strip()
    summary = f"check {check.name} {summary}"
    return Finding("checks", check.name, "deny", reason, summary, detail=detail)


def warning(check: Check, text: str) -> Finding:
    text = f"check {check.name} {text}."
    return Finding("checks", check.name, "warn", text, text)


def red_through_others(check: Check, tests: list[str], cause: str) -> Finding:
    """`cause` is a sentence that says who else has changed what."""
    summary = f"check {check.name} is red"
    if tests:
        summary += f" in {listing(tests, 5)}"
    text = f"{summary}, but not through this turn's work. {cause}"
    return Finding("checks", check.name, "warn", text, summary)


def naming_others(finding: Finding, tests: list[str], cause: str, *, is_unclear: bool) -> Finding:
    """`tests` are the failures that are surely someone else's."""
    notes = [cause]
    if tests:
        notes.append(f"Not yours to mend: {listing(tests, 5)}.")
    if is_unclear:
        notes.append(
            "It is unclear whose change causes a failure above. If it is not yours, leave it, say"
            " so, and finish again."
        )
    return finding.but(reason=f"{finding.reason}\n{' '.join(notes)}")


def flaky(check: Check, tests: list[str]) -> Finding:
    subject = listing(tests, 5) if tests else "it"
    return warning(check, f"is flaky: {subject} failed and then passed on the same files")


def unproven(
    policy: Policy, check: Check, known: Circumstances, why: str, output: str = ""
) -> Finding:
    text = f"{why[0].upper()}{why[1:]}.\n{output}".strip()
    return _finding(policy, check, known, "check_unproven", f"is not green: {why}", output=text)


def not_run(check: Check, why: str) -> Finding:
    summary = f"check {check.name} could not run, since {one_line(why, 400)}"
    reason = f"The {summary}. This says nothing about the code. Tell the user."
    return Finding("checks", check.name, "deny", reason, summary)


def tests_other_checkout(check: Check, package: str, place: str) -> Finding:
    cause = f"Node loads {one_line(package)} from {one_line(place)}, and not from this worktree"
    reason = (
        f"Check {check.name} would not test your changes, since {cause}. Install the project's"
        " packages here, as with `npm install`, and finish again."
    )
    return Finding("checks", check.name, "deny", reason, f"check {check.name} did not run: {cause}")


def lacks_program(outcome: Outcome) -> bool:
    return not outcome.failing and missing_program(outcome.code or 0, outcome.tail)


def has_slow_tests(outcome: Outcome) -> bool:
    """Whether tests failed, and all of them for want of time."""
    failures = outcome.report.failures if outcome.report and outcome.code is not None else ()
    too_slow = r"(?i)timed out|timeout (?:of |>)|DeadlineExceeded|too_slow"
    return bool(failures) and all(re.search(too_slow, each.message) for each in failures)


def known_among(check: Check, tests: list[str]) -> list[str]:
    """A name stands for a test, for each of its cases, and for all the tests in a file or group."""
    known = check.known_failures if isinstance(check.known_failures, list) else []
    starts = tuple(name + part for name in known for part in ("::", " > ", "[", "/", " (line "))
    return [test for test in tests if test in known or test.startswith(starts)]


def noting_known(finding: Finding, check: Check, outcome: Outcome) -> Finding:
    if not (known := known_among(check, outcome.failing)):
        return finding
    note = f"Known to fail, and not held against you: {listing(known, 5)}"
    return finding.but(reason=f"{finding.reason}\n{note}")


def has_only_known_failures(check: Check, outcome: Outcome) -> bool:
    is_red = bool(outcome.failing) and outcome.code is not None
    return is_red and known_among(check, outcome.failing) == outcome.failing


def is_plainly_red(check: Check, outcome: Outcome) -> bool:
    """Whether a run failed. One that only found no test to run, as a quick one may, did not."""
    report = outcome.report
    found_nothing = report and report.finished and not report.tests and outcome.code in (1, 5)
    is_excused = found_nothing or has_only_known_failures(check, outcome)
    return outcome.code != 0 and not is_excused


def account(check: Check, outcome: Outcome, finding: Finding) -> str:
    """The figures and failures of a red run, for answering a claim."""
    return f"{finding.summary}.\n{_output(check, outcome)}".strip()


def judge(
    policy: Policy, check: Check, outcome: Outcome, known: Circumstances = _NOTHING_KNOWN
) -> Finding | None:
    """What is wrong with a run, taken by itself."""
    report, output = outcome.report, _output(check, outcome)
    finding = partial(_finding, policy, check, known, output=output)
    if outcome.code is None:
        seconds = f"{outcome.limit:g}"
        whose = "the check's" if outcome.limit >= check.timeout else "the client's hook"
        summary = f"timed out after {seconds} s (if it needs longer, raise {whose} `timeout`)"
        return finding("check_timed_out", summary, seconds=seconds)
    if lacks_program(outcome):
        summary = f"could not run, as a program is missing{_last_line(check, outcome)}"
        return finding("check_missing", summary)
    if _failed_before_tests(outcome, known.changed):
        cause = _naming(check, outcome) or _last_line(check, outcome)
        return finding("check_not_started", f"failed before any test ran{cause}")
    if outcome.code or outcome.failing:
        summary = f"failed ({digest.figures(report)})" if report and report.tests else "failed"
        return finding("check_failed", summary + _naming(check, outcome))
    if not outcome.expects_report or (known.may_be_empty and found_no_tests(outcome)):
        return None
    if not report or not report.finished:
        return unproven(policy, check, known, "the runner did not report a finished run", output)
    if not report.having("passed"):
        return unproven(policy, check, known, "no test ran", output)
    return None


def _last_line(check: Check, outcome: Outcome) -> str:
    last = "" if is_held_out(check) else digest.digest(None, outcome.tail).rpartition("\n")[2]
    return f" ({redact(one_line(last))})" if last else ""


def _naming(check: Check, outcome: Outcome) -> str:
    """End a summary with the failing tests. Those that may fail come last."""
    tests = outcome.report.named_failures if outcome.report else []
    known = set(known_among(check, tests))
    return f": {shown_tests(check, sorted(tests, key=known.__contains__))}" if tests else ""


def shown_tests(check: Check, tests: list[str]) -> str:
    """The parameters of a held-out test are part of its source."""
    if is_held_out(check):
        tests = list(dict.fromkeys(test.partition("[")[0] for test in tests))
    return listing(tests, 5)


def _failed_before_tests(outcome: Outcome, changed: list[str]) -> bool:
    """Whether a run broke down in its set-up, with no word of a file that the turn changed."""
    report = outcome.report
    if not outcome.code or not (outcome.expects_report or daemon_is_down(outcome.tail)):
        return False
    if report and report.tests:
        if report.tests.keys() != set(outcome.failing) or any(map(report.is_test, report.tests)):
            return False
    elif summary_verdict(outcome.tail) is not None:
        return False
    file_names = {path.rpartition("/")[2] for path in changed}
    return not any(name in outcome.tail for name in file_names)


def found_no_tests(outcome: Outcome) -> bool:
    """Whether the runner came to its end and had nothing to run, not even a test to skip."""
    if outcome.code != 0 or not outcome.expects_report:
        return False
    if outcome.report:
        return outcome.report.finished and not outcome.report.tests
    return bool(re.search(r"\[no test files\]|(?m:^No tests found)", outcome.tail))


def complaints(outcome: Outcome) -> dict[str, str]:
    """A check without a report, such as a linter, fails by the line. Line numbers may shift."""
    if not outcome.code:
        return {}
    seen: Counter[str] = Counter()
    found = {}
    for line in [*outcome.tail.splitlines(), "(exit)"]:
        shape = re.sub(r"\d+|\s+", "", line)
        seen[shape] += 1
        found[f"{zlib.crc32(shape.encode()):x} {seen[shape]}"] = "failed"
    return found
