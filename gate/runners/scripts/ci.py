"""The commands of a CI file, and the settings that keep them from running or from failing."""

from __future__ import annotations

import re

from gate.paths import joined
from gate.runners.scripts.steps import Script
from gate.settings.formats import data_of
from gate.settings.values import array, dig, table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

GITHUB_FILES = r"\.github/(?:workflows/[^/]+|actions/.+/action)\.ya?ml"
GITLAB_FILES = r"\.gitlab(?:-ci|/.+)\.ya?ml"
# Stands for steps that are kept elsewhere, and so may run anything.
ANYTHING = "make ci"
# Actions that run a checker, with the command that they stand for.
_ACTIONS = {
    "golangci-lint-action": "golangci-lint run",
    "ruff-action": "ruff check",
    "pre-commit/action": "pre-commit run",
    "pyright-action": "pyright",
    "clippy": "cargo clippy",
}
_NEVER = r"0|1 *== *[02]|0 *== *1|false(?: *&&.*)?|.*&& *false"
_DEEPEST_TEMPLATE = 5
_MOST_TEMPLATES = 5


def is_ci(path: str) -> bool:
    return bool(re.fullmatch(f"{GITHUB_FILES}|{GITLAB_FILES}", path))


def github_tasks(path: str, text: str) -> Iterator[Script]:
    workflow = table(data_of(path, text))
    jobs = table(workflow, "jobs") or {"runs": workflow.get("runs")}
    for name, job in jobs.items():
        for step in array(job, "steps") or [job]:
            # A step's own settings come first, and then the defaults around it.
            levels = [step, dig(job, "defaults", "run"), dig(workflow, "defaults", "run")]
            folder = _without_expressions(first_of(levels, "working-directory"))
            yield Script(
                path,
                str(name),
                _without_expressions(commands_of(step)),
                "" if "$" in folder else joined(folder),
                str(name),
                env=_variables(table(workflow, "env") | table(job, "env") | table(step, "env")),
                options=("errexit", "pipefail") if first_of(levels, "shell") else ("errexit",),
                excuse=github_excuse(step) or github_excuse(job) or _only_by_hand(workflow),
            )


def first_of(levels: list[Any], key: str) -> str:
    return next((str(value) for each in levels if (value := dig(each, key))), "")


def _without_expressions(text: str) -> str:
    return re.sub(r"\$\{\{.{0,300}?\}\}", "$VALUE", text)


def _variables(given: dict[Any, Any]) -> tuple[str, ...]:
    """Those whose values are written out."""
    plain = (f"{name}={value}" for name, value in given.items() if isinstance(value, str | int))
    return tuple(each for each in plain if re.fullmatch(r"[A-Za-z_]\w*=[^$]*", each))


def commands_of(step: Any) -> str:
    action = str(dig(step, "uses") or "")
    if action.startswith("./") or "/.github/workflows/" in action:
        return ANYTHING
    for word, command in _ACTIONS.items():
        if word in action:
            return f"{command} {dig(step, 'with', 'args') or ''}"
    given = dig(step, "with", "command") or dig(step, "with", "run") or ""
    return str(dig(step, "run") or (f"cargo {given}" if "cargo" in action else given))


def github_excuse(step: Any) -> str:
    def plain(key: str) -> str:
        return str(dig(step, key)).lower().strip("${} ")

    if plain("continue-on-error") == "true":
        return "continue-on-error: true"
    return "if: false" if re.fullmatch(_NEVER, plain("if")) else ""


def events_of(workflow: dict[Any, Any]) -> Any:
    return workflow.get("on", workflow.get(True))  # YAML reads the key `on` as true.


def _only_by_hand(workflow: dict[Any, Any]) -> str:
    """The workflow's events, if no change to the code starts it."""
    events = events_of(workflow)
    if isinstance(events, dict):
        names = [name for name in events if "**" not in array(events[name], "paths-ignore")]
        events = names or ["no change"]
    names = array(events)
    if names and all(name in ("workflow_dispatch", "schedule", "no change") for name in names):
        return f"on: {', '.join(names)}"
    return ""


def gitlab_tasks(path: str, text: str) -> Iterator[Script]:
    jobs = table(data_of(path, text))
    for name, own in jobs.items():
        if str(name).startswith("."):
            continue  # It is a template.
        job = with_templates(own, jobs)
        lines = [str(line) for item in array(job, "script") for line in array(item)]
        yield Script(path, str(name), "\n".join(lines), "", str(name)).but(
            env=_variables(table(jobs, "variables") | table(job, "variables")),
            options=("errexit", "pipefail"),
            excuse=gitlab_excuse(job),
        )
    for _ in array(jobs, "include"):
        yield Script(path, "include", ANYTHING, "", "include")


def with_templates(
    job: Any, jobs: dict[Any, Any], depth: int = _DEEPEST_TEMPLATE
) -> dict[Any, Any]:
    inherited: dict[Any, Any] = {}
    if depth:
        for name in array(job, "extends")[:_MOST_TEMPLATES]:
            inherited |= with_templates(jobs.get(str(name)), jobs, depth - 1)
    return inherited | table(job)


def gitlab_excuse(job: dict[Any, Any]) -> str:
    rules = array(job, "rules") or [job]
    if job.get("allow_failure") is True or all(dig(r, "allow_failure") is True for r in rules):
        return "allow_failure: true"
    if 1 in array(job, "allow_failure", "exit_codes"):
        return "allow_failure: exit_codes"
    if all(dig(rule, "when") in ("manual", "never") for rule in rules):
        return f"when: {dig(rules[0], 'when')}"
    return ""
