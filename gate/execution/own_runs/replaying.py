"""Answers a runner that starts in a check. It ends at once if it would repeat the agent's run.

Whatever started the runner has by now chosen its interpreter, its arguments and its variables, so
nothing here depends on how either command was spelt.
"""

from __future__ import annotations

import json
import os

from gate.runners.same_run import RunStart
from gate.workspace.artifacts import changed_since

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

OFFERS = "offers.json"
# The start of the name of a file that stands for each run which was not repeated.
REPLAYED = "replayed."


def answer(scratch: str, start: RunStart) -> dict[str, Any]:
    with open(f"{scratch}/{OFFERS}", "rb") as file:
        offered, began = json.load(file), os.path.getmtime(file.name)
    for number, offer in enumerate(offered["offers"]):
        mark = f"{scratch}/{REPLAYED}{number}"
        if _is_repeated_by(offer, start) and not os.path.exists(mark):
            if changed_since(offer["run"]["root"], offered["sources"], began):
                break
            for name, text in (offer["files"] | {f"{REPLAYED}{number}": ""}).items():
                os.makedirs(os.path.dirname(f"{scratch}/{name}"), exist_ok=True)
                with open(f"{scratch}/{name}", "ab") as left:
                    left.write(text.encode())
            return {"status": offer["run"]["status"]}
    return {}


def _is_repeated_by(offer: dict[str, Any], start: RunStart) -> bool:
    earlier = RunStart(**offer["run"]["start"])
    if not offer["run"]["needs_same_path"]:
        earlier.imports_from_folder = start.imports_from_folder
    return start.args in offer["spellings"] and earlier.but(args=start.args) == start
