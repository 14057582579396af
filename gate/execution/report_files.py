"""Collects the files in which a run leaves its results, and tells fresh reports from old ones."""

from __future__ import annotations

import os

from gate import paths
from gate.languages.roles import source_set_of
from gate.runners.table import RUNNERS
from gate.workspace import system
from gate.workspace.files import names_in, read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from gate.runners.scripts.route import Route
    from gate.runners.table import Runner

_REPORT_LIMIT = 64 * 2**20


class ReportFiles:
    """It is made before the run, so as to know the reports that were there already."""

    def __init__(self, report: str, route: Route, cwd: str, root: str) -> None:
        """`report` is the check's own setting."""
        self._root, self._has_probes = root, report == "auto"
        # For each runner, a glob and the folders from which it counts.
        self._places: dict[str, tuple[str, Iterable[str]]] = {}
        if report == "auto":
            for row in (RUNNERS[name] for name in route.runners if RUNNERS[name].reports):
                folders = [paths.anchored(each or ".", root) for each in _modules(row, route)]
                self._places[row.name] = row.reports, folders
        elif report != "none":
            self._places["junit"] = report, dict.fromkeys((cwd, root))
        self._earlier = {runner: self._change_times(runner) for runner in self._places}

    def read(self, scratch: str) -> dict[str, bytes]:
        """What the probes left, by name, and each report that the run wrote, as `RUNNER.new/PATH`.

        A runner that reuses its reports gets the others too, as `old/RUNNER/PATH`.
        """
        names = names_in(scratch) if self._has_probes else []
        sources = {name: f"{scratch}/{name}" for name in names}
        for runner, earlier in self._earlier.items():
            for location, changed in self._change_times(runner).items():
                path = paths.below(paths.normal(location), self._root) or location
                if earlier.get(location) != changed:
                    sources[f"{runner}.new/{path}"] = location
                elif runner in RUNNERS and RUNNERS[runner].reuses_reports:
                    sources[f"old/{runner}/{path}"] = location
        found = ((name, read_bytes(location, _REPORT_LIMIT)) for name, location in sources.items())
        return {name: content for name, content in found if content is not None}

    def _change_times(self, runner: str) -> dict[str, int]:
        from glob import glob

        pattern, folders = self._places[runner]
        found = (
            paths.anchored(name, folder)
            for folder in folders
            for name in glob(pattern, root_dir=folder, recursive=True)
        )
        return {
            location: system.lstat(system.real_path(location)).st_ctime_ns
            for location in found
            if os.path.isfile(location)
        }


def _modules(row: Runner, route: Route) -> set[str]:
    """The folders that may be built. A module need not have a build file of its own."""
    found = {step.folder for step in route.tests}
    for path in route.files.paths():
        module, source_set = source_set_of(path)
        if source_set:
            found.add(module)
        if row.is_config(path):
            found.add(path.rpartition("/")[0])
    return found
