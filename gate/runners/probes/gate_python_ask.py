"""Asks gate, as a runner starts, whether to record it or to leave it out.

gate/execution/own_runs/asking.py has the exchange.
"""

from __future__ import annotations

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


def needs_same_path(folder: str, had_folder: bool, adds_folders: bool) -> bool:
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
    if not own or list(map(realpath, sys.path)).count(folder) > 1:
        return False
    # pytest would add the folder itself, for a conftest.py or a package of tests in it.
    collected = [
        name
        for name, (file, module) in places.items()
        if type(getattr(module, "__loader__", None)).__name__ == "AssertionRewritingHook"
        and "-packages" not in file
    ]
    is_root = isfile(join(folder, "conftest.py")) or (collected and set(collected) <= set(own))
    return not (adds_folders and is_root)


def note_end(scratch: str, folder: str, had_folder: bool, status: int, adds_folders: bool) -> None:
    import json

    end = {"status": status, "needs_same_path": needs_same_path(folder, had_folder, adds_folders)}
    with open(join(scratch, "end.json"), "w", encoding="ascii") as file:
        json.dump(end, file)
