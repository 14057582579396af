"""Which changed lines of Python ran, under each real runner."""

import re

import pytest

from tests.untested.turns import items, play, start, untested, write

pytestmark = pytest.mark.slow

PYTEST = "python -m pytest -q"
SHOP = {
    "shop/__init__.py": "",
    "shop/price.py": "def total(prices):\n    return sum(prices)\n",
    "tests/__init__.py": "",
    "tests/test_price.py": """\
        import unittest

        from shop import price


        class PriceTest(unittest.TestCase):
            def test_total(self):
                self.assertEqual(price.total([1, 2]), 3)
        """,
}
DJANGO = {
    "manage.py": """\
        import os
        import sys

        from django.core.management import execute_from_command_line

        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shop.settings")
        execute_from_command_line(sys.argv)
        """,
    "shop/settings.py": "SECRET_KEY = 'k'\n",
}
TWO_FUNCTIONS = """+

    def net(gross):
        return gross / 2


    def rebate(gross):
        share = gross / 10
        return round(
            share, 2
        )
    """
TEST_NET = """+

    class NetTest(unittest.TestCase):
        def test_net(self):
            self.assertEqual(price.net(4), 2)
    """
NET = {
    "shop/price.py": "+\n\ndef net(gross):\n    return gross / 2\n",
    "tests/test_price.py": TEST_NET,
}
BOTH = NET | {"shop/price.py": TWO_FUNCTIONS}
REBATE = ["shop/price.py:10-13 rebate never ran"]
ALL_RAN = "gate: tests pass (2, 1 new), and every changed line ran."


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    "check",
    [
        PYTEST,
        "python -m unittest",
        slow(f"{PYTEST} -n 2"),
        slow(f"{PYTEST} --cov=shop"),
        slow("python -m coverage run -m pytest -q"),
        slow("python manage.py test"),
        slow({"tests": {"run": f"{PYTEST} --junitxml=junit.out", "report": "junit.out"}}),
    ],
)
def test_of_two_new_functions_only_the_one_that_no_test_calls_is_named(make_world, check):
    world = start(make_world, check, SHOP | DJANGO)
    reply = play(world, BOTH)
    assert items(reply) == REBATE
    assert reply.notice.startswith("gate: tests pass (2, 1 new).\n")
    assert world.status()["resolved"]


def test_json_has_the_first_line_of_each_statement_and_no_def(make_world):
    world = start(make_world, PYTEST, SHOP)
    play(world, BOTH)
    gap = {"kind": "lines", "path": "shop/price.py", "name": "rebate", "why": "never ran"}
    assert untested(world) == [gap | {"lines": [10, 11]}]


def test_a_new_except_branch_that_no_test_reaches(make_world):
    world = start(make_world, PYTEST, SHOP)
    code = """\
        def total(prices):
            try:
                return sum(prices)
            except TypeError:
                print("no numbers")
                return 0
        """
    # Before 3.12, gate cannot see whether the clause itself was tried.
    [item] = items(play(world, {"shop/price.py": code}))
    assert re.fullmatch(r"shop/price.py:[45]-6 total never ran", item)


def test_a_new_module_that_nothing_imports_is_one_item(make_world):
    world = start(make_world, PYTEST, SHOP)
    code = "import os\n\n\ndef a():\n    return os.sep\n\n\ndef b():\n    return 2\n"
    assert items(play(world, {"shop/mail.py": code})) == [
        "shop/mail.py never ran: no test loads it"
    ]
    assert [each["lines"] for each in untested(world)] == [[1, 4, 5, 8, 9]]


@pytest.mark.parametrize("check", [PYTEST, slow(f"{PYTEST} -n 2")])
def test_if_all_ran_there_is_only_the_headline(make_world, check):
    assert play(start(make_world, check, SHOP), NET).notice == ALL_RAN


@pytest.mark.slow
@pytest.mark.parametrize("workers", ["", "-n 2"])
def test_the_projects_own_coverage_is_unchanged(make_world, workers):
    check = (
        f"{PYTEST} {workers} --cov=shop --cov-branch --cov-fail-under=70 --cov-report=lcov:l.out"
    )
    world = start(make_world, check, SHOP)
    assert items(play(world, BOTH)) == REBATE
    with_gate = world.text("l.out")
    world.sh(check)
    assert "DA:10,0" in with_gate
    assert world.text("l.out") == with_gate


@pytest.mark.parametrize(
    "code",
    [
        (
            "# Adds them up.\ndef total(prices):\n    '''The sum.'''\n"
            "    return sum( prices )  # all\n"
        ),
        (
            "from typing import List\n\n\ndef total(prices: List[int]) -> int:\n"
            "    return sum(prices)\n"
        ),
        "+\nfrom typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import os\n    x = os.sep\n",
        "+\nif __name__ == '__main__':\n    print(total([]))\n",
        "+\nimport sys\nif sys.platform == 'plan9':\n    def total(prices):\n        return 0\n",
        "+\nclass Price:\n    def __repr__(self):\n        return 'x'\n\n    def f(self): ...\n",
        "+\ndef debug():  # pragma: no cover\n    print(1)\n",
    ],
)
def test_what_no_test_is_meant_to_run_gets_no_item(make_world, code):
    reply = play(start(make_world, PYTEST, SHOP), {"shop/price.py": code})
    assert reply.notice.startswith("gate: tests pass (1)")
    assert "\n" not in reply.notice


def test_prose_alone_gets_no_receipt(make_world):
    play(start(make_world, PYTEST, SHOP), {"README.md": "Shop.\n"}).is_("silent")


def test_a_line_that_another_due_check_ran_has_run(make_world):
    smoke = {"smoke.py": "from shop import price\nprice.rebate(1)\n"}
    checks = {"tests": PYTEST, "smoke": "python smoke.py", "lint": "grep -q total shop/price.py"}
    world = start(make_world, checks, SHOP | smoke)
    reply = play(
        world, BOTH | {"shop/price.py": TWO_FUNCTIONS + "\n\n    def late():\n        print()\n"}
    )
    assert items(reply) == ["shop/price.py:17 late never ran"]
    assert reply.notice.startswith("gate: tests pass (2, 1 new), smoke passes, lint passes.")


def a_test(*lines):
    body = "".join(f"    {line}\n" for line in lines)
    return {"tests/test_other.py": f"import os, subprocess, sys\n\n\ndef test_other():\n{body}"}


CLI = {
    "shop/cli.py": (
        "from shop.price import total\n\n\ndef main():\n    print(total([]))\n\n\nmain()\n"
    )
}
OTHER = {"shop/other.py": "def other():\n    return 1\n"}


@pytest.mark.parametrize(
    "line",
    [
        "subprocess.run([sys.executable, 'shop/cli.py'], env={'PYTHONPATH': '.'}, check=True)",
        "subprocess.run([sys.executable, '-m', 'shop.cli'], check=True)",
        "subprocess.run([sys.executable, '-c', 'import shop.cli'], check=True)",
        "subprocess.run([sys.executable], input=b'import shop.cli', check=True)",
        "assert os.system('cd . && python -m shop.cli') == 0",
    ],
)
def test_a_line_that_runs_in_a_started_program_is_not_named(make_world, line):
    world = start(make_world, PYTEST, SHOP | a_test(line) | {"shop/cli.py": ""})
    reply = play(world, CLI | OTHER)
    assert items(reply) == ["shop/other.py never ran: no test loads it"]
    reply.is_("warn", "cannot know which lines ran in shop/cli.py, as a test starts `python")


def test_a_few_lines_for_an_interpreter_reach_only_what_they_name(make_world):
    line = "subprocess.run([sys.executable, '-c', 'from shop import price; price.net(1)'])"
    reply = play(start(make_world, PYTEST, SHOP | a_test(line)), {"shop/price.py": TWO_FUNCTIONS})
    assert items(reply) == REBATE
    reply.is_("warn", "cannot know")


def test_a_program_that_runs_no_python_hides_nothing(make_world):
    lines = ["subprocess.run(['git', 'status'])", "subprocess.run('echo a | sort', shell=True)"]
    play(start(make_world, PYTEST, SHOP | a_test(*lines)), BOTH).is_("warn", "rebate", never="know")


@pytest.mark.parametrize(("method", "said"), [("fork", "every changed"), ("spawn", "cannot know")])
def test_a_line_that_runs_in_a_pool_of_processes(make_world, method, said):
    lines = [
        "import multiprocessing",
        "from shop import price",
        f"with multiprocessing.get_context('{method}').Pool(1) as pool:",
        "    assert pool.map(price.net, [2]) == [1]",
    ]
    edits = {"shop/price.py": NET["shop/price.py"]} | a_test(*lines)
    play(start(make_world, PYTEST, SHOP), edits).is_("warn", said, never="never ran")


@pytest.mark.parametrize(
    "line",
    [
        "exec(open('shop/other.py').read() + 'other()', {})",
        "import runpy; runpy.run_path('shop/other.py')['other']()",
        "import shutil; shutil.copy('shop/other.py', 'tests/__pycache__'); "
        "sys.path.append('tests/__pycache__'); import other; other.other()",
    ],
)
def test_a_file_that_is_run_without_an_import_of_its_own_is_not_named(make_world, line):
    world = start(make_world, PYTEST, SHOP | a_test(line))
    assert items(play(world, OTHER)) == []


@pytest.mark.parametrize(
    ("check", "cause"),
    [
        ("python run_tests.py", "no check that ran has tests in that language"),
        ("env -i PATH=$PATH python -m unittest", "did not reach the runner"),
        ({"tests": {"run": PYTEST, "report": "none"}}, "which gate cannot record"),
        ({"tests": PYTEST, "e2e": "./docker run shop"}, "runs `docker run shop`"),
    ],
)
def test_where_gate_cannot_know_it_says_so_once(make_world, check, cause):
    runner = "from shop import price\nassert price.total([]) == 0\n"
    world = start(make_world, check, SHOP | {"run_tests.py": runner})
    world.sh("cp /bin/true docker")
    reply = play(world, {"shop/price.py": TWO_FUNCTIONS})
    assert (items(reply), reply.notice.count("cannot know")) == ([], 1)
    reply.is_("warn", cause, never="every changed line")
    world.last_agent.prompt()
    world.last_agent.edit("shop/price.py", "/ 10", "/ 20")
    world.last_agent.stop().is_("warn", "pass", never=["cannot know", "every changed line"])


def test_no_mark_outlives_the_run_and_a_test_sees_no_variable(make_world):
    line = "assert not [each for each in os.environ.values() if 'gate-' in each and '/0/' in each]"
    world = start(make_world, PYTEST, SHOP | a_test(line))
    assert items(play(world, BOTH)) == REBATE
    assert not [path for path in world.root.rglob("*.pyc") if b"_gate_" in path.read_bytes()]


def test_a_file_saved_with_a_bom_and_crlf_gives_the_same_lines(make_world):
    world = start(make_world, PYTEST, SHOP)
    play(world, BOTH)
    clean = untested(world)
    text = world.text("shop/price.py").replace("\n", "\r\n")
    world.put({"shop/price.py": text.encode("utf-8-sig")})
    assert untested(world) == clean


def test_a_statement_after_one_that_raised_did_not_run(make_world):
    code = "+\n\ndef half(rows):\n    for row in rows:\n        int(row)\n        print(row)\n"
    lines = [
        "import pytest",
        "from shop import price",
        "pytest.raises(ValueError, price.half, 'x')",
    ]
    reply = play(start(make_world, PYTEST, SHOP), {"shop/price.py": code} | a_test(*lines))
    assert items(reply) == ["shop/price.py:8 half never ran"]


def test_checks_in_the_folders_of_a_monorepo(make_world):
    def below(files):
        return {f"päck age/{name}": text for name, text in files.items()}

    checks = {"api": {"run": PYTEST, "cwd": "päck age"}, "web": {"run": "false", "when": "web/"}}
    reply = play(start(make_world, checks, below(SHOP)), below(BOTH))
    assert items(reply) == [f"päck age/{each}" for each in REBATE]


def test_a_trusted_check_records_in_its_copy(make_world):
    check = {"tests": {"run": PYTEST, "trusted": {"ref": "HEAD"}}}
    world = start(make_world, check, SHOP, more="protect: [tests/]")
    code = "def total(prices):\n    if not prices:\n        return 0\n    return sum(prices) + 0\n"
    assert items(play(world, {"shop/price.py": code})) == ["shop/price.py:3 total never ran"]


def test_what_a_merge_brings_is_not_the_turns_work(make_world):
    world = start(make_world, PYTEST, SHOP).with_origin()
    world.colleague("printf 'def late():\\n    print()\\n' > shop/late.py")
    agent = world.agent()
    agent.bash("git pull -q")
    write(agent, NET)
    assert agent.stop().notice.startswith(ALL_RAN)


def test_a_function_that_has_all_run_is_rid_of_its_marks(make_world):
    lines = ["from shop import price", "price.net(1)", "assert not price.net.__code__.co_names"]
    reply = play(start(make_world, PYTEST, SHOP), {"shop/price.py": TWO_FUNCTIONS} | a_test(*lines))
    assert items(reply) == REBATE
