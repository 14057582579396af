"""A command that gate tells the agent works in a shell where nothing is activated."""

import re
import sys

import pytest

from tests.programs import require
from tests.world import CALC

BARE = {"PATH": "/usr/bin:/bin"}
SHOW = '#!/bin/sh\necho "own tool in ${PWD##*/} with [$MODE]" "$@"; exit 1\n'
TOOLS = {
    ".gitignore": CALC[".gitignore"] + ".venv/\nnode_modules/\n",
    ".venv/pyvenv.cfg": "",
    ".venv/bin/python": f'#!/bin/sh\nexec "{sys.executable}" "$@"\n',
    ".venv/bin/pytest": f'#!/bin/sh\nexec "{sys.executable}" -m pytest "$@"\n',
    ".venv/bin/show": SHOW,
    "my web/node_modules/.bin/web-show": SHOW,
    "my web/index.js": "",
    "Makefile": "test:\n\tshow all\n",
    "run": "#!/usr/bin/env show\n",
}


@pytest.fixture
def project(make_world):
    def make(policy):
        world = make_world(policy, CALC | TOOLS)
        world.sh("chmod +x run .venv/bin/* my*/node_modules/.bin/*")
        return world

    return make


def typed(world, command, cwd="."):
    """Run it twice, since it must leave the shell as it was."""
    done = world.run(["bash", "-c", f"{command}\n{command}"], cwd=cwd, env=BARE)
    return done.stdout


def told(text, after):
    return re.search(rf"{after}`([^`]*)`", text)[1]


def test_the_briefing_the_reason_and_a_waiting_command_have_the_plain_spelling(project):
    world = project("checks: {t: {run: python -m pytest -q, before: git push}}")
    agent = world.agent()
    agent.breaks()
    commands = {
        told(agent.send("SessionStart", source="compact").context, "must pass: "),
        told(agent.bash("git push").reason, "failed: "),
        told(agent.stop().reason, "failed: "),
    }
    assert commands == {".venv/bin/python -m pytest -q"}
    assert typed(world, *commands).count("1 failed, 1 passed") == 2


@pytest.mark.parametrize(
    ("check", "shown"),
    [
        ("{run: [show, a b]}", "project with [] a b"),
        ("{run: 'true && show \"a; show\"'}", "project with [] a; show"),
        ('{run: "true\\nshow # a note", cwd: tests}', "tests with []"),
        ("{run: show, env: {MODE: a $b}}", "project with [a $b]"),
        ("{run: 'true && show $MODE', env: {MODE: ci}}", "project with [ci] ci"),
        ("{run: web-show, cwd: my web}", "my web with []"),
        ("{run: show, cwd: my web}", "my web with []"),
        ("{run: cd tests && show}", "tests with []"),
        ("{run: make test}", "project with [] all"),
        ("{run: timeout 9 show}", "project with []"),
        ("{run: sh -c 'show x'}", "project with [] x"),
        ("{run: ./run}", "project with [] ./run"),
        ("{run: 'show {files}'}", "project with [] a b;c.py"),
        ("{run: 'show \"{files}\"'}", "project with [] a b;c.py"),
        ("{run: [show, '{files}'], cwd: tests}", "tests with [] ../a b;c.py"),
    ],
)
@pytest.mark.parametrize("cwd", [".", "tests"])
def test_the_told_command_does_what_the_check_did(project, check, shown, cwd):
    require("make")
    world = project(f"checks: {{c: {check}}}")
    agent = world.agent(cwd=str(world.root / cwd))
    agent.write(str(world.root / "a b;c.py"), "A = 1\n")
    reason = agent.stop().is_("block", f"own tool in {shown}").reason
    command = told(reason, "failed: ")
    assert typed(world, command, cwd).count(f"own tool in {shown}\n") == 2
    agent.announce("Bash", command=command).is_("silent")


@pytest.mark.parametrize("run", ["go test ./...", "uv run pytest -q", "grep -q show calc.py"])
def test_a_command_that_needs_nothing_is_told_as_it_is(project, run):
    context = project(f"checks: {{c: {run}}}").agent().send("SessionStart").context
    assert told(context, "must pass: ") == run


def test_running_what_a_claim_asks_for_proves_it(project):
    agent = project("claims: {t: {says: tests-pass, command: pytest}}").agent()
    command = told(agent.stop("The tests pass.").reason, "Run ")
    assert command == told(agent.send("SessionStart").context, "yourself: ") == ".venv/bin/pytest"
    agent.world.put({"conftest.py": ""})
    agent.env |= BARE
    agent.bash(command)
    agent.stop("The tests pass.").is_("silent")


@pytest.mark.parametrize("is_recorded", [False, True])
@pytest.mark.parametrize("options", ["", "env: {MODE: ci}"])
@pytest.mark.slow
def test_the_agents_run_of_the_told_command_counts(project, options, is_recorded):
    world = project(f"checks:\n  tests: {{run: python -m pytest -q, {options}}}\n")
    agent = world.agent(is_recorded=is_recorded)
    agent.breaks()
    command = told(agent.stop().reason, "")
    assert ".venv/bin/python" in command
    agent.mends()
    agent.bash(command)
    agent.stop().is_("silent")
    assert world.last_ran() == []
