"""Knows which conversations share the project, and which of them have ended.

What a conversation leaves open stays its own while it goes on. Once it has ended, the next prompt
of any other takes over its red checks.
"""

from __future__ import annotations

import time

from gate.engine.turn import drop_resolved, red_checks_of, unresolved_in
from gate.record import Record
from gate.tracking.turn_store import last_turn, rewrite_turn, stored_turn
from gate.workspace import system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping

    from gate.engine.turn import Turn
    from gate.workspace.state import State

# If its client's process is not known, a conversation has ended after this many idle seconds.
LONGEST_PAUSE = 24 * 3600


class Presence(Record):
    at: float = 0.0  # the time of its last start, prompt or Stop
    process: int = 0  # its client's, or 0 if that is not known
    has_ended: bool = False


def _read(state: State) -> dict[str, Presence]:
    stored = state.read("conversations")
    if stored is not None:
        return {id: Presence(**fields) for id, fields in stored.items()}
    # An earlier release kept no list, and only its last turn could have something open.
    turn = last_turn(state)
    return {turn.id: Presence(turn.began)} if turn else {}


def _save(state: State, present: Mapping[str, Presence]) -> None:
    state.write("conversations", {id: each.stored() for id, each in present.items()})


def register(state: State, conversation: str, process: int, *, cleared: bool = False) -> None:
    """Note that a conversation goes on, and find out which others do not.

    `cleared` says that it takes the place of another in the same client, as after `/clear`.
    """
    with state:
        present, now = _read(state), time.time()
        present.pop(conversation, None)
        in_same_client = [each for each in present.values() if each.process == process]
        if cleared and in_same_client:
            max(in_same_client, key=lambda each: each.at).has_ended = True
        for each in present.values():
            is_running = system.is_running(each.process) if each.process else None
            if is_running is None:
                is_running = now - each.at <= LONGEST_PAUSE
            each.has_ended |= not is_running
        _save(state, present | {conversation: Presence(now, process)})


def note_end(state: State, conversation: str) -> None:
    with state:
        present = _read(state)
        if conversation in present:
            present[conversation] = present[conversation].but(at=time.time(), has_ended=True)
            _save(state, present)


def going_on(state: State, but: str = "") -> set[str]:
    return {id for id, each in _read(state).items() if not each.has_ended and id != but}


def ended(state: State) -> set[str]:
    """List those that have ended, and whose red checks nobody has taken over yet."""
    return {id for id, each in _read(state).items() if each.has_ended}


def turns_of(state: State, conversations: Collection[str]) -> list[Turn]:
    return [turn for id in sorted(conversations) if (turn := stored_turn(state, id))]


def open_elsewhere(state: State, conversation: str) -> list[tuple[Turn, dict[str, str]]]:
    """List the other conversations that have left something unresolved, and what that is."""
    found = [(turn, unresolved_in(turn)) for turn in turns_of(state, going_on(state))]
    found += [(turn, red_checks_of(turn)) for turn in turns_of(state, ended(state))]
    return [(turn, items) for turn, items in found if items and turn.id != conversation]


def take_over(state: State, turn: Turn) -> None:
    """Starting a new conversation does not make the tests green. Hold the state's lock."""
    gone = ended(state)
    for other in turns_of(state, gone):
        turn.unresolved = red_checks_of(other) | turn.unresolved
        turn.red_tests = other.red_tests | turn.red_tests
    _save(state, {id: each for id, each in _read(state).items() if id not in gone})


def note_green(state: State, root: str, checks: Collection[str], but: str = "") -> None:
    """Checks have passed in a tree, which resolves them for all who worked only there."""
    with state:
        for turn, items in open_elsewhere(state, but):
            if items.keys() & checks and root == (turn.main_trees or [root])[-1]:
                drop_resolved(turn, checks)
                rewrite_turn(state, turn)
