"""Makes paths that stand for all that a glob matches, so that two globs can be compared."""

from __future__ import annotations

import itertools
import re
import string

from gate.policy.glob_syntax import TOKEN, to_regex

# No glob holds a control character, so only a wildcard can match this one.
_ANY = "\x01"
# With a long name and a deep folder, a row of `?` or of `*/` cannot stand in for a star.
_NAMES = [_ANY, _ANY * 16]
_FOLDERS = ["", f"{_ANY}/", f"{_NAMES[-1]}/" * 8]
_MOST_SAMPLES = 5000


def samples_of(glob: str) -> list[str]:
    """A glob that matches all of these matches whatever `glob` does."""
    glob = glob.rstrip(" ")
    if glob.startswith("./"):
        glob = glob.removeprefix(".")
    body = glob.removesuffix("/")
    parts = [[""] if "/" in body else _FOLDERS]
    for token in re.finditer(TOKEN, body.removeprefix("/")):
        text = token[0]
        if token["folders"]:
            parts += [_FOLDERS] if text.endswith("/") else [_FOLDERS, _NAMES]
        elif text.startswith("*"):
            parts.append(["", *_NAMES])
        elif text.startswith("["):
            letters = _ANY + string.printable + text
            parts.append([each for each in letters if re.search(to_regex(f"/x{text}"), f"x{each}")])
        else:
            parts.append([_ANY if text == "?" else text])
    parts.append(["", *(f"/{name}" for name in _NAMES)])
    spellings = map("".join, itertools.islice(itertools.product(*parts), _MOST_SAMPLES))
    matches = re.compile(to_regex(glob), re.S).search
    return [path for path in spellings if all(path.split("/")) and matches(path)]
