"""A set of changes, with the project as it was before them and as it is after them.

Everything that judges a change reads files through this, so each is read, parsed and traced once,
and only if something asks for it.
"""

from __future__ import annotations

from collections import Counter
from functools import cached_property

from gate.languages import roles
from gate.languages.framework import framework_of
from gate.languages.model import SourceFile
from gate.languages.source_text import UNREADABLE, parse
from gate.languages.table import language_of
from gate.review.code import CodeChanges, code_in, tokens
from gate.review.file_edit import FileEdit
from gate.settings.files import FileTree
from gate.syntax.node import Node

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Iterator

    from gate.changes import FileChange, ProjectFiles
    from gate.languages.framework import Framework
    from gate.languages.model import Declared, Scope, Trace
    from gate.languages.table import Language

MOST_FILES_SEARCHED = 3_000


class ChangeSet:
    def __init__(
        self, changes: Iterable[FileChange], project: ProjectFiles, more_tests: Collection[str] = ()
    ) -> None:
        """`project` answers for every file that `changes` leaves out. It may be another's side."""
        self._project, self._more_tests = project, more_tests
        self._given = {each.path: each for each in changes}
        self.changes = [each for each in self._given.values() if each.before != each.after]
        self.code = CodeChanges(each for each in self.changes if not self.is_test(each.path))
        unchanged = FileTree(project.read)
        self.before = Side(self, {p: c.before for p, c in self._given.items()}, unchanged, True)
        self.after = Side(self, {p: c.after for p, c in self._given.items()}, unchanged, False)
        self.edits = {
            each.path: FileEdit(each, self.is_test(each.path), self.before.tree, self.after.tree)
            for each in self.changes
        }
        self._words: dict[str, set[str]] = {}

    def is_test(self, path: str) -> bool:
        return path in self._more_tests or self._project.is_test(path)

    @cached_property
    def paths(self) -> dict[str, None]:
        """Every file as the project is now, in order. The first use is costly."""
        gone = {path for path, each in self._given.items() if each.after is None}
        return {path: None for path in (*self._project.paths(), *self._given) if path not in gone}

    @cached_property
    def own_paths(self) -> list[str]:
        return [path for path in self.paths if not roles.is_other_peoples(path)]

    @cached_property
    def test_paths(self) -> list[str]:
        return list(filter(self.is_test, self.own_paths))

    def old_tests(self, folder: str, language: Language | None) -> Iterator[str]:
        """The test files below a folder that were there and still are."""
        prefix = f"{folder}/".lstrip("/")
        for path in sorted(self.paths):
            is_wanted = path.startswith(prefix) and language_of(path) is language
            if is_wanted and roles.is_collected(path) and self.before.read(path) is not None:
                yield path

    def tests_near(self, path: str, wanted: Callable[[str], object]) -> list[str]:
        """The wanted test files, beginning with those most likely to be about this file."""
        return nearest(path, filter(wanted, self.test_paths))

    def tests_of(self, path: str) -> Iterator[str]:
        """The files with tests in this file's language, the nearest first."""
        folder, language = path.rpartition("/")[0], language_of(path)
        if roles.keeps_tests_inline(path):
            beside = (each for each in self.own_paths if each.rpartition("/")[0] == folder)
            roots = (each for each in beside if _is_root_module(each))
            for each in dict.fromkeys((path, *roots)):
                if roles.may_hold_inline_tests(each, self.after.read(each)):
                    yield each
        yield from self.tests_near(path, language.builds) if language else ()

    def is_new_line(self, edit: FileEdit, line: int) -> bool:
        """False if the line only moved here, from the same file or from another that changed."""
        return line in edit.added and edit.added[line] not in self._removed_lines

    @cached_property
    def _removed_lines(self) -> set[str]:
        found: set[str] = set()
        for edit in self.edits.values():
            old = Counter(map(str.strip, edit.before.split("\n")))
            found.update(old - Counter(map(str.strip, edit.lines)))
        return found

    def gone_among(self, words: Iterable[str], path: str, code: CodeChanges | None = None) -> str:
        """One of the words that has left the code, and that the tests in `path` no longer use.

        `code` may be other changes to the code than these.
        """
        code = code or self.code
        if path not in self._words:
            self._words[path] = set(tokens(code_in(path, self.after.read(path))))
        gone = sorted(code.gone.intersection(words) - self._words[path])
        name = max(gone, key=lambda each: (code.is_function(each), len(each)), default="")
        return f"{name}()" if name and code.is_function(name) else name


class Side(FileTree):
    """The project before the changes, or after them. Both list the files as they are after."""

    def __init__(
        self, whole: ChangeSet, changed: dict[str, bytes | None], rest: FileTree, is_old: bool
    ) -> None:
        super().__init__(
            lambda path: changed[path] if path in changed else rest.read(path), lambda: whole.paths
        )
        self.is_test = whole.is_test
        self._whole, self._code, self._is_old = whole, whole.code, is_old
        self._trees: dict[str, Node | None] = {}
        self._sources: dict[str, SourceFile | None] = {}
        self._frameworks: dict[str, Framework] = {}
        self._neighbours: dict[str, list[SourceFile]] = {}
        self._traces: dict[tuple[Scope, bool], Trace | None] = {}

    def tree(self, path: str) -> Node | None:
        """None if there is no such file, or if it cannot be read."""
        if path not in self._trees:
            content = self.read(path)
            self._trees[path] = None if content is None else parse(path, content)
        return self._trees[path]

    def source(self, path: str) -> SourceFile | None:
        """The file with its tests found."""
        if path not in self._sources:
            tree = self.tree(path)
            source = self._sources[path] = SourceFile(path, tree) if tree else None
            if source:
                framework_of(path).collect(source, self.is_test(path))
        return self._sources[path]

    def framework_for(self, path: str) -> Framework:
        """Its language's framework, as the libraries that this file uses spell things."""
        if path not in self._frameworks:
            general, source = framework_of(path), self.source(path)
            self._frameworks[path] = general.for_file(source, self) if source else general
        return self._frameworks[path]

    def tests_in(self, path: str) -> list[Declared]:
        source = None if roles.is_data(path) or roles.is_snapshot(path) else self.source(path)
        return source.tests if source else []

    @cached_property
    def tests_in_changed_files(self) -> list[Declared]:
        edits = (each for each in self._whole.edits.values() if each.may_hold_tests)
        return [test for edit in edits for test in self.tests_in(edit.path)]

    def trace(self, test: Declared, unrolls: bool = True) -> Trace | None:
        """None if the test is too long or too deeply nested to follow."""
        from gate.review.tracing.cases import trace_of
        from gate.review.tracing.state import TooLong

        slot = (test.scope, unrolls)
        if slot not in self._traces:
            try:
                self._traces[slot] = trace_of(test, self, unrolls)
            except (TooLong, *UNREADABLE):
                self._traces[slot] = None
        return self._traces[slot]

    def beside(self, path: str) -> list[SourceFile]:
        """The other changed test files of the same folder and language."""
        if path not in self._neighbours:
            folder, language = path.rpartition("/")[0], language_of(path)
            others = (each for each in self._whole.edits.values() if each.path != path)
            near = (e.path for e in others if e.folder == folder and e.language is language)
            self._neighbours[path] = [source for e in near if (source := self.helper([e]))]
        return self._neighbours[path]

    def helper(self, paths: Iterable[str]) -> SourceFile | None:
        """The first of these files that exists and belongs to the tests."""
        wanted = (e for e in paths if language_of(e) and self.is_test(e) and not roles.is_data(e))
        return next(filter(None, map(self.source, wanted)), None)

    @property
    def renames(self) -> dict[str, str]:
        """The new name of each thing that the change renames in the code."""
        return self._code.renames

    def constant(self, name: str, line: int) -> Node | None:
        """The value of a constant that the change adds to the code."""
        text = None if self._is_old else self._code.constants.get(name)
        if text is None:
            return None
        if text.startswith(('"', "'")):
            return Node("string", text[1:-1], (), line)
        return Node("number", text, (), line)

    def unshared_parameters(self, function: str) -> dict[int, str]:
        """The required parameters, by position, that a function has on this side only."""
        old, new = self._code.signatures.get(function, ([], []))
        own, other = (old, new) if self._is_old else (new, old)
        return {at: name for at, name in enumerate(own) if name not in other}


def _is_root_module(path: str) -> bool:
    name = path.rpartition("/")[2]
    return roles.stands_for_its_folder(path) or name in framework_of(path).PACKAGE_ROOTS


def nearest(path: str, others: Iterable[str]) -> list[str]:
    """Files named after this one come first, and then those that share most of its folders."""
    *folders, name = path.split("/")
    stem = name.partition(".")[0]

    def distance(other: str) -> tuple[bool, int]:
        *theirs, their_name = other.split("/")
        return stem not in their_name, -len(set(folders).intersection(theirs))

    return sorted(others, key=distance)[:MOST_FILES_SEARCHED]
