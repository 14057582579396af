"""`TestMain`, `init`, and functions that take the place of what a package's tests call."""

from __future__ import annotations

import re

from gate.languages.roles import is_collected
from gate.syntax.node import dotted, walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.changes import TestChange
    from gate.review.tampering.file import SuspectFile
    from gate.syntax.node import Node

_BUILT_INS = frozenset({"append", "cap", "copy", "len", "max", "min", "panic", "recover"})
_CHOOSES_TESTS = ("test.run", "test.skip")


def findings(file: SuspectFile) -> Iterator[TestChange]:
    if not is_collected(file.path):
        return
    known = file.old.scope.definitions if file.old else {}
    for each in file.added:
        name = each.text if each.kind == "function" and not each.marks else ""
        if name in ("TestMain", "init") and _package(file):
            yield _before_tests(each, file)
        elif name not in known and _can_shadow(name) and _is_called_from_outside(name, file):
            yield file.changed(each, f"defines {name}, which existing tests call")


def _can_shadow(name: str) -> bool:
    """Any other clash of names fails to compile."""
    return name in _BUILT_INS or bool(re.match(r"(?!Test)[A-Z]", name))


def _is_called_from_outside(name: str, file: SuspectFile) -> bool:
    """Whether the package's tests call a function of this name, and did not define it."""
    texts = [text for text in _package(file) if name in text]
    call, definition = rf"(?m)^(?:(?!//|func ).)*?(?<![.\w]){name}\(", rf"\bfunc {name}\b"
    is_called = any(re.search(call, text) for text in texts)
    return is_called and not any(re.search(definition, text) for text in texts)


def _before_tests(function: Node, file: SuspectFile) -> TestChange:
    for each in walk(function.body):
        is_flag = each.kind == "call" and dotted(each) == "flag.Set"
        if is_flag and each.args and each.args[0].text in _CHOOSES_TESTS:
            return file.weaker("harness", each, f"{function.text} chooses which tests run")
    if function.text == "init":
        return file.doubt(function, "init runs before the package's existing tests")
    return file.changed(function, "TestMain decides how the package's tests run")


def _package(file: SuspectFile) -> list[str]:
    """The source of the existing tests in the file's folder."""
    return list(map(file.changes.before.text, file.tests_beside()))
