"""Ways to pair what a change takes away with what it brings, for tests and assertions alike."""

from __future__ import annotations

from collections import deque

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Iterable, Sequence, Set
    from typing import TypeVar

    T = TypeVar("T")


def pairs_by(old: Sequence[T], new: Sequence[T], key: Callable[[T], Hashable]) -> list[tuple[T, T]]:
    """Each old item takes the first new one with the same key that is still free."""
    if not old or not new:
        return []
    waiting: dict[Hashable, deque[T]] = {}
    for each in new:
        waiting.setdefault(key(each), deque()).append(each)
    return [(each, queue.popleft()) for each in old if (queue := waiting.get(key(each)))]


def best_pairs(scored: Iterable[tuple[float, T, T]]) -> list[tuple[T, T]]:
    """The highest scores choose first, and no item is in two pairs."""
    found = []
    taken: set[int] = set()
    for _, old, new in sorted(scored, key=lambda each: -each[0]):
        if id(old) not in taken and id(new) not in taken:
            taken |= {id(old), id(new)}
            found.append((old, new))
    return found


def unpaired(items: Iterable[T], pairs: Iterable[tuple[T, T]]) -> list[T]:
    taken = {id(each) for both in pairs for each in both}
    return [each for each in items if id(each) not in taken]


def likeness(a: Set[str], b: Set[str]) -> float:
    """The share of their words that both have."""
    return len(a & b) / (len(a | b) or 1)
