"""Finds committed code that needs a file which lies on the disk and is not in the commit."""

from __future__ import annotations

from contextlib import suppress

from gate.languages import roles
from gate.languages.source_text import UNREADABLE
from gate.settings.formats import text_of
from gate.text import one_line
from gate.untested import Gap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container, Iterable, Iterator

    from gate.changes import FileChange
    from gate.review.untested.imports.graph import ImportGraph


def left_out(
    committed: Iterable[FileChange],
    in_commit: Container[str],
    graph: ImportGraph,
    is_ignored: Callable[[str], object],
) -> Iterator[Gap]:
    """`committed` has each file as it was before the commits, and as the last one has it."""
    named: set[str] = set()
    for change in committed:
        with suppress(*UNREADABLE):
            # What the code needed before, and did without, is made by a build or kept by each user.
            old = graph.needs_of(change.path, text_of(change.before))
            needed_before = {path for need in old for path in need.files}
            for need in graph.needs_of(change.path, text_of(change.after)):
                if need.is_optional or any(path in in_commit for path in need.files):
                    continue
                for path in need.files[:1]:
                    is_made = roles.is_generated(path, graph.files.text(path))
                    if path in needed_before or path in named or (is_made and is_ignored(path)):
                        continue
                    named.add(path)
                    cause = "git ignores it" if is_ignored(path) else "it was never added"
                    why = f"needs {one_line(path)}, but the commit lacks it: {cause}"
                    yield Gap("left-out", change.path, [need.line], "", why)
