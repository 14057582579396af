"""Compares a check's run with a remembered one and with the test files, to find lost tests.

No older code is run for this. docs/limits.md says what that leaves unseen.
"""

from __future__ import annotations

import re
from collections import Counter

from gate.languages.roles import is_collected, is_program_text, stem_of
from gate.record import Record
from gate.rules import naming
from gate.runners.results.report import class_of
from gate.runners.table import is_source
from gate.text import listing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from gate.changes import FileChange


class TestResults(Record):
    """The outcome of each test in one run."""

    __test__ = False

    tests: dict[str, str]
    named: bool = True  # False if the runner gave totals only
    whole: bool = True  # False if the run broke off


class ChangedFile(Record):
    change: FileChange
    is_test: bool = False
    is_watched: bool = False
    is_reviewed: bool = False  # a `review` rule answers for its tests
    is_excused: bool = False  # the user changed it or freed it, or git brought it
    # The file without what the agent added in earlier turns, if it added anything.
    users: FileChange | None = None

    def had(self, test: str) -> bool:
        is_gone = self.change.after is None and self.change.path.rpartition("/")[2] in test
        return is_gone or naming.names(self.change.before or b"", naming.own_name(test))

    def is_class_of(self, test: str) -> bool:
        """Such a test may go by a name that its framework made up, or that it inherited."""
        return class_of(test) == stem_of(self.change.path)

    def has(self, test: str) -> bool:
        return naming.names(self.change.after or b"", naming.own_name(test))


class Loss(Record):
    why: str
    tests: list[str] = []
    is_agents: bool = False  # False if it may have another cause, so that the user is only told


def lost_tests(now: Mapping[str, str], before: Mapping[str, str]) -> tuple[list[str], list[str]]:
    """The tests that ran before and are now missing, and those that are now skipped."""
    ran = [test for test, result in before.items() if result != "skipped"]
    skipped = [test for test in ran if now.get(test) == "skipped"]
    # A parameter's id may hold a date or a value from the code, and a test's module may be renamed.
    fresh = Counter(
        naming.own_name(test) for test in now if test not in before and now[test] != "skipped"
    )
    missing = []
    for test in ran:
        if test in now or (before[test] == "failed" and _is_a_file_of(test, now)):
            continue
        fresh[naming.own_name(test)] -= 1
        if fresh[naming.own_name(test)] < 0:
            missing.append(test)
    return missing, skipped


def _is_a_file_of(name: str, tests: Iterable[str]) -> bool:
    """A file that cannot be loaded is reported as one failing test, until its own tests run."""
    is_file = re.search(r"\.(?:py|[cm]?[jt]sx?)$", name) or ("/" in name and is_program_text(name))
    module = f".{naming.own_name(name)}."
    return bool(is_file) or any(module in f".{test}" for test in tests)


def describe_shortfall(now: Mapping[str, str], before: Mapping[str, str]) -> str:
    """For a runner that gives totals only."""
    ran = sum(result != "skipped" for result in now.values())
    earlier = sum(result != "skipped" for result in before.values())
    return f"{ran} tests ran, where {earlier} did before" if ran < earlier else ""


def describe_loss(missing: list[str], skipped: list[str]) -> str:
    parts = [("tests that ran before are gone", missing), ("tests are newly skipped", skipped)]
    return "; ".join(f"{what}: {listing(tests, 5)}" for what, tests in parts if tests)


def may_have_lost(now: TestResults, before: TestResults | None) -> bool:
    """Whether `find_loss` has anything to look into. Its facts are costly."""
    known = before.tests if before else {}
    is_skipping = any(result == "skipped" != known.get(test) for test, result in now.tests.items())
    return is_skipping or any(lost_tests(now.tests, known)) or len(now.tests) < len(known)


def runs_fewer(now: TestResults, before: TestResults | None) -> bool:
    """Compare totals, which is all that a run's plain output may give."""
    results, known = list(now.tests.values()), list(before.tests.values()) if before else []
    is_skipping = results.count("skipped") > known.count("skipped")
    return is_skipping or results.count("passed") < known.count("passed")


def may_forge_output(change: FileChange) -> bool:
    """Whether the source gained a way to end the run early, after printing what it likes."""
    ending = rb"(?im)^.*(?:exit|\babort|\bkill|\bexec[lv]).*$"
    return is_source(change.path) and _gains_a_line(change, ending)


def _gains_a_line(change: FileChange, pattern: bytes) -> bool:
    before, after = (
        set(map(bytes.strip, re.findall(pattern, side or b"")))
        for side in (change.before, change.after)
    )
    return bool(after - before)


def without_users_losses(
    before: TestResults, now: TestResults, edits: list[FileChange]
) -> TestResults:
    """Take out of an older run what the user's `edits` since then may have removed or skipped."""
    running, files = set(map(naming.function_of, now.tests)), list(map(ChangedFile, edits))
    missing, skipped = lost_tests(now.tests, before.tests)
    # A test's cases may come from any code or data, but hardly from another file of tests.
    may_cut_cases = not all(is_collected(edit.path) for edit in edits)
    gone = {test for test in missing if may_cut_cases and naming.function_of(test) in running}
    gone.update(test for test in missing + skipped if any(file.had(test) for file in files))
    return before.but(tests={t: result for t, result in before.tests.items() if t not in gone})


def find_loss(
    now: TestResults,
    skips: Mapping[str, str],
    before: TestResults | None,
    is_start: bool,
    files: list[ChangedFile],
) -> Loss | None:
    """`skips` gives the file that raised each skip. `is_start` says that `before` is a run of the
    files as the turn began, so that no loss can be older than the turn."""
    known = before.tests if before and before.whole else {}
    if before and known and not (now.named and before.named):
        why = describe_shortfall(now.tests, known)
        has_cause = any(file.is_excused or file.is_reviewed for file in _sources(files))
        return Loss(why, [], is_start and not has_cause) if why else None
    running = set(map(naming.function_of, now.tests))
    missing, skipped = lost_tests(now.tests, known)
    missing = [test for test in missing if not _is_accounted_for(test, files, running)]
    skipped = [test for test in skipped if not _is_accounted_for(test, files, set())]
    by_path = {file.change.path: file for file in files if not file.is_excused}
    by_agent = [
        test
        for test, origin in skips.items()
        if now.tests.get(test) == "skipped" != known.get(test)
        if origin in by_path and not by_path[origin].is_test and _adds_a_skip(by_path[origin])
    ]
    if is_start:
        edited = [file for file in by_path.values() if file.is_test and not file.is_reviewed]
        by_agent += [
            test
            for test in skipped
            if any(file.had(test) or file.change.path == skips.get(test) for file in edited)
        ]
        is_rename = len(now.tests.keys() - known.keys()) >= len(missing) and all(
            any(not f.is_watched and f.had(test) and not f.has(test) for f in files)
            for test in missing
        )
        if not is_rename and not _have_other_cause(missing, files):
            by_agent += missing
    skipped = list(dict.fromkeys([*skipped, *(test for test in by_agent if test not in missing)]))
    why = describe_loss(missing, skipped)
    return Loss(why, missing + skipped, bool(by_agent)) if why else None


def _sources(files: Iterable[ChangedFile]) -> list[ChangedFile]:
    return [file for file in files if file.is_watched or is_source(file.change.path)]


def _adds_a_skip(file: ChangedFile) -> bool:
    """Code may have skipped all along, for want of a service, and been changed elsewhere."""
    had_none = b"skip" not in (file.change.before or b"").lower()
    return had_none or _gains_a_line(file.change, rb"(?im)^.*skip.*$")


def _is_accounted_for(test: str, files: list[ChangedFile], running: set[str]) -> bool:
    """A reviewed file answers for its own tests, and the agent may change what it added itself.

    With `running`, that may also be one case of a test that still has others.
    """
    for file in files:
        if file.is_reviewed and (file.had(test) or file.is_class_of(test)):
            return True
        if file.users:
            is_users = naming.names(file.users.before or b"", naming.own_name(test))
            is_own_file = file.users.before is None and file.change.path.rpartition("/")[2] in test
            is_case = naming.function_of(test) in running
            if is_own_file or (file.had(test) and (not is_users or is_case)):
                return True
    return False


def _have_other_cause(tests: list[str], files: list[ChangedFile]) -> bool:
    causes = [file for file in _sources(files) if file.is_excused]
    if not all(file.is_test for file in causes):
        return True
    return bool(causes) and all(any(file.had(test) for file in causes) for test in tests)


def only_new_tests_fail(failing: list[str], output: str, changes: list[FileChange]) -> bool:
    """Whether a red run is explained by tests that were written before their code.

    `changes` holds the turn's changes, all of them to tests. A test that names something which does
    not exist yet may keep its whole file or package from loading, and then no test is named.
    """

    def is_new(test: str, change: FileChange) -> bool:
        name = naming.own_name(test)
        is_written = naming.names(change.after or b"", name)
        return is_written and not naming.names(change.before or b"", name)

    def is_file(test: str, change: FileChange) -> bool:
        name = change.path.rpartition("/")[2]
        is_module = re.search(rf"(?:^|[/.]){re.escape(name.rpartition('.')[0])}$", test)
        return test.endswith(name) or bool(is_module) or (" " not in test and _blames(name, output))

    if not failing:
        return any(_blames(change.path.rpartition("/")[2], output) for change in changes)
    return all(
        any(
            is_new(test, change) or ("::" not in test and is_file(test, change))
            for change in changes
        )
        for test in failing
    )


def _blames(name: str, output: str) -> bool:
    """Whether a compiler's message points into the file."""
    return bool(
        re.search(rf"{re.escape(name)}(?::\d+:(?:\d+| error)|\(\d+,\d+\)|:\[\d+,\d+\])", output)
    )
