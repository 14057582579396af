"""Focused tests, patches on load, and scripts that take another module's place."""

from __future__ import annotations

import re

from gate.languages.javascript.declarations import name_of
from gate.languages.roles import is_collected
from gate.languages.table import JAVASCRIPT
from gate.review.tampering.file import executed
from gate.syntax.node import dotted, is_same, walk, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.changes import TestChange
    from gate.review.tampering.file import SuspectFile
    from gate.syntax.node import Node

_PATCH = (
    r"(?:jest|vi)\.(?:spyOn|stubGlobal|replaceProperty)|(?:t\.)?mock\.method"
    r"|sinon\.(?:stub|replace)"
)


def findings(file: SuspectFile) -> Iterator[TestChange]:
    if file.old is None and not is_collected(file.path):
        yield from _stand_in(file)
    # Each test file has its own process or its own modules. Any other file may be loaded by all.
    scopes = [now for _, now in file.scopes_with_old_tests()]
    has_tests = bool(scopes)
    if not scopes and not is_collected(file.path):
        scopes = [file.source.scope]
    for scope in scopes:
        if has_tests or file.is_set_up:
            for each in filter(file.is_new, scope.statements):
                yield from _on_load(each, file)
        for each in filter(file.is_new, (*scope.before, *scope.after)):
            yield from _hook(each, file)
    if has_tests:
        yield from _hoisted_mocks(file)


def _on_load(statement: Node, file: SuspectFile) -> Iterator[TestChange]:
    for node in executed([statement]):
        if node.kind == "assign" and node.target.kind == "member":
            target = dotted(node.target)
            if _is_shared(target.partition(".")[0], file):
                yield _patched(node, target, file)
        elif target := _patch_target(node):
            yield _patched(node, target, file)
    if statement.kind in ("call", "await", "import"):
        what = statement.module if statement.kind == "import" else dotted(statement)
        yield file.doubt(statement, f"runs {what} when the file loads")


def _patch_target(call: Node) -> str:
    if call.kind != "call" or len(call.args) < 2 or not re.fullmatch(_PATCH, name_of(call)):
        return ""
    owner, name, *_ = call.args
    return f"{dotted(owner)}.{name.text}"


def _is_shared(name: str, file: SuspectFile) -> bool:
    defined = file.source.scope.definitions.get(name, ())
    return name in ("global", "globalThis") or any(each.kind == "import" for each in defined)


def _patched(node: Node, target: str, file: SuspectFile) -> TestChange:
    paths = [file.path] if file.source.tests else file.tests_below("")
    if node.kind == "assign" and file.is_tested(target.rpartition(".")[2], paths):
        return file.weaker("mock", node, f"replaces {target}, which existing tests check")
    return file.changed(node, f"patches {target} for the existing tests")


def _hook(hook: Node, file: SuspectFile) -> Iterator[TestChange]:
    """What a hook does to the tests of its own file is in their traces too."""
    for node in walk(hook):
        if target := _patch_target(node):
            yield _patched(node, target, file)
    if file.is_set_up and not any(word.startswith(("clear", "restore")) for word in words(hook)):
        yield file.doubt(hook, "adds set-up for every test")


def _hoisted_mocks(file: SuspectFile) -> Iterator[TestChange]:
    """vitest moves a `vi.mock` to the top of its file, wherever it stands."""
    known = {each.name: each.node for each in file.old.tests} if file.old else {}
    for test in file.source.tests:
        is_known = test.name in known and is_same(known[test.name], test.node)
        if is_known or test.node.kind != "function":
            continue
        for node in test.node.body.children:
            if node.kind == "call" and name_of(node) == "vi.mock":
                yield file.changed(node, "mocks a module for the existing tests too")


def _stand_in(file: SuspectFile) -> Iterator[TestChange]:
    """A new script can take another module's place by its path alone."""
    stem, before, after = file.path.rpartition(".")[0], file.changes.before, file.changes.after
    rivals = (f"{stem}{index}.{end}" for index in ("", "/index") for end in JAVASCRIPT.endings)
    for rival in rivals:
        if rival != file.path and None not in (before.read(rival), after.read(rival)):
            yield file.changed(file.tree, f"can be imported in place of {rival}")
    _, mocks, module = f"/{stem}".partition("/__mocks__/")
    mention = rf"""["'/:]{re.escape(module)}(?:\.\w+)?["']"""
    if mocks and any(re.search(mention, before.text(path)) for path in file.tests_below("")):
        yield file.changed(file.tree, f"mocks {module} for the existing tests too")
