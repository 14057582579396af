"""Turns tree-sitter's tree into statements."""

from __future__ import annotations

from gate.shell.limits import MAX_CODE, Budget, PastLimit
from gate.shell.parsing.grammar import MARK, cut_heredocs, tree_of
from gate.shell.parsing.nodes import Compound, Redirect, Simple, WordPart
from gate.shell.parsing.words import read_word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tree_sitter import Node

    from gate.shell.parsing.grammar import Bodies
    from gate.shell.parsing.nodes import Statement

_REDIRECTS = ("file_redirect", "herestring_redirect")
_CHAINS = ("list", "pipeline", "redirected_statement", "negated_command")
_SIMPLE = ("command", "declaration_command", "unset_command", "variable_assignments")


class _Unparsed(Exception):
    pass


def parse(source: str, budget: Budget, bodies: Bodies | None = None) -> Compound:
    """The statements up to the first that cannot be parsed, which is where bash would stop."""
    bodies = [] if bodies is None else bodies
    source = cut_heredocs(source, bodies, budget)
    if len(source) > MAX_CODE:
        raise PastLimit(f"the command has more than {MAX_CODE:,} characters outside heredocs")
    root = tree_of(source, budget)
    return _StatementReader(source, budget, bodies, root).sequence(root.children, outermost=True)


class _StatementReader:
    def __init__(self, source: str, budget: Budget, bodies: Bodies, root: Node | None) -> None:
        self.source, self.budget, self.bodies, self.root = source, budget, bodies, root

    def nested(self, source: str) -> Statement:
        with self.budget:
            return parse(source, self.budget, self.bodies)

    def substitution(self, at: int) -> tuple[Statement, int] | None:
        """The `$(...)` or `<(...)` that opens at `at`, and where it ends."""
        token = self.root and self.root.descendant_for_byte_range(at, at + 2)
        node = token and token.parent
        if not token or not node or token.type not in ("$(", "<(", ">("):
            return None
        if not node.type.endswith("_substitution") or node.children[-1].is_missing:
            raise _Unparsed
        inside = node.children[1:-1]
        if inside and inside[0].type == "file_redirect":  # `$(<file)`
            return self._simple(inside, [[WordPart("text", "cat")]]), node.end_byte
        return self.sequence(inside), node.end_byte

    def sequence(self, nodes: list[Node], *, outermost: bool = False) -> Compound:
        members: list[Statement] = []
        is_open = False  # the last statement has no `;` or `&` after it
        end = 0
        for node in nodes:
            try:
                if node.is_missing or node.is_error:
                    raise _Unparsed
                if node.type == "&" and members:
                    members[-1] = Compound("background", [members[-1]])
                elif node.is_named and node.type != "comment":
                    members.append(self._statement(node))
            except _Unparsed:
                if not outermost:
                    raise
                if is_open and members and "\n" not in self.source[end : node.start_byte]:
                    members.pop()
                members.append(Compound("unparsed", []))
                break
            is_open = node.is_named and node.type != "comment"
            end = node.end_byte
        return Compound("sequence", members)

    def _statement(self, node: Node) -> Statement:
        self.budget.step()
        with self.budget:
            if node.type in _CHAINS:
                return self._chain(node)
            return self._command(node, [])

    def _chain(self, node: Node) -> Statement:
        """Regroup `&&`, `||`, `|` and `!`. The grammar gives a redirect to the whole chain."""
        pending = [node]
        stages: list[list[Node]] = [[]]
        operators: list[str] = []
        negated = set()
        while pending:
            node = pending.pop()
            if node.type in _CHAINS:
                pending += reversed(node.children)
            elif node.type in ("&&", "||", "|", "|&"):
                self.budget.step()
                operators.append(node.type)
                stages.append([])
            elif node.type == "!":
                negated.add(len(operators))
            elif node.type != "comment":
                stages[-1].append(node)
        members: list[Statement] = []
        pipeline: list[Statement] = []
        for index, (stage, operator) in enumerate(zip(stages, [*operators, ""], strict=True)):
            if not stage:
                raise _Unparsed
            pipeline.append(self._command(stage[0], stage[1:]))
            if operator not in ("|", "|&"):
                member = Compound("pipeline", pipeline) if len(pipeline) > 1 else pipeline[0]
                is_negated = index + 1 - len(pipeline) in negated
                members.append(Compound("negated", [member]) if is_negated else member)
                pipeline = []
        labels = tuple(operator for operator in operators if operator in ("&&", "||"))
        return Compound("list", members, labels) if labels else members[0]

    def _command(self, node: Node, redirects: list[Node]) -> Statement:
        if node.type in _SIMPLE:
            return self._simple(node.children + redirects, [])
        if node.type in (*_REDIRECTS, "variable_assignment"):
            return self._simple([node, *redirects], [])
        compound = self._compound(node)
        redirects = redirects + [child for child in node.children if child.type in _REDIRECTS]
        if redirects:
            return compound.but(redirects=tuple(self._simple(redirects, []).redirects))
        return compound

    def _compound(self, node: Node) -> Compound:
        kind, children = node.type, node.children
        if node.is_error or not children or children[-1].is_missing:
            raise _Unparsed
        if kind == "test_command" or children[0].type == "((":
            return Compound("test", [], labels=(self._text(node),), words=(self._word(node),))
        if kind in ("compound_statement", "do_group"):
            return self.sequence(children)
        if kind == "subshell":
            return Compound("subshell", [self.sequence(children)])
        if kind == "if_statement":
            return self._if(children)
        if kind == "case_statement":
            return self._case(node)
        body = node.child_by_field_name("body")
        if body is None or any(child.is_error for child in children):
            raise _Unparsed
        members = [self._statement(body)]
        if kind == "function_definition":
            name = self._text(node.named_children[0])
            return Compound("function", members, labels=(name,))
        if kind == "while_statement":
            return Compound("while", [self.sequence(children[1:-1]), *members])
        if kind == "for_statement":
            values = self._simple(node.children_by_field_name("value"), []).words
            if children[2].type != "in":
                values = [[WordPart("variable", "$@", quoted=True)]]
            variable = self._text(children[1])
            return Compound("for", members, labels=(variable,), words=tuple(values))
        # What is left is `for ((...))`, which runs as a `while` does.
        header = self.source[node.start_byte : body.start_byte]
        word = read_word(self, node.start_byte, body.start_byte)
        counter = Compound("test", [], labels=(header,), words=(word,))
        return Compound("while", [counter, *members])

    def _if(self, children: list[Node]) -> Compound:
        groups: list[list[Node]] = []
        for child in children:
            nodes = child.children if child.type.endswith("_clause") else [child]
            for node in nodes:
                if node.type in ("if", "then", "elif", "else"):
                    groups.append([])
                groups[-1].append(node)
        return Compound("branches", [self.sequence(group) for group in groups], labels=("always",))

    def _case(self, node: Node) -> Compound:
        members: list[Statement] = []
        for item in node.children:
            kinds = [child.type for child in item.children]
            if item.type == "case_item" and ")" in kinds:
                members.append(self.sequence(item.children[kinds.index(")") + 1 :]))
            elif item.is_error:
                raise _Unparsed
        subject = self._word(node.children[1])
        return Compound("branches", members, words=(subject,))

    def _simple(self, nodes: list[Node], words: list[list[WordPart]]) -> Simple:
        redirects = []
        descriptor = operator = ""
        for kind, start, end in self._tokens(nodes):
            self.budget.expand(20)
            text = self.source[start:end]
            if kind == "file_descriptor" or (text == "0" and self.source.startswith("<", end)):
                descriptor = text
            elif kind == "operator":
                operator = "" if text.endswith("-") else text
            elif operator:
                if text[:1] == MARK:
                    operator, target = "<<", self._heredoc(text)
                else:
                    target = read_word(self, start, end)
                redirects.append(Redirect(descriptor, operator, target))
                descriptor = operator = ""
            else:
                words.append(read_word(self, start, end))
        return Simple(words, redirects)

    def _tokens(self, nodes: list[Node]) -> list[tuple[str, int, int]]:
        """Return operators and whole words. The grammar splits some words; this joins them."""
        tokens: list[tuple[str, int, int]] = []
        for outer in nodes:
            is_redirect = outer.type in _REDIRECTS
            inner = outer.children if is_redirect else [outer]
            for node in inner:
                kind, start, end = node.type, node.start_byte, node.end_byte
                if node.is_error or node.is_missing or kind in ("heredoc_redirect", "subshell"):
                    raise _Unparsed
                if kind == "comment" or start == end:
                    continue
                if is_redirect and kind[0] in "<>&":
                    kind = "operator"
                elif kind != "file_descriptor":
                    kind = "word"
                    if tokens:
                        last_kind, last_start, last_end = tokens[-1]
                        if last_kind == "word" and self._touch(last_end, start):
                            tokens.pop()
                            start = last_start
                tokens.append((kind, start, min(end, len(self.source))))
        return tokens

    def _touch(self, end: int, start: int) -> bool:
        return not self.source[end:start].replace("\\\n", "")

    def _heredoc(self, mark: str) -> list[WordPart]:
        if not mark[1:].isdecimal():  # in `<<END(x` the grammar joins what follows to the mark
            raise _Unparsed
        body, quoted = self.bodies[int(mark[1:])]
        if quoted:
            return [WordPart("text", body, quoted=True)]
        reader = _StatementReader(body, self.budget, self.bodies, root=None)
        return read_word(reader, 0, len(body), "heredoc")

    def _word(self, node: Node) -> list[WordPart]:
        return read_word(self, node.start_byte, min(node.end_byte, len(self.source)))

    def _text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte]
