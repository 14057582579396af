"""A warm hook sees the policy after a dump, JSON and a revival. It must be the fresh one."""

import json
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from gate.policy.compiled import dump, revive
from gate.policy.document import options_of
from gate.policy.forms import SINGLE_RULES
from gate.policy.load import load, pack_names
from gate.policy.schema import SECTIONS


def one_of(*choices):
    return st.sampled_from(choices)


def one_or_many(item):
    return item | st.lists(item, min_size=1, max_size=3)


# The names of a model's own fields, and NUL, are what could be taken for the cache's marks.
names = st.text(max_size=4) | one_of("name", "model_fields", "__dict__", "\0")
words = st.text('ab é🙂"\\\n', max_size=5).map("w{}".format)
globs = one_or_many(one_of("tests/", "./a", "*.py", "**/é?", "/a/[b-d]*", "a b/**"))
regexes = one_of("a+", r"(?i)\bé", "[^\n]")
seconds = st.integers(1, 86_400) | st.floats(0.001, 86_400)
actions = one_of("deny", "ask", "warn")
commands = words | st.lists(words | st.integers() | st.booleans(), min_size=1, max_size=3)
flags = one_or_many(one_of("-f", "--a=*"))

# By section: the options that a rule needs, and the others.
OPTIONS = {
    "protect": (
        {"paths": globs},
        {
            "except": globs,
            "mode": one_of("locked", "review", "additions", "ask", "report"),
            "since": words,
            "secret": st.booleans(),
        },
    ),
    "shortcuts": ({}, {"paths": globs, "except": globs, "ignore": one_or_many(one_of("golden"))}),
    "untested": (
        {},
        {
            "paths": globs,
            "except": globs,
            "ignore": one_or_many(one_of("stub", "lines")),
            "action": one_of("tell", "block"),
            "fail_before": st.booleans(),
        },
    ),
    "checks": (
        {"run": commands},
        {
            "quick": commands,
            "except": globs,
            "retries": st.integers(0, 5),
            "cwd": words,
            "env": st.dictionaries(words, words | st.floats(), max_size=2),
            "when": globs | one_of("always"),
            "remember": st.booleans(),
            "events": one_or_many(one_of("Stop", "PostToolUse")),
            "before": one_or_many(words),
            "timeout": seconds,
            "report": words,
            "known_failures": one_of("block", "tolerate") | st.lists(words, max_size=2),
            "trusted": st.dictionaries(one_of("ref", "dir"), words, min_size=1, max_size=1),
        },
    ),
    "commands": (
        {"match": one_or_many(words)},
        {
            "flags": flags,
            "args": words,
            "env": one_of("A=*"),
            "unless": flags,
            "action": actions,
            "discards": one_of("anything", "users-work", "others-commits"),
        },
    ),
    "tools": (
        {"match": one_of("mcp__*", "Bash")},
        {"input": st.dictionaries(names, regexes, max_size=2), "action": actions},
    ),
    "content": ({"adds": regexes}, {"paths": globs, "except": globs, "action": actions}),
    "claims": (
        {"says": regexes | one_of("tests-pass"), "command": words},
        {"when": globs, "check": one_of("pytest")},
    ),
    "judges": (
        {"prompt": words},
        {
            "when": globs,
            "model": words,
            "tools": one_of("Read"),
            "timeout": seconds,
            "run": commands,
        },
    ),
    "context": ({"text": words}, {"events": one_of("SessionStart", "UserPromptSubmit")}),
}


def rules(section):
    needed, optional = OPTIONS[section]
    reason = {"reason": words} if "reason" in options_of(SECTIONS[section]) else {}
    rule = st.fixed_dictionaries(needed, optional=optional | reason)
    if section in SINGLE_RULES:
        return rule | st.booleans()
    return st.dictionaries(names, rule, max_size=2)


policies = st.fixed_dictionaries(
    {"extends": st.lists(one_of(*pack_names()), max_size=1).map(lambda more: ["python", *more])},
    optional={
        **{section: rules(section) for section in SECTIONS},
        "enforce": st.booleans(),
        "loop": st.fixed_dictionaries({"max_blocks": st.integers(1, 2**70) | one_of("never")}),
        "reasons": st.fixed_dictionaries({"gave_up": words}),
    },
)


def assert_same(cached, fresh):
    if isinstance(fresh, BaseModel):
        assert type(cached) is SimpleNamespace
        cached = vars(cached)
        fresh = {name: getattr(fresh, name) for name in type(fresh).model_fields}
    assert type(cached) is type(fresh)
    if isinstance(fresh, dict):
        assert list(cached) == list(fresh)
        cached, fresh = list(cached.values()), list(fresh.values())
    if isinstance(fresh, list):
        for pair in zip(cached, fresh, strict=True):
            assert_same(*pair)
    else:
        assert cached == fresh


def loaded(written):
    return load("policy.yaml", lambda _: json.dumps(written).encode())


@pytest.mark.slow
@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(policies)
def test_a_cached_policy_equals_a_fresh_one(written):
    fresh = loaded(written)
    if fresh.policy:
        assert_same(revive(json.loads(json.dumps(dump(fresh.policy)))), fresh.policy)
    else:
        assert all("NUL" in each.message for each in fresh.diagnostics)


@pytest.mark.parametrize("section", SECTIONS)
def test_every_option_is_generated(section):
    needed, optional = OPTIONS[section]
    assert {*needed, *optional} == set(options_of(SECTIONS[section])) - {"reason"}


@pytest.mark.parametrize(
    "written",
    [{"checks": {"\0": "make"}}, {"tools": {"a": {"match": "Bash", "input": {"\0": "x"}}}}],
)
def test_no_key_can_pass_for_the_caches_mark_of_a_model(written):
    assert [each.code for each in loaded(written).diagnostics] == ["bad-value"]
