"""Cargo's workspaces."""

from __future__ import annotations

from gate.setup.ecosystems.general import Ecosystem


class _Crates(Ecosystem):
    def must_run_as_one(self, command: str) -> bool:
        """cargo builds a workspace as one, and two runs of it would wait for each other."""
        return "--workspace" in command


ECOSYSTEM = _Crates
