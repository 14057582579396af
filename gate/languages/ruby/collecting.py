"""Finds the tests of RSpec, and those of minitest in both of its styles."""

from __future__ import annotations

import re

from gate.languages.model import passed_on, retried, skip, skip_unless
from gate.languages.styles.classes import ClassCollector
from gate.languages.styles.vocabulary import method_call
from gate.syntax.node import (
    BLOCK,
    EMPTY,
    Body,
    Node,
    arguments,
    block_of,
    call_of,
    dotted,
    function_of,
    option,
    walk,
)
from gate.syntax.show import clipped, show
from gate.syntax.values import TRUE, truth

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gate.languages.model import Scope

_GROUPS = r"[xf]?(?:describe|context|feature)|shared_(?:examples|examples_for|context)"
_TESTS = r"[xf]?(?:it|specify|example|scenario)|its|test|should|skip|pending"
SHARED = r"it_behaves_like|it_should_behave_like|include_examples"
_BEFORE = r"(?:prepend_|append_)?before|setup|around|background"
_AFTER = r"(?:prepend_|append_)?after|teardown"
_LAZY = r"(?:let|subject|given|let_it_be)!?"
SKIP_MARKS = ("skip", "pending")
_IS_EXPECTED = call_of(Node("name", "expect"), [Node("name", "subject")])
_LONGEST_TITLE = 200


class RubyCollector(ClassCollector):
    def is_test(self, method: Node, owner: Node | None) -> bool:
        return method.text.startswith("test_") and all(e.text == BLOCK for e in method.parameters)

    def hooks_for(self, method: Node, owner: Node | None, scope: Scope) -> list[Node] | None:
        return {"setup": scope.before, "teardown": scope.after}.get(method.text)

    def holds_tests(self, node: Node) -> bool:
        return _declares_tests(node) or super().holds_tests(node)

    def collect(self, body: Sequence[Node], scope: Scope) -> None:
        """minitest runs only the methods that are public."""
        words = {each.line: each.text for each in body if _sets_visibility(each)}
        count = len(self.source.tests)
        super().collect([each for each in body if not _sets_visibility(each)], scope)
        for test in self.source.tests[count:]:
            line = max((each for each in words if each < test.line), default=0)
            if line and words[line] != "public" and any(each is test.node for each in body):
                test.scope.marks.append(skip(EMPTY, words[line], line))

    def take_call(self, call: Node, scope: Scope) -> bool:
        name, block = _name_of(call), option(call, BLOCK)
        function = block if block and block.kind == "function" else None
        if re.fullmatch(_GROUPS, name) and function:
            self._take_group(call, function, scope)
        elif _is_a_test(call) and (function or arguments(call)):
            self._take_test(call, function, scope)
        elif re.fullmatch(SHARED, name) and arguments(call):
            running = function_of(block_of([call]), call.line)
            self.declare(_title_of(call), running, scope, [], call.line)
        elif name == "configure" and function and dotted(call) != name:
            self.declare_group(dotted(call), function, scope, [])
        elif (re.fullmatch(_BEFORE, name) or _is_for_every_example(call)) and function:
            scope.before.append(function)
        elif re.fullmatch(_AFTER, name) and function:
            scope.after.append(function)
        elif re.fullmatch(_LAZY, name) and function:
            self._take_lazy(call, function, scope)
        elif name == "include_context":
            scope.before.append(call)
        elif function and _declares_tests(function.body):
            # A helper of the project's may do anything with the tests that it is given.
            wrapper = call.having([call.callee, *arguments(call)])
            self.declare_group("", function, scope, [passed_on(wrapper)])
        else:
            return False
        return True

    def _take_group(self, call: Node, function: Node, parent: Scope) -> None:
        title = _title_of(call) or _name_of(call)
        scope = self.source.group(parent, title, self.noted(list(_marks_of(call))))
        line, described = call.line, next(iter(arguments(call)), EMPTY)
        if len(parent.chain) == 1 or described.kind in ("name", "member"):
            _define(scope, "is_expected", _IS_EXPECTED)
        if described.kind in ("name", "member"):
            _define(scope, "described_class", described)
            if not any("subject" in each.definitions for each in parent.chain):
                _define(scope, "subject", Node("call", "new", [described], line))
        self.collect(function.body.children, scope)

    def _take_test(self, call: Node, function: Node | None, scope: Scope) -> None:
        marks, title = list(_marks_of(call)), _title_of(call)
        if function is None and call.callee.text == "should":  # Its matcher is all that it has.
            function = function_of(block_of([call]), call.line)
        elif function is None:
            function = function_of(block_of([]), call.line)
            marks.append(skip(EMPTY, "no block", call.line))
        if isinstance(function.body, Body) and (not title or call.callee.text == "its"):
            source = function.body.source.decode(errors="replace")
            title = clipped(" ".join([title, *source.split()]).strip(), _LONGEST_TITLE)
        self.declare(title, function, scope, marks, call.line)
        if call.callee.text == "its":
            part = method_call(Node("name", "subject"), _title_of(call))
            _define(self.source.tests[-1].scope, "subject", part, call.line)

    def _take_lazy(self, call: Node, function: Node, scope: Scope) -> None:
        """`let` works its value out on first use, and `let!` before each test."""
        method = call.callee.text
        name = next((each.text for each in arguments(call)), "subject")
        statements = function.body.children
        is_plain = len(statements) == 1 and statements[0].kind not in ("if", "switch", "try", "for")
        home = self.home_of(scope)
        value = statements[0] if is_plain else call_of(function, (), call.line)
        _define(home, name, value, call.line)
        if method.startswith("subject") and name != "subject":
            _define(home, "subject", Node("name", name), call.line)
        if method.endswith("!"):
            home.before.append(_assignment(f"{name}!", Node("name", name), call.line))


def _define(scope: Scope, name: str, value: Node, line: int = 0) -> None:
    """A later definition in one group takes the place of an earlier one."""
    scope.definitions[name] = [_assignment(name, value, line or value.line)]


def _assignment(name: str, value: Node, line: int) -> Node:
    return Node("assign", "let", [Node("name", name), value], line)


def _is_for_every_example(call: Node) -> bool:
    """With metadata, a hook in RSpec's configuration is only for the examples that ask for it."""
    is_hook = re.fullmatch(rf"(?:c|conf\w*)\.(?:{_BEFORE})", dotted(call))
    return bool(is_hook) and all(
        each.text in (BLOCK, "each", "example", "all") for each in call.args
    )


def _sets_visibility(statement: Node) -> bool:
    return statement.kind == "name" and statement.text in ("private", "protected", "public")


def _is_a_test(call: Node) -> bool:
    name = _name_of(call)
    is_defined = name == "define_method" and _title_of(call).startswith("test_")
    return is_defined or bool(re.fullmatch(_TESTS, name))


def _declares_tests(node: Node) -> bool:
    calls = (each for each in walk(node, ("function", "class")) if each.kind == "call")
    return any(_is_a_test(e) or re.fullmatch(f"{_GROUPS}|{SHARED}", _name_of(e)) for e in calls)


def _name_of(call: Node) -> str:
    return (
        re.sub(r"^RSpec\.|^subject\.(?=should)", "", dotted(call))
        if call.callee.kind != "call"
        else ""
    )


def _title_of(call: Node) -> str:
    given = arguments(call)[:1]
    if given and given[0].kind in ("name", "member"):  # As in `describe Cart, "#total"`.
        given += (each for each in arguments(call)[1:2] if re.match(r"[#.]|.* ", each.text))
    words = (e.text if e.kind == "string" else show(e, _LONGEST_TITLE).strip('"') for e in given)
    return " ".join(words)


def _marks_of(call: Node) -> Iterator[Node]:
    name, line = call.callee.text, call.line
    if name in SKIP_MARKS or name.startswith("x"):
        yield skip(EMPTY, name, line)
    elif name.startswith("f") and name != "feature":
        yield Node("only", name, (), line)
    title = _title_of(call)
    for each in call.args[1:]:
        if each.kind == "string" and each.text not in title:
            yield from _of_metadata(each.text, TRUE, line)
        elif each.kind == "keyword" and each.text != BLOCK:
            yield from _of_metadata(each.text, each.value, each.line)
        elif each.kind not in ("keyword", "string"):
            yield passed_on(each)


def _of_metadata(name: str, value: Node, line: int) -> Iterator[Node]:
    if name in (*SKIP_MARKS, "unless"):
        yield skip(value, f"{name}:", line)
    elif name == "if":
        yield skip_unless(value, "if:", line)
    elif name == "retry":
        yield retried("retry:", line)
    elif name == "focus" and truth(value) is not False:
        yield Node("only", name, (), line)
    elif name != "aggregate_failures":
        yield passed_on(Node("keyword", name, [value], line))
