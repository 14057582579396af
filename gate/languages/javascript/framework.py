"""What the calls of jest, vitest, mocha, node:test, ava and tap mean."""

from __future__ import annotations

import posixpath
import re
from itertools import islice

from gate.languages.framework import RULES, Framework
from gate.languages.javascript import playwright
from gate.languages.javascript.collecting import RETRIES, ScriptCollector
from gate.languages.javascript.declarations import declaration_of, name_of
from gate.languages.javascript.matchers import OWN_MATCHERS, assertion_of
from gate.languages.javascript.mocks import mock_of
from gate.languages.model import FAIL, NOISE, retried, skip
from gate.languages.roles import without_ending
from gate.languages.table import JAVASCRIPT
from gate.syntax.node import EMPTY, Node, arguments
from gate.syntax.texts import STRINGS
from gate.syntax.values import literal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping

    from gate.languages.model import SourceFile, Sources

_NAMES_A_RUNNER = (
    rb"""["'](@playwright/[\w-]+|vitest|@jest/globals|(?:node|bun):test|ava|tap)["']"""
)
_RELATIVE_IMPORT = rb"""\bfrom\s+["'](\.[^"']*)"""
_MOST_FILES_TRIED = 120
_FAILS = (
    r"(?:t|t\.assert|assert|(?:node:)?assert(?:/strict)?|expect|done)\.(?:fail|unreachable)|fail"
)
_NOISE = (
    r"console\.\w+|t\.(?:log|diagnostic|comment|pass)"
    r"|(?:jest|vi|mock)\.(?:clear|restore)\w+|cleanup"
)


class _JavaScript(Framework):
    HAS_MODULES = False
    OPERATORS: Mapping[str, str] = {"==": "~="}
    OWN_MATCHERS = OWN_MATCHERS
    # tap's `t.rejects` is waited for by the runner.
    NEEDS_AWAIT = (
        r"(?!t\.rej).*\.(?:rejects|resolves|throwsAsync|notThrowsAsync|doesNotReject|eventually)"
        r"(?:\..*)?"
    )
    SKIP_CALLS = r"(?:t|t\.skip|this|ctx|context|test)\.(?:skip|todo|fixme)|pending"
    SILENCES_FILE = (
        # An `eslint-disable` that is ended again holds only for the lines between.
        rf"// *@ts-nocheck|/\* *(?:es|ox)lint-disable(?![\w-])(?!(?s:.*)lint-enable)"
        rf"(?: +(?!--){RULES})?|/\* *eslint +[\w@/-]+ *: *[\"']?(?:off|0)"
        r"|(?://|/\*) *biome-ignore-all|/\* *(?:istanbul|c8|v8) ignore file"
    )
    SILENCES_LINE = (
        r"(?://|/\*) *(?:@ts-(?:ignore|expect-error)|biome-ignore\b|(?:istanbul|c8|v8) "
        rf"ignore\b(?! stop)|(?:es|ox)lint-disable-(?:next-)?line(?: +(?!--){RULES})?"
        r"|node:coverage (?:ignore|disable))"
        rf"|/\* *(?:es|ox)lint-disable(?![\w-])(?: +(?!--){RULES})?"
    )
    PURE_MODULES = r"(?:node:)?(?:test|assert(?:/strict)?|util)|vitest|@jest/globals|ava|chai|mocha"
    PURE_NAMES = (
        r"expect|describe|it|test|async|Array|BigInt|Boolean|Date|(?:Type|Range)?Error|Infinity|JSON"
        r"|Map|Math|NaN|Number|Object|Promise|RegExp|Set|String|console|isNaN|parseFloat|parseInt"
    )
    LACKS_A_NAME = (
        r"is not a (?:function|constructor)|is not defined|Cannot find (?:module|package)"
        r"|does not provide an export|Failed to (?:load url|resolve import)"
        r"|\bTS(?:230[57]|2339|2554)"
    )

    def collect(self, source: SourceFile, is_test_file: bool) -> None:
        ScriptCollector(source).collect(source.tree.children, source.scope)

    def for_file(self, source: SourceFile, version: Sources) -> Framework:
        """Playwright's `test` often comes through a module of the project's that adds fixtures."""
        definitions = source.scope.definitions.get("test", ())
        if named := self._runner_behind(source.path, version, definitions):
            return _PLAYWRIGHT if named.startswith(b"@playwright") else self
        if not any(each.kind == "import" for each in definitions):
            return self
        has_page = any(playwright.takes_a_page(each.node) for each in source.tests)
        return _PLAYWRIGHT if has_page or playwright.is_set_up_for(source.path, version) else self

    def _runner_behind(self, path: str, version: Sources, definitions: Iterable[Node]) -> bytes:
        """The first runner that the file names, or the modules that its `test` comes through."""
        imports = (each for each in definitions if each.kind == "import")
        paths = [path, *(other for each in imports for other in self.files_of(each, path))]
        for each in islice(paths, _MOST_FILES_TRIED):
            text = version.read(each) or b""
            if found := re.search(_NAMES_A_RUNNER, text):
                return found[1]
            for module in re.findall(_RELATIVE_IMPORT, text) if each != path else ():
                paths += _files_of(module.decode(errors="replace"), each)
        return b""

    def meaning(self, call: Node) -> Node | None:
        name = name_of(call)
        if call.kind != "call":
            return assertion_of(call, name)
        given = arguments(call)
        if (found := declaration_of(call)) and found.function.kind == "closure":
            skips = (each for each in found.marks if each.kind == "skip")
            return Node("subtest", "", [found.function, *skips])
        if re.fullmatch(self.SKIP_CALLS, name):
            is_conditional = given and given[0].kind not in STRINGS
            return skip(given[0] if is_conditional else EMPTY, f"{name}()", call.line)
        if re.fullmatch(_FAILS, name):
            return FAIL
        if re.fullmatch(RETRIES, name):
            return retried(f"{name}()", call.line)
        if re.fullmatch(_NOISE, name):
            return NOISE
        if name in ("t.plan", "expect.assertions", "expect.hasAssertions"):
            return Node("step", "", [Node("name", "a count of assertions")])
        return mock_of(call) or self.assertion_of(call, name)

    def assertion_of(self, call: Node, name: str) -> Node | None:
        return assertion_of(call, name)

    def respelt(self, value: Node) -> Node:
        """`require("node:fs")` loads what `require("fs")` does."""
        if value.kind != "call" or [each.kind for each in value.children] != ["name", "string"]:
            return value
        if value.callee.text != "require":
            return value
        return value.having([value.callee, literal(value.last.text.removeprefix("node:"))])

    def module_of(self, imported: Node, path: str) -> str:
        return resolved(imported.module, path)

    def name_of(self, imported: Node) -> str:
        module = imported.module.removeprefix("node:")
        return module if module in ("assert", "assert/strict") else imported.text

    def files_of(self, imported: Node, path: str) -> Iterator[str]:
        return _files_of(imported.module, path)


class _Playwright(_JavaScript):
    NEEDS_AWAIT = f"{_JavaScript.NEEDS_AWAIT}|{playwright.NEEDS_AWAIT}"
    MAY_NEED_AWAIT = r".*\.(?:expect|assert)[A-Z]\w*"
    SKIP_CALLS = r"(?:t|test|test\.info)\.(?:skip|fixme|fail)"

    def assertion_of(self, call: Node, name: str) -> Node | None:
        return assertion_of(call, name, playwright.of_page)

    def respelt(self, value: Node) -> Node:
        return playwright.as_a_matcher_sees(value) or super().respelt(value)

    def module_of(self, imported: Node, path: str) -> str:
        """It is no change to take `test` from the project's own fixtures instead."""
        return "" if imported.member in ("test", "expect") else super().module_of(imported, path)


def _files_of(module: str, path: str) -> Iterator[str]:
    if module.startswith("."):
        stem = resolved(module, path)
        for index in ("", "/index"):
            yield from (f"{stem}{index}.{ending}" for ending in JAVASCRIPT.endings)
        yield stem  # It may be data, such as JSON.


def resolved(module: str, path: str) -> str:
    """A relative import as a path from the project's root, without its ending."""
    if not module.startswith("."):
        return module.removeprefix("node:") if module != "node:test" else module
    joined = posixpath.normpath(posixpath.join(posixpath.dirname(path), module))
    return without_ending(f"/{joined}").removeprefix("/") or "index"


FRAMEWORK, _PLAYWRIGHT = _JavaScript(), _Playwright()
