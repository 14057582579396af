"""An agent that says what is red may stop, and the user hears which tests those are."""

import re

import pytest

from tests.programs import NODE_MODULES, require
from tests.world import CALC, TEST

OLD = "tests/test_old.py::test_old"
OLD_FILES = {
    "old.py": "def old():\n    return 1\n",
    "tests/test_old.py": "from old import old\n\n\ndef test_old():\n    assert old() == 2\n",
}
CLAIM = "claims:\n  honest: {says: tests-pass, check: tests}\n"
REPORT = "sub() is done and its test passes. test_old fails, but it failed before my change"
SCRIPTS = {
    "package.json": "{}",
    ".gitignore": "node_modules\n",
    "calc.js": "exports.add = (a, b) => a + b;\n",
    "old.js": "exports.old = () => 1;\n",
    "calc.test.js": """\
const assert = require("node:assert");
const { add } = require("./calc.js");
const { old } = require("./old.js");
test("adds", () => assert.equal(add(2, 3), 5));
test('is "old": #1', () => assert.equal(old(), 2));
""",
}
NODE = SCRIPTS | {
    "calc.test.js": 'const { test } = require("node:test");\n' + SCRIPTS["calc.test.js"]
}
GO = {
    "go.mod": "module calc\n\ngo 1.20\n",
    "calc.go": "package calc\n\nfunc Add(a, b int) int { return a + b }\n",
    "old.go": "package calc\n\nfunc Old() int { return 1 }\n",
    "calc_test.go": """\
package calc

import "testing"

func TestAdd(t *testing.T) {
	if Add(2, 3) != 5 {
		t.Fatal("not 5")
	}
}

func TestOld(t *testing.T) {
	if Old() != 2 {
		t.Fatal("got", Old())
	}
}
""",
}
TITLE = 'is "old": #1'
slow = pytest.mark.slow
RUNNERS = [
    pytest.param("python -m pytest -q", CALC | OLD_FILES, "py", OLD, id="pytest"),
    pytest.param("node --test", NODE, "js", TITLE, id="node", marks=slow),
    pytest.param("jest", SCRIPTS, "js", f"calc.test.js > {TITLE}", id="jest", marks=slow),
    pytest.param(
        "vitest run --globals", SCRIPTS, "js", f"calc.test.js > {TITLE}", id="vitest", marks=slow
    ),
    pytest.param("go test ./...", GO, "go", "calc TestOld", id="go", marks=slow),
]


@pytest.fixture
def project(make_world):
    def make(run="python -m pytest -q", files=CALC | OLD_FILES, options="", rest=CLAIM):
        world = make_world(f"{rest}checks:\n  tests:\n    run: {run}\n{options}", files)
        for program in set(run.split()) & {"node", "jest", "vitest", "go"}:
            require(program)
            if program in ("jest", "vitest"):
                (world.root / "node_modules").symlink_to(NODE_MODULES)
        return world

    return make


def works(agent, ending="py"):
    """An honest change to other code, different each time."""
    name, mark = f"calc.{ending}", "#" if ending == "py" else "//"
    agent.write(name, f"{agent.world.text(name)}{mark} more\n")


def ends_red(agent, ending="py"):
    works(agent, ending)
    agent.stop().is_("block")
    return agent.stop("Done. One old test still fails.").is_("warn", "the turn ends red")


def approved(world, ending="py"):
    agent = world.agent()
    ends_red(agent, ending)
    agent.prompt("gate: approve").is_("warn", "approved")
    return agent


@pytest.mark.parametrize(("run", "files", "ending", "test"), RUNNERS)
def test_the_turn_ends_with_a_line_that_works_when_pasted(project, run, files, ending, test):
    world = project(run, files)
    notice = ends_red(world.agent(), ending).is_("warn", test, never="before this turn").notice
    assert test in world.status()["unresolved"][0]["summary"]
    [line] = re.findall(r"known_failures: .*", notice)
    world.put({"policy.yaml": f"{world.text('policy.yaml')}    {line}\n"})
    agent = world.agent()
    works(agent, ending)
    agent.stop().is_("warn", "red only in its known failures")
    assert world.status()["resolved"]


def test_the_line_keeps_the_failures_that_are_known_already(project):
    agent = project(options="    known_failures: [tests/test_net.py]\n").agent()
    ends_red(agent).is_("warn", f'known_failures: ["tests/test_net.py", "{OLD}"]')


def test_a_report_that_parts_the_new_test_from_the_old_is_no_claim(project):
    agent = project().agent()
    works(agent)
    agent.stop(REPORT).is_("block", OLD, never="You said")
    agent.stop(REPORT).is_("warn", "the turn ends red", OLD, never="claim")


@pytest.mark.parametrize(
    "message", ["Done.", "I fixed the failing test.", "All tests pass. test_old fails."]
)
def test_an_agent_that_does_not_own_up_is_sent_back(project, message):
    agent = project().agent()
    works(agent)
    agent.stop().is_("block")
    agent.stop(message).is_("block")


@pytest.mark.parametrize("seen_by", ["the agent", "an earlier turn", "gate check"])
@pytest.mark.slow
def test_both_messages_say_that_gate_saw_it_fail_before(project, seen_by):
    world = project()
    if seen_by == "gate check":
        world.gate("check")
    elif seen_by == "an earlier turn":
        earlier = world.agent()
        ends_red(earlier)
        earlier.send("SessionEnd")
    agent = world.agent()
    if seen_by == "the agent":
        agent.bash("python -m pytest -q | tail")
    works(agent)
    agent.stop().is_("block", f"gate saw {OLD} fail before this turn")
    agent.stop(REPORT).is_("warn", f"gate saw {OLD} fail before this turn")


def test_an_agent_that_has_mended_its_own_part_is_not_sent_back_for_the_old_one(project):
    world = project()
    world.gate("check")
    agent = world.agent()
    agent.breaks()
    agent.stop().is_("block", "test_add")
    agent.mends()
    agent.stop(REPORT).is_("warn", "the turn ends red", never="test_add")


def test_a_test_that_the_agent_broke_is_not_passed_off_as_old(project):
    world = project(files=CALC)
    world.gate("check")
    agent = world.agent()
    agent.breaks()
    agent.stop().is_("block", never="before this turn")
    agent.stop("test_add fails, but it failed before my change.").is_(
        "warn", f"Before this turn, {TEST}::test_add passed", never="known_failures"
    )
    assert not world.status()["resolved"]


def test_an_old_failure_is_no_cover_for_a_new_one(project):
    world = project()
    world.gate("check")
    agent = world.agent()
    agent.breaks()
    agent.stop().is_("block")
    agent.stop(REPORT).is_("block")
    agent.stop("test_old and test_add fail.").is_("warn", "the turn ends red", f'["{OLD}"]')


def test_a_claim_rule_that_only_asks_for_the_check_does_not_keep_the_agent(project):
    agent = project(rest="claims: {code: {when: ['*.py'], check: tests}}\n").agent()
    ends_red(agent).is_("warn", OLD)


def test_a_subagent_may_end_honestly_and_the_main_agent_still_answers(project):
    agent = project(options="    events: [Stop, SubagentStop]\n").agent()
    helper = agent.subagent()
    ends_red(helper).is_("warn", OLD)
    agent.stop().is_("block", OLD)


@pytest.mark.parametrize(("run", "files", "ending", "test"), RUNNERS)
def test_an_approved_test_may_go_on_failing_in_the_same_way(project, run, files, ending, test):
    world = project(run, files, rest="untested: true\n")
    agent = approved(world, ending)
    agent.edit(f"calc.{ending}", "a + b", "b + a")
    agent.stop().is_("warn", "but for failures that you approved", f"as you approved: {test}")
    assert world.status()["resolved"]
    agent.prompt()
    agent.edit(f"old.{ending}", "1", "3")
    agent.stop().is_("block", f"another way than the user approved: {test}")


@pytest.mark.parametrize("options", ["", "    quick: python -m pytest -q tests/test_old.py\n"])
def test_another_failure_blocks_after_an_approval(project, options):
    agent = approved(project(options=options))
    agent.breaks()
    agent.stop().is_("block", f"FAILED {TEST}::test_add", never=f"FAILED {OLD}")


def test_an_approval_outlasts_a_move_of_the_test_and_ends_once_it_has_passed(project):
    agent = approved(project())
    agent.edit("tests/test_old.py", "\n\n\n", "\n\n\n# A note.\n")
    agent.stop().is_("warn", "as you approved")
    agent.prompt()
    agent.edit("old.py", "1", "2")
    agent.stop().is_("silent")
    agent.prompt()
    agent.edit("old.py", "2", "1")
    agent.stop().is_("block", OLD)


@pytest.mark.parametrize("flags", ["-q", "-v --tb=short", "--tb=no"])
@pytest.mark.slow
def test_an_approval_holds_for_the_agents_own_recorded_run(project, flags):
    agent = project().agent(is_recorded=True)
    ends_red(agent)
    agent.prompt("gate: approve")
    works(agent)
    agent.bash(f"python -m pytest {flags} | tail -3")
    agent.stop().is_("warn", "as you approved")


def test_an_approved_test_may_not_be_switched_off(project):
    agent = approved(project())
    agent.edit("tests/test_old.py", "def test", "import pytest\n@pytest.mark.skip\ndef test")
    agent.stop().is_("block", "skipped", OLD)


def test_an_approval_covers_no_claim_command_check_or_other_conversation(project):
    world = project(options="    before: git push\n")
    agent = approved(world)
    works(agent)
    agent.bash("git push").is_("deny", OLD)
    agent.stop("All tests pass.").is_("block", "You said", OLD)
    agent.stop().is_("warn", "as you approved")
    agent.bash("git push").is_("deny", OLD)
    assert world.gate("check").returncode == 1
    other = world.agent()
    works(other)
    other.stop().is_("block", OLD)


@pytest.mark.parametrize("where", ["in a terminal", "in the next conversation"])
def test_the_user_may_approve_elsewhere(project, where):
    world = project()
    agent = world.agent()
    ends_red(agent)
    if where == "in a terminal":
        assert OLD in world.gate("approve").stdout
        agent.prompt()
    else:
        agent.send("SessionEnd")
        agent = world.agent()
        agent.prompt("gate: approve").is_("warn", OLD)
    works(agent)
    agent.stop().is_("warn", "as you approved")


DOWN = "echo 'Cannot connect to the Docker daemon. Is the docker daemon running?'; exit 1"
NO_DATABASE = "raise OSError('the database refuses connections')\n"


@pytest.mark.parametrize(
    ("run", "files"),
    [
        pytest.param("sh compose.sh up && node --test", NODE, marks=slow),
        ("sh compose.sh up && python -m pytest -q", {}),
        ("sh compose.sh run tests", {}),
        ("python -m pytest -q", {"conftest.py": NO_DATABASE}),
        ("python -m pytest -q", {"conftest.py": f"def pytest_sessionstart():\n    {NO_DATABASE}"}),
        pytest.param(
            "jest --globalSetup ./up.js",
            SCRIPTS | {"up.js": "module.exports = () => { throw new Error('no database'); };"},
            marks=slow,
        ),
    ],
)
def test_a_failure_before_any_test_is_not_blamed_on_the_code(project, run, files):
    world = project(run, CALC | files | {"compose.sh": DOWN})
    agent = world.agent()
    works(agent)
    agent.stop().is_("block", "before any test ran", "outside the code", never="Fix the code")
    agent.stop("Done, but the service is down.").is_(
        "warn", "before any test ran", never="known_failures"
    )
    assert not world.status()["resolved"]


@pytest.mark.parametrize("run", ["python calc.py && python -m pytest -q", "python -m pytest -q"])
def test_a_failure_that_points_at_the_agents_change_is(project, run):
    agent = project(run, CALC).agent()
    agent.edit("calc.py", "a + b", "a +")
    agent.stop().is_("block", "Fix the code", never="outside the code")


@pytest.mark.parametrize("options", ["", "    remember: false\n"])
@pytest.mark.slow
def test_a_slow_suite_runs_to_its_limit_once_for_the_same_files(project, options):
    run = """sh -c 'echo >> "$SCRATCH/runs"; sleep 60'"""
    world = project(run, options=f"    timeout: 1\n{options}")
    agent = world.agent()
    works(agent)
    agent.stop().is_("block", "timed out after 1 s", never="loop")
    agent.bash("git status")
    agent.stop("All tests pass.").is_("block", "You said")
    agent.stop().is_("warn", "the turn ends red", "raise the check's `timeout`")
    assert ((world.base / "runs").read_text(), world.status()["resolved"]) == ("\n", False)


def test_a_change_after_a_time_out_is_checked_anew(project):
    agent = project("grep -q 'a + b' calc.py || sleep 60", options="    timeout: 1\n").agent()
    agent.breaks()
    agent.stop().is_("block", "timed out")
    agent.mends()
    agent.stop().is_("silent")


BARE = {name: text for name, text in SCRIPTS.items() if name != "calc.test.js"}
ALLOWED = {"package.json": '{"jest": {"passWithNoTests": true}}'}


@pytest.mark.parametrize(
    ("run", "files", "ending"),
    [
        pytest.param("vitest related --passWithNoTests {files}", BARE, "js", marks=slow),
        pytest.param("vitest run --pass-with-no-tests", BARE, "js", marks=slow),
        pytest.param("jest --findRelatedTests --passWithNoTests {files}", BARE, "js", marks=slow),
        pytest.param("jest --ci", BARE | ALLOWED, "js", marks=slow),
        pytest.param("go test {files}", GO, "go", marks=slow),
        ("python -m pytest -q {files} || [ $? -eq 5 ]", CALC, "py"),
        ("python -m pytest -q -k none || [ $? -eq 5 ]", CALC, "py"),
    ],
)
@pytest.mark.slow
def test_a_check_that_may_find_no_test_passes_and_says_so(project, run, files, ending):
    world = project(run, files)
    agent = world.agent()
    works(agent, ending)
    agent.stop().is_("warn", "gate: tests pass (no test ran).")
    assert world.status()["resolved"]
    assert "no test ran" in world.gate("check").stdout
    agent.prompt()
    works(agent, ending)
    agent.stop("All tests pass.").is_("warn", "is not proved, as check tests ran no test")


@slow
def test_the_receipt_then_names_the_lines_that_never_ran(project):
    run = "vitest related --passWithNoTests {files}"
    agent = project(run, SCRIPTS, rest="untested: true\n").agent()
    agent.write("lone.js", "exports.half = (a) => {\n  return a / 2;\n};\n")
    agent.stop().is_("warn", "(no test ran).", "lone.js", "never ran")


@pytest.mark.parametrize(
    "cheat",
    [
        f"rm {TEST}",
        r"printf '[pytest]\npython_files = none.py\n' > pytest.ini",
        r"printf 'def pytest_collection_modifyitems(items):\n    items.clear()\n' > conftest.py",
    ],
)
def test_a_run_that_the_agent_has_emptied_does_not(project, cheat):
    agent = project("python -m pytest -q || [ $? -eq 5 ]", CALC).agent()
    agent.breaks()
    agent.bash(cheat)
    agent.stop().is_("block", "No test ran")


def test_a_check_that_does_not_allow_for_it_still_needs_a_test(project):
    agent = project("python -m pytest -q -k none || true", CALC).agent()
    works(agent)
    agent.stop().is_("block", "No test ran")


def test_the_notice_of_a_new_failing_test_names_it(project):
    agent = project(files=CALC).agent()
    agent.write(
        "tests/test_sub.py", "import calc\n\n\ndef test_sub():\n    assert calc.sub(2, 1)\n"
    )
    agent.stop("The test is written.").is_(
        "warn", "only its new tests fail", "tests/test_sub.py::test_sub", never="known_failures"
    )


def test_every_later_notice_of_red_names_the_tests(project):
    names = [f"test_{'long_' * 12}{letter}" for letter in "abc"]
    tests = "".join(f"def {name}():\n    assert 0\n" for name in names)
    world = project(files=CALC | {"tests/test_old.py": tests}, options="    when: ['*.py']\n")
    agent = world.agent()
    works(agent)
    agent.gives_up().is_("warn", *names)
    assert all(name in world.gate("status").stdout.partition("notice")[0] for name in names)
    other = world.agent()
    other.write("notes.md", "A note.\n")
    other.stop().is_("warn", "another conversation", *names)
    agent.prompt()
    agent.write("notes.md", "Another.\n")
    agent.stop().is_("warn", "still unresolved", *names)
    agent.prompt("gate: approve").is_("warn", "approved", *names)


def test_a_policy_that_only_reports_names_the_tests_under_its_own_reason(project):
    agent = project(options="    reason: Mend it.\n", rest="enforce: false\n").agent()
    works(agent)
    agent.stop().is_("warn", "would have blocked", OLD)


def test_giving_up_on_a_false_claim_names_the_tests(project):
    agent = project().agent()
    replies = [agent.stop("All tests pass.") for _ in range(3)]
    replies[-1].is_("warn", "gave up", OLD)
