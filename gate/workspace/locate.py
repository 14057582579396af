"""Finds the project, its policy, its state folder and its git checkouts."""

from __future__ import annotations

import binascii
import os
import re

from gate import paths
from gate.record import Record
from gate.workspace.files import names_in, read_bytes
from gate.workspace.system import WINDOWS, real_path, user_state_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


POLICY_NAMES = (".claude/policy.yaml", ".claude/policy.yml", "policy.yaml", "policy.yml")
# plugin/without-gate looks for the same sections.
_SECTIONS = (
    "extends", "protect", "shortcuts", "untested", "checks", "commands", "tools", "content",
    "claims", "judges", "context",
)  # fmt: skip
# These are all of the schema's top-level keys but `version`, which many formats have.
POLICY_KEYS = (*_SECTIONS, "enforce", "loop", "reasons")
_KUBERNETES_KEYS = {"apiversion", "kind"}
_KEY = r"""("[^"\n]*"|'[^'\n]*'|\w[\w.-]*)"""


def real(path: str) -> str:
    """Make a path absolute and resolve its symlinks. A Windows path elsewhere is only tidied."""
    if "\0" in path or (paths.has_drive(path) and not WINDOWS):
        return paths.normal(path)
    return paths.normal(real_path(path))


def policy_in(root: str) -> str | None:
    candidates = (f"{root}/{name}" for name in POLICY_NAMES)
    return next(filter(os.path.lexists, candidates), None)


def root_of(policy_path: str) -> str:
    folder = real(os.path.dirname(os.path.abspath(policy_path)))
    return os.path.dirname(folder) if os.path.basename(folder) == ".claude" else folder


def possible_roots(start: str) -> list[str]:
    """List `start` and the folders above it, as far as the top of its repository."""
    roots = []
    for folder in paths.ancestors(real(start)):
        roots.append(folder)
        if os.path.lexists(f"{folder}/.git"):
            break
    return roots


def find_policy(start: str) -> tuple[str, str] | None:
    """Return the nearest project root at or above `start`, and its policy file."""
    for root in possible_roots(start):
        if path := policy_in(root):
            return root, path
    return None


def root_under(policy_path: str, start: str) -> str:
    """Return the root for a policy given by `--policy`: its own project, or else the repository."""
    roots = possible_roots(start)
    if root_of(policy_path) in roots and os.path.basename(policy_path) in POLICY_NAMES:
        return root_of(policy_path)
    return roots[-1] if os.path.lexists(f"{roots[-1]}/.git") else roots[0]


def state_home(environ: Mapping[str, str]) -> str:
    return real(environ.get("GATE_STATE_DIR") or os.path.join(user_state_folder(environ), "gate"))


def folder_name(text: str) -> str:
    """Make a readable file name that is valid on every system and particular to `text`."""
    readable = "".join(c for c in text.rpartition("/")[2][:40] if c.isascii() and c.isalnum())
    data = text.encode("utf-8", "backslashreplace")
    return f"{readable}-{binascii.crc32(data):08x}{binascii.crc32(data[::-1]):08x}"


def state_folder(home: str, root: str, policy_flag: str | None) -> str:
    """Return a tree's state folder. Each policy that guards the tree has a folder of its own."""
    suffix = f"+{folder_name(policy_flag)}" if policy_flag else ""
    return f"{home}/{folder_name(root)}{suffix}"


def ignores_case(root: str) -> bool:
    if paths.has_drive(root):
        return True
    try:
        return root != root.swapcase() and os.path.samefile(root, root.swapcase())
    except (OSError, ValueError):
        return False


def is_gates_policy(data: bytes | None) -> bool:
    """Whether the file is meant for gate, which a file with mistakes can be too.

    It goes by the text, since a mistyped policy may not be YAML, and a warm hook loads no parser.
    """
    keys = _top_level_keys(data or b"")
    if keys >= _KUBERNETES_KEYS:
        return False
    if not keys.isdisjoint(_SECTIONS):
        return True
    from difflib import get_close_matches

    # One near miss among other keys proves nothing: `project` is a letter away from `protect`.
    alike = [
        key for key in keys if ":" not in key and get_close_matches(key, POLICY_KEYS, cutoff=0.75)
    ]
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


class Checkout(Record):
    top: str
    git_folder: str
    common_folder: str  # All worktrees of one repository share this folder.


def _pointer(path: str) -> str:
    return os.fsdecode(read_bytes(path) or b"").removeprefix("gitdir:").strip()


def checkouts_above(path: str) -> list[Checkout]:
    """List the checkouts that hold `path`, innermost first. Starting git would be far slower."""
    found = []
    for top in paths.ancestors(path):
        git_folder = f"{top}/.git"
        if os.path.isdir(git_folder):
            found.append(Checkout(top, git_folder, git_folder))
        elif os.path.isfile(git_folder):
            git_folder = real(paths.anchored(_pointer(git_folder), top))
            common = real(paths.anchored(_pointer(f"{git_folder}/commondir"), git_folder))
            found.append(Checkout(top, git_folder, common))
    return found


def checkout_of(path: str) -> Checkout | None:
    return next(iter(checkouts_above(path)), None)


def tree_holding(path: str, root: str) -> str:
    """Return the project's root in the worktree that holds `path`, or `root` if none does."""
    home = checkout_of(root)
    if not home:
        return root
    for checkout in checkouts_above(path):
        if checkout.common_folder == home.common_folder:
            return paths.normal(f"{checkout.top}/{paths.below(root, home.top)}")
    return root


def is_worktree(root: str) -> bool:
    """Say whether the folder is in a worktree other than its repository's first."""
    checkout = checkout_of(root)
    return checkout is not None and checkout.git_folder != checkout.common_folder


def in_other_checkouts(root: str) -> list[str]:
    """Return the place of `root` in each of the other checkouts of its repository."""
    home = checkout_of(root)
    if not home:
        return []
    listed = f"{home.common_folder}/worktrees"
    dot_gits = [home.common_folder]
    for name in names_in(listed):
        folder = f"{listed}/{name}"
        dot_gits.append(real(paths.anchored(_pointer(f"{folder}/gitdir"), folder)))
    tops = [path.removesuffix("/.git") for path in dot_gits if path.endswith("/.git")]
    return [paths.normal(f"{top}/{paths.below(root, home.top)}") for top in tops if top != home.top]


def nested_checkout(root: str, path: str) -> str:
    """Return the folder of the innermost submodule or other repository that holds a file, or ""."""
    folder = "" if paths.is_absolute(path) else path.rpartition("/")[0]
    while folder and not os.path.lexists(f"{root}/{folder}/.git"):
        folder = folder.rpartition("/")[0]
    return folder
