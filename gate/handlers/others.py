"""Deals with the project's other conversations: those that ended, and what they have left open."""

from __future__ import annotations

from gate.clients.table import client_process
from gate.engine.consent import key_of_file, key_of_item, note_shown
from gate.engine.turn import UNJUDGED
from gate.text import summaries
from gate.tracking.ownership import authors
from gate.tracking.ownership.sync import Occasion, sync
from gate.tracking.turns import conversations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.engine.results import Results, TreeResults
    from gate.engine.turn import Turn
    from gate.handlers.session import Session
    from gate.tracking.turns.work import TreeWork
    from gate.verdict import Verdict


def note_presence(session: Session) -> None:
    """Note that the calling conversation goes on, and clear up after those that have ended."""
    project, event = session.project, session.event
    process = client_process(event.client, project.environ)
    conversations.register(project.state, event.conversation, process, cleared=event.follows_clear)
    gone = conversations.ended(project.state)
    if not gone:
        return
    for tree in session.turn_trees():
        if any(call.conversation in gone for call in tree.ledger().calls.values()):
            sync(tree, Occasion(abandons=lambda call: call.conversation in gone))
        authors.forget_shares(tree, gone)


def open_elsewhere(session: Session, results: Results) -> dict[str, str]:
    """Resolve what has now passed, and return the other conversations' open items by their keys."""
    state, own = session.project.state, session.turn.id
    for root, in_tree in (results.checks or {}).items():
        green = {
            f"checks.{each.name}" for each in in_tree if each.is_resolved and not each.is_partial
        }
        conversations.note_green(state, root, green, but=own)
    return {
        key_of_item(other, rule, text): text
        for other, items in conversations.open_elsewhere(state, own)
        for rule, text in items.items()
        if rule != UNJUDGED and rule not in other.excused
    }


def held_from_before(trees: list[tuple[TreeWork, TreeResults]]) -> dict[str, str]:
    return {
        key_of_file(each.path, work.ledger.held[each.path]): each.summary
        for work, tree in trees
        for each in tree.from_before
        if each.objects and each.path in work.ledger.held
    }


def note_what_was_shown(turn: Turn, items: dict[str, str], verdict: Verdict) -> None:
    """`gate: approve` in this conversation covers what belongs to others once it was shown here."""
    text = "\n".join(verdict.notices)
    note_shown(turn, [key for key, summary in items.items() if summaries([summary]) in text])
