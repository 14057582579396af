"""A command line's structure, with each redirect on the command that bash would give it to."""

from __future__ import annotations

from gate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal, TypeAlias

    Statement: TypeAlias = "Simple | Compound"


class WordPart(Record):
    """A piece of a word. "opaque" is an expansion whose value is never worked out."""

    kind: Literal["text", "variable", "output", "opaque"]
    text: str  # as written, for an expansion
    quoted: bool = False
    scripts: tuple[Statement, ...] = ()  # what expanding it runs


class Redirect(Record):
    descriptor: str
    operator: str
    target: list[WordPart]


class Simple(Record):
    words: list[list[WordPart]]
    redirects: list[Redirect]


class Compound(Record):
    kind: Literal[
        "sequence",
        "subshell",
        "background",
        "list",  # `labels` holds the `&&` and `||` between its members
        "pipeline",
        "negated",
        "branches",  # the members of an `if` or a `case`; `labels` says which always run
        "for",  # `labels` holds the variable, `words` its values
        "while",
        "function",  # `labels` holds the name
        "test",  # `[[ ]]` and `(( ))`
        "unparsed",
    ]
    members: list[Statement]
    labels: tuple[str, ...] = ()
    words: tuple[list[WordPart], ...] = ()
    redirects: tuple[Redirect, ...] = ()
