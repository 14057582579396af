"""A package's folder, as `gate init` shows it to the runners, and what they all ask of it."""

from __future__ import annotations

from itertools import islice

from gate.languages.roles import is_collected
from gate.languages.table import language_of
from gate.runners.table import RUNNERS, is_test_file
from gate.settings.formats import readable
from gate.settings.values import dig

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, Protocol

    class Folder(Protocol):
        @property
        def path(self) -> str:
            """From the project's root."""

        @property
        def files(self) -> list[str]:
            """From this folder."""

        @property
        def all_files(self) -> list[str]:
            """With those of the packages inside it."""

        def text(self, name: str) -> str: ...
        def has_program(self, name: str) -> bool: ...
        def has_here_or_at_root(self, name: str) -> bool: ...


_FILES_SAMPLED = 200


def tests_of(folder: Folder, runner: str) -> list[str]:
    """The files that are named as tests in the runner's language."""
    language = RUNNERS[runner].language
    return [path for path in folder.files if language_of(path) is language and is_collected(path)]


def sampled(folder: Folder, paths: list[str]) -> Iterator[str]:
    """The text of the first few of these files."""
    return map(folder.text, islice(paths, _FILES_SAMPLED))


def tests_mention(folder: Folder, runner: str, text: str) -> bool:
    tests = [path for path in folder.files if is_test_file(path, runner)]
    return any(text in source for source in sampled(folder, tests))


def package_entry(folder: Folder, section: str, key: str) -> Any:
    """An entry of the folder's package.json, or None."""
    return dig(readable("package.json", folder.text("package.json")), section, key)


def depends_on(folder: Folder, runner: str) -> bool:
    """Whether the package installs a JavaScript runner and has tests for it."""
    sections = ("devDependencies", "dependencies")
    is_listed = any(package_entry(folder, section, runner) for section in sections)
    return is_listed and any(is_test_file(path, runner) for path in folder.files)
