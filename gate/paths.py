"""Paths as text. Rules see forward slashes, whichever way a path was spelt."""

from __future__ import annotations

import posixpath


def has_drive(path: str) -> bool:
    return path[1:2] == ":" and path[:1].isalpha()


def is_absolute(path: str) -> bool:
    return path.startswith("/") or has_drive(path)


def anchored(path: str, base: str) -> str:
    """`path` made absolute. It is read as a Windows path if `base` is one. `..` is kept."""
    if not has_drive(base):
        return posixpath.join(base, path)
    path = path.replace("\\", "/").removeprefix("//?/")
    if path[:1] == "/" and path[1:2].isalpha() and path[2:3] in ("/", ""):
        path = f"{path[1]}:{path[2:]}"  # Git Bash writes C:/x as /c/x
    if has_drive(path):
        return path[0].upper() + path[1:]
    return base[:2] + path if path.startswith("/") else f"{base}/{path}"


def normal(path: str) -> str:
    """An absolute path with `/` between its parts, and no `.` or `..`."""
    if has_drive(path):
        return posixpath.normpath(anchored(path, path))
    return posixpath.normpath("/" + path.lstrip("/"))


def below(path: str, folder: str, ignore_case: bool = False) -> str | None:
    """`path` relative to `folder`: "" for the folder itself, None for a path outside it."""
    prefix = folder.rstrip("/") + "/" if folder else ""
    start = f"{path}/"[: len(prefix)]
    if start == prefix or (ignore_case and start.lower() == prefix.lower()):
        return path[len(prefix) :]
    return None


def ancestors(path: str) -> list[str]:
    """An absolute path and each folder above it, nearest first."""
    found = [path]
    while (parent := posixpath.dirname(found[-1])) not in ("", found[-1]):
        found.append(parent)
    return found
