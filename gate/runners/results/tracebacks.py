"""Takes the place and the assertion out of a Python or JavaScript traceback."""

from __future__ import annotations

import re
from textwrap import dedent

from gate.text import clip

# Hypothesis changed the label of the shrunk case in 6.159.
CASE_LABEL = r"(?:Falsifying (?:explicit )?example|Failing (?:explicit )?(?:test case|example))"
_FOREIGN = r"node_modules|-packages[/\\]|^node:|^<|[/\\]lib[/\\]python\d"


def python_account(lines: list[str]) -> tuple[str, str]:
    """The place and the message of a printed failure."""
    trace = "\n".join(lines)
    place, exception = python_failure(trace)
    return place, python_message(exception, trace)


def python_message(message: str, trace: str = "", source: str = "") -> str:
    """The failing `assert` as written, what it compared, and any shrunk case."""
    if "sub-exception" in message:
        message = "\n".join(re.findall(r"(?m)^ {4,}\| (\w[\w.]*(?:Error|Exception)\b.*)", trace))
    elif "Traceback (most recent call last):" in message:
        message = python_failure(message)[1]
    cases = _shrunk_cases(message) or _shrunk_cases(trace)
    assertion = re.split(CASE_LABEL, message, maxsplit=1)[0]
    lines = [line for line in assertion.splitlines() if line.strip() and "Use -v" not in line]
    if source.startswith("assert ") and source not in assertion:
        lines.insert(0, source)
    shown_cases = [clip(case, 1000) for case in cases[:3]]
    return "\n".join([clip("\n".join(lines), 700), *shown_cases])


def python_failure(trace: str) -> tuple[str, str]:
    """The place and the exception of a traceback in pytest's style or in Python's own."""
    frames = re.findall(r'(?m)^(?:[ |]*File "(.+)", line (\d+)|([^\s:]+\.py):(\d+):)', trace)
    place = ""
    for python_file, python_line, pytest_file, pytest_line in frames:
        file = python_file or pytest_file
        if not re.search(_FOREIGN, file):
            place = f"{file}:{python_line or pytest_line}"
    if marked := re.findall(r"(?m)^E( .*|$)", trace):
        exception = dedent("\n".join(marked))
    else:
        last = trace.rpartition("Traceback (most recent call last):\n")[2]
        exception = re.sub(r"\A(?: .*\n)+", "", last)
    return place, exception


def _shrunk_cases(text: str) -> list[str]:
    """Each label, with the call or the steps after it."""
    cases: list[list[str]] = []
    margin = None
    for line in text.splitlines():
        if label := re.match(rf"([E |]*){CASE_LABEL}", line):
            margin = label[1]
            cases.append([])
        if margin is None:
            continue
        rest = line[len(margin) :]
        if not line.startswith(margin) or not rest.strip() or rest.startswith("Explanation:"):
            margin = None
            continue
        cases[-1].append(rest)
        if rest == ")":
            margin = None
    return list(dict.fromkeys("\n".join(case) for case in cases))


def javascript_failure(trace: str) -> tuple[str, str]:
    """The first frame in the project, and the text before the frames without quoted source."""
    place = ""
    message: list[str] = []
    in_frames = False
    if "Jest encountered an unexpected token" in trace:  # a page of advice precedes the error
        trace = trace.partition("Details:")[2] or trace
    for line in trace.splitlines():
        words = line.strip()
        if re.match(r"\s+at \S|\s*\u276f \S", line):
            in_frames = True
            frame = re.sub(r"^(?:at|\u276f) (?:async )?(?:[^(]*\(|[^\s/]+ )?", "", words)
            found = re.match(r"(.+?:\d+):\d+", frame)
            if found and not place and not re.search(_FOREIGN, found[1]):
                place = found[1]
        elif words and not in_frames and not re.match(r">? *\d* ?\||\u25cf Test suite", words):
            message.append(line)
    return place, clip(dedent("\n".join(message)), 1000)
