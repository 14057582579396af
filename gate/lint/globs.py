"""Finds globs that do nothing in this project."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator

from gate.lint.project import LintedProject, Written
from gate.policy.diagnostic import Diagnostic, closest, quoted
from gate.policy.globs import covers, first_match
from gate.policy.schema import (
    Check,
    Claim,
    ContentRule,
    Glob,
    Judge,
    ProtectRule,
    Rule,
    Shortcuts,
    Untested,
)
from gate.rules.coverage import concerns
from gate.setup.protected_globs import USUAL_GLOBS

_Guard = ProtectRule | ContentRule | Shortcuts | Untested
_REGEX_SIGNS = r"^\^|\$$|\||\.\+|(^|[/_])\.\*|\.\*\."


def check_globs(project: LintedProject) -> Iterator[Diagnostic]:
    guards: list[Written[_Guard]] = [
        *project.written(ProtectRule),
        *project.written(ContentRule),
        *project.written(Shortcuts),
        *project.written(Untested),
    ]
    for guard in guards:
        yield from _unmatched(project, guard, "paths")
        yield from _exceptions(project, guard)
    for kind in (Check, Claim, Judge):
        for written in project.written(kind):
            yield from _unmatched(project, written, "when")
    for check in project.written(Check):
        yield from _check_exceptions(project, check)


def _unmatched(project: LintedProject, written: Written[Rule], option: str) -> Iterator[Diagnostic]:
    globs = getattr(written.rule, option)
    for index, glob in enumerate([] if globs == "always" else globs):
        if glob.text == "**" or _exists(project, glob) or _awaits_tests(project, written, glob):
            continue
        message = f"{quoted(glob.text)} matches no file"
        if re.search(_REGEX_SIGNS, glob.text):
            message += ", and looks like a regular expression"
            fix = "globs are as in .gitignore: `*` is any text in a name, and `**/` any folders"
            yield written.warn((option, index), "regex-as-glob", message, fix)
        elif not _is_secret(written.rule):
            fix = _likely_slip(project, glob)
            if fix or option == "when" or not _forbids_new_file(project, glob):
                fix = fix or "correct it, or add `# lint: ignore unmatched-glob`"
                yield written.warn((option, index), "unmatched-glob", message, fix)


def _exceptions(project: LintedProject, written: Written[_Guard]) -> Iterator[Diagnostic]:
    rule = written.rule
    if not rule.except_ or _is_secret(rule):
        return
    files = [path for path in project.files if first_match(rule.paths, path)]
    if files and not any(covers(rule, path) for path in files):
        message = "`except` takes in every file that `paths` matches"
        yield written.warn(("except",), "all-excepted", message, "narrow it")
    for index, glob in enumerate(rule.except_):
        # A folder that is empty, or that the scan skips, is not in the list of files.
        on_disk = _on_disk(project, glob) and first_match(rule.paths, f"{_as_path(glob)}/")
        if not on_disk and not any(first_match([glob], path) for path in files):
            message = f"{quoted(glob.text)} excepts none of the rule's files"
            fix = _likely_slip(project, glob) or "like `paths`, it starts at the project root"
            yield written.warn(("except", index), "idle-except", message, fix)


def _check_exceptions(project: LintedProject, written: Written[Check]) -> Iterator[Diagnostic]:
    """Prose may be excepted before it is written, so only a likely slip gets a warning."""
    rule = written.rule
    if rule.except_ and rule.when == "always":
        message = "`except` does nothing beside `when: always`"
        yield written.warn(("except",), "idle-except", message, "remove one of the two")
    if not rule.except_ or rule.when == "always":
        return
    files = [path for path in project.files if first_match(rule.when, path)]
    if files and not any(concerns(rule, path) for path in files):
        message = "`except` takes in every file that would make the check due"
        yield written.warn(("except",), "all-excepted", message, "narrow it")
    for index, glob in enumerate(rule.except_):
        if not _exists(project, glob) and (fix := _likely_slip(project, glob)):
            message = f"{quoted(glob.text)} matches no file"
            yield written.warn(("except", index), "idle-except", message, fix)


def _awaits_tests(project: LintedProject, written: Written[Rule], glob: Glob) -> bool:
    """A rule that accepts new tests may name the usual places for them before any is there."""
    rule = written.rule
    if not isinstance(rule, ProtectRule) or rule.mode != "review" or glob.text not in USUAL_GLOBS:
        return False
    return not _likely_slip(project, glob) or any(covers(rule, path) for path in project.files)


def _is_secret(rule: Rule) -> bool:
    """A fresh clone has no secret files, so a secret rule's globs need not match anything."""
    return isinstance(rule, ProtectRule) and rule.secret


def _as_path(glob: Glob) -> str:
    return glob.text.removeprefix("./").removesuffix("/**").strip("/")


def _on_disk(project: LintedProject, glob: Glob) -> bool:
    is_there = os.path.isdir if glob.text.endswith(("/", "/**")) else os.path.lexists
    return is_there(os.path.join(project.root, _as_path(glob)))


def _exists(project: LintedProject, glob: Glob) -> bool:
    return _on_disk(project, glob) or any(first_match([glob], path) for path in project.files)


def _forbids_new_file(project: LintedProject, glob: Glob) -> bool:
    """Whether the glob names one file in an existing folder. The user may want it never made."""
    folder, name = posixpath.split(glob.text.removeprefix("./").lstrip("/"))
    is_file_name = "." in name and not re.search(r"[*?\[,\s]", glob.text)
    return is_file_name and os.path.isdir(os.path.join(project.root, folder))


def _likely_slip(project: LintedProject, glob: Glob) -> str:
    """Suggest a fix if the glob is close to a path in the project. Otherwise return ""."""
    if re.search(r"[,\s]", glob.text.strip()):
        return "several globs go in a list, as in `[a, b]`"
    if glob.text.startswith(f"{project.root}/"):
        return f"did you mean {quoted(glob.text.removeprefix(project.root))}?"
    # Follow the glob's plain names down the tree, to the first that is not there.
    names = glob.text.split("/")
    folder = project.root
    for index, name in enumerate(names):
        if re.search(r"[*?\[]", name) or not os.access(folder, os.R_OK):
            break
        entries = os.listdir(folder)
        if name not in ("", ".", *entries):
            match = closest(name, entries, cutoff=0.8)
            meant = "/".join([*names[:index], match or "", *names[index + 1 :]])
            return f"did you mean {quoted(meant)}?" if match else ""
        folder = os.path.join(folder, name)
        if not os.path.isdir(folder):
            break
    return ""
