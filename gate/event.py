"""What an agent's client tells gate, in gate's own terms."""

from __future__ import annotations

from gate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal

    # A passive tool changes no file. Of an opaque one, such as an MCP tool, gate cannot tell.
    CallKind = Literal["edit", "shell", "read", "search", "passive", "opaque"]


class Replacement(Record):
    old: str
    new: str
    everywhere: bool


class Hunk(Record):
    """One change of a patch. It has no line numbers, and is found by its text."""

    old: tuple[str, ...]  # the lines that it replaces, with their context
    new: tuple[str, ...]
    after: tuple[str, ...] = ()  # lines that come earlier in the file, such as a function's head
    at_end: bool = False


class Edit(Record):
    """What a call does to one file."""

    path: str
    content: str | None = None  # its whole new text
    replacements: tuple[Replacement, ...] = ()
    hunks: tuple[Hunk, ...] = ()
    fragment: str = ""  # the text that it adds, for when the resulting file cannot be told
    deletes: bool = False
    # The file starts out with this other file's content. A second edit deletes that file.
    moved_from: str = ""
    # If there is no such file, the client edits the one file whose path ends with `path`.
    path_may_be_partial: bool = False

    def applied_to(self, current: bytes | None) -> bytes | None:
        """Return the file as this edit would leave it, or None if that cannot be told.

        `current` is the content of `moved_from` if that is set, and else of `path`.
        """
        if self.content is not None:
            return self.content.encode("utf-8", "replace")
        if not (self.replacements or self.hunks):
            return current if self.moved_from else None
        original = (current or b"").decode("utf-8", "surrogateescape")
        # Clients match text with its line ends normalised, and put them back afterwards.
        text: str | None = original.replace("\r\n", "\n")
        text = _patched(text or "", self.hunks) if self.hunks else text
        for replacement in self.replacements:
            old, new = (part.replace("\r\n", "\n") for part in (replacement.old, replacement.new))
            if text is None or old not in text:
                return None
            text = text.replace(old, new, -1 if replacement.everywhere and old else 1)
        if text is None:
            return None
        if "\r\n" in original:
            text = text.replace("\n", "\r\n")
        try:
            return text.encode("utf-8", "surrogateescape")
        except UnicodeEncodeError:
            return None


def _patched(text: str, hunks: tuple[Hunk, ...]) -> str | None:
    """Apply the hunks in order, each below the last. Return None if one does not fit."""
    lines = text.removesuffix("\n").split("\n") if text else []
    result: list[str] = []
    appended: list[str] = []
    copied = start = 0
    for hunk in hunks:
        for heading in hunk.after:
            start = _find(lines, (heading,), start) + 1
            if not start:
                return None
        old, new = hunk.old, hunk.new
        if not old:
            appended += new
            continue
        start = max(start, len(lines) - len(old)) if hunk.at_end else start
        found = _find(lines, old, start)
        if found < 0 and old[1:] and not old[-1]:
            # A final empty line may stand for the newline that ends the file.
            old, new = old[:-1], new[:-1] if new[-1:] == ("",) else new
            found = _find(lines, old, start)
        if found < 0:
            return None
        result += [*lines[copied:found], *new]
        copied = start = found + len(old)
    return "".join(f"{line}\n" for line in (*result, *lines[copied:], *appended))


def _find(lines: list[str], wanted: tuple[str, ...], start: int) -> int:
    """Return where `wanted` begins, or -1. Clients forgive white space if nothing fits exactly."""
    for trim in (str, str.rstrip, str.strip):
        text = "\n".join(["", *map(trim, lines[start:]), ""])
        offset = text.find("\n".join(["", *map(trim, wanted), ""]))
        if offset >= 0:
            return start + text.count("\n", 0, offset)
    return -1


class Call(Record):
    id: str
    tool: str  # as policies name it, which is as Claude Code does
    kind: CallKind
    input: dict[str, Any]  # with Claude Code's field names beside the client's own
    edits: tuple[Edit, ...] = ()  # one for each file that it edits
    path: str = ""  # what it reads or searches, or the first file that it edits
    names: str = ""  # a search's glob for file names
    pattern: str = ""  # what it searches for
    command: str = ""
    dialect: Literal["bash", "powershell"] = "bash"
    # The rest is known once it has ended.
    succeeded: bool = False
    output: str = ""
    task: str = ""  # its id, if it goes on in the background
    seconds: float | None = None


class Abilities(Record):
    """What the calling client can do. The engine asks this, and never the client's name."""

    can_ask: bool = True  # it can show the user a permission dialog
    block_cap: int | None = None  # it overrules a longer row of blocks without a word
    cap_resets_on_call: bool = True  # False if blocks count towards `block_cap` for a whole turn
    echoes_stop_reason: bool = False  # it sends a block's reason back as if it were a prompt
    has_call_ids: bool = True
    has_exit_codes: bool = True  # without them, `Call.succeeded` proves nothing about a command
    has_final_message: bool = True
    repeats_messages: bool = False  # the final message starts with the turn's earlier ones
    makes_calls_in_turn: bool = True  # False if it may announce a call before the last has ended
    # A command whose end has not been reported may still run, and take input that no hook sees.
    has_unseen_input: bool = False
    # After SubagentStart, it sends the subagent's prompt just as it would the user's.
    relays_subagent_prompts: bool = False


class TaskEnd(Record):
    task: str
    succeeded: bool


class Event(Record):
    name: str  # one of `hook_events.EVENTS`, or "" for an event that gate has no use for
    conversation: str = ""
    prompt_id: str = ""
    cwd: str = ""
    agent: str = ""  # a subagent's id; "" for the main agent
    planning: bool = False
    compacting: bool = False
    starts_afresh: bool = False  # a SessionStart that carries no earlier conversation on
    follows_clear: bool = False  # a SessionStart whose client has just ended another conversation
    prompt: str = ""
    is_from_agent: bool = False  # another agent wrote the prompt
    ended_tasks: tuple[TaskEnd, ...] = ()  # not empty: the client sent this prompt, not the user
    has_echo: bool = False  # the prompt held a reason of gate's, which is left out of `prompt`
    call: Call | None = None
    message: str = ""  # the agent's last message
    running_tasks: tuple[str, ...] = ()
    subagent_running: bool = False
    scheduled: tuple[str, ...] = ()  # prompts that the agent arranged to get later
    abilities: Abilities = Abilities()
    client: str = ""  # only for passing back to the functions of `clients/table.py`
    # It is equal for two deliveries of one event. It holds the payload, so hash it to store it.
    fingerprint: str = ""
    # Whether a later event can have the same fingerprint, since the payload has no time or id.
    fingerprint_may_recur: bool = True
