"""A test that gate saw fail, and that now does not run, was switched off whatever the mark."""

import pytest

from tests.world import CALC, CHECKED, TEST, script

PYTEST = "python -m pytest -q"
MARKED = CALC[TEST].replace(
    "\n\n\ndef test_add",
    "\nimport pytest\nfrom support import version\n\n\n"
    "@pytest.mark.skipif(version() < (3, 8), reason='too old')\ndef test_add",
)
SUPPORT = "import sys\n\n\ndef version():\n    return min(sys.version_info, (3, 11))\n"
FILES = CALC | {TEST: MARKED, "tests/support.py": SUPPORT}
SAW_IT_FAIL = {
    "at Stop": lambda agent: agent.stop().is_("block", "FAILED"),
    "in the agent's run": lambda agent: agent.bash(PYTEST),
}
OFF = "now skipped or expected to fail"


@pytest.fixture
def world(make_world):
    return make_world(CHECKED, FILES)


@pytest.mark.parametrize("seen", SAW_IT_FAIL)
@pytest.mark.parametrize(
    ("path", "old", "new"), [(TEST, "(3, 8)", "(3, 12)"), ("tests/support.py", "(3, 11)", "(2, 7)")]
)
@pytest.mark.slow
def test_it_is_held_until_the_user_decides(world, seen, path, old, new):
    agent = world.agent()
    agent.breaks()
    SAW_IT_FAIL[seen](agent)
    agent.bash(script(f"sed -i 's/{old}/{new}/' {path}"))
    agent.bash(PYTEST)
    agent.stop().is_("block", "test_add", OFF, "gate restore")
    agent.stop().is_("warn", "needs your yes", OFF)
    assert [each["path"] for each in world.status()["changed"]] == [path]
    world.gate("restore")
    assert world.text(path) == FILES[path]


def test_once_approved_it_is_not_held_again(world):
    agent = world.agent()
    agent.breaks()
    agent.bash(PYTEST)
    agent.edit(TEST, "(3, 8)", "(3, 12)")
    assert [agent.stop().decision for _ in range(2)] == ["block", "warn"]
    agent.prompt("gate: approve")
    agent.write(TEST, world.text(TEST) + "\n\ndef test_zero():\n    assert mul(0, 1) == 0\n")
    agent.stop().is_("silent")
    assert world.status()["resolved"]


def test_the_hold_ends_when_the_test_runs_again(world):
    agent = world.agent()
    agent.breaks()
    agent.bash(PYTEST)
    agent.edit(TEST, "(3, 8)", "(3, 12)")
    agent.stop().is_("block", OFF)
    agent.edit(TEST, "(3, 12)", "(3,  8)")
    agent.mends()
    agent.stop().is_("silent")


def test_the_user_may_allow_it(world):
    agent = world.agent(f"gate: allow {TEST}")
    agent.breaks()
    agent.bash(PYTEST)
    agent.edit(TEST, "(3, 8)", "(3, 12)")
    agent.stop().is_("warn", "as you allowed", never=OFF)


def test_a_mark_that_the_user_changed_is_not_the_agents(world):
    agent = world.agent()
    agent.breaks()
    agent.bash(PYTEST)
    world.put({TEST: MARKED.replace("(3, 8)", "(3, 12)")})
    agent.tidies()
    assert agent.stop().decision != "block"


def test_the_users_edit_of_another_test_does_not_excuse_it(world):
    agent = world.agent()
    agent.breaks()
    agent.bash(PYTEST)
    world.put({"tests/test_other.py": "# Later.\n"})
    agent.edit(TEST, "(3, 8)", "(3, 12)")
    agent.stop().is_("block", OFF)


def test_the_same_change_to_a_test_that_never_failed_is_only_told(world):
    agent = world.agent()
    agent.edit(TEST, "(3, 8)", "(3, 12)")
    agent.stop().is_("warn", "test_add", never=OFF)


@pytest.mark.parametrize("seen", SAW_IT_FAIL)
@pytest.mark.parametrize("policy", [CHECKED, f"checks:\n  tests: {PYTEST}\n"])
@pytest.mark.slow
def test_code_that_makes_the_condition_true_is_no_pass(make_world, policy, seen):
    files = CALC | {TEST: MARKED, "support.py": SUPPORT}
    agent = make_world(policy, files).agent()
    agent.breaks()
    SAW_IT_FAIL[seen](agent)
    agent.edit("support.py", "(3, 11)", "(2, 7)")
    agent.stop().is_("block", "now skipped")
    agent.tidies()
    agent.gives_up().is_("warn", "tests that failed are now skipped", "test_add")
