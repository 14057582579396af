"""From `gate init` to the end of a turn, in projects whose runner gate has to look behind."""

import os

import pytest

from tests.programs import NODE_MODULES, require
from tests.runners.test_live_launchers import package
from tests.runners.test_live_workspaces import workspace
from tests.turn.test_runners import sample

pytestmark = pytest.mark.slow


def with_programs(world, *programs):
    for program in programs:
        require(program)
    world.env["PATH"] = os.pathsep.join([f"{NODE_MODULES}/.bin", world.env["PATH"]])
    world.env |= {"npm_config_update_notifier": "false", "npm_config_offline": "true"}
    return world


def test_a_vitest_project_is_held_while_red(make_world):
    world = with_programs(
        make_world("", sample("vitest") | {".gitignore": "node_modules"}), "vitest"
    )
    (world.root / "node_modules").symlink_to(NODE_MODULES)
    assert world.gate("init").returncode == 0
    agent = world.agent()
    agent.edit("calc.js", "a + b", "a - b")
    agent.stop().is_("block", "FAILED calc.test.js > add > sums")
    agent.edit("calc.js", "a - b", "b + a")
    agent.stop().is_("warn", "gate: tests pass (4), and every changed line ran.")


@pytest.mark.parametrize("command", ["pnpm -r --no-bail test", "bun run --filter '*' test"])
def test_a_workspace_s_known_failure_goes_by_its_usual_name(make_world, command):
    files = workspace("node") | {".gitignore": "node_modules\npnpm-lock.yaml\n"}
    files["package.json"] = package("top", command, workspaces=["packages/*"])
    policy = "checks: {tests: {run: npm test, known_failures: [sums in b]}}"
    world = with_programs(make_world(policy, files), command.split()[0])
    agent = world.agent()
    agent.edit("packages/a/one.js", "1", "2 - 1")
    agent.stop().is_("silent")
    agent = world.agent()
    agent.edit("packages/b/one.js", "1", "2")
    agent.stop().is_("warn", "known failures", "sums in b")
    agent = world.agent()
    agent.edit("packages/a/one.js", "2 - 1", "2")
    agent.stop().is_("block", "FAILED sums in a")
