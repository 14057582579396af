"""Accept the agent's changes to protected files: they become the trusted version.

Without a path it accepts them all, and also whatever a turn has left unresolved.
Only you may run it: it refuses inside Claude Code.
"""

from __future__ import annotations

import argparse
import os
import sys

from gate.clients.table import is_agents_process
from gate.commands.projects import add_policy_argument, refuse_unknown, trees_here
from gate.text import one_line
from gate.tracking.held import unresolved
from gate.workspace import journal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files or folders (default: all)")
    add_policy_argument(parser)


def run(options: argparse.Namespace) -> int:
    if is_agents_process(os.environ):
        advice = "Run it in your own terminal, or put `gate: allow PATH` on a line of your prompt."
        print(f"gate: only the user may approve, not the agent. {advice}", file=sys.stderr)
        return 1
    lines = []
    for trees in trees_here(options.policy):
        project, approved = trees.project, []
        for changes in unresolved.open_changes(trees):
            tree = changes.tree
            paths = list(dict.fromkeys(each.path for each in changes.findings if each.path))
            if options.paths:
                paths = [path for path in paths if unresolved.named_by(tree, path, options.paths)]
            unresolved.approve(changes, paths)
            approved += [project.key_of(tree.location(path)) for path in paths]
        accepted = [] if options.paths else unresolved.accept_turns(project)
        if approved or accepted:
            journal.append(project.state, event="approve", paths=approved, notices=accepted)
        lines += [f"Approved {one_line(path)}" for path in approved]
        lines += [f"Accepted: {one_line(text, 400)}" for text in accepted]
    refuse_unknown([] if lines else options.paths)
    print("\n".join(lines) or "Nothing to approve.")
    return 0
