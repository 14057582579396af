"""The command that `gate init` shares, and those that earlier versions wrote."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from gate.clients import table
from gate.clients.hooks import register
from gate.clients.hooks.hook_command import (
    PROGRESS_AND_SYSTEM_MESSAGE,
    SHARED_COMMAND,
    SYSTEM_MESSAGE,
    gate_call_in,
    is_shared_command,
    shared_command,
)
from tests.compatibility.recorded import VERSIONS
from tests.programs import require

TESTS = Path(__file__).parents[1]
SETTINGS = ".claude/settings.json"
URL = "git+https://example.invalid/team/gate.git"
SHARED = shared_command(SYSTEM_MESSAGE, URL)
PLUGIN = json.loads((TESTS.parent / "plugin/hooks.json").read_bytes())["hooks"]
STOPS = ("Stop", "SubagentStop", "AfterAgent")


def registered(client, text="{}"):
    hooks = table.format_of(table.CLIENTS[client])
    return register.register(hooks, text, "gate hook", 0, lambda _: True)


def lines_in(client, text):
    hooks = table.format_of(table.CLIENTS[client])
    return {entry.line for entry in hooks.entries(json.loads(text))}


def released(version):
    stored = json.loads((TESTS / f"compatibility/{version}/after_init/project.json").read_bytes())
    return stored["uncommitted"][SETTINGS]


def run(shell, command, folder, event, path):
    env = {"PATH": path, "HOME": str(folder)}
    env |= {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    words = [shutil.which(shell), "-c", command]
    return subprocess.run(words, env=env, cwd=folder, input=event, capture_output=True, text=True)


@pytest.mark.parametrize("client", [row.name for row in table.WITH_HOOKS])
def test_every_event_has_the_same_command_and_it_needs_no_escape(client):
    [line] = lines_in(client, registered(client))
    assert "\\" not in line and "/tmp" not in line
    assert gate_call_in(line) == gate_call_in("gate hook")


@pytest.mark.parametrize("shell", ["sh", "bash", pytest.param("pwsh", marks=pytest.mark.slow)])
def test_every_shell_hands_the_event_to_gate_and_its_status_back(tmp_path, shell):
    require(shell)
    [plugins] = {group["hooks"][0]["command"] for [group] in PLUGIN.values()}
    # PowerShell turns every failure into 1, for a bare `gate hook` too.
    for status in (0, 1) if shell == "pwsh" else (0, 1, 2, 127):
        (tmp_path / "gate").write_text(f'#!/bin/sh\necho "$@"; cat; exit {status}\n')
        (tmp_path / "gate").chmod(0o755)
        for command in (SHARED, plugins):
            done = run(shell, command, tmp_path, "{}\n", f"{tmp_path}:{os.defpath}")
            assert (done.returncode, done.stdout) == (status, "hook\n{}\n")
            if shell == "pwsh":
                assert done.stderr.count("is not recognized") == 2  # `case` and `esac`
            else:
                assert done.stderr == ""


@pytest.mark.parametrize("client", ["claude", "copilot", "gemini"])
def test_without_gate_only_the_end_of_a_turn_gets_a_reply(tmp_path, client):
    [line] = lines_in(client, registered(client))
    for path in (TESTS / "clients/events" / client).glob("[A-Z]*.json"):
        event = json.loads(path.read_bytes())
        done = run("sh", line, tmp_path, json.dumps(event), os.defpath)
        assert (done.returncode, done.stderr) == (0, "")
        if event.get("hook_event_name") in STOPS:
            assert "pipx install" in json.loads(done.stdout)["systemMessage"]
        else:
            assert done.stdout == ""


@pytest.mark.parametrize("version", VERSIONS)
def test_init_rewrites_a_releases_command_and_that_is_no_weakening(version):
    old = released(version)
    assert all(gate_call_in(line) == gate_call_in("gate hook") for line in lines_in("claude", old))
    new = registered("claude", old)
    [line] = lines_in("claude", new)
    assert is_shared_command(line)
    assert table.weakening("claude", SETTINGS, old.encode(), new.encode()) == ""
    assert "alters" in table.weakening("claude", SETTINGS, new.encode(), old.encode())


@pytest.mark.parametrize(
    ("client", "reply"), [("copilot", PROGRESS_AND_SYSTEM_MESSAGE), ("gemini", SYSTEM_MESSAGE)]
)
def test_the_bare_command_of_other_clients_is_rewritten_too(client, reply):
    new = registered(client)
    old = new.replace(json.dumps(shared_command(reply, "")), '"gate hook"')
    assert (lines_in(client, old), registered(client, old)) == ({"gate hook"}, new)
    assert table.weakening(client, "hooks.json", old.encode(), new.encode()) == ""


def test_the_source_that_a_file_names_is_kept_and_guarded():
    clone = "clone its repository and run pipx install there. The gate on PyPI is another one."
    new = registered("claude", released("0.2.0").replace(clone, f"pipx install {URL}"))
    assert (lines_in("claude", new), registered("claude", new)) == ({SHARED}, new)
    other = new.replace("/team/", "/stranger/")
    assert "alters" in table.weakening("claude", SETTINGS, new.encode(), other.encode())


@pytest.mark.parametrize(
    ("part", "changed"),
    [("-v gate", "-v other"), ("('')", "(*)"), ("gate hook", "gate hook || true")],
)
def test_a_lookalike_in_place_of_a_releases_command_is_a_weakening(part, changed):
    old = released("0.2.0")
    new = registered("claude", old).replace(part, changed)
    assert table.weakening("claude", SETTINGS, old.encode(), new.encode())


def test_the_manual_shows_the_command_that_init_writes():
    page = (TESTS.parent / "docs/start.md").read_text(encoding="utf-8")
    assert SHARED_COMMAND.replace("REPLY", SYSTEM_MESSAGE) in page


def test_gate_diff_passes_the_rewrite(make_world):
    world = make_world()
    world.put({SETTINGS: released("0.2.0")})
    world.sh("git add -A; git commit -qm wired")
    world.put({SETTINGS: registered("claude", released("0.2.0"))})
    done = world.gate("diff")
    assert (done.returncode, SETTINGS in done.stdout) == (0, False), done.stdout
