"""Tells gate's policy from another tool's `policy.yaml`.

It goes by the text, since a mistyped policy may not be YAML, and a warm hook loads no parser.
"""

from __future__ import annotations

import re

# plugin/without-gate looks for the same sections.
_SECTIONS = (
    "extends", "protect", "shortcuts", "checks", "commands", "tools", "content", "claims", "judges",
    "context",
)  # fmt: skip
# These are all of the schema's top-level keys but `version`, which many formats have.
KEYS = (*_SECTIONS, "enforce", "loop", "reasons")
_KUBERNETES_KEYS = {"apiversion", "kind"}
_KEY = r"""("[^"\n]*"|'[^'\n]*'|\w[\w.-]*)"""


def is_gates_policy(data: bytes | None) -> bool:
    """Whether the file is meant for gate, which a file with mistakes can be too."""
    keys = _top_level_keys(data or b"")
    if keys >= _KUBERNETES_KEYS:
        return False
    if not keys.isdisjoint(_SECTIONS):
        return True
    from difflib import get_close_matches

    # One near miss among other keys proves nothing: `project` is a letter away from `protect`.
    alike = [key for key in keys if ":" not in key and get_close_matches(key, KEYS, cutoff=0.75)]
    return len(alike) > len(keys) / 2


def _top_level_keys(data: bytes) -> set[str]:
    # This drops a byte order mark, and the zeros with which UTF-16 pads each letter.
    text = data.replace(b"\0", b"").decode("ascii", "ignore")
    lines = [line for line in text.splitlines() if not re.match(r"\s*(#|---|%|```|$)", line)]
    if not lines:
        return set()
    if lines[0].lstrip().startswith("{"):
        keys = re.findall(rf"[{{,]\s*{_KEY}\s*:", "\n".join(lines))
    else:
        margin = lines[0].removesuffix(lines[0].lstrip(" \t-"))
        keys = re.findall(rf"(?m)^(?:{margin})?{_KEY}", "\n".join(lines))
    names = (key.strip("\"'").lower() for key in keys)
    return {name for name in names if name != "version" and not name.startswith("x-")}
