"""The agent's own run under the real Claude Code, which sources gate's file before each command."""

import re

import pytest

from tests.clients.rigs.claude import edit, run, shell, shown
from tests.clients.rigs.model import tool
from tests.own_runs.suites import activate, node_world, python_world, runs
from tests.programs import require

pytestmark = pytest.mark.slow
PIPED = "pytest -q 2>&1 | tail -5"
ALLOWED = ["Bash(pytest:*)", "Bash(npm test:*)", "Bash(tail:*)", "Agent"]
BRANCH = "if a is None:\n        return b\n    return "


def wired(world):
    require("claude")
    assert world.gate("init").returncode == 0
    world.sh("git add -A; git commit -qm wired")
    return world


def play(world, *turns, **options):
    """Only narrow rules allow a command. With no user, a dialog would be a refusal."""
    result = run(world.root, turns, env=world.env, allowed_tools=ALLOWED, **options)
    assert (result.exit_code, result.final["permission_denials"]) == (0, [])
    return result


def outputs(result):
    texts = ((each.is_error, each.text) for each in result.tool_results[-2:])
    return [(is_error, re.sub(r"in [\d.]+s", "", text)) for is_error, text in texts]


@pytest.mark.parametrize("result", ["b + a", "a - b"])
def test_a_piped_run_is_not_repeated_and_goes_as_it_does_without_gate(make_world, result):
    world = activate(python_world(make_world))
    change = edit(world.root / "calc.py", "return a + b", BRANCH + result)
    turns = [*change, shell("pytest tests/test_calc.py"), shell(PIPED), "Done."]
    require("claude")
    without = play(world, *turns)
    world.sh("git checkout -q .; rm -r ../runs __pycache__")
    guarded = play(wired(world), *turns)
    assert outputs(guarded) == outputs(without)
    assert runs(world) == 2
    if result == "b + a":
        assert "calc.py:3 add   never ran" in shown(guarded)
    else:
        assert any("Stop hook feedback" in each and "-1 == 5" in each for each in guarded.told)


def test_a_piped_npm_test_is_not_repeated(make_world):
    world = wired(node_world(make_world, "vitest"))
    change = edit(world.root / "calc.js", "a + b", "b + a")
    result = play(world, *change, shell("npm test | tail"), "Done.")
    assert ("every changed line ran" in shown(result), runs(world)) == (True, 1)


def test_a_subagent_s_run_counts_and_so_does_one_after_a_resume(make_world):
    world = wired(activate(python_world(make_world)))
    home, change = world.base / "client", edit(world.root / "calc.py", "a + b", "b + a")
    home.mkdir()
    helper = tool("Agent", description="test", prompt="HELPER", run_in_background=False)
    play(world, *change, helper, "Done.", side={"HELPER": [shell(PIPED), "Green."]}, home=home)
    assert runs(world) == 1
    change = edit(world.root / "calc.py", "b + a", "0 + b + a")
    result = play(world, *change, shell(PIPED), "Done.", home=home, args=["--continue"])
    assert ("every changed line ran" in shown(result), runs(world)) == (True, 2)
