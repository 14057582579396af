"""Reads what Linux's /proc says about other processes."""

from __future__ import annotations

import os
import sys
import time

from gate import paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

assert sys.platform == "linux"

# These are places in /proc/PID/stat, counted from the field after the program's name.
_PARENT, _STARTED = 1, 19
_CLOCK_SLACK = 1  # Seconds. Files are stamped by a coarser clock.


def detached_since(moment: float, folders: list[str]) -> dict[int, dict[str, str]]:
    uptime_then = time.clock_gettime(time.CLOCK_BOOTTIME) - (time.time() - moment)
    first_tick = int(uptime_then * os.sysconf("SC_CLK_TCK"))
    ancestors = [os.getpid()]
    while (parent := _status(ancestors[-1])[0]) and parent not in ancestors:
        ancestors.append(parent)
    # An orphan goes to the first process, or to a session's manager. The nearest ancestors are
    # this hook, its shell and the client, which may have started other hooks beside it.
    adopters = {1, *ancestors[3:]}
    found = {}
    for pid in _perhaps_started_since(moment):
        parent, started = _status(pid)
        if parent not in adopters or started < first_tick or pid in ancestors:
            continue
        try:
            cwd = os.readlink(f"/proc/{pid}/cwd")
            with open(f"/proc/{pid}/environ", "rb") as file:
                pairs = [each.partition("=") for each in os.fsdecode(file.read()).split("\0")]
        except OSError:
            continue
        if any(paths.below(cwd, folder) is not None for folder in folders):
            found[pid] = {name: value for name, _, value in pairs}
    return found


def _perhaps_started_since(moment: float) -> Iterator[int]:
    """A process's folder is never older than the process, and its age is far cheaper to read."""
    for name in filter(str.isdigit, os.listdir("/proc")):
        try:
            made = os.stat(f"/proc/{name}").st_ctime
        except OSError:
            continue
        if made >= moment - _CLOCK_SLACK:
            yield int(name)


def _status(pid: int) -> tuple[int, int]:
    """Return a process's parent, and the tick of the clock at which it started."""
    try:
        with open(f"/proc/{pid}/stat", "rb", buffering=0) as file:
            fields = file.read(1024).rpartition(b")")[2].split()
        return int(fields[_PARENT]), int(fields[_STARTED])
    except (OSError, IndexError):
        return 0, 0
