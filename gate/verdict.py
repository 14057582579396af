"""What gate saw and what it concludes, so that every command only has to format it."""

from __future__ import annotations

from gate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from gate.changes import TestChange

    # "hold" blocks once, and is left for the user if the agent keeps the change. "declare" lets a
    # change stand once the agent has explained it. "tell" puts a change on the receipt.
    Action = Literal["deny", "ask", "hold", "declare", "warn", "tell"]
    Decision = Literal["pass", "deny", "ask", "block"]
    Result = Literal["passed", "failed", "hidden", "running", "followed"]

GUARD = "guard"  # the section of findings that come from gate itself, not from a rule


class Evidence(Record):
    """The agent's last run of a claim's command."""

    result: Result = "failed"
    snapshots: dict[str, str] = {}  # the files of each tree when it ended
    task: str = ""  # set if a background task's exit code will tell the result


class FailedRun(Record):
    """A check, or a command of the agent's, that failed."""

    root: str = ""
    snapshot: str = ""  # the files that it ran on
    at: float = 0.0
    command: str = ""
    output: str = ""  # its last lines, with secrets blanked
    tests: list[str] = []  # the failing tests, as the runner names them
    may_have_edited: bool = False  # the command did more, so its tests may have seen other files


class Finding(Record):
    section: str
    rule: str
    action: Action
    reason: str  # for the agent
    summary: str  # for the user, in a few words
    path: str = ""
    detail: str = ""  # for the user, after the summary: a check's output, for example
    change: TestChange | None = None
    question: str = ""  # for the user, if a dialog asks them

    @property
    def objects(self) -> bool:
        return self.action not in ("warn", "tell")

    @property
    def key(self) -> str:
        return f"{self.section}.{self.rule}"

    @property
    def gist(self) -> str:
        """Identify what it is about, wherever that moves in its file. This holds no source."""
        from zlib import crc32

        return f"{self.key} {self.path} {crc32(ascii(self.detail or self.reason).encode()):x}"


class Verdict(Record):
    decision: Decision = "pass"
    reason: str = ""
    findings: tuple[Finding, ...] = ()
    notices: tuple[str, ...] = ()  # for the user
    is_all_clear: bool = False  # The only notice is a headline with nothing under it.
    context: str = ""  # for the agent, without stopping it
    # How a turn ended: "passed", "blocked", "gave_up", "handed_back", "held", "reported",
    # "deferred" or "unchecked".
    outcome: str = ""
    ran: tuple[str, ...] = ()  # checks and judges, as `section.name`
    reached: tuple[str, ...] = ()  # every rule that had something to judge


def signed(notice: str) -> str:
    """A client shows a notice among others, so it must say whose it is."""
    return notice if notice.startswith("gate") else f"gate: {notice}"
