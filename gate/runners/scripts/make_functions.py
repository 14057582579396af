"""The functions of make whose result depends on nothing but their arguments."""

from __future__ import annotations

import posixpath

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable


def stem_of(pattern: str, word: str) -> str:
    """What the pattern's `%` stands for, or "" if the word does not match."""
    start, percent, end = pattern.partition("%")
    is_match = percent and word.startswith(start) and word.endswith(end)
    return word[len(start) : len(word) - len(end)] if is_match else ""


def _matches(patterns: str, word: str) -> bool:
    return any(each in (word, word + "%") or stem_of(each, word) for each in patterns.split())


def _patsubst(pattern: str, new: str, text: str) -> Iterable[str]:
    for word in text.split():
        yield new.replace("%", stem_of(pattern, word), 1) if _matches(pattern, word) else word


def _folder_of(word: str) -> str:
    return word.removesuffix(posixpath.basename(word)) or "./"


# Each has the number of its arguments, and gives the words of its result.
FUNCTIONS: dict[str, tuple[int, Callable[..., Iterable[str]]]] = {
    "addprefix": (2, lambda prefix, text: (prefix + word for word in text.split())),
    "addsuffix": (2, lambda suffix, text: (word + suffix for word in text.split())),
    "dir": (1, lambda text: map(_folder_of, text.split())),
    "filter": (2, lambda kept, text: (word for word in text.split() if _matches(kept, word))),
    "filter-out": (2, lambda out, text: (word for word in text.split() if not _matches(out, word))),
    "findstring": (2, lambda part, text: [part] if part in text else []),
    "firstword": (1, lambda text: text.split()[:1]),
    "lastword": (1, lambda text: text.split()[-1:]),
    "notdir": (1, lambda text: map(posixpath.basename, text.split())),
    "patsubst": (3, _patsubst),
    "sort": (1, lambda text: sorted(set(text.split()))),
    "subst": (3, lambda old, new, text: [text.replace(old, new) if old else text + new]),
}
