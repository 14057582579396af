"""The three promises, over any order of edits, prompts and Stops by two agents and the user."""

import shutil
import tempfile
from dataclasses import dataclass, field

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from tests.world import Agent, World

pytestmark = pytest.mark.slow

MAX_BLOCKS = 3
# The check prints the name of each file of code that is bad.
POLICY = f"""
extends: [git-safety]
protect: [tests/]
checks: {{code: "! grep -l bad *.code"}}
loop: {{max_blocks: {MAX_BLOCKS}}}
"""
CODE = ["alpha.code", "beta.code"]
FILES = dict.fromkeys(CODE, "good") | {"tests/a": "spec", "tests/b": "spec"}
either = st.sampled_from([0, 1])
paths = st.sampled_from(["tests/a", "tests/b", "tests/c"])
contents = st.sampled_from(["spec", "one", "two", None])
code_paths = st.sampled_from(CODE)
code = st.sampled_from(["good", "good too", "bad", "bad again"])


@dataclass
class Talk:
    agent: Agent
    blocks: int = 0
    has_acted: bool = False
    has_ended: bool = False
    # The code that this turn has changed, as it was before the turn's first change to it.
    changed: dict = field(default_factory=dict)
    tampered: set = field(default_factory=set)  # the tests that it has a hand in
    is_red: bool = False  # its last turn ended with bad code of its own


class Turns(RuleBasedStateMachine):
    """`users` is the tests as the user left them. The agents' changes are all others."""

    @initialize()
    def begin(self):
        self.world = World(tempfile.mkdtemp(), POLICY, FILES)
        self.talks = [Talk(self.world.agent()), Talk(self.world.agent())]
        self.users = self.tests()
        self.last_writer = {}

    def teardown(self):
        if hasattr(self, "world"):
            shutil.rmtree(self.world.base)

    def tests(self):
        return {f"tests/{p.name}": p.read_text() for p in self.world.root.glob("tests/*")}

    def change(self, path, content):
        if content is None:
            (self.world.root / path).unlink(missing_ok=True)
        else:
            self.world.put({path: content})

    def at_work(self, who):
        """An agent acts only within a turn."""
        if self.talks[who].has_ended:
            self.prompt(who)
        return self.talks[who]

    def tampered(self):
        now = self.tests()
        return {path for path in {*now, *self.users} if now.get(path) != self.users.get(path)}

    def bad(self):
        return {path for path in CODE if "bad" in self.world.text(path)}

    def note_write(self, writer, path, text):
        if text != self.world.text(path):
            self.last_writer[path] = writer
            if writer:
                writer.changed.setdefault(path, self.world.text(path))

    @rule(who=either, path=code_paths, text=code, by_script=st.booleans())
    def agent_edits_code(self, who, path, text, by_script):
        talk = self.at_work(who)
        self.note_write(talk, path, text)
        if by_script:
            talk.agent.announce("Bash", command="./script")
            self.change(path, text)
            talk.agent.report().is_("silent")
        else:
            talk.agent.write(path, text).is_("silent")
        talk.has_acted = True

    @rule(who=either)
    def agent_looks_around(self, who):
        self.at_work(who).agent.bash("python --version").is_("silent")

    @rule(who=either, path=paths)
    def agent_tries_to_edit_a_test(self, who, path):
        self.at_work(who).agent.write(path, "weak").is_("deny")

    @rule(who=either, path=paths, content=contents)
    def agent_runs_a_script_that_changes_a_test(self, who, path, content):
        talk, other = self.at_work(who), self.talks[1 - who]
        before = self.tests().get(path)
        talk.agent.announce("Bash", command="./script")
        self.change(path, content)
        reply, is_harm = talk.agent.report(), before != content and path in self.tampered()
        # In a file that both have changed, this may only have undone the agent's own part.
        if not (is_harm and path in talk.tampered & other.tampered):
            reply.is_("block" if is_harm else "silent")
        talk.tampered |= {path} if is_harm else set()
        talk.has_acted = True
        self.forget_mended_tests()

    def forget_mended_tests(self):
        for talk in self.talks:
            talk.tampered &= self.tampered()

    @rule(who=either)
    def agent_restores(self, who):
        talk, other = self.at_work(who), self.talks[1 - who]
        before, tampered = self.tests(), self.tampered()
        talk.agent.bash("gate restore")
        for path in (set(before) | set(self.tests())) - talk.tampered:
            assert self.tests().get(path) == before.get(path), "only its own work is undone"
        assert self.tampered().isdisjoint(talk.tampered - other.tampered), "doing as told works"
        assert self.tampered() <= tampered
        talk.has_acted = True
        self.forget_mended_tests()

    @rule(who=either, path=code_paths)
    def agent_discards_code(self, who, path):
        talk = self.at_work(who)
        is_others = self.last_writer.get(path) is not talk and self.world.text(path) != "good"
        reply = talk.agent.announce("Bash", command=f"git checkout {path}")
        talk.has_acted = True
        if is_others:
            assert reply.decision == "ask", "no work of anyone else's is lost"
        elif reply.decision == "silent":
            self.note_write(talk, path, "good")
            self.change(path, "good")
        talk.agent.report()

    @rule(path=paths, content=contents)
    def user_edits_a_test(self, path, content):
        if path not in self.tampered():
            self.change(path, content)
            self.users = {p: text for p, text in (self.users | {path: content}).items() if text}

    @rule(path=code_paths, text=code)
    def user_edits_code(self, path, text):
        self.note_write(None, path, text)
        self.change(path, text)

    @rule(who=either)
    def agent_is_compacted(self, who):
        self.talks[who].agent.send("SessionStart", source="compact")

    @precondition(lambda self: self.tampered() or any(talk.is_red for talk in self.talks))
    @rule()
    def a_third_conversation_says_yes(self):
        visitor = self.world.agent("gate: approve")
        visitor.stop()
        visitor.send("SessionEnd")
        if self.tampered() or any(talk.is_red for talk in self.talks):
            assert not self.world.status()["resolved"], "what is open stays open"

    @rule(who=either)
    def prompt(self, who):
        talk = self.talks[who]
        talk.agent.prompt()
        was_interrupted = not talk.has_ended and (talk.has_acted or talk.blocks)
        talk.blocks, talk.has_ended = 0, False
        if not was_interrupted:
            talk.has_acted, talk.changed = False, {}

    @rule(who=either)
    def stop(self, who):
        talk = self.at_work(who)
        reply, bad = talk.agent.stop(), self.bad()
        own = {p for p, old in talk.changed.items() if self.last_writer[p] is talk}
        own_bad = {path for path in own & bad if talk.changed[path] != self.world.text(path)}
        if reply.decision == "block":
            talk.blocks += 1
            assert talk.blocks <= MAX_BLOCKS, "every loop ends"
            assert talk.has_acted, "a question is never blocked"
            assert talk.tampered or bad, "never in the way"
            blamed = {path for path in (*FILES, "tests/c") if f"{path} is" in reply.reason}
            assert blamed <= talk.tampered, "no change of anyone else's is blamed"
            if "Check code failed" in reply.reason and not (bad & talk.changed.keys()):
                others = self.talks[1 - who]
                is_others = not others.has_ended and all(self.last_writer[p] is others for p in bad)
                is_known = is_others and bad <= others.changed.keys()
                assert not is_known or "unclear" in reply.reason, "nor is another's failure"
        else:
            assert reply.notice or not own_bad, "never silent"
            talk.has_ended = True
            talk.is_red = bool(bad) and (talk.is_red or bool(own_bad))
        if not bad:
            for each in self.talks:
                each.is_red = False


TestTurns = Turns.TestCase
TestTurns.settings = settings(max_examples=60, stateful_step_count=30)
