"""Makes the checked project's Python (3.8 or later) import from a copy or a worktree.

An editable install names the project's real folder, either on `sys.path` or in an import finder of
its own. Without this, a run in a copy would test the real folder's code.
"""

from __future__ import annotations

import os
import sys
from os.path import abspath, exists, normcase, realpath  # They are bound now, as tests patch them.

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FROM = list(filter(None, os.environ.get("GATE_IMPORTS_FROM", "").split(os.pathsep)))
TO = os.environ.get("GATE_IMPORTS_TO", "")


def is_in(path: str, folder: str) -> bool:
    return normcase(path + os.sep).startswith(normcase(os.path.join(abspath(folder), "")))


def checkout_of(path: str) -> str:
    """One worktree may lie inside another, so the longest name wins."""
    return max((each for each in (*FROM, TO) if is_in(path, each)), key=len, default="")


def moved(path: str) -> str:
    """Return the same place in the copy, unless the path is not one of the project's own."""
    if not os.path.isabs(path) or "-packages" in path or checkout_of(abspath(path)) == TO:
        return path
    real = realpath(path)
    source = checkout_of(real)
    pythons = [each for each in (sys.prefix, sys.base_prefix) if not is_in(abspath(source), each)]
    if source in ("", TO) or any(is_in(real, each) for each in map(realpath, pythons)):
        return path
    return abspath(TO) + real[len(source) :]


class Redirector:
    """An import finder that corrects the answers of the finders that editable installs add."""

    def __init__(self, finders: list[Any]) -> None:
        self.finders = finders

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        from importlib.machinery import PathFinder
        from importlib.util import spec_from_file_location

        # A namespace package may list the real folder among the places of its modules.
        if path and (places := [moved(each) for each in path]) != list(path):
            return PathFinder.find_spec(name, places)
        for finder in self.finders:
            spec = finder.find_spec(name, path, target)
            if spec and spec.origin and (origin := moved(spec.origin)) != spec.origin:
                if exists(origin):
                    return spec_from_file_location(name, origin)
                if origin.endswith(".py"):
                    raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return None


def start(own_folder: str) -> None:
    sys.path[:] = [entry for entry in sys.path if abspath(entry) != own_folder]
    if FROM and TO:
        sys.path[:] = map(moved, sys.path)
        finders = [each for each in sys.meta_path if "editabl" in repr(each).lower()]
        if finders:
            sys.meta_path.insert(min(map(sys.meta_path.index, finders)), Redirector(finders))
    # The project may have a `sitecustomize` too, which gate's has hidden.
    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ModuleNotFoundError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", ours)
