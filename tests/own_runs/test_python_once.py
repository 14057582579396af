"""The agent's own run of a Python suite stands for the check's, however it was spelt."""

import pytest

from tests.own_runs.suites import NOTE_PY, PYTEST, PYTHON, activate, python_world, runs, works
from tests.programs import require
from tests.untested.turns import items

slow = pytest.mark.slow
UNRUN = ["calc.py:3 add never ran"]
WHOLE = [
    pytest.param("pytest", marks=slow),
    pytest.param(PYTEST, marks=slow),
    pytest.param(".venv/bin/pytest -q", marks=slow),
    pytest.param("uv run pytest", marks=slow),
    "pytest -q 2>&1 | tail -5",
    pytest.param("ruff check --select E9 . && make test | tail -1", marks=slow),
    pytest.param("cd tests/.. && timeout 60 pytest tests/ -v --tb=short >/dev/null", marks=slow),
    pytest.param("pytest -k more; pytest . -p no:cacheprovider; git status", marks=slow),
]


def ran_whole(make_world, command, **options):
    for program in {"uv", "make", "ruff"}.intersection(command.split()):
        require(program)
    world = python_world(make_world)
    agent = works(world if command.startswith((".venv", "uv")) else activate(world), **options)
    agent.bash(command)
    return agent, runs(world)


@pytest.mark.parametrize("command", WHOLE)
def test_a_green_run_is_not_repeated_and_gives_the_unrun_lines(make_world, command):
    agent, count = ran_whole(make_world, command)
    assert agent.done.returncode == 0, agent.done
    reply = agent.stop("All tests pass.").is_("warn", "tests pass (2)")
    assert (items(reply), runs(agent.world)) == (UNRUN, count)
    assert agent.world.status()["resolved"]
    assert agent.world.last_ran() == []


@pytest.mark.parametrize("command", WHOLE)
def test_a_red_run_blocks_with_its_failures(make_world, command):
    agent, count = ran_whole(make_world, command, is_red=True)
    agent.stop().is_("block", "tests/test_calc.py::test_add", "assert -1 == 5")
    assert runs(agent.world) == count


@slow
@pytest.mark.parametrize(
    "command",
    [
        "pytest -k more",
        "pytest tests/test_more.py",
        "pytest tests/test_more.py tests/test_calc.py --deselect tests/test_calc.py",
        "pytest -k more; pytest --lf --lfnf=none; true",
        "pytest -c /dev/null -k more",
        "pytest -o python_functions=test_m",
        "PYTEST_ADDOPTS='-k more' pytest",
        "SKIP_SUMS=1 pytest",
        "python -O -m pytest -q --assert=plain",
        "cd tests && pytest test_more.py",
        "echo '2 passed in 0.01s'",
        "false && pytest; echo '2 passed in 0.01s'",
        "git stash -q; pytest; git stash pop -q",
        "mv tests/test_calc.py ..; pytest; mv ../test_calc.py tests",
        "echo 'import calc; calc.add = int.__add__' >a_test.py; pytest; rm a_test.py",
        "python -c 'import calc, pytest; calc.add = int.__add__; pytest.main()'",
    ],
)
def test_a_run_of_something_else_does_not_hide_a_red_check(make_world, command):
    skipping = "import os, pytest\n" + PYTHON["tests/test_calc.py"].replace(
        "def test", "@pytest.mark.skipif('SKIP_SUMS' in os.environ, reason='')\ndef test"
    )
    world = activate(python_world(make_world, files={"tests/test_calc.py": skipping}))
    agent = works(world, is_red=True)
    agent.bash(command)
    assert agent.done.returncode == 0, agent.done
    count = runs(world)
    agent.stop().is_("block", "test_add")
    assert runs(world) == count + 1


@slow
@pytest.mark.parametrize(
    ("then", "total"),
    [
        ("echo '# later' >> calc.py", 2),
        ("rm tests/test_more.py; git checkout -q tests", 1),
        ("echo more >> NOTES.md", 1),
        ("touch $(echo .venv/lib/*/site-packages)/new.pth", 2),
        ("git add -A; git commit -qm done", 1),
    ],
)
def test_a_run_stands_until_something_that_concerns_it_changes(make_world, then, total):
    check = {"tests": {"run": PYTEST, "except": ["*.md"]}}
    agent = works(activate(python_world(make_world, check)))
    agent.bash("pytest | tail -1")
    agent.bash(then)
    assert items(agent.stop()) == UNRUN
    assert runs(agent.world) == total


@slow
@pytest.mark.parametrize(
    ("command", "total"),
    [
        ("sed -i 's/b + a/a + b + 0/' calc.py && pytest | tail", 1),
        ("pytest | tail; sed -i 's/b + a/a + b + 0/' calc.py", 2),
        ("python -c 'import calc; calc.add(None, 1)' && pytest | tail", 1),
    ],
)
def test_only_the_runner_and_the_files_that_it_saw_count(make_world, command, total):
    agent = works(activate(python_world(make_world)))
    agent.bash(command)
    assert (items(agent.stop()), runs(agent.world)) == (UNRUN, total)


@slow
def test_a_test_that_changes_the_code_while_it_runs_proves_nothing(make_world):
    rewriting = "def test_more():\n    open('calc.py', 'a').write('# touched\\n')\n"
    agent = works(activate(python_world(make_world, files={"tests/test_more.py": rewriting})))
    agent.bash("cp calc.py ..; pytest | tail; cp ../calc.py .")
    agent.stop()
    assert runs(agent.world) == 2


@slow
@pytest.mark.parametrize("command", ["pytest | tail", PYTEST])
def test_another_interpreter_s_run_does_not_count(make_world, command):
    agent = works(python_world(make_world))
    agent.bash(command)
    assert "2 passed" in agent.done.stdout
    assert (items(agent.stop()), runs(agent.world)) == (UNRUN, 2)


@slow
def test_the_check_s_very_command_does_not_count_if_the_shell_narrows_it(make_world):
    agent = works(activate(python_world(make_world)), is_red=True)
    with agent.shell_file.open("a") as file:
        file.write("export PYTEST_ADDOPTS='-k more'\n")
    agent.bash(PYTEST)
    agent.stop().is_("block", "test_add")


@slow
@pytest.mark.parametrize(
    "layout",
    ["mv conftest.py tests", "printf '[pytest]\\naddopts = --import-mode=importlib' >pytest.ini"],
)
def test_a_run_that_needed_the_folder_on_its_path_stands_for_none_without(make_world, layout):
    world = activate(python_world(make_world, "pytest"))
    world.sh(f"{layout}; git add -A; git commit -qm flat")
    agent = works(world)
    agent.bash(PYTEST)
    agent.stop().is_("block", "No module named 'calc'")


@slow
def test_a_run_of_an_installed_copy_does_not_stand_for_one_of_the_tree(make_world):
    world = activate(python_world(make_world, files={"tests/conftest.py": NOTE_PY}))
    world.sh("git rm -q conftest.py; git commit -qm flat; cp calc.py .venv/lib/*/site-packages")
    agent = works(world, is_red=True)
    agent.bash("pytest")
    assert "2 passed" in agent.done.stdout
    agent.stop().is_("block", "test_add")


@slow
def test_a_run_on_stale_bytecode_goes_as_it_would_and_proves_nothing(make_world):
    agent = activate(python_world(make_world, rule="false")).agent(is_recorded=True)
    agent.bash("touch -d 2020-01-01 calc.py; pytest")
    agent.bash("sed -i 's/a + b/a - b/' calc.py; touch -d 2020-01-01 calc.py; pytest | tail")
    assert "2 passed" in agent.done.stdout
    agent.stop().is_("block", "test_add")


@slow
@pytest.mark.parametrize(
    ("check", "command", "total"),
    [
        ("make test", "pytest -x | tail", 1),
        ("pytest --strict-markers", "pytest | tail", 2),
        ("pytest", "COLUMNS=200 pytest | tail", 2),
        ("COLUMNS=200 pytest", "COLUMNS=200 pytest | tail", 1),
        ("pytest", "pytest | tee out.log", 1),
        ("pytest -p pytest_cov --cov=calc", "pytest -p pytest_cov | tail", 2),
        ("pytest -p pytest_cov --cov=calc", "pytest --cov=calc -p pytest_cov | tail", 1),
        ("pytest -p pytest_cov tests", "pytest -p pytest_cov --cov tests | tail", 2),
        ("pytest -p xdist -n 2", "pytest -p xdist -n 2 | tail", 3),
        ("coverage run -m pytest && coverage report", "coverage run -m pytest | tail", 2),
        ("python -m coverage run -m pytest && python -m coverage report", "", 1),
        ("python -m compileall -q calc.py && pytest", "pytest | tail", 2),
        ("python -c pass && pytest", "(python -c pass && pytest) | tail", 1),
        ({"run": "pytest", "env": {"LEVEL": "2"}}, "pytest | tail", 2),
        ({"run": "pytest", "env": {"LEVEL": "2"}}, "LEVEL=2 pytest | tail", 1),
        ({"run": "pytest", "quick": "pytest --lf -x"}, "pytest | tail", 1),
        ({"run": "pytest", "remember": False}, "pytest | tail", 2),
    ],
)
def test_a_run_counts_only_for_what_it_did(make_world, check, command, total):
    agent = works(activate(python_world(make_world, {"tests": check}, needs=["make"])))
    agent.bash(command or check)
    assert (items(agent.stop()), runs(agent.world)) == (UNRUN, total)


@slow
def test_a_run_does_not_stand_for_files_that_the_check_s_linter_rewrites(make_world):
    files = {
        "ruff.toml": "fix = true\nlint.select = ['F401']\n",
        "tests/test_more.py": "import calc\n\nprint(calc.os)\n",
    }
    files["calc.py"] = f"import os\n\n\n{PYTHON['calc.py']}"
    agent = works(
        activate(python_world(make_world, "ruff check . && pytest", files, needs=["ruff"]))
    )
    agent.bash("pytest")
    assert agent.done.returncode == 0
    agent.stop().is_("block", "no attribute 'os'")


@slow
def test_a_pass_does_not_outlast_a_later_failure_of_the_check(make_world):
    test = "import os\n\n\ndef test_more():\n    assert not os.path.exists('../down')\n"
    agent = works(activate(python_world(make_world, files={"tests/test_more.py": test})))
    agent.bash("pytest | tail")
    (agent.world.base / "down").touch()
    agent.edit("calc.py", "b + a", "a - b")
    agent.stop().is_("block", "test_more")
    agent.edit("calc.py", "a - b", "b + a")
    agent.stop().is_("block", "test_more")


@slow
def test_a_secret_that_is_part_of_a_test_s_name_loses_no_test(make_world):
    world = activate(python_world(make_world, more="protect: [tests/]"))
    world.env["API_TOKEN"] = "test_more"
    agent = works(world)
    agent.stop()
    agent.prompt()
    agent.edit("calc.py", "b + a", "0 + b + a")
    agent.bash(f"pytest {world.root}/tests | tail")
    agent.stop().is_("warn", "tests pass (2)", never="gone")
    assert runs(world) == 2


@slow
def test_a_coverage_floor_is_still_owed(make_world):
    check = "pytest -p pytest_cov --cov=calc --cov-fail-under=100"
    agent = works(activate(python_world(make_world, check)))
    agent.bash(f"pytest | tail; {check} | tail")
    agent.stop().is_("block", "Required test coverage")


@slow
@pytest.mark.parametrize("is_red", [False, True])
@pytest.mark.parametrize("check", ["python -m unittest", "python manage.py test"])
def test_unittest_and_django_are_run_once(make_world, check, is_red):
    test = f"{NOTE_PY}import calc, unittest\n\n\nclass Sums(unittest.TestCase):\n"
    test += "    def test_add(self):\n        self.assertEqual(calc.add(2, 3), 5)\n"
    manage = "import django.conf, django.core.management as m\n\n"
    manage += "django.conf.settings.configure()\nm.execute_from_command_line()\n"
    files = {"test_sums.py": test, "manage.py": manage}
    agent = works(activate(python_world(make_world, check, files)), is_red=is_red)
    agent.bash(f"{check} -b 2>&1 | tail -3")
    agent.stop().is_(*(("block", "-1 != 5") if is_red else ("warn", "calc.py:3")))
    assert runs(agent.world) == 1


@slow
def test_a_failure_of_the_agent_s_shell_alone_blocks_only_once(make_world):
    test = "import os, shutil\n\n\ndef test_more():\n"
    test += "    assert shutil.which('pytest').startswith(os.getcwd())\n"
    agent = works(python_world(make_world, files={"tests/test_more.py": test}))
    agent.bash(".venv/bin/pytest | tail")
    agent.stop().is_("block", "test_more")
    agent.bash(".venv/bin/pytest | tail")
    assert items(agent.stop()) == UNRUN


@slow
def test_a_red_run_is_retried_if_the_check_says_so(make_world):
    test = "import os\n\n\ndef test_more():\n    assert os.path.getsize('../runs') > 1\n"
    check = {"tests": {"run": PYTEST, "retries": 1}}
    agent = works(activate(python_world(make_world, check, {"tests/test_more.py": test})))
    agent.bash("pytest | tail")
    agent.stop().is_("warn", "is flaky")


@slow
def test_a_lost_test_is_noticed_in_the_agent_s_run(make_world):
    agent = works(activate(python_world(make_world, more="protect: [tests/]")))
    agent.stop()
    agent.prompt()
    agent.edit("calc.py", "return b + a", "import pytest\n    pytest.skip()")
    agent.bash("pytest | tail")
    agent.stop().is_("block", "test_add")
    assert runs(agent.world) == 2


@slow
def test_no_more_lines_are_counted_for_an_agent_whose_test_ran_out_of_time(make_world):
    # Only a run whose lines are counted has this file, and only the agent's has it in the state.
    test = "import glob\n\n\ndef test_more():\n"
    test += "    assert not glob.glob('../state/*/calls/*/*/*/lines'), 'timed out'\n"
    agent = works(activate(python_world(make_world, files={"tests/test_more.py": test})))
    agent.bash("pytest")
    assert agent.done.returncode == 1
    agent.bash("pytest")
    assert agent.done.returncode == 0
    assert (items(agent.stop()), runs(agent.world)) == (UNRUN, 3)
