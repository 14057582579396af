"""Times whole processes, and prints the rows of the table."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

PROGRAMS = Path(sys.executable).parent
Timed = Callable[[], float]


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: int
    output: str


def environment(home: Path) -> dict[str, str]:
    path = os.pathsep.join([str(PROGRAMS), os.environ["PATH"]])
    return {"PATH": path, "HOME": str(home), "LANG": "C.UTF-8"}


def run(
    argv: Sequence[str | Path],
    cwd: Path,
    env: dict[str, str],
    stdin: bytes = b"{}",
    codes: Sequence[int] = (0,),
) -> Run:
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as output:
        given.write(stdin)
        given.seek(0)
        started = time.perf_counter()
        child = subprocess.Popen(argv, cwd=cwd, env=env, stdin=given, stdout=output, stderr=output)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read().decode(errors="replace")
    if child.returncode not in codes or "gate could not check" in text:
        sys.exit(f"{argv} failed in {cwd} on {stdin[:200]!r}:\n{text[-2000:]}")
    return Run(seconds, usage.ru_maxrss // (2**20 if sys.platform == "darwin" else 1024), text)


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_pairs(
    work: str, reference: str, pairs: list[tuple[float, float]], target: float | str
) -> None:
    ours, theirs = (statistics.median(column) * 1000 for column in zip(*pairs, strict=True))
    ratio = statistics.median(one / other for one, other in pairs)
    print_row(work, reference, f"{ours:,.0f} ms", f"{theirs:,.0f} ms", f"{ratio:.2f}", target)


def compare(
    work: str, measured: Timed, reference: tuple[str, Timed], rounds: int, target: float
) -> None:
    """Each measurement is followed at once by its reference, so that both see the same load."""
    name, measure_reference = reference
    measured()
    print_pairs(work, name, [(measured(), measure_reference()) for _ in range(rounds)], target)
