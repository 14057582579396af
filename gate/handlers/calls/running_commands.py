"""Tracks unfinished commands, under a client that lets the agent type into them.

No hook sees that input. So whatever changes while the agent works counts as such a command's doing.
"""

from __future__ import annotations

from gate.tracking.ownership.sync import Occasion, sync

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.engine.ledger import OpenCall
    from gate.handlers.session import Session
    from gate.tracking.tree import Tree

    Running = list[tuple[Tree, tuple[str, OpenCall]]]


def take_in(session: Session) -> Running:
    """Give the changes so far to the commands that may still run, as if they had ended."""
    event = session.event
    if event.name not in ("PreToolUse", "Stop", "SubagentStop"):
        return []
    running = [
        (tree, (call_id, call))
        for tree in session.turn_trees()
        for call_id, call in tree.ledger().calls.items()
        if call.targets is None
        and (call.conversation, call.agent) == (event.conversation, event.agent)
        and not (event.call and event.call.id == call_id)
    ]
    for tree, record in running:
        sync(tree, Occasion(session.turn, ends=record))
    if running and event.name == "Stop":
        with session.turns as turn:
            turn.left_commands = True
    return running


def reopen(session: Session, running: Running) -> None:
    for tree, record in running:
        sync(tree, Occasion(session.turn, opens=record))
