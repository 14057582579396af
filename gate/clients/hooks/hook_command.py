"""The command that `gate init` writes, and whether any other command line runs `gate hook`.

A committed command must let a teammate without gate work, and most clients refuse every call while
a hook's program is missing. So it answers for gate in that case: with a notice when the turn ends,
which is the event that holds `stop_hook_active`, and with silence otherwise.

It uses `case` because a client on Windows may give the line to PowerShell, which cannot parse the
shell's `if`, nor `||` before version 7. PowerShell reports `case` and `esac` as unknown commands,
and goes on to `gate hook`.
"""

from __future__ import annotations

import json
import re

from gate.record import Record

PLAIN_COMMAND = "gate hook"
SHARED_COMMAND = (
    "case $(command -v gate) in ('') exec sed -n '/stop_hook_active/s|.*|REPLY|p'; esac; gate hook"
)
# The forms of REPLY. Copilot CLI shows only a line of progress, and VS Code runs the same hooks.
SYSTEM_MESSAGE = '{"systemMessage": "NOTICE"}'
PROGRESS_AND_SYSTEM_MESSAGE = '{"type": "progress", "message": "NOTICE", "systemMessage": "NOTICE"}'
_NOTICE = "This project uses gate, which is not on your PATH, so nothing is checked. To install it:"
_FROM_A_CLONE = "clone its repository and run pipx install there. The gate on PyPI is another one."
_GIT_URL = r"git\+https://[\w./-]+"

# What 0.2.0 and 0.3.0 wrote between `_OLD_OPENING` and `'}; gate hook`, by event.
_OLD_OPENING = "${POSIX_ONLY-eval 'command -v gate >/dev/null || "
_OLD_MARK = "/tmp/gate-missing-$PPID$CLAUDE_CODE_SESSION_ID"
_OLD_FALLBACKS = (
    "exit 0",
    f"! test -d {_OLD_MARK} || exit 0",
    rf'(mkdir {_OLD_MARK} 2>/dev/null && printf "\173\42systemMessage\42:\42NOTICE\42\175"; false)'
    f" || ! test -d {_OLD_MARK} || exit 0",
)
# What may stand before `gate hook` and still run it.
_LAUNCHER = r"\w+=.*|env|exec|uvx?|pipx|poetry|pdm|hatch|pixi|mise|py|python[\d.]*"


def shared_command(reply: str, git_url: str) -> str:
    return SHARED_COMMAND.replace("REPLY", reply).replace("NOTICE", _notice(git_url))


def _notice(git_url: str) -> str:
    source = f"pipx install {git_url}" if git_url else _FROM_A_CLONE
    return f"{_NOTICE} {source}"


def installed_from() -> str:
    """Return the git URL that this gate was installed from, unless it holds a user's name."""
    from importlib import metadata

    try:
        origin = json.loads(
            metadata.distribution("gate-hooks").read_text("direct_url.json") or "{}"
        )
    except metadata.PackageNotFoundError:
        return ""
    url = f"git+{origin.get('url')}"
    return url if "vcs_info" in origin and re.fullmatch(_GIT_URL, url) else ""


def git_url_in(line: str) -> str:
    found = re.search(_GIT_URL, line) if "git+" in line else None
    return found.group() if found else ""


def is_shared_command(line: str) -> bool:
    replies = (SYSTEM_MESSAGE, PROGRESS_AND_SYSTEM_MESSAGE)
    return any(line == shared_command(reply, git_url_in(line)) for reply in replies)


def is_outdated(line: str) -> bool:
    """Whether an earlier `gate init` wrote the line where today's writes the shared command."""
    if not line.startswith(_OLD_OPENING):
        return line == PLAIN_COMMAND
    notice = _notice(git_url_in(line))
    fallbacks = (each.replace("NOTICE", notice) for each in _OLD_FALLBACKS)
    return any(line == f"{_OLD_OPENING}{each}'}}; {PLAIN_COMMAND}" for each in fallbacks)


def without_notice(line: str) -> str:
    """Return what the line runs where gate is installed."""
    return PLAIN_COMMAND if is_outdated(line) or is_shared_command(line) else line


class GateCall(Record):
    program: str
    policy_flag: str | None
    alone: bool  # the command line runs nothing else


def gate_call_in(command: str, args: object = None) -> GateCall | None:
    """With a list of `args`, the client starts `command` itself and no shell reads it."""
    if isinstance(args, list):
        commands = [[command, *map(str, args)]]
    elif without_notice(command) == PLAIN_COMMAND:
        return GateCall("gate", None, True)
    elif "gate" in command and "hook" in command:
        commands = _split(command)
    else:
        return None
    for words in commands:
        names = [re.split(r"[/\\]", word)[-1].removesuffix(".exe") for word in words]
        for index, name in enumerate(names):
            if name != "gate" or words[index + 1 : index + 2] != ["hook"]:
                continue
            if index == 0 or any(re.fullmatch(_LAUNCHER, each) for each in (words[0], names[0])):
                program = next(word for word in words if not re.match(r"\w+=", word))
                return GateCall(program, _policy_flag(words[index + 2 :]), len(commands) == 1)
    return None


def _split(line: str) -> list[list[str]]:
    """The words of each command. The shell grammar would cost a warm hook too much here."""
    import shlex

    lexer = shlex.shlex(line, posix=True, punctuation_chars=";|&<>")
    lexer.whitespace_split = True
    commands: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word in (";", "|", "||", "&", "&&"):
                commands.append([])
            else:
                commands[-1].append(word)
    except ValueError:
        return []
    return commands


def _policy_flag(arguments: list[str]) -> str | None:
    for word, following in zip(arguments, [*arguments[1:], ""], strict=False):
        name, equals, value = word.partition("=")
        if name == "--policy":
            return value if equals else following
    return None
