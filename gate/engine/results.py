"""What a handler has found out about a turn that is about to end. The engine decides from this."""

from __future__ import annotations

from gate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from gate.engine.blame import Blame
    from gate.untested import CheckSeen, Gap, UntestedReport
    from gate.verdict import Finding

    # Whether a judge accepts the work, or None if it gave no answer, and why.
    Answer = tuple[bool | None, str]


class StopOptions(Record):
    event: str = "Stop"
    agent: str = ""
    message: str = ""  # the agent's final message
    planning: bool = False
    block_cap: int | None = None
    # "tree" is `gate check`, and "branch" is `gate check --base`. Neither has an agent to block.
    scope: Literal["turn", "tree", "branch"] = "turn"

    @property
    def is_last(self) -> bool:
        """Whether the whole turn ends here, and not only a subagent's part or a task."""
        return self.event == "Stop"

    @property
    def loop(self) -> str:
        return "(task)" if self.event == "TaskCompleted" else self.agent


class TreeResults(Record):
    """What the agent did in one working tree."""

    root: str
    snapshot: str = ""
    changed: list[str] = []
    also_changed: list[str] = []  # by others meanwhile, which makes checks due as well
    name: str = ""  # a worktree's folder; "" for the project's root
    is_here: bool = True  # the agent's working folder is in it
    is_answerable: bool = True  # False if only a subagent worked here, and it is gone
    on_files: list[Finding] = []  # all that is wrong with its files, whoever must answer for it
    from_before: list[Finding] = []  # those of them that are not for this agent to mend now
    diff_command: str = ""  # It shows the user what the turn did to the tests. There may be none.
    undeclared: list[str] = []  # the held files that the agent has not yet been asked to explain
    notices: tuple[str, ...] = ()


class Checked(Record):
    """The result of one check in one tree."""

    name: str
    finding: Finding | None = None
    ran: bool = False
    red: str = ""  # what a red run showed, even one that is tolerated
    is_resolved: bool = True
    passed: int = 0  # how many tests passed
    is_partial: bool = False  # it looked only at this turn's files
    # It is red through someone else's changes, or it may be. See `gate.engine.blame`.
    blame: Blame = "own"
    missed_deletion: bool = False  # `{files}` cannot stand for code that the turn deleted
    had_no_files: bool = False  # `{files}` stood for nothing, so it did not run
    only_new_tests_fail: bool = False  # the turn added them, and changed no code
    warnings: tuple[Finding, ...] = ()
    seen: CheckSeen | None = None  # what it showed of the new work, if `untested` asked
    ran_no_test: bool = False  # it found none, and may pass so
    timed_out: bool = False
    failures: dict[str, str] = {}  # the failing tests, each with the way in which it fails
    # gate saw these of them fail, or pass, on the files as the turn began.
    failed_before: list[str] = []
    passed_before: list[str] = []
    offer: str = ""  # the `known_failures` line that would excuse them
    approval: str = ""  # a warning, if the user has approved all that fails
    is_approved: bool = False  # that warning now stands for its finding

    def as_approved(self) -> Checked:
        """An approval counts only at the end of a turn. The run stays red for any claim."""
        if not self.approval or not self.finding:
            return self
        warning = self.finding.but(action="warn", reason=self.approval, summary=self.approval)
        return self.but(finding=warning, is_resolved=True, is_approved=True)


class Results(Record):
    trees: list[TreeResults]
    claimed: dict[str, str] = {}  # why each claim rule applies
    stale: dict[str, list[str]] = {}  # the files that changed since each claim's command ran
    commands: dict[str, str] = {}  # each claim's command, as the agent can type it
    warnings: list[Finding] = []
    elsewhere: list[str] = []  # what other conversations have left unresolved, for the user
    is_untouched_since_prompt: bool = False  # of a turn that followed an interruption
    # These are None until the engine has asked for them.
    checks: dict[str, list[Checked]] | None = None  # by tree
    untested: list[UntestedReport] | None = None
    answers: dict[str, Answer] | None = None  # by judge
    asked: list[str] = []  # the judges whose answers were not remembered

    @property
    def checked(self) -> list[Checked]:
        return [each for in_tree in (self.checks or {}).values() for each in in_tree]

    @property
    def ran_no_test(self) -> bool:
        """Whether a check passed with no test, which the user must hear under any policy."""
        return any(each.ran_no_test for each in self.checked)

    @property
    def gaps(self) -> list[Gap]:
        return [gap for report in self.untested or () for gap in report.gaps]

    @property
    def has_changes(self) -> bool:
        return any(tree.changed for tree in self.trees)

    @property
    def state(self) -> str:
        return " ".join(tree.snapshot for tree in self.trees)


class Assessment(Record):
    """Everything that the rules have to say about the work."""

    findings: list[Finding] = []
    ran: list[str] = []  # checks and judges, as `section.name`
    reached: list[str] = []  # the other rules that had something to judge
    green: list[str] = []
    is_spent: bool = False  # the files are wrong, and gate may block no more

    def having(self, *actions: str) -> list[Finding]:
        return [finding for finding in self.findings if finding.action in actions]
