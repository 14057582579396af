"""Times gate and a reference by turns, and prints the median ratios as a Markdown table.

Run it with the Python of a normal install, not an editable one, that also has pytest and
coverage.py, and with Node on PATH:

    python tools/benchmark.py [--only PART]... [--commands FILE.jsonl] [--clones FOLDER]

The part `once` needs make, ruff and uv on PATH, and vitest in GATE_TEST_NODE_MODULES.
The part `diff` needs `--clones`, and checkwash 0.9.0 in the same environment.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks import calls, diff, growth, large, once, turns, untested

PARTS = {
    "small": calls,
    "growth": growth,
    "large": large,
    "turns": turns,
    "once": once,
    "untested": untested,
    "diff": diff,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--only", choices=PARTS, action="append", help="run this part (repeatable)")
    parser.add_argument("--rounds", type=int, default=60, help="how often a quick call is timed")
    parser.add_argument(
        "--commands",
        type=Path,
        help="JSON Lines, each with a shell `command`. They are only judged, never run",
    )
    parser.add_argument(
        "--clones",
        type=Path,
        help="a folder of git repositories, each as NAME or NAME/repo. No code in them is run",
    )
    options = parser.parse_args()
    chosen = options.only or [name for name in PARTS if name != "diff" or options.clones]
    if "diff" in chosen and (problem := diff.what_is_missing(options.clones)):
        parser.error(problem)
    print("| Work | Reference | gate | Reference's time | Median ratio | Target |")
    print("|---|---|---|---|---|---|")
    for name in chosen:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[name].measure(Path(scratch), options)


if __name__ == "__main__":
    main()
