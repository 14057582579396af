"""`gate restore` replaces a file whole or not at all, with its mode, from inside a sandbox too."""

import os
import shlex
import shutil
from pathlib import Path

import pytest

import gate
from gate.policy.packs import packs_folder
from tests.world import CALC, QUICK, TEST, WEAKEN, Agent, script


def mode_of(world, path=TEST):
    return (world.root / path).stat().st_mode & 0o777


@pytest.mark.slow
@pytest.mark.parametrize("mode", [0o600, 0o444, 0o750])
@pytest.mark.parametrize(
    "change", [f"rm -f {TEST}", f"rm -f {TEST}; echo x > {TEST}", f"chmod 777 {TEST}; {WEAKEN}"]
)
def test_the_file_gets_the_mode_that_it_had(world, mode, change):
    (world.root / TEST).chmod(mode)
    world.agent().bash(script(change))
    assert world.gate("restore").returncode == 0
    assert (world.text(TEST), mode_of(world)) == (CALC[TEST], mode)


def test_the_policy_keeps_its_mode_too(world):
    (world.root / "policy.yaml").chmod(0o600)
    world.agent().bash(script("rm policy.yaml"))
    assert world.gate("restore").returncode == 0
    assert mode_of(world, "policy.yaml") == 0o600


def test_a_write_that_fails_leaves_the_file_as_it_was_and_still_held(world):
    large = CALC[TEST] + "# padding\n" * 100_000
    world.put({TEST: large})
    agent = world.agent()
    agent.bash(script(f"echo pass > {TEST}"))
    world.status()
    done = world.run(["bash", "-c", "ulimit -f 500; gate restore"])
    assert (done.returncode, "Could not restore" in done.stdout) == (1, True), done
    assert (world.text(TEST), os.listdir(world.root / "tests")) == ("pass\n", ["test_calc.py"])
    agent.stop().is_("block", TEST)
    assert world.gate("restore").returncode == 0
    assert world.text(TEST) == large


def with_read_only_state(world, command):
    """The superuser may write whatever the mode says, so for that user the folder is mounted."""
    command = f'TMPDIR="$SCRATCH" {command}'
    if os.getuid():
        state = '"$GATE_STATE_DIR"'
        return f"chmod -R a-w {state}; {command}; code=$?; chmod -R u+w {state}; exit $code"
    if world.run(["unshare", "-rm", "true"]).returncode:
        pytest.skip("this machine cannot mount a folder as read-only")
    mount = 'mount --bind -o ro "$GATE_STATE_DIR" "$GATE_STATE_DIR"'
    return f"unshare -rm sh -c {shlex.quote(f'{mount} && {command}')}"


def test_it_works_where_the_state_cannot_be_written(world):
    world.put({TEST: CALC[TEST] + "# The user's note.\n"})
    agent = world.agent()
    agent.bash(script(f"{WEAKEN}; echo x > tests/new.py"))
    agent.stop().is_("block", TEST)
    agent.announce("Bash", command="gate restore")
    done = world.run(["sh", "-c", with_read_only_state(world, "gate restore")], env=agent.env)
    agent.report(stdout=done.stdout, stderr=done.stderr)
    assert done.returncode == 0, done
    assert world.text(TEST) == CALC[TEST] + "# The user's note.\n"
    assert not (world.root / "tests/new.py").exists()
    saved = done.stdout.rpartition("saved in ")[2].strip()
    assert "!= 0" in world.text(f"{saved}/{TEST}")
    assert not list(world.base.glob("gate-*"))
    copy = agent.stop().is_("warn", "the agent ran `gate restore`").notice.rpartition(" ")[2]
    assert copy.startswith(str(world.state))
    assert "!= 0" in world.text(f"{copy}/{TEST}")
    assert world.status()["resolved"]


@pytest.mark.slow
@pytest.mark.parametrize("version", [gate.__version__, "99.0"])
def test_an_upgrade_during_a_command_is_not_blamed_on_the_agent_or_undone(make_world, version):
    world = make_world(f"extends: [git-safety]\n{QUICK}")
    source, installed = Path(gate.__file__).parent, world.base / "site-packages/gate"
    shutil.copytree(source, installed, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(packs_folder(), installed / "packs", dirs_exist_ok=True)
    world.env["PYTHONPATH"] = str(installed.parent)
    agent = Agent(world)
    agent.send = agent.hook
    agent.send("SessionStart", source="startup")
    agent.prompt()
    agent.announce("Bash", command=WEAKEN)
    pack = installed / "packs/git-safety.yaml"
    upgraded = pack.read_text() + "# From the new release.\n"
    world.put({pack: upgraded, installed / "__init__.py": f"__version__ = {version!r}\n"})
    world.sh(WEAKEN)
    assert "Restored" in world.gate("restore", env=agent.env).stdout
    agent.report().is_("silent")
    agent.stop().is_("warn", "installation changed")
    assert "Restored" not in world.gate("restore", "--earlier", str(pack)).stdout
    assert pack.read_text() == upgraded
    assert world.status()["resolved"]
