"""The plugin's files, and when its hooks stand aside."""

import json
from pathlib import Path

import pytest

from gate import __version__
from gate.clients import table
from gate.clients.hooks.hook_command import SYSTEM_MESSAGE, shared_command
from gate.clients.plugin import weakenings
from gate.engine import directives
from gate.tracking.settings_files import seconds_allowed
from tests.world import TEST

ROOT = Path(__file__).parents[2]
HOOKS = table.format_of(table.DEFAULT)
PLUGIN = json.loads((ROOT / "plugin/hooks.json").read_bytes())["hooks"]
SHARED = shared_command(SYSTEM_MESSAGE, "git+https://example.invalid/team/gate.git")


def test_the_plugin_registers_what_init_does_and_has_gates_version():
    assert list(PLUGIN) == list(table.DEFAULT.events)
    for event, [group] in PLUGIN.items():
        [handler] = group["hooks"]
        assert group == {"hooks": [HOOKS.new_handler(event, handler["command"])]}
    assert json.loads((ROOT / ".claude-plugin/plugin.json").read_bytes())["version"] == __version__


def plugins_agent(world):
    agent = world.agent()
    agent.env["CLAUDE_PLUGIN_ROOT"] = str(ROOT)
    return agent


@pytest.mark.parametrize(
    ("group", "handler", "others", "decision"),
    [
        ({}, {}, {}, "silent"),
        ({}, {"command": SHARED}, {}, "silent"),
        ({}, {"command": "/opt/bin/gate hook"}, {}, "silent"),
        ({"matcher": "Edit"}, {}, {}, "deny"),
        ({}, {"async": True}, {}, "deny"),
        ({}, {}, {"verbose": "yes"}, "deny"),
        ({}, {"command": "gate hook --policy mine.yaml"}, {}, "deny"),
        ({}, {"command": "false && gate hook"}, {}, "deny"),
        ({}, {"command": "GATE_JUDGE=1 gate hook"}, {}, "deny"),
        ({}, {"command": "${POSIX_ONLY-eval 'exit'}; gate hook"}, {}, "deny"),
        ({}, {"command": SHARED.replace("-v gate", "-v other")}, {}, "deny"),
    ],
)
def test_the_plugin_yields_only_to_an_entry_that_will_answer(
    world, group, handler, others, decision
):
    hook = {"type": "command", "command": "gate hook", **handler}
    settings = {"hooks": {"PreToolUse": [{"hooks": [hook], **group}]}, **others}
    world.put({".claude/settings.json": json.dumps(settings)})
    agent = plugins_agent(world)
    agent.announce("Bash", command=f"rm {TEST}").is_(decision)


def test_the_plugin_goes_on_when_the_agent_deletes_the_policy(world):
    agent = plugins_agent(world)
    agent.bash("python -c \"import os; os.remove('policy' + '.yaml')\"").is_("block")
    agent.bash(f"rm {TEST}").is_("deny")


def test_checks_get_the_plugins_time_limit(world):
    world.put({".claude/settings.json": '{"enabledPlugins": {"gate@gate": true}}'})
    assert seconds_allowed(str(world.root), world.env, "Stop", "claude") == 1800


@pytest.mark.parametrize(
    ("old", "new", "is_weaker"),
    [
        ({}, {"gate@gate": False}, True),
        ({"gate@team": True}, {}, True),
        ({"gate@gate": True}, {"gate@gate": "yes"}, True),
        ({}, {"gate@gate": True}, False),
        ({"gate@gate": False}, {"gate@gate": False, "other@gate": False}, False),
    ],
)
def test_switching_the_plugin_off_is_a_weakening(old, new, is_weaker):
    assert any(weakenings({"enabledPlugins": old}, {"enabledPlugins": new})) == is_weaker


def test_a_command_that_the_agent_scheduled_allows_nothing():
    assert directives.read("/gate:allow tests/a.py", []).allow == ["tests/a.py"]
    scheduled = directives.lines_in("/gate:allow tests/a.py")
    assert directives.read("/gate:allow tests/a.py", scheduled).allow == []
