"""XML as data. An element is a table of its children, and one with only text is that text.

An attribute's key begins with `@`, and the text beside attributes has the key `TEXT`. Children of
one name form a list. Namespaces are left out.
"""

from __future__ import annotations

from xml.parsers import expat

from gate.settings.values import Unreadable, array, dig

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

TEXT = "#text"


def xml_data(text: str) -> dict[str, Any]:
    opened: list[tuple[dict[str, Any], list[str]]] = [({}, [])]

    def start(tag: str, attributes: dict[str, str]) -> None:
        own = {f"@{name}": value for name, value in attributes.items() if "xmlns" not in name}
        opened.append((own, []))

    def end(tag: str) -> None:
        children, pieces = opened.pop()
        own_text = "".join(pieces).strip()
        if children and own_text:
            children[TEXT] = own_text
        parent, name = opened[-1][0], tag.rpartition(":")[2]
        if name not in parent:
            parent[name] = children or own_text
        else:
            parent[name] = array(parent, name)
            parent[name].append(children or own_text)

    def refuse_entities(*declaration: object) -> None:
        raise Unreadable

    parser = expat.ParserCreate()
    parser.UseForeignDTD(True)  # Maven allows HTML's entities, such as `&oslash;`, undeclared.
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = lambda piece: opened[-1][1].append(piece)
    parser.EntityDeclHandler = refuse_entities
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        raise Unreadable from error
    return opened[0][0]


def text_in(element: Any) -> str:
    """An element's own text, whether or not it has attributes."""
    return element if isinstance(element, str) else str(dig(element, TEXT) or "")


def elements(element: Any, *names: str) -> list[Any]:
    """All the elements down this path, each step of which may be repeated."""
    found = [element]
    for name in names:
        found = [child for each in found for child in array(each, name)]
    return found
