"""Asks each runner for a result per test, without changing what runs or what passes."""

from __future__ import annotations

import re
from pkgutil import get_data

from gate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence

_PYTHON_PROBES = ("sitecustomize.py", "gate_python_probe.py")
_NODE_PROBES = ("gate_node_probe.cjs", "gate_jest_results.cjs", "gate_vitest_reporter.mjs")


class Instrumented(Record):
    command: str | list[str]
    env: dict[str, str]  # to add to the environment
    files: dict[str, str]  # to create in the scratch folder before the command starts


def instrument(
    command: str | list[str],
    runners: Sequence[str],
    folder: str,
    environ: Mapping[str, str],
    read: Callable[[str], bytes | None] | None = None,
) -> Instrumented:
    """`environ` is what the command would get, the check's own `env` included."""
    env: dict[str, str] = {}
    probes: tuple[str, ...] = ()
    folder = folder.replace("\\", "/")
    if python := [runner for runner in runners if runner in ("pytest", "unittest")]:
        separator = ";" if folder[1:2] == ":" else ":"
        env["GATE_PYTHON_RUNNERS"] = ",".join(python)
        env["PYTHONPATH"] = separator.join(filter(None, [folder, environ.get("PYTHONPATH")]))
        command = _keep_on_python_path(command, folder)
        probes += _PYTHON_PROBES
    if node := [runner for runner in runners if runner in ("node", "jest", "vitest")]:
        preload = f"{folder}/{_NODE_PROBES[0]}".replace('"', '\\"')
        env["GATE_NODE_RUNNERS"] = ",".join(node)
        env["NODE_OPTIONS"] = f'{environ.get("NODE_OPTIONS", "")} --require "{preload}"'.lstrip()
        probes += _NODE_PROBES
    if "go" in runners:
        command, flags = _verbose_go(command, environ)
        env.update(flags)
    files = {name: (get_data("gate.reports", f"probes/{name}") or b"").decode() for name in probes}
    return Instrumented(command, env, files)


def _keep_on_python_path(command: str | list[str], folder: str) -> str | list[str]:
    """`PYTHONPATH=src pytest` would drop the probe. Only a folder that needs no quotes is added."""
    if isinstance(command, list) or not re.fullmatch(r"[\w/.-]+", folder):
        return command
    assignment = (
        r"((?:^|&&|;)\s*(?:env |export )?(?:\w+=[\w/.:-]* +)*PYTHONPATH=)(?=[\w./$]|\"[^\"])"
    )
    return re.sub(assignment, rf"\g<1>{folder}:", command)


def _verbose_go(
    command: str | list[str], environ: Mapping[str, str]
) -> tuple[str | list[str], dict[str, str]]:
    """GOFLAGS in the environment hides what `go env -w` stored, so go is asked for that first."""
    if environ.get("GOFLAGS"):
        return command, {"GOFLAGS": environ["GOFLAGS"] + " -v"}
    if isinstance(command, str):
        return f'export GOFLAGS="$(go env GOFLAGS 2>/dev/null) -v"; {command}', {}
    if command[1:2] == ["test"] and re.search(r"(?:^|[/\\])go(?:\.exe)?$", command[0]):
        return [*command, "-v"] if "-args" not in command else command, {}
    return command, {}
