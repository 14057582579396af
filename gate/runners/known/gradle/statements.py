"""Cuts a Gradle script, in Groovy or in Kotlin, into statements, each with the blocks around it."""

from __future__ import annotations

import re
from functools import lru_cache

from gate.languages.table import QUOTED, SLASH_COMMENTS

_TOKEN = rf"(?s:\"\"\".*?\"\"\"|'''.*?''')|{QUOTED}|(?P<comment>{SLASH_COMMENTS})|\w+|(?s:.)"
_DEEPEST = 50


@lru_cache(maxsize=256)
def statements_in(text: str) -> tuple[tuple[tuple[str, ...], str], ...]:
    """What opens a block is a statement too, which ends in `{`."""
    found: list[tuple[tuple[str, ...], str]] = []
    headings: list[str] = []
    brackets = [0]  # how many are open, in each block
    words: list[str] = []
    for token in (each[0] for each in re.finditer(_TOKEN, text) if not each["comment"]):
        brackets[-1] = max(brackets[-1] + (token in ("(", "[")) - (token in (")", "]")), 0)
        is_end = token in ("\n", ";") and not brackets[-1] and words[-1:] != [","]
        if not is_end and token not in ("{", "}"):
            # After a comma, a statement goes on in the next line.
            if not (token.isspace() and words[-1:] == [","]):
                words.append(token)
            continue
        statement, words = " ".join("".join(words).split()), []
        if statement:
            written = f"{statement} {{" if token == "{" else statement
            found.append((tuple(headings[:_DEEPEST]), written))
        if token == "{":
            headings.append(statement)
            brackets.append(0)
        elif token == "}" and headings:
            headings.pop()
            brackets.pop()
    return (*found, (tuple(headings[:_DEEPEST]), " ".join("".join(words).split())))


def strings_in(text: str) -> list[str]:
    return [each[1:-1] for each in re.findall(QUOTED, text)]
