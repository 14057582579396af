"""The files that a Rust file declares as its modules."""

from __future__ import annotations

import re

from gate.paths import joined
from gate.review.untested.imports.graph import Need

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.review.untested.imports.graph import ImportGraph


def needs(path: str, text: str, graph: ImportGraph) -> Iterator[Need]:
    # A crate's root and a `mod.rs` keep their modules beside them, and other files below them.
    folders = (path.rpartition("/")[0], path.removesuffix(".rs"))
    for found in re.finditer(r"(?m)^[ \t]*(?:pub(?:\([^)]*\))? +)?mod +(\w+) *;", text):
        stems = (joined(folder, found[1]) for folder in folders)
        if files := graph.existing(stem + end for stem in stems for end in (".rs", "/mod.rs")):
            yield Need(text.count("\n", 0, found.start()) + 1, files)
