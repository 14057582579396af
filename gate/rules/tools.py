"""`tools`: any tool, MCP included, by its name and its input."""

from __future__ import annotations

import json
import re

from gate.rules.table import question, say
from gate.text import one_line
from gate.verdict import Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

    from gate.event import Call
    from gate.policy.schema import Policy, ToolRule
    from gate.rules.facts import CallFacts
    from gate.shell.analysis import Run


def names_tool(rule: ToolRule, call: Call) -> bool:
    from fnmatch import fnmatchcase

    return any(fnmatchcase(call.tool, pattern) for pattern in rule.match)


def _texts(value: object) -> list[str]:
    """Each string inside a value, so that JSON's escapes hide nothing from an expression."""
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return [text for item in items for text in _texts(item)]
    return [value if isinstance(value, str) else json.dumps(value)]


def unmatched_input(rule: ToolRule, call: Call) -> str | None:
    """The first of the rule's input fields that the call does not match."""
    for field, pattern in rule.input.items():
        texts = _texts(call.input[field]) if field in call.input else []
        if not any(re.search(pattern, text) for text in texts):
            return field
    return None


def on_call(policy: Policy, call: Call, facts: CallFacts) -> list[Finding]:
    rules = (rule for rule in policy.tools.values() if names_tool(rule, call))
    matching = (rule for rule in rules if unmatched_input(rule, call) is None)
    return [_finding(policy, rule, one_line(call.tool)) for rule in matching]


def _finding(policy: Policy, rule: ToolRule, tool: str) -> Finding:
    reason = say(policy, "tool", rule, rule.action, tool=tool)
    asked = question(policy, "tool", rule, tool=tool)
    return Finding("tools", rule.name, rule.action, reason, tool, question=asked)


def explain(
    policy: Policy, call: Call, runs: Sequence[Run], paths: Mapping[str, bool]
) -> Iterator[tuple[ToolRule, str]]:
    for rule in policy.tools.values():
        if names_tool(rule, call) and (field := unmatched_input(rule, call)):
            yield rule, f"its `{field}` does not match `{rule.input[field]}`"
