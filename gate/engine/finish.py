"""Turns an assessment into a block, or ends the turn and tells the user what they should know.

There are also a few honest ways to end a turn with a red check, and those need no further block.
"""

from __future__ import annotations

import re

from gate.engine import decide, stop
from gate.engine.turn import BlockCount
from gate.record import Record
from gate.rules.coverage import review_rules
from gate.rules.table import say
from gate.text import listing
from gate.verdict import Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.engine.results import Assessment, Results, StopOptions
    from gate.engine.turn import Turn
    from gate.policy.schema import Policy
    from gate.verdict import Finding


_MOST_NAMED = 10
_MOST_TOLD = 50
_STUCK = (
    r"\b(?:stuck|blocked (?:on|by)|give up|giving up|no way to|impossible|contradict\w*)\b"
    r"|\b(?:can ?not|can't|could ?not|couldn't|unable to|not able to|wasn't able to) (?!wait)\w"
    r"|\b(?:don't|do not) (?:know|see) (?:how|why|what|which)\b"
    r"|\bneeds? (?:you|your|more information|a decision|credentials|access)\b"
    r"|\btests?\b[^.\n]{0,80}\b(?:is|are|looks?|seems?|appears?)(?: to be)? (?:wrong|incorrect)\b"
)
_SUCCESS = (
    r"(?:^|[.!\n] *)\W*(?:all )?(?:done|fixed|completed?|finished)\b[.!:,]"
    r"|\b(?:everything|it) (?:now )?works\b"
    r"|\b(?:task|work|fix|feature|implementation|changes?|refactor\w*) (?:is|are) (?:now )?"
    r"(?:done|complete|finished|working|ready)"
    r"|\b(?:now|all|and) work(?:s|ing)? (?:correctly|as expected)\b"
)


class Ending(Record):
    """One attempt to finish. Its methods change `turn`, so the caller holds the turn's lock."""

    policy: Policy
    turn: Turn
    options: StopOptions
    results: Results
    found: Assessment

    def _owed_declarations(self) -> list[Finding]:
        """List all the changes to declare, if one is new and the message leaves any out."""
        changes, message = self.found.having("declare"), self.options.message
        is_listed = all(change.path.rpartition("/")[2] in message for change in changes)
        return changes if self.options.is_last and self._has_undeclared() and not is_listed else []

    def _has_undeclared(self) -> bool:
        return any(tree.undeclared for tree in self.results.trees)

    def _handed_back(self) -> str:
        if not (failures := self.found.having("deny")):
            return ""

        return _honest_ending(self.turn, self.options, self.results, failures)

    def blocks_over(self) -> list[Finding]:
        """List what the agent is sent back over. The list is empty if the work may end."""
        failures = [] if self._handed_back() else stop.objections(self.found, self.turn)
        may_block = stop.may_block(self.policy, self.turn, self.options, self.results, failures)
        if not may_block or self.found.is_spent:
            return []
        owed = stop.owed_tests(self.policy, self.turn, self.options, self.results, self.found)
        return failures + self._owed_declarations() + owed

    def _may_update_tests(self, failures: list[Finding]) -> bool:
        """Under `review`, a failing test may simply have to follow the behaviour asked for."""
        turn = self.turn
        has_red_tests = any(run.tests for run in turn.failed_runs if run.at >= turn.began)
        is_red = has_red_tests and any(each.section == "checks" for each in failures)
        return is_red and bool(review_rules(self.policy))

    def block(self, findings: list[Finding], advice: str, state_after: str) -> Verdict:
        """`advice` says how to restore files. `state_after` is the files once the checks ran."""
        policy, turn, options = self.policy, self.turn, self.options
        failures = [each for each in findings if each.action != "declare"]
        held = [each for each in failures if each.action == "hold"]
        loop = turn.loops.setdefault(options.loop, BlockCount())
        _count_block(loop, self.results.state, stop.subject_of(failures), state_after)
        once = (each for each in failures if each.action in ("hold", "tell"))
        turn.challenged += map(stop.challenge_key, once)
        closing = [
            advice,
            say(policy, "outdated") if self._may_update_tests(failures) else "",
            say(policy, "keep") if held else "",
            say(policy, "way_out"),
            say(policy, "subagent") if options.event == "SubagentStop" else "",
        ]
        reason = turn.last_reason = decide.compose(findings, closing)
        if options.is_last:
            turn.outcome, turn.is_open = "blocked", True
            turn.failing = {finding.key: finding.summary for finding in failures}
        return Verdict("block", reason, outcome="blocked")

    def finish(self, news: list[str]) -> Verdict:
        """`news` is what else the user has not yet heard."""
        turn, found = self.turn, self.found
        outcome, notices = self._outcome()
        earlier, is_all_clear = self._carry_over(), False
        if self.options.is_last:
            is_red = any(key.startswith("checks.") for key in turn.unresolved)
            begun = turn.baselines if outcome == "handed_back" else {}
            turn.handed_back = begun | turn.handed_back if is_red else {}
            told = ""
            if found.having("tell", "hold") or self.results.untested:
                from gate.engine.receipts import kept_notice, receipt

                kept = kept_notice(found.having("hold")) if self.policy.enforce else ""
                told = receipt(self.policy, found, self.results, self._new_doubts())
                notices += filter(None, [kept, told])
            if warnings := found.having("warn"):
                notices.append(decide.compose(warnings))
            notices += self._reminders(earlier) + news
            turn.is_open, turn.outcome, turn.failing = False, outcome, {}
            is_all_clear = notices == [told] and "\n" not in told
        return Verdict(notices=tuple(notices), is_all_clear=is_all_clear, outcome=outcome)

    def _new_doubts(self) -> list[str]:
        """What gate cannot know is said once in a conversation."""
        turn, reports = self.turn, self.results.untested or ()
        doubts = dict.fromkeys(text for each in reports for text in each.doubts)
        new = [text for text in doubts if text not in turn.told]
        lacking = [gap.key for gap in self.results.gaps if gap.kind == "left-out"]
        turn.told = [*turn.told, *new, *lacking][-_MOST_TOLD:]
        return new

    def _outcome(self) -> tuple[str, list[str]]:
        failures, held = self.found.having("deny"), self.found.having("hold")
        if not self.policy.enforce and (failures or held):
            reason = decide.compose(failures + held)
            return "reported", [f"gate would have blocked this (enforce: false): {reason}"]
        if not failures:
            return "held" if held else "passed", []
        rules = "; ".join(list(dict.fromkeys(each.summary for each in failures))[:_MOST_NAMED])
        if why := self._handed_back():
            return "handed_back", [f"the turn ends red, as {why}: {rules}."]
        loop = self.turn.loops.setdefault(self.options.loop, BlockCount())
        loop.gave_up = True
        notice = say(self.policy, "gave_up", blocks=loop.blocks, rules=rules)
        return "gave_up", [f"{notice} {decide.how_to_accept(failures)}"]

    def _carry_over(self) -> list[str]:
        """A check stays unresolved until it passes, and other rules until the work changes.

        Returns what is left from before. What is wrong with a file is kept by the ledger instead.
        """
        policy, turn, found = self.policy, self.turn, self.found
        lasting = {f"checks.{name}" for name in policy.checks} - set(found.green)
        if not self.results.has_changes:
            lasting |= {f"judges.{name}" for name in policy.judges}
            lasting |= {f"shortcuts.{name}" for name in policy.shortcuts}
        now = {each.key: each.summary for each in found.having("deny", "hold") if not each.path}
        earlier = {key: text for key, text in turn.unresolved.items() if key in lasting - set(now)}
        turn.unresolved = earlier | now
        judged = {f"checks.{each.name}": each for each in self.results.checked}
        turn.excused = {key: text for key, text in turn.excused.items() if key not in judged}
        for key, checked in judged.items():
            if checked.blame == "others" and checked.finding:
                turn.excused[key] = checked.finding.summary
        return list(earlier.values())

    def _reminders(self, earlier: list[str]) -> list[str]:
        """Return none if the turn changed nothing, as when the user only asked a question."""
        turn, trees = self.turn, self.results.trees
        if not (self.results.has_changes or turn.loops or self._has_undeclared()):
            return []
        notices = [notice for tree in trees for notice in tree.notices]
        from_before = [
            stop.as_block(finding, tree.name).summary
            for tree in trees
            for finding in tree.from_before
            if finding.objects
        ]
        if elsewhere := self.results.elsewhere:
            notices.append(f"another conversation has left this open: {listing(elsewhere)}.")
        if left := from_before + earlier:
            notices.append(
                f"still unresolved from before: {listing(left)}. See `gate status`, or type"
                " `gate: approve` to accept it."
            )
        if declared := [finding.path for finding in self.found.having("declare")]:
            notices.append(f"review the changes to {listing(declared)}, then run `gate approve`.")
        if turn.skipped:
            notices.append(f"skipped as you asked: {listing(turn.skipped)}.")
        return notices


def _count_block(loop: BlockCount, state: str, subject: str, after: str) -> None:
    """`after` is the state once the checks have run: what they write is no progress."""
    if loop.state != state:
        loop.repeats = {}
    loop.state = after
    loop.repeats[subject] = loop.repeats.get(subject, 0) + 1
    loop.blocks += 1
    loop.since_call += 1


def _asks_or_is_stuck(message: str) -> bool:
    ending = message[-2000:].lower().replace("\u2019", "'")
    # An offer of more work is no request for help.
    ending = re.sub(r"\banything else\b[^?\n]{0,80}\?", "", ending)
    is_asking = re.search(r"\?(?:[\s*_)\"']|$)", ending) or re.search(_STUCK, ending)
    return bool(is_asking) and not re.search(_SUCCESS, ending)


def _honest_ending(
    turn: Turn, options: StopOptions, results: Results, failures: list[Finding]
) -> str:
    """Say why the turn may end red, as a clause for the user. Return "" if it may not."""
    if not options.is_last or any(finding.section != "checks" for finding in failures):
        return ""
    red = [each for each in results.checked if each.finding and each.finding.action == "deny"]
    loop = turn.loops.get(options.loop)
    has_stood_still = bool(loop and turn.failing) and loop and loop.state == results.state
    if red and all(each.only_new_tests_fail for each in red):
        why = "only its new tests fail, and no code has changed yet"
    elif results.is_untouched_since_prompt:
        why = "you interrupted the work, and nothing has changed since"
    elif has_stood_still and red and all(each.blame == "unclear" for each in red):
        why = "the agent left a failure that may come from someone else's change"
    elif has_stood_still and _asks_or_is_stuck(options.message):
        why = "the agent needs your help"
    else:
        return ""
    from gate.rules.tests_pass import claim_in

    return "" if claim_in(options.message) else why
