"""Says whether a test follows a change that was made to the code before the turn began."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from functools import cached_property
from itertools import islice

from gate.languages.roles import is_collected, stem_of
from gate.languages.source_text import is_same_code
from gate.languages.table import QUOTED, language_of
from gate.review.change_set import nearest
from gate.review.uses import OUTSIDE, Uses, definitions, words_in
from gate.settings.formats import text_of
from gate.syntax.node import list_of, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from gate.changes import FileChange, TestChange
    from gate.review.change_set import ChangeSet

_MOST_FILES_READ = 400
_VALUE = r"(?:(?<![\w)\]])-)?\d+(?:\.\d+)?(?!\w)|\w+"
# These stand in most code, so it says nothing that a change has gained one.
_COMMON = r"(?i)-?\d|true|false|none|null|nil|undefined|not"
_LEAST_LETTERS = 6


class Edited:
    """One function, class or constant that a change to the code has touched."""

    def __init__(self, change: FileChange, name: str, old: list[str], new: list[str]) -> None:
        self.change, self.name = change, name
        was, now = _values("\n".join(old)), _values("\n".join(new))
        self.lost, self.gained = set(was - now), set(now - was)
        self._old_texts, self._new_texts = _texts("\n".join(old)), _texts("\n".join(new))

    def gains_text(self, wanted: list[str]) -> bool:
        """Whether one of its strings now holds one of these, and none did before."""
        was, now = "\n".join(self._old_texts), "\n".join(self._new_texts)
        return any(each in now and each not in was for each in wanted)

    @property
    def place(self) -> str:
        return f"{self.name} in {self.change.path}" if self.name else self.change.path


class Following:
    def __init__(self, changes: ChangeSet) -> None:
        self._changes = changes
        self._uses: dict[str, Uses] = {}
        self._edits: dict[tuple[str, bytes | None], _Definitions] = {}

    def used_among(self, earlier: Iterable[FileChange], change: TestChange) -> list[Edited]:
        """What the test uses of the code that has changed, beginning with its likeliest cause."""
        edits = [self._definitions_in(each) for each in earlier]
        used = self._words_used_by(change) if edits else set()
        found = [each for edit in edits for each in edit.used_by(used) if edit.does_otherwise]
        lost, gained = _difference(change)
        return sorted(found, key=lambda each: -len(each.lost & lost) - len(each.gained & gained))

    def likeliest_cause(self, earlier: list[FileChange], change: TestChange) -> Edited | None:
        """If the test uses any code that has changed, the part that it most likely follows."""
        earlier = self._named_first(earlier, change)
        used = self.used_among(earlier, change)
        if not used:
            return self.with_new_value(earlier, change)
        wanted = [each for each in _texts(change.after) if each not in _texts(change.before)]
        edited = (each for edit in earlier for each in self._definitions_in(edit).edited)
        return next((each for each in (*used, *edited) if each.gains_text(wanted)), used[0])

    def _named_first(self, earlier: list[FileChange], change: TestChange) -> list[FileChange]:
        """Sister packages often change alike, and a test or its imports say which one it means."""
        if not earlier[1:]:
            return earlier
        content = self._changes.after.read(change.path)
        in_test = words_in("\n".join(definitions(change.path, content).get(change.test, ())))
        in_file = words_in(text_of(content))

        def distance(edit: FileChange) -> tuple[bool, bool]:
            package = posixpath.basename(posixpath.dirname(edit.path))
            return package not in in_test, package not in in_file

        return sorted(earlier, key=distance)

    def with_new_value(self, earlier: list[FileChange], change: TestChange) -> Edited | None:
        """The code that has itself gained the value which the test now expects."""
        lost, gained = _difference(change)
        if not (lost or gained):
            return None
        holding = self._named_first([e for e in earlier if _may_hold(e, gained)], change)
        edited = [each for edit in holding for each in self._definitions_in(edit).edited]
        # Where the test only drops a value, the code must have dropped it too.
        found = [e for e in edited if gained <= e.gained and (gained or lost <= e.lost)]
        if not found:
            return None
        is_common = all(re.fullmatch(_COMMON, each) for each in gained or lost)
        # A test may run its program as a process, and name none of its code.
        is_wording = len(re.sub(r"[\W\d]", "", "".join(gained))) >= _LEAST_LETTERS
        used = self.used_among(holding, change)
        for each in found:
            is_replaced = not lost.isdisjoint(each.lost)
            if (is_replaced or not is_common) if each in used else (is_replaced and is_wording):
                return each
        return None

    def _definitions_in(self, change: FileChange) -> _Definitions:
        slot = (change.path, change.before)
        if slot not in self._edits:
            self._edits[slot] = _Definitions(change)
        return self._edits[slot]

    def _words_used_by(self, change: TestChange) -> set[str] | None:
        """None if gate cannot tell, as for a snapshot, which belongs to no test by name."""
        changes, path = self._changes, change.path
        language = language_of(path)
        if not language:
            return None
        if path not in self._uses:
            alike = (each for each in changes.own_paths if language_of(each) is language)
            others = (each for each in nearest(path, alike) if not is_collected(each))
            sources = [
                (each, changes.after.read(each)) for each in islice(others, _MOST_FILES_READ)
            ]
            own = [(path, side.read(path)) for side in (changes.before, changes.after)]
            self._uses[path] = Uses([*own, *sources])
        tests = [each for each in changes.before.tests_in(path) if each.name == change.test]
        if not tests:
            return None
        # Its table of cases and its hooks stand outside a test.
        scopes = [scope for test in tests for scope in test.scope.chain]
        around = [node for scope in scopes for node in (*scope.marks, *scope.before)]
        nodes = list_of([*(test.node for test in tests), *around])
        return self._uses[path].reached_from(words(nodes) - {OUTSIDE})


class _Definitions:
    def __init__(self, change: FileChange) -> None:
        self._change = change
        self._old, self._new = (definitions(change.path, e) for e in (change.before, change.after))
        self._names = dict.fromkeys([*self._new, *self._old])

    @cached_property
    def edited(self) -> list[Edited]:
        sides = ((name, self._old.get(name, []), self._new.get(name, [])) for name in self._names)
        return [Edited(self._change, name, old, new) for name, old, new in sides if old != new]

    @cached_property
    def does_otherwise(self) -> bool:
        """New layout or new annotations give no test another result."""
        change = self._change
        return not is_same_code(change.path, change.before or b"", change.after or b"")

    def used_by(self, used: set[str] | None) -> Iterator[Edited]:
        if used is None:
            yield from self.edited
            return
        uses_a_part = not used.isdisjoint(self._names)
        # Data and scripts are used whole, by the name of their file.
        uses_the_whole = stem_of(self._change.path) in used and not uses_a_part
        for each in self.edited:
            is_loose_code = each.name == OUTSIDE and bool(each.lost) and uses_a_part
            if each.name in used or uses_the_whole or is_loose_code:
                yield each


def _values(text: str) -> Counter[str]:
    """The words and numbers of a text. `3.0` is the same as `3`."""
    return Counter(re.sub(r"\.0+$", "", each) for each in re.findall(_VALUE, text))


def _texts(source: str) -> list[str]:
    return [found[1:-1] for found in re.findall(QUOTED, source) if found[1:-1].strip()]


def _difference(change: TestChange) -> tuple[set[str], set[str]]:
    was, now = _values(change.before), _values(change.after)
    return set(was - now), set(now - was)


def _may_hold(change: FileChange, values: set[str]) -> bool:
    return all(each.encode(errors="replace") in (change.after or b"") for each in values)
