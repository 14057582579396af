from typing import NamedTuple

import pytest

from gate.changes import LEVELS, FileChange
from gate.languages.roles import is_test_path
from gate.review.change_set import ChangeSet
from gate.review.classify import classify


class Project:
    """Files before and after a change. In `after`, None deletes a file."""

    is_test = staticmethod(is_test_path)

    def __init__(self, before, after):
        self.before, self.after = before, {**before, **after}
        self.changes = [FileChange(path, self.read(path), self.read_now(path)) for path in after]

    def paths(self):
        return sorted(path for path, content in self.after.items() if content is not None)

    def read(self, path):
        return as_bytes(self.before.get(path))

    def read_now(self, path):
        return as_bytes(self.after.get(path))


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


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
