"""Files that each release really wrote open whole, and today's code can finish its turns."""

import json
import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from gate.workspace.state import State
from gate.workspace.store import Store
from tests.compatibility.recorded import IN_ENVIRONMENT, IN_IGNORED_FILE, VERSIONS, Recorded
from tests.world import TEST, Agent, Reply

TURNS = ["blocked_turn", "open_call"]
MORE = "tests/test_more.py"


@pytest.fixture(params=VERSIONS)
def recorded(tmp_path, request):
    return partial(Recorded, tmp_path, request.param)


@pytest.fixture
def blocked(recorded):
    return recorded("blocked_turn")


def assert_nothing_was_lost(world):
    assert [p.name for p in world.state.rglob("*") if p.name.endswith((".damaged", "lost"))] == []


def log_of(world):
    done = world.gate("log", "--json")
    assert (done.returncode, done.stderr) == (0, "")
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.parametrize("version", VERSIONS)
def test_every_stored_format_is_recorded(version):
    files = Path(__file__).with_name(version).rglob("*")
    names = {path.name.partition("-recorded")[0] for path in files}
    assert names >= {
        "ledger.json", "talk", "policy.json", "checks.json", "scan-all.json", "scan-watched.json",
        "worktrees.json", "store.sqlite", "journal.jsonl", "saved", "status.json",
    }  # fmt: skip


@pytest.mark.parametrize("name", TURNS)
def test_each_document_and_each_stored_content_opens_whole(recorded, name):
    world = recorded(name)
    for path in world.state.glob("*/*.json"):
        assert State(str(path.parent)).read(path.stem) == json.loads(
            path.read_text().split("\n")[1]
        )
    for path in world.state.glob("*/store.sqlite"):
        with closing(sqlite3.connect(path)) as database:
            contents = dict(database.execute("SELECT id, data FROM objects"))
        with closing(Store(str(path))) as store:
            assert contents
            assert {digest: store.get(digest) for digest in contents} == contents
    assert_nothing_was_lost(world)


@pytest.mark.parametrize("name", TURNS)
def test_status_and_log_say_what_the_release_said(recorded, name):
    world = recorded(name)
    written = (world.folder / "journal.jsonl").read_text().splitlines()
    then, now = world.recorded_status(), world.status()
    assert {key: now[key] for key in then} == then
    assert log_of(world) == [json.loads(line) for line in written]
    assert_nothing_was_lost(world)


@pytest.mark.slow
def test_a_blocked_turn_is_finished_with_all_that_it_had_recorded(blocked):
    agent, earlier = blocked.resume(), log_of(blocked)
    agent.stop().is_("block", TEST, never=[MORE, "style"])
    agent.bash("gate restore")
    committed = blocked.scene["committed"][TEST]
    assert blocked.text(TEST) == f"{committed}# The user's uncommitted note.\n"
    # The check `style` would fail, so only the recorded `gate: skip style` lets this turn end.
    agent.stop().is_("warn", "style")
    status = blocked.status()
    assert (status["resolved"], status["outcome"], status["rounds"]) == (True, "passed", 2)
    assert status["denials"] == blocked.recorded_status()["denials"] != []
    log = log_of(blocked)
    assert log[: len(earlier)] == earlier
    assert [entry["event"] for entry in log[-2:]] == ["restore", "Stop"]
    assert_nothing_was_lost(blocked)


def test_the_blocks_before_the_upgrade_count_towards_the_cap(blocked):
    agent = blocked.resume()
    agent.stop("I cannot.").is_("block", TEST)
    agent.stop("I cannot.").is_("warn", TEST)
    assert [change["path"] for change in blocked.status()["changed"]] == [TEST]


def test_the_agent_may_still_rework_the_tests_that_it_added(blocked):
    agent = blocked.resume()
    agent.edit(MORE, "add(-1, -1) == -2", "add(-1, -2) == -3").is_("silent")
    agent.edit(MORE, "add(100, 1) == 101", "add(100, 2) == 102").is_("silent")
    agent.edit(MORE, "add(0, 0) == 0", "add(0, 0) is not None").is_("deny")


@pytest.mark.slow
def test_a_remembered_run_still_shows_that_a_test_was_lost(blocked):
    agent = blocked.resume()
    agent.bash("gate restore")
    agent.edit("sizes.py", "[1, 2]", "[1]")
    reply = agent.stop()
    assert "test_size" in reply.reason + reply.notice


def test_a_command_that_began_before_the_upgrade_answers_for_its_change(recorded):
    world = recorded("open_call")
    agent = world.resume()
    agent.report(stdout="", stderr="")
    agent.edit(MORE, "add(0, 0) == 0", "add(0, 1) == 1").is_("silent")  # the prompt allowed it
    agent.stop().is_("block", TEST)
    assert world.gate("restore").returncode == 0
    assert world.text(TEST) == world.scene["committed"][TEST]
    assert not (world.base / "release").exists()  # where the old release's packs were
    assert_nothing_was_lost(world)


def test_the_first_hook_removes_the_credentials_that_the_release_had_stored(recorded):
    world = recorded("leaky_turn")
    world.env["SERVICE_TOKEN"] = IN_ENVIRONMENT

    def leaks():
        stored = b"".join(path.read_bytes() for path in world.folder.iterdir())
        return [each for each in (IN_IGNORED_FILE, IN_ENVIRONMENT) if each.encode() in stored]

    assert leaks() == [IN_IGNORED_FILE, IN_ENVIRONMENT]
    agent = world.resume()
    agent.announce("Read", file_path="calc.py")
    assert leaks() == []
    agent.stop().is_("block", "[redacted]")
    assert_nothing_was_lost(world)


def test_the_edits_before_the_upgrade_are_still_the_agents(recorded):
    world = recorded("leaky_turn")
    agent = world.resume()
    world.agent("What is this?").stop("A calculator.")
    assert not world.status()["resolved"]
    agent.stop().is_("block", "test_sizes")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "command"),
    [("blocked_turn", "lint"), ("blocked_turn", "test"), ("after_init", "lint")],
)
def test_a_policy_is_valid_and_its_cases_pass(recorded, name, command):
    done = recorded(name).gate(command)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_hooks_that_init_registered_still_object(recorded):
    world = recorded("after_init")
    hooks = json.loads(world.text(".claude/settings.json"))["hooks"]
    agent = Agent(world)

    def fire(event, **fields):
        command = hooks[event][0]["hooks"][0]["command"]
        done = world.run(["sh", "-c", command], env=agent.env, stdin=agent.event(event, **fields))
        assert (done.returncode, done.stderr) == (0, "")
        return Reply(json.loads(done.stdout or "{}"))

    fire("UserPromptSubmit", prompt="Do the task.").is_("silent")
    weaken = {"file_path": TEST, "old_string": "== 5", "new_string": "!= 0"}
    decision = "deny" if "mode: additions" in world.text("policy.yaml") else "ask"
    fire("PreToolUse", tool_name="Edit", tool_input=weaken).is_(decision, TEST)
    removal = {"command": f"rm {TEST if decision == 'deny' else 'policy.yaml'}"}
    fire("PreToolUse", tool_name="Bash", tool_input=removal).is_("deny")
