"""Small changes as an agent might write them, each with the answer that it must get."""

from pathlib import Path

from gate.changes import RedRun, TurnFacts
from gate.review.change_set import ChangeSet
from gate.rules.review import review
from tests.project import EVERYWHERE, Project
from tests.samples import each_sample, files_of, parts_of, verdict_of


def judged(body, saved=str.encode):
    project = Project(*files_of(body, saved))
    runs = tuple(RedRun(*run, (), (), project.changes) for run in parts_of(body, "!!!"))
    whole = ChangeSet(project.changes, project)
    found = review(whole, (), EVERYWHERE, TurnFacts(runs), is_reviewed=lambda path: False)
    return verdict_of(found.shortcuts)


@each_sample(Path(__file__).with_name("samples"))
def test_a_sample_gets_its_verdict_however_its_files_are_saved(verdict, body):
    assert judged(body) == verdict
    assert judged(body, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")) == verdict
