"""Follows the tests' own functions: a helper that is called, and a callback that is handed on."""

from __future__ import annotations

from gate.review.tracing.names import bind
from gate.review.tracing.state import HOLDERS, SELF, Closure, as_function
from gate.syntax.node import EMPTY, Node, list_of
from gate.syntax.results import with_result
from gate.syntax.values import folded, literal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from gate.review.tracing.state import Frame, Tracer

_DEEPEST = 8


def inline(
    tracer: Tracer, function: Closure, given: Sequence[Node], is_statement: bool = False
) -> Node | None:
    """Follow a call to a helper. None if the helpers call each other too deeply."""
    recorder = tracer.recorder
    place, written = recorder.place, recorder.written
    if place.depth >= _DEEPEST or function.node in tracer.active:
        return None
    frame = enter(tracer, function, given)
    tracer.active.append(function.node)
    recorder.place = place.but(depth=place.depth + 1)
    outer, tracer.produced = tracer.produced, []
    tracer.run(function.node.body if is_statement else with_result(function.node.body), frame)
    produced, tracer.produced = tracer.produced, outer
    tracer.active.pop()
    recorder.return_to(place)
    recorder.written = written
    return folded(list_of(produced, function.line)) if produced else frame.result or EMPTY


def overload_for(tracer: Tracer, function: Closure, count: int) -> Closure:
    """The first method of this name that takes so many arguments. The tree has no types."""
    frame = function.frame
    namesakes = [] if frame.is_call else frame.scope.definitions.get(function.text, [])
    for each in namesakes if tracer.framework.HAS_IMPLICIT_SELF else ():
        if each.kind == "function" and each not in tracer.active and _takes(each, count):
            return Closure(each, frame)
    return function


def _takes(function: Node, count: int) -> bool:
    parameters = function.parameters
    has_rest = any(each.text.startswith("*") for each in parameters)
    needed = sum(not default_of(each) for each in parameters) - has_rest
    return needed <= count and (has_rest or count <= len(parameters))


def enter(tracer: Tracer, function: Closure, given: Sequence[Node]) -> Frame:
    """A new frame, in which each parameter has its argument."""
    frame = function.frame.inner(len(tracer.recorder.place.guards))
    named = {each.text: each.value for each in given if each.kind == "keyword"}
    rest = [each for each in given if each.kind not in ("keyword", "type")]
    if takes_self(function.node) and is_method(function):
        rest.insert(0, SELF)
    parameters = function.node.parameters
    names = {each.text for each in parameters}
    # Keywords that no parameter takes are one table, for a parameter such as `options`.
    if named.keys() - names and not any(name.startswith("**") for name in names):
        rest.append(_table_of({name: named[name] for name in named if name not in names}))
    for each in parameters:
        target = target_of(each)
        is_last = each is parameters[-1]
        if each.text.startswith("**"):
            value = _table_of(named)
        elif each.text.startswith("*") or target.kind == "rest_pattern":
            value, rest = Node("list", "tuple", rest), []
            target = target.first if target.children else target
        elif is_last and len(rest) > 1 and tracer.framework.HAS_ZERO_VALUES:
            value, rest = Node("list", "tuple", rest), []
        elif each.text in named:
            value = named.pop(each.text)
        elif rest:
            value = rest.pop(0)
        elif default := default_of(each):
            value = tracer.value(default, frame)
        else:
            value = Node("constant", "undefined")
        bind(tracer, target, value, frame)
    return frame


def _table_of(named: Mapping[str, Node]) -> Node:
    return Node("table", "", (Node("pair", "", [literal(e), named[e]]) for e in named))


def target_of(parameter: Node) -> Node:
    return Node("name", parameter.text.lstrip("*")) if parameter.text else parameter.first


def default_of(parameter: Node) -> Node | None:
    """A parameter with no name has its pattern first."""
    return parameter.last if len(parameter.children) > (0 if parameter.text else 1) else None


def takes_self(function: Node) -> bool:
    return any(each.text in ("self", "cls") for each in function.parameters[:1])


def is_method(function: Closure) -> bool:
    return function.node in function.frame.scope.definitions.get(f"self {function.text}", ())


def run_subtest(tracer: Tracer, subtest: Node) -> None:
    recorder = tracer.recorder
    body, *skips = subtest.children
    place, written = recorder.place, recorder.written
    recorder.place = place.but(case=recorder.next_case())
    for each in skips:
        recorder.skip(each)
    function = as_function(body)
    if function and function.node not in tracer.active:
        tracer.active.append(function.node)
        testers = [Node("name", "t")] * len(function.node.parameters)
        frame = enter(tracer, function, testers)
        tracer.run(function.node.body, frame)
        tracer.active.pop()
    else:
        recorder.step(body)
    recorder.place, recorder.written = place, written


def opened(tracer: Tracer, value: Node, context: object) -> Node:
    """Follow each function in a value, since whatever receives the value may call them."""
    if isinstance(value, Closure):
        if value.opened is None:
            value.opened = Node("function", "", (), value.line)  # It may hand on itself.
            value.opened = _callback(tracer, value, context)
        if value.node.kind != "class":
            return value.opened
        value.key = value.opened.key
    elif value.kind in HOLDERS and value.children:
        tracer.spend()
        children = tuple(opened(tracer, each, context) for each in value.children)
        if children != value.children:
            return folded(value.having(children))
    return value


def step_of_result(tracer: Tracer, frame: Frame, context: object, line: int) -> None:
    """What a test or a callback returns is a part of what it does."""
    if frame.result is not None and frame.result.kind not in ("empty", "outcome"):
        tracer.recorder.step(Node("return", "", [opened(tracer, frame.result, context)], line))


def _callback(tracer: Tracer, closure: Closure, context: object) -> Node:
    recorder, node = tracer.recorder, closure.node
    place, written = recorder.place, recorder.written
    if node.kind == "module":
        return Node("name", node.text)
    if place.depth >= _DEEPEST or node in tracer.active:
        return node
    first = len(tracer.trace.steps)
    depth = place.depth if closure.frame.is_call else place.depth + 1
    recorder.place = place.but(is_repeated=True, is_callback=True, depth=depth)
    tracer.active.append(node)
    heading = [tracer.value(each, closure.frame) for each in node.marks if each.text != "async"]
    given: list[Node] = []
    if node.kind == "class":
        heading += _members(tracer, closure)
    else:
        given = [
            _unknown(each, (context, at), node.line) for at, each in enumerate(node.parameters)
        ]
        frame = enter(tracer, closure, given)
        defaults = (default_of(each) for each in node.parameters if each.text)
        heading += [tracer.value(default, frame) for default in defaults if default]
        tracer.run(node.body, frame)
        step_of_result(tracer, frame, context, node.line)
    tracer.active.pop()
    recorder.place, recorder.written = place, written
    steps = tracer.trace.steps[first:]
    done = [each.value for each in [e for e in steps if not e.is_binding] or steps[-1:]]
    if node.kind == "function" and not heading and (other := _only_passes_on_to(done, given)):
        del tracer.trace.steps[first:]
        return other
    return Node("function", "", [*heading, *done], node.line)


def _unknown(parameter: Node, identity: object, line: int) -> Node:
    """The value that somebody else gives to a callback, which is the same under any name."""
    found = Node("given", parameter.text, (), line)
    found.key = hash(identity)
    return found


def _members(tracer: Tracer, closure: Closure) -> list[Node]:
    recorder, frame = tracer.recorder, closure.frame.inner()
    found = [opened(tracer, tracer.value(closure.node.base_list, frame), "base")]
    place = recorder.place
    for each in closure.node.body.children:
        is_automatic = each.text.startswith("__") or (each.kind == "function" and each.marks)
        recorder.place = place.but(is_incidental=place.is_incidental or not is_automatic)
        name, value = (each.target.text, each.value) if each.kind == "assign" else (each.text, each)
        member = opened(tracer, tracer.value(value, frame), name)
        found.append(Node("pair", "", [literal(tracer.renamed(name)), member]))
    return found


def _only_passes_on_to(done: Sequence[Node], given: Sequence[Node]) -> Node | None:
    """The function that this one is under a new name, as `lambda v: int(v)` is `int`."""
    call = done[0].value if len(done) == 1 and done[0].kind == "return" else EMPTY
    is_named = call.kind == "call" and call.callee.kind == "name"
    return call.callee if is_named and given and call.args == tuple(given) else None
