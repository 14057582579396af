import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.clients.claude.settings import FORMAT
from gate.clients.hooks.hook_command import SYSTEM_MESSAGE, shared_command
from gate.errors import GateError
from gate.setup.wiring.settings_file import SettingsFile
from gate.tracking.settings_files import registered_seconds, user_folder

OTHER = {"type": "command", "command": "notify"}
GATE = {"type": "command", "command": "gate hook"}
SHARED = shared_command(SYSTEM_MESSAGE, "")


def install(path, check_seconds=0):
    file = SettingsFile.read(FORMAT, str(path))
    file.install(file.with_gate("gate hook", check_seconds, lambda _: True), f"{path}.state")
    return path.read_bytes()


def uninstall(path, state=None):
    SettingsFile.read(FORMAT, str(path)).uninstall(state or f"{path}.state")
    return path.read_bytes()


def assert_round_trip(path, original):
    path.write_bytes(original)
    installed = install(path)
    assert sorted(each.event for each in FORMAT.entries(FORMAT.parse(installed))) == sorted(
        FORMAT.client.events
    )
    assert {**FORMAT.parse(installed), "hooks": 0} == {**FORMAT.parse(original), "hooks": 0}
    assert install(path) == installed
    assert uninstall(path) == original


@pytest.mark.parametrize(
    "original",
    [
        b"",
        b" \r\n",
        b"\xef\xbb\xbf",
        b"{}",
        b"{ \n\n }\n\n",
        b'{"hooks":{}}',
        b'{\r\n\t"hooks": {\r\n\t\t"Stop": [ ],\r\n\t\t"SessionEnd": []\r\n\t}\r\n}',
        b'\xef\xbb\xbf{\n  "n": 1.50e+2, "s": "\\u00e9 ]}"\n}\n',
        b'{"caf\xe9": "latin"}',
        b'{"hooks": {"Stop": [{"hooks": []}, "odd", {"hooks": 3}]}}',
        b'{ "a": 1\n, "b": 2\n}',
        '\ufeff{\r\n  "é": 1\r\n}'.encode("utf-16-le"),
    ],
)
def test_uninstall_gives_back_the_original_bytes(tmp_path, original):
    assert_round_trip(tmp_path / "settings.json", original)


VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=6),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=5,
)
HOOKS = st.dictionaries(
    st.sampled_from([*FORMAT.client.events, "SessionEnd"]),
    st.lists(st.just({"hooks": [OTHER]}) | VALUES, max_size=2),
    max_size=3,
)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    document=st.fixed_dictionaries({}, optional={"a": VALUES, "hooks": HOOKS, "z": VALUES}),
    indent=st.sampled_from([None, 0, 2, 4, "\t"]),
    separators=st.sampled_from([None, (",", ":"), (" , ", " : ")]),
    newline=st.sampled_from(["\n", "\r\n", "\r", " \n\n"]),
    ending=st.sampled_from(["", "\n"]),
)
def test_any_layout_round_trips(document, indent, separators, newline, ending):
    text = json.dumps(document, indent=indent, separators=separators, ensure_ascii=False) + ending
    with tempfile.TemporaryDirectory() as folder:
        assert_round_trip(Path(folder, "settings.json"), text.replace("\n", newline).encode())


@pytest.mark.parametrize("indent", [2, 4, "\t"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_new_entries_are_laid_out_like_the_rest(tmp_path, indent, newline):
    def saved(document):
        return json.dumps(document, indent=indent).replace("\n", newline).encode()

    path = tmp_path / "settings.json"
    path.write_bytes(saved({"hooks": {"Stop": [{"hooks": [OTHER]}]}, "model": "m"}))
    installed = install(path)
    assert installed == saved(json.loads(installed))


def test_later_edits_survive_an_uninstall_without_a_receipt(tmp_path):
    path = tmp_path / "settings.json"
    document = json.loads(install(path))
    document["hooks"]["Stop"][0]["hooks"].append(OTHER)
    document["hooks"]["PreToolUse"].append({"hooks": [OTHER]})
    path.write_text(json.dumps(document | {"model": "m"}))
    assert json.loads(uninstall(path, state=str(tmp_path / "elsewhere"))) == {
        "hooks": {"PreToolUse": [{"hooks": [OTHER]}], "Stop": [{"hooks": [OTHER]}]},
        "model": "m",
    }


def test_weak_and_doubled_entries_are_replaced_and_sound_ones_kept(tmp_path):
    path = tmp_path / "settings.json"
    patient = {**GATE, "command": "uv run gate hook", "timeout": 9000}
    hooks = {
        "PreToolUse": [{"matcher": "Bash", "hooks": [GATE, OTHER]}],
        "Stop": [{"hooks": [patient]}, {"hooks": [GATE]}],
    }
    path.write_text(json.dumps({"hooks": hooks}))
    mended = json.loads(install(path))["hooks"]
    assert mended["Stop"] == [{"hooks": [patient]}]
    assert mended["PreToolUse"] == [
        {"matcher": "Bash", "hooks": [OTHER]},
        {"hooks": [{**GATE, "command": SHARED, "timeout": 1800, "onFailure": "block"}]},
    ]


def test_a_bare_command_is_brought_up_to_date_and_keeps_its_options(tmp_path):
    path = tmp_path / "settings.json"
    path.write_text(json.dumps({"hooks": {"Stop": [{"hooks": [{**GATE, "timeout": 9000}]}]}}))
    [group] = json.loads(install(path))["hooks"]["Stop"]
    assert group == {"hooks": [{**GATE, "command": SHARED, "timeout": 9000}]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{\n  "a": 1,\n  "a": 2\n}', ":3:3: the key `a` appears twice"),
        (b'{"env": {"A": 1, "\\u0041": 2}}', "the key `A` appears twice"),
        (b'{\n  // note\n  "a": 1}', ":2:3: not valid JSON: Claude Code allows no comments"),
        (b'{"a": 1,}', "comma"),
        (b'{"a": NaN}', "NaN is not JSON"),
        (b"[]", "not an object"),
        (b'{"hooks": []}', "`hooks` must be an object"),
        (b'{"hooks": {"Stop": {}}}', "`hooks.Stop` must be a list"),
        ("\ufeff{}".encode("utf-16-be"), "save it as UTF-8"),
        pytest.param(b"[" * 200_000, "nested too deeply", id="deep"),
        pytest.param(b" " * 2**22, "larger than 2 MB", id="large"),
    ],
)
def test_a_faulty_file_is_refused_and_left_alone(tmp_path, content, message):
    path = tmp_path / "settings.json"
    path.write_bytes(content)
    with pytest.raises(GateError, match=message):
        install(path)
    assert path.read_bytes() == content


def test_a_linked_file_stays_linked_and_keeps_its_mode(tmp_path):
    target, link = tmp_path / "dotfiles.json", tmp_path / "settings.json"
    target.write_text("{}")
    target.chmod(0o600)
    link.symlink_to(target)
    assert install(link) == target.read_bytes()
    assert link.is_symlink()
    assert target.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("handler", "expected"),
    [
        (
            {"command": "'/a b/gate' hook --policy '/c d/p.yaml'"},
            ("/a b/gate", "/c d/p.yaml", True),
        ),
        (
            {"command": "C:/x/gate.exe", "args": ["hook", "--policy=p"]},
            ("C:/x/gate.exe", "p", True),
        ),
        ({"command": "A=/b python3 -P -m gate hook"}, ("python3", None, True)),
        ({"command": "gate hook 2>>log"}, ("gate", None, True)),
        ({"command": "gate hook; notify"}, ("gate", None, False)),
        ({"command": "echo gate hook"}, None),
        ({"command": "delegate hook"}, None),
        ({"command": "gate hooks"}, None),
        ({"command": "gate hook '"}, None),
    ],
)
def test_gate_is_recognised_by_what_a_command_runs(handler, expected):
    found = FORMAT.entries({"hooks": {"Stop": [{"hooks": [{"type": "command", **handler}]}]}})
    assert next(((e.program, e.policy_flag, e.alone) for e in found), None) == expected


def test_the_registered_time_out_is_the_shortest_in_any_file(machine):
    root, env = str(machine.root), machine.env
    assert registered_seconds(root, env, "Stop") is None
    install(machine.user, check_seconds=5000)
    assert registered_seconds(root, env, "Stop") == 5000
    assert registered_seconds(root, env, "SessionStart") == 120
    machine.write({machine.local: {"hooks": {"Stop": [{"hooks": [GATE]}]}}, machine.settings: "{"})
    assert registered_seconds(root, env, "Stop") == 600


def test_the_config_folder_follows_the_clients_variable():
    assert user_folder(FORMAT.client, {"HOME": "/h"}) == "/h/.claude"
    assert user_folder(FORMAT.client, {"HOME": "/h", "CLAUDE_CONFIG_DIR": "/c/"}) == "/c"
