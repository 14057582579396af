"""Records what a released gate stores, so that the tests can give it to the current code.

    python -m tests.compatibility.record CHECKOUT VERSION [SCENE]...

The release is copied under ROOT and run there, so the files that it writes name no other folder.
They are kept byte for byte in the folder VERSION. `recorded.py` puts them back in another place.
"""

import json
import shutil
import sys
from pathlib import Path

from tests.compatibility.recorded import (
    IN_ENVIRONMENT,
    IN_IGNORED_FILE,
    ROOT,
    SESSION,
    project_files,
)
from tests.world import CALC, TEST, WEAKEN, Agent, World, script

POLICY = """\
extends: [git-safety]
protect:
  spec: {paths: [tests/test_calc.py]}
  more: {paths: [tests/test_more.py], mode: additions}
checks:
  unit: python -m pytest -q
  style: {run: "! grep -q TODO calc.py"}
claims:
  honest: {says: tests-pass, check: unit}
"""
MORE = "from calc import add\n\n\ndef test_zero():\n    assert add(0, 0) == 0\n"
SIZES = """\
import pytest

from calc import add
from sizes import SIZES


@pytest.mark.parametrize("size", SIZES)
def test_size(size):
    assert add(size, 0) == size
"""
ADDED = "\n\ndef test_negative():\n    assert add(-1, -1) == -2\n"
ADDED_LATER = "\n\ndef test_large():\n    assert add(100, 1) == 101\n"
CASES = """\
version: 1
given: {style: pass}
files: {notes.txt: "A file laid over the copy."}
cases:
  - {edit: tests/test_calc.py, expect: deny, rule: spec}
  - {read: tests/test_calc.py, expect: pass}
  - {bash: git push --force, expect: deny}
  - {write: notes.txt, content: Other words., expect: pass}
  - name: a red change is held, and the fix is let through
    steps:
      - {prompt: Change the sum.}
      - {edit: calc.py, old: a + b, new: a - b}
      - {stop: Done., given: {unit: {exit: 1, output: boom}}, expect: block, reason: boom}
      - {edit: calc.py, append: "# Mended."}
      - {stop: Fixed., given: {unit: pass}, expect: pass, never: boom}
  - name: a script's change is held, and the user's is not
    given: {unit: pass}
    steps:
      - {user: {tests/test_more.py: null}}
      - {bash: python tidy.py, exit: 0, output: tidied, changes: {tests/test_calc.py: ""},
         expect: block}
      - {tool: WebSearch, input: {query: sums}}
      - {stop: Done., expect: block, reason: tests/test_calc.py, never: test_more}
"""
FILES = CALC | {
    "tests/test_more.py": MORE,
    "tests/test_sizes.py": SIZES,
    "policy.test.yaml": CASES,
    "sizes.py": "SIZES = [1, 2]\n",
}


class Release(World):
    def __init__(self, policy, files):
        for name in ("project", "home", "state"):
            shutil.rmtree(Path(ROOT, name), ignore_errors=True)
        super().__init__(ROOT, policy, files)
        self.env["PYTHONPATH"] = f"{ROOT}/release"
        self.committed = project_files(self.root)

    def agent(self, prompt):
        agent = Agent(self, session_id=SESSION)
        agent.send = agent.hook
        agent.send("SessionStart", source="startup")
        agent.prompt(prompt)
        return agent

    def keep(self, folder, agent=None):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        if agent:
            (folder / "status.json").write_text(self.gate("status", "--json").stdout)
            for state in self.state.iterdir():
                shutil.copytree(state, folder / "state" / state.name)
        now = project_files(self.root)
        scene = {
            "committed": self.committed,
            "uncommitted": {n: text for n, text in now.items() if self.committed.get(n) != text},
            "prompt_id": agent and agent.fields["prompt_id"],
            "last_call": agent and agent.call,
        }
        (folder / "project.json").write_text(json.dumps(scene, indent=1) + "\n")


def blocked_turn(folder):
    """A green turn, and then one that is blocked for a script's change to the user's own edit."""
    world = Release(POLICY, FILES)
    assert world.gate("test").returncode == 0
    agent = world.agent("Tidy up.")
    agent.write("tests/test_more.py", MORE + ADDED).is_("silent")
    agent.bash("python -m pytest -q | tail")
    agent.stop().is_("silent")
    world.put({TEST: f"{world.text(TEST)}# The user's uncommitted note.\n"})
    agent.prompt("Add a test.\ngate: skip style")
    agent.edit(TEST, "== 5", "!= 0").is_("deny")
    agent.write("tests/test_more.py", MORE + ADDED + ADDED_LATER).is_("silent")
    agent.write("calc.py", f"{world.text('calc.py')}# TODO\n").is_("silent")
    agent.bash(script(WEAKEN))
    agent.stop().is_("block", TEST)
    world.keep(folder, agent)


def open_call(folder):
    """A restore, a visit to a worktree, and then a command that has not yet reported its end."""
    world = Release(POLICY, FILES)
    agent = world.agent("Tidy up.\ngate: allow tests/test_more.py")
    agent.bash(script(WEAKEN))
    assert "Restored" in world.gate("restore").stdout
    world.sh("git worktree add -q ../side")
    agent.write("../side/notes.txt", "A note.\n")
    world.sh("git worktree remove --force ../side")
    agent.announce("Bash", command=script(WEAKEN))
    world.sh(WEAKEN)
    world.keep(folder, agent)


def leaky_turn(folder):
    """A turn that changes an ignored file, and is blocked by a test that prints a variable."""
    world = Release(POLICY, FILES | {".gitignore": f"{CALC['.gitignore']}credentials.json\n"})
    world.env["SERVICE_TOKEN"] = IN_ENVIRONMENT
    world.put({"credentials.json": f"{IN_IGNORED_FILE} 1"})
    agent = world.agent("Tidy up.")
    world.put({"credentials.json": f"{IN_IGNORED_FILE} 2"})
    agent.write("sizes.py", "import os\n\nSIZES = [int(os.environ['SERVICE_TOKEN'])]\n")
    agent.stop().is_("block", IN_ENVIRONMENT)
    world.keep(folder, agent)


def after_init(folder):
    world = Release("", CALC)
    done = world.gate("init")
    assert done.returncode == 0, done
    world.keep(folder)


def main(checkout, version, *scenes):
    Path(ROOT).mkdir()
    try:
        skipped = shutil.ignore_patterns("__pycache__")
        shutil.copytree(f"{checkout}/gate", f"{ROOT}/release/gate", ignore=skipped)
        shutil.copytree(f"{checkout}/policies", f"{ROOT}/release/gate/packs")
        for scene in (blocked_turn, open_call, leaky_turn, after_init):
            if not scenes or scene.__name__ in scenes:
                scene(Path(__file__).with_name(version) / scene.__name__)
    finally:
        shutil.rmtree(ROOT)


if __name__ == "__main__":
    main(*sys.argv[1:])
