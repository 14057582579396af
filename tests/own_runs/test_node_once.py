"""The agent's own run of a JavaScript suite stands for that step of the check."""

import pytest

from tests.own_runs.suites import NODE_COMMANDS, node_world, runs, works
from tests.untested.turns import items

pytestmark = pytest.mark.slow
UNRUN = ["calc.js:3 add never ran"]
RUNNERS = ["vitest", "jest", "mocha", "ava", "node"]
# It stands in for a linter, and notes its runs.
LINT = "#!/bin/sh\necho >>$SCRATCH/lints\nif grep debugger calc.js; then exit 1; fi\n"


def with_linter(world):
    (world.base / "bin").mkdir()
    (world.base / "bin/eslint").write_text(LINT)
    (world.base / "bin/eslint").chmod(0o755)
    world.env["PATH"] += f":{world.base}/bin"
    return world


@pytest.mark.parametrize("is_red", [False, True])
@pytest.mark.parametrize("spelling", ["npm test | tail", "npx {}"])
@pytest.mark.parametrize("runner", RUNNERS)
def test_each_runner_is_run_once(make_world, runner, spelling, is_red):
    agent = works(node_world(make_world, runner), is_red=is_red)
    command = spelling.format(NODE_COMMANDS.get(runner, runner))
    agent.bash(command.replace("npx node", "node"))
    if is_red:
        agent.stop().is_("block", "adds", "-1")
    else:
        assert items(agent.stop().is_("warn", "tests pass (1)")) == UNRUN
    assert runs(agent.world) == 1


@pytest.mark.parametrize(
    "command",
    [
        "npx vitest run -t adds",
        "npx vitest run test/calc.test.js",
        "npm test -- --config other.config.js",
        "npx vitest run --update",
        "npx vitest run run calc",
        "NODE_ENV=production npm test",
    ],
)
def test_another_run_does_not_count(make_world, command):
    agent = works(node_world(make_world, "vitest", files={"other.config.js": "export default {}"}))
    agent.bash(command)
    assert (items(agent.stop()), runs(agent.world)) == (UNRUN, 2)


@pytest.mark.parametrize("script", ["eslint . && {}", "{} && eslint ."])
def test_a_linter_beside_the_runner_is_still_owed(make_world, script):
    agent = works(with_linter(node_world(make_world, "vitest", script)))
    agent.bash("npx vitest run")
    assert items(agent.stop()) == UNRUN
    assert (runs(agent.world), agent.world.last_ran()) == (1, ["checks.tests"])
    agent.prompt()
    agent.edit("calc.js", "return b;", "debugger;")
    agent.bash("npx vitest run")
    agent.stop().is_("block", "debugger;")


def test_nothing_is_owed_after_the_check_s_very_command_has_exited_0(make_world):
    agent = works(with_linter(node_world(make_world, "mocha", "eslint . && c8 {}")))
    agent.bash("npm test")
    assert (items(agent.stop()), runs(agent.world)) == (UNRUN, 1)
    assert (agent.world.base / "lints").read_text() == "\n"


def test_a_coverage_floor_around_the_runner_is_still_owed(make_world):
    agent = works(node_world(make_world, "mocha", "c8 --100 {}"))
    agent.bash("npx mocha; npm test 2>&1 | tail -1")
    agent.stop().is_("block", "does not meet")


@pytest.mark.parametrize(("command", "total"), [("npx mocha", 2), ("npm test | tail", 1)])
def test_a_run_counts_only_if_it_had_the_check_s_build(make_world, command, total):
    world = node_world(make_world, "mocha", "mkdir -p dist && cp calc.js dist && {}")
    agent = works(world)
    agent.bash(command)
    assert (items(agent.stop()), runs(world)) == (UNRUN, total)


def test_a_build_of_other_files_is_not_the_check_s_build(make_world):
    build = "mkdir -p dist && cp calc.js dist"
    world = node_world(make_world, "mocha", f"{build} && {{}}")
    world.sh("sed -i 's,../calc,../dist/calc,' test/*.js; git commit -qam built")
    agent = works(world, is_red=True)
    agent.bash(f"git stash -q; {build}; git stash pop -q; npx mocha")
    assert agent.done.returncode == 0
    agent.stop().is_("block", "adds")


def test_a_run_in_a_package_counts_for_its_check(make_world):
    world = node_world(make_world, "mocha", check={"web": {"run": "npm test", "cwd": "web"}})
    world.sh("mkdir web; git mv calc.js test package.json web; git commit -qm moved")
    agent = world.agent(is_recorded=True)
    agent.edit("web/calc.js", "a + b", "b + a")
    agent.bash(f"cd {world.root}/web && npm test 2>&1 | tail -20")
    agent.stop().is_("warn", "every changed line ran")
    assert runs(world) == 1
