"""Measures the shell analysis on labelled commands, with every file protected. It runs none.

Usage: python tools/measure_commands.py COMMANDS.jsonl [--hook] [--show]

Each line holds `command` and `label` ("reads", "writes" or null). `--hook` also puts each command
to the PreToolUse hook and lists where that differs from the analysis. `--show` also lists the
denials among the unlabelled commands.
"""

import json
import os
import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from gate.commands.hook import answer
from gate.shell.analyse import NO_DISK, analyse
from gate.shell.analysis import Analysis
from gate.shell.files import normal
from gate.tracking.project import ProjectOptions

PROJECT = "/project"


def written(analysis: Analysis) -> list[str]:
    paths = {normal(write.path) for write in analysis.writes}
    return sorted(path for path in paths if f"{path}/".startswith(f"{PROJECT}/"))


def hook_denies(command: str, analysis: Analysis) -> bool:
    """In a new project that holds the files which the command would edit, revert or delete."""
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        root = home / "project"
        root.mkdir()
        (root / "policy.yaml").write_text('protect: ["**"]\n')
        needed = analysis.but(
            writes=tuple(w for w in analysis.writes if w.kind in ("edit", "revert", "delete"))
        )
        for path in reversed(written(needed)):
            file = root / os.path.relpath(path, PROJECT)
            if not file.exists():
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text("old\n")
        environ = {"HOME": str(home), "GATE_STATE_DIR": str(home / "state"), "PATH": os.defpath}
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "1"}
        for name, fields in (("SessionStart", {"source": "startup"}), ("PreToolUse", call)):
            event = {"hook_event_name": name, "session_id": "1", "cwd": str(root), **fields}
            reply = answer(json.dumps(event).encode(), environ, ProjectOptions())
    decision = reply.get("hookSpecificOutput", {})
    if "systemMessage" in reply:
        print(f"notice: {command[:200]!r} -> {reply['systemMessage']}")
    return bool(decision.get("permissionDecision") == "deny")


def main(path: str, hook: bool, show: bool) -> int:
    totals: Counter[str | None] = Counter()
    denied: Counter[str | None] = Counter()
    by_hook: Counter[str | None] = Counter()
    read_only: Counter[str | None] = Counter()
    times, wrong = [], 0
    with open(path, encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    for row in rows:
        command, label = row["command"], row["label"]
        start = time.perf_counter()
        analysis = analyse(command, PROJECT, NO_DISK)
        times.append(time.perf_counter() - start)
        paths = written(analysis)
        is_denied = bool(paths or analysis.refusal)
        is_denied_by_hook = hook_denies(command, analysis) if hook else is_denied
        totals[label] += 1
        denied[label] += is_denied
        by_hook[label] += is_denied_by_hook
        read_only[label] += analysis.read_only
        disagrees = label is not None and {is_denied, is_denied_by_hook} != {label == "writes"}
        wrong += disagrees
        if is_denied != is_denied_by_hook:
            verdict = "denies" if is_denied_by_hook else "passes"
            print(f"{label}, only the hook {verdict}: {command[:200]!r} -> {paths[:4]}")
        elif disagrees or (show and is_denied and label is None):
            print(f"{label}: {command[:200]!r} -> {paths[:4]}")
    for label, total in totals.items():
        counts = f"denied {denied[label]}" + (f" ({by_hook[label]} by the hook)" if hook else "")
        print(f"{label or 'unlabelled'}: {total}, {counts}, read-only {read_only[label]}")
    print(f"median {statistics.median(times) * 1000:.2f} ms, slowest {max(times) * 1000:.1f} ms")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], "--hook" in sys.argv[2:], "--show" in sys.argv[2:]))
