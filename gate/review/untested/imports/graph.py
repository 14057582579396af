"""The files of a project, joined by their imports."""

from __future__ import annotations

from functools import cached_property

from gate.languages.framework import framework_of
from gate.languages.source_text import parse
from gate.languages.table import language_of
from gate.record import Record
from gate.syntax.node import EMPTY, walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from gate.settings.files import FileTree
    from gate.syntax.node import Node

MOST_FILES = 600


class Need(Record):
    """Something of the project's that a file loads."""

    line: int
    # Any one of these may be meant. With none, gate cannot tell which file it is.
    files: list[str]
    is_optional: bool = False  # The file may work without it.


class ImportGraph:
    def __init__(self, files: FileTree) -> None:
        self.files = files
        self._needs: dict[str, list[Need]] = {}

    def needs(self, path: str) -> list[Need]:
        if path not in self._needs:
            self._needs[path] = self.needs_of(path, self.files.text(path))
        return self._needs[path]

    def needs_of(self, path: str, text: str) -> list[Need]:
        """What the text would need if it stood at this path."""
        if own := self.module_for(path):
            return list(own.needs(path, text, self))
        imports = (each for each in walk(self.tree_of(path, text)) if each.kind == "import")
        found = (Need(e.line, self.existing(framework_of(path).files_of(e, path))) for e in imports)
        return [each for each in found if each.files]

    def module_for(self, path: str) -> Any:
        language = language_of(path)
        return language and language.module_in(__package__)

    def tree_of(self, path: str, text: str) -> Node:
        return parse(path, text.encode(errors="replace")) or EMPTY

    def existing(self, paths: Iterable[str]) -> list[str]:
        """A file that git ignores counts, although the project's list of files may lack it."""
        inside = (path for path in paths if not path.startswith(("/", "..")))
        return [path for path in dict.fromkeys(inside) if self.files.read(path) is not None]

    @cached_property
    def by_folder(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self.files.paths():
            found.setdefault(path.rpartition("/")[0], []).append(path)
        return found

    @cached_property
    def places(self) -> dict[str, set[str]]:
        """The folders in which a folder or a source file of each name lies."""
        found: dict[str, set[str]] = {}
        sources = [path for path in self.files.paths() if language_of(path)]
        for parts in {tuple(path.rpartition(".")[0].split("/")) for path in sources}:
            for depth, name in enumerate(parts):
                found.setdefault(name, set()).add("/".join(parts[:depth]))
        return found

    def closure(self, first: Iterable[Need]) -> list[str] | None:
        """Every file that these lead to, or None if that may be any file."""
        found: dict[str, None] = {}
        pending = list(first)
        for need in pending:
            if not need.files or len(found) > MOST_FILES:
                return None
            for path in (each for each in need.files if each not in found):
                found[path] = None
                pending += self.needs(path)
        return list(found)
