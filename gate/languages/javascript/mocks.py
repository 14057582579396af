"""What the mocks of jest, vitest, node:test, jasmine and sinon replace."""

from __future__ import annotations

import re

from gate.languages.javascript.declarations import name_of
from gate.syntax.node import Node, arguments, dotted

MODULE_MOCK = r"(?:jest|vi)\.(?:mock|doMock|setMock|unstable_mockModule)|(?:t\.)?mock\.module"
_METHOD_MOCK = (
    r"(?:jest|vi)\.(?:spyOn|replaceProperty)|(?:t\.)?mock\.method|spyOn"
    r"|(?:sinon|sandbox)\.(?:stub|replace)"
)
_ANSWERS = (
    r"mock(?:Implementation|ReturnValue|Re(?:solved|jected)Value)(?:Once)?|returnValue|callFake"
)


def mock_of(call: Node) -> Node | None:
    name, given = name_of(call), arguments(call)
    if re.fullmatch(MODULE_MOCK, name) and given:
        module = given[0]
        if module.kind == "call" and module.args:  # It is written as `import("./a")`.
            module = module.args[0]
        return Node("mock", f"module {module.text}")
    if re.fullmatch(_ANSWERS, call.callee.text) and call.callee.kind == "member":
        target = _answered(call.callee.owner)
        return Node("mock", target) if target else None
    is_spy = name.endswith("spyOn") or (name.endswith("mock.method") and len(given) < 3)
    if re.fullmatch(_METHOD_MOCK, name) and len(given) > 1 and not is_spy:
        owner, method, *_ = given
        return Node("mock", f"{dotted(owner)}.{method.text}")
    return None


def _answered(owner: Node) -> str:
    """The name of the mock at the start of a chain of answers."""
    while owner.kind in ("call", "member") and _is_link(name_of(owner)):
        owner = owner.first
    inner = arguments(owner)[:2] if owner.kind == "call" else [owner]
    return ".".join(dotted(each) or each.text for each in inner if each.kind != "function")


def _is_link(name: str) -> bool:
    is_start = re.fullmatch(_METHOD_MOCK, name) or name.endswith("mocked")
    return not is_start and bool(re.search(r"\.(?:mock\w+|and)$", name))
