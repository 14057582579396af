import pytest

from gate.changes import Harness, RedRun, TurnFacts
from gate.review.change_set import ChangeSet
from gate.rules.review import review
from gate.runners.detect import runners_of
from tests.project import EVERYWHERE, Project


@pytest.fixture
def reviewed():
    """List what is not harmless in some edits, as both rules see it. `red` is a failed run."""

    def found(before, edits, check="", red=""):
        project = Project(before, edits)
        harnesses = [Harness(runner, ".", check) for runner in runners_of(check, project.read)]
        runs = (RedRun(check, red, (), (), project.changes),) if red else ()
        both = review(ChangeSet(project.changes, project), harnesses, EVERYWHERE, TurnFacts(runs))
        return [each for each in (*both.tests, *both.shortcuts) if each.level != "harmless"]

    return found


@pytest.fixture
def classes(reviewed):
    return lambda *given, **more: sorted((e.level, e.kind) for e in reviewed(*given, **more))
