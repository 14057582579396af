from itertools import pairwise

from chunker import chunk
from hypothesis import given
from inputs import overlaps, strides, texts


@given(texts, overlaps, strides)
def test_no_text_is_lost(text, overlap, stride):
    rebuilt = ""
    for piece in chunk(text, overlap + stride, overlap):
        rebuilt = rebuilt[: piece.start] + piece.text
    assert rebuilt == text


@given(texts, overlaps, strides)
def test_chunks_are_verbatim_slices(text, overlap, stride):
    for piece in chunk(text, overlap + stride, overlap):
        assert piece.text == text[piece.start : piece.start + len(piece.text)]


@given(texts, overlaps, strides)
def test_chunks_keep_to_the_budget(text, overlap, stride):
    for piece in chunk(text, overlap + stride, overlap):
        assert 0 < len(piece.text) <= overlap + stride


@given(texts, overlaps, strides)
def test_overlap_is_bounded(text, overlap, stride):
    for one, following in pairwise(chunk(text, overlap + stride, overlap)):
        assert 0 <= one.start + len(one.text) - following.start <= overlap
