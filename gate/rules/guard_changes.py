"""Finds what a branch or a commit does to gate itself: a looser policy, or weaker hooks.

`gate diff` and `gate check --base` both ask here. An agent's turn does not, since an agent may not
change the policy at all.
"""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from typing import TYPE_CHECKING, Protocol

from gate import paths
from gate.changes import TestChange
from gate.clients import plugin, table
from gate.text import listing

if TYPE_CHECKING:
    from gate.changes import Level
    from gate.policy.load import Loaded
    from gate.policy.schema import Policy

POLICY, SETTINGS = "policy", "settings"


class RepositorySide(Protocol):
    """The repository before or after the changes. `workspace.policy_files` explains each method."""

    roots: list[str]
    top: str

    def read(self, path: str) -> bytes | None: ...
    def policy_in(self, root: str) -> str | None: ...
    def is_gates(self, path: str) -> bool: ...
    def roots_touched_by(self, root: str, changed: list[str]) -> list[str]: ...
    def is_linked(self, path: str) -> bool: ...


def guard_changes(
    root: str, changed: list[str], old: RepositorySide, new: RepositorySide
) -> list[TestChange]:
    """The paths in `changed`, like those in the result, are relative to `root`."""
    locations = [f"{root}/{path}" for path in changed]
    found = list(_in_settings(root, locations, old, new))
    for each in old.roots_touched_by(root, locations):
        found += _in_policy(each, locations, old, new)
    return [each.but(path=posixpath.relpath(f"/{each.path}", f"/{root}")) for each in found]


def _may_differ(path: str, changed: list[str], new: RepositorySide) -> bool:
    return new.is_linked(path) or not set(paths.ancestors(path)).isdisjoint(changed)


def _own_policy(side: RepositorySide, root: str) -> str | None:
    path = side.policy_in(root)
    return path if path and side.is_gates(path) else None


def _policy_over(side: RepositorySide, folder: str) -> str | None:
    for root in paths.ancestors(folder):
        if paths.below(root, side.top) is not None and (path := _own_policy(side, root)):
            return path
    return None


def _in_policy(
    root: str, changed: list[str], old: RepositorySide, new: RepositorySide
) -> Iterator[TestChange]:
    was, now = _own_policy(old, root), new.policy_in(root)
    if was != now and not any(_may_differ(path, changed, new) for path in (was, now) if path):
        return  # This is someone's own policy, which git ignores.
    if not was:
        if now and new.is_gates(now):
            yield from _in_new_policy(root, now, old, new)
        return
    if not now:
        yield TestChange("weaker", POLICY, was, 0, why="the policy is removed")
        return
    from gate.policy.load import load

    before = load(was, old.read)
    after = load(now, new.read)
    edited = [now] if now != was else []
    for path, data in after.sources.items():
        if before.sources.get(path, data) != data:
            edited.append(paths.normal(path))
    if edited and before.policy:
        yield from _compared(before.policy, after, edited)
    # A policy also looks broken in a commit if it extends a file that git does not track.
    elif mended := [path for path in edited if path in changed]:
        why = "the policy was broken before, so gate cannot tell whether it is looser"
        yield TestChange("changed", POLICY, mended[0], 0, why=why)


def _in_new_policy(
    root: str, path: str, old: RepositorySide, new: RepositorySide
) -> Iterator[TestChange]:
    from gate.policy.load import load

    if _policy_over(old, root):
        # It counts only for work that starts in its folder, so it may well be an example.
        level: Level = "weaker" if root in new.roots else "changed"
        why = "in its folder, this new policy takes the place of the one above"
        yield TestChange(level, POLICY, path, 0, why=why)
    elif not (loaded := load(path, new.read)).policy:
        yield _broken("changed", loaded, [path])
    else:
        yield TestChange("harmless", POLICY, path, 0, why="this is the first policy")


def _compared(before: Policy, after: Loaded, edited: list[str]) -> Iterator[TestChange]:
    from gate.policy.loosening import loosenings

    if not after.policy:
        yield _broken("weaker", after, edited)
        return
    # A file that no longer applies is one cause, however many rules went with it.
    dropped: dict[str, list[str]] = {}
    for each in loosenings(before, after.policy):
        if each.rule and each.rule.file not in after.sources and _is_enforced(each.key):
            dropped.setdefault(paths.normal(each.rule.file), []).append(each.key)
            continue
        path, line = edited[0], 0
        if each.rule and paths.normal(each.rule.file) in edited:
            path, line = paths.normal(each.rule.file), each.rule.line
        level: Level = "weaker" if _is_enforced(each.key) else "changed"
        yield TestChange(level, POLICY, path, line, each.key, each.before, each.after, each.why)
    for file, keys in dropped.items():
        why = f"{posixpath.basename(file)} no longer applies, which drops {listing(keys, 3)}"
        yield TestChange("weaker", POLICY, edited[0], 0, why=why)


def _is_enforced(key: str) -> bool:
    """A `context` rule is only text for the agent, so its loss is no more than worth a look."""
    return key.partition(".")[0] != "context"


def _broken(level: Level, loaded: Loaded, edited: list[str]) -> TestChange:
    first = loaded.diagnostics[0]
    why = f"the policy is broken: {first.advice()}"
    if paths.normal(first.file) in edited:
        return TestChange(level, POLICY, paths.normal(first.file), first.line, why=why)
    return TestChange(level, POLICY, edited[0], 0, why=why)


def _in_settings(
    root: str, changed: list[str], old: RepositorySide, new: RepositorySide
) -> Iterator[TestChange]:
    for client in table.WITH_SETTINGS:
        for name in client.files_in_project:
            folders = {
                path.removesuffix(f"/{name}") for path in changed if path.endswith(f"/{name}")
            }
            if _may_differ(f"{root}/{name}", changed, new):
                folders.add(root)
            for folder in sorted(folders):
                path = f"{folder}/{name}"
                why = table.weakening(client.name, path, old.read(path), new.read(path))
                if why and _ran_gate(client, folder, old):
                    yield TestChange("weaker", SETTINGS, path, 0, why=why)


def _ran_gate(client: table.Client, folder: str, old: RepositorySide) -> bool:
    """A project that never gave gate to this client is free to change the client's settings."""
    loaded = (client.name, *client.also_loads)
    # The default client may have gate as a plugin or from settings that are not committed.
    if table.DEFAULT.name in loaded and _own_policy(old, folder):
        return True
    for row in table.WITH_SETTINGS:
        if row.name in loaded:
            hooks = table.format_of(row)
            for name in row.files_in_project:
                settings = hooks.parse_or_empty(old.read(f"{folder}/{name}"), name)
                if hooks.entries(settings) or any(plugin.switches_in(settings).values()):
                    return True
    return False
