import json
import re
import sys
from pathlib import Path

import pytest

WARNED = {"policy.yaml": "protect: [test/]\n"}


def test_a_sound_policy_passes_even_when_strict(lint):
    policy = {".claude/policy.yaml": "protect: [tests/]\nchecks:\n  tests: python -m pytest -q\n"}
    assert lint(policy, "--strict") == (0, "No problems found.\n")


def test_a_warning_fails_only_when_strict(lint):
    assert (lint(WARNED)[0], lint(WARNED, "--strict")[0]) == (0, 1)


def test_without_a_policy_the_user_is_told_what_to_do(lint):
    status, shown = lint({".git/HEAD": ""})
    assert (status, "gate init" in shown) == (2, True)


def test_a_file_given_twice_is_reported_once(lint):
    assert lint(WARNED, "policy.yaml", "./policy.yaml") == lint(WARNED)


def test_json_has_every_field(lint):
    assert json.loads(lint(WARNED, "--format", "json")[1]) == [
        {
            "file": "policy.yaml",
            "line": 1,
            "column": 11,
            "code": "unmatched-glob",
            "message": "`test/` matches no file",
            "fix": "did you mean `tests/`?",
            "severity": "warning",
        }
    ]


def test_github_annotations_are_escaped(lint):
    _, shown = lint({"a,b.yaml": "enforce: 50%"}, "a,b.yaml", "--format", "github")
    assert shown == (
        "::error file=a%2Cb.yaml,line=1,col=10,title=wrong-type"
        "::expected `true` or `false`, found `50%25`\n"
    )


def test_colour_is_for_a_terminal_that_wants_it(lint, monkeypatch):
    assert "\x1b" not in lint(WARNED)[1]
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "\x1b[1;33mwarning:" in lint(WARNED)[1]
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in lint(WARNED)[1]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_caret_stands_under_the_mistake_after_wide_letters(encoding, lint):
    _, shown = lint({"policy.yaml": "checks: {試験: {rnu: x}}\r\n".encode(encoding)})
    assert shown.splitlines()[1:3] == ["    1 | checks: {試験: {rnu: x}}", f"      | {' ' * 16}^"]


def test_a_long_line_is_shown_around_the_mistake(lint):
    _, shown = lint({"policy.yaml": f"protect: [{'tests/, ' * 500}'!a']"})
    _, line, caret, _ = shown.splitlines()
    assert line[caret.index("^") :] == "'!a']"
    assert len(line) < 130


@pytest.mark.parametrize(
    ("data", "place", "cause"),
    [
        (b"# ok\n# caf\xe9\n", "2:6", "not valid UTF-8"),
        ("protect: a".encode("utf-16-le"), "1:2", "U+0000"),
        (b"protect: a\x1b[31m", "1:11", "U+001B"),
        ("checks:\n  a:\xa0pytest".encode(), "2:5", "no-break space"),
        (b"```yaml\nprotect: a\n```", "1:1", "Markdown fence"),
        (b"protect:\n  - !tests/a", "2:5", "starts with `!`"),
        (b"checks:\n  a: ! grep x", "2:6", "starts with `!`"),
        (b"protect: **/a", "1:10", "starts with `*`"),
        (b"protect: @types/", "1:10", "cannot start with `@`"),
        (b"reasons:\n  ask: {path} is mine", "2:15", "starts with `{`"),
        (b"checks:\n  a: [ -f x ] && make", "2:16", "starts with `[`"),
        (b"reasons:\n  ask: Note: ask", "2:12", "`: ` inside"),
        (b'protect: "tests\\data"', "1:17", "backslash"),
        (b"protect: 'a\n", "1:10", "never closed"),
        (b"protect: a\nchecks\nloop: {}", "2:1", "not `key: value`"),
        (b"protect: a\n---\nprotect: b", "2:1", "second YAML document"),
        (b"checks:\n    a: x\n  b: y", "3:3", "indentation"),
        (b"checks:\n  a: x\n    b: y", "3:6", "indentation"),
        (b"checks:\n  a: {run: ruff {files}}", "2:6", "quote each item"),
        (b"- tests/", "1:1", "mapping of sections"),
    ],
)
def test_a_file_that_is_not_yaml_is_told_the_cause(data, place, cause, lint):
    status, shown = lint({"policy.yaml": data})
    assert shown.startswith(f"policy.yaml:{place}: error: ")
    assert (status, cause in shown.splitlines()[0], "\x1b" in shown) == (1, True, False)


def test_the_example_in_the_docs_is_what_lint_prints(lint):
    page = (Path(__file__).parents[2] / "docs" / "rules.md").read_text(encoding="utf-8")
    policy = "protect: [test/]\nchecks:\n  unit: {run: pytest, timout: 60}\n"
    assert lint({"policy.yaml": policy})[1] == re.findall(r"(?s)\$ gate lint\n(.*?)```", page)[0]


def test_a_check_with_only_an_exit_status_does_not_fail_a_strict_run(make_world):
    world = make_world("checks: {tests: git status}\n")
    world.gate("init")
    done = world.gate("lint", "--strict")
    assert (done.returncode, "exit-status-only" in done.stdout) == (0, True), done.stdout
