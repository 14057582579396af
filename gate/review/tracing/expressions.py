"""Fills in an expression."""

from __future__ import annotations

from gate.review.tracing.calls import follow_call
from gate.review.tracing.functions import opened
from gate.review.tracing.names import bind, field, frame_with, look_up
from gate.review.tracing.state import HOLDERS, SELF, Closure, as_function
from gate.syntax.node import EMPTY, Node, call_of, list_of
from gate.syntax.values import items, literal, truth

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gate.review.tracing.state import Frame, Tracer

_STATEMENTS = frozenset(
    {"if", "switch", "block", "for", "while", "assign", "return", "raise", "update_expression"}
)
_COMPREHENSIONS = ("listcomp", "generatorexp", "setcomp", "dictcomp")
# These call no function that they are given.
_PASSIVE = (*HOLDERS, "compare", "not", "and", "or", "ternary", "index")


def evaluate(tracer: Tracer, node: Node, frame: Frame) -> Node:
    kind = node.kind
    if kind == "name":
        return _name(tracer, node, frame)
    if kind == "call":
        return follow_call(tracer, node, frame)
    if kind == "member":
        return _member(tracer, node, frame)
    if kind == "yield":
        return _yield(tracer, node, frame)
    if kind == "produce":
        tracer.produced.append(tracer.value(node.value, frame))
        return EMPTY
    if kind in _STATEMENTS:
        return _statement(tracer, node, frame)
    if not node.children and kind not in HOLDERS:
        return node
    if kind in ("function", "class"):
        return Closure(node, frame)
    if kind == "await":
        return tracer.value(node.operand, frame)
    if kind in _COMPREHENSIONS:
        return _comprehension(tracer, node, frame)
    return _compound(tracer, node, frame)


def _name(tracer: Tracer, node: Node, frame: Frame) -> Node:
    found = look_up(tracer, node.text, frame, node.line)
    if not (tracer.framework.CALLS_BARE_NAMES and as_function(found) and found.text):
        return found
    call = call_of(node, (), node.line)
    if tracer.recorder.written is node:
        tracer.recorder.written = call
    return follow_call(tracer, call, frame)


def _compound(tracer: Tracer, node: Node, frame: Frame) -> Node:
    kind = node.kind
    children = [tracer.value(each, frame) for each in node.children]
    if kind == "pair":
        label, value = children
        if label.kind == "string" and tracer.renamed(label.text) != label.text:
            children = [literal(tracer.renamed(label.text)), value]
    elif kind == "compare" and node.left.key == node.right.key:
        children = [children[0], children[0]]
    elif kind not in _PASSIVE:
        children = [opened(tracer, each, kind) for each in children]
    text = tracer.renamed(node.text) if kind in ("keyword", "table") else node.text
    text = tracer.framework.OPERATORS.get(text, text)
    found = tracer.simplest(Node(kind, text, children, node.line))
    found.key  # noqa: B018 - Working it out now keeps the recursion shallow.
    return tracer.as_it_is_now(found)


def _statement(tracer: Tracer, node: Node, frame: Frame) -> Node:
    """A statement that stands as a value is all that it does."""
    first = len(tracer.trace.steps)
    tracer.execute(node, frame)
    if node.kind == "assign" and node.target.kind == "name":
        return look_up(tracer, node.target.text, frame, node.line)
    return Node(node.kind, "", (each.value for each in tracer.trace.steps[first:]), node.line)


def _yield(tracer: Tracer, node: Node, frame: Frame) -> Node:
    frame.result = tracer.value(node.value, frame) if node.children else EMPTY
    if tracer.recorder.place.is_callback:
        tracer.recorder.step(Node("yield", "", [opened(tracer, frame.result, "yield")]))
    return EMPTY


def _member(tracer: Tracer, node: Node, frame: Frame) -> Node:
    owner = tracer.value(node.owner, frame)
    is_own_class = owner.kind == "call" and owner.args == (SELF,) and owner.callee.text == "type"
    name = f"self {node.text}"
    if (owner is SELF or is_own_class) and frame_with(tracer, name, tracer.home):
        return look_up(tracer, name, tracer.home)
    return tracer.framework.respelt(field(tracer, owner, node.text, node.line))


def _comprehension(tracer: Tracer, node: Node, frame: Frame) -> Node:
    inner = frame.inner()
    results = [each for each in node.children if each.kind != "comprehension"]
    loops = [each for each in node.children if each.kind == "comprehension"]
    outermost = tracer.value(loops[0].rows, frame)
    rows = items(outermost)
    is_simple = len(loops) == len(results) == 1 and node.kind != "setcomp"
    if rows is not None and is_simple and (listed := _worked_out(tracer, node, rows, inner)):
        return listed
    heads = []
    for each in loops:
        target, source, *conditions = each.children
        heads.append(outermost if each is loops[0] else tracer.value(source, inner))
        bind(tracer, target, Node("given", "each", [heads[-1]]), inner)
        heads += [tracer.value(condition, inner) for condition in conditions]
    values = [tracer.value(each, inner) for each in results]
    return Node(node.kind, "", [*values, *heads], node.line)


def _worked_out(tracer: Tracer, node: Node, rows: Sequence[Node], frame: Frame) -> Node | None:
    """The list that a comprehension makes, or None if one of its conditions is not known."""
    result, loop = node.children
    target, _, *conditions = loop.children
    kept = []
    for row in rows:
        bind(tracer, target, row, frame)
        is_kept = truth(Node("and", "", (tracer.value(each, frame) for each in conditions)))
        if is_kept is None:
            return None
        if is_kept:
            kept.append(tracer.value(result, frame))
    return list_of(kept, node.line)
