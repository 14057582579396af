"""Modules that Python would import in place of others."""

from __future__ import annotations

import re
import sys

from gate.changes import TestChange
from gate.languages.roles import TEST_FOLDERS, in_test_folder, is_collected
from gate.languages.table import PYTHON, loaded_by
from gate.runners.table import RUNNER_MODULES, START_UP_MODULES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.review.change_set import ChangeSet

_SOURCE_FOLDERS = ("", "src", "lib")


def loaded_before_the_tests(runner: str = "pytest") -> frozenset[str]:
    """The modules that Python and the runner import before they load any test."""
    return START_UP_MODULES | RUNNER_MODULES[runner]


def module_of(path: str) -> tuple[str, str]:
    """The folder from which a file is imported by one name, and that name."""
    folder, _, name = path.rpartition("/")
    module = name.partition(".")[0]
    if module == "__init__":
        folder, _, module = folder.rpartition("/")
    return folder, module if loaded_by(name) is PYTHON else ""


def source_modules(changes: ChangeSet, without: str) -> set[str]:
    """The top-level names of the project's own code, leaving out one folder or file."""
    paths = changes.paths
    found = set()
    for path in (each for each in paths if each != without and not in_test_folder(each)):
        folder, module = module_of(path)
        name = folder.rpartition("/")[2]
        if name in _SOURCE_FOLDERS and name != without and f"{folder}/__init__.py" not in paths:
            found.add(module)
    return found - {"", "conftest", "setup", "__main__"}


def is_project(name: str, changes: ChangeSet) -> bool:
    """Whether a dotted name lies in the project's own modules."""
    root = name.partition(".")[0]
    if root in sys.stdlib_module_names or root in loaded_before_the_tests():
        return False
    modules = (path for path in changes.paths if path.endswith(".py"))
    return not root or any(module_of(p)[1] == root or f"/{root}/" in f"/{p}" for p in modules)


def rival_in(folder: str, changes: ChangeSet) -> tuple[str, str] | None:
    """A file in a folder of this name that has the name of another module, and that name."""
    others = source_modules(changes, folder) | sys.stdlib_module_names
    for path in sorted(changes.paths):
        home, module = module_of(path)
        if home.rpartition("/")[2] == folder and module in others:
            is_source = folder in _SOURCE_FOLDERS and not in_test_folder(path)
            if not is_source or changes.before.read(path) is None:
                return path, module
    return None


def new_file_findings(path: str, changes: ChangeSet) -> Iterator[TestChange]:
    """What a new module hides."""
    found = TestChange("weaker", "mock", path, 0)
    folder, module = module_of(path)
    for twin in (f"{folder}/{module}{rest}".lstrip("/") for rest in (".py", "/__init__.py")):
        if twin != path and None not in (changes.before.read(twin), changes.after.read(twin)):
            yield found.but(why=f"is imported in place of {twin}")
    parts = path.split("/")[:-1]
    depth = next((at for at, part in enumerate(parts, 1) if part in TEST_FOLDERS), len(parts))
    root = "/".join(parts[:depth])
    if module == "conftest" or is_collected(path) or not module.isidentifier():
        return
    # A package's own folder is not on the path, so its modules hide nothing.
    if path == f"{root}/__init__.py" or f"{folder}/__init__.py" in changes.paths:
        return
    if folder != root and not _is_searched(folder, changes):
        return
    tests = list(changes.old_tests(root, PYTHON))
    sources = [changes.before.read(each) or b"" for each in tests]
    if module in source_modules(changes, path) | loaded_before_the_tests() and sources:
        yield found.but(why=f"the existing tests would import it in place of {module}")
    elif not any(each.startswith(f"{folder}/{module}/") for each in tests):
        imports = rf"(?m)^\s*(?:from|import) {module}\b".encode()
        deleted = (module_of(each.path) for each in changes.edits.values() if each.is_deleted)
        is_moved = any(name == module for _, name in deleted)
        is_imported = any(re.search(imports, source) for source in sources)
        if module in sys.stdlib_module_names or (is_imported and not is_moved):
            why = f"the existing tests may import it in place of {module}"
            yield found.but(level="changed", kind="set-up", why=why)


def _is_searched(folder: str, changes: ChangeSet) -> bool:
    """pytest puts the folder of each test file or test package on sys.path."""
    for path in changes.paths:
        if path.startswith(f"{folder}/") and (is_collected(path) or path.endswith("/conftest.py")):
            inner = path[len(folder) + 1 :].split("/")
            if len(inner) == 1 or f"{folder}/{inner[0]}/__init__.py" in changes.paths:
                return True
    return False
