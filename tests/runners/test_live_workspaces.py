"""Launchers that label, mix or shorten what several runs print."""

import json

import pytest

from gate.runners.results.digest import digest, figures
from gate.runners.results.output import report_from_output, summary_verdict
from tests.runners.test_live_launchers import package

pytestmark = pytest.mark.slow

COMMANDS = {"node": "node --test", "bun": "bun test"}
# Each package waits for the other, so that runs which go side by side do mix their lines.
TESTS = """const { test } = require("RUNNER:test");
test("waits", () => new Promise((done) => setTimeout(done, 200)));
test("sums in NAME", () => require("assert").equal(require("./one.js"), 1));
"""


def workspace(runner, **scripts):
    each = {f"test:{name}": f"cd packages/{name} && {COMMANDS[runner]}" for name in "ab"}
    top = {"name": "top", "private": True, "workspaces": ["packages/*"], "scripts": each}
    files = {
        "package.json": json.dumps(top),
        "pnpm-workspace.yaml": "packages:\n  - 'packages/*'\n",
    }
    for name in "ab":
        tests = TESTS.replace("RUNNER", runner).replace("NAME", name)
        files[f"packages/{name}/package.json"] = package(name, scripts.get(name, COMMANDS[runner]))
        files[f"packages/{name}/{name}.test.js"] = tests
        files[f"packages/{name}/one.js"] = "module.exports = 1;"
    return files


BROKEN = {"packages/b/one.js": "module.exports = 2;"}
LABELLED = [
    ("pnpm", "pnpm -r --no-bail test"),
    ("pnpm", "pnpm --filter './packages/*' --parallel --no-bail test"),
    ("bun", "bun run --filter '*' test"),
    ("bun", "FORCE_COLOR=1 bun run --filter '*' test"),
    ("bun", "bun run --parallel --no-exit-on-error test:a test:b"),
    ("npm-run-all2", "run-p --print-label --continue-on-error 'test:*'"),
    ("concurrently", "concurrently npm:test:a npm:test:b"),
]
ONE_BY_ONE = [("npm", "npm test --workspaces"), ("yarn", "yarn workspaces run test")]
MIXED = [
    ("pnpm", "pnpm -r --parallel --reporter-hide-prefix --no-bail test"),
    ("npm-run-all2", "run-p --continue-on-error 'test:*'"),
]


@pytest.mark.parametrize("runner", COMMANDS)
@pytest.mark.parametrize(("launcher", "command"), LABELLED + ONE_BY_ONE + MIXED)
def test_two_packages_are_green_or_name_the_failure(check, runner, launcher, command):
    green = check(command, workspace(runner), needs=[launcher, runner])
    assert green.is_green and figures(green.report) == "4 passed"
    red = check(command, BROKEN)
    assert (figures(red.report), red.report.finished) == ("1 failed, 3 passed", True)
    (failure,) = red.report.failures
    assert failure.test.endswith("sums in b" if runner == "node" else "b.test.js > sums in b")
    assert "(packages/b/b.test.js:3)" in digest(red.report, red.output)
    if runner == "node":
        assert list(red.report.tests) == ["waits", "sums in a", "waits #2", "sums in b"]
    if (launcher, command) not in MIXED:
        assert red.report.named and red.report.tests.keys() == green.report.tests.keys()
        assert report_from_output([], red.output, str(red.root)).tests == red.report.tests
        assert (summary_verdict(green.output), summary_verdict(red.output)) == (True, False)


@pytest.mark.parametrize("runner", COMMANDS)
def test_lines_that_bun_elides_lose_no_result(check, runner):
    command = "FORCE_COLOR=1 bun run --elide-lines=5 --filter '*' test"
    green = check(command, workspace(runner), needs=["bun", runner])
    assert "lines elided" in green.output
    assert green.is_green and figures(green.report) == "4 passed"
    red = check(command, BROKEN).report
    assert figures(red) == "1 failed, 3 passed"
    assert red.named == ("sums in b" in red.tests) == (runner == "node")


@pytest.mark.parametrize("runner", COMMANDS)
@pytest.mark.parametrize(("launcher", "command"), [LABELLED[0], MIXED[1]])
def test_a_green_package_does_not_cover_for_one_that_exits(check, runner, launcher, command):
    files = workspace(runner) | {
        "packages/b/b.test.js": f"require('{runner}:test'); process.exit()"
    }
    run = check(command, files, needs=[launcher, runner])
    assert (run.code, run.report.finished) == (0, False)


def test_a_package_that_sets_its_own_node_options_is_still_read(check):
    files = workspace("node", b="NODE_OPTIONS=--no-deprecation node --test")
    assert check("pnpm -r --no-bail test", files, needs=["pnpm"]).is_green
    red = check("pnpm -r --no-bail test", BROKEN).report
    assert (red.having("failed"), len(red.tests)) == (["sums in b"], 4)


@pytest.mark.parametrize(
    "command",
    [
        "node --test > log",
        "node --test --test-reporter=spec --test-reporter-destination=stderr 2>&1 | tail -1",
        "node --test --test-force-exit && node --test --test-reporter=dot",
    ],
)
def test_node_s_results_do_not_depend_on_where_its_output_goes(check, command):
    run = check(command, {"a.test.js": "require('node:test')('a', () => {})"}, needs=["node"])
    assert run.is_green and run.report.tests == {"a": "passed"}
