"""Works out which of the project's code a program may have run, where no recorder saw it."""

from __future__ import annotations

import re

from gate.languages.framework import framework_of
from gate.languages.roles import is_in_a_build, may_help_tests
from gate.languages.source_text import UNREADABLE, without_comments
from gate.languages.table import LANGUAGES, language_of
from gate.paths import below, joined
from gate.record import Record
from gate.review.untested.imports.graph import Need
from gate.review.untested.named_code import NamedCode
from gate.runners.results.lines import StartedProgram
from gate.syntax.node import EMPTY, last_name, walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from gate.languages.table import Language
    from gate.review.untested.imports.graph import ImportGraph
    from gate.runners.coverage.probed import GivenProgram
    from gate.runners.unrecorded import Unrecorded
    from gate.syntax.node import Node

_LITERAL = r'\s*"([^"\\]*)"\s*[,)]'


class Reached(Record):
    """The files that a program may have run. For each, the functions that it cannot have."""

    spared: dict[str, set[str]] = {}

    def takes_in(self, path: str, function: str) -> bool:
        outer, _, inner = function.partition(".")
        names = {outer, f"{outer}.{inner.partition('.')[0]}"} - {""}
        return path in self.spared and names.isdisjoint(self.spared[path])


def reach_of(program: Unrecorded, graph: ImportGraph, root: str) -> Reached | None:
    """None if it may have run anything of its language."""
    given, language = program.given, LANGUAGES.get(program.language)
    if not given or not language:
        return None
    try:
        return _reach(given, joined(program.folder, f"-.{language.endings[0]}"), graph, root)
    except UNREADABLE:
        return None


def _reach(given: GivenProgram, place: str, graph: ImportGraph, root: str) -> Reached | None:
    """`place` stands for a file in the folder in which the program started."""
    code = graph.tree_of(place, given.code)
    if given.code:
        first = graph.needs_of(place, given.code)
    else:
        first = [need for name in given.files for need in _entries(name, place, graph, root)]
    # A script of somebody else's may load whatever its settings name.
    if (given.files and not first) or (given.code and code is EMPTY):
        return None
    if (files := graph.closure(first)) is None:
        return None
    trees = {path: graph.tree_of(path, graph.files.text(path)) for path in files}
    found, reached = Reached({path: set() for path in files}), [code, *trees.values()]
    if framework_of(place).HAS_MODULES and not given.files:
        named = NamedCode(code, trees)
        found, reached = Reached({path: named.uncalled(path) for path in files}), named.reached
    loaders: frozenset[str] = getattr(graph.module_for(place), "LOADERS", frozenset())
    return found if all(loaders.isdisjoint(_loads(each)) for each in reached) else None


def _entries(word: str, place: str, graph: ImportGraph, root: str) -> list[Need]:
    """What a word of a command may name, as a script or as a module."""
    path = below(word, root) or joined(place.rpartition("/")[0], word)
    if language_of(path) is language_of(place):
        found = graph.existing([path])
        return [Need(0, [each for each in found if not is_in_a_build(each)])]
    if re.fullmatch(r"\w+(?:/\w+)*", word) and framework_of(place).HAS_MODULES:
        return graph.needs_of(place, f"import {word.replace('/', '.')}.__main__")
    return []


def _loads(node: Node) -> Iterator[str]:
    for each in walk(node):
        if each.kind == "call":
            yield each.callee.text if each.callee.kind == "name" else last_name(each)
        elif each.kind == "import":
            yield re.split(r"[./]", each.module.removeprefix("node:"))[0]


def starts_in_sources(
    language: Language,
    graph: ImportGraph,
    is_test: Callable[[str], bool],
    has_run: Callable[[str], bool],
) -> Iterator[StartedProgram]:
    """The programs that the tests of a compiled language start, going by their source.

    A program that is not spelt out has no words, and is most often the project's own.
    """
    for path in graph.files.paths():
        if language_of(path) is not language or not (is_test(path) or may_help_tests(path)):
            continue
        pattern, text = framework_of(path).STARTS_A_PROGRAM, graph.files.text(path)
        if not re.search(pattern, text) or not has_run(path):
            continue
        code = without_comments(path, text)
        for call in re.finditer(pattern, code):
            spelt = re.match(f"(?:{_LITERAL})*", code[call.end() : call.end() + 500])
            words = re.findall(_LITERAL, spelt[0] if spelt else "")
            yield StartedProgram(tuple(words), path.rpartition("/")[0])
