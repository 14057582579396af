"""Every difference between Linux, macOS and Windows. No other module tests for the platform."""

from __future__ import annotations

import os
import sys

from gate.errors import TooSlow

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    from collections.abc import Mapping
    from typing import Any
else:
    # The `signal` wrapper builds three enums at import, which a warm hook would pay for.
    import _signal as signal

WINDOWS = sys.platform == "win32"
# Opening a FIFO must not wait for a writer, and Windows must not translate line ends.
READ_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
VENV_PROGRAMS = "Scripts" if WINDOWS else "bin"
# Windows keeps no change time that `touch` cannot set, and lets no folder's time be relied on.
FOLDER_TIMES_ARE_RELIABLE = not WINDOWS


def user_home(environ: Mapping[str, str]) -> str:
    return environ.get("USERPROFILE" if WINDOWS else "HOME") or os.path.expanduser("~")


def expand_home(path: str, environ: Mapping[str, str]) -> str:
    return user_home(environ) + path[1:] if path.startswith(("~/", "~\\")) else path


def user_state_folder(environ: Mapping[str, str]) -> str:
    named = environ.get("LOCALAPPDATA" if WINDOWS else "XDG_STATE_HOME", "")
    return named if os.path.isabs(named) else os.path.join(user_home(environ), ".local", "state")


def use_utf8_file_names() -> None:
    """Start again in UTF-8 mode if the locale would spell file names unlike events do."""
    if sys.getfilesystemencoding() != "utf-8":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])


def shell_argv(command: str) -> list[str]:
    if not WINDOWS:
        return ["/bin/sh", "-c", command]
    import shutil

    # Git for Windows keeps its shell beside `git`; a `bash` on PATH may be WSL's.
    git_folder = os.path.dirname(os.path.dirname(shutil.which("git") or ""))
    shell = shutil.which("sh") or shutil.which("sh", path=os.path.join(git_folder, "bin"))
    return [shell, "-c", command] if shell else ["cmd", "/d", "/c", command]


def try_lock(descriptor: int) -> bool:
    """Take an exclusive lock, which ends when the file is closed or the process dies."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def own_group() -> dict[str, Any]:
    """The `Popen` options that let `kill_group` reach everything that a process starts."""
    new_process_group = 0x200
    return {"creationflags": new_process_group} if WINDOWS else {"start_new_session": True}


def kill_group(pid: int, mark: str = "", *, gently: bool = False) -> None:
    """End a process group, and on Linux whatever left it but has `mark` in its environment."""
    if sys.platform == "win32":
        import subprocess

        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)
        return
    import contextlib

    for target in (-pid, *(_marked_processes(mark) if mark else ())):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.kill(target, signal.SIGTERM if gently else signal.SIGKILL)


def _marked_processes(mark: str) -> list[int]:
    marked = []
    for name in filter(str.isdigit, os.listdir("/proc") if sys.platform == "linux" else ()):
        try:
            with open(f"/proc/{name}/environ", "rb") as file:
                if mark.encode() in file.read():
                    marked.append(int(name))
        except OSError:
            continue
    return marked


def raise_on_termination(error: BaseException) -> None:
    """Turn SIGTERM into an exception, so that checks are stopped and the user is told."""

    def stop(*_: object) -> None:
        ignore_termination()
        raise error

    signal.signal(signal.SIGTERM, stop)


def ignore_termination() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)


class TimeLimit:
    """Raises `TooSlow` inside the block, even in a regular expression. Not on Windows."""

    def __init__(self, seconds: float, what: str) -> None:
        self.seconds, self.what = seconds, what

    def _expire(self, *_: object) -> None:
        raise TooSlow(f"{self.what} took more than {self.seconds:g} s")

    def __enter__(self) -> None:
        if sys.platform != "win32":
            self.previous = signal.signal(signal.SIGALRM, self._expire)
            signal.setitimer(signal.ITIMER_REAL, self.seconds)

    def __exit__(self, *_: object) -> None:
        if sys.platform != "win32":
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, self.previous)
