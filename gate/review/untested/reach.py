"""Works out which of the project's code a program may have run, where no recorder saw it."""

from __future__ import annotations

import re

from gate.languages.framework import framework_of
from gate.languages.roles import is_in_a_build, is_tooling
from gate.languages.source_text import UNREADABLE, without_comments
from gate.languages.table import LANGUAGES, language_of
from gate.paths import below, joined
from gate.record import Record
from gate.review.untested.imports.graph import Need
from gate.runners.results.lines import StartedProgram
from gate.syntax.node import EMPTY, dotted, last_name, strings, walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from gate.languages.table import Language
    from gate.review.untested.imports.graph import ImportGraph
    from gate.runners.unrecorded import Unrecorded
    from gate.syntax.node import Node

# Any other decorator may hand its function to a framework, which then calls it by no name.
_PLAIN_MARKS = r"async|overload|final|\w*contextmanager|\w*cache|dataclass|runtime_checkable|wraps"
_LITERAL = r'\s*"([^"\\]*)"\s*[,)]'


class Reached(Record):
    """The files that a program may have run. For each, the functions that it cannot have."""

    spared: dict[str, set[str]] = {}

    def takes_in(self, path: str, function: str) -> bool:
        return path in self.spared and function.partition(".")[0] not in self.spared[path]


def reach_of(program: Unrecorded, graph: ImportGraph, root: str) -> Reached | None:
    """None if it may have run anything of its language."""
    invocation, language = program.invocation, LANGUAGES.get(program.language)
    if not invocation or not language:
        return None
    place = joined(program.folder, f"-.{language.endings[0]}")
    try:
        code = graph.tree_of(place, invocation.code)
        first = graph.needs_of(place, invocation.code)
        if not invocation.code:
            first = [
                _entry(name, program.folder, language, graph, root) for name in invocation.files
            ]
            first = [need for need in first if need.files]
        # A script of somebody else's may load whatever its settings name.
        if (invocation.files and not first) or (invocation.code and code is EMPTY):
            return None
        files = graph.closure(first)
        if files is None:
            return None
        trees = {path: graph.tree_of(path, graph.files.text(path)) for path in files}
        by_name = framework_of(place).HAS_MODULES and not invocation.files
        spared = _never_named(code, trees) if by_name else {path: set[str]() for path in files}
        kept = (
            e for path, tree in trees.items() for e in tree.children if e.text not in spared[path]
        )
        loaders: frozenset[str] = getattr(graph.module_for(place), "LOADERS", frozenset())
        if any(not loaders.isdisjoint(_loads(each)) for each in (code, *kept)):
            return None
    except UNREADABLE:
        return None
    return Reached(spared)


def _entry(name: str, folder: str, language: Language, graph: ImportGraph, root: str) -> Need:
    """The files that a word of a command may name, as a script or as a module."""
    path = below(name, root) or joined(folder, name)
    if language_of(path) is language:
        return Need(0, [each for each in graph.existing([path]) if not is_in_a_build(each)])
    if (
        not re.fullmatch(r"\w+(?:/\w+)*", name)
        or not framework_of(f".{language.endings[0]}").HAS_MODULES
    ):
        return Need(0, [])
    module = name.replace("/", ".")
    needs = graph.needs_of(joined(folder, f"-.{language.endings[0]}"), f"import {module}.__main__")
    return Need(0, [each for need in needs for each in need.files])


def _loads(node: Node) -> Iterator[str]:
    for each in walk(node):
        if each.kind == "call":
            yield each.callee.text if each.callee.kind == "name" else last_name(each)
        elif each.kind == "import":
            yield re.split(r"[./]", each.module.removeprefix("node:"))[0]


def _never_named(code: Node, trees: dict[str, Node]) -> dict[str, set[str]]:
    """A few lines that a test hands to an interpreter call only what they name, and what that does.

    Returns each file's functions and classes to which no chain of names leads.
    """
    waiting: dict[str, list[tuple[str, Node]]] = {}
    aliases: dict[str, set[str]] = {}
    spared: dict[str, set[str]] = {path: set() for path in trees}
    pending = [code]
    for path, tree in {"": code, **trees}.items():
        for each in (each for each in walk(tree) if each.kind == "import"):
            aliases.setdefault(each.text, set()).add(each.member)
        for each in tree.children if path else ():
            if names := _names_that_reach(each):
                spared[path].add(each.text)
                for name in names:
                    waiting.setdefault(name, []).append((path, each))
            else:
                pending.append(each)
    modules = {name for name, members in aliases.items() if "" in members}
    for node in pending:
        if _picks_by_value(node, modules):
            return {path: set() for path in trees}
        used = {each.text for each in walk(node) if each.kind in ("name", "member", "string")}
        for name in used.union(*(aliases.get(name, ()) for name in used)):
            for path, each in waiting.pop(name, ()):
                spared[path].discard(each.text)
                pending.append(each)
    return spared


def _names_that_reach(statement: Node) -> list[str]:
    """Empty for a statement that may run as soon as its file is loaded."""
    if statement.kind not in ("function", "class"):
        return []
    if not all(re.fullmatch(_PLAIN_MARKS, last_name(mark)) for mark in statement.marks):
        return []
    # A module's own `__getattr__` answers to the names that it spells.
    if statement.text.startswith("__"):
        return [text for text in strings(statement) if text.isidentifier()]
    return [statement.text]


def _picks_by_value(node: Node, modules: set[str]) -> bool:
    """Whether it takes things from a module or a class by names that it works out."""
    for call in (each for each in walk(node) if each.kind == "call"):
        if last_name(call) == "__subclasses__":
            return True
        is_reflection = last_name(call) in ("getattr", "vars", "dir", "getmembers") and call.args
        if is_reflection and dotted(call.args[0]) in modules and call.last.kind != "string":
            return True
    return False


def starts_in_sources(
    language: Language,
    graph: ImportGraph,
    is_test: Callable[[str], bool],
    has_run: Callable[[str], bool],
) -> Iterator[StartedProgram]:
    """The programs that the tests of a compiled language start, going by their source.

    A program that is not spelt out has the name "", and is most often the project's own.
    """
    for path in graph.files.paths():
        if language_of(path) is not language or not (is_test(path) or is_tooling(path)):
            continue
        pattern, text = framework_of(path).STARTS_A_PROGRAM, graph.files.text(path)
        if not re.search(pattern, text) or not has_run(path):
            continue
        code = without_comments(path, text)
        for call in re.finditer(pattern, code):
            spelt = re.match(f"(?:{_LITERAL})*", code[call.end() : call.end() + 500])
            words = re.findall(_LITERAL, spelt[0] if spelt else "")
            yield StartedProgram(tuple(words) or ("",), path.rpartition("/")[0])
