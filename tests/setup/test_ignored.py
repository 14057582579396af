import subprocess

import pytest

WARNING = "git ignores .claude/settings.json, so your teammates will not get it"


def git(machine, *arguments):
    subprocess.run(["git", *arguments], cwd=machine.root, env=machine.env, check=True)


@pytest.mark.parametrize("has_repository", [True, False])
@pytest.mark.slow
def test_init_and_doctor_say_that_teammates_will_not_get_ignored_settings(machine, has_repository):
    if has_repository:
        git(machine, "init", "-q")
    machine.write({".gitignore": "\ufeff.claude/\r\n"})
    said = machine.gate("init")
    assert WARNING in said and "Commit" not in said
    assert WARNING in machine.gate("doctor")


@pytest.mark.slow
def test_following_the_advice_ends_the_warning(machine):
    git(machine, "init", "-q")
    machine.write({".git/info/exclude": "*.yaml\n"})
    assert "`git add -f policy.yaml`" in machine.gate("init")
    git(machine, "add", "-f", "policy.yaml")
    assert "teammates" not in machine.gate("doctor")
    assert "Commit both files" in machine.gate("init")


def test_local_settings_are_meant_to_be_ignored(machine):
    git(machine, "init", "-q")
    machine.write({".gitignore": ".claude/\n"})
    assert "teammates" not in machine.gate("init", "--local") + machine.gate("doctor")
