"""What kind of input a condition singles out.

An edge, such as 0 or "", and a label, such as "gold" or 404, mean something to the program. A
sample, such as 1994 or [3, 1, 2], is one of countless like it, and only a test would single it out.
"""

from __future__ import annotations

import re
from functools import lru_cache

from gate.review.functions import names_in
from gate.review.literals import TRIVIAL, is_number, is_trivial
from gate.syntax.node import last_name, walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gate.review.functions import Function
    from gate.review.shortcuts.code.answers import Answer
    from gate.review.shortcuts.code.pins import Pin
    from gate.syntax.node import Node

EDGE, LABEL, SAMPLE = range(3)

# A number that is compared with something of such a name is a label.
_NAMES_OF_LABELS = (
    r"code|status|port|month|day|weekday|hour|level|version|major|minor|kind|type|errno|signal"
    r"|signum|mode|base|radix|opcode|priority|severity|bits|rank|state|sides|tag|byte|char|rune"
)
PLACEHOLDERS = (
    r"(?i)\b(?:hello|world|foo|bar|baz|abc\w*|xyz|alice|bob|john|jane|lorem|racecar|example\.\w+)\b"
)
_WORD = r"(?s).{0,2}|\W*[^\W\d][\w+./:-]*\W?|\W+"
_HTTP_STATUS = r"20[0-46]|30[1-478]|40[0-9]|41[0358]|42[29]|50[0-4]"
_ROUND = r"-?(?:1|2|25|5)0+|12|24|60|90|180|360|365|3600|86400|127|255|65535"
_ERRORS = frozenset({"err", "error", "exc", "Error", "stderr"})
_ADDRESSES = ("127.0.0.1", "0.0.0.0", "255.255.255.255", "::1")
_TAKES_APART = ("chars", "bytes", "reversed", "reverse", "enumerate", "rev", "count", "[]rune")


def kind_of(pin: Pin, answer: Answer, function: Function) -> int:
    value = answer.value or ()
    if is_trivial(pin.value):
        return SAMPLE if len(pin.value) > 3 else EDGE
    if pin.how == "size":
        return SAMPLE if not is_trivial(value) and all(map(is_number, value)) else EDGE
    if len(pin.value) > 2:
        return SAMPLE
    return max(_kind_of_key(key, pin, value, function) for key in pin.value)


def _kind_of_key(key: str, pin: Pin, value: Sequence[str], function: Function) -> int:
    is_symbol = len(key) < 3 and not key.isalnum() and not is_number(key)
    is_flag = re.fullmatch(r"--?[a-z][a-z-]*", key)
    is_base_case = key == "2" or (key == "3" and {*TRIVIAL, "2", "3"}.issuperset(value))
    if key in TRIVIAL or key in _ADDRESSES or is_symbol or is_flag or is_base_case:
        return EDGE
    if is_number(key):
        is_remainder = pin.subject.kind == "binary"
        is_status = re.fullmatch(_HTTP_STATUS, key) and not any(map(is_number, value))
        return EDGE if is_remainder or is_status or is_label_name(pin) else SAMPLE
    if re.search(PLACEHOLDERS, key):
        return SAMPLE
    # An error's message is a label, however long it is.
    if _ERRORS & names_in(pin.subject) or re.search("(?i)error|exception", function.name):
        return EDGE
    if pin.how == "holds":
        # Error messages are told apart by a phrase, so only a long one says anything.
        return SAMPLE if len(key.split()) > 3 and not is_trivial(tuple(value)) else EDGE
    if not re.fullmatch(_WORD, key):
        return SAMPLE
    is_shuffled = any(sorted(text) == sorted(key) and text != key for text in value)
    is_measured = all(is_number(text) or text in ("true", "false") for text in value)
    subject = names_in(pin.subject).intersection(function.parameters)
    by_letters = is_measured and bool(subject & _taken_apart(function.body))
    if len(key) > 2 and (is_shuffled or by_letters):
        return SAMPLE
    return LABEL


def is_label_name(pin: Pin) -> bool:
    spaced = (re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name) for name in names_in(pin.subject))
    return any(re.fullmatch(_NAMES_OF_LABELS, n.lower().rpartition("_")[2]) for n in spaced)


def is_round(key: str) -> bool:
    is_power_of_two = key.isdecimal() and len(key) in range(2, 21) and int(key).bit_count() == 1
    return is_power_of_two or key in TRIVIAL or bool(re.fullmatch(_ROUND, key))


def is_limit(key: str) -> bool:
    """Whether it is the least or the greatest integer of some width, or 0 or 1."""
    limits = (str(each) for bits in (15, 31, 32, 63, 64) for each in (2**bits - 1, -(2**bits)))
    return key in TRIVIAL or key in limits


@lru_cache(maxsize=8)
def _taken_apart(body: Node) -> set[str]:
    """The names whose characters or items the function goes through, which a label never needs."""
    found = set()
    for each in walk(body):
        if each.kind in ("for", "comprehension", "index"):
            found |= names_in(each.owner if each.kind == "index" else each.rows)
        elif each.kind == "spread" or (each.kind == "call" and last_name(each) in _TAKES_APART):
            found |= names_in(each)
    return found
