"""Blanks out the values in secret files, wherever a test or a command has printed them."""

from __future__ import annotations

import re

from gate.rules.protect import secret_rule
from gate.workspace.files import read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gate.runtime.tree import Tree

_LARGEST_FILE = 2**18
_LINE = r"""(?m)^[ \t]*(?:export )?(?:"?([\w.-]+)"?[ \t]*[=:])?[ \t]*["']?([^\s"']{6,})"""


def scrubber(tree: Tree) -> Callable[[str], str]:
    project = tree.project
    values: set[str] = set()
    if any(rule.secret for rule in project.policy.protect.values()):
        for path in tree.scan_watched()[1].paths():
            if secret_rule(project.policy, path, project.ignore_case):
                text = (read_bytes(tree.location(path), _LARGEST_FILE) or b"").decode(
                    errors="replace"
                )
                values.update(v for name, v in re.findall(_LINE, text) if _is_telling(name, v))

    def scrub(text: str) -> str:
        for value in sorted(values, key=len, reverse=True):
            text = text.replace(value, "[redacted]")
        return text

    return scrub


def _is_telling(name: str, value: str) -> bool:
    """A setting such as `localhost` is no secret, and blanking it would garble a failure."""
    is_named_so = re.search(r"(?i)secret|token|pass|key|credential|auth", name)
    return bool(is_named_so or (len(value) >= 8 and not value.isalpha()))
