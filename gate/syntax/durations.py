"""How long a time is that source spells out, as `Duration.ofMillis(50)` and `2.seconds` do."""

from __future__ import annotations

import re

from gate.syntax.node import Node
from gate.syntax.values import number

_SECONDS = {
    "nano": 1e-9,
    "micro": 1e-6,
    "milli": 1e-3,
    "second": 1,
    "minute": 60,
    "hour": 3600,
    "day": 86_400,
}
_UNIT = rf"(?i)(?:of|from_?)?({'|'.join(_SECONDS)})(?:second)?s?"
# These give a duration as a number of some unit.
_MEASURES = r"(?:Total|to|inWhole)(?:Nano|Micro|Milli|Second|Minute)\w*"


def seconds_in(node: Node) -> float | None:
    """None if the node is no duration, or if its length is not known."""
    named = node.callee if node.kind == "call" else node
    given = node.args if node.kind == "call" and node.args else named.children
    if named.kind not in ("name", "member") or len(given) != 1:
        return None
    if re.fullmatch(_MEASURES, named.text):
        return seconds_in(given[0])
    unit, count = re.fullmatch(_UNIT, named.text), number(given[0])
    return count * _SECONDS[unit[1].lower()] if unit and count is not None else None
