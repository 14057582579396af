"""Stores and compares snapshots, which record the content of every file in a folder.

A snapshot is the id of a stored listing. The listing maps each file's name to its digest, and each
subfolder's name, with `/` after it, to that subfolder's snapshot.
"""

from __future__ import annotations

import json

from gate import paths
from gate.errors import StateDamaged

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from gate.workspace.store import Store

    # This maps a path to its digests before and after. None means that there is no such file.
    Changes = dict[str, tuple[str | None, str | None]]

EMPTY = ""


def save(store: Store, listing: Mapping[str, str]) -> str:
    return store.put(json.dumps(listing, sort_keys=True).encode()) if listing else EMPTY


def listing_of(store: Store, snapshot: str | None) -> dict[str, str]:
    if not snapshot:
        return {}
    data = store.get(snapshot)
    if data is None:
        raise StateDamaged(f"a snapshot is missing from {store.path}")
    listing: dict[str, str] = json.loads(data)
    return listing


def changes(store: Store, old: str, new: str) -> Changes:
    found: Changes = {}
    folders = [("", old, new)] if old != new else []
    while folders:
        prefix, old, new = folders.pop()
        before, after = listing_of(store, old), listing_of(store, new)
        _follow_respelt_names(before, after)
        for name in before.keys() | after.keys():
            if before.get(name) == after.get(name):
                continue
            if name.endswith("/"):
                folders.append((prefix + name, before.get(name, EMPTY), after.get(name, EMPTY)))
            else:
                found[prefix + name] = (before.get(name), after.get(name))
    return dict(sorted(found.items()))


def _follow_respelt_names(before: dict[str, str], after: dict[str, str]) -> None:
    """A file is the same one after a program has saved it with its accents spelt another way."""
    new = {paths.composed(name): name for name in after.keys() - before.keys()}
    if not new:
        return
    for name in before.keys() - after.keys():
        if paths.composed(name) in new:
            before[new[paths.composed(name)]] = before.pop(name)


def files_in(store: Store, snapshot: str) -> dict[str, str]:
    return {path: digest for path, (_, digest) in changes(store, EMPTY, snapshot).items() if digest}


def with_files(store: Store, snapshot: str, files: Mapping[str, str | None]) -> str:
    """Return a new snapshot in which `files` are replaced, or removed if their digest is None."""
    listing: dict[str, str | None] = dict(listing_of(store, snapshot))
    deeper: dict[str, dict[str, str | None]] = {}
    for path, digest in files.items():
        name, slash, rest = path.partition("/")
        if slash:
            deeper.setdefault(f"{name}/", {})[rest] = digest
        else:
            listing[name] = digest
    for name, below in deeper.items():
        listing[name] = with_files(store, listing.get(name) or EMPTY, below)
    return save(store, {name: digest for name, digest in listing.items() if digest})


def reachable(store: Store, roots: Iterable[str]) -> tuple[set[str], set[tuple[str, str]]]:
    """Return the listings that make up these snapshots, and each file with each of its digests.

    A listing that is missing is skipped.
    """
    seen: set[tuple[str, str]] = set()
    files: set[tuple[str, str]] = set()
    waiting = [("", root) for root in roots]
    while waiting:
        prefix, snapshot = waiting.pop()
        if snapshot and (prefix, snapshot) not in seen:
            seen.add((prefix, snapshot))
            for name, digest in json.loads(store.get(snapshot) or b"{}").items():
                if name.endswith("/"):
                    waiting.append((prefix + name, digest))
                else:
                    files.add((prefix + name, digest))
    return {snapshot for _, snapshot in seen}, files
