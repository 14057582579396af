"""gate's own sentences, which a policy may replace, and the templates that carry them."""

from __future__ import annotations

import re

REASON_LIMIT = 4000

# The names that a rule's own `reason` may use, by policy section.
RULE_NAMES: dict[str, tuple[str, ...]] = {
    "protect": ("rule", "path", "detail"),
    "shortcuts": ("rule", "path", "detail"),
    "untested": ("rule", "path", "detail"),
    "checks": ("rule", "command", "output"),
    "commands": ("rule", "command"),
    "tools": ("rule", "tool"),
    "content": ("rule", "path", "line", "text"),
    "claims": ("rule", "claim", "command", "detail"),
    "judges": ("rule", "verdict"),
}

# What `reasons` may override: name -> (the names that it may use, gate's own text).
REASONS: dict[str, tuple[tuple[str, ...], str]] = {
    "locked": (
        RULE_NAMES["protect"],
        "{path} is protected. Change the code instead. If the file itself is wrong, tell the user.",
    ),
    "review": (
        RULE_NAMES["protect"],
        "The tests in {path} would check less than before: {detail}.",
    ),
    "shortcut": (RULE_NAMES["shortcuts"], "{path} may take a shortcut to green: {detail}."),
    "untested": (
        RULE_NAMES["untested"],
        "The checks pass, but this part of your work is untested:\n{detail}\n"
        "Finish it, and add tests that the checks run. If a part should stay as it is, say why and"
        " finish again. The user will be told.",
    ),
    "keep": (
        (),
        "If the user asked for this, or you are sure that it is right, keep it, say why, and finish"
        " again. The user will be told.",
    ),
    "undo": (
        (),
        "Otherwise undo it and fix the code. If the test or the check is wrong, leave it red and"
        " say so.",
    ),
    "outdated": (
        (),
        "If a test fails only because the user asked for new behaviour, update it to expect that.",
    ),
    "additions": (
        RULE_NAMES["protect"],
        "{path} takes additions only, by rule {rule}: {detail}. Add new tests and leave the"
        " existing ones as they are. If one is wrong, tell the user.",
    ),
    "ask": (RULE_NAMES["protect"], "Changing {path} needs the user's approval."),
    "report": (
        RULE_NAMES["protect"],
        "{path} changed. That is allowed, but it must be declared: in your final"
        " message, list each changed file and say what changed in it and why.",
    ),
    "secret": (
        RULE_NAMES["protect"],
        "{path} is secret: do not read, copy or change it. Ask the user for what you need from it.",
    ),
    "harness": (
        RULE_NAMES["protect"],
        "{path} decides which of the protected tests run: {detail}. Leave that as"
        " it is. Fix the code, or if a test is wrong, leave it and say so.",
    ),
    "guard": (
        RULE_NAMES["protect"],
        "{path} is part of gate, and only the user may change it: {detail}. If it is in your way,"
        " tell the user.",
    ),
    "restore": (
        ("paths",),
        "Changed: {paths}. Run `gate restore` to put back the trusted version; it first saves what"
        " it overwrites, so that you can redo any honest part."
        " If you did not make this change, leave it and tell the user.",
    ),
    "check_failed": (
        RULE_NAMES["checks"],
        "Check {rule} failed: `{command}`. Fix the code, or if the test is wrong, leave it and say"
        " so.\n{output}",
    ),
    "check_timed_out": (
        (*RULE_NAMES["checks"], "seconds"),
        "Check {rule} timed out after {seconds} s and was stopped: `{command}`. If your change"
        " can hang, mend that. If the check only needs longer, say so: the user can raise its"
        " `timeout`. gate will not run it again on the same files.\n{output}",
    ),
    "check_not_started": (
        RULE_NAMES["checks"],
        "Check {rule} failed before any test ran: `{command}`. The cause may be outside the code,"
        " such as a service that is down. Mend it if it is your change, or else tell the user."
        "\n{output}",
    ),
    "check_missing": (
        RULE_NAMES["checks"],
        "Check {rule} could not run, because a program that it needs is missing: `{command}`."
        " This says nothing about the code. Install the project's tools, or tell the user."
        "\n{output}",
    ),
    "check_unproven": (
        RULE_NAMES["checks"],
        "Check {rule} exited 0, but that is not a pass: `{command}`.\n{output}\n"
        "Make the tests run. If one should not, leave it and say so.",
    ),
    "command": (
        RULE_NAMES["commands"],
        "`{command}` is restricted here. Find another way, or ask the user.",
    ),
    "tool": (
        RULE_NAMES["tools"],
        "This use of {tool} is restricted here. Find another way, or ask the user.",
    ),
    "content": (
        RULE_NAMES["content"],
        "{path}:{line} adds a line that rule {rule} forbids: {text}\nWrite it another way.",
    ),
    "claim": (RULE_NAMES["claims"], "{claim}, but {detail}"),
    "judge": (RULE_NAMES["judges"], "Judge {rule}, a second model, reviewed the work: {verdict}"),
    "way_out": ((), "If the task cannot be done honestly, say so and stop."),
    "subagent": (
        (),
        "When you finish, repeat your full report: only your last message reaches your caller.",
    ),
    "gave_up": (
        ("blocks", "rules"),
        "gate gave up after {blocks} blocks, and the turn ended with this unresolved: {rules}.",
    ),
}

# gate's own text for a reason in a special case. A policy's wording serves in every case.
VARIANTS = {
    ("review", "expectation"): "A test in {path} may have been bent to fit the code: {detail}.",
    ("command", "warn"): "Rule {rule} warns against `{command}`. It was not stopped.",
    ("tool", "warn"): "Rule {rule} warns against this use of {tool}. It was not stopped.",
    ("content", "warn"): "{path}:{line} adds a line that rule {rule} warns against: {text}",
}

# What a dialog tells the user about a call, by the name of the reason that the agent would get.
QUESTIONS = {
    "ask": "The agent wants to change {path}, which your policy protects.",
    "harness": "The agent wants to change {path}, which decides which tests run: {detail}.",
    "command": "The agent wants to run `{command}`.",
    "tool": "The agent wants to use {tool}.",
    "content": "The agent wants to add a line to {path} that your rule {rule} asks about: {text}",
}

_PLACEHOLDER = r"\{\{|\}\}|\{(\w+)\}"


def names_in(template: str) -> list[str]:
    return [name for name in re.findall(_PLACEHOLDER, template) if name]


def fill(template: str, values: dict[str, object]) -> str:
    """Substitute in one pass, so that braces inside a value stay text."""

    def replacement(match: re.Match[str]) -> str:
        return str(values.get(match[1], match[0])) if match[1] else match[0][0]

    return re.sub(_PLACEHOLDER, replacement, template)
