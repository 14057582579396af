"""Says what one policy lets through that another did not. Names and spelling play no part."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Any

from gate.policy.glob_syntax import samples_of
from gate.policy.globs import first_match
from gate.policy.patterns import Glob
from gate.policy.schema import SECTIONS, Policy, Rule
from gate.record import Record


class PolicyLoosening(Record):
    key: str  # such as `protect.tests` or `enforce`
    why: str
    before: str = ""
    after: str = ""
    rule: Rule | None = None  # as it is now, or as it was if it is gone


# Given an option's old and new value, it says whether the new one is at least as strict.
Keeps = Callable[[Any, Any], bool]


def _any_value(old: Any, new: Any) -> bool:
    return True


def _same(old: Any, new: Any) -> bool:
    return bool(old == new)


def _same_if_set(old: Any, new: Any) -> bool:
    return not old or old == new


def _no_fewer(old: list[str], new: list[str]) -> bool:
    return set(old) <= set(new)


def _no_more(old: list[str], new: list[str]) -> bool:
    return set(new) <= set(old)


def _no_narrower(old: list[str], new: list[str]) -> bool:
    """An empty list is no condition, so it takes in everything."""
    return not new or (bool(old) and _no_fewer(old, new))


def _ranked(*weakest_first: object) -> Keeps:
    def keeps(old: object, new: object) -> bool:
        if old in weakest_first and new in weakest_first:
            return weakest_first.index(new) >= weakest_first.index(old)
        return old == new

    return keeps


def _mode_holds(old: str, new: str) -> bool:
    # `ask` is on neither side of `review`: in CI nobody is asked, and a weaker test would pass.
    chains = (("report", "review", "additions", "locked"), ("report", "ask", "locked"))
    return any(_ranked(*chain)(old, new) for chain in chains)


def _spelled(command: str | list[str] | None) -> str:
    """Spaces matter only where the shell has more to do than to split words."""
    if isinstance(command, list):
        return shlex.join(command)
    text = (command or "").strip()
    return " ".join(text.split()) if re.fullmatch(r"[\w@%+=:,./{} \t-]*", text) else text


def _tolerates_no_more(old: str | list[str], new: str | list[str]) -> bool:
    if "tolerate" in (old, new):
        return old == "tolerate"
    return new == "block" or _no_more([] if isinstance(old, str) else old, list(new))


_OPTIONS: dict[str, Keeps] = {
    **dict.fromkeys(("name", "file", "line", "reason"), _any_value),
    "action": _ranked("warn", "ask", "deny"),
    "untested.action": _ranked("tell", "block"),
    "fail_before": _ranked(False, True),
    "mode": _mode_holds,
    "secret": _ranked(False, True),
    "since": _same_if_set,
    "ignore": _no_more,
    "run": lambda old, new: _spelled(old) == _spelled(new),
    "quick": _any_value,  # It can only fail a check sooner.
    "cwd": lambda old, new: posixpath.normpath(old) == posixpath.normpath(new),
    "retries": lambda old, new: new <= old,
    "remember": _ranked(True, False),
    "events": _no_fewer,
    "before": _no_fewer,
    "checks.timeout": _any_value,  # A check that runs out of time fails.
    "report": lambda old, new: old in ("none", new),
    "known_failures": _tolerates_no_more,
    "trusted": _same_if_set,
    **dict.fromkeys(("flags", "args", "commands.env"), _no_narrower),
    "unless": _no_more,
    "discards": lambda old, new: new in (old, None) or (old, new) == ("users-work", "anything"),
    "input": lambda old, new: new.items() <= old.items(),
    "claims.check": lambda old, new: not old or (bool(new) and _is_as_strict(old, new)),
    "command": lambda old, new: not old or (bool(new) and _no_more(old, new)),
    **dict.fromkeys(("prompt", "text"), lambda old, new: old.split() == new.split()),
    "tools": _no_fewer,
    # A judge that runs out of time objects to nothing.
    "judges.timeout": lambda old, new: new >= old,
}
# These lists say what a rule is about. Given an old and a new item, each test says whether the new
# one takes in the old.
_SUBJECTS: dict[str, Keeps] = {
    "commands.match": lambda old, new: old.split()[: len(new.split())] == new.split(),
    "tools.match": lambda old, new: old == new or ("?" not in new and fnmatchcase(old, new)),
    "content.adds": _same,
}
_FILE_OPTIONS = ("paths", "when", "except_")
_EVERY_FILE = Glob.model_validate("**")


def loosenings(old: Policy, new: Policy) -> Iterator[PolicyLoosening]:
    if old.enforce and not new.enforce:
        yield PolicyLoosening("enforce", "gate would stop nothing", "true", "false")
    for name in ("max_blocks", "max_stalls"):
        was, now = getattr(old.loop, name), getattr(new.loop, name)
        if now != "never" and (was == "never" or now < was):
            yield PolicyLoosening(f"loop.{name}", "gate would give up sooner", str(was), str(now))
    for section in SECTIONS:
        rules = _rules_of(new, section)
        for name, rule in _rules_of(old, section).items():
            if not _is_kept(rule, list(rules.values())):
                key = section if name == section else f"{section}.{name}"
                yield from _described(key, rule, rules.get(name))


def _rules_of(policy: Policy, section: str) -> dict[str, Rule]:
    """Return the rules with what they leave unsaid filled in."""
    rules = {}
    for name, rule in getattr(policy, section).items():
        meant: dict[str, object] = {}
        if section == "checks" and rule.remember is None:
            meant["remember"] = rule.when != "always"
        if section == "claims" and rule.check:
            meant["check"] = _rules_of(policy, "checks")[rule.check]
        rules[name] = rule.model_copy(update=meant)
    return rules


def _is_as_strict(old: Rule, new: Rule) -> bool:
    return _is_kept(old, [new])


def _is_kept(old: Rule, rules: list[Rule]) -> bool:
    """Whether the rules together do all that `old` did, since a rule may be renamed or split."""
    strict = [new for new in rules if not _looser_options(old, new)]
    for option, items in vars(old).items():
        if takes_in := _SUBJECTS.get(f"{old.section}.{option}"):
            return all(
                _has_files_of(old, [n for n in strict if _names(n, option, item, takes_in)])
                for item in items
            )
    return _has_files_of(old, strict)


def _names(rule: Rule, option: str, item: str, takes_in: Keeps) -> bool:
    return any(takes_in(item, own) for own in getattr(rule, option))


def _looser_options(old: Rule, new: Rule) -> list[str]:
    looser = []
    for option, value in vars(old).items():
        key = f"{old.section}.{option}"
        if key not in _SUBJECTS and option not in _FILE_OPTIONS:
            # No other value of an option without a row is known to be stricter.
            keeps = _OPTIONS.get(key) or _OPTIONS.get(option, _same)
            if not keeps(value, getattr(new, option)):
                looser.append(option)
    if getattr(old, "when", None) == "always" != getattr(new, "when", None):
        looser.append("when")
    return looser


def _files(rule: Rule) -> list[Glob]:
    globs = getattr(rule, "paths", None) or getattr(rule, "when", None)
    return globs if globs and isinstance(globs, list) else [_EVERY_FILE]


def _exceptions(rule: Rule) -> list[Glob]:
    return getattr(rule, "except_", [])


def _beyond(globs: Sequence[Glob], others: Sequence[Glob]) -> list[Glob]:
    """List the globs that match something which none of `others` does."""
    known = {glob.regex for glob in others}
    unknown = (glob for glob in globs if glob.regex not in known)
    return [g for g in unknown if not all(first_match(others, path) for path in samples_of(g.text))]


def _has_files_of(old: Rule, rules: list[Rule]) -> bool:
    # An exception also frees files outside a rule's paths, such as a runner's settings. So a new
    # one is harmless only if another rule takes those files over whole.
    taken_over = [glob for rule in rules if not _exceptions(rule) for glob in _files(rule)]
    excused = [*_exceptions(old), *taken_over]
    whole = [rule for rule in rules if not _beyond(_exceptions(rule), excused)]
    covered = [glob for rule in whole for glob in _files(rule)]
    return bool(whole) and not _beyond(_files(old), [*covered, *_exceptions(old)])


def _described(key: str, old: Rule, new: Rule | None) -> Iterator[PolicyLoosening]:
    if new is None:
        yield PolicyLoosening(key, "is removed", rule=old)
        return
    for option in _looser_options(old, new):
        before, after = (_shown(getattr(rule, option)) for rule in (old, new))
        yield PolicyLoosening(key, f"`{option}` is changed", before, after, new)
    for option, items in vars(old).items():
        takes_in = _SUBJECTS.get(f"{old.section}.{option}")
        if takes_in and (lost := [i for i in items if not _names(new, option, i, takes_in)]):
            yield PolicyLoosening(key, "no longer matches", before=_shown(lost), rule=new)
    if left_out := _beyond(_files(old), [*_files(new), *_exceptions(old)]):
        yield PolicyLoosening(key, "no longer covers all of", before=_shown(left_out), rule=new)
    if excepted := _beyond(_exceptions(new), _exceptions(old)):
        yield PolicyLoosening(key, "has more under `except`", after=_shown(excepted), rule=new)


def _shown(value: object) -> str:
    if isinstance(value, Glob):
        return value.text
    if isinstance(value, Rule):
        return value.name
    if isinstance(value, list):
        return f"[{', '.join(map(_shown, value))}]"
    if isinstance(value, bool):
        return str(value).lower()
    return "unset" if value is None else str(value)
