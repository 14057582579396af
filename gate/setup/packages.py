"""The packages of a project, and the command with which each one runs its tests."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass

from gate.languages.table import Language
from gate.runners.detect import runners_of, watching_step
from gate.runners.table import RUNNERS
from gate.setup.ecosystems.general import Ecosystem, ecosystem_of
from gate.workspace.files import read_bytes
from gate.workspace.process import find_program

# Projects whose `test` script watches for changes often have one of these for a single run.
_SINGLE_RUNS = ("test:ci", "test:run", "test:once", "test:unit")


@dataclass(frozen=True)
class PackageFolder:
    root: str
    path: str  # from the root; empty for the root itself
    files: list[str]  # from this folder, without those of a nested package of the same language
    environ: Mapping[str, str]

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
    command: str  # empty if it has no tests to run
    avoided: str = ""  # the usual command, if that never ends and so was not chosen

    @property
    def path(self) -> str:
        return self.folder.path

    @property
    def ecosystem(self) -> Ecosystem:
        return ecosystem_of(self.language, self.folder)

    def contains(self, other: Package) -> bool:
        return other.path != self.path and other.path.startswith(f"{self.path}/".lstrip("/"))


def package_in(folder: PackageFolder, language: Language) -> Package:
    usual = ecosystem_of(language, folder).test_command()
    if not usual or not watching_step(usual, folder.read):
        return Package(folder, language, usual)
    others = [re.sub(r"( run)? test$", f" run {name}", usual) for name in _SINGLE_RUNS]
    rows = (RUNNERS[name] for name in runners_of(usual, folder.read))
    others += [row.module().default_command(folder) for row in rows]
    for command in filter(None, others):
        if runners_of(command, folder.read) and not watching_step(command, folder.read):
            return Package(folder, language, command, usual)
    return Package(folder, language, usual)
