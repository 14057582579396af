"""PHP's projects, whose tasks are Composer's scripts."""

from __future__ import annotations

from gate.setup.ecosystems.general import Ecosystem


class _ComposerPackages(Ecosystem):
    def task_runners(self) -> list[str]:
        return ["composer"]


ECOSYSTEM = _ComposerPackages
