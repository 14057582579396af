import json
import os

import pytest

from gate.cli import run
from gate.hook_events import EVENTS

PROGRAMS = (
    "pytest",
    "python",
    "ruff",
    "make",
    "npm",
    "just",
    "mise",
    "pdm",
    "uv",
    "sh",
    "git",
    "grep",
    "tail",
    "claude",
    "xargs",
)


def settings():
    """gate, registered for every event."""
    hook = {"type": "command", "command": "gate hook", "onFailure": "block"}
    hooks = {
        name: [{"hooks": [{**hook, "timeout": kind.timeout}]}] for name, kind in EVENTS.items()
    }
    return json.dumps({"hooks": hooks})


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        (folder / name).chmod(0o755)


@pytest.fixture
def lint(tmp_path, monkeypatch, capsys):
    """Runs `gate lint` in a small, wired project. Programs are only looked up, so are empty."""
    project = tmp_path / "project"
    write(project, {"tests/test_a.py": "", "src/a.py": "", ".claude/settings.json": settings()})
    write(tmp_path / "bin", dict.fromkeys(PROGRAMS, ""))
    for name in list(os.environ):
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.chdir(project)

    def run_lint(files, *arguments):
        write(project, files)
        status = run(["lint", *arguments])
        shown = capsys.readouterr()
        return status, shown.out + shown.err

    return run_lint
