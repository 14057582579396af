"""Notes that the calling conversation goes on, and clears up after those that have ended."""

from __future__ import annotations

from gate.clients.table import client_process
from gate.tracking import authors, conversations
from gate.tracking.sync import Occasion, sync

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.tracking.session import Session


def note_presence(session: Session) -> None:
    project, event = session.project, session.event
    process = client_process(event.client, project.environ)
    conversations.register(project.state, event.conversation, process, cleared=event.follows_clear)
    gone = conversations.ended(project.state)
    for tree in session.turn_trees() if gone else ():
        if any(call.conversation in gone for call in tree.ledger().calls.values()):
            sync(tree, Occasion(abandons=lambda call: call.conversation in gone))
        authors.forget_shares(tree, gone)
