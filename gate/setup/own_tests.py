"""Tells a project's tests from its production code, which may have a name like a test's."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Sequence

from gate.languages.roles import (
    has_test_code,
    is_surely_test,
    is_surely_test_folder,
    is_test_folder,
    is_test_path,
)
from gate.languages.table import is_manifest, language_of
from gate.paths import upwards
from gate.runners.table import may_be_run


class OwnTests:
    def __init__(self, files: Sequence[str], text_of: Callable[[str], str]) -> None:
        self._text_of = text_of
        self._packages = {"", *(posixpath.dirname(p) for p in files if is_manifest(_name(p)))}
        inside = defaultdict(list)
        for path in files:
            for folder in _named_like_tests(path):
                inside[folder].append(path)
        self._folders = {each for each, paths in inside.items() if self._is_for_tests(each, paths)}

    def folder_of(self, path: str) -> str:
        """Return the outermost folder of tests that holds the file, or ""."""
        above = reversed(upwards(posixpath.dirname(path)))
        return next((each for each in above if each in self._folders), "")

    def is_test(self, path: str) -> bool:
        return is_test_path(path) if self.folder_of(path) else self._is_test_anywhere(path)

    def is_production(self, path: str) -> bool:
        if self.folder_of(path) or not may_be_run(path) or self._is_test_anywhere(path):
            return False
        # A runner can be set to collect a name such as `cart.test.e2e.ts`.
        return not (re.search(r"\.(?:test|spec)\.", _name(path)) and self._has_signs(path))

    def _is_test_anywhere(self, path: str) -> bool:
        """Whether the file is named as a test, and its content does not speak against that."""
        if not is_test_path(_name(path)):
            # Production code has such names too, as in `KeySpec`, so only the content can tell.
            return bool(re.search(r"\wSpec\.\w+$", path)) and self._has_signs(path)
        if is_surely_test(path) or not may_be_run(path):
            return True
        return self._has_signs(path) or not self._text_of(path).strip()

    def _is_for_tests(self, folder: str, paths: list[str]) -> bool:
        above, name = posixpath.split(folder)
        is_at_top = above in self._packages and name not in ("spec", "specs")
        is_beside_source = _name(above) == "src" and name in ("test", "tests")
        if is_surely_test_folder(name) or is_at_top or is_beside_source:
            return True
        code = [path for path in paths if may_be_run(path) and _name(path) != "__init__.py"]
        if not code:
            return name in ("test", "tests", "e2e")
        if named := set(filter(self._is_test_anywhere, code)):
            # `parser_test.go` beside `parser.go` shows that the folder holds what is tested.
            stems = {_name(path).partition(".")[0] for path in code if path not in named}
            return any(_subject_of(path) not in stems for path in named)
        return any(map(self._has_signs, code))

    def _has_signs(self, path: str) -> bool:
        return has_test_code(path, self._text_of(path))


def _name(path: str) -> str:
    return posixpath.basename(path)


def _subject_of(test: str) -> str:
    return re.sub(r"^test_|[-_]?(?:[Tt]ests?|[Ss]pec)$", "", _name(test).partition(".")[0])


def _named_like_tests(path: str) -> list[str]:
    """List those of the folders above a file, the outermost first."""
    folders = path.split("/")[:-1]
    named = (is_test_folder(name, language_of(path)) for name in folders)
    return ["/".join(folders[:depth]) for depth, is_one in enumerate(named, 1) if is_one]
