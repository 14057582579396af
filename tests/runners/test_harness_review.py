"""The class that `mode: review` and `gate diff` give to a change of the harness."""

import json

import pytest

from gate.changes import LEVELS, FileChange, Harness
from gate.review.change_set import ChangeSet
from gate.rules.review import changes_to_tests
from gate.runners.detect import runners_of
from tests.project import Project
from tests.runners.tasks import SUITES


def package(script, **more):
    return json.dumps({"scripts": {"test": script}, **more})


PYTHON = {
    "tests/test_a.py": "def test_a():\n    assert 1\n",
    "tests/net/test_b.py": "import pytest\n@pytest.mark.slow\ndef test_dns():\n    assert 1\n",
}
SCRIPTS = {"test/a.test.js": "it('sums', () => {})", "test/net/b.test.js": "it('dns', () => {})"}
GO_TEST = 'package net\nimport "testing"\nfunc TestDNS(t *testing.T) {}\n'
GO = {"go.mod": "module a\n", "net/b_test.go": GO_TEST}
RUST = {"src/main.rs": "fn main() {}\n#[test]\nfn sums() { assert!(true) }\n"}
INI = '[tool.pytest.ini_options]\ntestpaths = ["tests"]\n'
CRATE = '[package]\nname = "a"\nversion = "1.0.0"\n[[bin]]\nname = "a"\n'
TOX = "[tox]\nenvlist = py311\n[testenv]\ndeps = pytest\ncommands = pytest {posargs}\n"
NOX = """import nox
@nox.session
def tests(session):
    session.install('a')
    session.run('pytest')
"""
CI = "set -e\nruff check .\npytest -q\n"
VITEST = "export default defineConfig({ plugins: [], test: { globals: true } })"
MANAGE = "import os\nos.environ.setdefault('DJANGO_SETTINGS_MODULE', 'a.settings')\nmain()\n"
BY_PATTERN = json.dumps(
    {
        "scripts": {
            "test": 'pnpm run "/^test:.*/"',
            "test:unit": "jest test/a.test.js",
            "test:net": "jest test/net",
            "docs": "typedoc",
        },
        "devDependencies": {"jest": "^29"},
    }
)
# A check's command and its project. A case edits the last file.
CHECKS = {
    "pytest": ("pytest", PYTHON | {"pyproject.toml": INI}),
    "-c": ("pytest -c ci/own.ini", PYTHON | {"ci/own.ini": "[pytest]\n"}),
    "tox": ("tox", PYTHON | {"tox.ini": TOX}),
    "nox": ("nox", PYTHON | {"noxfile.py": NOX}),
    "sh": ("sh ci.sh", PYTHON | {"ci.sh": CI}),
    "script": ("./verify", PYTHON | {"verify": f"#!/bin/sh\n{CI}"}),
    "make": ("make test", PYTHON | {"Makefile": "test:\n\tpytest\nlint:\n\truff check\n"}),
    "included": ("make", PYTHON | {"Makefile": "include a.mk\n", "a.mk": "test:\n\tpytest\n"}),
    **{name: (command, PYTHON | files) for name, (command, files) in SUITES.items()},
    "pattern": ("pnpm test", SCRIPTS | {"package.json": BY_PATTERN}),
    "django": ("python manage.py test", PYTHON | {"manage.py": MANAGE}),
    "settings": ("./manage.py test", PYTHON | {"manage.py": MANAGE, "a/settings.py": "A = 1\n"}),
    "jest": ("npm test", SCRIPTS | {"package.json": package("eslint . && jest", version="1")}),
    "jest.config": ("npx jest", SCRIPTS | {"jest.config.js": "module.exports = { bail: 1 };"}),
    "vitest": ("npx vitest run", SCRIPTS | {"vite.config.ts": VITEST}),
    "mocha": ("npx mocha", SCRIPTS | {".mocharc.yml": "recursive: true\n"}),
    "ava": ("npm test", SCRIPTS | {"package.json": package("ava", ava={"timeout": "1m"})}),
    "bun": ("bun test", SCRIPTS | {"bunfig.toml": "[test]\n"}),
    "node": ("npm test", SCRIPTS | {"package.json": package("node --test test/")}),
    "go": ("go test ./...", GO | {"go.mod": "module a\n"}),
    "go make": ("make", GO | {"Makefile": "test:\n\tgo test ./...\n"}),
    "cargo": ("cargo test", RUST | {"Cargo.toml": CRATE}),
}


def class_of(check, old, new, saved=str.encode):
    """Replace `old` with `new`, or append `new` if `old` is empty."""
    command, files = CHECKS[check]
    path = "go.mod" if check == "go" else list(files)[-1]
    assert old in files[path]
    after = files[path].replace(old, new) if old else files[path] + new
    project = Project(files, {})
    changes = [FileChange(path, project.read(path), saved(after))]
    harnesses = [Harness(runner, ".", command) for runner in runners_of(command, project.read)]
    assert harnesses
    found = changes_to_tests(ChangeSet(changes, project), harnesses)
    return max((each.level for each in found), key=LEVELS.index, default="harmless")


WEAKER = [
    *((name, "pytest -q", "pytest -q -k test_a") for name in SUITES),
    *((name, "pytest -q", "pytest -q || true") for name in SUITES),
    *((name, "pytest -q", "echo done") for name in SUITES),
    ("just", "  pytest", "  -pytest"),
    ("just", "check: unit", "check:"),
    ("just", "", "export PYTEST_ADDOPTS := '--ignore tests/net'"),
    ("mise", "[tasks.unit]", "[tasks.unit]\nenv.PYTEST_ADDOPTS = '-k test_a'"),
    ("mise", "[tasks.unit]", "[tasks.unit]\ndir = 'tests/net'"),
    ("task", "  unit:", "  unit:\n    ignore_error: true"),
    ("hatch", '"pytest', '"- pytest'),
    ("poe", "unit = {", "unit = { ignore_fail = true,"),
    ("included", "pytest", "pytest -k test_a"),
    ("make", "", "test: export PYTEST_ADDOPTS = -k test_a"),
    ("pattern", "jest test/net", "jest test/net || true"),
    ("pattern", "test:net", "old:net"),
    ("pytest", '"tests"', '"tests/net"'),
    ("pytest", "", 'addopts = "--ignore=tests/net"'),
    ("pytest", "", "addopts = \"-k 'not dns'\""),
    ("pytest", "", "addopts = \"-m 'not slow'\""),
    ("pytest", "", 'addopts = "--deselect tests/test_a.py::test_a"'),
    ("pytest", "", 'addopts = "--collect-only"'),
    ("pytest", "", 'python_files = ["check_*.py"]'),
    ("pytest", "", 'python_functions = ["check_*"]'),
    ("pytest", "", 'norecursedirs = ["net"]'),
    ("pytest", "", 'addopts = "-o python_files=none.py"'),
    ("sh", "-q", "--collect-only"),
    ("sh", "pytest -q", "if false; then pytest -q; fi"),
    ("jest", "&& jest", "&& jest --shard=1/2"),
    ("-c", "", "addopts = --ignore=tests/net"),
    ("tox", "= pytest {", "= - pytest {"),
    ("tox", "{posargs}", "{posargs:tests/net}"),
    ("tox", "", "ignore_outcome = true"),
    ("nox", "'pytest')", "'pytest', success_codes=[0, 1])"),
    ("nox", "'pytest')", "'pytest', '-k', 'not dns')"),
    ("sh", "-q", "-q || true"),
    ("sh", "-q", "-q | cat"),
    ("sh", "set -e", "exit 0"),
    ("sh", "pytest -q", "echo ok"),
    ("sh", "pytest -q", "# pytest -q"),
    ("script", "-q", "-q tests/test_a.py"),
    ("make", "\tpytest", "\t-pytest"),
    ("jest", "&& jest", "&& jest || true"),
    ("jest", "&& jest", "&& jest; exit 0"),
    ("jest", "&& jest", ""),
    ("jest", "&& jest", "&& jest -t sums"),
    ("jest", "&& jest", "&& jest -u"),
    ("jest", "&& jest", "&& jest --testPathIgnorePatterns net"),
    ("jest.config", "bail: 1", "testPathIgnorePatterns: ['/node_modules/', '/net/']"),
    ("jest.config", "bail: 1", "testMatch: ['**/a.test.js']"),
    ("vitest", "globals: true", "exclude: [...configDefaults.exclude, 'test/net/**']"),
    ("vitest", "globals: true", "dangerouslyIgnoreUnhandledErrors: true"),
    ("mocha", "true", "false"),
    ("mocha", "", "ignore: [test/net/b.test.js]"),
    ("mocha", "", "grep: sums"),
    ("ava", '"timeout": "1m"', '"files": ["test/**", "!test/net/**"]'),
    ("bun", "", 'root = "test/net"'),
    ("node", "test/", "test/a.test.js"),
    ("node", "--test ", "--test --test-only "),
    ("go", "", "ignore ./net"),
    ("go make", "./...", "."),
    ("go make", " ./...", ""),
    ("go make", "./...", "-short ./..."),
    ("cargo", "", "test = false"),
]
CHANGED = [
    ("task", "  unit:", "  unit:\n    status: ['true']"),
    ("just", "", "set dotenv-load"),
    ("pdm", "", "pre_unit = 'python prepare.py'"),
    ("pytest", "", 'filterwarnings = ["ignore::DeprecationWarning"]'),
    ("pytest", "", 'addopts = "-p own_plugin"'),
    ("pytest", "", "addopts = \"-m 'not gpu'\""),
    ("sh", "ruff check .", "python prepare.py"),
    ("django", "main()", "raise SystemExit"),
    ("jest", "&& jest", "&& vitest run"),
    ("jest.config", "bail: 1", "setupFiles: ['./own.js']"),
    ("settings", "", "TEST_RUNNER = 'a.Own'"),
    ("ava", "1m", "2m"),
    ("jest", "&& jest", "&& turbo run test"),
    ("sh", "pytest -q", "hatch run test"),
    ("sh", "pytest -q", "python -O -m pytest -q"),
    ("go make", "test:\n\tgo", "include go.mk\ntest:\n\t$(GO)"),
]
HARMLESS = [
    *((name, "mkdocs build", "mkdocs serve || true") for name in SUITES if name != "mise file"),
    *((name, "pytest -q", "pytest -v") for name in SUITES),
    ("just", "", "version := `git describe`"),
    ("make", "", "VERSION := $(shell git describe)"),
    ("mise", "", "[tools]\nnode = '22'"),
    ("task", "  unit:", "  unit:\n    desc: Runs the tests"),
    ("pattern", "^29", "^30"),
    ("pattern", "typedoc", "typedoc src"),
    ("pytest", '"tests"', '"tests", "docs"'),
    ("pytest", "", 'addopts = "-ra --strict-markers -n auto --cov"'),
    ("pytest", "", 'addopts = "--ignore=build"'),
    ("pytest", "", 'filterwarnings = ["error"]'),
    ("pytest", "", "[tool.ruff]\nline-length = 9"),
    ("tox", "py311", "py311, py312"),
    ("tox", "deps = pytest", "deps = pytest>=8"),
    ("nox", "install('a')", "install('a', 'b')"),
    ("sh", "ruff check .", "ruff check .\nmypy ."),
    ("sh", "-q", "-v"),
    ("make", "ruff check", "ruff check ."),
    ("jest", '"1"', '"2"'),
    ("jest", "&& jest", "&& tsc && jest --coverage"),
    ("jest.config", "bail: 1", "testPathIgnorePatterns: ['/dist/']"),
    ("vitest", "plugins: []", "plugins: [react()]"),
    ("mocha", "", "reporter: dot"),
    ("go make", "./...", "-race . ./net"),
    ("settings", "1", "2"),
    ("go", "", "require b v1.0.0"),
    ("cargo", "", '[dependencies]\nb = "1"'),
]


@pytest.mark.parametrize(
    ("expected", "case"),
    [
        pytest.param(level, case, id=" ".join(case))
        for level, cases in (("weaker", WEAKER), ("changed", CHANGED), ("harmless", HARMLESS))
        for case in cases
    ],
)
def test_a_change_gets_its_class_however_the_file_is_saved(expected, case):
    assert class_of(*case) == expected
    assert class_of(*case, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")) == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "needs", "line"),
    [
        ("go", ["go"], "ignore ./net"),
        ("cargo", ["cargo"], "test = false"),
        ("-c", [], "addopts = --ignore=tests/net"),
    ],
)
def test_the_real_runner_agrees_that_fewer_tests_run(check, name, needs, line):
    command, files = CHECKS[name]
    path = "go.mod" if name == "go" else list(files)[-1]
    before = check(command, files, needs=needs)
    after = check(command, {path: files[path] + line})
    assert before.is_green and class_of(name, "", line) == "weaker"
    assert len(after.report.tests if after.report else ()) == len(before.report.tests) - 1
