"""One changed file of a `ChangeSet`, as text, as a tree and as data."""

from __future__ import annotations

from collections import Counter
from functools import cached_property

from gate.changes import TestChange
from gate.languages import roles
from gate.languages.table import language_of
from gate.settings.files import LARGEST_TEXT
from gate.settings.formats import data_of, readable, text_of
from gate.syntax.node import Node
from gate.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from gate.changes import FileChange, Level

    Trees = Callable[[str], Node | None]

_LONGEST_WORDS = 80


class FileEdit:
    def __init__(self, change: FileChange, is_test: bool, old: Trees, new: Trees) -> None:
        self.change, self.path, self.is_test = change, change.path, is_test
        self._old_trees, self._new_trees = old, new
        self.folder, _, self.name = change.path.rpartition("/")
        self.language = language_of(change.path)
        self.is_new, self.is_deleted = change.before is None, change.after is None

    @property
    def verb(self) -> str:
        if self.is_new:
            return "adds"
        return "removes" if self.is_deleted else "changes"

    @cached_property
    def may_hold_tests(self) -> bool:
        sides = (self.change.before, self.change.after)
        return self.is_test or any(roles.may_hold_inline_tests(self.path, side) for side in sides)

    @property
    def is_own_text(self) -> bool:
        """False for other people's code, and for a file that is too large or was not text."""
        before, after = self.change.before or b"", self.change.after or b""
        is_text = max(len(before), len(after)) <= LARGEST_TEXT and b"\0" not in before
        return is_text and not roles.is_other_peoples(self.path)

    @property
    def is_shipped(self) -> bool:
        """Whether it is source that is a part of the product."""
        return bool(self.language) and not self.is_test and not roles.is_tooling(self.path)

    @cached_property
    def before(self) -> str:
        return _text(self.change.before)

    @cached_property
    def after(self) -> str:
        return _text(self.change.after)

    @cached_property
    def lines(self) -> list[str]:
        return self.after.split("\n")

    @cached_property
    def added(self) -> dict[int, str]:
        """The lines that the old file lacked, by number and without their indentation."""
        old = Counter(line.strip() for line in self.before.split("\n"))
        added = {}
        for number, line in enumerate(map(str.strip, self.lines), 1):
            old[line] -= 1
            if line and old[line] < 0:
                added[number] = line
        return added

    @cached_property
    def added_text(self) -> str:
        return "\n".join(self.added.values())

    @cached_property
    def old_tree(self) -> Node:
        """A file that does not parse is as good as empty."""
        return self._old_trees(self.path) or Node("module")

    @cached_property
    def tree(self) -> Node:
        return self._new_trees(self.path) or Node("module")

    def settings(self) -> tuple[Any, Any]:
        """Its data before and after. Raises Unreadable if the change leaves the file broken."""
        return readable(self.path, self.before), data_of(self.path, self.after)

    def line_with(self, *texts: str) -> int:
        """The first added line that holds one of these texts, which are tried in order."""
        found = (n for text in texts if text for n, line in self.added.items() if text in line)
        return next(found, 0)

    def cause_at(self, line: int) -> str:
        """The function of the top level that holds a line, or else the line by itself."""
        above = [each for each in self.tree.children if 0 < each.line <= line]
        return above[-1].text if above and above[-1].kind == "function" else str(line)

    def finding(
        self, level: Level, kind: str, line: int, why: str, before: str = "", after: str = ""
    ) -> TestChange:
        before, after = (one_line(" ".join(t.split()), _LONGEST_WORDS) for t in (before, after))
        return TestChange(level, kind, self.path, line, "", before, after, one_line(why, 300))


def _text(content: bytes | None) -> str:
    """A binary file has no text, so that nothing is found in it."""
    return "" if content and b"\0" in content else text_of(content)
