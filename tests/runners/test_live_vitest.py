"""vitest runs as it does without gate, however it is set up."""

import json

import pytest

from tests.runners.test_live_others import JEST

pytestmark = pytest.mark.slow

MENDED = {"calc.js": "export const add = (a, b) => a + b;"}
OWN_REPORTER = "class { onInit() { console.log('own reporter'); } }"


def config(settings):
    return {"vitest.config.mjs": f"export default {{ test: {{ {settings} }} }};"}


@pytest.mark.parametrize(
    ("command", "settings"),
    [
        ("vitest", None),
        ("vitest run", "globals: true"),
        ("vitest run", "reporters: 'dot'"),
        ("vitest run", f"reporters: [new ({OWN_REPORTER})()], sequence: {{ shuffle: true }}"),
        ("vitest run --reporter verbose", "reporters: ['dot']"),
        ("vitest run", "projects: [{ test: { name: 'unit' } }]"),
    ],
    ids=["no config", "config", "one reporter", "no built-in one", "command line", "project"],
)
def test_each_test_is_named_red_or_green(check, command, settings):
    files = config(settings) if settings else {}
    red = check(command, files, sample="vitest", needs=["vitest"])
    assert (red.code, red.report.tests, red.report.finished) == (1, JEST, True)
    green = check(command, MENDED)
    assert green.is_green and green.report.tests.keys() == JEST.keys()


def test_the_reporters_of_the_configuration_run_once_and_alone(check):
    files = MENDED | config("reporters: [['junit', { outputFile: 'own.xml' }], './own.js']")
    files["own.js"] = f"export default {OWN_REPORTER}"
    run = check("vitest run", files, sample="vitest", needs=["vitest"])
    assert run.is_green and run.output.count("own reporter") == 1
    assert "</testsuites>" in (run.root / "own.xml").read_text()
    assert run.output == check("vitest run", with_gate=False).output


def test_a_file_that_two_projects_run_is_numbered_by_project(check):
    project = "{{ test: {{ name: '{0}', env: {{ PROJECT: '{0}' }} }} }}".format
    files = config(f"projects: [{project('b')}, {project('a')}]")
    files["a.test.mjs"] = (
        "import { expect, test } from 'vitest';\n"
        "test('is a', () => expect(process.env.PROJECT).toBe('a'));\n"
    )
    run = check("vitest run", files, needs=["vitest"])
    assert run.report.tests == {"a.test.mjs > is a": "passed", "a.test.mjs > is a #2": "failed"}


def test_coverage_is_the_project_s_own(check):
    command = "vitest run --coverage --coverage.reporter=json-summary"
    run = check(command, MENDED, sample="vitest", needs=["vitest", "@vitest/coverage-v8"])
    summary = run.root / "coverage/coverage-summary.json"
    with_gate = json.loads(summary.read_text())
    assert run.is_green and with_gate["total"]["lines"]["pct"] == 100
    check(command, with_gate=False)
    assert json.loads(summary.read_text()) == with_gate


def test_unhandled_errors_fail_unless_they_are_ignored(check):
    test = (
        "import { test } from 'vitest';\ntest('a', async () => {\n"
        "  Promise.reject(new Error('late')); await new Promise((done) => setTimeout(done, 20));\n"
        "});\n"
    )
    red = check("vitest run", {"a.test.mjs": test}, needs=["vitest"])
    assert "late" in red.report.failures[0].message
    assert check("vitest run", config("dangerouslyIgnoreUnhandledErrors: true")).is_green
