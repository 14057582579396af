"""Stubs, tests that do not do their job, and commits that lack a file, in whole turns."""

import pytest

from tests.untested.test_python_lines import NET, PYTEST, SHOP
from tests.untested.turns import items, play, start, untested, write


def test_a_stub_in_a_new_branch_is_named_even_if_a_test_expects_it(make_world):
    code = """\
        def total(prices, currency="EUR"):
            if currency != "EUR":
                raise NotImplementedError("TODO")
            return sum(prices)
        """
    test = (
        "+\n\ndef test_usd():\n    import pytest\n"
        "    pytest.raises(NotImplementedError, price.total, [], 'USD')\n"
    )
    world = start(make_world, PYTEST, SHOP)
    reply = play(world, {"shop/price.py": code, "tests/test_price.py": test})
    assert items(reply) == ["shop/price.py:3 total has a branch that is a stub"]
    assert [(each["kind"], each["lines"]) for each in untested(world)] == [("stub", [3])]


def test_a_stub_that_never_ran_is_one_item(make_world):
    code = "+\n\ndef notify():\n    raise NotImplementedError\n"
    reply = play(start(make_world, PYTEST, SHOP), {"shop/price.py": code})
    assert items(reply) == ["shop/price.py:5-6 notify is a stub"]


def test_an_abstract_method_is_nothing(make_world):
    code = """+
    import abc


    class Tax(abc.ABC):
        @abc.abstractmethod
        def rate(self):
            raise NotImplementedError
    """
    assert items(play(start(make_world, PYTEST, SHOP), {"shop/price.py": code})) == []


NEW_TESTS = "from shop import price\n\n\ndef test_a():\n    assert price.total([]) == 0\n"


@pytest.mark.parametrize("path", ["checks/test_price.py", "tests/price_checks.py"])
@pytest.mark.slow
def test_a_new_test_that_the_check_never_collects(make_world, path):
    world = start(make_world, PYTEST, SHOP | {"pytest.ini": "[pytest]\ntestpaths = tests\n"})
    tests = NEW_TESTS + "\n\ndef test_total():\n    assert price.total([1]) == 1\n"
    reply = play(world, {path: tests}, "I added tests for it, and all tests pass.")
    assert items(reply) == [f"{path}:4 test_a and 1 more did not run in any check"]
    assert reply.notice.startswith("gate: tests pass (1).\n")
    assert [each["name"] for each in untested(world)] == ["test_a", "test_total"]


def test_the_agents_own_run_does_not_hide_what_is_untested(make_world):
    world = start(make_world, PYTEST, SHOP | {"pytest.ini": "[pytest]\ntestpaths = tests\n"})
    agent = world.agent()
    write(agent, {"checks/test_a.py": NEW_TESTS, "shop/price.py": NET["shop/price.py"]})
    agent.bash(PYTEST)
    assert len(items(agent.stop("All tests pass."))) == 2


def test_tests_that_run_under_other_names_have_run(make_world):
    edits = {
        "tests/shared.py": "from shop import price\n\n\nclass Shared:\n"
        "    def test_none(self):\n        assert price.total([]) == 0\n",
        "tests/test_more.py": """\
            import pytest

            from shop import price
            from tests.shared import Shared


            class TestMore(Shared):
                @pytest.mark.parametrize("n", [1, 2])
                def test_one(self, n):
                    assert price.total([n]) == n
            """,
    }
    reply = play(start(make_world, PYTEST, SHOP), edits)
    assert reply.notice == "gate: tests pass (4, 3 new)."


@pytest.mark.slow
@pytest.mark.parametrize(
    ("runner", "check", "head"),
    [
        ("node", "node --test test/a.test.mjs", "import { test } from 'node:test';"),
        ("vitest", "npx vitest run test/a", "import { test } from 'vitest';"),
    ],
)
def test_a_new_script_outside_the_checks_list_of_files(make_world, runner, check, head):
    head += "\nimport assert from 'node:assert';\nimport { one } from '../a.mjs';\n"
    files = {
        "a.mjs": "export const one = 1;\n",
        "test/a.test.mjs": head + "test('a', () => assert(one));\n",
    }
    edits = {
        "test/a.test.mjs": (
            "+for (const n of [1, 2]) test(`is below ${n + 1}`, () => assert(one <= n));\n"
        ),
        "test/b.test.mjs": head + "test('is one', () => assert.equal(one, 1));\n",
    }
    reply = play(start(make_world, check, files, needs=[runner]), edits)
    assert items(reply) == ["test/b.test.mjs:4 is one did not run in any check"]


@pytest.mark.slow
def test_rust_gets_the_other_kinds_and_no_lines(make_world):
    files = {
        "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/lib.rs": "pub fn one() -> i32 { 1 }\n#[test]\nfn is_one() { assert_eq!(one(), 1); }\n",
        ".gitignore": "target/\nCargo.lock\n",
    }
    edits = {
        "src/lib.rs": "+pub fn two() -> i32 { todo!() }\n",
        "tests/more/two.rs": "#[test]\nfn is_two() { assert_eq!(shop::two(), 2); }\n",
    }
    reply = play(start(make_world, "cargo test --offline", files, needs=["cargo"]), edits)
    assert items(reply) == [
        "tests/more/two.rs:2 is_two did not run in any check",
        "src/lib.rs:4 two is a stub",
    ]
    reply.is_("warn", "cannot know which lines ran, as it records none in .rs files")


def test_a_test_of_its_own_copy_of_the_function(make_world):
    test = (
        "def total(prices):\n    return sum(prices)\n\n\ndef test_copy():\n"
        "    assert total([1]) == 1\n"
    )
    reply = play(start(make_world, PYTEST, SHOP), {"tests/test_copy.py": test})
    assert items(reply) == ["tests/test_copy.py:5 test_copy tests its own copy of total()"]


@pytest.mark.parametrize("more", ["", "shortcuts: true"])
def test_a_test_that_swallows_its_assertion_is_named_once(make_world, more):
    test = (
        "+\n\ndef test_b():\n    try:\n        assert price.total([1]) == 5\n"
        "    except:\n        pass\n"
    )
    reply = play(start(make_world, PYTEST, SHOP, more=more), {"tests/test_price.py": test})
    [item] = items(reply)
    assert item.startswith("tests/test_price.py:11 test_b")
    assert "swallows its own failure" in item


USES_LIB = {
    "shop/lib/__init__.py": "ZERO = 0\n",
    "shop/price.py": (
        "from shop.lib import ZERO\n\n\ndef total(prices):\n    return sum(prices, ZERO)\n"
    ),
}
LACKS = "shop/price.py:1 needs shop/lib/__init__.py, but the commit lacks it: "


@pytest.mark.parametrize(
    ("ignored", "commit", "told"),
    [
        ("lib/", "git add -A && git commit -qm lib", [LACKS + "git ignores it"]),
        ("", "git commit -qam lib", [LACKS + "it was never added"]),
        ("", "git add -A && git commit -qm lib", []),
        ("lib/", "git status", []),
        ("", "git commit -qam lib && git add -A && git commit -qm more", []),
    ],
)
def test_a_commit_that_lacks_a_new_package(make_world, ignored, commit, told):
    world = start(
        make_world, PYTEST, SHOP | {".gitignore": f"__pycache__/\n.pytest_cache/\n{ignored}\n"}
    )
    agent = world.agent()
    write(agent, USES_LIB)
    agent.bash(commit)
    assert items(agent.stop()) == told


def test_a_turn_that_only_commits_earlier_work(make_world):
    world = start(make_world, PYTEST, SHOP)
    assert items(play(world, USES_LIB)) == []
    world.last_agent.prompt("Commit it.")
    world.last_agent.bash("git commit -qam lib")
    assert items(world.last_agent.stop()) == [LACKS + "it was never added"]
    world.last_agent.prompt("What is in it?")
    world.last_agent.bash("python -c pass")
    world.last_agent.stop().is_("silent")


def test_a_runner_that_gate_does_not_know_may_have_run_a_new_test(make_world):
    world = start(make_world, "python run.py", SHOP | {"run.py": "print('ok')\n"})
    assert items(play(world, {"tests/test_a.py": NEW_TESTS})) == []


def test_a_new_test_that_a_mark_leaves_out(make_world):
    test = "+\n\nimport pytest\n@pytest.mark.slow\ndef test_b():\n    assert price.total([1])\n"
    reply = play(start(make_world, f"{PYTEST} -m 'not slow'", SHOP), {"tests/test_price.py": test})
    assert items(reply) == ["tests/test_price.py:13 test_b did not run in any check"]
    assert reply.notice.startswith("gate: tests pass (1, a part of the suite).")


@pytest.mark.parametrize("more", ["", "shortcuts: true"])
def test_an_empty_test_that_loads_nothing_is_one_item(make_world, more):
    edits = {"tests/test_a.py": "def test_a():\n    assert True\n"}
    [item] = items(play(start(make_world, PYTEST, SHOP, more=more), edits))
    assert item.startswith("tests/test_a.py:1 test_a")
