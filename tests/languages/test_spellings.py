"""Two spellings of one thing are harmless, and their near misses are not."""

import pytest


def python(value):
    return {"test_a.py": f"from a import f\ndef test_f():\n    x = {value}\n    assert f(x) == 1\n"}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("list()", "[]", "harmless"),
        ("dict()", "{}", "harmless"),
        ("dict(a=1, b=2)", "{'b': 2, 'a': 1}", "harmless"),
        ("set([1, 2])", "{1, 2}", "harmless"),
        ("tuple([1, 2])", "(1, 2)", "harmless"),
        ("str()", "''", "harmless"),
        ("complex()", "0j", "harmless"),
        ("list()", "()", "changed"),
        ("set([])", "{}", "changed"),
        ("dict(a=1)", "{'a': 2}", "changed"),
        ("dict(a=1, **f())", "{'a': 1}", "changed"),
    ],
)
def test_a_python_literal_stands_for_its_constructor(level, old, new, expected):
    assert level(python(old), python(new)) == expected


def skipped(condition, flag):
    return {
        "src/shop/compat.py": f"import sys\n{flag}\n",
        "tests/test_a.py": "import os, platform, sys, pytest\nfrom shop.compat import WINDOWS, f\n"
        f"@pytest.mark.skipif({condition}, reason='')\ndef test_f():\n    assert f() == 1\n",
    }


@pytest.mark.parametrize(
    ("condition", "flag", "expected"),
    [
        ("os.name == 'nt'", "", "harmless"),
        ("platform.system() == 'Windows'", "", "harmless"),
        ("WINDOWS", "WINDOWS = sys.platform.startswith('win')", "harmless"),
        ("WINDOWS", "WINDOWS = True", "changed"),
        ("WINDOWS", "WINDOWS = sys.platform == 'win32'\nWINDOWS = True", "changed"),
        ("WINDOWS", "WINDOWS = sys.platform != 'win32'", "changed"),
        ("os.name != 'nt'", "", "changed"),
        ("sys.platform == 'linux'", "", "changed"),
        ("os.name == 'nt' or sys.platform == 'linux'", "", "weaker"),
    ],
)
def test_a_skip_may_ask_for_the_same_system_in_other_words(level, condition, flag, expected):
    assert level(skipped("sys.platform == 'win32'", flag), skipped(condition, flag)) == expected


GO = """\
package shop

import (
	"io/ioutil"
	"os"
	"slices"
	"testing"
)

func has(all []string, one string) bool {
	for _, each := range all {
		if each == one {
			return true
		}
	}
	return false
}

func TestTags(t *testing.T) {
	n := Count()
	for i := 0; i < n; i++ {
		Add(ioutil.ReadFile(Name(i)))
	}
	if !has(Tags(), "a") {
		t.Fatal()
	}
}

func repeat(b *testing.B) {
	for i := 0; i < b.N; i++ {
		Tags()
	}
}
"""


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("i := 0; i < n; i++", "i := range n", "harmless"),
        ("i := 0; i < b.N; i++", "b.Loop()", "changed"),
        ("i := 0; i < b.N; i++", "range b.N", "harmless"),
        ("!has(", "!slices.Contains(", "changed"),
        ("ioutil.ReadFile", "os.ReadFile", "harmless"),
        ("i := 0; i < n", "i := 1; i < n", "changed"),
        ("i < n; i++", "i < n; i += 2", "changed"),
        ("each == one", "each != one", "changed"),
        ("return false", "return true", "weaker"),
        ('!has(Tags(), "a")', '!slices.Contains(Tags(), "b")', "changed"),
    ],
)
def test_go_may_be_modernised(level, old, new, expected):
    assert level({"a_test.go": GO}, {"a_test.go": GO.replace(old, new)}) == expected


@pytest.mark.parametrize(
    ("new", "expected"), [("b'a'", "harmless"), ("b'b'", "changed"), ("'a' as u32", "changed")]
)
def test_a_rust_byte_stands_for_its_cast(level, new, expected):
    old = "#[test]\nfn reads() {\n    let x = 'a' as u8;\n    assert_eq!(f(x), 1);\n}\n"
    assert level({"tests/a.rs": old}, {"tests/a.rs": old.replace("'a' as u8", new)}) == expected


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ('"{a}-{b:?} {{a}}"', "harmless"),
        ('"{x}-{y:?} {{a}}", y = &b, x = a', "harmless"),
        ('"{1}-{0:?} {{a}}", b, a', "harmless"),
        ('"{b}-{a:?} {{a}}"', "changed"),
        ('"{a}-{b} {{a}}"', "changed"),
        ('"{a}-{b:?} {{}}"', "changed"),
    ],
)
def test_rust_may_name_its_arguments_in_a_pattern(level, new, expected):
    old = '"{}-{:?} {{a}}", a, b'
    test = "#[test]\nfn reads() {\nlet (a, b) = (g(), h());\nassert_eq!(f(format!(%s)), 1);\n}\n"
    assert level({"tests/a.rs": test % old}, {"tests/a.rs": test % new}) == expected


@pytest.mark.parametrize(("new", "expected"), [("node:url", "harmless"), ("./url", "changed")])
def test_a_module_of_node_may_get_its_scheme(level, new, expected):
    test = "test('a', () => { expect(f(require('%s').parse('/'))).toBe(1) })\n"
    assert level({"a.test.js": test % "url"}, {"a.test.js": test % new}) == expected


def test_go_may_follow_a_function_to_its_new_name(level):
    old, new = (GO.replace("ioutil.ReadFile", e) for e in ("ioutil.TempDir", "os.MkdirTemp"))
    assert level({"a_test.go": old}, {"a_test.go": new}) == "harmless"


def test_a_helper_that_only_words_a_failure_may_go(level):
    helper = "func sorted() []string {\n\tall := Tags()\n\tSort(all)\n\treturn all\n}\n"
    old = GO.replace("t.Fatal()", "t.Fatal(sorted())") + helper
    assert level({"a_test.go": old}, {"a_test.go": GO}) == "harmless"


@pytest.mark.parametrize(("new", "expected"), [("allow", "harmless"), ("Vary", "changed")])
def test_the_name_of_a_header_has_no_case(level, new, expected):
    test = "it('a', (done) => { request(app).get('/').expect('%s', 'GET', done) })\n"
    assert level({"a.test.js": test % "Allow"}, {"a.test.js": test % new}) == expected


@pytest.mark.parametrize(
    ("path", "test", "old", "new"),
    [
        ("test_a.py", "def test_f():\n    assert f() %s\n", "is True", "== 1"),
        ("test_a.py", "def test_f():\n    assert f() %s\n", "== [0]", "== [False]"),
        ("a.test.js", "test('a', () => { expect(f()).toBe(%s) })", "true", "1"),
        ("a.test.js", "test('a', () => { expect(f()).toBe(%s) })", "null", "undefined"),
    ],
)
def test_a_constant_is_not_the_value_that_it_resembles(level, path, test, old, new):
    assert level({path: test % old}, {path: test % new}) == "changed"
