"""What a turn waits for gate if the agent has run a suite of 10 s itself, with `untested` on.

That is the time of all the turn's hooks, and whatever gate adds to the agent's own command.
"""

import json
import os
import subprocess
import sys
import sysconfig
from argparse import Namespace
from pathlib import Path

from benchmarks.project import MODULE, Project
from benchmarks.timing import PROGRAMS, print_pairs
from benchmarks.turns import SLOW_TEST, Turn

PYTHON = {
    "tests/test_slow.py": SLOW_TEST,
    "Makefile": "test:\n\tpytest\n",
    "pyproject.toml": '[project]\nname = "parts"\nversion = "1"\n[tool.ruff.lint]\nselect = []\n',
    ".gitignore": ".venv/\nuv.lock\n",
}
PYTHON_COMMANDS = (
    "pytest",
    ".venv/bin/pytest -q",
    "uv run pytest",
    "pytest -q 2>&1 | tail -5",
    "ruff check . && make test",
)
NODE = {
    "package.json": json.dumps({"type": "module", "scripts": {"test": "vitest run"}}),
    "sum.js": "export const sum = (a, b) => a + b;\n",
    "sum.test.js": """\
import { appendFileSync } from "fs";
import { expect, test } from "vitest";
import { sum } from "./sum.js";

test("slow", { timeout: 20000 }, async () => {
  appendFileSync("../runs", ".");
  await new Promise((resolve) => setTimeout(resolve, 9000));
  expect(sum(1, 2)).toBe(3);
});
""",
    ".gitignore": "node_modules\n",
}
NODE_COMMANDS = ("npm test | tail", "npx vitest run")


def python_project(scratch: Path) -> Project:
    """Its virtual environment borrows the packages of this one."""
    project = Project(scratch, 100, PYTHON)
    folder = project.root / ".venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    [packages] = folder.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    script = folder / "bin/pytest"
    script.write_text(f"#!{folder}/bin/python\n{(PROGRAMS / 'pytest').read_text()}")
    script.chmod(0o755)
    project.env |= {"PATH": f"{folder}/bin:{project.env['PATH']}", "UV_OFFLINE": "1"}
    return project


def node_project(scratch: Path) -> Project:
    project = Project(scratch, 0, NODE)
    (project.root / "node_modules").symlink_to(os.environ["GATE_TEST_NODE_MODULES"])
    return project


def wait_and_suite(project: Project, command: str, path: str, line: str) -> tuple[float, float]:
    turn = Turn(project).add_line(path, line)
    with_gate = turn.run_suite(command)
    hooks = turn.stop()
    if turn.runs() != 1 or "never ran" not in project.reply:
        sys.exit(f"`{command}` was run {turn.runs()} times, and gate said {project.reply}")
    alone = project.run("bash", "-c", command).seconds
    return hooks + with_gate - alone, alone


def measure(scratch: Path, options: Namespace) -> None:
    cases = (
        (python_project, PYTHON_COMMANDS, MODULE, "def new_{}():\n    return 1"),
        (node_project, NODE_COMMANDS, "sum.js", "export function new{}() {{\n  return 1;\n}}"),
    )
    rounds = max(options.rounds // 20, 1)
    for make, commands, path, code in cases:
        project = make(scratch)
        for at, command in enumerate(commands):
            lines = (code.format(at * rounds + each) for each in range(rounds))
            pairs = [wait_and_suite(project, command, path, line) for line in lines]
            shown = command.replace("|", "\\|")
            print_pairs(f"A turn in which the agent ran `{shown}`", "The suite", pairs, 0.1)
