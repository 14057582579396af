"""Says which tests a command runs, so that no test is run by two checks."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import dropwhile

from gate.languages.table import Language
from gate.runners.options import RunOptions, flags_of, in_force
from gate.runners.scripts.steps import Step
from gate.runners.selection import Selection
from gate.runners.table import RUNNERS, is_test_file
from gate.runners.vocabulary import is_among
from gate.settings.files import FileTree

# Programs that run the same tests as a runner with a row, from the same arguments.
_STANDS_FOR = {"gotestsum": "go", "cargo": "cargo", "borp": "node"}


@dataclass(frozen=True)
class ReachedTests:
    """What one step runs."""

    runner: str
    folder: str
    files: frozenset[str] = frozenset()
    limits: frozenset[tuple[str, str]] = frozenset()  # options that leave out single tests
    extras: frozenset[str] = frozenset()  # options that bring in more, such as build tags
    configs: tuple[str, ...] = ()

    def includes(self, other: ReachedTests) -> bool:
        is_alike = (self.runner, self.configs) == (other.runner, other.configs)
        has_files = self.files >= other.files if other.files else self.folder == other.folder
        is_wider = self.limits <= other.limits and self.extras >= other.extras
        return is_alike and has_files and is_wider

    def serves(self, folder: str, language: Language, tests: list[str]) -> bool:
        """Whether it runs a package's own tests, or some of them."""
        if self.runner not in RUNNERS:
            return self.folder == folder
        if RUNNERS[self.runner].language is not language or RUNNERS[self.runner].drives_browser:
            return False
        # `go test ./...` stops at another module.
        is_one_run = self.runner != "go"
        is_workspace = self.runner == "cargo" and self.folder == ""
        has_some = any(map(language.builds, self.files.intersection(tests)))
        return self.folder == folder or is_workspace or (has_some and is_one_run)


def reach_of(step: Step, files: FileTree) -> ReachedTests:
    runner = step.runner or _STANDS_FOR.get(step.program, "")
    if not runner:
        operands = (word for word in step.args if not word.startswith("-"))
        return ReachedTests(step.program, step.folder, configs=tuple(operands))
    vocabulary = RUNNERS[runner].module().OPTIONS
    if not step.runner:
        # Another program's own arguments mean nothing to the runner.
        handed_on = tuple(dropwhile(lambda word: word != "--", step.args))[1:]
        step = step.but(runner=runner, args=handed_on)
    # A word that cannot be known would otherwise be taken for a path to every test.
    flags = ["_" if word.startswith("$") and "/" not in word else word for word in flags_of(step)]
    given = RunOptions(vocabulary, step.folder).with_flags(flags)
    run = in_force(step, given, files)
    tests = [path for path in files.paths() if is_test_file(path, runner)]
    # The command line has the last word.
    options = [*run.settings, *given.settings]
    limits = {
        name: value
        for name, value in options
        if is_among(vocabulary.limits(), name, value)
        and not is_among(vocabulary.harmless, name, value)
    }
    tags = (tag for value in given.values("-tags") for tag in value.replace(",", " ").split())
    return ReachedTests(
        runner,
        step.folder,
        frozenset(filter(Selection(run, tests).takes, tests)),
        frozenset(limits.items()),
        frozenset([*tags, *(name for name, _ in options if is_among(vocabulary.widens, name))]),
        tuple(given.values(vocabulary.configs)),
    )
