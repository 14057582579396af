"""Takes note of a call that edits files, before it runs and after."""

from __future__ import annotations

from gate import paths
from gate.tracking.ownership import edit_notes
from gate.workspace.files import read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.event import Edit
    from gate.tracking.calls.reach import Reach
    from gate.tracking.tree import Tree


def note_coming(reach: Reach) -> None:
    conversation = reach.conversation
    for tree, edits in _by_tree(reach):
        with tree.state:
            notes = edit_notes.read_notes(tree)
            if not all(edit_notes.is_accounted_for(tree, notes, conversation, p) for p in edits):
                from gate.tracking.ownership.authors import survey

                survey(tree)
                notes = edit_notes.read_notes(tree)
            for path, edit in edits.items():
                made = notes.by_path[path].made if path in notes.by_path else None
                coming = _expected(tree, path, edit)
                notes.by_path[path] = edit_notes.EditNote(conversation, made, coming)
            edit_notes.save_notes(tree, notes)


def note_made(reach: Reach, *, as_announced: bool) -> None:
    """`as_announced` is False if a check may have reformatted its files."""
    conversation = reach.conversation
    for tree, edits in _by_tree(reach):
        with tree.state:
            notes = edit_notes.read_notes(tree)
            for path in edits:
                note = notes.by_path.get(path)
                made = note.coming if note and note.conversation == conversation else None
                # The disk may also hold what the user saved while the edit waited for permission.
                if not as_announced or made in (None, edit_notes.UNKNOWN):
                    made = edit_notes.checksums_on_disk(tree, path)
                notes.by_path[path] = edit_notes.EditNote(conversation, made)
            edit_notes.save_notes(tree, notes)


def _by_tree(reach: Reach) -> Iterator[tuple[Tree, dict[str, Edit]]]:
    for tree in reach.trees():
        edits = {
            tree.spelling_on_disk(path): edit
            for edit, _, places in reach.edits
            for root, path in places
            if root == tree.root and not paths.is_absolute(path)
        }
        if edits:
            yield tree, edits


def _expected(tree: Tree, path: str, edit: Edit) -> str:
    if edit.deletes:
        return edit_notes.NO_FILE
    after = None if edit.moved_from else edit.applied_to(read_bytes(tree.location(path)))
    return edit_notes.UNKNOWN if after is None else edit_notes.checksums_of(after)
