"""What gate concludes, with the reasoning, so that every command only has to format it."""

from __future__ import annotations

from gate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    # "declare" lets a change stand once the agent has owned up to it.
    Action = Literal["deny", "ask", "declare", "warn"]
    Decision = Literal["pass", "deny", "ask", "block"]

GUARD = "guard"  # the section of findings that come from gate itself, not from a rule


class Finding(Record):
    section: str
    rule: str
    action: Action
    reason: str  # for the agent
    summary: str  # for the user, in a few words
    path: str = ""

    @property
    def key(self) -> str:
        return f"{self.section}.{self.rule}"


class Verdict(Record):
    decision: Decision = "pass"
    reason: str = ""
    findings: tuple[Finding, ...] = ()
    notices: tuple[str, ...] = ()  # for the user
    context: str = ""  # for the agent, without stopping it
    # How a turn ended: "passed", "blocked", "gave_up", "deferred" or "unchecked".
    outcome: str = ""
    ran: tuple[str, ...] = ()  # checks and judges, as `section.name`
    reached: tuple[str, ...] = ()  # every rule that had something to judge
