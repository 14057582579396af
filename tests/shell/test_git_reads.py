"""git shows nothing of a secret that it has no version of, so naming one is no read."""

import pytest

from tests.world import CALC, World

FROM_THE_INDEX = (
    "git diff -- calc.py .env", "git diff calc.py .env", "git diff HEAD -- .env | head",
    "git diff --cached -- .env", "git -C tests --no-pager diff -- ../.env",
    "git status --short && git diff -- calc.py .env", "git diff -- .env; git add calc.py",
)  # fmt: skip
FROM_HISTORY = ("git log -p -- calc.py .env", "git show HEAD -- .env", "git diff HEAD~1.. -- .env")


@pytest.fixture
def world(tmp_path):
    world = World(tmp_path, "extends: [secrets]\n", CALC | {".gitignore": ".env\n"})
    world.sh("git commit -q --allow-empty -m more; echo TOKEN=1 > .env")
    return world


def all_get(decision, world, *commands):
    agent = world.agent()
    found = {each: agent.announce("Bash", command=each).decision for each in commands}
    assert found == dict.fromkeys(commands, decision)


def test_a_secret_that_git_does_not_track_may_be_named(world):
    all_get("silent", world, *FROM_THE_INDEX, *FROM_HISTORY)
    all_get("silent", world, f"git -C {world.root} diff -- calc.py {world.root}/.env")
    assert "TOKEN" not in world.sh("\n".join((*FROM_THE_INDEX, *FROM_HISTORY)))


@pytest.mark.parametrize(
    "set_up",
    [
        "git add -f .env",
        "git add -fN .env",
        "git add -f .env; git commit -qm secret",
        "git add -f .env; git commit -qm secret; git rm -q --cached .env",
    ],
)
def test_one_that_it_tracks_may_not(world, set_up):
    world.sh(set_up)
    all_get("deny", world, *FROM_THE_INDEX, *FROM_HISTORY)


def test_nor_may_one_that_a_commit_has(world):
    world.sh("git add -f .env; git commit -qm secret; git rm -q --cached .env; git commit -qm gone")
    all_get("deny", world, *FROM_HISTORY, "git diff HEAD~1 .env", "git diff HEAD^! -- .env")
    all_get("silent", world, *FROM_THE_INDEX)


def test_git_has_ways_to_show_a_file_that_it_does_not_track(world):
    blob = world.sh("git rev-parse HEAD:calc.py").strip()
    all_get(
        "deny", world, "git diff --no-index calc.py .env", "git diff /dev/null .env",
        "git diff -- ../home/.gitconfig .env", "cd ..; git diff project/calc.py project/.env",
        "git diff HEAD:calc.py .env", f"git diff {blob} -- .env", 'git diff "$other" .env',
        "git add -f .env && git diff --cached -- .env", "./stage.sh; git diff HEAD -- .env",
        "GIT_INDEX_FILE=other git diff -- .env", "git diff -- .env; cat .env",
        "git diff -- .env; git diff --no-index calc.py .env", "git blame --contents .env calc.py",
    )  # fmt: skip
