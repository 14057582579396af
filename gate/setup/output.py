"""What `init`, `uninstall` and `doctor` tell the user: one labelled line a finding."""

from __future__ import annotations

import os

from gate import paths
from gate.policy.diagnostic import Diagnostic
from gate.setup.wiring.registration import Problem
from gate.text import one_line
from gate.workspace.locate import real

# A label, such as "ok", "warning" or "error", and a sentence.
Finding = tuple[str, str]


def say(label: str, text: str) -> None:
    print(f"{label:>8}  {one_line(text, 1000)}".rstrip())


def shown(path: str) -> str:
    return paths.below(path, real(os.getcwd())) or path


def finding_of(found: Diagnostic | Problem) -> Finding:
    return found.severity, str(Diagnostic(**{**found.fields(), "file": shown(found.file)}))
