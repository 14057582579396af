"""What gate remembers of one conversation, and of its current turn."""

from __future__ import annotations

from binascii import crc32

from gate.record import Record
from gate.verdict import GUARD, Evidence, FailedRun

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from typing import Any

    from gate.verdict import Finding


_MOST_FAILED_RUNS = 8
# `Turn.began` of a branch that is judged as one turn. None of its commits is anyone else's.
WHOLE_BRANCH = float("inf")
UNJUDGED = "guard.turn"  # the rule under which a turn without a verdict is unresolved


class BlockCount(Record):
    """How often one agent has been sent back in this turn.

    gate has caps of its own, since a client's cap ends the turn in a silent success.
    """

    blocks: int = 0
    state: str = ""  # the files at the last block
    repeats: dict[str, int] = {}  # the blocks in that state, by what they were about
    since_call: int = 0  # the blocks in a row, as the client counts them
    gave_up: bool = False


class Turn(Record):
    # These last as long as the conversation.
    id: str = ""
    started: float = 0.0
    saw_calls: bool = False
    left_commands: bool = False  # one may still run, and take input that no hook sees
    scheduled: list[str] = []  # directive lines that the agent wrote into prompts for itself
    tasks: list[str] = []  # running in the background
    processes: list[int] = []  # those that its commands left running, where the system tells
    evidence: dict[str, Evidence] = {}  # by claim
    failed_runs: list[FailedRun] = []
    unresolved: dict[str, str] = {}  # a summary for the user of each rule that has yet to pass
    excused: dict[str, str] = {}  # the same for each check that is red through others' changes
    # By check: the tests that were red in what the user last heard of it, each with its way of
    # failing, and those that the user has since allowed to fail in that way.
    red_tests: dict[str, dict[str, str]] = {}
    approved: dict[str, dict[str, str]] = {}
    shown: list[str] = []  # the open items of other conversations that the user has seen here
    # Each tree's baseline in the turn that was handed back, for as long as its check stays red.
    handed_back: dict[str, str | None] = {}
    told: list[str] = []  # what `untested` says only once: its doubts, and what a commit lacks
    slowed_tests: bool = False  # the agent's tests ran out of time while their lines were counted
    noticed: float = 0.0  # the user knows of the ledgers' notes up to this time
    notices: list[str] = []  # not yet shown
    # These begin again with each turn, unless the last one was cut short.
    request: str = ""
    began: float = 0.0
    # A snapshot of each tree as the turn began, or None if gate missed the start.
    baselines: dict[str, str | None] = {}
    main_trees: list[str] = []  # those in which the main agent worked, and not only a subagent
    subagents: dict[str, dict[str, str | None]] = {}  # the baselines at each subagent's start
    acted: list[str] = []  # the agents that made a call which could change a file
    did_more_than_test: bool = False
    ran_tests: bool = False  # the agent ran tests, or gate ran a check
    edited_logs: list[str] = []  # files that look like logs, and that the agent changed on purpose
    had_background: bool = False  # a process of the agent's ran while none of its calls was open
    ran_scripts: bool = False  # a call may have started such a process without gate's knowledge
    warned: list[str] = []  # the lines in files of which the user was warned as they were added
    commands: list[dict[str, str]] = []  # as they are shown to judges
    # These begin again with each prompt of the user's.
    prompt_id: str = ""
    is_open: bool = False
    outcome: str = ""
    resumed_from: dict[str, str] = {}  # each tree's snapshot, if the user had interrupted the work
    failing: dict[str, str] = {}  # what the last block was about, by rule
    challenged: list[str] = []  # the held changes over which the agent was already sent back
    last_reason: str = ""  # of the last block, which some clients send back as a prompt
    prompts_due: list[float] = []  # when each subagent started whose prompt is yet to come
    said: list[int] = []  # the length and checksum of the last message, if the next repeats it
    detached: bool = False  # a command left a process running
    allowed: list[Any] = []  # compiled globs
    skipped: list[str] = []  # rules, as `section.name`; gate 0.1 stored the bare name
    loops: dict[str, BlockCount] = {}
    verdicts: dict[str, tuple[str, bool, str]] = {}  # the state and the answer of each judge
    # Red results of checks that stand until a file changes or the agent runs a command.
    red_checks: dict[str, dict[str, Any]] = {}
    red_call: str = ""  # The same goes for a red run that was recorded in this call of the agent's.
    timed_out: dict[str, dict[str, Any]] = {}  # as `red_checks`, but they outlast a command
    own_run: list[str] = []  # a check that the agent is running: the call, its name, tree and files
    running: list[str] = []  # the checks that gate is waiting for


def load_turn(stored: dict[str, Any]) -> Turn:
    parts: dict[str, Any] = {
        name: {key: kind(**fields) for key, fields in stored.get(name, {}).items()}
        for name, kind in (("loops", BlockCount), ("evidence", Evidence))
    }
    parts["failed_runs"] = [FailedRun(**fields) for fields in stored.get("failed_runs", ())]
    # gate 0.2 stored this key. Without a record of authors, git may now discard no file unasked.
    fields = {name: value for name, value in stored.items() if name != "written"}
    return Turn(**fields | parts)


def has_worked(turn: Turn) -> bool:
    """Whether the turn's changes can be the agent's. Any can be if no tool event ever came."""
    return bool(turn.acted) or works_unseen(turn)


def works_unseen(turn: Turn) -> bool:
    """Whether a change that came while none of the agent's calls was open can be the agent's."""
    return turn.had_background or turn.left_commands or not turn.saw_calls


def was_cut_short(turn: Turn) -> bool:
    """Whether the last turn did some work and reached no verdict. The next one answers for it."""
    return turn.is_open and bool(turn.acted or turn.loops)


def begin_turn(turn: Turn, prompt_id: str, now: float) -> None:
    if not was_cut_short(turn):
        turn.began, turn.request, turn.did_more_than_test = now, "", False
        turn.baselines, turn.subagents, turn.ran_tests, turn.edited_logs = {}, {}, False, []
        turn.main_trees, turn.acted, turn.commands, turn.warned = [], [], [], []
        turn.had_background, turn.ran_scripts = bool(turn.tasks or turn.processes), False
        del turn.failed_runs[: -_MOST_FAILED_RUNS // 2]
    turn.prompt_id, turn.is_open, turn.outcome, turn.detached = prompt_id, True, "", False
    turn.allowed, turn.skipped, turn.challenged, turn.running = [], [], [], []
    turn.loops, turn.verdicts, turn.failing, turn.red_call = {}, {}, {}, ""
    turn.timed_out = {}
    turn.red_checks, turn.resumed_from, turn.own_run, turn.said = {}, {}, [], []


def new_part_of(message: str, turn: Turn) -> str:
    """Leave out what the agent said before it was sent back, as that is no longer its claim."""
    data = message.encode("utf-8", "replace")
    length, checksum = turn.said or (0, 0)
    turn.said = [len(data), crc32(data)]
    return data[length:].decode().lstrip("\n") if crc32(data[:length]) == checksum else message


def has_background_work(turn: Turn) -> bool:
    return bool(turn.tasks) or turn.detached


def is_skipped(turn: Turn, section: str, name: str) -> bool:
    return f"{section}.{name}" in turn.skipped or name in turn.skipped


def heeds(turn: Turn, finding: Finding) -> bool:
    """`gate: skip` lifts a rule of the policy, but never gate's guard on itself."""
    return finding.section == GUARD or not is_skipped(turn, finding.section, finding.rule)


def note_failed_run(turn: Turn, run: FailedRun) -> None:
    """The turn's first failure is always kept, as it shows what was red before the work."""
    runs = [each for each in turn.failed_runs if each.but(at=run.at, output=run.output) != run]
    runs.append(run)
    first = [each for each in runs[:-_MOST_FAILED_RUNS] if each.at >= turn.began][:1]
    turn.failed_runs = first + runs[-_MOST_FAILED_RUNS:]


def unresolved_in(turn: Turn) -> dict[str, str]:
    is_unjudged = was_cut_short(turn) or turn.outcome in ("deferred", "unchecked")
    unjudged = {UNJUDGED: "its work has had no final verdict"} if is_unjudged else {}
    return turn.excused | turn.unresolved | turn.failing | unjudged


def red_checks_of(turn: Turn) -> dict[str, str]:
    return {key: text for key, text in unresolved_in(turn).items() if key.startswith("checks.")}


def drop_resolved(turn: Turn, keys: Collection[str]) -> None:
    for record in (turn.unresolved, turn.failing, turn.excused):
        for key in record.keys() & keys:
            del record[key]


def approve_red_tests(turn: Turn, shown_in: Turn) -> None:
    """Let the tests that a conversation has left red go on failing in `turn`'s conversation."""
    for key in red_checks_of(shown_in):
        if tests := shown_in.red_tests.get(key):
            turn.approved[key] = turn.approved.get(key, {}) | tests


def accept(turn: Turn) -> list[str]:
    """The user takes the turn as it is. Returns what was unresolved in it."""
    if accepted := list(unresolved_in(turn).values()):
        approve_red_tests(turn, turn)
        turn.unresolved, turn.failing, turn.excused = {}, {}, {}
        turn.is_open, turn.outcome = False, "approved"
    return accepted
