"""`claims`: the agent's final message against what gate saw it run."""

from __future__ import annotations

import re

from gate.policy.globs import first_match
from gate.rules.table import say
from gate.text import listing, one_line
from gate.verdict import Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.event import Call
    from gate.policy.schema import Claim, Policy
    from gate.shell.analysis import Analysis, Run
    from gate.verdict import Evidence, Result


BUILT_IN = "tests-pass"
_WHY_NOT = {
    "failed": "its last run failed",
    "hidden": "the exit status of its last run was hidden, by a pipe or by what followed it",
    "running": "its last run went to the background, and gate has not seen it pass",
    "followed": "the command line that last ran it went on to change files",
}


def made(rule: Claim, message: str, changed: list[str]) -> str | None:
    """Why the rule applies to this turn, as the start of a sentence. None if it does not."""
    touched = [path for path in changed if first_match(rule.when, path)]
    if rule.when and not touched:
        return None
    if not rule.says:
        return f"You changed {listing(touched, 3)}"
    if rule.says == BUILT_IN:
        from gate.rules.tests_pass import claim_in

        said = claim_in(message)
    else:
        found = re.search(rule.says, message)
        said = found[0] if found else None
    return None if said is None else f'You said "{one_line(said)}"'


def last_run_of(rule: Claim, analysis: Analysis) -> Run | None:
    from gate.rules.commands import invokes

    # These print or list, and exit 0, without doing the work.
    idle = {"--help", "--version", "--collect-only", "--co", "--dry-run", "--listTests", "--no-run"}
    for run in reversed(analysis.runs):
        for spec in rule.command:
            added = set(run.args) - set(spec.split())
            if invokes(spec, run) and idle.isdisjoint(added):
                return run
    return None


def result_of(run: Run, call: Call, has_exit_code: bool) -> Result:
    from gate.runners.results.output import summary_verdict

    if run.writes_follow:
        return "followed"
    if call.task:
        return "running"
    shows_status = run.decides_status and has_exit_code
    if shows_status:
        return "passed" if call.succeeded else "failed"
    shown = summary_verdict(call.output)
    if shown is None:
        return "hidden"
    return "passed" if shown else "failed"


def lacks(rule: Claim, evidence: Evidence | None, changed_since: list[str], command: str) -> str:
    """What keeps the evidence from backing the claim, and the command to run. "" if nothing."""
    stale = [path for path in changed_since if not rule.when or first_match(rule.when, path)]
    if evidence is None:
        why = "you have not run it"
    elif evidence.result != "passed":
        why = _WHY_NOT[evidence.result]
    elif stale:
        why = f"{listing(stale, 3)} changed after its last run"
    else:
        return ""
    return (
        f"that needs a successful `{command}` after your last change, and {why}. Run"
        f" `{command}` by itself now, and report what it shows."
    )


def contradiction(account: str, *, with_output: bool) -> str:
    """`account` is a red run's figures, and then its output."""
    shown = account if with_output else account.partition("\n")[0]
    return f"{shown}\nMake it true, or say what is really so."


def untested(rule: Claim, why: str) -> Finding:
    said = "that the tests pass" if rule.says == BUILT_IN else f"(rule {rule.name})"
    text = f"the agent's claim {said} is not proved, as check {rule.check} {why}."
    return Finding("claims", rule.name, "warn", text, text)


def finding(policy: Policy, rule: Claim, claim: str, detail: str, command: str = "") -> Finding:
    """`command` is the rule's own, as the agent can type it."""
    command = command or (rule.command[0] if rule.command else rule.check or "")
    reason = say(policy, "claim", rule, claim=claim, command=command, detail=detail)
    return Finding("claims", rule.name, "deny", reason, f"claim {rule.name} is not backed by a run")
