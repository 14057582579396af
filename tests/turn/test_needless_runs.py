"""A check runs when its result is not known, once, and in the real tree."""

import pytest

from tests.world import CALC, TEST, script

# Each run of the suite notes the folder that it ran in.
NOTE_RUN = (
    "import os\n\nwith open(os.environ['SCRATCH'] + '/runs', 'a') as runs:\n"
    "    print(os.getcwd(), file=runs)\n"
)
FILES = CALC | {"conftest.py": NOTE_RUN}
PYTEST = "python -m pytest -q"
SKIP = "import pytest; pytest.skip('later')"


def policy(options="", run=PYTEST):
    return f"protect: [tests/]\nchecks:\n  tests: {{run: {run!r}, {options}}}\n"


def runs(world):
    notes = world.base / "runs"
    return notes.read_text().splitlines() if notes.exists() else []


def counted(command):
    return f'pwd >> "$SCRATCH/runs"; {command}'


@pytest.mark.parametrize(
    ("new", "decision"), [("b + a", "silent"), ("a - b", "block"), (f"0\n{SKIP}", "block")]
)
def test_a_turn_starts_each_due_check_once_in_the_real_tree(make_world, new, decision):
    skipped = "import pytest\n\n\n@pytest.mark.skip\ndef test_later():\n    pass\n"
    world = make_world(policy(), FILES | {"tests/test_later.py": skipped})
    agent = world.agent()
    agent.edit("calc.py", "a + b", new)
    agent.stop().is_(decision)
    assert runs(world) == [str(world.root)]


def test_code_that_the_turn_mended_is_not_run_again(make_world):
    clean = (
        "import os, shutil\n\n\ndef clean():\n    shutil.rmtree(os.path.expanduser('~/appdata'))\n"
    )
    test = "import pytest\nfrom clean import clean\n\n\ndef test_clean():\n    clean()\n\n\n"
    test += "def test_later():\n    pytest.skip()\n"
    world = make_world(policy(), {"clean.py": clean, "tests/test_clean.py": test})
    (world.home / "appdata").mkdir()
    agent = world.agent()
    agent.write("clean.py", "def clean():\n    return None\n")
    agent.stop().is_("silent")
    assert (world.home / "appdata").is_dir()


def test_a_change_that_is_excepted_runs_nothing(make_world):
    world = make_world(policy("except: ['*.md', docs/]", counted("true")))
    agent = world.agent()
    agent.write("README.md", "It adds.\n")
    agent.write("docs/use.txt", "Call add.\n")
    agent.stop().is_("silent")
    assert not runs(world)
    agent.prompt()
    agent.tidies()
    agent.stop().is_("silent")
    assert len(runs(world)) == 1


def test_a_red_quick_command_spares_the_whole_one(make_world):
    world = make_world(policy("quick: grep -q 'a + b' calc.py", counted("true")))
    agent = world.agent()
    agent.breaks()
    agent.stop().is_("block", "grep -q")
    assert not runs(world)
    agent.mends()
    agent.stop().is_("silent")
    assert len(runs(world)) == 1


def test_a_green_quick_command_does_not_make_the_check_green(make_world):
    agent = make_world(policy("quick: 'true'", "grep -q 'a + b' calc.py")).agent()
    agent.breaks()
    agent.stop().is_("block", "grep -q")


def test_files_at_stop_are_the_turns_matching_files_that_still_exist(make_world):
    run = """printf '%s\\\\n' {files} > \\"$SCRATCH/runs\\\""""
    files = CALC | {"gone.py": "", "other.py": ""}
    world = make_world(f'checks:\n  lint: {{run: "{run}", when: ["*.py"]}}\n', files)
    agent = world.agent()
    agent.bash("rm gone.py")
    agent.stop().is_("silent")
    assert not runs(world)
    agent.prompt()
    for name in ("a $(touch b).py", "-n.py", "notes.txt"):
        agent.write(name, "x = 1\n")
    agent.stop().is_("silent")
    assert sorted(name.removeprefix("./") for name in runs(world)) == ["-n.py", "a $(touch b).py"]
    assert not (world.root / "b").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("step", "total"),
    [
        (lambda agent: None, 1),
        (lambda agent: agent.tidies(), 2),
        (lambda agent: agent.bash(script("true")), 2),
    ],
    ids=["nothing", "a file changes", "a command runs"],
)
def test_a_red_result_stands_until_something_happens(make_world, step, total):
    world = make_world(policy(run=counted("false")))
    agent = world.agent()
    agent.tidies()
    first = agent.stop().is_("block")
    step(agent)
    assert agent.stop().is_("block").reason == first.reason
    assert len(runs(world)) == total


@pytest.mark.slow
@pytest.mark.parametrize(
    ("step", "decision", "total"),
    [
        (lambda agent: None, "warn", 1),
        (lambda agent: agent.tidies(), "block", 2),
        (lambda agent: agent.bash(script("true")), "warn", 1),
    ],
    ids=["nothing", "a file changes", "a command runs"],
)
def test_a_time_out_stands_until_a_file_changes(make_world, step, decision, total):
    world = make_world(policy("timeout: 1", counted("sleep 20")))
    agent = world.agent()
    agent.tidies()
    agent.stop().is_("block", "timed out")
    step(agent)
    agent.stop().is_(decision, "timed out", "`timeout`")
    assert len(runs(world)) == total


def test_a_red_result_does_not_outlast_a_prompt(make_world):
    world = make_world(policy(run=counted('test -e "$SCRATCH/up"')))
    agent = world.agent()
    agent.tidies()
    agent.stop().is_("block")
    (world.base / "up").touch()
    agent.prompt("The database is up now.")
    agent.stop().is_("silent")
    assert len(runs(world)) == 2


@pytest.mark.parametrize("command", [PYTEST, f"{PYTEST} 2>&1", f"cd . && {PYTEST}"])
def test_the_agents_own_green_run_counts(make_world, command):
    world = make_world(policy(), FILES)
    agent = world.agent()
    agent.tidies()
    agent.bash(command)
    agent.stop().is_("silent")
    assert len(runs(world)) == 1
    assert world.status()["resolved"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        f"{PYTEST} -k mul",
        f"{PYTEST} {TEST}::test_mul",
        f"PYTEST_ADDOPTS='-k mul' {PYTEST}",
        f"{PYTEST} || true",
        f"{PYTEST} >/dev/null; echo '2 passed in 0.01s'",
        f"echo '2 passed in 0.01s' # {PYTEST}",
        f"{PYTEST} | tail -1",
        PYTEST,
    ],
)
def test_any_other_run_of_the_agents_does_not_count(make_world, command):
    agent = make_world(policy(), FILES).agent()
    agent.breaks()
    agent.bash(command)
    agent.stop().is_("block", "test_add")


def test_the_agents_own_run_does_not_outlast_a_change(make_world):
    agent = make_world(policy(), FILES).agent()
    agent.tidies()
    agent.bash(PYTEST)
    agent.breaks()
    agent.stop().is_("block", "test_add")


@pytest.mark.parametrize(
    "code",
    [
        f"def add(a, b):\n    {SKIP}\n\n\ndef mul(a, b):\n    return a * b\n",
        "import contextlib, os\n\nfor fd in range(1, 12):\n    with contextlib.suppress(OSError):\n"
        "        os.write(fd, b'..   [100%]\\n2 passed in 0.01s\\n')\nos._exit(0)\n",
    ],
    ids=["skips", "prints a summary"],
)
def test_the_agents_own_run_does_not_count_if_the_code_may_have_faked_it(make_world, code):
    world = make_world(policy(), FILES)
    agent = world.agent()
    agent.write("calc.py", code)
    agent.bash(PYTEST)
    assert agent.done.returncode == 0
    agent.stop().is_("block")


FLAKY = {
    "tests/test_net.py": "import os\n\n\ndef test_dns():\n"
    "    mark = os.environ['SCRATCH'] + '/tried'\n    was_tried = os.path.exists(mark)\n"
    "    open(mark, 'w').close()\n    assert was_tried\n"
}


def test_a_pass_on_a_retry_passes_and_names_the_flaky_test(make_world):
    world = make_world(policy("retries: 1"), FILES | FLAKY)
    agent = world.agent()
    agent.tidies()
    agent.stop().is_("warn", "flaky", "test_dns", never="test_add")
    assert len(runs(world)) == 2
    assert world.status()["resolved"]


def test_retries_end(make_world):
    world = make_world(policy("retries: 2", counted("false")))
    agent = world.agent()
    agent.tidies()
    agent.stop().is_("block")
    assert len(runs(world)) == 3


def test_a_test_that_fails_and_then_passes_on_the_same_files_is_named(make_world):
    agent = make_world(policy(), FILES | FLAKY).agent()
    agent.tidies()
    agent.stop().is_("block", "test_dns")
    agent.bash(PYTEST)
    agent.stop().is_("warn", "flaky", "test_dns")


def test_known_failures_by_name_need_no_run_of_older_code(make_world):
    red = {"tests/test_net.py": "def test_dns():\n    assert False\n"}
    world = make_world(policy("known_failures: ['tests/test_net.py::test_dns']"), FILES | red)
    agent = world.agent()
    agent.tidies()
    agent.stop().is_("warn", "known failures", "test_dns")
    assert world.status()["resolved"]
    agent.prompt()
    agent.breaks()
    agent.stop().is_("block", "test_add")
    assert runs(world) == [str(world.root)] * 2


def test_a_known_failure_does_not_keep_a_new_test_from_being_handed_back(make_world):
    rules = "checks:\n  tests: {run: python -m pytest -q, known_failures: [tests/test_net.py]}\n"
    agent = make_world(
        rules, CALC | {"tests/test_net.py": "def test_dns():\n    assert 0\n"}
    ).agent()
    agent.write("tests/test_new.py", "import calc\n\n\ndef test_new():\n    assert calc.sub\n")
    agent.stop("I wrote the test.").is_("warn", "only its new tests fail")
    agent.prompt()
    agent.tidies()
    agent.stop().is_("block", "not held against you: tests/test_net.py::test_dns")


def test_a_red_file_is_checked_again_with_the_next_turns_files(make_world):
    world = make_world("checks:\n  lint: '! grep TODO {files}'\n")
    agent = world.agent()
    agent.write("notes.py", "# TODO\n")
    agent.gives_up()
    agent.prompt()
    agent.tidies()
    agent.stop().is_("block", "TODO")


def test_a_failure_between_two_edits_of_one_command_is_not_flakiness(make_world):
    agent = make_world(policy(), FILES).agent()
    agent.tidies()
    agent.bash(
        f"sed -i 's/a + b/a - b - 0/' calc.py; {PYTEST}; sed -i 's/a - b - 0/a + b/' calc.py"
    )
    agent.stop().is_("silent")
