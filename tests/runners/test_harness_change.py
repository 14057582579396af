import subprocess
import sys

import pytest

from gate.changes import FileChange, Harness
from gate.review.harness.compare import harness_change
from gate.runners.table import is_test_file, may_steer
from tests.project import Project

PYPROJECT = '[project]\nversion = "1"\n\n[tool.pytest.ini_options]\ntestpaths = ["tests"]\n'
PYTHON = {"pyproject.toml": PYPROJECT, "tests/test_a.py": "def test_a(): assert 0\n"}
PACKAGE = """{"version": "1", "devDependencies": {"jest": "^29"}, "jest": {"bail": 1},
"scripts": {"test": "npm run unit", "unit": "jest", "lint": "eslint ."}}"""
VITE = "export default { plugins: [], test: { include: ['a'] }, build: { minify: true } }"
MANIFEST = '[package]\nversion = "1"\n[features]\ndefault = ["std"]\n'
FIXTURE = "import pytest\n@pytest.fixture\ndef number():\n    return 1\n"
CHECKS = {
    "pytest": ("python -m pytest -q", PYTHON),
    "unittest": (["python", "-m", "unittest"], PYTHON),
    "jest": ("npm test", {"package.json": PACKAGE, "jest.setup.js": "a()", "a.test.js": ""}),
    "vitest": ("npx vitest run", {"package.json": PACKAGE, "vite.config.ts": VITE}),
    "cargo": ("cargo test", {"Cargo.toml": MANIFEST, "tests/a.rs": "fn a() {}"}),
    "go": (
        "make test",
        {
            "Makefile": "test:\n\tgo test ./...\nlint:\n\tgo vet\n",
            "a/a_test.go": "package a\nfunc TestA(t *testing.T) {}",
        },
    ),
}


def change(runner, path, old, new, *, files=None, cwd=".", command=None, additions=False):
    """Replace `old` with `new` in a file, or append `new` if `old` is empty."""
    usual, trusted = CHECKS[runner]
    project = Project(files or trusted, {})
    before = project.before.get(path, "")
    assert old in before
    after = None if new is None else (before.replace(old, new) if old else before + new).encode()
    edit, harness = (
        FileChange(path, project.read(path), after),
        Harness(runner, cwd, command or usual),
    )
    found = harness_change(edit, project, harness, "additions" if additions else "locked")
    assert may_steer(path) or not found
    return found


@pytest.mark.parametrize(
    ("runner", "path", "old", "new", "clause"),
    [
        ("pytest", "pyproject.toml", "", 'addopts = "-k x"', "[tool.pytest.ini_options]"),
        ("pytest", "pyproject.toml", "", None, "[tool.pytest.ini_options]"),
        ("pytest", "pyproject.toml", "", "[", "no longer parses"),
        ("pytest", "pyproject.toml", "", '[project.entry-points.pytest11]\na = "a"', "pytest11"),
        ("pytest", "setup.cfg", "", "[options.entry_points]\npytest11 =\n  a = a", "pytest11"),
        ("pytest", "setup.py", "", "setup(entry_points={'pytest11': ['a = a']})", "pytest11"),
        ("pytest", "a.dist-info/entry_points.txt", "", "[pytest11]\na = a", "pytest11"),
        ("pytest", "pytest.ini", "", "", "[pytest]"),
        ("pytest", "conftest.py", "", FIXTURE, "adds code that pytest runs"),
        ("pytest", "pytest.py", "", "", "in place of pytest"),
        ("pytest", "_pytest/__init__.py", "", "", "in place of _pytest"),
        ("pytest", "src/sitecustomize.py", "", "", "sitecustomize"),
        ("unittest", "unittest/__main__.py", "", "", "in place of unittest"),
        ("jest", "package.json", "npm run unit", "true", '"test" script'),
        ("jest", "package.json", '"unit": "jest', '"unit": "jest -t x', '"unit" script'),
        ("jest", "package.json", '"lint"', '"pretest"', '"pretest" script'),
        ("jest", "package.json", '"lint"', '"postunit"', '"postunit" script'),
        ("jest", "package.json", '"bail": 1', '"testMatch": []', '"jest" key'),
        ("jest", "package.json", "^29", "file:./fake", "which program jest is"),
        ("jest", "jest.config.js", "", "module.exports = {}", "jest's configuration"),
        ("jest", "jest.setup.js", "a()", "b()", "before every test"),
        ("jest", ".npmrc", "", "script-shell = /bin/true", "script-shell"),
        ("vitest", "vite.config.ts", "['a']", "['b']", "vitest's configuration"),
        ("vitest", "vitest.config.mts", "", "export default {}", "vitest's configuration"),
        ("cargo", "Cargo.toml", "[features]", "autotests = false\n[features]", "autotests"),
        ("cargo", "Cargo.toml", "", '[[test]]\nname = "a"\nharness = false', "target a"),
        ("cargo", "Cargo.toml", "", '[[test]]\nname = "a"\npath = "b.rs"', "another file"),
        ("cargo", "Cargo.toml", '"std"', "", "features.default"),
        ("cargo", ".cargo/config.toml", "", '[target.x]\nrunner = "true"', "target.x.runner"),
        ("go", "Makefile", "./...", "./b", "`make test`"),
        ("go", "Makefile", "\tgo test", "\t-go test", "`make test`"),
        ("go", "a/go.mod", "", "module a", "another module"),
    ],
)
def test_a_change_that_steers_the_run_is_named(runner, path, old, new, clause):
    assert clause in change(runner, path, old, new)


@pytest.mark.parametrize(
    ("runner", "path", "old", "new"),
    [
        ("pytest", "pyproject.toml", '"1"', '"2"'),
        ("pytest", "pyproject.toml", '["tests"]', "[\n  'tests',  # all\n]"),
        ("pytest", "pyproject.toml", "\n", "\r\n"),
        ("pytest", "pyproject.toml", "", 'markers = ["slow"]\naddopts = "-q --tb=short"'),
        ("pytest", "pyproject.toml", "", "[tool.ruff]\nline-length = 9"),
        ("pytest", "tox.ini", "", "[tox]\nenvlist = py311"),
        ("pytest", "setup.cfg", "", "[flake8]\nignore = E1"),
        ("pytest", "examples/a/pytest.ini", "", "[pytest]\naddopts = -x"),
        ("pytest", "examples/conftest.py", "", FIXTURE),
        ("pytest", "conftest.py", "", "# puts the root on sys.path"),
        ("pytest", "src/calc/pytest.py", "", ""),
        ("pytest", "package.json", "", "{"),
        ("unittest", "pyproject.toml", "testpaths", "python_files"),
        ("unittest", "conftest.py", "", "import os"),
        ("jest", "package.json", '"1"', '"2"'),
        ("jest", "package.json", "^29", "^30"),
        ("jest", "package.json", "eslint .", "eslint src"),
        ("jest", "package.json", '"lint"', '"test:watch"'),
        ("jest", "package.json", '"bail": 1', '"bail": 1, "verbose": true'),
        ("jest", "jest.setup.js", "a()", "a(); // why"),
        ("jest", "examples/a/package.json", "", PACKAGE),
        ("jest", ".npmrc", "", "save-exact=true"),
        ("vitest", "vite.config.ts", "minify: true", "minify: false"),
        ("vitest", "package.json", "npm run unit", "true"),
        ("cargo", "Cargo.toml", '"1"', '"2"'),
        ("cargo", "Cargo.toml", '"std"', '"std", "fast"'),
        ("cargo", "Cargo.toml", "", '[[test]]\nname = "new"\nharness = false'),
        ("cargo", ".cargo/config.toml", "", '[build]\njobs = 2\nrustflags = ["-Dwarnings"]'),
        ("go", "Makefile", "go vet", "go vet ./..."),
        ("go", "tools/go.mod", "", "module tools"),
    ],
)
def test_the_rest_stays_editable(runner, path, old, new):
    assert change(runner, path, old, new) == ""


def test_under_additions_conftest_takes_fixtures_but_no_hooks():
    assert change("pytest", "conftest.py", "", FIXTURE, additions=True) == ""
    hook = "def pytest_collection_modifyitems(items): items.clear()"
    assert "the hook" in change("pytest", "conftest.py", "", hook, additions=True)


@pytest.mark.parametrize(
    ("cwd", "command"), [("api", "pytest"), (".", "cd api && pytest"), (".", "pytest api/tests")]
)
def test_only_the_check_s_own_package_counts(cwd, command):
    files = {f"{top}{path}": text for top in ("", "api/", "web/") for path, text in PYTHON.items()}
    check = {"files": files, "cwd": cwd, "command": command}
    assert change("pytest", "api/pyproject.toml", '"tests"', '"x"', **check)
    assert change("pytest", "api/conftest.py", "", FIXTURE, **check)
    for path in ("web/pyproject.toml", "pyproject.toml"):
        assert change("pytest", path, '"tests"', '"x"', **check) == ""
    assert change("pytest", "web/conftest.py", "", FIXTURE, **check) == ""


def test_a_workspace_s_script_counts_when_the_check_runs_it():
    files = {"package.json": '{"workspaces": ["a"]}', "a/package.json": PACKAGE}
    edit = ("jest", "a/package.json", "npm run unit", "true")
    assert change(*edit, files=files, command="npm test --workspaces")
    assert change(*edit, files=files, command="npm --prefix a test")
    assert change(*edit, files=files, command="npm test") == ""


def test_the_shell_script_that_starts_the_tests_counts():
    check = {"files": {"bin/test.sh": "pytest\n"}, "command": "sh bin/test.sh"}
    assert change("pytest", "bin/test.sh", "pytest", "pytest || true", **check)
    assert change("pytest", "bin/test.sh", "", "# all of them\n", **check) == ""


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("pytest.ini", "[pytest]\npython_files = none.py"),
        ("tox.ini", "[pytest]\npython_files = none.py"),
        ("setup.cfg", "[tool:pytest]\npython_files = none.py"),
        ("other/pytest.ini", "[pytest]\npython_files = none.py"),
        ("pytest.py", ""),
        ("argparse.py", "raise SystemExit"),
        ("tools/pytest.py", ""),
    ],
)
def test_it_agrees_with_pytest_on_which_new_files_count(tmp_path, path, content):
    for name, text in {**PYTHON, path: content}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    run = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True)
    assert bool(change("pytest", path, "", content)) == (b"1 failed" not in run.stdout)


@pytest.mark.parametrize(
    ("runner", "test", "other"),
    [
        ("pytest", "a/b_test.py", "tests/helpers.py"),
        ("unittest", "app/tests.py", "a/b_test.py"),
        ("node", "test/a.mjs", "src/a.spec.js"),
        ("jest", "src/__tests__/a.tsx", "src/contest.js"),
        ("vitest", "src/a.spec.ts", "test/a.ts"),
        ("go", "a_test.go", "testdata/a_test.go"),
        ("cargo", "tests/a.rs", "src/lib.rs"),
    ],
)
def test_each_runner_has_its_own_names_for_tests(runner, test, other):
    assert (is_test_file(test, runner), is_test_file(other, runner)) == (True, False)


def test_ordinary_files_cannot_steer():
    assert not any(map(may_steer, ["src/calc.py", "a/__init__.py", "config.toml", "README.md"]))
