"""Records how each tree looked when the turn first reached it."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.tracking.session import Session
    from gate.tracking.tree import Tree


def take_baseline(session: Session, tree: Tree, *, late: bool = False) -> None:
    """Take the turn's baseline of a tree, unless it has one.

    `late` says that a call has already run in the tree, so the files may have changed.
    """
    if tree.root in session.turn.baselines:
        return
    from gate.tracking import authors

    authors.forget_shares(tree, [session.turn.id])
    if tree.root != session.project.root:
        from gate.tracking.worktrees import first_baseline

        baseline: str | None = first_baseline(session, tree, late)
    else:
        baseline = None if late else authors.begin_shares(tree, session.turn.id)
    with session.turns as turn:
        turn.baselines.setdefault(tree.root, baseline)
