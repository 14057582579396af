"""Stores each conversation's turn in the project's state."""

from __future__ import annotations

import os
import time

from gate.engine.turn import Turn, begin_turn, load_turn
from gate.errors import GateError
from gate.workspace import locate
from gate.workspace.files import names_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    from gate.event import Event
    from gate.workspace.state import State

    Loaded = TypeVar("Loaded")

LOST = (
    "gate's record of this turn was missing or damaged, so it cannot tell whether protected files"
    " changed. Please review them."
)


def read_record(state: State, name: str, load: Callable[[Any], Loaded]) -> Loaded | None:
    """Load a stored record. Refuse an unknown field, which would be lost on writing it back."""
    stored = state.read(name)
    try:
        return None if stored is None else load(stored)
    except TypeError as error:
        advice = "Upgrade gate, or delete that folder"
        cause = f"the state in {state.folder} was written by a newer gate ({error})"
        raise GateError(f"{cause}. {advice}") from error


def _name_of(conversation: str) -> str:
    return f"talk-{locate.folder_name(conversation)}"


def stored_turn(state: State, conversation: str) -> Turn | None:
    return read_record(state, _name_of(conversation), load_turn)


def rewrite_turn(state: State, turn: Turn) -> None:
    """Save another conversation's turn. Its file's time still says when it was last at work."""
    name = _name_of(turn.id)
    status = os.stat(state.path(f"{name}.json"))
    state.write(name, turn.stored())
    os.utime(state.path(f"{name}.json"), ns=(status.st_atime_ns, status.st_mtime_ns))


class TurnStore:
    """`with store as turn:` edits the turn under the lock. `store.turn` is its last reading."""

    def __init__(self, state: State, root: str, event: Event, now: float) -> None:
        self._state, self._root, self._event, self._now = state, root, event, now
        self._name = _name_of(event.conversation)
        self.turn = self._read()

    def _read(self) -> Turn:
        event, now = self._event, self._now
        turn = read_record(self._state, self._name, load_turn)
        if turn is None:
            turn = Turn(event.conversation, now, noticed=now, began=now)
            if event.name not in ("SessionStart", "UserPromptSubmit"):
                begin_turn(turn, event.prompt_id, now)
                turn.baselines[self._root] = None
                turn.notices.append(LOST)
        return turn

    def __enter__(self) -> Turn:
        self._state.__enter__()
        try:
            self.turn = self._read()
        except BaseException:
            self._state.__exit__()
            raise
        return self.turn

    def __exit__(self, error_type: object, *_: object) -> None:
        try:
            if error_type is None:
                self._state.write(self._name, self.turn.stored())
        finally:
            self._state.__exit__()


def age_of(path: str) -> float:
    try:
        return time.time() - os.path.getmtime(path)
    except OSError:
        return 0


def conversation_names(state: State) -> list[str]:
    """List the stored conversations, the most recently written first."""
    files = [name for name in names_in(state.folder) if name.startswith("talk-")]
    names = [name.removesuffix(".json") for name in files if name.endswith(".json")]
    return sorted(names, key=lambda name: age_of(state.path(f"{name}.json")))


def last_turn(state: State) -> Turn | None:
    """Find the turn that was last worked on."""
    for name in conversation_names(state)[:10]:
        turn = read_record(state, name, load_turn)
        if turn and (turn.is_open or turn.outcome):
            return turn
    return None
