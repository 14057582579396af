"""Writes the text of a first policy, as Prettier would. Lines have two spaces for each level."""

from __future__ import annotations

import sys
from collections.abc import Sequence

import yaml

from gate.setup.find_tests import FoundCheck, ProjectSurvey
from gate.setup.prettier_style import PRETTIERS_OWN, Style
from gate.setup.protected_globs import literal

_HEAD = "# What the agent may change, and what must pass before it may finish."
_AFTER_EDITING = "# After an edit, `gate lint` finds mistakes. The hooks need no change."
UNTESTED = "untested: true # new code that no test ran, and new tests that did not run"
_SAFETY_PACKS = "extends: [secrets, git-safety]"


def _timeout(seconds: float | None) -> list[str]:
    return [f"    timeout: {seconds:g}"] if seconds else []


def _text(lines: list[str], style: Style, head: str = _HEAD) -> str:
    return _document([head, _AFTER_EDITING, "version: 1", *lines], style)


def as_asked(
    check: str | None, protect: Sequence[str], timeout: float | None, style: Style = PRETTIERS_OWN
) -> str:
    lines = []
    if protect:
        lines += ["", "protect:", "  tests:", *block_list("    paths:", protect, style)]
        lines += ["    mode: locked"]
    if check:
        lines += ["", "checks:", "  tests:", f"    run: {scalar(check, style)}", *_timeout(timeout)]
    return _text(lines, style)


def for_user(style: Style) -> str:
    head = "# What the agent may not do in any project. Globs start at each project's root."
    return _text([_SAFETY_PACKS], style, head)


def for_project(survey: ProjectSurvey, timeout: float | None, style: Style = PRETTIERS_OWN) -> str:
    lines = [_SAFETY_PACKS, ""]
    lines += _protect(survey, style)
    lines += ["", "shortcuts: true # green that is faked outside the tests", UNTESTED]
    lines += ["", "checks: # run when the agent stops, if it changed a file"]
    for check in survey.checks:
        lines += [*_check(check, survey.prose, style), *_timeout(timeout)]
    for check in survey.left_out:
        lines += _commented_out(check, style)
    suites = [check for check in survey.checks if check.is_for_tests]
    if suites:
        lines += ["", 'claims: # "the tests pass" must be true when the agent says it']
    elif not any(check.is_for_tests for check in survey.left_out):
        lines += ["  # No test runner was found. To name one:", "  # tests: make test"]
    for check in suites:
        lines += _claim(check, style, is_alone=len(suites) == 1)
    return _text(lines, style)


def _protect(survey: ProjectSurvey, style: Style) -> list[str]:
    lines = [
        "protect:",
        "  tests:",
        *block_list("    paths:", survey.tests, style),
        "    mode: review # you are told what changed tests now say; a weaker test needs your yes",
    ]
    if survey.look_alikes:
        lines += block_list("    except: # only named like tests", survey.look_alikes, style)
    if survey.scripts:
        lines += [
            "  test-script: # it decides what the check runs",
            *block_list("    paths:", survey.scripts, style),
            "    mode: report # the agent may change it, but must say so",
        ]
    return lines


def _check(check: FoundCheck, prose: list[str], style: Style) -> list[str]:
    lines = [f"  {scalar(check.name, style)}:", f"    run: {scalar(check.command, style)}"]
    if check.folder:
        lines.append(f"    cwd: {scalar(check.folder, style)}")
    if check.env:
        lines.append("    env:")
        lines += [f"      {scalar(n, style)}: {scalar(v, style)}" for n, v in check.env.items()]
    if check.when:
        lines += block_list("    when:", check.when, style)
    if check.reads_prose or not check.is_for_tests:
        prose = []
    kinds = {"packages that it does not use": check.unrelated, "prose that no test reads": prose}
    if why := ", and ".join(kind for kind, globs in kinds.items() if globs):
        lines += block_list(f"    except: # {why}", check.unrelated + prose, style)
    return lines


def _commented_out(check: FoundCheck, style: Style) -> list[str]:
    """Without its `# `, each line but the first is the policy's own."""
    why = "".join(char if char.isprintable() else " " for char in check.why_not)
    own = (indented(line.removeprefix("  "), style) for line in _check(check, [], style))
    return [f"  # {line}" for line in (why, *own)]


def _claim(check: FoundCheck, style: Style, *, is_alone: bool) -> list[str]:
    name = scalar(check.name, style)
    lines = [f"  {name}:", "    says: tests-pass", f"    check: {name}"]
    if check.folder and not is_alone:
        lines += block_list("    when:", [f"{literal(check.folder)}/"], style)
    return lines


def scalar(text: str, style: Style) -> str:
    """Return a value on one line, quoted only where it must be."""
    return text if text.isprintable() and _dump(text, None) == text else quoted(text, style)


def quoted(text: str, style: Style) -> str:
    if not text.isprintable():
        return _dump(text, '"')
    # Prettier chooses the quotes that need no escape.
    if '"' in text or "\\" in text:
        return _dump(text, "'")
    return _dump(text, '"' if "'" in text else style.quote)


def _dump(text: str, quote: str | None) -> str:
    item = yaml.safe_dump([text], default_style=quote, allow_unicode=True, width=sys.maxsize)
    return item.removeprefix("- ").rstrip("\n")


def block_list(head: str, values: Sequence[str], style: Style) -> list[str]:
    """One item on each line is the only form that Prettier keeps at every width."""
    margin = " " * (_margin_of(head) + 2)
    return [head, *(f"{margin}- {scalar(value, style)}" for value in values)]


def indented(line: str, style: Style) -> str:
    """YAML has no tabs, so Prettier indents it by the tab's width."""
    return " " * (_margin_of(line) // 2 * style.tab_width) + line.lstrip(" ")


def _document(lines: Sequence[str], style: Style) -> str:
    # Before `---`, this comment makes Prettier leave the whole document as it is.
    opening = [] if style.is_certain else ["# prettier-ignore", "---"]
    return "".join(indented(line, style) + style.newline for line in (*opening, *lines))


def _margin_of(line: str) -> int:
    return len(line) - len(line.lstrip(" "))
