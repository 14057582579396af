"""Python's environments, and the modules that a package offers."""

from __future__ import annotations

import posixpath
import re

from gate.runners.detect import runners_of
from gate.setup.ecosystems.general import Ecosystem

# With one of these lock files, the tests are run by the tool that keeps the environment.
_MANAGERS = {"Pipfile.lock": "pipenv", "poetry.lock": "poetry", "uv.lock": "uv"}
_TASKS = ("tox -e py", "nox -s tests", "nox -s test")


class _PythonPackages(Ecosystem):
    IMPORT = r"(?m)^\s*(?:from|import) +(\w+)"

    def test_command(self) -> str:
        folder, command = self.folder, super().test_command()
        python = "python" if folder.has_program("python") else "python3"
        if command and not self._has_environment():
            if manager := self._manager():
                python = f"{manager} run python"
            # tox and nox are slower, so they are used only if nothing else provides pytest.
            elif not folder.has_program("pytest") and (task := self._task()):
                return task
        return re.sub(r"(^|&& )python ", rf"\1{python} ", command)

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

    def _task(self) -> str:
        for task in _TASKS:
            is_there = self.folder.has_program(task.partition(" ")[0])
            if is_there and runners_of(task, lambda name: self.folder.text(name).encode()):
                return task
        return ""


ECOSYSTEM = _PythonPackages
