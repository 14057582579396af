"""Answer one event of an agent's client, given on stdin.

Prints the client's decision JSON or nothing, and always exits 0. `gate init` registers it.
"""

from __future__ import annotations

import json
import os
import sys
import time

from gate.clients import delivery, plugin
from gate.errors import GateError, TooSlow
from gate.handlers.dispatch import judge
from gate.hook_events import JUDGE_MARK
from gate.tracking.project import ProjectOptions
from gate.verdict import Verdict, signed
from gate.workspace import locate, system

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse
    from collections.abc import Mapping
    from typing import Any

STDIN_SECONDS = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--policy", metavar="FILE", help="use this policy, not the project's")


def run(options: argparse.Namespace) -> int:
    return serve(["--policy", options.policy] if options.policy else [])


def serve(arguments: list[str]) -> int:
    system.raise_on_termination(GateError("the client stopped it before it had finished"))
    # So far the process has done nothing but compute.
    data, started = b"", time.time() - time.process_time()
    try:
        data = _read_stdin()
        replies = respond(
            data, os.environ, ProjectOptions(_policy_flag(arguments), started=started)
        )
    except Exception as error:
        replies = _unanswerable(data, os.environ, error)
    system.ignore_termination()
    _print(replies)
    return 0


def respond(
    data: bytes, environ: Mapping[str, str], options: ProjectOptions
) -> list[dict[str, Any]]:
    """Return the objects to print, one on each line."""
    if environ.get(JUDGE_MARK):
        return []
    try:
        received = delivery.receive(data)
    except delivery.UnknownClient as error:
        return _to_unknown_client(error)
    except GateError as error:
        return _unanswerable(data, environ, error)
    if not received.event.name:
        return []
    folders = received.project_folders(environ, _current_folder())
    start = next(filter(locate.find_policy, folders[:-1]), folders[-1] if folders else "")
    is_idle = False
    if environ.get(plugin.ROOT_VARIABLE):
        from gate.tracking import plugin_use

        if plugin_use.is_plugins_hook(environ):
            if plugin_use.settings_will_answer(received, start, environ):
                return []
            is_idle = not plugin_use.has_policy(start, environ)
            # A client that one of the checks starts must not take its own hooks for the plugin's.
            environ = {key: value for key, value in environ.items() if key != plugin.ROOT_VARIABLE}
    if words := plugin.command_in(received.event.prompt):
        return [] if options.policy_flag else [plugin.answer(_output_of(words, start, environ))]
    if is_idle:
        return []
    if not received.client.shows_progress or received.event.name != "Stop":
        return received.reply(_wrapped(judge(received.event, start, environ, options)))
    from gate.handlers.waiting import Waiting

    with Waiting(lambda text: _print([received.progress(text)])) as waiting:
        verdict = judge(received.event, start, environ, options.but(progress=waiting))
        return received.reply(_wrapped(verdict))


def _wrapped(verdict: Verdict) -> Verdict:
    """Fit what the user reads at the end of a turn to a terminal. The journal has it unbroken."""
    # What gate only reports holds a check's own output.
    if not verdict.notices or verdict.outcome in ("", "reported"):
        return verdict
    from gate.rules.receipt.layout import fitted

    return verdict.but(notices=tuple(fitted(signed(each)) for each in verdict.notices))


def _print(replies: list[dict[str, Any]]) -> None:
    try:
        with open(1, "wb", closefd=False) as stdout:
            stdout.write("".join(f"{json.dumps(reply)}\n" for reply in replies).encode())
    except OSError:
        return  # nobody is listening any more


def _output_of(words: list[str], folder: str, environ: Mapping[str, str]) -> str:
    import subprocess

    command = [sys.executable, "-P", "-m", "gate", *words]
    done = subprocess.run(command, cwd=folder, env=environ, input=b"", capture_output=True)
    return (done.stdout + done.stderr).decode(errors="replace").strip()


def answer(data: bytes, environ: Mapping[str, str], options: ProjectOptions) -> dict[str, Any]:
    """Return the reply alone, without any line of progress before it."""
    return [{}, *respond(data, environ, options)][-1]


def _current_folder() -> str:
    try:
        return os.getcwd()
    except OSError:
        return ""  # the agent has deleted it


def _unanswerable(
    data: bytes, environ: Mapping[str, str], error: Exception
) -> list[dict[str, Any]]:
    guessed, notice = delivery.guess(data, environ), f"gate checked nothing, since {error}."
    is_call = guessed.event.name == "PreToolUse"
    return guessed.reply(Verdict("deny" if is_call else "pass", notice, (), (notice,)))


def _to_unknown_client(error: GateError) -> list[dict[str, Any]]:
    """Nobody knows which field it shows or obeys, so the notice goes to stderr as well."""
    notice = f"gate checked nothing, since {error}. `gate init --help` lists the clients it knows."
    print(notice, file=sys.stderr, flush=True)
    return [{"systemMessage": notice}]


def _policy_flag(arguments: list[str]) -> str | None:
    """By hand, since argparse is slow to import and answers a mistake with exit 2, a block."""
    if not arguments:
        return None
    first, *rest = arguments
    match [*first.split("=", 1), *rest]:
        case ["--policy", file]:
            return file
    raise GateError(f"`gate hook` takes only `--policy FILE`, not `{' '.join(arguments)}`")


def _read_stdin() -> bytes:
    """What has come by the time limit is used, so a writer that never closes is still answered."""
    chunks: list[bytes] = []
    size = 0
    try:
        with system.TimeLimit(STDIN_SECONDS, "reading the event"):
            while chunk := system.read_input(2**20):
                # The rest of an event past the limit is read too, lest the writer's pipe break.
                if size <= delivery.EVENT_LIMIT:
                    chunks.append(chunk)
                size += len(chunk)
    except TooSlow:
        pass
    return b"".join(chunks)
