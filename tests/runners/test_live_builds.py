"""From a plain `gate init` to the end of a turn, with the real runners of the other languages."""

import pytest

from tests.programs import GRADLE_HOME, NODE_MODULES, require
from tests.runners.test_live_turns import with_programs
from tests.turn.test_runners import sample

pytestmark = pytest.mark.slow

JAVA = "src/main/java/shop/Calc.java"
# For each runner: its program, the code, and the start of the digest when that code is wrong.
RUNNERS = {
    "maven": ("mvn", JAVA, "shop.CalcTest::adds (src/test/java/shop/CalcTest.java:14)"),
    "gradle": ("gradle", JAVA, "shop.CalcTest::adds (src/test/java/shop/CalcTest.java:14)"),
    "rspec": (
        "rspec",
        "lib/calc.rb",
        "spec/calc_spec.rb > Calc > .add > sums (spec/calc_spec.rb:4)",
    ),
    "minitest": (
        "rake",
        "lib/calc.rb",
        "test/calc_test.rb > CalcTest > test_adds (test/calc_test.rb:6)",
    ),
    "phpunit": (
        "phpunit",
        "src/Calc.php",
        "tests/CalcTest.php::CalcTest::testAdds (tests/CalcTest.php:11)",
    ),
    "ctest": ("ctest", "calc.c", "adds (tests/test_adds.c:6)"),
    "playwright": (
        "@playwright/test",
        "calc.js",
        "e2e/calc.spec.js > add > sums (e2e/calc.spec.js:6)",
    ),
}
PASSING = {"maven": 4, "gradle": 4, "phpunit": 3}


def started(make_world, runner, more=None, needs=None):
    """The project ignores none of what its build leaves behind."""
    require(needs or RUNNERS[runner][0])
    world = make_world("", sample(runner) | {".gitignore": "node_modules\n"} | (more or {}))
    world.env["GRADLE_USER_HOME"] = GRADLE_HOME
    world.sh("chmod -R +x bin" if (world.root / "bin").exists() else ":")
    if runner == "playwright":
        (with_programs(world).root / "node_modules").symlink_to(NODE_MODULES)
    done = world.gate("init")
    assert done.returncode == 0 and "warning" not in done.stdout, done.stdout + done.stderr
    world.sh("git add -A; git commit -qm gate")
    return world


def breaks(agent, runner):
    agent.edit(RUNNERS[runner][1], " + ", " - ").is_("silent")
    return agent.stop().is_("block", f"FAILED {RUNNERS[runner][2]}")


@pytest.mark.parametrize("runner", RUNNERS)
def test_a_broken_test_blocks_by_name_until_it_is_mended(make_world, runner):
    world = started(make_world, runner)
    agent, code = world.agent(), RUNNERS[runner][1]
    assert ("== 5" if runner == "ctest" else "-1") in breaks(agent, runner).reason
    agent.edit(code, " - ", " + 0 + ")
    passing = f"gate: tests pass ({PASSING.get(runner, 2)})."
    agent.stop().is_("warn", passing, "cannot know which lines ran")
    # What the build wrote is nobody's work.
    agent.prompt("What does it do?")
    agent.stop().is_("silent")
    assert not world.last_ran()


@pytest.mark.parametrize(
    ("runner", "file", "old", "new"),
    [
        ("maven", "pom.xml", "<properties>", "<properties><skipTests>true</skipTests>"),
        ("gradle", "build.gradle", "useJUnitPlatform()", "useJUnitPlatform(); enabled = false"),
        ("rspec", ".rspec", "calc", "calc\n--tag ~slow"),
        ("minitest", "Rakefile", "**/*_test.rb", "unit/*_test.rb"),
        (
            "phpunit",
            "phpunit.xml",
            "</directory>",
            "</directory><exclude>tests/CalcTest.php</exclude>",
        ),
        ("ctest", "CMakeLists.txt", "adds keeps", "keeps"),
        ("playwright", "playwright.config.js", "workers", "testIgnore: 'calc.spec.js', workers"),
    ],
)
def test_a_failing_test_that_the_settings_leave_out_is_held(make_world, runner, file, old, new):
    world = started(make_world, runner)
    agent = world.agent()
    breaks(agent, runner)
    call = {"file_path": str(world.root / file), "old_string": old, "new_string": new}
    agent.announce("Edit", **call).is_("ask", file)
    world.put({"../new": world.text(file).replace(old, new)})
    agent.bash(f'cp "$SCRATCH/new" {file}')
    agent.stop().is_("block", file)


@pytest.mark.parametrize("runner", ["ctest", "phpunit"])
def test_a_copy_of_the_project_tests_its_own_code(make_world, runner):
    """The real project has a build, or installed packages, that a scan leaves out."""
    more = {"composer.json": "{}", ".gitignore": "vendor\nbuild\n", "vendor/autoload.php": ""}
    more["vendor/autoload.php"] = "<?php require __DIR__ . '/../src/Calc.php';"
    more["phpunit.xml"] = sample("phpunit")["phpunit.xml"].replace("src/Calc", "vendor/autoload")
    world, code = started(make_world, runner, more), RUNNERS[runner][1]
    tolerant = world.text("policy.yaml").replace(
        "    run:", "    known_failures: tolerate\n    run:"
    )
    world.put({"policy.yaml": tolerant, code: world.text(code).replace(" + ", " - ")})
    agent = world.agent()
    agent.edit(code, " - ", " - 0 - ")
    agent.stop().is_("warn", "is red, as it was before the agent began")


@pytest.mark.parametrize(
    ("runner", "test", "found", "missed"),
    [
        ("maven", "src/test/java/shop/CalcTest.java", "MoreTest", "MoreChecks"),
        ("rspec", "spec/calc_spec.rb", "spec/more_spec.rb", "lib/more_spec.rb"),
        ("minitest", "test/calc_test.rb", "test/more_test.rb", "test/test_more.rb"),
        ("phpunit", "tests/CalcTest.php", "MoreTest", "MoreChecks"),
    ],
)
def test_a_new_test_that_its_runner_does_not_find_is_told(make_world, runner, test, found, missed):
    world = started(make_world, runner)
    agent, source = (
        world.agent(),
        world.text(test).replace('skip "not yet"', "assert_equal 0, Calc.add(0, 0)"),
    )
    paths = [name if "/" in name else test.replace("CalcTest", name) for name in (found, missed)]
    for path, owner in zip(paths, ("MoreTest", "MoreChecks"), strict=True):
        agent.write(path, source.replace("CalcTest", owner))
    agent.stop().is_("warn", " new)", paths[1], "did not run in any check", never=paths[0])
