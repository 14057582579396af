"""Runs checks and judges: side by side, each in its own process group, none left behind."""

from __future__ import annotations

import contextlib
import os
import shutil
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from gate import paths
from gate.workspace import system

TAIL_BYTES = 64_000
LINE_BYTES = 1_000_000
# A process that prints this much is stopped before it fills the disk.
OUTPUT_LIMIT = 2 * 2**30
GRACE_SECONDS = 1.0
NOT_FOUND = 127
MARK = "GATE_RUN"


@dataclass(frozen=True)
class Job:
    command: str | list[str]
    cwd: str
    env: Mapping[str, str]
    timeout: float
    output: str  # the file for stdout, and for stderr unless `errors` names another
    errors: str | None = None
    stdin: str = os.devnull


@dataclass(frozen=True)
class Exit:
    code: int | None  # None: stopped at its time limit
    seconds: float


def with_project_tools(environ: Mapping[str, str], cwd: str, root: str) -> dict[str, str]:
    """Put the virtual environments and node_modules/.bin from `cwd` up to the root on PATH."""
    tools, env = [], dict(environ)
    for folder in paths.ancestors(cwd):
        for name in (".venv", "venv", "env"):
            if os.path.exists(f"{folder}/{name}/pyvenv.cfg"):
                tools.append(f"{folder}/{name}/{system.VENV_PROGRAMS}")
                if os.path.islink(f"{folder}/{name}"):
                    # It is lent to a copy, and `uv run` would install that copy into it.
                    env["UV_NO_SYNC"] = "1"
        tools.append(f"{folder}/node_modules/.bin")
        if not paths.below(folder, root):
            break
    search = [*filter(os.path.isdir, tools), environ.get("PATH", os.defpath)]
    return {**env, "PATH": os.pathsep.join(search)}


def find_program(name: str, cwd: str, root: str, environ: Mapping[str, str]) -> str | None:
    """Where a check that runs in `cwd` would find `name`."""
    cwd = paths.normal(paths.anchored(cwd, root))
    if "/" in name:
        return shutil.which(paths.anchored(name, cwd))
    return shutil.which(name, path=with_project_tools(environ, cwd, root)["PATH"])


class _Running:
    def __init__(self, job: Job) -> None:
        self.job, self.started = job, time.monotonic()
        self.mark = os.urandom(12).hex()
        self.process: subprocess.Popen[bytes] | None = None
        argv = system.shell_argv(job.command) if isinstance(job.command, str) else job.command
        program = shutil.which(argv[0], path=job.env.get("PATH")) if "/" not in argv[0] else None
        with (
            open(job.stdin, "rb") as stdin,
            open(job.output, "ab") as output,
            open(job.errors or job.output, "ab") as errors,
        ):
            try:
                self.process = subprocess.Popen(
                    [program or argv[0], *argv[1:]],
                    cwd=job.cwd,
                    env={**job.env, MARK: self.mark},
                    stdin=stdin,
                    stdout=output,
                    stderr=errors,
                    **system.own_group(),
                )
            except OSError as error:
                errors.write(os.fsencode(f"{error.filename or argv[0]}: {error.strerror}\n"))

    def poll(self) -> Exit | None:
        seconds = time.monotonic() - self.started
        code = self.process.poll() if self.process else NOT_FOUND
        if code is None:
            if seconds < self.job.timeout and os.path.getsize(self.job.output) < OUTPUT_LIMIT:
                return None
            self._ask_to_stop()
        # A build daemon that a finished check started on purpose may stay.
        self.kill(strays_too=code is None)
        return Exit(code, seconds)

    def _ask_to_stop(self) -> None:
        """A runner that is asked first can remove its containers and say where it hung."""
        if self.process:
            system.kill_group(self.process.pid, self.mark, gently=True)
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(GRACE_SECONDS)

    def kill(self, *, strays_too: bool) -> None:
        if self.process:
            system.kill_group(self.process.pid, self.mark if strays_too else "")
            self.process.wait()


def run_all(jobs: Sequence[Job]) -> Iterator[tuple[int, Exit]]:
    """Start every job at once, and yield each one's index and exit as it ends."""
    running: dict[int, _Running] = {}
    try:
        for index, job in enumerate(jobs):
            running[index] = _Running(job)
        while running:
            time.sleep(0.01)
            for index in list(running):
                if ended := running[index].poll():
                    del running[index]
                    yield index, ended
    finally:
        for process in running.values():
            process.kill(strays_too=True)


def tail_of(path: str) -> str:
    with open(path, "rb") as file:
        file.seek(max(0, os.path.getsize(path) - TAIL_BYTES))
        return file.read(TAIL_BYTES).decode(errors="replace")


def lines_of(path: str) -> Iterator[str]:
    with open(path, encoding="utf-8", errors="replace") as file:
        while line := file.readline(LINE_BYTES):
            yield line.rstrip("\n")
