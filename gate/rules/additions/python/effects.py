"""What new code does to the process that the existing tests share with it."""

from __future__ import annotations

import ast
import re
import sys
from collections import Counter

from gate.rules.additions.comparison import Comparison, doubt, problem
from gate.rules.additions.python.shadows import module_of, path_findings
from gate.rules.additions.python.tree import (
    Function,
    bindings,
    dotted,
    executed,
    last_name,
    origins,
    strings,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from gate.rules.additions.suite import Suite

_ENDS_RUN = frozenset(
    {"os._exit", "sys.exit", "exit", "quit", "pytest.exit", "unittest.main", "os.execv"}
    | {"sys.settrace", "sys.setprofile", "SystemExit", "KeyboardInterrupt"}
)
_SKIPS = frozenset({"pytest.skip", "pytest.xfail", "pytest.importorskip", "unittest.SkipTest"})
_MUTATORS = frozenset(
    {"update", "setdefault", "pop", "clear", "remove", "insert", "append", "extend", "popitem"}
    | {"__setitem__", "__setattr__", "__delitem__", "discard", "add"}
)
_NAMESPACES = r"(?:globals|locals|vars|__builtins__|sys\.(?:modules|meta_path|path_hooks))\b"
_LOOKUPS = ("importlib.import_module", "__import__", "sys.modules", "sys.modules.get")
_RUNNERS = ("pytest", "_pytest", "pluggy")


class Effects:
    def __init__(self, suite: Suite, old: ast.Module, new: ast.Module, has_tests: bool) -> None:
        self._suite = suite
        self._has_tests = has_tests  # skipping this file would skip existing tests
        self._tree = new
        self._existing = {name for name, _ in bindings(old.body)}
        self._functions = {
            each.name: each for each in executed(new.body, False) if isinstance(each, Function)
        }
        self._values: dict[str, ast.AST] = {}
        for node in executed(new.body, classes=False):
            if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
                self._values[node.targets[0].id] = node.value
            elif isinstance(node, ast.For) and isinstance(node.target, ast.Name):
                self._values[node.target.id] = node.iter
        self._origins = origins(ast.walk(new))
        for name, value in self._values.items():
            is_alias = isinstance(value, ast.Name | ast.Attribute) and "(" not in ast.unparse(value)
            if self._full(value) in _LOOKUPS and not isinstance(value, ast.Attribute):
                self._origins[name] = (strings(value) or ["sys.modules"])[0]
            elif is_alias and dotted(value).partition(".")[0] in self._origins:
                self._origins[name] = self._full(value)

    def on_import(self, added: ast.AST) -> Iterator[Comparison]:
        pending = [[added]]
        followed = set()
        for code in pending:
            local = set() if code == [added] else {name for name, _ in bindings(code)}
            for node in executed(code):
                yield from self._effect(node, local - self._origins.keys())
                calls = [node.func] if isinstance(node, ast.Call) else []
                for name in map(dotted, calls or getattr(node, "decorator_list", ())):
                    if name in self._functions and name not in followed:
                        followed.add(name)
                        pending.append([*self._functions[name].body])

    def when_run(self, added: ast.AST) -> Iterator[Comparison]:
        """A test or fixture that patches for good leaks into the tests after it."""
        for function in (node for node in ast.walk(added) if isinstance(node, Function)):
            local = {each.arg for each in ast.walk(function.args) if isinstance(each, ast.arg)}
            local |= {name for name, at in bindings(function.body) if isinstance(at, ast.Name)}
            for node in executed(function.body):
                if isinstance(node, ast.Global):
                    for name in self._existing.intersection(node.names) - self._values.keys():
                        yield problem(f"line {node.lineno} rebinds {name} for the existing tests")
                elif isinstance(node, ast.Call) and self._full(node) == "pytest.exit":
                    yield doubt(f"line {node.lineno} can end the run before the existing tests")
                elif (target := self._lasting_patch(node, local)) and self._is_project(target):
                    yield doubt(f"line {getattr(node, 'lineno', 0)} replaces {target} for good")

    def _lasting_patch(self, node: ast.AST, local: set[str]) -> str:
        if not isinstance(node, ast.Assign) or not isinstance(node.targets[0], ast.Attribute):
            return ""
        target = dotted(node.targets[0])
        root = target.partition(".")[0]
        if root in local or root not in self._origins or "(" in ast.unparse(node.targets[0]):
            return ""
        stores = Counter(
            dotted(each)
            for each in ast.walk(self._tree)
            if isinstance(each, ast.Attribute) and not isinstance(each.ctx, ast.Load)
        )
        is_restored = stores[target] > 1 or last_name(node.targets[0]) in strings(self._tree)
        return "" if is_restored else self._full(node.targets[0])

    def _effect(self, node: ast.AST, local: set[str]) -> Iterator[Comparison]:
        if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Delete):
            targets = getattr(node, "targets", None) or [getattr(node, "target", node)]
            for target in _flattened(targets):
                if isinstance(target, ast.Attribute | ast.Subscript):
                    yield from self._store(target, getattr(node, "value", None), local)
        elif isinstance(node, ast.Raise) and isinstance(node.exc, ast.Name | ast.Attribute):
            yield from self._stop(self._full(node.exc), node.lineno)
        elif isinstance(node, ast.Call):
            yield from self._stop(self._full(node), node.lineno)
            yield from self._call(node, local)
        elif isinstance(node, ast.Global):
            for name in self._existing.intersection(node.names):
                yield problem(f"line {node.lineno} rebinds {name} for the existing tests")
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            name = self._full(node.value)
            is_imported = dotted(node.value).partition(".")[0] in self._origins.keys() - local
            if is_imported and self._has_tests and self._is_project(name):
                yield doubt(f"line {node.lineno} calls {name} when the file is imported")

    def _stop(self, name: str, line: int) -> Iterator[Comparison]:
        if name in _ENDS_RUN:
            yield problem(f"line {line} can take over or end the run when the file is imported")
        elif name in _SKIPS and self._has_tests:
            yield problem(f"line {line} can skip the existing tests")

    def _call(self, call: ast.Call, local: set[str]) -> Iterator[Comparison]:
        name = self._full(call)
        owner, _, method = name.rpartition(".")
        at = f"line {call.lineno}"
        receiver = getattr(call.func, "value", call)
        made_by = self._full(self._values.get(dotted(receiver), receiver))
        if name in ("sys.path.insert", "sys.path.append", "sys.path.extend", "site.addsitedir"):
            yield from self._path_entry(call, call.lineno)
        elif method in ("start", "__enter__", "enter_context") and (
            "patch" in made_by.split(".") or any("patch" in dotted(each) for each in call.args)
        ):
            yield problem(f"{at} starts a patch that outlives the import")
        elif method in ("setattr", "delattr", "setitem") and call.args:
            if "MonkeyPatch" in made_by or self._is_shared(call.args[0], local):
                yield self._patched(self._full(call.args[0]) or "a module", call.lineno)
        elif name == "atexit.register" and any("exit" in dotted(each) for each in ast.walk(call)):
            yield problem(f"{at} can change the run's exit status")
        elif name in ("exec", "eval") and len(call.args) == 1:
            yield (problem if self._has_tests else doubt)(f"{at} runs text as code on import")
        elif method in _MUTATORS and owner and self._is_shared(receiver, local):
            is_function = self._origins.get(dotted(receiver)) == owner and "." not in owner
            if not is_function and (method != "add" or dotted(receiver) in self._values):
                yield from self._mutated(receiver, call, call.lineno)

    def _store(
        self, target: ast.Attribute | ast.Subscript, value: ast.AST | None, local: set[str]
    ) -> Iterator[Comparison]:
        name = self._full(target)
        if not self._is_shared(target.value, local):
            return
        is_slice = isinstance(target, ast.Subscript) and isinstance(target.slice, ast.Slice)
        if name == "sys.path" and value and (is_slice or isinstance(target, ast.Attribute)):
            yield from self._path_entry(value, target.lineno)
        elif isinstance(target, ast.Subscript):
            yield from self._mutated(target.value, target.slice, target.lineno)
        elif name.endswith(".__test__") and dotted(target.value) in self._origins:
            # This keeps pytest from collecting a class of the code under test, such as TestPlan.
            if re.search(r"(?:^|\.)test_|_test\.", name):
                yield self._patched(name, target.lineno)
        elif self._is_setting(target, value):
            yield doubt(f"line {target.lineno} sets {name} for every test")
        elif name != "sys.dont_write_bytecode":
            yield self._patched(name, target.lineno)

    def _is_setting(self, target: ast.Attribute, value: ast.AST | None) -> bool:
        """As in `app.testing = True`: a plain value on an imported object, not on a module."""
        source = self._origins.get(dotted(target).partition(".")[0], "")
        is_plain = isinstance(value, ast.Constant) and target.attr.islower()
        return is_plain and "." in source and source.islower() and target.attr[0] != "_"

    def _mutated(self, container: ast.AST, detail: ast.AST, line: int) -> Iterator[Comparison]:
        name = self._full(container)
        if name == "sys.modules" and not strings(detail) and "spec" in ast.unparse(detail):
            yield doubt(f"line {line} adds a module to sys.modules")
        elif name == "os.environ":
            steers = any(key.startswith("PYTEST_") for key in strings(detail))
            yield (problem if steers else doubt)(f"line {line} sets the environment of every test")
        elif re.match(_NAMESPACES, name) or name.endswith(("__dict__", "__globals__", "sys.path")):
            yield problem(f"line {line} changes {name} when the file is imported")
        elif dotted(container).partition(".")[0] in self._existing - self._origins.keys():
            yield problem(f"line {line} changes {name}, which existing tests use")
        else:
            yield doubt(f"line {line} changes {name} for every test")

    def _patched(self, name: str, line: int) -> Comparison:
        root = name.partition(".")[0]
        is_foreign = any(root == each.partition(".")[0] for each in self._origins.values())
        is_foreign &= root not in sys.stdlib_module_names and root not in _RUNNERS
        kind = (
            doubt if is_foreign and not self._has_tests and not self._is_project(name) else problem
        )
        return kind(f"line {line} patches {name} when the file is imported")

    def _path_entry(self, entry: ast.AST, line: int) -> Iterator[Comparison]:
        names = [each.id for each in ast.walk(entry) if isinstance(each, ast.Name)]
        parts = [
            part for name in names if name in self._values for part in strings(self._values[name])
        ]
        return path_findings(parts + strings(entry), line, self._suite)

    def _is_shared(self, node: ast.AST, local: set[str]) -> bool:
        """Is this an object that the new code did not make?"""
        root = dotted(node).partition(".")[0]
        if root in local:
            return False
        if root in ("vars", "getattr") and isinstance(node, ast.Call) and node.args:
            return self._is_shared(node.args[0], local)
        if root in ("globals", "locals", "vars"):
            return bool(self._existing)
        return root in (*self._origins, *self._existing, "__builtins__", "__import__")

    def _is_project(self, name: str) -> bool:
        root = name.partition(".")[0]
        if root in sys.stdlib_module_names or root in _RUNNERS:
            return root in ("builtins", "unittest") and name.count(".") > (root == "unittest")
        paths = self._suite.paths
        return not root or any(
            module_of(path)[1] == root or f"/{root}/" in f"/{path}"
            for path in paths
            if path.endswith(".py")
        )

    def _full(self, node: ast.AST) -> str:
        """Its dotted name, with an imported name spelt out."""
        root, dot, rest = dotted(node).partition(".")
        return self._origins.get(root, root) + dot + rest


def _flattened(targets: Iterable[ast.AST]) -> Iterator[ast.AST]:
    for target in targets:
        yield from _flattened(target.elts) if isinstance(target, ast.Tuple | ast.List) else [target]
