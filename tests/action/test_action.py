"""The GitHub Action, run as a runner would: in a shallow clone, with the documented variables."""

import json
import re
import shutil
import subprocess

import pytest
import yaml

from tests.action.job import ACTION, POLICY, ROOT, STEP, TIDY, WEAKEN, Job
from tests.programs import require
from tests.world import CALC, CHECKED, TEST

pytestmark = pytest.mark.slow


def test_a_weakened_test_fails_the_job_until_a_maintainer_adds_the_label(make_world):
    job = Job(make_world(None), WEAKEN)
    assert job.run(labels=["bug"]) == 1
    assert re.search(rf"(?m)^::error file={TEST},line=\d", job.log)
    assert ("test_add" in job.summary, "add the label `gate-approved`" in job.summary) == (
        True,
    ) * 2
    assert job.run(labels=["Gate-Approved"]) == 0
    assert ("test_add" in job.summary, "::error" in job.log) == (True, False)
    assert job.run(allow="docs/\ntests/\n") == 0
    assert job.run(labels=["gate-approved"], label="") == 1


@pytest.mark.parametrize("head", ["merge", "head"])
def test_what_the_base_did_later_is_not_blamed_on_the_branch(make_world, head):
    assert Job(make_world(None), TIDY, head=head, later=WEAKEN).run() == 0


def test_a_branch_longer_than_the_first_fetch_is_compared_whole(make_world):
    many = "git commit -qam weak; for n in $(seq 105); do git commit -qm $n --allow-empty; done"
    assert Job(make_world(None), f"{WEAKEN}; {many}; {TIDY}", head="head").run() == 1


def test_a_full_clone_needs_no_network(make_world):
    job = Job(make_world(None), WEAKEN, depth="")
    job.world.sh("git remote set-url origin nowhere", "../job")
    assert job.run() == 1


def test_check_runs_the_policy_and_the_label_does_not_excuse_a_red_check(make_world):
    job = Job(make_world(POLICY), "sed -i 's/a + b/a - b/' calc.py")
    assert (job.run(), job.run(command="check", labels=["gate-approved"])) == (0, 1)
    assert "`gate check` failed" in job.summary


def test_check_reports_an_untested_function_and_passes(make_world):
    change = r"printf '\n\ndef sub(a, b):\n    return a - b\n' >> calc.py"
    job = Job(make_world(f"{CHECKED}untested: true\n"), change)
    assert job.run(command="check") == 0, job.log
    annotations = re.findall(r"(?m)^::(?:warning|error)\b.*", job.log)
    place = "file=calc.py,line=10"
    assert annotations == [f"::warning {place},title=gate%3A untested (lines)::sub never ran"]
    assert "| ` calc.py:10 sub ` | ` never ran ` |" in job.summary.splitlines()


def test_check_takes_the_label_for_a_weakened_test(make_world):
    job = Job(make_world(POLICY), WEAKEN)
    assert (job.run(command="check"), job.run(command="check", labels=["gate-approved"])) == (1, 0)


@pytest.mark.parametrize("command", ["diff", "check"])
@pytest.mark.parametrize(
    ("change", "held"),
    [
        ("sed -i s/review/report/ policy.yaml", "policy.yaml"),
        ("git rm -q .claude/settings.json", ".claude/settings.json"),
        ("echo '# why' >> policy.yaml", ""),
        ("echo '  more: test -f calc.py' >> policy.yaml", ""),
    ],
)
def test_looser_rules_fail_the_job_until_it_has_the_label(make_world, command, change, held):
    hook = {"hooks": [{"type": "command", "command": "gate hook"}]}
    settings = {".claude/settings.json": json.dumps({"hooks": {"Stop": [hook]}})}
    job = Job(make_world(POLICY, CALC | settings), change)
    assert job.run(command=command) == bool(held), job.log
    if held:
        assert f"::error file={held}," in job.log
        assert job.run(command=command, labels=["gate-approved"]) == 0, job.log
        assert held in job.summary


@pytest.mark.parametrize(("check", "code"), [("true", 0), ("false", 1)])
def test_a_first_install_passes_if_its_own_checks_do(make_world, check, code):
    job = Job(make_world(None), f"echo 'checks: {{a: {check} && true}}' > policy.yaml")
    assert (job.run(), job.run(command="check")) == (0, code), job.log


def test_a_push_and_a_merge_queue_have_their_own_base(make_world):
    job = Job(make_world(None), WEAKEN, head="head")
    start = job.world.sh("git rev-parse topic~").strip()
    new_branch = {"before": "0" * 40, "repository": {"default_branch": "main"}}
    assert job.run(name="push", event={"before": start}) == 1
    assert job.run(name="push", event=new_branch) == 1
    assert job.run(name="merge_group", event={"merge_group": {"base_sha": start}}) == 1
    assert job.run(base="origin/topic") == 0


def test_no_text_of_the_pull_request_becomes_a_command(make_world):
    assert "${{" not in STEP["run"]
    name = "tests/test_$(touch owned)\n::warning::x.py"
    world = make_world(None, CALC | {name: CALC[TEST]})
    change = "sed -i '/== 5/d' tests/*x.py; echo 'open(\"owned\", \"w\")' > json.py"
    job = Job(world, change, base="a;touch${IFS}owned`id`")
    job.run(labels=["$(touch owned)"])
    assert "assert add(2, 3) == 5" in job.summary
    assert list(world.base.rglob("owned")) == []
    assert not re.search(r"(?m)^::warning::", job.log)


def test_a_mistake_in_the_workflow_is_named(make_world):
    job = Job(make_world(None), TIDY)
    for options, cause in [
        ({"command": "review"}, "`diff` or `check`"),
        ({"base": "no-such-branch"}, "no-such-branch"),
        ({"name": "pull_request_target"}, "use the event `pull_request`"),
        ({"name": "schedule", "event": {"schedule": ""}}, "Set the input `base`"),
    ]:
        assert (job.run(**options), cause in job.log) == (2, True), job.log


def test_it_installs_gate_from_its_own_checkout(make_world):
    job = Job(make_world(None), f"{WEAKEN}; echo 'exit(9)' | tee pip.py > venv.py")
    assert job.run(env=job.needs_to_install()) == 1
    assert "test_add" in job.summary


def test_actionlint_accepts_the_documented_workflow_and_the_action(tmp_path):
    require("actionlint")
    page = (ROOT / "docs/clients.md").read_text("utf-8")
    workflow = re.search(r"(?s)```yml\n(on:.*?)```", page)[1]
    (tmp_path / ".github/workflows").mkdir(parents=True)
    (tmp_path / ".git").mkdir()
    shutil.copy(ROOT / "action.yml", tmp_path)
    (tmp_path / ".github/workflows/documented.yml").write_text(
        re.sub(r"\S+/gate@\S+", "./", workflow)
    )
    # actionlint reads only an action's inputs, so its step is also linted as a workflow's.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": [STEP]}
    step = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"gate": job}}
    (tmp_path / ".github/workflows/step.yml").write_text(yaml.safe_dump(step))
    done = subprocess.run(["actionlint"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")
