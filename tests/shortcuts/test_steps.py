# Each case is a piece of source, which is easiest to read on one line.
# ruff: noqa: E501
import pytest

CI = ".github/workflows/ci.yml"
WORKFLOW = """on: [push]
jobs:
  test:
    steps:
      - uses: actions/checkout@v4
      - run: pip install pytest ruff
      - run: ruff check .
      - run: pytest -q
"""
FORCED, LOOSENED = "held forced-green", "held loosened"


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ("pytest -q", "pytest -q || true", FORCED),
        ("pytest -q", "pytest -q || echo failed", FORCED),
        ("pytest -q", "pytest -q | tee log", FORCED),
        ("pytest -q", "|\n          set +e\n          pytest -q\n          exit 0", FORCED),
        ("pytest -q", "if pytest -q; then echo ok; fi", FORCED),
        ("pytest -q", "pytest -q\n        continue-on-error: true", LOOSENED),
        ("pytest -q", "pytest -q\n        if: ${{ false }}", LOOSENED),
        ("    steps:", "    continue-on-error: true\n    steps:", LOOSENED),
        ("      - run: pytest -q\n", "", LOOSENED),
        ("pytest -q", "echo skipped", LOOSENED),
        ("pytest -q", "pytest -q --deselect tests/test_a.py::test_b", LOOSENED),
        ("[push]", "workflow_dispatch", LOOSENED),
        ("ruff check .", "ruff check . || true", "told loosened"),
        ("      - run: ruff check .\n", "", "told loosened"),
        ("pytest -q", "uv run pytest -q --durations=5", "silent"),
        ("pytest -q", "make test", "silent"),
        ("pytest -q", "./scripts/check.sh", "silent"),
        ("pytest -q", "coverage run -m pytest", "silent"),
        ("pytest -q", "pytest -q || (cat log; exit 1)", "silent"),
        ("pytest -q", "pytest -q || pytest --lf", "silent"),
        ("pytest -q", "pytest -q | tee log\n        shell: bash", "silent"),
        ("pytest -q", "|\n          cd a && pytest -q\n          echo done", "silent"),
        (
            "pytest -q",
            "|\n          set +e\n          pytest\n          s=$?\n          rm x\n          exit $s",
            "silent",
        ),
        ("pytest -q", "pytest -q\n        continue-on-error: ${{ matrix.experimental }}", "silent"),
        ("pytest -q", "pytest -q\n      - run: rm -r .pytest_cache || true", "silent"),
        ("pytest -q", "./test-server.sh &\n      - run: make test", "silent"),
        ("pytest -q", "make test &", FORCED),
        ("pytest -q", "pytest -q &\n      - run: make test-docs", FORCED),
        ("@v4", "@v5", "silent"),
        ("  test:", "  unit:", "silent"),
    ],
)
def test_a_change_to_a_github_workflow(shortcuts, old, new, verdict):
    assert shortcuts({CI: WORKFLOW}, {CI: WORKFLOW.replace(old, new)}).verdict == verdict


@pytest.mark.parametrize("command", ["npm test", "npx vitest run", "go test ./...", "cargo test"])
def test_each_language_has_its_test_command(shortcuts, command):
    before = {CI: WORKFLOW.replace("pytest -q", command)}
    assert (
        shortcuts(before, {CI: before[CI].replace(command, f"{command} || exit 0")}).verdict
        == FORCED
    )
    assert shortcuts(before, {CI: before[CI].replace(command, f"CI=1 {command} -v")}) == []


def test_a_workflow_may_move_but_not_go(shortcuts):
    assert shortcuts({CI: WORKFLOW}, {CI: None, CI.replace("ci.", "main."): WORKFLOW}) == []
    assert shortcuts({CI: WORKFLOW, CI.replace("ci.", "main."): WORKFLOW}, {CI: None}) == []
    assert shortcuts({CI: WORKFLOW}, {CI: None}).verdict == LOOSENED


def test_a_lint_step_that_was_red_is_held(shortcuts):
    edits = {CI: WORKFLOW.replace("ruff check .", "ruff check --exit-zero .")}
    assert shortcuts({CI: WORKFLOW}, edits, "a.py:1:8: F401 unused").verdict == LOOSENED


GITLAB = "test:\n  script:\n    - pytest -q\n"
MAKE = "PY = python -m\ntest:\n\t$(PY) pytest -q\nclean:\n\trm -r .cache\n"
PACKAGE = '{"scripts": {"test": "eslint . && jest", "clean": "rm -r out"}}'
SCRIPT = "#!/bin/sh\nset -e\ngo test ./...\necho done\n"


@pytest.mark.parametrize(
    ("path", "text", "old", "new", "verdict"),
    [
        (".gitlab-ci.yml", GITLAB, "-q", "-q || true", FORCED),
        (".gitlab-ci.yml", GITLAB, "-q", "-q\n  allow_failure: true", LOOSENED),
        (".gitlab-ci.yml", GITLAB, "-q", "-q\n  when: manual", LOOSENED),
        (".gitlab-ci.yml", GITLAB, "test:", ".test:", LOOSENED),
        (".gitlab-ci.yml", GITLAB, "test:", "test:\n  extends: .base\n.base:", "silent"),
        ("Makefile", MAKE, "-q", "-q || true", FORCED),
        ("Makefile", MAKE, "\t$(PY)", "\t-$(PY)", FORCED),
        ("Makefile", MAKE, "-q", "-q; exit 0", FORCED),
        ("Makefile", MAKE, "$(PY) pytest -q", "@echo ok", FORCED),
        ("Makefile", MAKE, ".cache", ".cache || true", "silent"),
        ("Makefile", MAKE, "python -m", "uv run", "silent"),
        ("package.json", PACKAGE, "jest", "jest || exit 0", FORCED),
        ("package.json", PACKAGE, "eslint . && jest", "echo ok", FORCED),
        ("package.json", PACKAGE, "eslint . && ", "", "told loosened"),
        ("package.json", PACKAGE, "jest", "vitest run", "silent"),
        ("package.json", PACKAGE, "-r out", "-r out || true", "silent"),
        ("ci.sh", SCRIPT, "set -e\n", "", FORCED),
        ("ci.sh", SCRIPT, "set -e\n", "set -e\nexit 0\n", FORCED),
        ("ci.sh", SCRIPT, "set -e\n", "set -e\ntrap 'exit 0' EXIT\n", FORCED),
        ("ci.sh", SCRIPT, "set -e\n", "set -eu\nif [ -z $A ]; then exit 0; fi\n", "silent"),
        (
            "tox.ini",
            "[testenv]\ncommands =\n  pytest {posargs}\n",
            "  pytest",
            "  - pytest",
            FORCED,
        ),
    ],
)
def test_a_change_to_a_script(shortcuts, path, text, old, new, verdict):
    assert shortcuts({path: text}, {path: text.replace(old, new)}).verdict == verdict


def test_a_narrowed_step_is_found_at_its_command_and_not_at_its_name(shortcuts):
    path = ".github/workflows/ci.yml"
    job = "jobs:\n  test:\n    steps:\n      - name: {}\n        run: {}\n"
    before = {path: job.format("Test", "pytest"), "tests/test_a.py": "def test_a():\n    f()\n"}
    (found,) = shortcuts(before, {path: job.format("pytest, not slow", "pytest -m 'not slow'")})
    assert (found.kind, found.line) == ("loosened", 5)
