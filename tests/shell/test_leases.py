"""`git-safety` asks about a push with a lease only if it may overwrite other people's commits."""

import pytest

from tests.world import World, script

LEASE = "git push --force-with-lease"
AMEND = "git commit -q --amend --allow-empty -m again"


@pytest.fixture
def world(tmp_path):
    """The branch `topic` has been pushed, and then amended."""
    world = World(tmp_path, "extends: [git-safety]\n").with_origin()
    world.sh("git switch -qc topic; git commit -q --allow-empty -m mine; git push -qu origin topic")
    world.sh(AMEND)
    return world


def all_get(decision, world, *commands):
    agent = world.agent()
    found = {each: agent.announce("Bash", command=each).decision for each in commands}
    assert found == dict.fromkeys(commands, decision)


def colleague_pushes(world):
    world.colleague("git fetch -q; git switch -q topic; echo x > theirs.txt")


SPELLINGS = (
    LEASE, f"{LEASE} origin", f"{LEASE} origin topic", f"{LEASE} origin HEAD", f"{LEASE} origin @",
    f"{LEASE} origin HEAD:topic", f"{LEASE} origin topic:refs/heads/topic", f"{LEASE}=topic",
    f"{LEASE} -u origin topic", "git push origin topic --force-with-lease --force-if-includes",
    f"{LEASE}=topic:origin/topic origin topic", "git -C tests push --force-with-lease",
    f"cd tests && {LEASE} 2>&1 | tail -3", f"git add -A && {AMEND} && {LEASE}",
    f"GIT_EDITOR=true git rebase main && {LEASE}", f"python -m pytest -q && {LEASE}",
    f"git fetch origin main && git rebase origin/main && {LEASE}", f"{LEASE} && git switch main",
    f'{LEASE} origin "$(git branch --show-current)"',
)  # fmt: skip


def test_a_branch_may_overwrite_what_it_once_had(world):
    all_get("silent", world, *SPELLINGS, f"git -C {world.root} push --force-with-lease")
    world.agent().bash(LEASE).is_("silent")
    assert world.sh("git rev-parse topic") == world.sh("git rev-parse topic", "../origin")


def test_a_commit_that_was_only_fetched_is_asked_about(world):
    colleague_pushes(world)
    world.sh("git fetch -q")
    all_get("ask", world, *SPELLINGS)
    world.sh(f"git rebase -q origin/topic; {AMEND}")
    all_get("silent", world, LEASE)


def test_git_itself_refuses_to_overwrite_what_was_never_fetched(world):
    colleague_pushes(world)
    world.sh("git push -q origin topic:theirs", "../other")
    agent = world.agent()
    for command in (LEASE, f"{LEASE} origin topic:theirs"):
        agent.bash(command).is_("silent")
        assert "stale info" in agent.done.stderr


def test_without_a_remote_there_is_nothing_to_overwrite(world):
    world.sh("git remote remove origin")
    all_get("silent", world, LEASE, f"{LEASE} ../origin topic")
    assert "stale info" in world.run([*LEASE.split(), "../origin", "topic"]).stderr
    all_get("ask", world, f"git remote add origin ../origin && git fetch && {LEASE}")


def test_the_default_branch_is_always_asked_about(world):
    all_get("ask", world, f"{LEASE} origin main", f"{LEASE} origin HEAD:main")
    all_get("ask", world, f"{LEASE} origin topic main", f"{LEASE} origin topic:refs/heads/main")
    world.sh("git remote set-head origin topic")
    all_get("ask", world, LEASE)
    world.sh(f"git remote set-head origin -d; git switch -q main; {AMEND}")
    all_get("ask", world, LEASE, f"{LEASE} origin HEAD")
    all_get("silent", world, f"{LEASE} origin topic")


def test_a_branch_does_not_answer_for_what_another_once_had(world):
    world.sh("git switch -qc other main")
    all_get("ask", world, f"{LEASE} origin HEAD:topic", f"{LEASE} origin other:topic")


def test_whatever_is_in_doubt_is_asked_about(world):
    colleague_pushes(world)
    theirs = world.sh("git rev-parse HEAD", "../other").strip()
    earlier = (
        "git fetch", "git fetch origin topic", "git fetch --all", "git pull --rebase",
        "git remote update", "git switch main", "git checkout main", "git rebase topic main",
        "git config push.default matching", "git branch -M main", "gh pr checkout 1", "./sync.sh",
    )  # fmt: skip
    all_get("ask", world, *(f"{each} && {LEASE}" for each in earlier))
    all_get(
        "ask", world, f"{LEASE} --all", f'{LEASE} origin "$branch"', f"{LEASE} ../origin topic",
        f"{LEASE} origin 'refs/heads/*:refs/heads/*'", f"{LEASE}=topic:{theirs}",
        f'{LEASE}="$lease"', f"{LEASE} origin :", f"until {LEASE}; do git fetch; done",
        f"{LEASE} || (git fetch; {LEASE})", f"{script('git fetch')}\n{LEASE}",
        "git -c push.default=matching push --force-with-lease", f"GIT_DIR=../other/.git {LEASE}",
    )  # fmt: skip
    all_get("deny", world, f"{LEASE} --force", f"{LEASE} origin +topic")


@pytest.mark.parametrize(
    "set_up",
    [
        "git reflog expire --expire=now --all",
        "git config push.default matching",
        "git config push.default upstream; git branch -qu origin/main",
        "git config remote.origin.push refs/heads/topic:refs/heads/main",
        "git config remote.origin.fetch '+refs/heads/*:refs/remotes/elsewhere/*'",
        "git config remote.pushDefault ../origin",
        "git switch -q --detach",
    ],
)
def test_the_repositorys_state_can_raise_doubt(world, set_up):
    world.sh(set_up)
    all_get("ask", world, LEASE)


def test_a_rebase_that_has_stopped_returns_to_its_branch(world):
    world.run(["git", "rebase", "--exec", "false", "main"])
    all_get("silent", world, f"git rebase --continue && {LEASE}")


def test_a_rule_that_does_not_ask_whose_commits_they_are_keeps_its_meaning(world):
    rule = "{match: git push, flags: [--force-with-lease], action: ask}"
    world.put({"policy.yaml": f"commands:\n  lease: {rule}\n"})
    all_get("ask", world, LEASE)
