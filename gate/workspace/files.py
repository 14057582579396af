"""Reads and writes single files. It never hangs on a pipe, or leaves a file half written."""

from __future__ import annotations

import os
import stat

from gate import paths
from gate.workspace import system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

READ_LIMIT = 32 * 2**20
# On Windows, an editor may lock a file for hours, so a read waits only as long as a virus scanner
# would need.
_READ_PATIENCE = 0.3


def read_bytes(
    path: str, limit: int = READ_LIMIT, patience: float = _READ_PATIENCE
) -> bytes | None:
    """Read a file. Return None if it is missing, unreadable, not a regular file or too large."""
    try:
        descriptor = system.patiently(lambda: os.open(path, system.READ_FLAGS), patience)
    except (OSError, ValueError):
        return None
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode) or status.st_size > limit:
            return None
        return os.read(descriptor, status.st_size)
    except PermissionError:
        return None  # On Windows, another program may have locked a part of the file.
    finally:
        os.close(descriptor)


def write_atomically(path: str, data: bytes, patience: float = 10) -> None:
    """Replace a file's content in one step, keeping its mode and writing through a symlink."""
    if system.is_link(path):
        path = os.path.realpath(path)
    temporary = f"{path}.{os.getpid()}.tmp"
    try:
        with open(temporary, "wb") as file:
            file.write(data)
        if os.path.exists(path):
            os.chmod(temporary, stat.S_IMODE(os.stat(path).st_mode))
        system.patiently(lambda: system.replace(temporary, path), patience)
    except BaseException:
        remove(temporary)
        raise


def remove(path: str) -> None:
    try:
        system.patiently(lambda: system.unlink(path))
    except FileNotFoundError:
        return


def remove_folder(folder: str) -> None:
    """Remove as much of a folder as possible, read-only files included, without following links."""
    import contextlib
    import shutil

    shutil.rmtree(folder, ignore_errors=True)  # noqa: TID251
    left = [] if system.is_link(folder) else names_in(folder)
    for name in left:
        with contextlib.suppress(OSError):
            path = f"{folder}/{name}"
            if os.path.isdir(path) and not system.is_link(path):
                os.chmod(path, stat.S_IRWXU)
                remove_folder(path)
            else:
                system.unlink(path)
    with contextlib.suppress(OSError):
        os.rmdir(folder)


def names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except (OSError, ValueError):
        return []


def spelling_on_disk(root: str, path: str, ignore_case: bool = False) -> str:
    """Return a path with the accents and the letter case that its names have on disk."""
    if path.isascii() and not ignore_case:
        return path

    def folded(name: str) -> str:
        return paths.composed(name.lower() if ignore_case else name)

    spelt = root
    for part in path.split("/"):
        names = names_in(spelt) if ignore_case or not part.isascii() else []
        alike = (name for name in names if folded(name) == folded(part))
        spelt += "/" + (part if part in names else next(alike, part))
    return spelt[len(root) + 1 :]


class RealDisk:
    """Answers the questions that the analysis of a shell command asks about files."""

    def kind(self, path: str) -> Literal["file", "folder"] | None:
        if os.path.isdir(path):
            return "folder"
        return "file" if os.path.lexists(path) else None

    def names(self, folder: str) -> list[str]:
        return names_in(folder)
