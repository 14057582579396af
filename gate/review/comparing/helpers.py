"""Helpers, fixtures, constants and set-up code whose change no traced test has accounted for.

Tests in other files may use them, so each is compared as if it were a test of its own.
"""

from __future__ import annotations

import re

from gate.changes import EXPECTATION, TestChange
from gate.languages.framework import framework_of
from gate.languages.model import HEADING, Declared, Scope, bound_names
from gate.languages.roles import is_collected, stem_of
from gate.languages.table import language_of
from gate.review.comparing.differences import lead_between_statements, leads_between
from gate.review.comparing.pairs import pairs_by, unpaired
from gate.syntax.node import Node, block_of, call_of, function_of, is_literal, is_same, words
from gate.syntax.show import contrast, show

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gate.languages.model import SourceFile
    from gate.review.comparing.context import ChangeContext

    Found = TestChange | tuple[Declared, Declared]

_EXPECTED = r"(?i)expect|want|golden|answer"
_DECLARATIONS = ("__all__", "_")


def helper_pairs(context: ChangeContext) -> Iterator[Found]:
    """Ask once the tests are compared, since it leaves out what their traces have needed."""
    used = context.used_definitions()
    for source in context.old:
        successor = _successor(source, context)
        places = sorted(context.new, key=lambda each: each is not successor)
        for scope in source.scopes:
            homes = []
            if scope.definitions or scope.statements or not source.tests:
                homes = _scopes_like(scope, places)
            yield from _definitions(source, scope, homes, used, context)
            if homes or not source.tests:
                yield from _load_time(source, scope, homes, successor)
            if homes and not source.tests and framework_of(source.path).HAS_IMPLICIT_SELF:
                yield from _new_hooks(scope, homes[0])


def _successor(source: SourceFile, context: ChangeContext) -> SourceFile | None:
    """The same file as it is now, or else a new file of the same name."""
    same = [each for each in context.new if each.path == source.path]
    created = (each for each in context.new if context.changes.edits[each.path].is_new)
    namesakes = [each for each in created if stem_of(each.path) == stem_of(source.path)]
    return next(iter(same + namesakes), None)


def _scopes_like(scope: Scope, sources: Sequence[SourceFile]) -> list[Scope]:
    names = [each.name for each in scope.chain]
    scopes = (each for source in sources for each in source.scopes)
    return [other for other in scopes if [each.name for each in other.chain] == names]


def _definitions(
    source: SourceFile, scope: Scope, homes: Sequence[Scope], used: set[int], context: ChangeContext
) -> Iterator[Found]:
    changed, kept = set(), []
    twins = [e for e in _scopes_like(scope, [source]) if e is not scope] if homes else []
    for name, was in _helpers_of(source, scope):
        home, is_used = _home_of(name, was[-1], homes, twins), id(was[-1]) in used
        if home is None:
            if was[-1].kind != "import" and not is_used:
                yield from _removed(source, name, was[-1], context)
            continue
        now = home.definitions[name]
        if len(now) == len(was) and all(map(is_same, was, now)):
            kept.append((name, home))
            continue
        changed.add(name)
        if was[-1].kind == "import":
            is_replaced = name != "*" and len(was) > 1 and was[-1].key != now[-1].key
            if is_replaced and not source.tests:
                why = f"takes {name} from another module"
                yield _minor(TestChange("changed", "import", source.path, now[-1].line, why=why))
            continue
        is_accounted_for = is_used and (source.tests or _has_other_parameters(was[-1], now[-1]))
        if not is_accounted_for and not _is_only_used_otherwise(name, was, now):
            yield from _changed(name, scope, home)
        elif len(was) > 1:
            overloads = _overloads(name, scope, home)
            yield from ((old, new) for old, new in overloads if id(old.node) not in used)
    if changed and not source.tests:
        for name, home in kept:
            last = scope.definitions[name][-1]
            if last.kind == "function" and words(last) & changed:
                yield _as_test(name, scope), _as_test(name, home)


def _helpers_of(source: SourceFile, scope: Scope) -> Iterator[tuple[str, list[Node]]]:
    """The definitions that are neither tests nor groups of tests."""
    tests = {id(each.node) for each in source.tests}
    groups = {each.name for each in source.scopes}
    for name, nodes in scope.definitions.items():
        is_group = nodes[-1].kind == "class" and name in groups
        if id(nodes[-1]) not in tests and not is_group and name not in _DECLARATIONS:
            yield name, nodes


def _home_of(
    name: str, definition: Node, homes: Sequence[Scope], twins: Sequence[Scope]
) -> Scope | None:
    """`twins` are the old file's other groups of the same title, whose definitions are their own.

    A definition that has moved is not to be mistaken for the import that it leaves behind.
    """
    taken = [each.definitions[name][-1] for each in twins if name in each.definitions]
    for home in homes:
        found = home.definitions.get(name)
        if not found or (found[-1].kind == "import") != (definition.kind == "import"):
            continue
        if is_same(found[-1], definition) or not any(is_same(found[-1], e) for e in taken):
            return home
    return None


def _has_other_parameters(old: Node, new: Node) -> bool:
    return old.kind == new.kind == "function" and old.parameter_list.key != new.parameter_list.key


def _is_only_used_otherwise(name: str, was: Sequence[Node], now: Sequence[Node]) -> bool:
    """What is done to a variable at the top level is compared once, as a whole."""
    is_set_last = name in bound_names(was[-1]) or name in bound_names(now[-1])
    return is_same(was[0], now[0]) and was[-1].kind not in ("function", "class") and not is_set_last


def _removed(source: SourceFile, name: str, node: Node, context: ChangeContext) -> Iterator[Found]:
    """Removing a helper fails loudly if it is still needed, unless it ran of its own accord."""
    if context.changes.gone_among(words(node), source.path):
        return
    word = name.rpartition(" ")[2]
    is_automatic = any(each.text == word for scope in source.scopes for each in scope.before)
    # A class that has no test of its own may have inherited some.
    is_heir = name.startswith(HEADING) and node.body.children and word == stem_of(source.path)
    is_hook = word.startswith(("pytest_", "TestMain"))
    is_hook |= bool(is_heir and is_collected(source.path) and not source.tests)
    if is_automatic and not source.tests:
        before, nothing = _as_test(name, source.scope), function_of(block_of([]), node.line)
        yield before, before.but(node=nothing, scope=Scope(source.path))
    elif is_hook or _is_used_elsewhere(word, source, context):
        found = TestChange("changed", "helper", source.path, node.line, word, why="is removed")
        yield found if is_hook else _minor(found)


def _is_used_elsewhere(name: str, source: SourceFile, context: ChangeContext) -> bool:
    if source.tests:
        return False
    changes = context.changes
    paths = changes.old_tests("", language_of(source.path))
    texts = (changes.after.text(path) for path in paths if path not in changes.edits)
    return any(re.search(rf"\b{re.escape(name)}\b", text) for text in texts)


def _changed(name: str, old: Scope, new: Scope) -> Iterator[Found]:
    was, now = old.definitions[name][-1], new.definitions[name][-1]
    if was.kind == now.kind == "assign" and is_literal(was.value) and is_literal(now.value):
        before, after = contrast(show(was.value, 2000), show(now.value, 2000))
        kind = EXPECTATION if re.search(_EXPECTED, name) else "set-up"
        why = "has another value"
        found = TestChange("changed", kind, new.path, now.line, name, before, after, why)
        leads = (*leads_between(was.value, now.value), lead_between_statements(was, now))
        found = found.but(leads=leads)
        yield found if kind == EXPECTATION else _minor(found)
    elif _is_overloaded(name, old, new):
        yield from _overloads(name, old, new)
    else:
        yield _as_test(name, old), _as_test(name, new)


def _is_overloaded(name: str, old: Scope, new: Scope) -> bool:
    was, now = old.definitions[name], new.definitions[name]
    has_several = len(was) + len(now) > 2 and any(each.kind == "function" for each in was)
    return has_several and framework_of(old.path).HAS_IMPLICIT_SELF


def _overloads(name: str, old: Scope, new: Scope) -> Iterator[tuple[Declared, Declared]]:
    """Each method of this name that has changed, beside what it was."""
    if not _is_overloaded(name, old, new):
        return
    was, now = ([e for e in side.definitions[name] if e.kind == "function"] for side in (old, new))
    keys = (lambda each: each.key, lambda each: each.parameter_list.key, lambda each: 0)
    for key in keys:
        pairs = pairs_by(was, now, key)
        was, now = unpaired(was, pairs), unpaired(now, pairs)
        for before, after in (each for each in pairs if not is_same(*each)):
            yield _as_test(name, old, before), _as_test(name, new, after)


def _minor(change: TestChange) -> TestChange:
    return change.but(is_minor=True, is_shared=True)


def _as_test(name: str, scope: Scope, definition: Node | None = None) -> Declared:
    """A value that is no function is taken as a function that returns it."""
    node, own = definition or scope.definitions[name][-1], Scope(scope.path, scope)
    if node.kind == "function":
        own.marks = framework_of(scope.path).helper_marks(node)
    else:
        result = Node("return", "", [Node("name", name)], node.line)
        node = function_of(block_of([result]), node.line)
    return Declared(name.rpartition(" ")[2], node.line, node, own, is_test=False)


def _load_time(
    source: SourceFile, scope: Scope, homes: Sequence[Scope], successor: SourceFile | None
) -> Iterator[Found]:
    """Statements that are gone from the top level. What is added there is for `tampering/`."""
    was = _actions(scope)
    # The hooks of a file that has tests are in the traces of those tests.
    if not source.tests:
        was += [each for each in _hooks(scope) if each.kind != "fixture"]
    if not was:
        return
    present = {each.key for home in homes for each in (*_actions(home), *_hooks(home))}
    lost = [each for each in was if each.key not in present]
    home = homes[0] if homes and successor and homes[0].path == successor.path else None
    if not lost or (home is None and source.tests):
        return
    now = _actions(home) if home else []
    if home and not source.tests:
        now += _hooks(home)
    known = {each.key for each in was}
    gained = [each for each in now if each.key not in known]
    before = _as_script(lost, lost[0].line, Scope(source.path, scope))
    yield before, _as_script(gained, (gained or lost)[0].line, Scope(source.path, home))


def _new_hooks(old: Scope, new: Scope) -> Iterator[Found]:
    """The tests of other files inherit them. If an old one has changed, all are compared there."""
    was, now = ({each.key: each for each in _hooks(scope)} for scope in (old, new))
    if was.keys() < now.keys():
        line = next(now[key].line for key in now if key not in was)
        before = _as_script([], line, Scope(old.path, old))
        yield before, _as_script([], line, Scope(new.path, new))


def _actions(scope: Scope) -> list[Node]:
    """The statements that do more than to give a name its value."""
    compound = ("if", "for", "with", "try")
    return [e for e in scope.statements if e.kind in compound or not any(bound_names(e))]


def _hooks(scope: Scope) -> list[Node]:
    return [*scope.before, *scope.after]


def _as_script(statements: Sequence[Node], line: int, scope: Scope) -> Declared:
    steps = [call_of(e, (), e.line) if e.kind == "function" else e for e in statements]
    return Declared("", line, function_of(block_of(steps)), scope, is_test=False)
