import codecs
import json
import os

import pytest

from gate.policy.load import load
from gate.policy.packs import packs_folder

POLICY = """\
protect:
  tests:
    paths: [tests/]
    reason: "{path} is the spec"
checks:
  unit: python -m pytest -q
"""


def loaded(text, **others):
    files = {"policy": text, **others}
    stored = {os.path.abspath(f"/p/{name}.yaml"): data for name, data in files.items()}
    return load("/p/policy.yaml", lambda path: stored[path].encode() if path in stored else None)


def policy(text, **others):
    result = loaded(text, **others)
    assert result.diagnostics == []
    return result.policy


def meaning(policy):
    """Without the lines, which move when comments are added."""
    dump = policy.model_dump_json()
    return json.loads(dump, object_hook=lambda found: {**found, "line": None})


def texts(globs):
    return [glob.text for glob in globs]


def codes(text, **others):
    result = loaded(text, **others)
    assert result.policy is None
    return [each.code for each in result.diagnostics]


def test_each_rule_knows_its_name_file_and_line():
    merged = policy("extends: ./base.yaml\n\nchecks:\n  own: make", base=POLICY)
    places = [(rule.name, rule.file, rule.line) for rule in merged.checks.values()]
    base, own = os.path.abspath("/p/base.yaml"), os.path.abspath("/p/policy.yaml")
    assert places == [("unit", base, 6), ("own", own, 4)]


@pytest.mark.parametrize(
    ("short", "long"),
    [
        ("protect: tests/", "protect: {protect: {paths: [tests/]}}"),
        ("protect: [a, b]", "protect: {protect: {paths: [a, b]}}"),
        ("protect: {spec: a}", "protect: {spec: {paths: [a]}}"),
        ("protect: {secret: [a, b]}", "protect: {secret: {paths: [a, b]}}"),
        ("checks: {t: make}", "checks: {t: {run: make}}"),
        ("checks: {t: {run: x, events: Stop}}", "checks: {t: {run: x, events: [Stop]}}"),
        ("protect:\nchecks:\nloop:\nenforce: no", "enforce: false"),
        (
            "x-a: &a {timeout: 9, cwd: x}\nchecks: {t: {<<: *a, run: make, cwd: y}}",
            "checks: {t: {run: make, timeout: 9, cwd: y}}",
        ),
    ],
)
def test_a_short_form_equals_its_long_form(short, long):
    assert meaning(policy(short)) == meaning(policy(long))


def test_scalars_stay_as_written_where_text_is_wanted():
    check = policy("checks: {no: {run: [sleep, 010], env: {A: 1.10, B: off, ON: 1:30}}}").checks[
        "no"
    ]
    assert (check.run, check.env) == (["sleep", "010"], {"A": "1.10", "B": "off", "ON": "1:30"})


def test_words_stand_in_for_a_list_and_a_number():
    result = policy("checks: {t: {run: x, when: always}}\nloop: {max_blocks: never}")
    assert (result.checks["t"].when, result.loop.max_blocks) == ("always", "never")


def test_a_policy_written_as_json_keeps_its_emoji():
    assert policy(json.dumps({"context": {"a": {"text": "🙂"}}})).context["a"].text == "🙂"


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + POLICY.encode(),
        POLICY.replace("\n", "\r\n").encode(),
        POLICY.replace("\n", "\r").encode(),
        codecs.BOM_UTF16_LE + POLICY.encode("utf-16-le"),
        codecs.BOM_UTF16_BE + POLICY.encode("utf-16-be"),
        f"---\n{POLICY}...\n".encode(),
        f"# 規則 правила قواعد 🙂\n{POLICY}".encode(),
        POLICY.replace("\n", "  \n").rstrip().encode(),
    ],
)
def test_a_policy_means_the_same_however_it_was_saved(data):
    assert meaning(load("/p/policy.yaml", lambda _: data).policy) == meaning(policy(POLICY))


def test_the_same_name_replaces_the_whole_rule():
    merged = policy("extends: base.yaml\nprotect: {tests: [spec/]}", base=POLICY)
    assert (texts(merged.protect["tests"].paths), merged.protect["tests"].reason) == (
        ["spec/"],
        None,
    )


def test_off_removes_an_inherited_rule():
    merged = policy("extends: [secrets, base.yaml]\nprotect: {secrets: off}", base=POLICY)
    assert list(merged.protect) == ["tests"]


def test_bare_lists_add_up():
    merged = policy("extends: [a.yaml, b.yaml]\nprotect: [c, a]", a="protect: a", b="protect: [b]")
    assert texts(merged.protect["protect"].paths) == ["a", "b", "c"]


def test_a_bare_list_that_was_switched_off_stays_off():
    middle = "extends: a.yaml\nprotect: {protect: off}"
    merged = policy("extends: b.yaml\nprotect: c", a="protect: a", b=middle)
    assert texts(merged.protect["protect"].paths) == ["c"]


def test_a_file_reached_twice_applies_once():
    first = "extends: base.yaml\nchecks: {unit: off}"
    merged = policy("extends: [a.yaml, b.yaml]", a=first, b="extends: base.yaml", base=POLICY)
    assert merged.checks == {}


def test_settings_are_inherited_key_by_key():
    base = "enforce: false\nloop: {max_blocks: 2, max_stalls: 3}\nreasons: {ask: a, locked: b}"
    merged = policy("extends: base.yaml\nloop: {max_stalls: 0}\nreasons: {ask: c}", base=base)
    assert (merged.enforce, merged.loop.max_blocks, merged.loop.max_stalls) == (False, 2, 0)
    assert merged.reasons == {"ask": "c", "locked": "b"}


def test_a_claim_may_name_an_inherited_check_until_it_is_switched_off():
    claim = "extends: base.yaml\nclaims: {c: {says: tests-pass, check: unit}}\n"
    assert policy(claim, base=POLICY).claims["c"].check == "unit"
    assert codes(claim + "checks: {unit: off}", base=POLICY) == ["unknown-rule"]


def test_an_unread_file_causes_no_follow_on_errors():
    assert codes("extends: gone.yaml\nchecks: {unit: off}") == ["missing-extends"]


def test_sources_hold_every_file_looked_for_even_on_failure():
    result = loaded("extends: [secrets, gone.yaml, nopack]")
    found = {os.path.basename(path): data is not None for path, data in result.sources.items()}
    assert found == {
        "policy.yaml": True,
        "secrets.yaml": True,
        "gone.yaml": False,
        "nopack.yaml": False,
    }
    assert os.path.join(packs_folder(), "secrets.yaml") in result.sources


def test_a_path_is_relative_to_the_file_that_names_it():
    files = {"sub/a": "extends: ../sub/b.yaml", "sub/b": "protect: b"}
    assert texts(policy("extends: sub/a.yaml", **files).protect["protect"].paths) == ["b"]


def test_a_folder_or_a_fifo_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    for path in (tmp_path, tmp_path / "fifo"):
        assert [str(each) for each in load(str(path)).diagnostics] == [
            f"{path}:1:1: cannot read the policy: not a regular file (unreadable)"
        ]


def test_a_diagnostic_is_one_line_of_plain_text():
    [diagnostic] = loaded('"a\\nb\\e[31m": 1').diagnostics
    assert "unknown key `a\\nb`" in str(diagnostic)
    assert str(diagnostic).isprintable()


@pytest.mark.parametrize(
    "tool", ["Edit", "Bash", "Bash(*)", "Bash(:*)", "Bash(ls),Edit,Bash(ls)", "Read,Write", "bash"]
)
def test_a_judge_cannot_be_given_a_tool_that_edits(tool):
    assert codes(f"judges: {{j: {{prompt: p, tools: '{tool}'}}}}") == ["judge-tool"]


def test_a_judge_may_read_and_run_a_named_command():
    tools = ["Read", "Grep", "Glob", "Bash(git log *)", "Bash(git diff:*)"]
    assert policy(f"judges: {{j: {{prompt: p, tools: {tools}}}}}").judges["j"].tools == tools


@pytest.mark.parametrize(
    "glob",
    ["!a", "a\\b", "", " ", "/", ".", "./", "../a", "~/.ssh", "C:/a", "a//b", "a/./b", "*.{js,ts}",
     "#a", " a", "a\nb", "[a", "[z-a]", "“tests/”"],
)  # fmt: skip
def test_a_glob_that_cannot_do_what_it_seems_to_is_an_error(glob):
    assert codes(json.dumps({"protect": [glob]})) == ["bad-glob"]


@pytest.mark.parametrize("seconds", ["0", "-1", "nan", "inf", ".inf", "5m", "true", "[]", ""])
def test_a_timeout_is_a_positive_number(seconds):
    [code] = codes(f"checks:\n  t:\n    run: x\n    timeout: {seconds}")
    assert code in ("bad-value", "wrong-type")


@pytest.mark.parametrize("key", ["name", "file", "line", "except_"])
def test_the_loaders_own_fields_cannot_be_written(key):
    assert codes(f"protect: {{a: {{paths: a, {key}: 1}}}}") == ["unknown-key"]


def test_other_braces_in_run_are_left_for_the_shell():
    run = "awk '{print}' ${HOME}/x {a,b}"
    assert policy(json.dumps({"checks": {"t": run}})).checks["t"].run == run


@pytest.mark.parametrize(
    ("value", "cause"), [("git\xa0push", "no-break space"), ("“git push”", "curly quotes")]
)
@pytest.mark.parametrize(
    "form",
    [
        "protect: @",
        "checks: {a: @}",
        "checks: {a: {run: x, before: @}}",
        "commands: {a: {match: @}}",
        "commands: {a: {match: x, args: @}}",
        "content: {a: {adds: @}}",
        "claims: {a: {says: x, command: @}}",
    ],
)
def test_a_pasted_pattern_that_could_never_match_is_refused_with_its_cause(form, value, cause):
    [diagnostic] = loaded(form.replace("@", value)).diagnostics
    assert cause in diagnostic.message


def test_prose_may_hold_what_a_pattern_may_not():
    assert policy("context: {a: {text: “10\xa0km”}}").context["a"].text == "“10\xa0km”"
