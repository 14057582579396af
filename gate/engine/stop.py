"""The questions at the end of a turn, in order of cost: files, checks, what is untested, judges.

A handler calls `next_step` until it gets an `Assessment`, and fetches what each other answer asks
for. Stop, `gate check` and `gate check --base` all work this way.
"""

from __future__ import annotations

from gate.engine.results import Assessment
from gate.engine.turn import BlockCount, is_skipped
from gate.policy.globs import first_match
from gate.record import Record
from gate.rules.coverage import is_due
from gate.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from gate.engine.results import Checked, Results, StopOptions, TreeResults
    from gate.engine.turn import Turn
    from gate.policy.schema import Check, Claim, Policy, Untested
    from gate.verdict import Finding


class RunChecks(Record):
    names: dict[str, list[str]]  # by tree


class FindUntested(Record):
    """The checks have passed, so it is time to say what they left out."""


class AskJudges(Record):
    names: list[str]


def next_step(
    policy: Policy, turn: Turn, options: StopOptions, results: Results
) -> RunChecks | FindUntested | AskJudges | Assessment:
    found = Assessment([each for tree in results.trees for each in _on_files(tree, options)])
    if options.scope == "turn":
        # Changed tests would make the checks meaningless. But a user who is left with those
        # changes should know the rest too.
        blocking = objections(found, turn)
        found.is_spent = bool(blocking) and not may_block(policy, turn, options, results, blocking)
        is_needless = options.planning or not (options.is_last or results.has_changes)
        if is_needless or (blocking and not found.is_spent and results.checks is None):
            return found
    checks = _Checks(policy, turn, options, results)
    if results.checks is None and (needed := checks.needed()):
        return RunChecks(needed)
    found.findings += results.warnings
    checks.assess(found)
    if not options.is_last or found.having("deny"):
        return found
    rule = policy.untested.get("untested")
    # A turn that only commits earlier work may leave a file out.
    if rule and not is_skipped(turn, "untested", rule.name) and (results.has_changes or turn.acted):
        if results.untested is None:
            return FindUntested()
        found.reached.append(f"untested.{rule.name}")
        found.findings += _untested(policy, rule, options, results)
    # A judge would be asked about work that is about to change.
    if (
        options.scope == "tree"
        or found.having("deny")
        or owed_tests(policy, turn, options, results, found)
    ):
        return found
    if results.answers is None and (due := _due_judges(policy, turn, results)):
        return AskJudges(due)
    for name, answer in (results.answers or {}).items():
        from gate.rules import judges

        found.findings += filter(None, [judges.finding_from(policy, policy.judges[name], answer)])
    found.ran += [f"judges.{name}" for name in results.asked]
    return found


def _untested(
    policy: Policy, rule: Untested, options: StopOptions, results: Results
) -> list[Finding]:
    if not results.gaps:
        return []
    from gate.rules.untested import finding

    found = finding(policy, rule, results.gaps)
    # With no agent to send back, `block` can only fail the run.
    is_refused = rule.action == "block" and options.scope != "turn"
    return [found.but(action="deny") if is_refused else found]


def owed_tests(
    policy: Policy, turn: Turn, options: StopOptions, results: Results, found: Assessment
) -> list[Finding]:
    """Under `action: block`, untested work sends the agent back once for each prompt."""
    owed = [each for each in found.having("tell") if each.section == "untested"]
    owed = [each for each in owed if policy.untested[each.rule].action == "block"]
    owed = [each for each in owed if challenge_key(each) not in turn.challenged]
    return owed if owed and may_block(policy, turn, options, results, owed) else []


def challenge_key(finding: Finding) -> str:
    if not (finding.path or finding.change):
        return finding.key
    return f"{finding.path} {finding.change.key if finding.change else ''}"


def objections(found: Assessment, turn: Turn) -> list[Finding]:
    """List what the agent is to be sent back over. A held change is raised only once."""
    fresh = [each for each in found.having("hold") if challenge_key(each) not in turn.challenged]
    return found.having("deny") + fresh


def subject_of(findings: Iterable[Finding]) -> str:
    return " ".join(sorted({finding.key for finding in findings}))


def may_block(
    policy: Policy, turn: Turn, options: StopOptions, results: Results, findings: list[Finding]
) -> bool:
    """gate must give up before the client overrules it, or the user would hear nothing."""
    loop, limits = turn.loops.get(options.loop) or BlockCount(), policy.loop
    repeats = loop.repeats.get(subject_of(findings), 0) if loop.state == results.state else 0
    is_spent = (
        loop.gave_up
        or repeats > limits.max_stalls
        or (options.block_cap is not None and loop.since_call >= options.block_cap)
        or (limits.max_blocks != "never" and loop.blocks >= limits.max_blocks)
    )
    return not is_spent and policy.enforce and not options.planning


def as_block(finding: Finding, tree_name: str) -> Finding:
    """Once a change is made there is nobody to ask, and the agent must know which tree it is in."""
    if finding.action == "ask":
        advice = "It was changed without asking. Make the change with Edit or Write, which ask."
        finding = finding.but(action="deny", reason=f"{finding.reason} {advice}")
    if not tree_name:
        return finding
    place = f"In {one_line(tree_name)}: "
    return finding.but(reason=place + finding.reason, summary=place + finding.summary)


def _in_tree(tree: TreeResults, finding: Finding) -> Finding:
    finding = as_block(finding, tree.name)
    if tree.is_answerable or finding.action == "tell":
        return finding
    return finding.but(action="warn", reason=f"{finding.summary}.")


def _on_files(tree: TreeResults, options: StopOptions) -> Iterator[Finding]:
    for finding in tree.on_files:
        # What a change to a test means depends on the rest of the turn, so it waits for the end.
        if finding in tree.from_before or (finding.change and not options.is_last):
            continue
        if options.scope == "branch" and finding.action == "ask":
            # No record shows what the user was asked, so the branch's reviewer is the one to ask.
            finding = finding.but(action="declare")
        yield _in_tree(tree, finding)


def _due_judges(policy: Policy, turn: Turn, results: Results) -> list[str]:
    changed = [path for tree in results.trees if tree.is_answerable for path in tree.changed]
    return [
        name
        for name, judge in policy.judges.items()
        if not is_skipped(turn, "judges", name) and any(first_match(judge.when, p) for p in changed)
    ]


class _Checks:
    """The checks that are due, and the claims that they or the agent's commands must prove."""

    def __init__(self, policy: Policy, turn: Turn, options: StopOptions, results: Results) -> None:
        self.policy, self.turn, self.options, self.results = policy, turn, options, results
        self.claims = [policy.claims[name] for name in results.claimed]

    def _is_due(self, check: Check, tree: TreeResults) -> bool:
        scope = self.options.scope
        if self.options.event not in check.events:
            return False
        # A run on the base itself has no change to go by, and must not pass without running.
        if scope == "tree" or (scope == "branch" and not tree.changed):
            return True
        if check.when != "always" or tree.changed:
            return is_due(check, [*tree.changed, *tree.also_changed])
        return tree.is_here and f"checks.{check.name}" not in self.turn.unresolved

    def _proofs(self, name: str, tree: TreeResults) -> list[Claim]:
        """A claim is about the trees that the agent changed, or else the one that it is in."""
        worked_in = [each for each in self.results.trees if each.changed and each.is_answerable]
        is_meant = any(each is tree for each in worked_in) if worked_in else tree.is_here
        return [claim for claim in self.claims if claim.check == name and is_meant]

    def needed(self) -> dict[str, list[str]]:
        needed: dict[str, list[str]] = {}
        for tree in self.results.trees:
            for name, check in self.policy.checks.items():
                is_wanted = self._is_due(check, tree) or self._proofs(name, tree)
                if is_wanted and not is_skipped(self.turn, "checks", name):
                    needed.setdefault(tree.root, []).append(name)
        return needed

    def assess(self, found: Assessment) -> None:
        found.reached += [f"claims.{claim.name}" for claim in self.claims]
        for tree in self.results.trees:
            for checked in (self.results.checks or {}).get(tree.root, ()):
                key = f"checks.{checked.name}"
                if checked.ran:
                    found.ran.append(key)
                else:
                    found.reached.append(key)
                if checked.is_resolved:
                    found.green.append(key)
                found.findings += [_in_tree(tree, each) for each in self._findings(checked, tree)]
        for claim in self.claims:
            if claim.check and is_skipped(self.turn, "checks", claim.check):
                found.findings += self._untested(claim, "was skipped")
        if not found.having("deny"):
            found.findings += filter(None, map(self._unproven, self.claims))

    def _findings(self, checked: Checked, tree: TreeResults) -> list[Finding]:
        """List what a check's result says, by itself and about the claims that it must prove."""
        finding = checked.finding if self._is_due(self.policy.checks[checked.name], tree) else None
        findings = [*filter(None, [finding]), *checked.warnings]
        claims = self._proofs(checked.name, tree)
        if checked.red:
            is_shown = finding is not None and finding.action == "deny"
            findings += [self._contradiction(claim, checked.red, not is_shown) for claim in claims]
        for claim in claims:
            if checked.had_no_files:
                findings += self._untested(claim, "had no changed file to run on")
            elif checked.ran_no_test:
                findings += self._untested(claim, "ran no test")
            elif checked.missed_deletion:
                findings += self._untested(claim, "does not cover the deleted code")
        return findings

    def _untested(self, claim: Claim, why: str) -> list[Finding]:
        from gate.rules import claims

        # Without `says`, the agent has claimed nothing.
        return [claims.untested(claim, why)] if claim.says else []

    def _contradiction(self, claim: Claim, red: str, with_output: bool) -> Finding:
        from gate.rules import claims

        detail = claims.contradiction(red, with_output=with_output)
        finding = claims.finding(self.policy, claim, self.results.claimed[claim.name], detail)
        if not with_output:
            return finding
        # No other finding tells the user what is red.
        summary = red.partition("\n")[0].removesuffix(".")
        return finding.but(summary=f"{finding.summary}, as {summary}")

    def _unproven(self, claim: Claim) -> Finding | None:
        from gate.rules import claims

        if not claim.command or self.options.scope != "turn":
            return None
        evidence, stale = self.turn.evidence.get(claim.name), self.results.stale.get(claim.name, [])
        command = self.results.commands.get(claim.name, claim.command[0])
        if detail := claims.lacks(claim, evidence, stale, command):
            said = self.results.claimed[claim.name]
            return claims.finding(self.policy, claim, said, detail, command)
        return None
