"""What a search for shortcuts has to go on: a set of changes, and what gate saw of the turn."""

from __future__ import annotations

import re
from functools import cached_property

from gate.paths import upwards

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.changes import RedRun, TurnFacts
    from gate.review.change_set import ChangeSet


class Inquiry:
    def __init__(self, changes: ChangeSet, turn: TurnFacts) -> None:
        self.changes, self.turn = changes, turn
        self.before, self.after = changes.before, changes.after
        self.edits = {path: edit for path, edit in changes.edits.items() if edit.is_own_text}
        self.searches = 0  # how often the tests were searched for examples

    @cached_property
    def moves(self) -> dict[str, str]:
        """The new path of each file that has only moved, and of each folder that is renamed."""
        edits = self.edits.values()
        new = {e.change.after: e.path for e in edits if e.is_new and e.change.after}
        gone = (e for e in edits if e.is_deleted and e.change.before in new)
        found = {e.path: new[e.change.before or b""] for e in gone}
        if not found:
            return found
        paths, created = self.changes.own_paths, {e.path for e in edits if e.is_new}
        folders_now = {folder for path in paths for folder in _folders(path)}
        folders_kept = {f for path in paths if path not in created for f in _folders(path)}
        for old_path, new_path in list(found.items()):
            for was, now in zip(_folders(old_path), _folders(new_path), strict=False):
                if was not in folders_now and now not in folders_kept:
                    found[was] = now
        return found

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


def has_failed(run: RedRun, name: str, path: str) -> bool:
    """Where the runner's report was not understood, a line must name the test as failing."""
    if any(each == name or each.endswith(f" {name}") for each in run.tests):
        return True
    test, file = re.escape(name), re.escape(path.rpartition("/")[2])
    sign = r"(?:FAIL(?:ED)?\b|ERROR\b|not ok\b|[●✕✖✘\xd7])"
    named = rf"^\W*{sign}.*(?<!\w){test}(?!\w)|(?<!\w){test}\b.{{0,200}} FAILED"
    # A file that cannot even be loaded fails all of its tests.
    unloaded = rf"^ERROR \S*{file}(?: |$)|^ *FAIL +\S*{file} \[|^\S*{file}:\d+:\d+: undefined"
    return bool(re.search(f"(?m){named}|{unloaded}", run.output))


def _folders(path: str) -> list[str]:
    """The folders that hold a path, the innermost first and without the root."""
    return upwards(path)[1:-1]
