"""Whatever the job's variables say, the Action runs none of the pull request's code."""

import os
import sys

import pytest

from tests.action.job import POLICY, TIDY, WEAKEN, Job
from tests.world import CALC

pytestmark = pytest.mark.slow

VERSION = f"python{sys.version_info.major}.{sys.version_info.minor}"
MODULES = ("sitecustomize", "usercustomize", "json", "pip", "venv", "hatchling", "gate", "yaml")
PROGRAMS = ("python", "python3", VERSION, "git", "gate", "sh", "env", "uname")


def with_traps(world, change=WEAKEN, **options):
    """Make a pull request in which each file that might be run leaves a mark if it is."""
    mark = world.base / "ran"
    python = f"open({str(mark)!r}, 'a').write('python')\n"
    script = f'#!/bin/sh\necho "$0" >> {mark}\n'
    settings = f'[core]\nfsmonitor = ./bin/sh\n[filter "x"]\nclean = {world.base}/job/bin/sh\n'
    files = {f"{name}.py": python for name in MODULES}
    files |= {f"{folder}/{name}": script for name in PROGRAMS for folder in ("bin", ".")}
    files |= {
        f".local/lib/{VERSION}/site-packages/usercustomize.py": python,
        "hooks/reference-transaction": script,
        ".gitconfig": settings,
        "git.d/git/config": settings,
        ".gitattributes": "* filter=x\n",
    }
    world.put(files)
    world.sh(f"chmod +x bin/* hooks/* {' '.join(PROGRAMS)}")
    (world.base / "traps").mkdir()
    names = " ".join({name.removeprefix("./").partition("/")[0] for name in files})
    world.sh(f"mv {names} ../traps")
    return Job(world, f"cp -a ../traps/. .; {change}", **options), mark


@pytest.mark.parametrize(
    "variables",
    [
        {"PYTHONPATH": "."},
        {"PYTHONPATH": "{workspace}", "PYTHONSTARTUP": "json.py", "PYTHONINSPECT": "1"},
        {"PYTHONHOME": ".local", "PYTHONUSERBASE": ".local"},
        {"PATH": "bin:.::{path}"},
        {"PATH": "{workspace}/bin:{workspace}/../link/bin:{path}"},
        {"BASH_ENV": "bin/sh"},
        {"HOME": "{workspace}"},
        {"HOME": ".", "XDG_CONFIG_HOME": "git.d"},
        {"GIT_CONFIG_GLOBAL": ".gitconfig", "GIT_EXEC_PATH": "bin"},
    ],
    ids=str,
)
def test_diff_runs_nothing_from_the_pull_request(make_world, variables):
    job, mark = with_traps(world := make_world(POLICY))
    world.sh("ln -s job ../link; git -C ../job config core.hooksPath hooks")
    known = {"workspace": job.workspace, "path": world.env["PATH"]}
    env = {name: value.format(**known) for name, value in variables.items()}
    assert (job.run(env=env), "test_add" in job.summary) == (1, True), job.log
    assert not mark.exists(), mark.read_text()


def test_the_install_runs_nothing_from_the_pull_request(make_world):
    job, mark = with_traps(world := make_world(None))
    # The job's Python has the project installed, as after `pip install -e .`.
    outer = world.base / "outer"
    world.sh(f"python -I -m venv --without-pip {outer}")
    packages = outer / f"lib/{VERSION}/site-packages"
    (packages / "project.pth").write_text(f"{job.workspace}\nimport pip\n")
    env = job.needs_to_install() | {
        "PYTHONPATH": f".:{job.workspace}",
        "PATH": f"bin:{job.workspace}/bin:{outer}/bin:{world.env['PATH']}",
        "PIP_CONSTRAINT": "constraints.txt",
        "PIP_TARGET": "vendor",
    }
    assert (job.run(env=env), "test_add" in job.summary) == (1, True), job.log
    assert not mark.exists(), mark.read_text()


def test_the_checks_get_the_jobs_variables_and_gate_does_not(make_world):
    policy = "checks:\n  show: {run: [/usr/bin/awk, -f, show.awk]}\n"
    show = 'BEGIN { for (name in ENVIRON) print name "=" ENVIRON[name] > "../seen" }\n'
    job, mark = with_traps(world := make_world(policy, CALC | {"show.awk": show}), TIDY)
    env = {
        "PYTHONPATH": ".",
        "PATH": f"bin{os.pathsep}{world.env['PATH']}",
        "LD_LIBRARY_PATH": "lib",
        "INPUT_DATA": str(job.workspace),
    }
    assert job.run(command="check", env=env) == 0, job.log
    assert not mark.exists(), mark.read_text()
    seen = (world.base / "seen").read_text()
    assert {f"{name}={value}" for name, value in env.items()} <= set(seen.splitlines())
    assert ("job-token" in seen, "GIT_CONFIG_COUNT" in seen) == (False, False)


def test_a_folder_laid_out_as_a_repository_is_not_taken_for_one(make_world):
    world = make_world(None, CALC | {"app/a.txt": ""})
    command = f"touch {world.base}/ran; git-upload-pack"
    lay_out = (
        "cp -r .git/HEAD .git/objects .git/refs app; git config -f app/config core.bare true; "
        f"git config -f app/config remote.origin.url {world.root}; "
        f"git config -f app/config remote.origin.uploadpack '{command}'"
    )
    job = Job(world, lay_out)
    assert job.run(base="v1", **{"working-directory": "app"}) == 2
    assert ("bare repository" in job.log, (world.base / "ran").exists()) == (True, False)
