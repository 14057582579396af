"""Writes down a test's steps and assertions, with the conditions under which each happens."""

from __future__ import annotations

import re

from gate.languages.model import FAIL, Action, Assertion, Trace, skip
from gate.record import Record
from gate.review.tracing.claims import claims
from gate.syntax.node import EMPTY, Node, call_of, opposite
from gate.syntax.values import parts, truth

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.languages.framework import Framework

_CATCHES_FAILURES = (
    r"(?:Base)?Exception|Throwable|Error|Assertion"
    r"|\w*(?:Assert|Expectation|Xunit)\w*(?:Error|Exception)"
)


class Place:
    """Where in a test the tracer is. A block works on a copy, so its changes end with it."""

    guards: tuple[Node, ...] = ()
    skips: tuple[Node, ...] = ()
    case: tuple[int, ...] = ()
    disarmed = ""
    is_repeated = False  # in a callback or a loop, where no variable keeps its first value
    is_callback = False
    is_incidental = False
    sought: Node | None = None  # A loop has returned by now, if any of its rows met this.
    depth = 0  # how many helpers deep

    def but(self, **changes: object) -> Place:
        copy = Place()
        copy.__dict__.update(self.__dict__, **changes)
        return copy

    def only_if(self, guard: Node) -> Place:
        return self.but(guards=(*self.guards, guard))

    @property
    def is_unreachable(self) -> bool:
        return self.disarmed == "unreachable"


class _Foretold(Record):
    """An error with which the test is to end, and where the test said so."""

    expectation: Node
    place: Place
    written: Node
    line: int
    steps: int  # how many there were by then


class Recorder:
    def __init__(self, framework: Framework, line: int) -> None:
        self._framework = framework
        self.trace = Trace()
        self.place = Place()
        self.written = EMPTY  # the statement being followed
        self.line = line  # in the test's own function
        self.branches: dict[Node, Node] = {}  # the `if` that each guard comes from
        self.returns: list[Place] = []  # where each `return` so far stood
        self._order = 0
        self.foretold: _Foretold | None = None

    def return_to(self, place: Place) -> None:
        """Leave a block or a helper. If it skips the test, it skips all that follows too."""
        self.place = place.but(skips=self.place.skips)

    def next_case(self) -> tuple[int, ...]:
        self._order += 1
        return (*self.place.case, self._order)

    def step(self, value: Node, is_binding: bool = False) -> Action:
        key = hash((value.key, *[each.key for each in self.place.guards]))
        step = Action(value, self.written, key, is_binding)
        self._order += 1
        step.line, step.order, step.case = self.line, self._order, self.place.case
        if not self.place.is_unreachable:
            self.trace.steps.append(step)
        return step

    def last_step(self, since: int) -> Node:
        """What the latest step does, if the trace has grown past that many."""
        found = self.trace.steps[-1].value if len(self.trace.steps) > since else EMPTY
        return found.operand if found.kind == "await" else found

    def record(self, assertion: Assertion) -> None:
        place = self.place
        self._order += 1
        assertion.written, assertion.line, assertion.order = self.written, self.line, self._order
        assertion.case, assertion.guards, assertion.skips = place.case, place.guards, place.skips
        assertion.disarmed = place.disarmed
        is_set_up = self._framework.is_set_up(assertion, place.depth)
        assertion.is_incidental = place.is_incidental or is_set_up
        self.trace.assertions.append(assertion)

    def check(self, condition: Node, is_true: bool = True) -> None:
        for each in claims(condition, is_true):
            if self._framework.HAS_BOOLEANS_ONLY and _compares_with_a_boolean(each):
                is_wanted = (each.expected.text == "true") == (each.relation == "==")
                each.relation, each.expected = "truthy" if is_wanted else "falsy", EMPTY
            self.record(each)

    def expect(self, subject: Node, expectation: Node) -> None:
        """An `expects` node has the relation, such as "raises", as its text."""
        self.record(Assertion(subject, expectation.text, expectation.types))
        if expectation.pattern is not EMPTY:
            message = Node("member", "message", [subject])
            self.record(Assertion(message, "matches", expectation.pattern))

    def foretell(self, expectation: Node) -> None:
        """The error's type and its message may be named apart."""
        earlier = self.foretold
        if self.place.is_unreachable:
            return
        if earlier and earlier.place.guards == self.place.guards:
            pairs = zip(expectation.children, earlier.expectation.children, strict=True)
            merged = expectation.having(old if new is EMPTY else new for new, old in pairs)
            self.foretold = earlier.but(expectation=merged)
        else:
            self.expect_foretold()
            steps = len(self.trace.steps)
            self.foretold = _Foretold(expectation, self.place, self.written, self.line, steps)

    def expect_foretold(self) -> None:
        """The last step is to raise the error, so no assertion after that step is reached."""
        if not (found := self.foretold):
            return
        place, steps, self.foretold = self.place, self.trace.steps[found.steps :], None
        raising = Node("unless", "", [Node("name", "an error is raised")], found.line)
        for each in self.trace.assertions if steps and not found.place.guards else ():
            if each.order > steps[-1].order:
                each.guards = (*each.guards, raising)
        self.place = found.place.but(skips=place.skips, case=place.case)
        self.written, self.line = found.written, found.line
        self.expect(self.last_step(found.steps), found.expectation)
        self.place = place

    def fail(self) -> None:
        """A call such as `t.Error` asserts that the condition around it does not hold."""
        place = self.place
        is_unguarded = not place.guards or place.guards[-1].kind != "when"
        if is_unguarded and place.sought:
            self.check(call_of(Node("name", "any"), [place.sought], place.sought.line))
            return
        if is_unguarded:
            self.record(Assertion(FAIL, "is never reached"))
            self.trace.assertions[-1].is_incidental = not place.is_callback
            return
        *outer, guard = place.guards
        self.place, self.written = place.but(guards=tuple(outer)), self.branches[guard]
        if not place.depth:
            self.line = self.written.line
        self.check(guard.condition, is_true=False)
        self.place = place

    def skip(self, mark: Node) -> None:
        """What follows is skipped if the mark's condition holds, and those around it too."""
        place = self.place
        if place.is_unreachable or truth(mark.condition) is False:
            return
        conditions = [_condition_of(guard) for guard in place.guards]
        if mark.condition is not EMPTY and not truth(mark.condition):
            conditions.append(mark.condition)
        condition = Node("and", "", conditions) if len(conditions) > 1 else (*conditions, EMPTY)[0]
        self.place = place.but(skips=(*place.skips, skip(condition, mark.text, self.line)))

    def make_conditional(self, guard: Node, first: int) -> None:
        for each in self.trace.assertions[first:]:
            each.guards = (*each.guards, guard)

    def disarm(self, how: str, first: int, end: int | None = None) -> None:
        for each in self.trace.assertions[first:end]:
            each.disarmed = each.disarmed or how


def catches_failures(types: Node) -> bool:
    """Whether these types of error take in that of a failed assertion."""
    names = (each.text for each in parts(types))
    return types is EMPTY or any(re.fullmatch(_CATCHES_FAILURES, each) for each in names)


def _compares_with_a_boolean(assertion: Assertion) -> bool:
    expected = assertion.expected
    is_boolean = expected.kind == "constant" and expected.text in ("true", "false")
    return is_boolean and assertion.relation in ("==", "!=")


def _condition_of(guard: Node) -> Node:
    if guard.kind == "when":
        return guard.condition
    return opposite(guard.condition if guard.children else guard)
