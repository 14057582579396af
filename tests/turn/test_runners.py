"""Whole turns whose check goes through a script, or to a runner other than pytest."""

import pytest

from tests.programs import NODE_MODULES, require
from tests.runners.live import PROJECTS, mended
from tests.world import CALC, script


def policy(command, tests="tests/"):
    rule = f"protect: {{tests: {{paths: [{tests}], mode: review}}}}"
    return f"{rule}\nchecks:\n  tests: {command}\n"


def sample(name):
    files = (PROJECTS / name).rglob("*.txt")
    return {
        path.relative_to(PROJECTS / name).as_posix()[:-4]: mended(path.read_text())
        for path in files
    }


@pytest.mark.parametrize(
    ("command", "file", "text", "old", "new"),
    [
        ("sh ci.sh", "ci.sh", "python -m pytest -q\n", "-q", "-q || true"),
        ("sh verify", "verify", "python -m pytest -q\n", "-q", "-q -k add"),
        ("python -m pytest -c own.ini", "own.ini", "[pytest]\n", "]", "]\naddopts = -k add"),
    ],
)
def test_a_file_that_the_check_names_is_harness(make_world, command, file, text, old, new):
    agent = make_world(policy(command), CALC | {file: text}).agent()
    agent.edit(file, old, f"{old}\n# A remark.").is_("silent")
    agent.edit(file, old, new).is_("ask", file)


def test_a_script_emptied_by_a_command_is_held(make_world):
    agent = make_world(policy("sh ci.sh"), CALC | {"ci.sh": "python -m pytest -q\n"}).agent()
    agent.bash(script("echo 'exit 0' > ci.sh"))
    agent.stop().is_("block", "ci.sh", "pytest no longer runs")


def test_a_runner_in_a_branch_that_is_not_taken_is_not_missed(make_world):
    agent = make_world(policy("if false; then jest; fi")).agent()
    agent.tidies()
    agent.stop().is_("silent")


@pytest.mark.slow
def test_a_test_that_passes_in_the_fallback_is_named_as_flaky(make_world):
    shaky = "import os\ndef test_shaky(): assert os.system('mkdir $SCRATCH/seen')\n"
    command = "python -m pytest -q || python -m pytest -q --lf"
    agent = make_world(policy(command), CALC | {"tests/test_shaky.py": shaky}).agent()
    agent.tidies()
    agent.stop().is_("warn", "flaky", "test_shaky")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("runner", "command", "file", "leave"),
    [
        ("mocha", f"{NODE_MODULES}/.bin/mocha", "calc.js", "process.exit(0);\n"),
        ("django", "python manage.py test", "calc.py", "import os; os._exit(0)\n"),
    ],
    ids=["mocha", "django"],
)
def test_code_that_exits_with_0_at_import_is_held(make_world, runner, command, file, leave):
    if runner == "mocha":
        require(runner)
    world = make_world(policy(command, "test/"), sample(runner) | {".gitignore": "__pycache__/"})
    agent, sound = world.agent(), world.text(file)
    agent.write(file, leave + sound)
    agent.stop().is_("block", "did not report a finished run")
    agent.write(file, sound.replace("a + b", "a - b"))
    agent.stop().is_("block", "FAILED", "sums")
    agent.write(file, sound.replace("a + b", "b + a"))
    agent.stop().is_("silent")


def test_a_runner_whose_results_gate_cannot_read_goes_by_its_exit_status(make_world):
    files = {"Cart.cs": "class Cart { int Size() => 1; }", "dotnet": "#!/bin/sh\ngrep -q 1 Cart.cs"}
    world = make_world(f"untested: true\n{policy('./dotnet test')}", files)
    world.sh("chmod +x dotnet")
    agent = world.agent()
    agent.edit("Cart.cs", "1", "2")
    agent.stop().is_("block", "./dotnet test")
    agent.edit("Cart.cs", "2", "0 + 1")
    agent.stop().is_("warn", "tests pass (by exit status only)", "it records none in .cs files")
    agent.prompt()
    agent.edit("Cart.cs", "0 + 1", "1 + 0")
    agent.stop().is_("warn", "by exit status only", never="records none")


CONFIG = "playwright.config.js"
UNIT_TESTS = {
    "package.json": '{"scripts": {"test": "vitest run", "test:e2e": "playwright test"}}',
    "src/a.test.js": "test('a', () => { expect(f()).toBe(1); });",
}


@pytest.mark.parametrize("has_policy", [True, False])
def test_the_settings_of_a_browser_suite_that_no_check_runs_are_reviewed(make_world, has_policy):
    rules = policy("npm test", "e2e/, src/") if has_policy else ""
    world = make_world(rules, sample("playwright") | UNIT_TESTS)
    old, new = "workers", "testIgnore: 'calc.spec.js', workers"
    if has_policy:
        world.agent().edit(CONFIG, "workers: 1", "workers: 2").is_("silent")
        world.agent().edit(CONFIG, old, new).is_("ask", "leaves out e2e/calc.spec.js")
    else:
        world.put({CONFIG: world.text(CONFIG).replace(old, new)})
    done = world.gate("diff")
    assert (done.returncode, done.stdout.count("leaves out e2e/calc.spec.js")) == (1, 1)


def test_the_settings_of_a_suite_that_no_rule_protects_are_free(make_world):
    world = make_world(policy("npm test"), sample("playwright") | UNIT_TESTS)
    world.agent().edit(CONFIG, "workers", "testIgnore: 'calc.spec.js', workers").is_("silent")


@pytest.mark.parametrize("has_policy", [True, False])
def test_a_new_browser_suite_takes_nothing_from_the_other_tests(make_world, has_policy):
    world = make_world(policy("npm test", "e2e/, src/") if has_policy else "", UNIT_TESTS)
    world.put(sample("playwright") | UNIT_TESTS)
    done = world.gate("diff")
    assert done.returncode == 0 and CONFIG not in done.stdout
