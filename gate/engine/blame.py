"""Decides whose a failure is, when others have changed the tree as well.

No older code is run for this. An earlier result decides where there is one, and otherwise it
matters whose changes the failing test uses.
"""

from __future__ import annotations

from gate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Literal

    Blame = Literal["own", "others", "unclear"]


class Clues(Record):
    """What is known of one failing test, or of a check that names none."""

    without_own: Literal["passed", "failed", ""] = ""  # in a run that lacked the turn's changes
    uses_own: bool = False  # it uses something that the turn changed
    uses_others: bool = False
    is_red_elsewhere: bool = False  # another conversation has seen it fail, and goes on
    could_be_own: bool = True  # False if the turn changed only prose and comments
    was_left_red: bool = False  # this conversation ended an earlier turn with the check red


def blame_for(clues: Clues) -> Blame:
    if clues.without_own == "passed":
        return "own"
    if clues.without_own == "failed":
        # A test that was red before anyone began is the agent's to mend, as it is anywhere.
        is_others = clues.uses_others or clues.is_red_elsewhere or not clues.could_be_own
        if not is_others:
            return "own"
    elif clues.uses_own and not clues.uses_others:
        return "own"
    elif clues.could_be_own and not clues.uses_others:
        return "unclear"
    return "unclear" if clues.uses_own or clues.was_left_red else "others"


def overall(blames: Iterable[Blame]) -> Blame:
    found = set(blames)
    if "own" in found:
        return "own"
    return "unclear" if "unclear" in found else "others"
