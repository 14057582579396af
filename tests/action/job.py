"""Runs the GitHub Action as a runner would: in a shallow clone, with the documented variables."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import yaml

from tests.world import TEST

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_bytes())
[STEP] = ACTION["runs"]["steps"]
POLICY = (
    "protect:\n  tests: {paths: [tests/], mode: review}\nchecks:\n  sum: grep -q 'a + b' calc.py\n"
)
WEAKEN = f"sed -i '/== 5/s/assert.*/pass/' {TEST}"
BASH = shutil.which("bash")
TIDY = "echo '# tidied' >> calc.py"


def filled(text, inputs):
    values = {name: each["default"] for name, each in ACTION["inputs"].items()} | inputs
    values["token"] = values["token"].replace("${{ github.token }}", "job-token")
    return re.sub(r"\$\{\{ inputs\.([\w-]+) \}\}", lambda found: values[found[1]], text)


class Job:
    """A pull request from `topic` to `base`, checked out as actions/checkout does it."""

    def __init__(self, world, change, *, base="main", head="merge", depth="--depth=1", later=""):
        self.world, self.base, self.temp = world, base, world.base / "temp"
        self.workspace = world.base / "job"
        world.env |= {"BASE": base}
        branches = "" if depth else "'+refs/heads/*:refs/remotes/origin/*'"
        world.sh(f"""
            git branch -M "$BASE"; git checkout -qb topic; {change}
            git add -A; git commit -qm topic
            git checkout -q "$BASE"; {later or ":"}; git commit -qam later --allow-empty
            git checkout -q --detach; git merge -q --no-ff topic -m merge
            git update-ref refs/pull/1/merge HEAD; git update-ref refs/pull/1/head topic
            git init -q ../job; cd ../job; git remote add origin "file://$SCRATCH/project"
            git fetch -q {depth} origin refs/pull/1/{head} {branches}
            git checkout -q FETCH_HEAD
        """)
        # The script keeps a gate that an earlier step of the job has installed.
        (self.temp / "gate-action/bin").mkdir(parents=True)
        gate = self.temp / "gate-action/bin/gate"
        gate.write_text(f'#!/bin/sh\nexec "{sys.executable}" -P -m gate "$@"\n')
        gate.chmod(0o755)

    def needs_to_install(self):
        """Remove gate, and return the user's own settings, which pip needs to reach its index."""
        shutil.rmtree(self.temp / "gate-action")
        names = ("HOME", "PIP_", "SSL_", "REQUESTS_", "HTTP", "NO_PROXY")
        return {key: text for key, text in os.environ.items() if key.upper().startswith(names)}

    def run(self, *, labels=(), name="pull_request", event=None, env=None, **inputs):
        request = {"labels": [{"name": each} for each in labels], "title": "$(touch owned)"}
        (self.temp / "event.json").write_text(json.dumps(event or {"pull_request": request}))
        (self.temp / "summary.md").write_text("")
        env = {
            "GITHUB_ACTIONS": "true", "GITHUB_ACTION_PATH": str(ROOT), "GITHUB_EVENT_NAME": name,
            "GITHUB_EVENT_PATH": str(self.temp / "event.json"), "RUNNER_TEMP": str(self.temp),
            "GITHUB_WORKSPACE": str(self.workspace),
            "GITHUB_STEP_SUMMARY": str(self.temp / "summary.md"),
            "GITHUB_BASE_REF": "" if event else self.base, **(env or {}),
            **{key: filled(text, inputs) for key, text in STEP["env"].items()},
        }  # fmt: skip
        shell = [BASH, "--noprofile", "--norc", "-eo", "pipefail", "-c", STEP["run"]]
        folder = self.workspace / filled(STEP["working-directory"], inputs)
        done = self.world.run(shell, cwd=folder, env=env)
        self.log, self.summary = done.stdout + done.stderr, (self.temp / "summary.md").read_text()
        assert "Traceback" not in self.log
        return done.returncode
