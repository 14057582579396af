"""How a client writes hooks into its settings, and which of those hooks are gate's.

Each client's `settings.py` subclasses `HookFormat`, and states only what differs.
"""

from __future__ import annotations

import json
import re

from gate.clients.hooks.hook_command import gate_call_in
from gate.clients.payload import list_of, object_of
from gate.hook_events import EVENTS
from gate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    from gate.clients.client import Client
    from gate.clients.payload import Json

    # The keys and indices that lead to a value.
    Place = tuple[str | int, ...]

SIZE_LIMIT = 2 * 2**20
BOM = "\ufeff"
STRING = r'"(?:[^"\\\n]|\\.)*+"?'
COMMENT = r"//[^\r\n]*|/\*(?s:.*?)(?:\*/|\Z)"


class Fault(Record):
    """A setting whose value is of the wrong type."""

    place: Place
    wanted: str  # what it should be, such as "a number"

    def describe(self) -> str:
        return f"`{dotted(self.place)}` must be {self.wanted}"


class NeededOption(Record):
    """An option that gate's hook needs on one of gate's events."""

    event: str
    key: str
    value: object
    harm: str  # what happens without it


FAILS_CLOSED = NeededOption(
    "PreToolUse", "onFailure", "block", "a call goes through if gate cannot start"
)
VERSION_1 = {"version": 1}
STATUS_MESSAGE = "gate is checking the work; `gate status` shows which check is running"


class HookFormat:
    is_grouped = True  # an event lists groups, and each group has a matcher and its hooks
    has_type = True  # each hook says `"type": "command"`
    command_keys: tuple[str, ...] = ("command",)  # the first is for a POSIX shell
    timeout_keys: tuple[str, ...] = ("timeout",)  # `gate init` writes the first
    timeout_units = 1  # in a second
    allows_comments = False
    has_status_message = False  # the client shows a hook's `statusMessage` while it runs
    header: Mapping[str, object] = {}  # what a file of hooks needs at its top level
    # Options that keep a hook from running every time, or the client from waiting for its answer.
    restricting_options: tuple[str, ...] = ()
    needed_options: tuple[NeededOption, ...] = ()
    # What happens to the agent's calls while the hook's program is missing.
    without_program = "runs every tool call unchecked"
    # How the shared command tells a user without gate. With none, the command is `gate hook` alone.
    notice_reply = ""
    # How the user lets the client run a project's hooks, if it skips them until then.
    trust_advice = ""
    # What this client keeps from gate or from the user, and what gate does about it.
    limits: tuple[str, ...] = ()

    def __init__(self, client: Client) -> None:
        self.client = client

    @property
    def posix_key(self) -> str:
        """The key of the command that a POSIX shell runs."""
        return self.command_keys[0]

    def parse(self, data: bytes | None, path: str = "") -> Json:
        """A missing or blank file holds no settings. Raise `ValueError` if the client gives up."""
        if len(data or b"") > SIZE_LIMIT:
            raise ValueError(f"larger than {SIZE_LIMIT // 2**20} MB")
        text = text_of(data or b"").removeprefix(BOM)
        try:
            if path.endswith(".toml"):
                return _parse_toml(text)
            text = _without_comments(text) if self.allows_comments else text
            settings = json.loads(text if text.strip(" \t\r\n") else "{}", parse_constant=_refuse)
        except RecursionError:
            raise ValueError("nested too deeply") from None
        if not isinstance(settings, dict):
            raise ValueError("the top level is not an object")
        return settings

    def parse_or_empty(self, data: bytes | None, path: str = "") -> Json:
        """Return what the client makes of a file, which is nothing if it is not valid."""
        try:
            return self.parse(data, path)
        except ValueError:
            return {}

    def handlers(self, settings: Json) -> Iterator[tuple[str, Place, object, Json]]:
        """Yield every hook's event, its place, its matcher and the hook itself."""
        for event, listed in section(settings, "hooks").items():
            for outer, item in _objects(listed):
                place, matcher = ("hooks", event, outer), item.get("matcher")
                if "hooks" not in item and not self.is_grouped:
                    yield event, place, matcher, item
                for inner, handler in _objects(item.get("hooks")):
                    yield event, (*place, "hooks", inner), matcher, handler

    def entries(self, settings: Json) -> list[HookEntry]:
        found = []
        for event, place, matcher, handler in self.handlers(settings):
            line = next((handler[k] for k in (*self.command_keys, "command") if k in handler), None)
            kind = handler.get("type", None if self.is_grouped else "command")
            if kind != "command" or not isinstance(line, str):
                continue
            if call := gate_call_in(line, handler.get("args")):
                found.append(HookEntry(self, event, place, matcher, handler, line, **call.fields()))
        return found

    def new_handler(self, event: str, command: str, check_seconds: int = 0) -> Json:
        """`check_seconds` lengthens the time-out of the events that may run a check."""
        name = self.client.events[event]
        kind = EVENTS[name]
        waits = kind.runs_checks or kind.objects_by == "permission"
        handler: Json = {"type": "command"} if self.has_type else {}
        handler |= dict.fromkeys(self.command_keys, command)
        seconds = max(kind.timeout, check_seconds if waits else 0)
        handler[self.timeout_keys[0]] = seconds * self.timeout_units
        if self.has_status_message and name == "Stop":
            handler["statusMessage"] = STATUS_MESSAGE
        return handler | {
            each.key: each.value for each in self.needed_options if each.event == name
        }

    def default_timeout(self, event: str) -> int:
        return self.client.default_timeout

    def off_switches(self, settings: Json) -> list[Place]:
        """Return the settings that switch gate's hooks off, wherever they are registered."""
        return []

    def fatal_faults(self, settings: Json) -> list[Fault]:
        """Return the values that cost the file all of its hooks."""
        return []

    def faults_of_entry(self, settings: Json, entry: HookEntry) -> list[Fault]:
        """Return what makes the client skip this one hook."""
        keys = (key for key in self.timeout_keys if key in entry.handler)
        wrong = (key for key in keys if type(entry.handler[key]) not in (int, float))
        return [Fault((*entry.place, key), "a number") for key in wrong]

    def other_weakenings(self, old: Json, new: Json) -> Iterator[str]:
        """Yield this client's own ways to weaken gate, each as a clause such as "it sets ..."."""
        return iter(())

    def may_weaken(self, words: str) -> bool:
        """Whether to refuse a change of which gate knows only the command's or the edit's words."""
        return True

    def is_own_write(self, before: bytes | None, after: bytes | None) -> bool:
        """Whether the change is what the client writes when the user answers a dialog."""
        return False

    def untrusted(
        self, root: str, hooks: list[tuple[str, HookEntry]], own: list[Json]
    ) -> bool | None:
        """Whether the client skips these hooks for want of trust. None if gate cannot tell.

        Each hook comes with its file's path. `own` holds the settings of the user's own files.
        """
        return None


class HookEntry(Record):
    """One hook that runs `gate hook`."""

    format: HookFormat
    event: str  # as the client names it
    place: Place
    matcher: object
    handler: Json
    line: str  # its command line
    program: str
    policy_flag: str | None
    alone: bool  # its command line runs nothing else

    @property
    def stands_for(self) -> str:
        """gate's name for its event, or "" if gate has no use for the event."""
        return self.format.client.events.get(self.event, "")

    def command(self) -> tuple[object, ...]:
        keys = (*self.format.command_keys, "command", "args", "shell")
        return tuple(self.handler.get(key) for key in keys)

    def timeout(self) -> float:
        """In seconds."""
        given = (self.handler.get(key) for key in self.format.timeout_keys)
        seconds = (n / self.format.timeout_units for n in given if isinstance(n, int | float))
        return min(seconds, default=self.format.default_timeout(self.event))

    def restrictions(self) -> list[str]:
        """Return the options that hide some calls from gate, or let its answer go unheard."""
        narrowed = self.matcher not in (None, "", "*", ".*") and self.stands_for != "Stop"
        options = [key for key in self.format.restricting_options if self.handler.get(key)]
        return ["matcher", *options] if narrowed else options

    def missing_option(self) -> NeededOption | None:
        needed = (each for each in self.format.needed_options if each.event == self.stands_for)
        return next(
            (each for each in needed if self.handler.get(each.key, ...) != each.value), None
        )


def matcher_place(place: Place) -> Place:
    """Return where the matcher stands for the hook at `place`."""
    top, event, group, *_ = place
    return top, event, group, "matcher"


def encoding_of(data: bytes) -> str:
    """Claude Code reads these two, and drops a file in any other."""
    return "utf-16-le" if data.startswith(b"\xff\xfe") else "utf-8"


def text_of(data: bytes) -> str:
    """Keep the BOM and any stray bytes, so that the text encodes to the same bytes."""
    return data.decode(encoding_of(data), "surrogateescape")


def section(settings: Json, key: str) -> Json:
    return object_of(settings.get(key))


def dotted(place: Place) -> str:
    return "".join(map(_step, place))[1:]  # the first step needs no dot


def _step(step: str | int) -> str:
    is_name = isinstance(step, str) and "/" not in step
    return f".{step}" if is_name else f"[{json.dumps(step)}]"


def _parse_toml(text: str) -> Json:
    if not text:
        return {}
    import tomllib

    return tomllib.loads(text)


def _without_comments(text: str) -> str:
    """Blank them out, so that an error's line and column stay right."""

    def blanked(found: re.Match[str]) -> str:
        token = found.group()
        return token if token.startswith('"') else re.sub(r"[^\r\n]", " ", token)

    return re.sub(rf"{STRING}|{COMMENT}", blanked, text) if "/" in text else text


def _refuse(word: str) -> None:
    raise ValueError(f"{word} is not JSON")


def _objects(value: object) -> Iterator[tuple[int, Json]]:
    return ((index, item) for index, item in enumerate(list_of(value)) if isinstance(item, dict))
