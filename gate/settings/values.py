"""Looks into settings, whose shape is whatever somebody has typed."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MOST_VALUES = 50_000
# Starts a value that code works out, so that gate knows only whether it is the same as another.
COMPUTED = "\0"
# The key under which a table lists the settings that it takes from elsewhere.
ELSEWHERE = "..."


class Unreadable(Exception):
    """The file is broken. Its own tool will say so, and nothing can be compared."""


def dig(settings: Any, *keys: str) -> Any:
    """The value under these keys, or None."""
    for key in keys:
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings


def table(settings: Any, *keys: str) -> dict[Any, Any]:
    found = dig(settings, *keys)
    return found if isinstance(found, dict) else {}


def array(settings: Any, *keys: str) -> list[Any]:
    """The list under these keys. A single value stands for a list of one."""
    found = dig(settings, *keys)
    if isinstance(found, list):
        return found
    return [] if found is None else [found]


def as_written(value: str) -> str:
    """A computed value is shown as its source."""
    return value.partition(" ")[2] if value.startswith(COMPUTED) else value
