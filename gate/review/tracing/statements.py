"""Follows the statements that hold no others, and hands each other kind to its module."""

from __future__ import annotations

import re

from gate.languages.model import Namespace
from gate.review.tracing import branches, loops
from gate.review.tracing.calls import follow_call, obey
from gate.review.tracing.functions import opened
from gate.review.tracing.names import assign, bind
from gate.review.tracing.state import SELF, Closure, Tracer, namespace, variable
from gate.syntax.node import EMPTY, Node, block_of, call_of, dotted
from gate.syntax.values import literal, pair, truth

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gate.review.tracing.state import Frame

_KEEPS_ITS_FUNCTION = r"(?:^async|contextmanager|wraps|staticmethod)$"
_ANSWERS = ("return_value", "side_effect")


def execute(tracer: Tracer, statement: Node, frame: Frame) -> str:
    return _FOLLOWERS.get(statement.kind, _on_expression)(tracer, statement, frame) or ""


def _kept_value(tracer: Tracer, node: Node, frame: Frame) -> Node:
    """The value of an expression that nothing awaits."""
    if node.kind == "call":
        return follow_call(tracer, node, frame, is_kept=True)
    return tracer.value(node, frame)


def _on_expression(tracer: Tracer, node: Node, frame: Frame) -> None:
    recorder = tracer.recorder
    if (node.kind, node.text) == ("unary", "void "):
        node = node.operand
    first, steps = len(tracer.trace.assertions), len(tracer.trace.steps)
    value = _kept_value(tracer, node, frame)
    recorder.written = node
    # A helper whose result is thrown away may have made a step of it already.
    is_done = any(each.value is value for each in tracer.trace.steps[steps:])
    has_no_brackets = node.kind in ("member", "name") and value.kind != "call"
    if has_no_brackets and (meaning := tracer.framework.meaning(value)):
        obey(tracer, meaning, value)
    elif node.kind == "call" and re.fullmatch(tracer.framework.NEEDS_AWAIT, dotted(node)):
        recorder.disarm("not awaited", first)
    elif value.kind == "outcome" and _may_need_await(tracer, node):
        recorder.make_conditional(Node("name", "it is waited for"), first)
    elif value.kind not in ("empty", "outcome", "closure") and not is_done:
        recorder.step(Node("await", "", [value], node.line) if node.kind == "await" else value)


def _may_need_await(tracer: Tracer, node: Node) -> bool:
    return node.kind == "call" and bool(re.fullmatch(tracer.framework.MAY_NEED_AWAIT, dotted(node)))


def _on_choice(tracer: Tracer, node: Node, frame: Frame) -> None:
    """`a ? b : c`, `a && b` and `a || b` are branches when they stand alone."""
    if node.kind == "ternary":
        condition, blocks = node.condition, [block_of([node.then]), block_of([node.otherwise])]
    else:
        *conditions, last = node.children
        condition = node.having(conditions) if len(conditions) > 1 else node.first
        blocks = [block_of([last]), Node("block")]
        if node.kind == "or":
            blocks.reverse()
    tracer.execute(Node("if", "", [condition, *blocks], node.line), frame)


def _on_import(tracer: Tracer, node: Node, frame: Frame) -> None:
    frame.values[node.text] = node


def _on_definition(tracer: Tracer, node: Node, frame: Frame) -> None:
    if not node.text:
        return
    if isinstance(node, Namespace):
        frame.values[node.text] = namespace(node.text, tracer.frame_of(node.scope))
        return
    value: Node = Closure(node, frame)
    frame.values[node.text] = value
    if tracer.framework.HAS_DECORATORS:
        for mark in reversed(node.marks):
            if not re.search(_KEEPS_ITS_FUNCTION, dotted(mark)):
                frame.values[" decorated"] = value
                decorating = call_of(mark, [Node("name", " decorated")], node.line)
                value = follow_call(tracer, decorating, frame)
                tracer.recorder.step(value, is_binding=mark.kind == "name" or not frame.is_call)
    frame.values[node.text] = value
    if node.kind == "class" and frame.is_call and node.bases:
        tracer.recorder.step(opened(tracer, value, "class"), is_binding=True)


def _on_global(tracer: Tracer, node: Node, frame: Frame) -> None:
    frame.outer_names.update(node.text.split())


def _on_type(tracer: Tracer, node: Node, frame: Frame) -> None:
    """A bare annotation does nothing."""


def _on_assign(tracer: Tracer, node: Node, frame: Frame) -> None:
    recorder, target, source = tracer.recorder, node.target, node.value
    if node.text not in ("=", "let"):
        source = Node("binary", node.text.removesuffix("="), node.children, node.line)
    value = _kept_value(tracer, source, frame)
    recorder.written = node
    is_called = source.kind in ("call", "await") and value.kind == "call"
    is_made = source.kind in ("list", "table") or dotted(source) in ("list", "dict")
    if is_called and value.line == source.first.line:
        recorder.step(value, is_binding=True)
        value = tracer.distinct(value)
    elif is_made and value.kind in ("list", "table") and not value.children:
        value = tracer.distinct(value)
    elif value.kind == "call" or source.kind == "await":
        recorder.step(value, is_binding=True)
    if target.kind in ("member", "index") or (target.kind, target.text) == ("unary", "*"):
        _store(tracer, target, value, frame)
        return
    if value.kind in ("type", "empty"):
        value = variable(tracer.distinct(value), target.text)
    declares = node.text == "let" or not tracer.framework.HAS_DECLARATIONS
    is_field = not declares and re.fullmatch(tracer.framework.FIELDS, target.text)
    if is_field and isinstance(value, Closure):
        recorder.step(opened(tracer, value, "field"))  # Whoever reads the field may call it.
    bind(tracer, target, value, frame, declares)


def _on_count(tracer: Tracer, node: Node, frame: Frame) -> None:
    """`n++` and `n--`."""
    operator = f"{node.text[:1]}="
    _on_assign(tracer, Node("assign", operator, [node.target, literal(1)], node.line), frame)


def _store(tracer: Tracer, target: Node, value: Node, frame: Frame) -> None:
    """An assignment to a field, to an item or through a pointer."""
    owner = tracer.value(target.owner, frame)
    if owner is SELF and target.kind == "member":
        assign(tracer, f"self {target.text}", value, tracer.home)
        return
    root = target
    while root.kind in ("member", "index"):
        root = root.owner
    tracer.touch(tracer.value(root, frame) if root.kind == "name" else owner)
    keys = [tracer.value(each, frame) for each in target.children[1:]]
    parts = [opened(tracer, owner, "store"), *keys]
    slot = Node(target.kind, tracer.renamed(target.text), parts, target.line)
    is_stand_in = value.kind == "closure" or re.search(r"(?i)mock|stub|\.fn\b", dotted(value))
    stored = Node("assign", "=", [slot, opened(tracer, value, slot.key)], target.line)
    step = tracer.recorder.step(stored)
    if target.text in _ANSWERS:
        tracer.trace.mocks.setdefault(dotted(slot.owner), step)
    elif is_stand_in:
        tracer.trace.mocks.setdefault(dotted(slot), step)


def _on_delete(tracer: Tracer, node: Node, frame: Frame) -> None:
    tracer.recorder.step(node.having(tracer.value(each, frame) for each in node.children))


def _on_assert(tracer: Tracer, node: Node, frame: Frame) -> None:
    condition = tracer.value(node.condition, frame)
    tracer.recorder.written = node
    if node.condition.kind in ("constant", "number") and truth(condition) is False:
        tracer.recorder.fail()
    else:
        tracer.recorder.check(condition)


def _on_return(tracer: Tracer, node: Node, frame: Frame) -> str:
    value = tracer.value(node.value, frame) if node.children else EMPTY
    place = tracer.recorder.place
    if place.is_unreachable:
        return "return"
    tracer.recorder.returns.append(place)
    guards, earlier = place.guards[frame.guards :], frame.result or EMPTY
    if value is EMPTY:
        frame.result = earlier
    elif earlier is EMPTY and not guards:
        frame.result = value
    elif _is_the_only_result(value, earlier) and all(each.kind == "unless" for each in guards):
        frame.result = value  # The helper gives it whichever way it goes.
    else:
        choice = [pair(*guards), opened(tracer, value, "return"), earlier]
        frame.result = Node("ternary", "", choice)
    return "return"


def _is_the_only_result(value: Node, earlier: Node) -> bool:
    return (
        earlier.kind == "ternary" and earlier.otherwise is EMPTY and earlier.then.key == value.key
    )


def _on_raise(tracer: Tracer, node: Node, frame: Frame) -> str:
    recorder = tracer.recorder
    value = tracer.value(node.value, frame) if node.children else EMPTY
    recorder.written = node
    meaning = tracer.framework.meaning(value) if value.kind in ("name", "member") else None
    # What is raised may be a call that has had its effect, as `raise SkipTest()` is.
    is_obeyed = bool(node.children) and value is EMPTY
    is_in_test = not (recorder.place.is_callback or recorder.place.depth)
    is_failure = is_in_test or recorder.place.sought
    if meaning is not None and meaning.kind == "skip":
        recorder.skip(meaning)
    elif "AssertionError" in dotted(value) or (is_failure and not is_obeyed):
        recorder.fail()
    elif not is_obeyed:
        recorder.step(Node("raise", "", [value], node.line))
    return "fail"


def _on_break(tracer: Tracer, node: Node, frame: Frame) -> str:
    if tracer.recorder.place.is_repeated:
        tracer.recorder.step(Node(node.kind, "", (), node.line))
    return node.kind


_FOLLOWERS: dict[str, Callable[[Tracer, Node, Frame], str | None]] = {
    **dict.fromkeys(("block", "several"), Tracer.run),
    **dict.fromkeys(("function", "class"), _on_definition),
    **dict.fromkeys(("global", "nonlocal"), _on_global),
    **dict.fromkeys(("ternary", "and", "or"), _on_choice),
    **dict.fromkeys(("update_expression", "inc_statement", "dec_statement"), _on_count),
    **dict.fromkeys(("break", "continue"), _on_break),
    "import": _on_import,
    "type": _on_type,
    "assign": _on_assign,
    "delete": _on_delete,
    "assert": _on_assert,
    "return": _on_return,
    "raise": _on_raise,
    "if": branches.on_if,
    "switch": branches.on_switch,
    "with": branches.on_with,
    "try": branches.on_try,
    "for": loops.on_for,
    "while": loops.on_while,
}
