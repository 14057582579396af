"""Other tools have a policy.yaml too."""

import json

import pytest

from gate.policy.schema import Policy
from gate.workspace.locate import POLICY_KEYS, is_gates_policy
from tests.world import TEST, WEAKEN

KUBERNETES = "apiVersion: kyverno.io/v1\nkind: Policy\nspec:\n  checks: []\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("text", "is_gates"),
    [
        ("protect: [tests/]", True),
        ("# rules\r\n---\r\n  'protect': [tests/]\r\n", True),
        ('{"version": 1, "checks": {"a": "make"}}', True),
        ("enforce: false", True),
        ("version: 1\nprotct: [tests/]\nChekcs:\n  a: make", True),
        ("protect [tests/]", True),
        ("- protect: [tests/]", True),
        ("```yaml\nprotect: [tests/\n```", True),
        (KUBERNETES, False),
        (f"{KUBERNETES}context: []", False),
        ("enforce: true\nrules: []", False),
        ("project: shop\nrules: []", False),
        ("version: 1\npolicies:\n- tools\n- name: a\n  checks: []", False),
        ('"commands:list": role:admin', False),
        ("- !policy\n  id: db", False),
        ('# "admin": "role:admin"', False),
    ],
)
def test_a_policy_is_known_by_its_top_level_keys(text, is_gates, encoding):
    assert is_gates_policy(text.encode(encoding)) == is_gates


def test_every_key_of_the_schema_is_a_sign():
    assert {*POLICY_KEYS, "version"} == set(Policy.model_fields)


@pytest.mark.parametrize("arguments", [(), ("--base", "main")])
def test_diff_works_beside_another_tools_policy_and_says_so(make_world, arguments):
    world = make_world(KUBERNETES)
    world.sh(f"{WEAKEN}; echo 'status: {{}}' >> policy.yaml")
    done = world.gate("diff", "--format", "json", *arguments)
    assert [each["path"] for each in json.loads(done.stdout)["changes"]] == [TEST]
    assert (done.returncode, "policy.yaml is not a policy of gate's" in done.stderr) == (1, True)


@pytest.mark.parametrize("arguments", [(), ("--base", "main")])
def test_a_mistyped_policy_is_an_error(make_world, arguments):
    done = make_world("protct: [tests/]\n").gate("diff", *arguments)
    assert (done.returncode, "did you mean `protect`" in done.stderr) == (2, True)
