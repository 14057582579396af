"""Works out, from its files alone, how a project runs its tests and where it keeps them."""

from __future__ import annotations

import json
import os
import posixpath
import re
import shlex
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice

from pathspec import GitIgnoreSpec

from gate.workspace.files import read_bytes
from gate.workspace.process import find_program
from gate.workspace.scan import list_files

MOST_PACKAGES = 12
_DEEPEST = 3
_FILES_SAMPLED = 200
_TEST_FOLDERS = ("tests", "test", "__tests__", "spec")
# A manifest below one of these is a sample or somebody else's.
_NOT_PACKAGES = frozenset((
    *_TEST_FOLDERS, "example", "examples", "samples", "fixtures", "testdata", "templates", "docs",
    "vendor", "third_party",
))  # fmt: skip
_PYTHON_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini")
_PYTHON_TEST = r"test_.*\.py|.*_test\.py|tests\.py"
_SCRIPT_TEST = r".*\.(test|spec)\.[cm]?[jt]sx?"
_NODE_TEST = r"(.*\.test|(.*/)?test/.*)\.[cm]?[jt]s"
_LOCK_FILES = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
# For each of these, a project's tests are run by the tool that keeps its environment.
_PYTHON_MANAGERS = {"uv.lock": "uv", "poetry.lock": "poetry", "Pipfile.lock": "pipenv"}


@dataclass(frozen=True)
class Package:
    folder: str  # from the root; empty for the root itself
    kind: str
    command: str
    # Its command also runs the tests of the packages of its kind below it.
    covers_below: bool = False
    name: str = "tests"

    @property
    def glob(self) -> str:
        return f"/{_literal(self.folder)}/"


@dataclass(frozen=True)
class Survey:
    packages: list[Package]
    tests: list[str]  # globs
    left_out: list[str]  # the folders of packages past the limit


@dataclass(frozen=True)
class _Folder:
    root: str
    path: str
    files: list[str]  # from this folder
    environ: Mapping[str, str]

    def text(self, name: str) -> str:
        data = read_bytes(os.path.join(self.root, self.path, name), 2**20) or b""
        return data.decode("utf-8-sig", "replace")

    def has_program(self, name: str) -> bool:
        return bool(find_program(name, self.path or ".", self.root, self.environ))

    def has_here_or_at_root(self, name: str) -> bool:
        return name in self.files or os.path.exists(os.path.join(self.root, name))


def survey(root: str, environ: Mapping[str, str]) -> Survey:
    files = _own_files(root)
    packages: list[Package] = []
    folders = _package_folders(files)
    for path in folders:
        prefix = f"{path}/" if path else ""
        for manifests, detect in _DETECTORS:
            if path and not any(prefix + name in files for name in manifests):
                continue
            # What lies in a nested package of the same kind is not this one's.
            nested = tuple(
                f"{other}/"
                for other in folders
                if other != path
                and other.startswith(prefix)
                and any(f"{other}/{name}" in files for name in manifests)
            )
            own = [
                name.removeprefix(prefix)
                for name in files
                if name.startswith(prefix) and not name.startswith(nested)
            ]
            found = detect(_Folder(root, path, own, environ))
            if found and not any(_covers(outer, found) for outer in packages):
                packages.append(found)
    left_out = [package.folder for package in packages[MOST_PACKAGES:]]
    return Survey(_named(packages[:MOST_PACKAGES]), _test_globs(list(files)), left_out)


def _own_files(root: str) -> dict[str, None]:
    """A policy is shared, so it should name nothing that a fresh clone lacks."""
    lines = (read_bytes(f"{root}/.gitignore") or b"").decode("utf-8-sig", "replace").splitlines()
    try:
        ignored = GitIgnoreSpec.from_lines(lines)
    except ValueError:
        ignored = GitIgnoreSpec.from_lines([])
    return dict.fromkeys(
        path
        for path in list_files(root)
        if path.isprintable() and not path.startswith(".") and not ignored.match_file(path)
    )


def _package_folders(files: Mapping[str, None]) -> list[str]:
    manifests = {name for names, _ in _DETECTORS for name in names}
    found = {""}
    for path in files:
        *folders, name = path.split("/")
        if name in manifests and len(folders) <= _DEEPEST and not _NOT_PACKAGES & set(folders):
            found.add("/".join(folders))
    return sorted(found)


def _covers(outer: Package, inner: Package) -> bool:
    below = not outer.folder or inner.folder.startswith(f"{outer.folder}/")
    return outer.covers_below and outer.kind == inner.kind and below


def _named(packages: list[Package]) -> list[Package]:
    if len(packages) == 1:
        return packages
    named, used = [], Counter[str]()
    for package in packages:
        stem = re.sub(r"\W+", "-", posixpath.basename(package.folder)).strip("-") or package.kind
        used[stem] += 1
        number = f"-{used[stem]}" if used[stem] > 1 else ""
        named.append(replace(package, name=f"{stem}-tests{number}"))
    return named


def _python(folder: _Folder) -> Package | None:
    tests = [path for path in folder.files if re.fullmatch(_PYTHON_TEST, posixpath.basename(path))]
    if not tests:
        return None
    python = "python" if folder.has_program("python") else "python3"
    has_environment = any(
        folder.has_here_or_at_root(posixpath.join(base, name, "pyvenv.cfg"))
        for base in ("", folder.path)
        for name in (".venv", "venv", "env")
    )
    for lock_file, manager in _PYTHON_MANAGERS.items():
        if folder.has_here_or_at_root(lock_file) and not has_environment:
            python = f"{manager} run python" if folder.has_program(manager) else python
    sources = [folder.text(path) for path in tests[:_FILES_SAMPLED]]
    configuration = [*_PYTHON_MANIFESTS, *(n for n in folder.files if n.startswith("requirements"))]
    uses_pytest = (
        any(posixpath.basename(path) in ("conftest.py", "pytest.ini") for path in folder.files)
        or any("pytest" in folder.text(name) for name in configuration)
        or any(re.search(r"(?m)^(import pytest|from pytest|(async )?def test)", s) for s in sources)
        or not any("TestCase" in source for source in sources)
    )
    if uses_pytest:
        return Package(folder.path, "python", f"{python} -m pytest -q")
    if "manage.py" in folder.files:
        return Package(folder.path, "python", f"{python} manage.py test")
    commands = (f"{python} -m unittest{options}" for options in _discoveries(tests, folder.files))
    return Package(folder.path, "python", " && ".join(commands))


def _discoveries(tests: list[str], files: list[str]) -> Iterator[str]:
    """unittest goes down only into packages, and looks only for `test*.py`."""
    starts = set()
    for path in tests:
        start = posixpath.dirname(path)
        while start and f"{start}/__init__.py" in files:
            start = posixpath.dirname(start)
        starts.add(start)
    usual = all(posixpath.basename(path).startswith("test") for path in tests)
    for start in sorted(starts):
        options = f" -s {shlex.quote(start)}" * bool(start) + " -p '*test*.py'" * (not usual)
        yield f" discover{options}" if options else ""


def _node(folder: _Folder) -> Package | None:
    try:
        script = json.loads(folder.text("package.json"))["scripts"]["test"]
    except (ValueError, LookupError, TypeError, RecursionError):
        script = ""
    if not isinstance(script, str) or not script.strip() or "no test specified" in script:
        tests = (path for path in folder.files if re.fullmatch(_NODE_TEST, path))
        sources = map(folder.text, islice(tests, _FILES_SAMPLED))
        uses_node = any("node:test" in source for source in sources)
        return Package(folder.path, "node", "node --test") if uses_node else None
    managers = (name for lock, name in _LOCK_FILES.items() if folder.has_here_or_at_root(lock))
    manager = next(managers, "npm")
    command = "bun run test" if manager == "bun" else f"{manager} test"
    fans_out = r"--workspaces|-ws\b|\s-r\b|--recursive|\b(turbo|lerna|nx|workspaces)\b"
    return Package(folder.path, "node", command, bool(re.search(fans_out, script)))


def _go(folder: _Folder) -> Package | None:
    has_tests = any(path.endswith("_test.go") for path in folder.files)
    if "go.mod" in folder.files and has_tests:
        return Package(folder.path, "go", "go test ./...")
    return None


def _rust(folder: _Folder) -> Package | None:
    if "Cargo.toml" not in folder.files:
        return None
    if re.search(r"(?m)^\s*\[workspace[].]", folder.text("Cargo.toml")):
        return Package(folder.path, "rust", "cargo test --workspace", covers_below=True)
    return Package(folder.path, "rust", "cargo test")


_DETECTORS: tuple[tuple[tuple[str, ...], Callable[[_Folder], Package | None]], ...] = (
    ((*_PYTHON_MANIFESTS, "requirements.txt", "manage.py"), _python),
    (("package.json",), _node),
    (("go.mod",), _go),
    (("Cargo.toml",), _rust),
)


def _test_globs(files: list[str]) -> list[str]:
    """Only globs that match a file now, so that each one is known to be right."""
    return sorted({glob for path in files for glob in _globs_for(path)})


def _globs_for(path: str) -> Iterator[str]:
    *folders, name = path.split("/")
    if {"vendor", "third_party"} & set(folders):
        return
    folder = next((each for each in folders if each in _TEST_FOLDERS), None)
    is_code = re.search(r"\.(py|[cm]?[jt]sx?|go|rs|rb|java|kt|php|cs|c|cc|cpp|sh|exs)$", name)
    if folder and is_code:
        yield f"{folder}/"
    elif folder:
        return
    elif re.fullmatch(_SCRIPT_TEST, name):
        yield "*." + ".".join(name.split(".")[-2:])
    elif re.fullmatch(r"test_.*\.py", name):
        yield "test_*.py"
    elif match := re.fullmatch(r".*(_test\.(?:py|go))", name):
        yield f"*{match[1]}"
    elif name == "tests.py":
        yield name


def _literal(path: str) -> str:
    return re.sub(r"[*?\[{]", r"[\g<0>]", path)
