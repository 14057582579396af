"""Takes note of a call that edits files, before it runs and after."""

from __future__ import annotations

from gate import paths
from gate.tracking import edit_notes
from gate.workspace.files import read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.event import Edit
    from gate.tracking.call_targets import Reach
    from gate.tracking.session import Session
    from gate.tracking.tree import Tree


def note_edits(session: Session, reach: Reach, *, has_ended: bool) -> None:
    for tree in reach.trees():
        edits = {
            tree.spelling_on_disk(path): edit
            for edit, _, places in reach.edits
            for root, path in places
            if root == tree.root and not paths.is_absolute(path)
        }
        if edits:
            _note(tree, session.turn.id, edits, has_ended)


def _note(tree: Tree, conversation: str, edits: dict[str, Edit], has_ended: bool) -> None:
    with tree.state:
        notes = edit_notes.read_notes(tree)
        is_known = has_ended or all(
            edit_notes.is_accounted_for(tree, notes, conversation, path) for path in edits
        )
        if not is_known:
            from gate.tracking.authors import survey

            survey(tree)
            notes = edit_notes.read_notes(tree)
        for path, edit in edits.items():
            if has_ended:
                checksum: int | None = edit_notes.checksum_on_disk(tree, path)
            elif path in notes.by_path and notes.by_path[path].has_ended:
                continue  # The earlier edit stands, even if the user refuses this one.
            else:
                checksum = _expected_checksum(tree, path, edit)
            notes.by_path[path] = edit_notes.EditNote(conversation, checksum, has_ended)
        edit_notes.save_notes(tree, notes)


def _expected_checksum(tree: Tree, path: str, edit: Edit) -> int | None:
    if edit.deletes:
        return edit_notes.NO_FILE
    after = None if edit.moved_from else edit.applied_to(read_bytes(tree.location(path)))
    return None if after is None else edit_notes.checksum_of(after)
