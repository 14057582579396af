"""Lets one reader of a task file serve both to follow a task and to list it."""

from __future__ import annotations

import shlex

from gate.settings.files import FileTree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from gate.runners.scripts.steps import Script

_MOST_CALLS = 2000
_DEEPEST = 30


class TaskCalls:
    """The calls of one task by another. With a `launcher`, each stands as a command of that."""

    def __init__(self, launcher: str = "") -> None:
        self._launcher = launcher
        self._made: set[str] = set()
        self._count = self._depth = 0

    def of(
        self, caller: Script, words: Sequence[str], called: Iterable[Script], once: object = None
    ) -> Iterator[Script]:
        """`called` must be lazy. Of the calls that have the same `once`, only the first runs."""
        if self._launcher:
            yield caller.but(text=f"{self._launcher} {shlex.join(words)}")
        elif self._count == _MOST_CALLS or self._depth == _DEEPEST:
            yield caller.but(unread=" ".join(words))
        elif once is None or repr(once) not in self._made:
            self._made.add(repr(once))
            self._count += 1
            self._depth += 1
            for each in called:
                may_not_run = each.may_not_run or caller.may_not_run
                yield each.but(excuse=each.excuse or caller.excuse, may_not_run=may_not_run)
            self._depth -= 1


def alone(path: str, text: str) -> FileTree:
    """A project that has only this file, which is all that a listing sees."""
    return FileTree({path: text.encode()}.get, lambda: [path])
