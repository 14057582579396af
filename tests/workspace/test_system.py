import ast
import os
from pathlib import Path

from gate.workspace import files, scan, snapshots, system
from gate.workspace.state import State
from gate.workspace.store import Store
from gate.workspace.system import forks


def public_names(module):
    body = ast.parse(Path(system.__path__[0], module).read_text()).body
    names = [node.name for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    names += [
        node.targets[0].id
        for node in body
        if isinstance(node, ast.Assign) and hasattr(node.targets[0], "id")
    ]
    return {name for name in names if not name.startswith("_")}


def test_both_platforms_define_every_name_and_the_package_offers_it():
    assert public_names("posix.py") == public_names("windows.py") <= public_names("__init__.py")


def test_a_folder_is_removed_with_its_read_only_parts_but_not_what_it_links_to(tmp_path):
    (tmp_path / "copy/sealed").mkdir(parents=True)
    (tmp_path / "copy/sealed/a").touch(0o400)
    (tmp_path / "real").mkdir()
    (tmp_path / "real/kept").touch()
    system.make_link("../../real", f"{tmp_path}/copy/sealed/link")
    (tmp_path / "copy/sealed").chmod(0o500)
    files.remove_folder(f"{tmp_path}/copy")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["kept", "real"]


def test_shared_work_gives_every_result_even_if_a_child_dies():
    parent, keys = os.getpid(), list("abcdefg")

    def where(key):
        if key == "b" and os.getpid() != parent:
            os._exit(1)
        return key, os.getpid() == parent

    results = forks.share_out(where, keys, 3)
    assert [key for key, _ in results.values()] == list(results) == keys
    assert [key for key, is_parents in results.values() if not is_parents] == ["c", "f"]


def test_a_scan_that_is_shared_out_sees_a_change_in_any_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(scan, "_FILES_A_PROCESS", 1)
    monkeypatch.setattr(scan, "_FINE_TICK", 0)
    root, state = tmp_path / "root", State(str(tmp_path / "state"))
    names = [f"{folder}/{name}" for folder in "abc" for name in "12"]
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("old")
    state.create()
    store = Store(state.path("store"))
    scope = scan.ScanScope("all", "", bool, lambda *_: False, bool, 100)
    before = scan.Scanner(str(root), state, store, scope).snapshot()
    for name in names:
        (root / name).unlink() if name == "b/1" else (root / name).write_text("longer")
        after = scan.Scanner(str(root), state, store, scope).snapshot()
        assert list(snapshots.changes(store, before, after)) == [name]
        before = after
