"""Copilot CLI's settings files. VS Code runs the hooks in `.github/hooks/` too."""

from __future__ import annotations

from gate.clients.hooks.hook_command import PROGRESS_AND_SYSTEM_MESSAGE
from gate.clients.hooks.hook_format import VERSION_1, HookFormat
from gate.clients.table import CLIENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.clients.hooks.hook_format import Place
    from gate.clients.payload import Json


class CopilotFormat(HookFormat):
    is_grouped = False
    command_keys = ("bash", "powershell")
    timeout_keys = ("timeoutSec", "timeout")
    allows_comments = True
    header = VERSION_1
    without_program = "refuses every tool call"
    notice_reply = PROGRESS_AND_SYSTEM_MESSAGE
    trust_advice = (
        "Copilot CLI skips a project's hooks in silence until you trust the folder. Say yes when it"
        " asks; for `copilot -p`, set GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS=true."
    )
    limits = (
        "It lets a call through if gate times out.",
        "With `--sandbox`, hooks run inside the sandbox and lose gate's state. Do not use the two"
        " together.",
    )

    def off_switches(self, settings: Json) -> list[Place]:
        return [("disableAllHooks",)] if settings.get("disableAllHooks") is True else []


FORMAT = CopilotFormat(CLIENTS["copilot"])
