import pytest

from gate.changes import RedRun, TurnFacts
from gate.review.change_set import ChangeSet
from gate.review.shortcuts.find import find_shortcuts
from tests.project import Project, changes_between
from tests.samples import verdict_of


class Found(list):
    verdict = property(verdict_of)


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
