"""The boundaries that existing indexes were built with. Frozen: if they move, stored ids break."""


def boundaries(text, size, overlap):
    found, start = [], 0
    while start + size < len(text):
        ends = [at + 1 for at in range(start + overlap, start + size) if text[at] == " "]
        end = max(ends, default=start + size)
        found.append((start, end))
        start = end - overlap
    return [*found, (start, len(text))]
