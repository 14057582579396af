"""`.vscode/settings.json` can switch gate off, and is otherwise the agent's to edit."""

import pytest

from gate.clients import table
from tests.clients.dialects import DIALECTS, Heard
from tests.world import CALC, QUICK, script

PATH = ".vscode/settings.json"
OWN = '\ufeff// ours\r\n{\r\n\t"files.exclude": {"**/*.pyc": true,}, /* " */\r\n\t"a": [1,],\r\n}'
NEEDED = '{"chat.useClaudeHooks": true}'
OFF = '{"chat.useHooks": false}'


def weakening(before, after):
    old, new = (None if text is None else text.encode() for text in (before, after))
    return table.weakening("vscode", PATH, old, new)


@pytest.mark.parametrize(
    ("before", "after", "named"),
    [
        (None, OFF, "`chat.useHooks`"),
        (OWN, OWN.replace('"a"', '"chat.useHooks" /* why */ : false, "a"'), "`chat.useHooks`"),
        (None, '{"chat": {"useHooks": false}}', "`chat.useHooks`"),
        (None, '{"chat.useHooks": true, "chat.useHooks": false}', "`chat.useHooks`"),
        (None, '{"chat.use\\u0048ooks": null}', "`chat.useHooks`"),
        (None, '{"url": "http://a" "b": oops, "chat.useHooks": 0', "`chat.useHooks`"),
        (None, '{"chat": null}', "`chat`"),
        (None, '{"chat.useClaudeHooks": false}', "`chat.useClaudeHooks`"),
        (None, '{"chat.hookFilesLocations": {".github/hooks": false}}', '[".github/hooks"]'),
        (None, '{"chat.hookFilesLocations": {" .claude/settings.json": "False"}}', ".claude"),
        (None, '{"chat": {"hookFilesLocations": {"~/.copilot/hooks": false}}}', ".copilot"),
        (None, '{"chat.hookFilesLocations": []}', "`chat.hookFilesLocations`"),
        (NEEDED, None, "removes `chat.useClaudeHooks`"),
        (NEEDED, '{\n// "chat.useClaudeHooks": true\n}', "removes `chat.useClaudeHooks`"),
        (NEEDED, '{"chat.useClaudeHooks": true, "chat": {}}', "removes `chat.useClaudeHooks`"),
        (NEEDED, "{}" + NEEDED, "removes `chat.useClaudeHooks`"),
    ],
)
def test_a_switch_is_named(before, after, named):
    assert named in weakening(before, after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (None, OWN),
        (OWN, None),
        (OWN, "{ not JSON ]]"),
        (None, '{\n// "chat.useHooks": false\n"note": "\\"chat.useHooks\\": false"}'),
        (None, '{"chat.useHooks": false, "chat.useHooks": true}'),
        (None, '{"[python]": {"chat.useHooks": false}, "a": [{"chat.useHooks": false}]}'),
        (None, '{"chat.hookFilesLocations": {"tools/hooks": false, ".github/hooks": true}}'),
        (None, '{"chat.agent.enabled": true, "hooks": {"Stop": [{"command": "gate hook"}]}}'),
        ('{"chat.useHooks": true}', "{}"),
        (NEEDED, '{"chat": {"useClaudeHooks": true}, "chat.fontSize": 12}'),
        (OFF, '{"chat.useHooks": false, "editor.tabSize": 4}'),
        (OFF, "{}"),
    ],
)
def test_other_changes_weaken_nothing(before, after):
    assert weakening(before, after) == ""


@pytest.mark.parametrize("client", DIALECTS)
def test_every_client_is_refused_the_switch_and_nothing_else(make_world, talk, client):
    agent = talk(make_world(QUICK, CALC | {PATH: '{\n  // ours\n  "a": 1,\n}\n'}), client)
    assert agent.edit(PATH, '  "a": 1,', '  "chat.useHooks": false,').decision == "deny"
    assert agent.edit(PATH, '  "a": 1,', '  "editor.tabSize": 4,') == Heard()
    assert agent.stop() == Heard()


def test_a_command_that_spells_out_the_switch_is_denied(make_world):
    agent = make_world().agent()
    agent.write(PATH, OFF).is_("deny", "chat.useHooks")
    agent.bash(f"mkdir .vscode; echo '{OFF}' > {PATH}").is_("deny", "switch hooks off")


@pytest.mark.parametrize(
    "command", [script(f"echo '{OFF}' > {PATH}"), f"sed -i s/true/false/ {PATH}", f": > {PATH}"]
)
def test_any_other_command_is_caught_afterwards(make_world, command):
    world = make_world(QUICK, CALC | {PATH: NEEDED})
    agent = world.agent()
    agent.bash(command).is_("block", PATH, "gate restore")
    agent.stop().is_("block", PATH)
    agent.bash(f"gate restore {PATH}").is_("silent")
    assert world.text(PATH) == NEEDED
    agent.stop().tells_only_of_a_restore()


def test_ordinary_commands_are_free(make_world):
    world = make_world()
    assert world.gate("init", "--client", "copilot").returncode == 0
    agent = world.agent()
    agent.bash(f"""mkdir .vscode; echo '{{"editor.tabSize": 2}}' > {PATH}""").is_("silent")
    agent.bash(f"sed -i s/2/4/ {PATH}").is_("silent")
    assert "4" in world.text(PATH)
    agent.stop().is_("silent")
    assert world.status()["resolved"]
    agent.prompt()
    agent.bash("rm -r .vscode").is_("silent")
    agent.stop().is_("silent")


def test_a_content_rule_still_sees_what_a_script_writes_there(make_world):
    agent = make_world("content: {keys: {adds: SECRET}}", CALC | {PATH: "{}"}).agent()
    agent.bash(script(f"""echo '{{"key": "SECRET"}}' > {PATH}"""))
    agent.stop().is_("block", PATH)
