"""Runs checks side by side, in a tree or a copy of it, and reads what each run shows.

An attempt takes a check to its result: its quick command first, then its own, with any retries.
"""

from __future__ import annotations

import copy
import math
import os
import time
from collections.abc import Generator, Sequence

from gate import paths
from gate.errors import GateError
from gate.execution import own_code
from gate.execution.report_files import ReportFiles
from gate.record import Record
from gate.rules import checks, edited_file
from gate.rules.checks import Outcome
from gate.runners.instrument import instrument
from gate.runners.plan import Plan, keep_on_python_path
from gate.runners.results.read import has_started, read_report
from gate.runners.results.report import Report
from gate.runners.table import RUNNERS
from gate.tracking.held.facts import Facts
from gate.tracking.redaction import scrubbed_report, scrubber
from gate.tracking.tree import Tree
from gate.workspace import process, system
from gate.workspace.files import names_in
from gate.workspace.scratch import ScratchFolder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.execution.own_runs.offers import Offers
    from gate.execution.recording import Wanted
    from gate.policy.schema import Check
    from gate.runners.unrecorded import RecordedRun


# `{files}` stands for at most this many files at once, so that the command line stays short enough.
MOST_FILES = 200


class RunRequest(Record):
    check: Check
    tree: Tree
    copy: str = ""  # This is the folder to run in, if that is not the tree itself.
    edited: tuple[str, ...] = ()  # `{files}` stands for these paths.
    wanted: Wanted | None = None
    # If this is set, the run is confined. It can then write only in its copy and in this folder.
    caches: str = ""
    offers: Offers | None = None  # These runs of the agent's need not be repeated.

    @property
    def root(self) -> str:
        return self.copy or self.tree.root


def seconds_until(deadline: float) -> float:
    return round(max(deadline - time.time(), 0.1), 1)


def run_requests(requests: Sequence[RunRequest], deadline: float = math.inf) -> list[Outcome]:
    """Run checks of one project. Each is stopped at its own time limit, or at the `deadline`."""
    project = requests[0].tree.project
    options = project.options
    outcomes = {
        index: Outcome(given.code, given.output, limit=request.check.timeout)
        for index, request in enumerate(requests)
        if (given := (options.given or {}).get(f"checks.{request.check.name}"))
    }
    waiting = [index for index in range(len(requests)) if index not in outcomes]
    if waiting:
        left = seconds_until(deadline)
        with ScratchFolder(project.environ) as scratch:
            runs = [_CheckProcess(requests[index], f"{scratch}/{index}", left) for index in waiting]
            for at, ended in process.run_all([run.job for run in runs]):
                outcomes[waiting[at]] = runs[at].outcome(ended)
                if options.progress:
                    options.progress(f"{runs[at].check.name} ended after {ended.seconds:.1f} s")
    return [outcomes[index] for index in range(len(requests))]


def write_probes(plan: Plan) -> None:
    os.makedirs(plan.scratch, exist_ok=True)
    for name, text in plan.files.items():
        path = f"{plan.scratch}/{name}"
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "w", encoding="utf-8") as file:
            file.write(text)
        if text.startswith("#!"):
            os.chmod(path, 0o700)


class _CheckProcess:
    def __init__(self, request: RunRequest, scratch: str, seconds: float) -> None:
        self.request, self.check, self.reports = request, request.check, f"{scratch}/reports"
        check, tree = request.check, request.tree
        self.cwd = paths.normal(paths.anchored(check.cwd, request.root))
        facts = Facts(tree, tree.ledger())
        # A script that now starts no runner is still expected to report what it used to.
        self.route = facts.route(check, as_trusted=False)
        if not self.route.runners and facts.trusted:
            self.route = facts.route(check)
        self.runners = self.route.runners if check.report == "auto" else ()
        self.report_files = ReportFiles(check.report, self.route, self.cwd, request.root)
        env, command = own_code.environment_of(tree, check, request.root), check.run
        if request.edited:
            locations = (paths.anchored(path, request.root) for path in request.edited)
            names = edited_file.as_variables(
                [os.path.relpath(each, self.cwd) for each in locations]
            )
            env |= names
            if isinstance(command, str) and not system.has_posix_shell():
                command = edited_file.with_files_for_cmd(command, names)
            else:
                command = edited_file.with_files(command, names)
        if request.root != tree.project.root or own_code.may_import_from_elsewhere(tree, env):
            env = own_code.importing_from(request.root, tree, self.cwd, env)
            command = keep_on_python_path(command, own_code.IMPORT_PROBE_FOLDER)
        if request.copy:
            env["PYTHONDONTWRITEBYTECODE"] = "1"
        plan = self._plan(command, env)
        if request.offers:
            plan = request.offers.added_to(plan)
        write_probes(plan)
        limit = min(check.timeout, seconds)
        self.job = process.ProcessJob(plan.command, self.cwd, plan.env, limit, f"{scratch}/output")
        if progress := tree.project.options.progress:
            progress(f"{check.name} started{' in a copy' if request.copy else ''}")

    def _plan(self, command: str | list[str], env: dict[str, str]) -> Plan:
        request, self.recorder = self.request, None
        if request.wanted is None:
            return instrument(command, self.runners, self.reports, env)
        from gate.execution.recording import RunRecorder, with_confinement

        # `report: none` keeps gate out of the run. With a JUnit file it goes in only to record.
        has_probes = self.check.report != "none"
        name, route = self.check.name, self.route
        recorder = RunRecorder(name, route, request.wanted, request.root, has_probes)
        runners, self.recorder = route.runners if recorder.languages else self.runners, recorder
        plan = instrument(command, runners, self.reports, env, recorder.prepare)
        if request.caches:
            return with_confinement(plan, request.tree, request.copy, request.caches)
        return plan

    def _report(self) -> Report | None:
        return read_report(
            self.runners or ("junit",),
            lambda: process.lines_of(self.job.output),
            self.report_files.read(self.reports),
            self.request.root,
            optional=self.route.optional_runners,
            forgives=bool(self.runners) and self.route.has_fallback,
            project=self.route.files,
        )

    def outcome(self, ended: process.Exit) -> Outcome:
        tail = process.tail_of(self.job.output)
        if self.request.copy:
            tail = tail.replace(self.request.copy, self.request.tree.root)
        has_own_report = self.check.report not in ("auto", "none")
        try:
            report = self._report() if self.runners or has_own_report else None
        except GateError as error:
            report, tail = None, f"{tail}\ngate cannot read the report: {error}"
        # Whatever gate stores or prints of a run comes from here.
        scrub = scrubber(self.request.tree)
        tail, report = scrub(tail), report and scrubbed_report(report, scrub)
        left = names_in(self.reports)
        optional = self.route.optional_runners
        readable = (name for name in self.runners if RUNNERS[name].has_results)
        has_run = any(name not in optional or has_started(name, left) for name in readable)
        expects_report = bool(report or has_own_report or has_run)
        if report and report.is_blind and report.finished and not report.failures:
            report, expects_report = None, False
        outcome = Outcome(ended.code, tail, report, expects_report, ended.seconds, self.job.timeout)
        if self.request.offers:
            outcome.was_replayed = self.request.offers.were_all_of(self.route, left)
        return outcome.but(recorded=self.recorder.read(self.reports)) if self.recorder else outcome


class Attempted(Record):
    check: Check  # If the quick command failed, this check has that as its command.
    outcome: Outcome
    # A partial run did not include all the tests, so it cannot show that one is lost.
    is_partial: bool = False
    flaky: list[str] | None = None  # These tests failed before a retry passed.
    runs: list[RecordedRun] = []
    run_count: int = 0  # with those that were not recorded


_Steps = Generator[RunRequest, Outcome, Attempted]


def attempt_all(requests: Sequence[RunRequest], deadline: float) -> list[Attempted]:
    """Run the checks side by side. In each round, every unfinished check runs one command."""
    steps = dict(enumerate(map(_steps, requests)))
    waiting = {index: next(each) for index, each in steps.items()}
    done: dict[int, Attempted] = {}
    ended: dict[int, list[Outcome]] = {index: [] for index in steps}
    while waiting:
        outcomes = run_requests(list(waiting.values()), deadline)
        for index, outcome in zip(list(waiting), outcomes, strict=True):
            ended[index].append(outcome)
            try:
                waiting[index] = steps[index].send(outcome)
            except StopIteration as end:
                runs = [each.recorded for each in ended[index] if each.recorded]
                done[index] = end.value.but(runs=runs, run_count=len(ended[index]))
                del waiting[index]
    return [done[index] for index in steps]


def _steps(request: RunRequest) -> _Steps:
    check, flaky = request.check, None
    has_quick = check.quick and (request.edited or not edited_file.takes_files(check.quick))
    if check.quick and has_quick and not request.offers:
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
    request = request.but(offers=None)
    # Counting lines slows a run, which must not be what turns it red.
    if request.wanted and request.wanted.watched and checks.has_slow_tests(outcome):
        request = request.but(wanted=None)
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
