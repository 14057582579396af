"""Looks at the installed packages of Python and Node, which no snapshot covers."""

from __future__ import annotations

import contextlib
import os
from binascii import crc32

from gate import paths
from gate.workspace import locate, system
from gate.workspace.files import names_in, read_bytes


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
