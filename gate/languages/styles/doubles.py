"""What a test asks of a mock, and what it has a mock answer."""

from __future__ import annotations

from gate.languages.framework import by_name
from gate.languages.model import claim
from gate.languages.styles.vocabulary import all_of
from gate.syntax.node import EMPTY, Node, dotted
from gate.syntax.values import literal, pair

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_COUNTS = {"never": 0, "once": 1, "twice": 2, "thrice": 3, "only": 1, "atleastonce": 1}
_WAITS = ("timeout", "after")  # These say how long to wait for one call.
_RELATIONS = by_name(
    {
        "==": "never once twice thrice only times exactly",
        ">=": "atleast atleastonce any",
        "<=": "atmost",
    }
)


def double_of(mock: Node, method: str) -> Node:
    return Node("member", method, [mock], mock.line)


def is_a_count(name: str) -> bool:
    return _plain(name) in _RELATIONS


def called(double: Node, how: str = "once", count: Node = EMPTY) -> Node:
    """`how` is a word such as `never` or `atLeast`, and `count` what that is given."""
    word, count = ("once", EMPTY) if how in _WAITS else (_plain(how), count)
    if count.kind == "string" or count is EMPTY:
        count = literal(_COUNTS.get(count.text or word, 0), count.line)
    relation = _RELATIONS.get(word, f"passes {word}")
    return claim(relation, Node("member", "callCount", [double]), count)


def called_with(double: Node, given: Sequence[Node]) -> Node:
    return claim("contains", Node("member", "calls", [double]), pair(*given))


def verified(double: Node, given: Sequence[Node], how: str, count: Node = EMPTY) -> Node:
    calls = called_with(double, given)
    if _plain(how) == "never":
        return claim("lacks", calls.condition.left, pair(*given))
    return all_of([calls, called(double, how, count)])


def answering(double: Node) -> Node | None:
    """None if nothing shows which object the mock is."""
    parts = [each for each in dotted(double).split(".") if each != "new"]
    return Node("mock", ".".join(parts)) if all(parts) else None


def _plain(name: str) -> str:
    return name.replace("_", "").lower()
