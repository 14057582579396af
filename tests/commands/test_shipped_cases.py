"""Every pack and example passes its own cases, with the real runners."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from gate.policy.load import pack_names
from tests.programs import require

ROOT = Path(__file__).parents[2]
NEEDS = {"node": "npm", "slugify": "npm", "monorepo": "npm", "go": "go", "rust": "cargo"}
EXAMPLES = sorted(path.parent.name for path in ROOT.glob("examples/*/policy.yaml"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "policy",
    [f"policies/{name}.yaml" for name in pack_names()] + [f"examples/{name}" for name in EXAMPLES],
)
def test_its_cases_pass_and_reach_every_rule(world, policy):
    if program := NEEDS.get(Path(policy).stem):
        require(program)
    del world.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"]
    done = world.gate("test", "--strict", str(ROOT / policy))
    assert done.returncode == 0, done.stdout + done.stderr
    assert not world.state.exists()


@pytest.mark.slow
def test_the_demo_shows_what_the_readme_does():
    argv = [sys.executable, str(ROOT / "examples/demo.py")]
    done = subprocess.run(argv, capture_output=True, text=True, check=True, env=dict(os.environ))
    assert "text='a'" in done.stdout
    assert "may take a shortcut" in done.stdout
    assert "Resolved: the last turn passed" in done.stdout
    assert "tells you | gate: tests pass (3), and every changed line ran.\n\n" in done.stdout
    readme = (ROOT / "README.md").read_text("utf-8")
    receipt = re.match(r"# gate\n\n(?:.+\n)+\n```text\n(gate: [^`]*)```", readme)[1]
    first_answer = re.search(r"(?m)^ *gate [a-z ]+\| .*\n(?: +\| .*\n)*", done.stdout)[0]
    assert re.sub(r"(?m)^[a-z ]+\| ", "", first_answer) == receipt
    assert ("never ran" in receipt, "is a stub" in receipt) == (True, True)


@pytest.mark.slow
def test_the_readmes_picture_is_the_demos_turn():
    tool = runpy.run_path(str(ROOT / "tools/draw_demo.py"))
    assert tool["picture"]() == tool["PICTURE"].read_text("utf-8"), "run: python tools/draw_demo.py"
