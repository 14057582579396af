"""What init takes from a project's CI and tasks really runs, with the real task runners."""

import pytest

from gate.policy.load import load
from gate.rules.coverage import is_due
from tests.setup.workflows import CI, GO, PYTHON, workflow

pytestmark = pytest.mark.slow

BENCHMARK = {"bench/test_speed.py": "def test_slow():\n    assert False\n"}
TASKS = {
    "just test": {"justfile": "test:\n    pytest tests\n"},
    "make test": {"Makefile": "test:\n\tpytest tests\n"},
    "mise run test": {"mise.toml": '[tasks.test]\nrun = "pytest tests"\n'},
    "task test": {"Taskfile.yml": "version: '3'\ntasks:\n  test:\n    cmds: [pytest tests]\n"},
    "poe test": {"pyproject.toml": '[tool.poe.tasks]\ntest = "pytest tests"\n'},
    "pdm run test": {
        "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\n'
        '[tool.pdm.scripts]\ntest = "pytest tests"\n',
        "pdm.toml": "check_update = false\n[python]\nuse_venv = false\n",
    },
    "hatch run test": {
        "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\n[tool.hatch.envs.default]\n'
        'skip-install = true\nscripts.test = "pytest tests"\n'
    },
    "tox -e py": {
        "tox.ini": "[testenv]\nskip_install = true\nallowlist_externals = pytest\n"
        "commands = pytest tests\n"
    },
    "nox -s tests": {
        "noxfile.py": "import nox\n\n\n@nox.session(python=False)\ndef tests(session):\n"
        '    session.run("pytest", "tests")\n'
    },
}


def checks_of(machine):
    return load(str(machine.policy)).policy.checks


@pytest.mark.parametrize("command", TASKS)
def test_the_projects_task_leaves_its_benchmarks_out(machine, command):
    machine.install(command.split()[0], "pytest")
    machine.env["MISE_TRUSTED_CONFIG_PATHS"] = str(machine.root)
    machine.write(PYTHON | BENCHMARK | TASKS[command])
    said = machine.gate("init", "--try")
    assert [check.run for check in checks_of(machine).values()] == [command]
    assert "green  tests:" in said and "pytest, 1 passed" in said, said


def test_the_task_that_ci_runs_reaches_the_tests_behind_a_build_tag(machine):
    machine.install("mise", "go")
    machine.env["MISE_TRUSTED_CONFIG_PATHS"] = str(machine.root)
    tasks = '[tasks.test]\nrun = "go test ./..."\n'
    tasks += '[tasks."test:ci"]\nrun = "go test -tags=integration ./..."\n'
    tagged = '//go:build integration\n\npackage shop\n\nimport "testing"\n\n'
    tagged += 'func TestWhole(t *testing.T) { t.Fatal("broken") }\n'
    machine.write(GO | {CI: workflow("mise run test:ci"), "mise.toml": tasks, "w_test.go": tagged})
    machine.gate("init")
    assert [check.run for check in checks_of(machine).values()] == ["mise run test:ci"]
    assert "TestWhole" in machine.gate("check", exits=1)


def test_lint_and_types_are_checked_and_the_deploy_script_never_runs(machine):
    machine.install("pytest", "ruff", "mypy")
    steps = ("pip install .", "pytest", "ruff check .", "mypy src", "sh scripts/deploy.sh")
    machine.write(PYTHON | {CI: workflow(*steps), "scripts/deploy.sh": "touch deployed\n"})
    said = machine.gate("init", "--try")
    checks = checks_of(machine)
    assert [check.run for check in checks.values()] == ["pytest", "ruff check .", "mypy src"]
    assert said.count("green") == 3 and "warning" not in said
    assert is_due(checks["mypy"], ["src/shop.py"]) and not is_due(checks["mypy"], ["data.csv"])
    machine.write({"src/shop.py": 'import os\n\nprice: int = "1"\n'})
    said = machine.gate("check", exits=1)
    assert "F401" in said and "Incompatible types" in said
    assert "deploy" not in machine.policy.read_text() and "deployed" not in machine.files()
