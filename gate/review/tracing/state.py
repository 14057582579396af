"""What the tracer knows while it follows one test."""

from __future__ import annotations

from gate.review.tracing.recorder import Recorder
from gate.syntax.node import Node
from gate.syntax.values import folded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Protocol

    from gate.languages.framework import Framework
    from gate.languages.model import Declared, Scope, Sources

    class Surroundings(Sources, Protocol):
        """The other files, and what the change does to the code. `Side` explains each method."""

        @property
        def renames(self) -> Mapping[str, str]: ...
        def framework_for(self, path: str) -> Framework: ...
        def constant(self, name: str, line: int) -> Node | None: ...
        def unshared_parameters(self, function: str) -> dict[int, str]: ...


SELF = Node("name", "self")
# How a block ends: "" if it runs on, "fail", or one of these.
LEAVES = ("return", "break", "continue")
# The kinds of value that hold others, and do nothing with them.
HOLDERS = ("list", "table", "pair", "keyword", "unary", "spread")
_MOST_WORK = 400_000


class TooLong(Exception):
    """The test takes too many steps to follow."""


class Frame:
    """The variables of one call, or of one scope, whose definitions are read when first needed."""

    def __init__(self, parent: Frame | None, scope: Scope, is_call: bool) -> None:
        self.parent, self.scope, self.is_call = parent, scope, is_call
        self.values: dict[str, Node] = {}
        self.done: set[int] = set()  # the `id` of each definition that has been read
        self.result: Node | None = None
        self.outer_names: set[str] = set()  # those that it declares `global` or `nonlocal`
        self.guards = 0  # how many guards were in force when the call began

    def inner(self, guards: int = 0) -> Frame:
        frame = Frame(self, self.scope, is_call=True)
        frame.guards = guards
        return frame


class Closure(Node):
    """A function or class of the tests, with the variables that it can see."""

    __slots__ = ("frame", "node", "opened")

    def __init__(self, node: Node, frame: Frame) -> None:
        super().__init__("closure", node.text, (), node.line)
        self.node, self.frame = node, frame
        self.opened: Node | None = None  # what it does when something unknown calls it
        self.key = hash("closure")


def namespace(name: str, frame: Frame) -> Closure:
    """A module or a class of the tests, whose members are the definitions of this frame."""
    found = Closure(Node("module", name), frame)
    found.key = Node("name", name).key
    return found


def as_function(value: Node) -> Closure | None:
    """The value, if it is a function of the tests."""
    return value if isinstance(value, Closure) and value.node.kind == "function" else None


def variable(value: Node, name: str = "") -> Node:
    """A value that may have changed since it was set, so nothing can be worked out from it."""
    found = Node("variable", name, [value], value.line)
    found.key = value.key
    return found


class Tracer:
    """Expressions and statements hold each other, so the ways to follow them are handed in."""

    def __init__(
        self,
        test: Declared,
        files: Surroundings,
        unrolls: bool,
        evaluate: Callable[[Tracer, Node, Frame], Node],
        execute: Callable[[Tracer, Node, Frame], str],
    ) -> None:
        self.test, self.files, self.unrolls = test, files, unrolls
        self._evaluate, self._execute = evaluate, execute
        self.framework = files.framework_for(test.path)
        self.recorder = Recorder(self.framework, test.line)
        self.trace = self.recorder.trace
        self.frames: dict[Scope, Frame] = {}
        self.active: list[Node] = []  # the functions being followed, which must not recurse
        self.requested: list[str] = []  # the fixtures that marks ask for
        self.produced: list[Node] = []  # what the generator that is being followed has given
        self._renames = files.renames
        self._counts: dict[tuple[tuple[int, ...], int], int] = {}
        # The lists and tables that something may have changed, by their `id`.
        self._touched: dict[int, Node] = {}

    def value(self, node: Node, frame: Frame) -> Node:
        """An expression with its variables filled in."""
        self.spend()
        return self._evaluate(self, node, frame)

    def execute(self, statement: Node, frame: Frame) -> str:
        """Follow a statement, and say how it ends."""
        self.spend()
        self.recorder.written = statement
        if not self.recorder.place.depth and statement.line:
            self.recorder.line = statement.line
        return self._execute(self, statement, frame)

    def run(self, block: Node, frame: Frame) -> str:
        """Follow a block, with what stands after its `return` too, and say how it ends."""
        for each in block.children:
            if each.kind == "function" and each.text and each.text not in frame.values:
                frame.values[each.text] = Closure(each, frame)
        recorder = self.recorder
        ending, disarmed = "", recorder.place.disarmed
        for each in block.children:
            found = self.execute(each, frame)
            if found in LEAVES and not ending:
                ending, recorder.place = found, recorder.place.but(disarmed="unreachable")
        if ending:
            recorder.place = recorder.place.but(disarmed=disarmed)
        return ending

    def spend(self) -> None:
        self.trace.work += 1
        if self.trace.work > _MOST_WORK:
            raise TooLong

    def frame_of(self, scope: Scope) -> Frame:
        if scope not in self.frames:
            parent = self.frame_of(scope.parent) if scope.parent else None
            self.frames[scope] = Frame(parent, scope, is_call=False)
        return self.frames[scope]

    @property
    def home(self) -> Frame:
        """The frame of the test's own scope, which holds its row and what it keeps on `self`."""
        return self.frame_of(self.test.scope)

    def renamed(self, name: str) -> str:
        """The name as it is once the code's renames are made."""
        return self._renames.get(name, name)

    def simplest(self, node: Node) -> Node:
        return self.framework.respelt(folded(node))

    def distinct(self, value: Node) -> Node:
        """Tells the second `Cart()` or `[]` of a case from the first."""
        slot = (self.recorder.place.case, value.key)
        count = self._counts[slot] = self._counts.get(slot, -1) + 1
        if not count:
            return value
        copy = value.having(value.children)
        copy.key = hash((value.key, count))
        return copy

    def touch(self, value: Node) -> None:
        """Note that something may have changed the lists and tables in a value."""
        if value.kind in ("list", "table") and value.text != "tuple":
            self._touched.setdefault(id(value), variable(value))
        if value.kind in ("list", "table", "pair", "keyword", "unary"):
            for each in value.children:
                if each.children or each.kind in ("list", "table"):
                    self.spend()
                    self.touch(each)

    def as_it_is_now(self, value: Node) -> Node:
        return self._touched.get(id(value), value)
