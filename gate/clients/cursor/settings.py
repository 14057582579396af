"""Cursor's `hooks.json`. This follows its documentation."""

from __future__ import annotations

from gate.clients.hooks.hook_format import VERSION_1, Fault, HookFormat, NeededOption, section
from gate.clients.table import CLIENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.clients.payload import Json


class CursorFormat(HookFormat):
    # `failClosed` is not set, because it also refuses each call to which gate says nothing.
    is_grouped = False
    has_type = False
    allows_comments = True
    header = VERSION_1
    needed_options = (NeededOption("Stop", "loop_limit", None, "Cursor overrules a sixth block"),)
    trust_advice = "Cursor runs a project's hooks only in a trusted workspace."
    limits = (
        "It lets a call through if gate crashes or times out.",
        "It cannot show a message when a turn ends. Read the receipt, and why gate let a red turn"
        " go, with `gate log` and `gate status`.",
        "It reloads its hooks at once, so a script that removes gate's entries switches gate off.",
        "`agent -p` is reported to send no event when a turn ends. Follow it with `gate check`.",
    )

    def fatal_faults(self, settings: Json) -> list[Fault]:
        known = (*self.client.events, *self.client.other_events)
        unknown = (event for event in section(settings, "hooks") if event not in known)
        return [Fault(("hooks", event), "one of Cursor's events") for event in unknown]


FORMAT = CursorFormat(CLIENTS["cursor"])
