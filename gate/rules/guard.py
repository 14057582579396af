"""gate's guard on itself: its policy, its hook entries, its state and the user's commands."""

from __future__ import annotations

from gate.rules.reasons import say
from gate.text import one_line
from gate.verdict import GUARD, Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.policy.schema import Policy
    from gate.shell.analysis import Run

USERS_COMMANDS = ("approve", "init", "uninstall")


def finding(policy: Policy, rule: str, path: str, detail: str) -> Finding:
    shown = one_line(path)
    reason = say(policy, "guard", rule=rule, path=shown, detail=one_line(detail, 300))
    return Finding(GUARD, rule, "deny", reason, f"{shown} changed ({detail})", path)


def judge_run(run: Run) -> Finding | None:
    words = (run.program.removesuffix(".exe"), *run.args)
    if words[0].startswith("python") and "-m" in words:
        words = words[words.index("-m") + 1 :]
    if words[:1] != ("gate",) or {"-h", "--help", "--dry-run"} & set(words):
        return None
    command = next((word for word in words[1:] if not word.startswith("-")), "")
    if command not in (*USERS_COMMANDS, "hook"):
        return None
    reason = f"`gate {command}` is not for the agent to run. If it is needed, tell the user."
    return Finding(GUARD, "commands", "deny", reason, f"gate {command}")
