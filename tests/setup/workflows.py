"""Small workflows, and the checks that init makes of a project."""

import yaml

from gate.lint.linter import lint
from gate.policy.load import load
from gate.setup.find_tests import survey
from gate.setup.first_policy import for_project

CI = ".github/workflows/ci.yml"
PASSES = "def test_it():\n    assert True\n"
PYTHON = {"src/shop.py": "", "tests/test_a.py": PASSES}
GO = {"go.mod": "module example.org/shop\n\ngo 1.19\n", "shop_test.go": "package shop\n"}


def job(*steps, **settings):
    steps = [{"run": step} if isinstance(step, str) else step for step in steps]
    return {"runs-on": "ubuntu-latest", "steps": steps, **settings}


def workflow(*steps, on="push", jobs=None, **settings):
    return yaml.safe_dump({"on": on, "jobs": jobs or {"build": job(*steps, **settings)}})


class Drafted:
    """Every draft must load and pass `gate lint`."""

    def __init__(self, machine, files):
        machine.write(files)
        found = survey(str(machine.root), machine.env)
        self.text, self.said = for_project(found, None), "\n".join(found.notes)
        machine.policy.write_text(self.text)
        warnings = lint(str(machine.policy), None, machine.env)
        assert not warnings, warnings
        self.checks = load(str(machine.policy)).policy.checks
        self.commands = [check.run for check in self.checks.values()]
        self.commented = [check.command for check in found.left_out]
