"""The packages of a project, and the command with which each one runs its tests."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass

from gate.languages.table import Language
from gate.runners.detect import runners_of
from gate.runners.scripts.route import Route
from gate.runners.table import RUNNERS
from gate.settings.files import FileTree
from gate.setup.ecosystems.general import Ecosystem, ecosystem_of
from gate.workspace.files import read_bytes
from gate.workspace.process import find_program


@dataclass(frozen=True)
class PackageFolder:
    root: str
    path: str  # from the root; empty for the root itself
    files: list[str]  # from this folder, without those of a nested package of the same language
    environ: Mapping[str, str]
    nested: tuple[str, ...] = ()  # the files of those packages

    @property
    def all_files(self) -> list[str]:
        return [*self.files, *self.nested]

    def read(self, name: str) -> bytes | None:
        return read_bytes(os.path.join(self.root, self.path, name), 2**20)

    def text(self, name: str) -> str:
        return (self.read(name) or b"").decode("utf-8-sig", "replace")

    def has_program(self, name: str) -> bool:
        return bool(find_program(name, self.path or ".", self.root, self.environ))

    def has_here_or_at_root(self, name: str) -> bool:
        return name in self.files or os.path.exists(os.path.join(self.root, name))


@dataclass(frozen=True)
class Package:
    folder: PackageFolder
    language: Language
    command: str  # the usual one for its tests; empty if it has none to run

    @property
    def path(self) -> str:
        return self.folder.path

    @property
    def ecosystem(self) -> Ecosystem:
        return ecosystem_of(self.language, self.folder)

    @property
    def commands(self) -> list[str]:
        """The usual command, and then the runners behind it as they are started directly."""
        rows = (RUNNERS[name] for name in runners_of(self.command, self.folder.read))
        direct = (row.module().default_command(self.folder) for row in rows)
        is_script = bool(Route(self.command, "", FileTree(self.folder.read)).scripts)
        return [self.command, *filter(None, direct if is_script else ())]

    def contains(self, other: Package) -> bool:
        return other.path != self.path and other.path.startswith(f"{self.path}/".lstrip("/"))
