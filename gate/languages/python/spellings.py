"""Other ways to write the same value, such as those that a linter's fixes choose."""

from __future__ import annotations

from gate.syntax.node import Node, dotted

# What each of Python's types makes when it is given nothing.
_EMPTY_VALUES = {
    "list": ("list", ""),
    "tuple": ("list", "tuple"),
    "dict": ("table", ""),
    "str": ("string", ""),
    "int": ("number", "0"),
    "float": ("number", "0.0"),
    "bool": ("constant", "False"),
    "complex": ("constant", "0j"),
}
# What a test asks, word by word, and the system that it means. gate itself asks none of these.
_SYSTEMS: dict[tuple[str, ...], str] = {
    ("sys", "platform", "win32"): "Windows",
    ("sys", "platform", "darwin"): "macOS",
    ("sys", "platform", "linux"): "Linux",
    ("sys", "platform", "startswith", "win"): "Windows",
    ("sys", "platform", "startswith", "win32"): "Windows",
    ("sys", "platform", "startswith", "darwin"): "macOS",
    ("sys", "platform", "startswith", "linux"): "Linux",
    ("platform", "system", "Windows"): "Windows",
    ("platform", "system", "Darwin"): "macOS",
    ("platform", "system", "Linux"): "Linux",
    ("os", "name", "nt"): "Windows",
}


def written_out(call: Node) -> Node | None:
    """The literal that a call such as `list()` or `dict(a=1)` stands for."""
    name, given = call.callee.text if call.callee.kind == "name" else "", call.args
    if name in _EMPTY_VALUES and not given:
        return Node(*_EMPTY_VALUES[name], (), call.line)
    if name == "dict" and all(each.kind == "keyword" and each.text != "**" for each in given):
        pairs = (Node("pair", "", [Node("string", e.text), e.value], e.line) for e in given)
        return Node("table", "", pairs, call.line)
    if name in ("set", "tuple") and len(given) == 1 and given[0].kind == "list":
        is_plain = given[0].children and given[0].text in ("", "tuple")
        return Node("list", name, given[0].children, call.line) if is_plain else None
    return None


def system_key(condition: Node) -> int | None:
    """One key for all the ways to ask whether this is a given operating system."""
    is_comparison = condition.kind == "compare" and condition.text in ("==", "!=")
    is_question = is_comparison or condition.kind == "call"
    if not is_question or len(condition.children) != 2 or condition.last.kind != "string":
        return None
    system = _SYSTEMS.get((*dotted(condition.first).split("."), condition.last.text))
    if system is None:
        return None
    found = Node("system", system)
    return (Node("not", "", [found]) if condition.text == "!=" else found).key
