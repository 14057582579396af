"""Finds git checkouts by looking at their files, which is much quicker than starting git."""

from __future__ import annotations

import os

from gate import paths
from gate.record import Record
from gate.workspace.files import names_in, read_bytes
from gate.workspace.locate import real


class Checkout(Record):
    top: str
    git_folder: str
    common_folder: str  # All worktrees of one repository share this folder.


def _pointer(path: str) -> str:
    return os.fsdecode(read_bytes(path) or b"").removeprefix("gitdir:").strip()


def checkouts_above(path: str) -> list[Checkout]:
    """List the checkouts that hold `path`, innermost first."""
    found = []
    for top in paths.ancestors(path):
        git_folder = f"{top}/.git"
        if os.path.isdir(git_folder):
            found.append(Checkout(top, git_folder, git_folder))
        elif os.path.isfile(git_folder):
            git_folder = real(paths.anchored(_pointer(git_folder), top))
            common = real(paths.anchored(_pointer(f"{git_folder}/commondir"), git_folder))
            found.append(Checkout(top, git_folder, common))
    return found


def checkout_of(path: str) -> Checkout | None:
    return next(iter(checkouts_above(path)), None)


def tree_holding(path: str, root: str) -> str:
    """Return the project's root in the worktree that holds `path`, or `root` if none does."""
    home = checkout_of(root)
    if not home:
        return root
    for checkout in checkouts_above(path):
        if checkout.common_folder == home.common_folder:
            return paths.normal(f"{checkout.top}/{paths.below(root, home.top)}")
    return root


def is_worktree(root: str) -> bool:
    """Say whether the folder is in a worktree other than its repository's first."""
    checkout = checkout_of(root)
    return checkout is not None and checkout.git_folder != checkout.common_folder


def in_other_checkouts(root: str) -> list[str]:
    """Return the place of `root` in each of the other checkouts of its repository."""
    home = checkout_of(root)
    if not home:
        return []
    listed = f"{home.common_folder}/worktrees"
    dot_gits = [home.common_folder]
    for name in names_in(listed):
        folder = f"{listed}/{name}"
        dot_gits.append(real(paths.anchored(_pointer(f"{folder}/gitdir"), folder)))
    tops = [path.removesuffix("/.git") for path in dot_gits if path.endswith("/.git")]
    return [paths.normal(f"{top}/{paths.below(root, home.top)}") for top in tops if top != home.top]


def nested_checkout(root: str, path: str) -> str:
    """Return the folder of the innermost submodule or other repository that holds a file, or ""."""
    folder = "" if paths.is_absolute(path) else path.rpartition("/")[0]
    while folder and not os.path.lexists(f"{root}/{folder}/.git"):
        folder = folder.rpartition("/")[0]
    return folder
