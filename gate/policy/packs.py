"""Finds the policies that are installed with gate."""

from __future__ import annotations

import os

from gate import paths


def packs_folder() -> str:
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    shipped = os.path.join(package, "packs")
    return shipped if os.path.isdir(shipped) else os.path.join(os.path.dirname(package), "policies")


def is_pack(location: str) -> bool:
    """An upgrade may have moved the installation, so an earlier one's packs count too."""
    folder = paths.normal(location).rpartition("/")[0]
    return folder.endswith("/gate/packs") or folder == paths.normal(packs_folder())
