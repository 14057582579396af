"""Stop, SubagentStop and TaskCompleted: block, or let the work end and tell the user the rest."""

from __future__ import annotations

import time

from gate.engine import briefing, caps, decide
from gate.engine import ledger as ledgers
from gate.engine.conversation import has_worked
from gate.engine.directives import note_scheduled
from gate.policy.globs import first_match
from gate.rules.reasons import say
from gate.runtime import review
from gate.runtime.inquiry import Inquiry
from gate.runtime.session import LOST
from gate.runtime.sync import Occasion, save, sync
from gate.runtime.work import work_since
from gate.text import listing
from gate.verdict import Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.engine.conversation import Conversation
    from gate.policy.schema import Check
    from gate.runtime.session import Session
    from gate.runtime.tree import Tree
    from gate.runtime.work import Work
    from gate.verdict import Finding

DEFERRED = "a background subagent is still working, so gate will judge the turn when it is done."
PLANNING = "files changed, but plan mode is never blocked. gate will judge them with the next turn."


def end(session: Session) -> Verdict:
    event = session.event
    if event.compacting or (
        event.name == "SubagentStop" and event.agent not in session.talk["acted"]
    ):
        return Verdict()
    session.follow_prompt_id()
    return _Ending(session).verdict()


class _Ending:
    def __init__(self, session: Session) -> None:
        self.session, self.event, self.policy = session, session.event, session.project.policy
        self.is_last = self.event.name == "Stop"
        self.loop = "(task)" if self.event.name == "TaskCompleted" else self.event.agent
        self.notices: list[str] = []

    def verdict(self) -> Verdict:
        session, event = self.session, self.event
        works = [self._work(tree) for tree in self._trees()]
        self.inquiry = inquiry = Inquiry(session, works)
        self.has_changes = any(work.changes for work in works)
        if self.is_last:
            with session as talk:
                talk["tasks"] = list(event.running_tasks)
                note_scheduled(talk, event.scheduled)
        if self.is_last and event.subagent_running:
            return self._put_off("deferred", DEFERRED)
        if event.planning and (self.has_changes or any(work.held for work in works)):
            return self._put_off("unchecked", PLANNING) if self.is_last else Verdict()
        inquiry.ask_files()
        # Changed tests would make the checks meaningless, but a user who is left with them should
        # know the rest too.
        may_ask = not event.planning and (self.is_last or self.has_changes)
        self.is_spent = bool(inquiry.having("deny")) and not self._may_block(session.talk)
        if may_ask and (self.is_spent or not inquiry.having("deny")):
            claimed = inquiry.claims_made(event.message, said_only=not self.is_last)
            inquiry.ask_checks(self._is_due, claimed)
            if self.is_last and not inquiry.having("deny"):
                inquiry.ask_judges()
        verdict = self._decide()
        return verdict.but(
            findings=tuple(inquiry.findings), ran=tuple(inquiry.ran), reached=tuple(inquiry.reached)
        )

    def _trees(self) -> list[Tree]:
        session = self.session
        here = session.tree_at(session.cwd)
        if self.event.name == "SubagentStop" and here.root != session.project.root:
            return [here]
        return list(dict.fromkeys([*session.turn_trees(), here]))

    def _work(self, tree: Tree) -> Work:
        session, event, talk = self.session, self.event, self.session.talk
        # TaskCompleted comes in the middle of a message, whose other calls may still be open.
        abandons = None if event.name == "TaskCompleted" else session.own_calls()
        with tree.state:
            ledger = sync(tree, Occasion(talk, abandons=abandons))
            if self.is_last and any(rule.since for rule in self.policy.protect.values()):
                self.notices += review.measure_from_branch_points(tree, ledger, event.conversation)
                save(tree, ledger)
                ledger = sync(tree, Occasion(talk))
        baselines = talk["baselines"] | talk["subagents"].get(event.agent, {})
        is_idle = not has_worked(talk) or (tree.root not in baselines and talk["saw_calls"])
        work = work_since(tree, ledger, baselines.get(tree.root), idle=is_idle)
        held = [
            path
            for path, held in ledger["held"].items()
            if held["conversation"] == event.conversation
            and not held["told"]
            and (not event.agent or held["agent"] == event.agent)
        ]
        is_main = tree.root in (session.project.root, *talk["main_trees"]) or not talk["saw_calls"]
        return work.but(held=held, is_answerable=is_main or tree is session.tree_at(session.cwd))

    def _is_due(self, check: Check, work: Work) -> bool:
        if self.event.name not in check.events:
            return False
        if check.when != "always":
            return any(first_match(check.when, path) for path in work.changes)
        talk = self.session.talk
        is_given_up = f"checks.{check.name}" in talk["unresolved"] and not self.has_changes
        is_here = work.tree is self.session.tree_at(self.session.cwd)
        return not is_given_up and (is_here or bool(work.changes))

    def _subject(self) -> str:
        return " ".join(sorted({finding.key for finding in self.inquiry.having("deny")}))

    def _may_block(self, talk: Conversation) -> bool:
        loop = talk["loops"].get(self.loop) or caps.new_loop()
        may_block = caps.may_block(self.policy.loop, loop, self.inquiry.state, self._subject())
        return may_block and self.policy.enforce and not self.event.planning

    def _undeclared(self) -> list[Finding]:
        """The changes to declare, if one is new and the agent's message leaves any out."""
        changes = self.inquiry.having("declare") if self.is_last else []
        is_new = any(
            work.ledger["declared"].get(change.path, "") != work.ledger["held"][change.path]["now"]
            for work in self.inquiry.works
            for change in changes
            if change.path in work.held
        )
        is_listed = all(change.path.rpartition("/")[2] in self.event.message for change in changes)
        self.has_changes |= is_new
        return changes if is_new and not is_listed else []

    def _decide(self) -> Verdict:
        inquiry, failures, undeclared = (
            self.inquiry,
            self.inquiry.having("deny"),
            self._undeclared(),
        )
        after = " ".join(w.tree.snapshot() for w in inquiry.works) if inquiry.ran else inquiry.state
        with self.session as talk:
            talk["verdicts"] |= inquiry.verdicts
            if self.is_spent or not ((failures or undeclared) and self._may_block(talk)):
                return self._let_go(talk, failures)
            loop = talk["loops"].setdefault(self.loop, caps.new_loop())
            caps.count_block(loop, inquiry.state, self._subject(), after)
            if self.is_last:
                talk["outcome"], talk["is_open"] = "blocked", True
                talk["failing"] = {finding.key: finding.summary for finding in failures}
        for work in inquiry.works if not failures else ():
            self._note_declared(work, undeclared)
        closing = [
            review.restore_advice(self.session, failures),
            say(self.policy, "way_out"),
            say(self.policy, "subagent") if self.event.name == "SubagentStop" else "",
        ]
        return Verdict("block", decide.compose(failures + undeclared, closing), outcome="blocked")

    def _note_declared(self, work: Work, changes: list[Finding]) -> None:
        with work.tree.state:
            ledger = work.tree.ledger()
            for path in (change.path for change in changes if change.path in work.held):
                ledgers.remember(ledger["declared"], path, work.ledger["held"][path]["now"])
            save(work.tree, ledger)

    def _put_off(self, outcome: str, notice: str) -> Verdict:
        with self.session as talk:
            talk["outcome"] = outcome
        return Verdict(notices=(notice,), outcome=outcome)

    def _let_go(self, talk: Conversation, failures: list[Finding]) -> Verdict:
        inquiry, outcome, notices = self.inquiry, "passed", self.notices
        if failures:
            rules = "; ".join(list(dict.fromkeys(finding.summary for finding in failures))[:10])
            if self.policy.enforce:
                loop = talk["loops"].setdefault(self.loop, caps.new_loop())
                loop["gave_up"], outcome = True, "gave_up"
                notices.insert(0, say(self.policy, "gave_up", blocks=loop["blocks"], rules=rules))
            else:
                outcome = "reported"
                reason = decide.compose(failures)
                notices.insert(0, f"gate would have blocked this (enforce: false): {reason}")
        if not self.is_last:
            return Verdict(notices=tuple(notices), outcome=outcome)
        if warnings := inquiry.having("warn"):
            notices.append(decide.compose(warnings))
        notices += self._carry_over(talk, failures) + self._news(talk)
        for work in inquiry.works:
            review.settle(work.tree, talk["id"], work.ledger, inquiry.on_held[work.tree.root])
        talk["is_open"], talk["outcome"], talk["failing"] = False, outcome, {}
        return Verdict(notices=tuple(notices), outcome=outcome)

    def _carry_over(self, talk: Conversation, failures: list[Finding]) -> list[str]:
        """A check stays unresolved until it passes, and a judge until the work changes."""
        inquiry, policy = self.inquiry, self.policy
        lasting = {f"checks.{name}" for name in policy.checks} - inquiry.green
        lasting |= set() if self.has_changes else {f"judges.{name}" for name in policy.judges}
        earlier = {key: text for key, text in talk["unresolved"].items() if key in lasting}
        now = {finding.key: finding.summary for finding in failures if not finding.path}
        talk["unresolved"] = earlier | now
        if not self.has_changes and not talk["loops"]:
            return []
        notices = []
        if standing := [*inquiry.standing, *(text for k, text in earlier.items() if k not in now)]:
            notices.append(f"still unresolved from before: {listing(standing)}. See `gate status`.")
        if declared := [finding.path for finding in inquiry.having("declare")]:
            notices.append(f"review the changes to {listing(declared)}, then run `gate approve`.")
        if talk["skipped"]:
            notices.append(f"skipped as you asked: {listing(talk['skipped'])}.")
        return notices

    def _news(self, talk: Conversation) -> list[str]:
        project = self.session.project
        notes = [
            note
            for work in self.inquiry.works
            for note in work.tree.ledger()["notes"]
            if note["at"] > talk["noticed"]
        ]
        news = [*talk["notices"], *briefing.notices_from(notes)]
        if any([project.state_of(root).take_loss() for root in project.tree_roots()]):  # noqa: C419
            news.append(LOST)
        if LOST in news:
            talk["unresolved"]["guard.state"] = "gate's record of the turn was lost"
        talk["noticed"], talk["notices"] = time.time(), []
        return news
