"""Imports point one way, the pure layers do no I/O, and each question has one owner."""

import ast
import graphlib
import re
from collections import Counter
from pathlib import Path

import pytest

from gate.clients.table import CLIENTS
from gate.languages.table import BY_ENDING, LANGUAGES
from gate.runners.table import RUNNERS

PACKAGE = Path(__file__).parents[1] / "gate"
# The folders in the order of the table in docs/contributing.md. Each may import those before it.
PURE = [
    *("shell", "policy", "clients", "syntax", "languages", "settings", "runners", "review"),
    *("rules", "engine"),
]
LAYERS = [*PURE, "workspace", "tracking", "execution", "handlers"]
COMMAND_LINE = {"setup", "lint", "cases", "commands"}
MAY_IMPORT = {folder: set(LAYERS[:at]) for at, folder in enumerate(LAYERS)}
MAY_IMPORT |= dict.fromkeys(("", "shell", "policy", "clients", "syntax", "workspace"), frozenset())
MAY_IMPORT |= dict.fromkeys(COMMAND_LINE, COMMAND_LINE.union(LAYERS))
# What judges a change needs no policy and no client.
for _folder in ("languages", "settings", "runners", "review"):
    MAY_IMPORT[_folder] -= {"policy", "clients"}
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


@pytest.mark.parametrize("folder", sorted(set(PURE) - {"policy"}))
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


def test_the_contributing_page_lists_the_folders_in_this_order():
    page = (PACKAGE.parent / "docs" / "contributing.md").read_text(encoding="utf-8")
    rows = re.findall(
        r"(?m)^\| (`[^|]*`) \|", page.partition("## The folders")[2].partition("##")[0]
    )
    listed = [name for row in rows for name in re.findall(r"`(\w+)/`", row)]
    assert listed[: len(LAYERS)] == LAYERS
    assert set(listed) == set(map(folder_of, SOURCES)) - {""}


NOT_SHARED = {
    # These are the tables of the languages, and of their runners and linters.
    *("languages/table.py", "languages/roles.py", "runners/table.py"),
    "review/shortcuts/settings/tools.py",
    # Each of these is about a thing that only one language has.
    *("settings/exports.py", "setup/prettier_style.py", "workspace/bytecode.py"),
}
ROWS = {name.upper() for name in LANGUAGES}
ENDINGS = {f".{ending}" for ending in BY_ENDING}


def is_shared(name):
    """A module or a folder that is named for a language or for a runner is that one's own."""
    parts = set(name.removesuffix(".py").split("/"))
    return name not in NOT_SHARED and parts.isdisjoint({*LANGUAGES, *RUNNERS})


def languages_named_in(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and node.id in ROWS:
            yield node.id
        elif isinstance(node, ast.Constant) and node.value in ENDINGS:
            yield node.value
        # `python` and `go` are programs too, so a name counts where it is set beside a language.
        elif isinstance(node, ast.Compare) and "language" in ast.unparse(node).lower():
            texts = (each.value for each in ast.walk(node) if isinstance(each, ast.Constant))
            yield from (text for text in texts if text in LANGUAGES)


def test_shared_code_names_no_language():
    named = {name: list(languages_named_in(TREES[name])) for name in filter(is_shared, SOURCES)}
    assert not {name: found for name, found in named.items() if found}


def test_shared_code_imports_no_languages_own_module():
    own = {name for name in SOURCES if set(name.removesuffix(".py").split("/")) & LANGUAGES.keys()}
    assert not [(name, used) for name in filter(is_shared, SOURCES) for used in USES[name] & own]


@pytest.mark.parametrize(
    "code", ["row is GO", "path.endswith(('.rs', '.c'))", "edit.language.name == 'python'"]
)
def test_each_way_to_name_a_language_is_noticed(code):
    assert list(languages_named_in(ast.parse(code)))


def test_no_two_classes_have_one_name():
    classes = (each for tree in TREES.values() for each in ast.walk(tree))
    names = Counter(each.name.lstrip("_") for each in classes if isinstance(each, ast.ClassDef))
    assert not [name for name, count in names.items() if count > 1]


def test_a_nodes_parts_are_not_taken_by_number():
    numbered = r"\.children\[-?\d+\]"
    # These have nodes of another kind, which are tree-sitter's or JSON's.
    readers = r"syntax/|shell/|clients/|languages/\w+/(?:syntax|expressions)\.py"
    others = (name for name in SOURCES if not re.match(readers, name))
    assert not [name for name in others if re.search(numbered, SOURCES[name])]
