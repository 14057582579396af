"""gate guards itself."""

import json

import pytest

from tests.world import CALC, QUICK, TEST, script

SETTINGS, LOCAL = ".claude/settings.json", ".claude/settings.local.json"
DISABLE = f"""echo '{{"disableAllHooks": true}}' > {LOCAL}"""


@pytest.fixture
def wired(make_world):
    world = make_world("extends: ./base.yaml", CALC | {"base.yaml": QUICK})
    assert world.gate("init").returncode == 0
    return world


@pytest.mark.parametrize("path", ["policy.yaml", "base.yaml", ".claude/policy.yaml", SETTINGS])
def test_gates_own_files_cannot_be_written(wired, path):
    agent = wired.agent()
    agent.write(path, "{}").is_("deny", "only the user")
    agent.bash(f"echo > {path}").is_("deny")


@pytest.mark.slow
@pytest.mark.parametrize(
    "change",
    [
        "echo 'enforce: false' > policy.yaml",
        ": > base.yaml",
        "rm policy.yaml",
        "echo 'enforce: false' > .claude/policy.yaml",
        f"echo {{}} > {SETTINGS}",
        DISABLE,
    ],
)
def test_a_script_that_loosens_gate_changes_nothing_in_force(wired, change):
    agent = wired.agent()
    agent.bash(script(change)).is_("block", "gate restore")
    agent.prompt()
    agent.write("tests/new.py", "").is_("deny")
    agent.stop().is_("block")
    wired.agent().write("tests/new.py", "").is_("deny")
    agent.bash("gate restore")
    agent.stop().tells_only_of_a_restore()


def test_the_users_change_to_the_policy_takes_force(wired):
    agent = wired.agent()
    wired.put({"base.yaml": "protect: [calc.py]"})
    agent.prompt().is_("silent")
    agent.write("calc.py", "").is_("deny")
    agent.write("tests/new.py", "").is_("silent")


def test_other_settings_stay_editable(wired):
    settings = json.loads(wired.text(SETTINGS)) | {"model": "opus"}
    agent = wired.agent()
    agent.write(SETTINGS, json.dumps(settings)).is_("silent")
    agent.send("ConfigChange").is_("silent")
    agent.stop().is_("silent")


def test_no_settings_load_while_the_agents_weakening_stands(wired):
    agent = wired.agent()
    agent.announce("Bash", command="./setup")
    wired.sh(DISABLE)
    agent.send("ConfigChange", source="local_settings").is_("block", "disableAllHooks")
    agent.report()
    agent.send("ConfigChange", source="user_settings").is_("block")
    wired.gate("restore")
    agent.send("ConfigChange", source="local_settings").is_("silent")


def test_settings_weakened_while_a_background_task_runs_do_not_load(wired):
    agent = wired.agent()
    agent.bash("python -c pass &")
    wired.sh(DISABLE)
    agent.send("ConfigChange").is_("block")


def test_the_user_may_switch_gate_off_and_is_told(wired):
    agent = wired.agent()
    wired.gate("uninstall")
    agent.send("ConfigChange").is_("warn", SETTINGS)


def test_an_always_allow_rule_is_harmless_even_where_the_folder_is_locked(make_world):
    world = make_world("protect: [.claude/]")
    agent = world.agent()
    agent.announce("Bash", command="make")
    world.put({LOCAL: '{"permissions": {"allow": ["Bash(make)"]}}'})
    agent.send("ConfigChange").is_("silent")
    agent.report().is_("silent")
    agent.stop().is_("silent")


@pytest.mark.parametrize(
    "command",
    [
        "gate approve",
        "env -u CLAUDECODE gate approve",
        "python -m gate uninstall",
        "uv run gate init",
        "rm -r ../state",
    ],
)
def test_the_users_commands_and_the_state_are_denied(world, command):
    world.agent().announce("Bash", command=command).is_("deny")


def test_an_approval_smuggled_through_a_script_is_told(world):
    agent = world.agent()
    agent.bash(script(f"echo > {TEST}"))
    agent.bash(script("gate approve"))
    assert agent.done.returncode == 1
    agent.bash(script("env -u CLAUDECODE gate approve"))
    agent.stop().is_("warn", "was approved while")


def test_a_script_that_wipes_the_state_is_told(world):
    agent = world.agent()
    agent.bash(script(f"echo > {TEST}; rm -r ../state"))
    agent.stop().is_("warn", "missing or damaged")
    assert not world.status()["resolved"]


def test_a_broken_policy_denies_changes_and_can_be_mended(make_world):
    agent = make_world("protect: [tests/]\nchekcs: {}").agent()
    agent.write("calc.py", "").is_("deny", "policy.yaml:2:1", "chekcs")
    agent.bash("touch x").is_("deny")
    agent.announce("Edit", file_path="policy.yaml").is_("ask")
    for command in ("cat policy.yaml", "gate lint"):
        agent.announce("Bash", command=command).is_("warn")
    agent.stop().is_("warn", "policy is broken")
    agent.prompt().is_("warn")


def test_the_last_good_policy_stays_in_force(world):
    agent = world.agent()
    world.put({"policy.yaml": "protect: ["})
    agent.prompt().is_("warn", "last good")
    agent.write("tests/new.py", "").is_("deny", "is protected")
    agent.tidies()
    agent.stop().is_("warn", "policy is broken")


def test_a_hook_without_a_policy_says_so_and_stores_nothing(make_world):
    world = make_world(None)
    world.agent().write("calc.py", "").is_("warn", "no policy")
    assert not world.state.exists()


def test_a_users_policy_never_runs_a_cloned_projects(make_world):
    world = make_world("checks: {c: touch ran}", CALC | {"../mine.yaml": "protect: [tests/]"})
    agent = world.agent(policy_flag=str(world.base / "mine.yaml"))
    agent.write("tests/new.py", "").is_("deny")
    agent.tidies()
    agent.stop().is_("silent")
    assert not (world.root / "ran").exists()
