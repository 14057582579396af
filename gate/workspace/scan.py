"""Takes a snapshot of a tree by content, and reads only the files that may have changed.

A file is read again when its size, inode or change time differs. `touch` cannot set a change time.
"""

from __future__ import annotations

import json
import os
import stat
import time
from operator import attrgetter

from gate.record import Record
from gate.workspace import snapshots, system, walk
from gate.workspace.files import read_bytes
from gate.workspace.store import EXECUTABLE, LINK, id_of
from gate.workspace.system import FOLDER_TIMES_ARE_RELIABLE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection
    from typing import Any

    from gate.workspace.state import State
    from gate.workspace.store import Store

# This stamp matches nothing. A file gets it if it changed so recently that a second change could
# still have the same time.
UNSURE = 0
_SECOND = 10**9
_FINE_TICK, _COARSE_TICK = _SECOND // 20, 2 * _SECOND
# Starting another process saves time only if it gets at least this many files.
_FILES_A_PROCESS = 5000
_stamped_fields = attrgetter("st_ctime_ns", "st_mtime_ns", "st_size", "st_ino")
# A folder's row holds its own stamp, the names of its files, the names of its folders, one stamp
# for all of its files, and its snapshot. It stays the list that is stored, since a large project
# has thousands of rows.
_STAMP, _FILES, _FOLDERS, _STAMP_OF_FILES, _SNAPSHOT = range(5)


class ScanScope(Record):
    """Says which files a scan covers."""

    name: str
    key: str  # It differs whenever the functions below would answer differently.
    covers: Callable[[str], bool]
    # Given a file's path, id and content, this says whether to store the content.
    keeps: Callable[[str, str, bytes], bool]
    is_work: Callable[[str], bool]
    # A larger file is not read. Its size and change time stand for its content.
    size_limit: int
    work_basis: str = ""  # It differs whenever `is_work` may have come to say yes.
    linked_folders: Collection[str] = ()  # These links are scanned as if they were folders.


def list_files(root: str) -> list[str]:
    """List the files that are part of the work, relative to the root."""
    from gate.workspace.repository.git import tracks_files_in

    found, prefixes = [], [""]
    while prefixes:
        prefix = prefixes.pop()
        files, folders, _ = walk.entries(root, prefix, lambda name: tracks_files_in(root, name))
        found += [prefix + name for name in files]
        prefixes += [f"{prefix}{name}/" for name in folders]
    return sorted(found)


def stamp_of(path: str, now: int) -> int | None:
    """Return a number that changes whenever the file does, or None if there is no such file."""
    try:
        status = system.lstat(path)
    except OSError:
        return None
    return _stamp(_stamped_fields(status), now)


def _stamp(fields: tuple[int, ...], now: int) -> int:
    changed_at, _, _, _ = fields
    tick = _FINE_TICK if changed_at % _SECOND else _COARSE_TICK
    return UNSURE if now - changed_at < tick else hash(fields)


def stamps_in(folder: str, names: list[str], now: int) -> tuple[int, ...]:
    """Do what `stamp_of` does for a folder's files. In a large project, a scan's time goes here."""
    try:
        found = list(map(_stamped_fields, system.lstat_each(folder, names)))
    except OSError:
        return tuple(stamp_of(folder + name, now) or UNSURE for name in names)
    last_change, _, _, _ = max(found)
    if now - last_change >= _COARSE_TICK:
        return tuple(map(hash, found))
    return tuple(_stamp(fields, now) for fields in found)


def _stamps_key(scope_name: str, prefix: str) -> bytes:
    return os.fsencode(f"{scope_name}:{prefix}")


def remembered(state: State, scope_name: str) -> tuple[str, list[bytes]]:
    """Return the snapshot of a scope's last scan, and the keys of its stamps in the store."""
    cache = state.read(f"scan-{scope_name}")
    folders = cache["folders"] if cache else {}
    snapshot = folders[""][_SNAPSHOT] if "" in folders else snapshots.EMPTY
    return snapshot, [_stamps_key(scope_name, prefix) for prefix in folders]


class Scanner:
    """Scans one tree. Hold the state's lock while calling `snapshot`."""

    def __init__(self, root: str, state: State, store: Store, scope: ScanScope) -> None:
        self.root, self.state, self.store, self.scope = root, state, store, scope
        self.now = time.time_ns()
        cache = state.read(f"scan-{scope.name}")
        self.is_new = not cache or cache["key"] != scope.key
        self.known: dict[str, list[Any]] = {} if self.is_new else cache["folders"]
        self.is_work: dict[str, bool] = {} if self.is_new else cache["is_work"]
        # This holds the names of the links in each folder that has any.
        self._links: dict[str, list[str]] = {} if self.is_new else cache.get("links", {})
        self._must_save = not self.is_new and cache["work_basis"] != scope.work_basis
        self._stamps: dict[str, tuple[int, ...]] = {}
        if self._must_save:
            self._reconsider_output()

    def _reconsider_output(self) -> None:
        """A folder that was taken for output may have become work. Then it is listed again."""
        for folder, is_work in list(self.is_work.items()):
            if not is_work and self.scope.is_work(folder):
                self.is_work[folder] = True
                parent = folder[: folder.rfind("/") + 1]
                for prefix in {parent, f"{folder}/"} & self.known.keys():
                    self.known[prefix][_STAMP] = UNSURE

    @property
    def last_snapshot(self) -> str:
        return str(self.known[""][_SNAPSHOT])

    def snapshot(self) -> str:
        folders: dict[str, list[Any]] = {}
        self._stamp_known_files()
        prefixes = [""]
        for prefix in prefixes:
            folders[prefix] = row = self._look_at(prefix)
            if row[_FOLDERS]:
                prefixes += [f"{prefix}{name}/" for name in row[_FOLDERS].split("/")]
        stale: set[str] = set()
        for prefix in reversed(prefixes):
            row, known = folders[prefix], self.known.get(prefix)
            is_settled = row[_STAMP_OF_FILES] != UNSURE and prefix not in stale
            if known and is_settled and known[_FILES:_SNAPSHOT] == row[_FILES:_SNAPSHOT]:
                row.append(known[_SNAPSHOT])
                continue
            subfolders = [f"{name}/" for name in _split(row[_FOLDERS])]
            below = {name: folders[prefix + name][_SNAPSHOT] for name in subfolders}
            listing = self._digests(prefix, _split(row[_FILES])) if row[_FILES] else {}
            listing.update((name, snapshot) for name, snapshot in below.items() if snapshot)
            row.append(snapshots.save(self.store, listing))
            if not known or known[_SNAPSHOT] != row[_SNAPSHOT]:
                stale.add(prefix[: prefix.rfind("/", 0, -1) + 1])
        self.store.commit()
        if folders != self.known or self._must_save:
            cache = {"key": self.scope.key, "folders": folders, "is_work": self.is_work}
            self._links = {key: names for key, names in self._links.items() if key in folders}
            cache |= {"work_basis": self.scope.work_basis, "links": self._links}
            self.state.write(f"scan-{self.scope.name}", cache)
        self.known = folders
        return self.last_snapshot

    def paths(self) -> list[str]:
        """List the files of the last snapshot."""
        return [prefix + name for prefix, row in self.known.items() for name in _split(row[_FILES])]

    def _stamp_known_files(self) -> None:
        """Most folders list the same files as last time, so their stamps can be taken at once."""
        listed = {prefix: row[_FILES] for prefix, row in self.known.items() if row[_FILES]}
        count = sum(names.count("/") + 1 for names in listed.values())

        def stamps(prefix: str) -> tuple[int, ...]:
            return stamps_in(f"{self.root}/{prefix}", _split(listed[prefix]), self.now)

        self._stamps = system.in_parallel(stamps, list(listed), count // _FILES_A_PROCESS)

    def links(self) -> list[str]:
        """List the links that the last snapshot came across, whether or not it covers them."""
        return [prefix + name for prefix, names in self._links.items() for name in names]

    def _look_at(self, prefix: str) -> list[Any]:
        location, now = f"{self.root}/{prefix}", self.now
        stamp = stamp_of(location, now) if FOLDER_TIMES_ARE_RELIABLE else UNSURE
        known = self.known.get(prefix)
        if known and stamp and known[_STAMP] == stamp:
            files, folders = known[_FILES], known[_FOLDERS]
        else:
            names, below, links = walk.entries(self.root, prefix, self._decide_on_output)
            self._must_save |= links != self._links.pop(prefix, [])
            if links:
                self._links[prefix] = links
                below += [name for name in links if prefix + name in self.scope.linked_folders]
                names = [name for name in names if name not in below]
            files = "/".join(name for name in names if self.scope.covers(prefix + name))
            folders = "/".join(below)
        if not files or not known or files != known[_FILES]:
            self._stamps[prefix] = stamps_in(location, _split(files), now) if files else ()
        stamps = self._stamps[prefix]
        return [stamp, files, folders, UNSURE if UNSURE in stamps else hash(stamps)]

    def _decide_on_output(self, folder: str) -> bool:
        if folder not in self.is_work:
            self.is_work[folder] = self.scope.is_work(folder)
        return self.is_work[folder]

    def _digests(self, prefix: str, names: list[str]) -> dict[str, str]:
        key = _stamps_key(self.scope.name, prefix)
        known = json.loads(self.store.stamps(key) or b"{}") if prefix in self.known else {}
        current = {}
        for name, stamp in zip(names, self._stamps[prefix], strict=True):
            known_stamp, known_digest = known.get(name, (UNSURE, ""))
            if stamp and stamp == known_stamp:
                current[name] = known[name]
            elif digest := self._read(prefix + name, known_digest):
                current[name] = [stamp, digest]
        if current != known:
            self.store.put_stamps(key, json.dumps(current).encode())
        return {name: digest for name, (_, digest) in current.items()}

    def _read(self, path: str, known_digest: str) -> str | None:
        location = f"{self.root}/{path}"
        try:
            status = system.lstat(location)
            if stat.S_ISLNK(status.st_mode):
                return self.store.put(os.fsencode(os.readlink(location))) + LINK
        except OSError:
            return None
        if not stat.S_ISREG(status.st_mode):
            return "special"
        data = read_bytes(location, self.scope.size_limit)
        if data is None:
            return f"unread:{status.st_size}:{status.st_ctime_ns}"
        content_id = id_of(data)
        # Deciding whether to keep a file may start git, so it is not done twice for one content.
        if not known_digest.startswith(content_id) and self.scope.keeps(path, content_id, data):
            self.store.put_file(path, data, status.st_mode, content_id)
        return content_id + (EXECUTABLE if status.st_mode & stat.S_IXUSR else "")


def _split(names: str) -> list[str]:
    return names.split("/") if names else []
