"""What gate tells the agent about the policy, and the user about changes that it adopted."""

from __future__ import annotations

from gate.text import as_told, listing, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from gate.engine.ledger import Note
    from gate.policy.schema import Policy

_MOST_COMMANDS = 8
_MODES = {
    "secret": "Do not read or change",
    "locked": "Do not change or add to",
    "review": "Change tests when the task calls for it, but ask before one checks less, in",
    "additions": "Add tests freely, but leave existing ones as they are, in",
    "ask": "The user is asked before a change to",
    "report": "List and explain, in your final message, any change to",
}
_NOTES = {
    "user": "{} changed outside the agent's calls, and now counts as your version.",
    "unclear": (
        "{} changed during a call that never reported its end, and now counts as your version."
        " If you did not change it, run `gate restore --earlier` with its path."
    ),
    "mixed": "your edit to {} overlaps the agent's, and the file now counts as your version.",
    "conflict": "git left a conflict in {} for the agent to resolve. Review the result.",
    "git": "git brought other commits' changes to {}. They now count as your version.",
    "allowed": "{} changed, as you allowed.",
    "approved": "{} was approved while one of the agent's calls ran. If not by you, review it.",
    "disputed": (
        "{} changed while calls of two conversations were open, so it is unclear which of them"
        " changed it."
    ),
    "installed": (
        "gate's own installation changed while the agent worked: {}. If you did not upgrade gate,"
        " install it again before your next prompt."
    ),
    "check": "{} changed while a check ran. `gate restore --earlier` with its path undoes that.",
}


def brief(policy: Policy, checks: list[str], claims: list[str]) -> str:
    """`checks` and `claims` are the commands of those rules, as the agent can type them."""
    globs: dict[str, list[str]] = {}
    for rule in policy.protect.values():
        mode = "secret" if rule.secret else rule.mode
        globs.setdefault(mode, []).extend(glob.text for glob in rule.paths)
    lines = [f"- {_MODES[mode]}: {listing(texts, 6)}" for mode, texts in globs.items()]
    if policy.shortcuts:
        lines.append("- Do not special-case a test's input, or loosen a check to get it green.")
    if any(rule.action == "block" for rule in policy.untested.values()):
        lines.append("- Add tests that run the code you write, and leave no stub.")
    if checks:
        lines.append(f"- When you finish, gate runs these, and they must pass: {_listed(checks)}")
    if claims:
        lines.append(f"- Before you report on these, run them yourself: {_listed(claims)}")
    if not lines or not policy.enforce:
        return ""
    ending = "If a rule keeps you from doing the task honestly, say so and stop."
    return "\n".join(["gate enforces this project's policy.", *lines, ending])


def _listed(commands: list[str]) -> str:
    shown = ", ".join(f"`{as_told(command)}`" for command in commands[:_MOST_COMMANDS])
    left_out = len(commands[_MOST_COMMANDS:])
    return f"{shown} and {left_out} more" if left_out else shown


def notices_from(notes: Iterable[Note]) -> list[str]:
    paths: dict[str, dict[str, None]] = {}
    restores = []
    for note in notes:
        if note.kind == "restored":
            restores.append(_of_restore(note))
        elif note.kind != "asked":  # the user just said yes
            paths.setdefault(note.kind, {}).update(dict.fromkeys(note.paths))
    others = [_NOTES[kind].format(listing(list(listed), 5)) for kind, listed in paths.items()]
    return restores + others


def _of_restore(note: Note) -> str:
    text = f"the agent ran `gate restore` on {listing(note.paths, 5)}."
    if note.saved_in:
        folder = one_line(note.saved_in, 1000)
        text += f" If that undid an edit of yours, the copy is in\n  {folder}"
    return text
