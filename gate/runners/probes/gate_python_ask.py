"""Asks gate, as a runner starts, whether to record it or to leave it out.

gate/execution/own_runs/asking.py has the exchange.
"""

from __future__ import annotations

import os
import sys
from os.path import basename, dirname, isfile, join, realpath

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PATIENCE = 60


def arguments(runner: str) -> list[str] | None:
    """None if this process is not the runner itself, but a program that imports it."""
    frame, (program, *args) = sys._getframe(), sys.argv
    while frame.f_back:
        frame = frame.f_back
    main = frame.f_locals.get("mod_name", "") if "runpy" in frame.f_code.co_filename else ""
    module = main.replace(".__main__", "")
    script = basename(program) if basename(dirname(program)) == "bin" else None
    if runner == "django":
        return args if args[:1] == ["test"] else None
    if runner in (module, script) or (runner, script) == ("pytest", "py.test"):
        return args
    if "coverage" in (module, script) and f" -m {runner} " in f" {' '.join(args)} ":
        return args[args.index("-m") + 2 :]
    return None


def imports_from_folder() -> bool:
    return realpath(sys.path[0]) == realpath("")


def ask(script: str, runner: str, args: list[str]) -> dict[str, Any]:
    import json
    import subprocess

    options = (sys.flags.optimize, sys.flags.bytes_warning, sys.warnoptions, sys._xoptions)
    program = realpath(sys.argv[0]) if runner == "django" else ""
    start = {
        "runner": runner,
        "folder": realpath(""),
        "args": args,
        "interpreter": [realpath(sys.prefix), sys.version, repr(options), program],
        "programs": join(realpath(sys.prefix), "bin"),
        "imports_from_folder": imports_from_folder(),
    }
    given, command = json.dumps(start).encode(), ["/bin/sh", script]
    try:
        done = subprocess.run(command, input=given, capture_output=True, timeout=PATIENCE)
        answer: dict[str, Any] = json.loads(done.stdout)
    except (OSError, ValueError, subprocess.SubprocessError):  # gate may have been removed.
        return {}
    return answer


def needs_same_path(folder: str, had_folder: bool) -> bool:
    """Whether the run would have loaded other modules if the folder had, or had not, come first."""
    places = {}
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str) and name != "__main__":
            places[name] = realpath(file), module
    tops = {name: join(folder, name.partition(".")[0]) for name in places}
    own = [name for name, (file, _) in places.items() if file.startswith(tops[name])]
    if not had_folder:
        others = (tops[name] for name in places if "." not in name and name not in own)
        return any(isfile(f"{top}.py") or isfile(f"{top}/__init__.py") for top in others)
    # pytest adds the folder of what it collects, and an editable install adds the project's.
    loaders = (type(getattr(places[name][1], "__loader__", None)).__name__ for name in own)
    is_added = (
        "AssertionRewritingHook" in loaders or list(map(realpath, sys.path)).count(folder) > 1
    )
    is_added |= any("editabl" in repr(each).lower() for each in sys.meta_path)
    return bool(own) and not is_added


def note_end(scratch: str, status: int, folder: str, had_folder: bool) -> None:
    import json

    end = {"status": status, "needs_same_path": needs_same_path(folder, had_folder)}
    with open(os.path.join(scratch, "end.json"), "w", encoding="ascii") as file:
        json.dump(end, file)
