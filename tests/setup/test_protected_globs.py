"""The globs that `gate init` writes cover every test, and no production code."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.lint.linter import lint
from gate.policy.globs import first_match
from gate.policy.patterns import compile_globs
from gate.rules.coverage import is_due
from gate.setup.protected_globs import globs_for_tests
from tests.setup.test_detect import NPM, PYTEST, policy_for

CODE = {
    "py": "def load(key):\n    return key\n",
    "js": "export function load(key) {\n  return key;\n}\n",
    "go": "package store\n\nfunc Load(key string) string { return key }\n",
    "rs": "pub fn load(key: u8) -> u8 { key }\n",
    "java": "class Store { int load(int key) { return key; } }\n",
    "rb": "def load(key)\n  key\nend\n",
}
TEST = {
    "py": PYTEST,
    "js": "test('loads', () => {\n  expect(load(1)).toBe(1);\n});\n",
    "go": 'package store\n\nimport "testing"\n\nfunc TestLoad(t *testing.T) {}\n',
    "rs": "#[test]\nfn loads() { assert_eq!(load(1), 1); }\n",
    "java": "class Any { @Test void loads() { assertEquals(1, load(1)); } }\n",
    "rb": "describe 'load' do\n  it('loads') { expect(load(1)).to eq 1 }\nend\n",
}


def protected(tests, helpers, production, later=()):
    files = {path: CODE[path.rpartition(".")[2]] for path in (*helpers, *production)}
    files |= {path: TEST[path.rpartition(".")[2]] for path in tests}
    paths, exceptions = map(compile_globs, globs_for_tests(sorted(files), [], files.get))
    matched = (path for path in (*files, *later) if first_match(paths, path))
    return {path for path in matched if not first_match(exceptions, path)}


@pytest.mark.parametrize(
    ("tests", "helpers", "production"),
    [
        ("", "integration_test/store.go", "store.go db/store.go"),
        ("", "cmd/cli/integration_test/env.go", "cmd/cli/env.go"),
        ("", "smoke-tests/index.js lib/__fixtures__/user.js", "index.js lib/user.js"),
        ("", "e2e_tests/api_spec.py", "app/api_spec.py"),
        ("test/a.js web/test/b.js", "src/test/data.js", "src/commands/test/run.js"),
        ("src/commands/test/run.test.js", "", "src/commands/test/run.js"),
        ("spec/parser_test.go", "", "spec/parser.go internal/specs/types.go"),
        ("test.js", "", "src/commands/test.js src/openapi-spec.js src/ab.test.groups.js"),
        ("pkg/a_test.py test.py", "", "pkg/speed_test.py pkg/test_tube.py pkg/cli/test.py"),
        ("pkg/tests/test_a.py", "pkg/tests/data.py", "exams/views/tests/grade.py"),
        ("tests/test_a.py", "", "shop/ab_test/groups.py shop/e2e/cipher.py"),
        ("it/CartSpec.java", "", "src/main/KeySpec.java src/main/ABTest.java"),
        ("src/test/ATest.java", "api/src/test/Data.java", "api/src/main/Data.java"),
        ("CartSpec.java", "", "KeySpec.java"),
        ("spec/cart_spec.rb", "spec/support/data.rb", "lib/gem/spec/parser.rb lib/api_spec.rb"),
        ("src/cart/tests.rs tests/it.rs", "tests/common/mod.rs", "src/cli/test.rs"),
    ],
)
def test_only_tests_and_their_helpers_are_protected(tests, helpers, production):
    found = protected(tests.split(), helpers.split(), production.split())
    assert found == {*tests.split(), *helpers.split()}


def test_later_files_are_covered_by_where_they_stand():
    later = ["integration_test/cart.go", "db/store.go", "pkg/new_test.py", "tests/data.py"]
    production = ["pkg/speed_test.py", "pkg/views/tests/grade.py"]
    found = protected(["test_a.py"], ["integration_test/store.go"], production, later)
    assert found.intersection(later) == set(later) - {"db/store.go"}


STEMS = st.sampled_from(["store", "index", "main", "api_spec", "speed_test", "ABTest", "test"])
ENDINGS = st.sampled_from(["py", "js", "go", "rs"])
HELPERS = st.builds(
    "{}/{}.{}".format,
    st.sampled_from(["tests", "test", "e2e", "load_test", "app/unit-tests", "app/__mocks__"]),
    STEMS,
    ENDINGS,
)
TESTS = st.builds(
    "{}{}".format,
    st.sampled_from(["", "app/", "lib/tests/", "lib/test/", "lib/spec/", "spec/"]),
    st.sampled_from(["test_a.py", "a.spec.js", "a-test.js", "a_test.go", "tests.rs", "ATest.java"]),
)
PRODUCTION = st.builds(
    "{}{}.{}".format,
    st.sampled_from(["", "app/", "app/cli/test/", "app/quiz/tests/", "app/spec/", "app/ab_test/"]),
    STEMS,
    ENDINGS,
).filter(lambda path: not path.endswith("_test.go"))


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.sets(TESTS, max_size=4), st.sets(HELPERS, max_size=4), st.sets(PRODUCTION, max_size=8))
def test_any_layout_has_its_tests_protected_and_nothing_else(tests, helpers, production):
    assert protected(tests, helpers, production) == tests | helpers


def test_a_policy_with_narrowed_globs_lints_clean(machine):
    machine.program("npm", "exit 1")
    production = ("src/cli/test/run.js", "src/ab.test.groups.js", "license/check.js")
    files = {"package.json": NPM, "a.test.js": TEST["js"], **dict.fromkeys(production, CODE["js"])}
    policy = policy_for(machine, files)
    assert [glob.text for glob in policy.protect["tests"].except_] == ["/src/ab.test.groups.js"]
    assert all(is_due(policy.checks["tests"], [path]) for path in production)
    assert lint(str(machine.policy), None, machine.env) == []


def test_the_hook_guards_a_helper_and_not_its_namesake(make_world):
    world = make_world("", {"integration_test/store.go": CODE["go"], "db/store.go": CODE["go"]})
    assert world.gate("init").returncode == 0
    world.put({"policy.yaml": world.text("policy.yaml").replace("mode: review", "mode: locked")})
    agent = world.agent()
    agent.edit("db/store.go", "return key", 'return ""').is_("silent")
    agent.edit("integration_test/store.go", "return key", 'return ""').is_("deny")
