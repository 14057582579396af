import pytest

from gate.policy.load import load
from gate.setup.wiring.registration import CODES, problems
from tests.setup.wired import GONE, PRE, STOP, wired

SHARED, LOCAL = ".claude/settings.json", ".claude/settings.local.json"


def denying(*rules):
    return {SHARED: wired(("permissions",), {"deny": list(rules)})}


# The files, then the one problem: its code, its severity, and how its place's text begins.
CASES = [
    ({SHARED: "{}"}, "not-registered", "warning", "{"),
    ({SHARED: wired(STOP[:2], GONE)}, "not-registered", "warning", '"hooks"'),
    ({SHARED: wired(), LOCAL: wired(command="/x/gate hook")}, "registered-twice", "warning", "{"),
    ({SHARED: wired((*PRE[:3], "matcher"), "Bash")}, "weak-hook", "warning", '"matcher"'),
    ({SHARED: wired((*STOP, "async"), True)}, "weak-hook", "warning", '"async"'),
    ({SHARED: wired((*PRE, "onFailure"), GONE)}, "weak-hook", "warning", "{"),
    ({SHARED: wired(), LOCAL: {"disableAllHooks": True}}, "hooks-disabled", "error", '"disable'),
    ({SHARED: "{\n  oops\n}"}, "settings-syntax", "error", "oops"),
    ({SHARED: wired(), LOCAL: '{"a": 1, "a": 2}'}, "settings-syntax", "warning", '"a": 2'),
    ({SHARED: wired(("verbose",), "yes")}, "settings-type", "error", '"verbose"'),
    ({SHARED: wired(("tui",), "newer")}, "settings-type", "warning", '"tui"'),
    ({SHARED: wired((*STOP, "timeout"), "9")}, "settings-type", "error", '"timeout": "9"'),
    (denying("Read(x)", "Edit(/tests/**)"), "hidden-reason", "warning", '"Edit('),
    (denying("Edit(./tests/unit/*.py)"), "hidden-reason", "warning", '"Edit('),
    (denying("Edit(api/**)"), "hidden-reason", "warning", '"Edit('),
]


def found(machine, files):
    machine.write({"policy.yaml": "extends: secrets\nprotect: [tests/, api/spec.json]\n", **files})
    return problems(str(machine.root), machine.env, load(str(machine.policy)).policy)


@pytest.mark.parametrize(
    ("files", "code", "severity", "text"), CASES, ids=[case[1] for case in CASES]
)
def test_each_problem_points_at_its_cause(machine, files, code, severity, text):
    [problem] = found(machine, files)
    assert (problem.code, problem.severity) == (code, severity)
    line = (machine.root / problem.file).read_text().split("\n")[problem.line - 1]
    assert line[problem.column - 1 :].startswith(text)


def test_every_code_has_a_case():
    assert {case[1] for case in CASES} == set(CODES)


def test_sound_wiring_has_no_problem(machine):
    files = denying("Edit(.env)", "Edit(/docs/**)", "Edit(~/tests/**)", 5)
    files[LOCAL] = wired(("disableAllHooks",), False)
    files[machine.user] = wired(("disableAllHooks",), True, "gate hook --policy /p.yaml")
    assert found(machine, files) == []


def test_the_users_own_policy_does_not_stand_in_for_the_projects(machine):
    [problem] = found(machine, {machine.user: wired(command="gate hook --policy /p.yaml")})
    assert problem.code == "not-registered"
    assert found(machine, {machine.user: wired()}) == []
