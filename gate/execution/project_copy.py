"""Makes a temporary copy of a tree, for a run that must see other files or leave the real ones."""

from __future__ import annotations

import contextlib
import os
import shutil
from collections.abc import Iterator, Mapping

from gate import paths
from gate.errors import GateError
from gate.languages.roles import BUILD_FOLDERS
from gate.runners.table import may_be_run
from gate.text import one_line
from gate.tracking.tree import MB, UNAVAILABLE, Tree
from gate.workspace import locate, system, walk
from gate.workspace.files import names_in
from gate.workspace.scan import list_files
from gate.workspace.store import EXECUTABLE, LINK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.engine.ledger import Digest

# A few ignored files in a folder are local settings. More than this many bytes of them are data.
_MOST_IGNORED_BYTES = 1 * MB
# A larger node_modules would take too long to copy for each run, so its packages are linked.
MOST_PACKAGE_FILES, MOST_PACKAGE_BYTES = 10_000, 100 * MB
_PACKAGE_CACHES = (".cache", ".vite")


def make_copy(
    tree: Tree,
    target: str,
    versions: Mapping[str, Digest],
    extra: Mapping[str, str],
    *,
    with_secrets: bool = True,
) -> set[str]:
    """Copy the tree, with other `versions` of some files and with `extra` files from elsewhere.

    Returns the ignored data that was left out, as paths of files and of whole folders.
    """
    scanner, coverage = tree.scan_all().scanner, tree.coverage
    prefixes = list(scanner.known)
    data = _ignored_data(tree, [*scanner.paths(), *versions])
    # gate keeps no other version of a secret or an ignored file. The one on disk then serves,
    # unless it is code, which would bring the turn's faults into a copy of the turn's start.
    versions = {
        path: digest
        for path, digest in versions.items()
        if path not in data and not coverage.is_hidden(path)
        if may_be_run(path) or not (tree.ignored_as(path) and tree.content(digest) == UNAVAILABLE)
    }
    on_disk = [path for path in scanner.paths() if path not in versions and path not in data]
    packages, links = _dependencies(tree, prefixes)
    sources = {
        path: tree.location(path)
        for path in (*on_disk, *_built_files(tree, prefixes))
        if not (coverage.is_held_out(path) or (coverage.is_hidden(path) and not with_secrets))
    }
    os.makedirs(target, exist_ok=True)
    for path, digest in versions.items():
        if not digest or digest == "special":
            continue
        if digest.endswith(LINK):
            old_link = os.fsdecode(_content(tree, path, digest))
            links[path] = _link_in_copy(tree, target, path, old_link)
        else:
            with open(_place(target, path), "wb") as file:
                file.write(_content(tree, path, digest))
            os.chmod(file.name, 0o755 if digest.endswith(EXECUTABLE) else 0o644)
    for path, source in {**packages, **sources, **extra}.items():
        if system.is_link(source) and path not in extra:
            links[path] = _link_in_copy(tree, target, path, os.readlink(source))
        elif os.path.isfile(source):
            with contextlib.suppress(PermissionError, FileNotFoundError):
                shutil.copy(source, _place(target, path))
    # Links come last, so that nothing above is written through one into the real tree.
    for path, source in sorted(links.items(), reverse=True):
        with contextlib.suppress(FileExistsError):
            system.make_link(source, _place(target, path))
    return set(data.values())


def _ignored_data(tree: Tree, files: list[str]) -> dict[str, str]:
    """Map each ignored data file to the folder that is ignored as a whole, or else to itself."""
    data, loose = {}, dict[str, list[str]]()
    for path in dict.fromkeys(files):
        ignored = tree.ignored_as(path)
        folder, _, name = path.rpartition("/")
        is_program = may_be_run(path) and not name.endswith((".sql", ".ipynb"))
        if not ignored or is_program or name.startswith(".env"):
            continue
        if tree.coverage.is_protected(path) or set(BUILD_FOLDERS) & set(folder.split("/")):
            continue
        if ignored != path:
            data[path] = ignored.rstrip("/")
        elif os.path.isfile(tree.location(path)):
            loose.setdefault(folder, []).append(path)
    for listed in loose.values():
        room = _MOST_IGNORED_BYTES
        for size, path in sorted((os.path.getsize(tree.location(p)), p) for p in listed):
            room -= size
            if room < 0:
                data[path] = path
    return data


def _content(tree: Tree, path: str, digest: str) -> bytes:
    data = tree.content(digest)
    if data is None or data == UNAVAILABLE:
        raise GateError(f"gate has no copy of {one_line(path)} as it was")
    return data


def _place(target: str, path: str) -> str:
    location = f"{target}/{path}"
    os.makedirs(os.path.dirname(location), exist_ok=True)
    return location


def _link_in_copy(tree: Tree, target: str, path: str, link: str) -> str:
    """Return a link's target in the copy. A link into the tree must lead into the copy."""
    leads_to = paths.normal(paths.anchored(link, os.path.dirname(tree.location(path))))
    inside = paths.below(leads_to, tree.root)
    if inside is not None and not paths.is_absolute(link):
        return link
    inside = paths.below(locate.real(leads_to), tree.root) if inside is None else inside
    return leads_to if inside is None else f"{target}/{inside}"


def _built_files(tree: Tree, prefixes: list[str]) -> Iterator[str]:
    """Tests may need what was built. A compiler's own folder is large, and is rebuilt instead."""
    # Composer's packages find the project from their own place, so a link would not do for them.
    folders = {f"{prefix}{name}/" for prefix in prefixes for name in (*BUILD_FOLDERS, "vendor")}
    for folder in folders - set(prefixes):
        location = tree.location(folder[:-1])
        # CMake's build names the real project's files, and would test those.
        is_tied = os.path.exists(f"{location}/CMakeCache.txt")
        if os.path.isdir(location) and not system.is_link(location) and not is_tied:
            yield from (folder + path for path in list_files(location))


def _dependencies(tree: Tree, prefixes: list[str]) -> tuple[dict[str, str], dict[str, str]]:
    """Find what the scan leaves out and a run needs. Return what to copy and what to link to."""
    walked, copied, linked = set(prefixes), dict[str, str](), {}
    for prefix in prefixes:
        for name in names_in(tree.location(prefix)):
            path, location = prefix + name, tree.location(prefix + name)
            if name == "node_modules":
                files = _files_if_few(location, MOST_PACKAGE_FILES - len(copied))
                entries = list(_packages(location)) if files is None else files
                for entry in entries:
                    source = f"{location}/{entry}"
                    if os.path.isdir(source) and not system.is_link(source):
                        linked[f"{path}/{entry}"] = source
                    else:
                        copied[f"{path}/{entry}"] = source
            elif name in walk.DEPENDENCY_FOLDERS or (
                f"{path}/" in walked and os.path.exists(f"{location}/pyvenv.cfg")
            ):
                linked[path] = location
    return copied, linked


def _files_if_few(folder: str, most: int) -> list[str] | None:
    """List the files and links below node_modules, or return None if it is too large to copy."""
    found, size, prefixes = [], 0, [""]
    for prefix in prefixes:
        with contextlib.suppress(OSError), os.scandir(f"{folder}/{prefix}") as entries:
            for entry in entries:
                if not system.is_real_folder(entry):
                    found.append(prefix + entry.name)
                    size += entry.stat(follow_symlinks=False).st_size
                elif prefix or not entry.name.startswith(_PACKAGE_CACHES):
                    prefixes.append(f"{prefix}{entry.name}/")
        if len(found) > most or size > MOST_PACKAGE_BYTES:
            return None
    return found


def _packages(folder: str) -> Iterator[str]:
    """List packages one by one, so that caches and links to workspaces stay inside the copy."""
    for name in names_in(folder):
        if name.startswith("@"):
            yield from (f"{name}/{each}" for each in names_in(f"{folder}/{name}"))
        elif not name.startswith(_PACKAGE_CACHES):
            yield name
