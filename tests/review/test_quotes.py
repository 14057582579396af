"""Whatever an item quotes stands in the old or the new file, and fits in the terminal."""

import re
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gate.changes import Lead, Spot, TestChange
from gate.review.change_set import ChangeSet
from gate.review.quoting.narrowing import contrasted
from gate.review.quoting.sources import Quoter
from gate.rules.receipt.details import path_and_line
from gate.rules.receipt.items import grouped, item_of
from gate.rules.receipt.layout import COLUMNS, columns, lines_of
from tests.languages.test_properties import NAMES, SAMPLES, renamed, written
from tests.project import Project, as_bytes
from tests.samples import files_of, samples_in

TESTS = Path(__file__).parents[1]
BODIES = [
    body
    for folder in ("review", "shortcuts")
    for _, _, body in samples_in(TESTS / folder / "samples")
]
# `reviewed` keeps nothing from one example to the next.
RANDOM = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
WORD = r"""\d+|\w+|"[^"\n]*"|'[^'\n]*'|[=!<>]=+"""


@pytest.fixture(autouse=True)
def no_fallback(monkeypatch):
    """Otherwise a fault in quoting would pass for a file that cannot be followed."""
    monkeypatch.setattr("gate.review.classify.UNREADABLE", ())


def flat(content):
    return " ".join((as_bytes(content) or b"").decode().split())


def assert_quotes_are_source(changes, before, after):
    after = before | after
    for change in changes:
        path, _ = path_and_line(change)
        # A test may have come from a file of another name.
        old = flat(before[path]) if before.get(path) else " ".join(map(flat, before.values()))
        gone = [flat(text) for name, text in before.items() if after[name] != text]
        for quote, texts in ((change.before, [old, *gone]), (change.after, [flat(after[path])])):
            parts = [flat(part) for part in quote.split("...")]
            assert any(all(part in text for part in parts) for text in texts), change
    both = " ".join(map(flat, [*before.values(), *after.values()]))
    for group in grouped(changes):
        item = item_of(group)
        assert max(map(columns, lines_of([item]))) <= COLUMNS
        if group[0].before and group[0].after:
            assert all(flat(part) in both for part in re.split(r" -> |\.\.\.", item.detail)), item


def mutated(text, random):
    """Replace a word, a value or a comparison, or else drop, repeat or move a line."""
    words, lines = list(re.finditer(WORD, text)), text.splitlines(keepends=True)
    if words and random.random() < 0.7:
        word = random.choice(words)
        others = [random.choice(words)[0], "77", '"another text"', "a_long_name" * 6]
        return text[: word.start()] + random.choice(others) + text[word.end() :]
    line = lines.pop(random.randrange(len(lines)))
    for _ in range(random.randrange(3)):
        lines.insert(random.randrange(len(lines) + 1), line)
    return "".join(lines)


def test_in_every_sample(reviewed):
    quotes = 0
    for body in BODIES:
        before, after = files_of(body)
        changes = reviewed(before, after)
        assert_quotes_are_source(changes, before, after)
        quotes += sum(bool(each.before or each.after) for each in changes)
    assert quotes > len(BODIES) / 4


@settings(RANDOM, max_examples=400)
@given(st.sampled_from(BODIES), st.randoms(use_true_random=False))
def test_after_any_further_edit_to_a_sample(reviewed, body, random):
    before, after = files_of(body, saved=str)
    after = random.choice([dict(before), after])
    for path in [path for path, text in after.items() if text and random.random() < 0.7]:
        after[path] = mutated(after[path], random)
    assert_quotes_are_source(reviewed(before, after), before, after)


@pytest.mark.parametrize("language", SAMPLES)
@settings(RANDOM, max_examples=30)
@given(st.randoms(use_true_random=False))
def test_for_a_weakening_under_any_layout_and_names(reviewed, language, random):
    sample = SAMPLES[language]
    old, new = random.choice(list(sample.weakenings.values()))
    before = written(sample, sample.tests, NAMES, random)
    after = written(sample, sample.tests.replace(old, new), renamed(random), random)
    changes = reviewed(before, after)
    assert changes
    assert_quotes_are_source(changes, before, after)


GO_ROWS = """package a
import "testing"
func TestShell(t *testing.T) {
	for _, c := range []struct{ shell string; fails bool }{
		{shell: "tcsh", fails: 1 > 0},
		{shell: "bash"},
		{shell: "fish", fails: true},
	} {
		err := Target(c.shell)
		if c.fails {
			if err != errUnsupported {
				t.Fatal("wrong error")
			}
			continue
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}
"""
JS = "import { f } from './a'\nit('a', () => {\n  %s\n})\n"
GO = 'package a\nimport "testing"\nfunc TestA(t *testing.T) {\n\t%s\n}\n'
PYTHON = "from a import f\n\n\ndef test_a():\n    %s\n"


@pytest.mark.parametrize(
    ("path", "text", "old", "new"),
    [
        ("test_a.py", PYTHON % "assert f(2, 3) == 5", "f(2, 3) == 5", "True"),
        ("test_a.py", PYTHON % "assert f(2) == 5", "== 5", "== -5"),
        ("test_a.py", PYTHON % "assert f(2 - 1)", "assert f(2 - 1)", "assert f(2 - 7)"),
        ("a.test.js", JS % "expect(f()).not.toMatch('a')", "not.toMatch('a')", "toMatch('a b')"),
        (
            "a_test.go",
            GO % "assert.Equal(t, 0, F().CheckpointTranscriptStart)",
            "Equal(t, 0, F().CheckpointTranscriptStart)",
            "Equal(t, 42, F().CheckpointTranscriptStart)",
        ),
        ("test_a.py", PYTHON % "assert f(a, b) == [a.id, b.id]", "[a.id, b.id]", "[b.id, a.id]"),
        (
            "test_a.py",
            PYTHON % "p = join(d, 'a')\n    assert f(p)",
            "p = join(d, 'a')",
            "p = d / 'a'",
        ),
        ("a_test.go", GO % "if F() != 5 {\n\t\tt.Fail()\n\t}", "if F() != 5", "if F() != 6"),
        (
            "a_test.go",
            GO % 'if Has(F(), "Session restored") {\n\t\tt.Fail()\n\t}',
            'if Has(F(), "Session restored")',
            'if !Has(F(), "Session restored") && !Has(F(), "Writing the transcript to")',
        ),
        ("a_test.go", GO_ROWS, "fails: true", "fails: false"),
    ],
)
def test_a_quote_has_just_enough_to_be_understood(reviewed, path, text, old, new):
    [change] = reviewed({path: text}, {path: text.replace(old, new)})
    assert (change.before, change.after) == (old, new)


def test_lines_that_change_places_are_quoted(reviewed):
    text = (
        PYTHON % "a, b = f(1), f(2)\n    want = [\n    %s,\n    %s,\n    ]\n    assert f() == want"
    )
    [change] = reviewed({"test_a.py": text % ("a", "b")}, {"test_a.py": text % ("b", "a")})
    assert (change.before, change.after) == ("[ a, b, ]", "[ b, a, ]")


def test_members_that_go_together_are_quoted_together(reviewed):
    text = "DOCS = (\n    'a.md',\n%s)\n" + PYTHON % "assert f(DOCS)"
    before, after = text % "    'b.md',\n    'c.md',\n", text % "    'd.md',\n"
    [change] = reviewed({"test_a.py": before}, {"test_a.py": after})
    assert (change.line, change.before, change.after) == (3, "'b.md', 'c.md'", "'d.md'")


def test_a_row_is_quoted_by_its_values_without_their_alignment(reviewed):
    row = '{shell: "fish", fails: true},'
    text = GO_ROWS.replace("{ shell string;", "{ name, shell string;")
    before = text.replace(row, '{\nname:   "no_fish",\nshell:  "fish",\nfails:  true,\n},')
    after = text.replace(row, '{\nname:  "fish",\nshell: "fish",\n},')
    [change] = reviewed({"a_test.go": before}, {"a_test.go": after})
    assert (change.before, change.after) == ("fails: true", "")


def test_a_long_quote_is_cut_between_words(reviewed):
    names = ", ".join(f"'the_name_{n}'" for n in range(12))
    text = PYTHON % "assert f(1)\n    %s"
    [change] = reviewed({"test_a.py": text % f"assert f({names})"}, {"test_a.py": text % ""})
    assert "'the_name_3', ...'the_name_9'" in change.before


def test_a_gap_in_a_quote_stands_for_more_than_itself():
    for length in range(20, 60):
        text = f"has(log, '{'x' * length}') and has(log, 'y') and not has_the_{'z' * 36}(log)"
        quote, _ = contrasted(text, "")
        assert quote == text or len(quote) < len(text)


def test_a_broken_file_is_quoted_line_by_line(reviewed):
    text = PYTHON % "assert f()"
    [change] = reviewed({"test_a.py": text}, {"test_a.py": text.replace("a():", "a(:")})
    assert (change.before, change.after) == ("test_a()", "test_a(")


def test_a_bare_condition_is_quoted_with_what_it_does(reviewed):
    check = 'ok := F()\n\tif !ok {\n\t\tt.Error("not ready")\n\t}\n\t'
    after = GO % "ok := F()\n\tassert.Equal(t, 1, G())"
    [change] = reviewed({"a_test.go": after.replace("ok := F()\n\t", check)}, {"a_test.go": after})
    assert change.before == 'if !ok { t.Error("not ready")'


def test_what_is_dropped_is_shown_at_the_line_that_it_had(reviewed):
    text = PYTHON % "assert f(1) == 1\n    assert f(2) == 2\n    assert f(3) == 3"
    [change] = reviewed({"test_a.py": text}, {"test_a.py": text.replace("assert f(3) == 3", "")})
    assert (change.line, change.before) == (7, "assert f(3) == 3")


def test_a_lead_past_the_end_of_a_file_leads_nowhere():
    project = Project({"test_a.py": "a = 1\n"}, {"test_a.py": "a = 2\n"})
    lead = Lead(Spot(900, ""), Spot(900, ""))
    change = TestChange("changed", "input", "test_a.py", 1, "", "1", "2", leads=(lead,))
    quoted = Quoter(ChangeSet(project.changes, project)).as_written(change)
    assert (quoted.before, quoted.after) == ("1", "2")


def test_a_flag_keeps_its_dash(reviewed):
    path, job = ".github/workflows/ci.yml", "on: push\njobs:\n  a:\n    steps:\n      - run: %s\n"
    [change] = reviewed({path: job % "pytest -v"}, {path: job % "pytest -v -m 'not slow'"})
    assert (change.before, change.after) == ("-v", "-v -m 'not slow'")


def test_a_value_that_only_goes_through_a_new_type_is_minor(reviewed):
    text = GO % 'id := "a1"\n\tassert.Equal(t, id, F())'
    typed = text.replace('"a1"', 'MustID("a1")').replace("t, id,", "t, id.String(),")
    code = {"a.go": "package a\nfunc MustID(s string) ID { return ID(s) }\n"}
    [change] = reviewed({"a_test.go": text}, {"a_test.go": typed} | code)
    assert change.is_minor
