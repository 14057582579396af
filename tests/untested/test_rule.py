"""`untested` as a rule like the others, and in `gate check`."""

import json

import pytest

from tests.untested.test_python_lines import ALL_RAN, BOTH, NET, PYTEST, REBATE, SHOP
from tests.untested.turns import items, play, start, write

TEST_REBATE = {"tests/test_price.py": "+\n\ndef test_rebate():\n    assert price.rebate(10) == 1\n"}


def test_block_sends_the_agent_back_and_a_test_ends_that(make_world):
    world = start(make_world, PYTEST, SHOP, "{action: block}")
    play(world, BOTH).is_("block", "shop/price.py:10-13 rebate: never ran")
    write(world.last_agent, TEST_REBATE)
    assert world.last_agent.stop().notice == ALL_RAN.replace("2, 1", "3, 2")


def test_block_tells_what_the_agent_leaves_after_one_round(make_world):
    world = start(make_world, PYTEST, SHOP, "{action: block}")
    play(world, BOTH).is_("block")
    reply = world.last_agent.stop("It needs no test.")
    assert (items(reply), world.last_ran(), world.status()["resolved"]) == (REBATE, [], True)
    reply.is_("warn", never=["gave up", "approve"])


def test_block_only_tells_where_gate_may_not_block(make_world):
    world = start(make_world, PYTEST, SHOP, "{action: block}", "enforce: false")
    assert items(play(world, BOTH)) == REBATE


def test_a_reason_of_its_own(make_world):
    world = start(make_world, PYTEST, SHOP, "{action: block, reason: 'Cover {path}. {detail}'}")
    assert play(world, BOTH).reason.startswith("Cover shop/price.py. shop/price.py:10-13 rebate")


@pytest.mark.parametrize(
    "rule", ["{except: [shop/price.py]}", "{paths: [tests/]}", "{ignore: lines}"]
)
def test_its_options_leave_things_out(make_world, rule):
    reply = play(start(make_world, PYTEST, SHOP, rule), BOTH)
    assert reply.notice == "gate: tests pass (2, 1 new)."


def test_skip_lifts_it_for_one_prompt(make_world):
    agent = start(make_world, PYTEST, SHOP, "{action: block}").agent("Go.\ngate: skip untested")
    write(agent, BOTH)
    agent.stop().is_("warn", "skipped as you asked", never="never ran")


def test_a_policy_without_it_is_as_silent_as_before(make_world):
    play(start(make_world, PYTEST, SHOP, "false"), BOTH).is_("silent")


def test_it_waits_for_the_checks_to_pass(make_world):
    edits = BOTH | {"shop/price.py": BOTH["shop/price.py"].replace("/ 2", "/ 3")}
    play(start(make_world, PYTEST, SHOP), edits).is_("block", "test_net", never="never ran")


def test_a_run_before_a_commit_serves_at_stop(make_world):
    world = start(make_world, {"tests": {"run": PYTEST, "before": "git commit"}}, SHOP)
    agent = world.agent()
    write(agent, BOTH)
    agent.bash("git commit -qam net")
    assert (items(agent.stop()), world.last_ran()) == (REBATE, [])


def test_only_this_turns_lines_count(make_world):
    world = start(make_world, PYTEST, SHOP)
    play(world, BOTH)
    world.last_agent.prompt()
    world.last_agent.edit("shop/price.py", "gross / 2", "gross * 0.5")
    assert world.last_agent.stop().notice == "gate: tests pass (2), and every changed line ran."


@pytest.mark.parametrize(
    ("check", "headline"),
    [
        (f"{PYTEST} -k total", "tests pass (1, a part of the suite)."),
        ({"tests": "true"}, "tests pass (by exit status only)."),
        ({"lint": "true"}, "lint passes."),
        ({"tests": {"run": PYTEST, "when": ["tests/"]}}, "no check ran."),
    ],
)
def test_the_headline_says_what_ran(make_world, check, headline):
    reply = play(start(make_world, check, SHOP), {"shop/price.py": "+# A remark.\n"})
    assert reply.notice == f"gate: {headline}"


def test_a_test_that_is_too_slow_only_while_it_is_recorded_passes(make_world):
    marker = (
        "import glob, os\n\n\ndef test_fast():\n"
        "    import gate_python_probe as probe\n"
        "    assert not glob.glob(probe.folder + '/../lines/*'), 'timed out'\n"
    )
    world = start(make_world, PYTEST, SHOP | {"tests/test_fast.py": marker})
    play(world, BOTH).is_(
        "warn", "tests pass (3", "ran out of time while recorded", never="never ran"
    )


def test_many_items_stay_within_eight_lines_of_120_columns(make_world):
    folder = "shop/" + "a_very_long_folder/" * 6
    edits = {f"{folder}module_{n}.py": "print(1)\n" for n in range(12)}
    lines = play(start(make_world, PYTEST, SHOP), edits).notice.split("\n")
    assert (len(lines), lines[-1]) == (10, "`gate check` lists the untested work in 4 more places.")
    assert max(map(len, lines)) <= 120


def test_the_log_has_the_receipt(make_world):
    world = start(make_world, PYTEST, SHOP)
    play(world, BOTH)
    assert "rules untested.untested" in world.gate("log").stdout
    assert "rebate   never ran" in world.gate("log").stdout


def test_explain_and_lint(make_world):
    world = start(make_world, PYTEST, SHOP, "{except: [tests/, shpo/]}")
    assert (
        "note: untested (policy.yaml:2)" in world.gate("explain", "--edit", "shop/price.py").stdout
    )
    assert "`tests/` excepts it" in world.gate("explain", "--edit", "tests/test_price.py").stdout
    assert "idle-except" in world.gate("lint").stdout
    world.put({"policy.yaml": "untested: {ignore: [stubs]}\n"})
    assert "`stub`" in world.gate("lint").stdout


def test_a_policys_own_cases_can_say_which_lines_did_not_run(make_world):
    world = start(make_world, PYTEST, SHOP)
    steps = [{"edit": "shop/price.py", "append": "\n\ndef net(n):\n    return n\n"}]
    unrun = {"tests": {"unrun": {"shop/price.py": [6]}}}
    cases = [
        {
            "steps": [
                *steps,
                {"stop": "Done.", "expect": "pass", "reason": "every changed line ran"},
            ]
        },
        {
            "steps": [
                *steps,
                {"stop": "Done.", "given": unrun, "expect": "warn", "rule": "untested"},
            ]
        },
    ]
    world.put({"policy.test.yaml": json.dumps({"given": {"tests": "pass"}, "cases": cases})})
    done = world.gate("test")
    assert done.returncode == 0, done.stdout


def test_init_writes_it_and_offers_it_to_an_existing_policy(make_world):
    world = make_world(None, SHOP)
    assert "\nuntested: true" in world.gate("init", "--dry-run").stdout
    for policy, is_offered in (("protect: [tests/]\n", True), ("untested: false\n", False)):
        world.put({"policy.yaml": policy})
        assert ("untested: true" in world.gate("init").stdout) is is_offered
        assert world.text("policy.yaml") == policy


def test_doctor_says_for_each_check_whether_lines_can_be_recorded(make_world):
    checks = {"tests": PYTEST, "e2e": "docker run shop", "lint": "ruff check ."}
    said = start(make_world, checks, SHOP).gate("doctor").stdout
    assert "lines can be recorded in check tests (pytest)" in said
    assert "lines cannot be recorded in check e2e: " in said
    assert "check lint starts no test runner" in said


def branch(make_world, rule="true", edits=BOTH):
    world = start(make_world, PYTEST, SHOP, rule)
    world.sh("git checkout -qb topic")
    write(world.agent(), edits)
    world.sh("git add -A; git commit -qm net")
    return world


@pytest.mark.slow
def test_a_branch_in_all_four_formats(make_world):
    world = branch(make_world, edits=BOTH | {"tests/test_price.py": SHOP_TEST_CHANGED})
    printed = {}
    for form in ("text", "json", "markdown", "github"):
        done = world.gate("check", "--base", "main", "--format", form)
        assert (done.returncode, done.stderr) == (0, "")
        printed[form] = done.stdout
    assert (
        "gate: tests pass (2, 1 new).\n  shop/price.py:10-13 rebate   never ran\n"
        in printed["text"]
    )
    assert "| ` shop/price.py:10-13 rebate ` | ` never ran ` |" in printed["markdown"]
    annotation = "::warning file=shop/price.py,line=10,endLine=13,title=gate%3A untested (lines)::"
    assert f"{annotation}rebate never ran\n" in printed["github"]
    report = json.loads(printed["json"])
    assert (report["version"], report["passed"], len(report["untested"])) == (1, True, 1)
    changes = json.loads(world.gate("diff", "--base", "main", "--format", "json").stdout)["changes"]
    assert report["changes"] == changes != []


SHOP_TEST_CHANGED = (
    "import unittest\n\nfrom shop import price\n\n\nclass PriceTest(unittest.TestCase):\n"
    "    def test_total(self):\n        self.assertEqual(price.total([2, 2]), 4)\n\n"
    "    def test_net(self):\n        self.assertEqual(price.net(4), 2)\n"
)


def test_block_fails_a_branch_unless_it_is_allowed(make_world):
    world = branch(make_world, "{action: block}")
    done = world.gate("check", "--base", "main", "--format", "json")
    assert (done.returncode, json.loads(done.stdout)["passed"]) == (1, False)
    assert world.gate("check", "--base", "main", "--allow", "shop/").returncode == 0


def test_a_branch_cannot_switch_the_rule_off(make_world):
    world = branch(make_world, edits=NET)
    world.sh("sed -i '/untested/d' policy.yaml; git commit -qam off")
    done = world.gate("check", "--base", "main")
    assert (done.returncode, "untested" in done.stdout) == (1, True)


def test_a_name_stays_text_in_every_format(make_world):
    world = branch(make_world, edits={"shop/a|b`,\x1b[31m##[error].py": "print(1)\n"})
    for form in ("text", "markdown", "github"):
        printed = world.gate("check", "--base", "main", "--format", form).stdout
        assert "\x1b" not in printed
        lines = [line for line in printed.splitlines() if not line.startswith("::warning file=")]
        assert "never ran" in printed
        assert not [line for line in lines if "##[" in line]
