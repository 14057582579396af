"""Finds the change to the code that explains why a test, a case or an assertion asks for less."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property
from itertools import chain, pairwise

from gate.languages.framework import framework_of
from gate.languages.roles import stem_of
from gate.review.code import word_parts
from gate.review.comparing.fields import fields_named_by, has_left, maker_of
from gate.review.comparing.reached import CodeAround, tested_stem
from gate.review.comparing.taken import is_about, names_a_part
from gate.review.cuts import cuts_in
from gate.review.uses import words_in
from gate.syntax.node import list_of, walk
from gate.syntax.values import number, parts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Sequence

    from gate.languages.model import Assertion, Trace
    from gate.review.change_set import ChangeSet
    from gate.review.comparing.reached import CodePart
    from gate.review.comparing.taken import LostCheck
    from gate.review.cuts import Cut
    from gate.syntax.node import Node

_NAMING = ("name", "member", "keyword", "table", "type", "module", "string", "regex")
_NUMBER = r"(?<![\w.])\d[\d_]*(?:\.\d+)?(?:[eE]-?\d+)?"
_SETS_A_NAME = (
    r"""\s*(?:(?:export|pub|const|let|var|static) |\w+\.)*["']?(\w+)["']?[ \w]*[:=](?!=)"""
)
_LONGEST_MESSAGE = 60


class Explanations:
    """Each answer is a few words for a reason, or "" if the code explains nothing."""

    def __init__(self, changes: ChangeSet) -> None:
        self._changes, self._code = changes, changes.code
        self._reaches: dict[str, CodeAround] = {}
        self._owners: dict[int, list[LostCheck]] = {}

    def _reach(self, path: str) -> CodeAround:
        if path not in self._reaches:
            self._reaches[path] = CodeAround(self._changes, path)
        return self._reaches[path]

    def went_with(
        self,
        loss: LostCheck,
        path: str,
        title: str = "",
        keeps_input: bool = False,
        removed: Collection[LostCheck] = (),
    ) -> str:
        """What the code has lost that a test used, checked or named in its title.

        `keeps_input` says that the test still makes the call that the claims were about, and
        `removed` are all the tests that are gone.
        """
        if not self._code.has_changes:
            return ""
        nodes = [each for each in loss.nodes if each.kind in _NAMING]
        used = {word for each in nodes for word in re.findall(r"\w+", each.text[:500])}
        fates = {
            field: self.has_lost_field(field, each.subject, path)
            for each in loss.claims
            for field in fields_named_by(each)
        }
        built_in = framework_of(path).PURE_NAMES
        own = (e for e in used if fates.get(e) is not False and not re.fullmatch(built_in, e))
        word = self._changes.gone_among(own, path)
        if word.endswith("()"):
            return word
        if word and word not in {e.text for e in nodes if e.kind not in ("string", "regex")}:
            word = _as_text(word)
        return (
            next((field for field, is_gone in fates.items() if is_gone), "")
            or self._lost_message(nodes)
            or word
            or self._thinned_option(nodes)
            or self._gone_from_title(title, path)
            or self._cut(loss, used, path, keeps_input, removed)
        )

    def has_lost_field(self, field: str, subject: Node, path: str) -> bool | None:
        """None if nothing says where the subject got its field from."""
        if field not in self._code.thinned:
            return None
        reach = self._reach(path)
        makers = {maker_of(subject)}
        others = {each.text for each in parts(subject) if each.kind in _NAMING} - makers
        for names in (makers, others - {field}):
            if (found := has_left(field, reach.layers(names), reach.changed)) is not None:
                return found
        # The value comes from a fixture or a helper, so it may be of any type.
        types = [each for each in reach.changed if each.is_type]
        return any(has_left(field, [[each]], reach.changed) for each in types) or None

    def _lost_message(self, nodes: Sequence[Node]) -> str:
        for each in nodes:
            phrase = each.text.strip("/^$")[:200]
            if each.kind in ("string", "regex") and self._code.has_lost(phrase):
                return _as_text(phrase)
        return ""

    def _thinned_option(self, nodes: Sequence[Node]) -> str:
        """An option may live on in another form while the code loses most of its uses."""
        named = self._code.thinned & {e.text for e in nodes if e.kind in ("keyword", "string")}
        return min((e for e in named if len(word_parts(e)) > 1 and len(e) > 9), default="")

    def _gone_from_title(self, title: str, path: str) -> str:
        pairs, gone = set(pairwise(word_parts(title))), sorted(self._code.gone)
        alike = (each for each in gone if pairs.intersection(pairwise(word_parts(each))))
        return next(filter(None, (self._changes.gone_among([each], path) for each in alike)), "")

    @cached_property
    def _cuts(self) -> list[Cut]:
        return list(cuts_in([self._changes.edits[path] for path in self._code.paths]))

    def _cut(
        self,
        loss: LostCheck,
        used: set[str],
        path: str,
        keeps_input: bool,
        removed: Collection[LostCheck],
    ) -> str:
        if not self._cuts:
            return ""
        reached = {(e.path, e.name) for e in chain(*self._reach(path).layers(used))}
        for cut in self._cuts:
            name, owner = cut.function.name, cut.function.owner
            # A constructor or an operator runs without being named.
            is_implicit = name.startswith("__") or name == "constructor"
            is_reached = (cut.path, owner if is_implicit else name) in reached
            # A test of a command or a route names no function, so its file's name must do.
            if not any(cut.path == each for each, _ in reached):
                is_reached = stem_of(cut.path) in used | {tested_stem(path)}
            if is_reached and is_about(cut, loss, self._owners_of(cut, removed), keeps_input):
                if cut.helper:
                    return f"{cut.helper}()"
                return f"a branch of {name}()" if name else f"a branch in {_file_name(cut.path)}"
        return ""

    def _owners_of(self, cut: Cut, removed: Collection[LostCheck]) -> list[LostCheck]:
        if removed and id(cut) not in self._owners:
            self._owners[id(cut)] = [each for each in removed if names_a_part(cut, each)]
        return self._owners[id(cut)] if removed else []

    def source_of_bound(self, old: Assertion, new: Assertion, trace: Trace, path: str) -> str:
        """The code that the test leads to, in which its new bound has replaced another number."""
        if not self._code.has_changes:
            return ""
        was, now = _bounds(old), _bounds(new)
        if not now - was:
            return ""
        reach = self._reach(path)
        values = list_of([new.subject, *trace.calls.values()])
        used = {each.text for each in parts(values) if each.kind in _NAMING}
        reached = list(chain(*reach.layers(used)))
        words = used.union(*(words_in(each.new) for each in reached))
        lost = {e for each in reached for e in _numbers(each.old) - _numbers(each.new)}
        for each in reach.changed:
            replaced = (_numbers(each.old) - _numbers(each.new)).keys() | (lost & was)
            for line, bound in _gains(each, now - was):
                # 0 and 1 turn up in any edit.
                is_moved = replaced & was if bound in (0, 1) else replaced
                named = re.match(_SETS_A_NAME, line)
                name = named[1] if named and (each.is_type or not each.name) else each.name
                if is_moved and (each in reached or (not each.name and name in words)):
                    return f"{name} in {_file_name(each.path)}"
        return ""


def _bounds(assertion: Assertion) -> set[float]:
    """The numbers that set how much passes, as they are traced and as they are written."""
    is_margin = assertion.relation == "near"
    bound = assertion.tolerance if is_margin else assertion.expected
    others = [assertion.subject, assertion.expected] if is_margin else [assertion.subject]
    written = _numbers_in(walk(assertion.written, ("block",))) - _numbers_in(parts(list_of(others)))
    return _numbers_in(parts(bound)) | written


def _numbers_in(nodes: Iterable[Node]) -> set[float]:
    return {abs(found) for each in nodes if (found := number(each)) is not None}


def _numbers(text: str) -> Counter[float]:
    return Counter(float(each.replace("_", "")) for each in re.findall(_NUMBER, text))


def _gains(definition: CodePart, wanted: set[float]) -> list[tuple[str, float]]:
    """Each new line that brings one of the numbers, with that number."""
    gained = wanted & (_numbers(definition.new) - _numbers(definition.old)).keys()
    old = set(definition.old.split("\n"))
    lines = (each for each in definition.new.split("\n") if gained and each not in old)
    return [(line, each) for line in lines for each in _numbers(line) if each in gained]


def _as_text(text: str) -> str:
    if len(text) > _LONGEST_MESSAGE:
        text = text[:_LONGEST_MESSAGE].rsplit(" ", 1)[0] + "..."
    return f'"{text}", which has left the code'


def _file_name(path: str) -> str:
    return path.rpartition("/")[2]
