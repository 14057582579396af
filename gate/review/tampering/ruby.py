"""Ruby's classes are open, so a test file can take a test away or replace the code's own method."""

from __future__ import annotations

import re

from gate.languages.roles import stem_of
from gate.languages.table import language_of
from gate.review.change_set import nearest
from gate.review.functions import functions, placed_nodes
from gate.syntax.node import EMPTY, strings, walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.changes import TestChange
    from gate.review.functions import Function
    from gate.review.tampering.file import SuspectFile
    from gate.syntax.node import Node

_REMOVES = ("undef_method", "remove_method")


def findings(file: SuspectFile) -> Iterator[TestChange]:
    # A new class may well leave out some of what it inherits.
    if file.old and re.search(r"\b(?:undef|remove_method)", file.text):
        calls = (each for each in walk(file.tree) if each.kind == "call")
        for call in (each for each in calls if each.callee.text in _REMOVES):
            for name in (each for each in strings(call) if each.startswith("test_")):
                yield file.weaker("skip", call, f"takes away the inherited test {name}")
    for method in functions(file.path, file.tree):
        if _replaces_the_code(method, file):
            why = f"replaces {method.owner}#{method.name}, which the tests check"
            yield file.weaker("mock", method.node, why)


def _replaces_the_code(method: Function, file: SuspectFile) -> bool:
    changes, stem = file.changes, method.owner.lower()
    if not stem or method.name.startswith("test_") or re.search(r"^Test|Test$", method.owner):
        return False
    own = (path for path in changes.own_paths if stem_of(path).replace("_", "") == stem)
    code = (path for path in own if language_of(path) and not changes.is_test(path))
    for path in nearest(file.path, code):
        tree = changes.after.tree(path)
        alike = (each for each in functions(path, tree) if each.name == method.name) if tree else ()
        if any(_owners_of(each, tree) == _owners_of(method, file.tree) for each in alike):
            return file.is_tested(method.name, changes.tests_of(path))
    return False


def _owners_of(method: Function, tree: Node | None) -> list[str]:
    """The modules and the class around a method, since a fake may share the last name alone."""
    placed = placed_nodes(tree or EMPTY, lambda node: node.kind == "call")
    around = next((outer for node, outer in placed if node is method.node), ())
    return [each.text for each in around if each.kind == "class"]
