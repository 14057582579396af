"""Looks at what a run uses and no snapshot covers, which is built code and installed packages.

A check must not pass on code that was built from an older version of the source.
"""

from __future__ import annotations

import contextlib
import os
from binascii import crc32
from collections.abc import Iterable, Iterator

from gate import paths
from gate.workspace import bytecode, locate, system
from gate.workspace.files import names_in, read_bytes


def correct_times(root: str, changed: Iterable[str]) -> None:
    """Give a changed file the present time if it looks older, as make and cargo rebuild by time."""
    for location in _set_back(root, changed):
        with contextlib.suppress(OSError):
            os.utime(location)


def may_be_stale(root: str, changed: list[str]) -> bool:
    """Say whether a run that has just ended may have used a build older than these files."""
    return any(bytecode.is_stale(root, path) for path in changed) or any(_set_back(root, changed))


def changed_since(root: str, files: Iterable[str], moment: float) -> list[str]:
    """List the files that were written, moved or removed after a time, whatever they hold now."""
    found = []
    for path in files:
        with contextlib.suppress(FileNotFoundError):
            if system.lstat(f"{root}/{path}").st_ctime <= moment:
                continue
        found.append(path)
    return found


def _set_back(root: str, changed: Iterable[str]) -> Iterator[str]:
    for path in changed:
        location = f"{root}/{path}"
        with contextlib.suppress(OSError):
            status = system.lstat(location)
            if status.st_ctime - status.st_mtime > 0.5 and not system.is_link(location):
                yield location


def package_folders(search_path: str) -> list[str]:
    """List the folders of packages that belong to the programs on a PATH."""
    found = []
    for prefix in map(os.path.dirname, filter(os.path.isabs, search_path.split(os.pathsep))):
        pythons = [name for name in names_in(f"{prefix}/lib") if name.startswith("py")]
        found += [f"{prefix}/lib/{name}/site-packages" for name in pythons]
        found.append(f"{prefix}/Lib/site-packages")
        if os.path.basename(prefix) == "node_modules":
            found.append(prefix)
    return list(filter(os.path.isdir, dict.fromkeys(found)))


def stamp_of_packages(folders: list[str]) -> str:
    """Return a text that changes when a package is installed, removed or upgraded."""
    entries = []
    for folder in folders:
        for name in sorted(names_in(folder)):
            location = f"{folder}/{name}"
            # A run may add a cache to a Python package's own folder, or to a hidden one.
            may_hold_cache = name.startswith(".") or not folder.endswith("node_modules")
            if name.endswith(".dist-info") or not (may_hold_cache and os.path.isdir(location)):
                with contextlib.suppress(OSError):
                    entries.append((location, system.lstat(location).st_mtime_ns))
    return f"{crc32(ascii(entries).encode()):08x}"


def editable_installs(folders: list[str]) -> list[str]:
    """Return the text of each file that may send Python's imports to some folder of source."""
    return [
        os.fsdecode(read_bytes(f"{folder}/{name}") or b"")
        for folder in folders
        for name in names_in(folder)
        if name.endswith((".pth", ".egg-link")) or "editable" in name
    ]


def node_package(name: str, start: str) -> str:
    """Return the real folder from which Node loads a package for code in `start`, or ""."""
    places = (f"{folder}/node_modules/{name}" for folder in paths.ancestors(start))
    return next((locate.real(place) for place in places if os.path.exists(place)), "")
