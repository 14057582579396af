"""The hook `gate-diff`, run by the real pre-commit and git."""

from pathlib import Path

import pytest
import yaml

from tests.world import CALC, REVIEW, TEST

pytestmark = pytest.mark.slow

HOOKS = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_bytes())
[HOOK] = [each for each in HOOKS if each["id"] == "gate-diff"]
WEAKEN = f"sed -i 's/== 5/> 0/' {TEST}"
WEAKEN_MUL = f"sed -i 's/== 8/> 0/' {TEST}"
TIDY = "echo '# tidied' >> calc.py"
SCRATCH = "printf 'import pytest\\n@pytest.mark.skip\\ndef test_x(): pass' > tests/test_x.py"
IGNORE = "echo \"collect_ignore = ['test_calc.py']\" > tests/conftest.py"
COMMIT = "git commit -qm work"
UNCHECKED = "git commit -qanm approved"


@pytest.fixture
def hooked(make_world):
    def make(policy=None, *, commit=True, **options):
        # The hook is the published one, but takes gate from PATH, since an install needs a network.
        hook = HOOK | {"language": "system"} | options
        config = yaml.safe_dump({"repos": [{"repo": "local", "hooks": [hook]}]})
        world = make_world(policy, CALC | {".pre-commit-config.yaml": config}, git=commit)
        world.sh("git init -q; pre-commit install -t pre-commit -t pre-push -t pre-merge-commit")
        return world

    return make


def refuses(world, command):
    done = world.run(["bash", "-c", command])
    world.said = done.stdout + done.stderr
    assert "hook id: gate-diff" in world.said
    assert bool(done.returncode) == ("weaker:" in world.said), world.said
    return bool(done.returncode)


@pytest.mark.parametrize(
    ("work", "command", "is_refused"),
    [
        (f"{WEAKEN}; git add -u", COMMIT, True),
        (f"{WEAKEN}; git add -u; git restore -s HEAD {TEST}", COMMIT, True),
        (f"{TIDY}; git add -u; {WEAKEN}", COMMIT, False),
        (f"{TIDY}; git add -u; {SCRATCH}; {IGNORE}", COMMIT, False),
        (f"mv {TEST} tests/test_sums.py; git add -u", COMMIT, True),
        (f"mv {TEST} tests/test_sums.py; git add -A", COMMIT, False),
        (f"git rm -q --cached {TEST}", COMMIT, True),
        (WEAKEN, f"{COMMIT} -a", True),
        (WEAKEN, f"{COMMIT} {TEST}", True),
        (f"{WEAKEN}; git add -u; {TIDY}", f"{COMMIT} calc.py", False),
        (f"{WEAKEN}; {UNCHECKED}; {TIDY}", f"{COMMIT} -a --amend", False),
        (WEAKEN, f"{COMMIT} -a --amend", True),
        (f"git worktree add -q ../w; cd ../w; {WEAKEN}", f"cd ../w/tests; {COMMIT} -a", True),
        (f"{WEAKEN}; git add -u", "pre-commit run", True),
        (WEAKEN, "pre-commit run", False),
        (WEAKEN, "pre-commit run --all-files", True),
        (IGNORE, "pre-commit run --all-files", False),
    ],
)
def test_it_judges_what_is_being_committed(hooked, work, command, is_refused):
    world = hooked()
    world.sh(work)
    assert refuses(world, command) == is_refused


def test_a_run_by_hand_stages_nothing_and_says_when_it_read_nothing(hooked):
    world = hooked()
    assert not refuses(world, "pre-commit run --all-files")
    assert "--from-ref" in world.said
    assert refuses(world, f"{WEAKEN}; pre-commit run --all-files")
    assert world.sh("git status --short") == f" M {TEST}\n"


def test_the_first_commit_passes(hooked):
    assert not refuses(hooked(REVIEW, commit=False), f"git add -A; {COMMIT}")


def test_a_looser_policy_is_refused(hooked):
    assert refuses(hooked(REVIEW), f"echo 'enforce: false' >> policy.yaml; {COMMIT} -a")


def test_a_project_in_a_sparse_checkout_keeps_its_tests(hooked):
    world = hooked(REVIEW)
    world.sh("git sparse-checkout set src")
    assert not refuses(world, f"{TIDY}; {COMMIT} -a")


def diverged(world, ours=":"):
    """main has a weaker test and a new one. Both branches add a line to calc.py."""
    new_test = f"printf '\\n\\ndef test_one():\\n    assert add(0, 1) == 1\\n' >> {TEST}"
    world.sh(f"git branch work; {WEAKEN}; {new_test}; echo '# main' >> calc.py; {UNCHECKED}")
    world.sh(f"git switch -q work; {TIDY}; {ours}; {UNCHECKED}")


@pytest.mark.parametrize(
    ("ours", "resolution", "is_refused"),
    [
        (":", ":", False),
        (WEAKEN_MUL, f"git checkout main {TEST}; {WEAKEN_MUL}", False),
        (f"git mv {TEST} tests/test_sums.py", ":", False),
        (":", WEAKEN_MUL, True),
        (":", f"git checkout HEAD {TEST}", True),
    ],
)
def test_a_merge_answers_only_for_its_resolution(hooked, ours, resolution, is_refused):
    diverged(world := hooked(), ours)
    world.sh(f"! git merge -q main; git checkout --ours calc.py; {resolution}; git add -u")
    assert refuses(world, COMMIT) == is_refused
    assert "test_add" not in world.said


def test_a_merge_without_conflicts_passes_at_its_own_stage(hooked):
    diverged(world := hooked(stages=["pre-merge-commit"]))
    assert not refuses(world, "git merge -X ours --no-edit main")


@pytest.mark.parametrize(("command", "is_refused"), [("cherry-pick", True), ("rebase", False)])
def test_a_replayed_commit_answers_for_its_own_changes(hooked, command, is_refused):
    diverged(world := hooked())
    world.sh(f"! git {command} main; git checkout --theirs calc.py; git add -u")
    assert refuses(world, COMMIT) == is_refused


def test_a_range_is_judged_whatever_is_checked_out(hooked):
    diverged(world := hooked(REVIEW))
    world.sh(IGNORE)
    assert refuses(world, "pre-commit run --from-ref work --to-ref main")
    assert ("test_add" in world.said, "conftest" in world.said) == (True, False)
    assert not refuses(world, "pre-commit run --from-ref main --to-ref work")


def test_a_base_in_the_hooks_arguments_takes_in_the_whole_branch(hooked):
    diverged(world := hooked(args=["--base", "main"]), WEAKEN_MUL)
    world.sh(f"! git merge -q main; git checkout main .; {WEAKEN_MUL}; git add -u")
    assert refuses(world, COMMIT)
    assert ("test_mul" in world.said, "test_add" in world.said) == (True, False)


@pytest.mark.parametrize("update", ["merge -X ours --no-edit", "rebase -X theirs"])
def test_a_push_answers_for_the_commits_that_the_remote_lacks(hooked, update):
    diverged(world := hooked(stages=["pre-push"]))
    world.sh("git init -q --bare ../origin; git remote add origin ../origin")
    assert not refuses(world, "git push origin main")
    assert not refuses(world, "git push origin work")
    assert not refuses(world, f"git {update} main; git push -f origin work")
    assert refuses(world, f"{WEAKEN_MUL}; {UNCHECKED}; git switch main; git push origin work")
