"""Keeps one tree's state as small versioned documents, each replaced atomically under a lock.

A document is two lines of JSON. The first holds its format version and checksum, and the second
holds its content.
"""

from __future__ import annotations

import binascii
import json
import os
import time

from gate.errors import GateError
from gate.workspace import locate, system
from gate.workspace.files import names_in, remove, write_atomically
from gate.workspace.system import patiently, try_lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

VERSION = 1
LOCK_SECONDS = 90
CALLS = "calls"  # the folder in which the runners of the agent's calls record
OWN_RUNS = "own-runs"  # the document that keeps those runs
_REPLACE_PATIENCE = 0.5
_OVERWRITTEN_SIZE = 2048


class State:
    """`with state:` holds the lock, and may be nested. Reading needs no lock."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._depth = 0
        self._lock = -1
        self._bodies: dict[str, bytes] = {}

    def path(self, name: str) -> str:
        return f"{self.folder}/{name}"

    def create(self) -> None:
        if not os.path.isdir(self.folder):
            os.makedirs(os.path.dirname(self.folder), mode=0o700, exist_ok=True)
            os.makedirs(self.folder, mode=0o700, exist_ok=True)

    def __enter__(self) -> None:
        if not self._depth:
            self.create()
            self._lock = patiently(
                lambda: os.open(self.path("lock"), os.O_RDWR | os.O_CREAT, 0o600)
            )
            try:
                self._wait_for_lock(self._lock)
            except GateError:
                os.close(self._lock)
                raise
        self._depth += 1

    def _wait_for_lock(self, descriptor: int) -> None:
        deadline = time.monotonic() + LOCK_SECONDS
        while not try_lock(descriptor):
            if time.monotonic() > deadline:
                raise GateError(f"another gate process keeps {self.folder} locked")
            time.sleep(0.005)

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if not self._depth:
            os.close(self._lock)

    def is_read_only(self) -> bool:
        """A client's sandbox may let the agent's commands read the state but not write it."""
        try:
            if os.path.isdir(self.folder):
                os.close(os.open(self.path("lock"), os.O_RDWR | os.O_CREAT, 0o600))
        except OSError:
            return True
        return False

    def copy_into(self, state_home: str) -> None:
        """Copy the documents and the store, without writing anything here."""
        import shutil

        target = State(f"{state_home}/{os.path.basename(self.folder)}")
        target.create()
        with open(self.path("lock"), "rb") as lock:
            self._wait_for_lock(lock.fileno())
            for name in names_in(self.folder):
                if name.endswith((".json", ".sqlite", ".sqlite-journal")):
                    shutil.copyfile(self.path(name), target.path(name))
                    status = os.stat(self.path(name))
                    os.utime(target.path(name), ns=(status.st_atime_ns, status.st_mtime_ns))

    def read(self, name: str) -> Any:
        """Return a document, or None. A damaged one is set aside, and the loss is noted."""
        path = self.path(f"{name}.json")
        self._bodies.pop(name, None)
        try:
            with patiently(lambda: open(path, "rb")) as file:
                head, _, body = file.read().partition(b"\n")
        except FileNotFoundError:
            return None
        try:
            header = json.loads(head)
            if header["version"] > VERSION:
                raise GateError(
                    f"the state in {self.folder} was written by a newer gate. Upgrade gate, or"
                    " delete that folder"
                )
            if header["checksum"] == binascii.crc32(body):
                self._bodies[name] = body
                return json.loads(body)
        except (ValueError, LookupError, TypeError):
            pass
        if not self._depth:
            # Another hook may be in the middle of writing it in place.
            with self:
                return self.read(name)
        self.set_aside(f"{name}.json")
        return None

    def write(self, name: str, document: object) -> None:
        body = json.dumps(document, separators=(",", ":")).encode()
        if self._bodies.get(name) != body:
            head = json.dumps({"version": VERSION, "checksum": binascii.crc32(body)}).encode()
            _write(self.path(f"{name}.json"), head + b"\n" + body)
            self._bodies[name] = body

    def overwrite(self, name: str, document: object) -> None:
        """Store a small document that changes on every call, and is only read under the lock.

        Replacing a file makes ext4 start writing it out, which takes a tenth of a hook's time. One
        write that always has the same size leaves no half of a document either.
        """
        body = json.dumps(document, separators=(",", ":")).encode().ljust(_OVERWRITTEN_SIZE)
        head = json.dumps({"version": VERSION, "checksum": binascii.crc32(body)}).encode()
        path, data = self.path(f"{name}.json"), head.ljust(63) + b"\n" + body
        if not os.path.exists(path) or os.path.getsize(path) != len(data):
            return _write(path, data)
        with patiently(lambda: open(path, "r+b", buffering=0)) as file:
            file.write(data)
        return None

    def set_aside(self, file_name: str) -> None:
        self.note_loss()
        try:
            patiently(
                lambda: system.replace(self.path(file_name), self.path(f"{file_name}.damaged"))
            )
        except FileNotFoundError:
            return

    def note_loss(self) -> None:
        self.mark("lost")

    def take_loss(self) -> bool:
        """Say whether state was lost since this was last asked."""
        lost = os.path.exists(self.path("lost"))
        remove(self.path("lost"))
        return lost

    def mark(self, name: str) -> None:
        """Record that something happened now, as the time of an empty file called `name`."""
        try:
            patiently(lambda: os.utime(self.path(name)))
        except FileNotFoundError:
            self.create()
            os.close(os.open(self.path(name), os.O_WRONLY | os.O_CREAT, 0o600))


def _write(path: str, data: bytes) -> None:
    try:
        write_atomically(path, data, _REPLACE_PATIENCE)
    except PermissionError:
        # Windows replaces no file that a program has open, but may still let it be written to.
        # If that is cut short, the checksum shows it.
        with patiently(lambda: open(path, "wb")) as file:
            file.write(data)


def last_fired(root: str, policy_flag: str | None, environ: Mapping[str, str]) -> dict[str, float]:
    """Return the time at which the hook last received each kind of event."""
    flag = policy_flag and locate.real(policy_flag)
    folder = locate.state_folder(locate.state_home(environ), locate.real(root), flag)
    return {
        name.removeprefix("fired-"): os.path.getmtime(f"{folder}/{name}")
        for name in names_in(folder)
        if name.startswith("fired-")
    }
