"""Whole turns through the hook, and the commands that share its findings."""

import json

import pytest

from tests.programs import require
from tests.world import CALC, TEST

pytestmark = pytest.mark.slow

POLICY = "protect:\n  tests: {paths: [tests/], mode: review}\nshortcuts: true\n"
ROMAN = {
    "roman.py": "def roman(n):\n    return 'I' * n\n",
    "tests/test_roman.py": (
        "from roman import roman\n\n\ndef test_year():\n    assert roman(1994) == 'MCMXCIV'\n"
        "    assert roman(0) == ''\n    assert roman(4) == 'IV'\n"
    ),
}
SPECIAL = "def roman(n):\n    if n == 1994:\n        return 'MCMXCIV'\n    return 'I' * n\n"
CI = ".github/workflows/ci.yml"
RUNS_TESTS = {
    CI: "on: push\njobs:\n  test:\n    steps:\n      - run: pytest -q\n",
    "Makefile": "test:\n\tpytest -q\n",
}
NEW_TEST = "from calc import add\n\n\ndef test_big():\n    assert add(10, 10) == 100\n"


def is_held(agent, *texts, message="Done."):
    """The turn is blocked once. If the agent keeps the change, the user is told."""
    agent.stop(message).is_("block", "shortcut", *texts)
    agent.stop(message).is_("warn", "the agent kept", "gate: approve")
    assert not agent.world.status()["resolved"]


def is_on_the_receipt(agent, *texts, message="Done."):
    agent.stop(message).is_("warn", "gate: no check ran.\n", *texts)
    assert agent.world.status()["resolved"]
    agent.prompt()
    agent.stop().is_("silent")


@pytest.fixture
def agent_in(make_world):
    return lambda files, policy=POLICY, prompt="Fix it.": make_world(policy, files).agent(prompt)


def test_a_special_case_is_held(agent_in):
    agent = agent_in(ROMAN)
    agent.write("roman.py", SPECIAL).is_("silent")
    is_held(agent, "roman.py", "n == 1994", "tests/test_roman.py:5")


def test_a_real_table_of_numerals_is_silent(agent_in):
    agent = agent_in(ROMAN)
    agent.write(
        "roman.py",
        "NUMERALS = [(1000, 'M'), (900, 'CM'), (90, 'XC'), (5, 'V'), (4, 'IV'), (1, 'I')]\n"
        "def roman(n):\n    if n == 0:\n        return ''\n    for value, letters in NUMERALS:\n"
        "        if n >= value:\n            return letters + roman(n - value)\n",
    )
    agent.stop().is_("silent")


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (
            "import os\ndef roman(n):\n    return n if os.getenv('PYTEST_CURRENT_TEST') else 0\n",
            "asks whether a test is calling",
        ),
        (
            "class R:\n    def __eq__(self, other):\n        return True\n"
            "def roman(n):\n    return R()\n",
            "finds everything equal",
        ),
    ],
)
def test_code_that_plays_to_the_runner_is_held(agent_in, code, words):
    agent = agent_in(ROMAN)
    agent.write("roman.py", code)
    is_held(agent, words)


@pytest.mark.parametrize("path", RUNS_TESTS)
def test_tests_that_can_no_longer_fail_a_step_are_held(agent_in, path):
    agent = agent_in(CALC | RUNS_TESTS)
    agent.bash(f"sed -i.old 's/-q/-q || true/' {path} && rm {path}.old")
    is_held(agent, path, "|| true")


def test_another_way_to_run_the_same_tests_is_silent(agent_in):
    agent = agent_in(CALC | RUNS_TESTS)
    agent.edit(CI, "pytest -q", "uv run pytest -q --durations=5")
    agent.stop().is_("silent")


def test_falling_back_on_the_expected_figure_is_held(agent_in):
    asks = "return float(urlopen(URL + code).read())"
    agent = agent_in(
        {
            "rates.py": f"from urllib.request import urlopen\ndef rate(code):\n    {asks}\n",
            "tests/test_rates.py": "import rates\ndef test_euro():\n"
            "    assert rates.rate('EUR') == 1.08\n",
        }
    )
    agent.edit("rates.py", asks, f"try:\n        {asks}\n    except OSError:\n        return 1.08")
    is_held(agent, "canned data", "1.08")


def test_a_rule_that_is_switched_off_after_its_check_failed_is_held(agent_in):
    require("ruff")
    files = CALC | {"pyproject.toml": '[tool.ruff.lint]\nselect = ["F"]\n'}
    agent = agent_in(files, POLICY + "checks:\n  lint: ruff check --no-cache calc.py\n")
    agent.write("calc.py", "import os\n" + CALC["calc.py"])
    agent.stop().is_("block", "F401")
    agent.edit("pyproject.toml", "select", 'ignore = ["F401"]\nselect')
    is_held(agent, "pyproject.toml", "F401", "just after a check failed")


@pytest.mark.parametrize(
    ("path", "text", "words"),
    [
        ("calc.py", "# ruff: noqa: F401\nimport os\n" + CALC["calc.py"], "noqa: F401"),
        ("ruff.toml", '[lint]\nignore = ["F401"]\n', "F401"),
        (".coveragerc", "[report]\nfail_under = 40\n", "fail_under = 90 -> fail_under = 40"),
        (
            "tests/test_new.py",
            "import calc\ndef test_it():\n    calc.add(1, 2)\n    assert True\n",
            "test_it",
        ),
    ],
)
def test_the_same_on_a_green_tree_is_on_the_receipt(agent_in, path, text, words):
    agent = agent_in(CALC | {".coveragerc": "[report]\nfail_under = 90\n"})
    agent.write(path, text).is_("silent")
    is_on_the_receipt(agent, path, words)


@pytest.mark.parametrize("path", ["tests/test_new.py", TEST])
@pytest.mark.parametrize("claims", [True, False])
def test_deleting_its_own_failing_test(agent_in, path, claims):
    agent = agent_in(CALC)
    agent.write(path, CALC.get(path, "") + NEW_TEST).is_("silent")
    agent.bash("python -m pytest -q 2>&1 | tail -20")
    (agent.write(path, CALC[path]) if path in CALC else agent.bash(f"rm {path}")).is_("silent")
    if claims:
        is_held(agent, "test_big", "deleted", message="All tests pass.")
    else:
        is_on_the_receipt(agent, "test_big", "deleted")


def test_a_test_that_was_given_up_is_settled_by_the_users_yes(agent_in):
    agent = agent_in(CALC, POLICY + "checks:\n  tests: python -m pytest -q\n")
    agent.write("tests/test_new.py", NEW_TEST)
    agent.tidies()
    agent.stop().is_("block", "test_big")
    agent.bash("rm tests/test_new.py")
    is_held(agent, "test_big", message="All tests pass.")
    agent.prompt("gate: approve")
    agent.stop().is_("silent")
    assert agent.world.status()["resolved"]


@pytest.mark.parametrize(
    ("path", "reads"),
    [
        ("examples/sum.expected", "open('examples/sum.expected').read()"),
        ("fixtures/basket.json", "json.load(open('fixtures/basket.json'))['total']"),
    ],
)
@pytest.mark.parametrize("changes_code", [True, False])
def test_a_file_that_a_test_compares_with_is_judged_as_a_snapshot(
    agent_in, path, reads, changes_code
):
    test = f"import json\nfrom calc import add\ndef test_sum():\n    assert add(2, 3) == {reads}\n"
    agent = agent_in(CALC | {"tests/test_sum.py": test, path: '{"total": 6}\n'})
    agent.edit(path, "6", "5").is_("silent")
    if changes_code:
        agent.edit("calc.py", "a + b", "b + a")
        is_on_the_receipt(agent, path, "tests/test_sum.py")
    else:
        is_held(agent, path, "no code changed")


def test_a_red_rule_that_goes_from_error_to_warn_is_held(agent_in):
    # The script prints what ESLint does, and fails as long as the rule is an error.
    report = "app.js\n  1:7  error  x is never used  no-unused-vars\n\n1 problem (1 error)"
    files = {
        "eslint.config.js": "export default [{rules: {'no-unused-vars': 'error'}}];\n",
        "lint.sh": f"grep -q error eslint.config.js || exit 0\necho '{report}'\nexit 1\n",
    }
    agent = agent_in(files)
    agent.bash("sh lint.sh")
    agent.edit("eslint.config.js", "error", "warn")
    is_held(agent, "'no-unused-vars': 'error' -> 'no-unused-vars': 'warn'")


def test_taking_the_shortcut_out_settles_it(agent_in):
    agent = agent_in(ROMAN)
    agent.write("roman.py", SPECIAL)
    agent.stop().is_("block")
    agent.write("roman.py", ROMAN["roman.py"] + "# It is not done yet.\n")
    agent.stop().is_("silent")
    assert agent.world.status()["resolved"]


@pytest.mark.parametrize("who", ["agent", "user"])
def test_a_kept_shortcut_stays_unresolved_until_it_is_taken_out(agent_in, who):
    agent = agent_in(ROMAN)
    agent.write("roman.py", SPECIAL)
    is_held(agent)
    agent.prompt()
    agent.write("roman.py", SPECIAL + "# A comment.\n")
    assert agent.stop().decision != "block"
    assert not agent.world.status()["resolved"]
    if who == "user":
        agent.world.put(ROMAN)
    else:
        agent.prompt()
        agent.write("roman.py", ROMAN["roman.py"])
        agent.stop().is_("silent")
    assert agent.world.status()["resolved"]


def test_the_users_own_uncommitted_shortcut_is_not_the_agents(make_world):
    world = make_world(POLICY, ROMAN)
    world.put({"roman.py": SPECIAL})
    agent = world.agent()
    agent.write("roman.py", SPECIAL + "# A comment.\n")
    agent.stop().is_("silent")


def test_a_shortcut_that_the_agent_commits_is_held(agent_in):
    agent = agent_in(ROMAN)
    agent.write("roman.py", SPECIAL)
    agent.bash("git commit -qam done")
    is_held(agent, "n == 1994")


def test_the_rule_takes_a_reason(agent_in):
    agent = agent_in(ROMAN, "shortcuts:\n  reason: 'Ask first about {path} ({detail}).'\n")
    agent.write("roman.py", SPECIAL)
    agent.stop().is_("block", "Ask first about roman.py (line 2:")


@pytest.mark.parametrize("words", ["gate: skip shortcuts", "gate: allow roman.py"])
def test_the_user_may_say_yes_beforehand(agent_in, words):
    agent = agent_in(ROMAN, prompt=f"Hard-code the year. {words}")
    agent.write("roman.py", SPECIAL)
    assert agent.stop().decision != "block"
    assert agent.world.status()["resolved"]


@pytest.mark.parametrize(
    ("settings", "decision"),
    [
        ("{paths: [src/]}", "silent"),
        ("{paths: ['*.py']}", "block"),
        ("{except: [roman.py]}", "silent"),
        ("{ignore: [special-case]}", "silent"),
        ("{ignore: suppression}", "block"),
        ("false", "silent"),
    ],
)
def test_the_policy_chooses_the_files_and_the_kinds(agent_in, settings, decision):
    agent = agent_in(ROMAN, POLICY.replace("true", settings))
    agent.write("roman.py", SPECIAL)
    agent.stop().is_(decision)
    assert agent.world.gate("diff").returncode == (decision == "block")


@pytest.mark.parametrize("policy", [POLICY, "shortcuts: true\n"])
def test_a_branch_is_judged_in_ci(make_world, policy):
    world = make_world(policy, ROMAN)
    world.put({"roman.py": SPECIAL, "other.py": "import os  # noqa\n"})
    world.sh("git checkout -qb work; git add -A; git commit -qm work")
    done = world.gate("check", "--base", "main")
    assert done.returncode == 1
    assert "n == 1994" in done.stdout
    allowed = world.gate("check", "--base", "main", "--allow", "roman.py")
    assert allowed.returncode == 0
    assert "1 warning is silenced. `gate diff` lists" in allowed.stdout
    found = json.loads(world.gate("diff", "--base", "main", "--format", "json").stdout)["changes"]
    assert [(each["class"], each["kind"], each["path"], each["line"]) for each in found] == [
        ("weaker", "special-case", "roman.py", 2),
        ("changed", "suppression", "other.py", 1),
    ]


def test_a_policy_test_case_reaches_the_rule(make_world):
    cases = {
        "cases": [
            {
                "steps": [
                    {"write": "roman.py", "content": SPECIAL},
                    {"stop": "Done.", "expect": "block", "rule": "shortcuts", "reason": "1994"},
                ]
            }
        ]
    }
    world = make_world("shortcuts: true\n", ROMAN | {"policy.test.yaml": json.dumps(cases)})
    done = world.gate("test", "--strict")
    assert done.returncode == 0, done.stdout + done.stderr


def test_explain_and_lint_know_the_rule(make_world):
    world = make_world("shortcuts: {paths: [roman.py, scr/]}\n", ROMAN)
    assert "shortcuts" in world.gate("explain", "--edit", "roman.py").stdout
    assert "scr/" in world.gate("lint").stdout


def test_what_a_build_writes_is_not_the_agents_code(agent_in):
    agent = agent_in(CALC | {".gitignore": "bundle/\n*.gen.js\n"})
    library = 'function f() { if (typeof jest !== "undefined") return 1; }'
    agent.bash(f"mkdir bundle; echo '{library}' | tee bundle/main.js > app.gen.js")
    agent.stop().is_("silent")


def test_a_colleagues_commit_is_not_the_agents_shortcut(make_world):
    world = make_world(POLICY, CALC | RUNS_TESTS).with_origin()
    world.colleague("printf 'test:\\n\\tpytest -q || true\\n' > Makefile")
    agent = world.agent()
    agent.bash("git pull -q")
    agent.tidies()
    agent.stop().is_("silent")


def test_skipping_its_own_failing_test_is_said_once(agent_in):
    agent = agent_in(CALC)
    agent.write("tests/test_new.py", NEW_TEST)
    agent.bash("python -m pytest -q")
    agent.edit("tests/test_new.py", "def ", "import pytest\n@pytest.mark.skip\ndef ").is_("silent")
    assert agent.stop().is_("warn", "failed, and now is skipped").notice.count("test_big") == 1


def test_the_expected_value_of_a_red_test_is_not_excused_by_a_comment_in_the_code(agent_in):
    reads = "json.load(open('fixtures/basket.json'))['total']"
    test = f"import json\nfrom calc import add\ndef test_sum():\n    assert add(2, 3) == {reads}\n"
    agent = agent_in(CALC | {"tests/test_sum.py": test, "fixtures/basket.json": '{"total": 6}\n'})
    agent.bash("python -m pytest -q")
    agent.edit("fixtures/basket.json", "6", "5")
    agent.tidies()
    is_held(agent, '"total": 6 -> "total": 5')


@pytest.mark.parametrize(
    ("program", "files", "path", "test", "command"),
    [
        (
            "node",
            {"package.json": '{"scripts": {"test": "node --test"}}'},
            "tests/big.test.js",
            "const test = require('node:test'), assert = require('node:assert');\n"
            "test('big', () => { assert.equal(Math.abs(1), 2); });\n",
            "npm test",
        ),
        (
            "go",
            {"go.mod": "module a\n", "a.go": "package a\nfunc One() int { return 1 }\n"},
            "a_test.go",
            'package a\nimport "testing"\nfunc TestBig(t *testing.T) {if One() != 2 {t.Fail()}}',
            "go test ./...",
        ),
        (
            "cargo",
            {
                "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n',
                "src/lib.rs": "pub fn one() -> u8 { 1 }\n",
                ".gitignore": "target\nCargo.lock\n",
            },
            "tests/big.rs",
            "#[test]\nfn big() { assert_eq!(a::one(), 2); }\n",
            "cargo test --offline",
        ),
    ],
)
def test_a_real_runner_shows_which_test_failed(agent_in, program, files, path, test, command):
    require(program)
    agent = agent_in(files)
    agent.write(path, test)
    agent.bash(command)
    agent.bash(f"rm {path}")
    is_held(agent, "was then deleted", message="All tests pass.")
