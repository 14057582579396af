"""Follows a few lines that a test hands to an interpreter to the functions that they may call.

Such lines call only what they name, and whatever that names in turn. Types are not known, so a
method counts if its class is named somewhere on the way, and its own name is too.
"""

from __future__ import annotations

import re

from gate.languages.model import target_names
from gate.languages.roles import module_name, stem_of
from gate.record import Record
from gate.syntax.node import Node, dotted, is_call_to, last_name, strings, walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# Any other decorator may hand its function to a framework, which then calls it by no name.
_PLAIN_MARKS = (
    r"async|overload|final|override|\w*contextmanager|\w*cache|dataclass|runtime_checkable|wraps"
    r"|\w*property|[gs]etter|deleter|(?:static|class|abstract)method"
)
# Any other base from outside the project may call a subclass's methods.
_PLAIN_BASES = r"object|Generic|Protocol|ABC|TypedDict|NamedTuple|\w*(?:Enum|Exception|Error)"

_CALLED_BY_LIBRARIES = "read readline write flush close fileno seek tell keys items get default run"


class Definition(Record):
    path: str
    name: str  # with its class
    node: Node
    # It may be called once one name of each of these lists has been used. A member's has a dot.
    needs: list[list[str]]


class NamedCode:
    def __init__(self, code: Node, trees: dict[str, Node]) -> None:
        self._imported: dict[str, set[str]] = {}  # what each imported name stands for
        for each in (e for tree in (code, *trees.values()) for e in walk(tree)):
            if each.kind == "import":
                meant = each.member or module_name(each.module)
                self._imported.setdefault(each.text, set()).add(meant)
        stems = set(map(stem_of, trees))
        self._modules = {name for name, meant in self._imported.items() if meant & stems}
        tops = (each for tree in trees.values() for each in walk(tree, ("function", "class")))
        self._defined = {each.text for each in tops if each.kind in ("function", "class")}
        self._used = {f".{name}" for name in _CALLED_BY_LIBRARIES.split()}
        self.reached = [code]  # all that may run
        self._waiting = [e for path, tree in trees.items() for e in self._parts_of(path, tree)]
        self._follow(code)

    def uncalled(self, path: str) -> set[str]:
        """The functions of a file to which no chain of names leads."""
        return {each.name for each in self._waiting if each.path == path}

    def _parts_of(self, path: str, tree: Node) -> Iterator[Definition]:
        for each in tree.children:
            if each.kind == "function" and _has_plain_marks(each):
                names = _compared_in(each) if each.text.startswith("__") else [each.text]
                yield Definition(path, each.text, each, [names] if names else [])
            elif each.kind == "class" and _has_plain_marks(each):
                yield from self._parts_of_class(path, each)
            elif each.kind == "assign" and each.target.kind == "name" and self._only_binds(each):
                yield Definition(path, "", each, [[each.target.text]])
            elif each.kind in ("if", "try", "catch", "block"):
                yield from self._parts_of(path, each)
            else:
                yield Definition(path, "", each, [])

    def _only_binds(self, statement: Node) -> bool:
        """Whether it calls nothing of the project's, so that it matters only once it is named."""
        calls = (each for each in walk(statement) if each.kind == "call")
        return self._defined.isdisjoint(map(last_name, calls))

    def _parts_of_class(self, path: str, node: Node) -> Iterator[Definition]:
        own = [node.text]
        bases = [last_name(each) for each in node.bases]
        is_plain = all(e in self._defined or re.fullmatch(_PLAIN_BASES, e) for e in bases)
        yield Definition(path, "", node.base_list, [own])
        for each in node.body.children:
            if each.kind != "function":
                yield Definition(path, "", each, [own])
                continue
            is_by_name = is_plain and _has_plain_marks(each) and not each.text.endswith("__")
            needs = [own, [f".{each.text}"]] if is_by_name else [own]
            yield Definition(path, f"{node.text}.{each.text}", each, needs)

    def _follow(self, code: Node) -> None:
        new = [code]
        while new:
            if any(map(self._picks_by_value, new)):
                self.reached += [each.node for each in self._waiting]
                self._waiting = []
            for node in new:
                names = set(self._names_used(node, is_given=node is code))
                self._used.update(names, *(self._imported.get(name, ()) for name in names))
            due = [e for e in self._waiting if all(self._used.intersection(n) for n in e.needs)]
            taken = set(map(id, due))
            self._waiting = [each for each in self._waiting if id(each) not in taken]
            new = [each.node for each in due]
            self.reached += new

    def _names_used(self, node: Node, *, is_given: bool) -> Iterator[str]:
        """In the project's own code, `a.b` is a module's function only if `a` is a module."""
        own = set()
        if node.kind == "function":
            own = {each.text for each in node.parameters} | set(_assigned_in(node.body))
        for each in walk(node, ("import",)) if node.kind != "import" else ():
            if each.kind == "name" and each.text not in own:
                yield each.text
                if node.kind != "function":  # In a class, it may be a method's name.
                    yield f".{each.text}"
            elif each.kind == "member":
                yield f".{each.text}"
                if is_given or dotted(each.owner).rpartition(".")[2] in self._modules:
                    yield each.text
            elif each.kind == "string" and (is_given or re.fullmatch(r"[\w.]+:\w+", each.text)):
                yield re.split("[.:]", each.text)[-1]
            # A proxy's `__getattr__` only hands on a name that some other code has used.
            elif is_call_to(each, "getattr") and each.args[1:] and node.text != "__getattr__":
                yield from self._looked_up(each.args[1])

    def _looked_up(self, name: Node) -> Iterator[str]:
        """A name that is worked out, such as `f"visit_{kind}"`, may be that of any method."""
        if name.kind == "string":
            yield from (name.text, f".{name.text}")
        else:
            yield from (each.needs[-1][0] for each in self._waiting if each.needs[1:])

    def _picks_by_value(self, node: Node) -> bool:
        """Whether it takes things from a module by names that it works out."""
        for call in (each for each in walk(node) if each.kind == "call"):
            if last_name(call) == "__subclasses__":
                return True
            is_reflection = last_name(call) in ("getattr", "vars", "dir", "getmembers")
            is_spelt = any(each.kind == "string" for each in call.args[1:2])
            if (
                is_reflection
                and call.args
                and dotted(call.args[0]) in self._modules
                and not is_spelt
            ):
                return True
        return False


def _has_plain_marks(node: Node) -> bool:
    return all(re.fullmatch(_PLAIN_MARKS, last_name(mark)) for mark in node.marks)


def _compared_in(function: Node) -> list[str]:
    """A module's own `__getattr__` answers to the names that it compares with."""
    comparisons = (each for each in walk(function) if each.kind == "compare")
    return [text for each in comparisons for text in strings(each)]


def _assigned_in(body: Node) -> Iterator[str]:
    for each in walk(body, ("function", "class")):
        if each.kind in ("assign", "for"):
            yield from target_names(each.target)
