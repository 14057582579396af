"""Writes the docs that follow from the code: python tools/generate_docs.py"""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from gate.clients import table as clients
from gate.hook_events import EVENTS
from gate.lint.codes import ERRORS, WARNINGS
from gate.policy import load, patterns, syntax
from gate.policy.json_schema import json_schema, json_schema_text
from gate.policy.schema import SECTIONS
from gate.setup.wiring import registration
from gate.wording import REASONS, RULE_NAMES

DOCS = Path(__file__).resolve().parent.parent / "docs"
MARKER = "<!-- The rest of this page is written by tools/generate_docs.py. -->\n"

TYPES = {"string": "text", "integer": "whole number", "number": "number", "boolean": "boolean"}
OBJECTS = {"protect", "loop", "reasons", *SECTIONS}


def table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    names = list(header)
    rule = "|---" * len(names) + "|\n"
    return "".join([table_row(names), rule, *map(table_row, rows)])


def table_row(cells: Iterable[str]) -> str:
    escaped = (cell.replace("|", "\\|").replace("\n", "\\n") for cell in cells)
    return f"| {' | '.join(escaped)} |\n"


def code(names: Iterable[str], form: str = "{}") -> str:
    return ", ".join(f"`{form.format(name)}`" for name in names)


def yes_or_no(fact: bool) -> str:
    return "yes" if fact else "no"


def kinds(schema: dict[str, Any]) -> list[str]:
    """The forms that a value may take, in words."""
    if "anyOf" in schema:
        return [kind for form in schema["anyOf"] for kind in kinds(form)]
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2].lower()
        return [name if name == "glob" else f"[{name}](#{name})"]
    if "enum" in schema or "const" in schema:
        return [f"`{choice}`" for choice in schema.get("enum") or [schema["const"]]]
    return {"array": ["a list"], "object": ["mapping"], "null": []}.get(
        schema["type"], [TYPES.get(schema["type"], "")]
    )


def options(model: dict[str, Any], linked: Iterable[str] = ()) -> str:
    def row(name: str, schema: dict[str, Any]) -> list[str]:
        if name in linked:
            return [f"`{name}`", f"[{name}](#{name})", "", schema["description"]]
        *most, last = kinds(schema)
        value = schema.get("default")
        default = "" if value in (None, [], {}) else code([json.dumps(value).strip('"')])
        return [
            f"`{name}`",
            f"{', '.join(most)} or {last}" if most else last,
            "required" if name in model.get("required", ()) else default,
            schema["description"],
        ]

    # `reason` means the same in every section, so one sentence under each table covers it.
    rows = [row(name, schema) for name, schema in model["properties"].items() if name != "reason"]
    return f"{model['description']}\n\n" + table(("Key", "Value", "Default", "Meaning"), rows)


def reference() -> list[str]:
    schema = json_schema()
    parts = [f"## Top level\n\n{options(schema, OBJECTS)}"]
    for section, model in SECTIONS.items():
        parts.append(f"## {section}\n\n{options(schema['$defs'][model.__name__])}")
        if section in RULE_NAMES:
            parts.append(f"Its `reason` may use {code(RULE_NAMES[section], '{{{}}}')}.\n")
        if section == "checks":
            parts.append(f"### trusted\n\n{options(schema['$defs']['Trusted'])}")
    reasons = ([f"`{name}`", code(names), text] for name, (names, text) in REASONS.items())
    events = (
        [name, yes_or_no(kind.runs_checks), yes_or_no(kind.takes_context), str(kind.timeout)]
        for name, kind in EVENTS.items()
    )
    limits = {
        "Bytes in a file": syntax.MAX_BYTES,
        "Levels of nesting in a file, with aliases expanded": syntax.MAX_DEPTH,
        "Keys and values in a file, with aliases expanded": syntax.MAX_VALUES,
        "Characters in those keys and values": syntax.MAX_CHARACTERS,
        "Characters in a glob or a regular expression": patterns.MAX_PATTERN,
        "Files in a policy, packs included": load.MAX_FILES,
    }
    return [
        *parts,
        f"## loop\n\n{options(schema['$defs']['Loop'])}",
        "## reasons\n\n" + table(("Name", "Placeholders", "gate's own text"), reasons),
        "## Events\n\n"
        + table(("Event", "Runs checks", "Takes context", "Hook's time-out (s)"), events),
        "## Limits\n\nA policy past a limit is refused with `too-large`.\n\n"
        + table(("What", "At most"), ([what, f"{most:,}"] for what, most in limits.items())),
    ]


def lint_codes() -> list[str]:
    groups = {"Errors": ERRORS, "Warnings": WARNINGS, "Wiring": registration.CODES}
    parts = ["## Lint codes\n\nAn error keeps the policy from loading, in the hook too.\n"]
    for title, codes in groups.items():
        rows = ([f"`{name}`", text] for name, text in codes.items())
        parts.append(f"### {title}\n\n" + table(("Code", "Meaning"), rows))
    return parts


def borrowed_hooks(client: clients.Client) -> Iterator[str]:
    for name in client.also_loads:
        title, setting = clients.CLIENTS[name].title, client.loads_only_with.get(name)
        yield f"{title} if `{setting}` is on" if setting else title


def client_facts(client: clients.Client) -> dict[str, str]:
    can, is_run = client.abilities, bool(client.tested_version)
    cap = f"{can.block_cap} in a {'row' if can.cap_resets_on_call else 'turn'}"
    facts = {
        "Version that the tests run": client.tested_version if is_run else "not run",
        "`gate init` writes": code(client.project_files[:1]) if client.has_own_hooks else "nothing",
        "Also runs the hooks of": ", ".join(borrowed_hooks(client)),
        "Can ask you before a call": can.can_ask,
        "Tells gate a command's exit code": can.has_exit_codes,
        "Lets gate record the agent's own run": bool(client.shell_file_variable),
        "Tells gate the agent's last message": can.has_final_message,
        "Tells gate when a subagent ends": "SubagentStop" in client.events.values(),
        "Lets gate refuse new settings": "ConfigChange" in client.events.values(),
        "Lets the agent type into a command unseen": can.has_unseen_input,
        "Sends gate's reason back as a prompt": can.echoes_stop_reason,
        "Its own cap on blocks": cap if can.block_cap else "none",
        "Shows the receipt and other notices": client.shows_notices,
    }
    return {name: {True: "yes", False: "no"}.get(fact, fact) for name, fact in facts.items()}


def client_tables() -> list[str]:
    facts = {client.title: client_facts(client) for client in clients.CLIENTS.values()}
    names = facts[clients.DEFAULT.title]
    rows = ([name, *(each[name] for each in facts.values())] for name in names)
    parts = [
        "## What each client can do\n\n" + table(["", *facts], rows),
        "Without the agent's last message, a `claims` rule has nothing to judge, and gate cannot"
        " tell that the agent is asking for help, so a red turn ends at gate's cap instead.\n",
    ]
    for client in clients.WITH_SETTINGS:
        hooks = clients.format_of(client)
        if notes := list(filter(None, [hooks.trust_advice, *hooks.limits])):
            if client.has_own_hooks and not hooks.notice_reply:
                notes.append(f"If `gate` is not on PATH, it {hooks.without_program}.")
            parts.append(f"## {client.title}\n\n" + "".join(f"- {note}\n" for note in notes))
    return parts


def generated() -> dict[Path, str]:
    """Each file as it should be. A page's text above the marker is kept."""
    files = {DOCS / "policy.schema.json": json_schema_text()}
    pages = {"reference.md": [*reference(), *lint_codes()], "clients.md": client_tables()}
    for name, parts in pages.items():
        introduction = (DOCS / name).read_text(encoding="utf-8").partition(MARKER)[0]
        files[DOCS / name] = "\n".join([introduction + MARKER, *parts])
    return files


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8", newline="\n")
