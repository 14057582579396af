"""Finds new tests that use none of the project's code, as one of its own copy does."""

from __future__ import annotations

import re
from contextlib import suppress

from gate.languages.framework import framework_of
from gate.languages.model import target_names
from gate.languages.source_text import UNREADABLE
from gate.languages.table import language_of
from gate.review.change_set import nearest
from gate.review.comparing.pairs import likeness
from gate.review.functions import functions, names_in
from gate.syntax.node import strings, walk
from gate.untested import Gap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.languages.model import Declared
    from gate.review.change_set import ChangeSet
    from gate.review.untested.imports.graph import ImportGraph
    from gate.review.untested.new_work import NewWork
    from gate.syntax.node import Node

_LEAST_LIKENESS = 0.5


def idle_tests(work: NewWork, graph: ImportGraph) -> Iterator[Gap]:
    for test in work.new_tests:
        with suppress(*UNREADABLE):
            if why := _why_idle(test, work.changes, graph):
                yield Gap("idle-test", test.path, [test.line], test.name, why)


def _why_idle(test: Declared, changes: ChangeSet, graph: ImportGraph) -> str:
    pure = framework_of(test.path).PURE_MODULES
    nodes = _all_that_it_uses(test)
    if nodes is None:
        return ""
    imports = [each for node in nodes for each in walk(node) if each.kind == "import"]
    impure = [each for each in imports if not re.fullmatch(pure, each.module)]
    own = {need.line for need in graph.needs(test.path)}
    if any(each.line in own or each.module.startswith(".") for each in impure):
        return ""
    used = {each.callee.text for node in nodes for each in walk(node) if each.kind == "call"}
    defined = (each for node in nodes for each in walk(node) if each.kind == "function")
    for function in (each for each in defined if each.text in used and each is not test.node):
        if _is_a_copy(function, test.path, changes, is_sure=not impure):
            return f"tests its own copy of {function.text}()"
    # A file that loads the project may test what that does to the language's own functions.
    tree = changes.after.tree(test.path)
    loaded = (each for each in walk(tree, ("function",)) if each.kind == "import") if tree else ()
    is_apart = not impure and all(re.fullmatch(pure, each.module) for each in loaded)
    return "uses none of the project's code" if is_apart else ""


def _all_that_it_uses(test: Declared) -> list[Node] | None:
    """The test, its hooks, and what of its file they name. None if they name something else."""
    framework, scopes = framework_of(test.path), test.scope.chain
    found = [test.node, *(e for scope in scopes for e in (*scope.before, *scope.after))]
    found += [mark for scope in scopes for mark in scope.marks if mark.kind != "skip"]
    found += [e for scope in scopes for e in scope.statements if e.kind != "assign"]
    definitions: dict[str, list[Node]] = {}
    for scope in scopes:
        for name, nodes in scope.definitions.items():
            definitions.setdefault(name.rpartition(" ")[2], []).extend(nodes)
    if "*" in definitions:
        found += definitions["*"]
    seen: set[str] = set()
    for node in found:
        wanted = {
            e.text for e in walk(node) if e.kind in ("name", "member", "parameter", "fixture")
        }
        found += [each for name in wanted - seen for each in definitions.get(name, ())]
        seen |= wanted
    parts = [each for node in found for each in walk(node)]
    # A class of the file is filed without its methods, so nothing shows what those use.
    if any(each.kind == "class" and not each.body.children for each in parts):
        return None
    bound = {name for each in parts for name in _bound_by(each)}
    free = {each.text for each in parts if each.kind == "name"} - bound
    if framework.HAS_FIXTURES:
        cases = {
            word for mark in test.scope.marks for text in strings(mark) for word in _words(text)
        }
        fixtures = (e for e in found if e.kind == "function" and (e is test.node or e.marks))
        free |= {parameter.text for each in fixtures for parameter in each.parameters} - cases
        # A patch names what it replaces in a string.
        free |= {"patch"} & seen
    unknown = (name for name in free - definitions.keys() if name)
    return found if all(re.fullmatch(framework.PURE_NAMES, name) for name in unknown) else None


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text)


def _bound_by(node: Node) -> Iterator[str]:
    if node.kind in ("parameter", "function", "class", "import"):
        yield node.text
    if node.kind in ("assign", "for", "comprehension", "cases"):
        yield from target_names(node.target)
    elif node.kind == "catch":
        yield node.bound.text
    elif node.kind == "parameter" and not node.text and node.children:
        yield from target_names(node.first)


def _is_a_copy(function: Node, test_path: str, changes: ChangeSet, *, is_sure: bool) -> bool:
    """A helper that runs the project's program may share its name, but not its words."""
    language = language_of(test_path)
    alike = (path for path in changes.own_paths if language_of(path) is language)
    for path in nearest(test_path, (path for path in alike if not changes.is_test(path))):
        tree = function.text in changes.after.text(path) and changes.after.tree(path)
        for each in functions(path, tree) if tree else ():
            if each.name != function.text or each.is_test:
                continue
            if is_sure or likeness(names_in(each.node), names_in(function)) >= _LEAST_LIKENESS:
                return True
    return False
