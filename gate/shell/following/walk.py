"""Follows a command line's statements in the order that bash would run them."""

from __future__ import annotations

from gate.shell.analysis import UNKNOWN, Analysis, Found, Unknown
from gate.shell.context import StatementContext
from gate.shell.files import CHANGES, READS
from gate.shell.following import status
from gate.shell.following.execution import execute, launch
from gate.shell.following.expansion import fields_of, text_of
from gate.shell.parsing.nodes import Simple
from gate.shell.parsing.statements import parse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gate.shell.analysis import Run
    from gate.shell.context import ShellScope
    from gate.shell.files import ForeseenFiles
    from gate.shell.parsing.nodes import Compound, Redirect, Statement


class Walker:
    """Implements `Walk`. A method that follows a statement returns what the statement prints."""

    def __init__(self, files: ForeseenFiles, whole: tuple[str, ...]) -> None:
        self.files, self.budget, self.whole = files, files.budget, whole
        # Each run is kept with the value that `files.changes` had when the run ended.
        self.runs: list[tuple[Run, int]] = []
        self.folders: list[str] = []
        self.detaches = False
        self.hides_status = False
        self.has_unparsed = False

    def result(self) -> Analysis:
        files = self.files
        runs = tuple(
            run.but(
                writes_follow=files.changes > changes,
                decides_status=run.decides_status and not self.hides_status,
            )
            for run, changes in self.runs
        )
        # A record has no hash, so repeats are dropped by its values.
        writes = {tuple(vars(write).values()): write for write in files.writes}
        reads = {tuple(vars(read).values()): read for read in files.reads}
        return Analysis(
            runs,
            tuple(writes.values()),
            tuple(reads.values()),
            tuple(dict.fromkeys(self.folders)),
            read_only=files.reach == READS,
            detaches=self.detaches,
            has_unparsed=self.has_unparsed,
        )

    def launch(
        self, args: list[str], env: dict[str, str], scope: ShellScope, context: StatementContext
    ) -> str:
        return launch(args, env, scope, context, self)

    def script(self, source: str, scope: ShellScope, context: StatementContext) -> str:
        if isinstance(source, Unknown):
            # The unknown parts are still written as expansions, so they stay unknown.
            self.files.may(CHANGES)
            scope.variables = {}
            if source is UNKNOWN or isinstance(source, Found):
                return UNKNOWN
        return self.follow(parse(str(source), self.budget), scope, context)

    def substitute(self, script: Statement, scope: ShellScope) -> str:
        return self.follow(script, self.fork(scope), StatementContext(tested=True))

    def fork(self, scope: ShellScope) -> ShellScope:
        self.budget.expand(len(scope.variables) + len(scope.functions))
        return scope.copy()

    def follow(self, statement: Statement, scope: ShellScope, context: StatementContext) -> str:
        self.budget.step()
        with self.budget:
            if isinstance(statement, Simple):
                return execute(statement, scope, context, self)
            context, prints = self.redirect(statement.redirects, scope, context)
            output: str = getattr(self, f"_{statement.kind}")(statement, scope, context)
            return output if prints else UNKNOWN

    def redirect(
        self, redirects: Sequence[Redirect], scope: ShellScope, context: StatementContext
    ) -> tuple[StatementContext, bool]:
        """Apply the redirects. Return the new context, and whether the output is left as it was."""
        prints = True
        for redirect in redirects:
            operator, is_input = redirect.operator, redirect.descriptor in ("", "0")
            if operator in ("<<", "<<<"):
                text = text_of(redirect.target, scope, self)
                if is_input:
                    context = context.but(stdin=text, stdin_file="", piped=True)
                continue
            fields = fields_of(redirect.target, scope, self)
            target = fields[0] if len(fields) == 1 else UNKNOWN
            if operator == "<" and is_input:
                context = context.but(stdin=UNKNOWN, stdin_file=target, piped=True)
            elif ">" in operator:
                prints = prints and redirect.descriptor not in ("", "1")
                if operator != ">&" or not (target.isdigit() or target == "-"):
                    self.files.write(target, scope.cwd, "append" if ">>" in operator else "replace")
        return context, prints

    def _sequence(self, node: Compound, scope: ShellScope, context: StatementContext) -> str:
        output = UNKNOWN
        # A later `exit $status` may pass on the failure of anything before it.
        passing_on = (at for at, each in enumerate(node.members) if status.passes_on_status(each))
        last_exit = max(passing_on, default=-1)
        for at, member in enumerate(node.members):
            is_plain = isinstance(member, Simple) or member.kind in ("pipeline", "subshell")
            stops = is_plain and "errexit" in scope.options and not context.tested
            is_last = member is node.members[-1]
            inner = context.but(
                is_heard=context.is_heard and is_last, is_kept=context.is_kept or at < last_exit
            )
            if not isinstance(member, Simple) and member.kind == "list":
                output = self._list(member, scope, inner, is_last=is_last)
            else:
                decides = context.decides and (is_last or stops)
                output = self.follow(member, scope, inner.but(decides=decides))
            _stay_after_failed_cd(scope)
            if not context.tested and status.words_of(member) == ["exit", "0"]:
                scope.ending = "exit 0"
        return output if len(node.members) == 1 else UNKNOWN

    def _list(
        self, node: Compound, scope: ShellScope, context: StatementContext, is_last: bool = True
    ) -> str:
        members, operators = node.members, ("&&", *node.labels)
        # In `a || exit 1`, a failure of `a` fails the whole line, even if more commands follow.
        bails_out = operators[-1] == "||" and status.exits_with_failure(members[-1])
        if bails_out:
            members, operators = members[:-1], operators[:-1]
        last_or = max((at for at, operator in enumerate(operators) if operator == "||"), default=-1)
        for at, (operator, member) in enumerate(zip(operators, members, strict=True)):
            decides = context.decides and (is_last or bails_out) and at > last_or
            inner = context.but(decides=decides, tested=True)
            if "||" in node.labels[at:]:
                inner = inner.but(is_heard=True).excused(_rescue(node.members[-1]))
            if at and status.is_question(members[0]):
                inner = inner.but(condition="maybe")
            elif operator == "||":
                stops = "errexit" in scope.options and not context.tested
                is_heard = context.decides and (is_last or bails_out or stops) and at == last_or
                inner = inner.but(condition="fallback" if is_heard else "maybe")
            if operator == "||":
                _stay_after_failed_cd(scope)
                self._maybe(member, scope, inner)
            else:
                self.follow(member, scope, inner)
        if bails_out:
            self.follow(node.members[-1], self.fork(scope), context.aside().but(condition="maybe"))
            scope.stranded = None
        return UNKNOWN

    def _pipeline(self, node: Compound, scope: ShellScope, context: StatementContext) -> str:
        output = context.stdin
        for member in node.members:
            counts = member is node.members[-1] or "pipefail" in scope.options
            inner = context.but(decides=context.decides and counts, stdin=output)
            if not counts:
                inner = inner.excused(" ".join(["|", *status.words_of(node.members[-1])]))
            output = self.follow(member, self.fork(scope), inner)
            context = context.but(stdin_file="", piped=True)
        return output

    def _subshell(self, node: Compound, scope: ShellScope, context: StatementContext) -> str:
        return self.follow(node.members[0], self.fork(scope), context)

    def _background(self, node: Compound, scope: ShellScope, context: StatementContext) -> str:
        self.detaches = True
        return self._subshell(node, scope, context.aside().excused("&"))

    def _negated(self, node: Compound, scope: ShellScope, context: StatementContext) -> str:
        return self.follow(node.members[0], scope, context.aside())

    def _branches(self, node: Compound, scope: ShellScope, context: StatementContext) -> str:
        for word in node.words:
            text_of(word, scope, self)
        always = len(node.labels)
        asked = context.aside().but(is_heard=True)
        if not status.may_fail(node.members[1:]):
            asked = asked.excused("`if` takes its exit status")
        for member in node.members[:always]:
            self.follow(member, scope, asked)
        branches = [self.fork(scope) for _ in node.members[always:]]
        for member, branch in zip(node.members[always:], branches, strict=True):
            self.follow(member, branch, context.aside().but(condition="maybe"))
        for branch in branches:
            scope.merge(branch)
        return UNKNOWN

    def _for(self, node: Compound, scope: ShellScope, context: StatementContext) -> str:
        from gate.shell.following.loops import follow_for

        follow_for(node, scope, context.but(condition="maybe"), self)
        return UNKNOWN

    def _while(self, node: Compound, scope: ShellScope, context: StatementContext) -> str:
        from gate.shell.following.loops import follow_while

        follow_while(node, scope, context.but(condition="maybe"), self)
        return UNKNOWN

    def _maybe(self, statement: Statement, scope: ShellScope, context: StatementContext) -> None:
        branch = self.fork(scope)
        self.follow(statement, branch, context)
        scope.merge(branch)

    def _function(self, node: Compound, scope: ShellScope, context: StatementContext) -> str:
        scope.functions[node.labels[0]] = node.members[0]
        return ""

    def _test(self, node: Compound, scope: ShellScope, context: StatementContext) -> str:
        text_of(node.words[0], scope, self)
        text = node.labels[0]
        if not text.startswith("["):  # arithmetic may assign
            self.budget.expand(len(scope.variables) * 10)
            scope.variables = {
                name: value for name, value in scope.variables.items() if name not in text[:200]
            }
        return ""

    def _unparsed(self, node: Compound, scope: ShellScope, context: StatementContext) -> str:
        self.files.may(CHANGES)
        self.hides_status = self.has_unparsed = True
        return UNKNOWN


def _rescue(last: Statement) -> str:
    """The end of an `||` list, if it turns any failure into success."""
    return "" if status.may_fail([last]) else " ".join(["||", *status.words_of(last)])


def _stay_after_failed_cd(scope: ShellScope) -> None:
    if scope.stranded:
        scope.cwd = scope.stranded
        scope.stranded = None
