"""Whatever comes in, `gate hook` prints a valid reply or nothing, and exits 0."""

import json
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.commands.hook import answer
from gate.hook_events import EVENTS, OTHER_EVENTS
from gate.tracking.project import ProjectOptions
from tests.world import CALC, QUICK, TEST, Reply, World

RECORDED = sorted((Path(__file__).parents[1] / "clients/events/claude").glob("*.json"))
POLICY = (
    QUICK + "extends: [secrets, git-safety]\ncontent: {c: {adds: x}}\ntools: {t: {match: 'mcp*'}}"
)


def assert_valid(name, reply):
    assert set(reply) <= {"decision", "reason", "systemMessage", "hookSpecificOutput"}
    assert "fault of its own" not in json.dumps(reply)
    kind, specific = EVENTS.get(name), dict(reply.get("hookSpecificOutput", {}))
    if "decision" in reply:
        assert (reply["decision"], kind.objects_by, bool(reply["reason"])) == (
            "block",
            "block",
            True,
        )
    if specific:
        assert specific.pop("hookEventName") == name
    if "permissionDecision" in specific:
        assert name == "PreToolUse"
        assert specific.pop("permissionDecision") in ("deny", "ask")
        assert specific.pop("permissionDecisionReason")
    assert set(specific) <= ({"additionalContext"} if kind and kind.takes_context else set())


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    return World(tmp_path_factory.mktemp("replies"), POLICY)


def reply_to(world, payload):
    env = world.env | {"CLAUDE_PROJECT_DIR": str(world.root)}
    return answer(json.dumps(payload).encode(), env, ProjectOptions())


@pytest.mark.parametrize("path", RECORDED, ids=lambda path: path.stem)
def test_every_recorded_payload(shared, path):
    payload = json.loads(path.read_bytes())
    name, reply = payload["hook_event_name"], reply_to(shared, payload | {"from_the_future": [1]})
    assert name in EVENTS or (name in OTHER_EVENTS and reply == {})
    assert_valid(name, reply)


def test_an_unknown_event_gets_nothing(shared):
    assert (
        reply_to(shared, {"hook_event_name": "Someday", "session_id": "s", "transcript_path": "t"})
        == {}
    )


odd_text = st.text(st.characters(), max_size=12) | st.sampled_from(
    [
        "",
        ".",
        "..",
        "/",
        "~/x",
        "C:\\x",
        "a\0b",
        "\ud800",
        "x" * 5000,
        TEST,
        ".env",
        "rm -r tests",
        "plan",
    ]
)
any_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | odd_text,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(odd_text, inner, max_size=3),
    max_leaves=6,
)


def fields(*names):
    return st.fixed_dictionaries({}, optional=dict.fromkeys(names, odd_text | any_json))


events = st.builds(
    lambda rest, **own: own | rest,
    fields(
        "session_id",
        "prompt_id",
        "cwd",
        "agent_id",
        "agent_type",
        "prompt",
        "source",
        "error",
        "permission_mode",
        "duration_ms",
        "background_tasks",
        "session_crons",
        "tool_use_id",
        "last_assistant_message",
    ),
    hook_event_name=st.sampled_from(sorted(EVENTS)),
    tool_name=st.sampled_from(["Edit", "Write", "Bash", "PowerShell", "Read", "Grep", "mcp__x"])
    | any_json,
    tool_input=fields(
        "file_path",
        "command",
        "content",
        "old_string",
        "new_string",
        "edits",
        "path",
        "glob",
        "pattern",
    )
    | any_json,
    tool_response=fields("stdout", "backgroundTaskId") | any_json,
)


@settings(max_examples=400)
@given(payload=events | any_json)
def test_any_json_gets_a_valid_reply(shared, payload):
    name = payload.get("hook_event_name") if isinstance(payload, dict) else None
    reply = reply_to(shared, payload)
    assert_valid(name, reply)
    assert name or "systemMessage" in reply


@pytest.mark.parametrize("stdin", ["", "not json", "[1]", "{}", "[" * 100_000], ids=lambda s: s[:8])
def test_input_that_is_no_event_is_told(world, stdin):
    done = world.gate("hook", stdin=stdin)
    assert (done.returncode, done.stderr) == (0, "")
    Reply(json.loads(done.stdout)).is_("warn", "checked nothing")


def test_a_mistaken_flag_is_told_and_never_exits_2(world):
    done = world.gate("hook", "--polcy", "x", stdin='{"hook_event_name": "Stop"}')
    assert done.returncode == 0
    Reply(json.loads(done.stdout)).is_("warn", "--polcy")


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("PreToolUse", {"tool_name": "Edit", "tool_input": {"file_path": "calc.py"}}),
        ("PreToolUse", {"tool_name": "Edit", "tool_input": {"file_path": TEST}}),
        ("PreToolUse", {"tool_name": "Bash", "tool_input": {"command": "git push -f"}}),
        ("PostToolUse", {"tool_name": "Bash", "tool_input": {"command": "make"}}),
        ("UserPromptSubmit", {"prompt": "Go on."}),
        ("Stop", {}),
    ],
)
def test_a_warm_hook_imports_no_heavy_library(make_world, name, fields):
    world = make_world(POLICY, CALC)
    agent = world.agent()
    argv = [sys.executable, "-X", "importtime", "-m", "gate", "hook"]
    log = world.run(argv, env=agent.env, stdin=agent.event(name, **fields)).stderr
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}
    assert "gate" in imported
    assert not imported & {"pydantic", "yaml", "pathspec", "argparse"}
