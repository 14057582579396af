"""Loads a policy with all that it extends."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Callable, Sequence
from typing import Any

from gate.errors import GateError
from gate.policy.diagnostic import Diagnostic, in_order, quoted, suggest
from gate.policy.document import Path
from gate.policy.forms import BARE_RULE, SINGLE_RULES
from gate.policy.layer import Layer
from gate.policy.packs import packs_folder
from gate.policy.schema import SECTIONS, Policy
from gate.policy.syntax import MAX_BYTES
from gate.record import Record

MAX_FILES = 32

Reader = Callable[[str], bytes | None]


class Loaded(Record):
    policy: Policy | None  # None if there is any error
    diagnostics: list[Diagnostic]
    # Every file that was read or looked for, by absolute path. None if it could not be read.
    sources: dict[str, bytes | None]
    # One layer for each file, in the order in which they apply. The policy's own file is last.
    layers: tuple[Layer, ...] = ()


def pack_names() -> list[str]:
    parts = (name.partition(".") for name in os.listdir(packs_folder()))
    return sorted(stem for stem, _, suffix in parts if suffix == "yaml")


def read_file(path: str) -> bytes | None:
    """Read up to one byte past the size limit, which is enough to tell that a file is too large."""
    try:
        # Opening a FIFO would wait for ever.
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise OSError(errno.EINVAL, "Not a regular file")
        with open(path, "rb") as file:
            return file.read(MAX_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError):
        return None


def load(path: str, read: Reader = read_file) -> Loaded:
    """`read` gives the bytes at an absolute path, or None. Packs always come from the package."""
    path = os.path.abspath(path)
    walk = _ExtendsWalk(read)
    if cause := walk.visit(path, read, ()):
        missing = Diagnostic(path, 1, 1, "unreadable", f"cannot read the policy: {cause}")
        return Loaded(None, [missing], walk.sources)
    # If a file could not be read, it may define any name, so no name is reported as unknown.
    if walk.complete:
        _check_names(walk.layers)
    diagnostics = in_order(each for layer in walk.layers for each in layer.document.diagnostics)
    policy = None if diagnostics else merge(walk.layers)
    return Loaded(policy, diagnostics, walk.sources, tuple(walk.layers))


class _ExtendsWalk:
    """Follows `extends` depth first. A file that is reached twice applies once."""

    def __init__(self, read: Reader) -> None:
        self.read = read
        self.sources: dict[str, bytes | None] = {}
        self.layers: list[Layer] = []
        self.complete = True

    def visit(self, path: str, read: Reader, chain: tuple[str, ...]) -> str:
        """Load the file and those that it extends. Return why it cannot be read, or ""."""
        self.sources[path] = None
        try:
            data = self.sources[path] = read(path)
        except OSError as error:
            return (error.strerror or str(error)).lower()
        if data is None:
            return "no such file"
        layer = Layer(data, path)
        self.complete &= layer.understood
        for place, name in layer.extends():
            if fault := self._extend(name, (*chain, path)):
                code, message, fix = fault
                layer.report(place, code, message, fix)
                self.complete = False
                if code == "too-large":
                    break
        self.layers.append(layer)
        return ""

    def _extend(self, name: str, chain: tuple[str, ...]) -> tuple[str, str, str] | None:
        """Load what `name` refers to. On failure, return the error's code, message and fix."""
        is_pack = not ({"/", "\\", "."} & set(name))
        if is_pack:
            path = os.path.join(packs_folder(), f"{name}.yaml")
        else:
            path = os.path.normpath(os.path.join(os.path.dirname(chain[-1]), name))
        if path in chain:
            circle = " -> ".join(map(os.path.basename, (*chain[chain.index(path) :], path)))
            return "circular-extends", f"`extends` goes in a circle: {circle}", "remove one link"
        if self.sources.get(path) is not None:
            return None
        if len(self.sources) >= MAX_FILES:
            return "too-large", f"a policy is made of more than {MAX_FILES} files", "join some"
        if is_pack and name not in pack_names():
            self.sources[path] = None
            return "missing-extends", f"unknown pack {quoted(name)}", suggest(name, pack_names())
        if cause := self.visit(path, read_file if is_pack else self.read, chain):
            fix = "give a pack's name, or a path from this file's folder, with `/`"
            return "missing-extends", f"cannot read {quoted(name)}: {cause}", fix
        return None


def _check_names(layers: list[Layer]) -> None:
    """Each `off` and each claim must name a rule that exists."""
    defined: dict[str, set[str]] = {section: set() for section in SECTIONS}
    active: dict[str, dict[str, Layer]] = {section: {} for section in SECTIONS}
    for layer in layers:
        for section, name in layer.removes:
            active[section].pop(name, None)
            if name not in defined[section] and section not in SINGLE_RULES:
                message = f"`{section}` inherits no rule {quoted(name)} to switch off"
                fix = suggest(name, sorted(defined[section]))
                layer.report((section, name), "unknown-rule", message, fix, key=True)
        for section in SECTIONS:
            defined[section].update(layer.rules(section))
            active[section].update(dict.fromkeys(layer.rules(section), layer))
    checks = list(active["checks"])
    for name, layer in active["claims"].items():
        claim = layer.rules("claims")[name]
        check = claim.get("check") if isinstance(claim, dict) else None
        if isinstance(check, str) and check not in checks:
            place: Path = ("claims", name, "check")
            fix = suggest(check, checks) if checks else "define it under `checks`"
            layer.report(place, "unknown-rule", f"there is no check {quoted(check)}", fix)


def has_rules(policy: Policy) -> bool:
    return any(getattr(policy, section) for section in SECTIONS)


def merge(layers: Sequence[Layer]) -> Policy:
    merged = Policy()
    bare = None  # Bare lists such as `protect: [tests/]` add up across files, in this one rule.
    for layer in layers:
        own = layer.policy
        for section, name in layer.removes:
            getattr(merged, section).pop(name, None)
        for section in SECTIONS:
            rules = getattr(merged, section)
            for name, rule in getattr(own, section).items():
                line, _ = layer.document.position((section, name), key=True)
                changes: dict[str, Any] = {"name": name, "file": layer.document.file, "line": line}
                is_bare = section == "protect" and layer.has_bare_list()
                if is_bare and bare is not None and rules.get(BARE_RULE) is bare:
                    added = [glob for glob in rule.paths if glob not in bare.paths]
                    changes["paths"] = [*bare.paths, *added]
                rules[name] = rule.model_copy(update=changes)
                bare = rules[name] if is_bare else bare
        merged.loop = merged.loop.model_copy(update=own.loop.model_dump(exclude_unset=True))
        merged.reasons |= own.reasons
        merged.extends = own.extends
        if "enforce" in own.model_fields_set:
            merged.enforce = own.enforce
    return merged


def load_sound(path: str, read: Reader, name: str = "the policy") -> Loaded:
    """Load a policy for a command that cannot go on without it."""
    loaded = load(path, read)
    if not loaded.policy:
        problems = "\n".join(map(str, loaded.diagnostics[:5]))
        raise GateError(f"{name} is broken:\n{problems}")
    return loaded
