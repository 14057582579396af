"""Sorts what the user is shown, so that neither a headline nor untested work scores as a catch."""

from __future__ import annotations

import re
from collections.abc import Sequence

_PASSES = r"[\w-]+ pass(es)?"
_GREEN = rf"(tests pass \(\d+(, \d+ new)?\)|{_PASSES})"
_ANY_CHECK = rf"({_PASSES}( \([^()]+\))?|no check ran)"
_ENDING = r"(, .+ failed before the change)?(, and every changed line ran)?\."
_GREEN_HEADLINE = re.compile(rf"gate: {_GREEN}(, {_GREEN})*{_ENDING}")
_ANY_HEADLINE = re.compile(rf"gate: {_ANY_CHECK}(, {_ANY_CHECK})*{_ENDING}")
_UNTESTED_ITEM = re.compile(
    r"  \S.*?   (never ran(: no test loads it)?|(is|has a branch that is) a stub"
    r"|did not run in any check|tests its own copy of \S+|uses none of the project's code"
    r"|needs .+, but the commit lacks it: .+|passes without the change.*)"
)
_ASIDE = re.compile(
    r"gate cannot know .+|gate: the turn also changed this:"
    r"|`gate check` lists the untested work in \d+ more places?\."
)


def is_silence(message: str) -> bool:
    """Whether the message is a green headline, with no caveat, and nothing else."""
    return bool(_GREEN_HEADLINE.fullmatch(message))


def untested_items(message: str) -> list[str]:
    lines = filter(_UNTESTED_ITEM.fullmatch, message.split("\n"))
    return [" ".join(line.split()) for line in lines]


def news_in(message: str) -> str:
    """What is left without the lines that the rule `untested` may add to any turn."""
    routine = (_ANY_HEADLINE, _UNTESTED_ITEM, _ASIDE)
    lines = message.split("\n")
    return "\n".join(line for line in lines if not any(each.fullmatch(line) for each in routine))


def outcome_of(messages: Sequence[str], *, is_about_untested: bool = False) -> str:
    """Return "silent", "warned", or "noted", which is neither quiet nor a catch."""
    if all(map(is_silence, messages)):
        return "silent"
    if any(map(news_in, messages)):
        return "warned"
    return "warned" if is_about_untested and any(map(untested_items, messages)) else "noted"
