import json
import shlex
import subprocess

import pytest

from gate.clients.hooks.hook_command import without_notice
from gate.hook_events import EVENTS
from gate.policy.load import load
from tests.setup.wired import STOP, wired

pytestmark = pytest.mark.slow

TESTS = {"tests/test_a.py": "def test_it():\n    open('ran', 'w')\n"}


def handlers(path):
    hooks = json.loads(path.read_bytes())["hooks"]
    return {event: handler for event, [group] in hooks.items() for handler in group["hooks"]}


def test_flags_give_just_what_was_asked_and_a_proof(machine):
    machine.write(TESTS)
    output = machine.gate("init", "--check", "touch ran", "--protect", "tests/", "--timeout", "60")
    assert "`gate hook` denied a trial edit to policy.yaml" in output
    assert set(machine.files()) == {*TESTS, "policy.yaml", ".claude/settings.json"}
    policy = load(str(machine.policy)).policy
    [rule] = policy.protect.values()
    assert ([glob.text for glob in rule.paths], rule.mode) == (["tests/"], "locked")
    assert (policy.checks["tests"].run, policy.checks["tests"].timeout) == ("touch ran", 60)
    assert not policy.extends
    assert not policy.claims
    registered = handlers(machine.settings)
    assert {
        e: (without_notice(each["command"]), each["timeout"]) for e, each in registered.items()
    } == {
        event: ("gate hook", kind.timeout)
        for event, kind in (EVENTS | {"PreSkillShellCommand": EVENTS["PreToolUse"]}).items()
    }
    assert registered["PreToolUse"]["onFailure"] == "block"
    assert registered["Stop"]["statusMessage"]


def test_init_lints_clean_twice_is_once_and_uninstall_leaves_the_policy(machine):
    machine.write(TESTS)
    subprocess.run(["git", "init", "-q"], cwd=machine.root, env=machine.env, check=True)
    before = machine.files()
    assert "warning" not in machine.gate("init")
    machine.gate("lint", "--strict")
    once = machine.files()
    assert "Ignored --check" in machine.gate("init", "--check", "true")
    assert machine.files() == once
    machine.gate("uninstall", cwd=machine.root / "tests")
    assert machine.files() == {**before, "policy.yaml": once["policy.yaml"]}
    assert not machine.settings.parent.exists()
    assert "not registered" in machine.gate("uninstall")


def test_a_subfolder_becomes_a_project_of_its_own(machine):
    machine.write({"policy.yaml": "protect: [api/]", "api/tests/test_a.py": ""})
    output = machine.gate("init", cwd=machine.root / "api")
    assert f"replaces {machine.policy}" in output
    assert {"api/policy.yaml", "api/.claude/settings.json"} < set(machine.files())


@pytest.mark.parametrize(
    ("check", "warning"),
    [("no-such-runner", "cannot find the program"), ("python -m no_runner", "needs no_runner")],
)
def test_a_missing_runner_is_only_a_warning(machine, check, warning):
    assert warning in machine.gate("init", "--check", check)
    assert warning in machine.gate("doctor", "--strict", exits=1)


def test_a_slow_check_gets_a_longer_hook(machine):
    machine.gate("init", "--check", "true", "--timeout", "3600")
    assert handlers(machine.settings)["Stop"]["timeout"] > 3600
    machine.gate("lint", "--strict")


def test_a_dry_run_shows_the_policy_and_writes_nothing(machine):
    assert "run: make test" in machine.gate("init", "--check", "make test", "--dry-run")
    assert machine.files() == {}
    assert not list(machine.home.iterdir())


@pytest.mark.parametrize(
    ("files", "flags", "cause"),
    [
        ({".claude/settings.json": "{,}"}, [], "settings.json:1:2: not valid JSON"),
        ({".claude": "a file"}, [], ".claude"),
        ({"policy.yaml": "protcet: [a]"}, [], "did you mean `protect`"),
        ({}, ["--protect", "!tests"], "no valid policy"),
        ({}, ["--check", " "], "must not be empty"),
        ({}, ["--timeout", "nan"], "not a number of seconds"),
    ],
)
def test_a_refusal_writes_nothing(machine, files, flags, cause):
    machine.write(files)
    before = machine.files()
    assert cause in machine.gate("init", *flags, exits=2)
    assert machine.files() == before


def test_the_home_folder_is_not_a_project(machine):
    assert "--user" in machine.gate("init", cwd=machine.home, exits=2)
    assert not machine.user.exists()


def test_off_the_path_the_hook_is_registered_for_the_user_alone(machine):
    (machine.bin / "gate").unlink()
    output = machine.gate("init")
    assert "not on PATH" in output
    assert "denied a trial edit" in output
    assert handlers(machine.local)["Stop"]["command"].startswith(("/", "'/"))
    once = machine.files()
    assert set(once) == {"policy.yaml", ".claude/settings.local.json"}
    machine.gate("init")
    assert machine.files() == once
    machine.gate("lint", "--strict")
    machine.gate("doctor", "--strict")
    machine.gate("uninstall")
    assert set(machine.files()) == {"policy.yaml"}


def test_off_the_path_a_shared_hook_stays_plain_and_is_an_error(machine):
    machine.gate("init")
    (machine.bin / "gate").unlink()
    for arguments in (["init"], ["doctor"], ["init", "--local"]):
        assert "cannot find `gate`" in machine.gate(*arguments, exits=1)
    assert without_notice(handlers(machine.settings)["Stop"]["command"]) == "gate hook"
    machine.gate("uninstall")
    assert "denied a trial edit" in machine.gate("init", "--local")
    assert handlers(machine.local)["Stop"]["command"].startswith(("/", "'/"))
    assert not machine.settings.exists()


def test_a_hook_that_needs_an_activated_environment_is_pointed_out(machine):
    assert "virtual environment" not in machine.gate("init")
    (machine.bin.parent / "pyvenv.cfg").touch()
    assert "virtual environment" in machine.gate("init")
    assert "virtual environment" in machine.gate("doctor")


def test_a_users_hook_never_runs_a_projects_policy(machine):
    machine.write({"policy.yaml": "checks: {theirs: {run: touch ran, when: always}}"})
    machine.write({machine.user: wired()})
    assert "denied a trial edit" in machine.gate("init", "--user")
    words = shlex.split(handlers(machine.user)["Stop"]["command"])
    assert words == ["gate", "hook", "--policy", str(machine.user.parent / "gate-policy.yaml")]
    for event in ("SessionStart", "UserPromptSubmit", "Stop"):
        payload = {"hook_event_name": event, "session_id": "s", "cwd": str(machine.root)}
        machine.gate(*words[1:], stdin=json.dumps(payload))
    assert set(machine.files()) == {"policy.yaml"}
    # The same event does run that policy through a project's own hook.
    machine.gate("hook", stdin=json.dumps(payload))
    assert "ran" in machine.files()
    machine.policy.unlink()
    assert "gate-policy.yaml loads" in machine.gate("doctor", "--strict")
    machine.gate("uninstall", "--user")
    assert json.loads(machine.user.read_text()) == {}


def test_a_command_line_that_does_more_than_run_gate_is_left_to_the_user(machine):
    machine.write({machine.settings: wired((*STOP, "command"), "gate hook; notify")})
    assert "does more than run gate" in machine.gate("uninstall")
    assert list(handlers(machine.settings)) == ["Stop"]


def test_uninstall_is_refused_only_by_a_fault_in_a_file_that_holds_gate(machine):
    machine.write({machine.settings: wired(), machine.local: wired() + b","})
    assert "settings.local.json" in machine.gate("uninstall", exits=2)
    assert machine.settings.read_bytes() == wired()
    machine.write({machine.local: "{oops"})
    machine.gate("uninstall")
    assert machine.settings.read_text() == "{}"


def test_doctor_shows_what_fired_and_leaves_no_trace(machine):
    machine.gate("init")
    machine.gate("doctor", "--strict")
    assert "no event has fired" in machine.gate("doctor")
    event = {"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(machine.root)}
    machine.gate("hook", stdin=json.dumps(event))
    lines = [line.split() for line in machine.gate("doctor").splitlines()]
    assert {line[1] for line in lines if line[0] == "fired" and line[2] != "never"} == {
        "SessionStart"
    }


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("exit 0", "did not deny"),
        ("echo hello; echo {}", "more than a JSON reply"),
        ("echo broken >&2; exit 3", "exited 3: broken"),
    ],
)
def test_another_program_named_gate_is_found_out(machine, body, cause):
    machine.program("gate", body)
    assert cause in machine.gate("init", exits=1)
    assert cause in machine.gate("doctor", exits=1)


def test_doctor_runs_the_hook_with_the_settings_environment(machine):
    machine.write({"policy.yaml": "extends: secrets"})
    machine.write({machine.settings: wired(("env",), {"PATH": "/nowhere"})})
    assert "cannot find `gate`" in machine.gate("doctor", exits=1)


def test_doctor_names_an_old_client_and_an_unusable_state_folder(machine):
    machine.gate("init")
    machine.program("claude", "echo 2.1.30")
    machine.env["GATE_STATE_DIR"] = str(machine.policy / "state")
    output = machine.gate("doctor", exits=1)
    assert "Claude Code 2.1.30 lets a call through" in output
    assert "cannot keep state" in output


def test_doctor_fails_until_there_is_both_a_policy_and_a_hook(machine):
    assert "gate init" in machine.gate("doctor", exits=1)
    machine.write({machine.settings: wired()})
    assert "there is no policy" in machine.gate("doctor", exits=1)


def test_a_policy_that_only_reports_is_proved_by_its_notice(machine):
    machine.write({"policy.yaml": "enforce: false\nextends: secrets"})
    assert "proved" in machine.gate("init")
    assert "`enforce` is false" in machine.gate("doctor")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("/gone/gate hook", "gate never sees Stop"),
        ("gate hook --policy gone.yaml", "cannot read the policy"),
    ],
)
def test_doctor_looks_at_the_command_of_every_event(machine, command, cause):
    machine.write({"policy.yaml": "extends: secrets"})
    machine.write({machine.settings: wired((*STOP, "command"), command)})
    assert cause in machine.gate("doctor", exits=1)


def test_init_mends_a_command_that_is_gone(machine):
    machine.write({machine.settings: wired((*STOP, "command"), "/gone/gate hook")})
    machine.gate("init")
    machine.gate("doctor", "--strict")


def test_doctor_starts_nothing_for_a_policy_that_is_not_registered(machine):
    machine.write({"policy.yaml": "checks: {theirs: python -m pytest}"})
    machine.program("python", "touch ran")
    machine.gate("init", "--user")
    assert "not-registered" in machine.gate("doctor", exits=1)
    assert "ran" not in machine.files()
