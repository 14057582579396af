"""Windows. `posix.py` says what each name is for, and this module says why Windows differs."""

from __future__ import annotations

import io
import os
import stat
import sys
import time

from gate.errors import GateError, TooSlow

assert sys.platform == "win32"

import _winapi  # noqa: E402
import msvcrt  # noqa: E402
import signal  # noqa: E402

from gate.workspace.system import windows_api  # noqa: E402

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import IO, TypeVar

    Result = TypeVar("Result")

READ_FLAGS = os.O_RDONLY | os.O_BINARY
VENV_PROGRAMS = "Scripts"
# Some file systems update a folder's time late, and others never do.
FOLDER_TIMES_ARE_RELIABLE = False
_PATIENCE_SECONDS = 20
_CREATE_SUSPENDED, _CREATE_NEW_PROCESS_GROUP = 0x4, 0x200


def user_home(environ: Mapping[str, str]) -> str:
    return environ.get("USERPROFILE") or os.path.expanduser("~")


def user_state_folder(environ: Mapping[str, str]) -> str:
    named = environ.get("LOCALAPPDATA", "")
    return named if os.path.isabs(named) else os.path.join(user_home(environ), ".local", "state")


def use_utf8_file_names() -> None:
    """Python would use the old code page for a pipe or a file."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)


def lstat(path: str) -> os.stat_result:
    """Python gives the time of creation as `st_ctime` here, and takes a junction for a folder.

    Where the file system keeps no change time, as on FAT, the file counts as changed just now.
    """
    status = os.lstat(path)
    changed = windows_api.change_time_ns(path) or time.time_ns()
    times = {name: getattr(status, name) for name in ("st_mtime", "st_mtime_ns")}
    times |= {"st_ctime": changed / 10**9, "st_ctime_ns": changed}
    is_junction = status.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT
    mode = stat.S_IFLNK if is_junction else status.st_mode
    return os.stat_result((mode, *status[1:9], changed // 10**9), times)


def lstat_each(folder: str, names: list[str]) -> list[os.stat_result]:
    return [lstat(folder + name) for name in names]


def real_path(path: str) -> str:
    # A bare `C:` would mean the current folder on that drive.
    resolved = os.path.realpath(f"{path}/" if path.endswith(":") else path)
    return windows_api.long_path(resolved) if "~" in resolved else resolved


def is_link(path: str) -> bool:
    """A junction is a link to a folder, although `os.path.islink` says no."""
    try:
        tag = os.lstat(path).st_reparse_tag
    except (OSError, ValueError):
        return False
    return tag in (stat.IO_REPARSE_TAG_SYMLINK, stat.IO_REPARSE_TAG_MOUNT_POINT)


def is_real_folder(entry: os.DirEntry[str]) -> bool:
    tag = entry.stat(follow_symlinks=False).st_reparse_tag
    return entry.is_dir(follow_symlinks=False) and tag != stat.IO_REPARSE_TAG_MOUNT_POINT


def may_be_alias(path: str) -> bool:
    """A file can also be reached by a short name, such as `TEST_C~1.PY`."""
    return "~" in os.path.basename(path) or is_link(path)


def make_link(source: str, location: str) -> None:
    """Most users lack the right to make a symlink. A junction or a copy needs no right."""
    import contextlib
    import shutil

    if os.path.lexists(location):
        raise FileExistsError(location)
    source = os.path.normpath(source)
    target = os.path.abspath(os.path.join(os.path.dirname(location), source))
    is_folder = os.path.isdir(target)
    with contextlib.suppress(OSError):
        os.symlink(source, location, is_folder)
    if os.path.lexists(location):
        return
    try:
        if is_folder:
            _winapi.CreateJunction(target, os.path.abspath(location))
        else:
            shutil.copy(target, location)
    except OSError as error:
        raise GateError(
            f"Windows does not let gate make a link to {target}. Turn on Developer Mode in"
            " Windows's settings, which gives the right to make links"
        ) from error


def patiently(action: Callable[[], Result], seconds: float = _PATIENCE_SECONDS) -> Result:
    """Windows refuses access to a file while a virus scanner, say, has it open."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return action()
        except PermissionError as error:
            # Opening a folder as a file gives the same error, and no wait would help.
            if time.monotonic() >= deadline or os.path.isdir(error.filename or ""):
                raise
        time.sleep(0.01)


def wait_until_writable(path: str) -> None:
    patiently(lambda: open(path, "ab").close())


def _make_writable(path: str) -> None:
    """Windows neither removes nor replaces a file that is marked read-only."""
    if os.path.isfile(path) and not os.access(path, os.W_OK):
        os.chmod(path, stat.S_IWRITE)


def replace(source: str, target: str) -> None:
    _make_writable(target)
    os.replace(source, target)


def unlink(path: str) -> None:
    _make_writable(path)
    os.unlink(path)


def try_lock(descriptor: int) -> bool:
    try:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
    except OSError:
        return False
    return True


def read_input(size: int) -> bytes:
    """Nothing interrupts a read that is waiting, so wait first until the pipe has something."""
    try:
        while not _winapi.PeekNamedPipe(msvcrt.get_osfhandle(0))[0]:
            time.sleep(0.001)
    except OSError:
        pass  # The writer has closed the pipe, or the input is a file.
    return os.read(0, size)


def _posix_shell() -> str | None:
    """Git for Windows keeps its shell beside `git`. A `bash` on PATH may be WSL's."""
    import shutil

    git_folder = os.path.dirname(os.path.dirname(shutil.which("git") or ""))
    beside_git = os.path.join(git_folder, "bin", "sh.exe")
    return beside_git if git_folder and os.path.isfile(beside_git) else shutil.which("sh")


def has_posix_shell() -> bool:
    return bool(_posix_shell())


def in_parallel(
    function: Callable[[str], Result], keys: list[str], most_processes: int
) -> dict[str, Result]:
    """Windows cannot fork, and a new Python would take longer to start than it saves."""
    return {key: function(key) for key in keys}


def _through_cmd(line: str) -> str:
    """With `/s`, cmd removes the outer quotes and reads the rest as if it had been typed."""
    if "\n" in line:
        advice = "Join its lines with &&, or install Git for Windows"
        raise OSError(0, f"it would run only the first line of this command. {advice}", "cmd")
    return f'"{os.environ.get("COMSPEC", "cmd.exe")}" /d /s /c "{line}"'


def _command_line(command: str | list[str], cwd: str, env: Mapping[str, str]) -> str | list[str]:
    import shutil

    if isinstance(command, str):
        shell = _posix_shell()
        return [shell, "-c", command] if shell else _through_cmd(command.strip())
    # Windows itself would look in gate's own PATH and folder, and for `.exe` files only.
    folder, name = os.path.split(command[0])
    program = shutil.which(name, path=os.path.join(cwd, folder) if folder else env.get("PATH"))
    if not program:
        raise FileNotFoundError(2, "No such file or directory", command[0])
    words = [os.path.abspath(program), *command[1:]]
    if not program.lower().endswith((".bat", ".cmd")):
        return words
    # cmd runs a script such as `npm.cmd`, and would take an `&` in a file's name for its own.
    return _through_cmd(" ".join('"' + word.replace('"', '""') + '"' for word in words))


def is_running(pid: int) -> bool | None:
    return None


def detached_since(moment: float, folders: list[str]) -> dict[int, dict[str, str]]:
    return {}


class _WindowsProcessGroup:
    def __init__(
        self,
        command: str | list[str],
        cwd: str,
        env: Mapping[str, str],
        streams: tuple[IO[bytes], IO[bytes], IO[bytes]],
    ) -> None:
        import subprocess

        self._job = windows_api.JobObject()
        stdin, stdout, stderr = streams
        self.leader = subprocess.Popen(
            _command_line(command, cwd, env),
            cwd=cwd,
            env=env,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            creationflags=_CREATE_SUSPENDED | _CREATE_NEW_PROCESS_GROUP,
        )
        try:
            self._job.add_and_resume(self.leader.pid)
        except BaseException:
            self.leader.kill()
            raise

    def ask_to_stop(self) -> None:
        """A hook has no console, and Windows has no other way to ask."""
        self._job.close()

    def kill(self, *, daemons_too: bool) -> None:
        """A job cannot tell a daemon from a process that was left behind, so both end."""
        self._job.close()
        self.leader.wait()


def raise_on_termination(error: BaseException) -> None:
    def stop(*_: object) -> None:
        ignore_termination()
        raise error

    signal.signal(signal.SIGBREAK, stop)


def ignore_termination() -> None:
    signal.signal(signal.SIGBREAK, signal.SIG_IGN)


class _WindowsTimeLimit:
    """Windows has no SIGALRM. It never sends SIGTERM, so that number is free to stand in."""

    def __init__(self, seconds: float, what: str) -> None:
        self.seconds, self.what = seconds, what

    def _expire(self, *_: object) -> None:
        raise TooSlow(f"{self.what} took more than {self.seconds:g} s")

    def __enter__(self) -> None:
        self._previous = signal.signal(signal.SIGTERM, self._expire)
        self._alarm = windows_api.Alarm(self.seconds, signal.SIGTERM)

    def __exit__(self, *_: object) -> None:
        self._alarm.cancel()
        signal.signal(signal.SIGTERM, self._previous)


ProcessGroup = _WindowsProcessGroup
TimeLimit = _WindowsTimeLimit
