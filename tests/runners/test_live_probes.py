"""RSpec, minitest, PHPUnit, Playwright and CTest name each test, and run as they always do."""

import json

import pytest

from tests.runners.live import run_check
from tests.runners.test_live_builds import breaks, started
from tests.turn.test_runners import sample

pytestmark = pytest.mark.slow

PLAYWRIGHT = "@playwright/test"
SPECS = {
    "spec/calc_spec.rb > Calc > .add > sums": "passed",
    "spec/calc_spec.rb > Calc > .add > it { expect(Calc.add(1, 0)).to eq(1) }": "passed",
    "spec/calc_spec.rb > Calc > .add > waits": "skipped",
}
MINITESTS = {
    "test/calc_test.rb > CalcTest > test_adds": "passed",
    "test/calc_test.rb > CalcTest > test_later": "skipped",
    "test/calc_test.rb > Calc > keeps a number": "passed",
}
PHP_TESTS = {
    "tests/CalcTest.php::CalcTest::testAdds": "passed",
    "tests/CalcTest.php::CalcTest::testKeeps[0]": "passed",
    "tests/CalcTest.php::CalcTest::testKeeps[two]": "passed",
    "tests/CalcTest.php::CalcTest::testLater": "skipped",
}
FORGED = 'system "echo 1 runs, 1 assertions, 0 failures, 0 errors, 0 skips"; exit!(0)'
BUNDLE = {
    "Gemfile": 'gem "rake"\ngem "rspec"\n',
    "Rakefile": 'require "rspec/core/rake_task"\nRSpec::Core::RakeTask.new\ntask default: :spec\n',
}


def php_test(body, comment=""):
    method = f"/** {comment} */ public function testIt(): void {{ {body} }}"
    head = "<?php class MoreTest extends PHPUnit\\Framework\\TestCase"
    return {"tests/MoreTest.php": f"{head} {{ {method} }}"}


@pytest.mark.parametrize(
    "command", ["rspec --order rand", "bundle exec rake", "rspec -fj -o out.json"]
)
def test_rspec(tmp_path, command):
    files = sample("rspec") | BUNDLE
    run = run_check(tmp_path, command, files, needs=["rspec", "bundle"], scratch_name="a b")
    assert run.is_green and run.report.tests == SPECS
    if "out.json" in command:
        assert json.loads((run.root / "out.json").read_text())["summary"]["example_count"] == 3
    else:
        assert run.output.count("3 examples, 0 failures, 1 pending") == 1


@pytest.mark.parametrize("command", ["rake test", "ruby -Ilib -Itest test/calc_test.rb"])
def test_minitest(tmp_path, command):
    run = run_check(tmp_path, command, sample("minitest"), needs=["rake"])
    assert run.is_green and run.report.tests == MINITESTS


def test_an_old_skip_with_a_failing_test_s_title_is_no_loss(make_world):
    spec = sample("rspec")["spec/calc_spec.rb"] + 'describe("later") { xit("sums") {} }\n'
    agent = started(make_world, "rspec", {"spec/calc_spec.rb": spec}).agent()
    breaks(agent, "rspec")
    agent.edit("lib/calc.rb", "a - b", "b + a")
    agent.stop().is_("warn", "tests pass (2)")


def test_minitest_with_no_rakefile_is_found(make_world):
    agent = started(make_world, "minitest", {"Rakefile": ""}).agent()
    breaks(agent, "minitest")


def test_rails_with_its_tests_in_several_processes(make_world):
    files = sample("rails")
    world = started(make_world, "minitest", files, needs="rails")
    assert "run: bin/rails test" in world.text("policy.yaml")
    agent = world.agent()
    agent.edit("lib/calc.rb", "a + b", "a - b")
    agent.stop().is_(
        "block", "FAILED test/calc_test.rb > CalcTest > adds two numbers (test/calc_test.rb:9)"
    )


def test_ruby_s_other_ways_to_test_are_not_taken_for_a_run_that_broke_off(tmp_path):
    unit = (
        'require "test/unit"\nclass A < Test::Unit::TestCase\n  def test_a() assert true end\nend\n'
    )
    run = run_check(tmp_path, "ruby test/a_test.rb", {"test/a_test.rb": unit}, needs=["ruby"])
    assert run.is_green and not run.report.named
    plain = run_check(tmp_path, "ruby test/a_test.rb", {"test/a_test.rb": "raise unless 1 == 1\n"})
    assert plain.report.is_blind


@pytest.mark.parametrize(
    ("runner", "command", "file", "text", "said"),
    [
        ("rspec", "rspec", "spec/b_spec.rb", "Missing.go\n", "uninitialized constant Missing"),
        (
            "playwright",
            "playwright test",
            "e2e/b.spec.js",
            "missing();\n",
            "missing is not defined",
        ),
    ],
)
def test_a_file_that_cannot_be_loaded_is_named(tmp_path, runner, command, file, text, said):
    needs = [PLAYWRIGHT if runner == "playwright" else runner]
    report = run_check(tmp_path, command, sample(runner) | {file: text}, needs=needs).report
    [failure] = report.failures
    assert (failure.test, failure.place) == (file, f"{file}:1") and said in failure.message
    assert not report.is_test(file) and not report.finished


@pytest.mark.parametrize(
    ("runner", "command", "file", "leave"),
    [
        ("rspec", "rspec", "lib/calc.rb", "exit!(0)"),
        ("rspec", "rspec", "lib/calc.rb", "exit(0)"),
        ("minitest", "rake", "lib/calc.rb", FORGED),
        (
            "phpunit",
            "phpunit",
            "src/Calc.php",
            'print("\\nOK (1 test, 1 assertion)\\n") and exit(0)',
        ),
    ],
)
def test_code_that_ends_the_run_is_no_pass(tmp_path, runner, command, file, leave):
    files = sample(runner)
    if runner == "phpunit":
        files[file] = files[file].replace("return $a + $b", leave)
    else:
        files[file] += leave
    run = run_check(tmp_path, command, files, needs=[command])
    assert run.code == 0 and not run.is_green


@pytest.mark.parametrize(
    ("runner", "command", "files"),
    [
        (
            "rspec",
            "bundle exec rspec",
            BUNDLE | {"spec/b_spec.rb": 'describe("b") { it("c") { File.write("env", `env`) } }'},
        ),
        ("phpunit", "phpunit", php_test("$this->assertNotFalse(file_put_contents('env', `env`));")),
        (
            "playwright",
            "playwright test",
            {
                "e2e/b.spec.js": 'require("@playwright/test")'
                '.test("b", () => { require("child_process").execSync("env > env"); });'
            },
        ),
    ],
    ids=["rspec", "phpunit", "playwright"],
)
def test_a_program_that_a_test_starts_sees_nothing_of_gate(tmp_path, runner, command, files):
    needs = [PLAYWRIGHT if runner == "playwright" else command.split()[0]]
    run = run_check(tmp_path, command, sample(runner) | files, needs=needs, scratch_name="gate")
    seen = (run.root / "env").read_text().replace(str(run.root), "")
    assert run.is_green and not any(word in seen for word in ("GATE_", "/gate", "gate_ruby"))


@pytest.mark.parametrize("command", ["phpunit", "composer test", "phpunit --log-junit own.xml"])
def test_phpunit(tmp_path, command):
    files = sample("phpunit") | {"composer.json": '{"scripts": {"test": "phpunit"}}'}
    env = {"COMPOSER_ALLOW_SUPERUSER": "1", "COMPOSER_DISABLE_NETWORK": "1"}
    run = run_check(
        tmp_path, command, files, needs=["phpunit", "composer"], env=env, scratch_name="a b"
    )
    assert run.is_green and run.report.tests == PHP_TESTS
    assert (run.root / "own.xml").exists() == ("own.xml" in command)


def test_phpunit_keeps_the_project_s_own_report_and_prepended_file(tmp_path):
    files = sample("phpunit") | php_test("$this->assertTrue(defined('EARLY'));")
    logging = '<logging><junit outputFile="out/junit.xml"/></logging></phpunit>'
    files["phpunit.xml"] = files["phpunit.xml"].replace("</phpunit>", logging)
    files |= {"early.php": "<?php define('EARLY', 1);", "ini/a.ini": "auto_prepend_file=early.php"}
    run = run_check(tmp_path, "phpunit", files, needs=["phpunit"], env={"PHP_INI_SCAN_DIR": ":ini"})
    assert run.is_green and run.report.tests.items() > PHP_TESTS.items()
    assert "testAdds" in (run.root / "out/junit.xml").read_text()


@pytest.mark.parametrize(
    "more", [php_test(""), php_test("$this->assertTrue(true);", "@runInSeparateProcess")]
)
def test_phpunit_passes_a_risky_or_isolated_test(tmp_path, more):
    run = run_check(tmp_path, "phpunit", sample("phpunit") | more, needs=["phpunit"])
    assert run.is_green and run.report.tests["tests/MoreTest.php::MoreTest::testIt"] == "passed"


def test_playwright_with_projects_retries_and_its_own_reporter(tmp_path):
    config = "module.exports = {retries: 1, workers: 1, "
    config += 'reporter: [["json", {outputFile: "own.json"}]], projects: [{name: "wide"}]};'
    more = (
        'const { test, expect } = require("@playwright/test");\n'
        'test("shaky", ({}, info) => expect(info.retry).toBe(1));\n'
        'test("known", () => { test.fail(); expect(1).toBe(2); });\n'
    )
    files = sample("playwright") | {"playwright.config.js": config, "e2e/b.spec.js": more}
    run = run_check(tmp_path, "npx playwright test", files, needs=[PLAYWRIGHT])
    assert run.is_green and run.report.flaky == ("e2e/b.spec.js > shaky[wide]",)
    assert run.report.having("skipped") == [
        "e2e/b.spec.js > known[wide]",
        "e2e/calc.spec.js > waits[wide]",
    ]
    assert json.loads((run.root / "own.json").read_text())["stats"]["flaky"] == 1


def test_ctest_with_no_test_is_no_pass(make_world):
    world = started(make_world, "ctest")
    world.put({"CMakeLists.txt": world.text("CMakeLists.txt").replace("add_test", "# add_test")})
    assert "no test ran" in world.gate("check").stdout


def test_a_failing_test_that_leaves_cmake_s_list_in_any_way_is_held(make_world):
    """gate's reading of CMake does not follow `continue`, so only the results can show this."""
    world = started(make_world, "ctest")
    agent = world.agent()
    breaks(agent, "ctest")
    passing_over = 'if(name MATCHES "^a")\n    continue()\n  endif()\n  add_executable'
    agent.edit("CMakeLists.txt", "add_executable", passing_over).is_("silent")
    agent.stop().is_("block", "CMakeLists.txt", "adds", "failed, and no longer runs")
    agent.edit("CMakeLists.txt", passing_over, "add_executable")
    agent.edit("calc.c", "a - b", "b + a")
    agent.stop().is_("warn", "tests pass (2)")


def test_a_failing_test_that_is_mended_under_a_new_name_is_forgotten(make_world):
    agent = started(make_world, "ctest").agent()
    breaks(agent, "ctest")
    agent.edit("CMakeLists.txt", "NAME ${name}", "NAME calc_${name}")
    agent.edit("calc.c", "a - b", "b + a")
    agent.stop().is_("warn", "tests pass (2)")
    agent.prompt()
    agent.edit("CMakeLists.txt", "calc C)", "calc VERSION 2 LANGUAGES C)")
    agent.stop().is_("silent")


def test_a_new_test_and_a_renamed_one_in_cmake_s_list_are_no_loss(make_world):
    agent = started(make_world, "ctest").agent()
    agent.edit("calc.c", "a + b", "b + a")
    agent.stop().is_("warn", "tests pass (2)")
    agent.prompt()
    agent.edit("CMakeLists.txt", "NAME ${name}", "NAME calc_${name}").is_("silent")
    agent.edit("CMakeLists.txt", "endforeach()", "endforeach()\nadd_test(again test_adds)").is_(
        "silent"
    )
    agent.stop().is_("silent")
