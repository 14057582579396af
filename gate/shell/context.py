"""What the modules that follow one kind of command need from the walk through the whole line."""

from __future__ import annotations

from gate.record import Record
from gate.shell.values import UNKNOWN


class Context(Record):
    """What a statement inherits from those around it."""

    decides: bool = False  # The whole line fails if this statement fails.
    tested: bool = False  # Its status is tested, so `set -e` does not apply to it.
    stdin: str = UNKNOWN  # The text on its standard input.
    stdin_file: str = ""
    piped: bool = False  # Its input is a pipe, a file or a heredoc.
    wrappers: tuple[str, ...] = ()
    condition: str = ""  # As in `Run`.
    excuse: str = ""  # As in `Run`.
    is_heard: bool = True  # Its status becomes that of its script, or is looked at.
    is_kept: bool = False  # A later statement may pass its status on.

    def excused(self, words: str) -> Context:
        """Only `|| true` throws away a status that the script could still pass on."""
        if self.excuse or (self.is_kept and words not in ("|| true", "|| :")):
            return self
        return self.but(excuse=words)

    def excuse_in(self, scope: Scope) -> str:
        if scope.ending or self.excuse:
            return scope.ending or self.excuse
        is_lost = not (self.is_heard or self.is_kept or "errexit" in scope.options)
        return "a later command sets the exit status" if is_lost else ""

    def aside(self) -> Context:
        """Return the context for a statement whose status has no effect on the line's."""
        return self.but(decides=False, tested=True)


TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Protocol

    from gate.shell.analysis import Run
    from gate.shell.files import Files
    from gate.shell.limits import Budget
    from gate.shell.parsing.nodes import Redirect, Statement
    from gate.shell.scope import Scope

    class Walk(Protocol):
        """Commands can hold commands, so each module calls back into the walk through this."""

        files: Files
        budget: Budget
        runs: list[tuple[Run, int]]
        folders: list[str]
        detaches: bool
        hides_status: bool

        def script(self, source: str, scope: Scope, context: Context) -> str: ...
        def follow(self, statement: Statement, scope: Scope, context: Context) -> str: ...
        def substitute(self, script: Statement, scope: Scope) -> str: ...
        def fork(self, scope: Scope) -> Scope: ...
        def launch(
            self, args: list[str], env: dict[str, str], scope: Scope, context: Context
        ) -> str: ...
        def redirect(
            self, redirects: Sequence[Redirect], scope: Scope, context: Context
        ) -> tuple[Context, bool]: ...
