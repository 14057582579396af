"""Other programs, as tests need them."""

import contextlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

NODE_MODULES = os.environ.get("GATE_TEST_NODE_MODULES", "")
FROM_NPM = (
    *("jest", "vitest", "@vitest/coverage-v8", "mocha", "ava", "bun", "c8", "prettier"),
    *("tsx", "typescript", "@playwright/test"),
    *("pnpm", "yarn", "npm-run-all2", "concurrently"),
)
# Every test has a home of its own, and Go would build its standard library again in each.
GO_CACHE = str(Path(__file__).parents[1] / ".pytest_cache" / "go-build")
# Gradle takes no notice of HOME.
GRADLE_HOME = str(Path(GO_CACHE).with_name("gradle"))


def require(program):
    """Without it, a test skips on a user's machine and fails in CI."""
    if program in ("claude", "codex", "copilot", "gemini"):
        place = f"{program.upper()}_BIN"
        found = os.path.isfile(os.environ.get(place, ""))
    elif program in FROM_NPM:
        found = NODE_MODULES and Path(NODE_MODULES, program).is_dir()
        place = "GATE_TEST_NODE_MODULES"
    else:
        found, place = shutil.which(program), "PATH"
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not in {place}")


def task_runner_settings(root):
    """With these, no task runner asks a question or looks for a download."""
    return {
        "MISE_TRUSTED_CONFIG_PATHS": str(root),
        "MISE_OFFLINE": "true",
        "PDM_CHECK_UPDATE": "false",
        "PDM_PYTHON": sys.executable,
        "PDM_USE_VENV": "false",
    }


def is_alive(pid):
    """A zombie is dead: nobody may be left to reap it."""
    argv = ["ps", "-o", "stat=", "-p", str(pid)]
    if os.path.exists("/proc/self"):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
        return False
    return subprocess.run(argv, capture_output=True, check=False).stdout[:1] not in (b"", b"Z")
