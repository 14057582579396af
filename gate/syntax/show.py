"""A node as a few words of source, for a person to read."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from gate.syntax.node import Node

_ESCAPES = str.maketrans({"\n": "\\n", "\t": "\\t", "\r": "\\r", '"': '\\"'})
_FORMS = {
    "member": "{0}.{text}",
    "index": "{0}[{1}]",
    "keyword": "{text}={0}",
    "pair": "{0}: {1}",
    "compare": "{0} {text} {1}",
    "binary": "{0} {text} {1}",
    "unary": "{text}{0}",
    "formatted": "{0}{text}",
    "spread": "...{0}",
    "slice": "{0}:{1}",
    "ternary": "{0} ? {1} : {2}",
    "if": "if {0}",
    "while": "while {0}",
    "for": "for {0} in {1}",
    "unless": "not {0}",
    "import": "{text} from {0}",
}
_KEYWORDS = ("not", "return", "raise", "await", "yield", "assert", "with", "defer", "go")
_DEEPEST = 5
_MOST_ITEMS = 12


def show(node: Node, width: int = 60) -> str:
    return clipped(_shown(node, 0), width)


def clipped(text: str, width: int = 60) -> str:
    text = "".join(each if each.isprintable() else " " for each in text[: width + 1])
    return text if len(text) <= width else f"{text[: width - 3]}..."


def contrast(before: str, after: str, width: int = 60) -> tuple[str, str]:
    """Both texts, cut so that the first place where they differ can be seen."""
    pairs = enumerate(zip(before, after, strict=False))
    same = next((at for at, (a, b) in pairs if a != b), min(len(before), len(after)))
    if max(len(before), len(after)) > width and same > width // 2:
        before, after = (f"...{text[same - width // 4 :]}" for text in (before, after))
    return clipped(before, width), clipped(after, width)


def differences(old: Node, new: Node, width: int = 60) -> tuple[str, str]:
    """The largest parts of two nodes that are short enough to read, around what differs."""
    while True:
        before, after = show(old, 2000), show(new, 2000)
        pairs = [(a, b) for a, b in zip(old.children, new.children, strict=False) if a.key != b.key]
        is_clear = before != after and max(len(before), len(after)) <= width
        if is_clear or not pairs or (not old.is_shaped_like(new) and before != after):
            return contrast(before, after, width)
        old, new = pairs[0]


def _shown(node: Node, depth: float) -> str:
    kind, text = node.kind, node.text
    if kind == "string":
        return f'"{text.translate(_ESCAPES)}"'
    if kind == "member" and node.key == hash(("name", text)):
        return text  # It is imported from a module, which the source need not name.
    if kind in ("function", "class", "doctest", "closure"):
        return text or kind
    if kind in ("variable", "given", "when", "outcome") and node.children and depth <= _DEEPEST:
        return text if kind == "variable" and text else _shown(node.first, depth + 1)
    if not node.children and kind not in ("list", "table"):
        return text or ("" if kind == "empty" else kind)
    if depth > _DEEPEST:
        return "..."
    # A chain of calls is read from its start, so it does not count as depth.
    is_chain = kind in ("call", "member")
    children = enumerate(node.children[:_MOST_ITEMS])
    parts = [_shown(child, depth + (0.25 if is_chain and not at else 1)) for at, child in children]
    if len(node.children) > _MOST_ITEMS:
        parts.append("...")
    return _put_together(node, parts)


def _put_together(node: Node, parts: list[str]) -> str:
    """`parts` are the words for its children."""
    kind, text = node.kind, node.text
    if kind in _FORMS:
        return _FORMS[kind].format(*parts, text=text)
    if kind == "call":
        callee, *given = parts
        prefix = "new " if text == "new" else ""
        return f"{prefix}{callee}({_listed(given)})"
    if kind == "assign":
        return f"{parts[0]} {'=' if text == 'let' else text} {parts[1]}"
    if kind == "list":
        return {"tuple": "({})", "set": "{{{}}}"}.get(text, "[{}]").format(_listed(parts))
    if kind == "table":
        return f"{{{_listed(parts)}}}"
    if kind == "template":
        pieces = zip(node.children, parts, strict=False)
        inner = "".join(part[1:-1] if e.kind == "string" else f"{{{part}}}" for e, part in pieces)
        return f'"{inner}"'
    if kind in ("and", "or"):
        return f" {kind} ".join(parts)
    if kind in _KEYWORDS:
        return f"{kind} {parts[0]}"
    return " ".join(filter(None, (text, *parts)))


def _listed(parts: Iterable[str]) -> str:
    return ", ".join(parts)
