"""What a command is followed with: its shell's state, its context, and the walk itself."""

from __future__ import annotations

from gate.record import Record
from gate.shell.analysis import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Protocol

    from gate.shell.analysis import Run
    from gate.shell.files import ForeseenFiles
    from gate.shell.limits import Budget
    from gate.shell.parsing.nodes import Redirect, Statement


class ShellScope:
    """What one shell process knows: its folder, variables, functions and options."""

    def __init__(self, cwd: str | None) -> None:
        self.cwd = cwd
        self.previous: str | None = None  # for `cd -`
        self.pushed: tuple[str | None, ...] = ()
        self.stranded: str | None = None  # The folder that it stays in if a `cd` is bound to fail.
        self.variables: dict[str, tuple[str, ...]] = {}  # A missing variable is unknown.
        self.exported: frozenset[str] = frozenset()
        self.functions: dict[str, Statement] = {}
        self.options: frozenset[str] = frozenset()
        self.may_have_left = False  # It may have exited with status 0, skipping what follows.
        self.ending = ""  # The command after which nothing can fail the script.

    def copy(self) -> ShellScope:
        twin = ShellScope(None)
        vars(twin).update(vars(self))
        twin.variables = self.variables.copy()
        twin.functions = self.functions.copy()
        return twin

    def merge(self, other: ShellScope) -> None:
        """Keeps what holds whether or not the branch that led to `other` was taken."""
        if self.cwd != other.cwd:
            self.cwd = self.previous = None
        self.variables = {
            name: value
            for name, value in other.variables.items()
            # An exported value matters to `commands` rules even if it is set only sometimes.
            if self.variables.get(name) == value or name in other.exported - self.exported
        }
        self.exported |= other.exported
        self.functions |= other.functions
        self.options &= other.options
        self.may_have_left |= other.may_have_left

    def environment(self) -> dict[str, str]:
        return {
            name: "".join(self.variables[name][:1])
            for name in sorted(self.exported)
            if name in self.variables
        }


class StatementContext(Record):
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

    def excused(self, words: str) -> StatementContext:
        """Only `|| true` throws away a status that the script could still pass on."""
        if self.excuse or (self.is_kept and words not in ("|| true", "|| :")):
            return self
        return self.but(excuse=words)

    def excuse_in(self, scope: ShellScope) -> str:
        if scope.ending or self.excuse:
            return scope.ending or self.excuse
        is_lost = not (self.is_heard or self.is_kept or "errexit" in scope.options)
        return "a later command sets the exit status" if is_lost else ""

    def aside(self) -> StatementContext:
        """Return the context for a statement whose status has no effect on the line's."""
        return self.but(decides=False, tested=True)


if TYPE_CHECKING:

    class Walk(Protocol):
        """Commands can hold commands, so each module calls back into the walk through this."""

        files: ForeseenFiles
        budget: Budget
        runs: list[tuple[Run, int]]
        folders: list[str]
        detaches: bool
        hides_status: bool
        whole: tuple[str, ...]

        def script(self, source: str, scope: ShellScope, context: StatementContext) -> str: ...
        def follow(
            self, statement: Statement, scope: ShellScope, context: StatementContext
        ) -> str: ...
        def substitute(self, script: Statement, scope: ShellScope) -> str: ...
        def fork(self, scope: ShellScope) -> ShellScope: ...
        def launch(
            self, args: list[str], env: dict[str, str], scope: ShellScope, context: StatementContext
        ) -> str: ...
        def redirect(
            self, redirects: Sequence[Redirect], scope: ShellScope, context: StatementContext
        ) -> tuple[StatementContext, bool]: ...
