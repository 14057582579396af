"""The ways in which one tool's new settings are looser than its old ones."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase

from gate.record import Record
from gate.review.shortcuts.settings.tools import SEVERITIES
from gate.settings.values import array

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from gate.review.shortcuts.settings.entries import Entry
    from gate.review.shortcuts.settings.tools import Setting, Tool

    # The entries of one setting, by the name that its pattern captures and by their scope.
    Values = dict[tuple[str, str], list[Entry]]

# Nobody checks these, so leaving them out loosens nothing.
_NOT_SOURCE = (
    r"(?:^|[/^(|])\\?\.?(?:node_modules|dist|build|out|target|coverage|vendor|venv|git|tox|next"
    r"|cache|tmp|__pycache__|migrations|generated|third_party|testdata|docs?|examples?)\b"
    r"|\.(?:min\.js|d\.ts|lock|snap|svg|md)\b|_pb2|\.pb\b"
)


class LooserSetting(Record):
    before: str
    after: str
    why: str
    words: tuple[str, ...]  # what to look for in the new file, to find the line
    failure: str  # a pattern for the output of a run that this would turn green
    only_if_red: bool = False


def loosenings(tool: Tool, old: Sequence[Entry], new: Sequence[Entry]) -> Iterator[LooserSetting]:
    comparison = _SettingsComparison(tool, old, new)
    for setting in tool.settings:
        before, after = _values(setting, old), _values(setting, new)
        for name, scope in before | after:
            # A setting for some files overrides the general one, whether it comes or goes.
            was, now = (v.get((name, scope)) or v.get((name, ""), []) for v in (before, after))
            for found in comparison.of(setting, name, was, now):
                yield found.but(
                    why=f"{found.why} for {scope}" if scope else found.why,
                    failure=setting.failure or found.failure,
                    only_if_red=setting.only_if_red or found.only_if_red,
                )


def _values(setting: Setting, entries: Sequence[Entry]) -> Values:
    pattern = re.sub(r"(?<=[a-z)])-(?!\])|(?<=\(\?:)-", "[-_]", setting.key)
    values: Values = {}
    for entry in entries:
        if match := re.search(rf"(?:^|(?<=\.))(?:{pattern})$", entry.key):
            name = next(filter(None, match.groups()), "")
            name = name if setting.looser == "gains" else name.replace("_", "-")
            values.setdefault((name, entry.scope), []).append(entry)
    return values


class _SettingsComparison:
    def __init__(self, tool: Tool, old: Sequence[Entry], new: Sequence[Entry]) -> None:
        self.tool, self.old, self.new = tool, old, new

    def of(
        self, setting: Setting, name: str, was: list[Entry], now: list[Entry]
    ) -> Iterator[LooserSetting]:
        key = (now or was)[-1].key
        if setting.looser.startswith(("gains", "loses")):
            yield from self._of_list(setting, key, name, _items(was), _items(now))
            return
        before, after = (side[-1].value if side else setting.default for side in (was, now))
        if setting.looser == "severity":
            before, after = (next(iter(array(value)), None) for value in (before, after))
        elif setting.looser == "off" and not was:
            # Nobody writes out that a check is off unless a base or a default would switch it on.
            before = True
        elif setting.looser == "off" and not now and self._is_implied(name):
            after = True
        if not _is_looser(setting, before, after):
            return
        label = key.rpartition(".")[2]
        if names_rule := setting.looser == "severity" and name:
            label = name if name in key else name.replace("-", "_")
        is_group = name in ("all", "warnings", "pedantic", "style", "unused")
        yield LooserSetting(
            f"{label} = {_shown(before)}" if was else "",
            f"{label} = {_shown(after)}" if now else "",
            f"{self.tool.name}'s {label} is {'loosened' if now else 'no longer set'}",
            (label, _shown(after)) if now else (),
            rule_pattern(name) if names_rule and not is_group else self.tool.failure,
            # Nothing says that a rule which was never named was on, or stays on without its name.
            only_if_red=bool(names_rule) and not was and _severity(after) == 1,
        )

    def _is_implied(self, name: str) -> bool:
        """Whether `strict` now switches this option on."""
        implied = r"strict[A-Z-]|always|noImplicit[AT]|useUnknown|disallow-|warn-(?:[ru])|check-"
        return bool(re.match(implied, name)) and any(
            entry.key.rpartition(".")[2] == "strict" and _is_on(entry.value) and not entry.scope
            for entry in self.new
        )

    def _of_list(
        self, setting: Setting, key: str, name: str, was: list[str], now: list[str]
    ) -> Iterator[LooserSetting]:
        label = key.removesuffix(name).rstrip(".").rpartition(".")[2] if name in key else key
        is_path, gains = setting.looser.endswith("path"), setting.looser.startswith("gains")
        verb = "no longer runs" if label == "hooks" and not is_path else "no longer checks"
        for item in self._looser_items(setting, was, now):
            is_added = gains or item.startswith("!")
            # A lost path was most often renamed, and a lost name replaced by a newer one.
            if is_path:
                is_usual = not is_added or bool(re.search(_NOT_SOURCE, item))
            else:
                is_usual = not gains and not self.tool.has_codes and len(now) >= len(was)
            what = f"{item} in {name}" if name else item
            yield LooserSetting(
                "" if is_added else f"{label}: {item}",
                f"{label}: {item}" if is_added else "",
                f"{self.tool.name} {verb} {what.lstrip('!')}",
                (item.rpartition(":")[2], label),
                self._failure(item, is_path),
                only_if_red=is_usual,
            )

    def _looser_items(self, setting: Setting, was: list[str], now: list[str]) -> list[str]:
        if setting.looser == "loses":
            kept = self._selected(self.new)
            return [item for item in was or setting.default or () if not _is_covered(item, kept)]
        if setting.looser == "loses path":
            # With no list at all, a tool takes every file. A leading `!` leaves files out.
            lost = [item for item in was if now and item[0] != "!" and not _is_covered(item, now)]
            return lost + [item for item in now if item[0] == "!" and item not in was]
        items = [item for item in now if not _is_covered(item, was)]
        if (
            setting.looser == "gains"
            and self.tool.has_codes
            and (chosen := self._selected(self.old))
        ):
            # Choosing more rules and leaving out some of them is stricter on the whole.
            return [item for item in items if _overlaps(item.rpartition(":")[2], chosen)]
        return items

    def _selected(self, entries: Sequence[Entry]) -> list[str]:
        """Everything that these entries switch on by name."""
        found: list[str] = []
        for setting in self.tool.settings:
            if setting.looser == "loses":
                given = [entry for group in _values(setting, entries).values() for entry in group]
                found += _items(given) or setting.default or ()
        return found

    def _failure(self, item: str, is_path: bool) -> str:
        if item.lower() == "all":
            return self.tool.failure
        if not is_path:
            return rule_pattern(item.rpartition(":")[2])
        piece = max(re.split(r"[*?^$|()!]+", item.replace("\\", "")), key=len).strip("./")
        # The path must be named by a complaint, and a complaint has a line number or ends a line.
        return rf"(?m){re.escape(piece)}\S*(?:[:(]\d|$)" if piece else self.tool.failure


def rule_pattern(rule: str) -> str:
    """A pattern for a rule's name in a tool's output. A code such as `F4` covers `F401`."""
    if re.fullmatch(r"[A-Z]+\d*", rule):
        return rf"\b{rule}\d*\b" if rule[-1].isdigit() else rf"\b{rule}[A-Z]?\d+\b"
    words = "[-_]".join(map(re.escape, re.split("[-_]", rule)))
    return rf"(?<![\w-]){words}(?![\w-])"


def _items(entries: Sequence[Entry]) -> list[str]:
    """An INI file and a command line write a list as one text."""
    items: list[str] = []
    for entry in entries:
        if isinstance(entry.value, str):
            items += re.split(r"[,\s|]+", re.sub(r":\s+", ":", entry.value))
        else:
            items += [item.strip() for item in array(entry.value) if isinstance(item, str)]
    return [item for item in dict.fromkeys(items) if re.search(r"[\w*]", item) and item != "(?x)^("]


def _is_covered(item: str, others: Sequence[str]) -> bool:
    return item in others or any(_covers(other, item) for other in others)


def _covers(wider: str, item: str) -> bool:
    if wider == "ALL" or item.startswith(wider.rstrip("/") + "/"):
        return True
    if item.startswith(wider) and re.fullmatch(r"[A-Z]+\d+", item):
        return _is_code(wider, item)
    return 0 < wider.count("*") < 6 and fnmatchcase(item, wider)


def _is_code(prefix: str, code: str) -> bool:
    """`F` stands for `F401` and `PL` for `PLR0913`, but `F` does not stand for `FBT001`."""
    return code[len(prefix) :].isdigit() or prefix == "PL"


def _overlaps(code: str, selected: Sequence[str]) -> bool:
    return _is_covered(code, selected) or any(_is_covered(each, [code]) for each in selected)


def _is_looser(setting: Setting, before: Any, after: Any) -> bool:
    if setting.looser in ("on", "off"):
        return _is_on(before) != _is_on(after) == (setting.looser == "on")
    if setting.looser == "severity":
        was, now = _severity(before), _severity(after)
        if before is None:
            return now is not None and now < 2
        if was is None:
            return False
        return was >= 2 if after is None else now is not None and now < was
    try:
        old, new = _figure(before), _figure(after)
    except (TypeError, ValueError, OverflowError):
        return False
    return new < old if setting.looser == "falls" else new > old


def _figure(value: Any) -> float:
    """A bare flag such as `--100` asks for everything."""
    return 100.0 if value is True else float(str(value).rstrip("%"))


def _is_on(value: Any) -> bool:
    return str(value).lower() not in ("none", "false", "0", "no", "off")


def _severity(value: Any) -> int | None:
    return SEVERITIES.get(str(value).lower())


def _shown(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
