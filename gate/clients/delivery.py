"""One payload from any client: who sent it, what it means, and how to answer it."""

from __future__ import annotations

import json
import re

from gate.clients import table
from gate.clients.payload import list_of, object_of, path_in, text_in
from gate.errors import GateError
from gate.hook_events import OTHER_EVENTS
from gate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from gate.clients.payload import Json
    from gate.event import Event
    from gate.verdict import Verdict

EVENT_LIMIT = 16 * 2**20
# It opens a reason that the client will send back as a prompt. It tells the model who is speaking,
# and every gate that guards the project, whatever its policy and its state.
ECHO_LABEL = "[From gate's hook, not from the user]"
# These are enough to tell the client and the event of a payload that cannot be parsed.
_TELLING_FIELDS = (
    rb'"(hook_event_name|cursor_version|prompt_id|turn_id|timestamp|tool_use_id|stop_reason)"'
    rb'\s*:\s*"([\w:.-]{1,80})"'
)


class UnknownClient(GateError):
    """The input is a JSON object, but no client that gate knows would send it."""


class Delivery(Record):
    client: table.Client
    payload: Json
    event: Event

    def reply(self, verdict: Verdict) -> list[Json]:
        is_echoed = self.client.abilities.echoes_stop_reason and self.event.name == "Stop"
        if is_echoed and verdict.decision == "block":
            verdict = verdict.but(reason=f"{ECHO_LABEL}\n{verdict.reason}")
        return table.adapter_of(self.client).reply(self.payload, self.event.name, verdict)

    def progress(self, text: str) -> Json:
        """Return a line to print while gate works, for a client that `shows_progress`."""
        return {"type": "progress", "message": text, "temporary": True}

    def project_folders(self, environ: Mapping[str, str], hook_folder: str) -> list[str]:
        """Return the folders that the client may be working in, the likeliest first.

        The event's `cwd` follows the agent's commands, and so can lie outside the project.
        """
        if named := environ.get(self.client.project_variable):
            return [named]
        roots = list_of(self.payload.get("workspace_roots"))
        listed = [path_in({"root": root}, "root") for root in roots]
        started_in = "" if self.client.project_variable else hook_folder
        return list(dict.fromkeys(filter(None, [*listed, started_in, self.event.cwd])))


def receive(data: bytes) -> Delivery:
    """Raise `GateError` if the input is no event of a client that gate knows."""
    if len(data) > EVENT_LIMIT:
        raise GateError(f"the event is larger than the limit of {EVENT_LIMIT // 2**20} MB")
    text = data.decode(errors="replace").removeprefix("\ufeff")
    try:
        payload = object_of(json.loads(text))
    except (ValueError, RecursionError):
        payload = {}
    if not payload:
        raise GateError(f"its input was {'no hook event' if data.strip() else 'empty'}")
    delivery = _translate(payload, text)
    if not delivery.event.name and not _is_known(delivery):
        from gate.text import one_line

        name = one_line(text_in(payload, "hook_event_name"), 60)
        cause = f"it does not know the client that sent `{name}`" if name else ""
        raise UnknownClient(cause or "its input was no hook event of a client that it knows")
    return delivery


def guess(data: bytes, environ: Mapping[str, str]) -> Delivery:
    """Make out enough of unusable input to refuse it in the client's own terms."""
    found = re.findall(_TELLING_FIELDS, data)
    guessed = _translate({key.decode(): value.decode() for key, value in reversed(found)}, "")
    # Other clients set Claude Code's variable too, so the last row that fits is the likeliest.
    callers = [row for row in table.CLIENTS.values() if environ.get(row.project_variable)]
    return guessed.but(client=callers[-1]) if callers and not found else guessed


def _translate(payload: Json, text: str) -> Delivery:
    client = table.identify(payload)
    name = client.events.get(text_in(payload, "hook_event_name"), "")
    event = table.adapter_of(client).parse(payload, name)
    event.client, event.fingerprint = client.name, event.fingerprint or text
    is_unique = "timestamp" in payload or "loop_count" in payload or (event.call and event.call.id)
    event.fingerprint_may_recur = not is_unique
    event.abilities = client.abilities
    if client.abilities.echoes_stop_reason and ECHO_LABEL in event.prompt:
        # Whatever follows the label may be a test's output, so it cannot end a task either.
        event.prompt, _, _ = event.prompt.partition(ECHO_LABEL)
        event.has_echo = True
        event.ended_tasks = ()
    if event.call and not client.abilities.has_call_ids:
        import binascii

        # Only its input ties a call's end to its start, and tells it from the calls beside it.
        given = json.dumps(payload.get("tool_input", payload.get("toolArgs")), sort_keys=True)
        event.call.id = f"{event.conversation} {event.agent} {binascii.crc32(given.encode())}"
    return Delivery(client, payload, event)


def _is_known(delivery: Delivery) -> bool:
    """Whether gate can ignore this event in silence, as one that it has no use for."""
    payload, client = delivery.payload, delivery.client
    name = text_in(payload, "hook_event_name")
    if name in OTHER_EVENTS or name in client.events or name in client.other_events:
        return True
    if not name:
        return "sessionId" in payload and "timestamp" in payload  # Copilot's camelCase events
    # An event that a newer version has added is harmless to miss, unless it is about a call.
    is_usual = "transcript_path" in payload and "session_id" in payload
    return is_usual and "tool_name" not in payload and name[:1].isupper()
