"""The files that a Go file needs: those of the packages that it imports, and of its own."""

from __future__ import annotations

import re

from gate.languages.go.modules import module_around
from gate.languages.model import bound_names
from gate.languages.roles import is_collected
from gate.languages.table import GO, language_of
from gate.paths import below, joined
from gate.review.untested.imports.graph import Need

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.review.untested.imports.graph import ImportGraph


def needs(path: str, text: str, graph: ImportGraph) -> Iterator[Need]:
    folder = path.rpartition("/")[0]
    top, module = module_around(folder, graph.files.read)
    yield from _defining(folder, "", path, text, graph)
    for each in graph.tree_of(path, text).children:
        inside = below(each.module, module) if each.kind == "import" and module else None
        if inside is not None:
            package = joined(top, inside)
            yield Need(each.line, _sources_in(package, graph))
            yield from _defining(package, rf"{re.escape(each.text)}\.", path, text, graph)


def _sources_in(folder: str, graph: ImportGraph) -> list[str]:
    beside = graph.by_folder.get(folder, ())
    return [path for path in beside if language_of(path) is GO and not is_collected(path)]


def _defining(folder: str, prefix: str, path: str, text: str, graph: ImportGraph) -> Iterator[Need]:
    """For each name of a package that the text uses, the files that define it."""
    defined: dict[str, list[str]] = {}
    for other in _sources_in(folder, graph):
        for each in graph.tree_of(other, graph.files.text(other)).children:
            is_method = each.kind == "function" and each.marks
            if each.kind != "import" and not is_method:
                for name in bound_names(each):
                    defined.setdefault(name, []).append(other)
    for used in re.finditer(rf"(?<![\w.]){prefix}(\w+)", text):
        if (files := defined.pop(used[1], None)) and path not in files and used[1] != "_":
            yield Need(text.count("\n", 0, used.start()) + 1, files)
