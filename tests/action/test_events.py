"""The base and the label of a push and a merge queue, and workspaces that git refuses."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.action.job import POLICY, TIDY, WEAKEN, Job
from tests.world import TEST

pytestmark = pytest.mark.slow

ADD_TEST = f"printf '\\n\\ndef test_zero():\\n    assert add(0, 1) == 1\\n' >> {TEST}"


def pushed(world, earlier, push, *, branch="main", forced=False, depth="--depth=1"):
    """Run two scripts on `branch`. Return the job for a push of the second, and its event."""
    job = Job(world, "echo > other.txt", head="head")
    world.sh(f"git checkout -qB {branch} main; {earlier}; git commit -qam earlier --allow-empty")
    before = world.sh("git rev-parse HEAD").strip()
    world.sh(push)
    world.sh(f'rm -rf ../job; git clone -q {depth} -b {branch} "file://$PWD" ../job')
    event = {"ref": f"refs/heads/{branch}", "before": before, "forced": forced}
    return job, {"name": "push", "event": event | {"repository": {"default_branch": "main"}}}


@pytest.mark.parametrize(
    ("earlier", "push", "code"),
    [
        (TIDY, f"{WEAKEN}; git commit -qa --amend -m again", 1),
        (ADD_TEST, "git reset -q --hard HEAD~", 1),
        (TIDY, f"{WEAKEN}; git reset -q $(git commit-tree -m x $(git stash create)^{{tree}})", 1),
        (WEAKEN, "git commit -q --amend -m reworded", 0),
    ],
)
def test_a_forced_push_to_main_is_compared_with_what_it_replaced(make_world, earlier, push, code):
    job, event = pushed(make_world(POLICY), earlier, push, forced=True)
    assert (job.run(**event), job.run(**event, command="check")) == (code, code), job.log


def test_a_replaced_commit_that_is_gone_is_named_as_the_cause(make_world):
    job, event = pushed(make_world(None), TIDY, "git commit -q --amend -m again", forced=True)
    job.world.sh("git reflog expire --expire=now --all; git gc -q --prune=now")
    assert (job.run(**event), "forced push" in job.log) == (2, True), job.log


@pytest.mark.parametrize("depth", ["--depth=1", ""])
@pytest.mark.parametrize("how", ["merge", "rebase"])
def test_a_push_does_not_answer_for_what_it_takes_from_main(make_world, how, depth):
    on_main = f"git checkout -q main; {WEAKEN}; git commit -qam approved; git checkout -q work"
    options = {"branch": "work", "forced": how == "rebase", "depth": depth}
    job, event = pushed(make_world(None), TIDY, f"{on_main}; git {how} -q main", **options)
    assert job.run(**event) == 0, job.log
    job.world.sh(f"sed -i 's/== 8/> 0/' {TEST}; git commit -qam own", "../job")
    job.world.sh("git push -q origin HEAD:refs/heads/own", "../job")
    assert (job.run(**event), "test_mul" in job.log, "test_add" in job.log) == (1, True, False)


@pytest.mark.parametrize("branch", ["main", "work"])
def test_a_plain_push_answers_for_its_own_commits_alone(make_world, branch):
    push = f"sed -i 's/== 8/> 0/' {TEST}; git commit -qam own"
    job, event = pushed(make_world(None), WEAKEN, push, branch=branch)
    assert (job.run(**event), "test_mul" in job.log, "test_add" in job.log) == (1, True, False)


def test_a_run_with_nothing_to_compare_says_so(make_world):
    job = Job(make_world(None), WEAKEN, head="head")
    assert (job.run(base="topic"), "no change was compared" in job.summary) == (0, True)


@pytest.fixture
def api():
    """Stands in for GitHub's API. Pull request 1 has the label, and 2 does not."""
    labels = {"/repos/o/r/pulls/1": [{"name": "gate-approved"}], "/repos/o/r/pulls/2": []}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.headers["Authorization"] != "Bearer job-token":
                return self.send_error(403)
            self.send_response(200)
            self.end_headers()
            return self.wfile.write(json.dumps({"labels": labels[self.path]}).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield {"GITHUB_API_URL": f"http://127.0.0.1:{server.server_port}"}
        server.shutdown()


def test_the_label_counts_in_a_merge_queue(make_world, api):
    job = Job(make_world(POLICY), WEAKEN)
    start = job.world.sh("git rev-parse main").strip()

    def queued(number, **inputs):
        group = {"base_sha": start, "head_ref": f"refs/heads/gh-readonly-queue/main/pr-{number}-ab"}
        env = api | {"GITHUB_REPOSITORY": "o/r"}
        return job.run(name="merge_group", event={"merge_group": group}, env=env, **inputs)

    assert (queued(1), queued(1, command="check"), "test_add" in job.summary) == (0, 0, True)
    assert (queued(2), "can add the label" in job.summary) == (1, True)
    assert (queued(1, token="other"), "pull-requests: read" in job.summary) == (1, True)


@pytest.mark.parametrize("command", ["diff", "check"])
def test_a_workspace_that_another_user_owns_is_judged(make_world, command):
    job = Job(make_world(POLICY), WEAKEN, depth="")
    env = {}
    if os.geteuid() == 0:
        job.world.sh("chown -R 1001 ../job")
    else:
        env = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
    settings = (job.world.home / ".gitconfig").read_text()
    assert (job.run(command=command, env=env), "test_add" in job.summary) == (1, True), job.log
    assert (job.world.home / ".gitconfig").read_text() == settings


@pytest.mark.parametrize(
    ("harm", "cause"),
    [("rm -rf .git", "no checkout here"), ("echo '[x' >> .git/config", "bad config line")],
)
def test_a_checkout_that_cannot_be_read_names_the_cause(make_world, harm, cause):
    job = Job(make_world(None), TIDY)
    job.world.sh(harm, "../job")
    assert (job.run(), cause in job.log) == (2, True), job.log
