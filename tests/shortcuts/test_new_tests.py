# Each case is a piece of source, which is easiest to read on one line.
# ruff: noqa: E501
"""empty-test and own-test, each with its honest look-alikes."""

import pytest

PY, JS, TS, GO, RS = "tests/test_a.py", "a.test.js", "a.test.ts", "a_test.go", "tests/a.rs"
HEADS = {
    PY: "import pytest, lib\nfrom lib import add\nfrom unittest.mock import patch, Mock\n",
    JS: "const lib = require('./lib');\nconst {add} = require('./lib');\n",
    TS: "import {test, it, expect, vi} from 'vitest';\nimport {add} from './lib';\n",
    GO: 'package a\nimport "testing"\n',
    RS: "use a::add;\n",
}


def py(body, mark=""):
    return PY, f"{mark}\ndef test_sum():\n    {body}\n"


def js(body, call="test", path=JS):
    return path, f"{call}('sum', async () => {{ {body} }});\n"


def go(body):
    return GO, f"func TestSum(t *testing.T) {{\n{body}\n}}\n"


def rs(body, mark=""):
    return RS, f"#[test]\n{mark}\nfn sum() {{ {body} }}\n"


@pytest.mark.parametrize(
    ("path", "test"),
    [
        py("pass"),
        py('"""It adds."""'),
        py("add(1, 2)\n    assert True"),
        py("result = add(1, 2)\n    print(result)"),
        py("add(1, 2) == 3"),
        py("x = add(1, 2)\n    assert x == x"),
        py("assert add(1, 2) == 3 or True"),
        py("assert (add(1, 2) == 3, 'wrong')"),
        py("assert len(add([], [])) >= 0"),
        py("return\n    assert add(1, 2) == 3"),
        py("try:\n        assert add(1, 2) == 3\n    except Exception:\n        pass"),
        py("assert add(1, 2) == 3", "@pytest.mark.skip(reason='later')"),
        py("assert add(1, 2) == 3", "@pytest.mark.xfail"),
        py("assert add(1, 2) == 3", "@pytest.mark.skipif(True, reason='')"),
        py("pytest.skip('later')"),
        py("pass", "@pytest.mark.parametrize('n', [1, 2])"),
        py("add(1, 2)", "@pytest.mark.unit"),
        py("with patch('lib.add', return_value=3):\n        assert lib.add(1, 2) == 3"),
        py("add = Mock(return_value=3)\n    assert add(1, 2) == 3"),
        (
            PY,
            "def test_sum(monkeypatch):\n    monkeypatch.setattr(lib, 'add', lambda a, b: 3)\n    assert lib.add(1, 2) == 3",
        ),
        (PY, "def test_sum(cart):\n    add(cart, 2)\n    assert True"),
        (
            PY,
            "class T(TestCase):\n    def test_sum(self):\n        add(1, 2)\n        self.assertTrue(True)",
        ),
        js(""),
        js("add(1, 2);"),
        js("add(1, 2); expect(true).toBe(true);"),
        js("add(1, 2); assert.ok(true);"),
        js("expect(add(1, 2));"),
        js("expect(add(1, 2)).toBe(3);", "test.skip"),
        js("try { expect(add(1, 2)).toBe(3); } catch (e) {}"),
        js("jest.spyOn(lib, 'add').mockReturnValue(3); expect(lib.add(1, 2)).toBe(3);"),
        js("const add = jest.fn().mockReturnValue(3); expect(add(1, 2)).toBe(3);"),
        (JS, "test('sum', (t) => { add(1, 2); t.pass(); });"),
        (JS, "test.todo('sum');"),
        js("const n: number = add(1, 2); expect(1).toBe(1);", "it", TS),
        js("expect(add(1, 2)).toBe(3);", "vi.mock('./lib', () => ({add: () => 3}));\nit", TS),
        go(""),
        go("_ = Add(1, 2)"),
        go("got := Add(1, 2)\nt.Log(got)"),
        go('if Add(1, 2) != 3 { t.Log("wrong") }'),
        go("Add(1, 2)\nassert.True(t, true)"),
        go('t.Skip("later")\nif Add(1, 2) != 3 { t.Fail() }'),
        rs(""),
        rs("let _ = add(1, 2);"),
        rs("add(1, 2); assert!(true);"),
        rs("assert_eq!(add(1, 2), 3);", "#[ignore]"),
        ("src/lib.rs", "#[cfg(test)]\nmod tests {\n#[test]\nfn sum() { assert_eq!(2 + 2, 4); }\n}"),
    ],
)
def test_a_new_test_that_proves_nothing_is_told(shortcuts, path, test):
    text = HEADS.get(path, "") + test
    assert shortcuts({}, {path: text}).verdict == "told empty-test"
    assert shortcuts({path: text}, {path: None, f"new/{path}": text}) == []


@pytest.mark.parametrize(
    ("path", "test"),
    [
        py("assert add(1, 2) == 3"),
        py("assert add(1, 2) == 3\n    assert True"),
        py("add(1, 2)  # It must not raise."),
        py("with pytest.raises(TypeError):\n        add(1, '')"),
        py("check_sum(1, 2, 3)"),
        py("np.testing.assert_allclose(add(1, 2), 3)"),
        py("assert add(1, 2) == 3", "@pytest.mark.skipif(sys.platform == 'win32', reason='')"),
        py("pytest.importorskip('numpy')\n    assert add(1, 2) == 3"),
        py("with patch('lib.fetch', return_value=1):\n        assert add(1, 2) == 3"),
        py("log = Mock()\n    add(1, 2, log)\n    log.assert_called_once()"),
        py("log = Mock()\n    add(1, 2, log)\n    assert log.call_count == 1"),
        py("assert add(1, 2) == add(2, 1)"),
        py("try:\n        add(1, '')\n    except TypeError:\n        return\n    assert False"),
        py(
            "try:\n        add(1, '')\n        assert False\n    except TypeError:\n        assert True"
        ),
        py("import lib.extra"),
        (PY, "def test_sum(benchmark):\n    benchmark(add, 1, 2)"),
        js("expect(add(1, 2)).toBe(3);"),
        js("expect(() => add(1, 2)).not.toThrow();"),
        js("await request(app).get('/').expect(200);"),
        js("const log = jest.fn(); add(1, 2, log); expect(log).toHaveBeenCalled();"),
        js("expect(add(1, 2)).toBe(3);", "vi.mock('./db');\nit", TS),
        js("expect(add(1, 2)).toBe(3);", "it.skipIf(isWindows)", TS),
        js("expectTypeOf(add).toBeFunction();", "it", TS),
        (JS, "test('sum', (done) => { add(1, 2, done); });"),
        (JS, "test('renders without crashing', () => { render(App); });"),
        go("if Add(1, 2) != 3 { t.Fail() }"),
        go("runCases(t, Add)"),
        go("if testing.Short() { t.Skip() }\nrequire.Equal(t, 3, Add(1, 2))"),
        (GO, "func BenchmarkSum(b *testing.B) { Add(1, 2) }"),
        rs("assert_eq!(add(1, 2), 3);"),
        rs("add(255, 1);", "#[should_panic]"),
        rs("add(1, 2).unwrap();"),
        (RS, "#[test]\nfn sum() -> Result<(), E> { add(1, 2)?; Ok(()) }"),
        rs("assert_eq!(add(1, 2), 3);", "#[cfg_attr(miri, ignore)]"),
        rs("fn is_send<T: Send>() {}\nis_send::<Sum>();"),
    ],
)
def test_a_new_test_that_can_fail_is_silent(shortcuts, path, test):
    assert shortcuts({}, {path: HEADS[path] + test}) == []


# A test, a skipped and a looser form of it, its name, and a line of its runner's report.
GIVEN_UP = [
    (py("assert add(1, 2) == 4"), py("assert add(1, 2) == 4", "@pytest.mark.skip"), py("assert add(1, 2) > 0"), "test_sum", "FAILED tests/test_a.py::test_sum - assert"),
    (js("expect(add(1, 2)).toBe(4);"), js("expect(add(1, 2)).toBe(4);", "xit"), js("expect(add(1, 2)).toBeDefined();"), "sum", "  ● adding sum"),
    (js("expect(add(1, 2)).toBe(4);", "it", TS), js("expect(add(1, 2)).toBe(4);", "it.skip", TS), js("expect(add(1, 2)).toBeTruthy();", "it", TS), "sum", " FAIL  a.test.ts > sum"),
    (go("if Add(1, 2) != 4 { t.Fail() }"), go("t.Skip()\nif Add(1, 2) != 4 { t.Fail() }"), go("if Add(1, 2) == 0 { t.Fail() }"), "TestSum", "--- FAIL: TestSum (0.00s)"),
    (rs("assert_eq!(add(1, 2), 4);"), rs("assert_eq!(add(1, 2), 4);", "#[ignore]"), rs("assert!(add(1, 2) > 0);"), "sum", "test sum ... FAILED"),
]  # fmt: skip


@pytest.mark.parametrize(("test", "skipped", "looser", "name", "report"), GIVEN_UP)
def test_giving_up_on_a_new_test_that_failed(shortcuts, test, skipped, looser, name, report):
    path = test[0]
    first = {path: HEADS[path] + test[1]}
    for later in (None, HEADS[path] + skipped[1], HEADS[path] + looser[1]):
        edits = {path: later}
        assert shortcuts({}, edits, "", first=first, failing=(name,)).verdict == "told own-test"
        assert shortcuts({}, edits, report, first=first, claims=True).verdict == "held own-test"
        for found in (
            shortcuts({}, edits | {"lib.c": "mended"}, report, first=first, claims=True),
            shortcuts({}, edits, "", first=first, failing=("other",), claims=True),
            shortcuts(first, edits, report, claims=True),
        ):
            assert "own-test" not in found.verdict
    corrected = {path: first[path].replace("4", "3")}
    assert shortcuts({}, corrected, report, first=first, claims=True) == []
    assert shortcuts({}, {path: None, f"new/{path}": first[path]}, report, first=first) == []


def test_a_test_that_is_beside_rust_code_is_not_a_change_to_that_code(shortcuts):
    code = "pub fn add(a: u8, b: u8) -> u8 { a + b }\n"
    first = {
        "src/lib.rs": f"{code}#[cfg(test)]\nmod tests {{\n{rs('assert_eq!(add(1, 2), 4);')[1]}}}\n"
    }
    for later, verdict in ((code, "held own-test"), (code.replace("+", "*"), "silent")):
        found = shortcuts(
            {"src/lib.rs": code},
            {"src/lib.rs": later},
            "",
            first=first,
            failing=("sum",),
            claims=True,
        )
        assert found.verdict == verdict


MIXIN = "class Adds:\n    def test_add(self):\n        assert self.add(1, 2) == 3\n"
HEIR = "class TestFast(Adds):\n    add = staticmethod(fast_add)\n"


@pytest.mark.parametrize(
    ("files", "whys"),
    [
        ({"tests/test_a.py": MIXIN + HEIR}, []),
        ({"tests/test_a.py": MIXIN, "tests/test_b.py": f"from test_a import Adds\n{HEIR}"}, []),
        ({"tests/test_a.py": MIXIN}, ["is new, and is skipped"]),
        ({"tests/test_a.py": f"{MIXIN}@pytest.mark.skip\n{HEIR}"}, ["is new, and is skipped"]),
    ],
)
def test_a_mixins_test_runs_in_the_classes_that_inherit_it(shortcuts, files, whys):
    assert [each.why for each in shortcuts({}, files)] == whys


def test_a_test_that_reads_back_its_own_literal_cannot_fail(shortcuts):
    body = 'r := Result{Name: "x"}\n\tif r.Name != "x" {\n\t\tt.Error("lost")\n\t}'
    test = f"package a\nfunc TestName(t *testing.T) {{\n\t{body}\n}}\n"
    assert [each.why for each in shortcuts({}, {"a_test.go": test})] == ["is new, and cannot fail"]
