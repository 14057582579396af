"""What can be learnt about a git checkout from its files, without starting git."""

from __future__ import annotations

import os
import re

from gate import paths
from gate.record import Record
from gate.workspace.files import read_bytes
from gate.workspace.locate import real


class Checkout(Record):
    top: str
    git_folder: str
    common_folder: str  # the same for all worktrees of one repository


class Step(Record):
    """One line of a reflog."""

    old: str
    new: str
    action: str  # such as "commit (amend)", "pull --ff-only" or "checkout"
    at: int

    @property
    def makes_commit(self) -> bool:
        return self.action.startswith(("commit", "revert", "am"))


def _pointer(path: str) -> str:
    return os.fsdecode(read_bytes(path) or b"").removeprefix("gitdir:").strip()


def checkouts_above(path: str) -> list[Checkout]:
    """The checkouts that hold `path`, innermost first."""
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
    """The project's root in whichever worktree of its repository holds `path`; else `root`."""
    home = checkout_of(root)
    for checkout in checkouts_above(path) if home else ():
        if home and checkout.common_folder == home.common_folder:
            return paths.normal(f"{checkout.top}/{paths.below(root, home.top)}")
    return root


def reflog_size(checkout: Checkout | None) -> int:
    try:
        return os.path.getsize(f"{checkout.git_folder}/logs/HEAD") if checkout else 0
    except OSError:
        return 0


def steps_since(checkout: Checkout, size: int) -> list[Step]:
    """What was added to the reflog after it had `size` bytes."""
    return steps_in((read_bytes(f"{checkout.git_folder}/logs/HEAD") or b"")[size:])


def steps_in(reflog: bytes) -> list[Step]:
    steps = []
    for line in reflog.splitlines():
        commits, _, message = line.decode(errors="replace").partition("\t")
        if found := re.fullmatch(r"([0-9a-f]{40,}) ([0-9a-f]{40,}) .* (\d+) \S+", commits):
            steps.append(Step(found[1], found[2], message.partition(":")[0], int(found[3])))
    return steps


def unfinished(checkout: Checkout) -> list[tuple[str, str]]:
    """What a merge, cherry-pick or rebase was bringing in when it stopped at a conflict.

    Each is the revisions before and after. An empty first one stands for the merge base.
    """
    spans = []
    for name in ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD"):
        commit = _pointer(f"{checkout.git_folder}/{name}").partition("\n")[0]
        # git leaves REBASE_HEAD behind when a rebase is over.
        is_over = name == "REBASE_HEAD" and not os.path.isdir(f"{checkout.git_folder}/rebase-merge")
        if commit.isalnum() and not is_over:
            spans.append(("" if name == "MERGE_HEAD" else f"{commit}^", commit))
    return spans


def has_stash(checkout: Checkout | None) -> bool:
    return bool(checkout and read_bytes(f"{checkout.common_folder}/logs/refs/stash"))
