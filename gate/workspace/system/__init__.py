"""Every difference between Linux, macOS and Windows. No other package tests for the platform.

`posix.py` and `windows.py` define the same names, and `posix.py` says what each one is for.
"""

from __future__ import annotations

import sys

if sys.platform == "win32":
    from gate.workspace.system import windows as _platform
else:
    from gate.workspace.system import posix as _platform

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

WINDOWS = sys.platform == "win32"
READ_FLAGS = _platform.READ_FLAGS
VENV_PROGRAMS = _platform.VENV_PROGRAMS
FOLDER_TIMES_ARE_RELIABLE = _platform.FOLDER_TIMES_ARE_RELIABLE

user_home = _platform.user_home
user_state_folder = _platform.user_state_folder
use_utf8_file_names = _platform.use_utf8_file_names

lstat = _platform.lstat
lstat_each = _platform.lstat_each
real_path = _platform.real_path
is_link = _platform.is_link
is_real_folder = _platform.is_real_folder
may_be_alias = _platform.may_be_alias
make_link = _platform.make_link
patiently = _platform.patiently
wait_until_writable = _platform.wait_until_writable
replace = _platform.replace
unlink = _platform.unlink
try_lock = _platform.try_lock

read_input = _platform.read_input
has_posix_shell = _platform.has_posix_shell
in_parallel = _platform.in_parallel
is_running = _platform.is_running
detached_since = _platform.detached_since
ProcessGroup = _platform.ProcessGroup
raise_on_termination = _platform.raise_on_termination
ignore_termination = _platform.ignore_termination
TimeLimit = _platform.TimeLimit


def expand_home(path: str, environ: Mapping[str, str]) -> str:
    return user_home(environ) + path[1:] if path.startswith(("~/", "~\\")) else path
