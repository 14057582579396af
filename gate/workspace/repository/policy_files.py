"""Finds gate's own files in a commit or on disk, so that no branch is judged by its own rules."""

from __future__ import annotations

import os
from functools import cached_property

from gate import paths
from gate.workspace import locate
from gate.workspace.files import read_bytes
from gate.workspace.locate import is_gates_policy
from gate.workspace.repository import git


class PolicyFiles:
    """The files around the folder `start`, as `tree` has them. Every path is absolute.

    `tree` is the id of a commit or a tree, or "" for the disk. `flag` is the value of `--policy`.
    """

    def __init__(self, start: str, tree: str = "", flag: str | None = None) -> None:
        self.tree = tree
        self.roots = locate.possible_roots(start)
        self.top = self.roots[-1]
        self.named = ""
        if flag:
            self.named = paths.normal(paths.anchored(flag, locate.real(start)))
            self.roots = [locate.root_under(self.named, start)]
        self._contents: dict[str, bytes | None] = {}
        self._policies: dict[str, str | None] = {}

    def read(self, path: str) -> bytes | None:
        """Read a file, following links. One outside the repository comes from the disk."""
        if path not in self._contents:
            self._contents[path] = self._read(path)
        return self._contents[path]

    def _read(self, path: str) -> bytes | None:
        inside = paths.below(paths.normal(path), self.top)
        if inside is not None and self.tree:
            return git.content_at(self.top, self.tree, inside)
        if inside is not None and not os.path.lexists(path) and inside in self._not_on_disk:
            return git.content(self.top, self._not_on_disk[inside])
        return read_bytes(path)

    @cached_property
    def _not_on_disk(self) -> dict[str, str]:
        return git.outside_sparse_checkout(self.top)

    def policy_in(self, root: str) -> str | None:
        """Return the file that the hook would take for this folder's policy, whoever it is for."""
        if root not in self._policies:
            self._policies[root] = self._policy_in(root)
        return self._policies[root]

    def _policy_in(self, root: str) -> str | None:
        if self.named:
            return self.named if self.read(self.named) is not None else None
        names = locate.POLICY_NAMES
        if self.tree:
            # Most folders have no policy, and one call to git is enough to learn that.
            folder = f"{paths.below(root, self.top)}/".lstrip("/")
            wanted = [folder + name for name in (*names, ".claude")]
            options = ("--literal-pathspecs", "ls-tree", "-z", "--name-only")
            output = git.ask(self.top, *options, self.tree, "--", *wanted) or b""
            listed = {name.removeprefix(folder) for name in os.fsdecode(output).split("\0")[:-1]}
            if not listed:
                return None
        else:
            listed = {name for name in names if os.path.lexists(f"{root}/{name}")}
        for name in names:
            if name in listed or self.read(f"{root}/{name}") is not None:
                return f"{root}/{name}"
        return None

    def is_gates(self, path: str) -> bool:
        return path == self.named or is_gates_policy(self.read(path))

    def find(self) -> tuple[str, str] | None:
        """Return the nearest project's root and its policy. Other tools' files are passed over."""
        for root in self.roots:
            path = self.policy_in(root)
            if path and self.is_gates(path):
                return root, path
        return None

    def roots_touched_by(self, root: str, changed: list[str]) -> list[str]:
        """List the folders from `root` down whose policy may change with these files of `tree`."""
        if self.named:
            return [root]
        policies = list(changed)
        if any(path.endswith((".yaml", ".yml")) for path in changed):
            patterns = [f":(glob)**/{name}" for name in locate.POLICY_NAMES]
            options = ("grep", "-lz", "--no-full-name", "--no-color", "extends")
            output = git.ask(root, *options, self.tree, "--", *patterns) or b""
            extending = os.fsdecode(output).split("\0")[:-1]
            policies += [f"{root}/{name.removeprefix(f'{self.tree}:')}" for name in extending]
        found = {each for each in self.roots if paths.below(each, root) is not None}
        for path in policies:
            folder, _, name = path.rpartition("/")
            if name in locate.POLICY_NAMES:
                found.add(folder.removesuffix("/.claude"))
        return sorted(found)

    def is_linked(self, path: str) -> bool:
        """Whether a link on disk leads to the file, so that it can change under another name."""
        return locate.real(path) != path
