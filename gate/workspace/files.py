"""Reads and writes single files without hanging on odd ones or leaving half-written ones."""

from __future__ import annotations

import os
import stat

from gate.workspace.system import READ_FLAGS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

READ_LIMIT = 32 * 2**20


def read_bytes(path: str, limit: int = READ_LIMIT) -> bytes | None:
    """A regular file's content; None if it is missing, unreadable, special or over `limit`."""
    try:
        descriptor = os.open(path, READ_FLAGS)
    except (OSError, ValueError):
        return None
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode) or status.st_size > limit:
            return None
        return os.read(descriptor, status.st_size)
    finally:
        os.close(descriptor)


def write_atomically(path: str, data: bytes) -> None:
    """Replace a file's content in one step. Keeps its mode, and writes through a symlink."""
    if os.path.islink(path):
        path = os.path.realpath(path)
    temporary = f"{path}.{os.getpid()}.tmp"
    try:
        with open(temporary, "wb") as file:
            file.write(data)
        if os.path.exists(path):
            os.chmod(temporary, stat.S_IMODE(os.stat(path).st_mode))
        os.replace(temporary, path)
    except BaseException:
        remove(temporary)
        raise


def remove(path: str) -> None:
    try:
        os.unlink(path)
    except FileNotFoundError:
        return


def names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except (OSError, ValueError):
        return []


class RealDisk:
    """What shell analysis may ask about files."""

    def kind(self, path: str) -> Literal["file", "folder"] | None:
        if os.path.isdir(path):
            return "folder"
        return "file" if os.path.lexists(path) else None

    def names(self, folder: str) -> list[str]:
        return names_in(folder)
