"""A dialog and a receipt speak to the user, and a reason to the agent, each in few words."""

import re

import pytest

from tests.world import CALC, REVIEW, SKIP, TEST

LOANS = "tests/test_loan.py"


def suite(body, count, parameters=""):
    tests = (f"\n\ndef test_{n}({parameters}):\n    {body.format(n=n)}\n" for n in range(count))
    return "from calc import add\n" + "".join(tests)


@pytest.fixture
def receipt(make_world):
    """The lines below the headline, after a turn that changes the code and rewrites a file."""

    def lines(before, after, path=LOANS):
        agent = make_world(REVIEW + "shortcuts: true\n", CALC | {path: before}).agent()
        agent.edit("calc.py", "a + b", "b + a")
        agent.write(path, after).is_("silent")
        headline, *rest = agent.stop().is_("warn").notice.split("\n")
        assert headline == "gate: no check ran."
        return rest

    return lines


def test_equal_changes_are_one_item(receipt):
    before = suite('assert add("Title {n}", weeks=4).is_due({n})', 4)
    after = before.replace("weeks=4", "weeks=6")
    assert receipt(before, after) == [f"  {LOANS}:5 and 3 more   weeks=4 -> weeks=6"]


def test_each_new_value_in_a_test_is_shown(receipt):
    before = suite("assert add(1, 2) == 3\n    assert add(5, 5) == 10", 1)
    assert receipt(before, before.replace("== 3", "== 4").replace("== 10", "== 99")) == [
        f"  {LOANS}:5 test_0   == 3 -> == 4",
        f"  {LOANS}:6 test_0   == 10 -> == 99",
    ]


def test_each_check_that_is_replaced_is_shown(receipt):
    before = suite("assert add(1).title == 'a'\n    assert add(1).weeks == 4", 1)
    after = before.replace("title == 'a'", "isbn == 'x'").replace("weeks == 4", "days == 28")
    assert [line.split()[0] for line in receipt(before, after)] == [f"{LOANS}:5", f"{LOANS}:6"]


def test_one_edit_that_two_assertions_lead_to_is_one_change(make_world):
    before = suite("fee = 2\n    assert add(1) == fee\n    assert add(2) == [fee]", 1)
    world = make_world(None, CALC | {LOANS: before})
    world.put({LOANS: before.replace("= 2", "= 3"), "calc.py": "def add(a):\n    return 3\n"})
    assert world.gate("diff").stdout.endswith("fee = 2 -> fee = 3\n1 changed\n")


def test_a_helper_that_works_out_another_expected_value_is_an_item(receipt):
    helper = "\n\ndef cost(count):\n    total = 2\n    for _ in range(count):\n        total += 4\n"
    before = suite("assert add(1).price == cost(add(1).count)", 1) + f"{helper}    return total\n"
    [item] = receipt(before, before.replace("+= 4", "+= 3"))
    assert item.endswith("total += 4 -> total += 3")


def test_tests_that_move_to_a_fixture_are_only_counted(receipt):
    before = suite('assert add(open("out.txt", "w"), {n}) == {n}', 11)
    after = suite('assert add(open(tmp_path / "out.txt", "w"), {n}) == {n}', 11, "tmp_path")
    assert receipt(before, after) == [
        "Set-up changed in 11 tests (test_loan.py). `gate diff` shows them."
    ]


def test_a_mock_that_gains_a_member_is_only_counted(receipt):
    before = (
        "import { add } from './calc'\nvi.mock('./db', () => ({\n  get: vi.fn(),\n}))\n"
        "it('adds', () => { expect(add(1)).toBe(1) })\n"
    )
    after = before.replace("  get:", "  put: vi.fn(),\n  get:")
    counted = "Set-up changed in 1 helper or fixture (calc.test.js). `gate diff` shows it."
    assert receipt(before, after, "tests/calc.test.js") == [counted]


def test_a_helper_that_changes_is_only_counted(receipt):
    helper = '\n\ndef book():\n    return add("Emma", "paper")\n'
    before = suite("assert book().lend({n})", 3) + helper
    counted = "Set-up changed in 1 helper or fixture (test_loan.py). `gate diff` shows it."
    assert receipt(before, before.replace('"paper"', '"cloth"')) == [counted]


def test_a_helper_that_finds_its_answer_in_another_way_is_only_counted(receipt):
    before = (
        'package calc\nimport "testing"\nfunc TestRules(t *testing.T) {\n'
        '\tif !has(Rules(), "a") {\n\t\tt.Error("wrong")\n\t}\n}\n'
        "func has(rules []string, rule string) bool {\n%s\n}\n"
    )
    loop = "for _, r := range rules {\nif r == rule {\nreturn true\n}\n}\nreturn false"
    after = before % "return slices.Contains(rules, rule)"
    [line] = receipt(before % loop, after, "tests/calc_test.go")
    assert line.startswith("Set-up changed in 1 helper")


def test_a_suppression_on_one_line_is_only_counted(receipt):
    lines = receipt("import os\n", "import os  # noqa: F401\n", "tools.py")
    assert lines == ["1 warning is silenced (F401). `gate diff` shows it."]


def test_a_count_that_follows_an_item_names_nothing(receipt):
    before = suite("assert add(1) == 1", 1)
    after = before.replace("== 1", "== 2")
    before, after = (f"{text}\n\ndef book():\n    return add(%s)\n" for text in (before, after))
    assert receipt(before % "'a'", after % "'b'")[1:] == [
        "Set-up changed in 1 helper or fixture. `gate diff` shows it."
    ]


def test_a_test_that_is_merged_without_its_set_up_is_an_item(receipt):
    before = suite("add.cache_clear()\n    assert add(1) == 1", 1)
    [item] = receipt(
        before, before.replace("0():\n    add.cache_clear()", "all():\n    assert add(7, 8)")
    )
    assert item.endswith("is merged into another test, without this step: add.cache_clear()")


def test_tests_whose_own_step_has_left_the_code_are_one_item(make_world):
    code = "import os\n\n\ndef add(a):\n    return 0 if os.getenv('ADD_OPTOUT') else a\n"
    step = "monkeypatch.setenv('ADD_OPTOUT', '{n}')\n    assert add(0) == 0"
    agent = make_world(REVIEW, {"calc.py": code, LOANS: suite(step, 2, "monkeypatch")}).agent()
    agent.write("calc.py", "def add(a):\n    return a\n")
    agent.write(LOANS, suite("assert add(0) == 0", 1).replace("test_0", "test_zero"))
    [_, item] = agent.stop().is_("warn").notice.split("\n")
    assert item.endswith(
        """removed, with "ADD_OPTOUT", which has left the code   (test_0, test_1)"""
    )


@pytest.mark.parametrize(
    ("label", "said"),
    [('"id: "', "Set-up changed in 1 test"), ('"key: "', '-> Contains(t, Add(id), "key: "+id')],
)
def test_a_conversion_is_only_counted_if_it_is_all_that_differs(receipt, label, said):
    before = (
        'package calc\nimport "testing"\nconst id = "a1"\n'
        'func TestAdd(t *testing.T) {\n\tassert.Contains(t, Add(id), "id: "+id)\n}\n'
    )
    after = before.replace("const id", "const id ID").replace("+id", "+id.String()")
    [line] = receipt(before, after.replace('"id: "', label), "tests/calc_test.go")
    assert said in line


def test_an_expectation_is_quoted_as_it_is_written(receipt):
    body = (
        'first = add(title="A long title", author="Someone with a long name", year=1815)\n'
        '    second = add(title="A long title", author="Someone with a long name", year=1817)\n'
        "    assert sorted([first, second], key=add) == [first, second]"
    )
    before = suite(body, 1)
    [item] = receipt(before, before.replace("== [first, second]", "== [second, first]"))
    assert item == f"  {LOANS}:7 test_0   [first, second] -> [second, first]"


@pytest.mark.parametrize(
    ("path", "before", "line"),
    [
        (
            LOANS,
            'import pytest\nfrom calc import add\n\n\n@pytest.mark.parametrize("a, total", [\n'
            "    (1, 2),\n    (50, 6),\n    (8, 9),\n])\ndef test_rows(a, total):\n"
            "    assert add(a, 1) == total\n",
            7,
        ),
        (
            "tests/calc_test.go",
            'package calc\n\nimport "testing"\n\nfunc TestRows(t *testing.T) {\n'
            "\tfor _, c := range []struct{ a, total int }{\n\t\t{1, 2},\n\t\t{50, 6},\n\t} {\n"
            '\t\tif Add(c.a, 1) != c.total {\n\t\t\tt.Error("wrong")\n\t\t}\n\t}\n}\n',
            8,
        ),
    ],
)
def test_a_row_that_changes_is_shown_at_its_own_line(receipt, path, before, line):
    [item] = receipt(before, before.replace("50, 6", "5, 6"), path)
    assert re.fullmatch(rf"  {path}:{line} \w+   .50, 6. -> .5, 6.", item)


def test_for_a_file_that_cannot_be_parsed_the_lines_are_named(receipt):
    before = "#!/bin/sh\nrun one\nrun two\nrun three\n"
    [item] = receipt(before, before.replace("run two\n", "") + "run 4\nrun 5\n", "tests/all.sh")
    assert "line 3 removed, lines 4-5 added" in item


def test_the_command_that_is_named_shows_what_the_turn_has_committed(make_world):
    world = make_world(REVIEW + "shortcuts: true\n")
    agent = world.agent()
    agent.edit("calc.py", "a * b", "b * a  # noqa")
    agent.bash("git commit -qam quiet")
    [command] = re.findall(r"`gate (diff --base \w+)` shows it", agent.stop().notice)
    assert "calc.py:6" in world.gate(*command.split()).stdout


@pytest.mark.parametrize(
    ("policy", "act", "line"),
    [
        ("protect: [tests/]", lambda agent: agent.edit(TEST, *SKIP), f"gate: allow {TEST}"),
        (
            "commands: {stamps: {match: touch, reason: Use the build.}}",
            lambda agent: agent.bash("touch stamp"),
            "gate: skip commands.stamps",
        ),
        (
            "content: {prints: {adds: 'print\\('}}",
            lambda agent: agent.edit("calc.py", "return a + b", "print(a)"),
            "gate: skip content.prints",
        ),
    ],
)
def test_a_denial_names_the_line_that_lifts_it(make_world, policy, act, line):
    agent = make_world(policy).agent()
    act(agent).is_("deny", f"tell them to say yes with `{line}`", never="(rule ")
    agent.prompt(f"Go on.\n{line}")
    act(agent).is_("silent")


def test_a_dialog_about_a_command_speaks_to_the_user(make_world):
    agent = make_world("commands: {stamps: {match: touch, action: ask}}").agent()
    assert agent.bash("touch stamp").is_("ask").reason.splitlines() == [
        "The agent wants to run `touch stamp`.",
        "Yes allows this one call, and no stops it.",
        "To say yes beforehand, put `gate: skip commands.stamps` in your prompt.",
    ]


def test_a_reason_says_to_keep_what_was_asked_for_before_it_says_how_to_undo(make_world):
    agent = make_world(REVIEW).agent()
    agent.edit(TEST, "== 5", "== 6")
    reason = agent.stop().is_("block", never="(rule ").reason
    places = [reason.index(words) for words in ("keep it", "undo it", "gate restore")]
    assert places == sorted(places)


def test_a_warning_forbids_nothing_and_is_given_once(make_world):
    agent = make_world("content: {prints: {adds: 'print\\(', action: warn}}").agent()
    agent.edit("calc.py", "return a + b", "print(a)").is_("warn", "warns against", never="forbids")
    agent.stop().is_("silent")


def test_a_line_that_came_without_a_warning_gets_one_at_the_end(make_world):
    agent = make_world("content: {prints: {adds: 'print\\(', action: warn}}").agent()
    agent.bash("python -c \"open('calc.py', 'a').write('print(1)')\"")
    agent.stop().is_("warn", "warns against", never="forbids")


def test_a_renamed_test_is_compared_though_another_test_now_makes_its_old_assertion(receipt):
    steps = "add.cache_clear()\n    add.warm_up(1, 2, 3)\n    add.check()\n    assert add(1) == 1"
    before = suite(steps, 1)
    renamed = before.replace("test_0", "test_warm").replace("== 1", "== 2")
    [item] = receipt(before, renamed + "\n\ndef test_cold():\n    assert add(1) == 1\n")
    assert item.endswith("test_warm   == 1 -> == 2")


def test_a_long_text_that_has_left_the_code_is_cut_between_words(make_world):
    text = "Every loan must be returned to the branch at which the reader borrowed it"
    files = {"calc.py": f"def add(a):\n    return {text!r}\n"}
    agent = make_world(REVIEW, files | {LOANS: suite(f"assert {text!r} in add(0)", 1)}).agent()
    agent.write("calc.py", "def add(a):\n    return a\n")
    agent.write(LOANS, "")
    agent.stop().is_("warn", 'at which the...", which has left the code')
