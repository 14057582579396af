"""The files as a command would find them: those on disk, as changed by the commands before it."""

from __future__ import annotations

import posixpath

from gate import paths
from gate.shell.analysis import Found, Read, Unknown, Write

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal

    from gate.shell.analysis import Disk
    from gate.shell.limits import Budget

    Kind = Literal["file", "folder"] | None
    Change = Literal["replace", "append", "edit", "delete", "revert"]

# How much a step may do. READS changes nothing. KEEPS may change something, such as git's index,
# but no file of a working tree. CHANGES may change any file.
READS, KEEPS, CHANGES = range(3)
_TEMPORARY = ("/tmp/", "/var/tmp/", "/private/tmp/")
_STREAMS = ("/dev/null", "/dev/std", "/dev/fd/", "/dev/tty", "/dev/zero")


def join(folder: str, name: str) -> str:
    return f"{folder.rstrip('/')}/{name}"


def normal(path: str) -> str:
    """Remove each `..` from the text of the path without following links, as `cd` does."""
    drive = path.partition("/")[0] if paths.has_drive(path) else ""
    return drive + posixpath.normpath(path[len(drive) :])


class ForeseenFiles:
    def __init__(self, disk: Disk, start: str, home: str, budget: Budget) -> None:
        self.disk, self.start, self.home, self.budget = disk, start, home, budget
        self.writes: list[Write] = []
        self.reads: list[Read] = []
        self.reach = READS
        self.changes = 0  # steps so far that may have changed a project's file
        self.is_foreseen = True  # False once a step may have made a folder that gate missed.
        self._kinds: dict[str, Kind] = {}

    def locate(self, word: str, cwd: str | None) -> str | None:
        if isinstance(word, Unknown) or not word or len(word) > 4096 or "\0" in word:
            return None
        on_windows = paths.has_drive(self.start)
        is_absolute = word[0] == "/" or (on_windows and (word[0] == "\\" or paths.has_drive(word)))
        if not is_absolute:
            if cwd is None or len(cwd) > 4096:
                return None
            word = join(cwd, word)
        # Git Bash has its own /tmp and /dev, which are on no drive.
        if on_windows and not f"{word}/".startswith(_TEMPORARY + _STREAMS):
            word = paths.anchored(word, cwd or self.start)
        first, *rest = word.split("/")
        return f"{first}/" + "/".join(name for name in rest if name not in ("", "."))

    def kind(self, path: str) -> Kind:
        key = normal(path)
        return self._kinds[key] if key in self._kinds else self.disk.kind(path)

    def names(self, folder: str) -> list[str]:
        names = sorted(self.disk.names(folder)) if self.kind(folder) == "folder" else []
        self.budget.listed += len(names) + 20
        return names

    def note(self, path: str, kind: Kind) -> None:
        self._kinds[normal(path)] = kind

    def may(self, reach: int) -> None:
        """Records a step whose effects are not all known."""
        if reach == CHANGES:
            self.is_foreseen = False
        self._reached(reach)

    def _reached(self, reach: int) -> None:
        self.reach = max(self.reach, reach)
        if reach == CHANGES:
            self.changes += 1

    def write(self, word: str, cwd: str | None, change: Change, *, deep: bool = False) -> None:
        """`deep` says that the program goes into folders. Without it, it fails on them."""
        self.budget.expand(50)
        path = self.locate(word, cwd)
        if path and path.startswith(_STREAMS):
            return
        self._reached(KEEPS if path and self._is_scratch(path) else CHANGES)
        if isinstance(word, Found):
            for root in word.roots:
                self.writes.append(Write(root, change, below=True, names=word.names))
        elif path:
            kind = self.kind(path)
            if kind != "folder":
                self.writes.append(Write(path, change))
            if kind != "file" and deep:
                self.writes.append(Write(path, change, below=True))
            if change == "delete" and (deep or kind == "file"):
                self.note(path, None)
            elif change in ("replace", "append") and not kind and not deep:
                self.note(path, "file")

    def read(
        self,
        word: str,
        cwd: str | None,
        *,
        deep: bool = False,
        git_run: int | None = None,
        **filters: Any,
    ) -> None:
        self.budget.expand(50)
        if isinstance(word, Found):
            self.reads += [Read(root, below=True, names=word.names) for root in word.roots]
        elif word != "-" and (path := self.locate(word, cwd)) and not path.startswith(_STREAMS):
            if self.kind(path) != "folder":
                self.reads.append(Read(path, git_run=git_run))
            elif deep:
                self.reads.append(Read(path, below=True, **filters))

    def top_of_repository(self, cwd: str | None) -> str | None:
        while cwd and not self.kind(join(cwd, ".git")):
            self.budget.expand(len(cwd))
            cwd = cwd.rpartition("/")[0]
        return cwd or None

    def _is_scratch(self, path: str) -> bool:
        """Whether the path is in the temporary folder, but not in a project that is kept there."""
        path = normal(path)
        for folder in _TEMPORARY:
            if path.startswith(folder):
                top = folder + path[len(folder) :].partition("/")[0]
                here = self.start + "/"
                return not here.startswith(top + "/") and not folder.startswith(here)
        return False
