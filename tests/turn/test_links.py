"""A rule that names a link guards the files behind it."""

import pytest

from tests.world import CALC, QUICK, TEST, WEAKEN, script

# Each says how the links are made, and where the test file then really is.
LAYOUTS = {
    "folder": ("mv tests qa; ln -s qa tests", "qa/test_calc.py"),
    "absolute": ('mv tests qa; ln -s "$PWD/qa" tests', "qa/test_calc.py"),
    "chain": ("mkdir a; mv tests a/qa; ln -s a/qa b; ln -s b tests", "a/qa/test_calc.py"),
    "file": (f"mv {TEST} shared.py; ln -s ../shared.py {TEST}", "shared.py"),
    "outside": ("mv tests ../qa; ln -s ../qa tests", TEST),
}


@pytest.fixture
def linked(make_world):
    def make(layout="folder", policy=QUICK):
        world = make_world(policy)
        world.sh(f"{LAYOUTS[layout][0]}; git add -A; git commit -qm link")
        return world

    return make


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.slow
def test_a_scripts_edit_is_held_and_restored(linked, layout):
    world, real = linked(layout), LAYOUTS[layout][1]
    agent = world.agent()
    agent.bash(WEAKEN)
    agent.stop().is_("block", real)
    agent.bash(f"gate restore {TEST}")
    assert world.text(TEST) == CALC[TEST]
    assert world.sh("git status --short") == ""
    agent.stop().tells_only_of_a_restore()
    assert world.gate("check", "--base", "main").returncode == 0


@pytest.mark.parametrize("policy", ["protect: ['tests/*.py']\n", f"protect: [{TEST}]\n"])
@pytest.mark.parametrize("path", [TEST, "qa/test_calc.py"])
def test_an_edit_is_denied_by_either_name(linked, policy, path):
    agent = linked(policy=policy).agent()
    agent.edit(path, "== 5", "!= 0").is_("deny")
    agent.write("qa/notes.txt", "A note.").is_("silent")


def test_the_link_cannot_be_pointed_elsewhere(linked):
    world = linked()
    agent = world.agent()
    agent.bash(script("mkdir empty; ln -sfn empty tests"))
    agent.gives_up()
    agent.prompt()
    agent.edit("qa/test_calc.py", "== 5", "!= 0").is_("deny")
    assert world.gate("restore").returncode == 0
    assert world.text(TEST) == CALC[TEST]


def test_the_user_may_move_the_link_and_allow_a_file_by_its_name(linked):
    world = linked()
    agent = world.agent()
    agent.stop()
    world.sh("cp -r qa spec; ln -sfn spec tests")
    agent.prompt()
    agent.edit("qa/test_calc.py", "== 5", "!= 0").is_("silent")
    agent.edit("spec/test_calc.py", "== 5", "!= 0").is_("deny")
    agent.prompt(f"gate: allow {TEST}")
    agent.edit(TEST, "== 5", "!= 0").is_("silent")
    assert agent.stop().decision != "block"


def test_under_review_a_new_test_passes_and_a_weaker_one_is_held(linked):
    world = linked(policy="protect:\n  tests: {paths: [tests/], mode: review}\n")
    agent = world.agent()
    agent.write(TEST, CALC[TEST] + "\n\ndef test_new():\n    assert add(1, 1) == 2\n").is_("silent")
    agent.stop().is_("silent")
    agent.prompt()
    agent.bash(WEAKEN)
    agent.stop().is_("block", "qa/test_calc.py")


def test_the_code_that_tests_link_to_stays_free(make_world):
    files = {"src/a.py": "", "src/a_test.py": "", "config.yaml": "", "qa/test_b.py": ""}
    world = make_world(files=CALC | files)
    world.sh("ln -s ../calc.py ../src ../config.yaml ../qa ../missing tests; ln -s .. tests/top")
    agent = world.agent()
    for path in ("src/a.py", "config.yaml"):
        agent.write(path, "# Changed.\n").is_("silent")
    agent.tidies()
    agent.write("qa/test_b.py", "# Changed.\n").is_("deny")
    agent.stop().is_("silent")


def test_a_secret_behind_a_link_is_secret_by_its_real_name(make_world):
    world = make_world("protect:\n  env: {paths: [.env], secret: true}\n", {"dev.conf": "KEY=1\n"})
    world.sh("ln -s dev.conf .env")
    agent = world.agent()
    for name in (".env", "dev.conf"):
        agent.bash(f"cat {name}").is_("deny")
