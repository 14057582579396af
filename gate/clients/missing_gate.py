"""The part of a shared hook's command that tells a teammate without gate how to install it.

The hook for the session's first prompt prints the notice and makes a folder as a mark, and later
hooks that find the mark do nothing. If gate disappears in the middle of a turn there is no mark,
so the hook fails and the client refuses the agent's calls. The notice does not come at the start of
the session, because `claude -p` does not show what that hook says.

A client on Windows may run the same line with PowerShell. That reads `${...}` as a variable that is
not set, so the text inside must hold no brace, and only `gate hook` runs there.
"""

from __future__ import annotations

import re

# plugin/without-gate uses the same mark, so that the plugin and the settings tell the user once.
_MARK = "/tmp/gate-missing-$PPID$CLAUDE_CODE_SESSION_ID"
_OPENING = "${POSIX_ONLY-eval 'command -v gate >/dev/null || "
_CLOSING = f"! test -d {_MARK} || exit 0'}}; "
_NOTICE = "This project uses gate, which is not on your PATH, so nothing is checked. To install it:"
# \173 and \175 are the braces of the JSON object, and \42 is a double quote.
_REPLY = rf"\173\42systemMessage\42:\42{_NOTICE} SOURCE\42\175"
_TELLS = f'(mkdir {_MARK} 2>/dev/null && printf "{_REPLY}"; false) || '
_FROM_A_CLONE = "clone its repository and run pipx install there. The gate on PyPI is another one."
TELLING_EVENT = "UserPromptSubmit"
GIT_URL = r"git\+https://[\w./-]+"


def prefix_for(event: str, git_url: str = "") -> str:
    if event in ("SessionStart", "SessionEnd"):
        return f"{_OPENING}exit 0'}}; "
    source = f"pipx install {git_url}" if git_url else _FROM_A_CLONE
    return _OPENING + _TELLS.replace("SOURCE", source) * (event == TELLING_EVENT) + _CLOSING


def without_prefix(line: str) -> str:
    if not line.startswith(_OPENING):
        return line
    url = re.search(GIT_URL, line) if "git+" in line else None
    known = (
        prefix_for(event, url[0] if url else "") for event in ("", "SessionStart", TELLING_EVENT)
    )
    return next((line.removeprefix(each) for each in known if line.startswith(each)), line)


def installed_from() -> str:
    """Return the git URL that this gate was installed from, unless it holds a user's name."""
    import json
    from importlib import metadata

    try:
        origin = json.loads(
            metadata.distribution("gate-hooks").read_text("direct_url.json") or "{}"
        )
    except metadata.PackageNotFoundError:
        return ""
    url = f"git+{origin.get('url')}"
    return url if "vcs_info" in origin and re.fullmatch(GIT_URL, url) else ""
