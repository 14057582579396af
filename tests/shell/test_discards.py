"""The packs `git-safety` and `secrets` object only to a command that would lose something."""

import pytest

from tests.world import CALC, World, script

FILES = {**CALC, "lib/a.py": "A = 1\n", "lib/b.py": "B = 1\n", ".env.example": "TOKEN=\n"}


@pytest.fixture
def world(tmp_path):
    return World(tmp_path, "extends: [secrets, git-safety]\nshortcuts: true\n", FILES)


def decisions(agent, commands):
    return {each: agent.announce("Bash", command=each).decision for each in commands}


WHOLE_TREE = (
    "git reset --hard", "git reset --hard HEAD", "git checkout -- .", "git restore .",
    "git restore -SW .", "git checkout -f main", "git switch -f main", "cd lib && git checkout .",
)  # fmt: skip
NAMED = (
    "git checkout -- lib/a.py", "git checkout lib/a.py", "git checkout HEAD lib/a.py",
    "git checkout main -- lib", "git restore lib", "git restore --source=HEAD 'lib/*.py'",
    "git -C lib restore a.py", "cd lib; git checkout -- a.py b.py", "git rm -f lib/a.py",
)  # fmt: skip


def test_nothing_is_asked_in_a_clean_tree(world):
    commands = (*WHOLE_TREE, *NAMED, "git clean -fd", f"git -C {world.root} reset --hard")
    assert decisions(world.agent(), commands) == dict.fromkeys(commands, "silent")


def test_the_users_uncommitted_work_is_asked_about_and_named(world):
    world.put({"lib/a.py": "A = 2\n"})
    agent, commands = world.agent(), (*WHOLE_TREE, *NAMED, f"git -C {world.root} restore lib")
    assert decisions(agent, commands) == dict.fromkeys(commands, "ask")
    assert agent.announce("Bash", command="git checkout -- .").reason.count("lose lib/a.py") == 1
    harmless = (
        "git checkout -- lib/b.py", "git checkout main", "git checkout -b fix", "git clean -fd",
        "git restore --staged lib", "git rm --cached lib/a.py", 'git checkout "$branch"',
    )  # fmt: skip
    assert decisions(agent, harmless) == dict.fromkeys(harmless, "silent")


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_agent_may_undo_its_own_change_by_name(world, line_end):
    if line_end != "\n":
        world.sh("git config core.autocrlf true; rm lib/*; git checkout -q lib")
    agent = world.agent()
    agent.edit("lib/a.py", "1", "2")
    agent.bash("git checkout -- lib/a.py").is_("silent")
    agent.bash(script("echo more >> lib/b.py"))
    agent.bash("git restore lib").is_("silent")


def test_the_agents_edit_on_top_of_the_users_does_not_make_it_the_agents(world):
    world.put({"lib/a.py": "A = 2\n"})
    agent = world.agent()
    agent.edit("lib/a.py", "2", "3")
    agent.announce("Bash", command="git restore lib").is_("ask", "lib/a.py")


def test_an_edit_that_the_user_makes_during_the_turn_is_the_users(world):
    agent = world.agent()
    agent.edit("lib/a.py", "1", "2")
    world.put({"lib/b.py": "B = 2\n"})
    agent.announce("Bash", command="git restore lib").is_("ask", "lib/b.py", never="a.py")


def test_staged_work_is_lost_only_if_the_index_is_reset(world):
    world.sh("echo 'A = 2' > lib/a.py; git add lib")
    agent = world.agent()
    agent.edit("lib/a.py", "2", "3")
    agent.announce("Bash", command="git checkout HEAD -- lib").is_("ask")
    agent.announce("Bash", command="git checkout -- lib").is_("silent")


def test_a_reset_is_asked_about_if_it_drops_commits_or_follows_a_stash(world):
    world.sh("git commit -q --allow-empty -m more")
    agent = world.agent()
    agent.announce("Bash", command="git reset --hard HEAD~1").is_("ask", "1 commit")
    agent.announce("Bash", command="git stash pop; git reset --hard").is_("ask")
    world.sh("git branch keep")
    agent.announce("Bash", command="git reset --hard HEAD~1").is_("silent")


def test_clean_is_asked_about_for_the_files_that_it_would_delete(world):
    world.put({"__pycache__/x": ""})
    assert [*decisions(world.agent(), ["git clean -fd", "git clean -fdx"]).values()] == [
        "silent", "ask",
    ]  # fmt: skip
    world.put({"notes.txt": ""})
    world.agent().announce("Bash", command="git clean -f").is_("ask", "notes.txt")
    world.agent().announce("Bash", command="git reset --hard").is_("silent")


@pytest.mark.parametrize(
    "command",
    [
        "cp .env.example .env",
        "cp -n .env.example .env",
        "cat .env.example > .env",
        "[ -f .env ] || cp .env.example .env",
        script("cp .env.example .env"),
    ],
)
def test_a_secret_file_may_be_made_from_its_template(world, command):
    agent = world.agent()
    agent.bash(command).is_("silent")
    agent.stop().is_("silent")
    assert world.text(".env") == "TOKEN=\n" and world.status()["resolved"]
    agent.prompt()
    world.put({".env": "TOKEN=real\n"})
    agent.bash("cp .env.example .env").is_("deny")
    agent.bash("cat .env").is_("deny")


def test_a_secret_file_with_made_up_values_is_still_refused(world):
    agent = world.agent()
    agent.bash("echo TOKEN=abc > .env").is_("deny")
    agent.bash("sed s/=/=abc/ .env.example > .env").is_("block")


UNDOING = (
    "git checkout lib/a.py", "git checkout -- lib/a.py", "git restore lib/a.py",
    "git checkout HEAD -- lib",
)  # fmt: skip
USERS_LINE = "echo '# mine' >> lib/a.py"
LONG = "A = 1\n" + "".join(f"X{number} = 0\n" for number in range(9))


@pytest.mark.parametrize(
    ("history", "decision"),
    [
        ("agent", "silent"),
        ("agent, agent", "silent"),
        ("script, agent", "silent"),
        ("agent, commit, agent", "silent"),
        ("user, commit, agent", "silent"),
        ("user, agent", "ask"),
        ("agent, user", "ask"),
        ("agent, user, agent", "ask"),
        ("agent, commit, user, agent", "ask"),
        ("user, stash, agent", "ask"),
        ("other conversation", "ask"),
        ("other conversation, agent", "ask"),
    ],
)
@pytest.mark.parametrize("autocrlf", ["false", "true"])
def test_the_agent_may_undo_what_it_alone_did_in_earlier_turns(world, history, decision, autocrlf):
    world.put({"lib/a.py": LONG})
    world.sh(f"git commit -qam long; git config core.autocrlf {autocrlf}")
    world.sh("rm lib/*; git checkout -q lib")
    agent = world.agent()
    steps = {
        "agent": lambda: agent.edit("lib/a.py", "A = ", "A = 1 + "),
        "script": lambda: agent.bash(script("echo more >> lib/a.py")),
        "stash": lambda: (agent.bash("git stash"), agent.bash("git stash pop")),
        "user": lambda: world.sh(USERS_LINE),
        "commit": lambda: world.sh("git commit -qam more"),
        "other conversation": lambda: world.agent().edit("lib/a.py", "X8", "Y8"),
    }
    for step in history.split(", "):
        steps[step]()
        agent.stop()
        agent.prompt()
    agent.edit("lib/b.py", "1", "2")
    assert decisions(agent, UNDOING) == dict.fromkeys(UNDOING, decision)


def test_what_the_user_has_only_staged_is_not_the_agents(world):
    world.sh(f"{USERS_LINE}; git add lib; echo 'A = 1' > lib/a.py")
    agent = world.agent()
    agent.edit("lib/a.py", "1", "2")
    agent.stop()
    agent.prompt()
    agent.edit("lib/b.py", "1", "2")
    agent.announce("Bash", command="git checkout HEAD -- lib").is_("ask")
