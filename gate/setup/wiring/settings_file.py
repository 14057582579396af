"""One settings file on disk. It is read strictly, written atomically and restored exactly."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from gate import paths
from gate.clients.hooks import json_edit, register
from gate.clients.hooks.hook_format import HookEntry, HookFormat, encoding_of, section, text_of
from gate.errors import GateError
from gate.policy.diagnostic import quoted
from gate.setup.prettier_style import style_for
from gate.workspace import locate
from gate.workspace.files import names_in, read_bytes, remove, write_atomically
from gate.workspace.state import State

_RECEIPTS = "receipts"


class Unusable(GateError):
    def __init__(self, path: str, position: tuple[int, int], cause: str) -> None:
        self.position, self.cause = position, cause
        line, column = position
        place = f"{path}:{line}:{column}"
        super().__init__(f"{place}: {cause}. Mend it and try again; nothing was written.")


@dataclass(frozen=True)
class SettingsFile:
    format: HookFormat
    path: str
    data: bytes | None  # None if there is no file
    text: str
    settings: dict[str, Any]

    @classmethod
    def read(cls, hooks: HookFormat, path: str) -> SettingsFile:
        data = read_bytes(path)
        if data is None and os.path.exists(path):
            raise Unusable(path, (1, 1), "this is not a readable file of a sensible size")
        try:
            return cls(hooks, path, data, text_of(data or b""), hooks.parse(data, path))
        except json.JSONDecodeError as error:
            cause = f"not valid JSON: {_explain(error, hooks.client.title)}"
            raise Unusable(path, (error.lineno, error.colno), cause) from None
        except ValueError as error:
            language = "TOML" if path.endswith(".toml") else "JSON"
            raise Unusable(path, (1, 1), f"not valid {language}: {error}") from None

    @property
    def is_json(self) -> bool:
        return not self.path.endswith(".toml")

    def entries(self) -> list[HookEntry]:
        return self.format.entries(self.settings)

    def position(self, place: tuple[str | int, ...]) -> tuple[int, int]:
        return json_edit.position(self.text, place) if self.is_json else (1, 1)

    def repeated_keys(self) -> list[tuple[tuple[int, int], str]]:
        if not (self.settings and self.is_json):
            return []
        return [
            (
                json_edit.line_and_column(self.text, node.start),
                f"the key {quoted(node.key)} appears twice",
            )
            for node in json_edit.repeated_keys(json_edit.outline(self.text))
        ]

    def with_gate(
        self, command: str, check_seconds: int, runs: Callable[[HookEntry], bool]
    ) -> bytes:
        self._refuse_repeats()
        hooks = section(self.settings, "hooks")
        wrong: list[tuple[str, ...]] = [
            ("hooks", event)
            for event in self.format.client.events
            if not isinstance(hooks.get(event, []), list)
        ]
        if not isinstance(self.settings.get("hooks", {}), dict):
            wrong = [("hooks",)]
        for place in wrong:
            cause = f"`{'.'.join(place)}` must be {'a list' if len(place) > 1 else 'an object'}"
            raise Unusable(self.path, self.position(place), cause)
        style = style_for(self.path)
        step = "\t" if style.uses_tabs else " " * style.tab_width
        layout = json_edit.JsonLayout(step, style.newline, style.width, style.tab_width)
        text = self._json(style.newline)
        text = register.register(self.format, text, command, check_seconds, runs, layout)
        return self._encode(text)

    def install(self, data: bytes, state_home: str) -> None:
        """Write what `with_gate` returned, and keep a receipt so that `uninstall` is exact."""
        if data == self.data:
            return
        folder = os.path.dirname(self.path)
        receipt: dict[str, Any] = {
            "no_folder": sum(not os.path.isdir(each) for each in paths.ancestors(folder)),
            "no_file": self.data is None,
            "blank": self.text if json_edit.is_blank(self.text) else None,
            "empty": register.empty_containers(self.format, self._json()),
            "added_keys": register.missing_header(self.format, self._json()),
        }
        without_gate = register.unregister(self.format, self._json(), {}, [])
        folds = json_edit.folds_undone(without_gate, text_of(data))
        os.makedirs(folder, exist_ok=True)
        write_atomically(self.path, data)
        # Without a receipt, uninstalling still leaves the same settings.
        with contextlib.suppress(OSError):
            receipts, name = self._receipt(state_home)
            if self.entries():
                receipt = receipts.read(name) or {}
            else:
                remove(receipts.path(f"{name}.json"))
            receipt["folds"] = [*receipt.get("folds", []), *folds]
            if any(receipt.get(key) for key in ("empty", "added_keys", "folds")):
                receipts.create()
                receipts.write(name, receipt)

    def removable(self) -> list[HookEntry]:
        found = [entry for entry in self.entries() if entry.alone and self.is_json]
        if found:
            self._refuse_repeats()
        return found

    def uninstall(self, state_home: str) -> None:
        receipts, name = self._receipt(state_home)
        receipt: dict[str, Any] = {}
        with contextlib.suppress(OSError):
            receipt = receipts.read(name) or {}
            remove(receipts.path(f"{name}.json"))
        text = register.unregister(
            self.format, self.text, receipt.get("empty", {}), receipt.get("added_keys", [])
        )
        text = json_edit.fold_again(text, receipt.get("folds", []))
        blank = receipt.get("blank")
        was_made = blank is not None and text.splitlines() == _with_object(blank).splitlines()
        if was_made and receipt["no_file"]:
            remove(os.path.realpath(self.path))
            # `no_folder` counts the folders that were made for the file.
            for folder in paths.ancestors(os.path.dirname(self.path))[: receipt["no_folder"]]:
                if not names_in(folder):
                    os.rmdir(folder)
        else:
            write_atomically(self.path, self._encode(receipt["blank"] if was_made else text))

    def _receipt(self, state_home: str) -> tuple[State, str]:
        return State(f"{state_home}/{_RECEIPTS}"), locate.folder_name(locate.real(self.path))

    def _json(self, newline: str = "\n") -> str:
        return _with_object(self.text, newline) if json_edit.is_blank(self.text) else self.text

    def _encode(self, text: str) -> bytes:
        return text.encode(encoding_of(self.data or b""), "surrogateescape")

    def _refuse_repeats(self) -> None:
        for position, cause in self.repeated_keys():
            raise Unusable(self.path, position, cause)


def _with_object(blank: str, newline: str = "\n") -> str:
    """A last line that is a comment must not swallow the object."""
    opening = blank + newline if "/" in blank else blank
    return opening + "{}" + newline


def _explain(error: json.JSONDecodeError, title: str) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if "\0" in error.doc[:8]:
        return "save it as UTF-8"
    if rest.startswith(("//", "/*", "#")):
        return f"{title} allows no comments here"
    if before.endswith(",") and rest.startswith(("}", "]")):
        return "a comma follows the last item"
    return error.msg[0].lower() + error.msg[1:].removesuffix(" at")
