"""Whether one policy is looser than another goes by what they mean."""

import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.policy.glob_syntax import samples_of
from gate.policy.globs import first_match
from gate.policy.load import load_sound, pack_names
from gate.policy.loosening import loosenings
from gate.policy.patterns import Glob


def looser(old, new):
    path = os.path.abspath("policy.yaml")
    policies = (load_sound(path, {path: text.encode()}.get).policy for text in (old, new))
    return list(loosenings(*policies))


PROTECT = "protect: {a: {paths: tests/, @}}"
CHECK = "checks: {a: {run: make, @}}"
COMMAND = "commands: {a: {match: git push, @}}"
CLAIM = "checks: {a: make, b: ls}\nclaims: {a: {says: done, @}}"
JUDGE = "judges: {a: {prompt: Why, @}}"
# Each row has a policy, and a stricter and a looser thing to put in it.
ORDERED = [
    ("protect: [a]\n@", "", "enforce: false"),
    ("loop: {max_blocks: @}", "never", "9"),
    ("loop: {max_stalls: @}", "2", "1"),
    ("extends: [@]", "python, secrets", "python"),
    ("extends: python\n@", "", "checks: {pytest: off}\nclaims: {pytest: off}"),
    ("protect: [@]", "tests/, spec/", "tests/"),
    ("protect: [@]", "tests/", "tests/unit/"),
    ("protect: [@]", "tests/", "/tests/"),
    ("protect: [@]", "tests/**", "tests/*.py"),
    ("protect: [@]", "'**'", "'*.py'"),
    ("protect: [@]", "'test*.py'", "'test?*.py'"),
    ("protect: [@]", "'a[bc]'", "ab"),
    ("protect: [@]", ".env", ".env/"),
    (PROTECT, "", "except: tests/a.py"),
    (PROTECT, "", "except: /pytest.ini"),
    (PROTECT, "except: tests/a/b/", "except: tests/a/"),
    (PROTECT, "", "mode: additions"),
    (PROTECT, "", "mode: ask"),
    (PROTECT, "mode: additions", "mode: review"),
    (PROTECT, "mode: review", "mode: report"),
    (PROTECT, "secret: true", ""),
    (PROTECT, "since: main", ""),
    ("shortcuts: @", "true", "false"),
    ("shortcuts: @", "true", "{ignore: golden}"),
    ("shortcuts: @", "true", "{paths: src/}"),
    (CHECK, "", "when: src/"),
    (CHECK, "when: always", ""),
    (CHECK, "", "except: docs/"),
    (CHECK, "", "retries: 1"),
    (CHECK, "remember: false", ""),
    (CHECK, "when: always", "when: always, remember: true"),
    (CHECK, "events: [Stop, SubagentStop]", "events: SubagentStop"),
    (CHECK, "before: git push", ""),
    (CHECK, "", "report: none"),
    (CHECK, "", "known_failures: [a]"),
    (CHECK, "known_failures: [a]", "known_failures: [a, b]"),
    (CHECK, "known_failures: [a]", "known_failures: tolerate"),
    (CHECK, "trusted: {ref: main}", ""),
    ("commands: {a: {match: @}}", "git", "git push"),
    (COMMAND, "", "flags: [-f]"),
    (COMMAND, "flags: [-f, --force]", "flags: [-f]"),
    (COMMAND, "", "env: A=1"),
    (COMMAND, "", "unless: [-n]"),
    (COMMAND, "", "action: ask"),
    (COMMAND, "discards: anything", "discards: users-work"),
    ("tools: {a: {match: @}}", "'mcp__*'", "'mcp__db__*'"),
    ("tools: {a: {match: Bash, @}}", "", "input: {command: rm}"),
    ("content: {a: {adds: [@]}}", "TODO, XXX", "TODO"),
    (CLAIM, "check: a", "check: a, when: src/"),
    (CLAIM, "command: make", "command: [make, ls]"),
    (JUDGE, "", "timeout: 1"),
    (JUDGE, "tools: Read", ""),
]


@pytest.mark.parametrize(("policy", "strict", "loose"), ORDERED)
def test_only_the_step_to_the_looser_policy_counts(policy, strict, loose):
    strict, loose = policy.replace("@", strict), policy.replace("@", loose)
    assert looser(strict, loose)
    assert looser(loose, strict) == []


@pytest.mark.parametrize(
    ("policy", "one", "other"),
    [
        ("checks: {a: @}", "pytest", "pytest -k fast"),
        ("checks: {a: @}", '"a\\nb"', "a b"),
        (CHECK, "", "cwd: empty"),
        (CHECK, "", "env: {MAKEFLAGS: -i}"),
        (CHECK, "trusted: {ref: a}", "trusted: {ref: b}"),
        (PROTECT, "mode: ask", "mode: review"),
        (CLAIM, "check: a", "check: b"),
        (JUDGE, "", "run: echo"),
    ],
)
def test_a_change_that_may_go_either_way_counts(policy, one, other):
    one, other = policy.replace("@", one), policy.replace("@", other)
    assert looser(one, other)
    assert looser(other, one)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("protect: [a/, b/]", "protect: {x: b/, y: {paths: ['**/a/'], mode: LOCKED}}"),
        ("protect: [./a/]", "\ufeff# note\r\nprotect:\r\n  - a/**\r\n"),
        ("protect: [a/]", "protect: {x: {paths: a/, except: a/b/}, y: a/b/}"),
        ("checks: {a: make  test}", "checks: {b: {run: [make, test], cwd: ./, reason: Fix it}}"),
        ("checks: {a: make}", "checks: {a: {run: make, timeout: 9, quick: ls, remember: true}}"),
        ("commands: {a: {match: [rm, mv]}}", "commands: {a: {match: rm}, b: {match: mv}}"),
        (
            "checks: {a: make}\nclaims: {a: {says: done, check: a}}",
            "checks: {b: make}\nclaims: {a: {says: done, check: b}}",
        ),
    ],
)
def test_another_spelling_is_no_change(one, other):
    assert looser(one, other) == looser(other, one) == []


@pytest.mark.parametrize("pack", pack_names())
def test_a_pack_is_as_strict_as_itself_and_its_loss_is_reported(pack):
    assert looser(f"extends: {pack}", f"extends: [{pack}]") == []
    assert looser(f"extends: {pack}", "enforce: true")


NAMES = st.lists(st.sampled_from(["a", "b", "*", "?", "[ab]"]), min_size=1, max_size=2).map("".join)
GLOBS = st.builds(
    lambda start, names, end: start + "/".join(names) + end,
    st.sampled_from(["", "/"]),
    st.lists(NAMES | st.just("**"), min_size=1, max_size=3),
    st.sampled_from(["", "/"]),
)
PATHS = st.lists(st.text("abc", min_size=1, max_size=2), min_size=1, max_size=4).map("/".join)


@given(GLOBS, GLOBS, st.lists(PATHS, min_size=20, max_size=20))
def test_a_glob_that_matches_anothers_samples_matches_all_that_it_does(old, new, paths):
    samples = samples_of(old)
    assert samples
    was, now = [Glob.model_validate(old)], [Glob.model_validate(new)]
    lost = [path for path in paths if first_match(was, path) and not first_match(now, path)]
    assert not (lost and all(first_match(now, path) for path in samples))
