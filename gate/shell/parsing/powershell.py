"""Splits PowerShell into pipelines of commands. Control flow and expressions are not followed."""

from __future__ import annotations

import re

from gate.record import Record
from gate.shell.analysis import Unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_TOKEN = r"""(?sx)
    (?P<skip> [ \t\r]+ | `\r?\n | <\#.*?(?:\#>|\Z) | \#[^\n]* )
  | (?P<here> @(?P<quote>['"])\r?\n.*?(?:\n(?P=quote)@|\Z) )
  | (?P<redirect> [1-6*]?>>?(?:&[12])? )
  | (?P<mark> && | \|\| | [$@]\( | @\{ | [;|&\n,(){}] )
  | (?P<word> (?: '(?:[^']|'')*+'? | "(?:[^"`]|`.|"")*+"? | \$\{[^}]*+\}? | `.?
                | [^\s;|&,(){}>'"`] )++ )
"""
_PIECE = r"""(?s)'((?:[^']|'')*+)'?|"((?:[^"`]|`.|"")*+)"?|((?:[^'"`]|`.?)++)"""
_EXPANSION = r"(?s)`(?P<escaped>.)|\$\{(?P<braced>[^}$]*+)\}|\$(?P<bare>(?:env:)?\w+)|\$\("


class Token(Record):
    kind: str
    text: str


def tokens_of(source: str) -> Iterator[Token]:
    for match in re.finditer(_TOKEN, source):
        if match.lastgroup != "skip":
            yield Token(match.lastgroup or "", match[0])


def value_of(word: str, variables: dict[str, str]) -> str:
    """The word without its quotes, with known variables put in."""
    is_known = True

    def expand(match: re.Match[str]) -> str:
        nonlocal is_known
        if match["escaped"]:
            return match["escaped"]
        name = match["braced"] or match["bare"] or ""
        value = variables.get(name.lower())
        if value is None or isinstance(value, Unknown) or len(value) > 300:
            is_known = False
            return match[0]
        return value

    text = ""
    for single, double, bare in re.findall(_PIECE, word):
        text += single.replace("''", "'") + re.sub(_EXPANSION, expand, double + bare)
    is_member = re.match(r"\$\w+[.\[]", word)
    return text if is_known and not is_member else Unknown(text)
