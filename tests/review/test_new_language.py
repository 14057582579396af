"""A language that brings only a row and a module gets the comparison and the shortcuts.

The language here is shell, since gate has that grammar at hand: a test is a function `test_NAME`,
and `assert_equal` takes what is expected and then what is checked.
"""

import sys
from types import SimpleNamespace

import pytest

from gate.languages import table
from gate.languages.framework import Framework
from gate.languages.model import claim, skip
from gate.syntax.grammar import Reader, named, text_of
from gate.syntax.node import EMPTY, Node

ROW = table.Language(
    name="toy",
    endings=("toy",),
    comments=table.HASH_COMMENTS,
    strings=table.QUOTED,
    test_names=r"test_.*\.toy",
    test_sign=r"^test_\w+\(",
    test_globs=("test_*.toy",),
    manifests=(),
)


class ToyReader(Reader):
    LEAVES = {"word": "name", "variable_name": "name", "number": "number"}
    WRAPPERS = frozenset({"command_name", "command_substitution", "simple_expansion"})

    _compound_statement = Reader._block

    def _test_command(self, raw):
        return self.node(named(raw)[0])

    def _function_definition(self, raw):
        parameters = [] if text_of(raw).startswith("test_") else [Node("parameter", "n")]
        return self.function(raw, [], parameters, self.field(raw, "body"))

    def _if_statement(self, raw):
        condition, *body = self.each(raw)
        return self.make(raw, "if", "", [condition, Node("block", "", body), Node("block")])

    def _command(self, raw):
        callee, *given = self.each(raw)
        if callee.text == "echo":
            return self.make(raw, "return", "", given)
        return self.make(raw, "call", "", [callee, *given])


class ToyFramework(Framework):
    SILENCES_LINE = r"# *shellcheck disable"

    def collect(self, source, is_test_file):
        for each in source.tree.children:
            if each.kind == "function" and each.text.startswith("test_"):
                source.declare(each.text, each, source.scope, [], each.line)
            else:
                source.scope.add(each)

    def meaning(self, call):
        name = call.callee.text if call.kind == "call" else ""
        if name == "assert_equal":
            expected, subject = call.args
            return claim("==", subject, expected)
        if name == "assert_set":
            return Node("assert", "", call.args)
        return skip(EMPTY, name, call.line) if name == "skip" else None


@pytest.fixture(autouse=True)
def toy_language(monkeypatch):
    module = SimpleNamespace(
        read=lambda path, source: ToyReader("tree_sitter_bash").module(source),
        FRAMEWORK=ToyFramework(),
    )
    monkeypatch.setitem(sys.modules, "gate.languages.toy", module)
    monkeypatch.setitem(table.LANGUAGES, "toy", ROW)
    monkeypatch.setitem(table.BY_ENDING, "toy", ROW)


PROJECT = {
    "price.toy": "price() {\n  echo $(triple $n)\n}\n",
    "test_price.toy": "test_price() {\n  assert_equal 53 $(price 17)\n}\n",
}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("test_price", "test_cost", []),
        ("assert_equal 53", "assert_set", [("weaker", "looser")]),
        ("  assert_equal", "  skip\n  assert_equal", [("weaker", "skip")]),
        ("53", "51", [("weaker", "expectation")]),
        ("  echo", "  if [[ $n == 17 ]]; then echo 53; fi\n  echo", [("weaker", "special-case")]),
        ("  echo", "  # shellcheck disable=SC2046\n  echo", [("changed", "suppression")]),
        ("17)\n}\n", "17)\n}\ntest_more() {\n  assert_equal 1 1\n}\n", [("changed", "empty-test")]),
        ("17)\n}\n", "17)\n}\ntest_more() {\n  exit 0\n}\n", [("weaker", "harness")]),
    ],
)
def test_its_edits_get_their_classes(classes, old, new, expected):
    after = {path: text.replace(old, new) for path, text in PROJECT.items()}
    assert after != PROJECT
    assert classes(PROJECT, after) == expected
