"""Runs a command under bubblewrap, so that old code can do no harm outside its copy."""

from __future__ import annotations

import contextlib
import os
import shutil
import subprocess
import sys

from gate import paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping

# Services listen here. A read-only socket can still be reached, so a run gets empty ones.
_PRIVATE = ("/tmp", "/var/tmp", "/run", "/var/run")
_ISOLATION = (
    *("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"),
    *("--unshare-all", "--cap-drop", "ALL", "--die-with-parent", "--new-session"),
)
_SEARCH_PATHS = ("PATH", "PYTHONPATH", "NODE_PATH")
_LINKED = ("python", "node", "go")
_FOLDERS = ("HOME", "GOROOT", "GOPATH", "GOMODCACHE")


def obstacle(environ: Mapping[str, str]) -> str:
    """Why nothing can be confined here, as a clause. It is "" if a command can be."""
    if sys.platform != "linux":
        return "bubblewrap, which confines the old code, runs only on Linux"
    if not (program := _bubblewrap(environ)):
        return "bubblewrap (`bwrap`), which confines the old code, is not installed"
    trial = subprocess.run(
        [program, *_ISOLATION, "/bin/sh", "-c", ":"], capture_output=True, text=True, check=False
    )
    return f"bubblewrap does not work here ({trial.stderr.strip()})" if trial.returncode else ""


def confined(
    command: str | list[str],
    env: Mapping[str, str],
    own_environ: Mapping[str, str],
    writable: Iterable[str],
    readable: Iterable[str],
) -> list[str]:
    """`env` is the command's, and `own_environ` is gate's, which the project has no say in."""
    named = (own_environ.get(name, "") for name in ("XDG_RUNTIME_DIR", "TMPDIR"))
    private = sorted({os.path.realpath(e) for e in (*_PRIVATE, *named) if os.path.isdir(e)} - {"/"})
    needed = {os.path.realpath(each) for each in (*readable, *_tools_of(env))}
    shown = sorted(
        each
        for each in needed - set(private)
        if os.path.exists(each) and any(paths.below(each, folder) for folder in private)
    )
    words = [_bubblewrap(own_environ), *_ISOLATION]
    words += [word for folder in private for word in ("--tmpfs", folder)]
    words += [word for folder in shown for word in ("--ro-bind", folder, folder)]
    for socket in _sockets():
        is_hidden = any(paths.below(socket, each) for each in (*private, "/dev", "/proc"))
        if not is_hidden or any(paths.below(socket, each) for each in shown):
            words += ["--ro-bind", os.devnull, socket]
    words += [word for folder in writable for word in ("--bind", folder, folder)]
    return [*words, "--", *(["/bin/sh", "-c", command] if isinstance(command, str) else command)]


def _bubblewrap(environ: Mapping[str, str]) -> str:
    return shutil.which("bwrap", path=environ.get("PATH", os.defpath)) or ""


def _tools_of(env: Mapping[str, str]) -> Iterator[str]:
    """The folders that a command's programs need, as they may lie in a temporary one."""
    yield from filter(None, map(env.get, _FOLDERS))
    for name in _SEARCH_PATHS:
        yield from filter(os.path.isabs, env.get(name, "").split(os.pathsep))
    # A program finds its libraries beside its own folder, also if it is reached through a link.
    for entry in filter(os.path.isabs, env.get("PATH", "").split(os.pathsep)):
        yield os.path.dirname(os.path.realpath(entry))
        for program in filter(os.path.exists, (f"{entry}/{name}" for name in _LINKED)):
            yield os.path.dirname(os.path.dirname(os.path.realpath(program)))


def _sockets() -> set[str]:
    """Every socket in the file system that some process has open."""
    found: set[str] = set()
    with contextlib.suppress(OSError), open("/proc/net/unix", "rb") as table:
        names = (line.rstrip(b"\n").split(None, 7)[-1] for line in table)
        found = {os.path.realpath(os.fsdecode(name)) for name in names if name.startswith(b"/")}
    return set(filter(os.path.exists, found))
