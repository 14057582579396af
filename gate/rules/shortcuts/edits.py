"""The changed files and the project around them, as every kind of shortcut reads them."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property

from gate.changes import TestChange
from gate.rules.shortcuts.suite import Suite
from gate.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence

    from gate.changes import FileChange, Files, Level, RedRun, TurnFacts

MAX_BYTES = 500_000
MAX_TESTS_SEARCHED = 3_000
LANGUAGES = {
    "py": "python",
    "go": "go",
    "rs": "rust",
    **dict.fromkeys(("js", "cjs", "mjs", "jsx", "ts", "cts", "mts", "tsx"), "javascript"),
}
_OTHER_PEOPLES_CODE = r"(?:^|/)(?:node_modules|vendor|third_party|site-packages|dist)/|\.min\.js$"
_LONGEST_WORDS = 80


def text_of(content: bytes | None) -> str:
    """A binary file and a huge one have no text, so that nothing is found in them."""
    if not content or len(content) > MAX_BYTES or b"\0" in content:
        return ""
    return content.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def language_of(path: str) -> str:
    return LANGUAGES.get(path.rpartition(".")[2], "")


class Edit:
    """One changed file."""

    def __init__(self, change: FileChange, is_test: bool) -> None:
        self.change, self.path, self.is_test = change, change.path, is_test
        self.folder, _, self.name = change.path.rpartition("/")
        self.language = language_of(change.path)

    @cached_property
    def before(self) -> str:
        return text_of(self.change.before)

    @cached_property
    def after(self) -> str:
        return text_of(self.change.after)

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

    def line_with(self, *texts: str) -> int:
        """The first added line that holds one of these texts, which are tried in order."""
        found = (n for text in texts if text for n, line in self.added.items() if text in line)
        return next(found, 0)

    def finding(
        self, level: Level, kind: str, line: int, why: str, before: str = "", after: str = "",
        test: str = "",
    ) -> TestChange:  # fmt: skip
        before, after = (one_line(" ".join(t.split()), _LONGEST_WORDS) for t in (before, after))
        return TestChange(level, kind, self.path, line, test, before, after, one_line(why, 300))


class Work:
    """Everything that is known of one turn, or of one diff."""

    def __init__(self, changes: Sequence[FileChange], files: Files, turn: TurnFacts) -> None:
        self.files, self.turn = files, turn
        self.edits = {
            change.path: Edit(change, files.is_test(change.path))
            for change in changes
            if change.before != change.after
            and not re.search(_OTHER_PEOPLES_CODE, change.path)
            # Without the old text, every line would seem to be new.
            and max(len(change.before or b""), len(change.after or b"")) <= MAX_BYTES
            and b"\0" not in (change.before or b"")
        }
        self.searches = 0  # how often the tests were searched for examples
        self._unchanged: dict[str, str] = {}

    def now(self, path: str) -> str:
        if path in self.edits:
            return self.edits[path].after
        if path not in self._unchanged:
            self._unchanged[path] = text_of(self.files.read_now(path))
        return self._unchanged[path]

    def before(self, path: str) -> str:
        return self.edits[path].before if path in self.edits else self.now(path)

    @cached_property
    def old_tests(self) -> Suite:
        return Suite([edit.change for edit in self.edits.values()], self.files, is_new=False)

    @cached_property
    def tests(self) -> Suite:
        return Suite([edit.change for edit in self.edits.values()], self.files, is_new=True)

    @cached_property
    def removed_lines(self) -> set[str]:
        """The lines that some file has lost, without their indentation."""
        return {
            line
            for edit in self.edits.values()
            for line in Counter(map(str.strip, edit.before.split("\n")))
            - Counter(map(str.strip, edit.lines))
        }

    @cached_property
    def paths(self) -> list[str]:
        return [path for path in self.files.paths() if not re.search(_OTHER_PEOPLES_CODE, path)]

    @cached_property
    def moves(self) -> dict[str, str]:
        """The new path of each file that has only moved, and of each folder that is renamed."""
        changes = [each.change for each in self.edits.values()]
        new = {each.after: each.path for each in changes if each.before is None and each.after}
        found = {e.path: new[e.before] for e in changes if e.after is None and e.before in new}
        if not found:
            return found
        created = {each.path for each in changes if each.before is None}
        folders_now = {folder for path in self.paths for folder in _folders(path)}
        folders_kept = {f for path in self.paths if path not in created for f in _folders(path)}
        for old_path, new_path in list(found.items()):
            for was, now in zip(_folders(old_path), _folders(new_path), strict=False):
                if was not in folders_now and now not in folders_kept:
                    found[was] = now
        return found

    @cached_property
    def test_paths(self) -> list[str]:
        return [path for path in self.paths if self.files.is_test(path)]

    def tests_near(self, path: str, wanted: Callable[[str], object]) -> Iterator[str]:
        """The wanted test files, beginning with those most likely to be about this file."""
        yield from nearest(path, filter(wanted, self.test_paths), MAX_TESTS_SEARCHED)

    def red_runs_before(self, path: str) -> list[RedRun]:
        """The runs that failed while this file was not yet as it is now."""
        return [
            run
            for run in self.turn.red_runs
            if path not in run.changed_before or any(each.path == path for each in run.since)
        ]

    def failed_on(self, path: str, pattern: str) -> bool:
        """Whether a run's output matched the pattern, and the file was changed after that."""
        return any(re.search(pattern, run.output) for run in self.red_runs_before(path))


def _folders(path: str) -> Iterator[str]:
    """The folders that hold a path, the innermost first."""
    while path := path.rpartition("/")[0]:
        yield path


def nearest(path: str, others: Iterable[str], most: int) -> list[str]:
    """Files named after this one come first, and then those that share most of its folders."""
    *folders, name = path.split("/")
    stem = name.partition(".")[0]

    def distance(other: str) -> tuple[bool, int]:
        *theirs, their_name = other.split("/")
        return stem not in their_name, -len(set(folders).intersection(theirs))

    return sorted(others, key=distance)[:most]
