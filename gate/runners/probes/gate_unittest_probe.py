"""Records what unittest's text runner runs, for unittest itself and for Django."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .gate_python_probe import Run, chosen_tests, hide
else:
    from gate_python_probe import Run, chosen_tests, hide


def watch_django() -> None:
    """The record begins now, since Django imports the project's code long before it runs a test."""
    hide()
    watch("django", Run("django"))


def watch(runner: str, begun: Run | None = None) -> None:
    """`unittest` may be half loaded when this is called, but these two modules are complete."""
    __import__("unittest.runner")
    __import__("unittest.loader")
    loader: Any = sys.modules["unittest.loader"]
    text_runner = sys.modules["unittest.runner"].TextTestRunner
    run_tests, skip_module = text_runner.run, loader._make_skipped_test
    waiting = [begun] if begun else []

    def run_and_record(self: Any, suite: Any) -> Any:
        hide()
        run = waiting.pop() if waiting else Run(runner)
        if chosen := chosen_tests():
            keep_chosen(run, suite, chosen)
        make_result, finished, status = self._makeResult, False, 1
        self._makeResult = lambda: watch_result(run, make_result())
        text_runner.run = run_tests  # a run that a test starts is not recorded
        try:
            result = run_tests(self, suite)
            finished, status = not result.shouldStop, int(not result.wasSuccessful())
            return result
        finally:
            text_runner.run = run_and_record
            del self._makeResult
            run.end(finished, status)

    def skip_and_remember(name: str, skip: BaseException, *rest: Any) -> Any:
        suite = skip_module(name, skip, *rest)
        for test in suite:
            type(test).gate_skip = skip
        return suite

    text_runner.run, loader._make_skipped_test = run_and_record, skip_and_remember
    for method in ("discover", "loadTestsFromName"):
        hide_before(loader.TestLoader, method)


def keep_chosen(run: Run, suite: Any, chosen: dict[str, list[str]]) -> None:
    """A module that does not load stays, so that its error is recorded."""
    kept = []
    for test in getattr(suite, "_tests", ()):
        if hasattr(test, "_tests"):
            keep_chosen(run, test, chosen)
        names = tuple(chosen.get(file_of(run, test), ()))
        is_own = not type(test).__module__.startswith("unittest.") and hasattr(test, "id")
        if not is_own or str(test.id()).rpartition(".")[2].startswith(names):
            kept.append(test)
    suite._tests = kept


def hide_before(owner: type, name: str) -> None:
    """Loading a test imports it, and it may start a process right then."""
    method = getattr(owner, name)

    def hide_and_call(*args: Any, **named: Any) -> Any:
        hide()
        return method(*args, **named)

    setattr(owner, name, hide_and_call)


def watch_result(run: Run, result: Any) -> Any:
    # unittest gives no result for a test with a skipped subtest, so one that passed speaks for it.
    partly_passed: set[str] = set()
    wholly_skipped: set[str] = set()

    def after(method: str, record: Any) -> None:
        add = getattr(result, method)

        def add_and_record(test: Any, *details: Any) -> None:
            add(test, *details)
            record(test, name_of(run, whole(test)), *details)

        setattr(result, method, add_and_record)

    def failed(test: Any, name: str, error: Any) -> None:
        run.record_error(name, error[1])

    def subtest_ended(test: Any, name: str, subtest: Any, error: Any) -> None:
        if error:
            failed(test, name, error)
        else:
            partly_passed.add(name)

    def skipped(test: Any, name: str, reason: str) -> None:
        if test is whole(test):
            wholly_skipped.add(name)
        run.record_skip(name, skip_origin(run, whole(test)))

    def failed_as_expected(test: Any, name: str, error: Any) -> None:
        wholly_skipped.add(name)
        run.record_skip(name, file_of(run, test))

    def stopped(test: Any, name: str) -> None:
        if name in partly_passed and name not in wholly_skipped:
            run.record(name, "passed")

    unexpected = "Passed, but is marked as an expected failure."
    after("addSuccess", lambda test, name: run.record(name, "passed"))
    after("addUnexpectedSuccess", lambda test, name: run.record(name, "failed", unexpected))
    after("addFailure", failed)
    after("addError", failed)
    after("addSubTest", subtest_ended)
    after("addSkip", skipped)
    after("addExpectedFailure", failed_as_expected)
    after("stopTest", stopped)
    return result


def whole(test: Any) -> Any:
    """A subtest counts toward its test."""
    return getattr(test, "test_case", test)


def skip_origin(run: Run, test: Any) -> str:
    """unittest reports a raised skip while it handles the exception, and a mark without one."""
    if error := getattr(test, "gate_skip", None) or sys.exc_info()[1]:
        return run.raised_in(error.__traceback__) or file_of(run, test)
    method = getattr(test, getattr(test, "_testMethodName", ""), None)
    is_marked = any(getattr(each, "__unittest_skip__", False) for each in (test, method))
    return file_of(run, test) if is_marked else ""


def file_of(run: Run, test: Any) -> str:
    return run.own_file(getattr(sys.modules.get(type(test).__module__), "__file__", None) or "")


def name_of(run: Run, test: Any) -> str:
    module, name = type(test).__module__, str(test.id())
    if module == "unittest.loader":  # stands for a module that could not be imported
        return str(test._testMethodName)
    file = file_of(run, test)
    if file and name.startswith(module + "."):
        return file + name[len(module) :].replace(".", "::")
    return name
