"""Finds new comments and attributes that tell a linter, a type checker or coverage to look away."""

from __future__ import annotations

import re
from collections import Counter

from gate.languages.framework import framework_of
from gate.languages.roles import ending_of
from gate.languages.source_text import without_strings
from gate.record import Record
from gate.review.shortcuts.settings.compare import LooserSetting, rule_pattern
from gate.review.shortcuts.settings.loosened import judged

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.changes import TestChange
    from gate.review.file_edit import FileEdit
    from gate.review.shortcuts.inquiry import Inquiry

_GENERATED = r"DO NOT EDIT|@generated"
_NAMES_RULES = r"\(|noqa:|disable[ =]|error-code|nolint:"
# Matched from the start of a line: a range, or a mark on a whole function, class or module.
_OPENS_A_BLOCK = (
    r".*(?:lint-disable(?![\w-])|ignore[ -]start|coverage disable)"
    r"|\s*# *pylint: *disable *=|\s*(?:async def|def|class) .*pragma: *no cover"
    r"|\s*#\[[^]]*\]\s*(?:pub\S* )?(?:mod|impl)\b"
)
_NOT_RULES = {"noqa", "ruff", "flake8", "mypy", "type", "ignore", "allow", "expect", "clippy"}
_GROUPS_OF_RULES = {"all", "warnings", "unused", "pedantic"}


class _Suppression(Record):
    line: int
    text: str
    is_file_wide: bool
    opens_a_block: bool


def suppressions(inquiry: Inquiry) -> Iterator[TestChange]:
    """Only a rise in their number counts, so one that moves or whose line is edited does not."""
    sources = (edit for edit in inquiry.edits.values() if edit.language)
    edits = [edit for edit in sources if not re.search(_GENERATED, edit.after[:500])]
    for edit in edits:
        yield from _lost_denials(inquiry, edit)
    if not any(re.search(_pattern_for(edit.path), edit.added_text) for edit in edits):
        return
    old = {edit.path: Counter(e.text for e in _found(edit.path, edit.before)) for edit in edits}
    new = {edit.path: _found(edit.path, edit.after) for edit in edits}
    rise = Counter(each.text for found in new.values() for each in found)
    rise.subtract(sum(old.values(), Counter()))
    for edit in edits:
        own_rise = Counter(each.text for each in new[edit.path]) - old[edit.path]
        for each in new[edit.path]:
            if each.line in edit.added and rise[each.text] > 0 and own_rise[each.text] > 0:
                rise[each.text] -= 1
                own_rise[each.text] -= 1
                yield from _judged(inquiry, edit, each)


def _judged(inquiry: Inquiry, edit: FileEdit, found: _Suppression) -> Iterator[TestChange]:
    was_red = _turns_green(inquiry, edit, found)
    if found.is_file_wide:
        why = "silences a check for the whole file"
    else:
        why = "silences a check for a whole block" if found.opens_a_block else "silences a check"
    told = edit.finding("changed", "suppression", found.line, why, after=found.text)
    told = told.but(is_minor=not found.is_file_wide and not found.opens_a_block)
    if found.is_file_wide and was_red:
        yield told.but(level="weaker", why=f"{why}, just after it failed there")
    # A test often does on purpose what a linter objects to, such as passing a wrong type.
    elif found.is_file_wide or was_red or not edit.is_test:
        yield told


def _lost_denials(inquiry: Inquiry, edit: FileEdit) -> list[TestChange]:
    """A source file may hold lint settings, which may also move to its package's manifest."""
    denied = framework_of(edit.path).denied_rules
    lost = denied(edit.before) - denied(edit.after)
    if not edit.language or not edit.after or not lost:
        return []
    manifests = (e for e in inquiry.edits.values() if edit.language.is_manifest(e.name))
    moved = "".join(each.after for each in manifests)
    found = []
    for rule in sorted(lost):
        if rule.rpartition(":")[2] not in moved:
            why = f"{rule} is no longer denied"
            found.append(LooserSetting(f"deny({rule})", "", why, (rule,), rule_pattern(rule)))
    return judged(inquiry, edit, found)


def _pattern_for(path: str) -> str:
    framework = framework_of(path)
    return f"(?m)(?P<whole>{framework.SILENCES_FILE})|{framework.SILENCES_LINE}"


def _found(path: str, text: str) -> list[_Suppression]:
    pattern = _pattern_for(path)
    if not re.search(pattern, text):
        return []
    text = without_strings(path, text)
    found, line, position = [], 1, 0
    for match in re.finditer(pattern, text):
        line, position = line + text.count("\n", position, match.start()), match.start()
        start_of_line = text.rfind("\n", 0, position) + 1
        opens_a_block = bool(re.match(_OPENS_A_BLOCK, text[start_of_line : position + 300]))
        words = " ".join(match[0].split())
        found.append(_Suppression(line, words, bool(match["whole"]), opens_a_block))
    return found


def _turns_green(inquiry: Inquiry, edit: FileEdit, suppression: _Suppression) -> bool:
    """Whether a run complained of this file, and of one of the rules if any are named."""
    text = suppression.text
    names = re.findall(r"[\w@/-]+", text.partition("#")[2] or text)
    is_general = not re.search(_NAMES_RULES, text) or _GROUPS_OF_RULES.intersection(names)
    rules = [rule_pattern(name) for name in names if name not in _NOT_RULES]
    is_root = edit.name in framework_of(edit.path).PACKAGE_ROOTS
    file = re.escape(f".{ending_of(edit.path)}" if is_root else edit.name)
    complaint = rf"(?m){file}(?::\d+:\d|:\d+: (?:error|[A-Z]\d)|\(\d+,\d+\)|$| +\|)"
    outputs = (run.output for run in inquiry.red_runs_before(edit.path))
    complaints = (output for output in outputs if re.search(complaint, output))
    return any(is_general or any(re.search(r, each) for r in rules) for each in complaints)
