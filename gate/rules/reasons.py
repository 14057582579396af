"""Words a finding: the rule's own reason, else the policy's override, else gate's."""

from __future__ import annotations

from gate.wording import REASONS, fill

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.policy.schema import Policy, Rule


def say(policy: Policy, name: str, rule: Rule | None = None, /, **values: object) -> str:
    template = (rule and rule.reason) or policy.reasons.get(name, REASONS[name][1])
    return fill(template, {"rule": rule.name, **values} if rule else values).strip()
