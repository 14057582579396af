"""Says, without tracing them, whether two tests and all that they use are the same."""

from __future__ import annotations

from gate.languages.framework import framework_of
from gate.syntax.node import Node, is_same, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from gate.languages.model import Declared, Scope
    from gate.review.change_set import Side

# Among the names that have changed around a test, this stands for its marks and hooks.
MARKS_OR_HOOKS = ""


class Dependencies:
    def __init__(self, before: Side, after: Side) -> None:
        self._before, self._after = before, after
        self._words: dict[int, set[str]] = {}
        self._same: dict[tuple[int, int], bool] = {}
        self._changed: dict[tuple[Scope, Scope], set[str]] = {}

    def changed_around(self, old: Declared, new: Declared) -> frozenset[str]:
        """The names that the test uses whose meaning has changed."""
        was, now = _marks_and_hooks(old), _marks_and_hooks(new)
        found = set() if self._are_same(was, now) else {MARKS_OR_HOOKS}
        changed = self._changed_names(old.scope.parent or old.scope, new.scope.parent or new.scope)
        if changed:
            used = words(old.node).union(*map(self.words_of, was))
            found |= changed & used
        return frozenset(found)

    def words_of(self, node: Node) -> set[str]:
        if id(node) not in self._words:
            self._words[id(node)] = words(node)
        return self._words[id(node)]

    def _are_same(self, old: Sequence[Node], new: Sequence[Node]) -> bool:
        return len(old) == len(new) and all(map(self._is_same, old, new))

    def _is_same(self, old: Node, new: Node) -> bool:
        slot = (id(old), id(new))
        if slot not in self._same:
            self._same[slot] = is_same(old, new)
        return self._same[slot]

    def _changed_names(self, old: Scope, new: Scope) -> set[str]:
        """The names that differ between two scopes, with those whose definitions use them."""
        if (old, new) in self._changed:
            return self._changed[old, new]
        if old.parent and new.parent:
            found = set(self._changed_names(old.parent, new.parent))
            was, now = old.definitions, new.definitions
        else:
            found = set()
            was, now = _visible(old, self._before), _visible(new, self._after)
        is_moved = old.path.rpartition("/")[0] != new.path.rpartition("/")[0]
        for name in was.keys() | now.keys():
            before, after = was.get(name, ()), now.get(name, ())
            leads_elsewhere = is_moved and any(map(_is_relative_import, before))
            if leads_elsewhere or not self._are_same(before, after):
                found.add(_word(name))
        # What an outer scope defines may use a name that this one overrides.
        is_late = old.parent and found and framework_of(old.path).HAS_IMPLICIT_SELF
        users = _visible(old, self._before) if is_late else was
        self._changed[old, new] = self._with_their_users(found, users)
        return self._changed[old, new]

    def _with_their_users(self, names: set[str], defined: Mapping[str, list[Node]]) -> set[str]:
        waiting = {name for name in defined if _word(name) not in names and not _is_test(name)}
        found, fresh = set(names), names
        while fresh:
            users = {name for name in waiting if self._uses_any(defined[name], fresh)}
            waiting -= users
            fresh = set(map(_word, users))
            found |= fresh
        return found

    def _uses_any(self, nodes: Sequence[Node], names: set[str]) -> bool:
        return any(self.words_of(each) & names for each in nodes)


def _marks_and_hooks(test: Declared) -> list[Node]:
    found: list[Node] = []
    for scope in test.scope.chain:
        found += [*scope.marks, *scope.before, *scope.after]
    return found


def _is_relative_import(node: Node) -> bool:
    return node.kind == "import" and node.module.startswith(".")


def _word(name: str) -> str:
    """A definition's name without the prefix that says what kind of thing it is."""
    return name.rpartition(" ")[2].rstrip("!?")


def _is_test(name: str) -> bool:
    return _word(name).startswith(("test_", "Test")) and not name.startswith("fixture ")


def _visible(scope: Scope, side: Side) -> dict[str, list[Node]]:
    found: dict[str, list[Node]] = {}
    for other in framework_of(scope.path).package_of(scope.path, side):
        for name, nodes in other.definitions.items():
            if nodes[0].kind != "import":
                found[name] = nodes
    for each in scope.chain:
        found |= each.definitions
    return found
