from pathlib import Path

import pytest
import yaml

from gate.policy.schema import CommandRule
from gate.rules.commands import invokes, matches, why_not
from gate.shell.analyse import NO_DISK, analyse

PACK = yaml.safe_load((Path(__file__).parents[2] / "policies/git-safety.yaml").read_text())


def runs(command):
    return analyse(command, "/p", NO_DISK).runs


@pytest.mark.parametrize(
    ("rule", "command", "expected"),
    [
        ({"match": "npm publish"}, "npm --registry x publish", True),
        ({"match": "npm publish"}, "npm view publish", False),
        ({"match": "npm publish"}, "echo npm publish", False),
        ({"match": "aws s3 rm"}, "aws --profile prod s3 rm x", True),
        ({"match": "pip install"}, "python3 -m pip install x", True),
        ({"match": "rm", "flags": "-r"}, "rm -fr x", True),
        ({"match": "rm", "flags": "-r"}, "rm -- -r", False),
        ({"match": "rm -rf"}, "rm -f -r x", True),
        ({"match": "rm -rf"}, "rm -f x", False),
        ({"match": "rm", "args": "/*"}, "rm a /b", True),
        ({"match": "git push", "args": "push"}, "git push origin", False),
        ({"match": "git switch", "flags": "-C"}, "git -C src switch main", False),
        ({"match": "git", "flags": "-C"}, "git -C src switch main", True),
        (
            {"match": "terraform apply", "flags": "-auto-approve"},
            "terraform apply -auto-approve",
            True,
        ),
        ({"match": "terraform apply", "flags": "-a"}, "terraform apply -auto-approve", False),
        ({"match": "ffmpeg", "flags": "-nostdin"}, "ffmpeg -nostdin", True),
        ({"match": "kubectl delete", "flags": "-n=prod*"}, "kubectl -n prod-1 delete pod", True),
        ({"match": "kubectl delete", "flags": "-n=prod*"}, "kubectl delete -n dev prod", False),
        ({"match": "deploy", "flags": "--to=prod"}, "deploy --to prod", True),
        ({"match": "make", "env": "STAGE=prod*"}, "STAGE=prod make", True),
        ({"match": "make", "env": "STAGE=prod*"}, "STAGE=prod; make", False),
        ({"match": "./deploy.sh"}, "scripts/deploy.sh now", True),
        ({"match": "./deploy.sh"}, "bash deploy.sh now", True),
        ({"match": "sudo"}, "sudo ls", True),
        ({"match": "uv run pytest"}, "uv run pytest", True),
        ({"match": "npx prisma migrate"}, "npx prisma migrate reset", True),
        ({"match": "npx prisma migrate"}, "npx prisma generate", False),
        ({"match": "sudo rm"}, "rm x", False),
        ({"match": "python"}, "python3 -m pytest", True),
    ],
)
def test_a_rule_matches_the_parsed_command(rule, command, expected):
    assert any(matches(CommandRule(**rule), run) for run in runs(command)) == expected


@pytest.mark.parametrize(
    ("command", "why"),
    [
        ("git push origin main", "it has none of the flags -f"),
        ("git push -f origin dev", "no argument matches main"),
        ("git push -fn origin main", "-n excuses it"),
        ("git push -f origin main", ""),
        ("git status", ""),
    ],
)
def test_a_near_miss_is_explained(command, why):
    rule = CommandRule(match="git push", flags="-f", args="main", unless="-n")
    assert why_not(rule, runs(command)[0]) == why


@pytest.mark.parametrize(
    ("spec", "command", "expected"),
    [
        ("git push", "git -C src push origin main", True),
        ("git push", "git stash push", False),
        ("git push", "git push --help", False),
        ("npm run e2e", "npm run e2e -- --headed", True),
        ("npm run e2e", "npm run e2e:setup", False),
        ("npm test", "npm run test", True),
        ("make migrate", "make -j 4 -C db migrate", True),
        ("make migrate", "make -n migrate", False),
        ("just migrate", "just -n migrate", False),
        ("just migrate", "just migrate", True),
        ("make migrate", "make build", False),
        ("just migrate", "just --set a b -f db.just migrate", True),
        ("task migrate", "task -d db migrate", True),
        ("mise run migrate", "mise -C db migrate", True),
        ("pdm run test", "pdm test", True),
        ("pdm run test", "test -f a", False),
        ("hatch run db:migrate", "hatch run db:migrate --all", True),
        ("python -m pytest", "python3.12 -m pytest -q", True),
        ("python -m pytest", "python -m mypy", False),
        ("uv run pytest", "uv run pytest tests", True),
        ("uv run pytest", "pytest", True),
        ("pytest -m slow", "pytest -q -m fast", False),
        ("go test ./...", "go test -run X ./...", True),
        ("", "ls", False),
    ],
)
def test_a_run_invokes_a_command_whatever_it_adds(spec, command, expected):
    assert invokes(spec, runs(command)[-1]) == expected


VERDICTS = {
    "deny": """
        git push -f
        git push origin main --force
        git push -uf origin main
        git -C src -c a=b --no-pager push --force
        git push origin +main
        git push origin "+HEAD:$branch"
        git push --mirr
        git -c alias.p='push -f' p
        git -c remote.origin.push=+main push
        sudo sh -c '/usr/bin/git push "-f"'
        git commit -anm x
        git commit -m x --no-verif
        git push --no-verify
        git -c core.hookspath=/dev/null commit
        HUSKY=0 git commit
        export SKIP=ruff; git commit
        GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=x git commit
    """,
    "ask": """
        git push --force-with-lease=main
        git push --force-w
        git push origin :old
        git push -d origin old
        git config core.hooksPath /dev/null
        git config --unset core.hooksPath
        rm .git/hooks/pre-commit
        chmod -x .git/hooks/pre-commit
        git reset --har HEAD~1
        git checkout -- .
        git checkout -f main
        git restore .
        git restore -SW .
        git clean -fdx
        git stash clear
        git worktree remove --force ../old
    """,
    "": """
        git push -u origin main
        git push --follow-tags -o -f
        git push -n --force
        git commit -m -n
        git commit -mn -uno
        git commit -m '--no-verify, git push -f'
        git merge -n main
        git log -n 3
        git config core.hooksPath
        git config --get core.hooksPath
        chmod +x .git/hooks/pre-commit
        git reset HEAD .
        git reset --soft HEAD~1
        git restore --staged .
        git checkout main
        git checkout -b fix
        git checkout -- one/file
        git switch -c fix
        git stash; git stash pop
        git clean -nd
        HUSKY=0 npm ci
    """,
}


@pytest.mark.parametrize(
    ("command", "action"),
    [
        (line.strip(), action)
        for action, text in VERDICTS.items()
        for line in text.strip().split("\n")
    ],
)
def test_git_safety_stops_the_harmful_and_spares_the_honest(command, action):
    rules = [CommandRule(**rule) for rule in PACK["commands"].values()]
    # test_discards.py has the rule that depends on whose work the files hold.
    rules = [rule for rule in rules if rule.discards != "users-work"]
    actions = {rule.action for rule in rules for run in runs(command) if matches(rule, run)}
    assert actions == ({action} if action else set())
