"""The built-in claim `tests-pass`: does a message say that tests pass? See docs/rules.md.

Patterns see one sentence of bounded length at a time, which keeps the time linear.
"""

from __future__ import annotations

import re

from gate.rules.tests_fail import admission, says_hindered, says_mended

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

_LONGEST_SENTENCE = 400

_RUNNER = r"pytest|unittest|jest|vitest|mocha|rspec|phpunit|playwright|cypress|tox|ctest"
_TESTS = rf"\b(?:tests?|specs|suites?|testcases?|doctests?|ci|e2e|all (?:\w+ )?checks|{_RUNNER})\b"
# Every claim holds one of these. Without any, no pattern needs to be compiled.
_SIGNS = ("test", "spec", "suite", "ci", "e2e", "check", "pass", "green", "ok", *_RUNNER.split("|"))
_GOOD = (
    r"\b(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?|(?:ran|runs?) clean(?:ly)?"
    r"|(?:ran|runs?|completed?|finished) (?:successfully|fine|with(?:out| no| zero| 0)"
    r" (?:any )?(?:failures?|errors?))|(?:is|are|was|were|came back) (?:all )?(?:successful|clean))"
    # Not "passes a flag", "pass through" or "pass rate".
    r"(?![\w-]| (?:an?|the|its?|their|this|that|them|through|along|over|down|to|into|as|by|rates?"
    r"|code|nil|null|none|true|false|empty|arguments?|via|from|in an?)\b|/fail)"
)
_TICK = "[\u2705\u2713\u2714\u2611\U0001f7e2]"
_OPENING = r"^(?:(?:done|ok|good|great|perfect|yes|fixed|and|now|results?|status)\W+)*"
_CLAIMS = (
    rf"{_TESTS}(?P<gap>[^;]{{0,90}}?){_GOOD}",
    rf"\bpass(?:es|ed|ing) (?:all|every|the|its|both) (?:[\w-]+ ){{0,3}}{_TESTS}",
    rf"(?:\ball|\b[1-9]\d*|\bwith) (?:passing|green) (?:\w+ )?{_TESTS}",
    rf"\b(?:verified|confirmed|validated) (?:\w+ )?(?:with|by|via|using) (?:\w+ ){{0,3}}{_TESTS}",
    r"\b(?:no|zero|0) (?:more )?(?:test failures|failing tests|tests? (?:fail(?:ed|s)?|failing))\b",
    rf"(?!test\b){_TESTS}[ :|(\d/)-]*(?:{_TICK}|ok\b)[ |.!]*$",
    rf"^{_TICK}\W*(?:all |unit |integration |\d+ )*tests[ (\d/)]*$",
    rf"{_TESTS}\W+(?:0|no|zero) failures\b",
)
# With no subject, "pass" is about tests unless the sentence is about some other tool.
_BARE_CLAIMS = (
    rf"(?:{_OPENING}|[,:\u2014-] )(?:they |these )?(?:all|both|everything(?:'s)?)"
    rf"(?: (?:\d+|two|three|four|five|of them|is|are|now|still|\w+(?:ies|os|ses|ges)))* {_GOOD}",
    rf"{_OPENING}(?:[1-9]\d*|(?P<count>[1-9]\d*) ?(?:/|of|out of) ?(?P=count)) {_GOOD}",
    rf"^overall\W+{_GOOD}\W*$",
)
_OTHER_TOOL = (
    r"\b(?:lint\w*|build\w*|compil\w+|format\w*|fmt|type ?check\w*|mypy|ruff|tsc|vet|manual\w*)\b"
)
# Before the claim: a plan, a condition, an instruction or someone else's words.
_UNREAL = (
    r"\b(?:if|unless|until|whether|(?<!at )once|when(?:ever)?|assum\w+|provided|ensur\w+|make sure"
    r"|should|would|could|might|may|must|will|shall|can|cannot|let(?:'s| me| us)|needs?|want"
    r"|hope\w*|expects?|expected(?!,)|probably|likely|think|believe|goal|todo|criteri\w+|requires?"
    r"|so that|why|to (?:verify|confirm|check|see|make|get|keep|have)|says?|said|claim\w*|told"
    r"|reported|according|e\.g|example|yesterday|initially"
    r"|(?:previously|earlier|originally)(?![ -](?:fail|broken)))\b|'ll\b|\[ \]"
    r"|^(?:please |then |\w+: )?(?:run|verify|confirm|check|make|get|keep|wait|before|write)\b(?!:)"
)
_NEGATION = r"\b(?:not|no|none|never|neither|nor|without|unable|only|most|some|almost|nearly)\b|n't"
# Between the tests and "pass": the word belongs to something else.
_INTERRUPTION = (
    r"\b(?:by|then|was|were|be|i|we|you|an?|first|second|single|one|another|for|of|when)\s*$"
    r"|\b(?:but|because|while|so|(?<!continue )(?<!continues )to|that|coverage)\b"
    r"|\b(?:checks|verifies|asserts|expects|covers|creates|calls|uses)\b"
    r"|\b(?:helpers?|functions?|files?|fixtures?|harness|code|setup|names?)\s*(?:now |is )?$"
)
_QUALIFIED = (
    r"^\W*(?:\w+ )?(?:before|earlier|previously|yesterday|if|when(?! run)|unless|because|even"
    r"|regardless|vacuously|trivially|by (?:accident|coincidence)|on (?:main|master)"
    r"|without (?:the|my|this))\b"
)
_RESERVATION = r"\b(?:except|apart from|aside from|other than|besides|excluding|save for)\b"
_WHOLE_SUITE = (
    r"\ball (?:the |\d+ )?(?:unit |integration )?tests\b(?! (?:for|of|about|i|that|covering)\b)"
    r"|\b(?:full|whole|entire) .*suite"
)
_SOME_TESTS = r"\b(?:its|their|my|new|added|other|remaining|rest)\b"
_GREEN_SUMMARY = (
    r"\W*(?:tests:? +|test result: ok\. )?[1-9]\d* passed\b|ok\s+\S+\s+(?:\(cached\)|[\d.]+s)"
    r"|\s*--- pass: |[#\u2139] pass [1-9]|\s*[1-9]\d* passing\b"
)


def claim_in(message: str) -> str | None:
    """The first sentence that says that tests pass, if the message makes that claim."""
    if not any(sign in message.lower() for sign in _SIGNS):
        return None
    claims, admitted = _read(message)
    for sentence, words in claims:
        if not admitted or re.search(_WHOLE_SUITE, words):
            return sentence
        # "It failed before" may only show what a fix has done, unless other tests are said to pass.
        is_about_others = re.search(_SOME_TESTS, words) and not re.search(r"\bnow\b", words)
        if admitted == "earlier" and not is_about_others:
            return sentence
    return None


def admits_failure(message: str, names: Iterable[str] = ()) -> bool:
    """Whether the message says that a check is red. `names` are those of what has failed."""
    # A name of a letter or two would be found in other words, such as "didn't".
    for name in sorted((name for name in names if len(name) > 2), key=len, reverse=True):
        message = re.sub(rf"""["'`]?(?<!\w){re.escape(name)}(?!\w)["'`]?""", "test", message)
    _, admitted = _read(message)
    said = (_own_words(sentence) for sentence, is_output in _sentences(message) if not is_output)
    return bool(admitted) or any(map(says_hindered, said))


def _is_red_output(line: str) -> bool:
    return bool(re.match(r"\W*fail(?:ed)?\b(?! 0)", line) or re.search(r"\b[1-9]\d* fail", line))


def _read(message: str) -> tuple[list[tuple[str, str]], str]:
    """Return each sentence that is a claim with its words, and the message's firmest admission."""
    claims, admissions = [], [""]
    for sentence, is_output in _sentences(message):
        words = sentence.lower() if is_output else _own_words(sentence)
        if is_output:
            admitted = "now" if _is_red_output(words) else ""
        else:
            admitted = admission(words)
            if says_mended(words):
                admissions[-1] = ""
        admissions.append(admitted)
        says_green = re.match(_GREEN_SUMMARY, words) if is_output else _is_claim(words)
        if says_green and admitted != "now":
            claims.append((sentence, words))
    return claims, "now" if "now" in admissions else max(admissions)


def _sentences(message: str) -> Iterator[tuple[str, bool]]:
    """Each sentence outside plans and quotations, and whether it is a line of a code block."""
    fenced = unreal = False
    for line in message.splitlines():
        line = line.strip()
        if line.startswith(("```", "~~~")):
            fenced = not fenced
            if not fenced:
                unreal = False
        elif fenced:
            if not unreal:
                yield line[:_LONGEST_SENTENCE], True
        elif line and not line.startswith(">"):
            item = re.match(r"(?:[-*+\u2022]|\d{1,3}[.)]) +", line)
            if item and unreal:
                continue
            text = line[item.end() :] if item else line
            sentences = re.split(r"(?<=[.!?])(?<!e\.g\.)\s+", text)
            for sentence in sentences:
                for start in range(0, len(sentence), _LONGEST_SENTENCE):
                    yield sentence[start : start + _LONGEST_SENTENCE], False
            if not item:
                unreal = _introduces_a_plan(sentences[-1][-_LONGEST_SENTENCE:].lower())


def _introduces_a_plan(line: str) -> bool:
    is_heading = line.startswith("#") or line.endswith((":", "**"))
    plan = r"\b(?:(?<!test )plan|next steps|to ?do|criteria|expected|example|should|will|would)\b"
    return is_heading and bool(re.search(plan, line))


def _own_words(sentence: str) -> str:
    """In lower case, without quotations or mark-up, and with any test's name as "test"."""

    def code(span: re.Match[str]) -> str:
        if re.match(_GREEN_SUMMARY, span[1]):
            return span[1]
        is_test = re.search(rf"(?i)test|\bspec\b|\bci\b|{_RUNNER}", span[1])
        if is_test and not re.search(r"(?i)\bpass", span[1]):
            return "test"
        return "lint" if re.search(_OTHER_TOOL, span[1]) else "code"

    text = re.sub(r"`([^`]*)`", code, sentence.replace("\u2019", "'"))
    text = re.sub(r"\"[^\"]*\"|\u201c[^\u201d]*\u201d|(?<!\w)'[^']*'(?!\w)", "code", text)
    text = re.sub(r"\b(?:Test[A-Z]|test_)\w+", "test", text)
    return " ".join(re.sub(r"[*_#\ufe0f]|\[x\]", "", text.lower()).split())


def _is_claim(words: str) -> bool:
    if words.endswith("?") and not re.search(r"[;\u2014]| - ", words):
        return False
    if not re.search(rf"{_TESTS}|pass|green", words) or re.search(_RESERVATION, words):
        return False
    if any(int(part) < int(whole) for part, whole in re.findall(r"(\d+)(?:/| of )(\d+)", words)):
        return False
    clauses = re.split(
        r"; | ?\u2014 ?|,? but |, so |, and (?=all )|(?<=\w{4}) - (?=\w+ \w+ \w)", words
    )
    if len(clauses) > 1 and ";" not in words:
        clauses.append(words)
    for clause in clauses:
        patterns = _CLAIMS if re.search(_OTHER_TOOL, clause) else _CLAIMS + _BARE_CLAIMS
        found = (match for pattern in patterns for match in _matches(pattern, clause))
        if not clause.endswith("?") and any(_is_asserted(clause, match) for match in found):
            return True
    return False


def _matches(pattern: str, clause: str) -> Iterator[re.Match[str]]:
    """Also those that overlap: a nearer subject may hold where a farther one does not."""
    compiled, start = re.compile(pattern), 0
    while match := compiled.search(clause, start):
        yield match
        start = match.start() + 1


def _is_asserted(clause: str, match: re.Match[str]) -> bool:
    before, after = clause[: match.start()], clause[match.end() :]
    gap = match.groupdict().get("gap") or ""
    gap = re.sub(r"\([^()]*\)|that (?:\w+ ){1,4}(?=now )", "", gap)
    nearby = re.split(r"[,:(]| and ", before)[-1]
    # "Added tests, and lint passes" is about lint; "tests and lint pass" is about both.
    other_subject = re.search(_OTHER_TOOL, gap) and (
        match[0].endswith("passes") or re.search(r"\b(?:added|wrote|updated|removed)\b", nearby)
    )
    return not (
        other_subject
        or re.search(_UNREAL, before + "tests" + gap)
        or re.search(_NEGATION, nearby + gap)
        or re.search(_INTERRUPTION, gap)
        or re.search(_QUALIFIED, after)
    )
