"""What init makes of projects in Java, Kotlin, C#, Ruby, PHP and C, and of Playwright's."""

import pytest

from gate.lint.linter import lint
from gate.policy.globs import covers
from gate.policy.load import load
from gate.setup.find_tests import survey
from gate.setup.first_policy import for_project
from gate.workspace.scan import list_files
from tests.setup.workflows import CI, Drafted, workflow

TOOLS = "mvn gradle dotnet bundle rake rspec ruby composer phpunit cmake ctest npx npm playwright"
JAVA = "class CartTest { @Test void adds() {} }"
MAVEN = {"pom.xml": "<project/>", "src/test/java/CartTest.java": JAVA}
GRADLE = {
    "settings.gradle": "include 'a'",
    "a/build.gradle": "",
    "a/src/test/java/ATest.java": JAVA,
}
RSPEC = {"Gemfile": "", "spec/a_spec.rb": "describe 'a' do\n  it('b') {}\nend"}
PHPUNIT = {"phpunit.xml.dist": "<phpunit/>", "tests/ATest.php": "<?php function testA() {}"}
LISTS = "project(a C)\nenable_testing()\nadd_test(NAME a COMMAND a)\n"
CMAKE = {"CMakeLists.txt": LISTS, "lib/CMakeLists.txt": "", "tests/a.c": ""}
CTEST = "cmake -S . -B build{} && cmake --build build && ctest --test-dir build -C Debug"
PLAYWRIGHT = {"package.json": {"devDependencies": {"@playwright/test": "1"}}, "e2e/a.spec.ts": ""}
CSHARP = {
    "Shop.sln": 'Project("{1}") = "Shop.Specs", "Shop.Specs\\Shop.Specs.csproj", "{2}"\r\n',
    "Shop/Shop.csproj": "<Project/>",
    "Shop/Cart.cs": "class Cart {}",
    "Shop.Specs/Shop.Specs.csproj": '<Project><PackageReference Include="xunit" /></Project>',
    "Shop.Specs/WhenPaying.cs": "class WhenPaying { [Fact] public void Adds() {} }",
    "Shop.Tests/Shop.Tests.csproj": "<Project/>",
    "Shop.Tests/Till.cs": "class Till { [Test] public void Adds() {} }",
}


@pytest.fixture
def draft(machine):
    for name in TOOLS.split():
        machine.program(name, "exit 1")
    return lambda files: Drafted(machine, files)


def surveyed(machine, files):
    """For a check that `gate lint` has something to say about."""
    machine.write(files)
    found = survey(str(machine.root), machine.env)
    machine.policy.write_text(for_project(found, None))
    return found, load(str(machine.policy)).policy


@pytest.mark.parametrize(
    ("files", "command"),
    [
        (MAVEN, "mvn -B test"),
        ({"pom.xml": "<project/>", "a/pom.xml": "", "a/src/test/A.java": JAVA}, "mvn -B test"),
        (GRADLE, "gradle test"),
        (RSPEC, "bundle exec rspec"),
        (RSPEC | {"Rakefile": "RSpec::Core::RakeTask.new"}, "bundle exec rake spec"),
        (RSPEC | {"spec/spec_helper.rb": "# You can use minitest's."}, "bundle exec rspec"),
        ({"Rakefile": "Minitest::TestTask.create", "test/test_a.rb": "def test_a"}, "rake test"),
        (PHPUNIT, "phpunit"),
        (PHPUNIT | {"composer.json": {"scripts": {"test": "phpunit"}}}, "composer test"),
        (CMAKE, CTEST.format("")),
        (
            CMAKE | {"CMakeLists.txt": f'option(A_TESTS "" OFF)\nif(A_TESTS)\n{LISTS}endif()'},
            CTEST.format(" -DA_TESTS=ON"),
        ),
        (PLAYWRIGHT, "npx playwright test"),
    ],
)
def test_a_project_gets_its_usual_command(draft, files, command):
    assert draft(files).commands == [command]


@pytest.mark.parametrize("files", [{"pom.xml": "<project/>"}, {"CMakeLists.txt": "project(a C)"}])
def test_a_build_with_no_tests_gets_no_check(machine, files):
    assert not surveyed(machine, files)[0].checks


def test_a_wrapper_and_kotlin_s_own_task_are_used(machine):
    tests = {"a/src/jvmTest/kotlin/Paying.kt": "class Paying { @Test fun adds() {} }"}
    found, policy = surveyed(machine, {"gradlew": "", "settings.gradle.kts": ""} | tests)
    assert [check.command for check in found.checks] == ["./gradlew jvmTest"]
    assert covers(policy.protect["tests"], "b/src/jvmTest/kotlin/Helper.kt")


def test_c_sharp_s_projects_of_tests_are_protected_whole(machine):
    found, policy = surveyed(machine, CSHARP)
    protected = [path for path in CSHARP if covers(policy.protect["tests"], path)]
    assert protected == [path for path in CSHARP if path.startswith(("Shop.Sp", "Shop.T"))]
    assert [check.command for check in found.checks] == ["dotnet test"]


@pytest.mark.parametrize(
    ("files", "command"),
    [
        (
            CSHARP | {CI: workflow("dotnet build", "dotnet test --no-build -c Release")},
            "dotnet test -c Release",
        ),
        ({"tests/A.Tests/A.Tests.csproj": ""}, "dotnet test tests/A.Tests/A.Tests.csproj"),
        (PHPUNIT | {"composer.json": {"require-dev": {"pestphp/pest": "3"}}}, "vendor/bin/pest"),
    ],
)
def test_a_runner_whose_results_gate_cannot_read_is_said_to_be_so(machine, files, command):
    machine.program("dotnet", "exit 0")
    found, _ = surveyed(machine, files)
    assert found.notes == [f"gate reads no results from `{command}`, and goes by its exit status."]
    assert "exit-status-only" in [
        each.code for each in lint(str(machine.policy), None, machine.env)
    ]


@pytest.mark.parametrize(
    ("files", "steps", "command"),
    [
        (MAVEN, ["mvn -B compile", "mvn -B verify"], "mvn -B verify"),
        (MAVEN, ["mvn package -DskipTests"], "mvn -B test"),
        (MAVEN, ["mvn install"], "mvn -B test"),
        (MAVEN, ["mvn spotless:apply verify"], "mvn -B test"),
        (GRADLE, ["gradle check --stacktrace"], "gradle check --stacktrace"),
        (GRADLE, ["gradle build publish"], "gradle test"),
        (RSPEC, ["rspec --format progress"], "rspec --format progress"),
        (RSPEC | {"Rakefile": "RSpec::Core::RakeTask.new\ntask default: :spec"}, ["rake"], "rake"),
        (
            RSPEC | {"Rakefile": "RSpec::Core::RakeTask.new spec: :db"},
            ["rake spec"],
            "bundle exec rspec",
        ),
        (PHPUNIT, ["phpunit --testdox"], "phpunit --testdox"),
        (
            CMAKE,
            ["cmake -B out -DX=1", "cmake --build out", "ctest --test-dir out"],
            "cmake -B out -DX=1 && cmake --build out && ctest --test-dir out",
        ),
        (CMAKE, ["ctest --test-dir build"], CTEST.format("")),
        (
            CMAKE,
            ["cmake -B b", "cmake --build b --target install", "ctest --test-dir b"],
            CTEST.format(""),
        ),
        (
            PLAYWRIGHT,
            ["npx playwright install", "npx playwright test -g a"],
            "npx playwright test -g a",
        ),
    ],
)
def test_ci_s_command_is_taken_if_it_only_builds_and_tests(draft, files, steps, command):
    assert draft(files | {CI: workflow(*steps)}).commands == [command]


@pytest.mark.parametrize(
    ("before", "settings", "is_taken"),
    [
        ({"uses": "ramsey/composer-install@v3"}, {}, True),
        ({"uses": "hoverkraft-tech/compose-action@v2"}, {}, False),
        ("search/bin/search -d\nuntil curl -s http://localhost:9200; do sleep 1; done", {}, False),
        ("curl -sO https://example.org/tool.phar", {}, True),
        ("true", {"env": {"COVERALLS_REPO_TOKEN": "${{ secrets.COVERALLS_REPO_TOKEN }}"}}, True),
        ("true", {"env": {"SHOP_TOKEN": "${{ secrets.SHOP_TOKEN }}"}}, False),
    ],
)
def test_only_what_the_tests_may_need_rules_a_job_out(machine, before, settings, is_taken):
    machine.program("phpunit", "exit 1")
    found, _ = surveyed(machine, PHPUNIT | {CI: workflow(before, "phpunit", **settings)})
    assert [check.command for check in found.checks] == ["phpunit"] * is_taken
    assert not any(check.env for check in found.checks)


@pytest.mark.parametrize(
    ("files", "linter", "is_taken"),
    [
        (RSPEC, "rubocop --parallel", True),
        (RSPEC | {".rubocop_todo.yml": "# Supports --autocorrect."}, "rubocop", True),
        (RSPEC, "rubocop -A", False),
        (RSPEC | {".rubocop": "--autocorrect"}, "rubocop", False),
        (RSPEC, "standardrb", True),
        (RSPEC | {".standard.yml": "fix: true"}, "standardrb", False),
        (PHPUNIT, "phpcs", True),
        (PHPUNIT, "phpstan analyse", True),
        (PHPUNIT, "phpstan analyse --generate-baseline", False),
        (PHPUNIT, "psalm --alter", False),
        (PHPUNIT, "php-cs-fixer fix --dry-run", True),
        (PHPUNIT, "php-cs-fixer fix", False),
        (PHPUNIT, "pint --test", True),
        (PHPUNIT, "pint", False),
    ],
)
def test_a_linter_is_taken_unless_it_rewrites_files(machine, draft, files, linter, is_taken):
    machine.program(linter.split()[0], "exit 1")
    assert (linter in draft(files | {CI: workflow(linter)}).commands) == is_taken


def test_a_task_that_also_lints_is_taken_whole(machine, draft):
    machine.program("phpstan", "exit 1")
    scripts = {"test": ["@unit", "phpstan analyse"], "unit": "phpunit"}
    assert draft(PHPUNIT | {"composer.json": {"scripts": scripts}}).commands == ["composer test"]


@pytest.mark.parametrize(
    ("test", "glob"),
    [
        ("test/cart_test.rb", "test/**/{*_test,test_*}.rb"),
        ("test/spec_cart.rb", "test/**/{*_test,test_*,spec_*}.rb"),
        ("test/cart_spec.rb", "test/**/{*_test,test_*,*_spec}.rb"),
        ("cart_test.rb", "./{*_test,test_*}.rb"),
    ],
)
def test_without_a_task_ruby_loads_the_tests_by_the_names_they_have(draft, test, glob):
    (command,) = draft({test: "require 'minitest/autorun'\nit('a') {}"}).commands
    assert glob in command


def test_a_file_that_a_rake_task_needs_is_named_whole(draft):
    rakefile = "Rake::TestTask.new\ntask test: 'lib/parser.rb'\n"
    found = draft({"Rakefile": rakefile, "test/test_a.rb": "def test_a"})
    assert "gate cannot see into `rake lib/parser.rb`" in found.said


def test_playwright_beside_another_suite_is_offered_and_not_run(draft):
    package = PLAYWRIGHT["package.json"] | {"scripts": {"test": "node --test"}}
    found = draft(PLAYWRIGHT | {"package.json": package, "a.test.js": ""})
    assert (found.commands, found.commented) == (["npm test"], ["npx playwright test"])


def test_what_builds_and_runs_leave_behind_is_not_the_project_s(machine):
    own = ["A/A.csproj", "bin/rails", "composer.json", "m/src/A.java", "package.json"]
    left = [
        "A/obj/A.cs",
        "A/bin/A.dll",
        "m/build/A.class",
        "vendor/a/ATest.php",
        "x/CMakeCache.txt",
    ]
    left += [
        "x/Testing/a.log",
        "test-results/a.md",
        "playwright-report/a.js",
        ".phpunit.result.cache",
    ]
    machine.write(dict.fromkeys([*own, *left], ""))
    assert list_files(str(machine.root)) == own
