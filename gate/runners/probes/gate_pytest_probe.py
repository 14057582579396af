"""A pytest plugin that records the run. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import os
import re
from collections.abc import Generator
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from .gate_python_probe import WANTED, Project, Run, chosen_tests, hide
else:
    from gate_python_probe import WANTED, Project, Run, chosen_tests, hide

_SKIPS = ("Skipped", "XFailed", "SkipTest")
# Carries a skip's origin on a report, which also brings it from an xdist worker to the main run.
_ORIGIN = "_gate_skip_origin"


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config: Any) -> Generator[None, Any, None]:
    if WANTED not in os.environ:  # a test started this run
        yield
        return
    hidden = hide()
    early_config.add_cleanup(lambda: os.environ.update(hidden))
    early_config.pluginmanager.register(SkipFinder())
    if chosen := chosen_tests():
        early_config.pluginmanager.register(Chooser(chosen))
    if "PYTEST_XDIST_WORKER" in os.environ:
        yield
        return
    recorder = Recorder(early_config, hidden)
    early_config.pluginmanager.register(recorder)
    early_config.add_cleanup(recorder.end)
    outcome = yield
    error = outcome.excinfo and outcome.excinfo[1]
    if type(error).__name__ == "ConftestImportFailure":
        recorder.run.record_error(recorder.run.path(str(error.path)), error.__cause__ or error)


def _is_skipped(report: Any) -> bool:
    """A test under `xfail` could not have failed the run, even if it passed."""
    return bool(report.skipped or (report.passed and hasattr(report, "wasxfail")))


class Chooser:
    """Runs only the chosen tests. A file that no longer loads must not stop the others."""

    def __init__(self, chosen: dict[str, list[str]]) -> None:
        self.chosen, self.project = chosen, Project()

    def pytest_configure(self, config: Any) -> None:
        config.option.continue_on_collection_errors, config.option.maxfail = True, 0

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collect_file(self) -> Generator[None, Any, None]:
        outcome = yield
        files = outcome.get_result()
        outcome.force_result([each for each in files if self.names_in(each) is not None])

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        items[:] = [each for each in items if each.name.startswith(self.names_in(each) or ())]

    def names_in(self, node: Any) -> tuple[str, ...] | None:
        path = self.project.path(str(getattr(node, "path", None) or node.fspath))
        if path in self.chosen or path.endswith("/__init__.py"):
            return tuple(self.chosen.get(path, ()))
        return None


class SkipFinder:
    """Notes on each skipped report which of the project's files raised the skip."""

    def __init__(self) -> None:
        self.project = Project()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, call: Any) -> Generator[None, Any, None]:
        raised = call.excinfo  # pytest replaces it if it is unittest's `SkipTest`
        report = (yield).get_result()
        self.note(report, raised or call.excinfo)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self) -> Generator[None, Any, None]:
        report = (yield).get_result()
        self.note(report, getattr(getattr(report, "call", None), "excinfo", None))

    def note(self, report: Any, raised: Any) -> None:
        if report.passed and not _is_skipped(report):
            return
        error, origin = raised and raised.value, ""
        while any(kind.__name__ in _SKIPS for kind in type(error).__mro__):
            origin = (
                self.unimportable(error) or self.project.raised_in(error.__traceback__) or origin
            )
            error = error.__context__
        setattr(report, _ORIGIN, origin)

    def unimportable(self, error: BaseException) -> str:
        """`importorskip` also skips if the project's own module is there but fails to import."""
        named = re.match(r"could not import '([\w.]+)'", str(error))
        stem = named[1].replace(".", "/") if named else ""
        files = [f"{top}{stem}{end}" for top in ("", "src/") for end in (".py", "/__init__.py")]
        return next(filter(None, map(self.project.own_file, files)), "") if stem else ""


class Recorder:
    def __init__(self, config: Any, hidden: dict[str, str]) -> None:
        self.run = Run("pytest")
        self.root = str(config.rootpath)
        self.hidden = hidden
        self.finished = False
        self.interrupted = False
        self.session: Any = None

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_setupnodes(self) -> None:
        """The workers are about to start, and need the probe to find where skips come from."""
        os.environ.update({k: v for k, v in self.hidden.items() if k != "PYTEST_PLUGINS"})

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self.record(report)

    def pytest_runtest_logreport(self, report: Any) -> None:
        # A subtest's report has a context. Its test's own report follows, and may be a skip.
        if not report.passed or (report.when == "call" and not hasattr(report, "context")):
            self.record(report)

    def pytest_keyboard_interrupt(self) -> None:
        self.interrupted = True

    def pytest_sessionfinish(self, session: Any, exitstatus: int) -> None:
        stopped = self.interrupted or session.shouldfail or session.shouldstop
        self.finished = not stopped and exitstatus in (0, 1, 5)  # passed, failed, no tests
        self.session = session

    def end(self) -> None:
        """A plugin may still change the status after the session has finished."""
        if not self.session:
            return self.run.end(False, 1)
        adds_folders = getattr(self.session.config.option, "importmode", "") == "prepend"
        return self.run.end(self.finished, int(self.session.exitstatus), adds_folders)

    def record(self, report: Any) -> None:
        file, separator, name = report.nodeid.partition("::")
        file = self.run.path(self.root, file)
        test = file + separator + name
        if _is_skipped(report):
            origin = getattr(report, _ORIGIN, None)
            self.run.record_skip(test, "" if origin is None else origin or file)
            return
        trace = report.longreprtext if report.failed else ""
        crash = getattr(report.longrepr, "reprcrash", None)
        marked = "\n".join(re.findall(r"(?m)^E {1,3}(.*)", trace))
        message = crash.message if crash else marked or trace
        self.run.record(test, report.outcome, message, trace)
