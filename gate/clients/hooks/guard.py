"""Judges a change to one settings file of any client: would gate work as before?"""

from __future__ import annotations

import json
import re

from gate.clients.hooks.hook_command import is_outdated, is_shared_command
from gate.clients.hooks.hook_format import dotted
from gate.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.clients.hooks.hook_format import HookEntry, HookFormat
    from gate.clients.payload import Json

# Several clients run one file's hooks, and each reads options that the others ignore. These can
# change what runs, where it runs or for how long.
_STEERING_OPTIONS = (
    "bash", "powershell", "linux", "osx", "windows", "cwd", "env", "timeoutSec", "loop_limit",
)  # fmt: skip


def weakening(hooks: HookFormat, path: str, before: bytes | None, after: bytes | None) -> str:
    """Say how the change weakens gate, as a clause such as "it sets ...", or return ""."""
    if before == after:
        return ""
    try:
        new = hooks.parse(after, path)
    except ValueError:
        language = "TOML" if path.endswith(".toml") else "JSON"
        return f"it is not valid {language}, so {hooks.client.title} would drop the file's hooks"
    return one_line(next(_weakenings(hooks, hooks.parse_or_empty(before, path), new), ""), 300)


def _weakenings(hooks: HookFormat, old: Json, new: Json) -> Iterator[str]:
    for place in hooks.off_switches(new):
        if place not in hooks.off_switches(old):
            yield f"it sets `{dotted(place)}`"
    if hooks.entries(old) and not hooks.fatal_faults(old):
        for fault in hooks.fatal_faults(new):
            yield f"{fault.describe()}, or {hooks.client.title} drops the file's hooks"
    yield from _changed_entries(hooks, old, new)
    for key, needed in hooks.header.items():
        if old.get(key) == needed != new.get(key) and hooks.entries(old):
            yield f"it changes `{key}`, which the file's hooks need"
    yield from hooks.other_weakenings(old, new)
    if _overrulers(hooks, new) - _overrulers(hooks, old):
        yield "it adds a Stop hook whose `continue: false` would overrule gate"


def _changed_entries(hooks: HookFormat, old: Json, new: Json) -> Iterator[str]:
    was, now = ([entry for entry in hooks.entries(each) if entry.stands_for] for each in (old, new))
    for entry in was:
        if not any(_is_same_hook(entry, other) for other in now):
            verb = "alters" if any(other.event == entry.event for other in now) else "removes"
            yield f"it {verb} gate's {entry.event} hook"
    # A client may run identical commands once, so a weak twin in any file can replace the real one.
    for entry in now:
        twins = [other for other in was if _is_same_hook(other, entry)]
        faults = hooks.faults_of_entry(new, entry)
        if faults and not any(hooks.faults_of_entry(old, twin) for twin in twins):
            yield f"{faults[0].describe()}, or {hooks.client.title} skips gate's hook"
        standard = entry.but(matcher=None, handler=hooks.new_handler(entry.event, entry.line))
        losses = [_loss(twin, entry) for twin in twins or [standard]]
        if all(losses):
            yield f"it {losses[0]} gate's {entry.event} hook"


def _is_same_hook(old: HookEntry, new: HookEntry) -> bool:
    """The command that `gate init` puts in place of an earlier version's is the same hook."""
    if old.format.notice_reply and is_outdated(old.line) and is_shared_command(new.line):
        old = old.but(handler=old.handler | {old.format.posix_key: new.line})
    return old.event == new.event and old.command() == new.command()


def _loss(old: HookEntry, new: HookEntry) -> str:
    own = (*new.format.timeout_keys, *new.format.command_keys)
    steering = [
        key for key in _STEERING_OPTIONS if key not in own and new.handler.get(key) is not None
    ]
    for option in (*new.restrictions(), *steering):
        was, now = (e.matcher if option == "matcher" else e.handler.get(option) for e in (old, new))
        if was != now:
            return f"sets `{option}` on"
    if new.timeout() < old.timeout():
        return "lowers the time-out of"
    if (missing := new.missing_option()) and not old.missing_option():
        value = json.dumps(missing.value).strip('"')
        return f"takes `{missing.key}: {value}` from"
    return ""


def _overrulers(hooks: HookFormat, settings: Json) -> set[str]:
    commands = (
        str(handler.get(key))
        for event, _, _, handler in hooks.handlers(settings)
        if hooks.client.events.get(event) in ("Stop", "SubagentStop")
        for key in hooks.command_keys
    )
    return {command for command in commands if re.search(r"(?i)continue\W{1,9}false", command)}
