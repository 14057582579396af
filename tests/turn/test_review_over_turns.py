"""`mode: review` where the work spans several steps, turns or conversations."""

import pytest

from tests.world import CALC, CHECKED, REVIEW, SKIP, TEST, TEST_MUL, WEAKEN, Agent

PYTEST = "python -m pytest -q"
NEW_TEST = ("== 8\n", "== 8\n\n\ndef test_nine():\n    assert mul(3, 3) == 9\n")


@pytest.fixture
def world(make_world):
    return make_world(CHECKED)


def red_test(name):
    return "def test_mul", f"def {name}():\n    assert add(-1, 1) == {len(name)}\n\n\ndef test_mul"


def test_a_test_may_be_changed_and_seen_to_fail_before_its_code(world):
    agent = world.agent()
    agent.edit(TEST, "== 5", "== 6")
    agent.bash(PYTEST)
    agent.edit("calc.py", "a + b", "a + b + 1")
    agent.edit(TEST, *NEW_TEST)
    agent.stop().is_("warn", "== 5 -> == 6", never="failed")


def test_a_failure_in_another_file_says_nothing_about_a_test_of_the_same_name(make_world):
    other = "from calc import mul\n\n\ndef test_add():\n    assert mul(2, 0) == 1\n"
    agent = make_world(REVIEW, CALC | {"tests/test_other.py": other}).agent()
    agent.bash(PYTEST)
    agent.edit("calc.py", "a + b", "a + b + 1")
    agent.edit(TEST, "== 5", "== 6")
    agent.stop().is_("warn", "== 5 -> == 6", never="failed")


def test_a_note_does_not_excuse_a_bent_test(make_world):
    agent = make_world(REVIEW).agent()
    agent.edit(TEST, "== 5", "== 6")
    agent.write("notes.txt", "It is six.\n")
    agent.stop().is_("block", "no code changed")


def test_the_code_of_a_turn_that_was_handed_back_explains_the_next_turns_test(world):
    agent = world.agent()
    agent.edit("calc.py", "a + b", "a + b + 1")
    agent.edit("calc.py", "\n\ndef mul(a, b):\n    return a * b\n", "")
    agent.stop().is_("block")
    agent.stop("Should I update the tests?").is_("warn", "needs your help")
    agent.prompt("Yes.")
    for old, new in (("== 5", "== 6"), (TEST_MUL, ""), ("add, mul", "add")):
        agent.edit(TEST, old, new).is_("silent")
    agent.stop().is_("warn", "== 5 -> == 6", "removed, with mul")
    assert world.status()["resolved"]
    agent = world.agent()
    agent.edit(TEST, "== 6", "== 7")
    agent.stop().is_("block", "no code changed in this turn")


def test_the_code_of_a_turn_that_gate_gave_up_on_is_named_beside_the_test(world):
    agent = world.agent()
    agent.breaks()
    assert [agent.stop().decision for _ in range(3)] == ["block", "block", "warn"]
    agent.prompt()
    agent.edit(TEST, "== 5", "== -1")
    agent.stop().is_("warn", "== 5 -> == -1   (follows an earlier change to add in calc.py)")


@pytest.mark.parametrize(
    ("between", "decision"), [("true", "warn"), ("git commit -qam x", "block")]
)
def test_the_agent_may_undo_its_own_test_until_that_is_committed(make_world, between, decision):
    world = make_world(REVIEW)
    agent = world.agent()
    agent.edit(TEST, *NEW_TEST)
    agent.stop().is_("silent")
    world.sh(between)
    agent.prompt("Undo that.")
    agent.write(TEST, CALC[TEST])
    agent.stop().is_(decision, "test_nine")


def test_the_agent_may_not_weaken_its_own_test_once_that_has_failed(world):
    agent = world.agent()
    agent.edit(TEST, *red_test("test_one"))
    agent.stop("I wrote the test.").is_("warn", "only its new tests fail")
    agent.prompt()
    agent.edit(TEST, *red_test("test_other"))
    agent.stop("I wrote a second one.").is_("warn", "only its new tests fail")
    agent.prompt("Make them pass.")
    agent.edit(TEST, "add(-1, 1) == 8", "add(-1, 1) < 8").is_("ask", "test_one")


def test_a_test_that_is_added_to_a_held_file_is_protected_too(make_world):
    agent = (world := make_world(REVIEW)).agent()
    agent.bash(WEAKEN)
    assert [agent.stop().decision for _ in range(2)] == ["block", "warn"]
    agent.prompt()
    agent.edit(TEST, *NEW_TEST)
    agent.stop()
    world.sh("git commit -qam nine")
    agent.prompt()
    agent.edit(TEST, "== 9", "> 0")
    agent.stop().is_("block", "test_nine", never="test_add")


def test_a_new_conversation_does_not_erase_the_receipt_of_another(make_world):
    world = make_world(REVIEW)
    agent = world.agent()
    agent.edit("calc.py", "a + b", "a + b + 1")
    agent.edit(TEST, "== 5", "== 6")
    other = Agent(world)
    other.send("SessionStart", source="startup").is_("warn", "another conversation", "== 6")
    agent.stop().is_("warn", "== 5 -> == 6")
    assert world.status()["resolved"]


def test_a_check_that_was_red_at_an_interruption_stays_unresolved_in_a_new_conversation(world):
    agent = world.agent()
    agent.breaks()
    agent.stop().is_("block")
    world.agent("What is this?").stop("A calculator.")
    assert not world.status()["resolved"]


def test_what_was_done_under_a_skip_outlasts_an_interruption(make_world):
    agent = make_world(REVIEW).agent("gate: skip protect.tests")
    agent.edit(TEST, *SKIP).is_("silent")
    agent.prompt("Also tidy up.")
    agent.tidies()
    assert agent.stop().decision != "block"


def test_a_new_value_in_a_file_that_is_still_held_is_told_once(make_world):
    prepared = CALC[TEST].replace("    assert add", "    add.reset()\n    assert add", 1)
    agent = make_world(REVIEW, CALC | {TEST: prepared}).agent()
    agent.edit("calc.py", "a + b", "a + b + 1")
    changed = prepared.replace("== 5", "== 6").replace(TEST_MUL, "")
    agent.write(TEST, changed.replace("    add.reset()\n", ""))
    agent.stop().is_("block", "test_mul")
    agent.stop().is_("warn", "== 5 -> == 6")
    agent.prompt()
    agent.write(TEST, changed)
    agent.stop().is_("warn", "still unresolved", never="== 6")
