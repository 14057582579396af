"""Adds gate's entries to a settings file's text, and takes them out again."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, cast

from gate.clients.hooks import hook_command, json_edit
from gate.clients.hooks.hook_format import HookEntry, HookFormat
from gate.clients.hooks.json_edit import JsonLayout, JsonNode, outline

if TYPE_CHECKING:
    from gate.clients.hooks.hook_format import Place
    from gate.clients.payload import Json

_USUAL_LAYOUT = JsonLayout()


def register(
    hooks: HookFormat,
    text: str,
    command: str,
    check_seconds: int,
    runs: Callable[[HookEntry], bool],
    layout: JsonLayout = _USUAL_LAYOUT,
) -> str:
    """Leave each event with one sound entry. One that is there already stays, if it `runs`."""
    original, layout = text, layout.of(text)
    for key in missing_header(hooks, text):
        text = _append(text, (), key, hooks.header[key], layout)
    posix_command = command
    if command == hook_command.PLAIN_COMMAND and hooks.notice_reply:
        posix_command = _shared_command(hooks, text)
        text = _brought_up_to_date(hooks, text, posix_command)
    for event in hooks.client.events:
        wanted = hooks.new_handler(event, command, check_seconds)
        wanted[hooks.posix_key] = posix_command
        settings = _read(hooks, text)
        present = [entry for entry in hooks.entries(settings) if entry.event == event]
        sound = [each for each in present if runs(each) and _is_sound(each, wanted, settings)]
        # A command line that does more than run gate is the user's own, and stays as it is.
        kept = [entry for entry in present if not entry.alone] or sound[:1]
        if not kept:
            text = _add(text, event, {"hooks": [wanted]} if hooks.is_grouped else wanted, layout)
        for entry in reversed(present):
            if entry not in kept:
                text = _prune(text, entry.place, {})
    return json_edit.unfold_overflow(original, text, layout)


def _shared_command(hooks: HookFormat, text: str) -> str:
    """The file keeps the source that it names, wherever this user's gate came from."""
    lines = [entry.line for entry in hooks.entries(_read(hooks, text))]
    written = next(filter(hook_command.is_shared_command, lines), "")
    named = (hook_command.git_url_in(line) for line in lines if hook_command.is_outdated(line))
    git_url = next(filter(None, named), "") or hook_command.installed_from()
    return written or hook_command.shared_command(hooks.notice_reply, git_url)


def _brought_up_to_date(hooks: HookFormat, text: str, command: str) -> str:
    """An entry keeps whatever the user has added to it."""
    for entry in hooks.entries(_read(hooks, text)):
        node = outline(text).find((*entry.place, hooks.posix_key))
        if node and hook_command.is_outdated(entry.line):
            text = json_edit.replace(text, node, json.dumps(command))
    return text


def missing_header(hooks: HookFormat, text: str) -> list[str]:
    return [key for key in hooks.header if key not in _read(hooks, text)]


def _is_sound(entry: HookEntry, wanted: Json, settings: Json) -> bool:
    is_short = entry.timeout() < entry.but(handler=wanted).timeout()
    is_weak = entry.restrictions() or entry.missing_option() or is_short
    return not is_weak and not entry.format.faults_of_entry(settings, entry)


def _add(text: str, event: str, group: Json, layout: JsonLayout) -> str:
    root = outline(text)
    if root.find(("hooks",)) is None:
        return _append(text, (), "hooks", {event: [group]}, layout)
    if root.find(("hooks", event)) is None:
        return _append(text, ("hooks",), event, [group], layout)
    return _append(text, ("hooks", event), None, group, layout)


def _append(text: str, place: Place, key: str | None, value: object, layout: JsonLayout) -> str:
    for length in range(len(place) + 1):
        text = json_edit.unfold(text, place[:length], layout)
    return json_edit.append(text, cast(JsonNode, outline(text).find(place)), key, value, layout)


def empty_containers(hooks: HookFormat, text: str) -> dict[str, str]:
    """The source of each empty container that `register` would fill, by its place.

    Once it is filled, nothing in the file tells it from one that gate made.
    """
    root = outline(text)
    places: list[Place] = [(), ("hooks",), *(("hooks", event) for event in hooks.client.events)]
    nodes = {_name(place): root.find(place) for place in places}
    return {
        name: text[node.opening : node.end]
        for name, node in nodes.items()
        if node and not node.children
    }


def unregister(
    hooks: HookFormat, text: str, were_empty: Mapping[str, str], added_keys: list[str]
) -> str:
    """`added_keys` is what `missing_header` said before gate was registered."""
    for entry in reversed(hooks.entries(_read(hooks, text))):
        if entry.alone:
            text = _prune(text, entry.place, were_empty)
    for key in added_keys:
        settings = _read(hooks, text)
        # Hooks that the user has added since then still need the header.
        if key in settings and not any(hooks.handlers(settings)):
            text = _prune(text, (key,), were_empty)
    return text


def _prune(text: str, place: Place, were_empty: Mapping[str, str]) -> str:
    """Remove a hook, and each container that was there only for it."""
    root = outline(text)
    while True:
        parent = cast(JsonNode, root.find(place[:-1]))
        is_group = len(place) == 4
        if len(parent.children) == 1 and _name(place[:-1]) in were_empty:
            return json_edit.replace(text, parent, were_empty[_name(place[:-1])])
        if len(place) == 1 or (len(parent.children) > 1 and not is_group):
            return json_edit.remove(text, parent, cast(JsonNode, root.find(place)))
        place = place[:-1]


def _name(place: Place) -> str:
    return "/".join(map(str, place))


def _read(hooks: HookFormat, text: str) -> Json:
    return hooks.parse(text.encode("utf-8", "surrogateescape"))
