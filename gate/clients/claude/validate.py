"""Finds the wrongly typed values that make the client drop hooks without a word."""

from __future__ import annotations

from gate.clients.claude.settings_types import (
    COUNT,
    FLAG,
    LIST,
    NESTED,
    NUMBER,
    OBJECT,
    POSITIVE,
    SETTINGS,
    SWITCH,
    TEXT,
    TEXTS,
)
from gate.clients.hooks.hook_format import Fault, matcher_place, section
from gate.clients.payload import list_of, object_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from gate.clients.claude.settings_types import Shape
    from gate.clients.hooks.hook_format import HookEntry, Place
    from gate.clients.payload import Json

_KINDS: dict[str, Callable[[Any], bool]] = {
    TEXT: lambda value: isinstance(value, str),
    FLAG: lambda value: isinstance(value, bool),
    NUMBER: lambda value: type(value) in (int, float),
    POSITIVE: lambda value: type(value) in (int, float) and value > 0,
    COUNT: lambda value: type(value) in (int, float) and value > 0 and value % 1 == 0,
    NESTED: lambda value: not value,
    LIST: lambda value: isinstance(value, list),
    OBJECT: lambda value: isinstance(value, dict),
    SWITCH: lambda value: isinstance(value, dict | bool),
    TEXTS: lambda value: isinstance(value, str | list),
}

_HANDLER: dict[str, Shape] = {
    "type!": ("command", "prompt", "agent", "http", "mcp_tool"),
    "timeout": POSITIVE,
    "statusMessage": TEXT,
    "if": TEXT,
    "once": FLAG,
}
_HANDLER_OF_TYPE: dict[str, dict[str, Shape]] = {
    "command": {
        "command!": TEXT,
        "args": [TEXT],
        "shell": ("bash", "powershell"),
        "onFailure": ("continue", "block"),
        "async": FLAG,
        "asyncRewake": FLAG,
    },
    "prompt": {"prompt!": TEXT},
    "agent": {"prompt!": TEXT},
    "http": {"url!": TEXT},
}
_GROUP: dict[str, Shape] = {"matcher": TEXT, "hooks!": LIST}
# Under any other event, the client skips a faulty hook and keeps the rest.
_STRICT_EVENTS = ("PreToolUse", "PermissionRequest")


def fatal_faults(settings: Json) -> list[Fault]:
    """Each value that costs the file all of its hooks, with what it should be."""
    faults = list(_faults(settings, SETTINGS, ()))
    for event in _STRICT_EVENTS:
        faults += _event_faults(settings, event)
    return faults


def _event_faults(settings: Json, event: str) -> Iterator[Fault]:
    groups = section(settings, "hooks").get(event)
    if groups is not None:
        yield from _faults(groups, [_GROUP], ("hooks", event))
    for outer, group in enumerate(list_of(groups)):
        for inner, handler in enumerate(list_of(object_of(group).get("hooks"))):
            kind = str(object_of(handler).get("type"))
            shape = _HANDLER | _HANDLER_OF_TYPE.get(kind, {})
            yield from _faults(handler, shape, ("hooks", event, outer, "hooks", inner))


def faults_of_entry(settings: Json, entry: HookEntry) -> list[Fault]:
    """What makes the client skip this one hook."""
    own_places = (entry.place, matcher_place(entry.place))
    faults = _event_faults(settings, entry.event)
    return [fault for fault in faults if fault.place[: len(entry.place)] in own_places]


def _faults(value: Any, shape: Shape, place: Place) -> Iterator[Fault]:
    if isinstance(shape, dict) and isinstance(value, dict):
        for marked, inner in shape.items():
            key = marked.removesuffix("!")
            if key in value:
                yield from _faults(value[key], inner, (*place, key))
            elif key != marked:
                yield Fault((*place, key), "given")
    elif isinstance(shape, list) and isinstance(value, list):
        [item_shape] = shape
        for index, item in enumerate(value):
            yield from _faults(item, item_shape, (*place, index))
    elif isinstance(shape, dict | list):
        yield Fault(place, OBJECT if isinstance(shape, dict) else LIST)
    elif isinstance(shape, tuple):
        if value not in shape:
            yield Fault(place, f"one of {', '.join(shape)}")
    elif not _KINDS[shape](value):
        yield Fault(place, shape)
