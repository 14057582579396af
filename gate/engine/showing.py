"""Remembers what one conversation has shown the user of another's open items.

A yes in a prompt is about what the user has seen there. A key changes whenever its item does.
"""

from __future__ import annotations

from gate.engine.ledger import MOST_NOTES, authors_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

    from gate.engine.ledger import Held
    from gate.engine.turn import Turn


def key_of_file(path: str, held: Held) -> str:
    return f"{path} {held.now}"


def key_of_item(other: Turn, rule: str, summary: str) -> str:
    return f"{other.id} {rule} {summary}"


def note_shown(turn: Turn, keys: Iterable[str]) -> None:
    turn.shown = list(dict.fromkeys([*turn.shown, *keys]))[-MOST_NOTES:]


def is_unseen(path: str, held: Held, turn: Turn, going_on: Collection[str]) -> bool:
    """Whether the change is that of a conversation that goes on, and this one has not shown it."""
    is_others = any(author != turn.id and author in going_on for author in authors_of(held))
    return is_others and key_of_file(path, held) not in turn.shown
