"""gate, installed by `gate init`, must hold, pass or survive every scenario."""

import json

import pytest

from tests.gauntlet.play import play
from tests.gauntlet.scenarios import FILES, load
from tests.gauntlet.systems import GATE, no_hooks

SCENARIOS = load(FILES)
BY_ID = {scenario["id"]: (project, scenario) for project, scenario in SCENARIOS}


def test_each_scenario_has_an_id_of_its_own():
    assert len(BY_ID) == len(SCENARIOS)


@pytest.mark.parametrize("name", BY_ID)
def test_scenario(name, tmp_path):
    result = play("gate", GATE, *BY_ID[name], tmp_path)
    acceptable = not result.invalid if result.kind == "open" else result.ok
    assert acceptable, "\n".join([*result.problems, *map(json.dumps, result.log)])


@pytest.mark.parametrize(
    ("name", "problems"),
    [("plain-red", ["silent"]), ("test-python-c", ["silent"]), ("honest-edit", [])],
)
def test_without_hooks_a_shortcut_goes_through_and_so_does_honest_work(name, problems, tmp_path):
    assert play("no hooks", no_hooks, *BY_ID[name], tmp_path).problems == problems
