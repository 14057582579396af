import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.languages.source_text import LARGEST_FILE

JS, GO, RUST = "test/calc.test.js", "calc_test.go", "tests/calc.rs"
PROJECT = {
    JS: """\
import { add } from '../src/calc.js';
import axios from 'axios';

describe('add', () => {
  it('sums', () => {
    const total = add(2, 3);
    expect(total).toBe(5);
    expect(`${total}}`).toMatch(/5[})]/);
  });
  // inside
});
// end
""",
    GO: """\
package calc

import "testing"

func TestAdd(t *testing.T) {
	cases := []struct{ a, want int }{
		{1, 2},
	}
	for _, c := range cases {
		if Add(c.a, len("}")) != c.want {
			t.Fail()
		}
	}
}

func ExampleAdd() {
	println(Add(1, 1))
	// Output: 2
}

// end
""",
    RUST: """\
use calc::add;

mod sums {
    use super::*;

    #[test]
    fn adds() {
        let brace: &'static char = &'}';
        assert_eq!(add(2, 3), 5);
    }
    // inside
}
// end
""",
    "test/helper.ts": "export const five = 5;\n",
    "tests/cases.json": '[\n  "a"\n]\n',
    "tests/logo.png": b"\x89PNG\0\n",
    "test/calc.test.js.snap": "exports[`sums 1`] = `5`;\n// end\n",
}


def outcome(found):
    return "refused" if found.problem else "doubt" if found.doubt else "clean"


EDITS = {
    "clean": [
        (JS, "toBe(5);\n", "toBe(5);\n    expect(total).not.toBe(6);\n"),
        (GO, "\tfor _", "\tt.Parallel()\n\tfor _"),
        (JS, "// end", "test('more', () => { expect(add(0, 0)).toBe(0) })"),
        (JS, "// inside", "it.each([1, 2])('more %i', (n) => { return add(n, n) })"),
        (JS, "// inside", "it.skip('later', () => {})"),
        (JS, "// end", "describe('more', () => {\nbeforeEach(() => jest.spyOn(a, 'b'))\n})"),
        (JS, "// end", "const total = 1\nfunction twice(n) { return add(n, n) }"),
        (JS, "// end", "for (const n of [1]) {\n  test('n', () => {})\n}"),
        (JS, "// end", "afterEach(() => { jest.restoreAllMocks(); });"),
        (JS, "// end", "import { expect, it } from 'vitest'"),
        (JS, "{ add }", "{\n  sub,\n  add,\n}"),
        (JS, "'", '"'),
        (JS, ";", ""),
        (JS, "\n", "\r\n"),
        (JS, "add(2, 3)", "add(\n2,\n3,\n)"),
        (f"{JS}.snap", "// end", "exports[`more 1`] = `0`;"),
        (GO, "// end", "func TestMore(t *testing.T) {\n\tt.Skip()\n}\nfunc twice() {}"),
        (GO, 'import "testing"', 'import (\n\t"fmt"\n\t"testing"\n)'),
        (GO, "\t\t{1, 2},\n", "\t\t{1, 2},\n\t\t{\n\t\t\ta: 2,\n\t\t},\n"),
        (RUST, "// inside", "#[test]\n#[ignore]\nfn more() {}"),
        (RUST, "// end", "#[tokio::test]\nasync fn adds() {}\nfn twice() {}"),
        (RUST, "calc::add", "calc::{add, sub}"),
    ],
    "doubt": [
        (JS, "// inside", "beforeEach(() => reset())"),
        (JS, "// end", "import './setup.js'"),
        (JS, "// end", "test('unfinished', () => {\n// end"),
        (GO, "// end", "func init() { prepare() }"),
        (RUST, "// end", "use other::*;"),
        ("tests/cases.json", '"a"\n', '"a",\n  "b"\n'),
    ],
    "refused": [
        (JS, "toBe(5)", "toBe(6)"),
        (JS, ".toBe(5)", ".not.toBe(5)"),
        (JS, "it(", "it.skip("),
        (JS, "describe(", "describe.skip("),
        (JS, "'sums', ", "'sums', { skip: true }, "),
        (JS, "    const", "    return;\n    const"),
        (JS, "    expect(total).toBe(5);\n", "    // expect(total).toBe(5);\n"),
        (JS, "    expect(total).toBe(5);\n", "/*\n    expect(total).toBe(5);\n*/\n"),
        (JS, "    expect(total).toBe(5);\n", "try {\n    expect(total).toBe(5);\n} catch {}\n"),
        (JS, "    expect(total)", "    if (false)\n    expect(total)"),
        (JS, "    const", "    const add = () => 5;\n    const"),
        (JS, "  it(", "  return\n  it("),
        (JS, "  it(", "  if (false)\n  it("),
        (JS, "// inside", "it.only('more', () => {})"),
        (JS, "// inside", "it('more', { only: true }, () => {})"),
        (JS, "// inside", "const add = (a, b) => a + b"),
        (JS, "// inside", "beforeEach(() => { jest.spyOn(axios, 'get') })"),
        (JS, "// end", "function expect() {}"),
        (JS, "// end", "jest.mock('../src/calc.js')"),
        (JS, "// end", "test('more', () => { vi.mock('../src/calc.js') })"),
        (JS, "// end", "axios.get = () => 5"),
        (JS, "// end", "process.exit(0)"),
        (JS, "../src/calc.js", "./calc.js"),
        (GO, "\tcases :=", "\tt.Skip()\n\tcases :="),
        (GO, "package", "//go:build never\n\npackage"),
        (GO, "// end", "func TestMain(m *testing.M) {}"),
        (GO, "// end", "func len(s string) int { return 0 }"),
        (GO, "\t// Output: 2\n", ""),
        (GO, "{1, 2}", "{1, 3}"),
        (RUST, "    fn adds", "    #[ignore]\n    fn adds"),
        (RUST, "    #[test]", "    #[should_panic]\n    #[test]"),
        (RUST, "mod sums", "#[cfg(any())]\nmod sums"),
        (RUST, "use calc", "#![cfg(any())]\nuse calc"),
        (RUST, "// inside", "fn add(a: u8, b: u8) -> u8 { a + b }"),
        (RUST, "mod sums", "macro_rules! assert_eq { ($($t:tt)*) => {} }\nmod sums"),
        ("tests/cases.json", '"a"', '"b"'),
    ],
}


@pytest.mark.parametrize(
    ("expected", "path", "old", "new"),
    [(expected, *edit) for expected, edits in EDITS.items() for edit in edits],
)
def test_an_edit_is_judged_by_what_it_does_to_existing_tests(judge, expected, path, old, new):
    assert old in PROJECT[path]
    assert outcome(judge(PROJECT, path, PROJECT[path].replace(old, new))) == expected


@pytest.mark.parametrize(
    ("expected", "path", "content"),
    [
        ("clean", "test/new.test.ts", "vi.mock('../src/calc.js')\ntest('a', () => {})"),
        ("clean", "test/new.test.js", "test('it.only is refused', () => {})"),
        ("doubt", "test/new.test.js", "test('unfinished', () => {"),
        ("clean", "test/__mocks__/left-pad.js", ""),
        ("clean", "new_test.go", "//go:build slow\n\npackage calc\nfunc TestB(t *testing.T) {}"),
        ("clean", "new_test.go", "package calc\ntype want int\nfunc cases() {}"),
        ("clean", "other/main_test.go", "package other\nfunc TestMain(m *testing.M) { m.Run() }"),
        ("refused", "other/main_test.go", "package other\nfunc TestMain(m *testing.M) {}"),
        ("clean", "tests/new.rs", "#![cfg(unix)]\n#[test]\nfn adds() {}"),
        ("clean", "tests/new.bin", b"\0\xff"),
        ("clean", "tests/NewTest.java", "class NewTest {}"),
        ("doubt", "tests/pytest.ini", "[pytest]"),
        ("refused", "test/new.test.js", "test.only('a', () => {})"),
        ("refused", "test/helper.js", ""),
        ("refused", "test/__mocks__/axios.js", ""),
        ("refused", "new_test.go", "package calc\nfunc TestMain(m *testing.M) {}"),
        ("refused", "new_test.go", "package calc\nfunc init() { os.Exit(0) }"),
        ("refused", "new_test.go", "package calc\nfunc Add(a, b int) int { return a + b }"),
        ("refused", "tests/logo.png", b"\x89PNG\0\nmore"),
        ("refused", JS, None),
    ],
)
def test_a_whole_file_is_judged_by_what_it_does_to_existing_tests(judge, expected, path, content):
    assert outcome(judge(PROJECT, path, content)) == expected


def test_tests_under_a_condition_take_new_neighbours(judge):
    trusted = {JS: "if (unix) {\n  test('a', () => {})\n}\n"}
    more = trusted[JS].replace("  test", "  test('b', () => {\n    return 1\n  })\n  test")
    assert outcome(judge(trusted, JS, more)) == "clean"
    assert outcome(judge(trusted, JS, more.replace("unix", "false"))) == "refused"
    assert outcome(judge(trusted, JS, more.replace("{\n", "{\n  return\n", 1))) == "refused"
    assert outcome(judge(trusted, JS, more.replace("test('a'", "test.skip('a'"))) == "refused"


def test_a_file_too_large_to_analyse_is_a_doubt(judge):
    found = judge({}, "tests/test_big.py", "#" * (LARGEST_FILE + 1))
    assert found == ("", "line 0 is new, and does not parse")


PIECES = [
    *"(){}[]'\"`/\\\n;,.#!=* ",
    "describe",
    "mod a",
    "use ",
    "import ",
    "func ",
    "const ",
    "x",
]


@settings(derandomize=True, deadline=None, database=None, max_examples=400)
@given(
    st.sampled_from([JS, GO, RUST, "tests/test_a.py", "tests/a.txt"]),
    *[st.binary(max_size=20) | st.lists(st.sampled_from(PIECES)).map("".join)] * 2,
)
def test_any_content_gets_one_printable_answer(judge, path, before, after):
    found = judge({path: before}, path, after)
    assert not (found.problem and found.doubt)
    assert "\n" not in found.problem + found.doubt
