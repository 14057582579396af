"""Writes the text of a first policy."""

from __future__ import annotations

import sys
from collections.abc import Sequence

import yaml

from gate.setup.find_tests import FoundCheck, Survey
from gate.setup.protected_globs import literal

_HEAD = "# What the agent may change, and what must pass before it may finish."
_AFTER_EDITING = "# After an edit, `gate lint` finds mistakes. The hooks need no change."
_SAFETY_PACKS = ("secrets", "git-safety")


def flow(value: str | Sequence[str]) -> str:
    """Return YAML on one line, quoted only where it must be."""
    if not isinstance(value, str):
        return _dump(list(value), flow=True, text="".join(value))
    return _dump([value], flow=False, text=value).removeprefix("- ")


def _dump(value: list[str], *, flow: bool, text: str) -> str:
    style = None if text.isprintable() else '"'
    return yaml.safe_dump(
        value, default_flow_style=flow, default_style=style, allow_unicode=True, width=sys.maxsize
    ).rstrip("\n")


def _timeout(seconds: float | None) -> list[str]:
    return [f"    timeout: {seconds:g}"] if seconds else []


def _text(lines: list[str], head: str = _HEAD) -> str:
    return "\n".join([head, _AFTER_EDITING, "version: 1", *lines, ""])


def as_asked(check: str | None, protect: Sequence[str], timeout: float | None) -> str:
    lines = []
    if protect:
        lines += ["", "protect:", "  tests:", f"    paths: {flow(protect)}", "    mode: locked"]
    if check:
        lines += ["", "checks:", "  tests:", f"    run: {flow(check)}", *_timeout(timeout)]
    return _text(lines)


def for_user() -> str:
    head = "# What the agent may not do in any project. Globs start at each project's root."
    return _text([f"extends: {flow(_SAFETY_PACKS)}"], head)


def for_project(survey: Survey, timeout: float | None) -> str:
    lines = [f"extends: {flow(_SAFETY_PACKS)}", ""]
    lines += _protect(survey)
    lines += ["", "shortcuts: true  # green that is faked outside the tests"]
    if not survey.checks:
        lines += [
            "",
            "checks:",
            "  # No test runner was found. To name one:",
            "  # tests: make test",
        ]
        return _text(lines)
    lines += ["", "checks:  # run when the agent stops, if it changed a file"]
    for check in survey.checks:
        lines += [*_check(check, survey.prose), *_timeout(timeout)]
    lines += ["", 'claims:  # "the tests pass" must be true when the agent says it']
    for check in survey.checks:
        lines += _claim(check, is_alone=not survey.checks[1:])
    return _text(lines)


def _protect(survey: Survey) -> list[str]:
    lines = [
        "protect:",
        "  tests:",
        f"    paths: {flow(survey.tests)}",
        "    mode: review  # you are told what changed tests now say; a weaker test needs your yes",
    ]
    if survey.look_alikes:
        lines.append(f"    except: {flow(survey.look_alikes)}  # named like tests, and hold none")
    if survey.scripts:
        lines += [
            "  test-script:  # it decides what the check runs",
            f"    paths: {flow(survey.scripts)}",
            "    mode: report  # the agent may change it, but must say so",
        ]
    return lines


def _check(check: FoundCheck, prose: list[str]) -> list[str]:
    lines = [f"  {flow(check.name)}:", f"    run: {flow(check.command)}"]
    if check.folder:
        lines.append(f"    cwd: {flow(check.folder)}")
    kinds = {"packages that it does not use": check.unrelated, "prose that no test reads": prose}
    if why := ", and ".join(kind for kind, globs in kinds.items() if globs):
        lines.append(f"    except: {flow(check.unrelated + prose)}  # {why}")
    return lines


def _claim(check: FoundCheck, *, is_alone: bool) -> list[str]:
    name = flow(check.name)
    lines = [f"  {name}:", "    says: tests-pass", f"    check: {name}"]
    if check.folder and not is_alone:
        lines.append(f"    when: {flow([literal(check.folder) + '/'])}")
    return lines
