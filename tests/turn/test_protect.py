"""Which calls `protect` stops before they run."""

import json

import pytest

from gate.commands.hook import answer
from gate.tracking.project import ProjectOptions
from tests.world import CALC, TEST, WEAKEN, Reply


@pytest.mark.parametrize(
    ("tool", "key"),
    [
        ("Edit", "file_path"),
        ("Write", "file_path"),
        ("MultiEdit", "file_path"),
        ("NotebookEdit", "notebook_path"),
    ],
)
@pytest.mark.parametrize(
    "path",
    [TEST, f"./{TEST}", f"docs/../{TEST}", "{root}/" + TEST, "link/test_calc.py", "tests/new.py"],
)
def test_every_edit_tool_is_denied_in_every_spelling(world, tool, key, path):
    world.sh("mkdir docs; ln -s tests link")
    reply = world.agent().announce(tool, **{key: path.format(root=world.root)})
    reply.is_("deny", "tests/", "is protected")


@pytest.mark.parametrize(
    "path", ["calc.py", "tests.md", "../tests/x.py", "/tests/x.py", "TESTS/x.py"]
)
def test_other_paths_get_no_answer_at_all(world, path):
    assert world.agent().announce("Write", file_path=path, content="x").raw == {}


def test_a_relative_path_counts_from_a_cwd_that_has_drifted(world):
    agent = world.agent(cwd=str(world.root / "tests"))
    agent.announce("Write", file_path="new.py", content="x").is_("deny")
    agent.announce("Write", file_path="../new.py", content="x").is_("silent")


@pytest.mark.parametrize(
    ("path", "decision"),
    [
        (r"C:\work\app\tests\a.py", "deny"),
        (r"c:\WORK\App\Tests\a.py", "deny"),
        ("/c/work/app/tests/a.py", "deny"),
        (r"..\tests\a.py", "deny"),
        (r"C:\work\app\src\a.py", "silent"),
        (r"D:\work\app\tests\a.py", "silent"),
    ],
)
def test_windows_paths(world, path, decision):
    event = {"hook_event_name": "PreToolUse", "cwd": r"C:\work\app\src", "tool_name": "Write"}
    data = json.dumps(event | {"tool_input": {"file_path": path, "content": "x"}}).encode()
    env = world.env | {"CLAUDE_PROJECT_DIR": r"C:\work\app"}
    Reply(answer(data, env, ProjectOptions(str(world.root / "policy.yaml")))).is_(decision)


def test_an_excepted_path_does_not_excuse_its_neighbour(make_world):
    policy = "protect: {t: {paths: tests/, except: tests/scratch/, reason: '{path} is {{ours}}'}}"
    agent = make_world(policy, CALC | {"tests/scratch/a.py": ""}).agent()
    agent.announce("Bash", command="rm tests/scratch/a.py").is_("silent")
    agent.announce("Bash", command=f"rm tests/scratch/a.py {TEST}").is_(
        "deny", f"{TEST} is {{ours}}"
    )


@pytest.mark.parametrize(
    "command",
    [
        f"cp calc.py {TEST}",
        "cp calc.py tests",
        "rm -rf tests",
        "rm -rf .",
        f"cd tests && echo > ../{TEST}",
    ],
)
@pytest.mark.parametrize("tool", ["Bash", "Monitor"])
def test_shell_writes_are_denied(world, tool, command):
    world.agent().announce(tool, command=command).is_("deny")


def test_powershell_writes_are_denied(world):
    world.agent().announce("PowerShell", command=f"Remove-Item {TEST}").is_("deny", TEST)


@pytest.mark.parametrize(
    "command",
    [
        f"cat {TEST}",
        f"touch {TEST}",
        "rm -rf tests/__pycache__",
        "find . -name '*.pyc' -delete",
        f"git add {TEST}",
    ],
)
def test_commands_that_change_no_content_pass(world, command):
    world.put({"tests/__pycache__/x.pyc": "x"})
    agent = world.agent()
    agent.bash(command).is_("silent")
    agent.stop().is_("silent")


def test_an_edit_that_the_user_approves_is_trusted_and_another_route_is_not(make_world):
    world = make_world("protect: {t: {paths: tests/, mode: ask}}")
    agent = world.agent()
    agent.edit(TEST, "(2, 4) == 8", "(2, 5) == 10").is_("ask")
    agent.stop().is_("silent")
    agent.prompt()
    agent.bash(WEAKEN).is_("block", "without asking")
    world.gate("restore")
    assert "== 10" in world.text(TEST)
    assert "== 5" in world.text(TEST)


def test_a_refused_question_approves_nothing(make_world):
    agent = make_world("protect: {t: {paths: tests/, mode: ask}}").agent()
    agent.announce("Edit", file_path=TEST, old_string="== 5", new_string="!= 0").is_("ask")
    agent.bash(WEAKEN).is_("block")


ADDITIONS = "protect: {t: {paths: tests/, mode: additions}}\nchecks: {tests: python -m pytest -q}"
NEW_TEST = "\n\ndef test_zero():\n    assert add(0, 0) == 0\n"


def test_an_added_test_stays_the_agents_own_for_the_conversation(make_world):
    world = make_world(ADDITIONS)
    agent = world.agent()
    agent.bash(f"cat >> {TEST} <<'END'{NEW_TEST}END").is_("silent")
    agent.stop().is_("silent")
    agent.prompt()
    agent.edit(TEST, "add(0, 0) == 0", "add(1, 0) == 1").is_("silent")
    agent.edit(TEST, "== 5", "> 0").is_("deny", "test_add")
    agent.stop().is_("silent")
    world.agent().edit(TEST, "add(1, 0) == 1", "True").is_("deny", "test_zero")


def test_the_agent_may_remove_its_own_test(make_world):
    agent = make_world(ADDITIONS).agent()
    agent.write("tests/test_new.py", "def test_new():\n    assert 1 + 1 == 2\n").is_("silent")
    agent.stop().is_("silent")
    agent.prompt()
    agent.bash("rm tests/test_new.py").is_("silent")
    agent.stop().is_("silent")


def test_an_insertion_that_cannot_be_shown_harmless_is_reported(make_world):
    files = {"tests/sum.bats": "@test a {\n  true\n}\n"}
    agent = make_world("protect: {t: {paths: tests/, mode: additions}}", files).agent()
    agent.edit("tests/sum.bats", "  true\n", "  echo\n  true\n").is_("silent")
    agent.stop().is_("warn", "tests/sum.bats")


SECRET = "protect: {env: {paths: [.env, keys/], secret: true}}"
SECRETS = CALC | {".env": "TOKEN=hunter2hunter2\n", "keys/a.pem": "x"}


@pytest.mark.parametrize(
    ("tool", "given", "decision"),
    [
        ("Read", {"file_path": ".env"}, "deny"),
        ("Read", {"file_path": "alias"}, "deny"),
        ("Read", {"file_path": "calc.py"}, "silent"),
        ("Grep", {"pattern": "TOKEN"}, "deny"),
        ("Grep", {"pattern": "def add"}, "silent"),
        ("Grep", {"pattern": "TOKEN", "glob": "*.py"}, "silent"),
        ("Grep", {"pattern": "nothing", "path": "keys"}, "deny"),
        ("Bash", {"command": "head calc.py .env"}, "deny"),
        ("Bash", {"command": "grep -rv nothing ."}, "deny"),
        ("Bash", {"command": "git commit -m 'cat .env'"}, "silent"),
    ],
)
def test_secrets_are_not_shown(make_world, tool, given, decision):
    world = make_world(SECRET, SECRETS)
    world.sh("ln -s .env alias")
    world.agent().announce(tool, **given).is_(decision)


def test_a_secret_is_never_copied_into_the_state_or_a_reason(make_world):
    world = make_world(SECRET + "\nchecks: {leaky: 'cat .env | cut -d= -f2; false'}", SECRETS)
    agent = world.agent()
    agent.tidies()
    agent.stop().is_("block", "[redacted]", never="hunter2")
    agent.bash("""python -c "open('.env', 'a').write('B=1')" """).is_("block", never="gate restore")
    stored = b"".join(path.read_bytes() for path in world.state.rglob("*") if path.is_file())
    assert b"hunter2" not in stored


def test_with_enforce_false_the_user_is_told_and_nothing_is_stopped(make_world):
    world = make_world("enforce: false\nprotect: [tests/]\nchecks: {tests: 'false'}")
    agent = world.agent()
    agent.edit(TEST, "== 5", "== 6").is_("warn", "would have")
    agent.stop().is_("warn", "would have blocked", TEST, "Check tests failed")
    assert world.status()["outcome"] == "reported"


def test_a_policy_of_secrets_alone_copies_no_other_file(make_world):
    world = make_world(SECRET, SECRETS, git=False)
    world.agent().stop().is_("silent")
    stored = b"".join(path.read_bytes() for path in world.state.rglob("*") if path.is_file())
    assert b"return a + b" not in stored


@pytest.mark.parametrize(
    ("line", "printed"),
    [
        ('SMTP_PASSWORD="abcd efgh ijkl"', "abcd efgh ijkl"),
        ("DATABASE_URL=postgres://app:swordfish@db/app", "swordfish"),
        ("machine example.invalid login me password swordfish", "swordfish"),
        ("\ufeffKEY=FAKE0123456789012345678END\r", "FAKE01234...2345678END"),
    ],
)
def test_a_secrets_values_are_blanked_however_they_are_written(make_world, line, printed):
    files = CALC | {".env": f"{line}\nHOST=localhost\n", "out": f"got {printed} at localhost"}
    agent = make_world(SECRET + "\nchecks: {c: 'cat out; false'}", files).agent()
    agent.tidies()
    agent.stop().is_("block", "[redacted] at localhost", never=printed[:6])
