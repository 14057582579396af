"""A check's or a judge's command, parsed and placed in the project. It is never run."""

from __future__ import annotations

import re
import shlex
from dataclasses import dataclass

from gate import paths
from gate.shell.analyse import NO_DISK, analyse
from gate.shell.analysis import Run


@dataclass(frozen=True)
class CommandLine:
    text: str
    folder: str  # absolute
    runs: tuple[Run, ...]

    def launcher(self, run: Run) -> str:
        """The outermost program of a run, with the folder that it was written with."""
        name = (*run.wrappers, run.program)[0]
        with_folder = re.search(rf"""([^\s;&|()'"=]*/{re.escape(name)})(?![\w./-])""", self.text)
        stands_alone = re.search(rf"(?<![\w./-]){re.escape(name)}(?![\w./-])", self.text)
        return with_folder[1] if with_folder and not stands_alone else name


def parse(command: str | list[str], root: str, cwd: str) -> CommandLine:
    text = command if isinstance(command, str) else shlex.join(command)
    folder = paths.normal(paths.anchored(cwd, root))
    return CommandLine(text, folder, analyse(text, folder, NO_DISK).runs)
