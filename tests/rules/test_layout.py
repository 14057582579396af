"""An item fits in the terminal, and loses none of what differs."""

from hypothesis import given
from hypothesis import strategies as st

from gate.rules.receipt.items import Item
from gate.rules.receipt.layout import COLUMNS, columns, fitted, lines_of

TEXTS = st.text("ab/.,;:()`- 漢", max_size=400)
ITEMS = st.builds(Item, TEXTS, st.just("12"), TEXTS, st.integers(0, 3), TEXTS, TEXTS)


def without_spaces(text):
    return "".join(text.split())


@given(st.lists(ITEMS, min_size=1, max_size=3))
def test_no_line_is_too_wide_and_no_difference_is_cut_off(items):
    lines = lines_of(items)
    assert all(columns(line) <= COLUMNS and line.startswith("  ") for line in lines)
    for item in items:
        assert without_spaces(item.text) in without_spaces("".join(lines))


def test_a_path_loses_its_first_folders_before_an_item_is_wrapped():
    item = Item("packages/" * 12 + "tests/test_a.py", "7", "test_a", 0, "== 1 -> == 2")
    [line] = lines_of([item])
    assert line.startswith("  .../packages/")
    assert line.endswith("/tests/test_a.py:7 test_a   == 1 -> == 2")


def test_details_begin_in_one_column():
    items = [Item("a.py", "7", "test_a", 0, "one"), Item("a.py", "19", "", 2, "two", "why")]
    assert lines_of(items) == ["  a.py:7 test_a        one", "  a.py:19 and 2 more   two   (why)"]


def test_a_sentence_is_wrapped_but_a_path_or_a_command_stays_whole():
    path = "/folder" * 30
    lines = fitted(f"{'word ' * 22}and `gate diff --base main` shows {path}").split("\n")
    assert lines[1:] == ["`gate diff --base main` shows", path]


def test_a_sentence_keeps_two_versions_on_one_line():
    difference = "toBeGreaterThan(7.0) -> toBeGreaterThan(6.5)."
    assert fitted(f"{'word ' * 18}test: {difference}").split("\n")[1:] == [difference]
