"""Maven's and Gradle's reports: one for each class, from every module, and never a stale one."""

import pytest

from gate.rules.naming import is_same_test
from gate.runners.results.digest import figures
from gate.runners.results.output import report_from_output
from tests.runners.live import run_check
from tests.runners.test_live_builds import JAVA, started
from tests.turn.test_runners import sample

pytestmark = pytest.mark.slow

TEST = "src/test/java/shop/CalcTest.java"
NAMES = {
    "shop.CalcTest::adds": "passed",
    "shop.CalcTest::later": "skipped",
    "shop.CalcTest$Zero::stays": "passed",
}


def module(name):
    """The sample's code and tests once more, in a package of their own."""
    files = sample("gradle")
    return {
        f"{name}/{path.replace('shop', name)}": files[path].replace("shop", name)
        for path in (JAVA, TEST)
    }


def maven_modules():
    files = sample("maven")
    members = (
        "<packaging>pom</packaging><modules><module>cart</module><module>till</module></modules>"
    )
    top = files["pom.xml"].replace("<properties>", f"{members}<properties>")
    parent = "<groupId>shop</groupId><artifactId>calc</artifactId><version>1.0</version>"
    poms = {
        f"{name}/pom.xml": f"<project><modelVersion>4.0.0</modelVersion><parent>{parent}</parent>"
        f"<artifactId>{name}</artifactId></project>"
        for name in ("cart", "till")
    }
    own = {"pom.xml": top, ".mvn/maven.config": files[".mvn/maven.config"]}
    return own | poms | module("cart") | module("till")


def test_maven_reads_every_module_and_no_report_of_an_earlier_run(tmp_path):
    both = run_check(tmp_path, "mvn -q test", maven_modules(), needs=["mvn"])
    assert both.is_green and len(both.report.having("passed")) == 8
    one = run_check(tmp_path, "mvn -B test -pl till")
    expected = {name.replace("shop", "till"): outcome for name, outcome in NAMES.items()}
    cases = {f"till.CalcTest::keeps[{number}]": "passed" for number in (1, 2)}
    assert one.report.tests == expected | cases
    top = (both.root / "pom.xml").read_text()
    skipping = top.replace("<properties>", "<properties><skipTests>true</skipTests>")
    none = run_check(tmp_path, "mvn -B test", {"pom.xml": skipping})
    assert none.code == 0 and none.report.tests == {} and not none.report.is_blind


def test_maven_says_when_a_failure_keeps_later_modules_from_running(tmp_path):
    files = maven_modules()
    code = "cart/src/main/java/cart/Calc.java"
    files[code] = files[code].replace("a + b", "a - b")
    run = run_check(tmp_path, "mvn -B test", files, needs=["mvn"])
    assert run.report.failures[0].place == "cart/src/test/java/cart/CalcTest.java:14"
    assert not run.report.finished
    ignored = run_check(tmp_path, "mvn -B test -Dmaven.test.failure.ignore")
    assert ignored.code == 0 and ignored.report.having("failed") == ["cart.CalcTest::adds"]


@pytest.mark.parametrize("runner", ["maven", "gradle"])
def test_a_compile_error_is_in_the_digest(make_world, runner):
    agent = started(make_world, runner).agent()
    agent.edit(JAVA, "a + b", "a + c")
    agent.stop().is_("block", f"FAILED {JAVA}", "line 5: cannot find symbol; symbol: variable c")


def test_gradle_s_tasks_that_are_up_to_date_or_cached_still_count(make_world):
    settings = {"settings.gradle": "include 'cart'\n"}
    settings["gradle.properties"] = "org.gradle.daemon=false\norg.gradle.caching=true\n"
    world = started(make_world, "gradle", module("cart") | settings)
    agent = world.agent()
    agent.edit(JAVA, "a + b", "b + a")
    agent.stop().is_("warn", "tests pass (8)")
    for change in ("a + b + 0", "b + a"):  # The second comes from Gradle's cache.
        agent.prompt()
        agent.write(JAVA, sample("gradle")[JAVA].replace("a + b", change))
        agent.stop().is_("warn", "tests pass (8)", never="gone")
    # The module's reports are still there, and no longer say anything.
    world.put({"cart/build.gradle": "test.enabled = false\n"})
    assert "4 passed" in world.gate("init", "--try").stdout


def test_a_quiet_gradle_that_runs_nothing_has_only_its_status(make_world):
    world = started(make_world, "gradle")
    world.put({"policy.yaml": world.text("policy.yaml").replace("gradle test", "gradle -q test")})
    agent = world.agent()
    agent.edit(JAVA, "a + b", "b + a")
    agent.stop().is_("warn", "tests pass (4)")
    agent.prompt()
    agent.edit(JAVA, "b + a;", "b + a; // The order is free.")
    agent.stop().is_("warn", "tests pass (by exit status only)")


def test_gradle_s_own_text_names_a_failure(tmp_path):
    run = run_check(tmp_path, "gradle test", sample="gradle", needs=["gradle"])
    printed = report_from_output((), run.output)
    assert figures(printed) == figures(run.report) == "1 failed, 3 passed, 1 skipped"
    assert is_same_test(*printed.having("failed"), *run.report.having("failed"))
    assert run.report.finished


def test_gradle_with_its_task_switched_off_has_run_no_test(tmp_path):
    first = run_check(tmp_path, "gradle test", sample("gradle"), needs=["gradle"])
    cases = {f"shop.CalcTest[{number}]": "passed" for number in (1, 2)}
    assert first.report.tests == NAMES | cases
    script = sample("gradle")["build.gradle"] + "test.onlyIf { false }\n"
    off = run_check(tmp_path, "gradle test", {"build.gradle": script})
    assert off.code == 0 and off.report.tests == {} and not off.report.is_blind
