"""Compares a commit with the working tree or with another tree, using none of gate's state."""

from __future__ import annotations

import os

from gate.changes import FileChange
from gate.workspace import system, walk
from gate.workspace.files import READ_LIMIT, read_bytes
from gate.workspace.repository import git
from gate.workspace.store import id_of

# This stands for a file that is too large or unreadable. It looks binary, so no change to it is
# classed as harmless.
_UNREAD = b"\0unread"
_ABSENT = "000000"


class Differences:
    """Lists the changed files, and reads any file as it was in the commit or as it is now.

    With `end`, which is the id of a commit or a tree, "now" is that and not the working tree.
    """

    def __init__(self, root: str, commit: str, end: str = "") -> None:
        self.root, self.commit, self.end = root, commit, end
        self._paths: list[str] | None = None
        self._new: list[str] = []
        # These are the digests of the files for which the disk does not answer.
        self._in_git: dict[str, str]
        if end:
            self._in_git = git.files_at(root, end)
        else:
            self._in_git = git.outside_sparse_checkout(root)
            self._new = [path for path in self._list("--others") if not walk.is_cache(path)]
        old_ids = self._changed_ids()
        contents = git.contents(root, [id for id in old_ids.values() if id])
        self._before = {
            path: contents.get(id, _UNREAD) if id else None for path, id in old_ids.items()
        }
        self._before |= {path: None for path in self._new if path not in old_ids}
        found = (FileChange(p, old, self.read_now(p)) for p, old in sorted(self._before.items()))
        self.changes = [change for change in found if change.before != change.after]

    def _list(self, which: str) -> list[str]:
        output = git.require(self.root, "ls-files", "-z", which, "--exclude-standard")
        names = os.fsdecode(output).split("\0")
        return [name for name in names[:-1] if not name.endswith("/")]

    def _changed_ids(self) -> dict[str, str]:
        """Return each changed file's id in the commit, or "" if the commit lacks the file."""
        options = ("--raw", "-z", "--no-renames", "--no-abbrev", "--relative", "--no-ext-diff")
        sides = [self.commit, self.end] if self.end else [self.commit]
        output = git.require(self.root, "diff", *options, *sides, "--")
        fields = os.fsdecode(output).split("\0")[:-1]
        ids = {}
        for details, path in zip(fields[::2], fields[1::2], strict=True):
            old_mode, new_mode, old_id = details.lstrip(":").split()[:3]
            if git.SUBMODULE not in (old_mode, new_mode):
                ids[path] = "" if old_mode == _ABSENT else old_id
        return ids

    def paths(self) -> list[str]:
        if self._paths is None and self.end:
            self._paths = sorted(self._in_git)
        if self._paths is None:
            gone = {change.path for change in self.changes if change.after is None}
            self._paths = sorted({*self._list("--cached"), *self._new} - gone)
        return self._paths

    def read(self, path: str) -> bytes | None:
        return self._before[path] if path in self._before else self.read_now(path)

    def read_now(self, path: str) -> bytes | None:
        digest = self._in_git.get(path)
        if not digest:
            return None if self.end else self._on_disk(path)
        # Most files are on disk as they are in git, and reading one there starts no process.
        data = self._on_disk(path)
        if data is not None and digest.startswith(id_of(data)):
            return data
        data = git.content(self.root, digest)
        return _UNREAD if data is None or len(data) > READ_LIMIT else data

    def _on_disk(self, path: str) -> bytes | None:
        location = f"{self.root}/{path}"
        if system.is_link(location):
            return os.fsencode(os.readlink(location))
        data = read_bytes(location)
        return _UNREAD if data is None and os.path.isfile(location) else data
