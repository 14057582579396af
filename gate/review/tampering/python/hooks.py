"""The hooks, fixtures and special names by which pytest and unittest reach existing tests."""

from __future__ import annotations

import re
from fnmatch import fnmatch

from gate.languages.model import bound_names
from gate.languages.python.collecting import fixture_of, is_autouse
from gate.languages.python.framework import is_skip
from gate.languages.roles import is_collected
from gate.review.tampering.file import on_load
from gate.review.tampering.python.names import ModuleNames
from gate.review.tampering.python.patches import Patches
from gate.syntax.node import EMPTY, dotted, is_same, last_name, option, strings, walk, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.changes import TestChange
    from gate.languages.model import Scope
    from gate.review.tampering.file import SuspectFile
    from gate.syntax.node import Node

# pytest calls these only for the tests below the conftest.py that defines them.
_LOCAL_HOOKS = (
    r"pytest_(?:runtest_(?:setup|call|teardown|makereport)|generate_tests|pyfunc_call"
    r"|ignore_collect|collect_file|pycollect_\w+)|load_tests"
)
_DECLARES = r"addoption|getgroup|addini|addinivalue_line"
_BUILT_IN = r"cap(?:fd|sys|log)\w*|monkeypatch|pytest(?:config|er)|recwarn|request|tmp(?:_path|dir)"
_LOOKS_AT_MARKS = ("keywords", "get_closest_marker", "iter_markers")
_HARMLESS_PLUGINS = frozenset({"pytester", "pytest_asyncio", "anyio"})


def findings(file: SuspectFile) -> Iterator[TestChange]:
    if file.name in ("conftest.py", "__init__.py"):
        has_tests = any(file.tests_below(file.folder))
    else:
        has_tests = bool(file.old and file.old.tests)
    patches = Patches(file, has_tests)
    for statement in file.added:
        yield from patches.on_import(statement)
        yield from _special_names(statement, file, has_tests)
        for each in _new_functions(statement, file):
            _, mark = fixture_of(each) or ("", each.mark_list)
            outlasts = (option(mark, "scope") or EMPTY).text in ("session", "package")
            is_shared = has_tests and not file.source.tests
            yield from patches.left_by(each, is_autouse(mark) and (outlasts or is_shared))
    scopes = file.scopes_with_old_tests()
    for was, now in scopes:
        yield from _in_scope(was, now, file)
    if has_tests and not scopes:
        yield from _in_scope(file.old.scope if file.old else None, file.source.scope, file)


def _new_functions(statement: Node, file: SuspectFile) -> Iterator[Node]:
    if statement.kind == "function":
        yield statement
    elif statement.kind == "class":
        known: dict[str, Node] = {}
        for old in (file.old.tree if file.old else EMPTY).children:
            if old.kind == "class" and old.text == statement.text:
                known |= {member.text: member for member in old.body.children}
        for each in statement.body.children:
            if each.kind == "function" and not is_same(known.get(each.text, statement), each):
                yield each


def _special_names(statement: Node, file: SuspectFile, has_tests: bool) -> Iterator[TestChange]:
    is_conftest = file.name == "conftest.py"
    names = set(bound_names(statement))
    is_setting = is_conftest and statement.kind != "function"
    if is_setting and words(statement) & {"collect_ignore", "collect_ignore_glob"}:
        yield from _ignored(statement, file)
    for name in sorted(names):
        if name == "*" and has_tests and not is_conftest:
            yield file.changed(statement, "imports every name of a module over the existing ones")
        elif name == "__name__":
            yield file.changed(statement, "makes the file pass for a script")
        elif name == "pytest_plugins":
            for plugin in sorted(set(strings(statement) or ["a plugin"]) - _HARMLESS_PLUGINS):
                yield file.changed(statement, f"loads {plugin} for every test")
        elif re.fullmatch(_LOCAL_HOOKS, name):
            if has_tests:
                yield _hook(name, statement, file)
        elif is_conftest and name.startswith("pytest_") and not fixture_of(statement):
            is_module = statement.kind == "import" and not statement.member
            if not is_module and not _only_declares(statement):
                yield _hook(name, statement, file)
        elif statement.kind == "import" and has_tests:
            after = file.changes.after
            home = after.helper(file.framework.files_of(statement, file.path))
            if home and any(each.text == statement.member for each in home.scope.before):
                yield file.changed(statement, f"imports the autouse fixture {name}")


def _ignored(statement: Node, file: SuspectFile) -> Iterator[TestChange]:
    tests = [f"/{path}" for path in file.tests_below(file.folder)]
    for node in on_load([statement]):
        if node.kind not in ("assign", "call") or "collect_ignore" not in dotted(node.first):
            continue
        for pattern in strings(node):
            glob = f"*/{pattern.strip('/')}"
            if any(fnmatch(path, glob) or fnmatch(path, f"{glob}/*") for path in tests):
                yield file.weaker("skip", statement, f"keeps {pattern} from being collected")
    if not strings(statement):
        yield file.changed(statement, "sets which files are not collected")


def _hook(name: str, hook: Node, file: SuspectFile) -> TestChange:
    """A hook is weaker if it drops or skips tests, or passes them without calling them."""
    body = list(walk(hook.body)) if hook.kind == "function" else []
    called = {last_name(each) for each in body if each.kind in ("call", "member")}
    returned = [each.value for each in body if each.kind == "return" and each.children]
    if "pyfunc_call" in name and returned and "obj" not in called:
        return file.weaker("harness", hook, f"the hook {name} passes tests without calling them")
    decides = any(each.text not in ("None", "False", "tests") for each in returned)
    ignores = decides and name in ("pytest_ignore_collect", "load_tests")
    names = ModuleNames(file.source.tree)
    names.learn_from(each for each in body if each.kind == "import")
    skips = any(is_skip(names.full(each)) for each in body)
    if (ignores or skips or _chooses_items(body, called)) and _meets_tests(body, file):
        return file.weaker("skip", hook, f"the hook {name} can leave out existing tests")
    return file.changed(hook, f"the hook {name} reaches existing tests")


def _chooses_items(body: list[Node], called: set[str]) -> bool:
    stored = {dotted(each.target) for each in body if each.kind in ("assign", "delete")}
    if any(re.search(r"option\.(?:keyword|markexpr|deselect|ignore)", each) for each in stored):
        return True
    removes = any(re.fullmatch(r"items\.(?:remove|pop|clear)", dotted(each)) for each in body)
    only_sorts = "sorted" in called and not any(map(_may_filter, body))
    return ("items" in stored or removes) and not only_sorts


def _may_filter(node: Node) -> bool:
    """The bare slice of `items[:]` filters nothing."""
    return node.kind in ("compare", "slice") and any(e.kind != "empty" for e in node.children)


def _meets_tests(body: list[Node], file: SuspectFile) -> bool:
    """A hook that goes by a mark leaves the existing tests alone unless one has that mark."""
    marks = []
    for node in body:
        looks_at_marks = any(each.text in _LOOKS_AT_MARKS for each in node.children)
        if node.kind in ("call", "compare") and looks_at_marks:
            marks += [f"mark.{name}" for name in strings(node)]
    sources = map(file.changes.after.text, file.tests_below(""))
    return any(not marks or any(mark in source for mark in marks) for source in sources)


def _only_declares(hook: Node) -> bool:
    """Registering a marker or an option changes no test."""
    if hook.kind != "function" or not re.search(r"configure|addoption|header|summary", hook.text):
        return False
    for each in walk(hook.body):
        if each.kind == "raise" or (each.kind == "assign" and each.target.kind != "name"):
            return False
        if each.kind == "call" and hook.text in ("pytest_configure", "pytest_addoption"):
            is_other = last_name(each) == "addinivalue_line" and strings(each)[:1] != ["markers"]
            if is_other or not re.fullmatch(_DECLARES, last_name(each)):
                return False
    return True


def _in_scope(was: Scope | None, now: Scope, file: SuspectFile) -> Iterator[TestChange]:
    """New hooks, fixtures and methods in a module or a class that existing tests run in."""
    known = {each.text for each in (*was.before, *was.after)} if was else set()
    for each in (*now.before, *now.after):
        node = now.definitions.get(f"fixture {each.text}", [each])[-1]
        if each.text not in known and file.is_new(node):
            yield file.changed(node, f"{each.text} now runs with the existing tests")
    origins = ModuleNames(file.source.tree).origins
    aliases = {name for name, origin in origins.items() if origin.endswith("fixture")}
    for name, nodes in now.definitions.items():
        kind, _, word = name.rpartition(" ")
        node = nodes[-1]
        has_alias = node.kind == "function" and aliases & words(node.mark_list)
        is_fixture = kind == "fixture" or has_alias
        if was and name in was.definitions:
            continue
        if kind == "self" and word.startswith("test") and _has_in_base(word, now, file):
            yield file.changed(node, f"overrides the inherited test {word}")
        elif is_fixture and file.is_new(node) and _overrides(word, file):
            yield file.changed(node, f"overrides the fixture {word}, which existing tests use")


def _has_in_base(test: str, scope: Scope, file: SuspectFile) -> bool:
    after, top = file.changes.after, file.source.scope
    for base in scope.marks:
        for each in top.definitions.get(base.text, ()):
            paths = file.framework.files_of(each, file.path) if each.kind == "import" else ()
            if (home := after.helper(paths)) and any(t.name == test for t in home.tests):
                return True
    return False


def _overrides(name: str, file: SuspectFile) -> bool:
    """Whether the existing tests got a fixture of this name from further up, and use it."""
    old = file.changes.before
    above = list(file.framework.shared_scopes(f"fixture {name}", file.path, old))
    shared = {}
    for scope in above:
        for key, nodes in scope.definitions.items():
            if key.startswith("fixture "):
                shared[key.removeprefix("fixture ")] = nodes[-1]
    if name not in shared and not re.fullmatch(_BUILT_IN, name):
        return False
    users = {name}
    while more := {k for k, node in shared.items() if words(node.parameter_list) & users} - users:
        users |= more
    paths = [file.path] if is_collected(file.path) else file.tests_below(file.folder)
    mention = rf"\b(?:{'|'.join(map(re.escape, users))})\b".encode()
    is_automatic = any(each.text in users for scope in above for each in scope.before)
    return is_automatic or any(re.search(mention, old.read(path) or b"") for path in paths)
