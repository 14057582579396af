"""Applies `gate: allow`, with which the user lets the agent change certain files."""

from __future__ import annotations

from gate.engine import ledger as ledgers
from gate.policy.compiled import revive
from gate.policy.globs import first_match, linked_names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.engine.ledger import Ledger
    from gate.engine.turn import Turn
    from gate.tracking.tree import Tree


def is_allowed(tree: Tree, turn: Turn, path: str) -> bool:
    """Say whether the user allowed a file. gate's own files count only if named exactly."""
    globs = revive(turn.allowed)
    if path in tree.own_files:
        return any(glob.text.removeprefix("./") == path for glob in globs)
    names = [name for links in tree.project.links.values() for name in linked_names(links, path)]
    return any(first_match(globs, name, tree.project.ignore_case) for name in (path, *names))


def adopt_allowed(tree: Tree, ledger: Ledger, turn: Turn, now: float) -> None:
    allowed = [path for path in ledger.held if is_allowed(tree, turn, path)]
    if any(ledgers.authors_of(ledger.held[path]) != {turn.id} for path in allowed):
        from gate.engine.consent import is_unseen
        from gate.tracking.turns.conversations import going_on

        others = going_on(tree.project.state)
        allowed = [path for path in allowed if not is_unseen(path, ledger.held[path], turn, others)]
    for path in allowed:
        ledgers.approve(ledger, path)
    ledgers.note(ledger, "allowed", allowed, now)
