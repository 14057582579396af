"""Follows one test from its marks and hooks to its end, once for each of its cases."""

from __future__ import annotations

from gate.languages.model import ROW, RUNS, Assertion, skip
from gate.review.tracing.calls import obey
from gate.review.tracing.expressions import evaluate
from gate.review.tracing.functions import (
    default_of,
    enter,
    inline,
    is_method,
    opened,
    step_of_result,
)
from gate.review.tracing.loops import step_of_rows
from gate.review.tracing.names import bind, frame_with
from gate.review.tracing.state import SELF, Closure, Tracer, as_function, variable
from gate.review.tracing.statements import execute
from gate.syntax.node import EMPTY, Node, call_of, dotted, list_of
from gate.syntax.values import items, literal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from gate.languages.model import Declared, Scope, Trace
    from gate.review.tracing.state import Frame, Surroundings


def trace_of(test: Declared, files: Surroundings, unrolls: bool = True) -> Trace:
    """Raises TooLong if it takes too many steps. It takes fewer if tables are not unrolled."""
    tracer = Tracer(test, files, unrolls, evaluate, execute)
    marks = [(scope, mark) for scope in test.scope.chain for mark in scope.marks]
    _Marks(tracer).follow(marks, [])
    return tracer.trace


class _Marks:
    """Goes through a test's marks. What follows a table of cases is followed for each row."""

    def __init__(self, tracer: Tracer) -> None:
        self._tracer, self._recorder = tracer, tracer.recorder
        self._row_names: set[str] = set()  # the variables that tables of cases have set

    def follow(self, marks: Sequence[tuple[Scope, Node]], wrappers: list[Closure]) -> None:
        """`wrappers` are the tests' own decorators, the innermost first."""
        tracer, recorder = self._tracer, self._recorder
        if not marks:
            _CaseRun(tracer, self._row_names).follow(wrappers)
            return
        (scope, mark), *rest = marks
        recorder.written, recorder.line = mark, mark.line or tracer.test.line
        value = self._value_of(mark, tracer.frame_of(scope))
        is_plain = mark.kind in ("skip", "cases")
        meaning = value if is_plain else tracer.framework.mark_meaning(value)
        if value.kind == "list":
            listed = (Node("known", "", [each], mark.line) for each in value.children)
            rest = [*((scope, each) for each in listed), *rest]
        elif wrapper := as_function(value):
            wrappers = [wrapper, *wrappers]
        elif isinstance(value, Closure):
            recorder.step(Node("name", value.text, (), mark.line))  # a base class
        elif meaning and meaning.kind == "cases":
            self._for_each_row(meaning, scope, lambda: self.follow(rest, wrappers))
            return
        elif meaning:
            obey(tracer, meaning, value)
        elif tracer.framework.is_left_out(value, tracer.test.path, tracer.files):
            recorder.skip(skip(Node("name", "left out by the settings"), dotted(value), mark.line))
        else:
            recorder.step(value)
        self.follow(rest, wrappers)

    def _value_of(self, mark: Node, frame: Frame) -> Node:
        tracer = self._tracer
        if mark.kind == "known":
            return mark.value
        if mark.kind in ("skip", "cases"):
            return mark.having([*mark.children[:-1], tracer.value(mark.last, frame)])
        if mark.kind != "call":
            return tracer.value(mark, frame)
        callee = tracer.value(mark.callee, frame)
        if isinstance(callee, Closure):
            return tracer.value(mark, frame)
        return call_of(callee, (tracer.value(each, frame) for each in mark.args), mark.line)

    def _for_each_row(self, table: Node, scope: Scope, follow: Callable[[], None]) -> None:
        tracer, recorder = self._tracer, self._recorder
        place = recorder.place
        is_shared = scope is tracer.test.scope or scope.name
        outer = dict(tracer.frame_of(scope).values) if is_shared else {}
        foretold = recorder.foretold
        for row in self._rows_of(tracer.framework.rows_of(table.rows, table.target)):
            recorder.place, recorder.foretold = place.but(case=recorder.next_case()), foretold
            # Each case starts afresh, with only what the tables around this one have set.
            tracer.frames = {s: frame for s, frame in tracer.frames.items() if scope not in s.chain}
            frame = tracer.frame_of(scope)
            frame.values.update({name: outer[name] for name in self._row_names & outer.keys()})
            values, marks = tracer.framework.row_of(row, table.target)
            for each in marks:
                if meaning := tracer.framework.mark_meaning(each):
                    obey(tracer, meaning, each)
            before = set(frame.values)
            bind(tracer, table.target, values, frame)
            self._row_names |= frame.values.keys() - before
            follow()
            recorder.place = place

    def _rows_of(self, rows: Node) -> Sequence[Node]:
        """One unknown row stands for all of a table that is not unrolled."""
        known = items(rows)
        if known is None:
            step_of_rows(self._tracer, rows)
            return [Node("given", "each", [rows], rows.line)]
        if self._tracer.unrolls:
            return known
        for row in known:
            self._recorder.record(Assertion(row, "is a case"))
        return [Node("given", "each", [], rows.line)]


class _CaseRun:
    """One run of a test, with its hooks and its fixtures."""

    def __init__(self, tracer: Tracer, row_names: set[str]) -> None:
        self._tracer, self._recorder, self._row_names = tracer, tracer.recorder, row_names
        self._fixtures: dict[str, Node] = {}

    def follow(self, wrappers: list[Closure]) -> None:
        tracer, recorder, test = self._tracer, self._recorder, self._tracer.test
        place, recorder.line = recorder.place, test.line
        for scope in test.scope.chain:
            self._hooks(scope.before, scope)
        for name in dict.fromkeys(tracer.requested):
            self._fixture(name)
        value = tracer.value(test.node, tracer.home)
        if not wrappers and (function := as_function(value)):
            self._body(function)
        else:
            self._wrapped(value, wrappers)
        recorder.expect_foretold()
        recorder.line, recorder.written = test.line, test.node
        recorder.record(Assertion(EMPTY, RUNS))
        recorder.return_to(place)
        for scope in reversed(test.scope.chain):
            self._hooks(scope.after, scope)
        recorder.place = place

    def _wrapped(self, value: Node, wrappers: list[Closure]) -> None:
        tracer = self._tracer
        for each in wrappers:
            value = inline(tracer, each, [value]) or value
        if function := as_function(value):
            value = inline(tracer, function, self._given(function)) or EMPTY
        if value is not EMPTY:
            self._recorder.step(opened(tracer, value, "test"))

    def _body(self, function: Closure) -> None:
        tracer, recorder = self._tracer, self._recorder
        is_test, body = tracer.test.is_test, function.node.body
        frame = enter(tracer, function, self._given(function, is_test))
        if not is_test:
            for each in function.node.parameters:
                if each.text and each.children:
                    default = opened(tracer, tracer.value(each.value, frame), "default")
                    recorder.step(Node("keyword", "default", [default]), is_binding=True)
        ending = tracer.run(body, frame)
        step_of_result(tracer, frame, "return", recorder.line)
        if is_test and ending and body.first.kind == "return" and not body.first.children:
            recorder.place = recorder.place.but(disarmed="unreachable")

    def _hooks(self, hooks: Sequence[Node], scope: Scope) -> None:
        tracer, recorder = self._tracer, self._recorder
        for each in hooks:
            tracer.trace.used.add(id(each))
            frame, place = tracer.frame_of(scope), recorder.place
            if each.kind == "function":
                hook = Closure(each, frame)
                result = inline(tracer, hook, self._given(hook), is_statement=True)
                if result is not None and result.kind == "call":
                    recorder.step(result)
            elif each.kind == "fixture":
                self._fixture(each.text)
            else:
                recorder.place = place.but(depth=1)
                tracer.execute(each, frame)
                recorder.return_to(place)

    def _given(self, function: Closure, is_test: bool = True) -> list[Node]:
        """The arguments that a runner would pass: a row's values, fixtures, or its own objects."""
        home = self._tracer.home
        row = home.values.get(ROW.text) if function.frame is home else None
        spread = list(items(row) or [row]) if row else []
        if row and self._tracer.framework.HAS_IMPLICIT_SELF:
            spread = _fitted(row, len(function.node.parameters))
        found = []
        for at, each in enumerate(function.node.parameters):
            if each.text not in ("self", "cls"):
                found.append(spread.pop(0) if spread else self._argument(function, at, is_test))
            elif not is_method(function):
                found.append(SELF)
        return found

    def _argument(self, function: Closure, at: int, is_test: bool) -> Node:
        tracer = self._tracer
        parameter = function.node.parameters[at]
        name, default = parameter.text, default_of(parameter)
        if tracer.framework.HAS_FIXTURES and (is_test or function.node.marks):
            if default and not frame_with(tracer, name, tracer.home):
                return tracer.value(default, function.frame)
            return self._by_name(name, function)
        if not is_test and name and default:
            return variable(tracer.value(default, function.frame), name)
        if name in self._row_names and (value := self._defined(name)):
            return value
        if (is_test and not tracer.framework.HAS_IMPLICIT_SELF) or name == "t":
            return Node("name", "t")
        unknown = Node("given", name)
        unknown.key = hash(("parameter", at))
        return unknown

    def _by_name(self, name: str, function: Closure) -> Node:
        if name in self._row_names and (value := self._defined(name)):
            return value
        if name == "request" and (value := self._defined(f"param {function.text}")):
            return Node("table", "request", [Node("pair", "", [literal("param"), value])])
        return self._fixture(name)

    def _fixture(self, name: str) -> Node:
        if name not in self._fixtures:
            self._fixtures[name] = Node("name", name)
            function = self._defined(f"fixture {name}")
            if isinstance(function, Closure):
                value = inline(self._tracer, function, self._given(function))
                self._fixtures[name] = value or EMPTY
        return self._fixtures[name]

    def _defined(self, name: str) -> Node | None:
        frame = frame_with(self._tracer, name, self._tracer.home)
        return frame.values[name] if frame else None


def _fitted(row: Node, count: int) -> list[Node]:
    """One value for each parameter. The last takes all that are left, as an array does."""
    known = items(row)
    if known is None and count > 1:
        return [Node("index", "", [row, literal(at)]) for at in range(count)]
    values = [row] if known is None else list(known)
    if 0 < count < len(values):
        return [*values[: count - 1], list_of(values[count - 1 :])]
    return values
