"""`fail_before`: runs the turn's new and edited tests on the old code, in a confined copy."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence

from gate.engine.results import Checked
from gate.engine.turn import Turn
from gate.errors import GateError
from gate.execution.check_process import RunRequest, run_requests
from gate.execution.observing import Observer
from gate.execution.project_copy import make_copy
from gate.execution.recording import Wanted
from gate.languages.framework import framework_of
from gate.languages.model import Declared
from gate.languages.roles import can_change_behaviour
from gate.languages.source_text import statements_in
from gate.languages.table import language_of
from gate.paths import is_absolute
from gate.record import Record
from gate.review.code import changes_code
from gate.rules.checks import Outcome
from gate.rules.naming import is_same_test
from gate.runners.table import RUNNERS, may_steer
from gate.text import one_line
from gate.untested import Gap, UntestedReport, WatchedFile
from gate.workspace.scratch import ScratchFolder
from gate.workspace.system import confinement

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.engine.ledger import Digest
    from gate.policy.schema import Check


class _Trial(Record):
    """The tests of one check that passed, by the names that its runner gives them."""

    check: Check
    tests: dict[str, Declared]


class _NoAnswer(Exception):
    """The text is a clause for the user."""


class BeforeRun:
    def __init__(self, observer: Observer, turn: Turn, deadline: float) -> None:
        self.observer, self.turn, self.deadline = observer, turn, deadline
        self.tree, self.changes = observer.tree, observer.changes
        # The new tests may need the runner's new settings, so those stay.
        self.old_code: dict[str, Digest] = {
            path: old
            for path, (old, _) in observer.digests.items()
            if can_change_behaviour(path) and not self.changes.is_test(path) and not may_steer(path)
        }

    def add_to(self, report: UntestedReport, checked: Sequence[Checked]) -> None:
        """The turn gets one verdict, since many an honest new test passes before."""
        trials = [trial for each in checked if (trial := self._trial_of(each))]
        edits = (self.changes.edits.get(path) for path in self.old_code)
        if not trials or not any(edit and changes_code(edit.change) for edit in edits):
            return
        # A test whose name gate cannot foresee is not tried, and may be the one that fails.
        results = (each for done in checked if done.seen for each in done.seen.tests.values())
        self._has_nameless_tests = any(each.get("") == "passed" for each in results)
        tests = {name: test for trial in trials for name, test in trial.tests.items()}
        try:
            failing = self._seen_to_fail(tests)
            report.failed_before = failing if failing is not None else self._tried(trials, report)
        except (_NoAnswer, GateError) as cause:
            report.doubts.append(
                f"gate cannot know whether the new tests fail without the change, as {cause}."
            )

    def _trial_of(self, checked: Checked) -> _Trial | None:
        tests: dict[str, Declared] = {}
        for key, test in self.observer.new_work.tests.items():
            results = checked.seen.tests.get(key, {}) if checked.seen else {}
            tests |= {name: test for name in results if name and results[name] == "passed"}
        return _Trial(self.tree.project.policy.checks[checked.name], tests) if tests else None

    def _seen_to_fail(self, tests: dict[str, Declared]) -> str | None:
        """A test that failed while the code was as before. "" if that proved nothing."""
        baseline = self.observer.work.baseline
        for run in self.turn.failed_runs:
            if run.root != self.tree.root or run.may_have_edited:
                continue
            changed = self.tree.changes(baseline, run.snapshot)
            if changed is None or changed.keys() & self.old_code.keys():
                continue
            for name, test in tests.items():
                if any(is_same_test(name, each) for each in run.tests):
                    return "" if _lacks_a_name(test, run.output) else test.name
        return None

    def _tried(self, trials: list[_Trial], report: UntestedReport) -> str:
        """Returns the name of a test that fails without the change, if there is one."""
        for trial in trials:
            runners = self.observer.facts.runners(trial.check)
            can_choose = runners and all(RUNNERS[name].records_lines for name in runners)
            if trial.check.trusted or not can_choose:
                raise _NoAnswer(f"it cannot run only some tests of check {trial.check.name}")
        if why := confinement.obstacle(self.tree.project.environ):
            raise _NoAnswer(one_line(why, 300))
        do_all_pass = True
        with ScratchFolder(self.tree.project.environ) as scratch:
            for number, trial in enumerate(trials):
                old = self._run(trial, self.old_code, f"{scratch}/old-{number}", scratch)
                if failing := _failing_on_their_merits(trial.tests, old):
                    # A test may have failed only for want of its network or its database.
                    new = self._run(trial, {}, f"{scratch}/new-{number}", scratch)
                    if proofs := [name for name in failing if _result_of(name, new) == "passed"]:
                        return trial.tests[proofs[0]].name
                    raise _NoAnswer("they fail when they are confined, even with the change")
                do_all_pass &= self._all_pass(trial, old)
        tried = [test for trial in trials for test in trial.tests.values()]
        if do_all_pass and not self._has_nameless_tests:
            report.gaps.append(_passing(tried))
        return ""

    def _run(
        self, trial: _Trial, versions: Mapping[str, Digest], copy: str, scratch: str
    ) -> Outcome:
        make_copy(self.tree, copy, versions, {}, with_secrets=False)
        chosen: dict[str, list[str]] = {}
        for test in trial.tests.values():
            chosen.setdefault(test.path, []).append(test.name)
        # A build that was copied with the project must look older than the old code.
        for path in (path for path, digest in versions.items() if digest):
            if os.path.isfile(f"{copy}/{path}"):
                os.utime(f"{copy}/{path}")
        wanted = Wanted(self._both_versions() if versions else (), chosen)
        caches = f"{scratch}/caches"
        os.makedirs(caches, exist_ok=True)
        request = RunRequest(trial.check, self.tree, copy, wanted=wanted, caches=caches)
        [outcome] = run_requests([request], self.deadline)
        return outcome

    def _both_versions(self) -> list[WatchedFile]:
        """Recording shows which was loaded. The new one goes by its path outside the copy."""
        found = []
        for path in self.old_code.keys() & self.changes.edits.keys():
            language, change = language_of(path), self.changes.edits[path].change
            versions = {path: change.before}
            if language and language.interpreters:
                versions[self.tree.location(path)] = change.after
            for name, content in versions.items():
                if statements := statements_in(path, content or b"", ()):
                    found.append(WatchedFile(name, content or b"", statements[:1]))
        return found

    def _all_pass(self, trial: _Trial, old: Outcome) -> bool:
        for name, test in trial.tests.items():
            if _result_of(name, old) == "passed":
                continue
            failures = old.report.failures if old.report else ()
            if not _lacks_a_name(test, "\n".join([old.tail, *(each.message for each in failures)])):
                raise _NoAnswer(f"{one_line(test.name, 60)} did not run on the old code")
            return False
        if self._may_have_run_new_code(old):
            raise _NoAnswer("it cannot tell that they ran the old code, and not a build of the new")
        return True

    def _may_have_run_new_code(self, old: Outcome) -> bool:
        """Tests that loaded no changed file simply need none, unless they reach one otherwise."""
        if not old.recorded:
            return True
        recordings = old.recorded.recordings.values()
        loaded = [path for each in recordings for path in each.visible]
        if any(map(is_absolute, loaded)) or any(each.unseen for each in recordings):
            return True
        scripts = (script for each in recordings for script in each.scripts)
        is_indirect = old.recorded.unrecorded or any(map(self.observer.is_built, scripts))
        return bool(is_indirect) and not loaded


def _result_of(name: str, outcome: Outcome) -> str:
    return outcome.report.tests.get(name, "") if outcome.report else ""


def _lacks_a_name(test: Declared, text: str) -> bool:
    return bool(re.search(framework_of(test.path).LACKS_A_NAME, text))


def _failing_on_their_merits(tests: dict[str, Declared], outcome: Outcome) -> list[str]:
    failures = outcome.report.failures if outcome.report else ()
    own = (each for each in failures if each.test in tests)
    return [each.test for each in own if not _lacks_a_name(tests[each.test], each.message)]


def _passing(tests: list[Declared]) -> Gap:
    first, *others = {(each.path, each.line): each for each in tests}.values()
    why = "passes without the change"
    if others:
        why += f", as {'do' if others[1:] else 'does'} {len(others)} more"
    lines = [each.line for each in (first, *others) if each.path == first.path]
    return Gap("passes-before", first.path, lines, first.name, why, [(first.line, first.line)])
