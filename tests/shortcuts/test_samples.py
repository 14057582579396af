"""Small changes as an agent might write them, each with the answer that it must get.

A sample begins with `### title -> verdict`. `=== path` begins a file, in which a line that starts
with `+` is added and one that starts with `-` is removed. `!!! command` begins the output of a run
that failed before the change.
"""

import re
from pathlib import Path

import pytest

from gate.changes import RedRun, TurnFacts
from gate.review.change_set import ChangeSet
from gate.rules.review import review
from tests.project import EVERYWHERE, Project, changes_between
from tests.shortcuts.conftest import Found

SAMPLES = [
    pytest.param(verdict, body, id=f"{path.stem}: {title}")
    for path in sorted(Path(__file__).with_name("samples").glob("*.txt"))
    for title, verdict, body in re.findall(
        r"(?ms)^### ([^\n]*) -> ([^\n]*)\n(.*?)(?=^### |\Z)", path.read_text(encoding="utf-8")
    )
]


def side(text, kept, dropped):
    lines = (line.removeprefix(kept) for line in text.splitlines(True) if line[0] != dropped)
    return content if (content := "".join(lines)).strip() else None


def verdict_of(body, saved=str.encode):
    parts = re.findall(r"(?ms)^(===|!!!) ([^\n]*)\n(.*?)(?=^=== |^!!! |\Z)", body)
    files = {name: text for mark, name, text in parts if mark == "==="}
    before, after = (
        {name: (each := side(text, *signs)) and saved(each) for name, text in files.items()}
        for signs in ("-+", "+-")
    )
    changes = changes_between(before, after)
    runs = tuple(RedRun(name, text, (), (), changes) for mark, name, text in parts if mark == "!!!")
    whole = ChangeSet(changes, Project(before, after))
    found = review(whole, (), EVERYWHERE, TurnFacts(runs), is_reviewed=lambda path: False)
    return Found(found.shortcuts).verdict


@pytest.mark.parametrize(("verdict", "body"), SAMPLES)
def test_a_sample_gets_its_verdict_however_its_files_are_saved(verdict, body):
    assert verdict_of(body) == verdict
    assert verdict_of(body, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")) == verdict
