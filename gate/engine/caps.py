"""gate's own loop caps. The client's cap resets at any tool call, and ends in a silent success."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from gate.policy import schema

    class Loop(TypedDict):
        blocks: int
        state: str  # the files at the last block
        repeats: dict[str, int]  # blocks in that state, by what they were about
        since_call: int
        gave_up: bool


# The client overrules a ninth block in a row without a word, so gate must speak before that.
CLIENT_CAP = 8


def new_loop() -> Loop:
    return {"blocks": 0, "state": "", "repeats": {}, "since_call": 0, "gave_up": False}


def may_block(limits: schema.Loop, loop: Loop, state: str, subject: str) -> bool:
    repeats = loop["repeats"].get(subject, 0) if loop["state"] == state else 0
    return not (
        loop["gave_up"]
        or repeats > limits.max_stalls
        or loop["since_call"] >= CLIENT_CAP
        or (limits.max_blocks != "never" and loop["blocks"] >= limits.max_blocks)
    )


def count_block(loop: Loop, state: str, subject: str, after: str) -> None:
    """`after` is the state once the checks have run: what they write is no progress."""
    if loop["state"] != state:
        loop["repeats"] = {}
    loop["state"] = after
    loop["repeats"][subject] = loop["repeats"].get(subject, 0) + 1
    loop["blocks"] += 1
    loop["since_call"] += 1
