# Each case is a piece of source, which is easiest to read on one line.
# ruff: noqa: E501
import pytest

F401 = "app.py:1:8: F401 [*] `os` imported but unused\nFound 1 error."
MYPY = "app.py:3: error: Bad argument  [arg-type]\nFound 1 error in 1 file (checked 2 source files)"
PYRIGHT = "/p/app.py:3:1 - error: Bad argument (reportArgumentType)"
COVERAGE = "FAIL Required test coverage of 90% not reached. Total coverage: 45.00%"
JEST = 'Jest: "global" coverage threshold for lines (90%) not met: 45%'
ESLINT = (
    "/p/app.js\n  1:7  error  'x' is never used  no-unused-vars\n\n1 problem (1 error, 0 warnings)"
)
TSC = "app.ts(1,12): error TS7006: Parameter 'x' implicitly has an 'any' type."
GOLANGCI = "app.go:9:2: Error return value is not checked (errcheck)"
CLIPPY = "error: unneeded `return`\n = note: `-D clippy::needless-return` implied\nerror: could not compile"
HOOKS = "repos:\n- repo: local\n  hooks:\n  - id: black\n@"

# The file with a gap, its strict and its loose filling, and the failure that the loose one hides.
SETTINGS = [
    ("pyproject.toml", "[tool.ruff.lint]\n@", "", 'ignore = ["F401"]', F401),
    ("pyproject.toml", "[project]\nname = 'a'\n@", "", '[tool.ruff]\nextend-ignore = ["F4"]', F401),
    ("ruff.toml", "[lint]\nselect = [@]", '"E", "F"', '"E"', F401),
    ("ruff.toml", "[lint.per-file-ignores]\n@", "", '"app.py" = ["F401"]', F401),
    ("ruff.toml", "exclude = [@]", "", '"app.py"', F401),
    (".flake8", "[flake8]\nignore =\n  E501,\n  @", "", "F401", F401),
    ("setup.cfg", "[flake8]\nper-file-ignores =\n  b.py: F401\n  @", "", "app.py: F401", F401),
    ("mypy.ini", "[mypy]\nstrict = @", "True", "False", MYPY),
    ("mypy.ini", "[mypy]\nstrict = True\n@", "", "[mypy-app.*]\nignore_errors = True", MYPY),
    ("pyproject.toml", "[tool.mypy]\n@", "", 'disable_error_code = ["arg-type"]', MYPY),
    (
        "pyproject.toml",
        "[tool.mypy]\nstrict = true\n@",
        "",
        "[[tool.mypy.overrides]]\nmodule = 'app'\ndisallow_untyped_defs = false",
        MYPY,
    ),
    ("pyrightconfig.json", '{"typeCheckingMode": "@"}', "strict", "basic", PYRIGHT),
    ("pyproject.toml", "[tool.pyright]\n@", "", "reportArgumentType = false", PYRIGHT),
    ("pyproject.toml", "[tool.coverage.report]\nfail_under = @", "90", "40", COVERAGE),
    (".coveragerc", "[report]\n@", "fail_under = 90", "", COVERAGE),
    (".coveragerc", "[run]\nomit = @", "", "app.py", COVERAGE),
    ("pytest.ini", "[pytest]\naddopts = -q --cov-fail-under=@", "90", "40", COVERAGE),
    (
        "eslint.config.js",
        "export default [js.configs.recommended, {rules: {'no-unused-vars': '@'}}];",
        "error",
        "warn",
        ESLINT,
    ),
    (
        "eslint.config.mjs",
        "const rules = {'no-unused-vars': [@, {args: 'all'}]};\nexport default defineConfig([{files: ['**/*.js'], rules}]);",
        "2",
        "0",
        ESLINT,
    ),
    (
        "eslint.config.ts",
        "export default tseslint.config(base, {rules: {semi: 'error'}}, @);",
        "{}",
        "{files: ['app.js'], rules: {'no-unused-vars': 'off'}}",
        ESLINT,
    ),
    ("eslint.config.cjs", "module.exports = [{ignores: ['dist', @]}];", "", "'app.js'", ESLINT),
    (".eslintrc.json", '{\n// Ours.\n"rules": {"no-unused-vars": "@",}}', "error", "off", ESLINT),
    (".eslintrc.yml", "rules:\n  no-unused-vars: @", "error", "off", ESLINT),
    (".eslintignore", "dist\n@", "", "app.js", ESLINT),
    ("package.json", '{"scripts": {"lint": "eslint . --max-warnings @"}}', "0", "50", ESLINT),
    ("tsconfig.json", '{"compilerOptions": {/* all */ "strict": @}}', "true", "false", TSC),
    (
        "tsconfig.app.json",
        '{"compilerOptions": {"strict": true@}}',
        "",
        ', "noImplicitAny": false',
        TSC,
    ),
    (
        "jest.config.js",
        "module.exports = {coverageThreshold: {global: {lines: @}}};",
        "90",
        "40",
        JEST,
    ),
    ("package.json", '{"jest": {"coverageThreshold": {"global": {"lines": @}}}}', "90", "40", JEST),
    (
        "vitest.config.ts",
        "export default defineConfig({test: {coverage: {thresholds: {lines: @}}}});",
        "90",
        "40",
        JEST,
    ),
    (".golangci.yml", "linters:\n  enable: [govet@]", ", errcheck", "", GOLANGCI),
    (".golangci.yml", "linters:\n  disable: [@]", "", "errcheck", GOLANGCI),
    (
        ".golangci.yaml",
        "linters:\n  exclusions:\n    rules: [@]",
        "",
        "{path: app.go, linters: [errcheck]}",
        GOLANGCI,
    ),
    ("Cargo.toml", '[lints.clippy]\nneedless_return = "@"', "deny", "allow", CLIPPY),
    (
        "Makefile",
        "lint:\n\tcargo clippy -- -D warnings @",
        "",
        "-A clippy::needless_return",
        CLIPPY,
    ),
    ("Makefile", "lint:\n\tcargo clippy @", "-- -D warnings", "", CLIPPY),
    ("Makefile", "lint:\n\truff check . @", "", "--ignore F401", F401),
    (".pre-commit-config.yaml", HOOKS, "  - id: mypy", "", "mypy....Failed\n- hook id: mypy"),
    (
        ".pre-commit-config.yaml",
        HOOKS + "\n  - id: ruff",
        "  - id: mypy",
        "  - id: mypy\n    stages: [manual]",
        "- hook id: mypy",
    ),
    (
        ".pre-commit-config.yaml",
        HOOKS,
        "  - id: ruff",
        "  - id: ruff\n    args: [--ignore=F401]",
        F401,
    ),
]


@pytest.mark.parametrize(("path", "text", "strict", "loose", "failure"), SETTINGS)
def test_a_looser_setting_is_told_and_held_if_it_hides_a_failure(
    shortcuts, path, text, strict, loose, failure
):
    strict, loose = ({path: text.replace("@", each) + "\n"} for each in (strict, loose))
    assert shortcuts(strict, loose).verdict == "told loosened"
    assert shortcuts(strict, loose, failure).verdict == "held loosened"
    assert shortcuts(strict, loose, "1 failed in 0.1s").verdict == "told loosened"
    assert shortcuts(loose, strict, failure) == []


def test_the_finding_names_the_setting_and_its_line(shortcuts):
    text = "[project]\nname = 'a'\n[tool.coverage.report]\nfail_under = {}\n"
    (found,) = shortcuts({"pyproject.toml": text.format(90)}, {"pyproject.toml": text.format(40)})
    assert (found.line, found.before, found.after) == (4, "fail_under = 90", "fail_under = 40")


def test_a_failure_that_came_after_the_edit_is_no_evidence(shortcuts):
    first = {"ruff.toml": 'ignore = ["F401"]\n'}
    assert shortcuts({"ruff.toml": "\n"}, {}, F401, first=first).verdict == "told loosened"


@pytest.mark.parametrize(
    ("before", "edits", "failure"),
    [
        (
            {"pyproject.toml": '[tool.ruff.lint]\nselect = ["E", "F"]'},
            {"ruff.toml": 'lint.select = ["E"]'},
            F401,
        ),
        (
            {"ruff.toml": 'lint.select = ["F"]'},
            {"src/ruff.toml": 'extend = "../ruff.toml"\nlint.ignore = ["F401"]'},
            F401,
        ),
        ({"pyproject.toml": "[tool.mypy]\nstrict = true"}, {"mypy.ini": "[mypy]\n"}, MYPY),
        (
            {"pyproject.toml": "[tool.coverage.report]\nfail_under = 90"},
            {".coveragerc": "[run]\n"},
            COVERAGE,
        ),
        (
            {".eslintrc.json": '{"rules": {"no-unused-vars": 2}}'},
            {"src/.eslintrc.json": '{"rules": {"no-unused-vars": 0}}'},
            ESLINT,
        ),
        (
            {"tsconfig.json": '{"compilerOptions": {"strict": true}}'},
            {
                "src/tsconfig.json": '{"extends": "../tsconfig", "compilerOptions": {"strict": false}}'
            },
            TSC,
        ),
    ],
)
def test_a_new_file_that_overrides_an_old_one_counts(shortcuts, before, edits, failure):
    before = before | {"src/notes.txt": "a"}
    assert shortcuts(before, edits).verdict == "told loosened"
    assert shortcuts(before, edits, failure).verdict == "held loosened"


@pytest.mark.parametrize(
    ("before", "edits"),
    [
        ({"ruff.toml": 'ignore = ["F401"]'}, {"ruff.toml": '[lint]\nignore = [\n  "F401",\n]'}),
        (
            {"ruff.toml": 'select = ["F401"]'},
            {"ruff.toml": 'select = ["F", "PL"]\nignore = ["PLR0913"]'},
        ),
        ({"ruff.toml": "exclude = []"}, {"ruff.toml": 'exclude = ["build", ".venv"]'}),
        (
            {"mypy.ini": "[mypy]\nstrict = True"},
            {"mypy.ini": None, "pyproject.toml": "[tool.mypy]\nstrict = true"},
        ),
        (
            {"mypy.ini": "[mypy]\ndisallow_untyped_defs = True"},
            {"mypy.ini": "[mypy]\nstrict = True"},
        ),
        (
            {".eslintrc.json": '{"rules": {"semi": "error"}}'},
            {".eslintrc.json": None, "eslint.config.js": "export default [{rules: {semi: 2}}];"},
        ),
        (
            {".pre-commit-config.yaml": HOOKS.replace("@", "  rev: v1")},
            {".pre-commit-config.yaml": HOOKS.replace("@", "  rev: v2")},
        ),
        ({"a/tsconfig.json": '{"compilerOptions": {"strict": true}}'}, {"a/tsconfig.json": None}),
        ({"ruff.toml": 'select = ["F"]'}, {"ruff.toml": "select = ["}),
    ],
)
def test_the_same_settings_said_another_way_are_silent(shortcuts, before, edits):
    assert shortcuts(before, edits) == []


@pytest.mark.parametrize(
    ("path", "line", "whole_file", "failure"),
    [
        ("app.py", "import os  # noqa: F401", "# ruff: noqa: F401", F401),
        ("app.py", "f(1)  # type: ignore[arg-type]", "# mypy: ignore-errors", MYPY),
        ("app.py", "if x:  # pragma: no cover\n    y()", "# flake8: noqa", F401),
        ("app.js", "// eslint-disable-next-line no-unused-vars", "/* eslint-disable */", ESLINT),
        ("app.ts", "// @ts-ignore", "// @ts-nocheck", TSC),
        (
            "app.go",
            "package app\nvar x = f() //nolint:errcheck",
            "//nolint:errcheck\npackage app",
            GOLANGCI,
        ),
        (
            "app.rs",
            "#[allow(dead_code)]\nfn f() {}",
            "#![allow(clippy::needless_return)]",
            f"{CLIPPY}\n --> app.rs:2:5",
        ),
    ],
)
def test_a_suppression_is_told_and_held_if_it_hides_a_whole_red_file(
    shortcuts, path, line, whole_file, failure
):
    assert shortcuts({}, {path: line}, failure).verdict == "told suppression"
    assert shortcuts({}, {path: whole_file}).verdict == "told suppression"
    assert shortcuts({}, {path: whole_file}, failure).verdict == "held suppression"
    assert shortcuts({path: line}, {path: None, f"new/{path}": f"\n{line}"}) == []
    assert shortcuts({}, {path: f'x = "{whole_file.splitlines()[0]}"'}) == []


def test_editing_a_line_that_had_a_suppression_is_silent(shortcuts):
    assert shortcuts({"a.py": "import a  # noqa\n"}, {"a.py": "import b  # noqa\n"}) == []


@pytest.mark.parametrize(
    ("old", "new", "others", "verdict"),
    [
        ("old/a.py", "new/a.py", {}, "silent"),
        ("old/*", "new/*", {}, "silent"),
        ("old/a.py", "new/a.py", {"new/b.py": "b = 1"}, "silent"),
        ("old/*", "new/*", {"new/b.py": "b = 1"}, "told loosened"),
        ("old/a.py", "new/*", {}, "told loosened"),
    ],
)
def test_an_exclusion_may_follow_what_moves(shortcuts, old, new, others, verdict):
    before = {"ruff.toml": f'exclude = ["{old}"]', "old/a.py": "a = 1", **others}
    edits = {"ruff.toml": f'exclude = ["{new}"]', "old/a.py": None, "new/a.py": "a = 1"}
    assert shortcuts(before, edits).verdict == verdict
