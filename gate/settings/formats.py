"""A settings file's text as data. Its name tells its format."""

from __future__ import annotations

import re
from functools import lru_cache

from gate.languages.table import language_of
from gate.settings.values import MOST_VALUES, Unreadable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_INI_NAMES = (".ini", ".cfg", ".flake8", ".coveragerc", "pylintrc", ".editorconfig")
_XML_NAMES = (".xml", ".xml.dist", ".csproj", ".props", ".slnx", ".runsettings")
_JSON_STRING = r'("(?:[^"\\\n]|\\.)*")'
_JSON_COMMENTS = r"//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)"


def text_of(content: bytes | None) -> str:
    return (content or b"").decode("utf-8-sig", "replace").replace("\r\n", "\n")


def format_of(path: str) -> str:
    """The empty string if the name does not tell."""
    if path.endswith((".toml", ".cargo/config")):
        return "toml"
    if path.endswith(_INI_NAMES):
        return "ini"
    if path.endswith((".yml", ".yaml")):
        return "yaml"
    if path.endswith((".json", ".jsonc", "rc")):
        return "json"
    if path.endswith(_XML_NAMES):
        return "xml"
    if path.endswith("ignore"):
        return "lines"
    return "code" if language_of(path) else ""


@lru_cache(maxsize=128)
def data_of(path: str, text: str) -> Any:
    """Raises Unreadable if the file is broken. The result is shared, so nobody may change it."""
    if not text.strip():
        return {}
    try:
        data = _READERS.get(format_of(path), _ini)(path, text)
    except (ValueError, RecursionError) as error:
        raise Unreadable from error
    # A few lines of YAML aliases can stand for more values than would ever be walked.
    pending = [data]
    for value in pending:
        if isinstance(value, dict | list):
            pending += value.values() if isinstance(value, dict) else value
        if len(pending) > MOST_VALUES:
            raise Unreadable
    return data


def readable(path: str, text: str) -> Any:
    """A file that the user left broken sets nothing. Its own tool will say what is wrong."""
    try:
        return data_of(path, text)
    except Unreadable:
        return {}


def has_json_comments(text: str) -> bool:
    return _stripped_of(_JSON_COMMENTS, text) != text


def _stripped_of(pattern: str, text: str) -> str:
    return re.sub(f"{_JSON_STRING}|{pattern}", lambda found: found[1] or "", text)


# Each reader imports its library itself, since most runs need one or none.


def _json(path: str, text: str) -> Any:
    import json

    # Most tools allow comments and a last comma. No package manager does.
    if not path.endswith("package.json"):
        for extra in (_JSON_COMMENTS, r",(?=\s*[]}])"):
            text = _stripped_of(extra, text)
    return json.loads(text)


def _toml(path: str, text: str) -> Any:
    import tomllib

    return tomllib.loads(text)


def _yaml(path: str, text: str) -> Any:
    import yaml

    class TagBlindLoader(yaml.SafeLoader):
        """GitLab's `!reference` and other tags are read as nothing."""

    TagBlindLoader.add_multi_constructor("!", lambda *_: None)
    try:
        return yaml.load(text, TagBlindLoader)
    except yaml.YAMLError as error:
        raise Unreadable from error


def _ini(path: str, text: str) -> Any:
    import configparser

    ini = configparser.ConfigParser(
        interpolation=None, strict=False, allow_no_value=True, inline_comment_prefixes=("#",)
    )
    try:
        ini.read_string(text)
    except (configparser.Error, AttributeError) as error:
        raise Unreadable from error
    return {section: dict(ini[section]) for section in ini.sections()}


def _xml(path: str, text: str) -> Any:
    from gate.settings.xml_data import xml_data

    return xml_data(text)


def _lines(path: str, text: str) -> Any:
    return {"lines": [line for line in text.split("\n") if line[:1] not in ("", "#", "!")]}


def _code(path: str, text: str) -> Any:
    from gate.settings.exports import exports_of

    return exports_of(path, text).data


_READERS = {
    "json": _json,
    "toml": _toml,
    "yaml": _yaml,
    "xml": _xml,
    "lines": _lines,
    "code": _code,
}
