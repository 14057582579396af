"""What holds for the languages whose tests are methods of a class."""

from __future__ import annotations

import re

from gate.languages.framework import Framework
from gate.languages.model import NOISE, Namespace, claim, passed_on
from gate.languages.styles.assertions import assertion_of
from gate.languages.styles.vocabulary import AssertionStyle, all_of
from gate.paths import joined
from gate.syntax.node import Node, dotted, is_bare, last_name
from gate.syntax.values import items, length

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.languages.model import Scope, SourceFile, Sources
    from gate.languages.styles.classes import ClassCollector


class ClassFramework(Framework):
    HAS_IMPLICIT_SELF = True
    FIELDS = r".*"
    OWN_MATCHERS = r"(?i)assert_?(?:equals?|same|true|false|nil|(?:not)?null|that|throws|raises)?"
    COLLECTOR: type[ClassCollector]
    STYLE = AssertionStyle()
    # Each of these is a pattern.
    TEST_LIBRARIES = r"(?!)"  # It is no change to take a name from another of these modules.
    PRINTS = r"(?!)"  # dotted names
    LENGTHS = r"(?!)"  # the members and methods that give the number of items

    def own_meaning(self, call: Node) -> Node | None:
        """What is no assertion of a shared style: a skip, a mock, a failure."""
        raise NotImplementedError

    def collect(self, source: SourceFile, is_test_file: bool) -> None:
        self.COLLECTOR(source).collect(source.tree.children, source.scope)

    def meaning(self, call: Node) -> Node | None:
        if call.kind == "call" and re.fullmatch(self.PRINTS, dotted(call).lstrip(".")):
            return NOISE
        found = self.own_meaning(call)
        return found or (assertion_of(call, self.STYLE) if call.kind == "call" else None)

    def respelt(self, value: Node) -> Node:
        if value.kind == "call" and not value.args and _is_length(value.callee):
            return value.callee
        if value.kind != "member" or not re.fullmatch(self.LENGTHS, value.text):
            return value
        is_of_a_class = is_bare(value.owner) and value.owner.text in ("Has", "Matchers")
        return value if is_of_a_class or value.owner.kind == "outcome" else length(value.owner)

    def mark_meaning(self, mark: Node) -> Node | None:
        if mark.kind == "class_rows" and (known := items(mark.value)):
            return all_of([claim("is a case", row) for row in known])
        return mark if mark.kind == "foretells" else None

    def helper_marks(self, function: Node) -> list[Node]:
        annotations = (each for each in function.marks if each.kind == "call")
        ignored = self.COLLECTOR.IGNORED
        return [passed_on(e) for e in annotations if not re.fullmatch(ignored, e.callee.text)]

    def module_of(self, imported: Node, path: str) -> str:
        return "" if re.fullmatch(self.TEST_LIBRARIES, imported.module) else imported.module

    def shared_scopes(self, name: str, path: str, version: Sources) -> Iterator[Scope]:
        """A class may lie in a file of its name beside this one, and a method may be inherited."""
        if name[:1].isupper() and (found := version.helper(self._files_beside(name, path))):
            yield found.scope
        source = version.source(path)
        classes = [(each, source) for each in source.scopes if each.owner] if source else []
        for scope, home in classes:
            for base in scope.owner.bases if scope.owner else ():
                parent = self._class_named(last_name(base), home, version)
                if parent and parent not in classes:
                    classes.append(parent)
                if parent:
                    yield parent[0]

    def _class_named(
        self, name: str, source: SourceFile, version: Sources
    ) -> tuple[Scope, SourceFile] | None:
        imports = (e for e in source.scope.definitions.get(name, ()) if e.kind == "import")
        paths = [path for each in imports for path in self.files_of(each, source.path)]
        other = version.helper(paths or self._files_beside(name, source.path))
        for each in filter(None, (source, other)):
            for node in each.scope.definitions.get(name, ()):
                if isinstance(node, Namespace):
                    return node.scope, each
        return None

    def _files_beside(self, name: str, path: str) -> list[str]:
        folder, _, own = path.rpartition("/")
        return [joined(folder, f"{name}.{own.rpartition('.')[2]}")] if name.isidentifier() else []


def _is_length(node: Node) -> bool:
    return node.kind == "call" and node.callee.kind == "name" and node.callee.text == "len"
