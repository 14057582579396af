"""Finds what keeps a client from calling gate, or from heeding it."""

from __future__ import annotations

import contextlib
import json
import os
import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Literal

from gate.clients import table
from gate.clients.hooks.hook_command import without_notice
from gate.clients.hooks.hook_format import HookEntry, dotted, matcher_place, section
from gate.clients.payload import list_of
from gate.policy.diagnostic import quoted
from gate.policy.globs import covers
from gate.record import Record
from gate.setup.wiring import plugin_state
from gate.setup.wiring.settings_file import SettingsFile, Unusable
from gate.text import listing
from gate.tracking.settings_files import entries_in, files_of, project_files, user_files
from gate.workspace.files import read_bytes

if TYPE_CHECKING:
    from gate.clients.hooks.hook_format import Place
    from gate.policy.schema import Policy

CODES = {
    "not-registered": "No settings file registers `gate hook`, or none does for some event.",
    "registered-twice": "Two different commands run gate on one event, so it judges twice.",
    "weak-hook": "gate's hook has a `matcher`, `if`, `once` or `async`, or lacks `onFailure`.",
    "hooks-disabled": "A setting such as `disableAllHooks` switches gate off.",
    "settings-syntax": "A settings file is not valid JSON, or has a key twice.",
    "settings-type": "A wrongly typed setting makes the client drop hooks without a word.",
    "hidden-reason": "A `permissions.deny` rule refuses an edit before gate can give its reason.",
}

Severity = Literal["error", "warning"]
_NOWHERE = "no settings file registers `gate hook` for this project"
_Hook = tuple[SettingsFile, HookEntry]


class Problem(Record):
    code: str
    severity: Severity
    file: str
    line: int
    column: int
    message: str
    fix: str


def problems(root: str, environ: Mapping[str, str], policy: Policy | None) -> list[Problem]:
    """An error means that a registered hook does not run."""
    in_use = [client for client in table.WITH_HOOKS if _is_in_use(client, root, environ)]
    found = [
        problem
        for client in in_use or [table.DEFAULT]
        for problem in _problems_of(client, root, environ, policy)
    ]
    # One client's hooks are enough. Another may only be registered for the user's own policy.
    absent = [each for each in found if each.message == _NOWHERE]
    kept = absent[:1] if len(absent) == len(in_use or [table.DEFAULT]) else []
    return [each for each in found if each not in absent or each in kept]


def _is_in_use(client: table.Client, root: str, environ: Mapping[str, str]) -> bool:
    """A file that is too broken to parse counts if it seems to name gate's hook."""
    return any(
        entries_in(client, path) or b"gate hook" in (read_bytes(path) or b"")
        for path in files_of(client, root, environ)
    )


def _problems_of(
    client: table.Client, root: str, environ: Mapping[str, str], policy: Policy | None
) -> list[Problem]:
    found: list[Problem] = []
    files = []
    paths = files_of(client, root, environ)
    main_file = paths[0]
    for path in {os.path.realpath(path): path for path in paths}.values():
        try:
            files.append(SettingsFile.read(table.format_of(client), path))
        except Unusable as error:
            fix = f"mend it: {client.title} ignores the whole file"
            severity: Severity = "error" if path == main_file else "warning"
            found.append(
                Problem("settings-syntax", severity, path, *error.position, error.cause, fix)
            )
    hooks = [(file, entry) for file in files for entry in file.entries()]
    if not found and not (client is table.DEFAULT and plugin_state.is_active(root, environ)):
        found += _unregistered(client, main_file, user_files(client, environ), hooks)
    found += _doubled(hooks)
    found += _disabled([*files, *_borrowed_files(client, root)])
    for file in files:
        found += _malformed(file)
        found += _weak(file)
        if policy:
            found += _hidden_reasons(file, policy)
    return found


def _borrowed_files(client: table.Client, root: str) -> Iterator[SettingsFile]:
    """Yield other clients' files that this one loads, unless they are reported as their own."""
    for other in (table.CLIENTS[name] for name in client.also_loads):
        paths = project_files(other, root)
        if any(entries_in(other, path) for path in paths):
            continue
        for path in paths:
            with contextlib.suppress(Unusable):
                yield SettingsFile.read(table.format_of(client), path)


def _at(
    file: SettingsFile, place: Place, code: str, message: str, fix: str, *, fatal: bool = False
) -> Problem:
    severity: Severity = "error" if fatal else "warning"
    return Problem(code, severity, file.path, *file.position(place), message, fix)


def _unregistered(
    client: table.Client, project_file: str, users_files: list[str], hooks: list[_Hook]
) -> Iterator[Problem]:
    """An entry with `--policy` runs that policy alone, and the user's own is not the project's."""
    own = [(file, e) for file, e in hooks if not e.policy_flag or file.path not in users_files]
    events = {entry.event for _, entry in own}
    missing = [event for event in client.events if event not in {*events, *client.later_events}]
    if not own:
        yield Problem("not-registered", "warning", project_file, 1, 1, _NOWHERE, "run `gate init`")
    elif missing:
        message = f"gate is not registered for {listing(missing, 10)}"
        file, _ = own[0]
        yield _at(file, ("hooks",), "not-registered", message, _init_again(file))


def _init_again(file: SettingsFile) -> str:
    client = file.format.client
    flags = "" if client is table.DEFAULT else f" --client {client.name}"
    if client.local_file and file.path.endswith(client.local_file):
        flags += " --local"
    elif any(entry.policy_flag for entry in file.entries()):
        flags += " --user"
    return f"run `gate init{flags}`"


def _doubled(hooks: list[_Hook]) -> Iterator[Problem]:
    """The client runs identical commands once. One report a file is enough."""
    first: dict[tuple[str, str | None], _Hook] = {}
    reported = set()
    for file, entry in hooks:
        other_file, other = first.setdefault((entry.event, entry.policy_flag), (file, entry))
        if other.command() != entry.command() and file.path not in reported:
            reported.add(file.path)
            message = (
                f"{entry.event} also runs gate as {quoted(without_notice(other.line))},"
                f" from {os.path.basename(other_file.path)}"
            )
            fix = "remove one of the two"
            yield _at(file, entry.place, "registered-twice", message, fix)


def _disabled(files: list[SettingsFile]) -> Iterator[Problem]:
    """A local file overrides the project's, which overrides the user's."""
    ranked = sorted(files, key=lambda file: not file.path.endswith(".local.json"))
    for rank, file in enumerate(ranked):
        for place in file.format.off_switches(file.settings):
            if not any(_has(other.settings, place) for other in ranked[:rank]):
                message = f"`{dotted(place)}` switches gate off"
                yield _at(file, place, "hooks-disabled", message, "remove it", fatal=True)


def _has(value: object, place: Place) -> bool:
    if not place:
        return True
    key, *rest = place
    return isinstance(value, dict) and key in value and _has(value[key], tuple(rest))


def _malformed(file: SettingsFile) -> Iterator[Problem]:
    for (line, column), cause in file.repeated_keys()[:20]:
        fix = "join the two: only the last one counts"
        yield Problem("settings-syntax", "warning", file.path, line, column, cause, fix)
    own, hooks = file.entries(), file.format
    if not own:
        return
    fatal = hooks.fatal_faults(file.settings)
    skipped = [fault for entry in own for fault in hooks.faults_of_entry(file.settings, entry)]
    distinct = {fault.describe(): fault for fault in (*fatal, *skipped)}
    for message, fault in list(distinct.items())[:20]:
        lost = "every hook in this file" if fault in fatal else "this hook"
        fix = f"mend it: {hooks.client.title} drops {lost}"
        # A newer client may know more choices than gate does.
        is_certain = not fault.wanted.startswith("one of")
        yield _at(file, fault.place, "settings-type", message, fix, fatal=is_certain)


def _weak(file: SettingsFile) -> Iterator[Problem]:
    for entry in file.entries():
        for option in entry.restrictions():
            place = matcher_place(entry.place) if option == "matcher" else (*entry.place, option)
            message = f"with `{option}`, gate does not decide on every {entry.event}"
            yield _at(file, place, "weak-hook", message, f"remove it, or {_init_again(file)}")
        if missing := entry.missing_option():
            message = f'without `"{missing.key}": {json.dumps(missing.value)}`, {missing.harm}'
            yield _at(file, entry.place, "weak-hook", message, f"add it, or {_init_again(file)}")


def _hidden_reasons(file: SettingsFile, policy: Policy) -> Iterator[Problem]:
    """For secrets a native rule is a welcome second lock, and no reason is missed."""
    denied = section(file.settings, "permissions").get("deny")
    for index, native in enumerate(list_of(denied)):
        match = re.fullmatch(r"(?:Edit|Write)\((?!//|~)(?P<glob>.+)\)", str(native))
        if not match:
            continue
        example, folder = _example(match["glob"]), _folder(match["glob"])
        for rule in policy.protect.values():
            inside = any(f"{_example(glob.text)}/".startswith(folder) for glob in rule.paths)
            if not rule.secret and (covers(rule, example) or inside):
                message = (
                    f"{quoted(native)} refuses edits before gate sees them, so the agent never"
                    f" reads the reason of rule {quoted(rule.name)}"
                )
                place = ("permissions", "deny", index)
                yield _at(file, place, "hidden-reason", message, "remove it: gate guards these")
                break


def _example(glob: str) -> str:
    """A path that the glob matches."""
    path = re.sub(r"\*+|\?", "x", glob.removeprefix("./").lstrip("/"))
    return f"{path}x" if path.endswith("/") else path


def _folder(glob: str) -> str:
    """What every path starts with, if the glob means a whole folder."""
    return glob.removeprefix("./").lstrip("/").removesuffix("**").rstrip("/") + "/"
