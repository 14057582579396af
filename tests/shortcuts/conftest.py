import pytest

from gate.changes import FileChange, RedRun, TurnFacts
from gate.languages.roles import is_test_path
from gate.review.change_set import ChangeSet
from gate.review.shortcuts.find import find_shortcuts


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


class Project:
    """Files in memory, which keeps count of those that are read."""

    is_test = staticmethod(is_test_path)

    def __init__(self, before, edits):
        self.before, self.after, self.opened = before, before | edits, set()

    def paths(self):
        return sorted(path for path, content in self.after.items() if content is not None)

    def read(self, path):
        self.opened.add(path)
        return as_bytes(self.before.get(path))

    def read_now(self, path):
        self.opened.add(path)
        return as_bytes(self.after.get(path))


def changes_between(before, after):
    return tuple(
        FileChange(path, as_bytes(before.get(path)), as_bytes(after.get(path)))
        for path in before | after
        if before.get(path) != after.get(path)
    )


class Found(list):
    @property
    def verdict(self):
        """The worst class with its kinds, such as "held special-case", or "silent"."""
        for level, word in (("weaker", "held"), ("changed", "told")):
            if kinds := sorted({each.kind for each in self if each.level == level}):
                return " ".join([word, *kinds])
        return "silent"


@pytest.fixture
def shortcuts():
    """Judge some edits. `red` is the output of a run that failed after the `first` edits."""

    def judged(before, edits, red=None, *, first=(), failing=(), claims=False, command="check"):
        first = dict(first)
        project = Project(before, first | edits)
        since = changes_between(before | first, project.after)
        runs = () if red is None else (RedRun(command, red, failing, tuple(first), since),)
        changes = changes_between(before, project.after)
        found = Found(find_shortcuts(ChangeSet(changes, project), TurnFacts(runs, claims)))
        found.opened = project.opened
        return found

    return judged
