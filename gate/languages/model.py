"""What a test file declares, and what a test does, in the same terms for every language."""

from __future__ import annotations

from gate.record import Record
from gate.syntax.node import EMPTY, Node, block_of, dotted, list_of, opposite, walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Protocol

    class Sources(Protocol):
        """What a framework may ask of the other files. `Side` explains each method."""

        def read(self, path: str) -> bytes | None: ...
        def source(self, path: str) -> SourceFile | None: ...
        def beside(self, path: str) -> list[SourceFile]: ...
        def helper(self, paths: Iterable[str]) -> SourceFile | None: ...


# The relation of the assertion that ends every case: it got there without an error.
RUNS = "runs"
# In front of a class's name, this names the definition that holds its annotations and its bases.
HEADING = "class "


class Scope:
    """A file, a class, a `describe` or a `mod`: what the tests inside it share.

    A mark is a decorator or an attribute as written, or one of two kinds that a framework makes:
    `skip(condition)` and `cases(target, rows)`.
    """

    def __init__(self, path: str, parent: Scope | None = None, name: str = "") -> None:
        self.path, self.parent, self.name = path, parent, name
        self.definitions: dict[str, list[Node]] = {}  # the statements that give a name its value
        self.statements: list[Node] = []  # what else runs when the file is loaded
        self.marks: list[Node] = []
        self.before: list[Node] = []  # the functions and statements that run with each test
        self.after: list[Node] = []
        self.owner: Node | None = None  # the class whose members it holds, if they are filed singly
        self.chain: list[Scope] = [*(parent.chain if parent else ()), self]

    def add(self, statement: Node) -> None:
        """Files a statement that is neither a test nor a hook."""
        names = list(bound_names(statement))
        changed = statement.target if statement.kind == "assign" else statement
        root = dotted(changed).partition(".")[0]
        if not names and any(each.kind == "assign" for each in self.definitions.get(root, ())):
            names = [root]  # It changes a variable, as `CASES.append(...)` does.
        for name in names:
            self.definitions.setdefault(name, []).append(statement)
        if statement.kind not in ("function", "class", "import") or not names:
            self.statements.append(statement)


class Namespace(Node):
    """The definition of a class whose members are filed in a scope of their own."""

    __slots__ = ("scope",)

    def __init__(self, node: Node, scope: Scope) -> None:
        super().__init__("class", node.text, [Node("marks"), list_of([]), block_of([])], node.line)
        self.scope = scope


def bound_names(statement: Node) -> Iterator[str]:
    if statement.kind in ("function", "class", "import"):
        yield from filter(None, [statement.text])
    elif statement.kind in ("assign", "for"):
        yield from target_names(statement.target)
    elif statement.kind == "delete":
        yield from (name for each in statement.children for name in target_names(each))
    if statement.kind in ("if", "try", "catch", "block", "for", "with"):
        yield from (name for each in statement.children for name in bound_names(each))


def target_names(target: Node) -> Iterator[str]:
    if target.kind not in ("member", "index"):
        yield from (each.text for each in walk(target, ("member", "index")) if each.kind == "name")


class Declared(Record):
    """A test as its file declares it. A helper that is compared as if it were one is not a test."""

    name: str
    line: int
    node: Node  # its function
    scope: Scope  # its own, which holds its marks
    is_test: bool = True

    @property
    def path(self) -> str:
        return self.scope.path

    @property
    def groups(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.scope.chain if each.name)


class SourceFile:
    """One version of one file."""

    def __init__(self, path: str, tree: Node) -> None:
        self.path, self.tree = path, tree
        self.scope = Scope(path)
        self.scopes = [self.scope]
        self.tests: list[Declared] = []
        self.focused: list[Node] = []  # each `.only`

    def group(self, parent: Scope, name: str, marks: list[Node]) -> Scope:
        scope = Scope(self.path, parent, name)
        scope.marks = marks
        self.scopes.append(scope)
        return scope

    def declare(self, name: str, node: Node, parent: Scope, marks: list[Node], line: int) -> None:
        scope = Scope(self.path, parent)
        scope.marks = marks
        self.tests.append(Declared(name, line, node, scope))


class Assertion:
    """One claim about one value. Variables, constants and helpers are filled in."""

    def __init__(
        self, subject: Node, relation: str, expected: Node = EMPTY, tolerance: Node = EMPTY
    ) -> None:
        self.subject, self.relation = subject, relation
        self.expected, self.tolerance = expected, tolerance
        self.written = EMPTY  # the statement as the source has it
        self.line = 0  # in the test's own function
        self.order = 0  # its place among the test's steps and assertions
        self.case: tuple[int, ...] = ()  # the row, round of a loop or subtest that it belongs to
        self.guards: tuple[Node, ...] = ()  # it runs only if all of these hold
        self.skips: tuple[Node, ...] = ()  # it is skipped if the condition of one of these holds
        self.disarmed = ""  # "unreachable", "swallowed" or "not awaited"
        self.can_fail = True
        self.is_incidental = False  # it checks the set-up, as Go's `if err != nil` often does

    @property
    def is_reached(self) -> bool:
        return not self.disarmed

    @property
    def is_sound(self) -> bool:
        """Whether it proves something about the code."""
        is_claim = self.relation != RUNS and not self.is_incidental
        return is_claim and self.is_reached and self.can_fail

    @property
    def is_in_helper(self) -> bool:
        return self.written.line != self.line

    @property
    def key(self) -> int:
        sides = [self.subject.key, self.expected.key]
        if self.relation in ("==", "!=", "is"):
            sides.sort()
        return hash((self.relation, *sides, self.tolerance.key))


class Action:
    """Something that a test does apart from asserting."""

    def __init__(self, value: Node, written: Node, key: int, is_binding: bool) -> None:
        self.value, self.written, self.key = value, written, key
        self.is_binding = is_binding  # its result is kept, so it may only be looking
        self.line = self.order = 0
        self.case: tuple[int, ...] = ()


class Trace:
    """What a test would do if it ran, worked out without running it."""

    def __init__(self) -> None:
        self.assertions: list[Assertion] = []
        self.steps: list[Action] = []
        self.calls: dict[int, Node] = {}  # every call to something outside the tests
        self.mocks: dict[str, Action] = {}  # by the dotted name or the module that is replaced
        self.origins: dict[str, str] = {}  # the module of each outside name, or "" if unknown
        self.own_names: set[str] = set()  # the functions that the tests define themselves
        self.used: set[int] = set()  # the `id` of each definition that it needed
        self.forced: set[int] = set()  # the values that it passes only to fit a new signature
        self.is_in_one_file = True
        self.work = 0  # how many steps it took to follow


def skip(condition: Node, words: str, line: int) -> Node:
    """A mark that keeps a test from counting. An empty condition stands for always."""
    return Node("skip", words, [condition], line)


def skip_unless(condition: Node, words: str, line: int) -> Node:
    return skip(opposite(condition), words, line)


def cases(target: Node, rows: Node, line: int = 0) -> Node:
    """A mark that runs a test once for each row, which the target takes."""
    return Node("cases", "", [target, rows], line)


def retried(words: str, line: int) -> Node:
    """A mark that runs a failing test again, so that it passes if any one attempt does."""
    return skip(Node("name", "one attempt fails"), words, line)


def passed_on(mark: Node) -> Node:
    """A mark that means nothing to gate. It is a part of the test's set-up."""
    return Node("option", "", [mark], mark.line)


def chained(*meanings: Node, outcome: Node) -> Node:
    """A call that has these meanings in turn, and whose value is `outcome`."""
    return Node("chain", "", [*meanings, outcome])


def outcome_of(subject: Node, text: str = "") -> Node:
    """The value of an assertion that hands on its subject. By itself it is no step of a test."""
    found = Node("outcome", text, [subject], subject.line)
    found.key = subject.key
    return found


def expecting(expectation: Node, line: int) -> Node:
    """The last thing that the test does is to raise this error."""
    return Node("foretells", "", [expectation], line)


def claim(relation: str, subject: Node = EMPTY, expected: Node = EMPTY, *tolerance: Node) -> Node:
    """An assertion of a relation between a subject, an expected value and a tolerance."""
    return asserted(Node("compare", relation, [subject, expected, *tolerance]))


def asserted(condition: Node) -> Node:
    return Node("assert", "", [condition])


def negated(assertion: Node) -> Node:
    return assertion.having([opposite(assertion.condition)])


# The target of a table whose rows are spread over the parameters of its test.
ROW = Node("name", " row")
FAIL, NOISE = Node("fail"), Node("noise")
