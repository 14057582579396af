"""Loops, followed once for each value that is known."""

from __future__ import annotations

from gate.shell.analysis import UNKNOWN, all_known
from gate.shell.following.expansion import fields_of
from gate.shell.parsing.nodes import Simple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.shell.context import ShellScope, StatementContext, Walk
    from gate.shell.parsing.nodes import Compound, Statement

_CHOOSING = ("break", "continue", "test", "grep", "rg", "cmp", "diff")


def follow_for(node: Compound, scope: ShellScope, context: StatementContext, walk: Walk) -> None:
    values = [field for word in node.words for field in fields_of(word, scope, walk)]
    _repeat(node.members[0], node.labels[0], values, scope, context, walk)


def follow_while(node: Compound, scope: ShellScope, context: StatementContext, walk: Walk) -> None:
    condition, body = node.members
    start = len(walk.runs)
    walk.follow(condition, scope, context.aside())
    readers = [run for run, _ in walk.runs[start:] if run.program == "read"]
    names = [arg for run in readers for arg in run.args if arg != "-r"]
    if len(names) == 1:
        name, fed = names[0], context.stdin
    else:
        name, fed = "", UNKNOWN
    values = fed.splitlines() if all_known([fed]) else [fed]
    _repeat(body, name, values, scope, context.but(stdin=UNKNOWN, stdin_file=""), walk)
    if readers and any(run.program in ("echo", "printf") for run, _ in walk.runs[start:]):
        walk.files.read(context.stdin_file, scope.cwd)


def _repeat(
    body: Statement,
    name: str,
    values: list[str],
    scope: ShellScope,
    context: StatementContext,
    walk: Walk,
) -> None:
    rounds, writes = walk.fork(scope), walk.files.writes
    is_choosy = _chooses(body, walk)
    is_certain = bool(values) and all_known(values)
    start = len(writes)
    for value in values or [UNKNOWN]:
        is_affordable = walk.budget.is_ample()
        rounds.variables[name] = (value if is_affordable else UNKNOWN,)
        walk.follow(body, rounds, context.aside())
        if not is_affordable:
            is_certain = False
            break
    if is_choosy and (len(values) > 1 or not is_certain):
        # A condition in the body may skip any value. The only certain writes are then those that
        # happen whatever the value is.
        del writes[start:]
        rounds.variables[name] = (UNKNOWN,)
        walk.follow(body, rounds, context.aside())
    if is_certain and not is_choosy:
        vars(scope).update(vars(rounds))
    else:
        scope.merge(rounds)


def _chooses(statement: Statement, walk: Walk) -> bool:
    """Whether the statement has a condition, not counting a test that a file exists."""
    walk.budget.expand(10)
    if isinstance(statement, Simple):
        program = statement.words[0] if statement.words else []
        return any(part.text in _CHOOSING for part in program)
    if statement.kind == "test":
        words = statement.labels[0].split()
        return len(words) < 2 or words[1] not in ("-f", "-e")
    is_case = statement.kind == "branches" and bool(statement.words)
    return is_case or any(_chooses(member, walk) for member in statement.members)
