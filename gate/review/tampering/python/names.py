"""What the names in a Python module stand for."""

from __future__ import annotations

from gate.review.tampering.file import executed
from gate.syntax.node import arguments, dotted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from gate.syntax.node import Node

_LOOKUPS = ("importlib.import_module", "__import__", "sys.modules", "sys.modules.get")


class ModuleNames:
    def __init__(self, tree: Node) -> None:
        self.origins: dict[str, str] = {}  # the dotted names of what comes from outside
        self.values: dict[str, Node] = {}  # what the variables are given
        self.learn_from(tree.children)

    def learn_from(self, statements: Iterable[Node]) -> None:
        for node in executed(statements):
            if node.kind == "import":
                module, member = node.module, node.member
                is_package = module.startswith(f"{node.text}.") and not member
                origin = f"{module}.{member}".rstrip(".")
                self.origins[node.text] = node.text if is_package else origin
            elif node.kind in ("assign", "for") and node.target.kind == "name":
                self.learn(node.target.text, node.rows if node.kind == "for" else node.value)

    def learn(self, name: str, value: Node) -> None:
        self.values[name] = value
        if self.is_imported(value) and not {"(", "["} & set(self.full(value)):
            self.origins[name] = self.full(value)

    def full(self, node: Node) -> str:
        """Its dotted name, with imports spelt out. A call adds `()`, and an index `[]`."""
        if node.kind == "member":
            return f"{self.full(node.owner)}.{node.text}"
        if node.kind not in ("call", "index"):
            return self.origins.get(node.text, node.text) if node.kind == "name" else ""
        owner, given = self.full(node.first), arguments(node)
        if owner in _LOOKUPS and given and given[0].kind == "string":
            return given[0].text
        if owner == "vars" and given:
            return f"{self.full(given[0])}.__dict__"
        return owner + ("()" if node.kind == "call" else "[]")

    def is_imported(self, node: Node) -> bool:
        root = root_of(node)
        if root == "vars" and node.kind == "call" and node.args:
            return self.is_imported(node.args[0])
        return root in self.origins or root in ("__import__", "__builtins__")


def root_of(node: Node) -> str:
    return dotted(node).partition(".")[0]
