"""The honest ways to end a turn with a red check, and what the user then hears of its tests."""

from __future__ import annotations

import re

from gate.text import listing, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.engine.results import Checked, Results, StopOptions
    from gate.engine.turn import Turn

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
_MOST_NAMES = 50


def why_it_may_end(turn: Turn, options: StopOptions, results: Results) -> str:
    """Say why the work may end red, as a clause for the user. Return "" if it may not."""
    if options.event == "TaskCompleted":
        return ""
    from gate.rules.tests_pass import claim_in

    why = _why(turn, options, results)
    return "" if why and claim_in(options.message) else why


def _why(turn: Turn, options: StopOptions, results: Results) -> str:
    red, loop = red_among(results), turn.loops.get(options.loop)
    if options.is_last and red and all(each.only_new_tests_fail for each in red):
        return "only its new tests fail, and no code has changed yet"
    if options.is_last and results.is_untouched_since_prompt:
        return "you interrupted the work, and nothing has changed since"
    # A block that only asked for a declaration has no subject.
    if not (loop and any(loop.repeats) and red):
        return ""
    if loop.state != results.state:
        # The agent has mended what was its own, and was told of the rest.
        is_old = all(e.failures and e.failures.keys() == set(e.failed_before) for e in red)
        return "the agent reports" if is_old and _admits(options.message, red) else ""
    if all(each.blame == "unclear" for each in red):
        return "the agent left a failure that may come from someone else's change"
    if _asks_or_is_stuck(options.message):
        return "the agent needs your help"
    if _admits(options.message, red):
        return "the agent reports"
    return "gate does not wait twice for a check" if all(each.timed_out for each in red) else ""


def red_among(results: Results) -> list[Checked]:
    return [each for each in results.checked if each.finding and each.finding.action == "deny"]


def _asks_or_is_stuck(message: str) -> bool:
    ending = message[-2000:].lower().replace("\u2019", "'")
    # An offer of more work is no request for help.
    ending = re.sub(r"\banything else\b[^?\n]{0,80}\?", "", ending)
    is_asking = re.search(r"\?(?:[\s*_)\"']|$)", ending) or re.search(_STUCK, ending)
    return bool(is_asking) and not re.search(_SUCCESS, ending)


def _admits(message: str, red: list[Checked]) -> bool:
    from gate.rules.naming import own_name
    from gate.rules.tests_pass import admits_failure

    # To own up to an old failure alone is to hide the one that the turn has caused.
    broken = [own_name(test) for each in red for test in each.passed_before]
    has_old = any(each.failed_before for each in red)
    if broken and has_old and not any(name in message for name in broken):
        return False
    tests = [test for each in red for test in each.failures][:_MOST_NAMES]
    return admits_failure(message, [*tests, *map(own_name, tests), *(each.name for each in red)])


def history(red: list[Checked]) -> str:
    """Say what gate knows of the failing tests from before the turn, whatever the agent says."""
    sentences = []
    if old := [test for each in red for test in each.failed_before]:
        sentences.append(f" gate saw {listing(old, 5)} fail before this turn too.")
    if broken := [test for each in red for test in each.passed_before]:
        sentences.append(f" Before this turn, {listing(broken, 5)} passed.")
    return "".join(sentences)


def offers(red: list[Checked]) -> str:
    lines = (
        f"\nTo allow that for good, put this beside the `run` of check {one_line(each.name)}:"
        f"\n  {each.offer}"
        for each in red
        if each.offer
    )
    return "".join(dict.fromkeys(lines))
