"""`gate: allow GLOB` and `gate: skip RULE`, as the user types them in a prompt."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from gate.engine.conversation import Conversation

_MOST_SCHEDULED = 1000


def lines_in(text: str) -> list[str]:
    """Every line that has the form of a directive, in a standard spelling."""
    if "gate:" not in text.lower():
        return []
    found = re.findall(r"(?im)^[ \t]{0,3}gate:[ \t]*(allow|skip)[ \t]+(\S[^\n]{0,500})$", text)
    return [f"{verb.lower()} {subject.strip()}" for verb, subject in found]


def typed_in(prompt: str, scheduled: list[str]) -> list[tuple[str, str]]:
    """The user's own directives, as verbs and subjects.

    Code fences hold pasted text, and tags hold what the client or an editor added.
    """
    if not lines_in(prompt):
        return []
    kept, closer = [], ""
    for line in prompt.split("\n"):
        if closer:
            closer = "" if closer in line else closer
        elif opened := re.match(r"\s*(?:(```|~~~)|<([\w-]+)[ >])", line):
            closer = opened[1] or f"</{opened[2]}>"
            closer = "" if closer in line[opened.end() :] else closer
        else:
            kept.append(line)
    typed = [line for line in lines_in("\n".join(kept)) if line not in scheduled]
    return [(line.split()[0], word) for line in typed for word in _words(line.partition(" ")[2])]


def _words(text: str) -> list[str]:
    return [quoted or bare for _, quoted, bare in re.findall(r"([\"'`])(.+?)\1|([^\s,]+)", text)]


def note_scheduled(talk: Conversation, prompts: Iterable[str]) -> None:
    """These will arrive looking just like the user's prompts."""
    lines = [line for prompt in prompts for line in lines_in(prompt)]
    talk["scheduled"] = list(dict.fromkeys([*talk["scheduled"], *lines]))[-_MOST_SCHEDULED:]
