"""`gate init --client`, `gate doctor` and `gate uninstall`, for each client."""

import pytest

from gate.clients import table
from gate.clients.hooks import register
from gate.setup.wiring.settings_file import SettingsFile

NAMES = [row.name for row in table.WITH_HOOKS]
GROUPED = '[ {"hooks": [{"type": "command", "command": "café"}]} ]'
OWN_SETTINGS = {
    "claude": f'{{\n\t"model": "x",\n\t"hooks": {{"Stop": {GROUPED}}}\n}}',
    "codex": f'{{"description":"mine",\n   "hooks": {{"Stop": {GROUPED}}}}}\n\n',
    "copilot": '{\n  // mine\n  "hooks": {"Stop": [{"bash": "café"}]}, "version": 1\n}\n',
    "gemini": '{\n    /* mine */\n    "ui": {"theme": "café"}\n}\n',
    "cursor": "{ }",
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("client", NAMES)
def test_registering_only_adds_text_and_a_second_time_adds_none(tmp_path, client, line_end):
    hooks, path = table.format_of(table.CLIENTS[client]), tmp_path / "settings.json"
    before = OWN_SETTINGS[client].replace("\n", line_end)
    path.write_bytes(before.encode())
    after = SettingsFile.read(hooks, str(path)).with_gate("gate hook", 0, lambda _: True).decode()
    remaining = iter(after)
    assert all(character in remaining for character in before.replace(" ", ""))
    assert {e.event for e in hooks.entries(hooks.parse(after.encode()))} == {*hooks.client.events}
    assert register.register(hooks, after, "gate hook", 0, lambda _: True) == after


@pytest.mark.slow
def test_all_clients_are_installed_proved_and_removed_without_a_trace(make_world):
    world = make_world("protect: {tests: {paths: [tests/], mode: review}}")
    world.env["PATH"] = world.env["PATH"].partition(":")[0] + ":/usr/bin:/bin"
    files = {table.CLIENTS[name].project_files[0]: text for name, text in OWN_SETTINGS.items()}
    world.put(files)
    notes = world.gate("init").stdout
    assert all(f"`gate init --client {name}`" in notes for name in ("codex", "gemini", "cursor"))
    done = world.gate("init", *(f"--client={name}" for name in NAMES))
    assert (
        done.returncode,
        "trust gate's hooks under /hooks" in " ".join(done.stdout.split()),
    ) == (0, True)
    doctor = world.gate("doctor")
    report = " ".join(doctor.stdout.split())
    assert (doctor.returncode, report.count("denied a trial edit")) == (0, len(NAMES)), report
    assert "Gemini CLI: It cannot ask you, so where protect.tests would ask" in report
    assert world.gate("uninstall").returncode == 0
    assert {name: world.text(name) for name in files} == files
