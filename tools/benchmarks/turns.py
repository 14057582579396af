"""What gate adds to a whole turn, beside one run of a suite that takes 10 s.

A turn's cost is the time of all its hooks together, from the prompt to the last Stop.
"""

import sys
from argparse import Namespace
from pathlib import Path

from benchmarks.project import MODULE, Project
from benchmarks.timing import print_pairs, print_row
from gate.clients.sample_events import bash, write

COMMAND = "python -m pytest -q"
# Each run leaves a mark outside the project, where gate does not take it for a change.
SLOW_TEST = f"""\
import time
from pathlib import Path


def test_slow():
    with open("../runs", "a") as marks:
        marks.write(".")
    time.sleep(9.7)
    assert "broken" not in Path("{MODULE}").read_text()
"""


class Turn:
    def __init__(self, project: Project) -> None:
        self.project, self.sender = project, project.sender
        (project.home / "runs").write_text("")
        self.seconds = project.hook(self.sender.prompt("Go on."))

    def add_line(self, name: str, line: str) -> "Turn":
        path = self.project.root / name
        text = f"{path.read_text()}{line}\n"
        self.seconds += self.project.before(write(str(path), text))
        path.write_text(text)
        self.seconds += self.project.hook(self.sender.after())
        return self

    def run_suite(self, command: str = COMMAND) -> float:
        self.seconds += self.project.before(bash(command))
        done = self.project.run("bash", "-c", self.project.shell_file.read_text() + command)
        self.seconds += self.project.hook(self.sender.after(0, done.output))
        return done.seconds

    def stop(self, *, is_blocked: bool = False) -> float:
        self.seconds += self.project.hook(self.sender.stop("Done."))
        if ('"block"' in self.project.reply) != is_blocked:
            sys.exit(f"the turn did not end as planned: {self.project.reply}")
        return self.seconds

    def runs(self) -> int:
        return len((self.project.home / "runs").read_text())


def measure(scratch: Path, options: Namespace) -> None:
    project = Project(scratch, 100, {"README.md": "# Notes\n", "tests/test_slow.py": SLOW_TEST})
    green, by_agent, prose = [], [], []
    for _ in range(max(options.rounds // 20, 1)):
        turn = Turn(project).add_line(MODULE, "# A change that the agent tests.")
        suite = turn.run_suite()
        by_agent.append((turn.stop(), suite))
        green.append((Turn(project).add_line(MODULE, "# A change that gate tests.").stop(), suite))
        prose.append((Turn(project).add_line("README.md", "One more sentence.").stop(), suite))
    print_pairs("A green turn", "The suite", green, 1.1)
    print_pairs("A turn in which the agent ran the suite", "The suite", by_agent, 0.05)
    print_pairs("A turn that changed only prose", "The suite", prose, 0.05)

    red = Turn(project).add_line(MODULE, "# broken")
    for is_blocked in (True, True, False):
        red.stop(is_blocked=is_blocked)
    print_row("Runs of the suite in a red turn that is left as it is", "", red.runs(), "", "", 1)
