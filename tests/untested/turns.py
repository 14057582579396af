"""Plays one turn under `untested`, with a real runner, and reads its receipt."""

import json
import os
from textwrap import dedent

from tests.programs import FROM_NPM, NODE_MODULES, require

# The folder of another Python, with pytest, its plugins and Django, for the checks to run in.
OTHER_PYTHON = os.environ.get("GATE_TEST_PYTHON_BIN")
IGNORED = "__pycache__/\n.pytest_cache/\n.coverage*\nnode_modules\ncoverage/\ndist/\n*.out\n"


def start(make_world, check, files, rule="true", more="", needs=()):
    for program in needs:
        require(program)
    checks = check if isinstance(check, dict) else {"tests": check}
    policy = f"checks: {json.dumps(checks)}\nuntested: {rule}\n{more}"
    texts = {name: dedent(text) if isinstance(text, str) else text for name, text in files.items()}
    world = make_world(policy, {".gitignore": IGNORED} | texts)
    del world.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"]
    world.env |= {"npm_config_update_notifier": "false", "GOTOOLCHAIN": "local"}
    if OTHER_PYTHON:
        world.env["PATH"] = os.pathsep.join([OTHER_PYTHON, world.env["PATH"]])
    if set(FROM_NPM) & set(needs):
        (world.root / "node_modules").symlink_to(NODE_MODULES)
    return world


def play(world, files, message="Done."):
    """The agent writes the files. A text that starts with `+` is added to its file's end."""
    world.last_agent = agent = world.agent()
    write(agent, files)
    return agent.stop(message)


def write(agent, files):
    for name, text in files.items():
        earlier = agent.world.text(name) if text.startswith("+") else ""
        agent.write(name, earlier + dedent(text.removeprefix("+")))


def items(reply):
    print(reply.notice)  # pytest shows it if the test fails.
    assert reply.decision == "warn", reply.raw
    return [" ".join(line.split()) for line in reply.notice.split("\n") if line.startswith("  ")]


def untested(world):
    """What `gate check` says of the same work, as JSON."""
    done = world.gate("check", "--format", "json")
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)["untested"]
