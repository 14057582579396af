"""Reads from the statements around a command whether anything can come of its failure."""

from __future__ import annotations

import re

from gate.shell.parsing.nodes import Simple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gate.shell.parsing.nodes import Statement

_ONLY_PRINTS = ("true", ":", "echo", "printf", "/bin/true", "cat", "tail")
_ACCEPTS_FAILURE = r"\$\?\W* (?:-l[et] |(?:-eq|==?) 1\b)"


def words_of(statement: Statement) -> list[str]:
    """A simple command as it is written, without its quotes."""
    words = statement.words if isinstance(statement, Simple) else []
    return ["".join(part.text for part in word) for word in words]


def _commands_in(statements: Sequence[Statement]) -> Iterator[list[str]]:
    for each in statements:
        if isinstance(each, Simple):
            yield words_of(each) or [":"]
        else:
            yield from _commands_in(each.members)


def is_question(statement: Statement) -> bool:
    """Whether it only decides what runs next, as `[ -d x ]` does in `[ -d x ] && make`."""
    if not isinstance(statement, Simple):
        return statement.kind == "test"
    return "".join(words_of(statement)[:1]) in ("[", "test", "command", "which", "type")


def exits_with_failure(statement: Statement) -> bool:
    """Whether it is an `exit` with the status of a failure, perhaps at the end of a `{ }`."""
    if isinstance(statement, Simple):
        status = _exit_status(statement)
        return status in ("", "$?") or status.strip("0").isdigit()
    if statement.kind != "sequence" or not statement.members:
        return False
    return _exit_status(statement.members[-1]).strip("0").isdigit()


def _exit_status(statement: Statement) -> str:
    words = words_of(statement)
    return "".join(words[1:2]) if words[:1] == ["exit"] else "none"


def may_fail(statements: Sequence[Statement]) -> bool:
    """False if all that these statements do is print, exit with 0, or accept the status 1."""
    for each in statements:
        if not isinstance(each, Simple) and each.kind == "test":
            return not re.search(_ACCEPTS_FAILURE, each.labels[0])
    return any(
        words[0] not in _ONLY_PRINTS and words not in (["exit", "0"], ["return", "0"])
        for words in _commands_in(statements)
    )


def passes_on_status(statement: Statement) -> bool:
    """Whether it can end the script with a status that depends on an earlier command."""
    if not isinstance(statement, Simple) and statement.kind == "test":
        return True
    if words_of(statement)[:1] in (["test"], ["["]):
        return True
    return any(
        program in ("wait", "false") or (program in ("exit", "return") and args != ["0"])
        for program, *args in _commands_in([statement])
    )
