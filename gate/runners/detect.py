"""Says which test runners a command runs, and whether it ever ends."""

from __future__ import annotations

import re

from gate.changes import Harness
from gate.paths import below, joined
from gate.runners.programs import has_option, real_program, runner_for
from gate.runners.scripts.route import Route
from gate.runners.table import RUNNERS
from gate.settings.files import FileTree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from gate.changes import FileChange
    from gate.runners.scripts.steps import Step
    from gate.shell.analysis import Run

_WATCHERS = ("nodemon", "ptw", "pytest-watch", "pytest_watch", "watchexec", "onchange", "chokidar")


def runner_of(run: Run) -> str:
    """The runner that this one program is, or "" if it is none."""
    return runner_for(*real_program(run.program, run.args))


def runners_of(
    command: str | list[str],
    read: Callable[[str], bytes | None],
    paths: Callable[[], Iterable[str]] = tuple,
) -> tuple[str, ...]:
    """Every runner that the command may run, also behind the project's scripts.

    `read` and `paths` speak of paths from the check's folder. Only a workspace needs `paths`.
    """
    return Route(command, "", FileTree(read, paths)).runners


def unchecked_suites(changes: Iterable[FileChange], checked: list[Harness]) -> Iterator[Harness]:
    """The browser suites whose settings change, and that none of the `checked` ways runs.

    They are often too slow for a check, but their tests are reviewed, and so must their settings
    be. New settings take nothing away, although the runner's default would take in any test file.
    """
    for change in changes:
        folder = change.path.rpartition("/")[0]
        for row in RUNNERS.values():
            if row.drives_browser and row.is_config(change.path) and change.before:
                places = (joined(each.cwd) for each in checked if each.runner == row.name)
                if all(below(change.path, place) is None for place in places):
                    yield Harness(row.name, folder or ".", row.command)


def watching_step(
    command: str | list[str],
    read: Callable[[str], bytes | None],
    paths: Callable[[], Iterable[str]] = tuple,
) -> str:
    """The part of a command that waits for changes to files and never ends, or "" if none does."""
    steps = Route(command, "", FileTree(read, paths)).steps
    # The last one is the program itself, and not a package manager that hands it the flag.
    found = [step for step in steps if _watches(step) and not step.condition]
    return " ".join([found[-1].program, *found[-1].args]) if found else ""


def _watches(step: Step) -> bool:
    words = " ".join(step.args)
    if step.program in _WATCHERS:
        return True
    if re.search(r"--watch(?:All)?[= ]false\b|--no-watch\b", words):
        return False
    if step.program == "react-scripts test" and not re.search(r"\bCI=(?!false)\w", f"{step.env}"):
        return True
    # A plain `vitest` watches only in a terminal, and a check has none.
    if (step.program, *step.args[:1]) in (
        ("vitest", "watch"),
        ("cargo", "watch"),
        ("mise", "watch"),
    ):
        return True
    if step.program in ("mocha", "ava", "vitest", "tsc", "task") and "-w" in step.args:
        return True
    return has_option(step.args, "--watch --watchAll --looponfail")
