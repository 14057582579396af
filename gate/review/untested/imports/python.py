"""The modules that a Python file loads."""

from __future__ import annotations

import re
import sys

from gate.paths import joined, upwards
from gate.review.functions import placed_nodes
from gate.review.untested.imports.graph import Need

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.review.untested.imports.graph import ImportGraph

LOADERS = frozenset(
    {"import_module", "__import__", "exec", "eval", "globals", "entry_points", "exec_module"}
    | {"runpy", "pkgutil", "pickle", "multiprocessing", "subprocess", "system"}
    | {"pytest", "unittest", "django", "celery", "uvicorn", "alembic", "pluggy"}
)
# A framework may be told in a string what to load, as in "shop.wsgi:app".
_MODULE_NAME = r"(\w+(?:\.\w+)+)(?::[\w.]+)?|(\w+):\w+"


def needs(path: str, text: str, graph: ImportGraph) -> Iterator[Need]:
    for node, around in placed_nodes(graph.tree_of(path, text), lambda _: False):
        if node.kind == "import":
            is_optional = any(each.kind == "try" for each in around)
            module = node.module
            for name in filter(None, [module, node.member and _within(module, node.member)]):
                yield from (Need(node.line, e, is_optional) for e in _files(name, path, graph))
        elif node.kind == "string" and (named := re.fullmatch(_MODULE_NAME, node.text[:200])):
            found = _files(named[1] or named[2], path, graph)
            yield from (Need(node.line, each, is_optional=True) for each in found)


def _within(module: str, member: str) -> str:
    return module + member if module.endswith(".") else f"{module}.{member}"


def _files(module: str, importer: str, graph: ImportGraph) -> Iterator[list[str]]:
    """For the module and for each package around it, the files that it may be."""
    above = upwards(importer.rpartition("/")[0])
    ups = len(module) - len(module.lstrip("."))
    parts = module[ups:].split(".")
    if ups:
        roots = above[ups - 1 : ups]
    elif parts[0] in sys.stdlib_module_names:
        return
    else:
        roots = [*above, *(joined(each, "src") for each in above)]
        roots += graph.places.get(parts[0], ())
        # A module inside a package is not imported by its bare name, except by a script beside it.
        packages = graph.existing(joined(root, "__init__.py") for root in roots)
        roots = [e for e in roots if e == above[0] or joined(e, "__init__.py") not in packages]
    for depth in range(1, len(parts) + 1):
        stems = [joined(root, *parts[:depth]) for root in roots]
        names = (name for stem in stems for name in (f"{stem}.py", joined(stem, "__init__.py")))
        if found := graph.existing(names):
            yield found
