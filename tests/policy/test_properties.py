import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from gate.lint.codes import ERRORS
from gate.policy.document import options_of
from gate.policy.globs import first_match
from gate.policy.load import load
from gate.policy.schema import SECTIONS, Glob, Policy

seeded = settings(derandomize=True, deadline=None, max_examples=400, database=None)


def joined(parts, separator, most):
    return st.lists(parts, min_size=1, max_size=most).map(separator.join)


@pytest.mark.parametrize(("path", "matches"), [("tests/a.py", True), ("lib/tests/a.py", False)])
def test_a_leading_dot_slash_anchors_a_glob_at_the_root(path, matches):
    assert bool(first_match([Glob.model_validate("./tests")], path)) == matches


KEYS = sorted({key for model in (Policy, *SECTIONS.values()) for key in options_of(model)})
WORDS = ["off", "always", "never", "Stop", "secrets", "{files}", "{x}", "*", "(", "", "\0", "²"]
keys = st.sampled_from([*KEYS, "a", "<<", "x-a", "", "[key]", "name", "max_blocks", "ref"])
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(WORDS) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=8,
)
rules = st.dictionaries(keys, st.dictionaries(keys, values, max_size=4) | values, max_size=2)
shaped = st.dictionaries(st.sampled_from(list(options_of(Policy))), rules | values, max_size=3)
PIECES = [*"[]{}:,-?&*!|>'\"%@#\\\n\t ", ": ", "\n  ", "a", "<<", "---", "protect", "checks"]


@seeded
@given(
    shaped.map(json.dumps).map(str.encode)
    | joined(st.sampled_from(PIECES), "", 20).map(str.encode)
    | st.binary()
)
@example(b'a: "\\UFFFFFFFF"')
@example(b'protect: "\\ud800"')
@example(b"%YAML 1." + b"1" * 5000)
@example(b"\xff\xfe\x00")
def test_any_file_gives_a_policy_or_documented_errors(data):
    result = load("policy.yaml", lambda path: data if path.endswith("policy.yaml") else None)
    assert (result.policy is None) == bool(result.diagnostics)
    if result.policy:
        assert json.loads(result.policy.model_dump_json(warnings="error"))["version"] == 1
    for each in result.diagnostics:
        assert each.code in ERRORS
        assert min(each.line, each.column) >= 1
        assert "Input should" not in str(each)
        assert "\n" not in str(each)
