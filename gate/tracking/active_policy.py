"""Keeps the policy in force in the state, and replaces it only when the user changes it."""

from __future__ import annotations

import binascii
import os
import time

from gate import __version__
from gate.errors import GateError
from gate.policy import compiled
from gate.workspace import locate
from gate.workspace.files import read_bytes, remove

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any, TypedDict

    from gate.engine.ledger import Ledger
    from gate.policy.schema import ContentRule, Policy, ProtectRule
    from gate.tracking.project import Project

    # This maps each policy file to its content as Latin-1, which carries any bytes through JSON.
    Sources = dict[str, str | None]

    class Attempt(TypedDict):
        gate: str
        path: str
        sources: Sources
        policy: Any  # This is the compiled policy, or None if there were errors.
        error: str

    class StoredPolicy(TypedDict):
        good: Attempt | None
        failed: Attempt | None


# If another conversation's call has been open for this many seconds, a change to the policy counts
# as the user's.
_PATIENCE = 60


class NoPolicy(GateError):
    pass


class BrokenPolicy(GateError):
    pass


def _text(data: bytes | None) -> str | None:
    return None if data is None else data.decode("latin-1")


def _is_current(attempt: Attempt | None, path: str | None) -> bool:
    if not attempt or attempt["gate"] != __version__ or attempt["path"] != path:
        return False
    return all(_text(read_bytes(file)) == text for file, text in attempt["sources"].items())


def _compile(path: str, kept: Sources | None = None) -> Attempt:
    from gate.policy.load import load

    def read_kept(file: str) -> bytes | None:
        text = (kept or {}).get(file)
        return None if text is None else text.encode("latin-1")

    loaded = load(path, read_kept) if kept else load(path)
    return {
        "gate": __version__,
        "path": path,
        "sources": {file: _text(data) for file, data in loaded.sources.items()},
        "policy": loaded.policy and compiled.dump(loaded.policy),
        "error": "\n".join(map(str, loaded.diagnostics[:5])),
    }


def adopt(project: Project, policy: Policy, sources: Mapping[str, object]) -> None:
    project.policy = policy
    places = [] if project.flag else [f"{project.root}/{name}" for name in locate.POLICY_NAMES]
    project.policy_files = [*places, *sources]
    text = repr((__version__, sources)).encode()
    project.policy_key = f"{binascii.crc32(text):08x}{len(text):x}"
    use_links(project, project.state.read("links") or {})


def rules_on_paths(policy: Policy) -> dict[str, ProtectRule | ContentRule]:
    """Return the rules that guard files, under names such as `protect.tests`."""
    protect = {f"protect.{name}": rule for name, rule in policy.protect.items()}
    return {**protect, **{f"content.{name}": rule for name, rule in policy.content.items()}}


def use_links(project: Project, links: dict[str, dict[str, str]]) -> None:
    """Give each rule the links that it follows. They change what it covers, and so the key."""
    if links or project.links:
        for name, rule in rules_on_paths(project.policy).items():
            vars(rule)["links"] = links.get(name, {})
    suffix = f"+{binascii.crc32(ascii(links).encode()):08x}" if links else ""
    project.links, project.policy_key = links, project.policy_key.partition("+")[0] + suffix


def _use(project: Project, attempt: Attempt) -> None:
    adopt(project, compiled.revive(attempt["policy"]), attempt["sources"])


def use_stored(project: Project) -> bool:
    """Set the policy that the last hook used, if there is one, whatever the file says now."""
    stored: StoredPolicy | None = project.state.read("policy")
    good = stored and stored["good"]
    if not good or good["gate"] != __version__:
        return False
    _use(project, good)
    return True


def refresh(project: Project, look: Callable[[], Ledger], conversation: str = "") -> None:
    """Set the project's policy. `look` syncs the root's ledger, to learn who changed the file."""
    stored: StoredPolicy | None = project.state.read("policy")
    good, failed = (stored["good"], stored["failed"]) if stored else (None, None)
    path = project.flag or locate.policy_in(project.root)
    project.policy_error = ""
    if good and _is_current(good, path):
        return _use(project, good)
    if good and good["gate"] != __version__:
        good = _compile(good["path"], good["sources"])
        good = good if good["policy"] else None
    if good:
        _use(project, good)
        if not _is_current(failed, path) and not _is_users(project, look(), conversation):
            return None
    if not path or not os.path.lexists(path):
        remove(project.state.path("policy.json"))
        place = f"at {project.flag}" if project.flag else f"in {project.root}"
        raise NoPolicy(f"there is no policy {place}")
    attempt = failed if failed and _is_current(failed, path) else _compile(path)
    if attempt["policy"]:
        good, failed = attempt, None
    else:
        failed, project.policy_error = attempt, attempt["error"]
    with project.state:
        project.state.write("policy", {"good": good, "failed": failed})
    if not good:
        project.policy_files = list(attempt["sources"])
        raise BrokenPolicy(project.policy_error)
    return _use(project, good)


def _is_users(project: Project, ledger: Ledger, conversation: str) -> bool:
    for path in map(project.key_of, project.policy_files):
        if path in ledger.held:
            return False
        if path not in ledger.pending:
            continue
        for id in ledger.pending[path].calls:
            call = ledger.calls[id]
            if call.conversation == conversation or time.time() - call.at < _PATIENCE:
                return False
    return not ledger.policy_waits
