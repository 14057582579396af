"""Works out which programs a command line runs, and which paths it writes and reads."""

from __future__ import annotations

from gate.shell.analysis import Analysis
from gate.shell.context import ShellScope, StatementContext
from gate.shell.files import ForeseenFiles, normal
from gate.shell.following.walk import Walker
from gate.shell.limits import MAX_LENGTH, Budget, PastLimit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from gate.shell.analysis import Disk


class _NoDisk:
    def kind(self, path: str) -> None:
        return None

    def names(self, folder: str) -> list[str]:
        return []


NO_DISK: Disk = _NoDisk()


def analyse(
    command: str,
    cwd: str,
    disk: Disk,
    *,
    home: str = "",
    dialect: Literal["bash", "powershell"] = "bash",
    whole: tuple[str, ...] = (),
) -> Analysis:
    """If the command is past a limit, the result holds only the refusal.

    The wrappers in `whole` are not taken off, for a caller that knows better what they run.
    """
    if len(command) > MAX_LENGTH:
        return Analysis(refusal=f"the command is longer than {MAX_LENGTH:,} characters")
    # NUL and surrogates serve as marks inside the analysis. No shell can be given either.
    command = command.encode("utf-8", "replace").decode().replace("\0", "")
    if cwd[1:2] == ":":
        cwd = cwd.replace("\\", "/")
    cwd = normal(cwd)
    walk = Walker(ForeseenFiles(disk, cwd, home.replace("\\", "/"), Budget()), whole)
    try:
        if dialect == "powershell":
            from gate.shell.following.powershell import follow_powershell

            follow_powershell(command, ShellScope(cwd), StatementContext(decides=True), walk)
        else:
            # Claude Code runs the command within an `&&` list, where `set -e` has no effect.
            walk.script(command, ShellScope(cwd), StatementContext(decides=True, tested=True))
    except PastLimit as limit:
        return Analysis(refusal=str(limit))
    return walk.result()
