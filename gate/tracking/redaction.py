"""Blanks out credentials, from secret files or the environment, wherever they are printed."""

from __future__ import annotations

import json
import os
import re
from functools import partial

from gate.rules.coverage import secret_rule
from gate.text import redact_surely
from gate.workspace.files import read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping

    from gate.runners.results.report import Outcome, Report
    from gate.shell.analysis import Run
    from gate.tracking.tree import Tree

_LARGEST_FILE = 2**18
_SETTING = (
    r"""(?m)^[ \t]*(?:export )?(?:"?([\w.-]+)"?[ \t]*[=:])?[ \t]*(?:"([^"\n]*)|'([^'\n]*)|(\S*))"""
)
_PASSWORD = r"://[^/\s:@]*:([^/\s@]+)@|\bpassword[ \t]+(\S+)"
_SHORTEST_END = 6
_SECRET_VARIABLE = (
    r"(?i)(?:token|secret|passw(?:or)?d|passphrase|credential|apikey)s?(?:_|$)"
    r"|(?:^|_)(?:keys?|pass|pat|auth|dsn|cookie)(?:_|$)|_pwd$"
)
# A long run of both cases and digits is a key, whatever its variable is called.
_RANDOM = r"(?<![\w+])(?=[\w+]*[a-z])(?=[\w+]*[A-Z])(?=[\w+]*\d[\w+]*\d)[\w+]{20,}"
_BLANK = "[redacted]"


def scrubber(tree: Tree, runs: Iterable[Run] = ()) -> Callable[[str], str]:
    """`runs` are those of the agent's command, which may set variables of its own."""
    project = tree.project
    values = set(_values_of_variables(project.environ))
    for check in project.policy.checks.values():
        values.update(_values_of_variables(check.env))
    for run in runs:
        values.update(_values_of_variables(dict(pair.partition("=")[::2] for pair in run.env)))
    if any(rule.secret for rule in project.policy.protect.values()):
        for path in tree.scan_watched().paths():
            if secret_rule(project.policy, path, project.ignore_case):
                data = read_bytes(tree.location(path), _LARGEST_FILE) or b""
                values.update(_values_in(data.decode("utf-8-sig", "replace")))
    values.update([spelling for value in values for spelling in _escaped(value)])
    longest_first = sorted(values, key=len, reverse=True)

    def scrub(text: str) -> str:
        for value in longest_first:
            text = text.replace(value, _BLANK)
        if "..." in text:
            for value in values:
                text = _without_ends(text, value)
        return redact_surely(text)

    return scrub


def _without_ends(text: str, value: str) -> str:
    """A runner shortens a long value to its two ends, and so does gate."""
    if value[:_SHORTEST_END] in text or value[-_SHORTEST_END:] in text:
        for length in range(min(len(value), 200), _SHORTEST_END - 1, -1):
            for gap in ("...", " [...] "):
                text = text.replace(value[:length] + gap, _BLANK + gap)
                text = text.replace(gap + value[-length:], gap + _BLANK)
    return text


def scrubbed_name(test: str, scrub: Callable[[str], str]) -> str:
    """A test's title or parameters may be built from a value, but a function's name is not."""
    function, bracket, parameters = test.partition("[")
    return scrub(test) if " " in function else function + bracket + scrub(parameters)


def scrubbed_report(report: Report, scrub: Callable[[str], str]) -> Report:
    name_of = partial(scrubbed_name, scrub=scrub)
    tests: dict[str, Outcome] = {}
    for test, result in report.tests.items():
        # Two cases may now have one name, and then a pass must not hide a failure.
        if tests.get(name := name_of(test)) != "failed":
            tests[name] = result
    return report.but(
        tests=tests,
        failures=tuple(
            each.but(test=name_of(each.test), message=scrub(each.message))
            for each in report.failures
        ),
        skips={name_of(test): origin for test, origin in report.skips.items()},
        flaky=tuple(map(name_of, report.flaky)),
    )


def _values_of_variables(environ: Mapping[str, str]) -> list[str]:
    """A variable such as SSH_AUTH_SOCK only says where a credential is."""
    values: list[str] = []
    for name, value in environ.items():
        if os.path.isabs(value) and any(map(os.path.lexists, [value, *value.split(os.pathsep)])):
            continue
        if re.search(_SECRET_VARIABLE, name) or redact_surely(value) == _BLANK:
            values += map(str.strip, value.splitlines())
        else:
            values += map("".join, re.findall(_PASSWORD, value))
            values += re.findall(_RANDOM, value)
    # Blanking a stock password such as `postgres` would only garble a failure.
    return [each for each in values if len(each) >= (9 if each.isalpha() else 8)]


def _escaped(value: str) -> list[str]:
    """List a value's spellings in a URL, in JSON and in Python's `repr`."""
    if value.replace("_", "").replace("-", "").isalnum() and value.isascii():
        return []
    from urllib.parse import quote, quote_plus

    data = value.encode("utf-8", "replace")
    return [
        quote(data),
        quote(data, safe=""),
        quote_plus(data),
        json.dumps(value)[1:-1],
        repr(value)[1:-1],
    ]


def _values_in(text: str) -> list[str]:
    settings = [(name, "".join(parts)) for name, *parts in re.findall(_SETTING, text)]
    values = [value for name, value in settings if _may_be_secret(name, value)]
    values += map("".join, re.findall(_PASSWORD, text))
    return [value for value in values if len(value) >= 6]


def _may_be_secret(name: str, value: str) -> bool:
    """Say whether a value should be blanked. Blanking `localhost` would only garble a failure."""
    is_named_so = re.search(r"(?i)secret|token|pass|key|credential|auth", name)
    return bool(is_named_so or (len(value) >= 8 and not value.isalpha()))
