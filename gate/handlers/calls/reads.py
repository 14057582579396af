"""Judges the files that a call is about to show: secrets and held-out tests."""

from __future__ import annotations

import os
import re

from gate import paths
from gate.errors import TooSlow
from gate.rules import protect
from gate.rules.coverage import secret_rule
from gate.shell.analysis import Read
from gate.text import one_line
from gate.verdict import Finding
from gate.workspace import locate
from gate.workspace.files import read_bytes
from gate.workspace.system import TimeLimit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.event import Call
    from gate.handlers.session import Session
    from gate.tracking.calls.reach import Reach
    from gate.tracking.tree import Tree

_NARROW = "This would reach it along with other files. Leave it out, or name a narrower folder."


def judge_reads(session: Session, reach: Reach) -> list[Finding]:
    project = session.project
    held_out = project.held_out_folders()
    if not held_out and not any(rule.secret for rule in project.policy.protect.values()):
        return []
    findings = []
    reads = reach.analysis.reads if reach.analysis else _reads_of(reach, reach.call)
    for read in reads:
        for check, folder in held_out:
            if _reaches_folder(read, folder, project.ignore_case):
                reason = f"{one_line(folder)} holds the held-out tests of check {check}. Leave it."
                findings.append(Finding("checks", check, "deny", reason, "held-out tests"))
        for root, path in project.places(read.path):
            tree = session.trees.at(root)
            reached = _secrets_below(tree, path, read) if read.below else [path]
            for secret in reached:
                finding = protect.judge_read(project.policy, secret, project.ignore_case)
                if not finding or paths.is_absolute(secret) or _is_allowed(session, secret):
                    continue
                if _may_be_shown(reach, read):
                    reason = f"{finding.reason} {_NARROW}" if read.below else finding.reason
                    findings.append(finding.but(reason=reason))
    return findings


def _may_be_shown(reach: Reach, read: Read) -> bool:
    if read.git_run is None:
        return True
    from gate.tracking.calls.git_reads import may_show

    return may_show(reach.runs, reach.runs[read.git_run], read.path)


def _is_allowed(session: Session, path: str) -> bool:
    from gate.tracking.ownership.allowed import is_allowed

    return is_allowed(session.trees.main, session.turn, path)


def _reads_of(reach: Reach, call: Call) -> list[Read]:
    location = reach.locate(call.path or ".")
    if call.kind == "read" or not os.path.isdir(location):
        return [Read(location)]
    globs = [glob.rpartition("/")[2] for glob in _alternatives(call.names)]
    names = tuple(glob for glob in globs if not glob.startswith("!"))
    skips = tuple(glob[1:] for glob in globs if glob.startswith("!"))
    # To ripgrep, a file that a glob names is searched even if git ignores it.
    patterns = () if names else (call.pattern,)
    return [Read(location, True, names, skips, skips_ignored=not names, patterns=patterns)]


def _alternatives(text: str) -> list[str]:
    if braces := re.search(r"\{([^{}]*)\}", text[:1000]):
        parts = braces[1].split(",")
        text = " ".join(text[: braces.start()] + part + text[braces.end() :] for part in parts)
    return text.replace(",", " ").split()


def _reaches_folder(read: Read, folder: str, ignore_case: bool) -> bool:
    location = locate.real(read.path)
    if paths.below(location, folder, ignore_case) is not None:
        return True
    inner = paths.below(folder, location, ignore_case) if read.below else None
    return bool(inner) and not _any_fits(str(inner).split("/"), read.skips)


def _any_fits(names: list[str], globs: tuple[str, ...]) -> bool:
    from fnmatch import fnmatchcase

    return any(fnmatchcase(name, glob) for name in names for glob in globs)


def _secrets_below(tree: Tree, folder: str, read: Read) -> list[str]:
    project = tree.project
    if paths.is_absolute(folder):
        if not paths.below(tree.root, folder):
            return []
        folder = ""
    secrets = [
        path
        for path in tree.scan_watched().paths()
        if paths.below(path, folder, project.ignore_case)
        and secret_rule(project.policy, path, project.ignore_case)
        and (not read.names or _any_fits(path.split("/")[-1:], read.names))
        and not _any_fits(path.split("/"), read.skips)
    ]
    is_aimed = bool(folder and secret_rule(project.policy, f"{folder}/"))
    if read.patterns and not is_aimed:
        secrets = [path for path in secrets if _may_match(read.patterns, tree.location(path))]
    if secrets and read.skips_ignored and not is_aimed:
        from gate.workspace.repository.git import ignored

        secrets = sorted(set(secrets) - ignored(tree.root, secrets))
    return secrets


def _may_match(patterns: tuple[str, ...], location: str) -> bool:
    """A search of the whole project shows a secret file only where it matches. In doubt it does."""
    text = (read_bytes(location) or b"").decode(errors="replace")
    try:
        with TimeLimit(1, "the search"):
            return any(_finds(pattern, text) for pattern in patterns)
    except TooSlow:
        return True


def _finds(pattern: str, text: str) -> bool:
    """In any of grep's dialects: fixed text, extended, or basic with its `\\|` and `\\(`."""
    if "[:" in pattern or "\\p" in pattern or pattern.lower() in text.lower():
        return True
    basic = re.sub(r"\\?[|(){}+?]", lambda m: m[0][1:] or f"\\{m[0]}", pattern)
    results = []
    for spelling in (pattern, basic):
        try:
            spelling = spelling.replace("\\<", "\\b").replace("\\>", "\\b")
            results.append(bool(re.search(spelling, text, re.I | re.M)))
        except (re.error, OverflowError, RecursionError):
            continue
    return any(results) or not results
