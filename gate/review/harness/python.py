"""What steers pytest, unittest and Django, other than their options."""

from __future__ import annotations

from gate.languages.source_text import is_same_code
from gate.paths import below, joined
from gate.review.change_set import ChangeSet
from gate.review.classify import classify
from gate.review.harness.check import Difference
from gate.review.tampering.python.modules import loaded_before_the_tests, module_of
from gate.runners.known.pytest import folders_named
from gate.runners.table import PYTEST_CONFIGS, START_UP_MODULES
from gate.runners.vocabulary import PATH
from gate.settings.values import dig
from gate.syntax.node import option, walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.review.file_edit import FileEdit
    from gate.review.harness.check import CheckedTests
    from gate.syntax.node import Node

_ENTRY_POINTS = (
    ("project", "entry-points"),
    ("tool", "poetry", "plugins"),
    ("options.entry_points",),
    (),
)


def differences(edit: FileEdit, tests: CheckedTests) -> Iterator[Difference]:
    yield from _early_module(edit, tests)
    if tests.runner != "pytest":
        return
    if edit.name.lower() == "conftest.py":
        yield from _conftest(edit, tests)
    elif _changes_plugins(edit) and tests.runs_near(edit.folder):
        why = "it changes the pytest11 entry points, which pytest loads as plugins"
        yield Difference("changed", why)


def _early_module(edit: FileEdit, tests: CheckedTests) -> Iterator[Difference]:
    """A module that Python would import before the runner, or in place of it."""
    name = edit.name.lower().replace("__main__.", "__init__.")
    folder, module = module_of(f"{edit.folder}/{name}")
    if module not in loaded_before_the_tests(tests.runner):
        return
    # An empty module still shadows another, so only an edit can leave things as they were.
    is_idle = edit.verb == "changes" and _is_same_code(edit)
    if folder.lstrip("/") not in _searched_folders(tests) or is_idle:
        return
    if module in START_UP_MODULES:
        yield Difference("changed", f"it {edit.verb} {module}, which Python runs before the tests")
    else:
        why = f"it {edit.verb} a module that is imported in place of {module}"
        yield Difference("weaker" if edit.is_new else "harmless", why)


def _searched_folders(tests: CheckedTests) -> Iterator[str]:
    """An editable install puts `src` on the path, and PYTHONPATH may put any folder there."""
    for folder in tests.folders:
        yield from (folder, joined(folder, "src"))
    for step in tests.launch.steps:
        for name, _, value in (each.partition("=") for each in step.env):
            if name == "PYTHONPATH":
                yield from (joined(step.folder, entry) for entry in value.split(":"))


def _conftest(edit: FileEdit, tests: CheckedTests) -> Iterator[Difference]:
    """In review, what the file says is classified as test code, so it is left out here."""
    if tests.mode == "review" or _is_same_code(edit) or not _is_loaded(edit.folder, tests):
        return
    if tests.mode != "additions" and tests.tests_below(edit.folder):
        why = f"it {edit.verb} code that pytest runs with the protected tests"
        yield Difference("changed", why)
        return
    for found in classify(ChangeSet([edit.change], tests.changes.before, [edit.path])):
        if found.level != "harmless":
            yield Difference(found.level, found.why)


def _is_loaded(folder: str, tests: CheckedTests) -> bool:
    """pytest loads the conftest.py of each folder above or below where it looks for tests."""
    for run in tests.launch.runs:
        named = folders_named(run.values(f"{PATH} testpaths"), run.folder, tests.changes.before)
        for place in named or [run.folder]:
            if below(place, folder) is not None or below(folder, place) is not None:
                return True
    return False


def _is_same_code(edit: FileEdit) -> bool:
    return is_same_code(edit.path, edit.change.before, edit.change.after)


def _changes_plugins(edit: FileEdit) -> bool:
    if "pytest11" not in edit.before + edit.after:
        return False
    if edit.name == "setup.py":
        return _setup_plugins(edit.old_tree) != _setup_plugins(edit.tree)
    if edit.name not in (*PYTEST_CONFIGS, "entry_points.txt"):
        return False
    old, new = edit.settings()
    return any(dig(old, *keys, "pytest11") != dig(new, *keys, "pytest11") for keys in _ENTRY_POINTS)


def _setup_plugins(tree: Node) -> list[int]:
    found = []
    for node in walk(tree):
        if listed := option(node, "pytest11"):
            found.append(listed.key)
        elif node.kind == "string" and "[pytest11]" in node.text:
            found.append(node.key)
    return found
