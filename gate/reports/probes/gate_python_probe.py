"""Records a pytest or unittest run, from inside the checked project's Python (3.8 or later).

The records are described in gate/reports/recorded.py. PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import linecache
import os
import re
import sys
import time
from json import dumps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator
    from typing import Any

FOLDER = os.path.dirname(os.path.abspath(__file__))
WANTED = "GATE_PYTHON_RUNNERS"
STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
FRAME = r'(?m)^(?:[ |]*File "(.+)", line (\d+)|(\S.*?\.py):(\d+):)'
MOST_TEXT = 20_000


class Run:
    """While it lasts the probe is out of the environment, so a run within it is not recorded."""

    def __init__(self, runner: str) -> None:
        self.cwd = os.getcwd()
        path = os.path.join(FOLDER, f"{runner}.{time.time_ns()}-{os.getpid()}.jsonl")
        # Tests may replace `open`, or the whole file system.
        self.file = open(path, "a", encoding="ascii", buffering=1)  # noqa: SIM115
        self.hidden = {
            name: os.environ[name]
            for name in (WANTED, "PYTHONPATH", "PYTEST_PLUGINS")
            if name in os.environ
        }
        del os.environ[WANTED]
        remove_from("PYTHONPATH", os.pathsep, FOLDER)
        remove_from("PYTEST_PLUGINS", ",", __name__)

    def path(self, file: str) -> str:
        return os.path.normpath(os.path.join(self.cwd, file)).replace(os.sep, "/")

    def record(self, test: str, outcome: str, message: str = "", trace: str = "") -> None:
        record = {"test": test, "outcome": outcome}
        if outcome == "failed":
            if len(trace) > MOST_TEXT:
                trace = trace[: MOST_TEXT // 2] + "\n" + trace[-MOST_TEXT // 2 :]
            record.update(self.last_own_frame(trace), message=message[:MOST_TEXT], trace=trace)
        self.file.write(dumps(record) + "\n")

    def last_own_frame(self, trace: str) -> dict[str, str]:
        for frame in reversed(re.findall(FRAME, trace)):
            file, line = os.path.join(self.cwd, frame[0] or frame[2]), frame[1] or frame[3]
            foreign = "-packages" in file or os.path.normpath(file).startswith(STANDARD_LIBRARY)
            if not foreign and os.path.isfile(file):
                source = linecache.getline(file, int(line)).strip()
                return {"place": f"{self.path(file)}:{line}", "source": source}
        return {}

    def end(self, finished: bool) -> None:
        self.file.write(dumps({"finished": finished}) + "\n")
        self.file.close()
        os.environ.update(self.hidden)


def remove_from(variable: str, separator: str, entry: str) -> None:
    entries = os.environ.get(variable, "").split(separator)
    kept = [other for other in entries if os.path.normpath(other) != entry]
    if not kept:
        del os.environ[variable]
    elif kept != entries:
        os.environ[variable] = separator.join(kept)


def wanted(runner: str) -> bool:
    return runner in os.environ.get(WANTED, "").split(",")


def offer_to_pytest() -> None:
    """PYTEST_PLUGINS holds even where plugins are not loaded automatically."""
    if wanted("pytest"):
        plugins = [os.environ.get("PYTEST_PLUGINS"), __name__]
        os.environ["PYTEST_PLUGINS"] = ",".join(filter(None, plugins))


def pytest_load_initial_conftests(early_config: Any) -> Generator[None, Any, None]:
    if not wanted("pytest"):
        yield
        return
    recorder = PytestRecorder(early_config)
    early_config.pluginmanager.register(recorder)
    early_config.add_cleanup(lambda: recorder.run.end(recorder.finished))
    outcome = yield
    error = outcome.excinfo and outcome.excinfo[1]
    if hasattr(error, "path"):  # a conftest.py could not be imported
        record_error(recorder.run, recorder.run.path(str(error.path)), error.__cause__ or error)


# What `pytest.hookimpl(hookwrapper=True)` does; pytest cannot be imported from here.
vars(pytest_load_initial_conftests)["pytest_impl"] = {"hookwrapper": True}


class PytestRecorder:
    def __init__(self, config: Any) -> None:
        self.run = Run("pytest")
        self.root = str(config.rootpath)
        self.finished = False
        self.interrupted = False

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self.record(report)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.failed or report.skipped or (report.passed and report.when == "call"):
            self.record(report)

    def pytest_keyboard_interrupt(self) -> None:
        self.interrupted = True

    def pytest_sessionfinish(self, session: Any, exitstatus: int) -> None:
        stopped = self.interrupted or session.shouldfail or session.shouldstop
        self.finished = not stopped and exitstatus in (0, 1, 5)  # passed, failed, no tests

    def record(self, report: Any) -> None:
        file, separator, name = report.nodeid.partition("::")
        test = self.run.path(os.path.join(self.root, file)) + separator + name
        trace = report.longreprtext if report.failed else ""
        crash = getattr(report.longrepr, "reprcrash", None)
        marked = "\n".join(re.findall(r"(?m)^E {1,3}(.*)", trace))
        message = crash.message if crash else marked or trace
        self.run.record(test, report.outcome, message, trace)


def record_error(run: Run, test: str, error: BaseException) -> None:
    import traceback

    message = "".join(traceback.format_exception_only(type(error), error))
    trace = "".join(traceback.format_exception(type(error), error, error.__traceback__))
    run.record(test, "failed", message, trace)


def watch_unittest() -> None:
    if not wanted("unittest"):
        return
    __import__("unittest.runner")
    runner = sys.modules["unittest.runner"].TextTestRunner
    run_tests = runner.run

    def run_and_record(self: Any, suite: Any) -> Any:
        if not wanted("unittest"):
            return run_tests(self, suite)
        run, make_result, finished = Run("unittest"), self._makeResult, False
        self._makeResult = lambda: watch_result(run, make_result())
        try:
            result = run_tests(self, suite)
            finished = not result.shouldStop
            return result
        finally:
            del self._makeResult
            run.end(finished)

    runner.run = run_and_record


def watch_result(run: Run, result: Any) -> Any:
    def watch(method: str, outcome: str) -> None:
        add = getattr(result, method)

        def add_and_record(test: Any, *details: Any) -> None:
            add(test, *details)
            name = unittest_name(run, test)
            if outcome != "failed":
                run.record(name, outcome)
            elif not details:
                run.record(name, outcome, "Passed, but is marked as an expected failure.")
            elif details[-1]:  # a subtest that passed has no error
                record_error(run, name, details[-1][1])

        setattr(result, method, add_and_record)

    watch("addSuccess", "passed")
    for method in ("addSkip", "addExpectedFailure"):
        watch(method, "skipped")
    for method in ("addFailure", "addError", "addSubTest", "addUnexpectedSuccess"):
        watch(method, "failed")
    return result


def unittest_name(run: Run, test: Any) -> str:
    test = getattr(test, "test_case", test)  # a subtest counts toward its test
    module, name = type(test).__module__, str(test.id())
    if module == "unittest.loader":  # stands for a module that could not be imported
        return str(test._testMethodName)
    file = getattr(sys.modules.get(module), "__file__", None)
    if file and name.startswith(module + "."):
        return run.path(file) + name[len(module) :].replace(".", "::")
    return name
