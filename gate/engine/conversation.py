"""What gate remembers of one conversation, and of its current turn."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypedDict

    from gate.engine.caps import Loop
    from gate.rules.claims import Evidence

    class Conversation(TypedDict):
        id: str
        started: float
        saw_calls: bool
        scheduled: list[str]  # directive lines that the agent wrote into prompts for itself
        tasks: list[str]  # running in the background
        evidence: dict[str, Evidence]  # by claim
        unresolved: dict[str, str]  # by rule, until it passes: a summary for the user
        noticed: float  # the user knows of the ledgers' notes up to this time
        notices: list[str]  # not yet shown
        # The turn:
        prompt_id: str
        request: str
        began: float
        is_open: bool
        outcome: str
        failing: dict[str, str]  # by rule: what the last block was about
        # By tree: a snapshot of all files at its start, or None if gate missed the start.
        baselines: dict[str, str | None]
        main_trees: list[str]  # those in which the main agent worked, not only a subagent
        subagents: dict[str, dict[str, str | None]]  # baselines at each subagent's start
        acted: list[str]  # the agents that made a call which could change a file
        did_more_than_test: bool
        detached: bool  # a command left a process running
        allowed: list[Any]  # compiled globs
        skipped: list[str]
        loops: dict[str, Loop]
        commands: list[dict[str, str]]
        verdicts: dict[str, tuple[str, bool, str]]  # by judge: the state, and what it said


def new_conversation(id: str, now: float) -> Conversation:
    return {
        "id": id, "started": now, "saw_calls": False, "scheduled": [], "tasks": [],
        "evidence": {}, "unresolved": {}, "noticed": now, "notices": [], "prompt_id": "",
        "request": "", "began": now, "is_open": False, "outcome": "", "baselines": {},
        "subagents": {}, "acted": [], "detached": False, "allowed": [], "skipped": [], "loops": {},
        "main_trees": [], "commands": [], "verdicts": {}, "failing": {},
        "did_more_than_test": False,
    }  # fmt: skip


def has_worked(talk: Conversation) -> bool:
    """Whether the turn's changes can be the agent's, as any can if no tool event ever came."""
    return bool(talk["acted"]) or not talk["saw_calls"]


def was_cut_short(talk: Conversation) -> bool:
    """The last turn did some work and reached no verdict, so the next one answers for it."""
    return talk["is_open"] and bool(talk["acted"] or talk["loops"])


def begin_turn(talk: Conversation, prompt_id: str, now: float) -> None:
    if not was_cut_short(talk):
        talk["began"], talk["request"], talk["main_trees"] = now, "", []
        talk["did_more_than_test"] = False
        talk["baselines"], talk["subagents"], talk["acted"], talk["commands"] = {}, {}, [], []
    talk["prompt_id"], talk["is_open"], talk["outcome"] = prompt_id, True, ""
    talk["allowed"], talk["skipped"], talk["loops"], talk["verdicts"] = [], [], {}, {}
    talk["detached"], talk["failing"] = False, {}


def has_background_work(talk: Conversation) -> bool:
    return bool(talk["tasks"]) or talk["detached"]
