"""Runs a check the way gate does, with the real runner, in a temporary project."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

from gate.execution.check_process import write_probes
from gate.execution.report_files import ReportFiles
from gate.runners.instrument import instrument
from gate.runners.results.read import read_report
from gate.runners.scripts.route import Route
from gate.settings.files import FileTree
from tests.programs import (
    FROM_NPM,
    GO_CACHE,
    GRADLE_HOME,
    NODE_MODULES,
    require,
    task_runner_settings,
)

PROJECTS = Path(__file__).parent / "projects"


def mended(text):
    """Each sample fails until its code adds, where it now subtracts."""
    return re.sub(r"a - (\$?b)", r"a + \1", text)


def run_check(
    home,
    command,
    files=None,
    *,
    sample="",
    needs=(),
    env=None,
    folder="project",
    scratch_name="scratch",
    with_gate=True,
):
    """A sample's files end in `.txt`, so that no tool takes them for this repository's code."""
    for program in needs:
        require(program)
    root = (home / folder).resolve()
    if sample:
        shutil.copytree(PROJECTS / sample, root, dirs_exist_ok=True)
        for path in list(root.rglob("*.txt")):
            path.rename(path.with_suffix(""))
    for name, text in (files or {}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
        if text.startswith("#!"):
            (root / name).chmod(0o755)
    root.mkdir(exist_ok=True)
    path = [str(Path(sys.executable).parent), os.environ["PATH"]]
    if NODE_MODULES:
        path.insert(0, f"{NODE_MODULES}/.bin")
    # pnpm keeps its own state in node_modules, and refuses a link there.
    is_linked = set(FROM_NPM) & set(needs) and "pnpm" not in needs
    if is_linked and not (root / "node_modules").exists():
        (root / "node_modules").symlink_to(NODE_MODULES)
    environ = {
        "PATH": os.pathsep.join(path),
        "HOME": str(home),
        "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
        "GOCACHE": GO_CACHE,
        "GRADLE_USER_HOME": GRADLE_HOME,
        "npm_config_update_notifier": "false",
        "npm_config_offline": "true",
        "YARN_DISABLE_SELF_UPDATE_CHECK": "true",
        "DO_NOT_TRACK": "1",
        "GOTOOLCHAIN": "local",
        **task_runner_settings(root),
        **(env or {}),
    }

    def read(name):
        return (root / name).read_bytes() if (root / name).is_file() else None

    scratch = Path(tempfile.mkdtemp(prefix=scratch_name, dir=home))

    def paths():
        return [path.relative_to(root).as_posix() for path in root.rglob("*") if is_own(path)]

    def is_own(path):
        return path.is_file() and {"node_modules", "build", "target"}.isdisjoint(path.parts)

    route = Route(command, "", FileTree(read, paths))
    report_files = ReportFiles("auto", route, str(root), str(root))
    plan = instrument(command, route.runners if with_gate else (), str(scratch), environ)
    write_probes(plan)
    done = subprocess.run(
        plan.command,
        shell=isinstance(command, str),
        cwd=root,
        env=plan.env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=300,
    )
    left = report_files.read(str(scratch))
    report = read_report(
        route.runners,
        done.stdout.splitlines,
        left,
        str(root),
        optional=route.optional_runners,
        forgives=route.has_fallback,
        project=route.files,
    )
    is_proved = bool(report and report.finished and report.having("passed") and not report.failures)
    return SimpleNamespace(
        code=done.returncode,
        output=done.stdout,
        report=report,
        root=root,
        files=left,
        runners=route.runners,
        is_green=is_proved and done.returncode == 0,
    )
