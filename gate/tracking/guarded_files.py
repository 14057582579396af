"""Tracks gate's own files, which are the policy, what it extends, and the clients' settings."""

from __future__ import annotations

import os
import time

from gate import paths
from gate.workspace import system
from gate.workspace.files import read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.engine.ledger import Digest
    from gate.tracking.project import Project
    from gate.workspace.store import Store

    Stamped = dict[str, tuple[int | None, Digest]]


class OwnFiles:
    """These files count only in the project's root, since no client loads a worktree's copy."""

    def __init__(self, project: Project, root: str) -> None:
        self.project, self.policy_key = project, project.policy_key
        files = [*project.policy_files, *project.settings_files()] if root == project.root else []
        self.locations = {project.key_of(file): file for file in files}
        self._places: list[tuple[str, str, bool]] | None = None

    def __contains__(self, path: str) -> bool:
        return path in self.locations

    def is_installed(self, path: str) -> bool:
        """Say whether a file came with gate. An upgrade changes it, and gate never puts it back."""
        from gate.policy.packs import is_pack

        is_own = path in self.locations or paths.is_absolute(path) or "site-packages/" in path
        return is_own and is_pack(paths.anchored(path, self.project.root))

    def at(self, location: str, *, or_below: bool = False) -> list[str]:
        """List the files that are at an absolute path, directly or through a link."""
        project = self.project
        if self._places is None:
            listed = [(path, file, os.path.lexists(file)) for path, file in self.locations.items()]
            self._places = listed + [
                (p, project.real(f), True) for p, f, exists in listed if exists
            ]
        found = set()
        for spelling in {paths.normal(location), project.real(location)}:
            for path, place, exists in self._places:
                rest = paths.below(place, spelling, project.ignore_case)
                if rest == "" or (rest and or_below and exists):
                    found.add(path)
        return sorted(found)

    def scan(self, store: Store, known: Stamped) -> Stamped:
        """Return each file's stamp and digest. Links are followed, as gate and the client do."""
        from gate.workspace.scan import stamp_of

        found: Stamped = {}
        for path, location in self.locations.items():
            target = os.path.realpath(location) if system.is_link(location) else location
            stamp = stamp_of(target, time.time_ns())
            known_stamp, _ = known.get(path, (None, None))
            if stamp is None:
                found[path] = (None, "special" if os.path.lexists(location) else None)
            elif stamp and stamp == known_stamp:
                found[path] = known[path]
            else:
                data = read_bytes(location)
                if data is None:
                    found[path] = (stamp, "special")
                else:
                    found[path] = (stamp, store.put_file(path, data, os.stat(location).st_mode))
        return found
