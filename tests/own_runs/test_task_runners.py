"""A run behind a task runner and one without it stand for each other."""

import pytest

from tests.own_runs.suites import PYTHON, activate, node_world, python_world, runs, works
from tests.programs import NODE_MODULES
from tests.untested.turns import items

pytestmark = pytest.mark.slow
PROJECT = PYTHON["pyproject.toml"]
HATCH = '[tool.hatch.envs.default]\npath = ".venv"\ndetached = true\nscripts.test = "pytest"\n'
QUIET = {"MISE_OFFLINE": "1", "PDM_CHECK_UPDATE": "0"}
TASKS = {
    "make test": {},
    "just test": {"justfile": "test:\n    pytest\n"},
    "mise run test": {"mise.toml": '[tasks.test]\nrun = "pytest"\n'},
    "task test": {"Taskfile.yml": "version: '3'\ntasks:\n  test:\n    cmds: [pytest]\n"},
    "hatch run test": {"pyproject.toml": PROJECT + HATCH},
    "pdm run test": {"pyproject.toml": f'{PROJECT}[tool.pdm.scripts]\ntest = "pytest"\n'},
    "poe test": {"pyproject.toml": f'{PROJECT}[tool.poe.tasks]\ntest = "pytest"\n'},
}


def is_run_once(world, commands):
    agent = works(world)
    agent.bash(f"{commands['agent']} 2>&1 | tail")
    [item] = items(agent.stop())
    assert (item.endswith(":3 add never ran"), runs(world)) == (True, 1), agent.done.stdout


@pytest.mark.parametrize("user", ["agent", "check"])
@pytest.mark.parametrize("task", TASKS)
def test_pytest_behind_a_task_runner(make_world, task, user):
    commands = {"agent": "pytest", "check": "pytest"} | {user: task}
    world = python_world(make_world, commands["check"], TASKS[task], needs=task.split()[:1])
    world.env |= QUIET | {"MISE_TRUSTED_CONFIG_PATHS": str(world.root)}
    is_run_once(activate(world), commands)


@pytest.mark.parametrize("user", ["agent", "check"])
@pytest.mark.parametrize("task", ["pnpm test", "yarn test"])
def test_mocha_behind_a_package_manager(make_world, task, user):
    commands = {"agent": "npx mocha", "check": "npx mocha"} | {user: task}
    world = node_world(make_world, "mocha", check=commands["check"])
    world.env["PATH"] += f":{NODE_MODULES}/.bin"
    world.env["pnpm_config_verify_deps_before_run"] = "false"
    is_run_once(world, commands)


def test_a_task_s_own_variable_makes_it_another_run(make_world):
    files = {"justfile": 'export LEVEL := "2"\ntest:\n    pytest\n'}
    agent = works(activate(python_world(make_world, "just test", files, needs=["just"])))
    agent.bash("pytest")
    agent.stop().is_("warn", "tests pass")
    assert runs(agent.world) == 2


@pytest.mark.parametrize("spelling", ["{}", "{} | tail"])
@pytest.mark.parametrize("tool", ["nox", "tox"])
def test_a_run_in_an_environment_of_the_tool_s_own_counts(make_world, tool, spelling):
    session = "import nox\n\n\n@nox.session(venv_backend='none')\ndef tests(session):\n"
    files = {
        "noxfile.py": f"{session}    session.run('pytest')\n",
        "tox.ini": "[testenv]\nskip_install = true\npassenv = SCRATCH, PYTEST_*\n"
        "allowlist_externals = pytest\ncommands = pytest\n",
    }
    agent = works(activate(python_world(make_world, tool, files, needs=[tool])))
    agent.bash(spelling.format(tool))
    assert (len(items(agent.stop())), runs(agent.world)) == (1, 1)


@pytest.mark.parametrize("task", ["just test", "task test", "mise run test", "pdm run test"])
def test_a_task_that_does_not_exist_is_not_blamed_on_the_code(make_world, task):
    world = python_world(make_world, f"{task}-gone", TASKS[task], needs=task.split()[:1])
    world.env |= QUIET | {"MISE_TRUSTED_CONFIG_PATHS": str(world.root)}
    works(world).stop().is_("block", "missing", never="Fix the code")
