"""What every client's adapter must do, on the payloads in events/CLIENT.

Those of Cursor and VS Code were written from their documentation. The rest were recorded.
"""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.clients import table
from gate.clients.delivery import ECHO_LABEL, receive
from gate.commands.hook import respond
from gate.hook_events import EVENTS
from gate.tracking.project import ProjectOptions
from gate.verdict import Verdict
from tests.clients.dialects import DIALECTS, Heard
from tests.world import QUICK, World

FOLDER = Path(__file__).with_name("events")
PAYLOADS = {
    (path.parent.name, path.stem): json.loads(path.read_bytes())
    for path in sorted(FOLDER.glob("*/*.json"))
}
POLICY = QUICK + "extends: [secrets]\ncontent: {c: {adds: x}}\ntools: {t: {match: 'mcp*'}}"
every_client = pytest.mark.parametrize("client", table.CLIENTS)


def received(payload):
    return receive(json.dumps(payload).encode())


def deliveries_of(client):
    """Return those that gate has a use for."""
    found = {name: received(each) for (owner, name), each in PAYLOADS.items() if owner == client}
    return {name: each for name, each in found.items() if each.event.name}


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    return World(tmp_path_factory.mktemp("contract"), POLICY)


def replies_to(world, payload):
    text = re.sub(r"/home/\w+/project", str(world.root), json.dumps(payload))
    env = world.env | {row.project_variable: str(world.root) for row in table.CLIENTS.values()}
    return respond(text.encode(), {name: env[name] for name in env if name}, ProjectOptions())


@every_client
def test_the_client_is_told_from_each_payload_that_matters(client):
    deliveries = deliveries_of(client)
    assert {each.client.name for each in deliveries.values()} == {client}
    assert {each.event.name for each in deliveries.values()} >= {
        "SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop",
    }  # fmt: skip
    for name, each in deliveries.items():
        event = each.event
        assert event.conversation and event.cwd.startswith("/home/"), name
        assert bool(event.call) == ("Tool" in event.name), name


@every_client
def test_a_call_has_what_its_kind_needs(client):
    calls = {name: d.event.call for name, d in deliveries_of(client).items() if d.event.call}
    assert {call.kind for call in calls.values()} >= {"edit", "shell", "read"}
    for name, call in calls.items():
        needed = {"edit": call.edits, "shell": call.command, "read": call.path}
        assert needed.get(call.kind, True), name
        assert call.id or name.startswith("before"), name  # Cursor's events for a single tool


@pytest.mark.parametrize("client", ["codex", "copilot", "gemini"])
def test_the_end_of_a_call_has_the_id_of_its_start(client):
    calls = {name: d.event.call for name, d in deliveries_of(client).items() if d.event.call}
    ends = {
        n: n.replace("Pre", "Post").replace(".pre", ".post").replace("Before", "After")
        for n in calls
    }
    pairs = [(start, end) for start, end in ends.items() if start != end and end in calls]
    assert len(pairs) > 10
    assert [start for start, end in pairs if calls[start].id != calls[end].id] == []


@every_client
def test_the_client_hears_each_verdict_as_it_is_meant(client):
    can, dialect = table.CLIENTS[client].abilities, DIALECTS[client]
    by_event = {each.event.name: each for each in deliveries_of(client).values()}

    def heard(event, *verdict, **fields):
        printed = by_event[event].reply(Verdict(*verdict, **fields))
        return dialect.hears(event, printed) if printed else None

    assert [heard(event) for event in by_event] == [None] * len(by_event)
    assert heard("PreToolUse", "deny", "No.") == Heard("deny", "No.")
    assert heard("PreToolUse", "ask", "Sure?") == Heard("ask" if can.can_ask else "deny", "Sure?")
    label = f"{ECHO_LABEL}\n" * dialect.echoes_reasons
    assert heard("Stop", "block", "Red.") == Heard("block", f"{label}Red.")
    after = heard("PostToolUse", "block", "Undo it.")
    assert "Undo it." in (after.reason, after.context)
    assert heard("SessionStart", context="Rules.") == Heard(context="Rules.")
    told = heard("Stop", notices=("Look.",), context="It would make the turn go on.")
    assert told == (Heard(notice="gate: Look.") if dialect.shows_notices else None)


@every_client
def test_the_sample_that_doctor_sends_is_that_clients_write(client):
    sample = table.adapter_of(table.CLIENTS[client]).sample_write("/p", "/p/a.py", "x = 1\n")
    delivery = received(sample)
    [edit] = delivery.event.call.edits
    assert (delivery.client.name, edit.path, edit.content) == (client, "/p/a.py", "x = 1\n")


@every_client
def test_each_payload_gets_a_reply_that_the_client_accepts(shared, client):
    for (owner, name), payload in PAYLOADS.items():
        if owner == client and (printed := replies_to(shared, payload | {"from_the_future": [1]})):
            event = received(payload).event.name
            assert event in EVENTS and "fault of its own" not in json.dumps(printed), name
            DIALECTS[client].hears(event, printed)


odd_values = st.sampled_from([None, 5, True, "", "a\0b", "\ud800", "../x", [], [1], {}, {"a": []}])


@every_client
@settings(max_examples=60)
@given(data=st.data())
def test_a_mistyped_field_is_no_fault_of_gates(shared, client, data):
    names = [name for owner, name in PAYLOADS if owner == client]
    payload = json.loads(json.dumps(PAYLOADS[client, data.draw(st.sampled_from(names))]))
    objects = [payload, *(each for each in payload.values() if each and isinstance(each, dict))]
    damaged = data.draw(st.sampled_from(objects))
    damaged[data.draw(st.sampled_from(sorted(damaged)))] = data.draw(odd_values)
    assert "fault of its own" not in json.dumps(replies_to(shared, payload))


@pytest.mark.parametrize(
    "payload",
    [
        {"agent_action_name": "pre_write_code", "tool_info": {"file_path": "tests/test_calc.py"}},
        {"hook_event_name": "pre_tool_call", "tool_name": "patch", "session_id": "s"},
        {
            "hook_event_name": "ToolStart",
            "tool_name": "x",
            "session_id": "s",
            "transcript_path": "",
        },
        {"hookName": "TaskComplete", "taskId": "1"},
        {"event": "stop"},
    ],
)
def test_an_unknown_clients_payload_is_never_passed_in_silence(shared, payload, capsys):
    [reply] = replies_to(shared, payload)
    assert "gate checked nothing" in reply["systemMessage"]
    assert reply["systemMessage"] in capsys.readouterr().err
