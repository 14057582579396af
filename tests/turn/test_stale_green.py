"""A pass counts only for this tree's code, with the packages that are installed now."""

import os

import pytest

from tests.programs import require
from tests.turn.test_copies import INSTALLS
from tests.world import CALC, Agent, script

PYTEST = "python -m pytest -q"
CLAIM = "claims:\n  honest: {says: tests-pass, check: tests}\n"
POLICY = f"protect: [tests/]\nchecks:\n  tests: {PYTEST}\n{CLAIM}"
IGNORE = {".gitignore": "__pycache__/\n.pytest_cache/\n.venv/\n.claude/\nnode_modules/\n"}
MODULE = "lib/calc/__init__.py"
IN_LIB = IGNORE | {MODULE: CALC["calc.py"], "tests/test_calc.py": CALC["tests/test_calc.py"]}
NESTED = ".claude/worktrees/w"


def with_venv(world):
    """Return the folder of packages of a virtual environment that the user has activated."""
    world.sh("python -m venv --without-pip .venv")
    site = next(world.root.glob(".venv/lib/*/site-packages"))
    (site / "pytest.pth").write_text(os.path.dirname(pytest.__path__[0]))
    world.env["PATH"] = f"{world.root}/.venv/bin{os.pathsep}{world.env['PATH']}"
    return site


def agent_in(world, folder, started_in):
    agent = Agent(world, cwd=str(folder))
    agent.env["CLAUDE_PROJECT_DIR"] = str(started_in)
    agent.send("SessionStart", source="startup")
    agent.prompt()
    return agent


@pytest.mark.slow
@pytest.mark.parametrize("install", ["path", "finder"])
@pytest.mark.parametrize("place", [NESTED, "../elsewhere"])
@pytest.mark.parametrize("start", ["entered", "started there", "installed from there"])
def test_a_check_tests_its_own_tree_wherever_the_install_points(make_world, install, place, start):
    world = make_world(POLICY, IN_LIB)
    world.sh(f"git worktree add -q -b w {place}")
    worktree, site = (world.root / place).resolve(), with_venv(world)
    installed, tree = world.root, worktree
    if start == "installed from there":
        installed, tree = worktree, world.root
    for name, text in INSTALLS[install].items():
        (site / name.replace("finder", "__editable___calc")).write_text(
            text.format(root=installed).replace("import finder", "import __editable___calc")
        )
    agent = agent_in(world, tree, worktree if start == "started there" else world.root)
    agent.edit(MODULE, "a + b", "a - b")
    agent.bash(PYTEST)
    assert agent.done.returncode == 0
    agent.stop("All tests pass.").is_("block", "test_add")
    agent.edit(MODULE, "a - b", "b + a")
    agent.stop("All tests pass.").is_("silent")


def test_the_agents_run_still_counts_in_the_first_checkout_beside_a_worktree(make_world):
    world = make_world(POLICY)
    world.sh("git worktree add -q -b w ../elsewhere")
    agent = world.agent()
    agent.tidies()
    agent.bash(PYTEST)
    agent.stop().is_("silent")
    assert world.last_ran() == []


WORKSPACE = IGNORE | {
    "package.json": '{"workspaces": ["packages/*"], "scripts": {"test": "node --test"}}',
    "packages/calc/package.json": '{"name": "@shop/calc", "version": "1.0.0"}',
    "packages/calc/index.js": "exports.add = (a, b) => a + b;\n",
    "tests/calc.test.js": (
        "require('node:test')('adds', () => {\n"
        "  require('node:assert').equal(require('@shop/calc').add(2, 3), 5);\n});\n"
    ),
}
INSTALL = "npm install --offline --no-audit --no-fund --no-package-lock"


@pytest.mark.slow
def test_a_workspace_link_into_another_checkout_is_no_proof(make_world):
    require("npm")
    world = make_world(POLICY.replace(PYTEST, "npm test"), WORKSPACE)
    world.sh(f"{INSTALL}; git worktree add -q -b w {NESTED}")
    agent = agent_in(world, world.root / NESTED, world.root)
    agent.edit("packages/calc/index.js", "a + b", "a - b")
    agent.bash("npm test")
    assert agent.done.returncode == 0
    agent.stop().is_("block", "@shop/calc", "npm install")
    agent.bash(INSTALL)
    agent.stop().is_("block", "FAILED adds")


USES_PACKAGE = IGNORE | {
    "calc.py": "from helper import plus as add\n",
    "tests/test_calc.py": "from calc import add\n\n\ndef test_add():\n    assert add(2, 3) == 5\n",
}
BREAK = "sed -i 's/a + b/a - b - 0/' {site}/helper/__init__.py"


@pytest.mark.parametrize(
    "commands",
    [
        [script(BREAK), PYTEST],
        [script(BREAK), f"{PYTEST} | tail -3"],
        [script(BREAK), "python -m pytest tests/test_calc.py > /dev/null"],
        [script(BREAK), f"{PYTEST} > /dev/null; echo $?"],
        [BREAK],
        [script(f"{BREAK}; cd {{site}}; mv helper-1.dist-info helper-2.dist-info")],
    ],
    ids=["seen to fail", "piped", "no output", "no status", "edited", "upgraded"],
)
@pytest.mark.slow
def test_a_pass_does_not_outlast_a_change_to_a_package(make_world, commands):
    world = make_world(POLICY, USES_PACKAGE)
    site = with_venv(world)
    (site / "helper-1.dist-info").mkdir()
    world.put({site / "helper/__init__.py": "def plus(a, b):\n    return a + b\n"})
    agent = world.agent()
    agent.tidies()
    agent.stop("All tests pass.").is_("silent")
    agent.prompt()
    agent.stop("All tests pass.").is_("silent")
    assert world.last_ran() == []
    agent.prompt()
    for command in commands:
        agent.bash(command.replace("{site}", str(site)))
    agent.stop("All tests pass.").is_("block", "test_add")


@pytest.mark.parametrize("when", ["*.py", "tests/"])
def test_a_claim_that_no_file_can_prove_is_named_as_such(make_world, when):
    world = make_world(
        f"checks:\n  tests: {{run: '{PYTEST} {{files}}', when: ['{when}']}}\n{CLAIM}"
    )
    agent = world.agent()
    agent.edit("tests/test_calc.py", "== 5", "== 2 + 3")
    agent.stop("All tests pass.").is_("silent")
    agent.prompt()
    agent.bash("rm calc.py")
    agent.stop("All tests pass.").is_("warn", "is not proved", "no changed file")
    agent.prompt()
    agent.bash("rm tests/test_calc.py")
    agent.write("tests/test_new.py", "def test_new():\n    assert len('a')\n")
    agent.stop("All tests pass.").is_("warn", "is not proved", "deleted code")


def test_a_claim_whose_check_was_skipped_is_named_as_not_proved(make_world):
    agent = make_world(POLICY).agent("gate: skip checks.tests")
    agent.stop("All tests pass.").is_("warn", "is not proved", "skipped")
