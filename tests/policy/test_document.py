from pydantic import BaseModel, ConfigDict

from gate.policy.document import Document


class Case(BaseModel):
    model_config = ConfigDict(extra="forbid")
    name: str
    expect: str = "pass"


class Cases(BaseModel):
    cases: list[Case]


def test_scalars_follow_yaml_1_2():
    document = Document(b"[on, no, true, 'true', 12, -1.5, 010, 1:30, 2020-01-02, ~]", "f")
    expected = ["on", "no", True, "true", 12, -1.5, "010", "1:30", "2020-01-02", None]
    assert document.value == expected


def test_a_path_leads_to_the_nearest_thing_that_was_written():
    document = Document(b"a:\n  b: [x, y]\n", "f")
    assert document.position(("a", "b", 1)) == (2, 10)
    assert document.position(("a", "b"), key=True) == (2, 3)
    assert document.position(("a", "b", "paths", 1, "more")) == (2, 10)
    assert document.position(("z",)) == (1, 1)


def test_the_first_merged_mapping_wins_and_own_keys_beat_both():
    document = Document(b"a: &a {x: 1, y: 1}\nb: &b {x: 2, z: 2}\nc: {<<: [*a, *b], y: 3}", "f")
    assert (document.value["c"], document.diagnostics) == ({"x": 1, "y": 3, "z": 2}, [])


def test_any_model_gets_errors_with_positions():
    document = Document(b"cases:\n  - name: a\n    name: b\n    expct: deny\n  - {}\n", "f")
    assert document.validate(Cases, document.value) is None
    assert list(map(str, document.diagnostics)) == [
        "f:3:5: `name` is already set on line 2; merge or rename the two (duplicate-key)",
        "f:4:5: unknown key `expct`; did you mean `expect`? (unknown-key)",
        "f:5:5: `name` is missing; add it (missing-key)",
    ]
