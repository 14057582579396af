"""Linux and macOS. The comments here also say what each name promises on Windows."""

from __future__ import annotations

import os
import sys

from gate.errors import TooSlow

assert sys.platform != "win32"

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    from collections.abc import Callable, Mapping
    from typing import IO, TypeVar

    Result = TypeVar("Result")
else:
    # The `signal` wrapper builds three enums when imported, which every hook call would pay for.
    import _signal as signal

# Opening a named pipe must not wait for a writer.
READ_FLAGS = os.O_RDONLY | os.O_NONBLOCK
VENV_PROGRAMS = "bin"
# Whether adding or removing a file always changes the change time of its folder.
FOLDER_TIMES_ARE_RELIABLE = True
# Set in the environment of each group, so that a process which leaves the group can be found.
_GROUP_MARK = "GATE_RUN"

# In the result, `st_ctime` is the time of the last change, which `touch` cannot set back.
lstat = os.lstat
real_path = os.path.realpath
is_link = os.path.islink
# Whether the last part of a path may be a second name for a file, so that it must be resolved.
may_be_alias = os.path.islink
replace = os.replace
unlink = os.unlink


def user_home(environ: Mapping[str, str]) -> str:
    return environ.get("HOME") or os.path.expanduser("~")


def user_state_folder(environ: Mapping[str, str]) -> str:
    named = environ.get("XDG_STATE_HOME", "")
    return named if os.path.isabs(named) else os.path.join(user_home(environ), ".local", "state")


def use_utf8_file_names() -> None:
    """Read and print file names in UTF-8, as events spell them, whatever the locale says."""
    if sys.getfilesystemencoding() != "utf-8":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])


def lstat_each(folder: str, names: list[str]) -> list[os.stat_result]:
    """`folder` ends with `/`. Opening it spares the system from walking its path for each file."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        return [lstat(name, dir_fd=descriptor) for name in names]
    finally:
        os.close(descriptor)


def is_real_folder(entry: os.DirEntry[str]) -> bool:
    """Whether it is a folder, and not a link to one."""
    return entry.is_dir(follow_symlinks=False)


def make_link(source: str, location: str) -> None:
    """Make `location` lead to `source`, which may be relative to the folder of `location`."""
    os.symlink(source, location)


def patiently(action: Callable[[], Result], seconds: float = 0) -> Result:
    """Do something to a file, waiting while another program has it open. Only Windows must wait."""
    return action()


def wait_until_writable(path: str) -> None:
    """Wait as `patiently` does, before handing a file to a library that opens it itself."""


def try_lock(descriptor: int) -> bool:
    """Take an exclusive lock, which ends when the file is closed or the process dies."""
    import fcntl

    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def read_input(size: int) -> bytes:
    """Read from standard input in a way that a `TimeLimit` can interrupt."""
    return os.read(0, size)


def has_posix_shell() -> bool:
    """Whether a command given as one string is run by `sh`, and not by Windows's `cmd`."""
    return True


def in_parallel(
    function: Callable[[str], Result], keys: list[str], most_processes: int
) -> dict[str, Result]:
    """Return each key's result, which must be plain data. `function` must change nothing."""
    count = min(most_processes, os.cpu_count() or 1, 8)
    if count < 2:
        return {key: function(key) for key in keys}
    from gate.workspace.system.forks import share_out

    return share_out(function, keys, count)


def is_running(pid: int) -> bool | None:
    """Say whether there is such a process, or return None if this system cannot tell."""
    try:
        os.kill(pid, 0)
    except (ProcessLookupError, OverflowError):
        return False
    except PermissionError:
        return True
    return True


def detached_since(moment: float, folders: list[str]) -> dict[int, dict[str, str]]:
    """Find the processes that have started in these folders since a time, and outlived a parent.

    Each comes with its environment. Only Linux can tell.
    """
    if sys.platform != "linux":
        return {}
    from gate.workspace.system.linux import detached_since

    return detached_since(moment, folders)


class _PosixProcessGroup:
    """A running command and all the processes that it starts. Raises OSError if it cannot start."""

    def __init__(
        self,
        command: str | list[str],
        cwd: str,
        env: Mapping[str, str],
        streams: tuple[IO[bytes], IO[bytes], IO[bytes]],
    ) -> None:
        import subprocess

        self._mark = os.urandom(12).hex()
        stdin, stdout, stderr = streams
        self.leader = subprocess.Popen(
            ["/bin/sh", "-c", command] if isinstance(command, str) else command,
            cwd=cwd,
            env={**env, _GROUP_MARK: self._mark},
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )

    def ask_to_stop(self) -> None:
        self._send(signal.SIGTERM, daemons_too=True)

    def kill(self, *, daemons_too: bool) -> None:
        """A daemon is a process that left the group on purpose. Only Linux can find those."""
        self._send(signal.SIGKILL, daemons_too=daemons_too)
        self.leader.wait()

    def _send(self, number: int, *, daemons_too: bool) -> None:
        targets = [-self.leader.pid]
        if daemons_too and sys.platform == "linux":
            targets += self._marked_processes()
        for target in targets:
            try:
                os.kill(target, number)
            except (ProcessLookupError, PermissionError):
                continue

    def _marked_processes(self) -> list[int]:
        marked = []
        for name in filter(str.isdigit, os.listdir("/proc")):
            try:
                with open(f"/proc/{name}/environ", "rb") as file:
                    if self._mark.encode() in file.read():
                        marked.append(int(name))
            except OSError:
                continue
        return marked


def raise_on_termination(error: BaseException) -> None:
    """Turn a request to end into an exception, so that checks are stopped and the user is told."""

    def stop(*_: object) -> None:
        ignore_termination()
        raise error

    signal.signal(signal.SIGTERM, stop)


def ignore_termination() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)


class _PosixTimeLimit:
    """Raises `TooSlow` inside the block when the time is up, even in a regular expression."""

    def __init__(self, seconds: float, what: str) -> None:
        self.seconds, self.what = seconds, what

    def _expire(self, *_: object) -> None:
        raise TooSlow(f"{self.what} took more than {self.seconds:g} s")

    def __enter__(self) -> None:
        self._previous = signal.signal(signal.SIGALRM, self._expire)
        signal.setitimer(signal.ITIMER_REAL, self.seconds)

    def __exit__(self, *_: object) -> None:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, self._previous)


ProcessGroup = _PosixProcessGroup
TimeLimit = _PosixTimeLimit
