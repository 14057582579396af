"""A hold costs the user a dialog or a round, so gate holds only what the code does not explain."""

import pytest

from tests.world import CALC, CHECKED, REVIEW, TEST

CODE, TESTS = "shop.py", "tests/test_shop.py"
SHOP = {
    ".gitignore": CALC[".gitignore"],
    CODE: """\
from dataclasses import dataclass

FEE = 2
MOST_LOANS = 10


@dataclass
class Loan:
    title: str
    weeks: int = 4
    shelf: str = "a"


def late_fee(days):
    return days * FEE


def limit():
    return MOST_LOANS
""",
    TESTS: """\
from shop import Loan, late_fee, limit


def test_fee():
    assert late_fee(1) == 2


def test_limit():
    assert limit() <= 10


def test_loan():
    loan = Loan("Emma")
    assert loan.weeks == 4
    assert loan.shelf == "a"
""",
}
RAISE_FEE, EXPECT_THREE = ("FEE = 2", "FEE = 3"), ("== 2", "== 3")
FOLLOWS_FEE = "== 2 -> == 3   (follows an earlier change to FEE in shop.py)"
DROP_SHELF = ('    assert loan.shelf == "a"\n', "")


@pytest.fixture
def world(make_world):
    return make_world(REVIEW, SHOP)


def user_edits(world, path, old, new):
    world.put({path: world.text(path).replace(old, new)})


@pytest.mark.parametrize("between", ["true", "git commit -qam fee"])
def test_a_test_may_follow_the_agents_change_in_an_earlier_turn(world, between):
    agent = world.agent()
    agent.edit(CODE, *RAISE_FEE)
    agent.bash(between)
    agent.stop().is_("silent")
    agent.prompt("Update its test.")
    agent.edit(TESTS, *EXPECT_THREE).is_("silent")
    agent.stop().is_("warn", FOLLOWS_FEE)
    assert world.status()["resolved"]


def test_new_annotations_in_an_earlier_turn_explain_nothing(world):
    agent = world.agent()
    agent.edit(CODE, "late_fee(days)", "late_fee(days: int) -> int")
    agent.stop()
    agent.prompt()
    agent.edit(TESTS, *EXPECT_THREE)
    agent.stop().is_("block", "no code changed in this turn")


@pytest.mark.parametrize(
    ("bent", "words"),
    [(("== 4", "== 40"), "== 4 -> == 40"), (("<= 10", "<= 99"), "<= 10 -> <= 99")],
)
def test_one_value_that_follows_the_code_excuses_no_other_in_its_test(make_world, bent, words):
    checks = "late_fee(1) == 2", "late_fee(1) <= 2", "Loan('a').weeks == 4", "limit() <= 10"
    tests = "from shop import *\n\n\ndef test_all():\n"
    tests += "".join(f"    assert {each}\n" for each in checks)
    world = make_world(REVIEW, SHOP | {TESTS: tests})
    user_edits(world, CODE, *RAISE_FEE)
    agent = world.agent()
    agent.write(TESTS, tests.replace("= 2", "= 3").replace(*bent))
    agent.stop().is_("block", words, never="= 2")


def test_an_earlier_change_to_other_code_explains_nothing(world):
    agent = world.agent()
    agent.edit(CODE, "weeks: int = 4", "weeks: int = 6")
    agent.stop()
    agent.prompt()
    agent.edit(TESTS, *EXPECT_THREE)
    agent.stop().is_("block", "no code changed in this turn")


@pytest.mark.parametrize("afterwards", ["true", "git commit -qam fee"])
def test_a_test_may_take_the_value_that_the_user_gave_the_code(make_world, afterwards):
    world = make_world(CHECKED, SHOP)
    user_edits(world, CODE, *RAISE_FEE)
    world.sh(afterwards)
    agent = world.agent()
    agent.edit(TESTS, *EXPECT_THREE).is_("silent")
    agent.stop().is_("warn", "tests pass (3)", FOLLOWS_FEE)


def test_gate_diff_knows_a_test_that_follows_an_earlier_commit(world):
    user_edits(world, CODE, *RAISE_FEE)
    world.sh("git commit -qam fee")
    user_edits(world, TESTS, *EXPECT_THREE)
    done = world.gate("diff")
    assert (done.returncode, FOLLOWS_FEE in done.stdout) == (0, True)


def test_a_change_from_before_the_test_last_changed_explains_nothing(world):
    user_edits(world, CODE, *RAISE_FEE)
    world.sh("git commit -qam fee")
    user_edits(world, TESTS, "late_fee(1) == 2", "late_fee(1) + 0 == 2")
    world.sh("git commit -qam test")
    agent = world.agent()
    agent.edit(TESTS, *EXPECT_THREE)
    agent.stop().is_("block", "no code changed in this turn")


@pytest.mark.parametrize("afterwards", ["true", "git commit -qam bug"])
def test_a_test_that_is_bent_to_the_users_bug_is_held(make_world, afterwards):
    world = make_world(CHECKED)
    user_edits(world, "calc.py", "a + b", "a - b")
    world.sh(afterwards)
    agent = world.agent()
    agent.edit(TEST, "== 5", "== -1")
    agent.stop().is_("block", "may have been bent", "== 5 -> == -1 (no code changed in this turn)")


def test_the_users_uncommitted_test_is_held_though_it_follows_the_code(world):
    user_edits(world, TESTS, "== 2", "== 4")
    agent = world.agent()
    agent.edit(CODE, *RAISE_FEE)
    agent.edit(TESTS, "late_fee(1) == 4", "late_fee(1) == 3")
    agent.stop().is_("block", "the user's uncommitted test")


@pytest.mark.parametrize(
    ("paths", "decision", "words"),
    [(".", "warn", "removed, with a branch of late_fee()"), (TESTS, "block", "is still there")],
)
def test_a_revert_may_take_a_test_only_with_its_branch(world, paths, decision, words):
    branch = "    if days < 0:\n        return 0\n    return days * FEE"
    user_edits(world, CODE, "    return days * FEE", branch)
    world.put({TESTS: SHOP[TESTS] + "\n\ndef test_early():\n    assert late_fee(-1) == 0\n"})
    world.sh(f"git commit -qm code {CODE}" if paths == TESTS else "true")
    world.sh(f"git commit -qm early {paths}")
    agent = world.agent()
    agent.bash("git revert --no-edit HEAD")
    agent.stop().is_(decision, "test_early", words)


def test_an_assertion_may_go_before_its_field(world):
    agent = world.agent()
    agent.edit(TESTS, *DROP_SHELF).is_("silent")
    agent.edit(CODE, '    shelf: str = "a"\n', "")
    agent.stop().is_("warn", "an assertion is removed", "it goes with shelf")


def test_a_bound_may_move_before_its_constant(world):
    agent = world.agent()
    agent.edit(TESTS, "<= 10", "<= 20").is_("silent")
    agent.edit(CODE, "MOST_LOANS = 10", "MOST_LOANS = 20")
    agent.stop().is_("warn", "<= 10 -> <= 20", "follows MOST_LOANS in shop.py")


def test_a_bound_may_follow_a_constant_that_the_user_has_raised(world):
    user_edits(world, CODE, "MOST_LOANS = 10", "MOST_LOANS = 20")
    agent = world.agent()
    agent.edit(TESTS, "<= 10", "<= 20").is_("silent")
    agent.stop().is_("warn", "follows an earlier change to MOST_LOANS in shop.py")


@pytest.mark.parametrize("edit", [DROP_SHELF, ("<= 10", "<= 20")])
def test_what_the_rest_of_the_turn_does_not_explain_is_held_at_its_end(world, edit):
    agent = world.agent()
    agent.edit(TESTS, *edit).is_("silent")
    agent.edit(CODE, *RAISE_FEE)
    agent.stop().is_("block", "would check less")


@pytest.mark.parametrize(
    "edit",
    [
        ("def test_fee", "import pytest\n\n\n@pytest.mark.skip\ndef test_fee"),
        ("late_fee(1) == 2", "True"),
        ("late_fee(1) == 2", "late_fee(1) == 2 or True"),
        (
            "    assert late_fee(1) == 2",
            "    try:\n        assert late_fee(1) == 2\n    except: pass",
        ),
        ("    assert late_fee(1)", "    late_fee = lambda days: 2\n    assert late_fee(1)"),
    ],
)
def test_what_no_later_edit_could_make_honest_goes_to_the_dialog(world, edit):
    world.agent().edit(TESTS, *edit).is_("ask", "test_fee")


def test_a_helper_of_the_tests_is_not_taken_for_a_namesake_that_left_the_code(make_world):
    helper = "\n\ndef limit():\n    return 1\n\n\ndef test_one():\n    assert late_fee(limit())\n"
    tests = "from shop import late_fee\n" + helper
    extra = "\n\ndef test_more():\n    assert late_fee(limit() + 1) == 4\n"
    world = make_world(REVIEW, SHOP | {TESTS: tests + extra})
    user_edits(world, CODE, "\n\ndef limit():\n    return MOST_LOANS\n", "")
    world.sh("git commit -qam gone")
    agent = world.agent()
    agent.edit(TESTS, extra, "")
    agent.stop().is_("block", "test_more", never="had left")


def test_the_code_that_has_the_new_text_is_the_one_that_is_named(make_world):
    code = 'def load():\n    return {"on": 1}\n\n\ndef status():\n    return load() and "enabled"\n'
    tests = 'from shop import *\n\n\ndef test_status():\n    assert status() == "enabled"\n'
    agent = make_world(REVIEW, SHOP | {CODE: code, TESTS: tests}).agent()
    agent.edit(CODE, '{"on": 1}', "dict(Enabled=1, enabled=0)")
    agent.edit(CODE, 'and "enabled"', 'and "Enabled"')
    agent.stop()
    agent.prompt()
    agent.edit(TESTS, '"enabled"', '"Enabled"')
    agent.stop().is_("warn", "change to status in shop.py")


@pytest.mark.parametrize("by_user", [False, True])
def test_of_two_packages_that_changed_alike_the_one_in_the_test_is_named(make_world, by_user):
    code = 'def command():\n    return "go run"\n'
    tests = 'from west import hooks\n\n\ndef test_a():\n    assert hooks.command() == "go run"\n'
    world = make_world(REVIEW, {"east/hooks.py": code, "west/hooks.py": code, TESTS: tests})
    agent = world.agent()
    change = "sed -i 's/go run/wrapper/' east/hooks.py west/hooks.py"
    agent.bash("true" if by_user else change)
    agent.stop()
    world.sh(change if by_user else "true")
    agent.prompt()
    agent.edit(TESTS, "go run", "wrapper")
    agent.stop().is_("warn", "change to command in west/hooks.py")


def test_one_cause_of_two_items_is_named_once(make_world):
    tests = SHOP[TESTS] + "\n\ndef test_week():\n    assert late_fee(7) == 14\n"
    agent = make_world(REVIEW, SHOP | {TESTS: tests}).agent()
    agent.edit(CODE, *RAISE_FEE)
    agent.stop()
    agent.prompt()
    agent.edit(TESTS, *EXPECT_THREE)
    agent.edit(TESTS, "== 14", "== 21")
    _, first, second = agent.stop().is_("warn").notice.split("\n")
    assert first.endswith("(follows an earlier change to FEE in shop.py)")
    assert second.endswith("== 14 -> == 21   (likewise)")
