"""Blanks out credentials, from secret files or the environment, wherever they are printed."""

from __future__ import annotations

import os
import re

from gate.rules.coverage import secret_rule
from gate.text import redact_surely
from gate.workspace.files import read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    from gate.runners.results.report import Outcome, Report
    from gate.tracking.tree import Tree

_LARGEST_FILE = 2**18
_SETTING = (
    r"""(?m)^[ \t]*(?:export )?(?:"?([\w.-]+)"?[ \t]*[=:])?[ \t]*(?:"([^"\n]*)|'([^'\n]*)|(\S*))"""
)
_PASSWORD = r"://[^/\s:@]*:([^/\s@]+)@|\bpassword[ \t]+(\S+)"
# A runner shortens a long value to its two ends.
_CUT_END = r"[\w+/=-]{6,200}(?=(?: \[)?\.\.\.)|(?:(?<=\.\.\.)|(?<=\.\.\.\] ))[\w+/=-]{6,200}"
_SECRET_VARIABLE = (
    r"(?i)(?:token|secret|passw(?:or)?d|passphrase|credential|apikey)s?(?:_|$)"
    r"|(?:^|_)(?:keys?|pass|pat|auth|dsn|cookie)(?:_|$)|_pwd$"
)
_BLANK = "[redacted]"


def scrubber(tree: Tree) -> Callable[[str], str]:
    project = tree.project
    values = set(_values_of_variables(project.environ))
    for check in project.policy.checks.values():
        values.update(_values_of_variables(check.env))
    if any(rule.secret for rule in project.policy.protect.values()):
        for path in tree.scan_watched()[1].paths():
            if secret_rule(project.policy, path, project.ignore_case):
                data = read_bytes(tree.location(path), _LARGEST_FILE) or b""
                values.update(_values_in(data.decode("utf-8-sig", "replace")))

    def scrub(text: str) -> str:
        for value in sorted(values, key=len, reverse=True):
            text = text.replace(value, _BLANK)
        if values and "..." in text:
            text = re.sub(_CUT_END, blank_if_part_of_value, text)
        return redact_surely(text)

    def blank_if_part_of_value(match: re.Match[str]) -> str:
        return _BLANK if any(match[0] in value for value in values) else match[0]

    return scrub


def scrubbed_report(report: Report, scrub: Callable[[str], str]) -> Report:
    """Of a test's name, only the parameters are blanked, since the rest must match its source."""

    def name_of(test: str) -> str:
        function, bracket, parameters = test.partition("[")
        return function + bracket + scrub(parameters) if bracket else test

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
        is_place = os.path.isabs(value) and os.path.lexists(value)
        if (re.search(_SECRET_VARIABLE, name) and not is_place) or redact_surely(value) == _BLANK:
            values += map(str.strip, value.splitlines())
        elif "@" in value:
            values += map("".join, re.findall(_PASSWORD, value))
    return [value for value in values if len(value) >= 8]


def _values_in(text: str) -> list[str]:
    settings = [(name, "".join(parts)) for name, *parts in re.findall(_SETTING, text)]
    values = [value for name, value in settings if _may_be_secret(name, value)]
    values += map("".join, re.findall(_PASSWORD, text))
    return [value for value in values if len(value) >= 6]


def _may_be_secret(name: str, value: str) -> bool:
    """Say whether a value should be blanked. Blanking `localhost` would only garble a failure."""
    is_named_so = re.search(r"(?i)secret|token|pass|key|credential|auth", name)
    return bool(is_named_so or (len(value) >= 8 and not value.isalpha()))
