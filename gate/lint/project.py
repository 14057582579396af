"""A policy's rules and the project around it, which lint's warnings compare with each other."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

from gate import paths
from gate.paths import joined
from gate.policy.diagnostic import Diagnostic
from gate.policy.document import Path
from gate.policy.forms import SINGLE_RULES
from gate.policy.layer import Layer
from gate.policy.load import Loaded, merge
from gate.policy.packs import packs_folder
from gate.policy.schema import Check, Policy, Rule
from gate.runners.scripts.route import Route
from gate.settings.files import FileTree
from gate.shell.analyse import NO_DISK, analyse
from gate.shell.analysis import Run
from gate.workspace.files import read_bytes
from gate.workspace.scan import list_files

Kind = TypeVar("Kind", bound=Rule, covariant=True)


@dataclass(frozen=True)
class Written(Generic[Kind]):
    """A rule together with the file that defines it, so that a warning can point at its line."""

    rule: Kind
    name: str
    layer: Layer

    def warn(self, option: Path, code: str, message: str, fix: str) -> Diagnostic:
        # A section that is a single rule has no name for it in the file.
        name = () if self.rule.section in SINGLE_RULES else (self.name,)
        place = (self.rule.section, *name, *option)
        return self.layer.document.at(place, code, message, fix).but(severity="warning")


@dataclass
class LintedProject:
    loaded: Loaded
    root: str
    environ: Mapping[str, str]

    @cached_property
    def policy(self) -> Policy:
        """The valid rules only, so that an error in one rule does not hide another's warnings."""
        return merge(self.loaded.layers)

    @cached_property
    def files(self) -> list[str]:
        return list_files(self.root)

    def reader(self, folder: str) -> Callable[[str], bytes | None]:
        return lambda name: read_bytes(os.path.join(self.root, folder, name))

    def route(self, check: Check) -> Route:
        """Follow a check's command through the project's scripts."""
        return Route(check.run, joined(check.cwd), FileTree(self.reader("."), lambda: self.files))

    def written(self, kind: type[Kind]) -> Iterator[Written[Kind]]:
        """Yield the user's own rules that are in force. A pack need not fit this one project."""
        in_force = getattr(self.policy, kind.section)
        for layer in self.loaded.layers:
            if os.path.dirname(layer.document.file) == packs_folder():
                continue
            for name, rule in getattr(layer.policy, kind.section).items():
                joined = kind.section == "protect" and layer.has_bare_list()
                if name in in_force and (joined or in_force[name].file == layer.document.file):
                    yield Written(rule, name, layer)


@dataclass(frozen=True)
class CommandLine:
    """A check's or a judge's command, parsed and placed in the project. It is never run."""

    text: str
    folder: str  # absolute
    runs: tuple[Run, ...]

    def launcher(self, run: Run) -> str:
        """The outermost program of a run, with the folder that it was written with."""
        name = run.wrappers[0] if run.wrappers else run.program
        with_folder = re.search(rf"""([^\s;&|()'"=]*/{re.escape(name)})(?![\w./-])""", self.text)
        stands_alone = re.search(rf"(?<![\w./-]){re.escape(name)}(?![\w./-])", self.text)
        return with_folder[1] if with_folder and not stands_alone else name


def parse_command(command: str | list[str], root: str, cwd: str) -> CommandLine:
    text = command if isinstance(command, str) else shlex.join(command)
    folder = paths.normal(paths.anchored(cwd, root))
    return CommandLine(text, folder, analyse(text, folder, NO_DISK).runs)
