"""Finds the prose in a project that no test reads, so that an edit to it need not run a check."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Sequence

from gate.languages.roles import is_test_path, makes_a_package
from gate.languages.table import language_of
from gate.policy.globs import first_match
from gate.policy.patterns import compile_globs
from gate.runners.table import may_be_run, may_steer
from gate.setup.protected_globs import literal

# Markdown elsewhere is often a template, a prompt or a test's input, so it is not listed here.
_USUAL_PROSE = (
    "/*.md",
    "/*.rst",
    "README.md",
    "CHANGELOG.md",
    "LICENSE*",
    "/license",
    "/docs/",
    "/doc/",
)
# Each of these reads all the prose of a project without naming a file.
_READS_ALL = (
    r"doctest-glob|[Ss]ybil|mktestdocs|phmdoctest|pytest[-_](examples|markdown|codeblocks)"
    r"|markdown-docs|doc-?comment|skeptic"
)
_CHECKS_ALL = r"markdownlint|remark|doctoc|cspell|(prettier|dprint) [^\"&]*\.(?![\w/{])"
# A path in quotes. A sentence in a comment or a docstring does not count.
_QUOTED = r"""["'`]([^\s"'`]+)["'`]"""
# A test may use a file's name as mere data. These lines open a file, or keep a name for later.
_MAY_OPEN = (
    r"""(?im)^(?:\s*["'][^"'\n]+["'],?\s*$|(?=.*(?:open|path|read(?!me)|load|glob|join|resolve"""
    r"""|file\(|walk|listdir|url\(|endswith|parametrize|\bfor |\.\./| / |[=:] ["'\[(]+\w)).*)"""
)


def unread_prose(files: Sequence[str], text_of: Callable[[str], str]) -> list[str]:
    """Return globs for a check's `except`."""
    named: set[str] = set()
    for path in files:
        language = language_of(path)
        if is_test_path(path) and language:
            text = text_of(path)
            named.update(re.findall(_QUOTED, "\n".join(re.findall(_MAY_OPEN, text))))
        elif may_steer(path):
            text = text_of(path)
            if re.search(rf'"(pre|post)?(test|lint)[^"]*" *: *".*({_CHECKS_ALL})', text):
                return []
            named.update(re.findall(r"[\w./*-]+", " ".join(re.findall("testpaths.*", text))))
        elif language and language.embeds:
            text = " ".join(re.findall(language.embeds, text_of(path)))
            named.update(re.findall(r"[\w./*-]+", text))
        else:
            continue
        if re.search(_READS_ALL, text):
            return []
    # A web address names no file of the project.
    names = {part for each in named if "://" not in each for part in _ends(each)}
    globs: list[str] = []
    for glob in compile_globs(_USUAL_PROSE):
        matched = [path for path in files if first_match([glob], path)]
        unread = [path for path in matched if not _is_read(path, names)]
        if len(unread) < len(matched):
            globs += [
                literal(path) for path in unread if "/" not in path and not _is_covered(path, globs)
            ]
        elif glob.text == "/*.md" or any(not _is_covered(path, globs) for path in matched):
            globs.append(glob.text)
    return list(dict.fromkeys(globs))


def _ends(written: str) -> tuple[str, str]:
    """Return the first folder and the name of a path as a test spells it."""
    parts = written.removeprefix("./").replace("../", "").split("/")
    is_route = written.startswith("/") and "." not in parts[-1]
    return parts[0], "" if is_route else parts[-1]


def _is_read(path: str, names: set[str]) -> bool:
    name = posixpath.basename(path)
    _, ending = posixpath.splitext(path)
    top_folder, _, _ = path.partition("/")
    spellings = {name, top_folder}
    if ending:
        spellings |= {ending, f"*{ending}"}
    # A manual has scripts of its own. Code in a folder such as `license` is the product's.
    is_product = may_be_run(path) and not path.startswith(("docs/", "doc/"))
    is_code = is_product or makes_a_package(path) or is_test_path(path)
    return is_code or not spellings.isdisjoint(names)


def _is_covered(path: str, globs: list[str]) -> bool:
    return bool(first_match(compile_globs(globs), path))
