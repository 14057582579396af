"""Works out how HEAD moved between two readings of the refs, where git keeps no reflog file."""

from __future__ import annotations

import os

from gate.record import Record
from gate.workspace.files import read_bytes
from gate.workspace.locate import checkout_of
from gate.workspace.repository import git

# A move holds the commits before and after, and the action as a reflog would name it.
Move = tuple[str, str, str]
# The original of a replayed commit is looked for among this many of the latest commits.
_MOST_SEARCHED = 5000


class Refs(Record):
    at: float = 0.0
    head: str = ""  # It is empty before the first commit.
    branch: str = ""
    tips: list[str] = []
    # These are the times of FETCH_HEAD and COMMIT_EDITMSG, which show a fetch or a commit.
    fetched_at: int = 0
    committed_at: int = 0


def read_refs(root: str, now: float) -> Refs:
    lines = git.ask_line(root, "rev-parse", "HEAD", "--all", "--symbolic-full-name", "HEAD").split()
    head, *tips, branch = lines if len(lines) > 1 else ("", "")
    files = [_git_file(root, name) for name in ("FETCH_HEAD", "COMMIT_EDITMSG")]
    fetched, committed = (os.stat(f).st_mtime_ns if os.path.exists(f) else 0 for f in files)
    return Refs(now, head, branch, sorted({head, *tips} - {""}), fetched, committed)


def _git_file(root: str, name: str) -> str:
    checkout = checkout_of(root)
    return f"{checkout.git_folder}/{name}" if checkout else ""


def steps_between(root: str, before: Refs, after: Refs) -> list[Move]:
    """Describe the change as one move to an existing commit, followed by new commits on top."""
    if not after.head or (before.head, before.tips) == (after.head, after.tips):
        return []
    written = _written_here(root, before, after) if before.tips != after.tips else {}
    start = after.head
    on_top: list[Move] = []
    while start in written:
        parents = written.pop(start)
        action = "commit (merge)" if len(parents) > 1 else "commit"
        first_parent = parents[0] if parents else ""
        on_top.insert(0, (first_parent, start, action))
        start = first_parent
    moves = [(before.head, commit, "commit") for commit in written]
    if before.head and start and start != before.head:
        moves.append((before.head, start, "reset" if before.branch == after.branch else "checkout"))
    return moves + on_top


def _written_here(root: str, before: Refs, after: Refs) -> dict[str, list[str]]:
    """Return the parents of each new commit that was neither fetched nor replayed from another."""
    known = [f"^{tip}" for tip in before.tips]
    new = git.log(root, "%H %ct %P", known, "--branches", "HEAD")
    if not new:
        return {}
    lines = os.fsdecode(read_bytes(_git_file(root, "FETCH_HEAD")) or b"").splitlines()
    fetched = [line.partition("\t")[0] for line in lines]
    on_remote = set(git.log(root, "%H", [*fetched, *known], "--remotes"))
    # A commit that is on a remote may still have been made here a moment ago, and then pushed.
    only_fetched = (
        after.fetched_at != before.fetched_at and after.committed_at == before.committed_at
    )
    made = {
        commit: parents
        for commit, seconds, *parents in map(str.split, new)
        if commit not in on_remote or (not only_fetched and int(seconds) + 1 > before.at)
    }
    replayed = _replayed(root, list(made), [*before.tips, *fetched]) if made else set()
    return {commit: parents for commit, parents in made.items() if commit not in replayed}


def _replayed(root: str, made: list[str], tips: list[str]) -> set[str]:
    """Find the commits that a rebase or cherry-pick copied. An amended one has another patch."""
    form = f"%H {git.IDENTITY}"
    new = dict(line.split(" ", 1) for line in git.log(root, form, made, "--no-walk"))
    identities = set(new.values())
    older = (line.split(" ", 1) for line in git.log(root, form, tips, f"-{_MOST_SEARCHED}"))
    originals = [commit for commit, each in older if each in identities and commit not in new]
    patches = git.patch_ids(root, [*made, *originals]) if originals else {}
    copied = {patches[commit] for commit in originals if commit in patches}
    return {commit for commit in made if patches.get(commit) in copied}
