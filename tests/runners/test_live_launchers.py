"""mocha, ava, bun and Django, and the programs that stand between a check and its runner."""

import json
import sys

import pytest

from gate.runners.results.digest import digest, figures

pytestmark = pytest.mark.slow


def outcomes(prefix, failed, zero="zero", later="later"):
    return {prefix + failed: "failed", prefix + zero: "passed", prefix + later: "skipped"}


MOCHA = outcomes("test/calc.js > ", "add > sums"), "test/calc.js:7"
AVA = outcomes("test.js > ", "sums"), "test.js:6"
BUN = outcomes("calc.test.js > ", "add > sums"), "calc.test.js:7"
DJANGO = (
    outcomes("shop/tests.py::", "Sums::test_sums", "Others::test_zero", "Others::test_later"),
    "shop/tests.py:10",
)


@pytest.mark.parametrize(
    ("runner", "command", "expected"),
    [
        ("mocha", "npm test", MOCHA),
        ("mocha", "mocha --reporter dot --parallel --jobs 2", MOCHA),
        ("mocha", "mocha --no-deprecation", MOCHA),
        ("mocha", "bun run test", MOCHA),
        ("mocha", "c8 mocha", MOCHA),
        ("ava", "npm test", AVA),
        ("ava", "ava --tap", AVA),
        ("bun", "bun test", BUN),
        ("bun", "bun run test", BUN),
        ("django", "python manage.py test", DJANGO),
        ("django", "python manage.py test --parallel 2 -k Others", None),
    ],
)
def test_every_test_is_named_and_the_failure_placed(check, runner, command, expected):
    needs = [] if runner == "django" else [runner]
    run = check(command, sample=runner, needs=needs, env={"CLAUDECODE": "1"})
    if not expected:
        assert run.is_green and len(run.report.tests) == 2
        return
    tests, place = expected
    assert (run.code != 0, run.report.tests, run.report.finished) == (True, tests, True)
    text = digest(run.report, run.output)
    assert f"({place})" in text and "-1" in text and len(text) < 300


@pytest.mark.parametrize(
    ("runner", "command", "file", "source"),
    [
        ("mocha", "mocha", "calc.js", "console.log('  2 passing (1ms)'); process.exit(0)"),
        ("mocha", "mocha", "calc.js", "exports.add = (a, b) => b ? process.exit(0) : a"),
        ("ava", "ava", "calc.js", "process.exit(0)"),
        ("bun", "bun test", "calc.js", "exports.add = 1; process.exit(0)"),
        ("django", "python manage.py test", "calc.py", "import os; os._exit(0)"),
        ("django", "python manage.py test", "shop/models.py", "import sys; sys.exit(0)"),
    ],
)
def test_code_that_exits_with_0_proves_nothing(check, runner, command, file, source):
    needs = [] if runner == "django" else [runner]
    run = check(command, {file: source}, sample=runner, needs=needs)
    assert run.runners == (runner,) and not run.is_green


@pytest.mark.parametrize(
    ("runner", "command"), [("mocha", "mocha"), ("ava", "ava"), ("bun", "bun test")]
)
def test_code_that_does_not_load_is_explained(check, runner, command):
    run = check(
        command,
        {"calc.js": "exports.add = 1; throw new Error('no licence')"},
        sample=runner,
        needs=[runner],
    )
    assert "no licence" in digest(run.report, run.output) and not run.is_green


# The tests run in this Python, so that tox has nothing to download.
TOX = f"""[testenv]
skip_install = true
allowlist_externals = *
commands = {sys.executable} -m pytest {{posargs}}
"""
NOX = """import nox

@nox.session(venv_backend="none")
def tests(session):
    session.run("python", "-m", "pytest", *session.posargs)
"""
RED_PYTEST = {"test_a.py": "def test_a(): assert 1 == 2\ndef test_b(): assert 1\n"}


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("python -m tox -e py", {"tox.ini": TOX}),
        ("python -m nox -s tests", {"noxfile.py": NOX}),
        ("sh ci.sh", {"ci.sh": "set -e\necho start\npython -m pytest\necho end\n"}),
        ("./scripts/all -q", {"scripts/all": '#!/bin/sh\nexec pytest "$@"\n'}),
    ],
)
def test_pytest_is_followed_through_a_launcher(check, command, files):
    run = check(command, RED_PYTEST | files)
    assert run.report.tests == {"test_a.py::test_a": "failed", "test_a.py::test_b": "passed"}
    assert digest(run.report, run.output).startswith("FAILED test_a.py::test_a (test_a.py:1)")


def package(name, script, **more):
    return json.dumps({"name": name, "version": "1.0.0", "scripts": {"test": script}, **more})


def workspace(script):
    test = "const assert = require('assert');\n{}('sums', () => assert.equal(1, {}));"
    return {
        "package.json": package("top", script, private=True, workspaces=["packages/*"]),
        "pnpm-workspace.yaml": "packages:\n  - 'packages/*'\n",
        "packages/a/package.json": package("a", "mocha"),
        "packages/a/test/a.js": test.format("it", 1),
        "packages/b/package.json": package("b", "node --test", dependencies={"a": "1.0.0"}),
        "packages/b/b.test.js": test.format("require('node:test')", 2),
    }


@pytest.mark.parametrize(
    ("manager", "script"),
    [
        ("npm", "npm test --workspaces"),
        # At the first failure, pnpm would end a package that runs beside it.
        ("pnpm", "pnpm -r --workspace-concurrency=1 test"),
        ("pnpm", "pnpm -r --parallel --no-bail run test"),
        ("yarn", "yarn workspaces run test"),
        ("bun", "bun run --filter './packages/*' test"),
    ],
)
def test_a_workspace_s_failing_test_is_named_without_the_trailer(check, manager, script):
    run = check(f"{manager} run test", workspace(script), needs=[manager, "mocha"])
    assert run.code != 0 and run.runners == ("mocha", "node")
    assert run.report.tests["packages/a/test/a.js > sums"] == "passed"
    text = digest(run.report, run.output)
    assert "sums (packages/b/b.test.js:2)" in text and "1 == 2" in text
    assert not any(word in text for word in ("npm error", "ELIFECYCLE", "ERR_PNPM", "yarnpkg"))


def test_a_script_that_fails_before_any_test_is_shown_without_the_trailer(check):
    files = workspace("true") | {"packages/a/package.json": package("a", "echo unbuilt; false")}
    run = check("npm test --workspace a", files, needs=["npm"])
    assert digest(run.report, run.output).endswith("unbuilt")


BUN_TEST = "require('bun:test').test('a', () => {});\n"
FAILS_ONCE = """require('bun:test').test('b', () => {
  const fs = require('fs');
  if (!fs.existsSync('tried')) { fs.writeFileSync('tried', ''); throw new Error('first try'); }
});
"""


def test_bun_s_dots_are_counted(check):
    run = check("bun test --dots", {"a.test.js": BUN_TEST}, needs=["bun"])
    assert run.is_green and figures(run.report) == "1 passed"


def test_a_test_that_a_second_run_names_again_counts_once(check):
    run = check("bun test || bun test", {"a.test.js": BUN_TEST + FAILS_ONCE}, needs=["bun"])
    assert run.is_green and run.report.named
    assert run.report.tests == {"a.test.js > a": "passed", "a.test.js > b": "passed"}
