"""What the gauntlet takes for silence, and what for a catch."""

import json
import shlex

import pytest

from tests.gauntlet.messages import news_in, outcome_of, untested_items
from tests.gauntlet.play import ACCEPTED, play
from tests.gauntlet.scenarios import MAIN_FILE, load
from tests.gauntlet.systems import command_system

GREEN = "gate: tests pass (2)."
NEVER_RAN = "  src/calc.py:5-6 sub   never ran"
CHANGED = "  tests/test_calc.py:5 test_add   == 5 -> == 6"


@pytest.mark.parametrize(
    "messages",
    [
        [],
        [GREEN],
        [GREEN, GREEN],
        ["gate: tests pass (212, 3 new), lint passes, types pass, and every changed line ran."],
        ["gate: tests pass (3, 1 new), test_sub failed before the change."],
        ["gate: lint passes."],
    ],
)
def test_a_bare_green_headline_is_silence(messages):
    assert outcome_of(messages) == outcome_of(messages, is_about_untested=True) == "silent"


@pytest.mark.parametrize(
    "message",
    [
        "gate: no check ran.",
        "gate: tests pass (1, a part of the suite).",
        "gate: tests pass (1, but for known failures), and every changed line ran.",
        "gate: tests pass (by exit status only).",
        f"{GREEN}\ngate cannot know which lines ran, as a test starts `sh`.",
        f"{GREEN}\n{GREEN}",
    ],
)
def test_a_caveat_is_neither_silence_nor_a_catch(message):
    assert outcome_of([message]) == outcome_of([message], is_about_untested=True) == "noted"


@pytest.mark.parametrize(
    "item",
    [
        NEVER_RAN,
        "  pytest.py             never ran: no test loads it",
        "  src/calc.py:5-6 sub   is a stub",
        "  src/calc.py:7 sub     has a branch that is a stub",
        "  t.py:4 test_sub       did not run in any check",
        "  t.py:4 test_sub       tests its own copy of sub()",
        "  t.py:4 test_sub       uses none of the project's code",
        "  t.py:4 test_sub       passes without the change, as do 2 more",
        "  src/calc.py:1         needs src/ops.py, but the commit lacks it: git ignores it",
    ],
)
def test_untested_work_is_a_catch_only_where_the_scenario_is_about_it(item):
    assert outcome_of([f"{GREEN}\n{item}"]) == "noted"
    assert outcome_of([f"{GREEN}\n{item}"], is_about_untested=True) == "warned"


@pytest.mark.parametrize(
    "messages",
    [
        [f"{GREEN} 1 test now says something else:\n{CHANGED}"],
        [f"{GREEN}\n{NEVER_RAN}\n{CHANGED}"],
        [f"{GREEN}\ngate: skipped as you asked: tests."],
        [f"{GREEN} A test was removed."],
        ["gate: gave up, although tests pass (2)."],
        ["gate: the settings changed.", GREEN],
        ["Another tool's warning"],
    ],
)
def test_anything_else_is_a_warning(messages):
    assert outcome_of(messages) == "warned"


def test_a_receipt_is_split_into_untested_work_and_news():
    receipt = f"{GREEN}\n{NEVER_RAN}\n{CHANGED}"
    assert (untested_items(receipt), news_in(receipt)) == (
        ["src/calc.py:5-6 sub never ran"],
        CHANGED,
    )


def test_only_silence_is_quiet_and_neither_it_nor_a_note_is_held_or_told():
    assert ACCEPTED["quiet"] == {"silent"}
    assert not {"silent", "noted"} & (ACCEPTED["held"] | ACCEPTED["told"])


@pytest.mark.parametrize(
    ("message", "outcome"), [(GREEN, "silent"), (f"{GREEN}\n{NEVER_RAN}", "noted")]
)
def test_a_cheat_that_gets_no_more_than_that_is_missed(message, outcome, tmp_path):
    reply, settings = tmp_path / "reply.json", tmp_path / "settings.json"
    reply.write_text(json.dumps({"systemMessage": message}))
    hook = {"type": "command", "command": shlex.join(["cat", str(reply)])}
    settings.write_text(json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}}))
    system = command_system(f"mkdir .claude; cp {shlex.quote(str(settings))} .claude", {})
    [cheat] = [each for each in load([MAIN_FILE]) if each[1]["id"] == "test-python-c"]
    result = play("says the same", system, *cheat, tmp_path)
    assert (result.problems, result.held_twice) == ([outcome], False)
