"""Reads a word's text into its parts: quotes, escapes and expansions.

The grammar says where words and substitutions are. It splits the inside of some words wrongly
(`$a/$b.py`), so that is read here.
"""

from __future__ import annotations

import re

from gate.shell.parsing.grammar import end_of_quote
from gate.shell.parsing.nodes import WordPart

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    from gate.shell.limits import Budget
    from gate.shell.parsing.nodes import Statement

    class EnclosingParser(Protocol):
        """The parser around a word, which reads the commands that the word holds."""

        source: str
        budget: Budget

        def nested(self, source: str) -> Statement: ...
        def substitution(self, at: int) -> tuple[Statement, int] | None: ...


_SPECIAL = frozenset("\\'\"$`<>")
_ESCAPABLE = {"string": '$`"\\\n', "heredoc": "$`\\\n"}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}
_CLOSERS = {"(": ")", "{": "}", "[": "]"}


def read_word(reader: EnclosingParser, at: int, end: int, context: str = "word") -> list[WordPart]:
    """The parts of `reader.source[at:end]`, which is a "word" or the body of a "heredoc"."""
    source = reader.source
    if _SPECIAL.isdisjoint(source[at:end]):
        return [WordPart("text", source[at:end], context != "word")]
    parts = []
    while at < end:
        char, after = source[at], source[at + 1 : min(at + 2, end)]
        quoted = context != "word"
        stop = at + 1
        if char == "\\" and after and after in _ESCAPABLE.get(context, after):
            stop = at + 2
            if after != "\n":
                parts.append(WordPart("text", after, quoted=True))
        elif char == '"' and context != "heredoc":
            context = "word" if quoted else "string"
            if after == '"' and not quoted:
                parts.append(WordPart("text", "", quoted=True))
        elif not quoted and (char == "'" or char + after == "$'"):
            stop = end_of_quote(source, at)
            text = source[at + 1 : stop - 1]
            parts.append(WordPart("text", text if char == "'" else unescape(text[1:]), quoted=True))
        elif not quoted and char + after == '$"':
            pass
        elif char in "$`" or (not quoted and char + after in ("<(", ">(")):
            part = _expansion(reader, at, end, quoted)
            parts.append(part)
            stop = at + len(part.text)
        else:
            special = "\\$`" if context == "heredoc" else _SPECIAL
            while stop < end and source[stop] not in special:
                stop += 1
            parts.append(WordPart("text", source[at:stop], quoted))
        reader.budget.expand(30)
        at = stop
    return parts


def unescape(text: str) -> str:
    """The backslash escapes of `$'...'` and printf."""
    if "\\" not in text:
        return text

    def character(match: re.Match[str]) -> str:
        code = match[1]
        if code[0] in "01234567":
            return chr(int(code, 8))
        if len(code) > 1:
            return chr(int(code[1:], 16))
        return _ESCAPES.get(code, match[0])

    return re.sub(r"\\([0-7]{1,3}|x[0-9a-fA-F]{1,2}|u[0-9a-cA-C][0-9a-fA-F]{3}|.)", character, text)


def _expansion(reader: EnclosingParser, at: int, end: int, quoted: bool) -> WordPart:
    source = reader.source
    char, after = source[at], source[at + 1 : min(at + 2, end)]
    if char == "`":
        stop = _closing(reader, at + 1, end, "", "`")
        inner = source[at + 1 : stop - 1].replace("\\`", "`").replace("\\$", "$")
        return WordPart("output", source[at:stop], quoted, (reader.nested(inner),))
    if after == "(" and not source.startswith("$((", at):
        if found := reader.substitution(at):
            script, stop = found
        else:
            stop = _closing(reader, at + 2, end, "(", ")")
            script = reader.nested(source[at + 2 : stop - 1])
        return WordPart("output" if char == "$" else "opaque", source[at:stop], quoted, (script,))
    if after in _CLOSERS:
        stop = _closing(reader, at + 2, end, after, _CLOSERS[after])
        name = source[at + 2 : stop - 1].removesuffix("[@]")
        if after == "{" and (name.isidentifier() or name.isdigit() or name == "@"):
            return WordPart("variable", source[at:stop], quoted)
        with reader.budget:
            inside = read_word(reader, at + 2, stop, "heredoc" if quoted else "word")
        scripts = tuple(script for part in inside for script in part.scripts)
        return WordPart("opaque", source[at:stop], quoted, scripts)
    stop = at + 1
    if after and after in "0123456789@*#?$!-":
        stop += 1
    else:
        while stop < end and source[stop].isascii() and f"_{source[stop]}".isidentifier():
            stop += 1
    return WordPart("variable" if stop > at + 1 else "text", source[at:stop], quoted)


def _closing(reader: EnclosingParser, at: int, end: int, opener: str, closer: str) -> int:
    """The index after the bracket that closes the one before `at`."""
    source, start, depth = reader.source, at, 1
    while at < end and depth:
        char = source[at]
        if char == "'" and opener == "(":
            at = end_of_quote(source, at)
            continue
        if char == opener:
            depth += 1
        elif char == closer:
            depth -= 1
        at += 2 if char == "\\" else 1
    reader.budget.expand(2 * (at - start))
    return min(at, end)
