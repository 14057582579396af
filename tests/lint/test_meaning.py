import json

import pytest


@pytest.fixture
def codes(lint):
    def run(policy, files=(), *arguments):
        text = policy if isinstance(policy, str) else json.dumps(policy)
        _, shown = lint({"policy.yaml": text, **dict(files)}, "--format", "json", *arguments)
        return [each["code"] for each in json.loads(shown)]

    return run


@pytest.mark.parametrize(
    "command",
    [
        "pytest -q",
        "cd src && TZ=UTC python -m pytest",
        "cd src; pytest",
        "echo start; pytest",
        "set -e; ruff check; pytest",
        "set -eo pipefail\npytest | tail -5\n",
        "git ls-files | xargs ruff check",
        "pytest || exit 1",
        "pytest || exit",
        "pytest || { echo red; exit 2; }",
        "pytest; status=$?; echo done; exit $status",
        "ruff format .; pytest",
        "git diff | grep -q Signed",
        "! grep -rn FIXME src",
        'test -z "$(git status --porcelain)"',
        "uv run only-in-its-environment",
        ". ./activate && only-after-that",
        "PATH=/elsewhere only-there",
        "make && ./built",
        "$RUNNER",
        "python -c 'print(f\"{path}\")'",
        "echo ${file}",
        "true",
        "exit 1",
        ["pytest", "-k", "a | b"],
    ],
)
def test_an_honest_command_is_not_warned_about(command, codes):
    assert codes({"checks": {"c": {"run": command}}}) == []


@pytest.mark.parametrize(
    "command",
    [
        "pytest 2>&1 | tail -20",
        "pytest | grep -v warning",
        "pytest || :",
        "pytest || echo failed",
        "pytest; exit 0",
        "pytest &",
        "set -e; pytest | tail",
        "git ls-files | xargs ruff check; echo done",
        "pytest -k 'if false' || true",
        "ruff check\npytest\n",
        "ruff check || true && pytest",
        "sh -c 'pytest || true'",
        "python -m mypy . ; pytest",
        "grep -q x src/a.py || true",
        ["sh", "-c", "pytest | tail"],
    ],
)
def test_a_hidden_exit_status_is_found(command, codes):
    assert codes({"checks": {"c": {"run": command}}}) == ["hidden-status"]


def test_the_projects_own_tools_are_found(codes):
    files = {".venv/bin/mypy": "", ".venv/pyvenv.cfg": "", "web/node_modules/.bin/tsc": ""}
    assert codes("checks: {a: mypy, b: {run: tsc, cwd: web}}", files) == []


@pytest.mark.parametrize(
    "policy",
    [
        "extends: [python, node, go, rust, secrets, git-safety]",
        "protect: [tests, ./tests, /src/, 'src/**', '*.py', '**']",
        "protect: [conftest.py, src/setup.cfg, .npmrc]",
        "protect: [node_modules/]",
        "protect: {keys: {paths: ['*.pem'], except: public.pem, secret: true}}",
        "protect:\n  - later/  # lint: ignore regex-as-glob, unmatched-glob",
        "protect: {spec: {paths: tests/, except: tests/scratch/}}",
        "content: {prints: {adds: print, except: tests/}}",
    ],
)
def test_a_glob_with_a_purpose_is_not_warned_about(policy, codes):
    assert codes(policy, {"node_modules/a/index.js": "", "tests/scratch/a.py": ""}) == []


def test_an_error_cannot_be_ignored(codes):
    assert codes("protekt: [tests/]  # lint: ignore unknown-key") == ["unknown-key"]


def test_an_error_in_one_rule_hides_no_warning_in_another(codes):
    assert codes("protect: [lib/]\nchecks: {a: {rnu: x}}") == ["unmatched-glob", "unknown-key"]


def test_an_extended_file_is_linted_for_the_rules_still_in_force(codes):
    base = {"ci/base.yaml": "protect: [lib/]\nchecks: {a: gone, b: gone, c: gone}"}
    policy = "extends: ci/base.yaml\nprotect: [tests/]\nchecks: {a: pytest, b: off}"
    assert codes(policy, base) == ["unmatched-glob", "missing-program"]


def test_a_part_of_a_policy_is_linted_against_the_project_around_it(codes):
    assert codes("protect: src/", {"ci/base.yaml": "protect: tests/"}, "ci/base.yaml") == []


def test_the_users_own_policy_need_not_fit_a_project(codes):
    path = "../home/.claude/gate-policy.yaml"
    assert codes("protect: src/", {path: "protect: [migrations/]"}, path) == []


def test_only_the_projects_own_policy_has_its_wiring_linted(codes):
    files = {".claude/settings.json": "{}", "src/policy.yaml": "protect: a.py"}
    assert codes("protect: src/", files, "src/policy.yaml") == []
    assert codes("protect: src/", files, "./policy.yaml") == ["not-registered"]


DEFINITIONS = {
    "Makefile": "test:\n\tpytest\n",
    "src/Makefile": "test:\n\tpytest\n",
    "ci/run.sh": "pytest\n",
    "justfile": "import 'ci/recipes'\n",
    "ci/recipes": "test:\n  pytest\n",
    "mise.toml": "tasks.test = 'node --test'",
    "pyproject.toml": "tool.pdm.scripts.lint = 'ruff check'",
    "package.json": '{"scripts": {"test": "node --test"}}',
    "test/a.test.js": "",
}


@pytest.mark.parametrize(
    ("command", "guard"),
    [
        ("make test", "/Makefile"),
        ("make -C src test", "src/Makefile"),
        ("cd src && make test", "src/Makefile"),
        ("sh -e ci/run.sh", "ci/"),
        ("ci/run.sh", "ci/"),
        ("npm test", "package.json"),
        ("npm test", "test/"),
        ("just test", "ci/"),
        ("mise run test", "test/"),
        ("pdm run lint", "pyproject.toml"),
    ],
)
def test_a_checks_definition_is_warned_about_until_it_is_protected(command, guard, codes):
    policy = {"checks": {"c": command}}
    assert codes({**policy, "protect": "src/a.py"}, DEFINITIONS) == ["unprotected-check"]
    assert codes({**policy, "protect": guard}, DEFINITIONS) == []


def test_checks_run_side_by_side_so_their_timeouts_do_not_add_up(codes):
    check = {"run": "pytest", "timeout": 1780}
    assert codes({"checks": {"a": check, "b": check}}) == []


@pytest.mark.parametrize(
    ("event", "options"), [("Stop", {}), ("PreToolUse", {"events": [], "before": "git push"})]
)
def test_the_registered_timeout_is_the_one_that_counts(event, options, codes):
    hook = {"type": "command", "command": "gate hook", "onFailure": "block", "timeout": 319}
    local = {".claude/settings.local.json": json.dumps({"hooks": {event: [{"hooks": [hook]}]}})}
    assert codes({"checks": {"a": {"run": "pytest", **options}}}, local) == ["over-time"]


@pytest.mark.parametrize(
    ("rest", "found"),
    [
        ("", ["idle-trusted"]),
        ("protect: tests/", []),
        ("extends: python", []),
        ("protect: {spec: {paths: tests/, mode: lock}}", ["bad-value"]),
    ],
)
def test_a_trusted_revision_needs_protected_files(rest, found, codes):
    assert codes(f"checks: {{a: {{run: pytest, trusted: {{ref: main}}}}}}\n{rest}") == found


def test_held_out_tests_may_be_in_the_home_folder(codes):
    policy = "checks: {a: {run: pytest, trusted: {dir: ~/held-out}}}"
    assert codes(policy, {"../home/held-out/test_a.py": ""}) == []
