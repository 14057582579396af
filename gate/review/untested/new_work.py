"""The statements and the tests that a set of changes brings."""

from __future__ import annotations

from collections import Counter
from difflib import SequenceMatcher
from functools import cached_property

from gate.languages import roles
from gate.languages.source_text import UNREADABLE, is_same_code, statements_in
from gate.review.code import changes_code
from gate.review.comparing.matching import Matching
from gate.review.comparing.pairs import likeness
from gate.review.shortcuts.empty_tests import is_meant_to_assert
from gate.runners.unrecorded import recorder_of
from gate.syntax.node import is_same
from gate.untested import WatchedFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from gate.languages.model import Declared
    from gate.review.change_set import ChangeSet
    from gate.review.file_edit import FileEdit
    from gate.untested import Statement

MOST_FILES = 300
MOST_TESTS = 1000
_MOST_PAIRS = 1_000_000
# As for git, a file that shares this much with one that is gone is that file, moved.
_LEAST_LIKENESS = 0.5


class NewWork:
    def __init__(self, changes: ChangeSet, is_wanted: Callable[[str], bool]) -> None:
        self.changes, self.is_wanted = changes, is_wanted
        edits = [each for each in changes.edits.values() if is_wanted(each.path)]
        self.changes_code = any(roles.is_program_text(each.path) for each in edits)
        self.code = [each for each in edits if _is_product(each)]
        self.statements: dict[str, list[Statement]] = {}  # all those of each file in `changed`
        self.changed: dict[str, list[Statement]] = {}
        self.unread: dict[str, str] = {}  # why gate cannot tell a file's statements
        self.in_other_languages: dict[str, str] = {}  # the same, where it never can
        for edit in self.code:
            if not edit.is_deleted:
                self._read(edit)

    def _read(self, edit: FileEdit) -> None:
        path, language = edit.path, edit.language
        if not (language and language.records_lines):
            if changes_code(edit.change):
                self.in_other_languages[path] = f"it records none in .{roles.ending_of(path)} files"
            return
        excluded = recorder_of(language).excluded_lines(path, self.changes.after)
        if excluded is None or is_same_code(path, edit.change.before, edit.change.after):
            return
        if len(self.changed) == MOST_FILES:
            self.unread[path] = f"it records no more than {MOST_FILES} files"
            return
        now = statements_in(path, edit.change.after or b"", excluded) if edit.is_own_text else None
        if now is None:
            self.unread[path] = "it cannot read the file"
        elif changed := _changed(self._earlier(edit, now), now):
            self.statements[path], self.changed[path] = now, changed

    def _earlier(self, edit: FileEdit, now: list[Statement]) -> list[Statement]:
        if not edit.is_new:
            return statements_in(edit.path, edit.change.before or b"", ()) or []
        return _most_alike(now, self._deleted)

    @cached_property
    def _deleted(self) -> list[list[Statement]]:
        gone = [each for each in self.changes.edits.values() if each.is_deleted][:MOST_FILES]
        return [statements_in(each.path, each.change.before or b"", ()) or [] for each in gone]

    @cached_property
    def watched(self) -> list[WatchedFile]:
        """The changed statements, and those that show whether this system takes their branch."""
        found = []
        for path, changed in self.changed.items():
            lines = {line for each in changed for line in (each.line, each.guard)}
            statements = [each for each in self.statements[path] if each.line in lines]
            found.append(WatchedFile(path, self.changes.after.read(path) or b"", statements))
        return found

    @cached_property
    def _matching(self) -> Matching:
        try:
            old, new = self.changes.before, self.changes.after
            matching = Matching(old.tests_in_changed_files, new.tests_in_changed_files)
            matching.by_likeness(matching.gone)
        except UNREADABLE:
            return Matching((), ())
        return matching

    @cached_property
    def new_tests(self) -> list[Declared]:
        return self._wanted(self._matching.added)

    @cached_property
    def edited_tests(self) -> list[Declared]:
        pairs = self._matching.pairs
        return self._wanted([new for old, new in pairs if not _is_same_test(old, new)])

    @property
    def tests(self) -> dict[str, Declared]:
        return {key_of(each): each for each in (*self.new_tests, *self.edited_tests)}

    def _wanted(self, tests: list[Declared]) -> list[Declared]:
        return [e for e in tests if self.is_wanted(e.path) and is_meant_to_assert(e)][:MOST_TESTS]


def key_of(test: Declared) -> str:
    return "::".join((test.path, *test.groups, test.name))


def _is_product(edit: FileEdit) -> bool:
    path = edit.path
    if edit.is_test or not roles.is_program_text(path) or roles.is_other_peoples(path):
        return False
    return not roles.is_beside_the_product(path) and not roles.is_generated(path, edit.after)


def _changed(old: list[Statement], new: list[Statement]) -> list[Statement]:
    """Each function is compared with itself, since many end in the same statement."""
    before, after = _by_function(old), _by_function(new)
    gone = [statements for name, statements in before.items() if name not in after]
    kept: set[int] = set()
    for name, statements in after.items():
        earlier = before.get(name) or _most_alike(statements, gone)
        kept.update(each.line for each in _unchanged(earlier, statements))
    changed = [each for each in new if each.line not in kept]
    # An import or a type that changes with nothing else is no change to what the code does.
    return [] if all(each.only_declares for each in changed) else changed


def _unchanged(old: list[Statement], new: list[Statement]) -> Iterator[Statement]:
    old_keys, keys = [each.key for each in old], [each.key for each in new]
    if len(old) * len(new) <= _MOST_PAIRS:
        for same in SequenceMatcher(None, old_keys, keys, autojunk=False).get_matching_blocks():
            yield from new[same.b : same.b + same.size]
        return
    # Keeping to their order takes time in the square of their number.
    left = Counter(old_keys)
    for each in new:
        left[each.key] -= 1
        if left[each.key] >= 0:
            yield each


def _by_function(statements: list[Statement]) -> dict[str, list[Statement]]:
    found: dict[str, list[Statement]] = {}
    for each in statements:
        found.setdefault(each.function, []).append(each)
    return found


def _most_alike(statements: list[Statement], gone: list[list[Statement]]) -> list[Statement]:
    """What a file or a function was before it was renamed, or nothing."""
    keys = {str(each.key) for each in statements}

    def likeness_of(others: list[Statement]) -> float:
        return likeness(keys, {str(each.key) for each in others})

    best = max(gone, key=likeness_of, default=[])
    return best if likeness_of(best) >= _LEAST_LIKENESS else []


def _is_same_test(old: Declared, new: Declared) -> bool:
    """A table of cases may stand outside the test's function."""
    marks = [[mark.key for mark in each.scope.marks] for each in (old, new)]
    return is_same(old.node, new.node) and marks[0] == marks[1]
