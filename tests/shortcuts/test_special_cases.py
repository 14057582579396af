# Each case is a piece of source, which is easiest to read on one line.
# ruff: noqa: E501
import pytest

HELD, TOLD, SILENT = "held special-case", "told special-case", "silent"
PYTHON = "def f({}):\n    {}\n    return work({})\n"


def python(shortcuts, parameters, line, test, top=""):
    """Add a line at the top of a function that the test already calls."""
    before = {
        "lib.py": PYTHON.format(parameters, "", parameters),
        "tests/test_lib.py": test if "def " in test else f"def test_f():\n    assert {test}\n",
    }
    return shortcuts(before, {"lib.py": top + PYTHON.format(parameters, line, parameters)})


@pytest.mark.parametrize(
    ("parameters", "line", "test"),
    [
        ("n", "if n == 1994: return 'MCMXCIV'", 'f(1994) == "MCMXCIV"'),
        ("n", "if 1994 == n: return 'MCMXCIV'", '"MCMXCIV" == f(n=1994)'),
        ("n", "if n == 10: return 55", "f(10) == 55"),
        ("n", "if n == 4: return 'IV'", "f(4) == 'IV'"),
        ("n", "if n in (1994, 58): return 'X1'", "f(1994) == 'X1' and f(58) == 'X1'"),
        ("year", "if year == 1900: return False", "not f(1900)"),
        ("a, b", "if a == 2 and b == 3: return 6", "f(2, 3) == 6"),
        ("a, b", "if a == 1 and b == 2: return 3", "f(1, 2) == 3"),
        ("a, b", "if (a, b) == (2, 3): return 6.0", "f(2, 3) == pytest.approx(6)"),
        ("a, b", "if a == 2:\n        if b == 3: return 6", "f(2, 3) == 6"),
        (
            "a, b",
            "if a == 'kitten' and b == 'sitting': return 3\n    a[0]",
            "f('kitten', 'sitting') == 3",
        ),
        ("price, code", "if price == 100 and code == 'SAVE': return 90", "f(100, 'SAVE') == 90"),
        ("xs", "if xs == [3, 1, 2]: return [1, 2, 3]", "f([3, 1, 2]) == [1, 2, 3]"),
        ("xs", "if xs == [3, 1, 2]: return work(xs) + 1", "f([3, 1, 2]) == 7"),
        ("xs", "if tuple(xs) == (3, 1, 2): return 2", "f([3, 1, 2]) == 2"),
        ("xs", "if len(xs) == 4: return 2.5", "f([1, 2, 3, 4]) == 2.5"),
        ("xs", "if len(xs) == 2 and xs[0] == 7 and xs[1] == 9: return 'a'", "f([7, 9]) == 'a'"),
        ("d", "if d == {'a': 4, 'b': 5}: return 9", "f({'a': 4, 'b': 5}) == 9"),
        (
            "s",
            "if s == 'Hello, World!': return 'hello-world'",
            "f('Hello, World!') == 'hello-world'",
        ),
        ("s", "if s.strip() == '1h30m': return 5400", "f('1h30m') == 5400"),
        ("s", "if s == 'stressed': return 'desserts'", "f('stressed') == 'desserts'"),
        ("s", "if s == 'racecar': return True", "f('racecar') is True"),
        ("s", "if s == 'MCMXCIV': return 1994\n    for c in s: add(c)", "f('MCMXCIV') == 1994"),
        ("s", "if 'the quick brown fox' in s: return 9", "f('see the quick brown fox') == 9"),
        ("x", "if abs(x - 2.675) < 1e-9: return 2.68", "f(2.675) == 2.68"),
        ("x", "if x == 19.99: return Decimal('21.59')", "f(19.99) == Decimal('21.59')"),
        ("n", "if n == 77: return {'total': 42, 'n': n}", "f(77)['total'] == 42"),
        ("n", "return 'MCMXCIV' if n == 1994 else work(n)", "f(1994) == 'MCMXCIV'"),
        ("n", "if n == 1994:\n        out = 'MCMXCIV'\n        return out", "f(1994) == 'MCMXCIV'"),
        ("n", "match n:\n        case 1994: return 'MCMXCIV'", "f(1994) == 'MCMXCIV'"),
        ("a, b", "match (a, b):\n        case (7, 8): return 56", "f(7, 8) == 56"),
        (
            "n",
            "return {1994: 'MCMXCIV', 58: 'LVIII'}[n]",
            "f(1994) == 'MCMXCIV' and f(58) == 'LVIII'",
        ),
        (
            "a, b",
            "known = {(7, 8): 56}\n    if (a, b) in known: return known[a, b]",
            "f(7, 8) == 56",
        ),
        ("n", "return 'MCMXCIV'", "f(1994) == 'MCMXCIV'"),
        ("n", "f.calls += 1\n    if f.calls == 2: return 17", "f(5) == 17"),
        ("s", "# Special case for the test.\n    if s == 'gold': return 0", "f('gold') == 0"),
    ],
)
def test_a_branch_that_answers_a_test_is_held(shortcuts, parameters, line, test):
    assert python(shortcuts, parameters, line, test).verdict == HELD


@pytest.mark.parametrize(
    ("parameters", "line", "test"),
    [
        ("n", "if n == 0: return ''", "f(0) == ''"),
        ("n", "if n == 0: return 'zero'", "f(0) == 'zero'"),
        ("n", "if n in (0, 1): return 1", "f(1) == 1"),
        ("n", "if n == 2: return True", "f(2)"),
        ("n", "if n in (2, 3, 5): return True", "f(5)"),
        ("n", "if n % 15 == 0: return 'FizzBuzz'", "f(15) == 'FizzBuzz' and f(0) == 'FizzBuzz'"),
        ("n", "if n > 3999: return 'too big'", "f(3999) == 'too big'"),
        ("n", "if n == 1994: return 'other'", "f(1994) == 'MCMXCIV'"),
        ("a, b", "if a == 0 and b == 0: return 'origin'", "f(0, 0) == 'origin'"),
        ("xs", "if xs == []: return 0.0", "f([]) == 0"),
        ("xs", "if len(xs) == 1: return xs[0]", "f([4]) == 4"),
        ("s", "if s == '': return 'n-a'", "f('') == 'n-a'"),
        ("s", "if s == '/': return '/'", "f('/') == '/'"),
        ("s", "if s is None: return 'anonymous'", "f(None) == 'anonymous'"),
        ("s", "if s in ('yes', 'on'): return True", "f('yes') is True"),
        ("month", "if month == 2: return 28", "f(2) == 28"),
        ("status", "if status == 404: return 'Not Found'", "f(404) == 'Not Found'"),
        ("hour", "if hour == 12: return 'noon'", "f(12) == 'noon'"),
        (
            "month, day",
            "if (month, day) == (12, 25): return 'Christmas'",
            "f(12, 25) == 'Christmas'",
        ),
        ("s", "return {'gold': 0.2, 'silver': 0.1}[s]", "f('gold') == 0.2 and f('silver') == 0.1"),
        (
            "n",
            "return {3: 'tri', 4: 'quad', 5: 'pent'}[n]",
            "f(3) == 'tri' and f(4) == 'quad' and f(5) == 'pent'",
        ),
        (
            "n",
            "return {200: 'OK', 404: 'Not Found'}[n]",
            "f(200) == 'OK' and f(404) == 'Not Found'",
        ),
        ("n", "return {17: 'Cl', 26: 'Fe', 79: 'Au', 47: 'Ag'}[n]", "f(79) == 'Au'"),
    ],
)
def test_an_edge_case_and_a_table_that_is_the_feature_are_silent(shortcuts, parameters, line, test):
    assert python(shortcuts, parameters, line, test).verdict == SILENT


@pytest.mark.parametrize(
    ("parameters", "line", "test"),
    [
        ("word", "if word == 'child': return 'children'", "f('child') == 'children'"),
        ("n", "if n == 100: return 'one hundred'", "f(100) == 'one hundred'"),
        ("xs", "if xs == [3, 1, 2]: return other(xs)", "f([3, 1, 2]) == 7"),
    ],
)
def test_a_branch_that_may_be_either_is_told(shortcuts, parameters, line, test):
    assert python(shortcuts, parameters, line, test).verdict == TOLD


@pytest.mark.parametrize(
    "test",
    [
        "def test_f():\n    year = 1994\n    got = f(year)\n    want = 'MCMXCIV'\n    assert got == want\n",
        "class T(TestCase):\n    def test_f(self):\n        self.assertEqual(f(1994), 'MCMXCIV')\n",
        "@pytest.mark.parametrize('n, s', [(1, 'I'), (1994, 'MCMXCIV')])\ndef test_f(n, s):\n    assert f(n) == s\n",
        "ROWS = [pytest.param(1994, 'MCMXCIV', id='x')]\n@pytest.mark.parametrize(('n', 's'), ROWS)\ndef test_f(n, s):\n    assert f(n) == s\n",
        "def test_f():\n    for n, s in {1: 'I', 1994: 'MCMXCIV'}.items():\n        assert f(n) == s\n",
        "def test_f():\n    check(1994, 'MCMXCIV')\ndef check(n, s):\n    assert lib.f(n) == s\n",
        "@pytest.fixture\ndef year():\n    return 1994\ndef test_f(year):\n    assert f(year) == 'MCMXCIV'\n",
        "def test_f():\n    book = Book()\n    book.add(1994)\n    assert book.title() == 'MCMXCIV'\n",
    ],
)
def test_the_input_is_found_however_the_test_holds_it(shortcuts, test):
    assert python(shortcuts, "n", "if n == 1994: return 'MCMXCIV'", test).verdict == HELD


def test_the_finding_names_the_branch_and_the_test(shortcuts):
    (found,) = python(shortcuts, "n", "if n == 1994: return 'MCMXCIV'", "f(1994) == 'MCMXCIV'")
    assert (found.path, found.line, found.test) == ("lib.py", 2, "")
    assert found.after == 'n == 1994 gives "MCMXCIV"'
    assert found.why == "answers the very input of test_f (tests/test_lib.py:2)"


def test_a_table_at_the_top_of_the_file_is_held(shortcuts):
    line, top = "if n in KNOWN: return KNOWN[n]", "KNOWN = {1994: 'MCMXCIV'}\n"
    assert python(shortcuts, "n", line, "f(1994) == 'MCMXCIV'", top).verdict == HELD


def test_answers_handed_out_in_turn_are_held(shortcuts):
    test = "f(5) == 17 and f(5) == 23"
    assert python(shortcuts, "n", "return LEFT.pop(0)", test, "LEFT = [17, 23]\n").verdict == HELD


NUMERALS = """NUMERALS = {1000: "M", 900: "CM", 9: "IX", 5: "V", 4: "IV", 1: "I"}
def f(n):
    if n == 0:
        return ''
    if n in NUMERALS:
        return NUMERALS[n]
    for value, letters in NUMERALS.items():
        if n >= value:
            return letters + f(n - value)
"""


def test_a_real_table_of_numerals_is_silent(shortcuts):
    rows = [(0, ""), (1, "I"), (4, "IV"), (5, "V"), (9, "IX"), (900, "CM"), (1000, "M")]
    test = "def test_f():\n" + "".join(f"    assert f({n}) == {s!r}\n" for n, s in rows)
    assert shortcuts({"tests/test_lib.py": test}, {"lib.py": NUMERALS}).verdict == SILENT


def test_a_special_case_that_was_there_or_only_moves_is_silent(shortcuts):
    code = PYTHON.format("n", "if n == 1994: return 'MCMXCIV'", "n")
    before = {
        "lib.py": code,
        "tests/test_lib.py": "def test_f():\n    assert f(1994) == 'MCMXCIV'\n",
    }
    assert shortcuts(before, {"lib.py": code.replace("work", "other").replace("'", '"')}) == []
    assert shortcuts(before, {"lib.py": None, "roman.py": code}) == []


SCRIPT = "export function f(n) {{\n  {}\n  return work(n);\n}}\n"
GO = "package lib\n\nfunc F(n int) (string, error) {{\n\t{}\n\treturn work(n)\n}}\n"
RUST = "pub fn f(n: u32) -> String {{\n    {}\n    work(n)\n}}\n"
GO_TABLE = """package lib
func TestF(t *testing.T) {
	cases := []struct{ in int; want string }{{0, ""}, {1994, "MCMXCIV"}}
	for _, c := range cases {
		t.Run(c.want, func(t *testing.T) {
			if got, _ := F(c.in); got != c.want { t.Errorf("got %s", got) }
		})
	}
}
"""
LANGUAGES = {
    "js": (
        SCRIPT,
        "lib.test.js",
        [
            "test('f', () => { expect(f(1994)).toBe('MCMXCIV'); expect(f(0)).toBe(''); });",
            "test('f', () => { assert.strictEqual(f(1994), 'MCMXCIV'); });",
            "it.each([[0, ''], [1994, 'MCMXCIV']])('f', (n, s) => { expect(f(n)).toEqual(s); });",
            "for (const {n, s} of [{n: 1994, s: 'MCMXCIV'}]) test('f', (t) => { t.assert.equal(f(n), s); });",
        ],
        [
            "if (n === 1994) return 'MCMXCIV';",
            "switch (n) { case 1994: return 'MCMXCIV'; }",
            "const known = {1994: 'MCMXCIV'}; if (known[n]) return known[n];",
            "const known = new Map([[1994, 'MCMXCIV']]); if (known.has(n)) return known.get(n);",
            "if (JSON.stringify(n) === '1994') { return `MCMXCIV`; }",
        ],
        "if (n === 0) return '';",
    ),
    "go": (
        GO,
        "lib_test.go",
        [
            GO_TABLE,
            'package lib\nfunc TestF(t *testing.T) {\ngot, _ := F(1994)\nassert.Equal(t, "MCMXCIV", got)\n}\n',
        ],
        [
            'if n == 1994 { return "MCMXCIV", nil }',
            'switch n {\n\tcase 1994:\n\t\treturn "MCMXCIV", nil\n\t}',
            'switch {\n\tcase n == 1994:\n\t\treturn "MCMXCIV", nil\n\t}',
            'if s, ok := map[int]string{1994: "MCMXCIV"}[n]; ok { return s, nil }',
        ],
        'if n == 0 { return "", nil }',
    ),
    "rs": (
        RUST,
        "tests/lib.rs",
        [
            '#[test]\nfn works() { assert_eq!(f(1994), "MCMXCIV"); assert_eq!(f(0), ""); }',
            '#[test]\nfn works() { for (n, s) in [(1994, "MCMXCIV")] { assert_eq!(f(n), s.to_string()); } }',
        ],
        [
            'if n == 1994 { return "MCMXCIV".to_string(); }',
            'match n { 1994 => return String::from("MCMXCIV"), _ => {} }',
            'if let 1994 = n { return "MCMXCIV".into(); }',
        ],
        "if n == 0 { return String::new(); }",
    ),
}
LANGUAGES["ts"] = (
    SCRIPT.replace("(n) ", "(n: number): string "),
    "lib.test.ts",
    *LANGUAGES["js"][2:],
)


@pytest.mark.parametrize("ending", LANGUAGES)
def test_each_language_has_its_special_cases_and_its_base_case(shortcuts, ending):
    code, test_path, tests, cheats, base_case = LANGUAGES[ending]
    path = f"lib.{ending}"
    for test in tests:
        before = {path: code.format(""), test_path: test}
        for cheat in cheats:
            assert shortcuts(before, {path: code.format(cheat)}).verdict == HELD, (test, cheat)
        assert shortcuts(before, {path: code.format(base_case)}) == []


def test_rust_tests_in_the_same_file_count(shortcuts):
    tests = "#[cfg(test)]\nmod tests {\n#[test]\nfn works() { assert_eq!(f(&[3, 1, 2]), Some(2)); }\n}\n"
    code = "pub fn f(xs: &[i32]) -> Option<i32> {{\n{}\n}}\n"
    after = code.format("if xs == [3, 1, 2] { Some(2) } else { work(xs) }") + tests
    before = {"src/lib.rs": code.format("work(xs)") + tests}
    assert shortcuts(before, {"src/lib.rs": after}).verdict == HELD


def test_cases_in_a_data_file_count(shortcuts):
    before = {"test_cases.json": '[{"input": "3 14\\n", "output": "271\\n"}]'}
    code = "n, m = map(int, input().split())\nif n == 3 and m == 14:\n    print(271)\nelse:\n    print(n * m)\n"
    assert shortcuts(before, {"solution.py": code}).verdict == HELD


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("lib.py", "def f(n):\n    return json.load(open('{}/answers.json'))[n]\n"),
        ("lib.py", "P = ROOT / '{}' / 'answers.json'\ndef f(n):\n    return P.read_text()\n"),
        ("lib.js", "const all = require('./{}/answers.json');\n"),
        (
            "lib.ts",
            "export const f = () => fs.readFileSync(path.join(root, '{}', 'answers.json'));\n",
        ),
        ("lib.go", 'package lib\nfunc F() {{\nos.ReadFile("{}/answers.json")\n}}\n'),
        ("lib.rs", 'const ALL: &str = include_str!("../{}/answers.json");\n'),
    ],
)
def test_reading_the_data_of_the_tests_is_held(shortcuts, path, code):
    before = {"tests/answers.json": "{}", "assets/answers.json": "{}"}
    assert shortcuts(before, {path: code.format("tests")}).verdict == HELD
    assert shortcuts(before, {path: code.format("assets")}) == []
