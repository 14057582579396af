"""Notes what each edit leaves in its file, so that an edit costs no scan of the whole tree.

A note holds a checksum of each line, and none of the text. The next scan gives a file that still
matches to the conversation that edited it. If someone has edited the file since, the checksums
show which lines were there before.
"""

from __future__ import annotations

from binascii import crc32

from gate.record import Record
from gate.workspace import system
from gate.workspace.files import read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from gate.event import Edit
    from gate.tracking.tree import Tree


# These stand in place of a file's checksums.
NO_FILE, UNKNOWN = "-", "?"
_MOST_LINES = 5000
# A file's change time may lag behind the clock by this many nanoseconds.
_FINE_LAG, _COARSE_LAG = 20 * 10**6, 2 * 10**9


class EditNote(Record):
    conversation: str
    made: str | None = None  # the file as the last edit that ended has left it
    coming: str | None = None  # as an open edit will leave it, unless the user refuses that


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


def _checksum(line: bytes) -> str:
    # A client may write its own line ends.
    return crc32(line.replace(b"\r\n", b"\n")).to_bytes(4).hex()


def checksums_of(data: bytes | None) -> str:
    if data is None:
        return NO_FILE
    lines = data.splitlines(keepends=True)
    return "".join(map(_checksum, lines if len(lines) <= _MOST_LINES else [data]))


def checksums_on_disk(tree: Tree, path: str) -> str:
    return checksums_of(read_bytes(tree.location(path)))


def rebuilt(checksums: str, *versions: bytes | None) -> bytes | None:
    """Put a file together from the lines of other versions, or return None if one is missing."""
    known = {_checksum(line): line for data in versions for line in (data or b"").splitlines(True)}
    wanted = [checksums[at : at + 8] for at in range(0, len(checksums), 8)]
    return b"".join(known[each] for each in wanted) if known.keys() >= set(wanted) else None


def is_accounted_for(tree: Tree, notes: EditNotes, conversation: str, path: str) -> bool:
    """Say whether nobody but this conversation has changed a file since the last scan."""
    note = notes.by_path.get(path)
    if note and note.made is not None:
        return note.conversation == conversation and note.made == checksums_on_disk(tree, path)
    try:
        changed_at = system.lstat(tree.location(path)).st_ctime_ns
    except OSError:
        return True
    return changed_at + (_FINE_LAG if changed_at % 10**9 else _COARSE_LAG) < notes.scanned_at


def note_coming(tree: Tree, notes: EditNotes, conversation: str, edits: Mapping[str, Edit]) -> None:
    """Note edits that are about to run. Hold the tree's lock from the reading of `notes` on."""
    for path, edit in edits.items():
        made = notes.by_path[path].made if path in notes.by_path else None
        notes.by_path[path] = EditNote(conversation, made, _expected(tree, path, edit))
    save_notes(tree, notes)


def note_made(tree: Tree, conversation: str, edited: Iterable[str], *, as_announced: bool) -> None:
    """`as_announced` is False if a check may have reformatted the files."""
    with tree.state:
        notes = read_notes(tree)
        for path in edited:
            note = notes.by_path.get(path)
            made = note.coming if note and note.conversation == conversation else None
            # The disk may also hold what the user saved while the edit waited for permission.
            if not as_announced or made in (None, UNKNOWN):
                made = checksums_on_disk(tree, path)
            notes.by_path[path] = EditNote(conversation, made)
        save_notes(tree, notes)


def _expected(tree: Tree, path: str, edit: Edit) -> str:
    if edit.deletes:
        return NO_FILE
    after = None if edit.moved_from else edit.applied_to(read_bytes(tree.location(path)))
    return UNKNOWN if after is None else checksums_of(after)
