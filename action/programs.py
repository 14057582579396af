"""Runs other programs. No shell is started, so no text from a pull request can become a command."""

from __future__ import annotations

import subprocess


class Failure(Exception):
    """The job cannot be judged, and the message says why."""


def succeeds(*command: str) -> bool:
    return subprocess.run(command, capture_output=True).returncode == 0


def output_of(*command: str, cwd: str | None = None) -> str:
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        raise Failure(f"`{' '.join(command)}` failed: {done.stderr.strip()[-2000:]}")
    return done.stdout.strip()
