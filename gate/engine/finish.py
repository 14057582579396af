"""Turns an assessment into a block, or ends the turn and tells the user what they should know."""

from __future__ import annotations

from gate.engine import decide, honest_end, stop
from gate.engine.turn import BlockCount
from gate.record import Record
from gate.rules.coverage import review_rules
from gate.rules.table import say
from gate.text import listing, summaries
from gate.verdict import Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.engine.results import Assessment, Results, StopOptions
    from gate.engine.turn import Turn
    from gate.policy.schema import Policy
    from gate.verdict import Finding


_MOST_NAMED = 10
_MOST_TOLD = 50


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
        failures = self.found.having("deny")
        if not failures or not all(map(self._is_red_check, failures)):
            return ""
        return honest_end.why_it_may_end(self.turn, self.options, self.results)

    def _is_red_check(self, finding: Finding) -> bool:
        """A claim rule without `says` only asks for its check, as the agent has claimed nothing."""
        claim = self.policy.claims.get(finding.rule) if finding.section == "claims" else None
        return finding.section == "checks" or bool(claim and not (claim.says or claim.command))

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
        refused = [each for each in failures if each.action == "deny" and each.path]
        # What the user asked for comes first, or the agent would undo it before it read on.
        closing = [
            say(policy, "outdated") if self._may_update_tests(failures) else "",
            decide.how_to_allow(refused),
            f"{say(policy, 'keep')} {say(policy, 'undo')}".strip() if held else "",
            advice,
            say(policy, "way_out"),
            say(policy, "subagent") if options.event == "SubagentStop" else "",
        ]
        reason = turn.last_reason = decide.compose(findings, closing)
        if options.is_last:
            turn.outcome, turn.is_open = "blocked", True
            turn.failing = {finding.key: finding.summary for finding in failures}
            self._note_red_tests()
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
            ran_no_test = self.results.ran_no_test
            if found.having("tell", "hold") or self.results.untested or ran_no_test:
                from gate.engine.receipts import kept_notice, receipt

                kept = kept_notice(found.having("hold")) if self.policy.enforce else ""
                told = receipt(self.policy, found, self.results, self._new_doubts())
                notices += filter(None, [kept, told])
            if warnings := [e for e in found.having("warn") if e.gist not in turn.warned]:
                notices.append(decide.compose(warnings))
            notices += self._reminders(earlier) + news
            turn.is_open, turn.outcome, turn.failing = False, outcome, {}
            is_all_clear = notices == [told] and "\n" not in told and not ran_no_test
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
        red = honest_end.red_among(self.results)
        if not self.policy.enforce and (failures or held):
            reason = decide.compose(failures + held)
            # A policy's own reason may leave the output out.
            if unnamed := [test for each in red for test in each.failures if test not in reason]:
                reason += f"\nFailing: {listing(unnamed, 5)}"
            return "reported", [f"gate would have blocked this (enforce: false): {reason}"]
        if not failures:
            return "held" if held else "passed", []
        rules = "; ".join(list(dict.fromkeys(each.summary for each in failures))[:_MOST_NAMED])
        history = honest_end.history(red)
        if why := self._handed_back():
            notice = f"the turn ends red, as {why}: {rules}.{history}"
            if offers := honest_end.offers(red):
                notice += f" Type `gate: approve` to allow that in this conversation.{offers}"
            return "handed_back", [notice]
        loop = self.turn.loops.setdefault(self.options.loop, BlockCount())
        loop.gave_up = True
        notice = say(self.policy, "gave_up", blocks=loop.blocks, rules=rules)
        offers = honest_end.offers([each for each in red if each.failed_before])
        return "gave_up", [f"{notice}{history} {decide.how_to_accept(failures)}{offers}"]

    def _note_red_tests(self) -> None:
        """Keep what an approval of this verdict would cover. A green run ends an earlier one."""
        found: dict[str, dict[str, str]] = {}
        for each in self.results.checked:
            found.setdefault(f"checks.{each.name}", {}).update(each.failures)
            if each.passed and not (each.red or each.is_partial):
                self.turn.approved.pop(f"checks.{each.name}", None)
        self.turn.red_tests |= found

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
        self._note_red_tests()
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
            notices.append(f"another conversation has left this open: {summaries(elsewhere)}.")
        if left := from_before + earlier:
            notices.append(
                f"still unresolved from before: {summaries(left)}. See `gate status`, or type"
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
