import re
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.lint.linter import lint
from gate.policy.globs import covers, first_match
from gate.policy.load import load
from gate.policy.patterns import compile_globs
from gate.rules.coverage import is_due
from gate.setup.find_tests import MOST_PACKAGES, survey
from gate.setup.first_policy import as_asked, for_project

PYTEST = "def test_it():\n    assert True\n"
UNITTEST = "import unittest\nclass T(unittest.TestCase):\n    def test_it(self): pass\n"
NPM = {"scripts": {"test": "node --test"}}
RUN_PYTEST = "python -m pytest -q"

PROJECTS = {
    "pytest": ({"tests/test_a.py": PYTEST}, {".": RUN_PYTEST}, ["tests/"]),
    "beside the code": ({"pkg/a_test.py": PYTEST}, {".": RUN_PYTEST}, ["*_test.py"]),
    "classes under pytest": (
        {"test_a.py": UNITTEST, "requirements-dev.txt": "pytest"},
        {".": RUN_PYTEST},
        ["test_*.py"],
    ),
    "uv": (
        {"uv.lock": "", "tests/test_a.py": PYTEST},
        {".": f"uv run {RUN_PYTEST}"},
        ["tests/"],
    ),
    "uv with its environment": (
        {"uv.lock": "", ".venv/pyvenv.cfg": "", "tests/test_a.py": PYTEST},
        {".": RUN_PYTEST},
        ["tests/"],
    ),
    "django": (
        {"manage.py": "", "shop/tests.py": UNITTEST},
        {".": "python manage.py test"},
        ["tests.py"],
    ),
    "npm": ({"package.json": NPM, "src/a.test.ts": ""}, {".": "npm test"}, ["*.test.ts"]),
    "npm's placeholder": (
        {"package.json": {"scripts": {"test": 'echo "Error: no test specified" && exit 1'}}},
        {},
        [],
    ),
    "node alone": (
        {"package.json": "[", "test/a.js": "require('node:test')"},
        {".": "node --test"},
        ["test/"],
    ),
    "go": (
        {"go.mod": "", "a/a_test.go": "", "vendor/b/tests/b.go": ""},
        {".": "go test ./..."},
        ["*_test.go"],
    ),
    "recorded output beside the code": (
        {"package.json": NPM, "src/__snapshots__/a.snap": "", "src/testdata/a.json": ""},
        {".": "npm test"},
        ["__snapshots__/", "testdata/"],
    ),
    "cargo workspace": (
        {"Cargo.toml": "[workspace]", "a/Cargo.toml": "", "a/tests/it.rs": ""},
        {".": "cargo test --workspace"},
        ["tests/"],
    ),
    "monorepo": (
        {
            "pnpm-lock.yaml": "",
            "services/my api/pyproject.toml": "",
            "services/my api/tests/test_a.py": PYTEST,
            "[web]/package.json": NPM,
            "examples/demo/package.json": NPM,
            "scratch/package.json": NPM,
            ".gitignore": "scratch/",
        },
        {"services/my api": RUN_PYTEST, "[web]": "pnpm test"},
        ["tests/"],
    ),
    "npm workspaces": (
        {"package.json": {"scripts": {"test": "npm test --workspaces"}}, "a/package.json": NPM},
        {"a": "npm test"},
        [],
    ),
    "mocha": (
        {"package.json": {"devDependencies": {"mocha": "11"}}, "test/a.js": ""},
        {".": "npx mocha"},
        ["test/"],
    ),
    "ava": (
        {"package.json": {"scripts": {"test": "xo && ava"}}, "test.js": ""},
        {".": "npm test"},
        ["test.js"],
    ),
    "bun": ({"a.test.ts": "import 'bun:test'"}, {".": "bun test"}, ["*.test.ts"]),
    "a script that watches": (
        {"package.json": {"scripts": {"test": "jest --watch", "test:ci": "jest"}}, "a.test.js": ""},
        {".": "npm run test:ci"},
        ["*.test.js"],
    ),
    "nothing": ({"README.md": "", "spec/notes.md": ""}, {}, []),
}


def policy_for(machine, files):
    machine.write(files)
    machine.policy.write_text(for_project(survey(str(machine.root), machine.env), None))
    return load(str(machine.policy)).policy


@pytest.mark.parametrize(("files", "checks", "globs"), PROJECTS.values(), ids=PROJECTS)
def test_a_project_gets_a_policy_that_fits_and_lints_clean(machine, files, checks, globs):
    for name in ("uv", "npm", "pnpm", "npx", "bun", "node", "go", "cargo"):
        machine.program(name, "exit 1")
    policy = policy_for(machine, files)
    assert {check.cwd: check.run for check in policy.checks.values()} == checks
    rule = policy.protect["tests"]
    assert rule.mode == "review" and policy.shortcuts
    tests = [path for path in files if first_match(compile_globs(globs), path)]
    assert [path for path in files if covers(rule, path)] == tests
    assert {claim.check for claim in policy.claims.values()} == set(policy.checks)
    assert policy.extends == ["secrets", "git-safety"]
    assert lint(str(machine.policy), None, machine.env) == []


@pytest.mark.parametrize(
    "names",
    [
        ["test_a.py"],
        ["tests/test_a.py"],
        ["tests/__init__.py", "tests/test_a.py"],
        ["src/pkg/tests/a_test.py"],
        ["tests/unit/test_a.py", "tests/system/test_b.py"],
    ],
)
def test_the_unittest_command_finds_every_test(machine, names):
    [check] = policy_for(machine, dict.fromkeys(names, UNITTEST)).checks.values()
    assert "unittest" in check.run
    done = subprocess.run(
        check.run, shell=True, cwd=machine.root, env=machine.env, capture_output=True, text=True
    )
    assert done.returncode == 0
    assert sum(map(int, re.findall(r"Ran (\d+)", done.stderr))) == len(names)


@pytest.mark.parametrize(
    ("script", "test", "reported"),
    [
        ("tape test/a.test.js", "test/a.test.js", ["/package.json"]),
        ("mocha", "test/a.test.js", []),
        ("jest", "tests/test_a.py", ["/package.json"]),
        ("jest", "test/a.test.js", []),
    ],
)
def test_a_script_that_no_protected_test_implies_is_watched(machine, script, test, reported):
    policy = policy_for(machine, {"package.json": {"scripts": {"test": script}}, test: ""})
    rules = [rule for rule in policy.protect.values() if rule.mode == "report"]
    assert [glob.text for rule in rules for glob in rule.paths] == reported


def test_packages_past_the_limit_are_named_and_equal_names_kept_apart(machine):
    files = {f"p{index:02}/app/package.json": NPM for index in range(MOST_PACKAGES + 1)}
    assert len(policy_for(machine, files).checks) == MOST_PACKAGES
    assert f"left out: p{MOST_PACKAGES}/app." in survey(str(machine.root), machine.env).notes[0]


@settings(derandomize=True, max_examples=80, deadline=None, database=None)
@given(st.text("ab :#'\"\\*-[]{}&!|>\n\té😀", min_size=1).filter(str.strip))
def test_any_command_is_written_as_it_was_given(command):
    text = as_asked(command, ["*.snap"], 1.5).encode()
    [check] = load("policy.yaml", lambda _: text).policy.checks.values()
    assert (check.run, check.timeout) == (command, 1.5)


@pytest.mark.parametrize(
    ("files", "later"),
    [
        ({"tests/test_a.py": PYTEST}, "pkg/test_x.py pkg/x_test.py conftest.py a/__snapshots__/x"),
        ({"app.py": ""}, "tests/test_x.py test_x.py"),
        (
            {"package.json": NPM},
            "test/x.js src/x.test.mjs src/x.spec.tsx src/__tests__/x.js a/__snapshots__/x.snap",
        ),
        ({"go.mod": "", "a_test.go": ""}, "b/b_test.go b/testdata/x.golden"),
        ({"Cargo.toml": ""}, "tests/it.rs src/snapshots/x.snap"),
        ({"package.json": NPM, "test.js": ""}, "test.js lib/test.js"),
        ({"spec/a_spec.rb": "", "src/ATest.java": ""}, "spec/b_spec.rb src/BTest.java"),
    ],
)
def test_tests_and_snapshots_that_come_later_are_covered(machine, files, later):
    rule = policy_for(machine, files).protect["tests"]
    assert [path for path in later.split() if not covers(rule, path)] == []
    others = ("app.py", "src/x.js", "tsconfig.spec.json", "contest.py", "README.md")
    assert not any(covers(rule, path) for path in others)


PROSE = ["README.md", "NEWS.md", "LICENSE", "docs/guide.md"]


@pytest.mark.parametrize(
    ("files", "still_due"),
    [
        ({}, []),
        ({"pyproject.toml": 'readme = "README.md"'}, []),
        ({"tests/test_b.py": '# See README.md\nget("/docs"), get("https://a/README.md")'}, []),
        ({"tests/test_b.py": 'run(["less", "README.md"])'}, []),
        ({"tests/test_b.py": 'doctest.testfile("README.md")'}, ["README.md"]),
        ({"docs/__init__.py": ""}, ["docs/guide.md"]),
        ({"tests/test_b.py": 'open(ROOT / "README.md")'}, ["README.md"]),
        ({"tests/test_b.py": 'Path("docs").iterdir()'}, ["docs/guide.md"]),
        ({"tests/test_b.py": 'ROOT.rglob("*.md")'}, ["README.md", "NEWS.md", "docs/guide.md"]),
        ({"docs/test_examples.py": PYTEST}, ["docs/guide.md"]),
        ({"pytest.ini": "[pytest]\ntestpaths = tests docs"}, ["docs/guide.md"]),
        ({"pytest.ini": "[pytest]\naddopts = --doctest-glob=*.md"}, PROSE),
        ({"src/lib.rs": '#![doc = include_str!("../README.md")]'}, ["README.md"]),
        ({"package.json": {"scripts": {"pretest": "markdownlint ."}}}, PROSE),
    ],
)
def test_prose_makes_a_check_due_only_if_the_project_tests_it(machine, files, still_due):
    files = {"tests/test_a.py": PYTEST, **dict.fromkeys(PROSE, ""), **files}
    [check] = policy_for(machine, files).checks.values()
    assert [path for path in PROSE if is_due(check, [path])] == still_due
    assert all(is_due(check, [path]) for path in ("tests/input.md", "app/prompt.md", "app.py"))


def npm(name, *needs):
    return {"name": name, "dependencies": dict.fromkeys(needs, "*"), **NPM}


WORKSPACE = {
    "package.json": {"workspaces": ["packages/*"], "scripts": {"test": "npm test -ws"}},
    "packages/core/package.json": npm("@shop/core"),
    "packages/types/package.json": {"name": "@shop/types", "dependencies": {"@shop/core": "*"}},
    "packages/web/package.json": npm("web", "@shop/types"),
    "packages/cli/package.json": npm("cli"),
    "packages/cli/src/main.js": "require('../../web/index')",
    "packages/alone/package.json": npm("alone") | {"description": "no web or cli here"},
}
SERVICES = {
    "lib/pyproject.toml": '[project]\nname = "shop-lib"',
    "lib/src/money/__init__.py": "",
    "lib/tests/test_a.py": PYTEST,
    "api/pyproject.toml": '[project]\nname = "api"\ndependencies = ["shop_lib>=1"]',
    "api/tests/test_a.py": PYTEST,
    "jobs/requirements.txt": "",
    "jobs/test_a.py": f"from money import cents\n{PYTEST}",
    "web/package.json": npm("web"),
}
MODULES = {
    "a/go.mod": "module example.org/a\n",
    "b/go.mod": "module example.org/b\nrequire example.org/a v0.0.0\n",
    "a/a_test.go": "",
    "b/b_test.go": "",
}


@pytest.mark.parametrize(
    ("files", "due"),
    [
        (
            WORKSPACE,
            {
                "packages/core/x.js": "cli core web",
                "packages/types/x.js": "cli web",
                "packages/cli/x.js": "cli",
                "packages/alone/x.js": "alone",
                "common/x.js": "alone cli core web",
                "package.json": "alone cli core web",
                "README.md": "",
            },
        ),
        (SERVICES, {"lib/x.py": "api jobs lib", "api/x.py": "api", "web/x.js": "web"}),
        (MODULES, {"a/x.go": "a b", "b/x.go": "b"}),
    ],
)
def test_a_change_makes_its_package_and_the_dependents_due(machine, files, due):
    checks = policy_for(machine, files).checks
    found = {
        path: " ".join(
            n.removesuffix("-tests") for n in sorted(checks) if is_due(checks[n], [path])
        )
        for path in due
    }
    assert found == due


def test_the_root_keeps_its_check_if_only_that_runs_some_tests(machine):
    files = WORKSPACE | {"packages/types/a.test.js": ""}
    [root] = [check for check in policy_for(machine, files).checks.values() if check.cwd == "."]
    assert is_due(root, ["packages/types/x.js"]) and is_due(root, ["packages/core/x.js"])
    assert not is_due(root, ["packages/alone/x.js"])
