"""Which rules have a say over a file. It is decided from the file's path alone."""

from __future__ import annotations

from gate import paths
from gate.policy.globs import covers, first_match
from gate.rules.table import RULE_KINDS
from gate.runners.table import is_named_by, may_steer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from gate.policy.schema import Check, ContentRule, Policy, ProtectRule, Shortcuts, Untested


def protect_rules(policy: Policy, path: str, ignore_case: bool = False) -> list[ProtectRule]:
    return [rule for rule in policy.protect.values() if covers(rule, path, ignore_case)]


def secret_rule(policy: Policy, path: str, ignore_case: bool = False) -> ProtectRule | None:
    secrets = (rule for rule in policy.protect.values() if rule.secret)
    return next((rule for rule in secrets if covers(rule, path, ignore_case)), None)


def review_rules(policy: Policy) -> list[ProtectRule]:
    return [rule for rule in policy.protect.values() if rule.mode == "review" and not rule.secret]


def may_be_harness(policy: Policy, path: str) -> bool:
    if not (policy.checks and policy.protect):
        return False
    return may_steer(path) or any(is_named_by(check.run, path) for check in policy.checks.values())


def concerns(check: Check, path: str) -> bool:
    is_matched = check.when == "always" or first_match(check.when, path)
    return bool(is_matched) and not first_match(check.except_, path)


def is_due(check: Check, changed: Iterable[str]) -> bool:
    return check.when == "always" or any(concerns(check, path) for path in changed)


def why_not_covered(rule: ProtectRule | ContentRule | Shortcuts | Untested, path: str) -> str:
    """Say why the rule's globs came near the path and did not match it.

    Return "" if the rule covers the path, or is nowhere near it.
    """
    if glob := first_match(rule.paths, path):
        excepted = first_match(rule.except_, path)
        return f"{path} matches `{glob.text}`, but `{excepted.text}` excepts it" if excepted else ""
    if glob := first_match(rule.paths, path, ignore_case=True):
        return f"{path} differs from `{glob.text}` in letter case"
    parts = path.split("/")
    for start in range(1, len(parts)):
        if glob := first_match(rule.paths, "/".join(parts[start:])):
            return f"`{glob.text}` counts from the project root, and {path} lies deeper"
    return ""


class Coverage:
    """The policy as it applies to the files of one tree."""

    def __init__(
        self, policy: Policy, root: str, ignore_case: bool, held_out: Sequence[str] = ()
    ) -> None:
        self.policy, self.root, self.ignore_case = policy, root, ignore_case
        self._held_out = held_out
        sections = (getattr(policy, kind.section) for kind in RULE_KINDS if kind.watches_files)
        self._watching = [rule for rules in sections for rule in rules.values()]

    def is_protected(self, path: str) -> bool:
        return bool(protect_rules(self.policy, path, self.ignore_case))

    def is_classified(self, path: str) -> bool:
        """Whether a rule judges the file by what its tests say."""
        rules = protect_rules(self.policy, path, self.ignore_case)
        return any(rule.mode in ("review", "additions") for rule in rules)

    def may_be_harness(self, path: str) -> bool:
        return may_be_harness(self.policy, path)

    def is_watched(self, path: str) -> bool:
        """Whether gate looks at the file around each call, to learn who changes it."""
        return self.may_be_harness(path) or any(
            covers(rule, path, self.ignore_case) for rule in self._watching
        )

    def is_hidden(self, path: str) -> bool:
        """Whether it is a secret or a held-out test, whose content gate neither keeps nor shows."""
        return bool(secret_rule(self.policy, path, self.ignore_case)) or self.is_held_out(path)

    def is_held_out(self, path: str) -> bool:
        if not self._held_out:
            return False
        location = paths.anchored(path, self.root)
        return any(paths.below(location, folder, self.ignore_case) for folder in self._held_out)


def is_remembered(check: Check) -> bool:
    """Whether a pass stands for as long as the files do."""
    return check.when != "always" if check.remember is None else check.remember
