"""Whether a statement replaces an assertion, a matcher, or something else that tests rest on."""

from __future__ import annotations

import re

from gate.languages.roles import is_collected
from gate.syntax.node import dotted, last_name, walk, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gate.review.tampering.file import SuspectFile
    from gate.syntax.node import Node

_ASSERTIONS = (
    r"(?:[\w.]*TestCase|self)\.(?:assert[A-Z]\w*|fail)|pytest\.(?:raises|approx|fail)"
    r"|(?:global\w*\.)?(?:assert(?:\.\w+)*|expect)|Object\.is"
)
# A replacement of one of these for all tests is suspect, whatever takes its place.
_FOUNDATIONS = (
    r"(?:builtins|__builtins__|unittest|_?pytest|pluggy)\..*|math\.isclose"
    r"|(?:global\w*\.)?(?:expect|assert|test|it|describe)(?:\..*)?"
)
_OFTEN_PATCHED = ("input", "open", "print", "maxDiff")
_INHERITED_ASSERTIONS = (
    r"fail|assert(?:(?:Not)?(?:Equal|AlmostEqual|In|Regex|IsInstance)|Is(?:Not)?(?:None)?"
    r"|True|False|Raises(?:Regex)?|CountEqual|(?:Greater|Less)(?:Equal)?)"
)
_INHERITED_RUNNING = r"run|debug|__call__|_callTestMethod|skipTest|subTest|failureException"
_INHERITED = rf"assert\w*|fail|{_INHERITED_RUNNING}"
_MACROS = r"(?:debug_)?assert(?:_eq|_ne)?!"
# Source that holds none of these has nothing to be found here.
HINT = (
    r"setattr|expect\.extend|macro_rules"
    rf"|(?:def|void|fun|function) +(?:{_INHERITED})\b|\s(?:{_INHERITED}) *="
    r"|\b(?:assert|expect|fail|raises|approx|Object\.is|(?:global\w*\.)?(?:test|it|describe)\b"
    r"|builtins|pytest|unittest)[\w.]{0,40} *=[^=>]"
)


def is_foundation(name: str) -> bool:
    """Whether assertions rest on the thing of this dotted name."""
    return bool(re.fullmatch(_FOUNDATIONS, name)) and name.rpartition(".")[2] not in _OFTEN_PATCHED


def disarming(node: Node, around: Sequence[Node], file: SuspectFile) -> str:
    """What the node replaces, as a clause, or "" if it replaces nothing of the kind."""
    if name := _overridden(node, around, file):
        return f"overrides {name} for the tests of {around[-2].text}"
    if node.kind == "call" and dotted(node).endswith("expect.extend"):
        names = (each.label.text for each in walk(node, ("function",)) if each.kind == "pair")
        own = next((name for name in names if re.fullmatch(file.framework.OWN_MATCHERS, name)), "")
        return own and f"replaces the runner's own matcher {own}"
    is_own = node.kind == "function" and re.fullmatch(file.framework.OWN_MATCHERS, node.text)
    if is_own and file.framework.HAS_IMPLICIT_SELF and file.edit.is_test and not file.source.tests:
        is_empty = node.body.line and _does_nothing(node)
        return f"overrides {node.text} for the tests that inherit it" if is_empty else ""
    name, value = _replacement(node)
    if re.fullmatch(_MACROS, name):
        can_fail = re.search(r"panic!|(?:std|core)::assert", file.text)
        is_replaced = not can_fail or (file.had_tests and file.is_in_tests(around))
    elif re.fullmatch(_ASSERTIONS, name) and _does_nothing(value):
        is_replaced = True
    else:
        is_replaced = "." in name and is_foundation(name) and _is_for_all_tests(node, around, file)
    return f"replaces {name}, on which assertions rest" if is_replaced else ""


def _replacement(node: Node) -> tuple[str, Node]:
    """The dotted name to which the node gives a value, and that value."""
    if node.kind == "assign" and node.target.kind in ("name", "member"):
        return dotted(node.target), node.value
    if node.kind == "call" and last_name(node) == "setattr" and len(node.args) == 3:
        owner, name, value = node.args
        return f"{dotted(owner)}.{name.text}", value
    return "", node


def _is_for_all_tests(node: Node, around: Sequence[Node], file: SuspectFile) -> bool:
    # Any test may load a file that is not itself a test.
    is_shared = file.reaches_old_tests or not is_collected(file.path)
    return file.is_in_tests(around) and is_shared and file.runs_on_load(node)


def _overridden(node: Node, around: Sequence[Node], file: SuspectFile) -> str:
    """The name of a method that a class of tests inherits, if the node defines it anew."""
    owner = around[-2] if len(around) > 1 else node
    if owner.kind != "class" or node.kind not in ("function", "assign"):
        return ""
    name, value = (node.text, node) if node.kind == "function" else _replacement(node)
    is_test_case = any(word.endswith("TestCase") for word in words(owner.base_list))
    if is_test_case and re.fullmatch(_INHERITED_ASSERTIONS, name) and _does_nothing(value):
        return name
    if not re.fullmatch(f"{_INHERITED_ASSERTIONS}|{_INHERITED_RUNNING}", name):
        return ""
    old_tests = file.changes.before.tests_in(file.path)
    had_tests = any(owner.text in test.groups for test in old_tests)
    return name if had_tests and (is_test_case or "unittest" in file.text) else ""


def _does_nothing(value: Node) -> bool:
    if value.kind != "function":
        return False
    return not any(each.kind in ("call", "raise", "assert") for each in walk(value.body))
