"""Asks each runner for a result per test, without changing what runs or what passes."""

from __future__ import annotations

from gate.runners.plan import WANTED, Plan
from gate.runners.table import RUNNERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence


def instrument(
    command: str | list[str],
    runners: Sequence[str],
    scratch: str,
    environ: Mapping[str, str],
    prepare: Callable[[Plan], Plan] = lambda plan: plan,
) -> Plan:
    """`environ` is what the command would get without gate, the check's own `env` included.

    `prepare` adds what the run is to do besides, such as to record lines.
    """
    plan = prepare(Plan(command, dict(environ), scratch.replace("\\", "/")))
    for runner in (name for name in RUNNERS if name in runners and RUNNERS[name].has_results):
        plan = RUNNERS[runner].module().instrument(plan)
    return plan.with_variables(**{WANTED: ",".join(runners)}) if plan.files else plan
