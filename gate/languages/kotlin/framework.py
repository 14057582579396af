"""Kotlin's tests use Java's libraries, and kotlin.test, which is spelt as JUnit is."""

from __future__ import annotations

import re

from gate.languages.java.collecting import JvmCollector
from gate.languages.java.framework import JavaFramework
from gate.languages.styles.classes import has_mark
from gate.syntax.node import Node, arguments, is_bare

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.languages.model import Scope, Sources

# These only run their lambda to its end.
_RUNS_ITS_BODY = r"runTest|runBlocking(?:Test)?|coroutineScope"


class _KotlinCollector(JvmCollector):
    def is_inner(self, node: Node) -> bool:
        return has_mark(node, "inner")


class _Kotlin(JavaFramework):
    COLLECTOR = _KotlinCollector
    SILENCES_FILE = r"@file:Suppress\b"
    SILENCES_LINE = r"@Suppress(?:Warnings|Lint)?\b|// *(?:ktlint-disable|NOSONAR)"

    def own_meaning(self, call: Node) -> Node | None:
        is_wrapper = call.kind == "call" and re.fullmatch(_RUNS_ITS_BODY, call.callee.text)
        if is_wrapper and is_bare(call.callee) and arguments(call):
            return Node("subtest", "", arguments(call)[-1:])
        return super().own_meaning(call)

    def package_of(self, path: str, version: Sources) -> list[Scope]:
        return [each.scope for each in version.beside(path)]

    def shared_scopes(self, name: str, path: str, version: Sources) -> Iterator[Scope]:
        """A function may stand at the top level of any file of the package."""
        yield from super().shared_scopes(name, path, version)
        for scope in self.package_of(path, version):
            if any(each.kind != "import" for each in scope.definitions.get(name, ())):
                yield scope


FRAMEWORK = _Kotlin()
