"""Python's environments, and the modules that a package offers."""

from __future__ import annotations

import posixpath
import re

from gate.setup.ecosystems.general import Ecosystem

# With one of these lock files, the tests are run by the tool that keeps the environment.
_MANAGERS = {"Pipfile.lock": "pipenv", "poetry.lock": "poetry", "uv.lock": "uv"}
_HATCH_FILES = ("hatch.toml", "pyproject.toml")


class _PythonPackages(Ecosystem):
    IMPORT = r"(?m)^\s*(?:from|import) +(\w+)"

    def test_command(self) -> str:
        folder, command = self.folder, super().test_command()
        python = "python" if folder.has_program("python") else "python3"
        if command and not self._has_environment() and (manager := self._manager()):
            python = f"{manager} run python"
        return re.sub(r"(^|&& )python ", rf"\1{python} ", command)

    def task_runners(self) -> list[str]:
        manager = "" if self.folder.has_program("poe") else self._manager()
        return [f"{manager} run poe" if manager else "poe", "pdm run", "hatch run"]

    def environments(self) -> list[str]:
        # `hatch test` works in any project, so only its settings show that this one uses it.
        has_hatch = any("hatch-test" in self.folder.text(name) for name in _HATCH_FILES)
        commands = ["tox -e py", "nox -s tests", "nox -s test"]
        return ["hatch test", *commands] if has_hatch else commands

    def names(self) -> set[str]:
        modules = (path.removeprefix("src/") for path in self.folder.files if path.endswith(".py"))
        found = {path.partition("/")[0].removesuffix(".py") for path in modules}
        found |= {*super().names(), posixpath.basename(self.folder.path)}
        return found - {"", "tests", "test", "conftest", "setup"}

    def _has_environment(self) -> bool:
        return any(
            self.folder.has_here_or_at_root(posixpath.join(base, name, "pyvenv.cfg"))
            for base in ("", self.folder.path)
            for name in (".venv", "venv", "env")
        )

    def _manager(self) -> str:
        for lock_file, manager in _MANAGERS.items():
            if self.folder.has_here_or_at_root(lock_file) and self.folder.has_program(manager):
                return manager
        return ""


ECOSYSTEM = _PythonPackages
