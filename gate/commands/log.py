"""Show what gate decided, and why, oldest first. Calls that it had no word on are not logged."""

from __future__ import annotations

import argparse
import json
import sys
import textwrap
from typing import Any

from gate.commands.projects import add_policy_argument, projects_here
from gate.text import one_line
from gate.workspace import journal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON Lines")
    parser.add_argument("-n", "--last", type=int, metavar="N", help="only the last N entries")
    add_policy_argument(parser)


def run(options: argparse.Namespace) -> int:
    journals = [journal.entries(project.state) for project in projects_here(options.policy)]
    entries = sorted((e for found, _ in journals for e in found), key=lambda e: str(e.get("time")))
    for entry in entries[0 if options.last is None else max(len(entries) - options.last, 0) :]:
        print(json.dumps(entry) if options.json else _as_text(entry))
    if unreadable := sum(count for _, count in journals):
        print(f"gate: {unreadable} lines are damaged or from a newer gate", file=sys.stderr)
    elif not entries and not options.json:
        print("Nothing is logged for this project yet.")
    return 0


def _as_text(entry: dict[str, Any]) -> str:
    words = [entry.get(key) for key in ("time", "event")]
    words += [
        entry.get("outcome") or entry.get("decision"),
        entry.get("tool"),
        entry.get("subject"),
    ]
    words += entry.get("paths", ())
    words += [
        f"({label} {', '.join(entry[label])})" for label in ("rules", "ran") if entry.get(label)
    ]
    details = "\n".join(filter(None, [entry.get("reason"), *entry.get("notices", ())]))
    heading = "  ".join(one_line(str(word), 400) for word in words if word)
    return f"{heading}\n{textwrap.indent(details, '    ')}".rstrip()
