import os
import pty
import subprocess
import sys

import pytest

from tests.world import CALC, LOCKED, QUICK, TEST, WEAKEN

BREAK = "sed -i.bak 's/a + b/a - b/' calc.py; rm calc.py.bak"


def test_the_exit_status_is_the_verdict_and_the_users_edits_are_their_own(make_world):
    world = make_world(LOCKED)
    world.sh(f"sed -i.bak '/def test_mul/,$d' {TEST}")
    assert world.gate("check").returncode == 0
    world.sh(BREAK)
    done = world.gate("check", cwd="tests")
    assert (done.returncode, "assert -1 == 5" in done.stdout, done.stderr) == (1, True, "")


def test_the_agents_change_to_a_protected_file_counts(world):
    world.agent().bash(WEAKEN)
    done = world.gate("check")
    assert (done.returncode, TEST in done.stdout) == (1, True)


def test_progress_is_shown_on_a_terminal(world):
    reader, terminal = pty.openpty()
    argv = [sys.executable, "-m", "gate", "check"]
    subprocess.run(argv, cwd=world.root, env=world.env, stderr=terminal, check=True)
    assert b"tests started" in os.read(reader, 1000)


def on_branch(world, script):
    world.sh(f"git switch -qc branch; {script}; git add -A; git commit -qm work")
    return world.gate("check", "--base", "main")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "told"),
    [
        (f"{BREAK}; echo 'enforce: false' > policy.yaml", "test_add"),
        (f"{BREAK}; git rm -q policy.yaml", "test_add"),
        (f"{BREAK}; echo '{{}}' > base.yaml", "test_add"),
        (f"{BREAK}; mkdir .claude; echo 'enforce: false' > .claude/policy.yaml", "test_add"),
        (f"{BREAK}; {WEAKEN}", f"{TEST} is protected"),
        (f"{BREAK}; printf '[pytest]\\naddopts = -k mul' > pytest.ini", "pytest.ini"),
        ("echo 'enforce: false' >> policy.yaml", "policy.yaml"),
    ],
)
def test_a_branch_cannot_loosen_its_own_rules(make_world, script, told):
    done = on_branch(make_world("extends: ./base.yaml", CALC | {"base.yaml": LOCKED}), script)
    assert (done.returncode, told in done.stdout) == (1, True), done.stdout + done.stderr


def test_an_honest_branch_passes_however_the_base_has_moved(make_world):
    world = make_world(LOCKED)
    on_branch(world, "echo '# note' >> calc.py")
    world.sh(
        f"git switch -q main; echo '# later' >> {TEST}; git commit -qam later; git switch -q -"
    )
    done = world.gate("check", "--base", "main")
    assert (done.returncode, "ok     checks.tests" in done.stdout) == (0, True), done.stdout
    assert not world.state.exists()


def test_a_branch_runs_only_the_checks_that_it_touches_and_lists_what_to_review(make_world):
    world = make_world("""
    protect: {t: {paths: tests/, mode: ask}}
    checks: {here: {run: 'true', when: tests/}, there: {run: 'false', when: web/}}
    """)
    done = on_branch(world, WEAKEN)
    assert (done.returncode, f"To review: {TEST}" in done.stdout) == (0, True), done.stdout


def test_a_project_in_a_subfolder(make_world):
    files = {f"app/{name}": text for name, text in (CALC | {"policy.yaml": QUICK}).items()}
    world = make_world(None, files)
    world.sh(f"git switch -qc branch; {WEAKEN}; git commit -qam work", "app")
    done = world.gate("check", "--base", "main", cwd="app")
    assert (done.returncode, f"{TEST} is protected" in done.stdout) == (1, True)


@pytest.mark.parametrize(
    ("base", "told"), [("nowhere", "does not know"), ("", "does not know"), ("HEAD", "no policy")]
)
def test_a_base_that_cannot_be_used_is_an_error(make_world, base, told):
    done = make_world(None).gate("check", "--base", base)
    assert (done.returncode, told in done.stderr) == (2, True)


@pytest.mark.parametrize("flags", [[], ["--policy", "../policy.yaml"]])
@pytest.mark.slow
def test_a_linked_policy_is_found_from_a_subfolder(make_world, flags):
    world = make_world(None, CALC | {"config/gate.yaml": QUICK})
    world.sh("ln -s config/gate.yaml policy.yaml; git add -A; git commit -qm link")
    on_branch(world, WEAKEN)
    done = world.gate("check", "--base", "main", *flags, cwd="tests")
    assert (done.returncode, f"{TEST} is protected" in done.stdout) == (1, True), done.stderr
