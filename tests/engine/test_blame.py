"""Whose share and whose failure it is, on plain values."""

import pytest

from gate.changes import FileChange
from gate.engine.authorship import Authors, Share, credit, load_authors
from gate.engine.blame import Clues, blame_for
from gate.review.uses import Touched, Uses


@pytest.mark.parametrize(
    ("clues", "blame"),
    [
        (Clues("passed", uses_others=True), "own"),
        (Clues("failed"), "own"),
        (Clues("failed", is_red_elsewhere=True), "others"),
        (Clues("failed", is_red_elsewhere=True, uses_own=True), "unclear"),
        (Clues(uses_own=True), "own"),
        (Clues(uses_others=True), "others"),
        (Clues(uses_others=True, was_left_red=True), "unclear"),
        (Clues(uses_own=True, uses_others=True), "unclear"),
        (Clues(), "unclear"),
        (Clues(could_be_own=False), "others"),
    ],
)
def test_a_failure_is_excused_only_on_evidence(clues, blame):
    assert blame_for(clues) == blame


def test_another_authors_change_is_merged_into_a_share():
    authors = Authors(shares={"a": {}, "b": {}})
    credit(authors, ("f", "0", "1"), ["a"], None)
    credit(authors, ("f", "1", "2"), ["b"], lambda path, base, ours, new: (True, f"{ours}+b"))
    assert authors.shares == {"a": {"f": Share("0+b")}, "b": {"f": Share("1")}}
    credit(authors, ("f", "2", "3"), [], lambda path, base, ours, new: (False, ours))
    assert [own["f"].is_mixed for own in authors.shares.values()] == [True, True]
    assert load_authors(authors.stored()) == authors


def test_a_change_that_is_undone_leaves_no_share():
    authors = Authors(shares={"a": {}})
    credit(authors, ("f", "0", "1"), ["a"], None)
    credit(authors, ("f", "1", "0"), ["a"], None)
    assert authors.shares == {"a": {}}


SOURCES = {
    "a.py": "def low():\n    return 1\n\n\nclass A:\n    def mid(self):\n        return low()\n"
    "    def other(self):\n        return 2\n\n\ndef test_it():\n    assert A().mid()\n",
    "a.js": "const low = () => 1;\nclass A {\n  mid() {\n    return low();\n  }\n  other() {\n"
    "    return 2;\n  }\n}\ntest('test_it', () => {\n  new A().mid();\n});\n",
    "a.go": "func low() int {\n\treturn 1\n}\nfunc (a A) mid() int {\n\treturn low()\n}\n"
    "func other() int {\n\treturn 2\n}\nfunc test_it() {\n\tA{}.mid()\n}\n",
}


@pytest.mark.parametrize("path", SOURCES)
@pytest.mark.parametrize(("number", "is_used"), [(b"1", True), (b"2", False)])
def test_a_test_uses_what_its_functions_use(path, number, is_used):
    source = SOURCES[path].encode()
    touched = Touched([FileChange(path, source, source.replace(number, b"3"))], [])
    assert bool(Uses([(path, source)]).of("test_it") & touched.names) == is_used
