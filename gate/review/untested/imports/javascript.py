"""The modules that a script loads."""

from __future__ import annotations

import re

from gate.languages.javascript.framework import resolved
from gate.languages.roles import is_in_a_build
from gate.languages.source_text import without_comments
from gate.languages.table import JAVASCRIPT
from gate.paths import joined, upwards
from gate.review.untested.imports.graph import Need
from gate.settings.values import table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.review.untested.imports.graph import ImportGraph

LOADERS = frozenset({"eval", "child_process", "worker_threads", "vm", "execa", "createRequire"})
# This reads the text, since the tree holds neither imports of types nor `export ... from`.
_IMPORT = (
    r"""(?:\bfrom\s*|\bimport\s*\(?\s*|\brequire\s*\(\s*)["']([^"'\n]+)["'](?!\s*\+)"""
    r"|(?<![\w.])(?:import|require)\s*\("
)
_OF_NODE = (
    r"node:.*|(?:assert|buffer|child_process|crypto|events|fs|https?|module|net|os|path|process"
    r"|readline|stream|timers|tty|url|util|vm|worker_threads|zlib)(?:/.*)?"
)


def needs(path: str, text: str, graph: ImportGraph) -> Iterator[Need]:
    for found in re.finditer(_IMPORT, without_comments(path, text)):
        module = found[1] or ""
        line = text.count("\n", 0, max(text.find(found[0]), 0)) + 1
        if re.fullmatch(_OF_NODE, module) or _is_installed(module, path, graph):
            continue
        files = graph.existing(_candidates(module, path)) if module else []
        # A build stands for sources that it does not name.
        yield Need(line, [each for each in files if not is_in_a_build(each)])


def _candidates(module: str, path: str) -> Iterator[str]:
    stems = [resolved(module, path)] if module.startswith(".") else []
    if module.startswith(("@/", "~/")):  # These are the usual aliases of a package's sources.
        above = upwards(path.rpartition("/")[0])
        stems = [joined(folder, top, module[2:]) for folder in above for top in ("src", "")]
    for stem in stems:
        for index in ("", "/index"):
            yield from (f"{stem}{index}.{ending}" for ending in JAVASCRIPT.endings)
        if "." in stem.rpartition("/")[2]:
            yield stem


def _is_installed(module: str, path: str, graph: ImportGraph) -> bool:
    """Whether it is a package that is not one of the project's own."""
    name = "/".join(module.split("/")[: 2 if module.startswith("@") else 1])
    for folder in upwards(path.rpartition("/")[0]):
        package = graph.files.data(joined(folder, "package.json"))
        if version := (table(package, "dependencies") | table(package, "devDependencies")).get(
            name
        ):
            is_linked = str(version).startswith(("workspace:", "file:", "link:", "*"))
            return not is_linked and name.rpartition("/")[2] not in graph.places
    return False
