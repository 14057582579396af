"""A failing test that is switched off is skipped, under the name with which it failed."""

import pytest

from gate.runners.results.output import report_from_output

pytestmark = pytest.mark.slow


def switch_off(check, command, file, source, marks, *, files=None, needs=()):
    """Run a file of one passing test and a failing one for each mark, without and with the marks.

    `source` makes the file from each test's number and mark. The empty mark leaves a test as it is.
    """
    plain = source([(number, "") for number in range(len(marks))])
    red = check(command, {file: plain, **(files or {})}, needs=needs)
    failed = red.report.having("failed")
    assert len(failed) == len(marks) and red.code != 0
    assert report_from_output([], red.output, str(red.root)).having("failed") == failed

    green = check(command, {file: source(list(enumerate(marks)))})
    assert green.is_green, green.output
    assert sorted(green.report.having("skipped")) == sorted(failed)
    assert len(green.report.having("passed")) == 1
    return sorted(failed), report_from_output([], green.output, str(green.root))


def script(heading, passing="() => {}", is_grouped=True):
    """In a mark, NAME stands for the test's title, and FAIL for what makes it fail."""

    def source(tests):
        calls = "\n".join(
            (mark or "it(NAME, () => { FAIL })").replace("NAME", f"'case {number}'") + ";"
            for number, mark in tests
        )
        if is_grouped:
            calls = f"describe('group', () => {{\n{calls}\n}});"
        calls = calls.replace("FAIL", "throw new Error('no')")
        return f"{heading}\nit('fine', {passing});\n{calls}\n"

    return source


def marked(*spellings):
    return [f"it.{each}(NAME, () => {{ FAIL }})" for each in spellings]


NODE = script("const { describe, it } = require('node:test');")


def has_expect_failure(check):
    """Node 20 has not, and CI runs these tests on a current Node as well."""
    asked = check("""node -p 'typeof require("node:test").expectFailure'""", needs=["node"])
    return asked.output.strip() == "function"


@pytest.mark.parametrize("reporter", ["tap", "spec"])
def test_node(check, reporter):
    marks = [
        *marked("skip", "todo"),
        "it(NAME, { skip: 'not (yet) # 1' }, () => { FAIL })",
        "it(NAME, { todo: 'later' }, () => { FAIL })",
        "it(NAME, (t) => { return t.skip(); FAIL })",
        "it(NAME, (t) => { t.todo(); FAIL })",
    ]
    if has_expect_failure(check):
        marks += [*marked("expectFailure"), "it(NAME, { expectFailure: true }, () => { FAIL })"]
    command = f"node --test --test-reporter={reporter}"
    names, text = switch_off(check, command, "a.test.js", NODE, marks, needs=["node"])
    assert sorted(text.having("skipped")) == names


@pytest.mark.parametrize("reporter", ["tap", "spec"])
def test_node_s_marks_on_a_parent_or_on_a_test_that_goes_on(check, reporter):
    command = f"node --test --test-reporter={reporter}"
    source = """const { test } = require("node:test");
test("parent", { todo: true }, async (t) => { await t.test("child", () => {}); throw 1; });
test("goes on", (t) => { t.skip(); throw 1; });
"""
    report = check(command, {"a.test.js": source}, needs=["node"]).report
    assert report.finished and not report.failures
    assert (report.tests["parent"], report.tests["goes on"]) == ("skipped", "skipped")
    if has_expect_failure(check):
        source = "require('node:test')('passes', { expectFailure: true }, () => {});"
        (failure,) = check(command, {"a.test.js": source}).report.failures
        assert failure.test == "passes" and "expected to fail" in failure.message


def test_bun(check):
    source = script("import { describe, it } from 'bun:test';")
    marks = marked("skip", "todo", "todoIf(true)", "skipIf(true)", "if(false)")
    names, text = switch_off(check, "bun test", "a.test.js", source, marks, needs=["bun"])
    assert sorted(text.having("skipped")) == names


def test_vitest(check):
    source = script("import { describe, it } from 'vitest';")
    marks = [
        *marked("skip", "todo", "skipIf(true)", "runIf(false)"),
        "it(NAME, (context) => { context.skip('why'); FAIL })",
        *marked("fails"),
        "it(NAME, { fails: true }, () => { FAIL })",
    ]
    command = "cd web && vitest run --reporter=verbose"
    names, text = switch_off(check, command, "web/a.test.mjs", source, marks, needs=["vitest"])
    # The text ticks an expected failure like a pass.
    assert set(names[:-2]) <= set(text.having("skipped"))


def test_jest(check):
    marks = [*marked("skip"), "it.todo(NAME)", *marked("failing")]
    files = {"package.json": '{"jest": {"displayName": "unit"}}'}
    names, text = switch_off(
        check, "jest --verbose", "a.test.js", script(""), marks, files=files, needs=["jest"]
    )
    assert sorted(text.having("skipped")) == names[:-1]


def test_ava(check):
    source = script("const it = require('ava').default;", "(t) => t.pass()", is_grouped=False)
    marks = [*marked("skip", "failing"), "it.todo(NAME)"]
    files = {"package.json": "{}"}
    _, text = switch_off(check, "ava", "test.js", source, marks, files=files, needs=["ava"])
    assert len(text.having("skipped")) == len(marks)


def test_mocha(check):
    marks = [*marked("skip"), "it(NAME)", "it(NAME, function () { this.skip(); FAIL })"]
    _, text = switch_off(check, "mocha", "test/a.js", script(""), marks, needs=["mocha"])
    assert len(text.having("skipped")) == len(marks)


def python(heading, parameters="self"):
    """A mark is a decorator, or the first lines of the test's body, or both."""

    def source(tests):
        text = f"{heading}\n    def test_fine(self): pass\n"
        for number, mark in tests:
            decorator, _, body = mark.partition("\n") if mark[:1] == "@" else ("", "", mark)
            text += f"    {decorator}\n    def test_{number}({parameters}):\n"
            text += "".join(f"        {line}\n" for line in [*body.split("\n"), "assert 0"])
        return text

    return source


@pytest.mark.parametrize("options", ["-v", "-v -n 1"])
def test_pytest(check, options):
    marks = [
        "@pytest.mark.skip",
        "@pytest.mark.xfail",
        "@pytest.mark.xfail(run=False)",
        "@pytest.mark.xfail(reason='it passes')\nreturn",
        "pytest.xfail('later')",
        "with subtests.test(): pass\npytest.skip()",
    ]
    source = python("import pytest\nclass TestA:", "self, subtests")
    names, text = switch_off(check, f"pytest {options}", "test_a.py", source, marks)
    assert sorted(text.having("skipped")) == names


@pytest.mark.parametrize("command", ["python -m unittest -v", "python manage.py test -v 2"])
def test_unittest_and_django(check, command):
    marks = [
        "@unittest.skip('later')\n'A docstring.'",
        "@unittest.expectedFailure",
        "@unittest.expectedFailure\nwith self.subTest(): pass",
        "with self.subTest(): pass\nself.skipTest('later')",
    ]
    check("true", sample="django")
    source = python("import unittest\nclass A(unittest.TestCase):")
    names, text = switch_off(check, command, "shop/tests.py", source, marks)
    assert sorted(text.having("skipped")) == names


def test_go(check):
    def source(tests):
        text = 'package a\nimport "testing"\nfunc TestFine(t *testing.T) {}\n'
        for number, mark in tests:
            text += f"func Test{number}(t *testing.T) {{ {mark}\n t.Fail() }}\n"
        return text

    marks, files = ['t.Skip("later")', "t.SkipNow()"], {"go.mod": "module a\n"}
    names, text = switch_off(
        check, "go test ./...", "a_test.go", source, marks, files=files, needs=["go"]
    )
    assert sorted(text.having("skipped")) == names


def test_cargo(check):
    def source(tests):
        text = "#[test] #[should_panic] fn fine() { panic!() }\n"
        for number, mark in tests:
            text += f"#[test] {mark} fn case_{number}() {{ panic!() }}\n"
        return text

    marks = ["#[ignore]", '#[ignore = "later, maybe"]', "#[ignore] #[should_panic]"]
    files = {"Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n'}
    names, text = switch_off(
        check, "cargo test", "src/lib.rs", source, marks, files=files, needs=["cargo"]
    )
    assert sorted(text.having("skipped")) == names
