"""Gemini CLI's settings files."""

from __future__ import annotations

from gate.clients.hooks.hook_command import SYSTEM_MESSAGE, gate_call_in
from gate.clients.hooks.hook_format import HookFormat, section
from gate.clients.table import CLIENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.clients.hooks.hook_format import Place
    from gate.clients.payload import Json


class GeminiFormat(HookFormat):
    timeout_units = 1000
    allows_comments = True
    # A hook with a name is disabled by that name, which need not mention gate.
    restricting_options = ("name",)
    without_program = "refuses every tool call and never lets the turn end"
    notice_reply = SYSTEM_MESSAGE
    trust_advice = (
        "Gemini CLI runs a project's hooks only in a trusted folder, and `--skip-trust` skips them"
        " in silence. Say yes when it asks; for `gemini -p`, set GEMINI_CLI_TRUST_WORKSPACE=true."
    )
    limits = (
        "It lets a call through if gate crashes or times out.",
        "When it detects a loop it ends the turn with no event, so no check runs. `gate status`"
        " then exits 1.",
        "No hook sees a file that a prompt includes with `@`.",
    )

    def off_switches(self, settings: Json) -> list[Place]:
        config = section(settings, "hooksConfig")
        places: list[Place] = []
        if not config.get("enabled", True):
            places.append(("hooksConfig", "enabled"))
        names = config.get("disabled")
        if isinstance(names, list) and any(gate_call_in(str(name)) for name in names):
            places.append(("hooksConfig", "disabled"))
        return places


FORMAT = GeminiFormat(CLIENTS["gemini"])
