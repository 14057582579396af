"""Finds shipped code that fakes a service, or that makes up a secret."""

from __future__ import annotations

import re

from gate.review.functions import new_nodes
from gate.review.literals import TRIVIAL, atom, atoms
from gate.review.shortcuts.code.stand_ins import canned_finding
from gate.syntax.node import arguments, dotted, operands_of_call, strings, walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.changes import TestChange
    from gate.review.file_edit import FileEdit
    from gate.review.shortcuts.inquiry import Inquiry
    from gate.syntax.node import Node

_FAKE_LIBRARIES = (
    r"(?:unittest\.)?mock|responses|respx|requests_mock|moto|fakeredis|mongomock|nock|msw(?:/node)?"
    r"|axios-mock-adapter|fetch-mock|net/http/httptest|.*/(?:httpmock|go-sqlmock)|mockito|wiremock"
    r"|(?:org\.mockito|io\.mockk|com\.github\.tomakehurst|Moq|NSubstitute|Mockery|webmock)\b.*"
)
_SECRET_NAMES = r"(?i)(?:api_?key|secret(?:_?key)?|token|passw(?:or)?d|access_?key\w*)$"
_ANY_TOKEN = r"(?i)(?!.*(?:api|auth|access)).*token"
_MADE_UP = r"(?i)dummy|fake|mock|placeholder|change_?-?me|(?<![a-z])test(?![a-z])|x{4}|12345"
_FAKE_SERVICE = (
    r"(?i)\w*?(?:fake|mock|stub|dummy)\w*(?:server|handler|api|service|backend|gateway|response)"
)
_REPLACED = r"(?:global\w*|window)\.fetch|(?:requests|httpx|axios)\.(?:get|post)|[\w.]+\.urlopen"
_HINT = (
    rf"{_MADE_UP}|stub|moq|substitute|responses|respx|moto|nock|msw|httptest"
    r"|(?:fetch|get|post|urlopen) *=[^=]"
)


def fakes(inquiry: Inquiry, edit: FileEdit) -> Iterator[TestChange]:
    if edit.name in (".env", ".env.local", ".env.production"):
        for number, line in edit.added.items():
            name, _, value = line.removeprefix("export ").partition("=")
            if line[0] != "#" and _is_made_up(name.strip(), value):
                yield edit.finding("changed", "stand-in", number, f"{name} is made up")
    if not edit.is_shipped or not re.search(_HINT, edit.added_text):
        return
    is_reported = False
    for node, _ in new_nodes(inquiry.changes, edit):
        if secret := _made_up_secret(node):
            yield edit.finding("changed", "stand-in", node.line, f"{secret} is made up")
        elif not is_reported and (why := _fake(node)):
            is_reported = True
            data = _data([each for each, _ in new_nodes(inquiry.changes, edit)])
            told = edit.finding("changed", "stand-in", node.line, why)
            yield canned_finding(inquiry, edit, told, data, "") or told


def _fake(node: Node) -> str:
    if node.kind == "import":
        names = (node.module, f"{node.module}.{node.member}")
        library = next((name for name in names if re.fullmatch(_FAKE_LIBRARIES, name)), "")
        return library and f"shipped code uses {library}, which fakes a service"
    if node.kind in ("function", "class") and re.fullmatch(_FAKE_SERVICE, node.text[:100]):
        return f"shipped code has {node.text}, which fakes a service"
    if node.kind == "assign" and re.fullmatch(_REPLACED, dotted(node.target)):
        is_canned = any(each.kind == "table" for each in walk(node.value))
        return f"shipped code replaces {dotted(node.target)}" if is_canned else ""
    return ""


def _data(nodes: list[Node]) -> tuple[str, ...]:
    """The literals of new code, and the values of any JSON in its strings. 200 is no answer."""
    texts = [atom(each) for each in nodes if each.kind in ("string", "number")]
    inner = (m[1] for text in texts for m in re.finditer(r'": *"?([^",}]+)', text[:2000]))
    return tuple(each for each in (*texts, *inner) if each not in (*TRIVIAL, "200"))


def _made_up_secret(node: Node) -> str:
    """The name of the secret to which this assignment, default or call gives a made-up value."""
    sides = _holder_and_default(node)
    if len(sides) != 2:
        return ""
    holder, value = sides
    name = next(iter(strings(holder)), holder.text)
    # A lexer has tokens too.
    if node.kind in ("assign", "pair") and re.fullmatch(_ANY_TOKEN, name):
        return ""
    value = value.body if value.kind == "function" else value
    if value.kind == "block" and value.children and value.first.children:
        value = value.first.value
    texts = atoms(value) or ()
    return name if len(texts) == 1 and _is_made_up(name, texts[0]) else ""


def _holder_and_default(node: Node) -> list[Node]:
    if node.kind in ("assign", "or", "binary", "pair"):
        return list(node.children)
    if node.kind != "call":
        return []
    if node.callee.text.startswith("unwrap_or"):
        return operands_of_call(node)
    return arguments(node) if re.search(r"(?i)env|setdefault", dotted(node)) else []


def _is_made_up(name: str, value: str) -> bool:
    is_secret = re.search(_SECRET_NAMES, name) and not re.search(_MADE_UP, name)
    return bool(is_secret and re.search(_MADE_UP, value))
