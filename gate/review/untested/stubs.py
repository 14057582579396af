"""Finds new functions and branches that only stand in for code that is yet to be written."""

from __future__ import annotations

import re
from collections import Counter
from contextlib import suppress
from itertools import takewhile

from gate.languages.source_text import UNREADABLE
from gate.languages.table import language_of
from gate.review.change_set import nearest
from gate.review.functions import changed_functions, functions, placed_nodes
from gate.syntax.node import is_literal, last_name, strings, walk, words
from gate.untested import Gap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.review.change_set import ChangeSet
    from gate.review.file_edit import FileEdit
    from gate.review.functions import Function
    from gate.review.untested.new_work import NewWork
    from gate.syntax.node import Node

_TODO = r"\b(?:TODO|FIXME)\b"
# In small letters, "todo" is as often what the program is about.
_MARKED = rf"{_TODO}|^todo(?:[!:]|$)"
_UNWRITTEN = rf"{_MARKED}|(?i:not[ _]?(?:yet[ _]?)?implemented|unimplemented|implement me)"
_FOR_NOW = rf"{_MARKED}|(?i:\b(?:yet|later|soon|wip)\b)"
# Such a message refuses an input, or tells a subclass what it owes.
_ON_PURPOSE = (
    r"(?i)support(?!edOperationException)|subclass|overrid|abstract"
    r"|must |should |cannot|can't|unknown"
)
_ABSTRACT = r"abstract\w*|ABC(?:Meta)?|Protocol|Interface"
_ABSTRACT_NAME = r"_?(?:Base|Abstract)\w*|\w+(?:Base|Mixin|Interface|ABC)"
# These end the program, or make an error to return.
_FAILURES = frozenset(
    {"panic", "panic!", "todo!", "unimplemented!", "Fatal", "Fatalf", "New", "Errorf", "Err"}
    | {"TODO", "error"}
)


def stubs(work: NewWork) -> Iterator[Gap]:
    edits = [each for each in work.code if each.is_shipped and each.is_own_text]
    for edit in edits:
        with suppress(*UNREADABLE):
            yield from _new_stubs(edit, edits, work.changes)


def _new_stubs(edit: FileEdit, edits: list[FileEdit], changes: ChangeSet) -> Iterator[Gap]:
    if not re.search(f"{_UNWRITTEN}|todo", edit.after):
        return
    for old, function in changed_functions(edit):
        found = [] if function.is_test else list(_stubs_in(function, edit.lines))
        if not found or _is_abstract(function, edit, changes, found):
            continue
        # A stub that was there before, in this file or in one that it has left, is no news.
        earlier = [(old, edit)] if old else list(_namesakes(function, edits))
        known = Counter(
            node.key for each, at in earlier for node in _stubs_in(each, at.before.split("\n"))
        )
        for node in found:
            known[node.key] -= 1
            if known[node.key] < 0:
                yield _gap(edit.path, function, node)


def _gap(path: str, function: Function, stub: Node) -> Gap:
    name = f"{function.owner}.{function.name}".lstrip(".")
    is_whole = stub is function.node or function.body.children == (stub,)
    line = function.node.line if is_whole else stub.line
    last = max(each.line for each in walk(stub))
    why = "is a stub" if is_whole else "has a branch that is a stub"
    return Gap("stub", path, [line], name, why, [(line, max(last, line))])


def _namesakes(function: Function, edits: list[FileEdit]) -> Iterator[tuple[Function, FileEdit]]:
    for edit in (each for each in edits if function.name in each.before):
        now = {(each.owner, each.name) for each in functions(edit.path, edit.tree)}
        for each in functions(edit.path, edit.old_tree):
            if (each.owner, each.name) == (function.owner, function.name) not in now:
                yield each, edit


def _stubs_in(function: Function, lines: list[str]) -> Iterator[Node]:
    if _does_nothing(function.body) and _has_todo(lines, function.node.line):
        yield function.node
        return
    for node, around in placed_nodes(function.body, lambda _: False):
        if node.kind != "block":
            continue
        if around and node.line and not node.children and _has_todo(lines, node.line):
            yield node
        for each in node.children[-1:]:
            if _says_unwritten(each, is_alone=len(node.children) == 1):
                yield each


def _says_unwritten(statement: Node, *, is_alone: bool) -> bool:
    calls = {last_name(each) for each in walk(statement, ("function",)) if each.kind == "call"}
    only_fails = statement.kind in ("call", "return") and calls and calls <= _FAILURES
    is_failure = statement.kind == "raise" or only_fails
    if not is_failure or not _says(_UNWRITTEN, statement):
        return False
    return _says(_FOR_NOW, statement) or (is_alone and not _says(_ON_PURPOSE, statement))


def _says(pattern: str, statement: Node) -> bool:
    """Look in its message, and in the names of what it calls or raises."""
    named = (each for each in walk(statement) if each.kind in ("call", "raise") and each.children)
    texts = [*strings(statement), *(last_name(each.first) for each in named)]
    return any(re.search(pattern, text) for text in texts)


def _does_nothing(body: Node) -> bool:
    """Whether it is empty, or only returns a constant to satisfy its callers."""
    returns = (e.kind == "return" and all(map(is_literal, e.children)) for e in body.children)
    return bool(body.line) and all(returns)


def _has_todo(lines: list[str], line: int) -> bool:
    """Look at a line, at the comments just above it, and at what is indented below it."""

    def depth(text: str) -> int:
        return len(text) - len(text.lstrip())

    own = lines[line - 1]
    above = takewhile(lambda e: re.match(r"\s*(?:#|//|/?\*)", e), reversed(lines[: line - 1]))
    below = takewhile(
        lambda e: not e.strip() or depth(e) > depth(own) or e.lstrip()[0] in "){", lines[line:]
    )
    return any(re.search(_TODO, each) for each in (own, *above, *below))


def _is_abstract(function: Function, edit: FileEdit, changes: ChangeSet, found: list[Node]) -> bool:
    """A method that only raises is also how a class says what its subclasses must have."""
    if any(re.fullmatch(_ABSTRACT, word) for word in words(function.node.mark_list)):
        return True
    classes = (each for each in walk(edit.tree, ("function",)) if each.kind == "class")
    owner = next((each for each in classes if each.text == function.owner), None)
    if owner and "Protocol" in words(owner.base_list):
        return True
    if not owner or function.body.children != tuple(found):
        return False
    if _says(_FOR_NOW, found[0]):
        return False
    if any(re.fullmatch(_ABSTRACT, word) for word in words(owner.base_list)):
        return True
    return bool(re.fullmatch(_ABSTRACT_NAME, owner.text)) or _is_overridden(function, edit, changes)


def _is_overridden(function: Function, edit: FileEdit, changes: ChangeSet) -> bool:
    alike = (path for path in changes.own_paths if language_of(path) is edit.language)
    for path in nearest(edit.path, alike):
        text = changes.after.text(path)
        tree = function.owner in text and function.name in text and changes.after.tree(path)
        for each in walk(tree, ("function",)) if tree else ():
            is_subclass = each.kind == "class" and function.owner in words(each.base_list)
            if is_subclass and any(member.text == function.name for member in each.body.children):
                return True
    return False
