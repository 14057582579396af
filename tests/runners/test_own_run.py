"""What the text of a run that gate did not start can prove."""

import pytest

from gate.runners.results.output import proves_full_green, report_from_output
from tests.runners.record import RECORDED

GREEN = {
    "pytest": "pytest",
    "pytest-quiet": "pytest",
    "unittest": "unittest",
    "node20-tap": "node",
    "node24-spec": "node",
    "jest": "jest",
    "vitest": "vitest",
    "go": "go",
    "cargo": "cargo",
}


def recorded(name, colour="green"):
    return (RECORDED / f"{name}.{colour}.txt").read_text()


@pytest.mark.parametrize(("name", "runner"), GREEN.items())
def test_only_a_whole_green_run_is_proof(name, runner):
    green, red = recorded(name), recorded(name, "red")
    assert proves_full_green([runner], green)
    assert proves_full_green([runner], green.replace("\n", "\r\n"))
    for doubtful in (red, red + green, green + red, "", f"... [9 lines truncated] ...\n{green}"):
        assert not proves_full_green([runner], doubtful)
    assert not proves_full_green([runner, runner], green)
    assert not proves_full_green([runner, "mocha"], green)
    assert not proves_full_green([], green)


@pytest.mark.parametrize(("name", "runner"), GREEN.items())
def test_the_runner_is_told_from_its_output(name, runner):
    red = recorded(name, "red")
    assert (
        report_from_output([], red).having("failed")
        == report_from_output([runner], red).having("failed")
        != []
    )


@pytest.mark.parametrize(
    "summary",
    [
        "1 passed, 2 deselected in 0.01s",
        "1 passed, 1 rerun in 0.01s",
        "3 skipped in 0.01s",
        "no tests ran in 0.01s",
        "1 passed, 1 error in 0.01s",
        "!!!!!! KeyboardInterrupt !!!!!!\n1 passed in 0.01s",
    ],
)
def test_pytest_s_summary_may_leave_a_doubt(summary):
    assert proves_full_green(["pytest"], ".   [100%]\n1 passed in 0.01s\n")
    assert not proves_full_green(["pytest"], f".   [100%]\n{summary}\n")


@pytest.mark.parametrize("label", ["web test:", "[unit ]", "[@shop/web]:", "web:test |"])
@pytest.mark.parametrize(("name", "runner"), GREEN.items())
def test_a_launcher_s_labels_are_looked_through(name, runner, label):
    green, red = (
        "".join(f"{label} {line}\n" for line in recorded(name, colour).splitlines())
        for colour in ("green", "red")
    )
    assert proves_full_green([runner], green)
    assert not proves_full_green([runner], f"{label} [9 lines elided]\n{green}")
    alone = report_from_output([], recorded(name, "red"))
    assert len(report_from_output([], red).failures) == len(alone.failures)


def test_one_line_that_quotes_a_summary_has_no_label():
    assert proves_full_green(["pytest"], "inner: 1 failed in 0.01s\n" + recorded("pytest"))


def test_go_without_names_may_have_run_no_test():
    assert not proves_full_green(["go"], recorded("go-plain"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("runner", "command", "failing"),
    [
        ("mocha", "mocha", "test/calc.js > add > sums"),
        ("ava", "ava", "test.js > sums"),
        ("bun", "bun test", "calc.test.js > add > sums"),
        ("django", "python manage.py test", "shop/tests.py::Sums::test_sums"),
    ],
)
def test_the_real_runner_s_text_is_read(check, runner, command, failing):
    options = {"with_gate": False, "env": {"CLAUDECODE": "1"}}
    red = check(command, sample=runner, needs=[] if runner == "django" else [runner], **options)
    assert report_from_output([], red.output).having("failed") == [failing]
    assert not proves_full_green([runner], red.output)
    (source,) = red.root.glob("calc.??")
    green = check(command, {source.name: source.read_text().replace("a - b", "(a + b)")}, **options)
    assert proves_full_green([runner], green.output)


def test_only_the_end_of_a_very_long_output_is_read():
    noise = "noise\n" * 1_000_000
    assert report_from_output([], noise + recorded("pytest", "red")).failures
    assert not proves_full_green(["pytest"], noise + recorded("pytest"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("runner", "command", "files"),
    [
        (
            "unittest",
            "python -m unittest discover -s tests",
            {
                "tests/test_a.py": "import unittest\nclass A(unittest.TestCase):\n"
                "    def test_a(self): assert 0\n"
                "class B(A):\n    @classmethod\n    def setUpClass(cls): assert 0\n",
                "tests/test_b.py": "import nowhere",
            },
        ),
        (
            "ava",
            "ava",
            {
                "package.json": "{}",
                "lib.js": "module.exports = () => { throw new Error('no') }",
                "test/a.js": "require('ava').default('throws', () => require('../lib.js')())",
                "test/sub/b.test.js": "require('ava').default('differs', (t) => t.is(1, 2))",
            },
        ),
        (
            "mocha",
            "mocha --timeout 50",
            {
                "test/a.js": "it('waits', (done) => {})",
                "test/b.mjs": "it('throws', async () => { await 0; throw new Error('no') })",
            },
        ),
        (
            "vitest",
            "vitest run",
            {
                "vitest.config.mjs": "export default {test: {projects: [{test: {name: 'a b'}}]}}",
                "a.test.mjs": "import { it } from 'vitest'; it('throws', () => { throw 1 })",
            },
        ),
        (
            "jest",
            "pnpm -r --stream test",
            {
                "package.json": "{}",
                "pnpm-workspace.yaml": "packages: [web]",
                "web/package.json": '{"name": "shop", "scripts": {"test": "jest"}}',
                "web/a.test.js": "it('throws', () => { throw new Error('no') })",
            },
        ),
    ],
    ids=["unittest", "ava", "mocha", "vitest", "jest"],
)
def test_the_text_names_each_failure_as_gate_s_own_run_does(check, runner, command, files):
    needs = {runner, command.split()[0]} - {"unittest", "python"}
    run = check(command, files, needs=needs)
    named = report_from_output([], run.output, str(run.root)).having("failed")
    assert sorted(named) == sorted(run.report.having("failed")) != []
