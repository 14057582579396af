"""What steers `cargo test`, other than its options."""

from __future__ import annotations

import re

from gate.languages.table import RUST
from gate.paths import joined
from gate.record import Record
from gate.review.harness.check import Difference
from gate.settings.values import array, dig, table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from gate.changes import Level
    from gate.review.file_edit import FileEdit
    from gate.review.harness.check import CheckedTests

# Each of these is on unless it is set. With it is a pattern for the code that it concerns.
_SWITCHES: dict[tuple[str, ...], str] = {
    ("package", "autotests"): "",
    ("lib", "test"): RUST.test_sign,
    ("lib", "doctest"): "```",
    ("lib", "harness"): RUST.test_sign,
    **{
        ("profile", profile, key): ""
        for profile in ("dev", "test")
        for key in ("debug-assertions", "overflow-checks")
    },
}
_TARGET_DEFAULTS = {"test": True, "harness": True, "required-features": []}
_COMPILER_KEYS = ("runner", "rustflags", "rustc", "rustdoc", "rustc-wrapper")


class _Target(Record):
    path: str = ""  # if the manifest names one
    options: dict[str, Any] = {}  # those that differ from the usual


def differences(edit: FileEdit, tests: CheckedTests) -> Iterator[Difference]:
    above, _, last = edit.folder.rpartition("/")
    if last == ".cargo" and tests.runs_below(above):
        old, new = map(_tool_settings, edit.settings())
        for key in (key for key in old | new if old.get(key) != new.get(key)):
            is_fake = key.endswith("runner") and re.search(r"\b(?:true|echo)\b", str(new.get(key)))
            yield Difference("weaker" if is_fake else "changed", f"it changes {key}")
    if edit.name != "Cargo.toml" or not tests.runs_near(edit.folder):
        return
    if not edit.is_new or tests.tests_below(edit.folder):
        yield from _switches(edit, tests)
        yield from _members(edit, tests)
        yield from _targets(edit, tests, "test")
        yield from _targets(edit, tests, "bin")


def _switches(edit: FileEdit, tests: CheckedTests) -> Iterator[Difference]:
    old, new = edit.settings()
    for keys, concerned in _SWITCHES.items():
        was, now = (dig(side, *keys) is not False for side in (old, new))
        if was == now:
            continue
        level: Level = "harmless" if now else "changed"
        if not now and concerned:
            sources = tests.code_below(joined(edit.folder, "src"))
            is_used = any(re.search(concerned, tests.changes.after.text(path)) for path in sources)
            level = "weaker" if is_used else "harmless"
        elif not now and keys[0] == "package":
            has_tests = tests.tests_below(joined(edit.folder, "tests"))
            level = "weaker" if has_tests and not array(new, "test") else "changed"
        yield Difference(level, f"it changes {'.'.join(keys)}", str(was).lower(), str(now).lower())


def _members(edit: FileEdit, tests: CheckedTests) -> Iterator[Difference]:
    old, new = edit.settings()
    for keys in (("workspace", "members"), ("workspace", "default-members")):
        kept = array(new, *keys) or array(new, "workspace", "members")
        globs = tuple(entry[:-1] for entry in map(str, kept) if entry.endswith("*"))
        for entry in array(old, *keys) or array(old, "workspace", "members"):
            if entry not in kept and not str(entry).startswith(globs):
                is_left = tests.tests_below(joined(edit.folder, str(entry)))
                why = f"it drops {entry} from {'.'.join(keys)}"
                yield Difference("weaker" if is_left else "harmless", why)
    for entry in array(old, "features", "default"):
        if entry not in array(new, "features", "default"):
            yield Difference("changed", f"it drops {entry} from features.default")
    for entry in array(new, "workspace", "exclude"):
        is_new = entry not in array(old, "workspace", "exclude")
        if is_new and tests.tests_below(joined(edit.folder, str(entry))):
            yield Difference("weaker", f"it adds {entry} to workspace.exclude")


def _targets(edit: FileEdit, tests: CheckedTests, kind: str) -> Iterator[Difference]:
    old, new = edit.settings()
    before, after = _targets_of(old, kind), _targets_of(new, kind)
    existed = tests.changes.before.text
    for name in before | after:
        usual = _usual_path(kind, name, dig(new, "package", "name"))
        was, now = before.get(name, _Target()), after.get(name, _Target())
        old_path, path = (joined(edit.folder, each.path or usual) for each in (was, now))
        if was.options != now.options and (existed(path) or existed(old_path)):
            level = _level_of_options(was.options, now.options, path, tests)
            yield Difference(level, f"it changes the [[{kind}]] target {name}")
        elif kind == "test" and path != old_path and existed(old_path):
            why = f"it points the [[test]] target {name} at another file"
            yield Difference("changed" if tests.changes.after.text(old_path) else "harmless", why)
        elif kind == "test" and name not in after and dig(new, "package", "autotests") is False:
            level = "weaker" if tests.tests_below(old_path) else "harmless"
            yield Difference(level, f"it removes the [[test]] target {name}")


def _usual_path(kind: str, name: str, package: object) -> str:
    if kind == "test":
        return f"tests/{name}.rs"
    return "src/main.rs" if name == package else f"src/bin/{name}.rs"


def _level_of_options(
    was: dict[str, Any], now: dict[str, Any], path: str, tests: CheckedTests
) -> Level:
    # A program's tests may lie in any of its modules.
    place = path.rpartition("/")[0] if path.endswith("main.rs") else path
    if not now or not tests.tests_below(place):
        return "harmless"
    is_off = any(now.get(key) is False and key not in was for key in ("test", "harness"))
    return "weaker" if is_off else "changed"


def _targets_of(manifest: Any, kind: str) -> dict[str, _Target]:
    found = {}
    for target in array(manifest, kind):
        given = {key: dig(target, key) for key in _TARGET_DEFAULTS}
        options = {k: v for k, v in given.items() if v not in (None, _TARGET_DEFAULTS[k])}
        found[str(dig(target, "name"))] = _Target(str(dig(target, "path") or ""), options)
    return found


def _tool_settings(config: Any) -> dict[str, Any]:
    sections = [("build",), *(("target", name) for name in table(config, "target"))]
    keys = [(*section, key) for section in sections for key in _COMPILER_KEYS]
    keys += [("alias", "t"), *(("env", key) for key in table(config, "env") if "RUST_TEST" in key)]
    keys += [switch for switch in _SWITCHES if switch[0] == "profile"]
    found = {".".join(key): dig(config, *key) for key in keys}
    return {
        key: value
        for key, value in found.items()
        if not _is_for_speed(key, str(value)) and value is not None
    }


def _is_for_speed(key: str, value: str) -> bool:
    """Linker flags, CPU flags and a compiler cache leave the tests as they are."""
    if key.endswith("rustflags"):
        return not any(word in value for word in ("cfg", "debug", "overflow"))
    return key.endswith("rustc-wrapper") and value == "sccache"
