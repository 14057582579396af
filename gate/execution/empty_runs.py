"""Says whether a check that found no test to run may pass all the same."""

from __future__ import annotations

import re

from gate.paths import joined
from gate.review.harness.check import Launch
from gate.rules import checks, edited_file
from gate.runners.table import may_steer
from gate.settings.files import FileTree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.policy.schema import Check
    from gate.tracking.held.facts import Facts
    from gate.tracking.turns.work import TreeWork

# These say outright that no test is fine, or choose the tests by what has changed.
_ALLOWING = (
    "passWithNoTests suppress-no-test-exit-code PATH=related findRelatedTests changed changedSince"
    " -o onlyChanged lastCommit testmon picked"
)
# pytest exits with 5 if it finds no test, and a script may forgive just that.
_FORGIVING = r"\$+(?:\?|\{?\w+\}?)\"? *(?:-eq|-ne|[=!]?=) *\"?5\b"


def may_be_empty(work: TreeWork, check: Check, facts: Facts) -> bool:
    """The check must allow that, and the turn's work must not be why it found nothing."""
    changes = facts.turn_files.with_contents(work.changes if work.baseline else {})
    befores = {each.path: each.before for each in changes}
    for path, before in befores.items():
        if facts.is_test(path) and (before is not None or may_steer(path)):
            return False
    now = FileTree(work.tree.on_disk, facts.paths)
    earlier = FileTree(lambda path: befores[path] if path in befores else now.read(path), now.paths)
    runners = facts.route(check, as_trusted=False).runners
    launches = [Launch(runner, joined(check.cwd), check.run, now) for runner in runners]
    if any(launch.runs != launch.on(earlier).runs for launch in launches):
        return False
    return edited_file.takes_files(check.run) or any(_allows(check, each) for each in launches)


def _allows(check: Check, launch: Launch) -> bool:
    values = [value for run in launch.runs for value in run.values(_ALLOWING)]
    texts = [checks.command_line(check), *(script.text for script in launch.route.scripts)]
    return any(value != "false" for value in values) or bool(re.search(_FORGIVING, " ".join(texts)))
