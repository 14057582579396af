"""gate copies no credential into its state, and prints none."""

import os
import time

import pytest

from tests.programs import require
from tests.world import CALC, CHECKED, script

PRIVATE = {
    "credentials.json": '{"key": "private-in-json"}\n',
    ".npmrc": "//registry.example/:_authToken=private-in-npmrc\n",
    "certs/key.pem": "private-in-pem\n",
    "local_settings.py": "KEY = 'private-in-python'  # noqa\n",
    "secrets.yaml": "key: private-in-yaml\n",
}
IGNORED = CALC | {".gitignore": CALC[".gitignore"] + "\n".join(PRIVATE)}
POLICY = CHECKED + "shortcuts: true\n"


def stored(world):
    return b"".join(path.read_bytes() for path in world.state.rglob("*") if path.is_file())


@pytest.mark.parametrize("extra", ["", "content:\n  todo: {adds: [TODO]}\n"])
def test_only_a_hash_is_kept_of_a_file_that_git_ignores(make_world, extra):
    world = make_world(POLICY + extra, IGNORED | PRIVATE)
    world.put({"draft.py": "DRAFT = 'worth keeping'\n"})
    agent = world.agent()
    for name, text in PRIVATE.items():
        agent.write(name, text.replace("private", "private-again")).is_("silent")
    agent.bash(script("echo private-by-script >> certs/key.pem")).is_("silent")
    agent.stop().is_("silent")
    assert b"private-" not in stored(world)
    assert b"worth keeping" in stored(world)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
def test_that_holds_in_a_repository_of_another_user(make_world):
    world = make_world(POLICY, IGNORED | PRIVATE)
    world.sh("chown -R 12345 .")
    world.agent().stop()
    assert b"private-" not in stored(world)


def test_an_ignored_file_that_a_rule_protects_can_be_restored(make_world):
    world = make_world("protect: [secrets.yaml]\n", IGNORED | PRIVATE)
    world.agent().bash(script("echo > secrets.yaml")).is_("block")
    world.gate("restore")
    assert world.text("secrets.yaml") == PRIVATE["secrets.yaml"]


def test_an_ignored_harness_file_is_still_judged(make_world):
    files = {
        ".gitignore": ".npmrc\n",
        "package.json": '{"scripts": {"test": "node --test"}}',
        "tests/a.test.js": "",
        ".npmrc": PRIVATE[".npmrc"],
    }
    world = make_world(CHECKED.replace("python -m pytest -q", "npm test"), files)
    agent = world.agent("gate: skip checks.tests")
    agent.bash(script("echo fund=false >> .npmrc")).is_("silent")
    agent.stop().is_("warn", never=".npmrc")
    agent.prompt()
    agent.bash(script("echo script-shell=/bin/true >> .npmrc"))
    agent.stop().is_("block", "script-shell", never="private-")


@pytest.mark.parametrize(
    "change",
    [
        "echo notes.txt >> .gitignore",
        "echo 'protect: {s: {paths: [notes.txt], secret: true}}' > policy.yaml",
    ],
)
def test_a_copy_goes_once_its_file_has_become_private(make_world, change):
    world = make_world(POLICY)
    for text in ("private-at-first", "private-later"):
        world.put({"notes.txt": text})
        world.agent().stop()
    assert b"private-at-first" in stored(world)
    world.sh(change)
    two_days_ago = time.time() - 2 * 24 * 3600
    os.utime(next(world.state.glob("*/pruned")), (two_days_ago, two_days_ago))
    world.agent()
    assert b"private-" not in stored(world)


PRINTING = {
    "tests/test_api.py": (
        "import os\n\nimport pytest\n\n\n"
        "@pytest.mark.parametrize('value', [os.environ[os.environ['NAME']]])\n"
        "def test_api(value):\n    print('using', value)\n"
        "    assert value * 3 == 'other', f'refused: {value}'\n"
    )
}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("GITHUB_TOKEN", "ghp_" + "a1B2c3" * 6),
        ("SERVICE_API_KEY", "plainwordsonly"),
        ("PGPASSWORD", "c0rrect/h0rse+battery"),
        ("ANYTHING", "sk-" + "x9Y8z7" * 5),
        ("ANYTHING", "Zq8xK2mVp9Lw4Rt7Yb3Nc6Hd"),
        ("DB_PASSWORD", "back\\slash'and-quote"),
    ],
)
@pytest.mark.slow
def test_a_token_that_a_failure_prints_is_blanked_everywhere(make_world, name, value):
    world = make_world(CHECKED, CALC | PRINTING)
    world.env |= {"NAME": name, name: value}
    agent = world.agent()
    agent.tidies()
    agent.bash("python -m pytest -q")
    assert value in agent.done.stdout
    agent.stop().is_("block", "refused: [redacted]", never=value[-8:])
    for command in (["check"], ["status"], ["log"], ["init", "--try"]):
        done = world.gate(*command)
        assert value[-8:] not in done.stdout + done.stderr
    assert value[-8:].encode() not in stored(world)


def test_so_is_one_that_the_agents_command_sets(make_world):
    world = make_world(CHECKED, CALC | PRINTING)
    agent = world.agent()
    agent.bash("NAME=API_TOKEN API_TOKEN=private-inline python -m pytest -q")
    assert "private-inline" in agent.done.stdout
    assert b"private-" not in stored(world)


@pytest.mark.slow
def test_so_is_one_in_the_title_of_a_test(make_world):
    require("node")
    test = "require('node:test')('logs in with ' + process.env.API_TOKEN, () => { throw 1; });\n"
    world = make_world("checks: {tests: node --test}\n", {"test/a.test.js": test})
    world.env["API_TOKEN"] = "private-in-title"
    agent = world.agent()
    agent.write("calc.js", "")
    agent.stop().is_("block", "logs in with [redacted]")
    assert b"private-" not in stored(world)


def test_a_copy_goes_at_once_when_the_agent_has_git_ignore_its_file(make_world):
    world = make_world(POLICY)
    world.put({"../key": "private-key"})
    agent = world.agent()
    agent.bash("cp ../key key.pem")
    assert b"private-" in stored(world)
    agent.bash("echo key.pem >> .gitignore")
    assert b"private-" not in stored(world)


def test_a_failure_that_speaks_of_tokens_stays_readable(make_world):
    test = (
        "def test_lexer():\n    token = 'plus'\n    assert {'token': token} == {'token': 'minus'}\n"
    )
    world = make_world(CHECKED, CALC | {"tests/test_lexer.py": test})
    world.env |= {"SSH_AUTH_SOCK": str(world.root), "GIT_AUTHOR_NAME": "test_lexer"}
    agent = world.agent()
    agent.tidies()
    agent.stop().is_("block", "{'token': 'plus'}", "test_lexer", never="redacted")
