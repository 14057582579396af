"""Keeps track of what the user has agreed to, and of what they have been told or shown.

That counts in the class of a change. And a yes in a prompt covers another conversation's open item
only once it was shown in this one. An item's key changes whenever the item does.
"""

from __future__ import annotations

from gate.engine.ledger import MOST_NOTES, authors_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

    from gate.changes import Level, TestChange
    from gate.engine.ledger import Held, Ledger, OpenCall
    from gate.engine.turn import Turn


def class_of(change: TestChange, ledger: Ledger, conversation: str) -> Level:
    """A change that the user need not hear of again is `harmless`."""
    held = ledger.held.get(change.path)
    if held and (told := _class_when_told(change, held)):
        return "weaker" if told == "weaker" else "harmless"
    consents = ledger.consents.get(held.conversation if held else conversation, ())
    agreed = [(test, key) for path, test, key in consents if path == change.path]
    if any(key == change.key for _, key in agreed):
        return "harmless"
    is_covered = change.test and any(test == change.full_name for test, _ in agreed)
    return "changed" if is_covered and change.level == "weaker" else change.level


def was_told(change: TestChange, ledger: Ledger) -> bool:
    return change.path in ledger.held and bool(_class_when_told(change, ledger.held[change.path]))


def _class_when_told(change: TestChange, held: Held) -> Level | None:
    if change.key in held.classes:
        return held.classes[change.key]
    if change.level != "changed" or not (change.before and change.after):
        return None
    # A later edit can give the same difference another kind, as when it puts the set-up back.
    told = (key for key, level in held.classes.items() if level == "changed")
    return "changed" if any(key.endswith(f" {change.checksum}") for key in told) else None


def note_consent(ledger: Ledger, call: OpenCall) -> None:
    """The call has ended, so the user said yes to what they were asked."""
    if call.asked_tests:
        consents = [*ledger.consents.get(call.conversation, ()), *call.asked_tests]
        ledger.consents[call.conversation] = consents[-MOST_NOTES * 5 :]


def note_told(held: Held, told: Iterable[TestChange], by_itself: Iterable[TestChange]) -> None:
    """`by_itself` is what the file shows without the turn that explains it, as it will later."""
    held.told = True
    classes: dict[str, Level] = {change.key: "harmless" for change in by_itself}
    held.classes = classes | held.classes | {change.key: change.level for change in told}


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
