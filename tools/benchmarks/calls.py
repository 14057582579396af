"""The hook before and after a tool call in a small project, beside a bare start of Python."""

import itertools
import json
import random
from argparse import Namespace
from pathlib import Path

from benchmarks.project import Project
from benchmarks.timing import compare
from gate.clients.sample_events import bash

# The hook may take this many times as long as Python's start, both before a call and after it.
EDIT_TARGET, BASH_TARGET = 1.6, 2.0
COMMANDS = [
    "git status --short",
    "python -m pytest -q 2>&1 | tail -20",
    "grep -rn 'def ' src | head -40",
    "cd src && ls -la",
    "git add -A && git commit -m 'Tidy up'",
]


def measure(scratch: Path, options: Namespace) -> None:
    given = COMMANDS
    if options.commands:
        given = [json.loads(line)["command"] for line in options.commands.read_bytes().splitlines()]
        random.Random(0).shuffle(given)
    project, commands = Project(scratch, 100), itertools.cycle(given)
    for work, measured, times, target in (
        ("PreToolUse, Edit", lambda: project.before(project.edit()), 1, EDIT_TARGET),
        ("PreToolUse, Bash", lambda: project.before(bash(next(commands))), 5, BASH_TARGET),
        ("PostToolUse, Edit", lambda: project.after(project.edit()), 1, EDIT_TARGET),
        ("PostToolUse, Bash", lambda: project.after(bash("./script")), 1, BASH_TARGET),
    ):
        compare(work, measured, ("Python", project.python), options.rounds * times, target)
