import pytest

from gate.changes import RedRun, TurnFacts
from gate.review.change_set import ChangeSet
from gate.review.shortcuts.find import find_shortcuts
from tests.project import Project, changes_between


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
        changes = ChangeSet(project.changes, project)
        found = Found(find_shortcuts(changes, TurnFacts(runs, claims)))
        found.opened = project.opened
        return found

    return judged
