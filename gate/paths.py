"""Paths as text. Rules see forward slashes, whichever way a path was spelt."""

from __future__ import annotations

import posixpath


def has_drive(path: str) -> bool:
    r"""Whether it is an absolute Windows path, which starts with `C:` or with `\\server\share`."""
    return (path[1:2] == ":" and path[:1].isalpha()) or path.startswith("\\\\")


def is_absolute(path: str) -> bool:
    return path.startswith("/") or has_drive(path)


def anchored(path: str, base: str) -> str:
    """`path` made absolute. It is read as a Windows path if `base` is one. `..` is kept."""
    if not has_drive(base):
        return posixpath.join(base, path)
    (drive, rest), (base_drive, base_rest) = _split_drive(path, base), _split_drive(base, base)
    if not rest.startswith("/") and (not drive or (rest and drive == base_drive)):
        drive, rest = base_drive, f"{base_rest}/{rest}" if path != base else rest
    # Windows ignores the dots and spaces at the end of a name, and `::$DATA` after a file's name.
    rest = rest[: -len("::$DATA")] if rest.upper().endswith("::$DATA") else rest
    names = [name.rstrip(". ") or name for name in rest.split("/") if name]
    return "/".join([drive or base_drive, *names])


def _split_drive(path: str, base: str) -> tuple[str, str]:
    """A Windows path's drive or share, if it names one, and the rest with forward slashes."""
    import re

    spelt = re.sub(r"^//[?.]/(UNC/)?", lambda m: "//" if m[1] else "", path.replace("\\", "/"))
    # Besides `C:`, a drive is `/c` in Git Bash, `/cygdrive/c` in Cygwin, and `C$` as a share.
    letter = r"([a-z]):|(?:/cygdrive)?/([a-z])(?=/|$)|//(?:localhost|127\.0\.0\.1)/([a-z])\$(?=/|$)"
    if found := re.match(letter, spelt, re.I):
        return f"{(found[1] or found[2] or found[3]).upper()}:", spelt[found.end() :]
    # Text in a command often starts with `//`, and looking it up as a server would take seconds.
    may_be_share = "\\" in (path[:1], base[:1])
    if may_be_share and (found := re.match(r"//([^/]+)/([^/]+)", spelt)):
        return f"\\\\{found[1]}\\{found[2]}", spelt[found.end() :]
    return "", spelt


def normal(path: str) -> str:
    """An absolute path with `/` between its parts, and no `.` or `..`."""
    if has_drive(path):
        drive, _, rest = anchored(path, path).partition("/")
        return (drive + normal(f"/{rest}")).rstrip("/")
    return posixpath.normpath("/" + path.lstrip("/"))


def composed(path: str) -> str:
    """A name with an accent has two spellings. macOS may save either, and git then has this one."""
    if path.isascii():
        return path
    from unicodedata import normalize

    return normalize("NFC", path)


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


def joined(*parts: str) -> str:
    """A path within a project, whose root is the empty string."""
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path


def upwards(folder: str) -> list[str]:
    """A folder of a project and each one above it, as far as the root."""
    parts = folder.split("/") if folder else []
    if parts[:1] in ([""], [".."]):
        return [folder]
    return ["/".join(parts[:depth]) for depth in range(len(parts), -1, -1)]
