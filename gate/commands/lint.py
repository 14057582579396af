"""Find mistakes in a policy and in its wiring, all in one run.

Exits 1 on errors, and with --strict on warnings too. To accept one warning,
end its line in the policy with a comment such as `# lint: ignore unmatched-glob`.
"""

from __future__ import annotations

import argparse
import os
import sys

from gate.errors import GateError
from gate.lint import output
from gate.lint.codes import ADVICE, ERRORS, WARNINGS
from gate.lint.linter import lint
from gate.policy.diagnostic import in_order
from gate.setup.wiring import registration
from gate.workspace.locate import find_policy


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="policies to lint (default: the project's)"
    )
    parser.add_argument("--strict", action="store_true", help="exit 1 on warnings too")
    parser.add_argument(
        "--format",
        choices=("text", "json", "github"),
        default="text",
        help="text for people (the default), json for programs, github for workflow annotations",
    )
    parser.add_argument("--codes", action="store_true", help="list the codes and what they mean")


def run(options: argparse.Namespace) -> int:
    if options.codes:
        for code, meaning in (ERRORS | WARNINGS | registration.CODES).items():
            print(f"{code:24}{meaning}")
        return 0
    project = find_policy(os.getcwd())
    paths = options.files
    if project and not paths:
        _, own_policy = project
        paths = [own_policy]
    if not paths:
        raise GateError("no policy here or in a folder above. Run `gate init`, or name a file.")
    found = in_order(each for path in paths for each in lint(path, project, os.environ))
    if options.format == "json":
        print(output.as_json(found))
    elif options.format == "github":
        print(output.as_annotations(found), end="")
    else:
        colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        print(output.as_text(found, colour))
    mistakes = [each for each in found if each.code not in ADVICE]
    return int(any(options.strict or each.severity == "error" for each in mistakes))
