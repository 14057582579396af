"""The agent's commands go as they would without gate, and each record belongs to one call."""

import json
import os
import re
import shutil
import subprocess
import time

import pytest

from tests.own_runs.suites import activate, node_world, python_world, runs, works
from tests.programs import require

pytestmark = pytest.mark.slow
SHOWS_ENV = "import os\n\n\ndef test_more():\n    print(sorted(os.environ.items()))\n"


def as_seen(done):
    """Less the clock's readings."""
    times = r"\(?\b[\d.:]+ ?m?s\b\)?|(?:Start at|Time:|duration_ms).*"
    return done.returncode, re.sub(times, "", done.stdout + done.stderr).split()


def alone(agent, command):
    return as_seen(agent.world.run(["bash", "-c", command], env=agent.env))


@pytest.mark.parametrize("is_red", [False, True])
@pytest.mark.parametrize("runner", ["pytest", "vitest", "jest", "mocha", "ava", "node"])
def test_output_and_status_are_the_same_as_without_gate(make_world, runner, is_red):
    if runner == "pytest":
        world = activate(python_world(make_world, files={"tests/test_more.py": SHOWS_ENV}))
        command = "PYTHONPATH=$PYTHONPATH${PYTHONPATH:+:}lib pytest -v -rP"
    else:
        world, command = node_world(make_world, runner), "npm test"
    agent = works(world, is_red=is_red)
    agent.bash(command)
    assert as_seen(agent.done) == alone(agent, command)
    assert agent.done.returncode == is_red


def test_only_a_call_that_runs_tests_gets_the_probes(make_world):
    agent = works(activate(python_world(make_world)))
    agent.bash("pytest -q; printenv GATE_ASK")
    assert "gate_ask" in agent.done.stdout
    for command in ("printenv", "python -c 'import os; print(os.environ)'"):
        agent.bash(command)
        assert as_seen(agent.done) == alone(agent, command)
    agent.send("SessionStart", source="compact")
    assert len(agent.shell_file.read_text().split("\n[")) == 2


@pytest.mark.parametrize("shell", ["sh", "bash"])
@pytest.mark.parametrize("loss", ["state", "gate", "closed folder"])
@pytest.mark.parametrize("runner", ["pytest", "mocha"])
def test_a_call_goes_on_in_silence_if_gate_is_out_of_reach(make_world, runner, loss, shell):
    is_python = runner == "pytest"
    world = activate(python_world(make_world)) if is_python else node_world(make_world, runner)
    agent, command = works(world), "pytest" if is_python else "npm test"
    before = agent.announce("Bash", command=command)
    argv = [shell, "-euc", agent.shell_file.read_text() + command]
    if loss == "state":
        shutil.rmtree(world.state)
    elif loss == "gate":
        [script] = world.state.glob("*/calls/*/*/gate_ask.sh")
        script.write_text(re.sub(r"^exec \S+", "exec /removed/python", script.read_text()))
    else:
        require("bwrap")
        argv = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", world.state, world.state, *argv]
    done = world.run(argv, env=agent.env)
    assert as_seen(done) == alone(agent, command)
    if loss != "state":
        agent.finish(before, done)
        agent.prompt()
        assert not list(world.state.glob("*/own-runs.json"))


def test_a_second_shell_gets_no_probes_and_voids_the_record(make_world):
    agent = works(activate(python_world(make_world)))
    before = agent.announce("Bash", command="pytest")
    done = agent.shell("pytest")
    assert "GATE_ASK" not in agent.shell("printenv").stdout
    agent.finish(before, done)
    agent.stop().is_("warn", "tests pass")
    assert runs(agent.world) == 2


@pytest.mark.parametrize("name", ["it's my $tate", "back\\slash", 'a"b', "a:b"])
def test_an_odd_name_of_the_state_folder_breaks_no_command(make_world, name):
    world = node_world(make_world, "mocha")
    world.env["GATE_STATE_DIR"] = str(world.base / name)
    agent = works(world)
    agent.bash("npm test")
    assert as_seen(agent.done) == alone(agent, "npm test")


def test_a_default_for_a_search_path_is_not_displaced(make_world):
    files = {
        "Makefile": "export PYTHONPATH ?= lib\ntest:\n\tpytest\n",
        "lib/extra.py": "",
        "tests/test_more.py": "import extra\n",
    }
    agent = works(activate(python_world(make_world, files=files, needs=["make"])))
    agent.bash("make test")
    assert agent.done.returncode == 0, agent.done.stdout


@pytest.mark.parametrize("first", ["agent", "helper"])
def test_calls_that_overlap_prove_nothing(make_world, first):
    agent = works(activate(python_world(make_world)))
    helper = agent.subagent()
    calls = [(agent, "pytest | tail"), (helper, "python -c pass")][:: 1 if first == "agent" else -1]
    replies = [who.announce("Bash", command=command) for who, command in calls]
    ended = [who.shell(command) for who, command in calls]
    for (who, _), before, done in zip(calls, replies, ended, strict=True):
        who.finish(before, done)
    agent.stop().is_("warn", "tests pass")
    assert runs(agent.world) == 2


def test_a_run_that_goes_on_in_the_background_is_left_in_peace(make_world):
    waiting = "import os, time\n\n\ndef test_more():\n    while not os.path.exists('../go'):\n"
    files = {"tests/test_more.py": f"{waiting}        time.sleep(0.05)\n"}
    world = activate(python_world(make_world, files=files))
    agent = works(world)
    agent.announce("Bash", command="pytest")
    argv = ["bash", "-c", f"{agent.shell_file.read_text()}pytest"]
    options = {"cwd": world.root, "env": agent.env, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(argv, stderr=subprocess.STDOUT, **options) as process:
        while not runs(world):
            time.sleep(0.05)
        agent.report(backgroundTaskId="b1")
        (world.base / "go").touch()
        assert re.search(r"2 passed in \S+ =+\n$", process.communicate()[0])
    agent.bash("true")
    assert not list(world.state.glob("*/calls/*/*/*"))
    agent.stop().is_("warn", "tests pass")
    assert runs(world) == 2


def test_a_failure_that_the_pipe_cut_off_is_still_one_that_the_turn_saw(make_world):
    agent = works(activate(python_world(make_world)), is_red=True)
    agent.bash("pytest tests/test_calc.py >/dev/null; true")
    [talk] = agent.world.state.glob("*/talk-*.json")
    [failed] = json.loads(talk.read_text().splitlines()[1])["failed_runs"]
    assert failed["tests"] == ["tests/test_calc.py::test_add"]


def test_no_secret_of_a_recorded_run_is_stored(make_world):
    secret = 'hunter"2-Correct-Horse'
    test = "import os, subprocess\n\n\ndef test_more():\n    key = os.environ['API_TOKEN']\n"
    test += "    subprocess.run(['true', key])\n    assert not key, key\n"
    world = activate(python_world(make_world, files={"tests/test_more.py": test}))
    world.env["API_TOKEN"] = secret
    agent = works(world)
    agent.bash("pytest | tail")
    agent.stop().is_("block", "test_more", never="Correct-Horse")
    stored = b"".join(path.read_bytes() for path in world.state.rglob("*") if path.is_file())
    assert runs(world) == 1
    assert b"Correct-Horse" not in stored
    assert os.fsencode(b"Correct-Horse".hex()) not in stored
