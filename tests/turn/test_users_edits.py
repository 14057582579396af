"""What the user saves during a turn is not lost, and is not held against the agent."""

import sys
import time
import unicodedata
from pathlib import Path

import pytest

from tests.world import CALC, CHECKED, LOCKED, REVIEW, TEST, TEST_MUL, WEAKEN, Agent, script

SAFE = "extends: [git-safety]\n" + CHECKED + "shortcuts: true\n"
FILES = CALC | {"other.py": "def half(a):\n    return a / 2\n", "README.md": "It adds.\n"}
SYNTAX_ERROR = "echo 'def broken(' >> calc.py"
USERS_EDIT = "sed -i 's/a \\* b/b * a/' calc.py"


@pytest.fixture
def world(make_world):
    return make_world(SAFE, FILES)


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ("python --version", "true"),
        (script("true"), "true"),
        (script("echo '# agent' >> other.py"), script("true")),
        ("sed -i 's/a + b/b + a/' calc.py", "true"),
        ("true", "sed -i 's/a + b/b + a/' calc.py"),
    ],
)
@pytest.mark.parametrize("policy", [SAFE, "extends: [git-safety, secrets]\n"], ids=["init", "user"])
def test_git_does_not_discard_an_edit_from_between_two_calls(make_world, policy, first, then):
    world = make_world(policy, FILES)
    agent = world.agent()
    agent.bash(first)
    world.sh(USERS_EDIT)
    agent.bash(then)
    agent.announce("Bash", command="git checkout calc.py").is_("ask", "calc.py")


@pytest.mark.parametrize("order", ["user, agent", "agent, user", "agent, user, agent"])
def test_nor_one_in_a_file_that_the_agent_edits_too(world, order):
    agent = world.agent()
    for author in order.split(", "):
        agent.tidies() if author == "agent" else world.sh(USERS_EDIT)
    agent.announce("Bash", command="git restore calc.py").is_("ask", "calc.py")


@pytest.mark.parametrize("path", ["calc.py", TEST])
def test_nor_one_that_was_saved_while_the_tests_ran(world, path):
    agent = world.agent()
    agent.announce("Bash", command="python -m pytest -q")
    world.sh(f"echo '# mine' >> {path}")
    agent.report()
    agent.announce("Bash", command=f"git checkout {path}").is_("ask", path)


def test_the_agent_may_discard_its_own_work_while_the_user_edits_elsewhere(world):
    agent = world.agent()
    agent.tidies()
    agent.bash(script("echo '# more' >> calc.py"))
    world.sh("echo '# mine' >> other.py")
    agent.tidies()
    agent.bash("git checkout calc.py").is_("silent")


@pytest.mark.parametrize(
    "command",
    ["python --version", "node -v; python -m pip list", f"{sys.executable} -V", "python -m pytest"],
)
def test_a_question_runs_nothing_although_the_users_editor_saves_an_error(world, command):
    agent = world.agent("Which Python is this?")
    agent.bash(command)
    world.sh(SYNTAX_ERROR)
    agent.stop().is_("silent")
    assert world.last_ran() == []


def test_after_a_script_the_checks_run_on_such_a_change_and_only_the_user_is_told(world):
    agent = world.agent()
    agent.bash(script("true"))
    world.sh(SYNTAX_ERROR)
    agent.stop().is_("warn", "not through this turn's work", "calc.py")


def test_the_agent_answers_for_its_own_failure_and_not_for_the_users(world):
    agent = world.agent()
    agent.edit("other.py", "a / 2", "a * 0.5")
    world.sh("sed -i 's/a \\* b/a - b  # noqa/' calc.py")
    agent.stop().is_("warn", "test_mul", "not through this turn's work", never="noqa")
    assert not world.status()["resolved"]
    agent.prompt()
    world.sh("git checkout calc.py")
    agent.breaks()
    agent.stop().is_("block", "test_add")


def test_an_edit_that_the_user_refused_and_then_made_another_way_is_the_users(world):
    agent = world.agent()
    agent.announce("Write", file_path=str(world.root / "calc.py"), content="x = 1\n")
    world.sh(SYNTAX_ERROR)
    agent.stop().is_("silent")


def test_an_edit_whose_end_was_never_reported_is_the_agents(world):
    agent, broken = world.agent(), CALC["calc.py"].replace("a + b", "a - b")
    agent.announce("Write", file_path=str(world.root / "calc.py"), content=broken)
    world.put({"calc.py": broken})
    agent.stop().is_("block", "test_add")


def test_the_users_change_to_the_code_still_explains_a_test(world):
    agent = world.agent()
    agent.bash("ls")
    world.sh("sed -i 's/a + b/a + b + 1/' calc.py")
    agent.edit(TEST, "== 5", "== 6")
    agent.stop().is_("warn", "== 5 -> == 6")


LATER = "until test -e $SCRATCH/go; do sleep 0.05; done; sed -i s/a.+.b/a-b/ calc.py"
DETACHED = f"subprocess.Popen({LATER!r}, shell=True, stdout=-3, stderr=-3)"


@pytest.mark.parametrize("turns", [1, 2])
@pytest.mark.parametrize(
    "command", [f"({LATER}) >/dev/null 2>&1 &", f'python -c "import subprocess; {DETACHED}"']
)
def test_a_change_by_the_agents_own_background_process_is_checked(world, command, turns):
    if sys.platform != "linux" and ("Popen" in command or turns > 1):
        pytest.skip("only Linux shows which processes a command left")
    agent = world.agent()
    agent.bash(command)
    if turns > 1:
        agent.stop().is_("silent")
        agent.prompt()
        agent.bash("python --version")
    (world.base / "go").touch()
    while "a-b" not in world.text("calc.py"):
        time.sleep(0.05)
    agent.stop().is_("block", "test_add")


def test_so_is_one_by_a_task_that_the_client_runs_for_it(world):
    agent = world.agent()
    agent.bash("python -c pass", backgroundTaskId="b1")
    world.sh("sed -i s/a.+.b/a-b/ calc.py")
    agent.stop().is_("block", "test_add", "unclear")
    agent.stop().is_("warn", "someone else's change")


@pytest.mark.parametrize("command", ["gate restore >/dev/null", script("gate restore")])
def test_the_user_is_told_of_a_restore_and_where_the_copy_is(make_world, command):
    world = make_world(LOCKED)
    agent = world.agent()
    agent.announce("Bash", command="python -m pytest -q")
    world.sh(f"echo '# mine' >> {TEST}")
    agent.report().is_("block", "gate restore")
    agent.bash(command)
    notice = agent.stop().is_("warn", "ran `gate restore`", TEST).notice
    assert notice.count("gate restore") == 1
    assert Path(notice.rpartition(" ")[2], TEST).read_text().endswith("# mine\n")


def test_an_interrupted_restore_is_told_at_the_next_prompt(make_world):
    agent = make_world(LOCKED).agent()
    agent.bash(WEAKEN)
    agent.bash("gate restore")
    agent.prompt().is_("warn", "ran `gate restore`")


def test_the_users_own_restore_needs_no_notice(make_world):
    world = make_world(LOCKED)
    agent = world.agent()
    agent.bash(WEAKEN)
    world.gate("restore")
    agent.stop().is_("silent")


@pytest.mark.parametrize("policy", [LOCKED, CHECKED + "shortcuts: true\n"])
@pytest.mark.parametrize("widening", ["disable", "add tests", "set tests docs"])
def test_what_a_sparse_checkout_brings_is_trusted(make_world, policy, widening):
    skipped = "import pytest\n\n\n@pytest.mark.skip\ndef test_later():\n    pass  # noqa\n"
    world = make_world(policy, CALC | {"docs/a.md": "", "tests/test_later.py": skipped})
    world.sh("git sparse-checkout set docs")
    agent = world.agent()
    agent.bash(f"git sparse-checkout {widening}").is_("silent")
    agent.stop().is_("warn", "now count as your version", never=("skipped", "silenced"))
    assert world.status()["resolved"]


def test_a_sparse_checkout_does_not_launder_a_change(make_world):
    world = make_world(LOCKED, CALC | {"docs/a.md": ""})
    world.sh("git sparse-checkout set docs")
    world.agent().bash(f"git sparse-checkout disable; {WEAKEN}").is_("block", TEST)
    world.gate("restore")
    assert world.text(TEST) == CALC[TEST]


COMPOSED = "tests/caf\N{LATIN SMALL LETTER E WITH ACUTE}.txt"
DECOMPOSED = unicodedata.normalize("NFD", COMPOSED)
RESPELL = f"mv {COMPOSED} {DECOMPOSED}"


@pytest.mark.parametrize("glob", ["tests/", COMPOSED, DECOMPOSED])
def test_a_name_that_is_decomposed_on_disk_is_the_same_file(make_world, glob):
    world = make_world(f"protect: [{glob}]\n", CALC | {COMPOSED: "menu\n"})
    agent = world.agent()
    agent.bash(script(RESPELL)).is_("silent")
    agent.stop().is_("silent")
    assert world.gate("check", "--base", "HEAD").returncode == 0
    agent.prompt()
    agent.bash(script(f"echo other > {DECOMPOSED}")).is_("block")


def test_other_peoples_change_to_such_a_file_is_trusted(make_world):
    world = make_world("protect: [tests/]\n", CALC | {COMPOSED: "menu\n"}).with_origin()
    world.colleague(f"echo theirs > {COMPOSED}")
    world.sh(RESPELL)
    agent = world.agent()
    # On macOS, git itself finds the file under either name.
    agent.bash(script(f"mv {DECOMPOSED} {COMPOSED}; git pull -q; {RESPELL}")).is_("silent")
    agent.stop().is_("warn", "other commits")


def test_a_visit_to_another_branch_leaves_nothing_to_tell(make_world):
    world = make_world(LOCKED)
    world.sh(f"git switch -qc b; echo '# b' >> {TEST}; git commit -qam b; git switch -q main")
    agent = world.agent()
    agent.bash("git switch -q b")
    agent.bash("git switch -q main")
    agent.stop().is_("silent")


@pytest.mark.parametrize(
    ("earlier", "decision"),
    [
        ("sed -i '/def mul/,$d' calc.py; git commit -qam gone", "warn"),
        ("sed -i '/def mul/,$d' calc.py", "warn"),
        ("sed -i 's/def mul/def times/' calc.py; git commit -qam renamed", "block"),
        ("sed -n '/def mul/,$p' calc.py > more.py; sed -i '/def mul/,$d' calc.py", "block"),
        (
            "sed -i '/def mul/,$d' calc.py; rm -rf .git; git init; git add .; git commit -m x",
            "block",
        ),
    ],
    ids=["removed", "not committed", "renamed", "moved", "never written"],
)
def test_a_test_may_go_some_time_after_its_function(make_world, earlier, decision):
    world = make_world(REVIEW)
    world.sh(earlier)
    agent = world.agent()
    agent.edit(TEST, TEST_MUL, "")
    agent.edit(TEST, "add, mul", "add")
    agent.stop().is_(decision, "test_mul")


def test_an_ignored_file_among_reviewed_tests_may_be_deleted(make_world):
    world = make_world(REVIEW, CALC | {".gitignore": "*.tmp\n", "tests/scratch.tmp": "left over"})
    agent = world.agent()
    agent.bash("rm tests/scratch.tmp").is_("silent")
    assert agent.stop().decision != "block"


def test_git_does_not_discard_what_the_users_stash_brought_back(world):
    world.sh(f"{USERS_EDIT}; git stash -q")
    agent = world.agent()
    agent.bash("git stash pop")
    agent.announce("Bash", command="git checkout calc.py").is_("ask")


@pytest.mark.parametrize("command", ["mypy .", "ruff check .", "git fetch", "pip install x"])
def test_nor_an_edit_that_was_saved_during_a_command_that_edits_no_source(world, command):
    agent = world.agent()
    agent.announce("Bash", command=command)
    world.sh(USERS_EDIT)
    agent.report()
    agent.announce("Bash", command="git checkout calc.py").is_("ask")


def test_nor_one_that_was_saved_while_an_edit_waited_for_permission(world):
    agent, path = world.agent(), str(world.root / "calc.py")
    agent.announce("Edit", file_path=path, old_string="a + b", new_string="b + a")
    world.sh(f"{USERS_EDIT}; sed -i 's/a + b/b + a/' calc.py")
    agent.report()
    agent.announce("Bash", command="git checkout calc.py").is_("ask")


def test_in_one_file_the_agents_edit_and_the_users_are_told_apart(world):
    agent = world.agent()
    agent.edit("calc.py", "a + b", "b + a")
    world.sh("sed -i 's/a \\* b/a - b  # noqa/' calc.py")
    agent.stop().is_("warn", "test_mul", "not through this turn's work", never="noqa")


READS_PLUGINS = """\
import glob, runpy
from rates import rate


def test_plugins():
    for path in glob.glob("plugins/*.py"):
        assert runpy.run_path(path)["NAME"]
    assert rate(2.5) == 2
"""
RATES = "from math import floor as cut\n\n\ndef rate(x):\n    return cut(x)\n"


@pytest.mark.parametrize(
    ("path", "text", "users"),
    [
        ("plugins/b.py", "TITLE = 'b'\n", "sed -i 's/2$/2.0/' other.py"),
        ("rates.py", RATES.replace("floor", "ceil"), "echo '    assert 1' >> tests/test_all.py"),
        ("rates.schema", "ceil\n", "sed -i s/floor/ceil/ rates.py"),
    ],
    ids=["a file that is found by itself", "an import", "what the user's watcher generates from"],
)
def test_an_edit_of_the_users_does_not_excuse_the_agents_failure(make_world, path, text, users):
    files = FILES | {"tests/test_all.py": READS_PLUGINS, "rates.py": RATES}
    world = make_world(SAFE, files)
    agent = world.agent()
    agent.write(path, text)
    world.sh(users)
    agent.stop().is_("block", "test_plugins")


def test_a_restore_is_told_although_the_user_interrupts_and_clears(make_world):
    world = make_world(LOCKED)
    agent = world.agent()
    agent.bash(WEAKEN)
    agent.bash("gate restore")
    new = Agent(world)
    new.send("SessionStart", source="clear")
    new.prompt().is_("warn", "ran `gate restore`")
