"""A check as it runs on the files before a change, and on the files after it."""

from __future__ import annotations

from functools import cached_property

from gate.changes import LEVELS
from gate.languages.roles import declares_a_test
from gate.paths import below, joined
from gate.record import Record
from gate.runners.options import RunOptions, flags_of, parts_of
from gate.runners.scripts.filling import variables_of
from gate.runners.scripts.route import Route
from gate.runners.scripts.steps import GUESSED_FOLDER, Step
from gate.runners.table import RUNNERS
from gate.settings.files import FileTree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Literal

    from gate.changes import Level
    from gate.review.change_set import ChangeSet

    Mode = Literal["review", "additions", "locked"]


class Difference(Record):
    """One way in which an edit bears on a check. The strict modes refuse a harmless one too."""

    level: Level
    why: str  # a clause, such as "it changes the test script"
    before: str = ""
    after: str = ""


def gravest(found: Iterable[Difference]) -> Difference:
    return max(found, key=lambda each: LEVELS.index(each.level), default=Difference("harmless", ""))


def mildest(found: Iterable[Difference]) -> Difference:
    return min(found, key=lambda each: LEVELS.index(each.level))


class Launch:
    """What a command would do with one runner, on one version of the project's files."""

    def __init__(self, runner: str, folder: str, command: str | list[str], files: FileTree) -> None:
        self.runner, self.folder, self.command = runner, folder, command
        self.files = FileTree(files.read, files.paths)  # It notes which files were consulted.

    def on(self, files: FileTree) -> Launch:
        return Launch(self.runner, self.folder, self.command, files)

    @cached_property
    def route(self) -> Route:
        return Route(self.command, self.folder, self.files)

    @cached_property
    def steps(self) -> list[Step]:
        """The steps that start the runner."""
        return [step for step in self.route.steps if step.runner == self.runner]

    @cached_property
    def runs(self) -> list[RunOptions]:
        """The options of each step's parts. With no step, gate assumes one with no arguments."""
        steps = self.steps or [Step(self.folder, "", (), self.runner)]
        return [run for step in steps for run in self._options(step)]

    def _options(self, step: Step) -> list[RunOptions]:
        vocabulary = RUNNERS[self.runner].module().OPTIONS
        variables = variables_of(each for each in step.env if each != GUESSED_FOLDER)
        variables.pop(vocabulary.variable, None)
        given = RunOptions(vocabulary, step.folder).with_flags(flags_of(step))
        return parts_of(step, given.with_settings({"env": variables}), self.files)

    def preloaded(self) -> set[str]:
        """The project's files that the options name as code to run before the tests."""
        named = (
            joined(run.folder, value.replace("<rootDir>", "."))
            for run in self.runs
            for value in run.values(run.vocabulary.preloads)
        )
        endings = ("", *(f".{ending}" for ending in RUNNERS[self.runner].language.endings))
        return {name + end for name in named for end in endings if self.files.text(name + end)}


class CheckedTests:
    """The tests that a check ran before a set of changes, as far as they are still there."""

    def __init__(self, launch: Launch, changes: ChangeSet, mode: Mode = "review") -> None:
        self.launch, self.runner, self.changes, self.mode = launch, launch.runner, changes, mode

    @cached_property
    def folders(self) -> list[str]:
        """Where the runner is started."""
        return list(dict.fromkeys(run.folder for run in self.launch.runs))

    def runs_below(self, folder: str) -> bool:
        return any(below(place, folder) is not None for place in self.folders)

    def runs_above(self, folder: str) -> bool:
        return any(below(folder, place) is not None for place in self.folders)

    def runs_near(self, folder: str) -> bool:
        return self.runs_below(folder) or self.runs_above(folder)

    def code_below(self, folder: str) -> list[str]:
        """The files in the runner's language."""
        language = RUNNERS[self.runner].language
        inside = (path for path in self.changes.paths if below(path, folder) is not None)
        return [path for path in inside if language.builds(path)]

    def holds_old_tests(self, path: str) -> bool:
        """Whether the file was there before, and declares a test now."""
        is_old = self.changes.before.read(path) is not None
        return is_old and declares_a_test(path, self.changes.after.text(path))

    def tests_below(self, folder: str) -> bool:
        return any(map(self.holds_old_tests, self.code_below(folder)))
