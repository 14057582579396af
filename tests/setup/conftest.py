import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.programs import GO_CACHE, NODE_MODULES, require


class Machine:
    """A project, a home and a PATH of their own, with nothing of the real user's."""

    def __init__(self, base: Path):
        self.root, self.home, self.bin = base / "my prøject é", base / "hôme dir", base / "bin"
        for folder in (self.root, self.home, self.bin):
            folder.mkdir()
        python = shlex.quote(sys.executable)
        self.program("gate", f'exec {python} -P -m gate "$@"')
        self.program("python", f'exec {python} "$@"')
        self.program("claude", 'echo "2.1.328 (Claude Code)"')
        self.env = {"HOME": str(self.home), "PATH": f"{self.bin}{os.pathsep}{os.defpath}"}
        self.settings = self.root / ".claude/settings.json"
        self.local = self.root / ".claude/settings.local.json"
        self.user = self.home / ".claude/settings.json"
        self.policy = self.root / "policy.yaml"

    def program(self, name, body):
        (self.bin / name).write_text(f"#!/bin/sh\n{body}\n")
        (self.bin / name).chmod(0o755)

    def install(self, *names):
        """Put the real programs on this machine's PATH."""
        for name in names:
            require(name)
            found = shutil.which(name) or f"{NODE_MODULES}/.bin/{name}"
            self.program(name, f'exec {shlex.quote(found)} "$@"')
        self.env["GOCACHE"] = GO_CACHE

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            text = json.dumps(content, indent=2) if isinstance(content, dict) else content
            path.write_bytes(text if isinstance(text, bytes) else text.encode())

    def files(self):
        found = (path for path in self.root.rglob("*") if path.is_file())
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in found}

    def gate(self, *arguments, cwd=None, exits=0, stdin=""):
        done = subprocess.run(
            [sys.executable, "-P", "-m", "gate", *arguments],
            cwd=cwd or self.root,
            env=self.env,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
        )
        output = done.stdout + done.stderr
        assert done.returncode == exits, output
        assert "Traceback" not in output
        return output


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path.resolve())
