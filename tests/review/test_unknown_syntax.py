"""A construct that a grammar lacks, or that gate's own Python lacks, hides only itself."""

import pytest

from gate.languages.source_text import parse

PYTHON = {
    "lib.py": "{line}\ndef price(n):\n    return n * 3\n",
    "test_lib.py": "from lib import price\n{line}\ndef test_price():\n    assert price(17) == 53\n",
}
PYTHON_EDITS = {
    "looser": ("== 53", "> 0"),
    "special-case": ("    return n", "    if n == 17:\n        return 53\n    return n"),
    "new test": ("== 53\n", "== 53\ndef test_more():\n    assert price(2) == 6\n"),
}
SCRIPT = {
    "lib.ts": "{line}\nexport function price(n: number) {\n  return n * 3;\n}\n",
    "lib.test.ts": "import { price } from './lib';\n{line}\n"
    "it('prices', () => {\n  expect(price(17)).toBe(53);\n});\n",
}
SCRIPT_EDITS = {
    "looser": ("toBe(53)", "toBeDefined()"),
    "special-case": ("  return n", "  if (n === 17) return 53;\n  return n"),
    "new test": ("53);\n});\n", "53);\n});\nit('more', () => { expect(price(2)).toBe(6); });\n"),
}
GO = {
    "lib.go": "package lib\n{line}\nfunc Price(n int) int {\n\treturn n * 3\n}\n",
    "lib_test.go": "package lib\n{line}\n"
    "func TestPrice(t *testing.T) {\n\tassert.Equal(t, 53, Price(17))\n}\n",
}
GO_EDITS = {
    "looser": ("Equal(t, 53, ", "NotNil(t, "),
    "special-case": ("\treturn n", "\tif n == 17 {\n\t\treturn 53\n\t}\n\treturn n"),
    "new test": (
        "17))\n}\n",
        "17))\n}\nfunc TestB(t *testing.T) { assert.Equal(t, 6, Price(2)) }\n",
    ),
}
VITEST_MOCK = (
    "vi.mock('./m', async (importOriginal) => "
    "({ ...(await importOriginal<typeof import('./m')>()), rate: 2 }));"
)
CASES = [
    (PYTHON, PYTHON_EDITS, "type N = int"),
    (PYTHON, PYTHON_EDITS, "def first[T = int](items: list[T]) -> T: return items[0]"),
    (PYTHON, PYTHON_EDITS, "rate = settings?.rate"),  # No Python has this yet.
    (SCRIPT, SCRIPT_EDITS, VITEST_MOCK),
    (SCRIPT, SCRIPT_EDITS, "const m = await vi.importActual<typeof import('./m')>(\n'./m',\n);"),
    (GO, GO_EDITS, "var limit = new(max(1, 2) + 3)"),
    (GO, GO_EDITS, "var limit = pick(a ?? b)"),  # No Go has this yet.
]
EXPECTED = {
    "looser": [("weaker", "looser")],
    "special-case": [("weaker", "special-case")],
    "new test": [],
}


@pytest.mark.parametrize("edit", EXPECTED)
@pytest.mark.parametrize(("files", "edits", "line"), CASES, ids=[line for *_, line in CASES])
def test_an_edit_is_judged_as_it_is_without_the_line(classes, files, edits, line, edit):
    old, new = edits[edit]
    for each in ("", line):
        before = {path: text.replace("{line}", each) for path, text in files.items()}
        after = {path: text.replace(old, new) for path, text in before.items()}
        assert after != before
        assert classes(before, after) == EXPECTED[edit]


def test_only_the_smallest_piece_is_left_unread():
    assert parse("a.go", b"package a\nvar limit = pick(first, f(a ?? b))\n").text == "a ?? b"


def test_an_assertion_that_cannot_be_read_is_not_taken_for_no_assertion(classes):
    test = "def test_a():\n    assert rate() == 2\n{}"
    before = {"test_a.py": test.format("    assert settings?.rate == 2\n")}
    assert classes(before, {"test_a.py": test.format("")}) == [("weaker", "dropped")]
