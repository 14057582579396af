"""Makes other people's text safe to show: no terminal escapes, no secrets, bounded."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_ESCAPES = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])"
# Control characters, direction overrides, and the two characters that XML does not allow.
_UNPRINTABLE = {
    code: "\N{REPLACEMENT CHARACTER}"
    for first, last in (
        (0, 8),
        (11, 31),
        (127, 159),
        (0x202A, 0x202E),
        (0x2066, 0x2069),
        (0xFFFE, 0xFFFF),
    )
    for code in range(first, last + 1)
}
_SECRET_NAME = (
    r"(?:secret|token|passw(?:or)?d|api[_-]?key|access[_-]?key|private[_-]?key|credentials?)"
)
_NAMED = rf"""{_SECRET_NAME}(?:[_-]?key)?["']?(?:=(?!=)| = |: ?(?!:))"""
_VALUE = r"""(?:"[^"\n]*"|'[^'\n]*'|[^\s"'&;,]+)"""
_SECRET_NAME_SIGNS = "secret token passw key credential"
# Compiling these takes a fifth of a Python start, so each has words of which any match holds one.
_CREDENTIALS = (
    (
        "-----begin",
        r"()-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[^-]*(?:-----END [A-Z ]{0,30}PRIVATE KEY-----)?",
    ),
    (
        "bearer authorization:",
        r"(?i)(\b(?:bearer|authorization: ?(?:basic|token))\s+)[\w.~+/=-]{6,}",
    ),
    (_SECRET_NAME_SIGNS, rf"""(?i)({_NAMED}["']?)(?=[\w+/=-]*\d)[\w+/=-]{{16,}}(?![\w(.\[])"""),
    ("://", r"(://[^/\s:@]{0,100}:)[^/\s@]{1,200}(?=@)"),
    (
        "sk- sk_live_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xox npm_ pypi- aiza",
        r"()\b(?:sk-|sk_live_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|npm_|pypi-|AIza)[\w-]{16,}",
    ),
    ("akia asia", r"()\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    ("eyj", r"()\beyJ[\w-]{8,2000}\.[\w-]{8,4000}\.[\w-]+"),
)
# These also match source code, such as `token = lexer.next()`.
_POSSIBLE_CREDENTIALS = (
    (_SECRET_NAME_SIGNS, rf"(?i)({_NAMED}){_VALUE}"),
    (_SECRET_NAME_SIGNS, rf"(?i)(--[a-z-]{{0,20}}{_SECRET_NAME} )(?!-){_VALUE}"),
    ("-u", r"((?:\s-u|--user)[ =][^\s:]{1,100}:)\S+"),
)


def plain(text: str) -> str:
    """Drop colour codes, and replace whatever else could drive a terminal. Keeps lines and tabs."""
    if "\x1b" in text:
        text = re.sub(_ESCAPES, "", text)
    text = text.replace("\r\n", "\n").replace("\r", "\n").translate(_UNPRINTABLE)
    return text.encode("utf-8", "replace").decode()


def without_ci_commands(text: str, is_json: bool = False) -> str:
    """Put a backslash into whatever a CI runner would obey if it appeared in a job's log.

    GitHub Actions obeys a line that starts with `::`, and `##[` anywhere in a line. Azure Pipelines
    obeys `##vso[`. In JSON the bracket is written as an escape, which keeps the value the same.
    """
    text = re.sub(r"(##(?:vso)?)\[", r"\1\\u005b" if is_json else r"\1\\[", text)
    return re.sub(r"(?m)((?:^|\r)[^\S\r\n]*)::", r"\1\\::", text)


def one_line(text: str, limit: int = 200) -> str:
    """A name or a command, fit to stand inside a sentence."""
    return clip(plain(text[: limit * 4]).replace("\n", "\\n"), limit)


def as_told(command: str) -> str:
    """A command for the agent to run, which keeps its lines."""
    return clip(plain(command), 1000)


def clip(text: str, limit: int) -> str:
    """Cut the middle out: a text's first and last lines say the most."""
    if len(text) <= limit:
        return text
    gap = " [...] "
    head = max(limit - len(gap), 0) // 2
    return text[:head] + gap + text[len(text) - head :]


def clip_together(texts: list[str], limit: int) -> list[str]:
    """Short texts stay whole, and long ones share what is left of the limit."""
    clipped = {}
    for done, text in enumerate(sorted(texts, key=len)):
        clipped[text] = clip(text, limit // (len(texts) - done))
        limit -= len(clipped[text])
    return [clipped[text] for text in texts]


def redact(text: str) -> str:
    """Blank out whatever may be a credential."""
    return _blanked(redact_surely(text), _POSSIBLE_CREDENTIALS)


def redact_surely(text: str) -> str:
    """Blank out only what can be nothing but a credential, so that a failure stays readable."""
    return _blanked(text, _CREDENTIALS)


def _blanked(text: str, patterns: tuple[tuple[str, str], ...]) -> str:
    lowered = text.lower()
    for signs, pattern in patterns:
        if not text.isascii() or any(sign in lowered for sign in signs.split()):
            text = re.sub(pattern, r"\1[redacted]", text)
    return text


def listing(names: list[str], most: int = 8, limit: int = 200) -> str:
    """Names for a sentence: `a, b and 3 more`."""
    shown = ", ".join(one_line(name, limit) for name in names[:most])
    return f"{shown} and {len(names) - most} more" if len(names) > most else shown


def summaries(texts: list[str]) -> str:
    """A listing with room for the names that each summary lists in its turn."""
    return listing(texts, limit=1200)


def many(count: int, one: str, several: str) -> str:
    """Such as "2 tests". It is "" for none."""
    return f"{count} {several if count > 1 else one}" if count else ""


def line_numbers(spans: list[tuple[int, int]], most: int = 3) -> str:
    """Runs of lines, as in `3,7-9`."""
    runs = [f"{first}-{last}" if last > first else str(first) for first, last in spans]
    return ",".join(runs[:most]) + (",..." if runs[most:] else "")


def common_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """How many characters or words two texts share at their start, and then at their end."""
    most = min(len(old), len(new))
    start = next((at for at in range(most) if old[at] != new[at]), most)
    ending = (at for at in range(most - start) if old[-1 - at] != new[-1 - at])
    return start, next(ending, most - start)
