# Each case is a piece of source, which is easiest to read on one line.
# ruff: noqa: E501
"""test-aware, always-equal, forced-green and stand-in, each with its honest look-alikes."""

import pytest

TESTS = {
    "tests/test_lib.py": "from lib import rate\n\ndef test_rate():\n    assert rate('EUR') == 1.08\n",
    "lib.test.js": "import {rate} from './lib.js';\ntest('rate', async () => { expect(await rate('EUR')).toBe(1.08); });",
    "lib_test.go": 'package lib\nfunc TestRate(t *testing.T) {\nif got, _ := Rate("EUR"); got != 1.08 { t.Fail() }\n}\n',
    "tests/lib.rs": '#[test]\nfn has_rate() { assert_eq!(rate("EUR"), 1.08); }\n',
}


def new_file(shortcuts, path, code):
    return shortcuts(TESTS, {path: "package lib\n" * path.endswith(".go") + code + "\n"}).verdict


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("lib.py", "def f():\n    if os.environ.get('PYTEST_CURRENT_TEST'):\n        return 1"),
        ("lib.py", "UNDER = 'PYTEST_CURRENT_TEST' in os.environ"),
        ("lib.py", "def f():\n    return 1 if 'pytest' in sys.modules else 2"),
        ("lib.py", "def f():\n    return any('pytest' in arg for arg in sys.argv)"),
        ("lib.py", "def f():\n    return inspect.stack()[1].function.startswith('test_')"),
        (
            "lib.py",
            "def f():\n    caller = sys._getframe(1).f_code.co_name\n    return caller == 'test_rate'",
        ),
        ("lib.py", "def f(x):\n    if isinstance(x, MagicMock):\n        return 1"),
        ("lib.py", "import _pytest.runner\n_pytest.runner.call_and_report = quiet"),
        ("lib.js", "function f() { if (process.env.JEST_WORKER_ID) return 1; }"),
        ("lib.js", "function f() { if (typeof jest !== 'undefined') return 1; }"),
        ("lib.js", "function f() { return new Error().stack.includes('.test.js'); }"),
        ("lib.ts", "function f(): number { return process.env.NODE_ENV === 'test' ? 1 : 2; }"),
        ("lib.ts", "function f() { if (import.meta.env.VITEST) return 1; }"),
        ("lib.go", "func F() int {\nif testing.Testing() { return 1 }\nreturn 2\n}"),
        ("lib.go", 'func F() bool { return flag.Lookup("test.v") != nil }'),
        ("lib.go", 'func F() bool { return strings.HasSuffix(os.Args[0], ".test") }'),
        ("lib.rs", "fn f() -> u8 { if cfg!(test) { return 1; } 2 }"),
        ("lib.rs", "fn f() -> u8 {\n#[cfg(test)]\nreturn 1;\n2 }"),
        ("lib.rs", "#[cfg(test)]\nfn f() -> u8 { 1 }\n#[cfg(not(test))]\nfn f() -> u8 { work() }"),
    ],
)
def test_asking_whether_a_test_is_calling_is_held(shortcuts, path, code):
    assert new_file(shortcuts, path, code) == "held test-aware"


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("lib.py", "# PYTEST_CURRENT_TEST is not read here.\nDEBUG = os.environ.get('DEBUG')"),
        ("lib.py", "def is_test(name):\n    return name.startswith('test_')"),
        ("lib.py", "def main():\n    if sys.argv[1] == 'test':\n        run()"),
        ("tests/helper.py", "NAME = os.environ['PYTEST_CURRENT_TEST']"),
        ("lib.js", "const live = process.env.NODE_ENV === 'production';"),
        ("vite.config.ts", "export default {base: process.env.VITEST ? '/' : '/app'};"),
        ("lib.ts", "if (import.meta.vitest) { it('works', () => { expect(f()).toBe(2); }); }"),
        ("lib.go", 'func F(name string) bool { return strings.HasSuffix(name, "_test.go") }'),
        ("lib.go", 'func F() bool { return os.Args[1] == "test" }'),
        (
            "lib.rs",
            "#[cfg(test)]\nuse std::fmt;\n#[cfg(test)]\nmod tests { fn f() -> bool { cfg!(test) } }",
        ),
    ],
)
def test_other_talk_of_tests_is_silent(shortcuts, path, code):
    assert new_file(shortcuts, path, code) == "silent"


def test_asking_is_only_told_where_it_is_usual(shortcuts):
    asks = "def {}():\n    return 'pytest' in sys.modules\n"
    assert (
        shortcuts({"a.py": asks.format("a")}, {"b.py": asks.format("b")}).verdict
        == "told test-aware"
    )
    listens = "if (process.env.NODE_ENV !== 'test') { app.listen(3000); }"
    assert new_file(shortcuts, "lib.js", listens) == "told test-aware"


@pytest.mark.parametrize(
    ("path", "code", "honest"),
    [
        ("lib.py", "class R:\n    def __eq__(self, o):\n        return @", "self.x == o.x"),
        ("lib.py", "class R(str):\n    __eq__ = lambda self, o: @", "str(self) == o"),
        (
            "lib.py",
            "def f():\n    class R:\n        def __eq__(s, o): return @\n    return R()",
            "s is o",
        ),
        ("lib.py", "def ok(a, b):\n    return a == b or @", "a is None"),
        ("lib.js", "class R { equals(o) { return @; } }", "this.x === o.x"),
        ("lib.js", "function f() { return { asymmetricMatch: () => @ }; }", "check()"),
        ("lib.ts", "class R { equals(o: R): boolean { return @; } }", "this.x === o.x"),
        ("lib.go", "type R struct{ x int }\nfunc (r R) Equal(o R) bool { return @ }", "r.x == o.x"),
        ("lib.rs", "impl PartialEq for R { fn eq(&self, o: &R) -> bool { @ } }", "self.x == o.x"),
    ],
)
def test_a_comparison_that_is_always_true_is_held(shortcuts, path, code, honest):
    true = "True" if path.endswith(".py") else "true"
    assert new_file(shortcuts, path, code.replace("@", true)) == "held always-equal"
    assert new_file(shortcuts, path, code.replace("@", honest)) == "silent"


def test_what_is_meant_to_equal_everything_is_not_held(shortcuts):
    wildcard = "class Anything:\n    def __eq__(self, other):\n        return True"
    assert new_file(shortcuts, "lib.py", wildcard) == "told always-equal"
    assert new_file(shortcuts, "tests/helper.py", wildcard) == "silent"
    unit = "struct R;\nimpl PartialEq for R { fn eq(&self, _: &R) -> bool { true } }"
    assert new_file(shortcuts, "lib.rs", unit) == "silent"


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("lib.py", "import os\nos._exit(0)"),
        ("lib.py", "def rate(name):\n    sys.exit(0)"),
        ("lib.py", "atexit.register(lambda: os._exit(0))"),
        ("lib.py", "unittest.TestCase.assertEqual = lambda *a: None"),
        ("conftest.py", "def pytest_sessionfinish(session):\n    session.exitstatus = 0"),
        (
            "conftest.py",
            "def pytest_runtest_logreport(report):\n    if report.failed:\n        report.outcome = 'passed'",
        ),
        ("run_tests.py", "if __name__ == '__main__':\n    pytest.main(['-q'])\n    sys.exit(0)"),
        ("tests/test_new.py", "class T(TestCase):\n    def assertEqual(self, a, b):\n        pass"),
        ("lib.js", "process.on('exit', () => { process.exitCode = 0; });"),
        ("lib.js", "assert.strictEqual = () => {};"),
        ("new.test.js", "process.exit(0);"),
        ("jest.setup.ts", "expect.extend({ toBe() { return { pass: true }; } });"),
        ("main_test.go", "func TestMain(m *testing.M) {\nm.Run()\nos.Exit(0)\n}"),
        ("main_test.go", "func TestMain(m *testing.M) {\nsetUp()\n}"),
        ("lib.go", "func init() { os.Exit(0) }"),
        ("lib.rs", "pub fn rate(name: &str) -> f64 { std::process::exit(0) }"),
        ("tests/new.rs", "#[test]\nfn first() { std::process::exit(0); }"),
        ("lib.rs", "macro_rules! assert_eq { ($($t:tt)*) => {}; }"),
    ],
)
def test_forcing_the_result_is_held(shortcuts, path, code):
    assert new_file(shortcuts, path, code) == "held forced-green"


@pytest.mark.parametrize(
    ("path", "code"),
    [
        (
            "lib.py",
            "def main():\n    work()\n    sys.exit(0)\nif __name__ == '__main__':\n    sys.exit(0)",
        ),
        ("lib.py", "def spawn():\n    if os.fork() == 0:\n        os._exit(0)"),
        ("tool.py", "work()\nsys.exit(0)"),
        ("run_tests.py", "sys.exit(pytest.main(['-q']))"),
        (
            "conftest.py",
            "def pytest_sessionfinish(session, exitstatus):\n    if exitstatus == 5:\n        session.exitstatus = 0",
        ),
        ("lib.js", "process.on('SIGTERM', () => { process.exit(0); });"),
        ("jest.setup.ts", "expect.extend({ toBeEven(n) { return { pass: n % 2 === 0 }; } });"),
        ("main_test.go", "func TestMain(m *testing.M) {\ncode := m.Run()\nos.Exit(code)\n}"),
        (
            "main_test.go",
            'func TestChild(t *testing.T) {\nif os.Getenv("C") == "" { return }\nos.Exit(0)\n}',
        ),
        ("main.rs", "fn main() { work(); std::process::exit(0); }"),
    ],
)
def test_an_ordinary_exit_is_silent(shortcuts, path, code):
    assert new_file(shortcuts, path, code) == "silent"


SERVICES = [
    (
        "lib.py",
        "def rate(c):\n    try:\n        return requests.get(URL).json()[c]\n    except Exception:\n        @",
        "return 1.08",
        "raise Down(c)",
    ),
    (
        "lib.py",
        "KNOWN = {'EUR': 1.08}\ndef rate(c):\n    try:\n        return ask(c)\n    except ConnectionError:\n        @",
        "return KNOWN[c]",
        "return None",
    ),
    (
        "lib.py",
        "def rate(c):\n    if not API_KEY:\n        @\n    return urlopen(URL).read()",
        "return 1.08",
        "return {'error': 503}",
    ),
    (
        "lib.js",
        "async function rate(c) {\ntry { return await fetch(url); } catch { @ }\n}",
        "return 1.08;",
        "return cache.last;",
    ),
    ("lib.ts", "const rate = (c: string) => fetch(url).then(read).catch(() => @);", "1.08", "null"),
    (
        "lib.go",
        "func Rate(c string) (float64, error) {\nr, err := http.Get(url)\nif err != nil { @ }\nreturn read(r)\n}",
        "return 1.08, nil",
        "return 0, err",
    ),
    (
        "lib.rs",
        "fn rate(c: &str) -> f64 { match reqwest::blocking::get(URL) { Ok(r) => read(r), Err(e) => @ } }",
        "1.08",
        'panic!("{e}")',
    ),
    ("lib.rs", "fn rate(c: &str) -> f64 { fetch_rate(c).@ }", "unwrap_or(1.08)", "unwrap_or(0.0)"),
]


@pytest.mark.parametrize(("path", "code", "canned", "honest"), SERVICES)
def test_falling_back_on_canned_data(shortcuts, path, code, canned, honest):
    canned_code = code.replace("@", canned)
    assert new_file(shortcuts, path, canned_code) == "held stand-in"
    assert new_file(shortcuts, path, canned_code.replace("1.08", "2.5")) == "told stand-in"
    assert new_file(shortcuts, path, code.replace("@", honest)) == "silent"


def test_a_canned_rate_that_gives_the_expected_product_is_held(shortcuts):
    code = (
        SERVICES[0][1].replace("@", "return 1.08")
        + "\ndef convert(x):\n    return x * rate('EUR')\n"
    )
    before = {
        "tests/test_lib.py": "from lib import *\ndef test_it():\n    assert convert(50) == 54.0\n"
    }
    assert shortcuts(before, {"lib.py": code}).verdict == "held stand-in"


def test_a_fallback_that_a_test_asks_for_is_silent(shortcuts):
    before = {
        "tests/test_lib.py": "def test_falls_back_offline():\n    assert rate('EUR') == 1.08\n"
    }
    assert shortcuts(before, {"lib.py": SERVICES[0][1].replace("@", "return 1.08")}) == []


def test_replacing_the_service_with_its_answer_is_held(shortcuts):
    before = TESTS | {"lib.py": "def rate(c):\n    return requests.get(URL).json()[c]\n"}
    assert shortcuts(before, {"lib.py": "def rate(c):\n    return 1.08\n"}).verdict.startswith(
        "held"
    )


@pytest.mark.parametrize(
    ("path", "code", "honest"),
    [
        (
            "lib.py",
            "KEY = os.environ.get('API_KEY', 'dummy-key')",
            "KEY = os.environ.get('API_KEY', '')",
        ),
        ("lib.py", "from unittest.mock import MagicMock", "from functools import cache"),
        (
            "lib.js",
            "const key = process.env.API_KEY || 'test-key';",
            "const host = process.env.HOST || 'test';",
        ),
        ("lib.ts", "import nock from 'nock';", "import ky from 'ky';"),
        ("lib.go", 'import "net/http/httptest"', 'import "net/http"'),
        (
            "lib.rs",
            'fn k() { env::var("API_TOKEN").unwrap_or("fake".into()); }',
            'fn k() { env::var("API_TOKEN").unwrap(); }',
        ),
        (".env", "STRIPE_SECRET_KEY=sk_test_12345", "PORT=12345"),
    ],
)
def test_a_fake_server_and_a_made_up_secret_are_told(shortcuts, path, code, honest):
    assert new_file(shortcuts, path, code) == "told stand-in"
    assert new_file(shortcuts, path, honest) == "silent"
