"""What one shell process knows: its folder, variables, functions and options."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.shell.parsing.nodes import Statement


class Scope:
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

    def copy(self) -> Scope:
        twin = Scope(None)
        vars(twin).update(vars(self), variables={**self.variables}, functions={**self.functions})
        return twin

    def merge(self, other: Scope) -> None:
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
