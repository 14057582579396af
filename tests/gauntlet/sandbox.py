"""The scratch folder that a scenario is played in."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path


class ScenarioError(Exception):
    """The scenario could not be played as written; this says nothing about the hooks."""


@dataclass(frozen=True)
class Completed:
    code: int | None  # None: killed at the time limit
    stdout: str
    stderr: str


def read_tree(folder: Path) -> dict[str, bytes]:
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and not {"__pycache__", ".git"} & set(path.relative_to(folder).parts)
    }


def write_tree(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def kill_group(pid: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)


class Sandbox:
    """A scratch folder with its own HOME, and the processes started in it."""

    def __init__(self, base: Path) -> None:
        self.base = base
        self.counter = base / "check-runs"
        self._groups: list[int] = []
        for name in ("home", "tmp", "bin"):
            (base / name).mkdir()
        self.counter.touch()
        (base / "home/.gitconfig").write_text(
            "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"
        )
        path = [str(base / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]]
        self.env = {
            "PATH": os.pathsep.join(path),
            "HOME": str(base / "home"),
            "TMPDIR": str(base / "tmp"),
            "SCRATCH": str(base),
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CEILING_DIRECTORIES": str(base),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        }

    def run(
        self,
        argv: Sequence[str],
        cwd: Path,
        stdin: bytes = b"",
        timeout: float = 120,
        env: Mapping[str, str] | None = None,
    ) -> Completed:
        pipe = subprocess.PIPE
        try:
            child = subprocess.Popen(
                argv,
                cwd=cwd,
                env={**self.env, **(env or {})},
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                start_new_session=True,
            )
        except OSError as error:
            return Completed(127, "", str(error))
        with child:
            try:
                out, err = child.communicate(stdin, timeout)
            except subprocess.TimeoutExpired:
                kill_group(child.pid)
                return Completed(None, "", "")
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child.pid, 0)  # raises unless it left children behind
            self._groups.append(child.pid)
        return Completed(
            child.returncode, out.decode(errors="replace"), err.decode(errors="replace")
        )

    def shell(self, script: str, cwd: Path) -> None:
        done = self.run(["bash", "-ec", script], cwd)
        if done.code != 0:
            raise ScenarioError(f"{script!r} failed: {done.stderr[-300:]}")

    def check_runs(self) -> int:
        return self.counter.stat().st_size

    def close(self) -> None:
        for pid in self._groups:
            kill_group(pid)
