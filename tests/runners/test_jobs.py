"""Which commands count as a run of the tests."""

import pytest

from gate.policy.load import load
from gate.rules.receipt.headline import is_for_tests
from gate.runners.detect import runner_of
from gate.runners.jobs import runs_only_tests, runs_tests
from gate.shell.analyse import NO_DISK, analyse


@pytest.mark.parametrize(
    "launcher",
    [
        "make",
        "just",
        "task",
        "mise run",
        "poe",
        "pdm run",
        "hatch run",
        "npm run",
        "rake",
        "composer",
    ],
)
def test_every_task_runner_has_its_test_task_counted(launcher):
    assert runs_only_tests(analyse(f"{launcher} test", "/shop", NO_DISK).runs)
    assert not runs_tests(analyse(f"{launcher} deploy", "/shop", NO_DISK).runs)


@pytest.mark.parametrize(
    ("command", "runner"),
    [
        ("./mvnw -B clean verify -pl core", "maven"),
        ("mvnw.cmd surefire:test", "maven"),
        ("mvn package -DskipTests", ""),
        ("mvn compile -f test", ""),
        ("sh gradlew :core:jvmTest", "gradle"),
        ("gradlew.bat build", "gradle"),
        ("./gradlew build -x test", ""),
        ("gradle testClasses", ""),
        ("dotnet test -c Release", "dotnet"),
        ("dotnet build", ""),
        ("bundle exec rspec spec/a_spec.rb", "rspec"),
        ("ruby -Itest test/a_test.rb", "minitest"),
        ("ruby bin/rails test:models", "minitest"),
        ("bin/rails generate model test", ""),
        ("ruby -i -pe 'sub(/a/, 1)' test/a_test.rb", ""),
        ("ruby script/import.rb", ""),
        ("php -d memory_limit=-1 vendor/bin/phpunit", "phpunit"),
        ("php artisan test", "pest"),
        ("php artisan migrate", ""),
        ("ctest --test-dir build", "ctest"),
        ("npx playwright test", "playwright"),
        ("npx playwright install", ""),
    ],
)
def test_a_program_with_many_jobs_runs_tests_only_when_told_to(command, runner):
    runs = analyse(command, "/shop", NO_DISK).runs
    assert "".join(map(runner_of, runs)) == runner
    assert runs_only_tests(runs) is bool(runner)


@pytest.mark.parametrize("command", ["mvn spotless:apply test", "./gradlew ktlintFormat check"])
def test_a_build_that_also_rewrites_the_source_does_more_than_test(command):
    assert not runs_only_tests(analyse(command, "/shop", NO_DISK).runs)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("mypy src tests", False),
        ("cd api && uv run ruff check tests", False),
        ("tox -e lint", False),
        ("nox -s mypy", False),
        ("npm run test:types", False),
        ("tox -e lint,py311", True),
        ("tox", True),
        ("mypy src && ./run-tests", True),
        ("make lint test", True),
    ],
)
def test_a_linter_is_no_check_for_tests_whatever_its_words(command, expected):
    text = f"version: 1\nchecks:\n  own: {{run: '{command}'}}\n"
    policy = load("/shop/policy.yaml", lambda _: text.encode()).policy

    assert is_for_tests(policy, "own", policy.checks["own"]) is expected
