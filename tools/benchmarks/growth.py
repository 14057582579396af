"""How the cost grows with the rules, with a conversation's length and with a check's output."""

import json
from argparse import Namespace
from pathlib import Path

from benchmarks.project import Project
from benchmarks.timing import compare, print_row
from gate.clients.sample_events import bash
from gate.commands.hook import answer
from gate.tracking.project import ProjectOptions

FLOOD = "import sys; [sys.stdout.write('x' * 999 + chr(10)) for _ in range(200_000)]; exit(1)"


def with_rules(scratch: Path, count: int) -> Project:
    globs = "".join(f"  p{n}: [area{n}/, '*.ext{n}']\n" for n in range(count // 2))
    commands = "".join(f"  c{n}: {{match: tool{n} run}}\n" for n in range(count // 2))
    return Project(scratch, 100, {"policy.yaml": f"protect:\n{globs}commands:\n{commands}"})


def measure(scratch: Path, options: Namespace) -> None:
    many, few, use = with_rules(scratch, 200), with_rules(scratch, 20), bash("make > out.txt")
    reference = ("The same with 20", lambda: few.before(use))
    compare("PreToolUse with 200 rules", lambda: many.before(use), reference, options.rounds, 10)

    old, new = Project(scratch, 100), Project(scratch, 100)
    for number in range(1000):
        call = bash("git push -f" if number % 10 == 0 else f"./script {number}")
        for event in (old.sender.before(call), old.sender.after()):
            answer(event, old.env, ProjectOptions())
    work, reference = "PostToolUse, the 1,000th call", ("The first", lambda: new.after(use))
    compare(work, lambda: old.after(use), reference, options.rounds, 1)

    policy = {"checks": {"c": {"run": f'python -c "{FLOOD}"', "when": "always"}}}
    noisy = Project(scratch, 100, {"policy.yaml": json.dumps(policy)})
    noisy.stop()
    print_row("Peak memory, a check prints 200 MB", "", f"{noisy.peak} MB", "", "", "150 MB")
