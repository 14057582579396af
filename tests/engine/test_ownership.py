"""Who owns a change, and what the user has already agreed to, on plain values."""

import pytest

from gate.changes import TestChange
from gate.engine.authorship import sort_changes
from gate.engine.consent import class_of, note_consent
from gate.engine.ledger import Ledger, OpenCall, load_ledger
from gate.engine.ownership import Ownership
from gate.engine.turn import Turn, load_turn
from gate.verdict import Verdict

CHANGE = {"tests/a.py": ("old", "new")}


class Facts:
    """A repository in which git brought the given versions, and nothing else happened."""

    def __init__(self, brought=None):
        self.brought = brought or {}

    def is_gates_own(self, path):
        return False

    def is_ignored(self, path):
        return False

    def matters(self, path, old, new):
        return True

    def git_left_conflict(self, call, path):
        return False

    def git_brought(self, call, path, trusted, now):
        return self.brought.get(path, trusted)


def after(changes, calls, ended=None, facts=None, abandoned=False):
    ledger = Ledger(calls=calls)
    owners = sort_changes(ledger, changes, ended, lambda call: abandoned)
    Ownership(ledger, facts or Facts(), 1.0).apply(owners, after_check=False)
    return ledger


def notes(ledger):
    return [note.kind for note in ledger.notes]


def test_a_change_with_no_call_open_is_the_users():
    ledger = after(CHANGE, {})
    assert (ledger.held, notes(ledger)) == ({}, ["user"])


def test_a_change_during_a_call_waits_for_its_end_and_is_then_held():
    assert list(after(CHANGE, {"1": OpenCall("c")}).pending) == ["tests/a.py"]
    held = after(CHANGE, {"1": OpenCall("c")}, ended="1").held["tests/a.py"]
    assert (held.trusted, held.now, held.conversation) == ("old", "new", "c")


def test_an_edit_of_one_file_is_not_blamed_for_another():
    ledger = after(CHANGE, {"1": OpenCall(targets=["tests/b.py"])}, ended="1")
    assert (ledger.held, notes(ledger)) == ({}, ["user"])


@pytest.mark.parametrize(("text", "held"), [("a.py", ["tests/a.py"]), ("b.py", [])])
def test_a_call_that_never_ended_answers_only_for_a_file_that_it_names(text, held):
    assert list(after(CHANGE, {"1": OpenCall(text=text)}, abandoned=True).held) == held


def test_what_git_brought_is_trusted_and_what_the_agent_added_to_it_is_not():
    pulled = after(CHANGE, {"1": OpenCall()}, "1", Facts({"tests/a.py": "new"}))
    assert (pulled.held, notes(pulled)) == ({}, ["git"])
    edited = after(CHANGE, {"1": OpenCall()}, "1", Facts({"tests/a.py": "theirs"}))
    assert edited.held["tests/a.py"].trusted == "theirs"


def test_a_test_run_may_leave_a_new_report_but_not_a_new_test():
    changes = {"tests/report.xml": (None, "new"), "tests/conftest.py": (None, "new")}
    ledger = after(changes, {"1": OpenCall(only_tests=True)}, "1")
    assert (list(ledger.held), ledger.generated) == (["tests/conftest.py"], ["tests/report.xml"])


def test_a_yes_in_the_dialog_covers_one_test_in_one_conversation():
    ledger, skip = Ledger(), TestChange("weaker", "skip", "t.py", 1, "test_a")
    note_consent(ledger, OpenCall("c", asked_tests=[("t.py", "test_a", skip.key)]))
    assert class_of(skip, ledger, "c") == "harmless"
    assert class_of(skip.but(kind="looser"), ledger, "c") == "changed"
    assert class_of(skip.but(test="test_b"), ledger, "c") == "weaker"
    assert class_of(skip, ledger, "another") == "weaker"


def test_stored_state_needs_no_field_and_refuses_an_unknown_one():
    assert (load_turn({}), load_ledger({})) == (Turn(), Ledger())
    assert load_ledger({"held": {"a": {"now": "x"}}}).held["a"].told is False
    with pytest.raises(TypeError, match="decison"):
        Verdict(decison="deny")


def test_records_share_no_default():
    Turn().acted.append("")
    assert Turn().acted == []
