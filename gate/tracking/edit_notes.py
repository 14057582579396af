"""Notes what each edit leaves in its file, so that an edit costs no scan of the whole tree.

The next scan gives a file that still holds that content to the conversation that edited it.
"""

from __future__ import annotations

from binascii import crc32

from gate.record import Record
from gate.workspace.files import read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.tracking.tree import Tree

NO_FILE = -1


class EditNote(Record):
    conversation: str
    checksum: int | None  # None if gate cannot tell what an edit will leave
    has_ended: bool  # until then, the user may yet refuse the edit


class EditNotes(Record):
    """Read and save these under the tree's lock."""

    scanned_at: int = 0  # in nanoseconds
    by_path: dict[str, EditNote] = {}


def read_notes(tree: Tree) -> EditNotes:
    stored = tree.state.read("edits") or {"scanned_at": 0, "by_path": {}}
    by_path = {path: EditNote(*values) for path, values in stored["by_path"].items()}
    return EditNotes(stored["scanned_at"], by_path)


def save_notes(tree: Tree, notes: EditNotes) -> None:
    by_path = {path: list(note.fields().values()) for path, note in notes.by_path.items()}
    tree.state.overwrite("edits", {"scanned_at": notes.scanned_at, "by_path": by_path})


def checksum_of(data: bytes | None) -> int:
    return NO_FILE if data is None else crc32(data)


def checksum_on_disk(tree: Tree, path: str) -> int:
    return checksum_of(read_bytes(tree.location(path)))


def is_accounted_for(tree: Tree, notes: EditNotes, conversation: str, path: str) -> bool:
    """Say whether nobody but this conversation has changed a file since the last scan."""
    if note := notes.by_path.get(path):
        is_own = note.conversation == conversation and note.has_ended
        return is_own and note.checksum == checksum_on_disk(tree, path)
    from gate.workspace.scan import UNSURE, stamp_of

    return stamp_of(tree.location(path), notes.scanned_at) != UNSURE
