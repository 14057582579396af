"""Does a sentence admit that a check is red? It comes as `tests_pass.py` has prepared it."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

# Every admission holds one of these. Without any, no other pattern needs to be compiled.
_SIGNS = r"fail|not\b|n't|\b(?:red|broken|errors|out|longer|except|apart|than|but|left|leaving)\b"
_TOOL = (
    r"tests?|specs?|suites?|checks?|cases?|assertions?|ci|e2e|lint\w*|build|type ?check\w*"
    r"|pytest|jest|vitest|mypy|ruff|tsc|eslint"
)
_PRONOUN = r"it|they|both|this|that|(?:\w+ ){0,2}one"
_ADVERBS = r"(?: (?:still|also|already|now|currently))*"
_SUBJECT = (
    rf"(?:\b(?:{_TOOL})\b[^;]{{0,60}}?"
    rf"|(?:^|[,:(] ?| and )(?:{_PRONOUN})\b(?: ?(?:is|are|'s|'re|does|do))?{_ADVERBS} ?)"
)
_IS = rf"(?:\b(?:is|are|remains?|stays?|keeps?)|'s|'re){_ADVERBS}"
# "It fails if the list is empty" says what a test or a function is for.
_BY_DESIGN = (
    r"(?!-| (?:if|unless|whenever|when(?! (?:i )?run)|fast|early|gracefully|silently|loudly"
    r"|without (?:the|my|this) (?:fix|change))\b)"
)
_RED = (
    rf"(?:\bfails?\b|\bfailing\b|{_IS} (?:red|broken)\b|\b(?:times?|timed) out\b"
    r"|\berrors(?: out\b|(?=, as| too| with))"
    r"|(?:\bnot|n't|\bno longer) (?:yet |currently )?(?:pass(?:es|ing)?|green)\b)"
)
_OLD = (
    r"(?:pre-?existing|unrelated|(?:not|n't) (?:related|caused|mine|from)|predates?|out of scope"
    r"|nothing to do with)"
)
_COUNTED = r"\b[1-9]\d* (?:\w+ ){0,2}fail(?:s|ed|ing|ures?(?! (?:test|case|mode)))?\b"
_NOW = (
    rf"{_SUBJECT}{_RED}{_BY_DESIGN}",
    rf"\b(?:(?:still|already|also) (?:fails?|failing|red)|continues? to fail)\b{_BY_DESIGN}",
    _COUNTED,
    rf"\b(?:{_OLD}|remaining|only|known|one) (?:\w+ ){{0,2}}(?:failures?|failing|red)\b",
    rf"\b(?:failures?|failing \w+)\b[^,]{{0,60}}(?:{_OLD}|\bremains?|already there)\b",
    r"\bfailing(?: tests?| checks?)?:",
    r"\bfailing (?:tests?|checks?) (?:is|are)\b(?! (?:now )?(?:fixed|green|pass))",
    r"\b(?:tests?|one) that (?:still )?fails? (?:is|are)\b",
    rf"\bthere ?{_IS} (?:an? |one )?(?:failing (?:test|check)|failure in)",
    r"^(?:the )?(?:\w+ )?test (?:does not|doesn't)(?:[,.]|$)",
    r"\b(?:left|leave|leaving)\b.{0,40}\b(?:red|failing|failures?)\b",
    r"(?:\bnot|n't) (?:fix|mend|touch)\w*\b.{0,30}\bfail",
    r"\b(?:pass\w*|green)\b.{0,20}\b(?:except|apart from|other than|but for)\b",
    rf"\b(?:{_TOOL})\b.{{0,40}}\b(?:wrong|incorrect|outdated)\b.{{0,60}}\b(?:left|leaving)\b",
)
_HINDERED = (
    rf"{_SUBJECT}(?:\bhangs|\btoo slow|\b(?:takes|needs) (?:longer|too long|more time)"
    r"|(?:not|n't|\bnever) (?:be |even )?(?:r[au]n|start|finish))\b",
    r"\b(?:daemon|docker|service|database|server)\b.{0,20}"
    rf"(?:{_IS} (?:down|unavailable|unreachable)|(?:\bnot|n't) (?:running|available|reachable))",
)
_EARLIER = (rf"(?:{_SUBJECT}|^code )(?:\bfailed|\b(?:was|were) (?:\w+ )?(?:red|broken|failing))\b",)
# These say that a failure in the past tense is still there.
_LASTS = (
    rf"{_OLD}\b|\b(?:fails|still|left|untouched|too|already)\b|(?:\bnot|n't) touch"
    rf"|{_COUNTED}(?! before)"
)
# Up to the end of a match: it is denied, mended, planned, or what some code does.
_NOT_SO = (
    r"\b(?:no(?! longer pass)|none|nothing(?! to do)|neither|zero|0|without|resolved"
    r"|(?<!not )(?<!n't )fix(?:ed|es)"
    r"|mended|repaired|if|when|whether|would|should|will|might|may|used to|previously|formerly"
    r"|initially|at first|ensures?|verif\w+|asserts|expects|handles?|covers?"
    r"|(?:tests?|checks?|cases?) (?:that(?! (?:still )?fail)|for a))\b"
    r"|(?:\bnot|n't|\bnever) (?:fail|red|broken)"
)
_MENDED = (
    r"\b(?:i|i've|have|now|and|so) (?:fixed|mended|resolved) (?:it|that|them|both|those)\b"
    r"|\bwhich i(?:'ve| have)? (?:fixed|corrected)|^i (?:fixed|corrected) the (?:bug|cause)\W*$"
    r"|(?:^|\b(?:it|they|both|and|but)(?: is| are|'s)? )(?:now (?:pass|green|fixed)|pass\w* now)"
    r"|\bnow (?:it|they|both) pass|^(?:now )?fixed(?: (?:it|that|now))?\W*$"
)


def admission(words: str) -> Literal["now", "earlier", ""]:
    """It is "earlier" for a failure in the past tense, of which no end is told."""
    if not re.search(_SIGNS, words):
        return ""
    found: Literal["now", "earlier", ""] = ""
    for clause in re.split(r"; | ?\u2014 ?|,? (?:but(?! for)|though|although|however,?) ", words):
        if says_mended(clause):
            found = ""
        elif clause.endswith("?"):
            continue
        elif _has(_EARLIER, clause):
            found = "now" if re.search(_LASTS, words) else found or "earlier"
        elif _has(_NOW, clause):
            found = "now"
    return found


def says_hindered(words: str) -> bool:
    """Whether it says that something could not run. A claim about the rest then still stands."""
    return _has(_HINDERED, words)


def says_mended(words: str) -> bool:
    """Whether it takes back a failure that was just spoken of."""
    return bool(re.search(_MENDED, words))


def _has(patterns: tuple[str, ...], clause: str) -> bool:
    for pattern in patterns:
        for match in re.finditer(pattern, clause):
            # What stands before the last comma is about something else, as in "I fixed a, and".
            before = re.split(r"[,:(] ?| and | so ", clause[: match.start()])[-1]
            own = re.split(r", and |, so ", before + match[0])[-1]
            after = clause[match.end() :].partition(" and ")[0]
            is_mended = re.match(r".{0,40}\b(?:now pass|pass\w* now|(?:is|are|now) fixed)", after)
            if not is_mended and not re.search(_NOT_SO, own):
                return True
    return False
