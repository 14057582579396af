"""Finds and loads cases files, each with its policy and the project that it is played on."""

from __future__ import annotations

import os
import re

from gate.cases.schema import Cases
from gate.errors import GateError
from gate.policy.diagnostic import Diagnostic, suggest
from gate.policy.document import Document, Path
from gate.policy.load import load, read_file
from gate.policy.schema import SECTIONS, Policy
from gate.record import Record
from gate.workspace import locate
from gate.workspace.scan import list_files
from gate.workspace.system import user_home

_CASES = r"\.test(\.ya?ml)$"


class CaseSuite(Record):
    document: Document
    cases: Cases
    policy_path: str
    policy: Policy
    project: str | None  # None stands for an empty project.

    def rules(self) -> list[str]:
        """Return the rules in the policy's own file. A pack's rules have their own cases."""
        return [
            f"{section}.{rule.name}"
            for section in SECTIONS
            for rule in getattr(self.policy, section).values()
            if rule.file == self.policy_path
        ]


def find(path: str) -> list[str]:
    """Return the cases files for `path`, which may be a cases file, a policy or a folder."""
    if os.path.isdir(path):
        files = [os.path.join(path, name) for name in list_files(locate.real(path))]
        return [file for file in files if re.search(_CASES, file) and _is_ours(file)]
    if not os.path.exists(path):
        raise GateError(f"there is no file {path}")
    if re.search(_CASES, path) or _has_cases(path):
        return [path]
    stem, _ = os.path.splitext(path)
    return list(filter(os.path.exists, (f"{stem}.test.yaml", f"{stem}.test.yml")))


def _has_cases(path: str) -> bool:
    value = Document(read_file(path) or b"", path).value
    return isinstance(value, dict) and "cases" in value


def _policy_beside(path: str) -> str | None:
    stem = re.sub(_CASES, "", path)
    return next(filter(os.path.isfile, (f"{stem}.yaml", f"{stem}.yml")), None)


def _is_ours(path: str) -> bool:
    """Tell a cases file from another tool's file with a similar name, like `compose.test.yml`."""
    is_named_so = os.path.basename(path).startswith("policy.test.")
    return is_named_so or bool(
        re.search(rb"(?m)^\W*cases\W*:", (read_file(path) or b"").replace(b"\0", b""))
    )


def read_suite(path: str) -> CaseSuite | list[Diagnostic]:
    path = os.path.abspath(path)
    document = Document(read_file(path) or b"", path, as_text=True)
    if document.diagnostics:
        return document.diagnostics
    value = document.value
    if isinstance(value, dict):
        value = {key: item for key, item in value.items() if not key.startswith("x-")}
    cases = document.validate(Cases, value)
    if not cases:
        return document.diagnostics
    folder = os.path.dirname(path)
    policy_path = os.path.join(folder, cases.policy) if cases.policy else _policy_beside(path)
    if not policy_path:
        return [document.at((), "missing-key", "no policy lies beside this file", "add `policy`")]
    policy_path = os.path.abspath(policy_path)
    loaded = load(policy_path)
    if not loaded.policy:
        return loaded.diagnostics
    project = (
        locate.real(os.path.join(folder, cases.project)) if cases.project else _own(policy_path)
    )
    if project and not os.path.isdir(project):
        return [document.at(("project",), "missing-folder", f"there is no folder {project}")]
    suite = CaseSuite(document, cases, policy_path, loaded.policy, project)
    return _unknown_results(suite) or suite


def _own(policy_path: str) -> str | None:
    """The project that a policy belongs to. A pack and the user's own policy have none."""
    root = locate.root_of(policy_path)
    is_projects = locate.real(locate.policy_in(root) or root) == locate.real(policy_path)
    return root if is_projects and root != locate.real(user_home(os.environ)) else None


def _unknown_results(suite: CaseSuite) -> list[Diagnostic]:
    """Report each unknown name under `given`. Otherwise a typo would run the real check."""
    known = [*suite.policy.checks, *suite.policy.judges]
    places: list[tuple[Path, list[str]]] = [((), list(suite.cases.given))]
    for index, case in enumerate(suite.cases.cases):
        places.append((("cases", index), list(case.given)))
        places += [
            (("cases", index, "steps", at), list(step.given))
            for at, step in enumerate(case.steps or ())
        ]
    return [
        suite.document.at(
            (*place, "given", name), "unknown-rule", f"there is no check or judge `{name}`",
            suggest(name, known), key=True,
        )
        for place, names in places
        for name in names
        if name not in known
    ]  # fmt: skip
