"""Says what a set of changes does to the tests."""

from __future__ import annotations

from gate.changes import TestChange
from gate.languages.roles import declares_a_test, is_data, is_snapshot
from gate.languages.source_text import UNREADABLE
from gate.review.plain_text import looks_like_test_code, text_changes
from gate.review.quoting.sources import Quoter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gate.review.change_set import ChangeSet
    from gate.review.file_edit import FileEdit


def classify(changes: ChangeSet) -> list[TestChange]:
    """The code's changes belong in the set too, since they explain a rename or a removal."""
    edits = [each for each in changes.edits.values() if each.may_hold_tests]
    try:
        found = list(_classified(edits, changes))
    except UNREADABLE:
        found = [each for edit in edits for each in _by_itself(edit, changes)]
    distinct = {repr(each): each for each in map(Quoter(changes).as_written, found)}
    return sorted(distinct.values(), key=lambda each: (each.path, each.line))


def _by_itself(edit: FileEdit, changes: ChangeSet) -> list[TestChange]:
    """One file that cannot be followed must not hide what happens in the others."""
    try:
        return list(_classified([edit], changes))
    except UNREADABLE:
        return [text_changes(edit, changes)]


def _classified(edits: Sequence[FileEdit], changes: ChangeSet) -> Iterator[TestChange]:
    if not edits:
        return
    from gate.review.comparing.suites import Suites
    from gate.review.tampering.search import tampering_by_new_files, tampering_by_tests

    readable = [each for each in edits if _is_readable(each, changes)]
    for edit in (each for each in edits if each not in readable):
        if edit.is_test:
            yield text_changes(edit, changes)
        elif declares_a_test(edit.path, edit.before):
            found = text_changes(edit, changes)
            if found.level == "weaker" or edit.after:
                yield found
    paths = [each.path for each in readable]
    old = list(filter(None, map(changes.before.source, paths)))
    new = list(filter(None, map(changes.after.source, paths)))
    compared = [*tampering_by_tests(readable, changes), *tampering_by_new_files(edits, changes)]
    # That a tampering function has other set-up too goes without saying.
    weaker = (each for each in compared if each.level == "weaker")
    causes = {(each.path, changes.edits[each.path].cause_at(each.line)) for each in weaker}
    for each in Suites(old, new, changes).changes():
        if each.level != "changed" or (each.path, each.test) not in causes:
            compared.append(each)
    yield from compared
    mentioned = {each.path for each in compared}
    for edit in readable:
        if edit.is_test and edit.path not in mentioned:
            kind, why = ("added", "is new") if edit.is_new else ("edited", "checks the same")
            yield TestChange("harmless", kind, edit.path, 0, why=why)


def _is_readable(edit: FileEdit, changes: ChangeSet) -> bool:
    """Whether the tests can be found in each version of the file that exists."""
    if not edit.language or is_data(edit.path) or is_snapshot(edit.path):
        return False
    old, new = changes.before.tree(edit.path), changes.after.tree(edit.path)
    if (old is None and not edit.is_new) or (new is None and not edit.is_deleted):
        return False
    if old is None or new is None:
        return True
    # A test or an assertion that the grammar cannot read would seem to have come or gone.
    unread = set(old.text.split("\n")) ^ set(new.text.split("\n"))
    return not any(looks_like_test_code(edit.path, piece) for piece in unread)
