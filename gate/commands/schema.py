"""Print the policy's JSON Schema.

For completion and validation in an editor, save it beside the policy:

  gate schema > .claude/policy.schema.json

and start the policy with this line:

  # yaml-language-server: $schema=policy.schema.json
"""

from __future__ import annotations

import argparse

from gate.policy.json_schema import json_schema_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command takes no arguments."""


def run(options: argparse.Namespace) -> int:
    print(json_schema_text(), end="")
    return 0
