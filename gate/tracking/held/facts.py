"""Fetches the facts that the rules ask for about changed files, and has one file judged."""

from __future__ import annotations

from gate.changes import FileChange, Harness
from gate.clients import table
from gate.paths import anchored, below, is_absolute, normal
from gate.rules import guard, protect
from gate.rules.coverage import may_be_harness, protect_rules
from gate.rules.facts import Change
from gate.rules.protect import is_template
from gate.tracking.settings_files import runs_gate
from gate.tracking.tree import UNAVAILABLE
from gate.workspace.store import LINK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.changes import Level, TestChange
    from gate.engine.ledger import Digest, Ledger
    from gate.engine.turn import Turn
    from gate.policy.schema import Check, ProtectRule
    from gate.rules.review import Review
    from gate.runners.scripts.route import Route
    from gate.tracking.tree import Tree
    from gate.tracking.turns.turn_files import TurnFiles
    from gate.verdict import Finding


class Facts:
    """`gate.rules.facts.FileFacts` says what the rules may ask.

    With a `turn`, a change can be explained by the rest of that turn's work. `message` is the
    agent's final message.
    """

    def __init__(
        self,
        tree: Tree,
        ledger: Ledger,
        conversation: str = "",
        turn: Turn | None = None,
        message: str = "",
    ) -> None:
        self.tree, self.ledger, self.policy = tree, ledger, tree.project.policy
        self.turn, self.message = turn, message
        self.ignore_case = tree.project.ignore_case
        self.trusted = {path: held.trusted for path, held in ledger.held.items()}
        self.own = ledger.own.get(conversation, {})
        self.proposed: dict[str, bytes | None] = {}  # This holds what a call is about to write.
        self._paths: list[str] | None = None
        self._watched: list[str] | None = None
        self._harnesses: list[tuple[Check, str, ProtectRule]] | None = None
        self._turn_files: TurnFiles | None = None
        self._classified: dict[tuple[str, bool], list[TestChange]] = {}
        self._review: Review | None = None

    def paths(self) -> list[str]:
        if self._paths is None:
            self._paths = self.tree.scan_all().paths()
        return self._paths

    def read(self, path: str) -> bytes | None:
        if path not in self.trusted:
            return self.tree.on_disk(path)
        content = self.tree.content(self.trusted[path])
        is_harness = may_be_harness(self.policy, path) and not self.tree.coverage.is_protected(path)
        # gate keeps no copy of an ignored `.npmrc`, so all of its settings are judged as new.
        return None if content == UNAVAILABLE and is_harness else content

    def read_now(self, path: str) -> bytes | None:
        return self.tree.own_content(path)

    def is_test(self, path: str) -> bool:
        from gate.languages.roles import is_test_path

        return is_test_path(path) or self.tree.coverage.is_classified(path)

    def may_show(self, path: str) -> bool:
        return not (is_absolute(path) or self.tree.coverage.is_hidden(path))

    def held_changes(self) -> list[FileChange]:
        shown = filter(self.may_show, self.ledger.held)
        return [FileChange(path, self.read(path), self.read_now(path)) for path in shown]

    def has_changed(self, path: str) -> bool:
        return path in self.ledger.held or path in self.turn_files.digests

    def before_own_additions(self, path: str) -> bytes | None:
        if path not in self.own:
            return self.read(path)
        return self.tree.without(self.own[path], self.read(path))

    def route(self, check: Check, as_trusted: bool = True) -> Route:
        """Work out what a check runs, from the trusted versions of its scripts or those on disk."""
        from gate.paths import joined
        from gate.runners.scripts.route import Route
        from gate.settings.files import FileTree

        def read(name: str) -> bytes | None:
            location = normal(anchored(name, self.tree.root))
            path = below(location, self.tree.root) or location
            return self.read(path) if as_trusted else self.tree.on_disk(path)

        return Route(check.run, joined(check.cwd), FileTree(read, self.paths))

    def runners(self, check: Check) -> tuple[str, ...]:
        return self.route(check).runners

    def harnesses(self) -> list[tuple[Check, str, ProtectRule]]:
        if self._harnesses is None:
            self._harnesses = [
                (check, runner, rule)
                for check in self.policy.checks.values()
                for runner in self.runners(check)
                for rule in self._rules_over(runner)
            ]
        return self._harnesses

    def _rules_over(self, runner: str) -> list[ProtectRule]:
        if self._watched is None:
            self._watched = [*self.tree.scan_watched().paths(), *self.trusted]
        return protect.rules_over_tests(self.policy, runner, self._watched, self.ignore_case)

    def _under_review(self, changes: list[FileChange]) -> list[Harness]:
        if not any(may_be_harness(self.policy, change.path) for change in changes):
            return []
        from gate.runners.detect import unchecked_suites

        found = [
            Harness(runner, check.cwd, check.run)
            for check, runner, rule in self.harnesses()
            if rule.mode == "review"
        ]
        unchecked = [
            each
            for each in unchecked_suites(changes, found)
            if any(rule.mode == "review" for rule in self._rules_over(each.runner))
        ]
        return found + unchecked

    @property
    def turn_files(self) -> TurnFiles:
        if not self._turn_files:
            from gate.tracking.turns.turn_files import TurnFiles

            self._turn_files = TurnFiles(self.tree, self.ledger, self.turn, self.is_test)
        return self._turn_files

    def propose(self, path: str, after: bytes | None) -> None:
        """Note what a call is about to write. A patch's files are then judged together."""
        if path not in self.proposed or self.proposed[path] != after:
            self.proposed[path] = after
            self._classified.clear()

    def classified(self, change: Change, view: str) -> list[TestChange]:
        from gate.review.change_set import ChangeSet
        from gate.rules.review import changes_to_tests

        if view == "own" and not self.own:
            view = "turn"
        is_proposed = not change.is_made or change.after == UNAVAILABLE
        if is_proposed:
            self.propose(change.path, change.after)
        if (view, is_proposed) not in self._classified:
            others = self.turn_files.changes() if view != "held" else []
            by_path = {each.path: each for each in (*others, *self.held_changes())}
            if is_proposed:
                for path, after in self.proposed.items():
                    before = by_path[path].before if path in by_path else self.read(path)
                    by_path[path] = FileChange(path, before, after)
            if view == "own":
                for path in by_path.keys() & self.own.keys():
                    by_path[path] = by_path[path].but(before=self.before_own_additions(path))
            changes = [each for each in by_path.values() if each.before != each.after]
            found = changes_to_tests(ChangeSet(changes, self), self._under_review(changes))
            self._classified[view, is_proposed] = found
        return [each for each in self._classified[view, is_proposed] if each.path == change.path]

    def review(self) -> Review:
        from gate.rules.review import Review

        if self._review is None:
            turn_files = self.turn_files
            of_turn = {each.path: each for each in turn_files.changes()}
            held = {each.path: each for each in self.held_changes()}
            found = self._reviewed(of_turn | held)
            # A file that stays held over turns may gain tests which its trusted version lacks.
            older = {p for p in held.keys() & of_turn.keys() if self.ledger.held[p].classes}
            if older:
                again = self._reviewed(of_turn | {p: held[p] for p in held.keys() - older})
                found.tests += [
                    each
                    for each in again.tests
                    if each.path in older and each.test
                    if each.test.encode() not in (held[each.path].before or b"")
                ]
            found.tests = self._with_hindsight(found.tests)
            self._review = Review(
                [each for each in found.tests if turn_files.is_agents(each.path)],
                [each for each in found.shortcuts if turn_files.is_agents(each.path)],
            )
        return self._review

    def _with_hindsight(self, found: list[TestChange]) -> list[TestChange]:
        for path, held in self.ledger.held.items():
            if held.switched_off:
                from gate.rules.hindsight import with_switched_off

                found = with_switched_off(found, path, held.switched_off, self)
        return found

    def _reviewed(self, by_path: dict[str, FileChange]) -> Review:
        from gate.review.change_set import ChangeSet
        from gate.rules.review import Review, review

        changes = [each for each in by_path.values() if each.before != each.after]
        if not changes and not self.turn_files.has_failed_runs():
            return Review()
        return review(
            ChangeSet(changes, self),
            self._under_review(changes),
            self.policy.shortcuts.get("shortcuts"),
            self.turn_files.facts(self.message),
            lambda path: protect.reviewing_rule(self.policy, path, self.ignore_case),
        )

    def is_own_draft(self, change: TestChange) -> bool:
        path = change.path
        if path not in self.own or not self.turn:
            return False
        from gate.rules.naming import own_name

        failed = {own_name(test) for run in self.turn.failed_runs for test in run.tests}
        if failed and (not change.test or change.test in failed):
            return False
        is_proposed = path in self.proposed
        after = self.proposed[path] if is_proposed else self.read_now(path)
        of_users = self.classified(Change(path, after, is_made=not is_proposed), "own")
        is_theirs = any(e.level != "harmless" and e.test in (change.test, "") for e in of_users)
        _, with_own = self.own[path]
        return not is_theirs and self.turn_files.is_uncommitted(path, with_own)

    def class_of(self, change: TestChange) -> Level:
        from gate.engine.consent import class_of

        return class_of(change, self.ledger, self.turn.id if self.turn else "")

    def _weakening(self, client: str, change: Change) -> str:
        project, trusted = self.tree.project, self.read(change.path)
        if not runs_gate(client, project.root, project.environ, trusted):
            return ""
        if not change.is_known:
            return table.unseen_weakening(client, change.words)
        return table.weakening(client, change.path, trusted, change.after)

    def judge(self, change: Change) -> Finding | None:
        path, after, project = change.path, change.after, self.tree.project
        if change.is_known and after != UNAVAILABLE and after == self.read(path):
            return None
        if path in self.tree.own_files:
            client = project.settings_files().get(self.tree.location(path))
            if not client:
                return guard.finding(self.policy, "policy", path, "it holds the policy")
            if change.is_known and table.is_clients_own_write(client, self.read(path), after):
                return None
            if detail := self._weakening(client, change):
                return guard.finding(self.policy, "settings", path, detail)
        return None if is_absolute(path) else protect.judge(self.policy, change, self)

    def _is_copy_of_template(self, path: str) -> bool:
        rules = protect_rules(self.policy, path, self.ignore_case)
        if not rules or not all(rule.secret for rule in rules):
            return False
        templates = (each for each in self.paths() if is_template(each) and self.may_show(each))
        return self.tree.own_content(path) in map(self.read, templates)

    def judge_on_disk(self, path: str, trusted: Digest, now: Digest) -> Finding | None:
        """Judge a change that has already been made."""
        if now is None and path.endswith(".pyc"):
            return None
        self.trusted[path] = trusted
        # What a link points to may change unseen, so a link cannot stand in for a watched file.
        is_opaque = bool(trusted and now and (now.endswith(LINK) or trusted.endswith(LINK)))
        if trusted is None and now and self._is_copy_of_template(path):
            return None
        if is_opaque or self.tree.coverage.is_hidden(path):
            return self.judge(Change(path, UNAVAILABLE, is_made=True))
        return self.judge(Change(path, self.tree.on_disk(path) if now else None, is_made=True))
