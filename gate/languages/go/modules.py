"""The module that a folder of Go belongs to."""

from __future__ import annotations

import re

from gate.paths import below, joined, upwards

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def module_around(folder: str, read: Callable[[str], bytes | None]) -> tuple[str, str]:
    """The module's folder and its path. The path is "" if there is no module."""
    for top in upwards(folder):
        text = (read(joined(top, "go.mod")) or b"").decode(errors="replace")
        if found := re.search(r'(?m)^\W*module\s+"?([^\s"]+)', text):
            return top, found[1]
    return "", ""


def import_path_of(folder: str, read: Callable[[str], bytes | None]) -> str:
    top, module = module_around(folder, read)
    return f"{module}/{below(folder, top)}".rstrip("/") if module else ""
