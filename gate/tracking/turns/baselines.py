"""Records how each tree looked when the turn first reached it."""

from __future__ import annotations

from gate.tracking.ownership import authors

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.tracking.tree import Tree
    from gate.tracking.turns.turn_store import TurnStore


def take_baseline(tree: Tree, turns: TurnStore, agent: str, *, late: bool) -> None:
    """`late` says that a call of `agent` has already run in the tree, and may have changed it."""
    authors.forget_shares(tree, [turns.turn.id])
    if tree.root != tree.project.root:
        from gate.tracking.turns.worktrees import first_baseline

        baseline: str | None = first_baseline(tree, turns.turn, agent, late=late)
    else:
        baseline = None if late else authors.begin_shares(tree, turns.turn.id)
    with turns as turn:
        turn.baselines.setdefault(tree.root, baseline)
