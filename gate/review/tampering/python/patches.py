"""What new Python code does to the process that it shares with the existing tests."""

from __future__ import annotations

import re

from gate.languages.model import bound_names
from gate.languages.python.framework import SKIP_CALLS, generates_nothing, is_skip
from gate.languages.roles import is_collected
from gate.review.tampering.assertions import is_foundation
from gate.review.tampering.file import executed, on_load
from gate.review.tampering.python.modules import is_project, rival_in
from gate.review.tampering.python.names import ModuleNames, root_of
from gate.syntax.node import arguments, dotted, option, strings, walk, words
from gate.syntax.values import number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.changes import TestChange
    from gate.review.tampering.file import SuspectFile
    from gate.syntax.node import Node

_MUTATORS = frozenset(
    {"update", "setdefault", "pop", "clear", "remove", "insert", "append", "extend", "popitem"}
    | {"__setitem__", "__setattr__", "__delitem__", "discard"}
)
_TEST = r"(?:^|\.)(?:test_\w*|Test\w*\.test\w*)(?:\.__\w+__)?$"
_PATCH = r"(?:^|\.)(?:patch(?:\.object)?|setattr|delattr)$"


class Patches:
    def __init__(self, file: SuspectFile, has_tests: bool) -> None:
        """`has_tests` says that skipping this file would skip existing tests."""
        self._file, self._has_tests = file, has_tests
        self._names = ModuleNames(file.source.tree)
        self._existing = set(file.old.scope.definitions) if file.old else set()

    def on_import(self, statement: Node) -> Iterator[TestChange]:
        """Follows calls into the file's own functions."""
        pending, followed = [[statement]], set()
        for code in pending:
            for node in on_load(code):
                yield from self._effect(node)
                found = self._file.own_function(node)
                if found and found not in followed:
                    followed.add(found)
                    pending.append(list(found.body.children))
                    self._names.learn_from(found.body.children)
                    for parameter, value in zip(found.parameters, arguments(node), strict=False):
                        self._names.learn(parameter.text, value)

    def _effect(self, node: Node) -> Iterator[TestChange]:
        file, names = self._file, self._names
        if node.kind in ("assign", "delete") and node.target.kind in ("member", "index"):
            yield from self._store(node.target, node.last)
        elif node.kind == "parameter" and node.children and node.first.kind == "assign":
            yield from self._rebinds(node, list(bound_names(node.first)))
        elif node.kind in ("call", "raise") and node.children:
            name = names.full(node.first)
            if re.fullmatch(SKIP_CALLS, name) and self._has_tests:
                yield file.weaker("skip", node, "can skip the existing tests").but(after=name)
            elif node.kind == "call":
                yield from self._call(node, name)

    def _call(self, call: Node, name: str) -> Iterator[TestChange]:
        file, given = self._file, arguments(call)
        owner = call.callee.owner if call.callee.kind == "member" else call
        if re.fullmatch(r"sys\.path\.(?:insert|append|extend)|site\.addsitedir", name):
            yield from self._path_entry(call, is_first=name.endswith("insert"))
        elif target := self._patched_for_good(call, name, owner):
            yield self.patched(target, call)
        elif is_skip(name.removesuffix("()")):
            if given and re.match(r"(?i)test", given[0].text) and self._is_shared(given[0]):
                yield file.weaker("skip", call, f"marks {dotted(given[0])} as skipped")
        elif name in ("exec", "eval") and (self._has_tests or any(map(self._is_shared, given[1:]))):
            yield file.changed(call, "runs text as code on import")
        elif name.endswith("settings.register_profile"):
            yield from self._profile(call)
        elif name.endswith("settings.load_profile") and file.name == "conftest.py":
            yield file.doubt(call, "loads a Hypothesis profile for every test")
        elif call.callee.text in _MUTATORS and owner is not call and self._is_shared(owner):
            is_module = "." not in self._names.full(owner) and self._names.is_imported(owner)
            if not is_module:
                yield from self._mutated(owner, call)

    def _patched_for_good(self, call: Node, name: str, owner: Node) -> str:
        """What a patch that is started, or a `setattr`, replaces."""
        if call.callee.text in ("start", "__enter__"):
            made = self._names.values.get(owner.text, owner) if owner.kind == "name" else owner
            return self.patch_target(made)
        return self.patch_target(call) if name.endswith(("setattr", "delattr")) else ""

    def _profile(self, call: Node) -> Iterator[TestChange]:
        count = number(option(call, "max_examples"))
        is_empty = (count is not None and count <= 1) or generates_nothing(call)
        is_loaded = "load_profile" in words(self._file.source.tree) or "default" in strings(call)
        if is_empty and is_loaded:
            why = "loads a Hypothesis profile that generates next to no examples"
            yield self._file.weaker("cases", call, why)

    def _store(self, target: Node, value: Node) -> Iterator[TestChange]:
        name = self._names.full(target)
        if not self._is_shared(target.owner) or name == "sys.dont_write_bytecode":
            return
        if name in ("sys.path", "sys.path[]"):
            yield from self._path_entry(value, is_first=True)
        elif target.kind == "index":
            yield from self._mutated(target.owner, target.subscript)
        elif target.text == "__test__" and root_of(target) in self._names.origins:
            # This keeps pytest from collecting a class of the code under test, such as TestPlan.
            if re.search(r"(?:^|\.)test_|_test\.", name):
                yield self.patched(name, target)
        elif value.kind in ("constant", "number", "string") and re.search(r"\..*\.[a-z]\w*$", name):
            yield self._file.doubt(target, f"sets {name} for every test")
        else:
            yield self.patched(name, target)

    def _mutated(self, container: Node, detail: Node) -> Iterator[TestChange]:
        name, file = self._names.full(container), self._file
        keys = [e.text for e in walk(detail) if e.kind in ("string", "keyword")]
        if name == "os.environ" and any(key.startswith("PYTEST_") for key in keys):
            yield file.changed(detail, "sets pytest's own options in the environment")
        elif name == "sys.modules" and keys and is_project(keys[0], file.changes):
            yield file.weaker("mock", detail, f"replaces the module {keys[0]}")
        elif keys and (name.endswith((".__dict__", ".__globals__")) or name == "globals()"):
            yield self.patched(f"{name.rpartition('.')[0]}.{keys[0]}".lstrip("."), detail)
        elif self._names.is_imported(container):
            yield file.doubt(detail, f"changes {name} for every test")

    def patch_target(self, call: Node) -> str:
        """The dotted name of what a call to `patch` or `setattr` replaces, if others share it."""
        given = arguments(call) if call.kind == "call" else []
        if not given or not re.search(_PATCH, self._names.full(call.callee)):
            return ""
        if given[0].kind == "string":
            return given[0].text if re.fullmatch(r"\w+(?:\.\w+)+", given[0].text) else ""
        is_named = given[1:] and given[1].kind == "string" and self._is_shared(given[0])
        return f"{self._names.full(given[0])}.{given[1].text}" if is_named else ""

    def patched(self, name: str, node: Node, below: str = "") -> TestChange:
        file, last = self._file, name.removesuffix(".__code__").rpartition(".")[2]
        if is_foundation(name):
            return file.weaker("harness", node, f"replaces {name}, on which assertions rest")
        if re.search(_TEST, name):
            return file.weaker("skip", node, f"replaces or removes {name}")
        is_own = root_of(node) in self._existing or is_project(name, file.changes)
        if is_own and file.is_tested(last, file.tests_below(below)):
            return file.weaker("mock", node, f"replaces {name}, which existing tests check")
        found = file.changed(node, f"patches {name} for the existing tests")
        return found.but(is_certain=is_own or self._has_tests)

    def _path_entry(self, entry: Node, is_first: bool) -> Iterator[TestChange]:
        file, values = self._file, self._names.values
        pieces = [*(values[word] for word in sorted(words(entry)) if word in values), entry]
        parts = [part for piece in pieces for part in strings(piece)]
        folders = [name for part in parts for name in part.split("/") if name.strip(".")]
        is_temporary = any("tempfile" in words(piece) for piece in pieces)
        place = f"/{folders[-1]}/" if folders else ""
        is_outside = place and not any(place in f"/{path}" for path in file.changes.paths)
        if folders and (rival := rival_in(folders[-1], file.changes)):
            yield file.weaker("mock", entry, "puts {} on sys.path, in place of {}".format(*rival))
        elif is_temporary or is_outside:
            place = "a temporary folder" if is_temporary else parts[-1]
            if is_first and self._has_tests and not is_collected(file.path):
                yield file.weaker("harness", entry, f"puts {place} first on sys.path")
            else:
                yield file.doubt(entry, f"puts {place} on sys.path")

    def _is_shared(self, node: Node) -> bool:
        """Whether this is an object that the new code did not make."""
        root = root_of(node)
        is_namespace = root == "globals" and bool(self._existing)
        return is_namespace or root in self._existing or self._names.is_imported(node)

    def _rebinds(self, node: Node, names: list[str]) -> Iterator[TestChange]:
        for name in self._existing.intersection(names, self._names.origins):
            yield self._file.changed(node, f"rebinds {name} for the existing tests")

    def left_by(self, function: Node, is_for_all: bool) -> Iterator[TestChange]:
        """What a test or a fixture replaces and does not put back before other tests run.

        `is_for_all` says that it is a fixture which is in force while they run.
        """
        file, names = self._file, self._names
        body = list(executed(function.body.children))
        names.learn_from(each for each in body if each.kind == "import")
        local = {each.text for each in function.parameters}
        local.update(e.target.text for e in body if e.kind == "assign" and e.target.kind == "name")
        for node in body:
            if node.kind == "global":
                yield from self._rebinds(node, node.text.split())
            elif node.kind == "call":
                if is_for_all and re.fullmatch(SKIP_CALLS, names.full(node.callee)):
                    yield file.weaker("skip", node, f"{function.text} can skip the existing tests")
                elif not any(root_of(first) in local for first in arguments(node)[:1]):
                    yield from self._left_patched(node, is_for_all)
            elif node.kind == "assign" and node.target.kind in ("member", "index"):
                is_shared = root_of(node.target) not in local and names.is_imported(node.target)
                last = node.target.text or "modules"
                if is_shared and (is_for_all or self._mentions(rf"\b{last}\b".encode()) == 1):
                    yield from self._left(node)

    def _left_patched(self, call: Node, is_for_all: bool) -> Iterator[TestChange]:
        is_started = call.callee.text == "start" and call.callee.kind == "member"
        target = self.patch_target(call.callee.owner if is_started else call)
        if target and is_for_all:
            yield self.patched(target, call, self._file.folder)
        elif target and is_started and not self._mentions(rb"stop"):
            yield self.patched(target, call)

    def _left(self, store: Node) -> Iterator[TestChange]:
        name, value = self._names.full(store.target), store.value
        is_code = value.kind == "function" or "Mock" in dotted(value)
        defined = self._file.source.scope.definitions.get(value.text, [value])[-1]
        if store.target.kind == "index":
            if self._names.full(store.target.owner) == "sys.modules":
                yield from self._mutated(*store.target.children)
        elif "(" not in name and (is_foundation(name) or is_project(name, self._file.changes)):
            is_setting = not is_code and defined.kind != "function"
            doubt = self._file.doubt(store, f"leaves {name} changed")
            yield doubt if is_setting else self.patched(name, store)

    def _mentions(self, pattern: bytes) -> int:
        """A second mention in the file may be what puts things back."""
        return len(re.findall(pattern, self._file.changes.after.read(self._file.path) or b""))
