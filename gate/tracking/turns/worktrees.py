"""Begins to track a worktree when the agent first works in it, and forgets one that is gone."""

from __future__ import annotations

import os
import time

from gate.engine import ledger as ledgers
from gate.engine.turn import Turn
from gate.tracking.ownership.authors import begin_shares
from gate.tracking.ownership.sync import Occasion, sync
from gate.tracking.tree import Tree
from gate.tracking.turn_store import TurnStore
from gate.workspace import snapshots, walk
from gate.workspace.repository import git


def differences_from(tree: Tree, commit: str, snapshot: str) -> snapshots.Changes:
    """Compare the tree with a commit, in the files that gate looks at."""
    outside = tuple(f"{link}/" for link in tree.outward_links)
    files = snapshots.files_in(tree.store, snapshot)
    current = {path: digest for path, digest in files.items() if not path.startswith(outside)}
    sparse = git.outside_sparse_checkout(tree.root)
    committed = {
        path: digest
        for path, digest in git.files_at(tree.root, commit).items()
        # A committed file that is on disk but not in the snapshot is one that gate does not watch.
        if path in current
        or not (path in sparse or walk.is_cache(path) or os.path.lexists(tree.location(path)))
    }
    return git.differences(tree.root, committed, current)


def snapshot_before(tree: Tree, snapshot: str, changes: snapshots.Changes) -> str:
    with tree.state:
        files = {path: before for path, (before, _) in changes.items()}
        earlier = snapshots.with_files(tree.store, snapshot, files)
        tree.store.commit()
    return earlier


def first_baseline(tree: Tree, turn: Turn, agent: str, *, late: bool) -> str:
    project = tree.project
    with project.state:
        project.state.write("worktrees", sorted({*project.tree_roots()[1:], tree.root}))
    checkout = tree.head_log.checkout
    was_just_made = checkout and os.path.getctime(f"{checkout.top}/.git") >= turn.began
    first, made = _commits_since_creation(tree) if late and was_just_made else ("", [])
    if not first:
        sync(tree, Occasion(turn))
        return begin_shares(tree, turn.id)
    # One command both made the worktree and worked in it, so gate compares it with its first
    # commit.
    with tree.state:
        tree.save(ledgers.Ledger(project.root))
        ledger, snapshot = sync(tree, Occasion()), tree.snapshot()
        changes = differences_from(tree, first, snapshot)
        by = (turn.id, agent)
        for path, (before, after) in changes.items():
            if tree.coverage.is_watched(path) and not tree.coverage.is_hidden(path):
                ledgers.hold(ledger, path, before, after, by, time.time())
        ledger.commits = dict.fromkeys(made, turn.id)
        tree.save(ledger)
    return snapshot_before(tree, snapshot, changes)


def _commits_since_creation(tree: Tree) -> tuple[str, list[str]]:
    """Return the commit that a new worktree began at, and the commits made in it since."""
    if tree.head_log.is_kept_by_gate:
        first = git.find_commit(tree.root, "ORIG_HEAD") or git.find_commit(tree.root, "HEAD")
        return first, git.log(tree.root, "%H", [f"{first}..HEAD"])
    steps = tree.head_log.steps_since(0)
    return steps[0].new if steps else "", [step.new for step in steps if step.makes_commit]


def forget(removed: list[Tree], turns: TurnStore) -> None:
    """Forget removed worktrees, since their folders may be used again for other branches."""
    with turns as turn:
        for tree in removed:
            turn.baselines.pop(tree.root, None)
            with tree.state:
                commits = tree.ledger().commits
                tree.save(ledgers.Ledger(tree.project.root, commits=commits))
