"""Each file in cases/ holds a project's files, and what `gate lint` prints for them."""

import re
from pathlib import Path

import pytest

from gate.lint.codes import ERRORS, WARNINGS
from gate.setup.wiring import registration

CASES = Path(__file__).parent / "cases"
CODES = [*ERRORS, *WARNINGS, *registration.CODES]


@pytest.mark.parametrize("code", CODES)
def test_a_code_has_an_input_and_its_output(code, lint):
    given, _, expected = (CASES / f"{code}.txt").read_text("utf-8").partition("=== gate lint\n")
    _, *parts = re.split(r"^--- (.*)\n", given, flags=re.M)
    status, shown = lint(dict(zip(parts[::2], parts[1::2], strict=True)))
    assert shown == expected
    assert set(re.findall(r"^\S+: \w+: .* \((\S+)\)$", shown, flags=re.M)) == {code}
    assert status == (": error: " in shown)
    if code not in registration.CODES:
        assert status == (code in ERRORS)


def test_every_case_belongs_to_a_listed_code(lint):
    _, listed = lint({}, "--codes")
    codes = [line.split()[0] for line in listed.splitlines()]
    assert sorted(codes) == sorted(path.stem for path in CASES.iterdir())
