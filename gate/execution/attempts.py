"""Runs each check to its result: its quick command first, then its own, with any retries."""

from __future__ import annotations

import copy
from collections.abc import Generator, Sequence

from gate.execution.check_process import RunRequest, run_requests
from gate.record import Record
from gate.rules import checks, edited_file
from gate.rules.checks import Outcome

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.policy.schema import Check

# `{files}` stands for at most this many files at once, so that the command line stays short enough.
MOST_FILES = 200


class Attempted(Record):
    check: Check  # If the quick command failed, this check has that as its command.
    outcome: Outcome
    # A partial run did not include all the tests, so it cannot show that one is lost.
    is_partial: bool = False
    flaky: list[str] | None = None  # These tests failed before a retry passed.


_Steps = Generator[RunRequest, Outcome, Attempted]


def attempt_all(requests: Sequence[RunRequest], deadline: float) -> list[Attempted]:
    """Run the checks side by side. In each round, every unfinished check runs one command."""
    steps = dict(enumerate(map(_steps, requests)))
    waiting = {index: next(each) for index, each in steps.items()}
    done: dict[int, Attempted] = {}
    while waiting:
        outcomes = run_requests(list(waiting.values()), deadline)
        for index, outcome in zip(list(waiting), outcomes, strict=True):
            try:
                waiting[index] = steps[index].send(outcome)
            except StopIteration as end:
                done[index] = end.value
                del waiting[index]
    return [done[index] for index in steps]


def _steps(request: RunRequest) -> _Steps:
    check, flaky = request.check, None
    if check.quick and (request.edited or not edited_file.takes_files(check.quick)):
        quick = copy.copy(check)
        quick.run, quick.report = check.quick, "none" if check.report == "none" else "auto"
        first = yield from _in_batches(request.but(check=quick))
        if checks.is_plainly_red(check, first.outcome):
            return first.but(is_partial=True)
        flaky = first.flaky
    whole = yield from _in_batches(request)
    return whole.but(flaky=flaky if whole.flaky is None else whole.flaky)


def _in_batches(request: RunRequest) -> _Steps:
    if not edited_file.takes_files(request.check.run):
        return (yield from _with_retries(request.but(edited=())))
    for start in range(0, len(request.edited), MOST_FILES):
        done = yield from _with_retries(
            request.but(edited=request.edited[start : start + MOST_FILES])
        )
        if done.outcome.code != 0:
            break
    return done.but(is_partial=True)


def _with_retries(request: RunRequest) -> _Steps:
    check, failed = request.check, []
    outcome = yield request
    for _ in range(check.retries):
        # A run that timed out would only make the user wait as long again.
        if outcome.code is None or not checks.is_plainly_red(check, outcome):
            break
        failed.append(outcome.failing)
        outcome = yield request
    has_recovered = failed and not checks.is_plainly_red(check, outcome)
    flaky = [test for tests in failed for test in tests if test not in outcome.failing]
    return Attempted(check, outcome, flaky=flaky if has_recovered else None)
