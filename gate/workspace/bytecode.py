"""Looks at the bytecode that Python keeps beside its source, and trusts by size and time."""

from __future__ import annotations

import contextlib
import os
import struct
from collections.abc import Iterable

from gate.workspace import system
from gate.workspace.files import names_in, read_bytes

# Python compares bytecode with this flag with no source at all.
_UNCHECKED = b"\1"


def drop_doubtful(root: str, files: Iterable[str], vouched_until: float) -> None:
    """Delete each .pyc file that may not match its source.

    Python compares only the source's size and time, and an edit can leave both the same. So a .pyc
    is kept only if it is newer than its source and was already there at the time `vouched_until`.
    """
    for folder in {os.path.dirname(f"{root}/{path}") for path in files if path.endswith(".py")}:
        for name in names_in(f"{folder}/__pycache__"):
            cached, source = f"{folder}/__pycache__/{name}", f"{folder}/{name.partition('.')[0]}.py"
            with contextlib.suppress(OSError):
                changed_at = system.lstat(system.real_path(source)).st_ctime
                is_sound = changed_at < system.lstat(cached).st_ctime <= vouched_until
                if name.endswith(".pyc") and not is_sound:
                    system.unlink(cached)


def is_stale(root: str, path: str) -> bool:
    """Whether Python would use bytecode of the file's that is no newer than the file is."""
    if not path.endswith(".py"):
        return False
    folder, name = os.path.split(f"{root}/{path}")
    for cached in names_in(f"{folder}/__pycache__"):
        if cached.partition(".")[0] != name.partition(".")[0]:
            continue
        with contextlib.suppress(OSError):
            location, source = f"{folder}/__pycache__/{cached}", os.stat(f"{root}/{path}")
            head = (read_bytes(location) or b"")[4:16]
            is_used = head == struct.pack("<3L", 0, int(source.st_mtime) % 2**32, source.st_size)
            is_older = system.lstat(location).st_ctime <= system.lstat(f"{root}/{path}").st_ctime
            if head[:1] == _UNCHECKED or (is_used and is_older):
                return True
    return False
