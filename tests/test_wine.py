"""The scripts that run the Windows tests under Wine. These tests need no Wine."""

import subprocess
import sys
from pathlib import Path

import pytest

COMMON = Path(__file__).parents[1] / "tools" / "wine" / "common.sh"


def isolated(folder, command):
    script = f'. "$0" && isolated {command}'
    return subprocess.run(["bash", "-c", script, COMMON, folder], capture_output=True, text=True)


@pytest.mark.skipif(sys.platform != "linux", reason="the scripts run on Linux only")
def test_the_heap_of_a_program_under_wine_is_always_in_the_same_place(tmp_path):
    """At a random place it may cover an address that Windows needs, and then Wine dies at once."""
    if subprocess.run(["unshare", "-cn", "true"], capture_output=True).returncode:
        pytest.skip("this system allows no network namespace")
    runs = [isolated(tmp_path, "grep -F '[heap]' /proc/self/maps") for _ in range(3)]
    assert [run.returncode for run in runs] == [0, 0, 0]
    assert len({run.stdout.partition("-")[0] for run in runs}) == 1
