"""The argument parser. Only the chosen command's module is imported."""

from __future__ import annotations

import argparse
import importlib
import io
import os
import sys

from gate import __version__
from gate.errors import GateError
from gate.text import plain

COMMANDS = {
    "init": "write a policy and register the hook",
    "lint": "find mistakes in a policy and in its wiring",
    "test": "play a policy's own test cases",
    "explain": "show the decision on one call, and the rule behind it",
    "check": "give the Stop verdict without an agent, for a terminal or CI",
    "status": "show how the last turn ended; exit 1 while it is unresolved",
    "log": "show what was decided, and why",
    "approve": "accept the agent's changes to protected files",
    "restore": "put the trusted version of protected files back",
    "doctor": "prove that the hooks fire and deny",
    "schema": "print the policy's JSON Schema",
    "uninstall": "remove gate's hook entries, and nothing else",
    "hook": "answer one Claude Code event, given on stdin",
}


def run(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    parser = argparse.ArgumentParser(
        prog="gate",
        description="One policy file in place of hand-written Claude Code hooks.",
        epilog="Start with `gate init`. `gate COMMAND --help` describes a command.",
    )
    parser.add_argument("--version", action="version", version=f"gate {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary)
        if arguments[:1] == [name]:
            module = importlib.import_module(f"gate.commands.{name}")
            subparser.description = module.__doc__
            subparser.formatter_class = argparse.RawDescriptionHelpFormatter
            subparser.set_defaults(run_command=module.run)
            module.add_arguments(subparser)
    options = parser.parse_args(arguments or ["--help"])
    try:
        code = int(options.run_command(options))
        sys.stdout.flush()
        return code
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python would flush again as it exits
        return 1
    except (GateError, OSError) as error:
        print(plain(f"gate: {error}"), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
