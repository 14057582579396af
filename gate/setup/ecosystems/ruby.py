"""Ruby's projects, whose tasks are rake's."""

from __future__ import annotations

from gate.runners.known.ruby import bundled
from gate.setup.ecosystems.general import Ecosystem


class _Gems(Ecosystem):
    def task_runners(self) -> list[str]:
        # Under Rails, rake only hands the tests on to `rails test`.
        return [] if "bin/rails" in self.folder.files else [bundled(self.folder, "rake")]


ECOSYSTEM = _Gems
