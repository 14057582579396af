"""The harness of pytest and unittest."""

from __future__ import annotations

import ast
import re

from gate.rules.additions.compare import compare
from gate.rules.additions.python.tree import parse
from gate.rules.harness.check import Check, joined, upwards
from gate.rules.harness.edit import Edit, dig, parsed, table, trusted_settings
from gate.rules.harness.paths import (
    MODULE_ENDINGS,
    PYTEST_CONFIGS,
    RUNNER_MODULES,
    START_UP_MODULES,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TABLES = {
    "pyproject.toml": (("tool", "pytest", "ini_options"), ("tool", "pytest")),
    "setup.cfg": (("tool:pytest",),),
}
_ENTRY_POINTS = (
    ("project", "entry-points"),
    ("tool", "poetry", "plugins"),
    ("options.entry_points",),
    (),
)
# These change what pytest prints, not what it runs.
_DISPLAY_KEYS = r"markers|log_(?:cli|file).*|junit_.*|console_output_style|cache_dir|verbosity_.*"
_DISPLAY_FLAGS = r"-[vq]+|-r\w+|--(?:verbose|quiet|showlocals|(?:tb|color|durations)=\w+)"


def python_change(edit: Edit, check: Check, additions: bool) -> str:
    if shadow := _shadow(edit, check):
        return shadow
    if check.runner != "pytest":
        return ""
    if edit.name.lower() == "conftest.py":
        return _conftest(edit, check, additions)
    if edit.name in PYTEST_CONFIGS and (changed := _configuration(edit, check)):
        return changed
    return _plugins(edit, check)


def _shadow(edit: Edit, check: Check) -> str:
    module, _, ending = edit.name.lower().rpartition(".")
    folder = edit.folder
    if module in ("__init__", "__main__"):
        folder, _, module = folder.rpartition("/")
    if (
        ending not in MODULE_ENDINGS
        or module not in RUNNER_MODULES[check.runner] | START_UP_MODULES
    ):
        return ""
    # An editable install puts `src` on the path; PYTHONPATH may put any folder there.
    searched = [
        joined(place, entry)
        for place, words in check.commands
        for word in words
        if word.startswith("PYTHONPATH=")
        for entry in word.partition("=")[2].split(":")
    ]
    searched += [joined(place, entry) for place in check.folders for entry in ("", "src")]
    if folder not in searched or _same_code(edit):
        return ""
    if module in START_UP_MODULES:
        return f"it {edit.verb} {module}, which Python runs before the tests"
    return f"it {edit.verb} a module that is imported in place of {module}"


def _conftest(edit: Edit, check: Check, additions: bool) -> str:
    if not (check.runs_below(edit.folder) or check.runs_above(edit.folder)) or _same_code(edit):
        return ""
    if not additions and check.has_tests_below(edit.folder):
        return f"it {edit.verb} code that pytest runs with the protected tests"
    found = compare(edit.path, edit.before, edit.after, check.project)
    return found.problem or found.doubt


def _same_code(edit: Edit) -> bool:
    # An empty module still shadows another; an empty conftest.py does nothing.
    if None in (edit.before, edit.after) and edit.name != "conftest.py":
        return False
    old, new = parse(edit.before or b""), parse(edit.after or b"")
    return old is not None and new is not None and ast.dump(old) == ast.dump(new)


def _configuration(edit: Edit, check: Check) -> str:
    """pytest takes one file, so a new one matters for what it hides too."""
    if not check.runs_below(edit.folder):
        return ""
    starts = [*check.folders, *sorted(check.named)]
    paths = [start for start in starts if start in check.folders or _holds_tests(start, check)]
    if edit.path not in check.named and all(
        _in_force(start, edit, edit.before, check) == _in_force(start, edit, edit.after, check)
        for start in paths
    ):
        return ""
    old, new = (_own_table(edit.name, side) for side in edit.settings())
    if edit.path in check.named and _deciding(old[1]) == _deciding(new[1]):
        return ""
    return f"it changes [{new[0] or old[0] or 'pytest'}]"


def _holds_tests(path: str, check: Check) -> bool:
    return path.endswith(".py") or any(
        each.startswith(f"{path}/") for each in check.project.paths()
    )


def _in_force(start: str, edit: Edit, content: bytes | None, check: Check) -> object:
    for folder in upwards(start.rpartition("/")[0] if start.endswith(".py") else start):
        for name in PYTEST_CONFIGS:
            is_edited = joined(folder, name) == edit.path
            found = content if is_edited else check.project.read(joined(folder, name))
            read = parsed if is_edited and content is edit.after else trusted_settings
            title, options = _own_table(name, read(name, found))
            if found is not None and (title or "pytest" in name):
                deciding = _deciding(options)
                return (folder, deciding) if deciding else None
    return None


def _own_table(name: str, settings: Any) -> tuple[str, dict[str, Any]]:
    for keys in _TABLES.get(name, (("pytest",),)):
        if dig(settings, *keys) is not None:
            return ".".join(keys), table(settings, *keys)
    return "", {}


def _deciding(options: dict[str, Any]) -> dict[str, list[str]]:
    deciding = {}
    for key, value in options.items():
        words = " ".join(map(str, value if isinstance(value, list) else [value])).split()
        if key == "addopts":
            words = [word for word in words if not re.fullmatch(_DISPLAY_FLAGS, word)]
        if (words or key != "addopts") and not re.fullmatch(_DISPLAY_KEYS, key):
            deciding[key] = words
    return deciding


def _plugins(edit: Edit, check: Check) -> str:
    if not any(b"pytest11" in (side or b"") for side in (edit.before, edit.after)):
        return ""
    if not (check.runs_below(edit.folder) or check.runs_above(edit.folder)):
        return ""
    if edit.name == "setup.py":
        changed = _setup_plugins(edit.before) != _setup_plugins(edit.after)
    else:
        changed = edit.name in (*PYTEST_CONFIGS, "entry_points.txt") and edit.alters(
            lambda settings: [dig(settings, *keys, "pytest11") for keys in _ENTRY_POINTS]
        )
    return "it changes the pytest11 entry points, which pytest loads as plugins" if changed else ""


def _setup_plugins(source: bytes | None) -> list[str]:
    found = []
    for node in ast.walk(parse(source or b"") or ast.Pass()):
        if isinstance(node, ast.Dict):
            pairs = zip(node.keys, node.values, strict=True)
            found += [ast.dump(to) for key, to in pairs if getattr(key, "value", "") == "pytest11"]
        elif isinstance(node, ast.keyword) and node.arg == "pytest11":
            found.append(ast.dump(node.value))
        elif isinstance(node, ast.Constant) and "[pytest11]" in str(node.value):
            found.append(str(node.value))
    return found
