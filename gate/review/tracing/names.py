"""Finds what a name stands for: a variable, a helper, or something outside the tests."""

from __future__ import annotations

import re

from gate.languages.model import target_names
from gate.review.tracing.recorder import Place
from gate.review.tracing.state import Closure, namespace, variable
from gate.syntax.node import EMPTY, Node, is_plain_table, list_of
from gate.syntax.values import ZERO, element, items, literal, pair

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.review.tracing.state import Frame, Tracer

_TESTERS = ("t", "expect")  # A runner or a helper may pass these inside another object.
_SYSTEM_FLAG = r"(?i)_?(?:is_|on_)?(?:win|windows|win32|mac|macos|osx|darwin|linux)"
_PLAIN = ("number", "string", "constant", "empty", "type", "list", "table")


def frame_with(tracer: Tracer, name: str, frame: Frame) -> Frame | None:
    """The frame in which the name has a value, after reading its definitions if need be."""
    each: Frame | None = frame
    is_late = tracer.framework.HAS_IMPLICIT_SELF
    while each:
        if is_late and not each.is_call and each.scope in tracer.test.scope.chain:
            each, is_late = tracer.home, False  # A member is looked for from the test outwards.
        if not each.is_call and name in each.scope.definitions:
            _define(tracer, name, each)
        if name in each.values:
            return each
        each = each.parent
    for scope in tracer.framework.shared_scopes(name, frame.scope.path, tracer.files):
        if name in scope.definitions:
            tracer.trace.is_in_one_file = False
            shared = tracer.frame_of(scope)
            _define(tracer, name, shared)
            return shared if name in shared.values else None
    return None


def _define(tracer: Tracer, name: str, frame: Frame) -> None:
    pending = [each for each in frame.scope.definitions[name] if id(each) not in frame.done]
    if not pending:
        return
    recorder = tracer.recorder
    place, written = recorder.place, recorder.written
    recorder.place = Place().but(depth=place.depth + 1)
    for statement in pending:
        frame.done.add(id(statement))
        tracer.trace.used.add(id(statement))
        if statement.kind == "function" and " " in name:
            frame.values[name] = Closure(statement, frame)  # a fixture or a method
        else:
            tracer.execute(statement, frame)
    recorder.place, recorder.written = place, written


def look_up(tracer: Tracer, name: str, frame: Frame, line: int = 0) -> Node:
    found = frame_with(tracer, name, frame)
    if found is None:
        return tracer.files.constant(name, line) or _outside(tracer, name, "", line)
    value = found.values[name]
    if value.kind == "import":
        value = found.values[name] = _imported(tracer, value, found.scope.path)
    elif isinstance(value, Closure):
        tracer.trace.own_names.add(name)
    return tracer.as_it_is_now(value)


def _outside(tracer: Tracer, name: str, module: str, line: int) -> Node:
    name = tracer.renamed(name)
    if module or name not in tracer.trace.origins:
        tracer.trace.origins[name] = module
    return Node("name", name, (), line)


def _imported(tracer: Tracer, node: Node, path: str) -> Node:
    framework = tracer.framework
    module = framework.module_of(node, path)
    helpers = tracer.files.helper(framework.files_of(node, path))
    if helpers:
        tracer.trace.is_in_one_file = False
        name = node.member or "default"
        classes = (each for each in helpers.scopes if each.owner)
        home = next((e for e in (helpers.scope, *classes) if name in e.definitions), None)
        if home and helpers.path != path:
            tracer.trace.own_names.add(node.text)
            return look_up(tracer, name, tracer.frame_of(home))
    if node.member:
        name = _outside(tracer, node.member, module, node.line).text
        found = _of_module(tracer, module, name, node.line)
        if re.fullmatch(_SYSTEM_FLAG, node.member) and (question := _flag(tracer, node, path)):
            found.key = question.key
        return found
    name = framework.name_of(node)
    whole = _outside(tracer, name, name if module.startswith(f"{name}.") else module, node.line)
    if helpers:
        return namespace(whole.text, tracer.frame_of(helpers.scope))
    return Node("module", whole.text, (), node.line) if framework.HAS_MODULES else whole


def _flag(tracer: Tracer, imported: Node, path: str) -> Node | None:
    """The question that the code answers once, in a flag such as `WINDOWS`."""
    names = tracer.framework.files_of(imported, path)
    paths = (top + name for name in names for top in ("", "src/"))
    source = next(filter(None, map(tracer.files.source, paths)), None)
    found = source.scope.definitions.get(imported.member, []) if source else []
    if [each.kind for each in found] != ["assign"]:
        return None
    written = found[0].value
    question = tracer.framework.respelt(written.having(written.children))
    return question if question.key != written.key else None


def _of_module(tracer: Tracer, module: str, name: str, line: int) -> Node:
    """`calc.add` is the same thing as an `add` that is imported from `calc`."""
    if value := tracer.files.constant(name, line):
        return value
    found = Node("member", name, [Node("name", module)], line)
    found.key = Node("name", name).key
    return found


def bind(tracer: Tracer, target: Node, value: Node, frame: Frame, declares: bool = True) -> None:
    """Give each name in a pattern its part of the value."""
    if target.kind == "name":
        assign(tracer, target.text, value, frame, declares)
    elif target.kind == "list":
        known = items(value)
        if known is None or len(known) != len(target.children):
            places = map(literal, range(len(target.children)))
            known = [Node("index", "", [value, place], value.line) for place in places]
        for each, part in zip(target.children, known, strict=True):
            bind(tracer, each, part, frame, declares)
    elif is_plain_table(target):
        for each in target.children:
            part = field(tracer, value, each.label.text, each.line)
            bind(tracer, each.value, part, frame, declares)
    elif target.kind == "unary":
        bind(tracer, target.operand, value, frame, declares)
    else:
        # The pattern's own literals count, as a default value does, but not its names.
        shape = list_of(each for each in target.children if each.kind != "name")
        for at, name in enumerate(target_names(target)):
            part = Node("index", "", [value, pair(literal(at), shape)])
            assign(tracer, name, part, frame, declares)


def assign(tracer: Tracer, name: str, value: Node, frame: Frame, declares: bool = True) -> None:
    place = tracer.recorder.place
    is_outer = not declares or name in frame.outer_names
    home = _home_of(tracer, name, frame) if is_outer else frame
    is_foreign = home is tracer.home or home.scope.path != frame.scope.path
    if not declares and is_foreign and value.kind != "call":
        # Whoever declares the field may read it, where the trace does not lead.
        tracer.recorder.step(Node("assign", "=", [EMPTY, value], value.line))
    if name in home.values:
        if place.is_unreachable:
            return
        is_unsure = place.is_repeated or len(place.guards) > home.guards
        if is_unsure and (is_outer or not tracer.framework.HAS_DECLARATIONS):
            if value.kind != "call":
                tracer.recorder.step(Node("assign", "=", [home.values[name], value], value.line))
            if value.kind in _PLAIN:
                value = variable(tracer.distinct(value), name)
    home.values[name] = value


def _home_of(tracer: Tracer, name: str, frame: Frame) -> Frame:
    """The frame that holds a variable which is given a value, and not declared."""
    is_field = re.fullmatch(tracer.framework.FIELDS, name)
    if is_field or not tracer.framework.HAS_IMPLICIT_SELF:
        return frame_with(tracer, name, frame) or (tracer.home if is_field else frame)
    # A local variable hides a method of its name.
    each: Frame | None = frame
    while each and each.is_call and name not in each.values:
        each = each.parent
    return each if each and each.is_call else frame


def field(tracer: Tracer, owner: Node, name: str, line: int) -> Node:
    name = tracer.renamed(name)
    if name in _TESTERS and (owner.kind == "given" or owner.text == "t"):
        return Node("name", name, (), line)
    if owner.kind == "module":
        name = tracer.framework.NEW_NAMES.get((owner.text, name), name)
        _outside(tracer, name, tracer.trace.origins.get(owner.text, ""), line)
        return _of_module(tracer, owner.text, name, line)
    if isinstance(owner, Closure) and owner.node.kind == "module":
        if name in owner.frame.scope.definitions:
            return look_up(tracer, name, owner.frame)
        owner = Node("name", owner.text)
    if owner.kind == "table":
        if found := element(owner, literal(name)):
            return tracer.as_it_is_now(found)
        if tracer.framework.HAS_ZERO_VALUES and not owner.text and name[:1].islower():
            return ZERO
    return Node("member", name, [owner], line)
