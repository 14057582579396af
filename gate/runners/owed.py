"""Says whether the rest of a check still means the same if its runner is not run again."""

from __future__ import annotations

from gate.runners.jobs import FORMATTERS, LINTERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from gate.runners.scripts.route import Route
    from gate.runners.scripts.steps import Step

_OF_THE_SHELL = ("cd", "export", "set", "unset", "echo", "printf", "true", ":", "pwd", "dirname")
# These judge the coverage of the command that they start.
_MEASURING = ("c8", "nyc")


def name_of(step: Step) -> str:
    return f"{step.folder}: {step.text}"


def preparations(route: Route) -> list[str]:
    """The steps that surely come before the tests, and may build or set up what they use."""
    return [name_of(step) for step in _before_tests(route) if not step.condition]


def may_leave_out_runs(route: Route, prepared: Collection[str]) -> bool:
    """`prepared` has the steps that came before the run that is to stand in.

    A later step must not need what the runner leaves, as `coverage report` does.
    """
    is_measured = any(word in _MEASURING for step in route.steps for word in step.words)
    if route.unfollowed or is_measured or not all(step.decides for step in route.tests):
        return False
    earlier = _before_tests(route)
    later = route.last_steps[len(earlier) :]
    is_prepared = all(name_of(step) in prepared for step in earlier if not _only_looks(step))
    return is_prepared and all(e.runner or e.program == "tsc" or _only_looks(e) for e in later)


def has_only_tests(route: Route) -> bool:
    return all(step.runner or step.program in _OF_THE_SHELL for step in route.last_steps)


def _before_tests(route: Route) -> list[Step]:
    steps = route.last_steps
    return steps[: next((at for at, step in enumerate(steps) if step.runner), len(steps))]


def _only_looks(step: Step) -> bool:
    if step.program == "tsc":
        return "--noEmit" in step.args
    return step.program in (*_OF_THE_SHELL, *LINTERS, *FORMATTERS) and step.program != "pre-commit"
