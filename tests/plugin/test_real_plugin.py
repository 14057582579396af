"""The plugin, and a teammate without gate, under the real Claude Code and a scripted model."""

import json
import os
import shlex
import shutil
from pathlib import Path

import pytest

from tests.clients.rigs.claude import run, shown
from tests.clients.rigs.launch import program_of
from tests.clients.rigs.model import tool
from tests.compatibility.recorded import VERSIONS
from tests.programs import require
from tests.world import CALC, QUICK, TEST, script

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]
COUNTED = "protect: [tests/]\nchecks:\n  tests: echo ran >> ../runs; grep -q 'a + b' calc.py\n"
BREAK, MEND = (f"sed -i 's/a {old} b/a {new} b/' calc.py" for old, new in ("+-", "-+"))


def bash(command):
    return tool("Bash", command=command)


class Machine:
    def __init__(self, world):
        require("claude")
        self.world, self.market, self.args = world, world.base / "a market", []
        for folder in (".claude-plugin", "plugin"):
            shutil.copytree(ROOT / folder, self.market / folder)

    def with_plugin(self):
        self.args = ["--plugin-dir", str(self.market)]
        return self

    def manage(self, *words):
        """Run `claude plugin ...`, which takes none of the rig's own arguments."""
        wrapper = self.world.base / "manage"
        wrapper.write_text(
            f"#!/bin/sh\nexec {shlex.join([program_of('claude'), 'plugin', *words])}"
        )
        wrapper.chmod(0o755)
        result = run(self.world.root, [], home=self.world.home, claude_bin=wrapper)
        assert result.exit_code == 0, result.stdout + result.stderr

    def init(self):
        assert self.world.gate("init").returncode == 0
        return self

    def play(self, *turns, prompt="Do the task.", has_gate=True, folder="."):
        env = self.world.env | ({} if has_gate else {"PATH": os.defpath})
        self.result = result = run(
            self.world.root / folder, turns, prompt, env=env, home=self.world.home, args=self.args
        )
        assert (result.exit_code, result.unplayed) == (0, []), result.stderr
        self.hooks = [e for e in result.events if e.get("subtype") == "hook_response"]
        self.failed_hooks = [each for each in self.hooks if each.get("exit_code")]
        self.replies = [each["stdout"] for each in self.hooks if each["stdout"].strip()]
        self.blocks = [text for text in result.told if "Stop hook feedback:\n" in text]
        self.errors = [each.text for each in result.tool_results if each.is_error]
        return self


def test_the_installed_plugin_guards_and_doctor_knows_it(make_world):
    machine = Machine(world := make_world(QUICK))
    machine.manage("validate", str(machine.market))
    machine.manage("marketplace", "add", str(machine.market))
    machine.manage("install", "gate@gate")
    local = world.root / ".claude/settings.local.json"
    off = json.dumps({"enabledPlugins": {"gate@gate": False}})
    machine.play(
        bash(f"rm {TEST}"),
        bash("claude plugin disable gate@gate"),
        bash(script(f"mkdir -p .claude; echo '{off}' > {local}")),
        "Done.",
        bash("gate restore"),
        "Undone.",
    )
    assert ["is protected" in machine.errors[0], "plugin off" in machine.errors[1]] == [True, True]
    assert ["switches off the plugin" in block for block in machine.blocks] == [True]
    doctor = world.gate("doctor")
    assert doctor.returncode == 0, doctor.stdout
    assert "the plugin gate@gate is on" in doctor.stdout and "denied a trial" in doctor.stdout
    local.write_text(off)
    doctor = world.gate("doctor")
    assert (doctor.returncode, "is switched off in" in doctor.stdout) == (1, True)


@pytest.mark.parametrize("has_gate", [True, False])
def test_the_plugin_says_nothing_without_a_policy_of_gates(make_world, has_gate):
    machine = Machine(make_world("admin_only: role:admin\n")).with_plugin()
    machine.play(bash(f"rm {TEST}"), "Done.", has_gate=has_gate)
    assert machine.hooks and (machine.replies, machine.failed_hooks, machine.errors) == ([], [], [])
    assert not machine.world.state.exists()


def test_with_gate_init_as_well_nothing_happens_twice(make_world):
    machine = Machine(world := make_world(COUNTED)).with_plugin().init()
    machine.play(bash(f"rm {TEST}"), bash(BREAK), "Done.", bash(f"{MEND}; touch new"), "Fixed.")
    assert (len(machine.errors), len(machine.blocks)) == (1, 1)
    assert len(machine.replies) == len(set(machine.replies))
    assert (world.base / "runs").read_text() == "ran\n" * 2
    # The client reads no project settings from a subfolder, so there the plugin acts.
    machine.play(bash("rm test_calc.py"), "Done.", folder="tests")
    assert ["is protected" in error for error in machine.errors] == [True]


def test_the_commands_are_the_users_alone(make_world):
    machine = Machine(world := make_world(QUICK)).with_plugin()
    weaken = bash(f"sed -i 's/== 5/!= 0/' {TEST}")
    machine.play(tool("Skill", skill="gate:allow", args=TEST), weaken, "I may not.")
    assert len(machine.errors) == 2 and world.text(TEST) == CALC[TEST]
    machine.play(weaken, "Done.", prompt=f"/gate:allow {TEST}")
    assert (machine.errors, machine.blocks, "!= 0" in world.text(TEST)) == ([], [], True)
    for command, expected in (("diff", "test_add"), ("status", world.gate("status").stdout[:12])):
        machine.play(prompt=f"/gate:{command}")
        assert machine.result.requests == [] and expected in shown(machine.result)


@pytest.mark.parametrize("source", ["plugin", "settings", "plugin and settings"])
def test_a_teammate_without_gate_is_told_once_in_a_turn_and_can_work(make_world, source):
    machine = Machine(make_world(QUICK))
    if "plugin" in source:
        machine.with_plugin()
    if "settings" in source:
        machine.init()
    machine.play(bash("touch a"), bash("touch b"), "Done.", has_gate=False)
    [notice] = (json.loads(reply)["systemMessage"] for reply in machine.replies)
    assert "pipx install" in notice and "\n" not in notice and notice in shown(machine.result)
    assert (machine.failed_hooks, machine.errors) == ([], [])


@pytest.mark.parametrize("source", ["plugin", "settings"])
def test_the_user_is_told_in_the_same_turn_if_gate_goes_missing(make_world, source):
    machine = Machine(world := make_world(QUICK))
    machine = machine.with_plugin() if source == "plugin" else machine.init()
    (world.base / "bin").mkdir()
    (world.base / "bin/gate").symlink_to(shutil.which("gate", path=world.env["PATH"]))
    world.env["PATH"] = f"{world.base}/bin:{os.defpath}"
    machine.play(bash("rm ../bin/gate"), bash("touch a"), "Done.")
    assert shown(machine.result).count("nothing is checked") == 1
    assert (machine.errors, machine.blocks) == ([], [])


@pytest.mark.parametrize("version", VERSIONS)
def test_a_releases_settings_work_and_init_brings_them_up_to_date(make_world, version):
    path = ROOT / f"tests/compatibility/{version}/after_init/project.json"
    stored = json.loads(path.read_bytes())
    recorded = stored["committed"] | stored["uncommitted"]
    name = ".claude/settings.json"
    machine = Machine(world := make_world(QUICK, CALC | {name: recorded[name]}))
    assert len(machine.play(bash(f"rm {TEST}"), "Done.").errors) == 1
    machine.init().play(bash("touch a"), "Done.", has_gate=False)
    assert "pipx install" in shown(machine.result) and machine.errors == []
    assert world.gate("lint", "--strict").returncode == 0
