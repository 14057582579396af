"""What a justfile and its imports define, still as tokens."""

from __future__ import annotations

from gate.paths import joined
from gate.record import Record
from gate.runners.scripts.filling import unknown
from gate.runners.scripts.just_syntax import JustExpression, is_string, statements, string_of
from gate.runners.table import JUSTFILES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.settings.files import FileTree

_SYSTEMS = {"linux", "macos", "unix", "windows", "openbsd", "freebsd", "netbsd", "dragonfly"}
_MOST_FILES = 30


class JustRecipe(Record):
    path: str
    head: list[str]  # the tokens after its name
    body: str
    attributes: list[str]  # their tokens

    @property
    def is_for_one_system(self) -> bool:
        return not _SYSTEMS.isdisjoint(self.attributes)

    def values_of(self, name: str) -> Iterator[list[str]]:
        """The values of each attribute of this name that has any."""
        tokens = self.attributes
        for at, token in enumerate(tokens):
            if token == name and tokens[at + 1 : at + 2] in (["("], [":"]):
                reader = JustExpression(tokens[at + 2 :], unknown, lambda name, _: unknown(name))
                yield reader.until(")") if tokens[at + 1] == "(" else [reader.value()]


class JustDefinitions:
    def __init__(self, path: str, files: FileTree) -> None:
        self._files = files
        self.recipes: dict[str, list[JustRecipe]] = {}  # one for each system
        self.settings: dict[str, list[str]] = {}
        self.variables: dict[str, list[str]] = {}
        self.exported: list[str] = []
        self.aliases: dict[str, str] = {}
        self.modules: dict[str, list[str]] = {}  # the paths at which each may lie
        self.unread: list[str] = []
        paths = [path]
        for each in paths:
            paths += [new for new in self._read(each) if new not in paths]
            self.unread += paths[_MOST_FILES:]
            del paths[_MOST_FILES:]

    def _read(self, path: str) -> Iterator[str]:
        """Yields the files that this one imports. Its own definitions come before theirs."""
        attributes: list[str] = []
        for tokens, body in statements(self._files.text(path)):
            first, *rest = tokens[1:] if tokens[0] == "@" and tokens[1:] else tokens
            named = [joined(path, "..", string_of(each)) for each in rest if is_string(each)]
            if first == "[":
                attributes += tokens
                continue
            if ":" in rest and ":=" not in rest:
                recipes = self.recipes.setdefault(first, [])
                recipe = JustRecipe(path, rest, body, attributes)
                if not recipe.is_for_one_system:
                    recipes[:] = [each for each in recipes if each.path != path]
                if all(each.path == path for each in recipes):
                    recipes.append(recipe)
            elif rest[:1] == [":="]:
                self.variables.setdefault(first, rest[1:])
            elif first == "export" and rest[1:2] == [":="]:
                self.variables.setdefault(rest[0], rest[2:])
                self.exported.append(rest[0])
            elif first == "alias" and len(rest) == 3:
                self.aliases[rest[0]] = rest[2]
            elif first == "set" and rest:
                if rest[2:] != ["false"]:
                    self.settings[rest[0]] = rest[2:]
            elif first == "mod" and (name := next((e for e in rest if e != "?"), "")):
                place = named[0] if named else joined(path, "..", name)
                inside = (joined(place, each) for each in ("mod.just", *JUSTFILES))
                self.modules[name] = [place if named else f"{place}.just", *inside]
            elif first == "import" and named and self._files.text(named[0]):
                yield named[0]
            elif tokens[:2] != ["import", "?"]:
                self.unread.append(" ".join(tokens[:3]))
            attributes = []
