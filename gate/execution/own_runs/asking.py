"""How a runner's probe asks gate what to do, as the runner starts.

The probe runs the script that `GATE_ASK` names, in the runner's own environment, and gives it a
`RunStart` as JSON. The answer is JSON too. It may hold a `status` with which the runner is to end
at once, or a `scratch` folder to record in with the `env` for that.
"""

from __future__ import annotations

import json
import os
import shlex
import sys

import gate
from gate.runners.same_run import RunStart, hashed_variables
from gate.workspace import artifacts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

ASK = "GATE_ASK"
SCRIPT = "gate_ask.sh"


def script_for(module: str, folder: str) -> str:
    """The script has the module's `answer` called. No variable of the runner's may redirect it."""
    places = [os.path.dirname(os.path.dirname(gate.__file__)), *sys.path[1:]]
    code = (
        f"import gc, sys; gc.disable(); sys.path += {list(filter(os.path.isabs, places))!a}\n"
        f"from {__name__} import reply; from {__package__}.{module} import answer\n"
        f"reply(answer, {folder!a})"
    )
    return f"exec {shlex.join([sys.executable, '-I', '-S', '-c', code])}\n"


def reply(answer: Callable[[str, RunStart], dict[str, Any]], folder: str) -> None:
    start = RunStart(**json.load(sys.stdin.buffer))
    start.args = [word.removeprefix(f"{start.folder}/") for word in start.args]
    start.variables, start.packages = hashed_variables(os.environ), packages_of(start)
    print(json.dumps(answer(folder, start)), flush=True)
    os._exit(0)  # The runner waits, and an orderly end would take a tenth longer.


def packages_of(start: RunStart) -> str:
    return artifacts.stamp_of_packages(artifacts.package_folders(start.programs))
