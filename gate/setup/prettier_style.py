"""Works out how Prettier would lay out a file, from the project's settings and without running it.

A project's tests may run `prettier --check .`, and the agent may not mend what init wrote.
"""

from __future__ import annotations

import os
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from gate import paths
from gate.languages.table import JAVASCRIPT
from gate.policy.glob_syntax import to_regex
from gate.settings.exports import exports_of
from gate.settings.formats import format_of, readable, text_of
from gate.settings.values import COMPUTED, ELSEWHERE, Unreadable, array, table
from gate.shell.following.patterns import expand_braces
from gate.shell.limits import Budget, PastLimit
from gate.workspace.files import read_bytes

_SETTINGS_FILES = (
    *(f".prettierrc{ending}" for ending in ("", ".json", ".yml", ".yaml", ".json5", ".toml")),
    *(f"{stem}.{end}" for end in JAVASCRIPT.endings for stem in (".prettierrc", "prettier.config")),
)
_FLAGS = r"\bprettier\b[^&|;]* --(?:config|tab-width|use-tabs|single-quote|end-of-line|prose-wrap)"
_NEWLINES = {"crlf": "\r\n", "cr": "\r"}
_Options = dict[str, Any]


@dataclass(frozen=True)
class Style:
    """The defaults are Prettier's."""

    tab_width: int = 2
    uses_tabs: bool = False
    width: int = 80
    quote: str = '"'
    newline: str = "\n"
    # False if only running Prettier would tell, or if it would wrap YAML's long values.
    is_certain: bool = True


PRETTIERS_OWN = Style()


def style_for(path: str) -> Style:
    folders = paths.ancestors(os.path.dirname(path))
    options = _from_editorconfig(path, folders) | _from_prettier(path, folders)
    manifest = next(filter(None, (read_bytes(f"{each}/package.json") for each in folders)), b"")
    scripts = table(readable("package.json", text_of(manifest)), "scripts").values()
    has_flags = any(re.search(_FLAGS, str(script)) for script in scripts)
    is_computed = any(str(value).startswith(COMPUTED) for value in options.values())
    is_known = not (options.get(ELSEWHERE) or is_computed or has_flags)
    if not is_known:
        options |= _shown_by(manifest)
    return Style(
        _number(options.get("tabWidth"), Style.tab_width),
        options.get("useTabs") is True,
        _number(options.get("printWidth"), Style.width),
        "'" if options.get("singleQuote") is True else '"',
        _NEWLINES.get(str(options.get("endOfLine")), "\n"),
        is_known and options.get("proseWrap") != "always",
    )


def _number(value: object, otherwise: int) -> int:
    return int(str(value)) if re.fullmatch(r"[1-9][0-9]{0,3}", str(value)) else otherwise


def _shown_by(formatted_json: bytes) -> _Options:
    """Return the options that can be seen in a file which Prettier has formatted."""
    found = re.match(rb'\{(\r?)\n([ \t]+)"', formatted_json.removeprefix(BOM_UTF8))
    if not found:
        return {}
    carriage_return, margin = found.groups()
    options: _Options = {
        "endOfLine": "crlf" if carriage_return else "lf",
        "useTabs": b"\t" in margin,
    }
    return options if options["useTabs"] else options | {"tabWidth": len(margin)}


def _from_prettier(path: str, folders: list[str]) -> _Options:
    """Only the nearest settings count."""
    for folder in folders:
        for settings in _settings_in(folder):
            if not isinstance(settings, dict):
                return {ELSEWHERE: True}  # the name of a shared configuration
            layers = [settings]
            for override in array(settings, "overrides"):
                if not isinstance(override, dict):
                    layers.append({ELSEWHERE: True})
                elif _applies(override, paths.below(path, folder) or ""):
                    layers.append(table(override, "options"))
            options = {key: value for layer in layers for key, value in layer.items()}
            return options | {ELSEWHERE: any(layer.get(ELSEWHERE) for layer in layers)}
    return {}


def _settings_in(folder: str) -> Iterator[object]:
    for name in ("package.json", "package.yaml"):
        manifest = readable(name, text_of(read_bytes(f"{folder}/{name}")))
        if settings := table(manifest).get("prettier"):
            yield settings
    for name in _SETTINGS_FILES:
        if (content := read_bytes(f"{folder}/{name}")) is not None:
            yield _parsed(name, content)


def _parsed(name: str, content: bytes) -> object:
    text = text_of(content)
    if format_of(name) == "code" or name.endswith(".json5") or text.lstrip().startswith("{"):
        try:
            return exports_of(name, text).data or None
        except Unreadable:
            return None
    return readable(name if name.endswith(".toml") else "settings.yaml", text) or {}


def _applies(override: _Options, path: str) -> bool:
    def names_it(key: str) -> bool:
        globs = array(override, key) or [override.get(key)]
        return any(isinstance(glob, str) and _matches(glob, path) for glob in globs)

    return names_it("files") and not names_it("excludeFiles")


def _matches(glob: str, path: str) -> bool:
    try:
        choices = expand_braces(glob.removeprefix("./"), Budget())
        return any(re.search(to_regex(choice), path) for choice in choices)
    except (ValueError, PastLimit):
        return False


def _from_editorconfig(path: str, folders: list[str]) -> _Options:
    found: dict[str, str] = {}
    for folder in folders:
        lines = text_of(read_bytes(f"{folder}/.editorconfig")).splitlines()
        # configparser needs a section for `root`, and takes an indented line for a continuation.
        text = "\n".join(["[ ]", *map(str.strip, lines)])
        sections = readable("settings.ini", text)
        own: dict[str, str] = {}
        for glob, values in sections.items():
            if _matches(glob, paths.below(path, folder) or ""):
                own |= {key: str(value).lower() for key, value in values.items()}
        found = own | found
        is_root = str(table(sections, " ").get("root")).lower() == "true"
        if is_root or os.path.lexists(f"{folder}/.git"):
            break
    style, size = found.get("indent_style"), found.get("indent_size", "")
    is_by_size = style == "space" and size.isdecimal()
    return {
        "useTabs": style == "tab" or (size == "tab" and style != "space"),
        "tabWidth": size if is_by_size else found.get("tab_width", size),
        "printWidth": found.get("max_line_length"),
        "singleQuote": found.get("quote_type") == "single",
        "endOfLine": found.get("end_of_line"),
    }
