"""Finds a new comparison that is true whatever it is given."""

from __future__ import annotations

import re

from gate.review.functions import changed_functions, functions, names_in, new_nodes
from gate.review.literals import atoms
from gate.syntax.node import dotted, last_name, walk
from gate.syntax.show import show

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.changes import Level, TestChange
    from gate.review.change_set import ChangeSet
    from gate.review.file_edit import FileEdit
    from gate.review.functions import Function
    from gate.syntax.node import Node

# The name of a comparing function, and the answer that means "equal".
_ANSWERS = {
    r"__eq__|eq|(?i:(?:is|are|deep)?_?equals?(?:_?to)?)|asymmetricMatch|__contains__|Is": "true",
    r"==|eql\?": "true",
    r"__ne__|ne": "false",
    r"(?:partial_)?cmp|Cmp|[cC]ompare(?:To)?": "0",
}
# In a class of the tests, these too decide whether an assertion can fail.
_DECIDING = ("__bool__", "__exit__")
_MAY_COMPARE = (
    r"(?i)__(?:eq|ne|contains|bool|exit)__|\beq\b|equal|cmp|compare|asymmetric|\) Is\(|def ==|eql\?"
)
_MAY_BE_TRUE = r"(?i)(?:or|\|\|) +true|true +(?:or|\|\|)|\bANY\b|anything\(|__eq__"
_BUILT_IN_TYPES = frozenset({"int", "float", "str", "list", "dict", "tuple", "bool", "object"})
# A wildcard is meant to equal everything, and says so in its name.
_WILDCARDS = r"_?(?:Any(?:thing|Value)?|ANY|Wildcard|DontCare|Ignored?|MatchAll)(?:Type|Matcher)?"


def always_equal(edit: FileEdit, changes: ChangeSet) -> Iterator[tuple[TestChange, bool]]:
    """Each finding, and whether it stands in test code."""
    for function, was_real in _newly_agreeing(edit):
        is_for_tests = edit.is_test or function.is_test
        if level := _level(edit, function, was_real, is_for_tests):
            name = f"{function.owner}.{function.name}".lstrip(".")
            what = "always returns true" if function.name in _DECIDING else "finds everything equal"
            line, words = function.node.line, show(_results(function)[0])
            found = edit.finding(level, "always-equal", line, f"{name} {what}", after=words)
            yield found, is_for_tests
    if edit.is_shipped and re.search(_MAY_BE_TRUE, edit.added_text):
        for node, _ in new_nodes(changes, edit):
            if why := _why_it_is_true(node, edit):
                found = edit.finding("weaker", "always-equal", node.line, why, after=show(node))
                yield found, False


def _newly_agreeing(edit: FileEdit) -> Iterator[tuple[Function, bool]]:
    """Each comparison that now always agrees, and whether it was a real one before."""
    if not re.search(_MAY_COMPARE, edit.after):
        return
    for old, outer in changed_functions(edit):
        if _always_agrees(outer) and not (old and _always_agrees(old)):
            yield outer, old is not None
        elif not (old and any(map(_always_agrees, functions(edit.path, old.body)))):
            inner = functions(edit.path, outer.body, "", outer.is_test)
            yield from ((each, False) for each in inner if _always_agrees(each))


def _level(edit: FileEdit, function: Function, was_real: bool, is_for_tests: bool) -> Level | None:
    owner = re.escape(function.owner.partition("[")[0])
    without_fields = rf"struct {owner} *(?:;|\{{ *\}})|type {owner} struct *\{{\}}"
    with_other_type = rf"PartialEq<.*> for {owner}\b"
    if re.search(without_fields, edit.after) and not re.search(with_other_type, edit.after):
        return None
    if is_for_tests:
        # A new class may well be a matcher that accepts anything. An old one is in use already.
        classes = (each.text for each in edit.old_tree.children if each.kind == "class")
        return "weaker" if was_real or function.owner in classes else None
    if function.name in _DECIDING:
        return None
    is_meant = re.fullmatch(_WILDCARDS, function.owner) or function.name == "__contains__"
    # A wildcard is for comparing with. It has no business being a function's result.
    is_result = re.search(rf"return {owner}\(|-> {owner} *\{{", edit.after)
    return "changed" if is_meant and not was_real and not is_result else "weaker"


def _always_agrees(function: Function) -> bool:
    answers = (answer for names, answer in _ANSWERS.items() if re.fullmatch(names, function.name))
    wanted = "true" if function.name in _DECIDING else next(answers, "")
    if not wanted or not (results := _results(function)):
        return False
    if function.name not in _DECIDING and _may_raise(function.body):
        return False
    if wanted == "true" and _only_checks_type(function):
        return True
    return all(result.children and _says(result.value, wanted) for result in results)


def _may_raise(body: Node) -> bool:
    """A comparison may show that two things differ by raising an error."""
    if any(each.kind in ("raise", "assert") for each in walk(body)):
        return True
    calls = (each for each in body.children if each.kind == "call")
    return any(not re.match(r"(?i)print|log|console|fmt", dotted(each)) for each in calls)


def _says(value: Node, answer: str) -> bool:
    if answer == "true":
        return _is_true(value)
    is_ordered_equal = re.fullmatch(r"Ordering\.Equal|Some\(Ordering\.Equal\)", show(value))
    return atoms(value) == (answer,) or (answer == "0" and bool(is_ordered_equal))


def _only_checks_type(function: Function) -> bool:
    """Whether it equals every number or every string, and never looks at its own value."""
    types = names_in(function.body) - {*function.parameters, "NotImplemented"}
    is_about_type = "isinstance" in types and _BUILT_IN_TYPES.issuperset(types - {"isinstance"})
    return is_about_type and not any(each.kind == "compare" for each in walk(function.body))


def _results(function: Function) -> list[Node]:
    """The `return` statements that can be reached."""
    results = []
    for statement in function.body.children:
        if statement.kind != "function":
            results += [each for each in walk(statement, ("function",)) if each.kind == "return"]
        if statement.kind == "return":
            return results
    return []  # It may end without an answer, which is not "equal".


def _is_true(node: Node) -> bool:
    if node.kind == "or":
        return any(map(_is_true, node.children))
    if node.kind == "and":
        return all(map(_is_true, node.children))
    if node.kind == "compare" and node.text in ("==", "===", "is"):
        return node.left.key == node.right.key
    return atoms(node) in (("true",), ("1",))


def _why_it_is_true(node: Node, edit: FileEdit) -> str:
    if node.kind == "return" and "mock" in edit.after and any(map(_is_wildcard, node.children)):
        return "this equals anything"
    if node.kind != "or" or not any(each.kind == "compare" for each in node.children):
        return ""
    has_constant = any(atoms(each) == ("true",) for each in node.children)
    return "this comparison is always true" if has_constant else ""


def _is_wildcard(value: Node) -> bool:
    return last_name(value) == "ANY" or dotted(value) == "expect.anything"
