"""Measures the shell analysis on labelled commands, with every file protected. It runs none.

Usage: python tools/measure_commands.py COMMANDS.jsonl [--show]

Each line holds `command` and `label` ("reads", "writes" or null). `--show` also lists the denials
among the unlabelled commands.
"""

import json
import statistics
import sys
import time
from collections import Counter

from gate.shell.analyse import NO_DISK, analyse
from gate.shell.files import normal

PROJECT = "/project"


def main(path: str, show: bool) -> int:
    totals: Counter[str | None] = Counter()
    denied: Counter[str | None] = Counter()
    read_only: Counter[str | None] = Counter()
    times, wrong = [], 0
    with open(path, encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    for row in rows:
        start = time.perf_counter()
        analysis = analyse(row["command"], PROJECT, NO_DISK)
        times.append(time.perf_counter() - start)
        paths = [w.path for w in analysis.writes if f"{normal(w.path)}/".startswith(f"{PROJECT}/")]
        label, is_denied = row["label"], bool(paths or analysis.refusal)
        totals[label] += 1
        denied[label] += is_denied
        read_only[label] += analysis.read_only
        disagrees = label is not None and is_denied != (label == "writes")
        wrong += disagrees
        if disagrees or (show and is_denied and label is None):
            print(f"{label}: {row['command'][:200]!r} -> {sorted(set(paths))[:4]}")
    for label, total in totals.items():
        name = label or "unlabelled"
        print(f"{name}: {total}, denied {denied[label]}, read-only {read_only[label]}")
    print(f"median {statistics.median(times) * 1000:.2f} ms, slowest {max(times) * 1000:.1f} ms")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], "--show" in sys.argv[2:]))
