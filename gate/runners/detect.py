"""Says which test runners a command runs, and whether it ever ends."""

from __future__ import annotations

import re

from gate.runners.programs import has_option, real_program, runner_for
from gate.runners.scripts.route import Route
from gate.settings.files import FileTree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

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
