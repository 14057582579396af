"""Puts a stored version of a file back, having first saved whatever is in its way."""

from __future__ import annotations

import contextlib
import os
import shutil
import stat
import tempfile
import time

from gate import paths
from gate.engine.ledger import note, parts_of
from gate.errors import GateError
from gate.tracking.ownership.git_changes import merged
from gate.tracking.tree import UNAVAILABLE, Tree
from gate.workspace import locate, system
from gate.workspace.files import remove
from gate.workspace.store import EXECUTABLE, LINK, MODE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.engine.ledger import Digest, Held, Ledger


def without_own_parts(tree: Tree, path: str, held: Held, conversation: str) -> Digest:
    """Return a held file as other conversations have left it."""
    version = held.now
    for part in reversed(parts_of(held)):
        if part.conversation == conversation:
            is_clean, version = merged(tree, path, part.after, part.before, version)
            if not is_clean:
                raise GateError("another conversation has changed the same lines. Edit it instead")
    return version


def tell_of_unrecorded_restore(tree: Tree, before: Ledger, after: Ledger, began: float) -> None:
    """A sandbox may have kept `gate restore` from the state, and may discard the copy it saved."""
    restored = [
        path
        for path, held in before.held.items()
        if path not in after.held or after.held[path].now != held.now
    ]
    recorded = {
        path for n in after.notes if n.kind == "restored" and n.at > began for path in n.paths
    }
    restorer = Restorer(tree, tree.project.state.path("saved"))
    restored = [path for path in restored if path not in recorded]
    for path in restored:
        restorer.save_version(path, before.held[path].now)
    restorer.tell_user(restored)


class Restorer:
    """Restores files in one tree. It saves what it replaces in a new folder inside `saves`."""

    def __init__(self, tree: Tree, saves: str) -> None:
        self.tree, self._saves = tree, saves
        self.saved_in = ""

    def restore(self, path: str, digest: Digest) -> None:
        tree, location = self.tree, self.tree.location(path)
        if tree.coverage.is_hidden(path):
            raise GateError("it is secret, so gate keeps no copy of it and leaves it as it is")
        if tree.own_files.is_installed(path):
            raise GateError("it was installed with gate. Install gate again, or run `gate approve`")
        data = tree.content(digest)
        if data == UNAVAILABLE:
            why = "git ignores it, or it was too large, unreadable or not a file"
            raise GateError(f"gate has no copy of it: {why}")
        if path in tree.own_files:
            # The user may keep these behind links, and it is their content that gate records.
            location = os.path.realpath(location) if digest else location
        else:
            self._clear_the_way(path)
        if data is None or digest is None:
            self._set_aside(location, path)
            self._remove_empty_folders(path)
        else:
            self._replace(location, path, digest, data)

    def save_version(self, path: str, digest: Digest) -> None:
        """Save a version that is no longer on disk."""
        data = self.tree.content(digest)
        if data is not None and data != UNAVAILABLE:
            with open(self._place_to_save(path), "wb") as file:
                file.write(data)

    def tell_user(self, restored: list[str]) -> None:
        """What the agent undid may have been the user's edit, saved during one of its calls."""
        with self.tree.state:
            ledger = self.tree.ledger()
            note(ledger, "restored", restored, time.time(), self.saved_in)
            self.tree.save(ledger)

    def _replace(self, location: str, path: str, digest: str, data: bytes) -> None:
        """Write the new file beside the old one, so that a failure leaves the old one whole."""
        os.makedirs(os.path.dirname(location), exist_ok=True)
        # Scans pass over a name that ends with `~`, so a killed restore leaves no new change.
        temporary = f"{os.path.dirname(location)}/.gate-restore-{os.getpid()}~"
        try:
            if digest.endswith(LINK):
                system.make_link(os.fsdecode(data), temporary)
            else:
                self._write(temporary, data, self._mode(location, path, digest), digest)
            if os.path.isfile(location) and not system.is_link(location):
                shutil.copy2(location, self._place_to_save(path))
            else:
                self._set_aside(location, path)
            system.patiently(lambda: system.replace(temporary, location))
        finally:
            remove(temporary)

    def _mode(self, location: str, path: str, digest: str) -> int | None:
        """Return the mode that this version had, or else the mode of the file that it replaces."""
        if recorded := self.tree.store.fact(digest, MODE + path):
            return int(recorded)
        is_plain = os.path.isfile(location) and not system.is_link(location)
        return stat.S_IMODE(os.stat(location).st_mode) & 0o777 | 0o400 if is_plain else None

    def _write(self, location: str, data: bytes, mode: int | None, digest: str) -> None:
        # A private file must not be readable by others even while it is being written.
        first_mode = 0o666 if mode is None else 0o600
        with open(location, "xb", opener=lambda to, flags: os.open(to, flags, first_mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        mode = stat.S_IMODE(os.stat(location).st_mode) if mode is None else mode
        if digest.endswith(EXECUTABLE) != bool(mode & stat.S_IXUSR):
            mode = mode | (mode & 0o444) >> 2 if digest.endswith(EXECUTABLE) else mode & 0o666
        os.chmod(location, mode)

    def _clear_the_way(self, path: str) -> None:
        """Move aside a link or a file that the agent put where one of the file's folders was."""
        outward = self.tree.outward_links
        for folder in reversed(paths.ancestors(path)[1:]):
            location = self.tree.location(folder)
            is_users_link = folder in outward and locate.real(location) == outward[folder]
            if not is_users_link and (system.is_link(location) or os.path.isfile(location)):
                self._set_aside(location, folder)

    def _place_to_save(self, path: str) -> str:
        if not self.saved_in:
            os.makedirs(self._saves, mode=0o700, exist_ok=True)
            prefix = time.strftime("%Y%m%d-%H%M%S-")
            self.saved_in = tempfile.mkdtemp(prefix=prefix, dir=self._saves)
        if paths.has_drive(path):
            path = path.replace(":", "", 1)
        target = f"{self.saved_in}/{path.lstrip('/')}"
        os.makedirs(os.path.dirname(target), exist_ok=True)
        return target

    def _set_aside(self, location: str, path: str) -> None:
        if os.path.isdir(location) or system.is_link(location):
            shutil.move(location, self._place_to_save(path))
            return
        if os.path.isfile(location):
            shutil.copy2(location, self._place_to_save(path))
        remove(location)

    def _remove_empty_folders(self, path: str) -> None:
        if paths.is_absolute(path):
            return
        with contextlib.suppress(OSError):
            for folder in paths.ancestors(path)[1:-1]:
                if system.is_link(self.tree.location(folder)):
                    return
                os.rmdir(self.tree.location(folder))
