"""`gate status`, `log`, `approve` and `restore`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from gate.cli import COMMANDS
from tests.world import CALC, TEST, WEAKEN, script


def test_status_gives_one_report_of_the_last_turn(world):
    assert (world.gate("status").returncode, world.gate("status", "--strict").returncode) == (0, 1)
    agent = world.agent()
    agent.write("tests/earlier.py", "")
    agent.stop()
    agent.prompt()
    agent.write("tests/new.py", "")
    agent.breaks()
    agent.bash(WEAKEN)
    agent.gives_up()
    report = world.status()
    assert "gave up" in report.pop("notices")[0]
    assert report == {
        "version": 1,
        "resolved": False,
        "outcome": "gave_up",
        "conversation": agent.fields["session_id"],
        "rounds": 2,
        "give_ups": 1,
        "denials": [{"tool": "Write", "subject": "tests/new.py", "rules": ["protect.protect"]}],
        "changed": [{"path": TEST, "rule": "protect.protect", "allowed": False}],
        "unresolved": [{"rule": "checks.tests", "summary": "check tests failed"}],
    }
    assert f"changed: {TEST}" in world.gate("status").stdout


def test_the_log_is_versioned_and_survives_a_torn_line(world):
    agent = world.agent()
    agent.write(TEST, "")
    [journal] = world.state.glob("*/journal.jsonl")
    journal.write_text(journal.read_text() + '{"version": 1, "ti')
    agent.stop()
    done = world.gate("log", "--json")
    entries = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(e["version"], e["event"], e["decision"]) for e in entries] == [
        (1, "PreToolUse", "deny"),
        (1, "Stop", "pass"),
    ]
    assert "1 lines are damaged" in done.stderr
    assert "is protected" in world.gate("log").stdout
    assert "is protected" not in world.gate("log", "-n", "1").stdout


def test_approve_is_the_users_and_makes_the_change_trusted(world):
    agent = world.agent()
    agent.bash(script(f"echo x > tests/new; echo >> {TEST}"))
    agent.gives_up()
    assert world.gate("approve", env={"CLAUDECODE": "1"}).returncode == 1
    assert world.gate("approve", "new", cwd="tests").stdout == "Approved tests/new\n"
    assert [each["path"] for each in world.status()["changed"]] == [TEST]
    world.gate("approve")
    assert world.status()["resolved"]
    agent.prompt()
    agent.tidies()
    agent.stop().is_("silent")


def test_approve_accepts_a_turn_that_was_given_up(world):
    agent = world.agent()
    agent.breaks()
    agent.gives_up()
    assert "check tests failed" in world.gate("approve").stdout
    assert world.status()["resolved"]


def test_restore_gives_back_uncommitted_work_and_saves_what_it_overwrites(world):
    world.put({"tests/run.sh": b"uncommitted\r\n\xff"})
    world.sh("chmod +x tests/run.sh; ln -s run.sh tests/link")
    world.agent().bash(
        script(f"rm tests/run.sh tests/link; mkdir tests/d; echo n > tests/d/n; echo w > {TEST}")
    )
    saved = Path(world.gate("restore").stdout.rpartition("saved in ")[2].strip())
    assert (world.root / "tests/run.sh").read_bytes() == b"uncommitted\r\n\xff"
    assert os.access(world.root / "tests/run.sh", os.X_OK)
    assert os.readlink(world.root / "tests/link") == "run.sh"
    assert (world.text(TEST), (world.root / "tests/d").exists()) == (CALC[TEST], False)
    assert ((saved / TEST).read_text(), (saved / "tests/d/n").read_text()) == ("w\n", "n\n")


def test_restore_takes_paths_and_never_undoes_the_users_edit(world):
    agent = world.agent()
    world.put({TEST: "# mine\n"})
    agent.bash(script("touch tests/a tests/b"))
    world.gate("restore", "tests/a", TEST)
    assert sorted(os.listdir(world.root / "tests")) == ["b", "test_calc.py"]
    assert world.gate("restore", "--earlier", TEST, env={"CLAUDECODE": "1"}).returncode == 2
    assert world.text(TEST) == "# mine\n"


def test_the_commands_find_a_users_policy(make_world):
    world = make_world(None)
    world.put({"../home/.claude/gate-policy.yaml": "protect: [tests/]"})
    assert world.gate("init", "--user").returncode == 0
    world.agent(policy_flag=str(world.home / ".claude/gate-policy.yaml")).bash(WEAKEN).is_("block")
    assert world.gate("restore", cwd="tests").stdout.startswith(f"Restored {TEST}")


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(world, command):
    done = world.gate(command, "--help")
    assert (done.returncode, done.stdout.startswith(f"usage: gate {command}")) == (0, True)


def test_a_call_that_never_ended_does_not_make_the_users_edit_the_agents(world):
    world.agent().announce("Bash", command="python script.py")
    world.put({"tests/test_mine.py": "mine"})
    assert world.status()["changed"] == []
    world.gate("restore")
    assert world.text("tests/test_mine.py") == "mine"
    world.gate("approve")
    assert world.status()["resolved"]


def test_the_agent_can_restore_within_the_call_that_made_the_change(world):
    world.agent().bash(script("echo x > tests/new") + "\ngate restore").is_("silent")
    assert not (world.root / "tests/new").exists()


def test_restore_saves_each_file_under_its_own_name(world):
    world.agent().bash(script("echo 1 > tests/a:b; echo 2 > tests/ab"))
    saved = Path(world.gate("restore").stdout.rpartition("saved in ")[2].strip())
    assert sorted(os.listdir(saved / "tests")) == ["a:b", "ab"]


@pytest.mark.parametrize("words", ["approve typo", "restore typo", "log --policy typo"])
def test_a_mistyped_path_is_an_error(world, words):
    done = world.gate(*words.split())
    assert (done.returncode, "typo" in done.stderr) == (2, True)


@pytest.mark.parametrize(("command", "code"), [("status", 1), ("hook", 0)])
def test_a_closed_pipe_gives_no_traceback(world, command, code):
    reader, writer = os.pipe()
    os.close(reader)
    argv, pipe = [sys.executable, "-m", "gate", command], subprocess.PIPE
    options = {"cwd": world.root, "env": world.env, "input": b"", "stdout": writer, "stderr": pipe}
    done = subprocess.run(argv, **options, check=False)
    assert (done.returncode, done.stderr) == (code, b"")
