"""tree-sitter's bash grammar, loaded cheaply and kept away from the text that it misreads."""

from __future__ import annotations

import re
import sys
from itertools import pairwise

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from typing import Any

    from tree_sitter import Node

# The parser sees the right side, and words are read from the real text at the same offsets.
_MASKS = (
    (b"\\\\", b"__"),
    (b"\\ ", b"__"),
    (b"\\\t", b"__"),
    (b"\\\n", b"\\\0"),
    (b"\n\\\0", b"\n  "),
    (b"\n\\", b"\n_"),
    (b"\\\0", b"\\\n"),
    (b"\r", b"_"),
    (b"\v", b"_"),
    (b"\f", b"_"),
    (b"<>", b"< "),
    (b"$|", b"_|"),
    (b"$ ", b"_ "),
    (b"$\n", b"_\n"),
)
_TIMED_BLOCK = rb"(?m)((?:^|[;&|(]) {0,9})time(?= (?:\{ |\(|for |while ))"
_ON_ONE_LINE = ("command", "declaration_command", "unset_command", "file_redirect")


def _find(name: str, folders: Sequence[str] | None) -> ModuleSpec:
    for finder in sys.meta_path:
        if spec := finder.find_spec(name, folders):
            return spec
    raise ModuleNotFoundError(f"No module named {name!r}", name=name)


def _extension(package: str) -> Any:
    """A package's compiled module alone: its `__init__` costs more than the whole analysis."""
    spec: Any = _find(f"{package}._binding", _find(package, None).submodule_search_locations)
    module = spec.loader.create_module(spec)
    spec.loader.exec_module(module)
    return module


_binding = _extension("tree_sitter")
_language = _binding.Language(_extension("tree_sitter_bash").language())


def tree_of(source: str) -> Node:
    """The root of the syntax tree. Its byte offsets are indexes into `source`."""
    masked = source.encode("ascii", "replace")
    for text, mask in _MASKS:
        masked = masked.replace(text, mask)
    if b"time " in masked:
        masked = re.sub(_TIMED_BLOCK, rb"\1    ", masked)
    parser = _binding.Parser(_language)
    root: Node = parser.parse(masked + b"\n").root_node
    if ends := _missed_ends(root, masked):
        mended = bytearray(masked + b"\n")
        for end in ends:
            mended[end] = ord(";")
        root = parser.parse(bytes(mended)).root_node
    return root


def _missed_ends(root: Node, masked: bytes) -> list[int]:
    """Where a command ran on into the next line, as the grammar lets it after `a | b | c`."""
    ends = []
    at = 0
    while at := masked.find(b"\n", at) + 1:
        node = root.descendant_for_byte_range(at - 1, at)
        if node and node.type in _ON_ONE_LINE and masked[at - 2 : at - 1] != b"\\":
            words = [child for child in node.children if child.type != "comment"]
            for before, after in pairwise(words):
                gap = masked[before.end_byte : after.start_byte]
                if b"\n" in gap.replace(b"\\\n", b""):
                    ends.append(before.end_byte)
            at = node.end_byte
    return ends
