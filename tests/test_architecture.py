"""Imports point one way, the pure layers do no I/O, and clients and platforms are kept apart."""

import ast
import graphlib
import re
from pathlib import Path

import pytest

from gate.clients.table import CLIENTS

PACKAGE = Path(__file__).parents[1] / "gate"
_PURE = {"shell", "policy", "clients", "languages", "runners", "rules", "engine"}
_COMMAND_LINE = {"setup", "lint", "cases", "commands"}
_ALL_BUT_COMMANDS = _PURE | {"workspace", "tracking", "execution", "handlers"}
# What each folder may import, besides itself and the top-level modules. docs/contributing.md
# has the same table.
MAY_IMPORT = {
    "": set(),
    "shell": set(),
    "policy": set(),
    "clients": set(),
    "languages": set(),
    "runners": {"shell", "languages"},
    "rules": {"shell", "policy", "clients", "languages", "runners"},
    "engine": _PURE,
    "workspace": set(),
    "tracking": _PURE | {"workspace"},
    "execution": _PURE | {"workspace", "tracking"},
    "handlers": _ALL_BUT_COMMANDS,
    **dict.fromkeys(_COMMAND_LINE, _ALL_BUT_COMMANDS | _COMMAND_LINE),
}
ENTRY_POINTS = ("cli.py", "__main__.py")
IO = {"os", "io", "pathlib", "shutil", "subprocess", "tempfile", "time", "socket", "sqlite3"}
PLATFORM = {"fcntl", "msvcrt", "pwd", "grp", "resource", "signal", "_signal", "termios", "platform"}
# The probes run inside the user's test runner, not inside gate.
SOURCES = {
    path.relative_to(PACKAGE).as_posix(): path.read_text(encoding="utf-8")
    for path in sorted(PACKAGE.rglob("*.py"))
    if "probes" not in path.parts
}
TREES = {name: ast.parse(source) for name, source in SOURCES.items()}


def imports(name):
    for node in ast.walk(TREES[name]):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def module_of(dotted):
    """Find the file that an imported name comes from."""
    parts = dotted.split(".")[1:]
    stems = ("/".join(parts[:length]) for length in range(len(parts), -1, -1))
    files = (f"{stem}{end}".lstrip("/") for stem in stems for end in (".py", "/__init__.py"))
    return next(name for name in files if name in SOURCES)


# This counts imports inside functions, and those that only a type checker sees.
USES = {
    name: {module_of(each) for each in imports(name) if each.split(".")[0] == "gate"} - {name}
    for name in SOURCES
}


def folder_of(name):
    return name.partition("/")[0] if "/" in name else ""


def modules_outside(*folders):
    return [name for name in SOURCES if folder_of(name) not in folders]


def test_each_folder_imports_only_what_its_row_names():
    strays = [
        (name, used)
        for name in SOURCES.keys() - ENTRY_POINTS
        for used in USES[name]
        if folder_of(used) not in MAY_IMPORT[folder_of(name)] | {"", folder_of(name)}
    ]
    assert not strays


def test_no_imports_form_a_circle():
    assert len(list(graphlib.TopologicalSorter(USES).static_order())) == len(SOURCES)


def test_gate_diff_needs_no_state():
    seen, waiting = set(), ["commands/diff.py"]
    while waiting:
        seen.add(name := waiting.pop())
        waiting += USES[name] - seen
    assert "rules/review.py" in seen
    assert not [name for name in seen if folder_of(name) in ("tracking", "execution", "handlers")]


@pytest.mark.parametrize("folder", sorted(_PURE - {"policy"}))
def test_the_layers_that_decide_do_no_io(folder):
    used = [(name, each) for name in SOURCES if folder_of(name) == folder for each in imports(name)]
    assert not [(name, each) for name, each in used if each.split(".")[0] in IO]


def test_only_the_system_layer_knows_the_platform():
    for name in (name for name in SOURCES if not name.startswith("workspace/system/")):
        assert not {each.split(".")[0] for each in imports(name)} & PLATFORM, name
        assert not re.search(r"sys\.platform|os\.name\b|os\.killpg", SOURCES[name]), name


def test_nothing_outside_clients_and_setup_depends_on_which_client_calls():
    """Other code asks the table, or an event's abilities. It neither imports nor names a client."""
    folders = tuple(f"clients/{name}/" for name in CLIENTS)
    strays = []
    for name in modules_outside("clients", "setup"):
        strays += [(name, used) for used in USES[name] if used.startswith(folders)]
        texts = (node.value for node in ast.walk(TREES[name]) if isinstance(node, ast.Constant))
        strays += [(name, text) for text in texts if isinstance(text, str) and text in CLIENTS]
    assert not strays


def test_only_handlers_receive_a_session():
    """The command line may open one for a handler. Other functions take the parts they need."""
    strays = []
    for name in modules_outside("handlers"):
        if "handlers/session.py" in USES[name] and folder_of(name) not in ("commands", "cases"):
            strays.append((name, "imports it"))
        for node in ast.walk(TREES[name]):
            if isinstance(node, ast.arg) and re.search(r"(?i)\bsessions?\b", ast.unparse(node)):
                strays.append((name, ast.unparse(node)))
    assert "class Session:" in SOURCES["handlers/session.py"]
    assert not strays
