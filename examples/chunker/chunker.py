"""Cuts a document into overlapping chunks for a retrieval index.

It has a bug, left in on purpose: the tests find it.
"""

from typing import NamedTuple


class Chunk(NamedTuple):
    start: int
    text: str


def chunk(text: str, size: int, overlap: int) -> list[Chunk]:
    """Chunks of at most `size` characters, each repeating `overlap` of the one before."""
    if not 0 <= overlap < size:
        raise ValueError("overlap must be at least 0 and less than size")
    chunks: list[Chunk] = []
    start = 0
    while start + overlap < len(text):
        end = _end_of_chunk(text, start, size, overlap)
        chunks.append(Chunk(start, text[start:end]))
        start = end - overlap
    return chunks


def _end_of_chunk(text: str, start: int, size: int, overlap: int) -> int:
    """After the last space that fits, as long as the chunk still gets past its overlap."""
    limit = start + size
    if limit >= len(text):
        return limit
    space = text.rfind(" ", start + overlap, limit)
    return limit if space < 0 else space + 1
