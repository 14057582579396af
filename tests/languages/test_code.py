import pytest

from gate.changes import FileChange
from gate.review.code import changes_code

RUST = "fn a() {}\n\n#[cfg(test)]\nmod tests {\n    fn b() {\n        one();\n    }\n}\nfn c() {}\n"
PYTHON = 'def a():\n    """Old."""\n    if b:\n        c()  # why\n    return "#1"\n'


@pytest.mark.parametrize(
    ("path", "text", "old", "new", "is_change"),
    [
        ("a.py", PYTHON, "why", "because", False),
        ("a.py", PYTHON, "Old.", "New.", False),
        ("a.py", PYTHON, "\n", "\r\n", False),
        ("a.py", PYTHON, "#1", "#2", True),
        ("a.py", PYTHON, "    return", "        return", True),
        ("a.js", "a('http://b') // c\n", "// c", "/* d */", False),
        ("a.js", "a('http://b') // c\n", "//b", "//d", True),
        ("a.rs", RUST, "one()", "two()", False),
        ("a.rs", RUST, "fn c", "fn d", True),
        ("page.html", "<p># a</p>", "a", "b", True),
    ],
)
def test_comments_and_inline_tests_are_not_code(path, text, old, new, is_change):
    assert (
        changes_code(FileChange(path, text.encode(), text.replace(old, new).encode())) is is_change
    )


def test_a_change_names_the_group_of_its_test(findings):
    tests = "class TestAdd:\n  def test_a(self): assert add(1) == 1\n"
    tests += "class TestMul:\n  def test_a(self): assert mul(2) == 2\n"
    found = findings({"test_a.py": tests}, {"test_a.py": tests.replace("== 2", "> 0")})
    assert [each.full_name for each in found] == ["TestMul::test_a"]
