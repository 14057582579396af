"""A check behaves as it does without gate."""

import pytest

pytestmark = pytest.mark.slow

PYTEST = "python -m pytest -q"
PASSING = {
    "calc.py": "def add(a, b):\n    return a + b\n",
    "test_calc.py": "import unittest\nimport calc\n\nclass T(unittest.TestCase):\n"
    "    def test_add(self):\n        assert calc.add(1, 2) == 3\n",
}
MENDED = {"calc.js": "exports.add = (a, b) => a + b;\n"}


def listing(root):
    return sorted(path.relative_to(root).as_posix() for path in root.rglob("*"))


@pytest.mark.parametrize(
    "command",
    [
        "coverage run -m pytest -q && coverage report --fail-under=100",
        "coverage run -p -m unittest && coverage combine && coverage report --fail-under=100",
        "python -m pytest -q --cov --cov-fail-under=100",
    ],
)
def test_python_s_coverage_is_the_project_s_own(check, command):
    command = command.replace("coverage ", "python -m coverage ")
    run = check(command, PASSING)
    alone = check(command, PASSING, folder="alone", with_gate=False)
    assert run.is_green and run.report.named
    assert "gate" not in run.output and "sitecustomize" not in run.output
    assert listing(run.root) == listing(alone.root)


@pytest.mark.parametrize(
    "command", ["node --test --experimental-test-coverage", "c8 --100 node --test"]
)
def test_node_s_coverage_is_the_project_s_own(check, command):
    test = "require('node:test')('sums', () => require('assert')(require('./calc').add(1, 2)));\n"
    run = check(command, MENDED | {"calc.test.js": test}, needs=["c8"])
    assert run.is_green and "calc.js" in run.output and "gate_" not in run.output


FAILS_ONCE = """import os, unittest

def is_first():
    was_seen = os.path.exists("seen")
    open("seen", "w").close()
    return not was_seen

class T(unittest.TestCase):
    def test_steady(self):
        assert 1

    def test_shaky(self):
        BODY
"""
PLAIN = FAILS_ONCE.replace("BODY", "assert not is_first()")
SUBTEST = FAILS_ONCE.replace("BODY", "with self.subTest(n=1): assert not is_first()")
BOTH = FAILS_ONCE.partition("class T")[0] + (
    "def test_shaky(subtests):\n"
    "    first = is_first()\n"
    "    with subtests.test(n=1): assert not first\n"
    "    assert not first\n"
)
FIXTURE = FAILS_ONCE.partition("class T")[0] + (
    "def test_steady(): assert 1\n"
    "def test_shaky(subtests):\n"
    "    with subtests.test(n=1): assert 1\n"
    "    assert not is_first()\n"
)


@pytest.mark.parametrize(
    ("command", "source"),
    [
        ("pytest || pytest --lf", PLAIN),
        ("python -m unittest || python -m unittest", PLAIN),
        ("python -m unittest || python -m pytest", PLAIN),
        ("pytest --reruns 1", PLAIN),
        ("pytest --reruns 1", FIXTURE),
    ],
    ids=["last failed", "twice", "another runner", "rerun", "rerun subtests"],
)
def test_a_test_that_passes_the_second_time_is_green(check, command, source):
    run = check(command, {"test_a.py": source})
    assert run.is_green and len(run.report.having("passed")) == 2
    assert [test.rpartition("::")[2] for test in run.report.flaky] == ["test_shaky"]


@pytest.mark.parametrize("source", [SUBTEST, BOTH], ids=["alone", "with its test"])
def test_a_subtest_that_fails_once_counts_as_the_rerun_plugin_has_it(check, source):
    alone = check("pytest --reruns 1", {"test_a.py": source}, folder="alone", with_gate=False)
    run = check("pytest --reruns 1", {"test_a.py": source})
    assert (run.code, run.is_green) == (alone.code, alone.code == 0)


@pytest.mark.parametrize(
    "command",
    [
        "no-such-pytest || python -m pytest -q",
        "python -S -m pytest || python -m unittest",
        "python -m pytest -q || python -m unittest",
        "pytest no_such_folder || pytest",
        "python -I -m pytest -qq",
        "python -I -m unittest discover",
    ],
)
def test_a_green_run_is_green_however_it_is_started(check, command):
    run = check(command, PASSING)
    assert run.is_green and len(run.report.tests) == 1


@pytest.mark.parametrize("command", ["pytest || pytest --lf", "pytest || true", "pytest; true"])
def test_a_failure_that_stays_is_red(check, command):
    run = check(command, {"test_a.py": "def test_a(): assert 0\ndef test_b(): assert 1\n"})
    assert run.report.having("failed") == ["test_a.py::test_a"]


SUBTESTS = """import unittest

class T(unittest.TestCase):
    def test_each(self):
        for n in (1, 2, 3):
            with self.subTest(n=n):
                if n == 1:
                    self.skipTest("one")
                self.assertLess(n, LIMIT)
"""


@pytest.mark.parametrize("command", ["python -m unittest", PYTEST, "python -I -m pytest"])
def test_subtests_count_toward_their_test(check, command):
    assert check(command, {"test_a.py": SUBTESTS.replace("LIMIT", "9")}).is_green
    red = check(command, {"test_a.py": SUBTESTS.replace("LIMIT", "3")}, folder="red")
    assert "3 not less than 3" in red.report.failures[0].message


@pytest.mark.parametrize("ending", ["return results;", ""])
def test_jest_s_own_results_processor_runs_too(check, ending):
    write = "require('fs').writeFileSync('ran', '')"
    own = f"module.exports = (results) => {{ {write}; {ending} }};"
    command, files = "jest --testResultsProcessor=./own.js", MENDED | {"own.js": own}
    run = check(command, files, sample="jest", needs=["jest"])
    alone = check(command, with_gate=False)
    assert (run.root / "ran").exists() and run.code == alone.code
    assert run.is_green == (alone.code == 0)


WRITE = "require('child_process').execSync('env > seen')"
SHOWS_ITS_ENVIRONMENT = {
    "pytest": (
        "pytest",
        {"test_a.py": "import os\ndef test_a(): assert not os.system('env>seen')"},
    ),
    "xdist": ("pytest -n 1", {"test_a.py": "import os\ndef test_a(): os.system('env>seen')"}),
    "unittest": ("python -m unittest", PASSING | {"test_a.py": "import os; os.system('env>seen')"}),
    "node": ("node --test", {"a.test.js": f"require('node:test')('a', () => {{ {WRITE} }})"}),
    "jest": ("jest", {"package.json": "{}", "a.test.js": f"test('a', () => {{ {WRITE} }})"}),
    "vitest": ("vitest run --globals", {"a.test.js": f"test('a', () => {{ {WRITE} }})"}),
    "mocha": ("mocha", {"test/a.js": f"it('a', () => {{ {WRITE} }})"}),
    "ava": (
        "ava",
        {"package.json": "{}", "test.js": f"require('ava').default('a', (t) => t.truthy({WRITE}))"},
    ),
    "go": (
        "go test ./...",
        {
            "go.mod": "module a\n",
            "a_test.go": 'package a\nimport ("os/exec"; "testing")\n'
            'func TestA(t *testing.T) { exec.Command("sh", "-c", "env > seen").Run() }\n',
        },
    ),
}


@pytest.mark.parametrize("runner", SHOWS_ITS_ENVIRONMENT)
def test_a_process_that_a_test_starts_sees_nothing_of_gate(check, runner):
    command, files = SHOWS_ITS_ENVIRONMENT[runner]
    needs = [] if runner in ("pytest", "xdist", "unittest") else [runner]
    # The probes of the check's other runners must be hidden as well.
    command += " && if false; then python -m pytest; jest; go test; fi"
    own = {"PYTHONPATH": "own", "NODE_OPTIONS": "--no-deprecation"}
    run = check(command, files, needs=needs, env=own, scratch_name="probes")
    lines = (run.root / "seen").read_text().splitlines()
    assert run.is_green
    assert [line for line in lines if "probe" in line.replace(str(run.root.parent), "")] == []
    assert not any(line.startswith(("GATE_", "GOFLAGS")) for line in lines)
    assert {f"{name}={value}" for name, value in own.items()} <= set(lines)


SKIPS = {
    "calc.py": "import unittest\ndef add(a, b):\n    raise unittest.SkipTest('later')\n",
    "absent.py": "import unittest\nraise unittest.SkipTest('later')\n",
    "test_b.py": "import absent\n",
    "test_a.py": """import unittest
import calc

class T(unittest.TestCase):
    @unittest.skip("no database")
    def test_mark(self): pass
    def test_own(self): self.skipTest("no database")
    def test_code(self): calc.add(1, 2)
""",
}


@pytest.mark.parametrize("command", ["python -m unittest", PYTEST, f"{PYTEST} -n 1"])
def test_a_skip_says_which_file_raised_it(check, command):
    skips = check(command, SKIPS).report.skips
    assert {name.rpartition("::")[2].removesuffix(".py"): at for name, at in skips.items()} == {
        "test_mark": "test_a.py",
        "test_own": "test_a.py",
        "test_code": "calc.py",
        "test_b": "absent.py",
    }
