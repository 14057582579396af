"""Follows loops. One over rows that are known is unrolled, so that each row is a case."""

from __future__ import annotations

from gate.languages.model import Assertion
from gate.review.tracing.functions import opened
from gate.review.tracing.names import bind
from gate.syntax.node import EMPTY, Node, list_of
from gate.syntax.values import items, truth

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gate.review.tracing.state import Frame, Tracer

_MOST_ROWS = 3000


def on_while(tracer: Tracer, node: Node, frame: Frame) -> None:
    recorder = tracer.recorder
    place = recorder.place
    recorder.place = place.but(is_repeated=True)
    recorder.step(Node("while", "", [tracer.value(node.condition, frame)], node.line))
    if truth(node.condition) is False:
        recorder.place = recorder.place.but(disarmed="unreachable")
    tracer.run(node.body, frame)
    recorder.return_to(place)


def on_for(tracer: Tracer, node: Node, frame: Frame) -> str:
    recorder, target = tracer.recorder, node.target
    limit = _counted(node.rows)
    count = tracer.value(limit.right, frame) if limit else EMPTY
    if limit and count.kind == "number":
        target, rows = limit.left, count
    elif node.rows.kind == "steps":
        place = recorder.place
        recorder.place = place.but(is_repeated=True)
        rows = Node("steps", "", [tracer.value(each, frame) for each in node.rows.children])
        recorder.place = place
    else:
        rows = tracer.framework.rows_of(tracer.value(node.rows, frame), target)
    recorder.written = node
    ending = loop(tracer, target, rows, node.body, frame)
    if node.last is not node.body:  # It has an `else`.
        tracer.run(node.last, frame)
    return ending


def loop(tracer: Tracer, target: Node, rows: Node, body: Node, frame: Frame) -> str:
    """A body whose text is "callback" is a function, so its `return` ends only one round."""
    known = items(rows)
    # A callback may fill a list that is empty where it is defined.
    is_open = known is None or (tracer.recorder.place.is_callback and not known)
    if is_open or not tracer.unrolls or len(known or ()) > _MOST_ROWS:
        _once_for_all(tracer, target, rows, body, frame)
        return ""
    return _unrolled(tracer, target, known or (), body, frame)


def _unrolled(tracer: Tracer, target: Node, rows: Sequence[Node], body: Node, frame: Frame) -> str:
    recorder = tracer.recorder
    place, ending = recorder.place, ""
    can_leave = body.text != "callback"
    for row in rows or [EMPTY]:
        is_dead = not rows or (can_leave and ending in ("break", "return"))
        this_round = place.but(case=recorder.next_case())
        inner = frame.inner(frame.guards) if tracer.framework.HAS_DECLARATIONS else frame
        recorder.place = this_round.but(disarmed="")
        bind(tracer, target, row, inner)
        recorder.place = this_round.but(disarmed="unreachable") if is_dead else this_round
        found = tracer.run(body, inner)
        frame.result = frame.result or inner.result
        if not is_dead:
            ending = found
        recorder.place = place
    return "return" if can_leave and ending == "return" else ""


def _once_for_all(tracer: Tracer, target: Node, rows: Node, body: Node, frame: Frame) -> None:
    recorder = tracer.recorder
    place, first = recorder.place, len(tracer.trace.assertions)
    known, count, returned = items(rows), _count_of(rows), len(recorder.returns)
    step_of_rows(tracer, rows, is_binding=known is not None)
    written = recorder.written
    recorder.place = place.but(is_repeated=True)
    source = Node("name", "rows") if known is not None or count else rows
    bind(tracer, target, Node("given", "each", [source], rows.line), frame)
    tracer.run(body, frame)
    returns = [each for each in recorder.returns[returned:] if each.depth == place.depth]
    conditions = [
        e.condition for each in returns for e in each.guards[len(place.guards) :] if e.children
    ]
    if conditions and body.text != "callback":
        place = place.but(sought=list_of(conditions, rows.line))
    recorder.return_to(place)
    recorder.written = written
    if all(each.is_incidental for each in tracer.trace.assertions[first:]):
        return
    if count:
        recorder.record(Assertion(Node("name", "rounds"), ">=", count))
    for row in known or ():
        recorder.record(Assertion(row, "is a case"))


def step_of_rows(tracer: Tracer, rows: Node, is_binding: bool = False) -> None:
    """Going through rows that are not unrolled is a step of the test."""
    going = Node("for", "", [EMPTY, opened(tracer, rows, "rows"), EMPTY], rows.line)
    tracer.recorder.step(going, is_binding)


def _counted(head: Node) -> Node | None:
    """The condition of a loop that counts from 0 in steps of 1."""
    if head.kind != "steps" or len(head.children) != 3:
        return None
    start, condition, step = head.children
    if start.kind == "several" and start.children:
        start = start.first
    if start.kind != "assign" or start.value.text != "0" or step.text != "++":
        return None
    return condition if condition.text == "<" and condition.left.key == start.target.key else None


def _count_of(rows: Node) -> Node | None:
    """How many rounds a counting loop makes, as in `range(n)`, `0..n` or `i < n`."""
    if rows.kind == "steps":
        limits = (e for e in rows.children if e.kind == "compare" and e.text in ("<", "<="))
        return next((each.right for each in limits), None)
    is_call = rows.kind == "call" and rows.callee.text == "range" and len(rows.args) < 3
    if is_call or (rows.kind == "range_expression" and rows.children):
        return rows.last
    return rows if rows.kind == "number" else None
