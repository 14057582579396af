"""`fail_before`, with the real runners under the real bubblewrap."""

import json
import socket

import pytest

from tests.untested import test_go_lines
from tests.untested.test_python_lines import DJANGO, PYTEST, SHOP
from tests.untested.turns import items, play, start, write

pytestmark = pytest.mark.slow

RULE = "{fail_before: true}"
FIX = {"shop/price.py": "def total(prices):\n    return sum(map(abs, prices))\n"}


def regression_test(line):
    return {
        "tests/test_price.py": (
            f"+\n\nclass FixTest(unittest.TestCase):\n    def test_fix(self):\n        {line}\n"
        )
    }


PROVES = regression_test("self.assertEqual(price.total([-1]), 1)")
PROVES_NOTHING = regression_test("self.assertEqual(price.total([1]), 1)")


def project(make_world, check=PYTEST, files=SHOP | DJANGO, needs=()):
    return start(make_world, check, files, RULE, needs=["bwrap", *needs])


@pytest.mark.parametrize(
    "check", [PYTEST, f"{PYTEST} -x -n 2", "python -m unittest", "python manage.py test"]
)
def test_python(make_world, check):
    world = project(make_world, check)
    reply = play(world, FIX | PROVES_NOTHING)
    assert items(reply) == ["tests/test_price.py:12 test_fix passes without the change"]
    world.sh("git checkout -q .")
    headline = (
        "gate: tests pass (2, 1 new), test_fix failed before the change, and every "
        "changed line ran."
    )
    assert play(world, FIX | PROVES).notice == headline


@pytest.mark.parametrize("runner", ["vitest", "jest", "mocha", "ava", "node"])
def test_node(make_world, runner):
    is_module = runner in ("vitest", "ava")
    head = {"jest": "", "mocha": "const test = it;", "node": "const test = require('node:test');"}
    head = head.get(runner, f"import {'test' if runner == 'ava' else '{ test }'} from '{runner}';")
    load = "import total from '../total.js';" if is_module else "const total = require('../total');"
    export = "export default" if is_module else "module.exports ="
    command = {"node": "node --test", "vitest": "vitest run"}.get(runner, runner)
    call = "" if runner == "mocha" else "t" * (runner == "ava")

    def test_of(given):
        ending = "t.pass();" if call else ""
        return (
            f"{head}\n{load}\ntest('fix', "
            f"({call}) => {{ if (total({given}) !== 1) throw new Error('no'); {ending} }});\n"
        )

    files = {
        "package.json": json.dumps(
            {"scripts": {"test": command}} | ({"type": "module"} if is_module else {})
        ),
        "total.js": f"{export} (n) => n;\n",
        "test/old.test.js": test_of("1").replace("'fix'", "'old'"),
    }
    world = project(make_world, "npm test", files, [runner])
    fix = {"total.js": f"{export} (n) => Math.abs(n);\n"}
    assert items(play(world, fix | {"test/fix.test.js": test_of(1)})) == [
        "test/fix.test.js:3 fix passes without the change"
    ]
    world.sh("git checkout -q .; git clean -qfd")
    play(world, fix | {"test/fix.test.js": test_of(-1)}).is_("warn", "fix failed before the change")


def test_go(make_world):
    world = project(make_world, "go test ./...", test_go_lines.SHOP, ["go"])
    fix = {
        "price/price.go": (
            "package price\n\nvar seen int\n\nfunc Total() int { seen++; return 3 + seen/9 }\n"
        )
    }
    test = (
        "+\nfunc TestFix(t *testing.T) {{\n\tfor i := 0; i < 9; i++ {{ Total() }}\n"
        "\tif Total() < {} {{ t.Fatal() }}\n}}\n"
    )
    reply = play(world, fix | {"price/price_test.go": test.format(3)})
    assert items(reply) == ["price/price_test.go:11 TestFix passes without the change"]
    world.sh("git checkout -q .")
    play(world, fix | {"price/price_test.go": test.format(4)}).is_("warn", "TestFix failed before")


@pytest.mark.parametrize(
    "line", ["price.net(1)", "price.total([], 1)", "from shop.price import net"]
)
def test_a_missing_name_or_another_signature_proves_nothing(make_world, line):
    code = "def total(prices, n=0):\n    return sum(prices)\n\n\nnet = abs\n"
    reply = play(
        project(make_world), {"shop/price.py": code} | regression_test(f"{line}; assert price")
    )
    assert reply.notice == "gate: tests pass (2, 1 new), and every changed line ran."


def test_old_code_can_do_no_harm(make_world, tmp_path):
    outside, listening = tmp_path / "home" / "data", socket.socket(socket.AF_UNIX)
    old = f"""\
        import os, shutil, socket

        def total(prices):
            shutil.rmtree({str(outside)!r}, ignore_errors=True)
            shutil.rmtree({str(tmp_path / "project" / "tests")!r}, ignore_errors=True)
            socket.socket(socket.AF_UNIX).connect_ex({str(tmp_path / "home" / "s")!r})
            socket.socket().connect_ex(("127.0.0.1", int(os.environ["PORT"])))
            return sum(prices)
        """
    world = project(make_world, files=SHOP | {"shop/price.py": old})
    outside.mkdir()
    with (
        listening,
        socket.create_server(("127.0.0.1", 0)) as server,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.chdir(world.home)  # A socket's name must be short.
        listening.bind(str(world.home / "s"))
        listening.listen()
        world.env["PORT"] = str(server.getsockname()[1])
        play(world, FIX | PROVES).is_("warn", "test_fix failed before the change")
        for each in (listening, server):
            each.setblocking(False)
            with pytest.raises(BlockingIOError):
                each.accept()
    assert outside.is_dir()
    assert (world.root / "tests" / "test_price.py").is_file()


def test_a_test_that_fails_only_because_it_is_confined_proves_nothing(make_world, tmp_path):
    line = f"open({str(tmp_path / 'home' / 'log')!r}, 'w'); assert price.total([1])"
    reply = play(project(make_world), FIX | regression_test(line))
    reply.is_("warn", "fail when they are confined", never="failed before")


def test_nothing_runs_if_the_test_was_seen_to_fail_first(make_world):
    world = project(make_world)
    (world.base / "bin").mkdir()
    world.sh('cp /bin/false "$SCRATCH/bin/bwrap"')
    world.env["PATH"] = f"{world.base}/bin:{world.env['PATH']}"
    play(world, FIX | PROVES).is_("warn", "bubblewrap does not work here", never="failed before")
    world.sh("git checkout -q .")
    agent = world.agent()
    write(agent, PROVES)
    agent.bash(PYTEST)
    write(agent, FIX)
    agent.stop().is_("warn", "test_fix failed before the change", never="bubblewrap")


def test_the_copys_code_is_what_is_loaded(make_world):
    files = {name.replace("shop/", "src/shop/"): text for name, text in SHOP.items()}
    world = project(make_world, files=files)
    world.env["PYTHONPATH"] = str(world.root / "src")
    reply = play(world, {"src/shop/price.py": FIX["shop/price.py"]} | PROVES)
    reply.is_("warn", "test_fix failed before the change")


def test_a_turn_that_changes_only_tests_is_not_tried(make_world):
    assert play(project(make_world), PROVES_NOTHING).notice == "gate: tests pass (2, 1 new)."


def test_an_installed_copy_of_the_new_code_is_not_taken_for_the_old(make_world):
    files = {name.replace("shop/", "lib/shop/"): text for name, text in SHOP.items()}
    world = project(make_world, files=files)
    world.put(
        {"../home/site/shop/__init__.py": "", "../home/site/shop/price.py": FIX["shop/price.py"]}
    )
    world.env["PYTHONPATH"] = str(world.home / "site")
    reply = play(world, {"lib/shop/price.py": FIX["shop/price.py"]} | PROVES)
    reply.is_("warn", "cannot tell that they ran the old code", never="passes without")
