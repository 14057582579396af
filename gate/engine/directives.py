"""`gate: allow GLOB`, `gate: skip RULE` and `gate: approve`, as the user types them in a prompt."""

from __future__ import annotations

import re

from gate.record import Record
from gate.rules.table import RULE_KINDS
from gate.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from gate.engine.turn import Turn
    from gate.policy.schema import Policy

_MOST_SCHEDULED = 1000
_VERBS = ("allow", "skip", "approve")
_DIRECTIVE = r"(?i)(?<![\w/.-])gate:[ \t]*(?P<verb>allow|skip|approve)\b(?![-:])[ \t]*"
_WORD = r"""(?:"[^"]+"|'[^']+'|`[^`]+`|[^\s,]+)"""
# Quoted text. An apostrophe inside a word opens no quotation.
_QUOTED = r"""(`+).*?\1|"[^"]*"|\u201c[^\u201d]*\u201d|(?<!\w)['\u2018].*?['\u2019](?!\w)"""
_NEGATION = r"(?i)(?:\bnot|n't|\bnever|\bwithout)(?: \w+){0,2} $"
_NEAR_MISS = r"(?i)(?<![\w/.-])gate[ \t]*(?P<sign>[:;=\uff1a-]?)[ \t]*(?P<word>[a-z]{3,12})\b"
_OTHER_VERBS = ("accept", "disable", "ignore", "permit", "unlock", "off", "yes")
_FORMS = "`gate: allow GLOB`, `gate: skip RULE` or `gate: approve`"


class Directives(Record):
    allow: list[str] = []
    skip: list[str] = []
    approve: bool = False
    problems: list[str] = []  # for the user


def _standard(verb: str, rest: str) -> str:
    return f"{verb.lower()} {rest.strip()}".strip()


def _as_directive(prompt: str) -> str:
    """The plugin's command `/gate:allow GLOB` means `gate: allow GLOB`."""
    is_command = prompt.lstrip().startswith("/gate:allow")
    return prompt.lstrip().replace("/gate:", "gate: ", 1) if is_command else prompt


def lines_in(text: str) -> list[str]:
    """List everything that has the form of a directive, wherever it stands."""
    if "gate:" not in text.lower():
        return []
    text = _as_directive(text)
    found = re.findall(_DIRECTIVE + r"(?=([^\n]{0,500}))", text)
    return [_standard(verb, rest) for verb, rest in found]


def _own_lines(prompt: str) -> Iterator[str]:
    """Leave out pasted and quoted text, and the tags that a client or an editor added."""
    closer = ""
    for line in prompt.replace("\r\n", "\n").replace("\xa0", " ").split("\n"):
        if closer:
            closer = "" if closer in line else closer
        elif opened := re.match(r"\s*(?:(?P<fence>```|~~~)|<(?P<tag>[\w-]+)[ >])", line):
            closer = opened["fence"] or f"</{opened['tag']}>"
            closer = "" if closer in line[opened.end() :] else closer
        elif "gate" in line.lower() and not re.match(r"\s*>| {4}", line):
            yield line[-2000:]


def read(prompt: str, scheduled: list[str]) -> Directives:
    """Find the user's own directives. `scheduled` holds those that the agent wrote."""
    found = Directives()
    if "gate" not in prompt.lower():
        return found
    for line in _own_lines(_as_directive(prompt)):
        unquoted = re.sub(_QUOTED, lambda match: "\0" * len(match[0]), line)
        # A quotation that is not closed on this line covers the rest of it.
        unquoted = re.split(r'["`\u201c]', unquoted)[0]
        matches = list(re.finditer(_DIRECTIVE, unquoted))
        ends = [match.start() for match in matches[1:]] + [len(line)]
        for match, end in zip(matches, ends, strict=False):
            verb = match["verb"].lower()
            if _standard(verb, line[match.end() :]) not in scheduled:
                _take(found, line[: match.start()], verb, line[match.end() : end])
        if not matches and (miss := _near_miss(unquoted)):
            found.problems.append(f"`{one_line(miss)}` did nothing. Write {_FORMS}.")
    return found


def _take(found: Directives, before: str, verb: str, rest: str) -> None:
    rest = re.sub(r"(?<=[^.\s/])[.!;]+\s*$|^[.!;]\s*$", "", rest).strip()
    words = [word[1:-1] if word[0] in "\"'`" else word for word in re.findall(_WORD, rest)]
    # After other text, only commas may part the subjects. Anything else is a sentence going on.
    is_alone = not before.strip(" \t-*")
    is_at_end = is_alone or re.fullmatch(rf"{_WORD}(?:, *{_WORD})*,?|", rest)
    if not is_at_end or bool(words) == (verb == "approve") or re.search(_NEGATION, before):
        typed = one_line(f"gate: {verb} {rest}".strip(), 80)
        found.problems.append(f"`{typed}` did nothing. End a line with {_FORMS}.")
    elif verb == "approve":
        found.approve = True
    else:
        subjects = found.allow if verb == "allow" else found.skip
        subjects += [word.removeprefix("@").strip('"') for word in words]


def _near_miss(line: str) -> str:
    from difflib import get_close_matches

    for match in re.finditer(_NEAR_MISS, line):
        word = match["word"].lower()
        if match["sign"] not in ("", "-"):
            is_near = word in _OTHER_VERBS or bool(get_close_matches(word, _VERBS, cutoff=0.7))
        else:
            # `gate approve` is also a command that a sentence may mention.
            is_near = word in ("allow", "skip") or (word == "approve" and line.strip() == match[0])
        if is_near:
            return line[match.start() :].replace("\0", "").strip()[:80]
    return ""


def rules_named(policy: Policy, name: str) -> list[str]:
    """Resolve `gate: skip NAME` to keys. A bare name that a check has means that check alone."""
    keys = [f"{kind.section}.{n}" for kind in RULE_KINDS for n in getattr(policy, kind.section)]
    if exact := [key for key in (name, f"checks.{name}") if key in keys]:
        return exact[:1]
    return [key for key in keys if key.partition(".")[2] == name]


def note_scheduled(turn: Turn, prompts: Iterable[str]) -> None:
    """The agent has arranged for these prompts, and they will look just like the user's."""
    lines = [line for prompt in prompts for line in lines_in(prompt)]
    turn.scheduled = list(dict.fromkeys([*turn.scheduled, *lines]))[-_MOST_SCHEDULED:]


def without_reason(prompt: str, reason: str) -> str:
    """Take gate's last reason out of a prompt, as what gate itself sent is never the user's.

    Every line of the reason goes, since a client may wrap the text or cut it short.
    """
    sent = {line.strip() for line in reason.splitlines()} - {""}
    first = reason.strip().partition("\n")[0].strip()
    if not first or first not in prompt:
        return prompt
    kept = [line for line in prompt.replace(first, "").splitlines() if line.strip() not in sent]
    return "\n".join(kept)
