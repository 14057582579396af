"""Follows a call: into a helper, to what it means to the runner, or out to the code."""

from __future__ import annotations

import re

from gate.languages.model import FAIL, claim
from gate.review.tracing.functions import (
    inline,
    opened,
    overload_for,
    run_subtest,
    takes_self,
    target_of,
)
from gate.review.tracing.loops import loop
from gate.review.tracing.names import look_up
from gate.review.tracing.recorder import catches_failures
from gate.review.tracing.state import Closure, as_function
from gate.syntax.node import EMPTY, Node, arguments, dotted, is_same, last_name, words
from gate.syntax.values import built_in, parts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.review.tracing.state import Frame, Tracer

# These look at a function without calling it, or at a list without changing it.
_ONLY_LOOKS = r"callable|isinstance|type|hasattr|len|inspect\.\w+|functools\.wraps"
_LATER = ("setTimeout", "setImmediate", "nextTick", "queueMicrotask")
# Where a function is an object, one of these methods runs it.
_INVOKES = ("call", "invoke", "Invoke", "run", "execute", "get", "apply", "accept", "test")
_SIGNALS = r"(?i)\w*(?:done|resolve|end|finish|next|callback|cb)"
_ASSERTS = r"(?i)_*(?:assert|expect|(?:co)?verify|check|require|ensure|validate)"


def follow_call(tracer: Tracer, node: Node, frame: Frame, is_kept: bool = False) -> Node:
    """`is_kept` says that nothing awaits or enters the result, so no coroutine starts."""
    trace, recorder = tracer.trace, tracer.recorder
    first, steps = len(trace.assertions), len(trace.steps)
    callee = _callee_of(tracer, node, frame)
    given = _arguments(tracer, node, callee, frame)
    call = tracer.simplest(Node("call", node.text, [callee, *given], node.line))
    if call.kind != "call":
        return call
    if len(trace.steps) > steps and tracer.framework.meaning(call) is FAIL:
        del trace.steps[steps:]  # They only word the message of a failure.
    if helper := as_function(callee):
        if is_kept and tracer.framework.is_lazy(helper.node):
            return call
        result = _of_helper(tracer, helper, call, is_statement=recorder.written is node)
    else:
        result = _of_own_method(tracer, call) or built_in(call)
    if result is not None:
        return result
    callback = as_function(given[0]) if given else None
    if callee.text in ("forEach", "ForEach") and callee.children and callback:
        _for_each(tracer, callee.owner, callback)
        return EMPTY
    if callee.text == "catch" and callback and _does_nothing(callback.node):
        recorder.disarm("swallowed", first)
    written = recorder.written
    is_unused = written is node or (written.kind == "assign" and written.target.text in ("_", ""))
    result = _of_outside(tracer, call)
    if callee.text in ("catch_unwind", "runCatching") and is_unused:
        recorder.disarm("swallowed", first)
    return result


def _callee_of(tracer: Tracer, call: Node, frame: Frame) -> Node:
    written = call.callee
    if written.kind == "name":
        callee = look_up(tracer, written.text, frame, written.line)
    else:
        callee = tracer.value(written, frame)
    is_invoked = callee.kind == "member" and callee.text in _INVOKES and as_function(callee.owner)
    if is_invoked and tracer.framework.HAS_IMPLICIT_SELF:
        return callee.owner
    if not (helper := as_function(callee)):
        return callee
    helper = overload_for(tracer, helper, len(arguments(call)))
    is_abstract = tracer.framework.HAS_IMPLICIT_SELF and not helper.node.body.line
    return Node("name", helper.text, (), written.line) if is_abstract and helper.text else helper


def _arguments(tracer: Tracer, call: Node, callee: Node, frame: Frame) -> list[Node]:
    given = [tracer.value(each, frame) for each in call.args]
    if [each.kind for each in call.args] == ["call", "call"] and is_same(*call.args):
        given = [given[0], given[0]]
    only = {} if isinstance(callee, Closure) else tracer.files.unshared_parameters(callee.text)
    kept = []
    for at, each in enumerate(given):
        # A call has to follow its function's new signature, so that much is no change.
        is_forced = each.text in only.values() if each.kind == "keyword" else at in only
        if is_forced:
            tracer.trace.forced.update(part.key for part in parts(each))
        else:
            kept.append(each)
    return kept


def _of_helper(tracer: Tracer, helper: Closure, call: Node, is_statement: bool) -> Node | None:
    recorder = tracer.recorder
    guards = recorder.place.guards
    is_async = any(each.text == "async" for each in helper.node.marks)
    if is_async and is_statement and not recorder.place.is_callback:
        recorder.place = recorder.place.only_if(Node("name", "it is waited for"))
    if types := [each for each in call.args if each.kind == "type"]:
        recorder.step(Node("list", "", types, call.line))  # They are not followed into the helper.
    result = inline(tracer, helper, call.args, is_statement)
    recorder.place = recorder.place.but(guards=guards)
    return result


def _of_own_method(tracer: Tracer, call: Node) -> Node | None:
    """Follow a method of a class of the tests, if it may hold an assertion."""
    made = call.callee.owner if call.callee.kind == "member" else EMPTY
    kind = made.callee if made.kind == "call" else made
    if not isinstance(kind, Closure) or kind.node.kind != "class":
        return None
    for each in kind.node.body.children:
        if each.kind == "function" and each.text == call.callee.text and _may_assert(each):
            given = [made, *call.args] if takes_self(each) else call.args
            return inline(tracer, Closure(each, kind.frame), given)
    return None


def _may_assert(function: Node) -> bool:
    return any(re.match(_ASSERTS, word) for word in (function.text, *words(function.body)))


def _does_nothing(function: Node) -> bool:
    return all(
        each.kind == "return" and (not each.children or each.value.kind != "call")
        for each in function.body.children
    )


def _for_each(tracer: Tracer, rows: Node, function: Closure) -> None:
    parameters = function.node.parameters
    frame = function.frame.inner(len(tracer.recorder.place.guards))
    body = Node("block", "callback", function.node.body.children)
    loop(tracer, target_of(parameters[0]) if parameters else EMPTY, rows, body, frame)


def _of_outside(tracer: Tracer, call: Node) -> Node:
    """A call to the runner, to a library or to the code under test."""
    meaning = tracer.framework.meaning(call)
    if meaning is not None and meaning.kind in ("subtest", "noise", "fail", "skip", "step"):
        obey(tracer, meaning, call)
        return EMPTY
    earlier = len(tracer.trace.assertions)
    only_looks = re.fullmatch(_ONLY_LOOKS, dotted(call))
    if not only_looks and (with_callbacks := _with_callbacks_followed(tracer, call)):
        call, meaning = with_callbacks, tracer.framework.meaning(with_callbacks)
    if meaning and meaning.text == "raises" and catches_failures(meaning.types):
        # The error that is expected may be the failure of an assertion in the callback.
        tracer.recorder.make_conditional(Node("name", "no error is expected"), earlier)
    meaning = meaning or _as_unknown_assertion(tracer, call)
    if meaning is not None:
        obey(tracer, meaning, call)
        if meaning.kind == "chain":
            return meaning.last
        if meaning.kind == "foretells":
            return EMPTY
        if meaning.kind == "expects":
            return Node("outcome", "", [meaning.subject], call.line)
        if meaning.kind == "assert":
            condition = meaning.condition
            first = condition.first if condition.kind == "and" else condition
            return Node("outcome", "", first.children[:1], call.line)
    elif not only_looks:
        if call.callee.kind == "member":
            tracer.touch(call.callee.owner)
        for each in call.args:
            tracer.touch(each)
    tracer.trace.calls.setdefault(call.key, call)
    return call


def _with_callbacks_followed(tracer: Tracer, call: Node) -> Node | None:
    """None if the call is given no function."""
    recorder = tracer.recorder
    place = recorder.place
    if _is_never_waited_for(tracer, call.callee.text):
        recorder.place = place.only_if(Node("name", f"{call.callee.text} is waited for"))
    elif call.callee.text == "ifPresent":
        recorder.place = place.only_if(Node("name", "it is present"))
    context = hash(tuple(each.key for each in call.children))
    children = tuple(opened(tracer, each, context) for each in call.children)
    # A function may be asked for a claim about itself, as in `act.Should().Throw()`.
    callee = call.callee
    if callee.kind == "member" and as_function(callee.owner) and tracer.framework.HAS_IMPLICIT_SELF:
        children = (callee.having([opened(tracer, callee.owner, context)]), *children[1:])
    recorder.place = place
    return call.having(children) if children != call.children else None


def _is_never_waited_for(tracer: Tracer, name: str) -> bool:
    """Whether the callback of a function of this name may run only after the test has passed."""
    written = tracer.recorder.written
    ends_statement = written.kind == "call" and written.callee.text in ("then", "catch")
    is_dangling = name == "then" and ends_statement and not tracer.recorder.place.is_callback
    if name not in _LATER and not is_dangling:
        return False
    return not any(re.fullmatch(_SIGNALS, word) for word in words(written))


def _as_unknown_assertion(tracer: Tracer, call: Node) -> Node | None:
    """A statement such as `check_total(t, cart)` calls a helper that gate cannot see."""
    name, written = last_name(call), tracer.recorder.written
    written = written.operand if written.kind == "await" else written
    if written.kind != "call" or written.callee.text != call.callee.text:
        return None
    if not re.match(_ASSERTS, name) or dotted(call) == "expect":
        return None
    is_inherited = tracer.framework.HAS_IMPLICIT_SELF and written.callee.kind == "name"
    is_helper = (
        call.callee.text.lower().lstrip("_").startswith(("assert", "expect"))
        or any(each.text == "t" for each in call.args[:1])
        or dotted(call).startswith("self.")
        or (is_inherited and re.match(rf"{_ASSERTS}(?-i:(?![a-z]))", name))
        or tracer.framework.is_own_method(call.callee.text, tracer.test.path, tracer.files)
    )
    if not is_helper:
        return None
    subject, *others = [each for each in arguments(call) if each.text != "t"] or [call.callee]
    named = [each for each in call.args if each.kind in ("keyword", "type")]
    return claim(f"passes {name}", subject, Node("list", "tuple", [*others, *named]))


def obey(tracer: Tracer, meaning: Node, call: Node) -> None:
    """Act on what a framework says that a call or a mark means."""
    recorder = tracer.recorder
    if meaning.kind == "assert":
        recorder.check(meaning.condition)
    elif meaning.kind == "fail":
        recorder.fail()
    elif meaning.kind == "skip":
        recorder.skip(meaning)
    elif meaning.kind == "mock":
        name = ".".join(map(tracer.renamed, meaning.text.split(".")))
        tracer.trace.mocks.setdefault(name, recorder.step(meaning if meaning.children else call))
    elif meaning.kind == "expects":
        recorder.expect(meaning.subject, meaning)
    elif meaning.kind == "foretells":
        recorder.foretell(meaning.value)
    elif meaning.kind == "fixtures":
        tracer.requested += [each.text for each in meaning.children]
    elif meaning.kind == "step":
        recorder.step(meaning.value)
    elif meaning.kind == "subtest":
        run_subtest(tracer, meaning)
    elif meaning.kind == "chain":
        for each in meaning.children[:-1]:
            obey(tracer, each, call)
