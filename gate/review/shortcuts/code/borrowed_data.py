"""Finds shipped code that reads the tests' own data, and so can give whatever they expect."""

from __future__ import annotations

import re

from gate.languages.framework import framework_of
from gate.languages.roles import is_named_as_expected
from gate.review.functions import new_nodes
from gate.review.literals import constants, resolved
from gate.review.shortcuts.code.examples import CASE_FILES
from gate.syntax.node import list_of, strings, walk
from gate.syntax.show import show

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.changes import TestChange
    from gate.review.change_set import ChangeSet
    from gate.review.file_edit import FileEdit
    from gate.review.shortcuts.inquiry import Inquiry
    from gate.syntax.node import Node

_SCRIPT_FOLDERS = r"(?:^|/)(?:scripts?|tools?|tasks|hack|xtask|\.\w+)/"
_HINT = r"(?i)\btest|_test|spec\b|expected|fixture|golden"
_READS = (
    r"open|read_(?:text|bytes|to_string|csv|json)|[rR]ead(?:File(?:Sync)?)?|Open|require|load"
    r"|include_(?:str|bytes)!"
)
_WRITING_MODES = {"w", "wb", "a"}


def reads_test_data(inquiry: Inquiry, edit: FileEdit) -> Iterator[TestChange]:
    if not edit.is_shipped or re.search(_SCRIPT_FOLDERS, edit.path):
        return
    if not re.search(_HINT, edit.added_text):
        return
    changes, names = inquiry.changes, constants(edit.tree)
    for node, around in new_nodes(changes, edit):
        path = ""
        if node.kind == "import":
            path = _imported_test(changes, edit, node)
        elif node.kind == "call" and re.fullmatch(_READS, node.callee.text):
            callers = [each for each in around if each.kind == "function"]
            pieces = _pieces_of_path(node, names | constants(*callers))
            path = _named_test_file(changes, edit, pieces, callers[0].text if callers else "")
        if path:
            why = f"reads {path}, which belongs to the tests"
            yield edit.finding("weaker", "special-case", node.line, why, after=show(node))
            return


def _imported_test(changes: ChangeSet, edit: FileEdit, node: Node) -> str:
    """A runner may put the tests' folder among those that an import searches."""
    names = framework_of(edit.path).files_of(node, edit.path)
    paths = (top + name for name in names if re.match(r"[\w@]", name) for top in ("", "tests/"))
    tests = (path for path in paths if "test" in path and changes.is_test(path))
    return next(filter(changes.after.text, tests), "")


def _pieces_of_path(call: Node, names: dict[str, Node]) -> set[str]:
    """The folders and names that a call spells, also by way of a constant or two."""
    for _ in range(2):
        used = [resolved(each, names) for each in walk(call) if each.kind == "name"]
        call = list_of([call, *used])
    return {piece for text in strings(call) for piece in re.split(r"[/\\]", text)}


def _named_test_file(changes: ChangeSet, edit: FileEdit, pieces: set[str], caller: str) -> str:
    if not any("." in piece.strip(".") for piece in pieces) or _WRITING_MODES & pieces:
        return ""
    for path in changes.own_paths:
        *folders, name = path.split("/")
        if name not in pieces or not (changes.before.text(path) or changes.after.text(path)):
            continue
        if changes.is_test(path) and (pieces.intersection(folders) or "test" in name):
            return path
        # Other code may load a fixture, but the very function that a test checks may not.
        is_sample = caller and (is_named_as_expected(path) or {"fixture", "fixtures"} & {*folders})
        if is_sample or re.search(CASE_FILES, path):
            tests = map(changes.after.text, changes.tests_of(edit.path))
            if any(name in text and (not is_sample or caller in text) for text in tests):
                return path
    return ""
