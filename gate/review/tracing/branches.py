"""Follows the statements that choose between blocks, or that catch what a block raises."""

from __future__ import annotations

from gate.languages.model import FAIL, Assertion
from gate.review.tracing.names import bind
from gate.review.tracing.recorder import catches_failures
from gate.review.tracing.state import LEAVES
from gate.syntax.node import EMPTY, Node, block_of, opposite, walk, words
from gate.syntax.values import TRUE, truth

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.review.tracing.state import Frame, Tracer

# A handler that uses one of these hands the error to the runner, or to the test's own thread.
_REPORTS = {"done", "reject", "next", "set", "add", "completeExceptionally", "SetException"}


def on_if(tracer: Tracer, node: Node, frame: Frame) -> str:
    recorder = tracer.recorder
    condition = tracer.value(node.condition, frame)
    known = truth(node.condition if recorder.place.is_repeated else condition)
    taken, other = (node.then, node.otherwise) if known else (node.otherwise, node.then)
    if known is None or _fails(tracer, taken):
        return _either_branch(tracer, node, condition, frame)
    place = recorder.place
    recorder.place = place.but(disarmed="unreachable")
    tracer.run(other, frame)
    recorder.place = place
    return tracer.run(taken, frame)


def _either_branch(tracer: Tracer, node: Node, condition: Node, frame: Frame) -> str:
    recorder = tracer.recorder
    place, skips = recorder.place, recorder.place.skips
    negation = condition.operand if condition.kind == "not" else opposite(condition)
    branches = ((condition, node.then), (negation, node.otherwise))
    failing = [block for _, block in branches if _fails(tracer, block)]
    leaving: list[tuple[Node, str]] = []
    for side, block in branches:
        guard = Node("when", "", [side], node.line)
        recorder.branches[guard] = node
        # If the other branch fails the test, a test that passes has taken this one.
        is_sure = failing and block not in failing
        recorder.place = place if is_sure else place.only_if(guard)
        ending = tracer.run(block, frame)
        skips += recorder.place.skips[len(place.skips) :]
        if ending in LEAVES and block not in failing:
            leaving.append((side, ending))
    recorder.place = place.but(skips=skips)
    if not leaving:
        return ""
    side, ending = leaving[0]
    if len(leaving) == len(branches):
        return ending
    recorder.place = recorder.place.only_if(Node("unless", "", [side], node.line))
    return ""


def _fails(tracer: Tracer, block: Node) -> bool:
    return any(
        (each.kind == "raise" and not tracer.recorder.place.is_callback)
        or (each.kind == "assert" and truth(each.condition) is False)
        or (each.kind == "call" and tracer.framework.meaning(each) is FAIL)
        for each in block.children
    )


def on_switch(tracer: Tracer, node: Node, frame: Frame) -> str:
    """A switch is followed as the chain of `if` statements that it stands for."""
    subject, *cases = node.children
    chain = Node("block")
    for case in reversed(cases):
        if case.kind == "case":
            body = case.body.having(each for each in case.body.children if each.kind != "break")
            chain = block_of([Node("if", "", [_matches(subject, case), body, chain], case.line)])
    return tracer.run(chain, frame)


def _matches(subject: Node, case: Node) -> Node:
    tests = [each for each in case.patterns.children if each.text != "_"]
    if subject is not EMPTY:
        tests = [Node("compare", "==", [subject, each]) for each in tests]
    if len(tests) > 1:
        return Node("or", "", tests)
    return tests[0] if tests else TRUE


def on_with(tracer: Tracer, node: Node, frame: Frame) -> str:
    recorder = tracer.recorder
    expectations, swallows = [], False
    for each in node.contexts.children:
        value = tracer.value(each.value if each.kind == "assign" else each, frame)
        recorder.written = each
        meaning = tracer.framework.context_meaning(value)
        kind = meaning.kind if meaning else ""
        if meaning and kind == "expects":
            expectations.append(meaning)
        if meaning and (kind == "suppresses" or meaning.text == "raises"):
            swallows |= catches_failures(meaning.types)
        if value is not EMPTY and kind in ("", "suppresses"):
            recorder.step(value)
        if each.kind == "assign":
            bind(tracer, each.target, Node("given", "error") if expectations else value, frame)
    first, steps = len(tracer.trace.assertions), len(tracer.trace.steps)
    line = recorder.line
    ending = tracer.run(node.body, frame)
    if swallows:
        recorder.disarm("swallowed", first)
    recorder.line, recorder.written = line, node
    for each in expectations:
        recorder.expect(recorder.last_step(steps), each)
    return ending


def on_try(tracer: Tracer, node: Node, frame: Frame) -> str:
    recorder = tracer.recorder
    body, *handlers, afterwards = node.children
    first, steps = len(tracer.trace.assertions), len(tracer.trace.steps)
    ending = tracer.run(body, frame)
    subject, end = recorder.last_step(steps), len(tracer.trace.assertions)
    must_raise = _fails(tracer, body) or _fails(tracer, afterwards)
    for each in handlers:
        place = recorder.place
        types = tracer.value(each.types, frame)
        raises = any(inner.kind == "raise" for inner in walk(each.body, ("function",)))
        passes_on = raises or _fails(tracer, each.body)
        if must_raise and not passes_on:
            recorder.written = each
            recorder.record(Assertion(subject, "raises", types))
        elif not passes_on and not words(each.body) & _REPORTS:
            if types.text == "Exception" and tracer.framework.FAILURES_ARE_NO_EXCEPTIONS:
                recorder.make_conditional(Node("name", "nothing is thrown"), first)
            elif catches_failures(types):
                recorder.disarm("swallowed", first, end)
            recorder.step(Node("catch", "", [types], each.line))
        if not must_raise:
            recorder.place = place.only_if(Node("unless", "", [Node("name", "nothing is raised")]))
        bind(tracer, each.bound, Node("given", "error"), frame)
        tracer.run(each.body, frame)
        recorder.return_to(place)
    if not handlers and any(each.kind in LEAVES for each in afterwards.children):
        recorder.disarm("swallowed", first)
    return tracer.run(afterwards, frame) or ("" if handlers else ending)
