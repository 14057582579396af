"""Tells a data file that the code reads or ships from one that is there only for the tests."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase
from posixpath import join

from gate.languages import roles
from gate.languages.table import LANGUAGES, language_of
from gate.paths import upwards
from gate.review.change_set import nearest
from gate.review.functions import shipped_nodes
from gate.review.shortcuts.settings.entries import entries_of
from gate.settings.formats import readable
from gate.settings.values import array
from gate.syntax.node import EMPTY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.review.change_set import ChangeSet
    from gate.review.file_edit import FileEdit

_SAMPLE_FOLDERS = r"(?i)(?:^|/)(?:fixtures?|examples?|samples?|cases|test_?-?data|vectors)/"
_NAMED_AS_SAMPLE = r"(?i)(?:^|[/._-])(?:cases?|fixtures?|samples?|vectors?|tests?)(?=[/._-])"
# A framework serves or loads what these hold, so no line of code has to name it.
_SHIPPED_FOLDERS = r"(?:^|/)(?:public|static|assets|locales?|i18n|translations|templates)/"
_LISTS_WHAT_SHIPS = (
    r"^(?:files|exports|main)\b|package[-_]data|(?:package|build.*|poetry)\.include$"
)
# Code that refers to a golden file most often records it.
_WRITES = r"""(?i)write|dump\(|create\(|["'][wa]b?["']"""
_OTHER_CODE = (".vue", ".svelte", ".astro", ".html", ".sh")
_QUOTE = "[\"'`]"


def is_sample(path: str) -> bool:
    return roles.is_named_as_expected(path) or bool(re.search(_SAMPLE_FOLDERS, path))


def is_product(changes: ChangeSet, edit: FileEdit) -> bool:
    """To change such a file is to change the code, whichever tests read it too."""
    may_be_for_tests = is_sample(edit.path) or re.search(_NAMED_AS_SAMPLE, edit.path)
    if not may_be_for_tests and _is_shipped(changes, edit):
        return True
    namesakes = sum(path.rpartition("/")[2] == edit.name for path in changes.own_paths)
    is_name_enough = namesakes == 1 and not may_be_for_tests
    code = (path for path in changes.own_paths if _is_code(changes, path))
    return any(_reads(changes, path, edit, is_name_enough) for path in nearest(edit.path, code))


def _reads(changes: ChangeSet, path: str, edit: FileEdit, is_name_enough: bool) -> bool:
    text, is_expected = changes.after.text(path), roles.is_named_as_expected(edit.path)
    stem, _, ending = edit.name.rpartition(".")
    folder = edit.folder.rpartition("/")[2]
    if not any(word and word in text for word in (stem, f".{ending}", folder)):
        return False
    if is_expected and re.search(_WRITES, text):
        return False
    text, is_beside = _without_tests(changes, path), path.rpartition("/")[0] == edit.folder
    has_folder = names_folder(text, edit)
    if _names_file(text, edit):
        return is_name_enough or is_beside or has_folder
    if is_expected or not folder:
        return False
    if is_beside and not re.search(_NAMED_AS_SAMPLE, edit.path):
        return f"*.{ending}" in text or f"}}.{ending}" in text
    lists = rf"(?i)(?:embed|list_?dir|read_?dir\w*|include_dir!)\W.*\b{re.escape(folder)}\b"
    return has_folder and (names_ending(text, edit) or bool(re.search(lists, text)))


def names_folder(text: str, edit: FileEdit) -> bool:
    folder = re.escape(edit.folder.rpartition("/")[2])
    pattern = rf"(?:{_QUOTE}|/){folder}(?:{_QUOTE}|/)|embed (?:.* )?(?:all:)?{folder}\b"
    return not folder or bool(re.search(pattern, text))


def names_ending(text: str, edit: FileEdit) -> bool:
    """Whether it spells the file's ending as a pattern or a template does."""
    ending = re.escape(edit.name.rpartition(".")[2])
    pattern = rf"(?m)(?:[*}}]|{_QUOTE}|%s)\.{ending}(?:{_QUOTE}|$)|extension\(\"{ending}"
    return bool(re.search(pattern, text))


def _names_file(text: str, edit: FileEdit) -> bool:
    name, stem = re.escape(edit.name), re.escape(edit.name.removesuffix(".json"))
    in_string = rf"(?:{_QUOTE}|/){name}(?:{_QUOTE}|\?)"
    embedded = rf"embed (?:.* )?(?:\S*/)?{name}(?!\S)"
    required = rf"require\({_QUOTE}[\w./-]*/{stem}{_QUOTE}"
    return bool(re.search(f"{in_string}|{embedded}|{required}", text))


def _is_code(changes: ChangeSet, path: str) -> bool:
    is_source = language_of(path) or path.endswith(_OTHER_CODE)
    return bool(is_source) and not roles.is_tooling(path) and not changes.is_test(path)


def _without_tests(changes: ChangeSet, path: str) -> str:
    """The file's text, or only the strings of its shipped part if it also holds tests."""
    text = changes.after.text(path)
    if not roles.keeps_tests_inline(path) or not roles.declares_a_test(path, text):
        return text
    nodes = shipped_nodes(path, changes.after.tree(path) or EMPTY)
    return "\n".join(f'"{node.text}"' for node, _ in nodes if node.kind == "string")


def _is_shipped(changes: ChangeSet, edit: FileEdit) -> bool:
    """Whether its folder is for what is served, or a package's manifest lists it."""
    if re.search(_SHIPPED_FOLDERS, edit.path):
        return True
    names = {name for language in LANGUAGES.values() for name in language.manifests}
    manifests = (join(folder, name) for folder in upwards(edit.folder) for name in names)
    for manifest in set(changes.own_paths).intersection(manifests):
        inside = edit.path.removeprefix(manifest[: manifest.rfind("/") + 1])
        for entry in entries_of(readable(manifest, changes.after.text(manifest))):
            listed = array(entry.value) if re.search(_LISTS_WHAT_SHIPS, entry.key) else ()
            if any(_covers(str(each).removeprefix("./"), inside) for each in listed):
                return True
    return False


def _covers(listed: str, path: str) -> bool:
    """A folder of source is listed for its code, and may hold the tests' data too."""
    if "." in listed.rpartition("/")[2]:
        return fnmatchcase(path, listed) or fnmatchcase(path, f"*/{listed}")
    folder = listed.rstrip("/*")
    return folder not in ("src", "lib") and path.startswith(f"{folder}/")
