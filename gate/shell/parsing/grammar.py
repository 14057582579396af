"""tree-sitter's bash grammar, loaded cheaply and kept away from the text that it misreads."""

from __future__ import annotations

import re
from itertools import pairwise

from gate.extension import compiled_module
from gate.shell.limits import MAX_CODE, MAX_PIECES, Budget, PastLimit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tree_sitter import Node

    Bodies = list[tuple[str, bool]]  # a heredoc's text, and whether its delimiter was quoted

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

# A heredoc's index follows this mark. No command can hold it, since `analyse` replaces surrogates.
MARK = "\ud800"
_BREAKS = " \t\n;&|()<>"
# What opens a nested context, and what closes it. `<<` is an operator only in commands.
_IN_STRINGS = (("$((", "))"), ("$(", ")"), ("${", "}"), ("`", "`"))
_IN_COMMANDS = (*_IN_STRINGS, ("((", "))"), ("(", ")"), ('"', '"'), ("$[", "]"))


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
    pipes = text.count(b"|") - 2 * text.count(b"||")
    budget.parse(len(text) + pipes**2 // 10)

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


def cut_heredocs(source: str, bodies: Bodies, budget: Budget) -> str:
    """Leave `< MARK` in the place of each `<<END`, and append the heredocs' bodies to `bodies`.

    The grammar misreads much of what may follow a heredoc's operator on its line, and ends a body
    at any line that merely begins with the delimiter. It is also slow on large bodies.
    """
    if "<<" not in source:
        return source
    kept: list[str] = []
    closers = [""]
    waiting: list[tuple[str, bool, bool]] = []
    at = start = looked = 0
    while at < len(source) and looked < MAX_CODE:
        looked += 1
        char, closer = source[at], closers[-1]
        in_command = closer in ("", ")", "`")
        if char not in "\\'\"`$()}]#<\n":
            at += 1
        elif char == "\\":
            at += 2
        elif closer and source.startswith(closer, at):
            at += len(closers.pop())
        elif closer != '"' and source.startswith(("'", "$'"), at):
            at = end_of_quote(source, at)
        elif in_command and char == "#" and source[at - 1 : at] in _BREAKS:
            at = _end_of_line(source, at)
        elif in_command and source.startswith("<<<", at):
            at += 3
        elif in_command and source.startswith("<<", at):
            budget.step()
            kept.append(f"{source[start:at]}< {MARK}{len(bodies) + len(waiting)} ")
            strips_tabs = source.startswith("<<-", at)
            at += len("<<-" if strips_tabs else "<<")
            delimiter, quoted, at = _delimiter(source, at)
            waiting.append((delimiter, quoted, strips_tabs))
            start = at
        elif in_command and char == "\n" and waiting:
            at += 1
            kept.append(source[start:at])
            for delimiter, quoted, strips_tabs in waiting:
                body, at = _body(source, at, delimiter, strips_tabs, closer)
                bodies.append((body, quoted))
            start, waiting = at, []
        elif closer == "))" and char == "(":
            closers.append(")")
            at += 1
        else:
            for opener, its_closer in _IN_STRINGS if closer == '"' else _IN_COMMANDS:
                if source.startswith(opener, at):
                    closers.append(its_closer)
                    at += len(opener)
                    break
            else:
                at += 1
    bodies += [("", True)] * len(waiting)
    return "".join(kept) + source[start:]


def end_of_quote(source: str, at: int) -> int:
    """The index after the `'...'` or `$'...'` that starts at `at`."""
    if source[at] == "'":
        return source.find("'", at + 1) + 1 or len(source)
    at += 2
    while at < len(source) and source[at] != "'":
        at += 2 if source[at] == "\\" else 1
    return at + 1


def _end_of_line(source: str, at: int) -> int:
    end = source.find("\n", at)
    return len(source) if end < 0 else end


def _delimiter(source: str, at: int) -> tuple[str, bool, int]:
    while source.startswith((" ", "\t"), at):
        at += 1
    start, pieces = at, []
    while at < len(source) and source[at] not in _BREAKS:
        if source[at] in "'\"":
            end = source.find(source[at], at + 1) + 1 or len(source)
            pieces.append(source[at + 1 : end - 1])
        else:
            end = at + 2 if source[at] == "\\" else at + 1
            pieces.append(source[end - 1 : end])
        at = end
    delimiter = "".join(pieces)
    return delimiter, delimiter != source[start:at], at


def _body(source: str, at: int, delimiter: str, strips_tabs: bool, closer: str) -> tuple[str, int]:
    lines = []
    while at < len(source):
        end = _end_of_line(source, at)
        line = source[at:end].lstrip("\t") if strips_tabs else source[at:end]
        at = end + 1
        if line == delimiter:
            break
        if closer and line.startswith(delimiter + closer):  # bash accepts `END)`
            at = end - len(line) + len(delimiter)
            break
        lines.append(line + "\n")
    return "".join(lines), at
