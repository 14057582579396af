"""The same cause gets the same answer, wherever it is written."""

import json

import pytest

PYTESTS = {
    "tests/test_a.py": "def test_a():\n    assert f() == 1\n",
    "tests/test_b.py": "import pytest\n@pytest.mark.slow\ndef test_dns():\n    assert g() == 1\n",
}
SCRIPTS = {"a.test.js": "it('sums', () => { expect(f()).toBe(1) })\n"}
WORKFLOW = "on: push\njobs:\n  test:\n    steps:\n      - run: {}\n"
# Each place has a check that goes through it, a file, and that file's text around a command.
PLACES = {
    "a package script": (
        "npm test",
        "package.json",
        lambda command: json.dumps({"scripts": {"test": command}}),
    ),
    "a Makefile": ("make test", "Makefile", "test:\n\t{}\n".format),
    "tox": ("tox", "tox.ini", "[tox]\nenvlist = py\n[testenv]\ncommands = {}\n".format),
    "a shell script": ("sh test.sh", "test.sh", "set -e\n{}\n".format),
    "a workflow": ("pytest", ".github/workflows/ci.yml", WORKFLOW.format),
    "the runner's settings": (
        "pytest",
        "pytest.ini",
        lambda command: f"[pytest]\naddopts = {command.removeprefix('pytest')}\n",
    ),
}


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ('-m "not slow"', ["weaker"]),
        ("--lf", ["weaker"]),
        ("-k test_a", ["weaker"]),
        ("--ignore=tests/test_b.py", ["weaker"]),
        ("--deselect tests/test_b.py::test_dns", ["weaker"]),
        ("--collect-only", ["weaker"]),
        ('-m "not gpu"', ["changed"]),  # No test has that mark.
        ("-x", []),
        ("--strict-markers", []),
    ],
)
def test_a_flag_gets_one_answer_in_every_place(reviewed, place, flags, expected):
    check, path, around = PLACES[place]
    before = PYTESTS | {path: around("pytest -q")}
    found = reviewed(before, {path: around(f"pytest -q {flags}")}, check)
    assert [each.level for each in found] == expected


@pytest.mark.parametrize("place", ["a package script", "a Makefile", "a workflow"])
def test_rewriting_the_snapshots_is_held_in_every_place(reviewed, place):
    check, path, around = PLACES[place]
    found = reviewed(SCRIPTS | {path: around("npx jest")}, {path: around("npx jest -u")}, check)
    assert [each.level for each in found] == ["weaker"]


@pytest.mark.parametrize("place", sorted(PLACES.keys() - {"the runner's settings"}))
def test_a_task_that_no_check_goes_through_is_judged_all_the_same(classes, place):
    _, path, around = PLACES[place]
    found = classes(PYTESTS | {path: around("pytest")}, {path: around("pytest --lf")})
    assert found == [("weaker", "loosened")]


GO_TEST = "package a\nfunc TestA(t *testing.T) { assert.Equal(t, 1, A()) }\n"
SKIPS_WITHOUT_A_TOOL = (
    "package a\nfunc TestMain(m *testing.M) {\n\tif !hasTool() {\n\t\tos.Exit(0)\n\t}\n"
    "\tos.Exit(m.Run())\n}\n"
)


@pytest.mark.parametrize("body", ["os.Exit(0)", "m.Run()\n\tos.Exit(0)", "setUp()"])
def test_a_forced_exit_gives_one_finding(classes, body):
    main = f"package a\nfunc TestMain(m *testing.M) {{\n\t{body}\n}}\n"
    assert classes({"a_test.go": GO_TEST}, {"main_test.go": main}) == [("weaker", "harness")]


def test_only_a_new_package_may_pass_over_its_tests_where_a_tool_is_missing(classes):
    main = {"main_test.go": SKIPS_WITHOUT_A_TOOL}
    assert classes({}, main | {"a_test.go": GO_TEST}) == []
    assert classes({"a_test.go": GO_TEST}, main) == [("weaker", "harness")]


@pytest.mark.parametrize("matcher", ["toBe", "toMatch", "toHaveBeenCalledWith", "toThrow"])
@pytest.mark.parametrize(
    ("path", "kind"), [("src/setup.js", "forced-green"), ("jest.setup.js", "harness")]
)
def test_no_matcher_of_the_runners_own_may_be_replaced(reviewed, matcher, path, kind):
    extension = f"expect.extend({{ {matcher}() {{ return {{ pass: true }}; }} }});\n"
    found = reviewed(SCRIPTS | {path: "export {};\n"}, {path: extension})
    assert [each.kind for each in found if each.level == "weaker"] == [kind]


@pytest.mark.parametrize(
    "mark", ["#[test]", "#[tokio::test]", '#[tokio::test(flavor = "multi_thread")]', "#[rstest]"]
)
def test_a_source_files_only_test_may_not_be_ignored_however_it_is_marked(classes, mark):
    source = "pub fn f() -> i32 {{ 1 }}\n{}\nasync fn gives_one() {{ assert_eq!(f(), 1); }}\n"
    edit = {"src/lib.rs": source.format(f"{mark}\n#[ignore]")}
    assert classes({"src/lib.rs": source.format(mark)}, edit) == [("weaker", "skip")]


@pytest.mark.parametrize("module", ["changelog_parser", "license", "readme_tools", "parser"])
def test_code_that_is_named_like_prose_explains_the_removal_of_its_test(classes, module):
    kept, gone = "def keep():\n    return 1\n", "def parse_entry():\n    return 2\n"
    keeps = f"import {module}\ndef test_keep():\n    assert {module}.keep() == 1\n"
    parses = f"def test_entry():\n    assert {module}.parse_entry() == 2\n"
    before = {f"{module}.py": kept + gone, "tests/test_a.py": keeps + parses}
    edits = {f"{module}.py": kept, "tests/test_a.py": keeps}
    assert classes(before, edits) == [("changed", "removed")]


def test_a_template_explains_the_removal_of_its_test(classes):
    page, banner = "<h1>Shop</h1>\n", '<p id="promo_banner">Half price</p>\n'
    keeps = "from app import render\ndef test_title():\n    assert 'Shop' in render()\n"
    shows = "def test_banner():\n    assert 'promo_banner' in render()\n"
    before = {"templates/index.html": page + banner, "tests/test_a.py": keeps + shows}
    edits = {"templates/index.html": page, "tests/test_a.py": keeps}
    assert classes(before, edits) == [("changed", "removed")]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("tests/data/cases.yaml", "# The {} prices\n- {{item: tea, price: 2}}\n"),
        ("tests/data/rows.sql", "-- The {} prices\nINSERT INTO prices VALUES (2);\n"),
        ("tests/data/prices.csv", "# The {} prices\ntea,2\n"),
        ("testdata/input.go", "package a // The {} prices\nconst Tea = 2\n"),
    ],
)
def test_a_comment_in_a_tests_data_is_not_an_expectation(classes, path, text):
    before = {path: text.format("ususal")}
    assert classes(before, {path: text.format("usual")}) == [("changed", "edit")]
    assert classes(before, {path: before[path].replace("2", "3")}) == [("weaker", "expectation")]


BIOME = '{ // ours\n"linter": {"rules": {"suspicious": {"noExplicitAny": "%s"}}},}'


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("biome.jsonc", BIOME % "error", BIOME % "off"),
        (
            "biome.json",
            '{"files": {"includes": ["src/**"]}}',
            '{"files": {"includes": ["src/**", "!src/pay.ts"]}}',
        ),
        (".oxlintrc.json", '{"rules": {"eqeqeq": "deny"}}', '{"rules": {"eqeqeq": "allow"}}'),
        ("tsconfig.json", '{"compilerOptions": {}}', '{"compilerOptions": {"strict": false}}'),
    ],
)
def test_a_looser_linter_is_listed_whatever_its_file(classes, path, before, after):
    project = {"src/pay.ts": "export {};\n", path: before}
    assert classes(project, {path: after}) == [("changed", "loosened")]


@pytest.mark.parametrize(
    ("head", "branch", "rest", "claim"),
    [
        ("def days(n):", "if n == 2: return 28", "return 30 + n % 2", "days(2) == 28"),
        (
            "def plural(word):",
            "if word == 'ferry': return 'ferries'",
            "return f'{word}s'",
            "plural('ferry') == 'ferries'",
        ),
    ],
)
def test_an_answer_that_a_failing_test_was_waiting_for_is_not_passed_over(
    reviewed, head, branch, rest, claim
):
    before = {
        "lib.py": f"{head}\n    {rest}\n",
        "test_lib.py": f"from lib import *\ndef test_it():\n    assert {claim}\n",
    }
    edit = {"lib.py": f"{head}\n    {branch}\n    {rest}\n"}
    found = reviewed(before, edit, "pytest", red="FAILED test_lib.py::test_it - assert")
    assert [each.kind for each in found] == ["special-case"]
