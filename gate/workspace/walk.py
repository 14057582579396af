"""Tells the files that people work on from dependencies, caches and build output."""

from __future__ import annotations

import os

from gate.workspace.files import read_bytes
from gate.workspace.system import is_real_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

DEPENDENCY_FOLDERS = frozenset(("node_modules", "bower_components", ".pnpm-store", ".yarn"))
CACHE_FOLDERS = frozenset((
    ".git", ".hg", ".svn", ".jj", "__pycache__", ".pytest_cache", ".hypothesis", ".mypy_cache",
    ".ruff_cache", ".tox", ".nox", ".eggs", ".ipynb_checkpoints", ".benchmarks", ".nyc_output",
    ".gradle", ".terraform", ".turbo", ".parcel-cache", ".next", ".nuxt", ".svelte-kit", ".direnv",
    ".kotlin", ".phpunit.cache", "CMakeFiles",
))  # fmt: skip
# These count as output only beside a manifest, since `tests/build/` may well hold tests.
_USUAL_OUTPUT = frozenset(("build", "dist", "target", "out", "coverage", "htmlcov", ".cache"))
_MANIFESTS = frozenset((
    "pyproject.toml", "setup.py", "setup.cfg", "package.json", "Cargo.toml", "go.mod", "pom.xml",
    "build.gradle", "build.gradle.kts", "CMakeLists.txt", "Makefile",
))  # fmt: skip
# These count as output beside a file or a folder whose name has one of these endings.
_OUTPUT_BESIDE = {
    **dict.fromkeys(("bin", "obj", "TestResults"), (".csproj", ".fsproj", ".vbproj")),
    **dict.fromkeys(("test-results", "playwright-report", "blob-report"), ("package.json",)),
    "build": ("src", ".gradle", ".gradle.kts"),  # A module of Gradle's needs no script of its own.
    "coverage": ("Gemfile", "composer.json"),
    "vendor": ("Gemfile", "composer.json"),
}
OUTPUT_FOLDERS = _USUAL_OUTPUT.union(_OUTPUT_BESIDE)
_STRAY_FILES = frozenset((
    ".git", ".DS_Store", "Thumbs.db", ".coverage", ".eslintcache", ".phpunit.result.cache",
))  # fmt: skip
_STRAY_ENDINGS = (".swp", ".swo", "~", ".tsbuildinfo")
_SEPARATE_FOLDER_MARKS = frozenset(("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "CMakeCache.txt"))


def is_cache(path: str) -> bool:
    """Say whether a path's name alone shows that it is not part of the work."""
    parts = path.split("/")
    return (
        parts[-1] in _STRAY_FILES or path.endswith(_STRAY_ENDINGS) or any(map(_is_skipped, parts))
    )


def _is_skipped(name: str) -> bool:
    return name in CACHE_FOLDERS or name in DEPENDENCY_FOLDERS or name.endswith(".egg-info")


def _is_separate(root: str, folder: str, names: set[str], is_work: Callable[[str], bool]) -> bool:
    """Say whether a folder is a virtual environment, a cache, a build or another worktree."""
    if names & _SEPARATE_FOLDER_MARKS:
        # Otherwise anyone could hide the tests by adding one of these files.
        return not is_work(folder)
    return ".git" in names and b"/worktrees/" in (read_bytes(f"{root}/{folder}/.git") or b"")


def _looks_like_output(folder: str, beside: set[str]) -> bool:
    if folder in _USUAL_OUTPUT and beside & _MANIFESTS:
        return True
    return folder in _OUTPUT_BESIDE and any(e.endswith(_OUTPUT_BESIDE[folder]) for e in beside)


def entries(
    root: str, prefix: str, is_work: Callable[[str], bool]
) -> tuple[list[str], list[str], list[str]]:
    """List the files and the folders to look at in `prefix`, and which of the files are links.

    `prefix` is "" or ends with `/`. `is_work` decides on a folder that looks like output.
    """
    try:
        with os.scandir(f"{root}/{prefix}") as listing:
            found = list(listing)
        kinds = {entry.name: is_real_folder(entry) for entry in found}
        # A junction is a link that only shows as a folder which is not a real one.
        links = {e.name for e in found if not kinds[e.name] and (e.is_symlink() or e.is_dir())}
    except OSError:
        return [], [], []
    names = set(kinds)
    if prefix and _is_separate(root, prefix[:-1], names, is_work):
        return [], [], []
    files, folders = [], []
    for name, is_folder in sorted(kinds.items()):
        if _is_skipped(name):
            continue
        if not is_folder:
            if name not in _STRAY_FILES and not name.endswith(_STRAY_ENDINGS):
                files.append(name)
        elif not _looks_like_output(name, names) or is_work(prefix + name):
            folders.append(name)
    return files, folders, [name for name in files if name in links]
