"""Keeps the record of who changed each file in step with the disk.

gate scans all files whenever a command begins or ends. A change that it finds belongs to the edit
that was noted for the file, or else to the commands that were open, or else to the user.
"""

from __future__ import annotations

import time

from gate import paths
from gate.engine.authorship import Authors, credit, load_authors, sort_changes
from gate.engine.ledger import Ledger, names
from gate.record import Record
from gate.tracking.ownership import edit_notes
from gate.tracking.turn_store import read_record
from gate.workspace import snapshots, system
from gate.workspace.store import ID_LENGTH

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from gate.engine.authorship import Owners
    from gate.engine.ledger import Digest, OpenCall
    from gate.tracking.tree import Tree


class AuthorSurvey(Record):
    """The files as they are now, and who changed them."""

    snapshot: str
    authors: Authors
    commands: dict[str, OpenCall]  # those that are still open


class Closing(Record):
    """The commands that have been open until now, and those of them that close."""

    commands: dict[str, OpenCall]
    closed: Collection[str] = ()
    ended: str | None = None  # This one reported its end.
    ran_since: float = 0.0  # It cannot have changed anything before this time.
    checked_for: str | None = None  # gate has just run this conversation's checks.


def commands_in(ledger: Ledger) -> dict[str, OpenCall]:
    """Return the open calls that may change any file."""
    return {id: call for id, call in ledger.calls.items() if call.targets is None}


def read_authors(tree: Tree) -> Authors:
    return read_record(tree.state, "authors", load_authors) or Authors()


def survey(tree: Tree, closing: Closing | None = None) -> AuthorSurvey:
    with tree.state:
        closing = closing or Closing(commands_in(tree.ledger()))
        now, authors, notes = time.time_ns(), read_authors(tree), edit_notes.read_notes(tree)
        snapshot = tree.snapshot()
        if authors.seen is not None and (snapshot != authors.seen or authors.pending):
            changes = snapshots.changes(tree.store, authors.seen, snapshot)
            _Crediting(tree, authors, closing).take_in(changes, notes)
            tree.store.commit()
        authors.seen = snapshot
        tree.state.write("authors", authors.stored())
        coming = {
            p: note.but(made=None) for p, note in notes.by_path.items() if note.coming is not None
        }
        edit_notes.save_notes(tree, edit_notes.EditNotes(now, coming))
    still_open = {id: call for id, call in closing.commands.items() if id not in closing.closed}
    return AuthorSurvey(snapshot, authors, still_open)


def begin_shares(tree: Tree, conversation: str) -> str:
    """Begin a conversation's record afresh, and return a snapshot of the tree."""
    with tree.state:
        found = survey(tree)
        found.authors.shares[conversation] = {}
        tree.state.write("authors", found.authors.stored())
        notes = edit_notes.read_notes(tree)
        others = {p: note for p, note in notes.by_path.items() if note.conversation != conversation}
        if others != notes.by_path:
            edit_notes.save_notes(tree, notes.but(by_path=others))
    return found.snapshot


def forget_shares(tree: Tree, conversations: Collection[str]) -> None:
    with tree.state:
        authors = read_authors(tree)
        if authors.shares.keys() & conversations:
            kept = {id: own for id, own in authors.shares.items() if id not in conversations}
            tree.state.write("authors", authors.but(shares=kept).stored())


class _Crediting:
    def __init__(self, tree: Tree, authors: Authors, closing: Closing) -> None:
        self.tree, self.authors, self.closing = tree, authors, closing
        self.with_commands = {call.conversation for call in closing.commands.values()}

    def take_in(self, changes: snapshots.Changes, notes: edit_notes.EditNotes) -> None:
        closing = self.closing
        for path in changes.keys() & notes.by_path.keys():
            old, new = changes.pop(path)
            edited = self._credit_edit(path, old, new, notes.by_path[path])
            if edited != new:
                changes[path] = (edited, new)
        # To name a file is not enough here: a command that is passed over would go unchecked.
        commands = {id: call.but(text=call.writes) for id, call in closing.commands.items()}
        closed = [commands[id] for id in closing.closed]
        calls = Ledger(calls=commands, pending=self.authors.pending)
        owners = sort_changes(calls, changes, closing.ended, closed.__contains__)
        spare_earlier_changes(self.tree, owners, closing.ran_since)
        for change in owners.users:
            # What a check generates or reformats follows from the work that it checks.
            by_check = [] if closing.checked_for is None else [closing.checked_for]
            self._credit(change, by_check, is_sure=False)
        for change in owners.unclear:
            self._credit(change, self.with_commands, is_sure=False)
        for path, old, new, call in owners.agents:
            # The user may save a file while the tests run, and a stash may hold the user's work.
            is_unexpected = call.seldom_edits and old and "lock" not in path.rpartition("/")[2]
            is_sure = names(call, path) or not (is_unexpected or call.offered)
            by = {call.conversation, *owners.rivals.get(path, ())}
            self._credit((path, old, new), by, is_sure=is_sure)

    def _credit_edit(
        self, path: str, old: Digest, new: Digest, note: edit_notes.EditNote
    ) -> Digest:
        """Return the file as the edits left it. What has changed since is someone else's."""
        tree = self.tree
        if edit_notes.checksums_on_disk(tree, path) in (note.made, note.coming):
            self._credit((path, old, new), [note.conversation])
            return new
        if note.made is None and note.coming != edit_notes.UNKNOWN:
            return old  # The user has refused the edit, or has yet to answer.
        data = None
        if note.made and new and note.coming != edit_notes.UNKNOWN:
            data = edit_notes.rebuilt(note.made, tree.content(old), tree.content(new))
        if data is None or new is None:
            self._credit((path, old, new), {note.conversation, *self.with_commands}, is_sure=False)
            return new
        edited = tree.store.put(data) + new[ID_LENGTH:]
        self._credit((path, old, edited), [note.conversation])
        return edited

    def _credit(
        self, change: tuple[str, Digest, Digest], by: Collection[str], *, is_sure: bool = True
    ) -> None:
        credit(self.authors, change, by, self._merged, is_sure=is_sure)

    def _merged(self, path: str, base: Digest, ours: Digest, new: Digest) -> tuple[bool, Digest]:
        from gate.tracking.ownership.git_changes import merged

        return merged(self.tree, path, base, ours, new)


def spare_earlier_changes(tree: Tree, owners: Owners, ran_since: float) -> None:
    """Give the user the changes that were made while a call was waiting for permission."""
    earlier = {path for path, *_ in owners.agents if ran_since and _is_older(tree, path, ran_since)}
    owners.users += [(path, old, new) for path, old, new, _ in owners.agents if path in earlier]
    owners.agents = [
        (path, old, new, call) for path, old, new, call in owners.agents if path not in earlier
    ]


def _is_older(tree: Tree, path: str, moment: float) -> bool:
    # Moving a folder into place leaves the times of the files in it as they were.
    locations = [tree.location(each) for each in paths.ancestors(path)]
    try:
        changed_at = max(system.lstat(location).st_ctime for location in locations)
    except OSError:
        return False
    return changed_at < moment and not system.is_link(tree.location(path))
