"""`gate diff` and `gate check --base` on a change to the policy or to the hooks."""

import json

import pytest

from gate.clients.table import WITH_SETTINGS, format_of
from tests.world import CALC, QUICK, REVIEW

EXTENDING = CALC | {"rules/base.yaml": QUICK}
EXTENDS = "extends: rules/base.yaml\n"
REGISTERED = [row for row in WITH_SETTINGS if row.user_files]


def verdicts(world, script, *arguments, cwd="."):
    """Return what `gate diff` lists. `gate check` must agree on whether the branch is held."""
    world.sh(f"git switch -qC work; {script}; git add -A; git commit -qm work --allow-empty")
    done = world.gate("diff", "--base", "main", "--format", "json", *arguments, cwd=cwd)
    found = {(each["class"], each["path"]) for each in json.loads(done.stdout)["changes"]}
    assert done.returncode == any(level == "weaker" for level, _ in found)
    checked = world.gate("check", "--base", "main", *arguments, cwd=cwd)
    assert checked.returncode == done.returncode, checked.stdout + checked.stderr
    return found


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "path"),
    [
        ("echo 'enforce: false' >> policy.yaml", "policy.yaml"),
        ("echo 'checks: {tests: off}' >> policy.yaml", "policy.yaml"),
        ("echo 'protct: []' >> policy.yaml", "policy.yaml"),
        ("printf 'apiVersion: v1\\nkind: Policy' > policy.yaml", "policy.yaml"),
        (": > policy.yaml", "policy.yaml"),
        ("rm policy.yaml", "policy.yaml"),
        ("sed -i s,tests/,tests/unit/, rules/base.yaml", "rules/base.yaml"),
        ("rm rules/base.yaml", "rules/base.yaml"),
        ("mkdir .claude; echo 'protect: [a]' > .claude/policy.yml", ".claude/policy.yml"),
        ("mkdir .claude; ln -s nowhere .claude/policy.yaml", ".claude/policy.yaml"),
    ],
)
def test_a_looser_policy_is_held_until_it_is_allowed(make_world, script, path):
    world = make_world(EXTENDS, EXTENDING)
    assert verdicts(world, script) == {("weaker", path)}
    assert verdicts(world, ":", "--allow", path) == {("changed", path)}


@pytest.mark.slow
@pytest.mark.parametrize(
    "script",
    [
        "echo '# why' >> policy.yaml",
        "echo '  more: test -f calc.py' >> rules/base.yaml",
        "mv rules/base.yaml policy.yaml",
        "mkdir .claude; rm policy.yaml; echo 'extends: ../rules/base.yaml' > .claude/policy.yaml",
        r"sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' policy.yaml rules/base.yaml",
        "iconv -t utf-16 rules/base.yaml > policy.yaml",
        "gate init " + " ".join(f"--client {row.name}" for row in REGISTERED),
    ],
)
def test_a_policy_that_is_no_looser_passes_in_silence(make_world, script):
    assert verdicts(make_world(EXTENDS, EXTENDING), script) == set()


def test_it_says_which_rule_is_looser_and_how(make_world):
    world = make_world(REVIEW)
    world.sh("sed -i s/review/report/ policy.yaml")
    done = world.gate("diff")
    assert done.returncode == 1
    assert "policy.yaml:2 protect.tests   review -> report" in done.stdout


def test_a_dropped_pack_is_one_item(make_world):
    world = make_world(f"extends: git-safety\n{REVIEW}")
    world.put({"policy.yaml": REVIEW})
    said = world.gate("diff").stdout
    assert ("git-safety.yaml no longer applies" in said, said.endswith("\n1 weaker\n")) == (
        True,
        True,
    )


def test_a_policy_that_git_ignores_is_no_change(make_world):
    world = make_world(REVIEW, CALC | {".gitignore": ".claude/\n"})
    world.put({".claude/policy.yaml": "protect: [a]\n"})
    assert world.gate("diff").returncode == 0


@pytest.mark.slow
def test_the_policy_of_a_project_in_a_subfolder_counts_from_inside_and_outside(make_world):
    world = make_world(REVIEW, EXTENDING | {"app/policy.yaml": "extends: ../rules/base.yaml"})
    assert verdicts(world, "echo 'enforce: false' >> rules/base.yaml") == {
        ("weaker", "rules/base.yaml")
    }
    assert verdicts(world, ":", cwd="app") == {("weaker", "../rules/base.yaml")}
    done = world.gate("diff", "--base", "main", "--format", "github", cwd="app")
    assert "::error file=rules/base.yaml," in done.stdout


@pytest.mark.slow
def test_a_new_policy_in_a_subfolder_is_held_where_it_takes_over(make_world):
    world, path = make_world(REVIEW), "app/policy.yaml"
    assert verdicts(world, f"mkdir app; echo 'protect: [a]' > {path}") == {("changed", path)}
    assert verdicts(world, ":", cwd="app") == {("weaker", path)}


@pytest.mark.slow
def test_a_rule_that_locks_the_policy_still_does(make_world):
    world = make_world("protect: [policy.yaml]\n")
    world.sh("echo '# why' >> policy.yaml")
    assert world.gate("check", "--base", "main").returncode == 1


@pytest.mark.slow
def test_a_policy_that_is_named_on_the_command_line_is_compared_too(make_world):
    world = make_world(None, EXTENDING)
    arguments = ("check", "--base", "main", "--policy", "rules/base.yaml")
    world.sh("echo '# why' >> rules/base.yaml")
    assert world.gate(*arguments).returncode == 0
    world.sh("echo 'enforce: false' >> rules/base.yaml")
    assert world.gate(*arguments).returncode == 1


def test_a_branch_may_mend_a_broken_policy(make_world):
    world = make_world("protct: [tests/]\n")
    world.put({"policy.yaml": QUICK})
    done = world.gate("diff", "--base", "main")
    assert (done.returncode, "was broken before" in done.stdout) == (0, True)


@pytest.mark.slow
@pytest.mark.parametrize("client", REGISTERED, ids=lambda row: row.name)
def test_removing_any_clients_hooks_is_held(make_world, client):
    world, path = make_world(REVIEW), client.project_files[0]
    world.sh(f"gate init --client {client.name}; git add -A; git commit -qm hooks")
    settings = format_of(client).parse((world.root / path).read_bytes())
    world.put({path: json.dumps(settings, indent=8)})
    assert verdicts(world, ":") == set()
    assert verdicts(world, f"rm {path}") == {("weaker", path)}
    assert verdicts(world, ":", "--allow", "**") == {("changed", path)}


@pytest.mark.parametrize(("policy", "code"), [(None, 0), (REVIEW, 1)])
def test_settings_matter_only_in_a_project_that_has_gate(make_world, policy, code):
    world = make_world(policy)
    world.put({".claude/settings.json": '{"disableAllHooks": true}'})
    assert world.gate("diff").returncode == code


def test_settings_are_followed_through_a_link(make_world):
    world = make_world(REVIEW, CALC | {"agents/settings.json": "{}"})
    world.sh("ln -s agents .claude; git add -A; git commit -qm link")
    world.put({"agents/settings.json": '{"disableAllHooks": true}'})
    assert world.gate("diff").returncode == 1


def test_a_secret_rule_does_not_hide_a_change_to_a_test(make_world):
    world = make_world(REVIEW + "  hidden: {paths: [tests/], secret: true}\n")
    assert verdicts(world, "echo > tests/test_calc.py") == {("weaker", "tests/test_calc.py")}
