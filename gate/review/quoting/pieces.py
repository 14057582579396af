"""Reads the piece of source that begins on a line, as words and signs, in any language."""

from __future__ import annotations

import re
from array import array
from collections import Counter
from functools import cached_property
from itertools import islice, pairwise, takewhile

from gate.languages.table import QUOTED, language_of
from gate.record import Record
from gate.text import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

OPENING, CLOSING = ("(", "[", "{"), (")", "]", "}")
_WORD_OR_SIGN = r"\d[\w.]*|[\w$]+|[=!]==?|[<>:]=|[=-]>|&&|\|\||::|\S"
_HEADINGS = ("if", "for", "while", "switch", "match", "func", "fn", "function", "class", "}")
_GOES_ON = ("=", ":=", "+", "&&", "||", "\\", ".", "==", "!=")
_BARE = 3
_LONGEST = 20_000
_MOST_TOKENS = 600
_MOST_MEMBERS = 6


class Lexeme(Record):
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_string(self) -> bool:
        return len(self.text) > 1 and self.text[0] in "\"'`"

    @property
    def is_operand(self) -> bool:
        return self.is_string or self.text[0].isalnum() or self.text[0] in "_$"

    @property
    def meaning(self) -> str:
        """A formatter may choose other quotation marks."""
        return f'"{self.text[1:-1]}"' if self.is_string else self.text


class Piece:
    """A statement, a heading or a row. Secrets are blanked before a cut could disguise them."""

    def __init__(self, path: str, text: str, line: int = 0) -> None:
        self.line, self.text = line, redact(text)
        tokens = list(islice(_tokens(path, self.text), _MOST_TOKENS))
        following = [each.text for each in tokens[1:]]
        self.tokens = [
            token
            for token, after in zip(tokens, [*following, ""], strict=False)
            if not _is_layout(token.text, after)
        ]

    @property
    def lines(self) -> range:
        return range(self.line, self.line + self.text.count("\n") + 1)

    @property
    def is_condition(self) -> bool:
        return bool(self.tokens) and self.tokens[0].text == "if"

    @property
    def sorted_words(self) -> tuple[str, ...]:
        return tuple(sorted(each.meaning for each in self.tokens))

    def words(self, first: int, end: int) -> str:
        """The source of some of its tokens, without the spaces that only align them."""
        tokens = self.tokens[first:end]
        gaps = (self.text[one.end : other.start] for one, other in pairwise(tokens))
        spaced = ["", *(re.sub(r"[ \t]+", " ", gap) for gap in gaps)]
        return "".join(gap + token.text for gap, token in zip(spaced, tokens, strict=False))

    def places_of(self, values: Iterable[str]) -> list[int]:
        """The tokens that write out one of these texts or numbers."""
        wanted = set(map(letters, values)) - {""}
        return [
            at
            for at, each in enumerate(self.tokens)
            if (each.is_string or each.text[0].isdigit()) and letters(each.text) in wanted
        ]

    def line_of(self, token: int) -> int:
        before = self.tokens[token].start if token < len(self.tokens) else 0
        return self.line + self.text.count("\n", 0, before)


class Version:
    """One version of one file."""

    def __init__(self, path: str, text: str) -> None:
        self.path, self.text = path, text.replace("\r\n", "\n")
        # A list of its lines would take several times the memory of a large file.
        self._starts = array("L", (each.start() for each in re.finditer("(?m)^", self.text)))
        self.numbers = range(1, len(self._starts) + 1)

    def line(self, number: int) -> str:
        """Without its indentation."""
        end = self._starts[number] if number + 1 in self.numbers else None
        return self.text[self._starts[number - 1] : end].strip()

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(map(self.line, self.numbers))

    @cached_property
    def flattened(self) -> str:
        return " ".join(self.text.split())

    def piece_at(self, line: int) -> Piece:
        """It runs on over further lines for as long as the statement does."""
        if line not in self.numbers:
            return Piece(self.path, "")
        start = self._starts[line - 1]
        text = self.text[start : start + _LONGEST]
        return Piece(self.path, text[: _end_of_statement(self.path, text)], line)

    def with_consequence(self, piece: Piece) -> Piece:
        """A condition as bare as `if ok` is known by what it does."""
        if not piece.is_condition or len(piece.tokens) > _BARE:
            return piece
        body = self.piece_at(piece.line + 1).text
        return Piece(self.path, f"{self.line(piece.line)}\n{body}", piece.line)

    def has_own_line_in(self, piece: Piece, other: Version) -> bool:
        """Whether the other version lacks one of the piece's lines."""
        return any(self._is_own(number, other) for number in piece.lines)

    def _is_own(self, number: int, other: Version) -> bool:
        line = self.line(number)
        return bool(line) and self.counts[line] > other.counts[line]

    def edited_members_around(self, piece: Piece, other: Version) -> Piece | None:
        """The run of edited lines around it, if each is one member of a list or a record."""

        def is_edited_member(number: int) -> bool:
            if number not in self.numbers or not self._is_own(number, other):
                return False
            line = self.line(number)
            return line.endswith(",") and not line.startswith((*OPENING, *CLOSING))

        if piece.lines[1:] or not is_edited_member(piece.line):
            return None
        above = takewhile(is_edited_member, range(piece.line, piece.line - _MOST_MEMBERS, -1))
        below = takewhile(is_edited_member, range(piece.line, piece.line + _MOST_MEMBERS))
        numbers = range(min(above), max(below) + 1)
        return Piece(self.path, "\n".join(map(self.line, numbers)), numbers[0])


def letters(text: str) -> str:
    """What a string's value and its source have in common."""
    return re.sub(r"\\[ntr]|\W", "", text)


def _tokens(path: str, text: str) -> Iterator[Lexeme]:
    language = language_of(path)
    strings, comments = (language.strings, language.comments) if language else (QUOTED, "(?!)")
    for found in re.finditer(f"{comments}|({strings}|{_WORD_OR_SIGN})", text):
        if found[1]:
            yield Lexeme(found[1], found.start())


def _is_layout(sign: str, following: str) -> bool:
    if not following:
        return sign in (",", ";", ":", "{")
    return sign in (",", ";") and following in CLOSING


def _end_of_statement(path: str, text: str) -> int:
    tokens = list(islice(_tokens(path, text), _MOST_TOKENS))
    if not tokens or "\n" in text[: tokens[0].start]:
        return 0
    # The braces after a heading hold other statements.
    ignored = ("{", "}") if tokens[0].text in _HEADINGS else ()
    depth = 0
    for token, following in pairwise(tokens):
        if token.text not in ignored:
            depth = max(depth + (token.text in OPENING) - (token.text in CLOSING), 0)
        goes_on = depth or token.text in _GOES_ON or following.text == "."
        if not goes_on and "\n" in text[token.end : following.start]:
            return token.end
    return tokens[-1].end
