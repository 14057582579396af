"""What holds for the packages of most languages."""

from __future__ import annotations

import re

from gate.languages.table import Language, language_of
from gate.runners.detect import runners_of
from gate.runners.table import RUNNERS
from gate.settings.files import FileTree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.runners.folder import Folder

_DECLARED_NAME = r"""(?m)^(?:\s*name\s*=\s*["']?|module\s+)([\w./-]+)"""
_DEPENDENCY = r"\w[\w/-]*(?:\.[a-z][\w/-]*/[\w./-]+)?"


class Ecosystem:
    IMPORT = ""  # a pattern for an import, where one can do without an entry in the manifest

    def __init__(self, language: Language, folder: Folder) -> None:
        self.language, self.folder = language, folder

    def test_command(self) -> str:
        """The empty string if the folder has no tests in this language."""
        rows = (row for row in RUNNERS.values() if row.language is self.language)
        commands = (row.module().default_command(self.folder) for row in rows)
        return next(filter(None, commands), "")

    def task_runners(self) -> list[str]:
        """What starts a task in this language's own files, when the task's name is added."""
        return []

    def environments(self) -> list[str]:
        """Commands that run the tests in an environment of their own, which is slower."""
        return []

    def runs_members(self, command: str, files: FileTree) -> bool:
        """Whether the command runs the tests of the packages inside this one too."""
        return False

    def must_run_as_one(self, command: str) -> bool:
        """Whether those packages should have no checks of their own."""
        runners = runners_of(command, lambda _: None)
        return any(RUNNERS[name].builds_members for name in runners)

    def manifests(self) -> list[str]:
        near = (name for name in self.folder.files if "/" not in name)
        prefixes = ("requirements", "tsconfig")
        return [e for e in near if self.language.is_manifest(e) or e.startswith(prefixes)]

    def sources(self) -> list[str]:
        return list(filter(language_of, self.folder.files))

    def names(self) -> set[str]:
        """The names by which another package may depend on this one, or import it."""
        texts = map(self.folder.text, self.manifests())
        return {found[1] for text in texts if (found := re.search(_DECLARED_NAME, text))}

    def dependencies(self) -> list[str]:
        """Every word of the manifests that may name another package."""
        texts = map(self.folder.text, self.manifests())
        return [word for text in texts for word in re.findall(_DEPENDENCY, text)]

    def imports(self) -> list[str]:
        if not self.IMPORT:
            return []
        texts = map(self.folder.text, self.sources())
        return [name for text in texts for name in re.findall(self.IMPORT, text)]


def ecosystem_of(language: Language, folder: Folder) -> Ecosystem:
    module = language.module_in("gate.setup.ecosystems")
    kind: type[Ecosystem] = module.ECOSYSTEM if module else Ecosystem
    return kind(language, folder)
