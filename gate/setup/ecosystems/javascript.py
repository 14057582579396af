"""Packages that a package.json describes, with their scripts and their workspaces."""

from __future__ import annotations

import re

from gate.runners.folder import package_entry
from gate.runners.scripts.packages import workspace_folders
from gate.runners.scripts.route import Route
from gate.settings.files import FileTree
from gate.settings.formats import readable
from gate.settings.values import dig, table
from gate.setup.ecosystems.general import Ecosystem

_LOCK_FILES = {
    "pnpm-lock.yaml": "pnpm",
    "pnpm-workspace.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
}
_RUNS_MEMBERS = r"--workspaces?\b|-ws\b|\s-r\b|--recursive|\b(turbo|lerna|nx|workspaces)\b"
_SECTIONS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")


class _NodePackages(Ecosystem):
    IMPORT = r"""\b(?:from|import|require)[ (]*["']((?:@[\w.-]+/)?[\w.-]+)"""

    def test_command(self) -> str:
        script = package_entry(self.folder, "scripts", "test")
        if not isinstance(script, str) or not script.strip() or "no test specified" in script:
            return super().test_command()
        manager = self._manager()
        command = "bun run test" if manager == "bun" else f"{manager} test"
        # Outside CI, react-scripts watches the files for ever.
        return f"CI=true {command}" if "react-scripts" in script else command

    def task_runners(self) -> list[str]:
        return [f"{self._manager()} run"]

    def runs_members(self, command: str, files: FileTree) -> bool:
        path = self.folder.path
        route = Route(command, path, files)
        return (
            bool(workspace_folders(path, files))
            or any(step.folder != path for step in route.tests)
            or any(re.search(_RUNS_MEMBERS, script.text) for script in route.scripts)
        )

    def names(self) -> set[str]:
        name = dig(self._manifest(), "name")
        return {name} if isinstance(name, str) else set()

    def dependencies(self) -> list[str]:
        return [name for section in _SECTIONS for name in table(self._manifest(), section)]

    def _manager(self) -> str:
        locks = filter(self.folder.has_here_or_at_root, _LOCK_FILES)
        return _LOCK_FILES.get(next(locks, ""), "npm")

    def _manifest(self) -> object:
        return readable("package.json", self.folder.text("package.json"))


ECOSYSTEM = _NodePackages
