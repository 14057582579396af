"""Says how HEAD has moved, so that gate can tell the agent's commits from other people's.

Usually git's reflog file has the answer. A repository has no such file if it uses reftable or sets
`core.logAllRefUpdates` to false. There gate compares the refs with those that it saw last, and
keeps a log of its own in the state.
"""

from __future__ import annotations

import os
import re
import time

from gate.record import Record
from gate.workspace import system
from gate.workspace.files import read_bytes
from gate.workspace.locate import checkout_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.workspace.state import State

    # A span holds the revisions before and after a change. An empty first one means the merge base.
    Span = tuple[str, str]

_MOST_STEPS = 500
_SPARSE_SETTINGS = ("info/sparse-checkout", "config.worktree", "config")


class HeadMove(Record):
    """One movement of HEAD, which is one line of a reflog."""

    old: str
    new: str
    action: str  # For example "commit (amend)", "pull --ff-only" or "checkout".
    at: float

    @property
    def makes_commit(self) -> bool:
        return self.action.startswith(("commit", "revert", "am"))


class HeadLog:
    """A position is a number that marks the end of the log at one moment, and only grows."""

    def __init__(self, root: str, state: State) -> None:
        self.root, self.state = root, state
        self.checkout = checkout_of(root)
        self._file = f"{self.checkout.git_folder}/logs/HEAD" if self.checkout else ""
        self._own_log: tuple[int, list[HeadMove]] | None = None

    @property
    def is_kept_by_gate(self) -> bool:
        return bool(self._file) and not os.path.isfile(self._file)

    def position(self) -> int:
        if self.is_kept_by_gate:
            count, _ = self._updated_log()
            return count
        return os.path.getsize(self._file) if self._file else 0

    def steps_since(self, position: int) -> list[HeadMove]:
        if self.is_kept_by_gate:
            count, steps = self._updated_log()
            return steps[max(len(steps) - (count - position), 0) :]
        found = []
        for line in (read_bytes(self._file) or b"")[position:].splitlines():
            commits, _, message = line.decode(errors="replace").partition("\t")
            if match := re.fullmatch(r"([0-9a-f]{40,}) ([0-9a-f]{40,}) .* (\d+) \S+", commits):
                old, new, seconds = match.groups()
                found.append(HeadMove(old, new, message.partition(":")[0], int(seconds)))
        return found

    def catch_up(self) -> None:
        """Log the user's moves before a turn begins, so that they are not dated inside the turn."""
        if self.is_kept_by_gate:
            self._updated_log(are_earlier=True)

    def _updated_log(self, *, are_earlier: bool = False) -> tuple[int, list[HeadMove]]:
        """Return how many steps gate has ever logged, and the latest of them."""
        if self._own_log is None:
            from gate.workspace.repository.ref_changes import Refs, read_refs, steps_between

            with self.state:
                log = self.state.read("head-log") or {"refs": None, "count": 0, "steps": []}
                steps, count = [HeadMove(**fields) for fields in log["steps"]], log["count"]
                refs = read_refs(self.root, time.time())
                if log["refs"]:
                    before = Refs(**log["refs"])
                    at = before.at if are_earlier else refs.at
                    added = [HeadMove(*move, at) for move in steps_between(self.root, before, refs)]
                    steps, count = [*steps, *added][-_MOST_STEPS:], count + len(added)
                stored = [step.stored() for step in steps]
                self.state.write(
                    "head-log", {"refs": refs.stored(), "count": count, "steps": stored}
                )
            self._own_log = count, steps
        return self._own_log

    def has_resized_checkout(self, since: float) -> bool:
        """Say whether the part of the project that a sparse checkout holds may have changed."""
        folder = self.checkout.git_folder if self.checkout else ""
        if not folder or not os.path.exists(f"{folder}/info/sparse-checkout"):
            return False
        files = filter(os.path.exists, (f"{folder}/{name}" for name in _SPARSE_SETTINGS))
        return any(system.lstat(file).st_ctime >= since for file in files)

    def unfinished(self) -> list[Span]:
        """List what a merge, cherry-pick or rebase was bringing when a conflict stopped it."""
        if not self.checkout:
            return []
        spans, folder = [], self.checkout.git_folder
        for name in ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD"):
            # git leaves REBASE_HEAD behind when a rebase is over.
            if name == "REBASE_HEAD" and not os.path.isdir(f"{folder}/rebase-merge"):
                continue
            commit = os.fsdecode(read_bytes(f"{folder}/{name}") or b"").partition("\n")[0].strip()
            if name != "MERGE_HEAD" and os.path.isdir(f"{folder}/reftable"):
                from gate.workspace.repository.git import find_commit

                commit = find_commit(self.root, name)
            if commit.isalnum():
                spans.append(("" if name == "MERGE_HEAD" else f"{commit}^", commit))
        return spans
