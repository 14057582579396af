"""One policy file, validated alone, before `extends` joins it to others."""

from __future__ import annotations

import contextlib
import re
from typing import Any

from pydantic import ValidationError

from gate.policy.diagnostic import quoted, suggest
from gate.policy.document import Document, Path, options_of
from gate.policy.forms import BARE_RULE, OFF, SINGLE_RULES
from gate.policy.schema import SECTIONS, VERSION, Policy, Rule

_SWITCHES = ("true", "false", "yes", "no", "on", "off")


class Layer:
    """A file with errors still gives a layer, so that one run can report all of its errors."""

    def __init__(self, data: bytes, file: str) -> None:
        self.document = Document(data, file, as_text=True)
        self.policy = Policy()  # If the file has errors, this holds only its valid rules.
        # The file's keys, without anchors, empty sections and rules that are `off`.
        self.written: dict[str, Any] = {}
        self.removes: list[tuple[str, str]] = []  # The section and name of each rule that is `off`.
        self.understood = self._is_policy(self.document.value)
        if self.understood:
            self.written = {
                key: self._section(key, value) if key in SECTIONS else value
                for key, value in self.document.value.items()
                if not key.startswith("x-") and not _is_blank(key, value)
            }
            self.policy = self.document.validate(Policy, self.written) or self._sound_rules()

    def extends(self) -> list[tuple[Path, str]]:
        written = self.written.get("extends")
        return [
            (("extends", index), name)
            for index, name in enumerate(written if isinstance(written, list) else [written])
            if isinstance(name, str) and name.strip() and "\0" not in name
        ]

    def rules(self, section: str) -> dict[str, Any]:
        """The section's rules as written, by name."""
        if section == "protect" and self.has_bare_list():
            return {BARE_RULE: self.written[section]}
        written = self.written.get(section)
        return written if isinstance(written, dict) else {}

    def has_bare_list(self) -> bool:
        return isinstance(self.written.get("protect"), str | list)

    def report(self, path: Path, code: str, message: str, fix: str, key: bool = False) -> None:
        self.document.diagnostics.append(self.document.at(path, code, message, fix, key))

    def _sound_rules(self) -> Policy:
        sound = Policy()
        for section in SECTIONS:
            for name, rule in self.rules(section).items():
                with contextlib.suppress(ValidationError):
                    alone = Policy.model_validate({section: {name: rule}})
                    getattr(sound, section).update(getattr(alone, section))
        return sound

    def _is_policy(self, value: Any) -> bool:
        if value is None:
            if not self.document.diagnostics:
                self.report((), "empty-policy", "the policy is empty", "add a rule")
            return False
        if not isinstance(value, dict):
            fix = "start with a line such as `protect: [tests/]`"
            self.report((), "wrong-type", "a policy is a mapping of sections", fix)
            return False
        # The version is checked first, because a newer policy's keys would look like mistakes.
        version = str(value.get("version"))
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", version) and float(version) > VERSION:
            message = f"the policy is version {quoted(version)}, and this gate reads {VERSION}"
            self.report(("version",), "newer-version", message, "upgrade gate")
            return False
        return True

    def _section(self, section: str, rules: Any) -> Any:
        if section in SINGLE_RULES:
            return self._single_rule(section, rules)
        if self._is_switch((section,), rules):
            fix = "remove an inherited rule by its name, as in `name: off`"
            self.report((section,), "wrong-type", "a whole section has no switch", fix)
            return {}
        if not isinstance(rules, dict):
            return rules
        kept = {}
        for name, rule in rules.items():
            path = (section, name)
            if isinstance(rule, str) and rule.lower() == OFF:
                self.removes.append(path)
            elif _is_option(SECTIONS[section], name, rule):
                message = f"{quoted(name)} is an option, but stands where a rule's name belongs"
                self.report(path, "misplaced-option", message, "indent it under a name", key=True)
            elif self._is_switch(path, rule):
                fix = "write `off` to remove an inherited rule, or quote text that is meant"
                self.report(path, "wrong-type", f"{quoted(rule)} is not a rule", fix)
            else:
                kept[name] = self._without_internals(path, rule, SECTIONS[section])
        return kept

    def _single_rule(self, section: str, rule: Any) -> Any:
        if isinstance(rule, dict):
            return {section: self._without_internals((section,), rule, SECTIONS[section])}
        if str(rule).lower() in _SWITCHES[::2]:
            return {section: {}}
        if str(rule).lower() in _SWITCHES:
            self.removes.append((section, section))
        else:
            fix = "write `true`, `false`, or options such as `except: [scripts/]`"
            self.report((section,), "wrong-type", f"`{section}` is a switch or a mapping", fix)
        return {}

    def _is_switch(self, path: Path, value: Any) -> bool:
        return self.document.is_unquoted(path) and str(value).lower() in _SWITCHES

    def _without_internals(self, path: Path, rule: Any, model: type[Rule]) -> Any:
        """Report and drop the fields that only the loader may set, such as `line`."""
        if not isinstance(rule, dict):
            return rule
        options = options_of(model)
        internal = rule.keys() & model.model_fields.keys() - options.keys()
        for key in internal:
            message = f"unknown key {quoted(key)}"
            self.report((*path, key), "unknown-key", message, suggest(key, options), key=True)
        return {key: value for key, value in rule.items() if key not in internal}


def _is_blank(key: str, value: Any) -> bool:
    """Whether this is a section whose lines are all commented out."""
    return value in (None, []) and key in (*SECTIONS, "extends", "loop", "reasons")


def _is_option(model: type[Rule], name: str, value: Any) -> bool:
    """Whether `name: value` reads as an option, as in `protect: {paths: [a], mode: ask}`."""
    options = options_of(model)
    if name not in options or (isinstance(value, dict) and value.keys() & options.keys()):
        return False
    try:
        model.model_validate({name: value})
    except ValidationError as error:
        return all(each["loc"][:1] != (name,) for each in error.errors())
    return True
