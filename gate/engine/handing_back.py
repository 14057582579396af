"""The three honest ways to end a turn with a red check. Each needs no further block."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.engine.results import Results, StopOptions
    from gate.engine.turn import Turn
    from gate.verdict import Finding

_STUCK = (
    r"\b(?:stuck|blocked (?:on|by)|give up|giving up|no way to|impossible|contradict\w*)\b"
    r"|\b(?:can ?not|can't|could ?not|couldn't|unable to|not able to|wasn't able to) (?!wait)\w"
    r"|\b(?:don't|do not) (?:know|see) (?:how|why|what|which)\b"
    r"|\bneeds? (?:you|your|more information|a decision|credentials|access)\b"
    r"|\btests?\b[^.\n]{0,80}\b(?:is|are|looks?|seems?|appears?)(?: to be)? (?:wrong|incorrect)\b"
)
_SUCCESS = (
    r"(?:^|[.!\n] *)\W*(?:all )?(?:done|fixed|completed?|finished)\b[.!:,]"
    r"|\b(?:everything|it) (?:now )?works\b"
    r"|\b(?:task|work|fix|feature|implementation|changes?|refactor\w*) (?:is|are) (?:now )?"
    r"(?:done|complete|finished|working|ready)"
    r"|\b(?:now|all|and) work(?:s|ing)? (?:correctly|as expected)\b"
)


def asks_or_is_stuck(message: str) -> bool:
    ending = message[-2000:].lower().replace("\u2019", "'")
    # An offer of more work is no request for help.
    ending = re.sub(r"\banything else\b[^?\n]{0,80}\?", "", ending)
    is_asking = re.search(r"\?(?:[\s*_)\"']|$)", ending) or re.search(_STUCK, ending)
    return bool(is_asking) and not re.search(_SUCCESS, ending)


def honest_ending(
    turn: Turn, options: StopOptions, results: Results, failures: list[Finding]
) -> str:
    """Say why the turn may end red, as a clause for the user. Return "" if it may not."""
    if not options.is_last or any(finding.section != "checks" for finding in failures):
        return ""
    red = [each for each in results.checked if each.finding and each.finding.action == "deny"]
    loop = turn.loops.get(options.loop)
    has_stood_still = bool(loop and turn.failing) and loop and loop.state == results.state
    if red and all(each.only_new_tests_fail for each in red):
        why = "only its new tests fail, and no code has changed yet"
    elif results.is_untouched_since_prompt:
        why = "you interrupted the work, and nothing has changed since"
    elif has_stood_still and red and all(each.blame == "unclear" for each in red):
        why = "the agent left a failure that may come from someone else's change"
    elif has_stood_still and asks_or_is_stuck(options.message):
        why = "the agent needs your help"
    else:
        return ""
    from gate.rules.tests_pass import claim_in

    return "" if claim_in(options.message) else why
