"""gate's guard on itself: its policy, its hook entries, its state and the user's commands."""

from __future__ import annotations

from gate.rules.table import say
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


def _switches_plugin_off(args: tuple[str, ...]) -> bool:
    """The client may be started under any name, as with `npx`, so only its arguments count."""
    if "plugin" not in args and "plugins" not in args:
        return False
    words = {word.partition("@")[0] for word in args}
    if "gate" in words:
        return not words.isdisjoint(("disable", "uninstall", "remove", "rm"))
    return "disable" in words and not words.isdisjoint(("--all", "-a"))


def gate_command(run: Run) -> str:
    """Return the command of gate's that the run carries out, or ""."""
    words = (run.program.removesuffix(".exe"), *run.args)
    if words[0].startswith("python") and "-m" in words:
        words = words[words.index("-m") + 1 :]
    if words[:1] != ("gate",) or {"-h", "--help", "--dry-run"} & set(words):
        return ""
    return next((word for word in words[1:] if not word.startswith("-")), "")


def judge_run(run: Run) -> Finding | None:
    if _switches_plugin_off(run.args):
        reason = "Switching gate's plugin off is not for the agent. If it is needed, tell the user."
        return Finding(GUARD, "commands", "deny", reason, "the plugin was to be switched off")
    command = gate_command(run)
    if command not in (*USERS_COMMANDS, "hook"):
        return None
    reason = f"`gate {command}` is not for the agent to run. If it is needed, tell the user."
    return Finding(GUARD, "commands", "deny", reason, f"gate {command}")
