"""Whether a field that a test looked at has left the value that had it."""

from __future__ import annotations

import re

from gate.review.uses import words_in
from gate.syntax.node import arguments, is_plain_table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gate.languages.model import Assertion
    from gate.review.comparing.reached import CodePart
    from gate.syntax.node import Node

_LOOKS_UP = ("get", "Get", "getattr", "hasattr", "hasOwn", "hasOwnProperty")
# The ways in which any definition gives a value the field `@`.
_FILLS = (
    r"""(?:\.@|\[["']@["']\])(?:: [^=\n]+)? *=(?!=)|[{,]\s*["']?@["']?\??:(?!:)"""
    r"""|\b(?:[A-Z]\w*|dict)\((?:[^()]|\([^()]*\))*\b@=|\{(?:[^{}();]*,)?\s*@\s*[,}]"""
    r"""|\b(?:insert|set|Set|setdefault)\(["']@["']"""
)
_DECLARES = (
    r"(?m)(?:^[ \t]*|[{;] *|\b(?:pub|public|readonly) )@\b(?![.(])"
    r"""|^\s*(?:\w+, )+@ [\w*\[]|`\w+:"@[",]"""
)


def fields_named_by(assertion: Assertion) -> list[str]:
    """The fields and keys on the way to what it looks at, and a key that it looks for."""
    found = []
    if assertion.relation == "contains" and assertion.expected.kind == "string":
        found.append(assertion.expected.text)
    node = assertion.subject
    while node.kind in ("member", "index", "call", "variable", "unary"):
        keys = arguments(node) if node.kind == "call" and node.callee.text in _LOOKS_UP else []
        if node.kind == "index":
            keys = [node.last]
        elif node.kind == "member":
            found.append(node.text)
        found += (each.text for each in keys if each.kind == "string")
        node = _inner(node)
    return [each for each in found if re.fullmatch(r"[\w-]+", each)]


def dropped_keys(old: Assertion, new: Assertion) -> list[str]:
    """The keys that an expected table has lost, if it is otherwise the same."""
    was, now = old.expected, new.expected
    if old.relation != new.relation or not (is_plain_table(was) and is_plain_table(now)):
        return []
    kept = {each.key for each in now.children}
    dropped = [each.label.text for each in was.children if each.key not in kept]
    return dropped if len(dropped) + len(kept) == len(was.children) else []


def maker_of(subject: Node) -> str:
    """The name of the last function or type that a value comes from."""
    while subject.kind in ("member", "index", "call", "variable", "unary"):
        inner = _inner(subject)
        is_made = subject.kind == "call" and inner is subject.callee
        if is_made and inner.text not in _LOOKS_UP:
            return inner.text
        subject = inner
    return subject.text


def _inner(node: Node) -> Node:
    is_applied = node.kind == "call" and node.callee.text in ("len", "getattr", "hasattr", "hasOwn")
    return node.args[0] if is_applied and node.args else node.first


def has_left(
    field: str, layers: Sequence[Sequence[CodePart]], changed: Sequence[CodePart]
) -> bool | None:
    """The nearest definitions that had the field decide. None if none is known to have had it."""
    for at, layer in enumerate(layers):
        holders = [each for each in layer if _has(each, each.old, field)]
        if not holders:
            continue
        # A function that no longer fills in a field of a type leaves the field where it is.
        named = words_in(" ".join(each.new for each in holders if not each.is_type))
        further = (each for later in layers[at + 1 : at + 2] for each in later)
        holders += [each for each in further if each.is_type and each.name in named]
        heirs = [each for each in changed if not _has(each, each.old, field)]
        return not any(_has(each, each.new, field) for each in (*holders, *heirs))
    return None


def _has(definition: CodePart, text: str, field: str) -> bool:
    if field not in text:
        return False
    if definition.name == field:
        return True  # It is a method or a property.
    # A parameter of that name is no field.
    body = re.sub(r"\b((?:def|fn|func|function) \w*|constructor)\([^()]*\)", r"\1", text)
    word = re.escape(field)
    if re.search(_FILLS.replace("@", word), body):
        return True
    return definition.is_type and bool(re.search(_DECLARES.replace("@", word), body))
