"""The kinds of rule. Each has a section in the policy, and a module that is imported on first use.

A module has one function for each of its stages:

- `on_call(policy, call, facts)` judges a tool call before it runs.
- `on_files(policy, facts)` judges all the changed files at once, at the end of a turn.
- `explain(policy, call, runs, paths)` says why each rule that came near a call did not match.

The engine runs the rules of the stage "stop" in a fixed order, since each needs the one before.
"""

from __future__ import annotations

from gate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal

    from gate.policy.schema import Policy, Rule

    Stage = Literal["call", "files", "stop", "explain"]


class RuleKind(Record):
    section: str
    module: str
    stages: tuple[Stage, ...]
    watches_files: bool = False  # gate must know who changed each file that its `paths` match
    has_patterns: bool = False  # it runs the user's regular expressions, which need a time limit
    needs_shell: bool = False  # it is not even imported for a call that runs no command

    def load(self) -> Any:
        return __import__(f"gate.rules.{self.module}", fromlist=["_"])


RULE_KINDS = (
    RuleKind("protect", "protect", ("files", "explain"), watches_files=True),
    RuleKind("shortcuts", "shortcuts", ("files", "explain")),
    RuleKind("content", "content", ("files", "explain"), watches_files=True, has_patterns=True),
    RuleKind("commands", "commands", ("call", "explain"), needs_shell=True),
    RuleKind("tools", "tools", ("call", "explain"), has_patterns=True),
    RuleKind("checks", "checks", ("stop",)),
    RuleKind("untested", "untested", ("stop", "explain")),
    RuleKind("claims", "claims", ("stop",), has_patterns=True),
    RuleKind("judges", "judges", ("stop",)),
    RuleKind("context", "", ()),
)


def kinds_at(stage: Stage, policy: Policy) -> list[RuleKind]:
    """List the kinds that act at this stage, and of which the policy has a rule."""
    return [kind for kind in RULE_KINDS if stage in kind.stages and getattr(policy, kind.section)]


def say(
    policy: Policy, name: str, rule: Rule | None = None, case: str = "", /, **values: object
) -> str:
    """Word a finding of any kind: the rule's own reason, else the policy's, else gate's."""
    # Every hook call loads this module, and few have anything to say.
    from gate.wording import REASONS, VARIANTS

    _, usual = REASONS[name]
    template = _own_wording(policy, name, rule)
    return _filled(
        VARIANTS.get((name, case), usual) if template is None else template, rule, values
    )


def question(policy: Policy, name: str, rule: Rule | None = None, /, **values: object) -> str:
    """Tell the user what a call would do. What the policy has to say about that comes after."""
    from gate.wording import QUESTIONS

    templates = (QUESTIONS.get(name), _own_wording(policy, name, rule))
    return " ".join(_filled(each, rule, values) for each in templates if each)


def _own_wording(policy: Policy, name: str, rule: Rule | None) -> str | None:
    return (rule and rule.reason) or policy.reasons.get(name)


def _filled(template: str, rule: Rule | None, values: dict[str, object]) -> str:
    from gate.wording import fill

    return fill(template, {"rule": rule.name, **values} if rule else values).strip()
