"""Words after expansion. A plain `str` is known exactly."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


class Unknown(str):
    """A word that holds an expansion of unknown value, written as in the source."""


class Found(Unknown):
    """Stands for each file that a `find` would list."""

    roots: tuple[str, ...]
    names: tuple[str, ...]


def all_known(words: Iterable[str]) -> bool:
    return not any(isinstance(word, Unknown) for word in words)


def piece_of(word: str, piece: str) -> str:
    """`piece` was cut from `word`, and is known only if that is."""
    return Unknown(piece) if isinstance(word, Unknown) else piece


UNKNOWN: str = Unknown("?")
