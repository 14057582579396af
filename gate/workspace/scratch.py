"""Makes temporary folders that are removed even if the process that made them is killed.

Such a folder may hold a copy of the project with its secrets. While it is in use, its maker holds
the lock on a marker file beside gate's state. A marker that nobody has locked marks a leftover.
"""

from __future__ import annotations

import os

from gate.workspace import locate
from gate.workspace.files import names_in, read_bytes, remove, remove_folder
from gate.workspace.system import try_lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

_MARKER = "scratch-"


class ScratchFolder:
    """`with ScratchFolder(environ) as folder:` makes an empty folder and later removes it."""

    def __init__(self, environ: Mapping[str, str] = os.environ) -> None:
        self._home = locate.state_home(environ)
        self._lock = -1

    def __enter__(self) -> str:
        import contextlib
        import tempfile

        self._folder = locate.real(tempfile.mkdtemp(prefix="gate-"))
        self._marker = f"{self._home}/{_MARKER}{os.path.basename(self._folder)}"
        # In a sandbox or in CI there may be no state to write to, and then no hook to clean up.
        with contextlib.suppress(OSError):
            self._lock = os.open(self._marker, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600)
            if try_lock(self._lock):
                os.write(self._lock, os.fsencode(self._folder))
        return self._folder

    def __exit__(self, *_: object) -> None:
        remove_folder(self._folder)
        if self._lock >= 0:
            os.close(self._lock)
            remove(self._marker)


def remove_leftovers(state_home: str) -> None:
    for name in names_in(state_home):
        if not name.startswith(f"{_MARKER}gate-"):
            continue
        marker = f"{state_home}/{name}"
        try:
            # An empty marker was made a moment ago, and its maker is about to lock it.
            if not os.path.getsize(marker):
                continue
            with open(marker, "r+b") as file:
                is_left = try_lock(file.fileno())
            folder = os.fsdecode(read_bytes(marker) or b"") if is_left else ""
            if _MARKER + os.path.basename(folder) == name:
                remove_folder(folder)
                remove(marker)
        except OSError:
            continue  # Another hook has just removed it.
