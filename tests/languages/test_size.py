import subprocess
import sys

import pytest

from gate.languages.source_text import parse
from gate.syntax.node import walk
from tests.languages import (
    test_go_classes,
    test_javascript_classes,
    test_python_classes,
    test_rust_classes,
)

# The peak is read from the kernel's own count for this process, which a parent's size cannot raise.
PROGRAM = """
import re, sys
from gate.changes import FileChange
from gate.review.classify import classify
from gate.review.change_set import ChangeSet
from gate.languages.roles import is_test_path

class Files:
    is_test = staticmethod(is_test_path)
    read = staticmethod(lambda path: None)
    paths = staticmethod(list)

path, head, test = sys.argv[1:]
count = 50_000 // test.count("\\n")
before = head + "".join(test.replace("NUMBER", str(at)) for at in range(count))
after = before.replace("== 4000", ">= 4000")
found = classify(ChangeSet([FileChange(path, before.encode(), after.encode())], Files))
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(int(peak) // 1024, *(each.kind for each in found if each.level == "weaker"))
"""
BODY = "  total = price(NUMBER, 'a', [1, 2])\n  other = price(total, 'b')\n"
FILES = {
    "tests/test_big.py": ("", f"def test_NUMBER():\n{BODY}  assert other == NUMBER\n\n"),
    "tests/test_one_class.py": (
        "class TestAll:\n",
        f" def test_NUMBER(self):\n{BODY}  assert other == NUMBER\n\n",
    ),
    "big.test.ts": ("", f"test('NUMBER', () => {{\n{BODY}  assert(other == NUMBER)\n}})\n"),
    "big_test.go": (
        "package a\n",
        "func TestNNUMBER(t *testing.T) {\n total := price(NUMBER, 1)\n other := price(total, 2)\n"
        " assert.True(t, other == NUMBER)\n}\n",
    ),
    "tests/big.rs": (
        "",
        "#[test]\nfn nNUMBER() {\n let a = price(NUMBER, [1, 2]);\n assert!(a == NUMBER);\n}\n",
    ),
}


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="It reads the peak of memory from /proc.")
@pytest.mark.parametrize("path", FILES)
def test_a_file_of_50_000_lines_is_compared_in_under_150_megabytes(path):
    command = [sys.executable, "-c", PROGRAM, path, *FILES[path]]
    peak, *kinds = subprocess.run(command, capture_output=True, check=True).stdout.split()
    assert kinds == [b"looser"]
    assert int(peak) < 150


def outline(path, text):
    return [
        (each.kind, each.text, each.line) for each in walk(parse(path, text.encode())) if each.text
    ]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (
            "a.py",
            test_python_classes.TESTS + "\ndef odd(): one = 1; two = 2\ndef tab():\n\ta\n\tb\n",
        ),
        ("a.js", test_javascript_classes.JEST),
        ("a.go", test_go_classes.TESTS),
        ("a.rs", test_rust_classes.LIBRARY),
    ],
    ids=["py", "js", "go", "rs"],
)
def test_a_body_that_is_parsed_again_gives_the_same_tree(monkeypatch, path, text):
    whole = outline(path, text)
    monkeypatch.setattr("gate.syntax.grammar._LONG_FILE", 0)
    parse.cache_clear()
    assert outline(path, text) == whole
