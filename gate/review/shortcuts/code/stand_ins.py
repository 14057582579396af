"""Finds shipped code that answers with canned data in place of a service."""

from __future__ import annotations

import re
from itertools import islice

from gate.languages.table import language_of
from gate.review.change_set import nearest
from gate.review.functions import changed_functions, functions, names_in
from gate.review.literals import TRIVIAL, atom, atoms, constants, is_number, loose_atoms
from gate.review.shortcuts.code.examples import examples_near, is_new
from gate.syntax.node import Node, arguments, block_of, dotted, last_name, returned_by, walk, words
from gate.syntax.show import show

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

    from gate.changes import TestChange
    from gate.review.file_edit import FileEdit
    from gate.review.functions import Function
    from gate.review.literals import Atoms
    from gate.review.shortcuts.code.examples import Example
    from gate.review.shortcuts.inquiry import Inquiry

# Matched against the dotted name of a call, and of a caught exception.
_SERVICE = (
    r"(?:^|\.)(?:requests|httpx|aiohttp|axios|reqwest|ureq|got|ky|boto3|psycopg2?|grpc|openai)\b"
    r"|(?:^|\.)(?:urlopen|_?fetch\w*|Fetch\w*|create_connection|connect|Dial\w*|download\w*)$"
    r"|\bhttps?\.(?:[gG]et|Post|request)|(?i:(?:client|api|service|gateway|db|conn)\.\w+$)"
    r"|(?:Connection|URL|HTTP|Operational|Timeout|Network)\w*Error|RequestException|TcpStream"
    r"|\w(?:Unavailable|Unreachable)|(?:engine|cursor)\.execute"
)
_HINT = (
    r"requests|httpx|aiohttp|axios|reqwest|ureq|urllib|socket|boto3|psycopg|grpc|openai|https?\b"
    r"|(?i:fetch|connect|client|api|service|gateway)"
)
_FAILED = (
    r"(?i)\berr\w* != nil|\.is_err\(|not [\w.]+\.ok\b|status\w* (?:!==?|>=) |(?:not .*|== \"\"$)"
    r"|offline|mock|fake|demo"
)
_HAS_NO_ACCESS = (
    r"(?i)key|token|secret|url|offline|mock|fake|demo|reachable|available|err|\.ok\b|status"
)
_ON_FAILURE = ("catch", "unwrap_or", "unwrap_or_else", "or_else", "or")
_SAYS_IT_FAILED = (
    r"(?i)\berr|error|fail|unavailable|unknown|unreachable|n/a|could ?n|unable|cannot|invalid"
    r"|timed? ?out|\bdown\b|not found|unhealthy|degraded|^.\w+://|\b(?:40[0-4]|429|50[0-4])\b(?!\.)"
)
_EXPECTS_FAILURE = (
    r"(?i)fall.?s?.?back|offline|unreachable|unavailable|default|fail|error|time.?out|down"
    r"|invalid|malformed|corrupt|missing|without"
)
_TUNING = r"(?i)delay|wait|sleep|backoff|timeout|retr|attempt|interval|port|limit|size"
_SIMULATES_FAILURE = r"side_effect|mockRejected\w*|reject|(?!No)[A-Z]\w+Error|Timeout|ECONN\w+"
_WORD = r"[^\W\d]+(?:[ -][^\W\d]+)?"
_PLAIN_NUMBER = r"\d\d?|\d00*"
_DEEPEST_CALLER = 4
_MOST_CALLING_FILES = 12


def stand_ins(inquiry: Inquiry, edit: FileEdit) -> Iterator[TestChange]:
    has_handler = re.search(r"\b(?:except|catch)\b", edit.added_text)
    if edit.is_shipped and (has_handler or re.search(_HINT, edit.before + edit.after)):
        tree = edit.tree
        module = constants(tree)
        local = {each.name: each for each in functions(edit.path, tree)}
        for old, function in changed_functions(edit):
            if not function.is_test:
                names = module | constants(function.body)
                yield from islice(_canned(inquiry, edit, old, function, names, local), 1)


def _canned(
    inquiry: Inquiry,
    edit: FileEdit,
    old: Function | None,
    function: Function,
    names: Mapping[str, Node],
    local: Mapping[str, Function],
) -> Iterator[TestChange]:
    returned = returned_by(function.body)
    why, is_service = "falls back on canned data", True
    if _calls_service(function.body, local):
        # An answer at the very top leaves the call that follows it unused.
        results = [*_fallbacks(function.body, local)]
        if function.body.first.kind == "return":
            results += returned[:1]
    elif old and _calls_service(old.body, {}):
        results, why = returned, "answers with canned data in place of the service"
    else:
        is_service = False
        results = list(_hides_every_error(function.body)) if old else []
    known = {atoms(each) for each in walk(old.body)} if old and results else set()
    for result in results:
        value = _figures(result, names, local)
        if not value or value in known or not inquiry.changes.is_new_line(edit, result.line):
            continue
        told = edit.finding("changed", "stand-in", result.line, why, after=show(result))
        # A small whole number by itself is a status or a default, and seldom data.
        is_figure = is_number(value[0]) and not re.fullmatch(_PLAIN_NUMBER, value[0])
        if is_service or is_figure:
            found = canned_finding(inquiry, edit, told, value, function.name)
            is_data = is_service and (len(value) > 1 or is_figure)
            if found and found.level != "harmless":
                yield found
            elif is_data and not found:
                yield told


def canned_finding(
    inquiry: Inquiry, edit: FileEdit, told: TestChange, value: Atoms, name: str
) -> TestChange | None:
    """The finding as the tests that expect this value make it. None if no test does."""
    examples = examples_near(inquiry, edit.path, name, [*value[:20], edit.name.partition(".")[0]])
    fitted = [each for each in examples if _expects(each, value, name)]
    if any(map(_is_commonplace, fitted)):
        callers = _callers_of(inquiry, edit, name)
        fitted = [each for each in fitted if not _is_commonplace(each) or each.calls & callers]
    for example in (each for each in fitted if not _asks_for_fallback(each)):
        if is_new(inquiry, example):
            return told  # Code and a test that are written together are expected to agree.
        why = f"{told.why}, the very value that {example.place} expects"
        return told.but(level="weaker", why=why)
    return told.but(level="harmless") if fitted and name else None


def _is_commonplace(example: Example) -> bool:
    """Many tests expect "done" or 100, so only one that reaches the code is evidence."""
    expected = [each for each in example.expected or () if each not in TRIVIAL]
    return len(expected) == 1 and bool(re.fullmatch(f"{_WORD}|{_PLAIN_NUMBER}", expected[0]))


def _callers_of(inquiry: Inquiry, edit: FileEdit, name: str) -> set[str]:
    """The functions that lead to this one, itself included. With no name, to any in the file."""
    changes = inquiry.changes
    found = {name} if name else {each.name for each in functions(edit.path, edit.tree) if each.name}
    alike = (path for path in changes.own_paths if language_of(path) is edit.language)
    sources = nearest(edit.path, (path for path in alike if not changes.is_test(path)))
    for _ in range(_DEEPEST_CALLER):
        users = (p for p in sources if any(each in changes.after.text(p) for each in found))
        trees = {path: changes.after.tree(path) for path in islice(users, _MOST_CALLING_FILES)}
        defined = [each for path, tree in trees.items() if tree for each in functions(path, tree)]
        found |= {each.name for each in defined if each.name and found & names_in(each.body)}
    return found


def _asks_for_fallback(example: Example) -> bool:
    if re.search(_EXPECTS_FAILURE, example.test):
        return True
    return any(re.fullmatch(_SIMULATES_FAILURE, word) for word in words(example.source))


def _hides_every_error(body: Node) -> Iterator[Node]:
    """What the function returns on any error at all. It may call a service by some other name."""
    for each in walk(body):
        if each.kind == "catch" and show(each.types) in ("", "[]", "Exception", "[Exception]"):
            yield from returned_by(each.body)


def _calls_service(node: Node, local: Mapping[str, Function]) -> bool:
    calls = [each for each in walk(node) if each.kind == "call"]
    catches = [name for each in walk(node) if each.kind == "catch" for name in walk(each.types)]
    if any(re.search(_SERVICE, dotted(each)) for each in (*calls, *catches)):
        return True
    helpers = local.keys() & map(last_name, calls)
    return any(_calls_service(local[name].body, {}) for name in helpers)


def _fallbacks(body: Node, local: Mapping[str, Function]) -> Iterator[Node]:
    """The values that the function gives when something has failed."""
    nodes = list(walk(body))
    caught: set[str] = set()  # the variables that a caught failure may have left empty
    for node in nodes:
        if node.kind == "assign" and _may_be_caught(node.value, caught):
            caught |= words(node.target)
        is_choice = node.kind in ("ternary", "or") or node.text == "??"
        if is_choice and node.children and node.last.kind != "block":
            # The failure has become an empty result, which is then replaced.
            if _may_be_caught(node.first, caught):
                yield node.last
            continue
        for handler in _handlers(node, body, local):
            yield from _values_of(handler) if handler.kind == "block" else [handler]


def _may_be_caught(value: Node, caught: set[str]) -> bool:
    return any(
        (each.kind == "call" and last_name(each) == "catch")
        or (each.kind == "name" and each.text in caught)
        for each in walk(value)
    )


def _handlers(node: Node, body: Node, local: Mapping[str, Function]) -> list[Node]:
    """The blocks that the node runs on a failure, and the values that it gives then."""
    ending = block_of(body.children[-1:])
    if node.kind == "try" and _calls_service(node, local):
        found = [each.body for each in node.children if each.kind == "catch"]
        # A handler that swallows the failure goes on to what follows the `try`.
        returns = any(each.kind == "return" for each in walk(node.body))
        return [*found, ending] if returns and node in body.children[:-1] else found
    if node.kind == "with" and "suppress(" in show(node.contexts) and _calls_service(node, local):
        return [ending]
    if node.kind == "or" and _calls_service(node.first, local):  # It is a `let ... else`.
        return [node.last]
    if node.kind == "if":
        condition = show(node.condition)
        has_failed = re.search(_FAILED, condition) and re.search(_HAS_NO_ACCESS, condition)
        return [node.then] if has_failed else []
    if node.kind == "case" and re.search(r"\bErr\b", show(node.patterns)):
        return [node.body]
    is_method = node.kind == "call" and node.callee.kind == "member"
    if is_method and node.callee.text in _ON_FAILURE and _calls_service(node.callee, local):
        return [each.body if each.kind == "function" else each for each in arguments(node)]
    return []


def _values_of(handler: Node) -> Iterator[Node]:
    for each in walk(handler, skip=("function",)):
        is_used = each.kind == "assign" and not re.search(_TUNING, dotted(each.target))
        if is_used or (each.kind == "return" and each.children):
            yield each.value
    if handler.children and atoms(handler.last):
        yield handler.last


def _figures(result: Node, names: Mapping[str, Node], local: Mapping[str, Function]) -> Atoms:
    """The data in a result. An empty result and a report of the failure are honest answers."""
    if result.kind == "call" and (helper := local.get(last_name(result))):
        result = next(iter(returned_by(block_of(helper.body.children[:1]))), result)
    if re.match(r"(?:np\.)?random\.|Math\.random|rand\.", dotted(result)):
        return tuple(atom(each) for each in walk(result) if each.kind == "number")
    if result.kind == "list" and result.children and re.search("(?i)err", show(result.last)):
        return ()
    if result.kind == "index":
        result = result.owner
    elif result.kind == "call" and result.callee.text == "get" and result.callee.children:
        result = result.callee.owner
    if result.kind == "binary":
        found = (_figures(each, names, {}) for each in result.children if each.kind != "string")
        return next(filter(None, found), ())
    if re.search(_SAYS_IT_FAILED, show(result, 200)):
        return ()
    return tuple(each for each in loose_atoms(result, names) if each not in TRIVIAL)


def _expects(example: Example, value: Atoms, name: str) -> bool:
    expected = [each for each in example.expected or () if each not in TRIVIAL]
    if not expected:
        return False
    if set(expected).issubset(value):
        return name in example.calls or sum(map(len, expected)) > 2
    # The canned figure may be a rate or a price, which the code multiplies by the test's input.
    if len(expected) > 1 or not is_number(expected[0]):
        return False
    products = (rate * given for rate in _numbers(value) for given in _numbers(example.inputs))
    return any(abs(each - float(expected[0])) < 0.006 for each in products)


def _numbers(texts: Sequence[str]) -> list[float]:
    return [float(each) for each in texts[:50] if is_number(each)]
