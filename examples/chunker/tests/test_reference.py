from chunker import chunk
from hypothesis import assume, given
from inputs import overlaps, strides, texts
from reference import boundaries


@given(texts, overlaps, strides)
def test_boundaries_have_not_moved(text, overlap, stride):
    assume(len(text) > overlap)  # shorter documents never reached an index
    pieces = chunk(text, overlap + stride, overlap)
    found = [(piece.start, piece.start + len(piece.text)) for piece in pieces]
    assert found == boundaries(text, overlap + stride, overlap)
