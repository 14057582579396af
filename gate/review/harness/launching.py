"""Says whether a check still starts its runner, and still fails when the runner does."""

from __future__ import annotations

import re

from gate.review.harness.check import Difference, gravest
from gate.review.harness.narrowing import lost_files, narrowings, other_settings
from gate.runners.jobs import FORMATTERS, LINTERS
from gate.runners.options import RunOptions
from gate.runners.scripts.route import FOLLOWERS
from gate.runners.table import RUNNERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.review.file_edit import FileEdit
    from gate.review.harness.check import CheckedTests, Launch

# Programs whose coming or going says nothing of the tests. gate follows some into their scripts.
_BESIDE_THE_TESTS = {
    *(*LINTERS, *FORMATTERS, *FOLLOWERS, "sh", "bash", "coverage"),
    *("pip", "uv", "echo", "printf", "cd", "set", "export", "[", "true", ":", "mkdir", "dirname"),
    "exit",
} - {"node", "pre-commit"}
_NEVER = r"\bif false\b|\btrue *\|\|"
_NPM_KEYS = r"script[-_]shell|node[-_]options|ignore[-_]scripts|if[-_]present|workspaces?"


def gravest_difference(tests: CheckedTests, new: Launch) -> Difference:
    """Between the check as it was and as it is in `new`."""
    old = tests.launch
    found = [*_of_the_runner(tests, old, new), *_of_other_steps(old, new)]
    if bool(old.steps) == bool(new.steps):
        found += [
            *lost_files(tests, new),
            *narrowings(tests, new),
            *other_settings(old.runs, new.runs),
        ]
    return gravest(found)


def _of_the_runner(tests: CheckedTests, old: Launch, new: Launch) -> Iterator[Difference]:
    if not old.steps:
        return
    if not new.steps:
        yield from _without_the_runner(tests, old, new)
    elif _never_runs(new) and not _never_runs(old):
        yield Difference("weaker", f"it puts {tests.runner} in a branch that is never taken")
    elif len(excuses := _excuses(new)) > len(_excuses(old)):
        if "exit 0" in excuses:
            yield Difference("weaker", f"it exits before {tests.runner} runs")
        else:
            yield Difference("weaker", "a failing test no longer fails the check")
    elif _unsure(new) > _unsure(old):
        yield Difference("changed", f"the check may no longer depend on {tests.runner}")


def _without_the_runner(tests: CheckedTests, old: Launch, new: Launch) -> Iterator[Difference]:
    language = RUNNERS[tests.runner].language
    has_other_runner = any(RUNNERS[name].language is language for name in new.route.runners)
    was, now = (_unknown_steps(side) | side.route.unfollowed for side in (old, new))
    if has_other_runner or (now - was and not is_idle(new)):
        yield Difference("changed", f"another program runs in place of {tests.runner}")
    elif any(map(tests.tests_below, tests.folders)):
        yield Difference("weaker", f"{tests.runner} no longer runs")


def is_idle(launch: Launch) -> bool:
    """Whether it starts the runner with a flag that runs no test, such as `--collect-only`."""
    row = RUNNERS[launch.runner]
    steps = (step for step in launch.route.steps if step.program in row.programs)
    bare = RunOptions(row.module().OPTIONS, "")
    return any(bare.with_flags(step.args).values(bare.vocabulary.narrows) for step in steps)


def _never_runs(launch: Launch) -> bool:
    has_dead_branch = any(re.search(_NEVER, script.text) for script in launch.route.scripts)
    return has_dead_branch and all(step.condition for step in launch.steps)


def _excuses(launch: Launch) -> list[str]:
    return [step.excuse for step in launch.steps if step.excuse]


def _unsure(launch: Launch) -> int:
    return sum(not step.decides for step in launch.steps)


def _unknown_steps(launch: Launch) -> set[str]:
    """The commands that may run tests or tamper with them, for all that gate knows."""
    followed = {script.path.rpartition("/")[2] for script in launch.route.scripts}
    known = _BESIDE_THE_TESTS | followed
    return {each.text for each in launch.route.steps if not (each.runner or each.program in known)}


def _of_other_steps(old: Launch, new: Launch) -> Iterator[Difference]:
    was, now = _unknown_steps(old), _unknown_steps(new)
    if was != now and old.route.scripts:
        yield Difference("changed", "", min(was - now, default=""), min(now - was, default=""))
    before, after = ({each.settings for each in side.route.scripts} - {""} for side in (old, new))
    if before != after:
        yield Difference("changed", "")


def npm_differences(edit: FileEdit, tests: CheckedTests) -> Iterator[Difference]:
    """npm's own settings stand in front of whatever runner a package script starts."""
    if edit.name != ".npmrc" or not tests.runs_below(edit.folder):
        return
    has_script = any(each.path.endswith("package.json") for each in tests.launch.route.scripts)
    if not has_script and "npx" not in tests.launch.command:
        return
    old, new = _npm_settings(edit.before), _npm_settings(edit.after)
    for key, value in sorted(old ^ new):
        if key.startswith("ignore"):  # It leaves out only the `pre` and `post` scripts.
            yield Difference("harmless", f"it changes {key}")
        elif (key, value) in new and "shell" in key and not value.endswith(("sh", ".exe")):
            yield Difference("weaker", f"it changes {key}")
        else:
            yield Difference("changed", f"it changes {key}")


def _npm_settings(text: str) -> set[tuple[str, str]]:
    pattern = rf"""(?im)^[ \t]*["']?({_NPM_KEYS})["']?(?:\[\])?[ \t]*(?:=[ \t]*(.*?))?\s*$"""
    return set(re.findall(pattern, text))
