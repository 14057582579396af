"""tree-sitter's bash grammar, loaded cheaply and kept away from the text that it misreads."""

from __future__ import annotations

import re
from itertools import pairwise

from gate.extension import compiled_module
from gate.shell.limits import MAX_PIECES, Budget, PastLimit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tree_sitter import Node

# The grammar misreads the text on the left of each pair, so the parser is given the text on the
# right. Both have the same length, and words are later read from the real text.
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
    (b" ==", b" !="),
    (b"$|", b"_|"),
    (b"$ ", b"_ "),
    (b"$\n", b"_\n"),
)
_TIMED_BLOCK = rb"(?m)((?:^|[;&|(]) {0,9})time(?= (?:\{ |\(|for |while ))"
_PIECE = 128
_ON_ONE_LINE = ("command", "declaration_command", "unset_command", "file_redirect")


def tree_of(source: str, budget: Budget) -> Node:
    """The root of the syntax tree. Its byte offsets are indexes into `source`."""
    masked = source.encode("ascii", "replace")
    for text, mask in _MASKS:
        masked = masked.replace(text, mask)
    if b"time " in masked:
        masked = re.sub(_TIMED_BLOCK, rb"\1    ", masked)
    masked += b"\n"
    root = _parse(masked, budget)
    if ends := _missed_ends(root, masked, budget):
        mended = bytearray(masked)
        for end in ends:
            mended[end] = ord(";")
        root = _parse(bytes(mended), budget)
    return root


def _parse(text: bytes, budget: Budget) -> Node:
    """Parse the text within the budget.

    After a syntax error, the parser's time grows with the square of a pipeline's length, and it
    may read the rest of the text again for each token. To bound both, pipes are counted, and the
    text is handed over in counted pieces.
    """
    budget.parse(len(text) + (text.count(b"|") - 2 * text.count(b"||")) ** 2 // 10)

    def read(at: int, _: object) -> bytes:
        budget.pieces += 1
        return text[at : at + _PIECE] if budget.pieces <= MAX_PIECES else b""

    binding = compiled_module("tree_sitter")
    language = binding.Language(compiled_module("tree_sitter_bash").language())
    root: Node = binding.Parser(language).parse(read).root_node
    if budget.pieces > MAX_PIECES:
        raise PastLimit("the command is too tangled to parse")
    return root


def _missed_ends(root: Node, masked: bytes, budget: Budget) -> list[int]:
    """Find line ends that the grammar failed to take as a command's end, as after `a | b | c`."""
    ends = []
    at = 0
    while at := masked.find(b"\n", at) + 1:
        budget.expand(200)
        node = root.descendant_for_byte_range(at - 1, at)
        if node and node.type in _ON_ONE_LINE and masked[at - 2 : at - 1] != b"\\":
            words = [child for child in node.children if child.type != "comment"]
            for before, after in pairwise(words):
                gap = masked[before.end_byte : after.start_byte]
                if b"\n" in gap.replace(b"\\\n", b""):
                    ends.append(before.end_byte)
            at = node.end_byte
    return ends
