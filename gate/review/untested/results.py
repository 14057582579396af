"""Finds a test of the source among the results of a run. Each runner names its tests in its way."""

from __future__ import annotations

import re

from gate.languages.framework import framework_of
from gate.languages.roles import is_collected
from gate.languages.table import language_of
from gate.runners.results.report import class_of
from gate.runners.table import RUNNERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from gate.languages.model import Declared
    from gate.review.change_set import ChangeSet

# A runner fills these in, in a title.
_PLACEHOLDER = r"%[a-z#$]|\$?\{[^}]*\}|\$[\w.]+"
# A runner puts a case after a test's name in one of these ways.
_CASE = r"(?:$|[\[/(]|::| #\d| \(|_\d)"


class ResultFinder:
    def __init__(self, results: Mapping[str, str], changes: ChangeSet) -> None:
        self._results, self._changes = results, changes
        self._files = {name: _file_of(name) for name in results}
        self._with_results = set(self._files.values())

    def results_of(self, test: Declared) -> dict[str, str]:
        """A test that may have run under a name that gate cannot foresee has the name ""."""
        parts = re.split(_PLACEHOLDER, test.name.strip("`"))
        pattern = rf"(?<!\w){'.*'.join(map(re.escape, parts))}{_CASE}"
        telling = max(parts, key=len)
        named = (name for name in self._results if telling.strip() and telling in name)
        alike = [name for name in named if re.search(pattern, name)]
        if any(row.reports and row.language.builds(test.path) for row in RUNNERS.values()):
            return self._by_class(test, alike)
        own = [name for name in alike if self._is_from(name, test)]
        if own:
            return {name: self._results[name] for name in own}
        if self._may_have_another_name(test) or any(self._is_shared(e, test) for e in alike):
            return {"": "passed"}
        # A file that is skipped or broken as a whole has one result.
        return {"": self._results[test.path]} if test.path in self._results else {}

    def _by_class(self, test: Declared, alike: list[str]) -> dict[str, str]:
        """A build tool names a test's class, and not its file."""
        owner = test.groups[0] if test.groups else _stem(test.path)
        if own := [name for name in alike if class_of(name) in (owner, "")]:
            return {name: self._results[name] for name in own}
        declared = {each.name.strip("`") for each in self._changes.after.tests_in(test.path)}
        # A display name, or a case's number, may stand in the place of the method's name.
        titles = (_title_of(name) for name in self._results if class_of(name) == owner)
        may_be_titled = any(title not in declared for title in titles)
        return {"": "passed"} if may_be_titled or self._is_inherited(test, owner, alike) else {}

    def _is_inherited(self, test: Declared, owner: str, alike: list[str]) -> bool:
        if not alike and all(_title_of(name).isidentifier() for name in self._results):
            return False
        others = self._changes.tests_near(test.path, language_of)
        extends = rf"(?:\bextends|\bimplements|[:,])\s*{re.escape(owner)}\b(?![.:])"
        return any(re.search(extends, self._changes.after.text(each)) for each in others)

    def _is_from(self, name: str, test: Declared) -> bool:
        if file := self._files[name]:
            return self._is_same_file(file, test.path)
        folder = test.path.rpartition("/")[0]
        if not (framework_of(test.path).PACKAGE_IS_A_FOLDER and folder and " " in name):
            return True
        package = name.partition(" ")[0]
        is_named_so = package.rpartition("/")[2] == folder.rpartition("/")[2]
        return is_named_so or self._is_a_module(folder, test.path)

    def _is_a_module(self, folder: str, path: str) -> bool:
        """A module's own name need not end as its folder's does."""
        language = language_of(path)
        manifests = language.manifests if language else ()
        return any(self._changes.after.read(f"{folder}/{name}") for name in manifests)

    def _is_same_file(self, file: str, path: str) -> bool:
        """A runner may have run a build of the file, or have named it from another folder."""
        if file == path:
            return True
        is_source = file in self._changes.paths and _ending(file) == _ending(path)
        return not is_source and _stem(file) == _stem(path)

    def _may_have_another_name(self, test: Declared) -> bool:
        """A function's name is its own, but a title may be worked out."""
        if test.node.text == test.name:
            return False
        if any(self._is_same_file(file, test.path) for file in filter(None, self._with_results)):
            return True
        text = self._changes.after.text(test.path)
        is_spelt = any(f"{quote}{test.name}{quote}" in text for quote in "\"'`")
        names_no_file = "" in self._with_results or not is_collected(test.path)
        return names_no_file and not is_spelt

    def _is_shared(self, name: str, test: Declared) -> bool:
        """Whether another file runs the test, as a subclass or by importing it."""
        file = self._files[name]
        if not file or language_of(file) is not language_of(test.path):
            return False
        others = [file] if is_collected(test.path) else self._changes.tests_near(file, language_of)
        texts = (self._changes.after.text(each) for each in others if each != test.path)
        # A helper that every test loads is used by the name of its group.
        names = [_stem(test.path), *(() if is_collected(test.path) else test.groups[:1])]
        return any(name in text for text in texts for name in names)


def _file_of(name: str) -> str:
    file = re.split(r"::| > ", name)[0]
    return file if language_of(file) else ""


def _title_of(name: str) -> str:
    return re.split(r"\[| #\d+$", name.partition("::")[2])[0]


def _stem(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[0]


def _ending(path: str) -> str:
    return path.rpartition(".")[2]
