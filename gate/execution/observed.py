"""Decides whether `untested` looks at some work, before any of what it needs is imported."""

from __future__ import annotations

from gate.engine.turn import is_skipped
from gate.languages.roles import is_program_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.engine.turn import Turn
    from gate.execution.observing import Observer
    from gate.tracking.turns.work import TreeWork


def observer_of(work: TreeWork, turn: Turn) -> Observer | None:
    """None if the rule is off or skipped, or if the work holds no code and no commit."""
    rule = work.tree.project.policy.untested.get("untested")
    if not rule or is_skipped(turn, "untested", rule.name):
        return None
    if not (work.ledger.commits or any(map(is_program_text, work.changes))):
        return None
    from gate.execution.observing import Observer

    return Observer(work, work.turn or turn, rule)
