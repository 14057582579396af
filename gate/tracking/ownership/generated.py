"""Keeps track of the files that checks and test runs write, which are no part of the work."""

from __future__ import annotations

from gate import paths
from gate.workspace.walk import OUTPUT_FOLDERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from gate.engine.ledger import Ledger
    from gate.tracking.tree import Tree


def count_as_work(tree: Tree, work: Collection[str], *, with_folders: bool = False) -> None:
    """Count files that the agent wrote on purpose as work, even if they looked like output."""
    inside = [path for path in work if not paths.is_absolute(path)]
    above = {folder for path in inside if with_folders for folder in paths.ancestors(path)[1:]}
    folders = {folder for folder in above if folder.rpartition("/")[2] in OUTPUT_FOLDERS}
    if folders or not set(inside).isdisjoint(tree.ledger().generated):
        with tree.state:
            ledger = tree.ledger()
            ledger.generated = [path for path in ledger.generated if path not in work]
            ledger.work_folders = sorted({*ledger.work_folders, *folders})
            tree.save(ledger)


def adopt_committed_output(tree: Tree) -> None:
    """Count a file that a test run wrote as work, once git tracks it."""
    if generated := tree.ledger().generated:
        from gate.workspace.repository.git import tracked

        count_as_work(tree, tracked(tree.root).intersection(generated))


def adopt_rewritten_output(tree: Tree, baseline: str | None) -> Ledger:
    """Count a changed generated file as the agent's work. Call this only if no test ran."""
    from gate.workspace import snapshots

    snapshot = tree.snapshot()
    if baseline and baseline != snapshot and tree.store.get(baseline) is not None:
        changes = snapshots.changes(tree.store, baseline, snapshot)
        rewritten = {path for path, (_, now) in changes.items() if now}
        count_as_work(tree, rewritten.intersection(tree.ledger().generated))
    return tree.ledger()
