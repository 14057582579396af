from typing import NamedTuple

import pytest

from gate.changes import LEVELS
from gate.review.change_set import ChangeSet
from gate.review.classify import classify
from tests.languages.edits import edited
from tests.project import Project
from tests.samples import verdict_of


class Objection(NamedTuple):
    """What mode `additions` refuses, or else what it warns of."""

    problem: str
    doubt: str


@pytest.fixture(scope="session")
def findings():
    """List what is not harmless in a change, the worst first."""

    def found(before, after):
        project = Project(before, after)
        classified = classify(ChangeSet(project.changes, project))
        changes = [each for each in classified if each.level != "harmless"]
        return sorted(changes, key=lambda each: -LEVELS.index(each.level))

    return found


@pytest.fixture(scope="session")
def level(findings):
    """Give the class of a whole change."""
    return lambda before, after: next((e.level for e in findings(before, after)), "harmless")


@pytest.fixture(scope="session")
def verdict(findings):
    """Give the answer to an edit of a project, with its kinds, such as "held skip"."""
    return lambda project, edit: verdict_of(findings(project, edited(project, edit)))


@pytest.fixture(scope="session")
def judge(findings):
    """Compare `after` with the trusted file. `written` names the agent's other new files."""

    def judged(trusted, path, after, written=()):
        found = findings(trusted, {**dict.fromkeys(written, ""), path: after})
        found = sorted((e for e in found if e.path == path), key=lambda e: not e.is_certain)
        if not found:
            return Objection("", "")
        words = " ".join(filter(None, (f"line {found[0].line}", found[0].test, found[0].why)))
        return Objection(words, "") if found[0].is_certain else Objection("", words)

    return judged
