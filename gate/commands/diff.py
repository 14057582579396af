"""Show what the working tree's changes do to the tests. Exits 1 if they now check less.

Compares the working tree, new files included, with the merge base of REF and HEAD. It runs nothing
and needs no state. Without a policy it finds the tests by their names. With --base the policy
comes from the merge base, so a branch cannot loosen its own rules. A looser policy and weaker
hooks count as checking less. Under pre-commit it reads what is being committed, or the range.
"""

from __future__ import annotations

import argparse
import os
import sys
from typing import TYPE_CHECKING

from gate import paths
from gate.commands import diff_output
from gate.commands.diff_review import changes_in
from gate.errors import GateError
from gate.policy.globs import first_match
from gate.rules.receipt.items import most_doubtful_first
from gate.text import one_line
from gate.workspace import locate
from gate.workspace.repository.policy_files import PolicyFiles
from gate.workspace.repository.spans import Span, span_of

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from gate.changes import TestChange
    from gate.policy.schema import Policy


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--base", metavar="REF", help="compare with this branch (default: HEAD)")
    parser.add_argument(
        "--exact", action="store_true", help="compare with REF itself, not with the merge base"
    )
    parser.add_argument("--format", choices=list(diff_output.FORMATS), default="text")
    parser.add_argument("--all", action="store_true", help="show harmless changes too")
    parser.add_argument(
        "--allow",
        metavar="GLOB",
        action="append",
        default=[],
        help="accept the changes to these files: they are listed, and do not fail the run",
    )


def run(options: argparse.Namespace) -> int:
    if options.exact and options.base is None:
        raise GateError("--exact needs --base")
    folder, changes = reviewed(options.base, options.exact, options.allow, os.environ)
    shown = [each for each in changes if options.all or each.level != "harmless"]
    if options.format == "github":
        print(diff_output.as_annotations(shown, folder))
    elif options.format == "text":
        print(diff_output.as_text(shown, sys.stdout.isatty() and not os.environ.get("NO_COLOR")))
    else:
        print(diff_output.FORMATS[options.format](shown))
    return int(any(each.level == "weaker" for each in shown))


def reviewed(
    base: str | None, is_exact: bool, allow: Sequence[str], environ: Mapping[str, str]
) -> tuple[str, list[TestChange]]:
    """The project's folder within its repository, and the changes, the most doubtful first."""
    top = locate.possible_roots(os.getcwd())[-1]
    if not os.path.lexists(f"{top}/.git"):
        raise GateError("`gate diff` needs a git repository")
    span = span_of(top, base, is_exact, environ)
    if span.note:
        _tell(span.note)
    root, policy = _policy(span)
    changes = changes_in(span, root, policy)
    if allow:
        from gate.policy.patterns import compile_globs

        allowed = compile_globs(allow)
        for at, each in enumerate(changes):
            if each.level == "weaker" and first_match(allowed, each.path):
                changes[at] = each.but(level="changed", note="allowed")
    return paths.below(root, top) or "", most_doubtful_first(changes)


def _tell(text: str) -> None:
    """Standard output is left to the chosen format."""
    print(f"gate: {text}.", file=sys.stderr)


def _policy(span: Span) -> tuple[str, Policy | None]:
    """Find the project's root, and the policy by which the changes are judged."""
    files = PolicyFiles(os.getcwd(), span.starts[0] if span.is_branch else "")
    found = files.find()
    nearest = next(filter(None, map(files.policy_in, files.roots)), None)
    if nearest and not files.is_gates(nearest):
        name = one_line(paths.below(nearest, files.top) or nearest)
        outcome = "it is passed over" if found else "gate works as with no policy"
        _tell(f"{name} is not a policy of gate's, so {outcome}")
    if not found:
        return files.top, None
    from gate.policy.load import load, load_sound

    root, path = found
    try:
        return root, load_sound(path, files.read).policy
    except GateError:
        # If this were an error too, no branch that mends the policy could be merged.
        later = PolicyFiles(root, span.end)
        mended = later.policy_in(root)
        if not (span.is_branch and mended and load(mended, later.read).policy):
            raise
    _tell("the policy at the base is broken, so gate works as with no policy")
    return root, None
