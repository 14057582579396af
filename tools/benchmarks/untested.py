"""What recording the changed lines adds to a check whose 10 s are all spent in the changed file.

The turn writes that whole file, so every statement of its loops is recorded.
"""

import json
import sys
from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path

from benchmarks.project import Project
from benchmarks.timing import print_pairs
from gate.clients.sample_events import write

SECONDS = 10


@dataclass(frozen=True)
class Suite:
    title: str
    command: str
    module: str
    code: str
    test: str
    test_code: str  # It repeats its work as often as the file `../repeats` says.


PYTHON = Suite(
    f"Python {sys.version_info.major}.{sys.version_info.minor}",
    "python -m pytest -q",
    "distance.py",
    """\
def distance(one, other):
    row = list(range(len(other) + 1))
    for letter in one:
        corner = row[0]
        row[0] += 1
        for at in range(1, len(row)):
            above = row[at]
            if letter == other[at - 1]:
                row[at] = corner
            else:
                row[at] = 1 + min(corner, above, row[at - 1])
            corner = above
    return row[-1]


def is_near(one, other):
    return distance(one, other) < 3
""",
    "test_distance.py",
    """\
from distance import distance


def test_distance():
    for _ in range(int(open("../repeats").read())):
        assert distance("kitten" * 50, "sitting" * 50) == 150
""",
)
NODE = Suite(
    "Node",
    "node --test",
    "distance.js",
    """\
exports.distance = (one, other) => {
  const row = Array.from({ length: other.length + 1 }, (_, at) => at);
  for (const letter of one) {
    let corner = row[0];
    row[0] += 1;
    for (let at = 1; at < row.length; at++) {
      const above = row[at];
      if (letter === other[at - 1]) {
        row[at] = corner;
      } else {
        row[at] = 1 + Math.min(corner, above, row[at - 1]);
      }
      corner = above;
    }
  }
  return row.at(-1);
};

exports.isNear = (one, other) => {
  return exports.distance(one, other) < 3;
};
""",
    "distance.test.js",
    """\
const { distance } = require("./distance");

require("node:test")("distance", () => {
  const repeats = Number(require("fs").readFileSync("../repeats", "utf8"));
  for (let count = 0; count < repeats; count++) {
    require("assert").equal(distance("kitten".repeat(50), "sitting".repeat(50)), 150);
  }
});
""",
)


class Checked:
    """A project with one check, in which each turn writes the module anew."""

    def __init__(self, scratch: Path, suite: Suite, command: str, is_on: bool) -> None:
        policy = f"checks: {{tests: {json.dumps(command)}}}\nuntested: {str(is_on).lower()}\n"
        files = {"policy.yaml": policy, suite.test: suite.test_code, ".gitignore": ".cov*\n"}
        self.project, self.suite, self.is_on = Project(scratch, 1, files), suite, is_on

    def stop(self, repeats: int) -> float:
        project, path = self.project, self.project.root / self.suite.module
        (project.home / "repeats").write_text(str(repeats))
        path.unlink(missing_ok=True)
        project.start()
        project.hook(project.sender.prompt("Go on."))
        project.before(write(str(path), self.suite.code))
        path.write_text(self.suite.code)
        project.hook(project.sender.after())
        seconds = project.hook(project.sender.stop("Done."))
        if '"block"' in project.reply or ("never ran" in project.reply) != self.is_on:
            sys.exit(f"the turn did not end as planned: {project.reply}")
        return seconds

    def repeats_that_fill_the_time(self) -> int:
        idle, repeats = self.stop(1), 50
        while (busy := self.stop(repeats) - idle) < SECONDS / 2:
            repeats *= 3
        return round(repeats * SECONDS / busy)


def measure(scratch: Path, options: Namespace) -> None:
    rounds = max(options.rounds // 6, 1)
    for suite in (PYTHON, NODE):
        plain = Checked(scratch, suite, suite.command, False)
        repeats = plain.repeats_that_fill_the_time()
        title = f"A busy check in {suite.title}"
        recorded = Checked(scratch, suite, suite.command, True)
        pairs = [(recorded.stop(repeats), plain.stop(repeats)) for _ in range(rounds)]
        print_pairs(f"{title}, with `untested`", "Without", pairs, 1.05)
        if suite is PYTHON:
            covered = Checked(scratch, suite, "python -m coverage run -m pytest -q", False)
            pairs = [(covered.stop(repeats), plain.stop(repeats)) for _ in range(rounds // 3 or 1)]
            print_pairs(f"{title}, under coverage.py", "Without", pairs, "")
