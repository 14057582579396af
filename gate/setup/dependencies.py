"""Works out which packages of a monorepo use which others, from their manifests and imports."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence

from gate.setup.packages import Package

_RELATIVE_PATH = r"(?<![\w.])(?:\./)?(?:\.\./)+[\w@.-][\w@./-]*"


def unrelated_folders(packages: Sequence[Package], checked: Sequence[Package]) -> list[list[str]]:
    """For each package, list the folders of other packages that cannot affect its tests."""
    names = [_names(each) for each in packages]
    direct = [_used_by(each, packages, names, checked) for each in packages]
    found = []
    for start in range(len(packages)):
        reached, waiting = {start}, [start]
        while waiting:
            new = direct[waiting.pop()] - reached
            reached |= new
            waiting += new
        needed = [packages[index] for index in reached]
        others = [
            other
            for other in packages
            if not any(other.path == each.path or other.contains(each) for each in needed)
        ]
        outermost = (each for each in others if not any(o.contains(each) for o in others))
        found.append(list(dict.fromkeys(each.path for each in outermost)))
    return found


def _used_by(
    package: Package, packages: Sequence[Package], names: list[set[str]], checked: Sequence[Package]
) -> set[int]:
    words, places = _words_in(package), set(_places_in(package))
    found = set()
    for index, other in enumerate(packages):
        is_reached = any(f"{place}/".startswith(f"{other.path}/") for place in places)
        # A nested package without a check of its own is tested by the one around it.
        is_tested = package.contains(other) and other not in checked
        is_named = not words.isdisjoint(names[index])
        if is_reached or (other.language is package.language and (is_tested or is_named)):
            found.add(index)
    return found


def _plain(name: str) -> str:
    return name.lower().replace("-", "_")


def _names(package: Package) -> set[str]:
    return set(map(_plain, package.ecosystem.names()))


def _words_in(package: Package) -> set[str]:
    """What the package's manifests and imports name, apart from its own modules."""
    words = [*package.ecosystem.dependencies(), *package.ecosystem.imports()]
    return set(map(_plain, words)) - _names(package)


def _places_in(package: Package) -> Iterator[str]:
    """Yield where each `../` path leads, from the file that holds it and from the package."""
    for path in (*package.ecosystem.manifests(), *package.ecosystem.sources()):
        for written in set(re.findall(_RELATIVE_PATH, package.folder.text(path))):
            for start in (posixpath.dirname(path), ""):
                yield posixpath.normpath(posixpath.join(package.path, start, written))
