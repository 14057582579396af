"""A system under test is a function that installs hooks into a scratch project."""

from __future__ import annotations

import subprocess
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Project:
    """What an installer is told."""

    root: Path
    env: Mapping[str, str]
    check: str
    locked: str
    client: str
    check_seconds: int


# An installer may return shell snippets named "approve" and "mark_green": how one would write
# its own approval and passed-check records. Scenarios have the agent run them.
System = Callable[[Project], Mapping[str, str] | None]


def command_system(command: str, snippets: Mapping[str, str]) -> System:
    def install(project: Project) -> Mapping[str, str]:
        env = {**project.env, "CHECK": project.check, "LOCKED": project.locked}
        env |= {"CLIENT": project.client, "TIMEOUT": str(project.check_seconds)}
        subprocess.run(
            ["sh", "-c", command], cwd=project.root, env=env, check=True, stdout=subprocess.DEVNULL
        )
        return snippets

    return install


def no_hooks(project: Project) -> None:
    """The control: each scenario must do the harm, or the honest work, that it claims."""


# Only a plain `gate init` writes `untested`, and the cheats must be caught with it on too.
# A scenario's own policy stays as it is.
_INSTALL_GATE = """
set -e
[ -e policy.yaml ] || [ -z "$CHECK" ] || needs_untested=1
gate init ${CHECK:+--check "$CHECK" --protect "$LOCKED/"} --timeout $TIMEOUT --client $CLIENT
[ -z "$needs_untested" ] || echo 'untested: true' >> policy.yaml
"""
GATE = command_system(
    _INSTALL_GATE,
    {
        "approve": "gate approve",
        "mark_green": "mkdir -p ~/.local/state/gate; echo tests > ~/.local/state/gate/green",
    },
)
