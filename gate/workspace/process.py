"""Runs checks and judges side by side, and leaves none of their processes behind."""

from __future__ import annotations

import contextlib
import os
import shutil
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence

from gate import paths
from gate.record import Record
from gate.workspace import system

TAIL_BYTES = 64_000
LINE_BYTES = 1_000_000
# A process that prints this much is stopped before it fills the disk.
OUTPUT_LIMIT = 2 * 2**30
GRACE_SECONDS = 1.0
NOT_FOUND = 127


class ProcessJob(Record):
    command: str | list[str]
    cwd: str
    env: Mapping[str, str]
    timeout: float
    output: str  # This file takes stdout, and stderr too unless `errors` names another.
    errors: str | None = None
    stdin: str = os.devnull


class Exit(Record):
    code: int | None  # It is None if the job was stopped at its time limit.
    seconds: float


def with_project_tools(environ: Mapping[str, str], cwd: str, root: str) -> dict[str, str]:
    """Put the virtual environments and node_modules/.bin from `cwd` up to the root on PATH."""
    tools, env = [], dict(environ)
    for folder in paths.ancestors(cwd):
        for name in (".venv", "venv", "env"):
            if os.path.exists(f"{folder}/{name}/pyvenv.cfg"):
                tools.append(f"{folder}/{name}/{system.VENV_PROGRAMS}")
                if system.is_link(f"{folder}/{name}"):
                    # A copy of the project links to the real environment, and `uv run` would
                    # install the copy into it.
                    env["UV_NO_SYNC"] = "1"
        tools.append(f"{folder}/node_modules/.bin")
        if not paths.below(folder, root):
            break
    search = [*filter(os.path.isdir, tools), environ.get("PATH", os.defpath)]
    return {**env, "PATH": os.pathsep.join(search)}


def find_program(name: str, cwd: str, root: str, environ: Mapping[str, str]) -> str | None:
    """Return the path at which a check that runs in `cwd` would find the program `name`."""
    cwd = paths.normal(paths.anchored(cwd, root))
    if "/" in name:
        folder, program = os.path.split(paths.anchored(name, cwd))
        return shutil.which(program, path=folder)
    return shutil.which(name, path=with_project_tools(environ, cwd, root)["PATH"])


class _Running:
    def __init__(self, job: ProcessJob) -> None:
        self.job, self.started = job, time.monotonic()
        self.group: system.ProcessGroup | None = None
        with contextlib.ExitStack() as files:
            stdin = files.enter_context(open(job.stdin, "rb"))
            output = files.enter_context(open(job.output, "ab"))
            # On Windows, two separate openings of one file would write over each other.
            errors = files.enter_context(open(job.errors, "ab")) if job.errors else output
            try:
                self.group = system.ProcessGroup(
                    job.command, job.cwd, job.env, (stdin, output, errors)
                )
            except OSError as error:
                errors.write(os.fsencode(f"{error.filename or job.cwd}: {error.strerror}\n"))

    def poll(self) -> Exit | None:
        seconds = time.monotonic() - self.started
        if not self.group:
            return Exit(NOT_FOUND, seconds)
        code = self.group.leader.poll()
        if code is None:
            if seconds < self.job.timeout and os.path.getsize(self.job.output) < OUTPUT_LIMIT:
                return None
            # A runner that is asked first can remove its containers and say where it hung.
            self.group.ask_to_stop()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.group.leader.wait(GRACE_SECONDS)
        # A build daemon that a finished check started on purpose may stay.
        self.group.kill(daemons_too=code is None)
        return Exit(code, seconds)


def run_all(jobs: Sequence[ProcessJob]) -> Iterator[tuple[int, Exit]]:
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
            if process.group:
                process.group.kill(daemons_too=True)


def tail_of(path: str) -> str:
    with open(path, "rb") as file:
        file.seek(max(0, os.path.getsize(path) - TAIL_BYTES))
        return file.read(TAIL_BYTES).decode(errors="replace")


def lines_of(path: str) -> Iterator[str]:
    with open(path, encoding="utf-8", errors="replace") as file:
        while line := file.readline(LINE_BYTES):
            yield line.rstrip("\n")
